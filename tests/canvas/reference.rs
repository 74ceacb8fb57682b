//! Draws on a canvas and in tiny-skia at once, and compares the two.

use tiny_skia as sk;
use vkrt::Result;
use vkrt::canvas::kurbo::{self, Affine, PathEl, Point, Shape, Stroke};
use vkrt::canvas::peniko::color::Srgb;
use vkrt::canvas::peniko::{Color, Extend, Fill, GradientKind};
use vkrt::canvas::{DrawList, Paint};

use crate::{BOTH, Rig, SIZE, picture};

/// In levels of 255, for pixels on or beside an edge: the most that one may differ by, and their mean.
fn edge_tolerance(samples: u32) -> (u8, f64) {
    match samples {
        1 => (255, 20.0),
        _ => (144, 6.0),
    }
}

pub struct Twin<'a, 'b> {
    pub list: &'a mut DrawList<'b>,
    pub skia: &'a mut Skia,
}

pub struct Skia {
    pub pixmap: sk::Pixmap,
    pub rule: Fill,
    transforms: Vec<Affine>,
    clips: Vec<sk::Mask>,
    /// Pixels on or beside the edge of any shape.
    edges: Vec<bool>,
}

/// Checks a scene at one sample and at four. Away from edges, every pixel is within one level.
pub fn compare(rig: &Rig, name: &str, draw: impl Fn(&mut Twin)) -> Result<()> {
    for samples in BOTH {
        let mut skia = Skia::new();
        let ours = picture(rig, samples, |list| draw(&mut Twin { list, skia: &mut skia }))?;
        let name = format!("{name}-{samples}-{:?}", rig.1);
        if let Some(folder) = std::env::var_os("CANVAS_PICTURES") {
            let both = [&ours, vkrt::bytemuck::cast_slice(skia.pixmap.data())].concat();
            let image: vkrt::Image2D = vkrt::Image2D::from_texels(rig, [SIZE[0], 2 * SIZE[1]], &both)?;
            image.save(std::path::Path::new(&folder).join(format!("{name}.png")))?;
        }
        skia.check(&name, &ours, edge_tolerance(samples));
    }
    Ok(())
}

impl Twin<'_, '_> {
    pub fn clear(&mut self, color: Color) {
        self.list.clear(color);
        self.skia.pixmap.fill(sk_color(color));
    }

    pub fn set_fill_rule(&mut self, rule: Fill) {
        self.list.set_fill_rule(rule);
        self.skia.rule = rule;
    }

    pub fn transformed(&mut self, transform: Affine, draw: impl FnOnce(&mut Self)) {
        self.list.push_transform(transform);
        self.skia.transforms.push(self.skia.transform() * transform);
        draw(self);
        self.list.pop_transform();
        self.skia.transforms.pop();
    }

    pub fn clipped(&mut self, shape: &impl Shape, draw: impl FnOnce(&mut Self)) {
        self.list.push_clip(shape);
        let mut mask = self.skia.coverage(&flattened(&sk_path(shape)), self.skia.rule);
        if let Some(outer) = self.skia.clips.last() {
            mask.data_mut()
                .iter_mut()
                .zip(outer.data())
                .for_each(|(inner, &outer)| *inner = outer.min(*inner));
        }
        self.skia.clips.push(mask);
        draw(self);
        self.list.pop_clip();
        self.skia.clips.pop();
    }

    pub fn fill<'p>(&mut self, shape: &impl Shape, paint: impl Into<Paint<'p>> + Copy) {
        self.list.fill(shape, paint);
        self.skia.fill(shape, paint);
    }

    pub fn stroke<'p>(&mut self, shape: &impl Shape, style: &Stroke, paint: impl Into<Paint<'p>> + Copy) {
        self.list.stroke(shape, style, paint);
        let mut path = sk_path(shape);
        let dashes = style.dash_pattern.iter().map(|&dash| dash as f32).collect();
        if let Some(dash) = sk::StrokeDash::new(dashes, style.dash_offset as f32) {
            path = path.dash(&dash, 16.0).unwrap();
        }
        let stroke = sk::Stroke {
            width: style.width as f32,
            miter_limit: style.miter_limit as f32,
            line_cap: match style.end_cap {
                kurbo::Cap::Butt => sk::LineCap::Butt,
                kurbo::Cap::Square => sk::LineCap::Square,
                kurbo::Cap::Round => sk::LineCap::Round,
            },
            line_join: match style.join {
                kurbo::Join::Bevel => sk::LineJoin::Bevel,
                kurbo::Join::Miter => sk::LineJoin::Miter,
                kurbo::Join::Round => sk::LineJoin::Round,
            },
            dash: None,
        };
        self.skia.shade(&path.stroke(&stroke, 16.0).unwrap(), Fill::NonZero, sk_shader(paint.into()));
    }
}

impl Skia {
    fn new() -> Self {
        let pixmap = sk::Pixmap::new(SIZE[0], SIZE[1]).unwrap();
        let edges = vec![false; pixmap.pixels().len()];
        Self { pixmap, rule: Fill::NonZero, transforms: Vec::new(), clips: Vec::new(), edges }
    }

    fn transform(&self) -> Affine {
        self.transforms.last().copied().unwrap_or_default()
    }

