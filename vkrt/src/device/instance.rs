//! The loader and the instance.

use super::validation::{self, Listener, Messenger};
use crate::error::{Error, Result};
use ash::{ext, khr, vk};
use std::ffi::{CStr, CString};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Once, OnceLock};

/// The newest Vulkan whose rules this crate follows.
const NEWEST_API: u32 = vk::API_VERSION_1_3;

/// Enabled where offered, if there is a display or a surface extension is asked for.
/// The others depend on the first. Wayland's also needs its variable, or to be asked for by name.
const WINDOW_EXTENSIONS: &[&CStr] = &[
    khr::surface::NAME,
    khr::android_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    khr::xcb_surface::NAME,
    khr::xlib_surface::NAME,
    ext::metal_surface::NAME,
    ext::swapchain_colorspace::NAME,
];

#[derive(Clone, Default)]
pub(crate) struct InstanceDesc {
    pub without: Vec<String>,
    pub loader: Option<ash::Entry>,
    pub extensions: Vec<String>,
    pub validation: bool,
    pub listener: Option<Listener>,
}

pub(crate) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub api_version: u32,
    pub extensions: Vec<CString>,
    /// Whether one of its drivers must [stay loaded](keep_drivers_loaded) after it.
    pub(super) pins_drivers: AtomicBool,
    messenger: Option<Messenger>,
    /// Present if the instance and its device are the user's, and so not ours to destroy.
    pub(super) owner: Option<Box<dyn Send + Sync>>,
}

fn has_variable(name: &str) -> bool {
    std::env::var_os(name).is_some()
}

fn has_wayland() -> bool {
    has_variable("WAYLAND_DISPLAY") || has_variable("WAYLAND_SOCKET")
}

/// With a window system's extension on, Mesa connects to it at once, and complains if it is not there.
fn has_display() -> bool {
    !cfg!(all(unix, not(target_vendor = "apple"), not(target_os = "android")))
        || has_variable("DISPLAY")
        || has_wayland()
}

/// Makes one call at a time of those that open or close an instance or a device, or name an object.
/// Vulkan allows them on several threads at once, but loaders, layers and drivers have crashed on that.
pub(super) fn one_at_a_time<T>(call: impl FnOnce() -> T) -> T {
    static TURN: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _turn = TURN.lock();
    call()
}

/// Never unloaded: drivers leave threads and exit handlers behind in their code.
fn system_loader() -> Result<ash::Entry> {
    static LOADER: OnceLock<Result<ash::Entry, String>> = OnceLock::new();
    // SAFETY: the system's Vulkan loader is trusted like any linked library.
    let loaded = LOADER.get_or_init(|| unsafe { ash::Entry::load() }.map_err(|e| e.to_string()));
    loaded.clone().map_err(|cause| Error::NoLoader { cause })
}

/// Leaves one bare instance alive for good, since the loader unloads drivers with the last.
///
/// NVIDIA's (seen with 580) does not survive that for long: after some dozens of rounds it is no longer
/// found, and subgroup indices are reported to go wrong sooner
/// (<https://github.com/Genesis-Embodied-AI/quadrants/pull/465>).
fn keep_drivers_loaded() {
    static DONE: Once = Once::new();
    DONE.call_once(|| {
        // SAFETY: an instance with no settings is always valid to ask for.
        _ = system_loader()
            .map(|entry| one_at_a_time(|| unsafe { entry.create_instance(&Default::default(), None) }));
    });
}

pub(super) fn extension_names(properties: Vec<vk::ExtensionProperties>) -> Vec<CString> {
    properties.iter().filter_map(|p| p.extension_name_as_c_str().ok().map(CStr::to_owned)).collect()
}

pub(super) fn find_name<'a>(names: &'a [CString], name: &str) -> Option<&'a CStr> {
    names.iter().map(CString::as_c_str).find(|n| n.to_bytes() == name.as_bytes())
}

fn offered_extensions(entry: &ash::Entry, layer: Option<&CStr>) -> Result<Vec<CString>> {
    // SAFETY: a query with no preconditions.
    match one_at_a_time(|| unsafe { entry.enumerate_instance_extension_properties(layer) }) {
        Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => {
            Err(Error::missing(validation::LAYER.to_string_lossy(), "validation"))
        }
        other => {
            other.map(extension_names).map_err(|e| Error::vulkan("vkEnumerateInstanceExtensionProperties", e))
        }
    }
}

