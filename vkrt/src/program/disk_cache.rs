//! The driver's pipeline cache, kept in a file from one run to the next.
//!
//! Drivers may crash on data that is not theirs, so a file must first show that it is whole, and that
//! this driver wrote it for this device.

use crate::device::{Device, Owned};
use crate::error::{Error, Result, check_limit};
use ash::vk;
use parking_lot::Mutex;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};
use xxhash_rust::xxh64::xxh64;

const MAGIC: &[u8] = b"vkrt pipelines 1";
const MOST_BYTES: u64 = 256 << 20;

pub(crate) struct DiskCache {
    pub handle: Owned<vk::PipelineCache>,
    path: PathBuf,
    /// What a file starts with. The hash of the driver's data follows, then the data.
    header: Vec<u8>,
    /// The hash of the data that the file holds.
    saved: Mutex<Option<u64>>,
}

fn header(device: &Device) -> Vec<u8> {
    // SAFETY: a query on this device's physical device.
    let it = unsafe { device.instance().get_physical_device_properties(device.info.raw) };
    let numbers = [it.vendor_id, it.device_id, it.driver_version, usize::BITS].map(u32::to_le_bytes);
    [MAGIC, numbers.as_flattened(), &it.pipeline_cache_uuid].concat()
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let fits = |file: fs::Metadata| file.is_file() && file.len() <= MOST_BYTES;
    path.metadata().is_ok_and(fits).then(|| fs::read(path).ok())?
}

/// Readers see the old contents or the new, and a failure leaves the old.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_extension(format!("{:016x}", RandomState::new().hash_one(std::process::id())));
    fs::write(&draft, bytes)
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| _ = fs::remove_file(&draft))
}

fn file_error(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::File { path: path.into(), cause: cause.into() }
}

impl DiskCache {
    pub fn open(device: &Arc<Device>, folder: &Path) -> Result<Self> {
        // The program may change its working directory before the cache is saved.
        let folder = fs::create_dir_all(folder)
            .and_then(|()| std::path::absolute(folder))
            .map_err(file_error(folder))?;
        let path = folder
            .join(format!("{:04x}-{:04x}.vkrt-pipelines", device.info.vendor_id, device.info.device_id));
        let (header, file) = (header(device), read(&path).unwrap_or_default());
        let found = file.strip_prefix(&*header).and_then(<[u8]>::split_first_chunk);
        let found = found.map(|(hash, data)| (u64::from_le_bytes(*hash), data));
        let found = found.filter(|&(hash, data)| hash == xxh64(data, 0));
        if found.is_none() && path.exists() {
            log::info!("ignoring {}, which is damaged or from another driver", path.display());
        }
        let info = vk::PipelineCacheCreateInfo::default().initial_data(found.map_or(&[], |(_, data)| data));
        // SAFETY: the data is empty, or is what this driver gave for this device.
        let handle =
            device.own("vkCreatePipelineCache", unsafe { device.raw.create_pipeline_cache(&info, None) })?;
        Ok(Self { handle, path, header, saved: Mutex::new(found.map(|(hash, _)| hash)) })
    }

    pub fn save(&self) -> Result<()> {
        let (device, mut saved) = (&self.handle.device, self.saved.lock());
        device.check_alive()?;
        // SAFETY: the cache is alive, and the driver guards it against other threads.
        let data = unsafe { device.raw.get_pipeline_cache_data(self.handle.raw) };
        let data = device.check("vkGetPipelineCacheData", data)?;
        let hash = xxh64(&data, 0);
        if *saved != Some(hash) {
            let file = [&self.header[..], &hash.to_le_bytes(), &data].concat();
            // Drivers never evict, so a cache that has outgrown its limit starts afresh.
            check_limit("on the bytes of a pipeline cache", file.len() as u64, MOST_BYTES)
                .inspect_err(|_| _ = fs::remove_file(&self.path))?;
            replace(&self.path, &file).map_err(file_error(&self.path))?;
            *saved = Some(hash);
        }
        Ok(())
    }
}

impl Drop for DiskCache {
    fn drop(&mut self) {
        if let Err(error) = self.save() {
            log::warn!("the pipeline cache was not saved: {error}");
        }
    }
}
