//! When to draw a scene, and where to.

use super::Orbit;
use super::mouse::Mouse;
use super::wake::Wake;
use crate::present::{Acquired, Surface, Swapchain, SwapchainDesc, Window};
use crate::scene::{Node, Renderer, Scene, Space, Space3D, Subscription};
use crate::{Error, Gpu, Result};
use std::sync::Arc;
use winit::event::WindowEvent;

/// Where a [`Viewer`] sends its frames. Both ways give the same pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    /// To its window, through a swapchain.
    #[default]
    Direct,
    /// To [`Viewer::pixels`], for a toolkit that paints the window itself.
    Offscreen,
}

/// A frame on the host.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Pixels<'a> {
    /// Its width and height.
    pub size: [u32; 2],
    /// sRGB with alpha, in rows from the top with no padding.
    pub rgba: &'a [[u8; 4]],
}

/// [`Mouse::steer`], which only a 3D viewer can name.
type Steer<S> = fn(&mut Mouse, &mut Scene<S>, Node<S>, &WindowEvent, f64) -> Result<()>;

/// Draws what a camera sees, whenever the scene changes and only then. Sizes are in physical pixels.
///
/// - [`run`](Self::run) opens a window and runs an event loop.
/// - In a winit loop of your own, [`attach`](Self::attach) a window and pass its events to
///   [`handle`](Self::handle).
/// - In any other loop, give it a [waker](Self::set_waker), tell it of [`resize`](Self::resize)s, and
///   call [`draw`](Self::draw).
///
/// It borrows the scene only during calls, so several viewers can show one.
pub struct Viewer<S: Space = Space3D> {
    renderer: Renderer<S>,
    pub(super) camera: Node<S>,
    _subscription: Subscription,
    pub(super) wake: Arc<Wake>,
    pub(super) mouse: Mouse,
    pub(super) steer: Option<Steer<S>>,
    output: Output,
    size: [u32; 2],
    desc: SwapchainDesc,
    swapchain: Option<Swapchain>,
    window: Option<Arc<dyn Window + Send + Sync>>,
    pub(super) winit: Option<Arc<winit::window::Window>>,
    pub(super) occluded: bool,
    pub(super) closing: bool,
    /// The last offscreen frame and its size.
    pixels: (Vec<[u8; 4]>, Option<[u32; 2]>),
    frame_count: u64,
}

impl Viewer {
    /// A viewer whose camera the mouse [orbits](Orbit), with 4 samples a pixel.
    pub fn new(gpu: &Gpu, scene: &mut Scene, camera: Node) -> Self {
        let mut viewer = Self { steer: Some(Mouse::steer), ..Self::fixed(gpu, scene, camera) };
        // A node that is not the scene's is reported by the first draw.
        _ = viewer.mouse.orbit.follow(scene, camera);
        viewer
    }

    /// The orbit that moves its camera.
    pub fn orbit(&self) -> &Orbit {
        &self.mouse.orbit
    }

    /// The same, to set its target and limits, or to feed it a toolkit's input.
    pub fn orbit_mut(&mut self) -> &mut Orbit {
        &mut self.mouse.orbit
    }
}

fn subscribe<S: Space>(scene: &mut Scene<S>, wake: &Arc<Wake>) -> Subscription {
    let wake = wake.clone();
    wake.insist();
    scene.subscribe(move || wake.raise())
}

impl<S: Space> Viewer<S> {
    /// As [`new`](Viewer::new), for a 2D or a 3D scene whose camera only the program moves.
    pub fn fixed(gpu: &Gpu, scene: &mut Scene<S>, camera: Node<S>) -> Self {
        let wake = Arc::default();
        Self {
            renderer: Renderer::new(gpu).with_samples(4),
            camera,
            _subscription: subscribe(scene, &wake),
            wake,
            mouse: Mouse::default(),
            steer: None,
            output: Output::Direct,
            size: [0; 2],
            desc: SwapchainDesc::default(),
            swapchain: None,
            window: None,
            winit: None,
            occluded: false,
            closing: false,
            pixels: Default::default(),
            frame_count: 0,
        }
    }

    /// Draws with this many samples a pixel.
    #[must_use]
    pub fn with_samples(self, samples: u32) -> Self {
        Self { renderer: self.renderer.with_samples(samples), ..self }
    }

    /// The device that it draws on.
    pub fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    /// The node whose camera it shows.
    pub fn camera(&self) -> Node<S> {
        self.camera
    }

    /// Shows another camera, of this scene or of another.
    pub fn set_camera(&mut self, scene: &mut Scene<S>, camera: Node<S>) {
        (self.camera, self._subscription) = (camera, subscribe(scene, &self.wake));
    }

    /// Sets vsync, the colour space and the like for direct output.
    ///
    /// # Errors
    /// As [`Swapchain::set_desc`]. While there is no swapchain, the draw that makes one reports them.
    pub fn set_swapchain_desc(&mut self, desc: &SwapchainDesc) -> Result<()> {
        self.swapchain.as_mut().map_or(Ok(()), |swapchain| swapchain.set_desc(desc))?;
        self.desc = *desc;
        self.invalidate();
        Ok(())
    }