    pub fn fill<'p>(&mut self, shape: &impl Shape, paint: impl Into<Paint<'p>>) {
        self.shade(&sk_path(shape), self.rule, sk_shader(paint.into()));
    }

    pub fn shade(&mut self, path: &sk::Path, rule: Fill, shader: sk::Shader) {
        let path = &flattened(path);
        self.coverage(path, rule);
        let paint = sk::Paint { shader, force_hq_pipeline: true, ..Default::default() };
        let transform = sk_transform(self.transform());
        self.pixmap.fill_path(path, &paint, sk_rule(rule), transform, self.clips.last());
    }

    /// Also notes where the path's edges are.
    pub fn coverage(&mut self, path: &sk::Path, rule: Fill) -> sk::Mask {
        let [width, height] = SIZE.map(|side| side as usize);
        let mut mask = sk::Mask::new(SIZE[0], SIZE[1]).unwrap();
        mask.fill_path(path, sk_rule(rule), true, sk_transform(self.transform()));
        let data = mask.data();
        for index in 0..data.len() {
            let (x, y) = (index % width, index / width);
            let [right, below] =
                [index + usize::from(x + 1 < width), index + width * usize::from(y + 1 < height)];
            for other in [right, below, right + below - index] {
                if data[index] != data[other] || !matches!(data[index], 0 | 255) {
                    for pixel in [index, right, below, right + below - index] {
                        self.edges[pixel] = true;
                    }
                }
            }
        }
        mask
    }

    fn check(&self, name: &str, ours: &[[u8; 4]], (most, mean): (u8, f64)) {
        let theirs: &[[u8; 4]] = vkrt::bytemuck::cast_slice(self.pixmap.data());
        assert!(theirs.iter().any(|pixel| *pixel != theirs[0]), "{name} shows nothing");
        let (mut sum, mut count) = (0.0, 0.0);
        for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
            let difference = (0..4).map(|i| ours[i].abs_diff(theirs[i])).max().unwrap();
            let (x, y, edge) = (index as u32 % SIZE[0], index as u32 / SIZE[0], self.edges[index]);
            let limit = if edge { most } else { 1 };
            assert!(
                difference <= limit,
                "{name}: ({x}, {y}) is {ours:?}, not {theirs:?}; on an edge: {edge}"
            );
            if edge {
                (sum, count) = (sum + f64::from(difference), count + 1.0);
            }
        }
        assert!(sum <= mean * count, "{name}: edges differ by {} on average", sum / count);
    }
}

pub fn sk_path(shape: &impl Shape) -> sk::Path {
    let mut path = sk::PathBuilder::new();
    let add = |element| match element {
        PathEl::MoveTo(p) => path.move_to(p.x as f32, p.y as f32),
        PathEl::LineTo(p) => path.line_to(p.x as f32, p.y as f32),
        PathEl::QuadTo(a, p) => path.quad_to(a.x as f32, a.y as f32, p.x as f32, p.y as f32),
        PathEl::CurveTo(a, b, p) => {
            path.cubic_to(a.x as f32, a.y as f32, b.x as f32, b.y as f32, p.x as f32, p.y as f32)
        }
        PathEl::ClosePath => path.close(),
    };
    shape.path_elements(0.001).for_each(add);
    path.finish().unwrap()
}

/// tiny-skia's own flattening strays further from a curve than the canvas's does.
fn flattened(path: &sk::Path) -> sk::Path {
    let point = |p: sk::Point| Point::new(p.x.into(), p.y.into());
    let elements = path.segments().map(|segment| match segment {
        sk::PathSegment::MoveTo(p) => PathEl::MoveTo(point(p)),
        sk::PathSegment::LineTo(p) => PathEl::LineTo(point(p)),
        sk::PathSegment::QuadTo(a, p) => PathEl::QuadTo(point(a), point(p)),
        sk::PathSegment::CubicTo(a, b, p) => PathEl::CurveTo(point(a), point(b), point(p)),
        sk::PathSegment::Close => PathEl::ClosePath,
    });
    let mut lines = kurbo::BezPath::new();
    kurbo::flatten(elements, 0.01, |element| lines.push(element));
    sk_path(&lines)
}

pub fn sk_transform(transform: Affine) -> sk::Transform {
    let [a, b, c, d, e, f] = transform.as_coeffs().map(|value| value as f32);
    sk::Transform::from_row(a, b, c, d, e, f)
}

fn sk_rule(rule: Fill) -> sk::FillRule {
    if rule == Fill::NonZero { sk::FillRule::Winding } else { sk::FillRule::EvenOdd }
}

fn sk_color(color: Color) -> sk::Color {
    let [r, g, b, a] = color.components;
    sk::Color::from_rgba(r, g, b, a).unwrap()
}

fn sk_shader(paint: Paint) -> sk::Shader<'static> {
    let gradient = match paint {
        Paint::Solid(color) => return sk::Shader::SolidColor(sk_color(color)),
        Paint::Gradient(gradient) => gradient,
        _ => unreachable!("the tests use no other paint"),
    };
    let stops = gradient.stops.iter();
    let stops =
        stops.map(|s| sk::GradientStop::new(s.offset, sk_color(s.color.to_alpha_color::<Srgb>()))).collect();
    let mode = match gradient.extend {
        Extend::Pad => sk::SpreadMode::Pad,
        Extend::Repeat => sk::SpreadMode::Repeat,
        Extend::Reflect => sk::SpreadMode::Reflect,
    };
    let (point, same) = (|p: Point| sk::Point::from_xy(p.x as f32, p.y as f32), sk::Transform::identity());
    match gradient.kind {
        GradientKind::Linear(g) => sk::LinearGradient::new(point(g.start), point(g.end), stops, mode, same),
        GradientKind::Radial(g) => {
            let (start, end) = (point(g.start_center), point(g.end_center));
            sk::RadialGradient::new(start, g.start_radius, end, g.end_radius, stops, mode, same)
        }
        GradientKind::Sweep(g) => {
            let (start, end) = (g.start_angle.to_degrees(), g.end_angle.to_degrees());
            sk::SweepGradient::new(point(g.center), start, end, stops, mode, same)
        }
    }
    .unwrap()
}
