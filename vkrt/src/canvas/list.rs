//! The operations of one frame.

use kurbo::{Affine, Ellipse, Point, Rect, Stroke};
use peniko::{Color, Fill};

use super::error::Drawn;
use super::image::{ImageSource, ImageStyle};
use super::paint::Paint;
use super::path::Outline;
use super::record::Recorder;
use super::render::Render;
use super::text::Text;
use crate::{Error, Result, Submission};

/// One frame of a [`Canvas`](super::Canvas). Later operations lie over earlier ones.
///
/// Nothing is drawn until [`submit`](Self::submit), which also reports the first operation that failed.
/// Coordinates are in pixels from the top-left corner of the top-left pixel, unless a transform is pushed.
#[must_use = "a list draws nothing until it is submitted"]
pub struct DrawList<'a> {
    recorder: &'a mut Recorder,
    renderer: &'a mut dyn Render,
    rule: Fill,
    error: Option<Error>,
}

/// A frame that is on its way to the device.
#[derive(Debug)]
pub struct Drawing {
    changed: Option<crate::Rect>,
    submission: Option<Submission>,
}

impl Drawing {
    /// Boxes round every pixel that the frame may have changed, as a window's `show_changed` takes them.
    /// There is none if it drew nothing.
    pub fn changed(&self) -> &[crate::Rect] {
        self.changed.as_slice()
    }

    /// Waits until the frame has finished. Reading or showing the canvas needs no such wait.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn wait(&self) -> Result<()> {
        self.submission.as_ref().map_or(Ok(()), Submission::wait)
    }

    /// Whether the frame has finished. It never blocks.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn is_done(&self) -> Result<bool> {
        self.submission.as_ref().map_or(Ok(true), Submission::is_done)
    }
}

impl<'a> DrawList<'a> {
    pub(super) fn new(recorder: &'a mut Recorder, renderer: &'a mut dyn Render) -> Self {
        recorder.start_frame();
        Self { recorder, renderer, rule: Fill::NonZero, error: None }
    }

    #[inline(always)]
    fn record(&mut self, name: &'static str, operation: impl FnOnce(&mut Recorder) -> Drawn) {
        self.recorder.call.name = name;
        if self.error.is_none()
            && let Err(cause) = operation(self.recorder)
        {
            self.error = Some(self.recorder.call.refused(cause));
        }
        self.recorder.call.number += 1;
    }

    /// Sets every pixel inside the scissor and the clips to `color`, without blending.
    pub fn clear(&mut self, color: Color) {
        self.record("clear", |recorder| recorder.frame.clear(color));
    }

    /// Limits what follows to a rectangle of pixels, which no transform moves. `None` lifts the limit.
    pub fn set_scissor(&mut self, scissor: impl Into<Option<crate::Rect>>) {
        self.record("set_scissor", |Recorder { frame, .. }| {
            frame.state.set_scissor(scissor.into().map_or(frame.whole, Into::into));
            Ok(())
        });
    }

    /// Chooses the inside of the paths that are filled or clipped to from here on. It starts as non-zero.
    pub fn set_fill_rule(&mut self, rule: Fill) {
        self.rule = rule;
        self.recorder.call.number += 1;
    }

    /// Applies `transform` to what follows, inside the transforms already pushed.
    #[inline]
    pub fn push_transform(&mut self, transform: Affine) {
        self.record("push_transform", |recorder| recorder.frame.state.push_transform(transform));
    }

    /// Undoes the last [`push_transform`](Self::push_transform).
    #[inline]
    pub fn pop_transform(&mut self) {
        self.record("pop_transform", |recorder| recorder.frame.state.pop_transform());
    }

    /// Limits what follows to the inside of `shape`, within the clips already pushed.
    pub fn push_clip(&mut self, shape: &impl Outline) {
        let rule = self.rule;
        self.record("push_clip", |recorder| recorder.push_clip(shape, rule));
    }

    /// Undoes the last [`push_clip`](Self::push_clip).
    pub fn pop_clip(&mut self) {
        self.record("pop_clip", |recorder| recorder.frame.pop_clip());
    }

    /// Fills any kurbo shape. Open subpaths are closed by a straight line.
    #[inline]
    pub fn fill<'p>(&mut self, shape: &impl Outline, paint: impl Into<Paint<'p>>) {
        let rule = self.rule;
        self.record("fill", |recorder| recorder.fill(shape, rule, paint.into()));
    }

    /// Strokes any kurbo shape. Where a stroke crosses itself it is painted once; a width of zero draws nothing.
    #[inline]
    pub fn stroke<'p>(&mut self, shape: &impl Outline, style: &Stroke, paint: impl Into<Paint<'p>>) {
        self.record("stroke", |recorder| recorder.stroke(shape, style, paint.into()));
    }

    /// Fills an ellipse, faster and with smoother edges than [`fill`](Self::fill), to which it is a path.
    #[inline]
    pub fn ellipse<'p>(&mut self, ellipse: Ellipse, paint: impl Into<Paint<'p>>) {
        self.record("ellipse", |recorder| recorder.ellipse(ellipse, None, paint.into()));
    }

    /// Fills what lies between `ellipse` and the one whose radii are `width` shorter.
    #[inline]
    pub fn ring<'p>(&mut self, ellipse: Ellipse, width: f64, paint: impl Into<Paint<'p>>) {
        self.record("ring", |recorder| recorder.ellipse(ellipse, Some(width), paint.into()));
    }

    /// Blends rectangles in turn, each with its own colour.
    #[inline]
    pub fn rects(&mut self, rects: impl IntoIterator<Item = (Rect, Color)>) {
        self.record("rects", |recorder| {
            rects.into_iter().try_for_each(|(rect, color)| recorder.fill(&rect, Fill::NonZero, color.into()))
        });
    }

    /// Fills triangles as one shape: shared sides leave no seam, and overlaps are painted once.
    pub fn triangles<'p>(
        &mut self,
        triangles: impl IntoIterator<Item = [Point; 3]>,
        paint: impl Into<Paint<'p>>,
    ) {
        self.record("triangles", |recorder| recorder.triangles(triangles.into_iter(), paint.into()));
    }

    /// Draws an image or another canvas, one unit to a texel, moved by `placement`.
    ///
    /// This canvas's own image shows as it was before this frame.
    #[inline]
    pub fn image(&mut self, source: &impl ImageSource, placement: Affine, style: &ImageStyle) {
        self.record("image", |recorder| recorder.image(source, placement, style));
    }

    /// Draws text with the top-left corner of its first line at `origin`.
    pub fn text<'p>(&mut self, text: &Text, origin: impl Into<Point>, paint: impl Into<Paint<'p>>) {
        self.record("text", |recorder| recorder.text(text, origin.into(), paint.into()));
    }

    /// Sends the frame to the device, without waiting for it.
    ///
    /// # Errors
    /// [`Error::Canvas`] for the first operation that cannot be drawn, or if memory runs out. The image then
    /// stays as it was.
    pub fn submit(self) -> Result<Drawing> {
        // Nothing was recorded after an error, so one that is found only now came before it.
        self.recorder.collect_meshes()?;
        self.error.map_or(Ok(()), Err)?;
        self.recorder.frame.end_clips();
        let changed = self.recorder.frame.totals.changed;
        if changed.is_empty() {
            return Ok(Drawing { changed: None, submission: None });
        }
        Ok(Drawing { changed: Some(changed.into()), submission: Some(self.renderer.render(self.recorder)?) })
    }
}

impl std::fmt::Debug for DrawList<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("DrawList")
            .field("operations", &self.recorder.call.number)
            .finish_non_exhaustive()
    }
}
