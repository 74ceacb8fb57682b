//! Every node's state in flat arrays, what it inherits, and which nodes changed when.
//!
//! Only nodes with children store what they hand down. A leaf's world pose is one product away from
//! its parent's, and working it out where it is needed is cheaper than writing it and reading it back.

use super::slots::{NONE, ROOT, SlotSet, extend};
use super::tree::Tree;
use glam::{Affine3A, Vec3A, Vec4};

/// How many commits a renderer can miss before it must look at every node again.
const HISTORY: usize = 8;

/// What a node holds. Meshes, styles and textures are indices into the scene's tables, or `NONE`.
#[derive(Clone, Copy, Default)]
pub(super) struct Own {
    pub mesh: u32,
    pub style: u32,
    pub texture: u32,
    pub hidden: bool,
}

/// A pose in three aligned vectors, with the translation in their last lanes. glam's `Affine3` is as
/// small, but converting it stalls on overlapping stores.
#[derive(Clone, Copy)]
pub(super) struct Packed([Vec4; 3]);

impl From<Affine3A> for Packed {
    #[inline]
    fn from(Affine3A { matrix3, translation: at }: Affine3A) -> Self {
        Self([matrix3.x_axis.extend(at.x), matrix3.y_axis.extend(at.y), matrix3.z_axis.extend(at.z)])
    }
}

impl From<Packed> for Affine3A {
    #[inline]
    fn from(Packed([x, y, z]): Packed) -> Self {
        Self::from_cols(
            Vec3A::from_vec4(x),
            Vec3A::from_vec4(y),
            Vec3A::from_vec4(z),
            Vec3A::new(x.w, y.w, z.w),
        )
    }
}

/// A node's state with that of its ancestors applied.
#[derive(Clone, Copy)]
pub(super) struct Resolved {
    pub world: Affine3A,
    /// The node whose material applies.
    pub painter: u32,
    pub hidden: bool,
}

const OUTSIDE: Resolved = Resolved { world: Affine3A::IDENTITY, painter: NONE, hidden: false };

#[derive(Default)]
pub(super) struct Nodes {
    pub tree: Tree,
    /// Counts the nodes that each slot has lost, so that their handles are refused.
    pub generations: Vec<u32>,
    pub own: Vec<Own>,
    pub local: Vec<Packed>,
    pub color: Vec<Vec4>,
    handed_down: Vec<Resolved>,
    free: Vec<u32>,
    /// Parents whose `handed_down` is out of date. All that is under one is `changed`, and all the
    /// parents under it are `outdated`, so marking can stop there.
    outdated: SlotSet,
    changed: SlotSet,
    history: [SlotSet; HISTORY],
    commits: usize,
    path: Vec<u32>,
}

impl Nodes {
    pub fn new() -> Self {
        let mut nodes = Self::default();
        let slots = [nodes.push(), nodes.push()];
        debug_assert_eq!(slots, [NONE, ROOT]);
        nodes
    }

    /// How many slots there are, in use or not.
    pub fn slots(&self) -> usize {
        self.own.len()
    }

    pub fn count(&self) -> usize {
        self.slots() - self.free.len() - 1
    }

    fn push(&mut self) -> u32 {
        let slot = u32::try_from(self.slots()).expect("memory runs out before 32-bit slots do");
        let len = self.slots() + 1;
        self.tree.grow(len);
        extend(&mut self.generations, len, 0);
        extend(&mut self.own, len, Own::default());
        extend(&mut self.local, len, Affine3A::IDENTITY.into());
        extend(&mut self.color, len, Vec4::ONE);
        extend(&mut self.handed_down, len, OUTSIDE);
        self.outdated.grow(len);
        self.changed.grow(len);
        slot
    }

    pub fn add(&mut self, parent: u32) -> u32 {
        let slot = self.free.pop().unwrap_or_else(|| self.push());
        self.attach(slot, parent);
        slot
    }

    pub fn attach(&mut self, slot: u32, parent: u32) {
        let was_leaf = !self.tree.has_children(parent);
        self.tree.attach(slot, parent);
        if was_leaf {
            self.touch(parent);
        }
        self.touch(slot);
    }

