//! The compute backend: a frame drawn tile by tile in a kernel, by the rules of the raster backend.

use super::Inputs;
use super::programs::nudge;
use super::upload::{FrameBuffers, mapped};
use crate::canvas::frame::{Frame, Mode, Op, Quad};
use crate::format::R8;
use crate::{Buffer, Commands, Gpu, Image2D, Result, Texture, kernel, push};

/// These mirror shaders/canvas/items.glsl and tile.comp.
const TILE: u32 = 16;
const SOURCES: usize = 8;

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

#[derive(Default)]
pub(super) struct Tiles {
    /// For each column of tiles and then each row, a bit for each quad.
    sets: Option<Buffer<u32>>,
}

impl Tiles {
    /// It is on NVIDIA's Hopper chips (H100, H200), where only a few units can rasterise.
    pub fn is_faster_on(gpu: &Gpu) -> bool {
        let device = gpu.info();
        device.vendor_id == 0x10de && (0x2300..0x2380).contains(&device.device_id) && gpu.supports::<Tile>()
    }

    /// Whether the kernel can draw the frame, and is likely to be the faster at it.
    pub fn suits(frame: &Frame, gpu: &Gpu) -> bool {
        // Each tile goes through every triangle of a mesh whose bounds it meets; the rasteriser does so once.
        const TILES_PER_CHUNK: f64 = 512.0;
        const NEGLIGIBLE_VISITS: f64 = (1 << 24) as f64;
        let visits = frame.totals.chunk_pixels / f64::from(TILE * TILE);
        visits <= NEGLIGIBLE_VISITS + TILES_PER_CHUNK * frame.totals.chunk_count as f64
            && frame.sources.textures.len() < SOURCES
            && set_words(frame) <= gpu.info().limits.max_storage_buffer_range as usize / 4
    }

    pub fn record(&mut self, commands: &mut Commands, target: &Image2D, inputs: Inputs) -> Result<()> {
        let frame = inputs.frame;
        let buffers = inputs.uploads.current_mut();
        write_items(frame, &mut mapped(&mut buffers.items, frame.quads.len())?);
        buffers.write_quads(&frame.quads)?;
        self.sets.take_if(|sets| sets.len() < set_words(frame));
        let sets = super::made(&mut self.sets, || Buffer::zeroed(target.gpu(), set_words(frame)))?;
        let [x0, y0, x1, y1] = frame.totals.changed.edges().map(u32::from);
        let area = Area {
            start: [x0, y0],
            end: [x1, y1],
            item_count: frame.quads.len() as u32,
            clears: inputs.clear.is_some().into(),
            nudge: nudge(inputs.has_hard_edges),
            clear_color: inputs.clear.unwrap_or_default(),
        };
        let (FrameBuffers { quads, items, gradients, .. }, [columns, rows]) =
            (inputs.uploads.current(), tile_counts(frame));
        commands.dispatch(&Bin { area, items, sets }, [area.item_count.div_ceil(32), columns + rows])?;
        let unused = (&inputs.uploads.atlas).into();
        let tile = Tile {
            area,
            hard_edges: inputs.has_hard_edges,
            gradients,
            items,
            sets,
            quads,
            points: &inputs.uploads.points,
            atlas: &inputs.uploads.atlas,
            sources: std::array::from_fn(|number| inputs.source(number as u32).unwrap_or(&unused)),
            target,
        };
        commands.dispatch_groups(&tile, [columns, rows])
    }
}

fn tile_counts(frame: &Frame) -> [u32; 2] {
    let changed = crate::Rect::from(frame.totals.changed);
    [changed.width.div_ceil(TILE), changed.height.div_ceil(TILE)]
}

/// Rounded up, so that a growing frame seldom needs a new buffer.
fn set_words(frame: &Frame) -> usize {
    let [columns, rows] = tile_counts(frame);
    ((columns + rows) as usize * frame.quads.len().div_ceil(32)).next_power_of_two()
}

/// One for each quad, in the order of drawing.
fn write_items(frame: &Frame, items: &mut [[u32; 4]]) {
    let mut items = items.iter_mut();
    for &Op { key, bounds, chunks, first_quad, quad_count } in &frame.ops {
        let mut add = |[x0, y0, x1, y1]: [u16; 4]| {
            let corner = |x, y| u32::from(x) | u32::from(y) << 16;
            *items.next().expect("there is an item for each quad") = [
                corner(x0, y0),
                corner(x1, y1),
                chunks.first_point | key.source,
                chunks.count << Mode::BITS | key.mode.0,
            ];
        };
        if quad_count == 1 {
            add(bounds);
        } else {
            let glyphs = &frame.quads[first_quad as usize..][..quad_count as usize];
            glyphs.iter().for_each(|glyph| add(glyph.params.map(|edge| edge as u16)));
        }
    }
}
