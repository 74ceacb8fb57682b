//! The buffers that the host rewrites for each frame, in as many sets as the GPU is behind.

use super::bits::SlotSet;
use super::builtin::Lamp;
use super::follower::Follower;
use super::{Instance, Scene, Space, View};
use crate::{Buffer, Gpu, Memory, Result};
use glam::Mat4;
use std::ops::Range;

/// A set that this many frames did without is dropped.
const PATIENCE: u32 = 240;

/// The instances in the 128 MiB that every device can bind at once.
const WINDOW: u32 = 1 << 21;

pub(super) struct Frame {
    pub instances: Buffer<Instance>,
    /// The same memory, in pieces of `WINDOW` instances.
    windows: Vec<Buffer<Mat4>>,
    pub lamps: Buffer<Lamp>,
    /// The nodes whose instances this set has wrong.
    stale: SlotSet,
    unused_for: u32,
}

impl Frame {
    /// A range of instances, as ranges of buffers that a shader can bind.
    #[inline]
    pub fn windows(&self, range: Range<u32>) -> impl Iterator<Item = (&Buffer<Mat4>, Range<u32>)> {
        (range.start / WINDOW..range.end.div_ceil(WINDOW)).map(move |window| {
            let [start, end] =
                [range.start, range.end].map(|at| at.saturating_sub(window * WINDOW).min(WINDOW));
            (&self.windows[window as usize], start..end)
        })
    }
}

/// Replaces a buffer that is too short, or far too long, and tells whether it did.
fn fit<T: bytemuck::Pod>(buffer: &mut Buffer<T>, len: usize) -> Result<bool> {
    let fits = (len..=4 * len + 4096).contains(&buffer.len());
    if !fits {
        *buffer = Buffer::zeroed_in(buffer.gpu(), len + len / 8, Memory::Upload)?;
    }
    Ok(!fits)
}

/// Most recently used first.
#[derive(Default)]
pub(super) struct Frames(Vec<Frame>);

impl Frames {
    /// Updates `follower`, and gives a set that no commands use, with every instance right and room
    /// for the scene's lights.
    pub fn next<S: Space>(
        &mut self,
        gpu: &Gpu,
        follower: &mut Follower,
        scene: &Scene<S>,
        view: &View,
    ) -> Result<&Frame> {
        let free = self.0.iter().position(|frame| !frame.instances.is_busy() && !frame.lamps.is_busy());
        if free.is_none() {
            let mut stale = SlotSet::default();
            stale.fill(scene.nodes.slots());
            let (instances, lamps) =
                (Buffer::zeroed_in(gpu, 1, Memory::Upload)?, Buffer::zeroed_in(gpu, 1, Memory::Upload)?);
            self.0.push(Frame { instances, windows: Vec::new(), lamps, stale, unused_for: 0 });
        }
        let chosen = free.unwrap_or(self.0.len() - 1);
        self.0[..=chosen].rotate_right(1);
        self.0[0].unused_for = 0;
        self.0.pop_if(|frame| frame.unused_for > PATIENCE);

        follower.update(scene, view, &mut self.0[0].instances.map_mut()?);
        for (index, frame) in self.0.iter_mut().enumerate() {
            follower.note_update(&mut frame.stale, index == 0);
            frame.unused_for += 1;
        }
        let frame = &mut self.0[0];
        // If the buffer is too short, some instances went unwritten, whether or not replacing it fails.
        let replaced = fit(&mut frame.instances, follower.batches.len());
        if !matches!(replaced, Ok(false)) {
            frame.stale.fill(scene.nodes.slots());
            frame.windows.clear();
        }
        replaced?;
        for start in (0..frame.instances.len()).step_by(WINDOW as usize).skip(frame.windows.len()) {
            let end = frame.instances.len().min(start + WINDOW as usize);
            frame.windows.push(frame.instances.slice(start..end)?.cast()?);
        }
        follower.write(scene, &mut frame.instances.map_mut()?, &mut frame.stale);
        fit(&mut frame.lamps, scene.lights.len())?;
        Ok(frame)
    }

    /// For a change of scene, after which every node that is drawn is placed, and so written, anew.
    pub fn forget(&mut self) {
        self.0.iter_mut().for_each(|frame| frame.stale.clear());
    }
}
