//! All that decides a mesh.

use std::hash::Hasher;

use kurbo::{Affine, PathEl, Stroke, Vec2};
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
    pub fn rule(&self) -> Fill {
        if let Self::Fill(rule) = self { *rule } else { Fill::NonZero }
    }

    #[inline]
    pub(super) fn map<Other>(self, convert: impl FnOnce(Pen) -> Other) -> Style<Other> {
        match self {
            Self::Fill(rule) => Style::Fill(rule),
            Self::Stroke(pen) => Style::Stroke(convert(pen)),
            Self::Triangles => Style::Triangles,
        }
    }
}

/// A path as it is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Figure<'a> {
    pub path: &'a [PathEl],
    pub survey: &'a Survey,
    pub style: Style<&'a Stroke>,
    pub transform: &'a Affine,
}

/// What a figure's mesh is made from, which leaves out where it goes.
pub(super) struct Recipe<'a> {
    pub path: &'a [PathEl],
    pub style: Style<&'a Stroke>,
    /// The map that curves are flattened for.
    pub detail: Affine,
}

impl<'a> Figure<'a> {
    #[inline]
    pub(super) fn recipe(&self) -> Recipe<'a> {
        let detail = if is_rigid(self.transform) { Affine::IDENTITY } else { detail_for(self.transform) };
        Recipe { path: self.path, style: self.style, detail }
    }

    /// Stands for the recipe. The path itself is not read.
    #[inline(always)]
    pub fn hash(&self) -> u64 {
        let (mut hasher, contents) = (hasher(), f64::from_bits(self.survey.hash));
        match self.style {
            Style::Fill(rule) => write_pair(&mut hasher, f64::from(rule as u8), contents),
            Style::Triangles => write_pair(&mut hasher, 2.0, contents),
            Style::Stroke(pen) => {
                let ends = 4 + pen.join as u8 + 4 * pen.start_cap as u8 + 16 * pen.end_cap as u8;
                write_pair(&mut hasher, ends.into(), contents);
                write_pair(&mut hasher, pen.width, pen.miter_limit);
                pen.dash_pattern.iter().for_each(|&dash| write_pair(&mut hasher, dash, pen.dash_offset));
            }
        }
        let [a, b, c, d, ..] = self.recipe().detail.as_coeffs();
        write_pair(&mut hasher, a, b);
        write_pair(&mut hasher, c, d);
        hasher.finish()
    }
}

/// Whether it only moves, turns and mirrors, as most transforms do.
#[inline]
fn is_rigid(transform: &Affine) -> bool {
    transform.frobenius_norm_squared() < 2.0 + 1e-9 && transform.determinant().abs() > 1.0 - 1e-9
}

/// Transforms of about the same scale get the same detail, and so share meshes.
fn detail_for(transform: &Affine) -> Affine {
    if transform.frobenius_norm_squared() > 3.0 * transform.determinant().abs() {
        return transform.with_translation(Vec2::ZERO);
    }
    // Rounds up to four steps an octave, with slack for a rotation's rounding error.
    const STEP: u64 = 1 << 50;
    Affine::scale(f64::from_bits((transform.spectral_norm() * 0.999).to_bits() / STEP * STEP + STEP))
}
