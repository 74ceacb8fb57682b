//! A descriptor array that costs nothing to bind again.

use super::{Bind, Binder};
use crate::error::Result;
use crate::layout::ResourceType;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A fixed list of resources for a descriptor array, such as a scene's textures. Clones are cheap and share it.
///
/// An array or a `Vec` is gone through at each dispatch or draw. This is gone through once, and is
/// then free for as long as one struct binds it to a binding that is only read, and nothing writes
/// its members. Give it a descriptor set whose other bindings do not change either.
///
/// ```no_run
/// # use vkrt::{Image2D, ResourceArray};
/// # let gpu = vkrt::Gpu::new()?;
/// let textures: ResourceArray<Image2D> = (0..1000).map(|_| Image2D::new(&gpu, [8, 8])).collect::<Result<_, _>>()?;
/// assert_eq!(textures[7].size(), [8, 8]);
/// # Ok::<(), vkrt::Error>(())
/// ```
#[derive(Debug)]
pub struct ResourceArray<R> {
    members: Arc<[R]>,
    id: u64,
}

impl<R> FromIterator<R> for ResourceArray<R> {
    fn from_iter<I: IntoIterator<Item = R>>(members: I) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { members: members.into_iter().collect(), id: NEXT_ID.fetch_add(1, Relaxed) }
    }
}

impl<R> From<Vec<R>> for ResourceArray<R> {
    fn from(members: Vec<R>) -> Self {
        members.into_iter().collect()
    }
}

impl<R> Clone for ResourceArray<R> {
    fn clone(&self) -> Self {
        Self { members: self.members.clone(), id: self.id }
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
    fn lasting_id(&self) -> Option<u64> {
        Some(self.id)
    }

    fn bind(&self, binder: &mut Binder<'_>, index: usize, element: usize) -> Result<()> {
        self.members.bind(binder, index, element)
    }
}
