//! The one error type.

use ash::vk;
use std::{fmt, path::PathBuf};

/// The result of anything that the machine or the input can make fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. After any error but [`DeviceLost`](Self::DeviceLost), work can go on.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum Error {
    /// The Vulkan loader is not installed.
    #[error("the Vulkan loader could not be loaded ({cause}); install it and a driver for your GPU")]
    NoLoader { cause: String },
    /// No device suits; each one that was found is listed with what it lacks.
    #[error("no suitable Vulkan device{}", list_rejections(rejected))]
    NoDevice { rejected: Vec<Rejection> },
    /// The device or the loader lacks a feature, extension, layer or format.
    #[error("{needed_by} needs {feature}, which is not available here")]
    Missing { feature: String, needed_by: String },
    /// A value is past a limit. The device's limits go by their Vulkan names.
    #[error("{asked} is past the limit {limit}, which is {allowed}")]
    Limit { limit: &'static str, asked: u64, allowed: u64 },
    /// Host or device memory ran out. Existing resources keep their contents.
    #[error("out of memory in {call}")]
    OutOfMemory { call: &'static str },
    /// The device hung, was reset or was removed. Open a new [`Gpu`](crate::Gpu) to go on.
    #[error("the device was lost")]
    DeviceLost,
    /// Any other failure of a Vulkan call.
    #[error("{call} failed with {result:?}")]
    Vulkan { call: &'static str, result: vk::Result },
    /// A resource was used with a `Gpu` other than the one that made it.
    #[error("{what} belongs to another `Gpu`")]
    WrongDevice { what: String },
    /// A range does not lie within its buffer or image.
    #[error("{what} {start}..{end} are not within 0..{len}")]
    OutOfRange { what: &'static str, start: u64, end: u64, len: u64 },
    /// Two things that must be equally long are not.
    #[error("{what}: expected {expected}, but got {given}")]
    Length { what: String, expected: u64, given: u64 },
    /// A range starts where the device cannot bind it.
    #[error(
        "{what} starts at byte {offset_bytes} of its buffer, but must start at a multiple of {alignment}"
    )]
    Misaligned { what: String, offset_bytes: u64, alignment: u64 },
    /// A buffer is shorter than the block that it is bound to.
    #[error("`{field}` has {given_bytes} bytes, but the shader's block needs {needed_bytes}")]
    TooSmall { field: String, given_bytes: u64, needed_bytes: u64 },
    /// One command uses overlapping memory twice, and writes it.
    #[error("{first} and {second} overlap, and one of them is written")]
    Overlap { first: String, second: String },
    /// A draw uses an attachment of its own pass, or memory that another draw of the pass writes.
    #[error("{what} is both written and otherwise used in this pass; use it in a later pass")]
    UsedInPass { what: String },
    /// The buffer is mapped in a way that excludes this use.
    #[error("the buffer is mapped; drop the mapping first")]
    Mapped,
    /// Commands that draw into a window's frame were submitted in some other way than with that frame.
    #[error("the commands draw into a window's frame, so only that frame's `present` can submit them")]
    OutsideFrame,
    /// The window system withdrew a surface. Drop its swapchain and make another; all else lives on.
    #[error("the window's surface was lost")]
    SurfaceLost,
    /// A surface does not offer the output that was asked for.
    #[error("the surface cannot show {asked}; it offers {}", offered.join(", "))]
    NoOutput { asked: String, offered: Vec<String> },
    /// A window could not be opened, or gave no handle, as happens while a mobile app is suspended.
    #[error("no usable window: {cause}")]
    NoWindow { cause: String },
    /// A result was asked for before the commands that produce it were submitted.
    #[error("the commands that produce this result have not been submitted")]
    NotSubmitted,
    /// An argument breaks a rule that no device relaxes.
    #[error("{what}: {rule}")]
    Invalid { what: String, rule: &'static str },
    /// A shader that is loaded at run time cannot be used.
    #[cfg(feature = "dynamic")]
    #[error(transparent)]
    Shader(Box<crate::dynamic::ShaderError>),
    /// A file could not be read, understood or written.
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
    /// A scene refused an edit or a query.
    #[cfg(feature = "scene")]
    #[error(transparent)]
    Scene(#[from] crate::scene::SceneError),
    /// A glTF model could not be loaded.
    #[cfg(feature = "gltf")]
    #[error(transparent)]
    Gltf(#[from] crate::scene::GltfError),

    /// An operation of a draw list cannot be drawn, so none is. A list's calls are counted from 0.
    #[cfg(feature = "canvas")]
    #[error("operation {operation} of the draw list (`{name}`) {cause}")]
    Canvas { operation: usize, name: &'static str, cause: crate::canvas::CanvasError },
}

/// Prints the message, since this is what `fn main() -> vkrt::Result<()>` shows.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A device that was not chosen, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejection {
    /// The device's index and name.
    pub device: String,
    /// What it lacks.
    pub lacks: Vec<String>,
}

fn list_rejections(rejected: &[Rejection]) -> String {
    if rejected.is_empty() {
        return ": the loader found no driver; install your GPU's, or Mesa's lavapipe".into();
    }
    rejected.iter().map(|r| format!("\n  {} lacks {}", r.device, r.lacks.join(", "))).collect()
}

impl Error {
    #[cold]
    pub(crate) fn vulkan(call: &'static str, result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Self::OutOfMemory { call }
            }
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_SURFACE_LOST_KHR => Self::SurfaceLost,
            _ => Self::Vulkan { call, result },
        }
    }

    #[cold]
    pub(crate) fn missing(feature: impl Into<String>, needed_by: impl Into<String>) -> Self {
        Self::Missing { feature: feature.into(), needed_by: needed_by.into() }
    }

    #[cold]
    pub(crate) fn invalid(what: impl Into<String>, rule: &'static str) -> Self {
        Self::Invalid { what: what.into(), rule }
    }
}

#[inline]
pub(crate) fn check_limit(limit: &'static str, asked: impl Into<u64>, allowed: impl Into<u64>) -> Result<()> {
    let (asked, allowed) = (asked.into(), allowed.into());
    if asked <= allowed { Ok(()) } else { Err(Error::Limit { limit, asked, allowed }) }
}

#[inline]
pub(crate) fn check_range(what: &'static str, start: u64, end: u64, len: u64) -> Result<()> {
    if start <= end && end <= len { Ok(()) } else { Err(Error::OutOfRange { what, start, end, len }) }
}

#[inline]
pub(crate) fn check_length(what: &str, expected: usize, given: usize) -> Result<()> {
    if expected == given {
        return Ok(());
    }
    Err(Error::Length { what: what.into(), expected: expected as u64, given: given as u64 })
}
