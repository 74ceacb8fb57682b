//! A kernel's image, live in a window: Conway's Life, in an event loop of the program's own.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use vkrt::present::{Acquired, ShowDesc, Swapchain};
use vkrt::viewer::winit::application::ApplicationHandler;
use vkrt::viewer::winit::event::WindowEvent;
use vkrt::viewer::winit::event_loop::{ActiveEventLoop, EventLoop};
use vkrt::viewer::winit::window::{Window, WindowId};
use vkrt::{Filter, Gpu, Image2D, kernel};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIZE: [u32; 2] = [200, 150];

#[kernel("life.comp")]
struct Life {
    before: Image2D,
    after: Image2D,
}

struct Board {
    life: Life,
    swapchain: Swapchain,
    window: Arc<Window>,
}

impl Board {
    fn open(event_loop: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes().with_title("life"))?);
        let gpu = Gpu::builder().build_for(&window)?;
        let random = RandomState::new();
        let cell = |index| if random.hash_one(index) % 3 == 0 { [255; 4] } else { [0; 4] };
        let cells: Vec<_> = (0..SIZE[0] * SIZE[1]).map(cell).collect();
        let life =
            Life { before: Image2D::from_texels(&gpu, SIZE, &cells)?, after: Image2D::new(&gpu, SIZE)? };
        Ok(Self { life, swapchain: Swapchain::new(&gpu, window.clone(), window.inner_size())?, window })
    }

    fn step(&mut self) -> Result {
        let gpu = self.swapchain.gpu().clone();
        match self.swapchain.acquire()? {
            Acquired::Frame(frame) => {
                gpu.run(&self.life, SIZE)?;
                self.window.pre_present_notify();
                frame.show_with(
                    &self.life.after,
                    &ShowDesc { filter: Filter::Nearest, ..Default::default() },
                )?;
                std::mem::swap(&mut self.life.before, &mut self.life.after);
            }
            Acquired::Busy => {}
            // The resize that restores the window brings a redraw.
            Acquired::Minimized => return Ok(()),
        }
        self.window.request_redraw();
        Ok(())
    }
}

struct App(Result<Option<Board>>);

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.0 = Board::open(event_loop).map(Some);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Ok(Some(board)) = &mut self.0 else { return };
        match event {
            WindowEvent::Resized(size) => board.swapchain.resize(size),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.0 = Ok(None),
            WindowEvent::RedrawRequested => board.step().unwrap_or_else(|error| self.0 = Err(error)),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !matches!(self.0, Ok(Some(_))) {
            event_loop.exit();
        }
    }
}

fn main() -> Result {
    let mut app = App(Ok(None));
    EventLoop::new()?.run_app(&mut app)?;
    app.0.map(drop)
}
