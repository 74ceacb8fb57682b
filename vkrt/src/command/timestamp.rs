//! The GPU's own clock.

use super::Commands;
use super::readback::producer;
use crate::device::{Owned, Tracked};
use crate::error::{Error, Result};
use crate::queue::{Gpu, Op, Region};
use ash::vk;
use std::sync::Arc;
use std::time::Duration;

const QUERIES_PER_POOL: u32 = 128;

/// A pool of queries, and the next free one.
#[derive(Clone)]
pub(super) struct Queries {
    pool: Arc<Tracked<Owned<vk::QueryPool>>>,
    next: u32,
}

/// The moment at which the GPU finished all commands before some point. Each replay of a
/// [`Recording`](crate::Recording) renews it.
#[derive(Clone)]
pub struct Timestamp {
    query: Queries,
    gpu: Gpu,
}

impl Commands {
    /// Notes the time at which all commands so far have finished.
    ///
    /// # Errors
    /// If the device has no clock on its queue.
    pub fn timestamp(&mut self) -> Result<Timestamp> {
        self.gpu.info().require_clock("a timestamp")?;
        let query = match self.queries.take().filter(|queries| queries.next < QUERIES_PER_POOL) {
            Some(queries) => queries,
            None => {
                let device = self.gpu.device();
                Queries { pool: Tracked::new(device, device.timestamp_pool(QUERIES_PER_POOL)?), next: 0 }
            }
        };
        let encoder = self.outside_pass().0;
        encoder.begin_write(&query.pool, Region::bytes(query.next.into(), 1))?;
        // SAFETY: the pool is held and has this query, and the queue has a clock.
        unsafe { encoder.emit(Op::Timestamp(query.pool.raw, query.next)) };
        self.queries = Some(Queries { next: query.next + 1, ..query.clone() });
        Ok(Timestamp { query, gpu: self.gpu.clone() })
    }
}

impl Timestamp {
    /// The GPU time from `earlier` to this, once both have been reached; zero if `earlier` is not.
    ///
    /// # Errors
    /// [`Error::NotSubmitted`] before the commands of both are submitted.
    pub fn since(&self, earlier: &Self) -> Result<Duration> {
        if self.gpu != earlier.gpu {
            return Err(Error::WrongDevice { what: "the earlier timestamp".into() });
        }
        Ok(self.gpu.info().time_between(earlier.ticks()?, self.ticks()?))
    }

    fn ticks(&self) -> Result<u64> {
        let (pool, device, timeline) = (&self.query.pool, self.gpu.device(), self.gpu.timeline());
        loop {
            timeline.wait(producer(&pool.usage)?)?;
            // Holding the queue keeps another thread from replaying the query while it is read.
            let _queue = timeline.lock()?;
            if timeline.reached(producer(&pool.usage)?) {
                let (mut ticks, flags) = ([0], vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
                // SAFETY: the query was written by work that has finished.
                let read = unsafe {
                    device.raw.get_query_pool_results(pool.raw, self.query.next, &mut ticks, flags)
                };
                return device.check("vkGetQueryPoolResults", read).map(|()| ticks[0]);
            }
        }
    }
}

impl std::fmt::Debug for Timestamp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Timestamp").finish_non_exhaustive()
    }
}
