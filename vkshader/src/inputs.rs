//! What loading a source would read, found without a compiler.

use crate::glsl::{Origin, Sources};
use crate::{Options, Result, Source, files, limits};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh64::xxh64;

/// The files behind a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inputs {
    /// The source and all that it includes, where they are on disk.
    pub files: Vec<PathBuf>,
    /// A hash of all the text, or of the SPIR-V. It changes when an edit calls for loading again.
    pub digest: u64,
}

/// Reads what [`load`](crate::load) would, even of GLSL that does not compile.
pub fn inputs(source: Source<'_>, options: &Options) -> Result<Inputs> {
    let main = match source {
        Source::Spirv(bytes) => return Ok(Inputs { files: Vec::new(), digest: xxh64(bytes, 0) }),
        Source::Glsl { name, text } => Origin::Memory { name, text },
        Source::File(path) => {
            let path = files::find(&options.root, path, Path::is_file)?;
            if files::is_spirv(&path) {
                let digest = xxh64(&files::read(&path, "bytes of SPIR-V", limits::SPIRV_BYTES)?, 0);
                return Ok(Inputs { files: vec![path], digest });
            }
            Origin::Disk(path)
        }
    };
    let Sources { files, .. } = Sources::gather(main, options)?;
    let digest = files.iter().fold(0, |digest, file| xxh64(file.text.as_bytes(), digest));
    Ok(Inputs { files: files.into_iter().filter_map(|file| file.path).collect(), digest })
}
