//! Orbits a camera by winit's mouse events.

use super::Orbit;
use crate::Result;
use crate::scene::{Node, Scene};
use glam::Vec2;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};

/// What a touchpad scrolls for one notch of a wheel, in logical pixels.
const PIXELS_A_NOTCH: f64 = 40.0;

#[derive(Default)]
pub(super) struct Mouse {
    pub orbit: Orbit,
    cursor: Option<Vec2>,
    dragging: bool,
}

impl Mouse {
    /// Takes a drag with the left button, or a turn of the wheel. `scale_factor` is the window's.
    pub fn steer(
        &mut self,
        scene: &mut Scene,
        camera: Node,
        event: &WindowEvent,
        scale_factor: f64,
    ) -> Result<()> {
        self.orbit.follow(scene, camera)?;
        let mut moved = false;
        match *event {
            WindowEvent::CursorMoved { position, .. } => {
                let now = Vec2::from(<[f32; 2]>::from(position.to_logical::<f32>(scale_factor)));
                let before = self.cursor.replace(now).filter(|_| self.dragging);
                moved = before.is_some_and(|before| self.orbit.drag(now - before));
            }
            WindowEvent::MouseWheel { delta, .. } => {
                moved = self.orbit.dolly(match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => (pixels.y / scale_factor / PIXELS_A_NOTCH) as f32,
                });
            }
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                self.dragging = state == ElementState::Pressed;
            }
            // The release may go to another window.
            WindowEvent::Focused(false) => self.dragging = false,
            _ => {}
        }
        if moved {
            self.orbit.apply(scene, camera)?;
        }
        Ok(())
    }
}
