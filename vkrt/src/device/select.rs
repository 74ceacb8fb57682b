//! The choice among devices.

use super::DeviceInfo;
use crate::error::{Error, Rejection, Result};
use std::cmp::Reverse;

/// A device, by its index or by part of its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DeviceChoice {
    /// The device with this [`DeviceInfo::index`].
    Index(usize),
    /// The best device whose name holds this text, in any case.
    Name(String),
}

impl From<usize> for DeviceChoice {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl From<&str> for DeviceChoice {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl DeviceChoice {
    /// Reads `VKRT_DEVICE`.
    pub(crate) fn from_environment() -> Option<Self> {
        Self::parse(&std::env::var_os("VKRT_DEVICE")?.to_string_lossy())
    }

    /// Model numbers (`4090`) are names; no machine has that many devices.
    fn parse(text: &str) -> Option<Self> {
        match (text.trim(), text.trim().parse()) {
            ("", _) => None,
            (_, Ok(index @ 0..100)) => Some(Self::Index(index)),
            (name, _) => Some(name.into()),
        }
    }

    fn mismatch(&self, device: &DeviceInfo) -> Option<String> {
        match self {
            Self::Index(index) => (device.index != *index).then(|| format!("the index {index}")),
            Self::Name(name) => (!device.name.to_lowercase().contains(&name.to_lowercase()))
                .then(|| format!("`{name}` in its name")),
        }
    }
}

/// What a program asks of its device.
#[derive(Clone, Debug, Default)]
pub(crate) struct Requirements {
    pub choice: Option<DeviceChoice>,
    pub extensions: Vec<String>,
    pub features: Vec<String>,
    pub without: Vec<String>,
    pub graphics: bool,
}

/// The best of the devices that lack nothing.
pub(crate) fn choose(mut devices: Vec<DeviceInfo>, choice: Option<&DeviceChoice>) -> Result<DeviceInfo> {
    for device in &mut devices {
        device.lacks.extend(choice.and_then(|choice| choice.mismatch(device)));
    }
    let suitable = devices.iter().filter(|device| device.lacks.is_empty());
    match suitable.min_by_key(|d| (d.kind, !d.can_draw(), Reverse(d.memory_bytes))) {
        Some(best) => Ok(best.clone()),
        None => {
            let reject = |d: DeviceInfo| Rejection { device: d.to_string(), lacks: d.lacks };
            Err(Error::NoDevice { rejected: devices.into_iter().map(reject).collect() })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::DeviceKind::{self, *};
    use super::*;

    fn devices(list: &[(&str, DeviceKind, u64)]) -> Vec<DeviceInfo> {
        let device = |(index, &(name, kind, memory_bytes)): (usize, &(&str, DeviceKind, u64))| DeviceInfo {
            index,
            name: name.into(),
            kind,
            api_version: 0,
            vendor_id: 0,
            device_id: 0,
            driver_version: 0,
            memory_bytes,
            limits: Default::default(),
            subgroup_size: 0,
            queue_families: vec![],
            queue_family: 0,
            present_family: 0,
            extensions: vec![],
            lacks: vec![],
            raw: Default::default(),
            features: Default::default(),
            extra: Default::default(),
        };
        list.iter().enumerate().map(device).collect()
    }

    #[test]
    fn hardware_beats_software_and_more_memory_breaks_ties() {
        let all =
            [("cpu", Software, 99), ("igpu", Integrated, 50), ("small", Discrete, 4), ("big", Discrete, 8)];
        for (count, best) in [(1, "cpu"), (2, "igpu"), (3, "small"), (4, "big")] {
            assert_eq!(choose(devices(&all[..count]), None).unwrap().name, best);
        }
    }

    #[test]
    fn a_choice_overrides_the_ranking() {
        let all = devices(&[("llvmpipe", Software, 1), ("GeForce RTX 4090", Discrete, 8)]);
        for (text, index) in [("0", 0), (" LLVM ", 0), ("4090", 1), ("", 1)] {
            assert_eq!(
                choose(all.clone(), DeviceChoice::parse(text).as_ref()).unwrap().index,
                index,
                "{text}"
            );
        }
    }

    #[test]
    fn the_error_says_what_each_device_lacks() {
        let mut all = devices(&[("old", Discrete, 1), ("cpu", Software, 1)]);
        all[0].lacks.push("Vulkan 1.1".into());
        assert_eq!(
            choose(all, Some(&"old".into())).unwrap_err().to_string(),
            "no suitable Vulkan device\n  device 0 (old) lacks Vulkan 1.1\n  device 1 (cpu) lacks `old` in its name"
        );
    }
}
