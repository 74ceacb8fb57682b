//! A `VkSurfaceKHR`, and what it offers.

use super::window::{OnThread, Window, handles, needed_extensions};
use super::{ColorSpace, Vsync, choice};
use crate::device::Instance;
use crate::error::{Error, Result};
use crate::queue::Gpu;
use ash::{ext, khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use std::ffi::{CStr, c_void};
use std::sync::Arc;

/// A window as Vulkan sees it, ready for a [`Swapchain`](super::Swapchain).
///
/// It owns its window, or a share of it, until the last frame has been presented and nothing can
/// draw into one any more. So safe code cannot close a window under its swapchain.
pub struct Surface {
    pub(super) raw: Arc<RawSurface>,
    pub(super) gpu: Gpu,
}

const NEEDED_BY: &str = "this window (for which `GpuBuilder::build_for` opens a device)";

type Release = Box<dyn FnOnce(vk::SurfaceKHR) + Send + Sync>;

pub(super) struct RawSurface {
    pub handle: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    /// Takes the surface back; without it the surface is ours to destroy.
    release: Option<Release>,
    window: Option<Box<dyn Send + Sync>>,
    _instance: Arc<Instance>,
}

fn require(instance: &Instance, extension: &CStr) -> Result<()> {
    if instance.has(extension) { Ok(()) } else { Err(Error::missing(extension.to_string_lossy(), NEEDED_BY)) }
}

impl RawSurface {
    fn over(instance: &Arc<Instance>, handle: vk::SurfaceKHR, release: Option<Release>) -> Self {
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Self { handle, functions, release, window: None, _instance: instance.clone() }
    }

    /// # Safety
    /// `window` must outlive the surface.
    pub unsafe fn of_window(
        instance: &Arc<Instance>,
        window: &(impl HasWindowHandle + HasDisplayHandle + ?Sized),
    ) -> Result<Self> {
        let (display, window) = handles(window)?;
        needed_extensions(display)?.try_for_each(|name| require(instance, name))?;
        // SAFETY: the extensions are enabled, and the handles are valid while the window lives.
        let made =
            unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, window, None) };
        Ok(Self::over(instance, made.map_err(|e| Error::vulkan("vkCreate*SurfaceKHR", e))?, None))
    }

    pub fn is_reached_by(&self, device: vk::PhysicalDevice, family: u32) -> Result<bool> {
        // SAFETY: a query; the callers name a family that the device has.
        unsafe { self.functions.get_physical_device_surface_support(device, family, self.handle) }
            .map_err(|e| Error::vulkan("vkGetPhysicalDeviceSurfaceSupportKHR", e))
    }
}

impl Drop for RawSurface {
    fn drop(&mut self) {
        match self.release.take() {
            Some(release) => release(self.handle),
            // SAFETY: each swapchain holds its surface, so none is left. The window goes after this.
            None => unsafe { self.functions.destroy_surface(self.handle, None) },
        }
    }
}

impl Surface {
    /// The surface of a window, which it keeps alive. Pass an `Arc` to go on using the window.
    ///
    /// # Errors
    /// [`Error::Missing`] if the device cannot present to it; [`build_for`](crate::GpuBuilder::build_for)
    /// chooses one that can.
    pub fn new(gpu: &Gpu, window: impl Window + Send + Sync) -> Result<Self> {
        Self::holding(gpu, window, |window| window)
    }

    /// As [`new`](Self::new), for a window that cannot leave its thread, such as SDL's. If the surface
    /// is dropped on another thread, the window is leaked.
    pub fn new_local(gpu: &Gpu, window: impl Window) -> Result<Self> {
        Self::holding(gpu, window, |window| Box::new(OnThread::new(window)))
    }

    fn holding<W: Window>(
        gpu: &Gpu,
        window: W,
        keep: impl FnOnce(Box<W>) -> Box<dyn Send + Sync>,
    ) -> Result<Self> {
        let window = Box::new(window);
        // SAFETY: the surface takes the window on the next line, and drops it after itself.
        let mut raw = unsafe { RawSurface::of_window(&gpu.device().raw.instance, &*window) }?;
        raw.window = Some(keep(window));
        Self::checked(gpu, raw)
    }

