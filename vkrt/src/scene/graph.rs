//! A scene and its edits.

use super::camera::Lens;
use super::material::{Picture, Style};
use super::nodes::Nodes;
use super::signal::Signal;
use super::slots::{NONE, ROOT};
use super::table::Table;
use super::view::invert;
use super::{Bounds, Light, Material, Mesh, SceneError, Space, Space2D, Space3D, Subscription, View};
use foldhash::HashMap;
use glam::{Affine3A, Vec3, Vec4};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

type Result<T> = std::result::Result<T, SceneError>;

/// A handle to a node of one [`Scene`]. Once the node is removed, using the handle is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node<S: Space = Space3D> {
    scene: u32,
    slot: u32,
    generation: u32,
    space: PhantomData<S>,
}

/// A node of a 2D scene.
pub type Node2D = Node<Space2D>;

/// A tree of nodes. Each has a pose relative to its parent, and may hold a mesh, a material, a
/// camera and a light.
///
/// A scene needs no device. Every method that takes a [`Node`] fails if that node has been removed
/// or belongs to another scene, and a failed edit changes nothing.
pub struct Scene<S: Space = Space3D> {
    pub(super) id: u32,
    pub(super) nodes: Nodes,
    pub(super) meshes: Table<Mesh<S>>,
    pub(super) styles: Table<Style<S>>,
    pub(super) textures: Table<Picture>,
    /// Ordered, so that their sum rounds the same way every time.
    pub(super) lights: BTreeMap<u32, Light>,
    cameras: HashMap<u32, S::Camera>,
    names: HashMap<u32, Box<str>>,
    background: Vec4,
    signal: Signal,
}

/// A scene in two dimensions.
pub type Scene2D = Scene<Space2D>;

impl<S: Space> Default for Scene<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Space> std::fmt::Debug for Scene<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scene").field("nodes", &self.node_count()).finish_non_exhaustive()
    }
}

/// The tree.
impl<S: Space> Scene<S> {
    /// A scene with only a root, on black.
    pub fn new() -> Self {
        static SCENES: AtomicU32 = AtomicU32::new(0);
        let mut scene = Self {
            id: SCENES.fetch_add(1, Ordering::Relaxed),
            nodes: Nodes::new(),
            meshes: Table::new(),
            styles: Table::new(),
            textures: Table::new(),
            lights: BTreeMap::new(),
            cameras: HashMap::default(),
            names: HashMap::default(),
            background: Vec4::W,
            signal: Signal::default(),
        };
        // The root inherits this, so every node has a material.
        scene.paint(NONE, Some(&Material::unlit(Vec4::ONE)));
        scene
    }

    fn handle(&self, slot: u32) -> Node<S> {
        Node { scene: self.id, slot, generation: self.nodes.generations[slot as usize], space: PhantomData }
    }

    #[inline]
    fn slot(&self, node: Node<S>) -> Result<u32> {
        match self.nodes.generations.get(node.slot as usize) {
            _ if node.scene != self.id => Err(SceneError::ForeignNode),
            Some(&generation) if generation == node.generation => Ok(node.slot),
            _ => Err(SceneError::StaleNode),
        }
    }

    #[inline]
    fn edit(&mut self, node: Node<S>, edit: impl FnOnce(&mut Self, u32)) -> Result<()> {
        edit(self, self.slot(node)?);
        self.signal.raise();
        Ok(())
    }

    fn add_with(&mut self, parent: Node<S>, fill: impl FnOnce(&mut Self, u32)) -> Result<Node<S>> {
        let slot = self.nodes.add(self.slot(parent)?);
        fill(self, slot);
        self.signal.raise();
        Ok(self.handle(slot))
    }

    /// The node that all others descend from.
    pub fn root(&self) -> Node<S> {
        self.handle(ROOT)
    }

    /// How many nodes there are, the root included.
    pub fn node_count(&self) -> usize {
        self.nodes.count()
    }

    /// Whether the handle is to a node that is still in this scene.
    pub fn contains(&self, node: Node<S>) -> bool {
        self.slot(node).is_ok()
    }

    /// Adds an empty node as the last child of `parent`, with the identity pose.
    pub fn add(&mut self, parent: Node<S>) -> Result<Node<S>> {
        self.add_with(parent, |_, _| {})
    }

