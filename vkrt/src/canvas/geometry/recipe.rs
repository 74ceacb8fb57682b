//! All that decides a mesh.

use std::hash::Hasher;

use kurbo::{Affine, PathEl, Rect, Stroke, Vec2};
use peniko::Fill;

use super::survey::{Survey, hasher, write_pair};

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
    /// The box round the path's control points.
    pub(super) extent: Rect,
    /// Stands for all the rest.
    pub(super) hash: u64,
}

impl<'a> Recipe<'a> {
    /// For drawing under `transform`. The path itself is not read.
    #[inline(always)]
    pub fn new(path: &'a [PathEl], survey: &Survey, style: Style<&'a Stroke>, transform: &Affine) -> Self {
        let (detail, mut hasher, contents) = (detail_for(transform), hasher(), f64::from_bits(survey.hash));
        let [a, b, c, d, ..] = detail.as_coeffs();
        write_pair(&mut hasher, a, b);
        write_pair(&mut hasher, c, d);
        match style {
            Style::Fill(rule) => write_pair(&mut hasher, f64::from(rule as u8), contents),
            Style::Triangles => write_pair(&mut hasher, 2.0, contents),
            Style::Stroke(pen) => {
                let ends = 4 + pen.join as u8 + 4 * pen.start_cap as u8 + 16 * pen.end_cap as u8;
                write_pair(&mut hasher, ends.into(), contents);
                write_pair(&mut hasher, pen.width, pen.miter_limit);
                pen.dash_pattern.iter().for_each(|&dash| write_pair(&mut hasher, dash, pen.dash_offset));
            }
        }
        Self { path, style, detail, extent: survey.extent, hash: hasher.finish() }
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