    /// The surface of a `CAMetalLayer`.
    ///
    /// # Safety
    /// `layer` must point to one, which lives until the surface and all commands that draw into its
    /// frames have been dropped.
    pub unsafe fn from_metal_layer(gpu: &Gpu, layer: *const c_void) -> Result<Self> {
        let instance = &gpu.device().raw.instance;
        require(instance, ext::metal_surface::NAME)?;
        let functions = ext::metal_surface::Instance::new(&instance.entry, &instance.raw);
        let info = vk::MetalSurfaceCreateInfoEXT::default().layer(layer);
        // SAFETY: the extension is enabled, and the caller vouches for the layer.
        let made = unsafe { functions.create_metal_surface(&info, None) };
        Self::checked(
            gpu,
            RawSurface::over(instance, gpu.device().check("vkCreateMetalSurfaceEXT", made)?, None),
        )
    }

    /// Borrows a surface that a toolkit made against [`Gpu::raw`]'s instance.
    ///
    /// `release` gets it back once its presents have finished and its swapchains are destroyed, while
    /// the instance still lives. That is during the drop of the [`Swapchain`](super::Swapchain), unless
    /// unsubmitted commands still draw into a frame. It is also called if this fails.
    ///
    /// # Safety
    /// `surface` must be of that instance and have no swapchain. It and its window must stay valid, and
    /// not be used otherwise, until `release` is called.
    pub unsafe fn from_raw(
        gpu: &Gpu,
        surface: vk::SurfaceKHR,
        release: impl FnOnce(vk::SurfaceKHR) + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::checked(gpu, RawSurface::over(&gpu.device().raw.instance, surface, Some(Box::new(release))))
    }

    fn checked(gpu: &Gpu, raw: RawSurface) -> Result<Self> {
        let info = gpu.info();
        info.require("VK_KHR_swapchain", NEEDED_BY)?;
        info.require_graphics(NEEDED_BY)?;
        if !raw.is_reached_by(info.raw, info.present_family)? {
            return Err(Error::missing("a queue that presents to it", NEEDED_BY));
        }
        Ok(Self { raw: Arc::new(raw), gpu: gpu.clone() })
    }

    /// The colour spaces that it can show now.
    ///
    /// # Errors
    /// If the surface is lost.
    pub fn color_spaces(&self) -> Result<Vec<ColorSpace>> {
        let offered = self.formats()?;
        Ok(ColorSpace::ALL.into_iter().filter(|&space| choice::format(space, &offered).is_ok()).collect())
    }

    /// The kinds of vsync that it offers. [`Vsync::On`] is always one.
    ///
    /// # Errors
    /// If the surface is lost.
    pub fn vsync_modes(&self) -> Result<Vec<Vsync>> {
        // SAFETY: a query on a surface that the device supports.
        let offered = self.gpu.device().check("vkGetPhysicalDeviceSurfacePresentModesKHR", unsafe {
            self.raw.functions.get_physical_device_surface_present_modes(self.gpu.info().raw, self.raw())
        })?;
        Ok(Vsync::ALL.into_iter().filter(|vsync| offered.contains(&vsync.raw())).collect())
    }

    /// The device that presents to it.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The `VkSurfaceKHR`, valid while this lives.
    pub fn raw(&self) -> vk::SurfaceKHR {
        self.raw.handle
    }

    pub(super) fn formats(&self) -> Result<Vec<vk::SurfaceFormatKHR>> {
        // SAFETY: a query on a surface that the device supports.
        let mut formats = self.gpu.device().check("vkGetPhysicalDeviceSurfaceFormatsKHR", unsafe {
            self.raw.functions.get_physical_device_surface_formats(self.gpu.info().raw, self.raw())
        })?;
        // Some drivers list the other colour spaces even where the instance may not name them.
        if !self.gpu.device().raw.instance.has(ext::swapchain_colorspace::NAME) {
            formats.retain(|format| format.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR);
        }
        Ok(formats)
    }

    pub(super) fn capabilities(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: a query on a surface that the device supports.
        self.gpu.device().check("vkGetPhysicalDeviceSurfaceCapabilitiesKHR", unsafe {
            self.raw.functions.get_physical_device_surface_capabilities(self.gpu.info().raw, self.raw())
        })
    }
}

impl std::fmt::Debug for Surface {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Surface").field(&self.raw()).finish()
    }
}
