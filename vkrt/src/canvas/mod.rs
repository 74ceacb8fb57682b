//! A 2D canvas: lists of shapes, images and text, drawn into an image that lasts between frames.
//!
//! ```no_run
//! use vkrt::canvas::{Canvas, kurbo::Circle, peniko::Color};
//!
//! # let gpu = vkrt::Gpu::new()?;
//! let mut canvas = Canvas::new(&gpu, [320, 240], 4)?;
//! let mut list = canvas.list();
//! list.clear(Color::BLACK);
//! list.fill(&Circle::new((160.0, 120.0), 50.0), Color::from_rgb8(255, 128, 0));
//! list.submit()?;
//! # Ok::<(), vkrt::Error>(())
//! ```
#![forbid(unsafe_code)]

// A `list` has `record` fill a `frame`, with meshes from `geometry`, and then has `render` draw it.
mod error;
mod font;
mod frame;
mod geometry;
mod image;
mod list;
mod paint;
mod path;
mod record;
mod render;
mod target;
mod text;

pub use error::CanvasError;
pub use font::{Font, TextStyle};
pub use image::{ImageSource, ImageStyle};
pub use list::{DrawList, Drawing};
pub use paint::Paint;
pub use path::{FixedPath, Outline};
pub use render::Backend;
pub use target::Canvas;
pub use text::Text;
pub use {kurbo, parley, peniko};
