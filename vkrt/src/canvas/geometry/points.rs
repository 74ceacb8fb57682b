//! The points of all meshes: one array on the device, but here in the pages that they were made in.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// As many as fit the 128 MiB that every device can bind.
pub(super) const MAX_POINTS: usize = 1 << 24;
/// A page with room for more points than this is not used again.
const MAX_SPARE: usize = 1 << 15;

/// Tries to write points to the device's array, from this number on.
pub(crate) type Uploader = dyn Fn(usize, &[[f32; 2]]) -> bool + Send + Sync;

/// The length of the array, to which any thread may add.
#[derive(Clone, Default)]
pub(super) struct End(Arc<AtomicUsize>);

impl End {
    /// The number of the first of `count` new points, if there is room for them.
    pub fn claim(&self, count: usize) -> Option<usize> {
        self.0.try_update(Relaxed, Relaxed, |end| Some(end + count).filter(|&end| end <= MAX_POINTS)).ok()
    }
}

#[derive(Default)]
pub(super) struct Page {
    pub start: usize,
    pub points: Vec<[f32; 2]>,
    /// How many of its points the device has.
    pub uploaded: usize,
}

#[derive(Default)]
pub(crate) struct Points {
    /// With this, a thread uploads its own page, which is several times faster than fetching it from there.
    pub uploader: Option<Arc<Uploader>>,
    pub(super) end: End,
    /// What the last sweep kept, and what was added straight after.
    first: Page,
    rest: Vec<Page>,
    spare: Vec<Vec<[f32; 2]>>,
}

impl Points {
    pub fn len(&self) -> usize {
        self.end.0.load(Relaxed)
    }

    /// Takes in a page whose place has been claimed, and leaves memory for another.
    pub(super) fn add(&mut self, page: &mut Page) {
        let last = self.rest.last_mut().unwrap_or(&mut self.first);
        if page.uploaded == 0 && page.start == last.start + last.points.len() {
            last.points.extend_from_slice(&page.points);
        } else if !page.points.is_empty() {
            let points = std::mem::replace(&mut page.points, self.spare.pop().unwrap_or_default());
            self.rest.push(Page { points, ..*page });
        }
    }

    /// Keeps only these ranges, which ascend and each lie on one page, and closes the gaps.
    pub(super) fn keep(&mut self, ranges: impl Iterator<Item = Range<usize>>) {
        self.rest.sort_unstable_by_key(|page| page.start);
        let (Page { points: kept, uploaded, .. }, mut end) = (&mut self.first, 0);
        for range in ranges {
            if range.start != end {
                *uploaded = end.min(*uploaded);
            }
            match self.rest[..self.rest.partition_point(|page| page.start <= range.start)].last() {
                Some(page) => {
                    kept.truncate(end);
                    kept.extend_from_slice(&page.points[range.start - page.start..][..range.len()]);
                }
                None if range.start != end => kept.copy_within(range.clone(), end),
                None => {}
            }
            end += range.len();
        }
        kept.truncate(end);
        *uploaded = end.min(*uploaded);
        self.end.0.store(end, Relaxed);
        let pages = self.rest.drain(..).map(|page| page.points);
        self.spare.extend(pages.filter(|points| points.capacity() <= MAX_SPARE));
    }

    fn pages(&mut self) -> impl Iterator<Item = &mut Page> {
        std::iter::once(&mut self.first).chain(&mut self.rest)
    }

    /// For when the device's array is a new one.
    pub fn forget_uploads(&mut self) {
        self.pages().for_each(|page| page.uploaded = 0);
    }

    /// Gives `write` each run of points that the device lacks, after the number of its first.
    pub fn upload<E>(&mut self, mut write: impl FnMut(usize, &[[f32; 2]]) -> Result<(), E>) -> Result<(), E> {
        for page in self.pages().filter(|page| page.uploaded < page.points.len()) {
            write(page.start + page.uploaded, &page.points[page.uploaded..])?;
            page.uploaded = page.points.len();
        }
        Ok(())
    }

    /// Brings a stand-in for the device's array up to date, and says how many points that took.
    #[cfg(test)]
    pub(super) fn upload_to(&mut self, array: &mut Vec<[f32; 2]>) -> usize {
        array.resize(self.len(), [f32::NAN; 2]);
        let mut count = 0;
        let Ok(()) = self.upload(|start, points| {
            array[start..][..points.len()].copy_from_slice(points);
            count += points.len();
            Ok::<_, std::convert::Infallible>(())
        });
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(range: Range<usize>) -> Vec<[f32; 2]> {
        range.map(|number| [number as f32; 2]).collect()
    }

    #[test]
    fn pages_in_any_order_upload_and_close_up_as_one_array_would() {
        let (mut points, mut array) = (Points::default(), Vec::new());
        assert_eq!([points.end.claim(700), points.end.claim(MAX_POINTS)], [Some(0), None]);
        for range in [0..100, 320..700, 100..310, 310..320] {
            points.add(&mut Page { start: range.start, points: numbered(range), uploaded: 0 });
        }
        assert_eq!([points.upload_to(&mut array), points.upload_to(&mut array)], [700, 0]);
        assert_eq!(array, numbered(0..700));
        let ranges = [0..10, 50..100, 100..108, 315..320, 600..650];
        points.keep(ranges.clone().into_iter());
        assert_eq!(points.upload_to(&mut array), 113);
        assert_eq!(array, ranges.map(numbered).concat());
    }
}
