//! `threads`: the dispatches of `rebind`, recorded on 1, 4 and 16 threads.

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Bench;
use crate::batch::{Batch, Kind, Op};

/// A batch, and the threads that record it.
#[derive(Debug)]
pub struct Team {
    /// Its dispatches commute, so the threads' parts may run in any order, one after another.
    pub batch: Batch,
    pool: ThreadPool,
}

/// The three teams, each started when its turn comes.
pub fn teams(bench: &Bench) -> impl Iterator<Item = Team> {
    [("threads.1", 1), ("threads.4", 4), ("threads.16", 16)].into_iter().map(|(figure, threads)| Team {
        batch: Batch::spread(figure, Kind::Rebind, bench.scaled(16_000)),
        pool: ThreadPoolBuilder::new().num_threads(threads).build().unwrap(),
    })
}

impl Team {
    /// The number of threads.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Calls `record` on every thread, with the thread's number and its part of the batch.
    pub fn record<Part: Send>(&self, record: impl Fn(usize, &[Op]) -> Part + Sync) -> Vec<Part> {
        let parts: Vec<_> = self.batch.ops.chunks(self.batch.ops.len().div_ceil(self.threads())).collect();
        self.pool.broadcast(|thread| record(thread.index(), parts[thread.index()]))
    }
}
