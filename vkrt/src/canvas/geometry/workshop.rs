//! Makes meshes on other cores while a list is still being recorded.
//!
//! Only the plain case is done here. What fails, or needs more care, is left for the cache to try itself.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use kurbo::{Affine, PathEl, Rect, Stroke};
use parking_lot::Mutex;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::recipe::{Recipe, Style};
use super::tessellate::{Packed, Tessellator};

/// About a tenth of a millisecond of work: worth waking a thread for, and short to wait for.
const JOB_ELEMENTS: usize = 1024;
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
pub(crate) struct Ticket {
    pub(super) job: u32,
    pub(super) order: u32,
}

/// A recipe that owns its parts.
struct Order {
    elements: Range<usize>,
    style: Style<Stroke>,
    detail: Affine,
    extent: Rect,
    hash: u64,
}

#[derive(Default)]
pub(super) struct Job {
    orders: Vec<Order>,
    elements: Vec<PathEl>,
    tessellator: Tessellator,
    is_done: bool,
    /// The number and hash of each order that was made, and its mesh in `points`.
    pub made: Vec<(u32, u64, Packed)>,
    pub points: Vec<[f32; 2]>,
}

impl Job {
    pub fn len(&self) -> usize {
        self.orders.len()
    }

    fn run(&mut self) {
        if std::mem::replace(&mut self.is_done, true) {
            return;
        }
        // No job knows what the others have made, so each keeps in proportion to its paths.
        let most_points = (1 << 16) + 64 * self.elements.len();
        self.made.clear();
        self.points.clear();
        for (number, order) in (0..).zip(&self.orders) {
            let outcome = self.tessellator.whole(&order.recipe(&self.elements));
            if outcome.is_err() || self.points.len() + self.tessellator.point_count() > most_points {
                self.tessellator = Tessellator::default();
                return;
            }
            if let Ok(Some(coverage)) = outcome
                && let Some(mesh) = self.tessellator.pack(coverage, &mut self.points)
            {
                self.made.push((number, order.hash, mesh));
            }
        }
    }

    fn clear(&mut self) {
        self.orders.clear();
        self.elements.clear();
        self.is_done = false;
    }
}

impl Order {
    fn recipe<'a>(&'a self, elements: &'a [PathEl]) -> Recipe<'a> {
        let path = &elements[self.elements.clone()];
        Recipe {
            path,
            style: self.style.map(|pen| pen),
            detail: self.detail,
            extent: self.extent,
            hash: self.hash,
        }
    }
}

#[derive(Default)]
pub(super) struct Workshop {
    open: Job,
    /// Whichever thread locks a job first runs it. Those past `closed_count` are kept for their memory.
    closed: Vec<Arc<Mutex<Job>>>,
    closed_count: usize,
    tickets: HashMap<u64, Ticket>,
}

impl Workshop {
    pub fn clear(&mut self) {
        self.open.clear();
        self.closed_count = 0;
        self.tickets.clear();
    }

    /// Equal recipes get the same ticket.
    pub fn hand_in(&mut self, &Recipe { path, style, detail, extent, hash }: &Recipe) -> Ticket {
        let Job { orders, elements, .. } = &mut self.open;
        let ticket = *self.tickets.entry(hash).or_insert_with(|| {
            let ticket = Ticket { job: self.closed_count as u32, order: orders.len() as u32 };
            let (range, style) = (elements.len()..elements.len() + path.len(), style.map(|&pen| pen.clone()));
            orders.push(Order { elements: range, style, detail, extent, hash });
            elements.extend_from_slice(path);
            ticket
        });
        if elements.len() >= JOB_ELEMENTS {
            let job = self.close().clone();
            if let Some(pool) = &*POOL {
                pool.spawn(move || job.lock().run());
            }
        }
        ticket
    }

    fn close(&mut self) -> &Arc<Mutex<Job>> {
        if self.closed_count == self.closed.len() {
            self.closed.push(Arc::default());
        }
        let job = &self.closed[self.closed_count];
        self.closed_count += 1;
        std::mem::swap(&mut self.open, &mut job.lock());
        self.open.clear();
        job
    }

    /// Shows every job to `take` in order, once it is done.
    pub fn finish(&mut self, mut take: impl FnMut(&Job)) {
        self.close();
        let jobs = &self.closed[..self.closed_count];
        // The other threads work from the front.
        jobs.iter().rev().filter_map(|job| job.try_lock()).for_each(|mut job| job.run());
        for job in jobs {
            let mut job = job.lock();
            job.run();
            take(&job);
        }
    }

    /// Lends the recipe of a finished job.
    pub fn with_recipe<T>(&self, ticket: Ticket, borrow: impl FnOnce(&Recipe) -> T) -> T {
        let job = self.closed[ticket.job as usize].lock();
        borrow(&job.orders[ticket.order as usize].recipe(&job.elements))
    }
}