    /// Removes a node and all that is under it. The root cannot be removed.
    pub fn remove(&mut self, node: Node<S>) -> Result<()> {
        if node == self.root() {
            return Err(SceneError::RemoveRoot);
        }
        self.edit(node, |scene, slot| {
            scene.nodes.remove(slot, |slot, own| {
                scene.meshes.release(own.mesh);
                scene.styles.release(own.style);
                scene.textures.release(own.texture);
                scene.lights.remove(&slot);
                scene.cameras.remove(&slot);
                scene.names.remove(&slot);
            });
        })
    }

    /// Makes a node the last child of `parent`, keeping its local pose. Fails if that would make a cycle.
    pub fn reparent(&mut self, node: Node<S>, parent: Node<S>) -> Result<()> {
        let parent = self.slot(parent)?;
        if self.nodes.tree.is_within(parent, self.slot(node)?) {
            return Err(SceneError::Cycle);
        }
        self.edit(node, |scene, slot| {
            scene.nodes.tree.detach(slot);
            scene.nodes.attach(slot, parent);
        })
    }

    /// A node's parent; `None` for the root.
    pub fn parent(&self, node: Node<S>) -> Result<Option<Node<S>>> {
        Ok(self.nodes.tree.ancestry(self.slot(node)?).nth(1).map(|slot| self.handle(slot)))
    }

    /// A node's children, oldest first.
    pub fn children(&self, node: Node<S>) -> Result<impl Iterator<Item = Node<S>>> {
        Ok(self.nodes.tree.children(self.slot(node)?).map(|slot| self.handle(slot)))
    }

    /// A node and all that is under it, in tree order: each node before its children.
    pub fn subtree(&self, node: Node<S>) -> Result<impl Iterator<Item = Node<S>>> {
        Ok(self.nodes.tree.subtree(self.slot(node)?).map(|slot| self.handle(slot)))
    }

    /// Names a node, for [`Scene::find`]. Names need not be unique.
    pub fn set_name(&mut self, node: Node<S>, name: &str) -> Result<()> {
        self.edit(node, |scene, slot| drop(scene.names.insert(slot, name.into())))
    }

    /// A node's name.
    pub fn name(&self, node: Node<S>) -> Result<Option<&str>> {
        Ok(self.names.get(&self.slot(node)?).map(|name| &**name))
    }

    /// The first node with this name in the subtree of `top`.
    pub fn find(&self, top: Node<S>, name: &str) -> Result<Option<Node<S>>> {
        Ok(self.subtree(top)?.find(|&node| self.name(node) == Ok(Some(name))))
    }
}

/// Poses and visibility.
impl<S: Space> Scene<S> {
    /// Sets a node's pose relative to its parent.
    #[inline]
    pub fn set_pose(&mut self, node: Node<S>, pose: S::Pose) -> Result<()> {
        self.edit(node, |scene, slot| {
            scene.nodes.local[slot as usize] = S::embed(pose).into();
            scene.nodes.touch(slot);
        })
    }

    /// A node's pose relative to its parent.
    #[inline]
    pub fn pose(&self, node: Node<S>) -> Result<S::Pose> {
        Ok(S::extract(self.nodes.local[self.slot(node)? as usize].into()))
    }

    /// Sets a node's local pose so that its world pose is `pose`. Fails if its parent's has no inverse.
    pub fn set_world_pose(&mut self, node: Node<S>, pose: S::Pose) -> Result<()> {
        let parent = self.nodes.world(self.nodes.tree.parent(self.slot(node)?));
        self.set_pose(node, S::extract(invert(parent)? * S::embed(pose)))
    }

    /// From a node's space to the world's. It takes a step for each ancestor that has changed since
    /// the scene was last drawn.
    pub fn world_pose(&self, node: Node<S>) -> Result<S::Pose> {
        Ok(S::extract(self.nodes.world(self.slot(node)?)))
    }

    /// Hides or shows a node with all that is under it.
    pub fn set_visible(&mut self, node: Node<S>, visible: bool) -> Result<()> {
        self.edit(node, |scene, slot| {
            scene.nodes.own[slot as usize].hidden = !visible;
            scene.nodes.touch(slot);
        })
    }

    /// Whether neither the node nor an ancestor is hidden.
    pub fn is_visible(&self, node: Node<S>) -> Result<bool> {
        Ok(self.nodes.tree.ancestry(self.slot(node)?).all(|slot| !self.nodes.own[slot as usize].hidden))
    }

