//! A few dozen meshes that one thread makes.
//!
//! Only the plain case is done here. What fails, or needs more care, is left for the list's own thread.

use std::sync::Arc;

use kurbo::{Affine, PathEl, Stroke};

use super::points::{End, Page, Uploader};
use super::recipe::{Recipe, Style};
use super::tessellate::{Packed, Tessellator};

/// A recipe, as places in the lists of [`Orders`]. It is small because memory is slow to pass between cores.
struct Order {
    elements: std::ops::Range<usize>,
    style: Style<u32>,
    detail: u32,
}

/// Recipes that own their parts.
#[derive(Default)]
pub(super) struct Orders {
    orders: Vec<Order>,
    elements: Vec<PathEl>,
    pens: Vec<Stroke>,
    details: Vec<Affine>,
}

impl Orders {
    pub fn len(&self) -> usize {
        self.orders.len()
    }

    pub fn element_count(&self) -> usize {
        self.elements.len()
    }

    pub fn clear(&mut self) {
        self.orders.clear();
        self.elements.clear();
        self.pens.clear();
        self.details.clear();
    }

    #[inline]
    pub fn push(&mut self, &Recipe { path, style, detail }: &Recipe) {
        if self.details.last() != Some(&detail) {
            self.details.push(detail);
        }
        let style = style.map(|pen| {
            self.pens.push(pen.clone());
            self.pens.len() as u32 - 1
        });
        let elements = self.elements.len()..self.elements.len() + path.len();
        self.orders.push(Order { elements, style, detail: self.details.len() as u32 - 1 });
        self.elements.extend_from_slice(path);
    }

    pub fn get(&self, index: usize) -> Recipe<'_> {
        let Order { elements, style, detail } = &self.orders[index];
        let (path, detail) = (&self.elements[elements.clone()], self.details[*detail as usize]);
        Recipe { path, style: style.map(|pen| &self.pens[pen as usize]), detail }
    }
}

/// Where a job's points go.
pub(super) struct Destination {
    pub end: End,
    pub uploader: Option<Arc<Uploader>>,
}

#[derive(Default)]
pub(super) struct Job {
    pub orders: Orders,
    /// It has one until it is run or called off.
    pub destination: Option<Destination>,
    /// The mesh of each order up to the last that was tried, as a part of `page`.
    pub made: Vec<Option<Packed>>,
    pub page: Page,
    tessellator: Tessellator,
}

impl Job {
    pub fn run(&mut self) {
        let Some(Destination { end, uploader }) = self.destination.take() else { return };
        self.make_meshes();
        let Page { start, points, uploaded } = &mut self.page;
        *start = end.claim(points.len()).unwrap_or_else(|| {
            self.made.clear();
            points.clear();
            0
        });
        *uploaded = if uploader.is_some_and(|upload| upload(*start, points)) { points.len() } else { 0 };
    }

    fn make_meshes(&mut self) {
        // Many jobs may be ahead of the list's limit, so each keeps in proportion to its paths.
        let most_points = (1 << 16) + 64 * self.orders.element_count();
        self.made.clear();
        self.page.points.clear();
        for index in 0..self.orders.len() {
            let outcome = self.tessellator.whole(&self.orders.get(index));
            let fits = self.page.points.len() + self.tessellator.point_count() <= most_points;
            let (Ok(coverage), true) = (outcome, fits) else {
                self.tessellator = Tessellator::default();
                return;
            };
            self.made
                .push(coverage.and_then(|coverage| self.tessellator.pack(coverage, &mut self.page.points)));
        }
    }
}
