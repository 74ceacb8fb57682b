//! Timestamps round each dispatch of a command buffer, and their sums by kernel.

use super::{Encoder, Op};
use crate::device::{Device, Owned};
use crate::error::Result;
use crate::layout::Name;
use ash::vk;
use foldhash::HashMap;
use std::sync::Arc;
use std::time::Duration;

const RUNS_PER_POOL: usize = 256;

/// The GPU time of one kernel's dispatches, from [`Gpu::take_timings`](crate::Gpu::take_timings).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelTiming {
    /// The kernel's struct, or the name of a shader that was loaded at run time.
    pub name: String,
    /// How many dispatches ran.
    pub runs: u64,
    /// Their times, summed.
    pub total: Duration,
    /// The time of the slowest.
    pub longest: Duration,
}

impl std::fmt::Display for KernelTiming {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, runs, total, longest } = self;
        let mean = total.div_f64((*runs).max(1) as f64);
        write!(f, "{name}: {total:.1?} in {runs} runs, {mean:.1?} each, {longest:.1?} at most")
    }
}

#[derive(Default)]
pub(crate) struct Timer {
    pub on: bool,
    pools: Vec<Owned<vk::QueryPool>>,
    /// The kernel of each pair of queries.
    runs: Vec<Name>,
}

impl Timer {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn recycle(&mut self) {
        self.runs.clear();
    }

    fn next_pair(&mut self, device: &Arc<Device>) -> Result<(vk::QueryPool, u32)> {
        let (pool, run) = (self.runs.len() / RUNS_PER_POOL, self.runs.len() % RUNS_PER_POOL);
        if pool == self.pools.len() {
            self.pools.push(device.timestamp_pool(2 * RUNS_PER_POOL as u32)?);
        }
        Ok((self.pools[pool].raw, 2 * run as u32))
    }

    /// The command buffer has finished, and is not pending again.
    fn read(&self, out: &mut Vec<(Name, Duration)>) -> Result<()> {
        for (pool, runs) in self.pools.iter().zip(self.runs.chunks(RUNS_PER_POOL)) {
            let (device, mut ticks) = (&pool.device, vec![0; 2 * runs.len()]);
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            // SAFETY: each of these queries was written by work that has finished.
            let read = unsafe { device.raw.get_query_pool_results(pool.raw, 0, &mut ticks, flags) };
            device.check("vkGetQueryPoolResults", read)?;
            let times = ticks.as_chunks().0.iter().map(|&[start, end]| device.info.time_between(start, end));
            out.extend(runs.iter().cloned().zip(times));
        }
        Ok(())
    }
}

impl Encoder {
    /// Commits the staged accesses and records `dispatch` between two timestamps. It overlaps no other
    /// command, so that the time is its own.
    ///
    /// # Safety
    /// `dispatch` is valid once they are committed.
    #[cold]
    pub unsafe fn emit_timed(&mut self, scope: super::Scope, dispatch: Op, kernel: &Name) -> Result<()> {
        let (pool, query) = self.timer.next_pair(&self.device)?;
        self.commit(scope, true)?;
        for op in [Op::Timestamp(pool, query), dispatch, Op::Timestamp(pool, query + 1)] {
            // SAFETY: the caller's promise; the timer keeps the pool, and is on only where the queue has a clock.
            unsafe { self.emit(op) };
        }
        self.timer.runs.push(kernel.clone());
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Timings(HashMap<Name, KernelTiming>);

impl Timings {
    /// Adds all that these finished command buffers timed, or nothing.
    #[cold]
    pub fn collect<'a>(&mut self, finished: impl Iterator<Item = &'a Encoder>) -> Result<()> {
        let mut runs = Vec::new();
        for encoder in finished {
            encoder.timer.read(&mut runs)?;
        }
        for (name, time) in runs {
            let new = |name: &Name| KernelTiming { name: name.to_string(), ..Default::default() };
            let sum = self.0.entry(name).or_insert_with_key(new);
            (sum.runs, sum.total, sum.longest) = (sum.runs + 1, sum.total + time, sum.longest.max(time));
        }
        Ok(())
    }

    /// Empties it. The costliest kernel comes first.
    pub fn take(&mut self) -> Vec<KernelTiming> {
        let mut sums: Vec<_> = self.0.drain().map(|(_, sum)| sum).collect();
        sums.sort_by_key(|sum| std::cmp::Reverse(sum.total));
        sums
    }
}
