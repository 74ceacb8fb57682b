//! A viewer in a winit window.

use super::Viewer;
use crate::Result;
use crate::scene::{Scene, Space};
use std::sync::Arc;
use winit::event::WindowEvent;
use winit::window::Window;

impl<S: Space> Viewer<S> {
    /// Shows its frames in a winit window, and asks that for a redraw whenever one is due.
    pub fn attach(&mut self, window: Arc<Window>) {
        self.attach_native(window.clone());
        self.resize(window.inner_size());
        self.winit = Some(window.clone());
        self.set_waker(move || window.request_redraw());
    }

    /// The window that was [attached](Self::attach).
    pub fn window(&self) -> Option<&Arc<Window>> {
        self.winit.as_ref()
    }

    /// Takes an event of its window: it resizes, orbits and draws. It returns whether it drew a frame.
    ///
    /// # Errors
    /// As [`draw`](Self::draw).
    pub fn handle(&mut self, scene: &mut Scene<S>, event: &WindowEvent) -> Result<bool> {
        match *event {
            WindowEvent::RedrawRequested => {
                // The window system may have lost the picture, though the scene is the same.
                self.wake.mark();
                return self.draw(scene);
            }
            WindowEvent::Resized(size) => self.resize(size),
            WindowEvent::Occluded(occluded) => {
                if std::mem::replace(&mut self.occluded, occluded) && !occluded {
                    self.invalidate();
                }
            }
            _ => {
                if let Some(steer) = self.steer {
                    let scale_factor = self.winit.as_ref().map_or(1.0, |window| window.scale_factor());
                    steer(&mut self.mouse, scene, self.camera, event, scale_factor)?;
                }
            }
        }
        Ok(false)
    }
}
