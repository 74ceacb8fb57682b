//! Compiled shaders on disk: the entries of a crate's `spirv/` folder, and of the build cache.
//!
//! Entries are published with crates, so every later release must find and open them. Neither the name
//! nor the layout of format 1 may change:
//!
//! ```text
//! name   STEM-KEY.vkrt, where KEY is the hash of the main file's label and the options
//! bytes  "vkrt\0spv", format (u32), hash of the rest (u64),
//!        count (u32) x { label (blob), hash of its text (u64) },
//!        unoptimised module (blob), optimised module (blob, or empty)
//! ```
//!
//! Numbers are little-endian, a blob is a `u32` length and that many bytes, and hashes are XXH64 with
//! seed 0. The name leaves out the files' text, so an edit replaces the entry, and an old one can say
//! which file has changed.

use crate::glsl::{Compiled, Job};
use crate::{Unusable, files, limits};
use std::path::Path;
use xxhash_rust::xxh64::xxh64;

/// The zero byte makes Git take the file as binary, and leave its line ends alone.
const MAGIC: &[u8; 8] = b"vkrt\0spv";
const FORMAT: u32 = 1;

/// What an entry must have been made from.
pub(crate) struct Key<'a> {
    pub name: String,
    files: Vec<(&'a str, u64)>,
}

impl<'a> Key<'a> {
    pub fn of(job: &Job<'a>) -> Self {
        let (options, main) = (job.options, job.sources.main());
        let files: Vec<_> =
            job.sources.files.iter().map(|file| (&*file.label, hash(file.text.as_bytes()))).collect();
        // Text in memory has no name of its own to be known by.
        let mut text = match main.path {
            Some(_) => format!("file {}\n", main.label),
            None => format!("text {:016x}\n", files[0].1),
        };
        text += &format!("{} {} {}\n", job.stage.extension(), options.vulkan, options.optimize);
        text.extend(job.defines.iter().map(|(name, text)| format!("define {name} {text}\n")));
        let folders = options.include_dirs.iter().map(|folder| files::label(&options.root, folder));
        text.extend(folders.map(|folder| format!("include {folder}\n")));

        let stem =
            if main.path.is_some() { main.label.rsplit('/').next().unwrap_or_default() } else { "inline" };
        let portable = |c: char| if c.is_ascii_alphanumeric() || c == '.' { c } else { '_' };
        let stem: String = stem.trim_start_matches('.').chars().take(64).map(portable).collect();
        let mut key = Self { name: format!("{stem}-{:016x}.vkrt", hash(text.as_bytes())), files };
        if main.path.is_none() {
            key.files[0].0 = "inline";
        }
        key
    }

    /// The name in a cache that several crates share.
    pub fn cache_name(&self, root: &Path) -> String {
        format!("{:016x}-{}", hash(root.as_os_str().as_encoded_bytes()), self.name)
    }

    pub fn encode(&self, compiled: &Compiled) -> Vec<u8> {
        fn blob(out: &mut Vec<u8>, bytes: &[u8]) {
            out.extend((bytes.len() as u32).to_le_bytes());
            out.extend_from_slice(bytes);
        }
        let mut body = (self.files.len() as u32).to_le_bytes().to_vec();
        for (label, hash) in &self.files {
            blob(&mut body, label.as_bytes());
            body.extend(hash.to_le_bytes());
        }
        blob(&mut body, &compiled.plain);
        blob(&mut body, compiled.optimized.as_deref().unwrap_or_default());
        [MAGIC.as_slice(), &FORMAT.to_le_bytes(), &hash(&body).to_le_bytes(), &body].concat()
    }

    pub fn read(&self, path: &Path) -> Result<Compiled, Unusable> {
        let entry = format!("spirv/{}", self.name);
        let Ok(bytes) = files::read(path, "bytes in an entry", 3 * limits::SPIRV_BYTES) else {
            return Err(if path.exists() {
                Unusable::Corrupt { entry }
            } else {
                Unusable::Missing { entry }
            });
        };
        let mut reader = Reader(bytes.strip_prefix(MAGIC).unwrap_or_default());
        let contents = match reader.u32() {
            Some(FORMAT) => reader.contents(),
            Some(version) if version > FORMAT => return Err(Unusable::Newer { entry, version }),
            _ => None,
        };
        let Some((files, compiled)) = contents else { return Err(Unusable::Corrupt { entry }) };
        // Files are in the order of their includes, so the first difference is the cause of the others.
        let mut pairs =
            (0..files.len().max(self.files.len())).map(|index| (files.get(index), self.files.get(index)));
        match pairs.find(|(then, now)| then != now) {
            Some((Some((changed, _)), _) | (_, Some((changed, _)))) => {
                Err(Unusable::Stale { entry, changed: (*changed).into() })
            }
            _ => Ok(compiled),
        }
    }
}

fn hash(bytes: &[u8]) -> u64 {
    xxh64(bytes, 0)
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn contents(&mut self) -> Option<(Vec<(&'a str, u64)>, Compiled)> {
        self.u64().filter(|&sum| sum == hash(self.0))?;
        let files = (0..self.u32()?).map(|_| Some((str::from_utf8(self.blob()?).ok()?, self.u64()?)));
        let files = files.collect::<Option<_>>()?;
        let (plain, optimized) = (self.blob()?.to_vec(), self.blob()?);
        Some((files, Compiled { plain, optimized: (!optimized.is_empty()).then(|| optimized.to_vec()) }))
    }

    fn u32(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.0.split_off(..4)?.try_into().ok()?))
    }

    fn u64(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?))
    }

    fn blob(&mut self) -> Option<&'a [u8]> {
        let len = self.u32()? as usize;
        self.0.split_off(..len)
    }
}