    /// Frees a subtree, and gives `release` each slot with what it held.
    pub fn remove(&mut self, top: u32, mut release: impl FnMut(u32, Own)) {
        self.tree.detach(top);
        let first = self.free.len();
        self.free.extend(self.tree.subtree(top));
        // Slots are taken from the end, so a subtree that is built again gets them in memory order.
        self.free[first..].reverse();
        for &slot in &self.free[first..] {
            release(slot, std::mem::take(&mut self.own[slot as usize]));
            self.generations[slot as usize] = self.generations[slot as usize].wrapping_add(1);
            self.tree.reset(slot);
            self.local[slot as usize] = Affine3A::IDENTITY.into();
            self.outdated.remove(slot);
            self.changed.insert(slot);
        }
    }

    /// Notes a change that concerns this node alone.
    #[inline]
    pub fn touch_one(&mut self, slot: u32) {
        self.changed.insert(slot);
    }

    /// Notes a change that descendants inherit.
    #[inline]
    pub fn touch(&mut self, slot: u32) {
        if self.tree.has_children(slot) { self.touch_subtree(slot) } else { self.touch_one(slot) }
    }

    fn touch_subtree(&mut self, top: u32) {
        let mut next = Some(top);
        while let Some(slot) = next {
            self.changed.insert(slot);
            let descend = self.tree.has_children(slot) && !self.outdated.contains(slot);
            if descend {
                self.outdated.insert(slot);
            }
            next = self.tree.step(slot, top, descend);
        }
    }

    /// Right only while the node's parent is not outdated, as after a commit.
    #[inline]
    pub fn resolve(&self, slot: u32) -> Resolved {
        let (own, above) = (&self.own[slot as usize], &self.handed_down[self.tree.parent(slot) as usize]);
        Resolved {
            world: above.world * Affine3A::from(self.local[slot as usize]),
            painter: if own.style == NONE { above.painter } else { slot },
            hidden: own.hidden | above.hidden,
        }
    }

    /// Right at any time.
    pub fn world(&self, mut slot: u32) -> Affine3A {
        let mut below = Affine3A::IDENTITY;
        while self.outdated.contains(self.tree.parent(slot)) {
            below = Affine3A::from(self.local[slot as usize]) * below;
            slot = self.tree.parent(slot);
        }
        self.resolve(slot).world * below
    }

    #[inline]
    fn refresh(&mut self, slot: u32) {
        self.handed_down[slot as usize] = self.resolve(slot);
        self.outdated.remove(slot);
    }

    fn refresh_ancestors(&mut self, slot: u32) {
        self.path.extend(self.tree.ancestry(slot).skip(1).take_while(|&up| self.outdated.contains(up)));
        while let Some(slot) = self.path.pop() {
            self.refresh(slot);
        }
    }

    /// Brings every parent up to date and files the changes so far in the history.
    pub fn commit(&mut self) {
        if self.changed.is_empty() {
            return;
        }
        let mut from = 0;
        while let Some(slot) = self.outdated.next(from) {
            // A parent lies before its children in memory, unless nodes were moved or slots reused.
            if self.outdated.contains(self.tree.parent(slot)) {
                self.refresh_ancestors(slot);
            }
            self.refresh(slot);
            from = slot;
        }
        // All at once, so that the frames after the first allocate nothing.
        self.history.iter_mut().for_each(|set| set.grow(self.own.len()));
        std::mem::swap(&mut self.changed, &mut self.history[self.commits % HISTORY]);
        self.changed.clear();
        self.commits += 1;
    }

    /// Makes `changed` the nodes changed by commits since `seen`, and advances that. `None` has seen nothing.
    pub fn catch_up(&self, seen: &mut Option<usize>, changed: &mut SlotSet) {
        match seen.replace(self.commits) {
            Some(seen) if self.commits - seen <= HISTORY => {
                changed.clear();
                (seen..self.commits).for_each(|commit| changed.insert_all(&self.history[commit % HISTORY]));
            }
            _ => changed.fill(self.slots()),
        }
    }
}
