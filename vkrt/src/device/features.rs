//! Which optional features a device has, found and enabled from one table.

use super::feature_table::Source::{Asked, Core, Extension};
use super::feature_table::{DEPENDENCIES, FLOAT_CONTROLS, GROUPS, Group, PLAIN_EXTENSIONS};
use super::foreign::items;
use ash::{khr, vk};
use std::ffi::{CStr, CString, c_void};
use std::iter::successors;
use std::mem::offset_of;

/// The shape that every feature struct has: a header, then flags.
#[repr(C)]
struct Block {
    structure: vk::StructureType,
    next: *mut c_void,
    flags: [vk::Bool32; 56],
}

impl Block {
    fn new(group: &Group) -> Self {
        Self { structure: group.structure, next: std::ptr::null_mut(), flags: [0; _] }
    }

    fn set_flags(&mut self, group: &'static Group) -> impl Iterator<Item = &'static str> {
        group.flags.iter().filter(|(_, offset)| *self.flag(*offset) == vk::TRUE).map(|(name, _)| *name)
    }

    fn flag(&mut self, offset: usize) -> &mut vk::Bool32 {
        &mut self.flags[(offset - offset_of!(Self, flags)) / size_of::<vk::Bool32>()]
    }
}

/// Removes the extensions that need one which neither the device nor the instance has.
pub(super) fn drop_unusable(offered: &mut Vec<CString>, instance: &super::Instance) {
    for &(extension, needed) in DEPENDENCIES {
        if !instance.has(needed) && !offered.iter().any(|name| name.as_c_str() == needed) {
            offered.retain(|name| name.as_c_str() != extension);
        }
    }
}

/// The features and extensions that a device is opened with.
#[derive(Clone, Default)]
pub(crate) struct Features {
    groups: Vec<&'static Group>,
    enabled: Vec<&'static str>,
    pub extensions: Vec<CString>,
}

impl Features {
    /// Takes all that the table knows of `offered`, and `asked`, which is part of it.
    pub fn query(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        api_version: u32,
        offered: &[CString],
        asked: &[&CStr],
    ) -> Self {
        let minor = vk::api_version_minor(api_version);
        let offers = |name: &CStr| offered.iter().any(|n| n.as_c_str() == name);
        let plain = PLAIN_EXTENSIONS.iter().filter(|(name, until)| minor < *until && offers(name));
        let mut extensions: Vec<&CStr> = plain.map(|(name, _)| *name).collect();
        let mut features = Self::default();
        for group in GROUPS {
            match group.source {
                Core(since, until) if (since..until).contains(&minor) => {}
                Extension(name, until) if minor < until && offers(name) => extensions.push(name),
                Asked(name) if asked.contains(&name) => {}
                _ => continue,
            }
            // A vendor's extension and its successor share a struct, which a chain may hold only once.
            if features.groups.iter().all(|other| other.structure != group.structure) {
                features.groups.push(group);
            }
        }
        extensions.extend(asked);
        extensions.sort();
        extensions.dedup();
        features.extensions = extensions.into_iter().map(CStr::to_owned).collect();

        // SAFETY: the chain holds only structs that this device knows, headed by the right one.
        let query = |head: *mut c_void| unsafe {
            instance.get_physical_device_features2(physical, &mut *head.cast())
        };
        let (mut blocks, ()) = features.with_chain(query);
        for (group, block) in features.groups.iter().zip(&mut blocks) {
            features.enabled.extend(block.set_flags(group));
        }
        if minor >= 2 || offers(khr::shader_float_controls::NAME) {
            let mut block = Block::new(&FLOAT_CONTROLS);
            let mut head =
                vk::PhysicalDeviceProperties2 { p_next: (&raw mut block).cast(), ..Default::default() };
            // SAFETY: the device knows the struct, and `block` is larger than it.
            unsafe { instance.get_physical_device_properties2(physical, &mut head) };
            features.enabled.extend(block.set_flags(&FLOAT_CONTROLS));
        }
        features
    }

    /// Keeps only what somebody else's `create` enables.
    ///
    /// # Safety
    /// `create` is valid, with all that it points to.
    pub unsafe fn narrow_to(&mut self, create: &vk::DeviceCreateInfo<'_>, api_version: u32) {
        // SAFETY: the caller's promise covers each pointer.
        let (mut structs, names, core) = unsafe {
            let chain = successors(Some(create.p_next).filter(|first| !first.is_null()), |link| {
                Some((*link.cast::<vk::BaseInStructure<'_>>()).p_next.cast::<c_void>())
                    .filter(|next| !next.is_null())
            });
            let names = items(create.pp_enabled_extension_names, create.enabled_extension_count).iter();
            (
                Vec::from_iter(chain),
                names.map(|&name| CStr::from_ptr(name).to_owned()),
                create.p_enabled_features.as_ref(),
            )
        };
        self.extensions = names.collect();
        let core = vk::PhysicalDeviceFeatures2::default().features(core.copied().unwrap_or_default());
        structs.push((&raw const core).cast());
        let mut enabled = Vec::new();
        for (group, start) in GROUPS.iter().flat_map(|group| structs.iter().map(move |&start| (group, start)))
        {
            // SAFETY: every struct starts with its `sType`.
            if unsafe { *start.cast::<vk::StructureType>() } == group.structure {
                // SAFETY: the table's offsets lie within a struct of this type.
                let set = group
                    .flags
                    .iter()
                    .filter(|(_, at)| unsafe { *start.byte_add(*at).cast::<vk::Bool32>() } != 0);
                enabled.extend(set.map(|&(name, _)| name));
            }
        }
        if api_version >= vk::API_VERSION_1_2 || self.has("VK_KHR_shader_float_controls") {
            enabled.extend(FLOAT_CONTROLS.flags.iter().map(|&(name, _)| name));
        }
        self.enabled.retain(|name| enabled.contains(name));
    }

    /// Calls `create` with a `pNext` chain that enables these features.
    pub fn enable<T>(&self, create: impl FnOnce(*const c_void) -> T) -> T {
        self.with_chain(|head| create(head)).1
    }

    fn with_chain<T>(&self, call: impl FnOnce(*mut c_void) -> T) -> (Vec<Block>, T) {
        let fill = |group: &&Group| {
            let mut block = Block::new(group);
            for (name, offset) in group.flags {
                *block.flag(*offset) = self.enabled.contains(name).into();
            }
            block
        };
        let mut blocks: Vec<_> = self.groups.iter().map(fill).collect();
        let mut head = std::ptr::null_mut();
        for block in blocks.iter_mut().rev() {
            block.next = head;
            head = std::ptr::from_mut(block).cast();
        }
        let result = call(head);
        (blocks, result)
    }

    /// Whether a feature (`shaderFloat64`) or an extension (`VK_KHR_push_descriptor`) is enabled.
    pub fn has(&self, name: &str) -> bool {
        let letters = |name: &'_ str| -> Vec<u8> {
            name.bytes().filter(|&b| b != b'_').map(|b| b.to_ascii_lowercase()).collect()
        };
        let wanted = letters(name);
        self.enabled.iter().any(|flag| flag.bytes().filter(|&b| b != b'_').eq(wanted.iter().copied()))
            || self.extensions.iter().any(|extension| extension.to_bytes() == name.as_bytes())
    }
}
