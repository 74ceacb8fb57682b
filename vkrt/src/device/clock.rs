//! The queue's clock.

use super::{Device, DeviceInfo, Owned};
use crate::error::{Error, Result};
use ash::vk;
use std::sync::Arc;
use std::time::Duration;

impl DeviceInfo {
    fn clock_bits(&self) -> u32 {
        self.queue_families[self.queue_family as usize].timestamp_valid_bits
    }

    pub(crate) fn require_clock(&self, needed_by: &str) -> Result<()> {
        if self.clock_bits() > 0 { Ok(()) } else { Err(Error::missing("timestampValidBits", needed_by)) }
    }

    /// Zero if `end` is the earlier.
    pub(crate) fn time_between(&self, start_ticks: u64, end_ticks: u64) -> Duration {
        // The clock wraps at its width, so the difference is signed at that width.
        let unused_bits = 64 - self.clock_bits();
        let ticks = (end_ticks.wrapping_sub(start_ticks) << unused_bits).cast_signed() >> unused_bits;
        Duration::from_nanos((ticks.max(0) as f64 * f64::from(self.limits.timestamp_period)) as u64)
    }
}

impl Device {
    /// `count` is positive.
    pub fn timestamp_pool(self: &Arc<Self>, count: u32) -> Result<Owned<vk::QueryPool>> {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(count);
        // SAFETY: the count is positive.
        self.own("vkCreateQueryPool", unsafe { self.raw.create_query_pool(&info, None) })
    }
}
