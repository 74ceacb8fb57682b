//! Has meshes made on other cores while a list is still being recorded.

use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::job::{Destination, Job, Orders};
use super::points::Points;
use super::recipe::Recipe;
use super::store::{Store, Ticket};

/// Under a tenth of a millisecond of work: worth waking a thread for, and short to wait for.
const JOB_ELEMENTS: usize = 512;
/// One thread cannot record paths fast enough for more.
const MOST_THREADS: usize = 8;

/// Shared by all canvases. The threads start with the first full job, and sleep between jobs.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let others = std::thread::available_parallelism().ok()?.get().min(MOST_THREADS) - 1;
    let builder = ThreadPoolBuilder::new().num_threads(others).thread_name(|_| "vkrt paths".into());
    (others > 0).then(|| builder.build().ok())?
});

#[derive(Default)]
pub(super) struct Workshop {
    open: Orders,
    /// Whichever thread locks a job first runs it. Those past `job_starts` are kept for their memory.
    jobs: Vec<Arc<Mutex<Job>>>,
    /// The number of each job's first order.
    job_starts: Vec<usize>,
    /// For each order.
    tickets: Vec<Ticket>,
}

impl Workshop {
    /// Calls off the jobs of a list that was dropped, so that none touches the points or the device later.
    pub fn clear(&mut self) {
        self.jobs[..self.job_starts.len()].iter().for_each(|job| job.lock().destination = None);
        self.open.clear();
        self.job_starts.clear();
        self.tickets.clear();
    }

    /// Equal recipes get the same ticket.
    #[inline]
    pub fn hand_in(&mut self, hash: u64, recipe: &Recipe, store: &mut Store) -> Ticket {
        let ticket = store.ticket(hash, |ticket| {
            self.open.push(recipe);
            self.tickets.push(ticket);
            self.tickets.len() - 1
        });
        if self.open.element_count() >= JOB_ELEMENTS {
            let Points { end, uploader, .. } = &store.points;
            let job = self.close(Destination { end: end.clone(), uploader: uploader.clone() });
            if let Some(pool) = &*POOL {
                pool.spawn(move || job.lock().run());
            }
        }
        ticket
    }

    fn close(&mut self, destination: Destination) -> Arc<Mutex<Job>> {
        if self.jobs.len() == self.job_starts.len() {
            self.jobs.push(Arc::default());
        }
        let shared = &self.jobs[self.job_starts.len()];
        self.job_starts.push(self.tickets.len() - self.open.len());
        let mut job = shared.lock();
        job.destination = Some(destination);
        std::mem::swap(&mut self.open, &mut job.orders);
        self.open.clear();
        shared.clone()
    }

    /// Waits for all that was handed in, and stores it.
    pub fn finish(&mut self, store: &mut Store) {
        self.close(Destination { end: store.points.end.clone(), uploader: None });
        let jobs = &self.jobs[..self.job_starts.len()];
        // The other threads work from the front.
        jobs.iter().rev().filter_map(|job| job.try_lock()).for_each(|mut job| job.run());
        for (job, &first) in jobs.iter().zip(&self.job_starts) {
            let job = &mut *job.lock();
            job.run();
            for (&ticket, mesh) in self.tickets[first..].iter().zip(&job.made) {
                if let Some(mesh) = mesh {
                    store.deliver(ticket, mesh.after(job.page.start));
                }
            }
            store.points.add(&mut job.page);
        }
    }

    /// Lends the recipe of an order, after [`finish`](Self::finish).
    pub fn with_recipe<T>(&self, order: usize, borrow: impl FnOnce(Recipe) -> T) -> T {
        let job = self.job_starts.partition_point(|&first| first <= order) - 1;
        borrow(self.jobs[job].lock().orders.get(order - self.job_starts[job]))
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        self.clear();
    }
}
