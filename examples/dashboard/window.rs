//! Shows the dashboard, and tells the window system which pixels changed.

use std::error::Error;
use std::sync::Arc;

use vkrt::Gpu;
use vkrt::present::{Acquired, ShowDesc, Swapchain};
use vkrt::viewer::winit::application::ApplicationHandler;
use vkrt::viewer::winit::dpi::PhysicalSize;
use vkrt::viewer::winit::event::WindowEvent;
use vkrt::viewer::winit::event_loop::{ActiveEventLoop, EventLoop};
use vkrt::viewer::winit::window::{Window, WindowId};

use crate::{Dashboard, SIZE};

pub type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

pub fn run() -> Result {
    let mut app = App(Ok(None));
    EventLoop::new()?.run_app(&mut app)?;
    app.0.map(drop)
}

struct Screen {
    dashboard: Dashboard,
    swapchain: Swapchain,
    window: Arc<Window>,
}

impl Screen {
    fn open(event_loop: &ActiveEventLoop) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("dashboard");
        let window =
            Arc::new(event_loop.create_window(attributes.with_inner_size(PhysicalSize::<u32>::from(SIZE)))?);
        let gpu = Gpu::builder().build_for(&window)?;
        let swapchain = Swapchain::new(&gpu, window.clone(), window.inner_size())?;
        Ok(Self { dashboard: Dashboard::new(&gpu)?, swapchain, window })
    }

    fn redraw(&mut self) -> Result {
        match self.swapchain.acquire()? {
            Acquired::Frame(frame) => {
                let drawing = self.dashboard.advance()?;
                self.window.pre_present_notify();
                frame.show_changed(self.dashboard.canvas.image(), &ShowDesc::default(), drawing.changed())?;
            }
            Acquired::Busy => {}
            Acquired::Minimized => return Ok(()),
        }
        self.window.request_redraw();
        Ok(())
    }
}

/// The screen while it is open, or what went wrong.
struct App(Result<Option<Screen>>);

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.0 = Screen::open(event_loop).map(Some);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Ok(Some(screen)) = &mut self.0 else { return };
        match event {
            WindowEvent::RedrawRequested => screen.redraw().unwrap_or_else(|error| self.0 = Err(error)),
            WindowEvent::Resized(size) => screen.swapchain.resize(size),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.0 = Ok(None),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !matches!(self.0, Ok(Some(_))) {
            event_loop.exit();
        }
    }
}
