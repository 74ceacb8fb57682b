//! vello, with area anti-aliasing: its fastest.

use vello::kurbo::{Affine, BezPath, Rect};
use vello::peniko::{Fill, FontData, ImageAlphaType, ImageBrush, ImageData, ImageFormat};
use vello::{AaConfig, AaSupport, Glyph, RenderParams, Renderer, RendererOptions};
use wgpu::{TextureUsages, TextureView};

use crate::Subject;
use crate::scenes::{Assets, BACKGROUND, Item, SHEET, SPRITE, Scene, morph, stroke};
use crate::wgpu_target::Context;

pub struct Drawer<'a> {
    context: &'a Context,
    scene: &'a Scene,
    renderer: Renderer,
    list: vello::Scene,
    target: TextureView,
    /// vello always draws a whole texture, so a partial frame goes here and is copied.
    patch: Option<TextureView>,
    sheet: ImageBrush,
    font: &'a FontData,
    glyphs: (f32, Vec<Glyph>),
    scratch: BezPath,
}

impl<'a> Drawer<'a> {
    pub fn new(context: &'a Context, scene: &'a Scene, assets: &'a Assets) -> Self {
        let options = RendererOptions { antialiasing_support: AaSupport::area_only(), ..Default::default() };
        let [.., width, height] = scene.area_pixels();
        Self {
            context,
            scene,
            renderer: Renderer::new(&context.device, options).unwrap(),
            list: vello::Scene::new(),
            target: context.target(scene.size, TextureUsages::STORAGE_BINDING),
            patch: scene
                .is_partial()
                .then(|| context.target([width, height], TextureUsages::STORAGE_BINDING)),
            sheet: ImageBrush::new(ImageData {
                data: assets.sheet.as_flattened().to_vec().into(),
                format: ImageFormat::Rgba8,
                alpha_type: ImageAlphaType::AlphaPremultiplied,
                width: SHEET,
                height: SHEET,
            }),
            font: &assets.font,
            glyphs: scene.glyphs(|id, x, y| Glyph { id, x, y }),
            scratch: BezPath::new(),
        }
    }
}

impl Subject for Drawer<'_> {
    fn submit(&mut self, frame: usize) {
        let Self { context, scene, list, scratch, .. } = self;
        let (view, rule, mut pen) =
            (Affine::translate(-scene.area.origin().to_vec2()), Fill::NonZero, stroke(1.0));
        list.reset();
        for item in &scene.items {
            if let Item::Ring(_, width, _) | Item::Line(_, width, _) | Item::Stroke(_, width, _) = item {
                pen.width = *width;
            }
            match item {
                Item::Rect(rect, color) => list.fill(rule, view, color, None, rect),
                Item::Rounded(rect, color) => list.fill(rule, view, color, None, rect),
                Item::Circle(circle, color) => list.fill(rule, view, color, None, circle),
                Item::Ellipse(ellipse, color) => list.fill(rule, view, color, None, ellipse),
                Item::Ring(circle, _, color) => list.stroke(&pen, view, color, None, circle),
                Item::Line(line, _, color) => list.stroke(&pen, view, color, None, line),
                Item::Fill(path, color) => {
                    list.fill(rule, view, color, None, morph(scene, path, frame, scratch))
                }
                Item::Stroke(path, _, color) => {
                    list.stroke(&pen, view, color, None, morph(scene, path, frame, scratch))
                }
                Item::Sprite(corner, at) => {
                    let rect = Rect::from_origin_size(*at, (SPRITE, SPRITE));
                    list.fill(rule, view, &self.sheet, Some(Affine::translate(*at - *corner)), &rect);
                }
                Item::Text(_, _, color) => {
                    let run =
                        list.draw_glyphs(self.font).transform(view).font_size(self.glyphs.0).brush(color);
                    run.draw(rule, self.glyphs.1.iter().copied());
                }
            }
        }
        let [x, y, width, height] = scene.area_pixels();
        let params =
            RenderParams { base_color: BACKGROUND, width, height, antialiasing_method: AaConfig::Area };
        let output = self.patch.as_ref().unwrap_or(&self.target);
        self.renderer.render_to_texture(&context.device, &context.queue, list, output, &params).unwrap();
        if let Some(patch) = self.patch.as_ref().map(TextureView::texture) {
            let (mut encoder, mut destination) = (context.encoder(), self.target.texture().as_image_copy());
            destination.origin = wgpu::Origin3d { x, y, z: 0 };
            encoder.copy_texture_to_texture(patch.as_image_copy(), destination, patch.size());
            context.queue.submit([encoder.finish()]);
        }
    }

    fn wait(&mut self) {
        self.context.wait();
    }

    fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.context.pixels(&self.target)
    }
}
