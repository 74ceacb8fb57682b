//! Has meshes made on other cores while a list is still being recorded.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use parking_lot::Mutex;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::job::{Destination, Job, Orders};
use super::points::Points;
use super::recipe::Recipe;
use super::store::Store;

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

/// Stands for a recipe that was handed in, until the workshop is cleared.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticket(u32);

#[derive(Default)]
pub(super) struct Workshop {
    open: Orders,
    /// Whichever thread locks a job first runs it. Those past `job_starts` are kept for their memory.
    jobs: Vec<Arc<Mutex<Job>>>,
    /// The first ticket of each job.
    job_starts: Vec<usize>,
    tickets: HashMap<u64, Ticket>,
    /// For each ticket: the hash of its recipe, and at the end the number of its mesh in the store.
    hashes: Vec<u64>,
    made: Vec<Option<u32>>,
}

impl Workshop {
    /// Calls off the jobs of a list that was dropped, so that none touches the points or the device later.
    pub fn clear(&mut self) {
        self.jobs[..self.job_starts.len()].iter().for_each(|job| job.lock().destination = None);
        self.open.clear();
        self.job_starts.clear();
        self.tickets.clear();
        self.hashes.clear();
        self.made.clear();
    }

    /// Equal recipes get the same ticket.
    #[inline]
    pub fn hand_in(&mut self, hash: u64, recipe: &Recipe, points: &Points) -> Ticket {
        let ticket = *self.tickets.entry(hash).or_insert_with(|| {
            self.open.push(recipe);
            self.hashes.push(hash);
            Ticket(self.hashes.len() as u32 - 1)
        });
        if self.open.element_count() >= JOB_ELEMENTS {
            let job = self.close(Destination { end: points.end.clone(), uploader: points.uploader.clone() });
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
        self.job_starts.push(self.hashes.len() - self.open.len());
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
        self.made.resize(self.hashes.len(), None);
        for (job, &first) in jobs.iter().zip(&self.job_starts) {
            let job = &mut *job.lock();
            job.run();
            for (ticket, mesh) in (first..).zip(&job.made) {
                self.made[ticket] =
                    mesh.map(|mesh| store.keep(self.hashes[ticket], mesh.after(job.page.start)));
            }
            store.points.add(&mut job.page);
        }
    }

    /// After [`finish`](Self::finish): the number of the mesh in the store, unless it was not made.
    #[inline]
    pub fn made(&self, Ticket(ticket): Ticket) -> Option<u32> {
        self.made[ticket as usize]
    }

    /// After [`finish`](Self::finish): lends the recipe.
    pub fn with_recipe<T>(&self, Ticket(ticket): Ticket, borrow: impl FnOnce(Recipe) -> T) -> T {
        let job = self.job_starts.partition_point(|&first| first <= ticket as usize) - 1;
        borrow(self.jobs[job].lock().orders.get(ticket as usize - self.job_starts[job]))
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        self.clear();
    }
}
