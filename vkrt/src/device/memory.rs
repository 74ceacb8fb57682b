//! Where buffers live, and how much memory is held, as users see it.

/// Where a buffer lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Memory {
    /// The device's own memory: the fastest for shaders.
    #[default]
    Device,
    /// Memory that the host writes through a mapping, device-local where the device offers that.
    /// For data that changes every frame. Reading it through a mapping can be very slow.
    Upload,
    /// The host's memory, which shaders reach over the bus. For results that the host reads in place.
    Host,
}

/// How much memory a [`Gpu`](crate::Gpu) holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryReport {
    /// Live buffers and images, vkrt's own included.
    pub allocations: usize,
    /// The bytes that they take.
    pub used_bytes: u64,
    /// The bytes taken from the driver, which are handed out in blocks.
    pub reserved_bytes: u64,
    /// The part of `used_bytes` that carries transfers and uniforms to and from the device.
    pub staging_bytes: u64,
    /// The part of `used_bytes` that is in your buffers.
    pub buffer_bytes: u64,
    /// The part of `used_bytes` that is in images.
    pub image_bytes: u64,
}

impl std::fmt::Display for MemoryReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [used, buffers, images, staging, reserved] =
            [self.used_bytes, self.buffer_bytes, self.image_bytes, self.staging_bytes, self.reserved_bytes]
                .map(|bytes| bytes as f64 / f64::from(1 << 20));
        write!(f, "{used:.1} MiB in {} allocations ", self.allocations)?;
        write!(
            f,
            "(buffers {buffers:.1}, images {images:.1}, staging {staging:.1}), of {reserved:.1} MiB reserved"
        )
    }
}
