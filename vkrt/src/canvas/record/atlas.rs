//! Glyphs rasterised once and kept in an atlas.

use std::ops::Range;

use ab_glyph_rasterizer::{Rasterizer, point};
use etagere::{BucketedAtlasAllocator, size2};
use foldhash::HashMap;
use kurbo::{Affine, BezPath, Point, Shape};

use super::outline::trace;
use crate::canvas::geometry::Contours;
use crate::canvas::text::{Run, Text};

pub(crate) const ATLAS_WIDTH: usize = 2048;
/// Every device has images this tall. Only the rows in use are stored.
const MAX_ATLAS_HEIGHT: usize = 4096;
/// Text with a larger em, in pixels, is drawn as paths.
const MAX_EM: f64 = 128.0;
const MAX_GLYPH_SIDE: f64 = 4.0 * MAX_EM;
/// Empty glyphs take no room in the atlas, so their number needs a limit of its own.
const MAX_GLYPHS: usize = 1 << 18;
/// Glyphs are placed to a quarter of a pixel.
pub(super) const SUBPIXEL_BITS: u32 = 2;

/// A glyph's mask: where it is in the atlas, and where it goes from the glyph's pixel.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mask {
    pub texel: [i16; 2],
    pub offset: [i16; 2],
    pub size: [i16; 2],
}

/// One face at one size and angle.
#[derive(Clone, Copy)]
pub(super) struct Strike {
    id: u32,
    em_to_pixels: Affine,
}

pub(crate) struct Atlas {
    /// Coverage, in rows of [`ATLAS_WIDTH`].
    pub texels: Vec<u8>,
    /// The rows that the device has not seen.
    pub stale_rows: Range<usize>,
    strikes: HashMap<(u64, [i32; 4]), u32>,
    masks: HashMap<u64, Option<Mask>>,
    room: BucketedAtlasAllocator,
    is_full: bool,
    rasterizer: Rasterizer,
    contours: Contours,
    outline: BezPath,
}

impl Atlas {
    pub fn new() -> Self {
        Self {
            texels: vec![0; ATLAS_WIDTH],
            stale_rows: 0..0,
            strikes: HashMap::default(),
            masks: HashMap::default(),
            room: BucketedAtlasAllocator::new(size2(ATLAS_WIDTH as i32, MAX_ATLAS_HEIGHT as i32)),
            is_full: false,
            rasterizer: Rasterizer::new(0, 0),
            contours: Contours::default(),
            outline: BezPath::new(),
        }
    }

    /// Starts afresh if the last frame found no room.
    pub fn start_frame(&mut self) {
        if std::mem::take(&mut self.is_full) || self.masks.len() > MAX_GLYPHS {
            self.strikes.clear();
            self.masks.clear();
            self.room.clear();
        }
    }

    /// Nothing if the text is too large for masks.
    pub(super) fn strike(&mut self, run: &Run, em_to_pixels: Affine) -> Option<Strike> {
        const STEPS: f64 = 64.0;
        let [a, b, c, d, ..] = em_to_pixels.as_coeffs();
        let steps = [a, b, c, d].map(|value| (value * STEPS + 0.5f64.copysign(value)) as i32);
        let [a, b, c, d] = steps.map(|steps| f64::from(steps) / STEPS);
        [a, b, c, d].iter().all(|value| value.abs() <= MAX_EM).then(|| {
            let count = self.strikes.len() as u32;
            let id = *self.strikes.entry((run.face, steps)).or_insert(count);
            Strike { id, em_to_pixels: Affine::new([a, b, c, d, 0.0, 0.0]) }
        })
    }

    /// Nothing if there is no room for it. `subpixel` counts quarters of a pixel.
    #[inline]
    pub(super) fn mask(
        &mut self,
        text: &Text,
        run: &Run,
        strike: &Strike,
        glyph: u32,
        subpixel: [u32; 2],
    ) -> Option<Mask> {
        let place = (glyph << SUBPIXEL_BITS | subpixel[0]) << SUBPIXEL_BITS | subpixel[1];
        let key = u64::from(strike.id) << 32 | u64::from(place);
        if let Some(&mask) = self.masks.get(&key) {
            return mask;
        }
        let [x, y] = subpixel.map(|steps| f64::from(steps) / f64::from(1 << SUBPIXEL_BITS));
        trace(text, run, glyph, &mut self.outline);
        let mask = self.rasterize(strike.em_to_pixels.with_translation((x, y).into()));
        self.masks.insert(key, mask);
        mask
    }

    #[cold]
    fn rasterize(&mut self, to_pixels: Affine) -> Option<Mask> {
        if self.outline.is_empty() {
            return Some(Mask::default());
        }
        self.outline.apply_affine(to_pixels);
        let extent = self.outline.bounding_box().expand();
        if extent.size().max_side() > MAX_GLYPH_SIDE || extent.origin().to_vec2().hypot() > MAX_GLYPH_SIDE {
            return None;
        }
        let (width, height) = (extent.width() as usize, extent.height() as usize);
        if width == 0 || height == 0 {
            return Some(Mask::default());
        }
        let allocation = self.room.allocate(size2(width as i32, height as i32));
        self.is_full |= allocation.is_none();
        let corner = allocation?.rectangle.min.to_usize();

        // Masks have far more levels than four samples give, so their curves are followed more closely.
        self.contours.flatten(self.outline.elements(), &Affine::scale(8.0)).ok()?;
        self.rasterizer.reset(width + 2, height);
        let local = |p: Point| point((p.x - extent.x0 + 1.0) as f32, (p.y - extent.y0) as f32);
        self.contours.edges().for_each(|(from, to)| self.rasterizer.draw_line(local(from), local(to)));

        let rows = corner.y..corner.y + height;
        self.texels.resize(self.texels.len().max(rows.end.next_power_of_two() * ATLAS_WIDTH), 0);
        let texels = &mut self.texels[corner.y * ATLAS_WIDTH + corner.x..];
        self.rasterizer.for_each_pixel_2d(|x, y, coverage| {
            if (1..=width).contains(&(x as usize)) {
                texels[y as usize * ATLAS_WIDTH + x as usize - 1] = (coverage * 255.0 + 0.5) as u8;
            }
        });
        let stale = if self.stale_rows.is_empty() { &rows } else { &self.stale_rows };
        self.stale_rows = stale.start.min(rows.start)..stale.end.max(rows.end);
        Some(Mask {
            texel: [corner.x as i16, corner.y as i16],
            offset: [extent.x0 as i16, extent.y0 as i16],
            size: [width as i16, height as i16],
        })
    }
}
