//! The framebuffers of one command buffer, so that a pass on the same targets again takes no shared lock.

use crate::error::Result;
use crate::program::{AttachmentId, Framebuffer};
use foldhash::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Framebuffers {
    held: Vec<Arc<Framebuffer>>,
    /// By its first target, the place of the last that had it.
    places: HashMap<(u64, u32, u32), usize>,
    current: usize,
}

impl Framebuffers {
    /// Makes the one with these attachments, of which there is at least one, the current one.
    #[inline]
    pub fn select(
        &mut self,
        attachments: &[AttachmentId],
        get: impl FnOnce() -> Result<Arc<Framebuffer>>,
    ) -> Result<()> {
        let first = attachments[0].image;
        match self.places.get(&first).filter(|&&place| self.held[place].attachments == attachments) {
            Some(&place) => self.current = place,
            None => {
                self.held.push(get()?);
                self.current = self.held.len() - 1;
                self.places.insert(first, self.current);
            }
        }
        Ok(())
    }

    /// That of the last pass.
    #[inline]
    pub fn current(&self) -> &Framebuffer {
        &self.held[self.current]
    }

    pub(super) fn release(&mut self) {
        self.held.clear();
        self.places.clear();
    }
}
