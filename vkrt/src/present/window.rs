//! What a window must offer, and how a surface holds on to one.

use crate::error::{Error, Result};
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::thread::{self, ThreadId};

/// Anything that owns or shares a native window: an `Arc<winit::window::Window>`, say.
pub trait Window: HasWindowHandle + HasDisplayHandle + 'static {}

impl<W: HasWindowHandle + HasDisplayHandle + 'static> Window for W {}

pub(super) fn handles(
    window: &(impl HasWindowHandle + HasDisplayHandle + ?Sized),
) -> Result<(RawDisplayHandle, RawWindowHandle)> {
    let explain = |cause: HandleError| Error::NoWindow { cause: cause.to_string() };
    Ok((
        window.display_handle().map_err(explain)?.as_raw(),
        window.window_handle().map_err(explain)?.as_raw(),
    ))
}

/// The instance extensions that a surface on this display needs.
pub(super) fn needed_extensions(display: RawDisplayHandle) -> Result<impl Iterator<Item = &'static CStr>> {
    let names = ash_window::enumerate_required_extensions(display)
        .map_err(|_| Error::NoWindow { cause: format!("Vulkan cannot present to {display:?}") })?;
    // SAFETY: these are the names in ash's constants.
    Ok(names.iter().map(|&name| unsafe { CStr::from_ptr(name) }))
}

/// Keeps a value that must stay on its thread. Dropped on another, it leaks the value.
pub(super) struct OnThread<T> {
    value: ManuallyDrop<T>,
    thread: ThreadId,
}

// SAFETY: nothing reaches the value but the drop, and that only on the thread that it came from.
unsafe impl<T> Send for OnThread<T> {}
// SAFETY: a shared reference gives no access to the value.
unsafe impl<T> Sync for OnThread<T> {}

impl<T> OnThread<T> {
    pub fn new(value: T) -> Self {
        Self { value: ManuallyDrop::new(value), thread: thread::current().id() }
    }
}

impl<T> Drop for OnThread<T> {
    fn drop(&mut self) {
        if thread::current().id() == self.thread {
            // SAFETY: the value is dropped once, here.
            unsafe { ManuallyDrop::drop(&mut self.value) };
        } else {
            log::warn!("a window stays open, because its surface was dropped on another thread");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::rc::Rc;

    #[test]
    fn a_value_is_dropped_only_on_its_own_thread() {
        let value = Rc::new(());
        drop(OnThread::new(value.clone()));
        assert_eq!(Rc::strong_count(&value), 1);
        let away = OnThread::new(value.clone());
        thread::spawn(move || drop(away)).join().unwrap();
        assert_eq!(Rc::strong_count(&value), 2);
    }
}
