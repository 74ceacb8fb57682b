//! Turns any number of changes into one request to draw.

use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(super) type Waker = Arc<dyn Fn() + Send + Sync>;

#[derive(Default)]
pub(super) struct Wake {
    pending: AtomicBool,
    waker: Mutex<Option<Waker>>,
}

impl Wake {
    pub fn set_waker(&self, waker: Option<Waker>) {
        *self.waker.lock() = waker;
    }

    /// Asks for a draw, unless one has been asked for. Every edit of the scene comes here.
    pub fn raise(&self) {
        if !self.is_pending() {
            self.insist();
        }
    }

    /// Asks for a draw even if one has been asked for, since that may have found nothing to draw into.
    pub fn insist(&self) {
        self.mark();
        let waker = self.waker.lock().clone();
        waker.inspect(|waker| waker());
    }

    /// Makes a draw due without asking for it.
    pub fn mark(&self) {
        self.pending.store(true, Relaxed);
    }

    pub fn is_pending(&self) -> bool {
        self.pending.load(Relaxed)
    }

    pub fn clear(&self) {
        self.pending.store(false, Relaxed);
    }
}
