//! All that decides a mesh, and what can be told from that without making it.

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use kurbo::{Affine, PathEl, Point, Rect, Stroke, Vec2};
use peniko::Fill;

use super::extent::include;
use super::stroke;
use crate::canvas::error::{CanvasError, Drawn, require};

/// What is made of a path.
#[derive(Clone, Copy)]
pub(crate) enum Style<Pen> {
    Fill(Fill),
    Stroke(Pen),
    /// The union of its subpaths, each of which is a triangle.
    Triangles,
}

impl<Pen> Style<Pen> {
    #[inline]
    pub(super) fn map<'a, Other>(&'a self, convert: impl FnOnce(&'a Pen) -> Other) -> Style<Other> {
        match self {
            Self::Fill(rule) => Style::Fill(*rule),
            Self::Stroke(pen) => Style::Stroke(convert(pen)),
            Self::Triangles => Style::Triangles,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Recipe<'a> {
    pub(super) path: &'a [PathEl],
    pub(super) style: Style<&'a Stroke>,
    /// The map that curves are flattened for.
    pub(super) detail: Affine,
    /// Seeded at random and 64 bits wide, so it stands for the rest without a comparison.
    pub(super) hash: u64,
}

impl<'a> Recipe<'a> {
    /// For drawing under `transform`. An `id` stands for the path, which is then not read.
    #[inline(always)]
    pub fn new(path: &'a [PathEl], id: Option<u64>, style: Style<&'a Stroke>, transform: &Affine) -> Self {
        static SEED: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);
        let (detail, mut hasher) = (detail_for(transform), SEED.build_hasher());
        let [a, b, c, d, ..] = detail.as_coeffs();
        write_pair(&mut hasher, a, b);
        write_pair(&mut hasher, c, d);
        let count = path.len() as f64;
        match style {
            Style::Fill(rule) => write_pair(&mut hasher, f64::from(rule as u8), count),
            Style::Triangles => write_pair(&mut hasher, 2.0, count),
            Style::Stroke(pen) => {
                let ends = 4 + pen.join as u8 + 4 * pen.start_cap as u8 + 16 * pen.end_cap as u8;
                write_pair(&mut hasher, ends.into(), count);
                write_pair(&mut hasher, pen.width, pen.miter_limit);
                pen.dash_pattern.iter().for_each(|&dash| write_pair(&mut hasher, dash, pen.dash_offset));
            }
        }
        match id {
            Some(id) => write_pair(&mut hasher, f64::from_bits(id), 1.0),
            None => write_path(&mut hasher, path),
        }
        Self { path, style, detail, hash: hasher.finish() }
    }

    /// A box that holds the shape, in the path's coordinates, unless the path is empty.
    pub(super) fn checked_extent(&self) -> Drawn<Option<Rect>> {
        let start = match self.path.first() {
            Some(PathEl::MoveTo(start)) => start,
            Some(_) => return Err(CanvasError::NoStart),
            None => return Ok(None),
        };
        let (mut extent, mut zero) = (Rect::new(start.x, start.y, start.x, start.y), Vec2::ZERO);
        for element in self.path {
            let [a, b, c] = points_of(element, start);
            extent = include(include(include(extent, a), b), c);
            zero += 0.0 * a.to_vec2() + 0.0 * b.to_vec2() + 0.0 * c.to_vec2();
        }
        require(zero == Vec2::ZERO, CanvasError::NotFinite)?;
        let reach = if let Style::Stroke(pen) = self.style { stroke::reach(pen) } else { 0.0 };
        Ok(Some(extent.inflate(reach, reach)))
    }
}

/// An element's points, filled up with `spare`. This takes no branch, which a mix of lines and curves
/// would keep mispredicting.
#[inline(always)]
fn points_of(element: &PathEl, spare: &Point) -> [Point; 3] {
    use PathEl::{CurveTo, LineTo, MoveTo, QuadTo};
    let a = if let MoveTo(a) | LineTo(a) | QuadTo(a, _) | CurveTo(a, ..) = element { a } else { spare };
    let b = if let QuadTo(_, b) | CurveTo(_, b, _) = element { b } else { spare };
    let c = if let CurveTo(.., c) = element { c } else { spare };
    [*a, *b, *c]
}

#[inline(always)]
fn write_pair(hasher: &mut impl Hasher, a: f64, b: f64) {
    hasher.write_u128(u128::from(a.to_bits()) << 64 | u128::from(b.to_bits()));
}

#[inline]
fn write_path(hasher: &mut impl Hasher, path: &[PathEl]) {
    // The verbs gather in a word of their own, which saves multiplications.
    for elements in path.chunks(16) {
        let mut verbs = 0;
        for element in elements {
            points_of(element, &Point::ZERO).iter().for_each(|point| write_pair(hasher, point.x, point.y));
            verbs = verbs << 3
                | match element {
                    PathEl::MoveTo(..) => 0,
                    PathEl::LineTo(..) => 1,
                    PathEl::QuadTo(..) => 2,
                    PathEl::CurveTo(..) => 3,
                    PathEl::ClosePath => 4,
                };
        }
        write_pair(hasher, f64::from_bits(verbs), 0.0);
    }
}

/// Transforms of about the same scale get the same detail, and so share meshes.
#[inline]
fn detail_for(transform: &Affine) -> Affine {
    let (squares, area) = (transform.frobenius_norm_squared(), transform.determinant().abs());
    if squares > 3.0 * area {
        return transform.with_translation(Vec2::ZERO);
    }
    // Most transforms only move and turn.
    if squares < 2.0 + 1e-9 && area > 1.0 - 1e-9 {
        return Affine::IDENTITY;
    }
    // Rounds up to four steps an octave, with slack for a rotation's rounding error.
    const STEP: u64 = 1 << 50;
    Affine::scale(f64::from_bits((transform.spectral_norm() * 0.999).to_bits() / STEP * STEP + STEP))
}
