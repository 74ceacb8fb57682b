//! The compute backend: a frame drawn tile by tile in a kernel, by the rules of the raster backend.

use peniko::Fill;

use super::bounds::Bounds;
use super::frame::{Frame, Key, Method};
use super::quad::Quad;
use super::upload::Uploads;
use crate::format::R8;
use crate::{Buffer, Commands, DeviceInfo, Gpu, Image2D, Result, Texture, kernel, push};

/// These mirror shaders/canvas/items.glsl and tile.comp.
const TILE: u32 = 16;
const SOURCES: usize = 8;
const FLAG_BITS: u32 = 5;

#[push]
#[derive(Clone, Copy)]
struct Area {
    start: [u32; 2],
    end: [u32; 2],
    item_count: u32,
    clears: u32,
    nudge: f32,
    clear_color: [f32; 4],
}

#[kernel("canvas/bin.comp")]
struct Bin<'a> {
    #[push]
    area: Area,
    items: &'a Buffer<[u32; 4]>,
    sets: &'a Buffer<u32>,
}

#[kernel("canvas/tile.comp")]
struct Tile<'a> {
    #[push]
    area: Area,
    #[spec]
    hard_edges: bool,
    gradients: &'a Buffer<[f32; 4]>,
    items: &'a Buffer<[u32; 4]>,
    sets: &'a Buffer<u32>,
    quads: &'a Buffer<Quad>,
    points: &'a Buffer<[f32; 2]>,
    atlas: &'a Image2D<R8>,
    sources: [&'a Texture; SOURCES],
    target: &'a Image2D,
}

/// Whether it is one of NVIDIA's Hopper chips (H100, H200), on which only a few units can draw.
pub(super) fn has_weak_raster(device: &DeviceInfo) -> bool {
    device.vendor_id == 0x10de && (0x2300..0x2380).contains(&device.device_id)
}

pub(super) struct Tiles {
    target: Image2D,
    hard_edges: bool,
    /// For each column of tiles and then each row, a bit for each quad.
    sets: Buffer<u32>,
}

impl Tiles {
    pub fn is_supported(gpu: &Gpu) -> bool {
        gpu.supports::<Tile>()
    }

    pub fn new(target: &Image2D, hard_edges: bool) -> Result<Self> {
        Ok(Self { target: target.clone(), hard_edges, sets: Buffer::zeroed(target.gpu(), 1)? })
    }

    /// Whether the kernel can draw the frame, and is likely to be the faster at it.
    pub fn suits(&self, frame: &Frame) -> bool {
        // Each tile goes through every triangle of a mesh whose bounds it meets; the rasteriser does so once.
        const TILES_PER_CHUNK: u64 = 512;
        const NEGLIGIBLE_VISITS: u64 = 1 << 24;
        let visits = frame.chunk_pixels / u64::from(TILE * TILE);
        let range = self.target.gpu().info().limits.max_storage_buffer_range;
        visits <= NEGLIGIBLE_VISITS + TILES_PER_CHUNK * frame.chunk_count as u64
            && frame.sources.textures.len() < SOURCES
            && set_words(frame).next_power_of_two() <= range as usize / 4
    }

    /// `clear` is the colour under the frame, and `before` the copy of the image that it reads.
    pub fn record(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        uploads: &Uploads,
        clear: Option<[f32; 4]>,
        before: Option<&Texture>,
    ) -> Result<()> {
        if set_words(frame) > self.sets.len() {
            self.sets = Buffer::zeroed(self.target.gpu(), set_words(frame).next_power_of_two())?;
        }
        let Bounds { x0, y0, x1, y1 } = frame.damage;
        let area = Area {
            start: [x0.into(), y0.into()],
            end: [x1.into(), y1.into()],
            item_count: frame.quads.len() as u32,
            clears: clear.is_some().into(),
            nudge: super::programs::nudge(self.hard_edges),
            clear_color: clear.unwrap_or_default(),
        };
        let (buffers, [columns, rows], unused) =
            (uploads.current(), tile_counts(frame), (&uploads.atlas).into());
        let (items, sets) = (&buffers.items, &self.sets);
        commands.dispatch(&Bin { area, items, sets }, [area.item_count.div_ceil(32), columns + rows])?;
        let source =
            |number: usize| number.checked_sub(1).map_or(before, |index| frame.sources.textures.get(index));
        let tile = Tile {
            area,
            hard_edges: self.hard_edges,
            gradients: &buffers.gradients,
            items,
            sets,
            quads: &buffers.quads,
            points: &uploads.points,
            atlas: &uploads.atlas,
            sources: std::array::from_fn(|number| source(number).unwrap_or(&unused)),
            target: &self.target,
        };
        commands.dispatch_groups(&tile, [columns, rows])
    }
}

fn tile_counts(frame: &Frame) -> [u32; 2] {
    let damage = crate::Rect::from(frame.damage);
    [damage.width.div_ceil(TILE), damage.height.div_ceil(TILE)]
}

fn set_words(frame: &Frame) -> usize {
    let [columns, rows] = tile_counts(frame);
    (columns + rows) as usize * frame.quads.len().div_ceil(32)
}

/// The flags of a key's items, and the word that says how an image is sampled.
#[inline]
fn flags_of(key: &Key) -> (u32, u32) {
    let rule = |rule| u32::from(rule == Fill::EvenOdd) << 4;
    let (method, style) = match key.method {
        Method::Shapes => (0, 0),
        Method::Clear => (1, 0),
        Method::Images(sampling) => {
            let filter = u32::from(sampling.nearest) | u32::from(sampling.straight_alpha) << 1;
            (2, filter | (sampling.transfer as u32) << 2 | key.source << 4)
        }
        Method::Mesh | Method::Union => (3, 0),
        Method::Stencil(fill) => (4 | rule(fill), 0),
        Method::Clip(fill) => (5 | rule(fill), 0),
    };
    (method | u32::from(key.gradient) << 3, style)
}

/// Writes the quads in the order of drawing, with an item for each.
pub(super) fn write(frame: &Frame, quads: &mut [Quad], items: &mut [[u32; 4]]) {
    // Only an operation that was put under the others lies out of order, at the end.
    let (rest, under) = frame.quads.split_at(frame.ops.first().map_or(0, |op| op.first_quad as usize));
    quads[..under.len()].copy_from_slice(under);
    quads[under.len()..][..rest.len()].copy_from_slice(rest);

    let mut items = items.iter_mut();
    for op in &frame.ops {
        let (flags, style) = flags_of(&op.key);
        let item = |[x0, y0, x1, y1]: [u16; 4]| {
            let corner = |x, y| u32::from(x) | u32::from(y) << 16;
            [
                corner(x0, y0),
                corner(x1, y1),
                op.chunks.first_point | style,
                op.chunks.count << FLAG_BITS | flags,
            ]
        };
        if op.quad_count == 1 {
            let Bounds { x0, y0, x1, y1 } = op.bounds;
            *items.next().expect("there is an item for each quad") = item([x0, y0, x1, y1]);
        } else {
            // Glyphs, each with its own pixels.
            let glyphs = &frame.quads[op.first_quad as usize..][..op.quad_count as usize];
            for (glyph, slot) in glyphs.iter().zip(&mut items) {
                *slot = item(glyph.params.map(|edge| edge as u16));
            }
        }
    }
}