    /// A box in world space around the meshes of a subtree, hidden or not; `None` if it has none.
    pub fn bounds(&self, top: Node<S>) -> Result<Option<Bounds>> {
        let (top, tree) = (self.slot(top)?, &self.nodes.tree);
        let mut path = vec![(tree.parent(top), self.nodes.world(tree.parent(top)))];
        let boxes = tree.subtree(top).filter_map(|slot| {
            while path.pop_if(|(above, _)| *above != tree.parent(slot)).is_some() {}
            let world = path.last()?.1 * Affine3A::from(self.nodes.local[slot as usize]);
            path.push((slot, world));
            Some(self.meshes.get(self.nodes.own[slot as usize].mesh)?.bounds().posed(&world))
        });
        Ok(Bounds::around(boxes.flat_map(|bounds| [bounds.min(), bounds.max()])))
    }
}

/// Meshes and materials.
impl<S: Space> Scene<S> {
    /// Adds a node that shows a mesh.
    pub fn add_mesh(&mut self, parent: Node<S>, mesh: &Mesh<S>) -> Result<Node<S>> {
        self.add_with(parent, |scene, slot| scene.shape(slot, Some(mesh)))
    }

    fn shape(&mut self, slot: u32, mesh: Option<&Mesh<S>>) {
        self.meshes.assign(&mut self.nodes.own[slot as usize].mesh, mesh);
        self.nodes.touch_one(slot);
    }

    /// Gives a node a mesh, or with `None` takes it away.
    pub fn set_mesh<'a>(&mut self, node: Node<S>, mesh: impl Into<Option<&'a Mesh<S>>>) -> Result<()> {
        self.edit(node, |scene, slot| scene.shape(slot, mesh.into()))
    }

    /// Gives `new` to every node that shows `old`. It looks at all nodes.
    pub fn replace_mesh(&mut self, old: &Mesh<S>, new: &Mesh<S>) {
        let Some(old) = self.meshes.find(old) else { return };
        for slot in 0..self.nodes.slots() {
            if self.nodes.own[slot].mesh == old {
                self.shape(slot as u32, Some(new));
            }
        }
        self.signal.raise();
    }

    /// The mesh that a node shows.
    pub fn mesh(&self, node: Node<S>) -> Result<Option<&Mesh<S>>> {
        Ok(self.meshes.get(self.nodes.own[self.slot(node)? as usize].mesh))
    }

    fn paint(&mut self, slot: u32, material: Option<&Material<S>>) {
        let own = &mut self.nodes.own[slot as usize];
        self.styles.assign(&mut own.style, material.map(|material| &material.style));
        self.textures.assign(&mut own.texture, material.and_then(|material| material.texture.as_ref()));
        self.nodes.color[slot as usize] = material.map_or(Vec4::ONE, |material| material.color);
    }

    /// Gives a material to a node and to all under it that have none nearer. With `None` the node
    /// inherits again.
    pub fn set_material<'a>(
        &mut self,
        node: Node<S>,
        material: impl Into<Option<&'a Material<S>>>,
    ) -> Result<()> {
        self.edit(node, |scene, slot| {
            scene.paint(slot, material.into());
            scene.nodes.touch(slot);
        })
    }

    /// The material that a node is drawn with: its own, its nearest ancestor's, or else unlit white.
    pub fn material(&self, node: Node<S>) -> Result<Material<S>> {
        let own = |slot: u32| {
            let (own, color) = (&self.nodes.own[slot as usize], self.nodes.color[slot as usize]);
            let style = self.styles.get(own.style)?.clone();
            Some(Material { color, texture: self.textures.get(own.texture).cloned(), style })
        };
        let found = self.nodes.tree.ancestry(self.slot(node)?).chain([NONE]).find_map(own);
        Ok(found.expect("the root inherits a material"))
    }

    /// Sets the linear RGBA colour behind the scene and of the bars beside it.
    pub fn set_background(&mut self, color: impl Into<Vec4>) {
        self.background = color.into();
        self.signal.raise();
    }

    /// The colour behind the scene.
    pub fn background(&self) -> Vec4 {
        self.background
    }
}

/// Cameras.
impl<S: Space> Scene<S> {
    /// Adds a node that holds a camera. Fails if the camera's numbers make no projection.
    pub fn add_camera(&mut self, parent: Node<S>, camera: S::Camera) -> Result<Node<S>> {
        camera.check()?;
        self.add_with(parent, |scene, slot| _ = scene.cameras.insert(slot, camera))
    }

