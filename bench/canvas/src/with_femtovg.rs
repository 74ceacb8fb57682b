//! femtovg on wgpu. Its paths are kept between frames, so it flattens each only once.

use femtovg::renderer::{WGPURenderOutput, WGPURenderer};
use femtovg::{
    Canvas, DrawCommand, FontId, GlyphDrawCommands, ImageFlags, ImageId, LineJoin, Paint, Path,
    PositionedGlyph, Quad, imgref, rgb,
};
use vkrt::canvas::kurbo::{BezPath, PathEl, Point, Shape, Vec2};
use vkrt::canvas::peniko::Color;
use vkrt::canvas::peniko::color::{PremulColor, PremulRgba8};
use wgpu::{TextureUsages, TextureView};

use crate::Subject;
use crate::scenes::{Assets, BACKGROUND, Item, SHEET, SPRITE, Scene, morph};
use crate::wgpu_target::Context;

pub struct Drawer<'a> {
    context: &'a Context,
    scene: &'a Scene,
    canvas: Canvas<WGPURenderer>,
    target: TextureView,
    sheet: ImageId,
    font: FontId,
    glyphs: (f32, Vec<PositionedGlyph>),
    paths: Vec<Path>,
    scratch: BezPath,
}

impl<'a> Drawer<'a> {
    pub fn new(context: &'a Context, scene: &'a Scene, assets: &Assets) -> Self {
        let mut canvas =
            Canvas::new(WGPURenderer::new(context.device.clone(), context.queue.clone())).unwrap();
        canvas.set_size(scene.size[0], scene.size[1], 1.0);
        // Its batches of quads take straight alpha.
        let straight = |&texel| {
            PremulColor::from(PremulRgba8::from_u8_array(texel)).un_premultiply().to_rgba8().to_u8_array()
        };
        let texels: Vec<rgb::RGBA8> = assets.sheet.iter().map(straight).map(Into::into).collect();
        let sheet = imgref::Img::new(&texels[..], SHEET as usize, SHEET as usize);
        Self {
            context,
            scene,
            target: context.target(scene.size, TextureUsages::RENDER_ATTACHMENT),
            sheet: canvas.create_image(sheet, ImageFlags::empty()).unwrap(),
            font: canvas.add_font_mem(assets.font.data.data()).unwrap(),
            glyphs: scene.glyphs(|id, x, y| PositionedGlyph { glyph_id: id as u16, x, y }),
            paths: scene.items.iter().map(path_of).collect(),
            scratch: BezPath::new(),
            canvas,
        }
    }
}

fn path_of(item: &Item) -> Path {
    match item {
        Item::Rect(shape, _) => convert(shape),
        Item::Rounded(shape, _) => convert(shape),
        Item::Circle(shape, _) => convert(shape),
        Item::Ring(shape, ..) => convert(shape),
        Item::Ellipse(shape, _) => convert(shape),
        Item::Line(shape, ..) => convert(shape),
        Item::Fill(shape, _) | Item::Stroke(shape, ..) => convert(shape),
        Item::Sprite(..) | Item::Text(..) => Path::new(),
    }
}

fn convert(shape: &impl Shape) -> Path {
    let mut path = Path::new();
    for element in shape.path_elements(0.1) {
        match element {
            PathEl::MoveTo(p) => path.move_to(p.x as f32, p.y as f32),
            PathEl::LineTo(p) => path.line_to(p.x as f32, p.y as f32),
            PathEl::QuadTo(a, p) => path.quad_to(a.x as f32, a.y as f32, p.x as f32, p.y as f32),
            PathEl::CurveTo(a, b, p) => {
                path.bezier_to(a.x as f32, a.y as f32, b.x as f32, b.y as f32, p.x as f32, p.y as f32);
            }
            PathEl::ClosePath => path.close(),
        }
    }
    path
}

fn color(color: &Color) -> femtovg::Color {
    let [r, g, b, a] = color.components;
    femtovg::Color::rgbaf(r, g, b, a)
}

fn sprite(corner: Point, at: Point) -> Quad {
    let edges = |from: Point, scale: f64| {
        let to = from + Vec2::splat(SPRITE);
        [from.x, from.y, to.x, to.y].map(|edge| (edge / scale) as f32)
    };
    let ([x0, y0, x1, y1], [s0, t0, s1, t1]) = (edges(at, 1.0), edges(corner, SHEET.into()));
    Quad { x0, y0, s0, t0, x1, y1, s1, t1 }
}

impl Subject for Drawer<'_> {
    fn submit(&mut self, frame: usize) {
        let Self { scene, canvas, .. } = self;
        let [x, y, width, height] = scene.area_pixels();
        canvas.clear_rect(x, y, width, height, color(&BACKGROUND));
        if scene.is_partial() {
            canvas.scissor(x as f32, y as f32, width as f32, height as f32);
        }
        let mut quads = Vec::new();
        for (item, path) in scene.items.iter().zip(&mut self.paths) {
            if scene.morphs
                && let Item::Fill(shape, _) | Item::Stroke(shape, ..) = item
            {
                *path = convert(morph(scene, shape, frame, &mut self.scratch));
            }
            match item {
                Item::Rect(_, ink)
                | Item::Rounded(_, ink)
                | Item::Circle(_, ink)
                | Item::Ellipse(_, ink)
                | Item::Fill(_, ink) => canvas.fill_path(path, &Paint::color(color(ink))),
                Item::Ring(_, width, ink) | Item::Line(_, width, ink) | Item::Stroke(_, width, ink) => {
                    let mut paint = Paint::color(color(ink))
                        .with_line_width(*width as f32)
                        .with_line_join(LineJoin::Round);
                    // Only a translucent path can show where it overlaps itself.
                    paint.set_stencil_strokes(matches!(item, Item::Stroke(..)) && ink.components[3] < 1.0);
                    canvas.stroke_path(path, &paint);
                }
                Item::Sprite(corner, at) => quads.push(sprite(*corner, *at)),
                Item::Text(_, _, ink) => {
                    let paint = Paint::color(color(ink)).with_font_size(self.glyphs.0);
                    canvas.fill_glyph_run(self.font, &[], self.glyphs.1.iter().cloned(), &paint).unwrap();
                }
            }
        }
        if !quads.is_empty() {
            // Meant for colour glyphs, and its only way to draw many sprites in one call.
            let color_glyphs = vec![DrawCommand { image_id: self.sheet, quads }];
            let commands = GlyphDrawCommands { color_glyphs, alpha_glyphs: Vec::new() };
            canvas.draw_glyph_commands(commands, &Paint::color(femtovg::Color::white()));
        }
        let ([width, height], format) = (scene.size, self.target.texture().format());
        let output = WGPURenderOutput { view: self.target.clone(), width, height, format };
        self.context.queue.submit(canvas.flush_to_output(output));
    }

    fn wait(&mut self) {
        self.context.wait();
    }

    fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.context.pixels(&self.target)
    }
}
