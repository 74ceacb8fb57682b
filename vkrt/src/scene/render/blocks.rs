//! Boxes around runs of slots, so that a camera that moves need not test nodes that are far from
//! the edges of its view. Nodes that were added together tend to lie together.

use crate::scene::bounds::{Frustum, Side};
use crate::scene::slots::{BLOCK, SlotSet};
use crate::scene::{Bounds, Scene, Space};

/// For each block in which nothing has changed since it was last culled: its box, and where that lay.
#[derive(Default)]
pub(super) struct Blocks(Vec<Option<(Bounds, Side)>>);

fn bounds_of<S: Space>(scene: &Scene<S>, block: usize) -> Bounds {
    let boxes = (block * BLOCK..scene.nodes.slots().min((block + 1) * BLOCK)).filter_map(|slot| {
        let mesh = scene.meshes.get(scene.nodes.own[slot].mesh)?;
        Some(mesh.bounds().posed(&scene.nodes.resolve(slot as u32).world))
    });
    Bounds::around(boxes.flat_map(|bounds| [bounds.min(), bounds.max()])).unwrap_or_default()
}

impl Blocks {
    /// Makes `visits` the nodes to look at: those `changed`, and those that a `new_view` may have
    /// brought into view or taken out of it.
    pub fn select<S: Space>(
        &mut self,
        scene: &Scene<S>,
        changed: &SlotSet,
        new_view: Option<&Frustum>,
        visits: &mut SlotSet,
    ) {
        self.0.resize(scene.nodes.slots().div_ceil(BLOCK), None);
        visits.clear();
        visits.insert_all(changed);
        for (block, known) in self.0.iter_mut().enumerate() {
            let still = !changed.touches_block(block);
            if !still {
                *known = None;
            }
            let Some(frustum) = new_view else { continue };
            if still {
                let bounds = known.map_or_else(|| bounds_of(scene, block), |(bounds, _)| bounds);
                let side = frustum.side_of(&bounds);
                let before = known.replace((bounds, side)).map(|(_, side)| side);
                if side != Side::Across && before == Some(side) {
                    continue;
                }
            }
            visits.insert_block(block, scene.nodes.slots());
        }
    }
}
