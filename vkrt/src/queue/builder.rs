//! Choosing and opening a device.

use super::Gpu;
use crate::device::{self, Device, DeviceChoice, DeviceInfo, Instance, InstanceDesc, Requirements};
use crate::error::Result;
use std::sync::Arc;

/// Chooses a device and its settings.
///
/// Two environment variables let whoever runs the program have a say: `VKRT_DEVICE` holds a
/// device's index or part of its name, and `VKRT_VALIDATION=1` turns validation on. Each gives way
/// to a call on the builder.
///
/// ```no_run
/// let gpu = vkrt::Gpu::builder().device("nvidia").feature("shaderFloat64").validation(true).build()?;
/// # Ok::<(), vkrt::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct GpuBuilder {
    pub(crate) instance: InstanceDesc,
    pub(crate) needs: Requirements,
}

impl GpuBuilder {
    pub(super) fn new() -> Self {
        let validation =
            std::env::var_os("VKRT_VALIDATION").is_some_and(|value| !value.is_empty() && value != "0");
        Self {
            instance: InstanceDesc { validation, ..Default::default() },
            needs: Requirements { choice: DeviceChoice::from_environment(), ..Default::default() },
        }
    }

    /// Takes the device with this index, or the best one whose name holds this text.
    pub fn device(mut self, choice: impl Into<DeviceChoice>) -> Self {
        self.needs.choice = Some(choice.into());
        self
    }

    /// Requires and enables a device extension. Name the extensions that it depends on as well.
    pub fn extension(mut self, name: &str) -> Self {
        self.needs.extensions.push(name.into());
        self
    }

    /// Requires and enables an instance extension.
    pub fn instance_extension(mut self, name: &str) -> Self {
        self.instance.extensions.push(name.into());
        self
    }

    /// Acts as if devices, or the loader, did not offer this extension, to try the path that other devices take.
    pub fn without_extension(mut self, name: &str) -> Self {
        self.needs.without.push(name.into());
        self.instance.without.push(name.into());
        self
    }

    /// Passes over devices that lack this feature, such as `shaderFloat64`. Shader features are
    /// enabled wherever they are offered, asked for or not.
    pub fn feature(mut self, name: &str) -> Self {
        self.needs.features.push(name.into());
        self
    }

    /// Passes over devices that can only compute.
    pub fn graphics(mut self) -> Self {
        self.needs.graphics = true;
        self
    }

    /// Runs under the Khronos validation layer, with its synchronisation checks. Messages go to
    /// [`log`] under the target `vkrt::validation`, and objects carry names.
    pub fn validation(mut self, on: bool) -> Self {
        self.instance.validation = on;
        self
    }

    /// Also gives each validation message to `listener`, which must not use the `Gpu` or panic.
    pub fn on_validation_message(
        mut self,
        listener: impl Fn(log::Level, &str) + Send + Sync + 'static,
    ) -> Self {
        self.instance.listener = Some(Arc::new(listener));
        self
    }

    /// Reaches Vulkan through `entry` in place of the system's loader: a bundled MoltenVK, say.
    pub fn loader(mut self, entry: ash::Entry) -> Self {
        self.instance.loader = Some(entry);
        self
    }

    /// Every device, each with what it [`lacks`](DeviceInfo::lacks) of these requirements.
    ///
    /// # Errors
    /// If there is no loader, or it lacks an instance extension or the validation layer.
    pub fn devices(&self) -> Result<Vec<DeviceInfo>> {
        DeviceInfo::list(&*Instance::new(&self.instance)?, &self.needs)
    }

    /// Opens the best device that meets the requirements.
    ///
    /// # Errors
    /// As [`devices`](Self::devices), and [`Error::NoDevice`](crate::Error::NoDevice) if none suits.
    pub fn build(self) -> Result<Gpu> {
        self.build_screened(|_, _| Ok(()))
    }

    /// `screen` may add to what each device lacks before one is chosen.
    pub(crate) fn build_screened(
        self,
        screen: impl FnOnce(&Arc<Instance>, &mut [DeviceInfo]) -> Result<()>,
    ) -> Result<Gpu> {
        let instance = Instance::new(&self.instance)?;
        let mut devices = DeviceInfo::list(&instance, &self.needs)?;
        screen(&instance, &mut devices)?;
        let info = device::choose(devices, self.needs.choice.as_ref())?;
        log::info!("using {info}");
        Ok(Gpu::on(Device::open(instance, info)?))
    }
}

impl std::fmt::Debug for GpuBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("GpuBuilder")
            .field("needs", &self.needs)
            .field("validation", &self.instance.validation)
            .finish_non_exhaustive()
    }
}
