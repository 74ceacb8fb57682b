//! A ready-made event loop round one viewer.

use super::Viewer;
use crate::scene::{Scene, Space};
use crate::{Error, Result};
use std::sync::Arc;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{DeviceEvent, DeviceId, ElementState, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::{Window, WindowAttributes, WindowId};

/// What [`Viewer::run`] tells its caller.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A frame has been drawn. Editing the scene now makes the next one due, which is how to animate.
    /// With offscreen output, this is the time to paint [`Viewer::pixels`].
    Drawn,
    /// Something happened to the window, and the viewer has handled it.
    Window(&'a WindowEvent),
}

impl<'a> Event<'a> {
    /// The text of a key that has just gone down: `" "` for the space bar, `"\x1b"` for Escape.
    pub fn key(self) -> Option<&'a str> {
        let Self::Window(WindowEvent::KeyboardInput { event, is_synthetic: false, .. }) = self else {
            return None;
        };
        match event {
            KeyEvent { state: ElementState::Pressed, repeat: false, logical_key, .. } => {
                logical_key.to_text()
            }
            _ => None,
        }
    }
}

struct App<'a, S: Space, F> {
    viewer: Viewer<S>,
    scene: &'a mut Scene<S>,
    attributes: WindowAttributes,
    on_event: F,
    result: Result<()>,
    /// Whether the next turn of the wheel is an echo. Under X11, winit 0.30 reports a wheel that works by
    /// buttons (VNC's, xdotool's) at the press and again at the release, which a raw event announces.
    wheel_echo: bool,
}

fn no_window(cause: impl ToString) -> Error {
    Error::NoWindow { cause: cause.to_string() }
}

impl<S: Space> Viewer<S> {
    /// Opens a window of 800 x 600 logical pixels, and runs until that is closed, [`close`](Self::close)
    /// is called, or something fails. It sleeps while nothing happens.
    ///
    /// # Errors
    /// [`Error::NoWindow`] if there is no display or the process has had an event loop before; else the
    /// first error of a draw or of `on_event`.
    ///
    /// # Panics
    /// Off the main thread, where winit refuses to run.
    pub fn run(
        self,
        scene: &mut Scene<S>,
        title: &str,
        on_event: impl FnMut(&mut Self, &mut Scene<S>, Event<'_>) -> Result<()>,
    ) -> Result<()> {
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(LogicalSize::new(800, 600));
        self.run_with(scene, EventLoop::new().map_err(no_window)?, attributes, on_event)
    }

    /// As [`run`](Self::run), with your own event loop and settings for the window.
    pub fn run_with(
        self,
        scene: &mut Scene<S>,
        event_loop: EventLoop<()>,
        attributes: WindowAttributes,
        on_event: impl FnMut(&mut Self, &mut Scene<S>, Event<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut app = App { viewer: self, scene, attributes, on_event, result: Ok(()), wheel_echo: false };
        let ran = event_loop.run_app(&mut app);
        app.result.and(ran.map_err(no_window))
    }

    /// Makes [`run`](Self::run) return.
    pub fn close(&mut self) {
        self.closing = true;
    }
}

impl<S: Space, F: FnMut(&mut Viewer<S>, &mut Scene<S>, Event<'_>) -> Result<()>> App<'_, S, F> {
    fn step(&mut self, event_loop: &ActiveEventLoop, step: impl FnOnce(&mut Self) -> Result<()>) {
        if !event_loop.exiting() {
            self.result = step(self);
            if self.result.is_err() || self.viewer.closing {
                event_loop.exit();
            }
        }
    }
}

impl<S: Space, F: FnMut(&mut Viewer<S>, &mut Scene<S>, Event<'_>) -> Result<()>> ApplicationHandler
    for App<'_, S, F>
{
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.step(event_loop, |app| {
            app.viewer.attach(Arc::new(event_loop.create_window(app.attributes.clone()).map_err(no_window)?));
            Ok(())
        });
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if matches!(event, WindowEvent::MouseWheel { .. }) && std::mem::take(&mut self.wheel_echo) {
            return;
        }
        self.step(event_loop, |app| {
            app.viewer.closing |= matches!(event, WindowEvent::CloseRequested | WindowEvent::Destroyed);
            let drawn = match app.viewer.handle(app.scene, &event) {
                // A second surface was lost too, so the window itself is gone.
                Err(Error::SurfaceLost) => {
                    app.viewer.close();
                    false
                }
                other => other?,
            };
            (app.on_event)(
                &mut app.viewer,
                app.scene,
                if drawn { Event::Drawn } else { Event::Window(&event) },
            )
        });
    }

    fn device_event(&mut self, event_loop: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.wheel_echo =
            matches!(event, DeviceEvent::Button { button: 4..=7, state: ElementState::Released })
                && event_loop
                    .display_handle()
                    .is_ok_and(|display| matches!(display.as_raw(), RawDisplayHandle::Xlib(_)));
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.viewer.detach();
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.viewer.detach();
    }
}
