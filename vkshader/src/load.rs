//! The way from a source to a shader.

use crate::entry::Key;
use crate::glsl::{Compiled, Job, Origin, Sources};
use crate::reflect::reflect;
use crate::{
    EntryPoint, Error, Interface, Options, Precompiled, Result, Source, Unusable, files, limits, spirv,
};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh64::xxh64;

/// A loaded shader.
#[derive(Clone, Debug)]
pub struct Shader {
    /// The module to give to the driver, in little-endian bytes.
    pub spirv: Vec<u8>,
    /// What the chosen entry point declares and needs.
    pub interface: Interface,
    /// Every file that was read, the main one first. An edit to any of them calls for loading again.
    pub files: Vec<PathBuf>,
}

/// The files behind a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inputs {
    /// The source and all that it includes, where they are on disk.
    pub files: Vec<PathBuf>,
    /// A hash of all the text, or of the SPIR-V. It changes when an edit calls for loading again.
    pub digest: u64,
}

/// Compiles a shader if it is GLSL, and reflects one entry point.
///
/// SPIR-V for GLSL comes from the first of these that has it: the `spirv/` folder, the cache, the
/// linked shaderc, and `glslc` on `PATH`. A stale entry is never used.
pub fn load(source: Source<'_>, options: &Options) -> Result<Shader> {
    let (contents, mut files) = read(source, options)?;
    let (interface, module) = match contents {
        Contents::Spirv(bytes) => {
            (reflect(&spirv::to_words(&bytes)?, options.entry.as_deref(), options.stage)?, bytes)
        }
        Contents::Glsl(sources) => {
            let Compiled { plain, optimized } = fetch(&Job::new(&sources, options)?, &mut files)?;
            (reflect(&spirv::to_words(&plain)?, None, None)?, optimized.unwrap_or(plain))
        }
    };
    Ok(Shader { spirv: for_driver(module, options)?, interface, files })
}

/// Reads what [`load`] would, with no compiler, and even of GLSL that does not compile.
pub fn inputs(source: Source<'_>, options: &Options) -> Result<Inputs> {
    let (contents, files) = read(source, options)?;
    let digest = match contents {
        Contents::Spirv(bytes) => xxh64(&bytes, 0),
        Contents::Glsl(sources) => {
            sources.files.iter().fold(0, |digest, file| xxh64(file.text.as_bytes(), digest))
        }
    };
    Ok(Inputs { files, digest })
}

/// The entry points of a SPIR-V module.
pub fn entry_points(spirv: &[u8]) -> Result<Vec<EntryPoint>> {
    let words = spirv::to_words(spirv)?;
    Ok(spirv::Module::parse(&words)?.entries.into_iter().map(|entry| entry.point).collect())
}

enum Contents {
    Spirv(Vec<u8>),
    Glsl(Sources),
}

/// What a source holds, and the files that it lies in.
fn read(source: Source<'_>, options: &Options) -> Result<(Contents, Vec<PathBuf>)> {
    let main = match source {
        Source::Spirv(bytes) => return Ok((Contents::Spirv(bytes.into()), Vec::new())),
        Source::Glsl { name, text } => Origin::Memory { name, text },
        Source::File(path) => {
            let path = files::find(&options.root, path, Path::is_file)?;
            if files::is_spirv(&path) {
                let bytes = files::read(&path, "bytes of SPIR-V", limits::SPIRV_BYTES)?;
                return Ok((Contents::Spirv(bytes), vec![path]));
            }
            Origin::Disk(path)
        }
    };
    let sources = Sources::gather(main, options)?;
    let files = sources.files.iter().filter_map(|file| file.path.clone()).collect();
    Ok((Contents::Glsl(sources), files))
}

fn for_driver(bytes: Vec<u8>, options: &Options) -> Result<Vec<u8>> {
    if !options.aliased && spirv::is_little_endian(&bytes) {
        return Ok(bytes);
    }
    let words = spirv::to_words(&bytes)?;
    Ok(spirv::to_bytes(&if options.aliased { spirv::mark_aliased(&words)? } else { words }))
}

/// Takes a job's SPIR-V from `spirv/`, whose entry then joins `files`, or else compiles it.
fn fetch(job: &Job<'_>, files: &mut Vec<PathBuf>) -> Result<Compiled> {
    let (options, key) = (job.options, Key::of(job));
    let folder = options.root.join("spirv");
    let path = folder.join(&key.name);
    let found =
        if options.precompiled == Precompiled::Ignore { Err(Unusable::Ignored) } else { key.read(&path) };
    let compiled = match found {
        Ok(compiled) => compiled,
        Err(entry) => {
            let file = job.sources.main().label.clone();
            let compiled = compile_cached(job, &key)?.ok_or(Error::NoCompiler { file, entry })?;
            if options.precompiled != Precompiled::Write {
                return Ok(compiled);
            }
            files::write(&folder, &key.name, &key.encode(&compiled))?;
            compiled
        }
    };
    files.push(path);
    Ok(compiled)
}

fn compile_cached(job: &Job<'_>, key: &Key<'_>) -> Result<Option<Compiled>> {
    let Some(folder) = &job.options.cache_dir else { return job.compile() };
    let name = key.cache_name(&job.options.root);
    if let Ok(compiled) = key.read(&folder.join(&name)) {
        return Ok(Some(compiled));
    }
    // A cache that cannot be written only costs time.
    Ok(job.compile()?.inspect(|compiled| _ = files::write(folder, &name, &key.encode(compiled))))
}
