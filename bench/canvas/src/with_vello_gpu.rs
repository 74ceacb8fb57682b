//! vello_gpu, with its glyph atlas, and without its depth buffer, which costs these scenes more than it saves.

use vello_gpu::kurbo::{Affine, BezPath, Rect, Shape};
use vello_gpu::peniko::{FontData, ImageAlphaType};
use vello_gpu::{
    ClearSettings, Image, ImageSource, PixelMetadata, Pixmap, RectU16, RenderSize, RenderTargetConfig,
    Renderer, Resources, TargetInit, TextureBindings,
};
use wgpu::{TextureUsages, TextureView};

use crate::Subject;
use crate::scenes::{Assets, BACKGROUND, Item, SHEET, SPRITE, Scene, morph, stroke};
use crate::wgpu_target::Context;

pub struct Drawer<'a> {
    context: &'a Context,
    scene: &'a Scene,
    renderer: Renderer,
    resources: Resources,
    list: vello_gpu::Scene,
    target: TextureView,
    sheet: Image,
    font: &'a FontData,
    glyphs: (f32, Vec<glifo::Glyph>),
    /// It takes no other shape but a rectangle, so the rest are made into paths beforehand.
    paths: Vec<BezPath>,
    scratch: BezPath,
}

impl<'a> Drawer<'a> {
    pub fn new(context: &'a Context, scene: &'a Scene, assets: &'a Assets) -> Self {
        let (Context { device, queue, .. }, [width, height]) = (context, scene.size.map(|side| side as u16));
        let target = context.target(scene.size, TextureUsages::RENDER_ATTACHMENT);
        let config = RenderTargetConfig { format: target.texture().format(), width, height };
        let (mut renderer, mut resources) = Renderer::new(device, &config);
        let alpha =
            PixelMetadata { may_have_transparency: true, alpha_type: ImageAlphaType::AlphaPremultiplied };
        let sheet =
            Pixmap::from_parts(assets.sheet.as_flattened().to_vec(), SHEET as u16, SHEET as u16, alpha);
        let mut encoder = context.encoder();
        let sheet = renderer.upload_image(&mut resources, device, queue, &mut encoder, &sheet);
        queue.submit([encoder.finish()]);
        let path = |item: &Item| match item {
            Item::Rounded(shape, _) => shape.to_path(0.1),
            Item::Circle(shape, _) | Item::Ring(shape, ..) => shape.to_path(0.1),
            Item::Ellipse(shape, _) => shape.to_path(0.1),
            Item::Line(shape, ..) => shape.to_path(0.1),
            Item::Fill(path, _) | Item::Stroke(path, ..) => path.clone(),
            _ => BezPath::new(),
        };
        Self {
            context,
            scene,
            renderer,
            resources,
            list: vello_gpu::Scene::new(width, height),
            target,
            sheet: Image { image: ImageSource::opaque_id(sheet), sampler: Default::default() },
            font: &assets.font,
            glyphs: scene.glyphs(|id, x, y| glifo::Glyph { id, x, y }),
            paths: scene.items.iter().map(path).collect(),
            scratch: BezPath::new(),
        }
    }
}

impl Subject for Drawer<'_> {
    fn submit(&mut self, frame: usize) {
        let Self { context: Context { device, queue, .. }, scene, list, resources, scratch, .. } = self;
        list.reset();
        if scene.is_partial() {
            list.push_clip_rect(&scene.area);
        }
        for (item, path) in scene.items.iter().zip(&self.paths) {
            match item {
                Item::Rect(rect, color) => {
                    list.set_paint(*color);
                    list.fill_rect(rect);
                }
                Item::Rounded(_, color)
                | Item::Circle(_, color)
                | Item::Ellipse(_, color)
                | Item::Fill(_, color) => {
                    list.set_paint(*color);
                    list.fill_path(morph(scene, path, frame, scratch));
                }
                Item::Ring(_, width, color) | Item::Line(_, width, color) | Item::Stroke(_, width, color) => {
                    list.set_paint(*color);
                    list.set_stroke(stroke(*width));
                    list.stroke_path(morph(scene, path, frame, scratch));
                }
                Item::Sprite(corner, at) => {
                    list.set_paint(self.sheet.clone());
                    list.set_paint_transform(Affine::translate(*at - *corner));
                    list.fill_rect(&Rect::from_origin_size(*at, (SPRITE, SPRITE)));
                }
                Item::Text(_, _, color) => {
                    list.set_paint(*color);
                    let run = list.glyph_run(resources, self.font).font_size(self.glyphs.0).hint(false);
                    run.atlas_cache(true).fill_glyphs(self.glyphs.1.iter().copied()).unwrap();
                }
            }
        }
        let [x, y, width, height] = scene.area_pixels().map(|value| value as u16);
        let rects = [RectU16::new(x, y, x + width, y + height)];
        let clear = if scene.is_partial() {
            list.pop_clip();
            ClearSettings::Rects { color: BACKGROUND, rects: &rects }
        } else {
            ClearSettings::Viewport { color: BACKGROUND }
        };
        let size = RenderSize { width: list.width(), height: list.height() };
        let mut encoder = device.create_command_encoder(&Default::default());
        let (textures, start) = (TextureBindings::new(), TargetInit::Clear(clear));
        self.renderer
            .render(list, resources, device, queue, &mut encoder, &size, &self.target, None, &textures, start)
            .unwrap();
        queue.submit([encoder.finish()]);
    }

    fn wait(&mut self) {
        self.context.wait();
    }

    fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.context.pixels(&self.target)
    }
}
