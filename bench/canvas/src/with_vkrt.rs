//! vkrt's canvas, with four samples.

use vkrt::canvas::kurbo::{Affine, BezPath, Rect};
use vkrt::canvas::{Backend, Canvas, Drawing, FixedPath, ImageStyle, Text};
use vkrt::{Gpu, Image2D};

use crate::Subject;
use crate::scenes::{Assets, BACKGROUND, Item, SHEET, SPRITE, Scene, morph, stroke};

pub struct Drawer<'a> {
    scene: &'a Scene,
    canvas: Canvas,
    sheet: Image2D,
    text: Text,
    /// The scene's paths in turn, unless they are drawn as plain `BezPath`s.
    fixed: Vec<FixedPath>,
    scratch: BezPath,
    drawing: Option<Drawing>,
}

impl<'a> Drawer<'a> {
    pub fn new(gpu: &Gpu, scene: &'a Scene, assets: &Assets, backend: Option<Backend>, fixed: bool) -> Self {
        let mut canvas = Canvas::new(gpu, scene.size, 4).unwrap();
        if let Some(backend) = backend {
            canvas.set_backend(backend);
        }
        Self {
            scene,
            canvas,
            sheet: Image2D::from_texels(gpu, [SHEET; 2], &assets.sheet).unwrap(),
            text: scene.text().map(|(layout, _)| Text::from(layout)).unwrap_or_default(),
            fixed: scene
                .items
                .iter()
                .filter_map(Item::path)
                .filter(|_| fixed && !scene.morphs)
                .map(|path| path.clone().into())
                .collect(),
            scratch: BezPath::new(),
            drawing: None,
        }
    }
}

impl Subject for Drawer<'_> {
    fn submit(&mut self, frame: usize) {
        let (scene, mut list) = (self.scene, self.canvas.list());
        let [x, y, width, height] = scene.area_pixels();
        list.set_scissor(vkrt::Rect { x, y, width, height });
        list.clear(BACKGROUND);
        let (mut pen, mut fixed) = (stroke(1.0), self.fixed.iter());
        for item in &scene.items {
            if let Item::Ring(_, width, _) | Item::Line(_, width, _) | Item::Stroke(_, width, _) = item {
                pen.width = *width;
            }
            match item {
                Item::Rect(rect, color) => list.fill(rect, *color),
                Item::Rounded(rect, color) => list.fill(rect, *color),
                Item::Circle(circle, color) => list.fill(circle, *color),
                Item::Ellipse(ellipse, color) => list.ellipse(*ellipse, *color),
                Item::Ring(circle, _, color) => list.stroke(circle, &pen, *color),
                Item::Line(line, _, color) => list.stroke(line, &pen, *color),
                Item::Fill(_, color) if let Some(path) = fixed.next() => list.fill(path, *color),
                Item::Stroke(_, _, color) if let Some(path) = fixed.next() => list.stroke(path, &pen, *color),
                Item::Fill(path, color) => list.fill(morph(scene, path, frame, &mut self.scratch), *color),
                Item::Stroke(path, _, color) => {
                    list.stroke(morph(scene, path, frame, &mut self.scratch), &pen, *color)
                }
                Item::Sprite(corner, at) => {
                    let region = Some(Rect::from_origin_size(*corner, (SPRITE, SPRITE)));
                    let style = ImageStyle { region, premultiplied: true, ..Default::default() };
                    list.image(&self.sheet, Affine::translate(at.to_vec2()), &style);
                }
                Item::Text(_, origin, color) => list.text(&self.text, *origin, *color),
            }
        }
        self.drawing = Some(list.submit().unwrap());
    }

    fn wait(&mut self) {
        self.drawing.take().unwrap().wait().unwrap();
    }

    fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.canvas.image().to_vec().unwrap()
    }
}
