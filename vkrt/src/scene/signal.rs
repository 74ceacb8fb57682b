//! The change signal of a scene.

use std::sync::{Arc, Weak};

type Listener = dyn Fn() + Send + Sync;

/// Keeps a listener of [`Scene::subscribe`](super::Scene::subscribe) in place until it is dropped.
#[must_use = "dropping a subscription ends it"]
pub struct Subscription {
    _listener: Arc<Listener>,
}

impl std::fmt::Debug for Subscription {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Subscription").finish_non_exhaustive()
    }
}

#[derive(Default)]
pub(super) struct Signal {
    listeners: Vec<Weak<Listener>>,
    /// Counts edits.
    pub revision: u64,
    /// Set during a bulk edit.
    pub held: bool,
}

impl Signal {
    pub fn subscribe(&mut self, listener: Arc<Listener>) -> Subscription {
        self.listeners.retain(|listener| listener.strong_count() > 0);
        self.listeners.push(Arc::downgrade(&listener));
        Subscription { _listener: listener }
    }

    #[inline]
    pub fn raise(&mut self) {
        self.revision += 1;
        if !self.held && !self.listeners.is_empty() {
            self.notify();
        }
    }

    pub fn notify(&mut self) {
        self.listeners.retain(|listener| listener.upgrade().map(|listener| listener()).is_some());
    }
}
