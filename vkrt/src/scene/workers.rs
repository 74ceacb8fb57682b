//! Threads that share the work of a large frame or a large model.

use parking_lot::Mutex;
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::sync::OnceLock;

/// Its threads start at its first job, sleep between jobs and end with it. They are not rayon's global
/// ones, since a frame would then wait behind the program's long tasks.
pub(super) struct Workers {
    /// The most that work at once, the caller included.
    most: usize,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Workers {
    pub fn new(most: usize) -> Self {
        Self { most, pool: OnceLock::new() }
    }

    fn start(&self) -> Option<ThreadPool> {
        let others = std::thread::available_parallelism().ok()?.get().min(self.most) - 1;
        let builder = ThreadPoolBuilder::new().num_threads(others).thread_name(|_| "vkrt scene".into());
        (others > 0).then(|| builder.build().ok())?
    }

    /// Starts on the items in their order, and returns when all are done.
    pub fn for_each<T>(&self, items: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        let items = Mutex::new(items);
        let share = || std::iter::from_fn(|| items.lock().next()).for_each(&work);
        // A rayon worker would run its other jobs while it waits here, and they may want a lock that it holds.
        let alone = self.most == 1 || rayon_core::current_thread_index().is_some();
        match (!alone).then(|| self.pool.get_or_init(|| self.start()).as_ref()).flatten() {
            Some(pool) => pool.in_place_scope(|scope| {
                (0..pool.current_num_threads()).for_each(|_| scope.spawn(|_| share()));
                share();
            }),
            None => share(),
        }
    }

    /// The results in the items' order, or the first error. No item is started after an error.
    #[cfg(feature = "gltf")]
    pub fn try_map<T, U: Send, E: Send>(
        &self,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) -> Result<U, E> + Sync,
    ) -> Result<Vec<U>, E> {
        use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
        let (results, failed) = (Mutex::new(Vec::new()), AtomicBool::new(false));
        self.for_each(items.enumerate().take_while(|_| !failed.load(Relaxed)), |(index, item)| {
            let result = work(item);
            failed.fetch_or(result.is_err(), Relaxed);
            results.lock().push((index, result));
        });
        let mut results = results.into_inner();
        results.sort_unstable_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