    /// Gives a node a camera. Fails if the camera's numbers make no projection.
    pub fn set_camera(&mut self, node: Node<S>, camera: S::Camera) -> Result<()> {
        camera.check()?;
        self.edit(node, |scene, slot| _ = scene.cameras.insert(slot, camera))
    }

    /// The camera that a node holds. Fails if it holds none.
    pub fn camera(&self, node: Node<S>) -> Result<S::Camera> {
        self.cameras.get(&self.slot(node)?).copied().ok_or(SceneError::NotACamera)
    }

    /// How a camera node sees into a target of this size in pixels. Fails if it holds no camera, or
    /// its world pose has no inverse.
    pub fn view(&self, camera: Node<S>, target_size: [u32; 2]) -> Result<View> {
        View::new(&self.camera(camera)?, self.nodes.world(camera.slot), target_size)
    }
}

/// The change signal.
impl<S: Space> Scene<S> {
    /// Calls `listener` after every edit, on the editing thread, until the subscription is dropped.
    /// It is meant to wake whatever draws the scene.
    pub fn subscribe(&mut self, listener: impl Fn() + Send + Sync + 'static) -> Subscription {
        self.signal.subscribe(Arc::new(listener))
    }

    /// Makes many edits and raises the signal once at the end, if there were any.
    pub fn batch<T>(&mut self, edits: impl FnOnce(&mut Self) -> T) -> T {
        /// Ends the batch even if `edits` panics.
        struct Held<'a, S: Space> {
            scene: &'a mut Scene<S>,
            nested: bool,
            revision: u64,
        }
        impl<S: Space> Drop for Held<'_, S> {
            fn drop(&mut self) {
                let signal = &mut self.scene.signal;
                signal.held = self.nested;
                if !self.nested && signal.revision != self.revision {
                    signal.notify();
                }
            }
        }
        let nested = std::mem::replace(&mut self.signal.held, true);
        let held = Held { nested, revision: self.signal.revision, scene: self };
        edits(held.scene)
    }

    /// Raises the signal for a change that the scene cannot see, such as new texels in a texture.
    pub fn notify(&mut self) {
        self.signal.raise();
    }

    /// A number that grows with every edit, for those who poll rather than subscribe.
    pub fn revision(&self) -> u64 {
        self.signal.revision
    }
}

/// What only 3D scenes have.
impl Scene<Space3D> {
    /// Puts a node at `eye` with its -Z axis towards `target` and its +Y axis as near to the world's
    /// as can be. Both points are in world space. Fails if they are the same.
    pub fn look_at(&mut self, node: Node, eye: impl Into<Vec3>, target: impl Into<Vec3>) -> Result<()> {
        self.look_at_with_up(node, eye, target, Vec3::Y)
    }

    /// [`Scene::look_at`] with another direction for up.
    pub fn look_at_with_up(
        &mut self,
        node: Node,
        eye: impl Into<Vec3>,
        target: impl Into<Vec3>,
        up: impl Into<Vec3>,
    ) -> Result<()> {
        let (eye, target) = (eye.into(), target.into());
        let back = (eye - target).try_normalize().ok_or(SceneError::NoDirection { eye, target })?;
        // Looking along `up` leaves the roll open: keep +X to the right where that is possible.
        let level = || Vec3::X.reject_from_normalized(back).normalize_or(Vec3::NEG_Z * back.x);
        let right = up.into().cross(back).try_normalize().unwrap_or_else(level);
        self.set_world_pose(
            node,
            Affine3A::from_cols(right.into(), back.cross(right).into(), back.into(), eye.into()),
        )
    }

    /// Adds a node that holds a light.
    pub fn add_light(&mut self, parent: Node, light: Light) -> Result<Node> {
        self.add_with(parent, |scene, slot| _ = scene.lights.insert(slot, light))
    }

    /// Gives a node a light, or with `None` takes it away.
    pub fn set_light(&mut self, node: Node, light: impl Into<Option<Light>>) -> Result<()> {
        self.edit(node, |scene, slot| match light.into() {
            Some(light) => _ = scene.lights.insert(slot, light),
            None => _ = scene.lights.remove(&slot),
        })
    }

    /// The light that a node holds.
    pub fn light(&self, node: Node) -> Result<Option<Light>> {
        Ok(self.lights.get(&self.slot(node)?).copied())
    }
}
