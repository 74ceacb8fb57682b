//! Showing pictures: in windows, or as frames that another program imports.
//!
//! A [`Swapchain`] turns any window with `raw-window-handle` into a stream of [`Frame`]s. Draw into a
//! frame, or let it [`show`](Frame::show) an image.
//!
//! ```no_run
//! use vkrt::present::{Acquired, Swapchain, Window};
//! # fn example(gpu: &vkrt::Gpu, window: impl Window + Send + Sync, image: &vkrt::Image2D) -> vkrt::Result<()> {
//! let mut swapchain = Swapchain::new(gpu, window, [800, 600])?;
//! if let Acquired::Frame(frame) = swapchain.acquire()? {
//!     frame.show(image)?;
//! }
//! # Ok(()) }
//! ```

mod chain;
mod choice;
mod color;
mod desc;
#[cfg(unix)]
mod export;
mod frame;
mod pacing;
#[cfg(unix)]
mod plane;
mod select;
mod show;
mod surface;
mod swapchain;
mod window;

pub use choice::Vsync;
pub use color::{ColorSpace, Encoding, HdrMetadata};
pub use desc::SwapchainDesc;
#[cfg(unix)]
pub use export::{Exported, ExportedFrame, Exporter};
pub use frame::{Acquired, Frame};
#[cfg(unix)]
pub use plane::ExportKind;
pub use raw_window_handle;
pub use show::{ShowDesc, Texels};
pub use surface::Surface;
pub use swapchain::Swapchain;
pub use window::Window;
