//! Where and when a command buffer has touched one resource.

/// Bytes of a buffer, or layers of an image at some of its mip levels.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Region {
    pub start: u64,
    pub end: u64,
    /// A bit per level.
    pub mips: u32,
}

impl Region {
    pub(super) const ALL: Self = Self { start: 0, end: u64::MAX, mips: !0 };

    #[inline]
    pub fn bytes(start: u64, len: u64) -> Self {
        Self { start, end: start + len, mips: 1 }
    }

    #[inline]
    pub(super) fn hull(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
            mips: self.mips | other.mips,
        }
    }

    #[inline]
    pub(super) fn overlaps(self, other: Self) -> bool {
        self.start.max(other.start) < self.end.min(other.end) && self.mips & other.mips != 0
    }
}

/// The reads, or the writes, of one resource. Commands are numbered from 1.
#[derive(Clone, Copy, Default)]
pub(super) struct History {
    /// The last command, and a hull round all that was touched since `earlier`.
    pub latest: u64,
    hull: Region,
    /// The last command before those. Where it touched is forgotten.
    earlier: u64,
    /// A hull round what the last command alone touched, if that is a pass.
    pub in_pass: Region,
}

impl History {
    /// Whether a command after number `safe` may have touched `region`.
    #[inline]
    pub fn touched(&self, region: Region, safe: u64) -> bool {
        self.earlier > safe || (self.latest > safe && self.hull.overlaps(region))
    }

    /// Counts all of the resource as touched by `command`.
    pub fn add_anywhere(&mut self, command: u64) {
        self.latest = self.latest.max(command);
        self.earlier = self.latest;
    }

    #[inline]
    pub fn add(&mut self, region: Region, command: u64, safe: u64) {
        if self.latest <= safe {
            (self.earlier, self.hull) = (self.latest, region);
        } else {
            self.hull = self.hull.hull(region);
        }
        self.latest = command;
    }
}
