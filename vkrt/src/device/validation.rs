//! Passes the validation layer's messages to `log`.

use crate::error::{Error, Result};
use ash::{ext, vk};
use std::ffi::{CStr, c_void};
use std::sync::Arc;
use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};

pub(super) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Performance tips that layers up to at least 1.3.239 give against valid choices of vkrt's: an image
/// copied in the `GENERAL` layout, and the full-screen triangle's `uv` left unread. The same ids as
/// errors are still reported.
const NEEDLESS_ADVICE: [&CStr; 2] = [
    c"UNASSIGNED-CoreValidation-DrawState-InvalidImageLayout",
    c"UNASSIGNED-CoreValidation-Shader-OutputNotConsumed",
];

pub(crate) type Listener = Arc<dyn Fn(log::Level, &str) + Send + Sync>;

pub(super) fn synchronisation_settings() -> [vk::LayerSettingEXT<'static>; 2] {
    static ON: vk::Bool32 = vk::TRUE;
    [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(|name| vk::LayerSettingEXT {
        value_count: 1,
        p_values: (&raw const ON).cast(),
        ..vk::LayerSettingEXT::default()
            .layer_name(LAYER)
            .setting_name(name)
            .ty(vk::LayerSettingTypeEXT::BOOL32)
    })
}

pub(super) struct Messenger {
    functions: ext::debug_utils::Instance,
    raw: vk::DebugUtilsMessengerEXT,
    /// The callback reads this through a pointer until `raw` is destroyed.
    _listener: Arc<Option<Listener>>,
}

impl Messenger {
    /// The caller drops the messenger before it destroys `instance`.
    pub fn new(entry: &ash::Entry, instance: &ash::Instance, listener: Option<Listener>) -> Result<Self> {
        let listener = Arc::new(listener);
        let functions = ext::debug_utils::Instance::new(entry, instance);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(report))
            .user_data(Arc::as_ptr(&listener).cast_mut().cast());
        // SAFETY: the instance has the extension, and the messenger owns the user data.
        let raw = unsafe { functions.create_debug_utils_messenger(&info, None) }
            .map_err(|e| Error::vulkan("vkCreateDebugUtilsMessengerEXT", e))?;
        Ok(Self { functions, raw, _listener: listener })
    }
}

impl Drop for Messenger {
    fn drop(&mut self) {
        // SAFETY: this is the handle's one owner, and the instance is still alive.
        unsafe { self.functions.destroy_debug_utils_messenger(self.raw, None) };
    }
}

unsafe extern "system" fn report(
    severity: Severity,
    kind: Kind,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    listener: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `Messenger::new` gave it.
    let (id, message, listener) = unsafe {
        (
            (*data).message_id_name_as_c_str(),
            (*data).message_as_c_str(),
            &*listener.cast::<Option<Listener>>(),
        )
    };
    if kind == Kind::PERFORMANCE && id.is_some_and(|id| NEEDLESS_ADVICE.contains(&id)) {
        return vk::FALSE;
    }
    let message = message.unwrap_or_default().to_string_lossy();
    let level = if severity.contains(Severity::ERROR) { log::Level::Error } else { log::Level::Warn };
    log::log!(target: "vkrt::validation", level, "{message}");
    if let Some(listener) = listener {
        listener(level, &message);
    }
    vk::FALSE
}
