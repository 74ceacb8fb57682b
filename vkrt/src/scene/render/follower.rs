//! Keeps one renderer's batches in step with a scene and a view: culls, sorts and writes instances.

use super::batches::{Batches, Key};
use super::blocks::Blocks;
use super::builtin::Placed;
use crate::scene::bounds::Frustum;
use crate::scene::nodes::Resolved;
use crate::scene::slots::{ROOT, SlotSet};
use crate::scene::workers::Workers;
use crate::scene::{Scene, Space, View};
use glam::Mat4;

/// Fewer nodes than this are done before other threads have woken.
const SHARED_FROM: usize = 1 << 14;
/// How many nodes a thread takes at a time.
const SHARE: usize = 1 << 11;

#[derive(Default)]
pub(super) struct Follower {
    pub batches: Batches,
    /// The scene's commit, view and tree shape that the batches reflect.
    commit: Option<usize>,
    proj_view: Option<Mat4>,
    tree_revision: u64,
    /// The nodes whose instances the last update made out of date.
    pub changed: SlotSet,
    blocks: Blocks,
    visits: SlotSet,
    /// The blended nodes that are drawn, each after what it is sorted by.
    sorting: Vec<(f32, u32)>,
}

impl Follower {
    /// Follows a committed scene, and keeps `stale` the nodes that `out` has wrong. Those that this thread
    /// looks at and that keep their places are written straight away, which saves a second look.
    pub fn update<S: Space>(
        &mut self,
        scene: &Scene<S>,
        view: &View,
        out: &mut [Placed],
        stale: &mut SlotSet,
        workers: &Workers,
    ) {
        let Self { batches, changed, visits, .. } = self;
        batches.begin(scene.nodes.slots());
        changed.grow(scene.nodes.slots());
        scene.nodes.catch_up(&mut self.commit, changed);
        stale.insert_all(changed);

        let view_moved = !S::FLAT && self.proj_view.replace(view.proj_view) != Some(view.proj_view);
        let reshaped =
            std::mem::replace(&mut self.tree_revision, scene.nodes.tree.revision) != self.tree_revision;
        let mut unsorted = if S::FLAT { reshaped } else { view_moved };
        let frustum = Frustum::new(view.proj_view);
        self.blocks.select(scene, changed, view_moved.then_some(&frustum), visits);
        if visits.len() >= SHARED_FROM {
            // Most nodes stay where they are in the batches, and other threads can tell which.
            workers.for_each(visits.parts(SHARE), |part| {
                part.retain(|slot| {
                    let (key, shown) = classify(scene, &frustum, slot, &scene.nodes.resolve(slot));
                    !batches.has(slot, key, shown) || (!S::FLAT && key.blended())
                });
            });
        }
        visits.for_each(|slot| {
            let node = scene.nodes.resolve(slot);
            let (key, shown) = classify(scene, &frustum, slot, &node);
            if !batches.has(slot, key, shown) {
                unsorted |= key.blended() || batches.key(slot).blended();
                batches.place(slot, key, shown);
            } else if let Some(instance) = batches.instance(slot).and_then(|at| out.get_mut(at))
                && stale.contains(slot)
            {
                *instance = Placed::new(&scene.nodes, &node);
                stale.remove(slot);
            }
            unsorted |= !S::FLAT && key.blended();
        });
        batches.settle();
        if unsorted {
            self.sort(scene, view);
        }
        self.changed.insert_all(&self.batches.moved);
        stale.insert_all(&self.batches.moved);
    }

    /// Puts blended nodes in tree order in 2D, and from back to front by their middles in 3D.
    fn sort<S: Space>(&mut self, scene: &Scene<S>, view: &View) {
        let Self { batches, sorting, .. } = self;
        sorting.clear();
        if S::FLAT {
            let drawn = scene.nodes.tree.subtree(ROOT).filter(|&slot| batches.instance(slot).is_some());
            sorting.extend(drawn.map(|slot| (0.0, slot)));
        } else {
            let towards_eye = view.view.row(2);
            sorting.extend(batches.blended().iter().filter_map(|&slot| {
                let center = scene.meshes.get(batches.key(slot).mesh)?.bounds().center();
                let center = scene.nodes.resolve(slot).world.transform_point3(center);
                Some((towards_eye.dot(center.extend(1.0)), slot))
            }));
            sorting.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        }
        batches.order_blended(sorting.iter().map(|&(_, slot)| slot));
    }

    /// Writes the instances of the `stale` nodes.
    pub fn write<S: Space>(&self, scene: &Scene<S>, out: &mut [Placed], stale: &SlotSet, workers: &Workers) {
        let (batches, nodes) = (&self.batches, &scene.nodes);
        if stale.len() < SHARED_FROM {
            return stale.for_each(|slot| {
                if let Some(at) = batches.instance(slot) {
                    out[at] = Placed::new(nodes, &nodes.resolve(slot));
                }
            });
        }
        workers.for_each(out.chunks_mut(SHARE).zip((0..).step_by(SHARE)), |(out, first)| {
            for (at, slots) in batches.drawn_in(first..first + out.len() as u32) {
                for (instance, &slot) in out[(at - first) as usize..].iter_mut().zip(slots) {
                    if stale.contains(slot) {
                        *instance = Placed::new(nodes, &nodes.resolve(slot));
                    }
                }
            }
        });
    }
}

/// A node's key, and whether it is drawn.
#[inline(always)]
fn classify<S: Space>(scene: &Scene<S>, frustum: &Frustum, slot: u32, node: &Resolved) -> (Key, bool) {
    const NOTHING: (Key, bool) = (Key::NOTHING, false);
    let own = &scene.nodes.own[slot as usize];
    let Some(mesh) = scene.meshes.get(own.mesh) else { return NOTHING };
    let painter = &scene.nodes.own[node.painter as usize];
    let Some(style) = scene.styles.get(painter.style) else { return NOTHING };
    let mirrored = !S::FLAT && node.world.matrix3.determinant() < 0.0;
    let in_view = S::FLAT || style.unbounded || frustum.may_see(&mesh.0.bounds, &node.world);
    (Key::new(painter.style, style.sorted(), mirrored, painter.texture, own.mesh), in_view && !node.hidden)
}
