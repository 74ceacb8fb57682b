//! A descriptor array that is checked once, and from then on bound as one resource.

use super::{Bind, Binder};
use crate::error::Result;
use crate::layout::{DescriptorKind as Kind, ResourceType};
use crate::program::Slot;
use crate::queue::{Descriptors, Filtering, Hazards, Scratch, SharedGroup};
use std::sync::{Arc, OnceLock};

/// A fixed list of resources for a descriptor array, such as a scene's textures. Clones are cheap and share it.
///
/// An array or a `Vec` is gone through at each dispatch or draw. This is checked once, and then costs
/// what one resource does, for any shader that only reads it. It is at its best in a descriptor set
/// of its own.
///
/// ```no_run
/// # use vkrt::{Image2D, ResourceArray};
/// # let gpu = vkrt::Gpu::new()?;
/// let textures: ResourceArray<Image2D> = (0..1000).map(|_| Image2D::new(&gpu, [8, 8])).collect::<Result<_, _>>()?;
/// assert_eq!(textures[7].size(), [8, 8]);
/// # Ok::<(), vkrt::Error>(())
/// ```
pub struct ResourceArray<R> {
    members: Arc<[R]>,
    checked: Arc<CheckedList>,
}

/// A list that only grows, so that reading it takes no lock.
type CheckedList = OnceLock<Box<Checked>>;

/// The members as one kind of binding takes them.
struct Checked {
    demands: Demands,
    /// `None` if their descriptors last only for one recording.
    group: Option<SharedGroup>,
    filtering: Filtering,
    next: CheckedList,
}

/// All about a binding that its checks and its descriptors depend on.
#[derive(PartialEq)]
struct Demands {
    kind: Kind,
    count: u32,
    min_bytes: u64,
    atomic: bool,
    compared: bool,
    /// Whether its filtering is noted, as for programs with separate samplers.
    paired: bool,
}

impl<R> FromIterator<R> for ResourceArray<R> {
    fn from_iter<I: IntoIterator<Item = R>>(members: I) -> Self {
        Self { members: members.into_iter().collect(), checked: Arc::default() }
    }
}

impl<R> From<Vec<R>> for ResourceArray<R> {
    fn from(members: Vec<R>) -> Self {
        members.into_iter().collect()
    }
}

impl<R> Clone for ResourceArray<R> {
    fn clone(&self) -> Self {
        Self { members: self.members.clone(), checked: self.checked.clone() }
    }
}

impl<R: std::fmt::Debug> std::fmt::Debug for ResourceArray<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ResourceArray").field(&self.members).finish()
    }
}

impl<R> std::ops::Deref for ResourceArray<R> {
    type Target = [R];

    fn deref(&self) -> &[R] {
        &self.members
    }
}

// SAFETY: it binds as a slice does, and its members never change.
unsafe impl<R: Bind> Bind for ResourceArray<R> {
    const TYPE: ResourceType<'static> = <[R]>::TYPE;

    #[inline]
    fn count(&self) -> usize {
        match R::TYPE {
            ResourceType::Array { .. } => self.members.count(),
            _ => self.members.len(),
        }
    }

    #[inline]
    fn bind_as_group(&self, binder: &mut Binder<'_>, index: usize) -> Result<bool> {
        let slot = binder.slot(index);
        // One descriptor shares its write with its neighbours.
        if slot.desc.written || slot.count < 2 {
            return Ok(false);
        }
        let (demands, mut list) = (Demands::of(slot, binder), &*self.checked);
        loop {
            let checked = match list.get() {
                Some(checked) => checked,
                None => {
                    let checked = binder.check_members(index, self)?;
                    list.get_or_init(|| checked)
                }
            };
            if checked.demands == demands {
                return binder.group(index, checked);
            }
            list = &checked.next;
        }
    }

    fn bind(&self, binder: &mut Binder<'_>, index: usize, element: usize) -> Result<()> {
        self.members.bind(binder, index, element)
    }
}

impl Demands {
    #[inline]
    fn of(&Slot { ref desc, count, min_bytes, .. }: &Slot, binder: &Binder<'_>) -> Self {
        Self {
            kind: desc.kind,
            count,
            min_bytes,
            atomic: desc.atomic,
            compared: desc.compared,
            paired: !binder.filtering.is_empty(),
        }
    }
}

impl Binder<'_> {
    /// Binds the members to a command of their own, and keeps what that gives.
    #[cold]
    fn check_members(&mut self, index: usize, array: &impl Bind) -> Result<Box<Checked>> {
        let (mut descriptors, mut hazards, mut scratch) = <(Descriptors, Hazards, Scratch)>::default();
        let Self { device, pipeline, slots, .. } = *self;
        descriptors.reset(&pipeline.layout);
        hazards.start_command();
        let mut apart = Binder {
            device,
            pipeline,
            slots,
            descriptors: &mut descriptors,
            push: &mut [],
            hazards: &mut hazards,
            scratch: &mut scratch,
            filtering: self.filtering,
        };
        apart.members(index, array)?;
        let (slot, lasts) = (self.slot(index), !hazards.staged_wild && scratch.taken_bytes == 0);
        let of_buffers = matches!(
            slot.desc.kind,
            Kind::StorageBuffer | Kind::UniformBuffer | Kind::StorageTexelBuffer | Kind::UniformTexelBuffer
        );
        Ok(Box::new(Checked {
            demands: Demands::of(slot, self),
            group: lasts.then(|| hazards.into_group(device, &descriptors.words()[slot.words()], of_buffers)),
            filtering: self.filtering.get(index).copied().unwrap_or_default(),
            next: CheckedList::new(),
        }))
    }

    fn group(&mut self, index: usize, checked: &Checked) -> Result<bool> {
        let Some(group) = &checked.group else { return Ok(false) };
        let entry = self.hold(index, group)?;
        self.hazards.stage_group(entry, group, index as u32)?;
        self.descriptors.set_group(&self.pipeline.layout, index, self.slot(index), Some(group));
        if let Some(filtering) = self.filtering.get_mut(index) {
            *filtering = checked.filtering;
        }
        Ok(true)
    }
}
