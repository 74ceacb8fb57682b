//! What is handed to the queue.

use super::Encoder;
use crate::device::Usage;
use ash::vk;
use std::sync::Arc;

/// A user's finished command buffer.
pub(crate) enum Work {
    Once(Box<Encoder>),
    Replay(Arc<Encoder>),
}

impl std::ops::Deref for Work {
    type Target = Encoder;

    fn deref(&self) -> &Encoder {
        match self {
            Self::Once(encoder) => encoder,
            Self::Replay(encoder) => encoder,
        }
    }
}

/// What goes round work that draws into a swapchain's image. Its owner keeps it valid until that has finished.
pub(crate) struct Handover<'a> {
    pub image: &'a Usage,
    pub wait: vk::Semaphore,
    /// Command buffers that take the image from the window system, and give it back.
    pub around: [vk::CommandBuffer; 2],
    pub signal: vk::Semaphore,
}