    /// Its swapchain, from the first direct draw on.
    pub fn swapchain(&self) -> Option<&Swapchain> {
        self.swapchain.as_ref()
    }

    /// Where its frames go.
    pub fn output(&self) -> Output {
        self.output
    }

    /// Switches where its frames go. Going offscreen destroys the swapchain at once, so that the
    /// toolkit can paint the window.
    pub fn set_output(&mut self, output: Output) {
        if output != self.output {
            (self.output, self.swapchain, self.pixels) = (output, None, Default::default());
            self.invalidate();
        }
    }

    /// As [`attach`](Self::attach), for a window of any toolkit, whose [waker](Self::set_waker) and
    /// [size](Self::resize) are yours to give. It keeps the window until [`detach`](Self::detach).
    pub fn attach_native(&mut self, window: impl Window + Send + Sync) {
        (self.swapchain, self.winit, self.occluded) = (None, None, false);
        self.window = Some(Arc::new(window));
        self.invalidate();
    }

    /// Lets go of its window, its swapchain and its waker.
    pub fn detach(&mut self) {
        (self.swapchain, self.window, self.winit) = (None, None, None);
        self.wake.set_waker(None);
    }

    /// Has `waker` called when a draw becomes due: once, however many edits follow, and on the thread
    /// that makes the first. It should get the event loop to call [`draw`](Self::draw).
    pub fn set_waker(&mut self, waker: impl Fn() + Send + Sync + 'static) {
        self.wake.set_waker(Some(Arc::new(waker)));
        self.invalidate();
    }

    /// Sets the size of its frames. While a side is 0, it draws nothing.
    pub fn resize(&mut self, size: impl Into<[u32; 2]>) {
        let size = size.into();
        if std::mem::replace(&mut self.size, size) != size {
            self.invalidate();
        }
    }

    /// Makes a draw due though the scene is the same: when the window has been uncovered, say.
    pub fn invalidate(&self) {
        self.wake.insist();
    }

    /// How many frames it has drawn.
    pub fn frame_count(&self) -> u64 {
        self.frame_count
    }

    /// The last frame, if that went offscreen.
    pub fn pixels(&self) -> Option<Pixels<'_>> {
        self.pixels.1.map(|size| Pixels { size, rgba: &self.pixels.0 })
    }

    /// Draws a frame if one is due and there is something to draw into, and says whether it did.
    ///
    /// # Errors
    /// As [`Renderer::record`] and [`Swapchain::acquire`]; the frame then stays due. A lost surface is
    /// made again, and is an error only if the new one is lost too.
    pub fn draw(&mut self, scene: &mut Scene<S>) -> Result<bool> {
        if !self.wake.is_pending() || self.occluded || self.size.contains(&0) {
            return Ok(false);
        }
        let drawn = match self.output {
            Output::Offscreen => self.draw_offscreen(scene).map(|()| true),
            Output::Direct => match self.draw_direct(scene) {
                Err(Error::SurfaceLost) => {
                    self.swapchain = None;
                    self.draw_direct(scene)
                }
                other => other,
            },
        }?;
        if drawn {
            self.frame_count += 1;
            self.wake.clear();
            if self.swapchain.as_ref().is_some_and(Swapchain::needs_frame) {
                self.invalidate();
            }
        }
        Ok(drawn)
    }

    fn draw_direct(&mut self, scene: &mut Scene<S>) -> Result<bool> {
        let swapchain = match (&mut self.swapchain, &self.window) {
            (Some(swapchain), _) => swapchain,
            (none, Some(window)) => none.insert(Swapchain::with_desc(
                Surface::new(self.renderer.gpu(), window.clone())?,
                self.size,
                &self.desc,
            )?),
            (None, None) => return Ok(false),
        };
        swapchain.resize(self.size);
        let frame = match swapchain.acquire()? {
            Acquired::Frame(frame) => frame,
            Acquired::Busy => {
                self.wake.insist();
                return Ok(false);
            }
            Acquired::Minimized => return Ok(false),
        };
        let mut commands = self.renderer.gpu().commands()?;
        self.renderer.record(&mut commands, scene, self.camera, frame.overwrite())?;
        // On Wayland this holds the next redraw back until the compositor wants it, so no present blocks.
        self.winit.as_ref().inspect(|window| window.pre_present_notify());
        frame.present(commands).map(|_| true)
    }

    fn draw_offscreen(&mut self, scene: &mut Scene<S>) -> Result<()> {
        let (image, (rgba, size)) = (self.renderer.render(scene, self.camera, self.size)?, &mut self.pixels);
        *size = None;
        rgba.resize(self.size[0] as usize * self.size[1] as usize, [0; 4]);
        image.read_into(rgba)?;
        *size = Some(self.size);
        Ok(())
    }
}

impl<S: Space> std::fmt::Debug for Viewer<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Viewer")
            .field("size", &self.size)
            .field("output", &self.output)
            .finish_non_exhaustive()
    }
}
