//! The buffers that the host rewrites for each frame, in as many sets as the GPU is behind.

use super::bits::SlotSet;
use super::builtin::Lamp;
use super::follower::Follower;
use super::{Instance, Scene, Space, View};
use crate::{Buffer, Gpu, Memory, Result};

/// A set that this many frames did without is dropped.
const PATIENCE: u32 = 240;

pub(super) struct Frame {
    pub instances: Buffer<Instance>,
    pub lamps: Buffer<Lamp>,
    /// The nodes whose instances this set has wrong.
    stale: SlotSet,
    unused_for: u32,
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
            self.0.push(Frame { instances, lamps, stale, unused_for: 0 });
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
        }
        replaced?;
        follower.write(scene, &mut frame.instances.map_mut()?, &mut frame.stale);
        fit(&mut frame.lamps, scene.lights.len())?;
        Ok(frame)
    }

    /// For a change of scene, after which every node that is drawn is placed, and so written, anew.
    pub fn forget(&mut self) {
        self.0.iter_mut().for_each(|frame| frame.stale.clear());
    }
}