impl Instance {
    pub fn new(desc: &InstanceDesc) -> Result<Arc<Self>> {
        let entry = desc.loader.clone().map_or_else(system_loader, Ok)?;
        // SAFETY: a query with no preconditions.
        let version = unsafe { entry.try_enumerate_instance_version() };
        let Some(version) = version.map_err(|e| Error::vulkan("vkEnumerateInstanceVersion", e))? else {
            return Err(Error::missing("a Vulkan 1.1 loader", "vkrt"));
        };
        let api_version = version.min(NEWEST_API);

        let windows = has_display() || desc.extensions.iter().any(|name| name.ends_with("_surface"));
        // Listing extensions takes NVIDIA's driver 10 ms, which a plain compute program need not wait.
        let wants_any = windows || desc.validation || desc.loader.is_some() || !desc.extensions.is_empty();
        let mut offered = if wants_any { offered_extensions(&entry, None)? } else { Vec::new() };
        if desc.validation {
            offered.extend(offered_extensions(&entry, Some(validation::LAYER))?);
        }
        offered.retain(|name| !desc.without.iter().any(|hidden| hidden.as_bytes() == name.to_bytes()));
        let offers = |name: &CStr| offered.iter().any(|n| n.as_c_str() == name);
        let mut extensions = Vec::new();
        for name in &desc.extensions {
            extensions.push(find_name(&offered, name).ok_or_else(|| Error::missing(name, "the program"))?);
        }
        if windows && offers(khr::surface::NAME) {
            let wanted = |name| offers(name) && (name != khr::wayland_surface::NAME || has_wayland());
            extensions.extend(WINDOW_EXTENSIONS.iter().filter(|name| wanted(name)));
        }
        let mut flags = vk::InstanceCreateFlags::empty();
        if offers(khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME);
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }

        let application = vk::ApplicationInfo::default().engine_name(c"vkrt").api_version(api_version);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application).flags(flags);
        let layers = [validation::LAYER.as_ptr()];
        let settings = validation::synchronisation_settings();
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let mut features = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        if desc.validation {
            info = info.enabled_layer_names(&layers);
            extensions.push(ext::debug_utils::NAME);
            // Layers and loaders from before 1.3.272 know only the second way to turn synchronisation checks on.
            if offers(ext::layer_settings::NAME) && version >= vk::make_api_version(0, 1, 3, 272) {
                extensions.push(ext::layer_settings::NAME);
                info = info.push_next(&mut settings);
            } else {
                extensions.push(ext::validation_features::NAME);
                info = info.push_next(&mut features);
            }
        }
        extensions.sort();
        extensions.dedup();
        let pointers: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let info = info.enabled_extension_names(&pointers);
        // SAFETY: every name is offered, and all that `info` points to outlives the call.
        let raw = match one_at_a_time(|| unsafe { entry.create_instance(&info, None) }) {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Err(Error::NoDevice { rejected: vec![] }),
            other => other.map_err(|e| Error::vulkan("vkCreateInstance", e))?,
        };
        let extensions = extensions.into_iter().map(CStr::to_owned).collect();
        let mut instance = Self {
            entry,
            raw,
            api_version,
            extensions,
            pins_drivers: AtomicBool::new(false),
            messenger: None,
            owner: None,
        };
        if desc.validation {
            instance.messenger = Some(Messenger::new(&instance.entry, &instance.raw, desc.listener.clone())?);
        }
        Ok(Arc::new(instance))
    }

    pub fn foreign(theirs: &super::ForeignDevice<'_>, owner: Box<dyn Send + Sync>) -> Arc<Self> {
        Arc::new(Self {
            entry: theirs.entry.clone(),
            raw: theirs.instance.clone(),
            api_version: theirs.api_version.min(NEWEST_API),
            extensions: theirs.instance_extensions.iter().map(|&name| name.into()).collect(),
            pins_drivers: AtomicBool::new(false),
            messenger: None,
            owner: Some(owner),
        })
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|name| name.as_c_str() == extension)
    }

    pub fn validates(&self) -> bool {
        self.messenger.is_some()
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.messenger = None;
        if *self.pins_drivers.get_mut() && self.owner.is_none() {
            keep_drivers_loaded();
        }
        if self.owner.is_none() {
            // SAFETY: every child object holds this instance alive, so none is left.
            one_at_a_time(|| unsafe { self.raw.destroy_instance(None) });
        }
    }
}
