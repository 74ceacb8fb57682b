//! A list of commands, from recording to completion.

use super::timestamp::Queries;
use crate::error::Result;
use crate::queue::{Encoder, Gpu, Scope, Work};
use crate::resource::Bytes;
use ash::vk;
use std::sync::Arc;

/// Commands being recorded. They take effect, in order, when they are submitted.
///
/// Any thread can record its own. Barriers go in by themselves, wherever a command touches what an
/// earlier one wrote or writes what it read. A call that fails records nothing, and recording can go
/// on. Everything that the commands use stays alive until they have finished.
///
/// ```no_run
/// # let gpu = vkrt::Gpu::new()?;
/// # let (a, b) = (vkrt::Buffer::<u32>::zeroed(&gpu, 4)?, vkrt::Buffer::zeroed(&gpu, 4)?);
/// let mut cmd = gpu.commands()?;
/// cmd.fill(&a, 7)?;
/// cmd.copy(&a, &b)?;
/// cmd.submit()?.wait()?;
/// # Ok::<(), vkrt::Error>(())
/// ```
#[must_use = "commands do nothing until they are submitted"]
pub struct Commands {
    /// Taken only by the methods that consume `self`.
    encoder: Option<Box<Encoder>>,
    pub(super) queries: Option<Queries>,
    /// What is left of the host buffer that small readbacks share.
    pub(super) readback_room: Option<Bytes>,
    /// A pass is ended by whatever comes after it, so that forgetting its handle breaks nothing.
    pub(crate) in_pass: bool,
    pub(crate) gpu: Gpu,
}

/// Finished commands that can be submitted any number of times, from any thread. Push constants,
/// uniforms and written data are those that were recorded; buffers and images are read afresh.
#[must_use = "a recording does nothing until it is submitted"]
pub struct Recording {
    /// Taken only on drop.
    encoder: Option<Arc<Encoder>>,
    gpu: Gpu,
}

/// Submitted work. Dropping it neither waits nor cancels.
#[derive(Clone, Debug)]
pub struct Submission {
    pub(crate) gpu: Gpu,
    pub(crate) serial: u64,
}

impl Gpu {
    /// Starts recording.
    ///
    /// # Errors
    /// If memory runs out or the device is lost.
    pub fn commands(&self) -> Result<Commands> {
        Ok(Commands {
            encoder: Some(self.timeline().encoder()?),
            queries: None,
            readback_room: None,
            in_pass: false,
            gpu: self.clone(),
        })
    }
}

impl Commands {
    /// The device that the commands are for.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub(crate) fn encoder(&self) -> &Encoder {
        self.encoder.as_ref().expect("it is there until `self` is consumed")
    }

    /// The encoder, inside a pass or not.
    #[inline]
    pub(crate) fn parts(&mut self) -> (&mut Encoder, &Gpu) {
        (self.encoder.as_mut().expect("it is there until `self` is consumed"), &self.gpu)
    }

    /// The encoder, outside any pass.
    #[inline]
    pub(crate) fn outside_pass(&mut self) -> (&mut Encoder, &Gpu) {
        let in_pass = std::mem::take(&mut self.in_pass);
        let (encoder, gpu) = self.parts();
        if in_pass {
            // SAFETY: the command buffer is in the only subpass of a render pass.
            unsafe { encoder.device.raw.cmd_end_render_pass(encoder.raw) };
        }
        (encoder, gpu)
    }

    /// Lets `record` add Vulkan commands of its own, with a full barrier on each side.
    ///
    /// # Safety
    /// What it records must be valid, must end any pass that it begins, and must leave vkrt's images
    /// in the `GENERAL` layout. Whatever it uses must live, and must not be mapped, until the
    /// commands have finished.
    pub unsafe fn raw<T>(&mut self, record: impl FnOnce(&ash::Device, vk::CommandBuffer) -> T) -> Result<T> {
        let encoder = self.outside_pass().0;
        encoder.hazards.start_command();
        encoder.hazards.staged_wild = true;
        encoder.commit(Scope::Any, true)?;
        encoder.forget_bindings();
        Ok(record(&encoder.device.raw, encoder.raw))
    }

    pub(crate) fn end(&mut self) -> Result<Box<Encoder>> {
        self.outside_pass().0.end()?;
        Ok(self.encoder.take().expect("it is there until `self` is consumed"))
    }

    /// Submits the commands, behind everything that was submitted or called before. It does not wait.
    ///
    /// # Errors
    /// If a buffer that they use is mapped, memory runs out or the device is lost. None of them runs then.
    pub fn submit(mut self) -> Result<Submission> {
        let work = Work::Once(self.end()?);
        Ok(Submission { serial: self.gpu.timeline().submit(work)?, gpu: self.gpu.clone() })
    }

    /// Ends recording, to submit later or many times.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn finish(mut self) -> Result<Recording> {
        Ok(Recording { encoder: Some(self.end()?.into()), gpu: self.gpu.clone() })
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        if let Some(encoder) = self.encoder.take() {
            self.gpu.timeline().recycle(Work::Once(encoder));
        }
    }
}

impl Recording {
    /// As [`Commands::submit`]. An earlier submit need not have finished.
    pub fn submit(&self) -> Result<Submission> {
        let work = Work::Replay(self.encoder.clone().expect("it is there until the drop"));
        Ok(Submission { serial: self.gpu.timeline().submit(work)?, gpu: self.gpu.clone() })
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if let Some(encoder) = self.encoder.take() {
            self.gpu.timeline().recycle(Work::Replay(encoder));
        }
    }
}

impl Submission {
    /// Waits until the work has finished: spinning for a moment, then asleep.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn wait(&self) -> Result<()> {
        self.gpu.timeline().wait(self.serial)
    }

    /// Whether the work has finished. It never blocks.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn is_done(&self) -> Result<bool> {
        self.gpu.timeline().poll(self.serial)
    }
}

impl std::fmt::Debug for Commands {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Commands").field("gpu", &self.gpu).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recording").field("gpu", &self.gpu).finish_non_exhaustive()
    }
}
