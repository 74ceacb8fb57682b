//! The buffers that the host rewrites for each frame, in as many sets as the GPU is behind.

use super::builtin::{Lamp, Placed};
use super::follower::Follower;
use crate::scene::slots::SlotSet;
use crate::scene::workers::Workers;
use crate::scene::{Scene, Space, View};
use crate::{Buffer, Gpu, Memory, Result};
use std::ops::Range;

/// A set that this many frames did without is dropped.
const PATIENCE: u32 = 240;

/// The instances in the 128 MiB that every device can bind at once.
const WINDOW: u32 = 1 << 21;

pub(super) struct Frame {
    pub instances: Buffer<Placed>,
    /// The same memory, in pieces of `WINDOW` instances.
    windows: Vec<Buffer<Placed>>,
    pub lamps: Buffer<Lamp>,
    /// The nodes whose instances this set has wrong.
    stale: SlotSet,
    unused_for: u32,
}

impl Frame {
    /// A range of instances, as ranges of buffers that a shader can bind.
    #[inline]
    pub fn windows(&self, range: Range<u32>) -> impl Iterator<Item = (&Buffer<Placed>, Range<u32>)> {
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
    /// Puts first a set that no commands use.
    fn choose(&mut self, gpu: &Gpu, slots: usize) -> Result<()> {
        let free = self.0.iter().position(|frame| !frame.instances.is_busy() && !frame.lamps.is_busy());
        if free.is_none() {
            let (instances, lamps) =
                (Buffer::zeroed_in(gpu, 1, Memory::Upload)?, Buffer::zeroed_in(gpu, 1, Memory::Upload)?);
            let mut stale = SlotSet::default();
            stale.fill(slots);
            self.0.push(Frame { instances, windows: Vec::new(), lamps, stale, unused_for: 0 });
        }
        let chosen = free.unwrap_or(self.0.len() - 1);
        self.0[..=chosen].rotate_right(1);
        self.0[0].unused_for = 0;
        self.0.pop_if(|frame| frame.unused_for > PATIENCE);
        Ok(())
    }

    /// Updates `follower`, and gives a free set with every instance right and room for the scene's lights.
    pub fn next<S: Space>(
        &mut self,
        gpu: &Gpu,
        follower: &mut Follower,
        scene: &Scene<S>,
        view: &View,
        workers: &Workers,
    ) -> Result<&Frame> {
        self.choose(gpu, scene.nodes.slots())?;
        let (frame, others) = self.0.split_first_mut().expect("one was just chosen");
        follower.update(scene, view, &mut frame.instances.map_mut()?, &mut frame.stale, workers);
        for other in others {
            other.stale.insert_all(&follower.changed);
            other.unused_for += 1;
        }
        if fit(&mut frame.instances, follower.batches.len())? {
            frame.stale.fill(scene.nodes.slots());
            frame.windows.clear();
        }
        for start in (0..frame.instances.len()).step_by(WINDOW as usize).skip(frame.windows.len()) {
            let end = frame.instances.len().min(start + WINDOW as usize);
            frame.windows.push(frame.instances.slice(start..end)?);
        }
        follower.write(scene, &mut frame.instances.map_mut()?, &frame.stale, workers);
        frame.stale.clear();
        fit(&mut frame.lamps, scene.lights.len())?;
        Ok(frame)
    }

    /// For a change of scene, after which every node that is drawn is placed, and so written, anew.
    pub fn forget(&mut self) {
        self.0.iter_mut().for_each(|frame| frame.stale.clear());
    }
}
