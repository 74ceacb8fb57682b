//! Keeps one renderer's batches in step with a scene and a view: culls, sorts and writes instances.

use super::batches::{Batches, Key};
use super::bits::SlotSet;
use super::blocks::Blocks;
use super::bounds::Frustum;
use super::nodes::{ROOT, Resolved};
use super::{Bounds, Instance, Scene, Space, View};
use glam::Mat4;

pub(super) struct Follower {
    pub scene: u32,
    pub batches: Batches,
    /// The scene's commit, view and tree shape that the batches reflect.
    commit: Option<usize>,
    proj_view: Option<Mat4>,
    tree_revision: u64,
    changed: SlotSet,
    blocks: Blocks,
    visits: SlotSet,
    /// The blended nodes that are drawn, each after what it is sorted by.
    sorting: Vec<(f32, u32)>,
}

impl Follower {
    pub fn new(scene: u32) -> Self {
        let (changed, blocks, visits, sorting) = Default::default();
        let batches = Batches::new();
        Self {
            scene,
            batches,
            commit: None,
            proj_view: None,
            tree_revision: 0,
            changed,
            blocks,
            visits,
            sorting,
        }
    }

    /// Follows a committed scene. A changed node that keeps its place is written to `instances`
    /// straight away, which saves a second pass over a scene in which everything moves.
    pub fn update<S: Space>(&mut self, scene: &Scene<S>, view: &View, instances: &mut [Instance]) {
        let Self { batches, changed, .. } = self;
        batches.begin(scene.nodes.slots());
        changed.grow(scene.nodes.slots());
        scene.nodes.catch_up(&mut self.commit, changed);

        let view_moved = !S::FLAT && self.proj_view.replace(view.proj_view) != Some(view.proj_view);
        let reshaped =
            std::mem::replace(&mut self.tree_revision, scene.nodes.tree.revision) != self.tree_revision;
        let mut unsorted = if S::FLAT { reshaped } else { view_moved };
        let frustum = Frustum::new(view.proj_view);
        self.blocks.select(scene, changed, view_moved.then_some(&frustum), &mut self.visits);
        let mut look = Look::default();
        self.visits.for_each(|slot| {
            let (node, old) = (scene.nodes.resolve(slot), batches.key(slot));
            let indices = [scene.nodes.own[slot as usize].mesh, scene.nodes.own[node.painter as usize].style];
            if indices != look.indices {
                look = Look::of(scene, indices);
            }
            let (key, shown) = look.classify::<S>(&node, &frustum);
            let at = batches.instance(slot);
            if key != old || shown != at.is_some() {
                batches.place(slot, key, shown);
                unsorted |= key.blended() || old.blended();
            } else if let Some(instance) = at.and_then(|at| instances.get_mut(at))
                && changed.contains(slot)
            {
                *instance = instance_of(scene, &node);
            }
            unsorted |= !S::FLAT && key.blended();
        });
        batches.settle();
        if unsorted {
            self.sort(scene, view);
        }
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
                let center = scene.meshes.get(batches.key(slot).mesh())?.bounds().center();
                Some((
                    towards_eye.dot(scene.nodes.resolve(slot).world.transform_point3(center).extend(1.0)),
                    slot,
                ))
            }));
            sorting.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        }
        batches.order_blended(sorting.iter().map(|&(_, slot)| slot));
    }

    /// Brings up to date the nodes that a buffer has `stale`, after an update that `wrote` to it or not.
    pub fn note_update(&self, stale: &mut SlotSet, wrote: bool) {
        if wrote {
            stale.remove_all(&self.changed);
        } else {
            stale.insert_all(&self.changed);
        }
        stale.insert_all(&self.batches.moved);
    }

    /// Writes the instances of the `stale` nodes.
    pub fn write<S: Space>(&self, scene: &Scene<S>, instances: &mut [Instance], stale: &mut SlotSet) {
        stale.for_each(|slot| {
            if let Some(at) = self.batches.instance(slot) {
                instances[at] = instance_of(scene, &scene.nodes.resolve(slot));
            }
        });
        stale.clear();
    }
}

/// What a mesh and a style settle about a node. Neighbours mostly share it.
#[derive(Default)]
struct Look {
    indices: [u32; 2],
    key: Key,
    bounds: Bounds,
    unbounded: bool,
}

impl Look {
    #[inline]
    fn of<S: Space>(scene: &Scene<S>, indices: [u32; 2]) -> Self {
        let [mesh_index, style_index] = indices;
        let Some((mesh, style)) = scene.meshes.get(mesh_index).zip(scene.styles.get(style_index)) else {
            return Self { indices, ..Self::default() };
        };
        let key = Key::new(style_index, style.sorted(), mesh_index);
        Self { indices, key, bounds: mesh.bounds(), unbounded: style.unbounded }
    }

    /// A node's key, and whether it is drawn.
    #[inline]
    fn classify<S: Space>(&self, node: &Resolved, frustum: &Frustum) -> (Key, bool) {
        if self.key == Key::NOTHING {
            return (Key::NOTHING, false);
        }
        let mirrored = !S::FLAT && node.world.matrix3.determinant() < 0.0;
        let in_view = S::FLAT || self.unbounded || frustum.may_see(&self.bounds, &node.world);
        (self.key.with_mirrored(mirrored), in_view && !node.hidden)
    }
}

/// The bottom row of an affine pose says nothing, so the material's colour rides there. That of a
/// custom material is (0, 0, 0, 1), which leaves it a true matrix.
#[inline]
fn instance_of<S: Space>(scene: &Scene<S>, node: &Resolved) -> Instance {
    let (Resolved { world, .. }, color) = (node, scene.nodes.color[node.painter as usize]);
    let [x, y] = [world.x_axis.extend(color.x), world.y_axis.extend(color.y)];
    Instance { pose: Mat4::from_cols(x, y, world.z_axis.extend(color.z), world.translation.extend(color.w)) }
}
