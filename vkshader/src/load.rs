//! The way from a source to a shader.

use crate::entry::Key;
use crate::glsl::{Compiled, Job, Origin, Sources};
use crate::reflect::reflect;
use crate::{
    EntryPoint, Error, Interface, Options, Precompiled, Result, Source, Unusable, files, limits, spirv,
};
use std::path::{Path, PathBuf};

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

/// Compiles a shader if it is GLSL, and reflects one entry point.
///
/// SPIR-V for GLSL comes from the first of these that has it: the `spirv/` folder, the cache, the
/// linked shaderc, and `glslc` on `PATH`. A stale entry is never used.
pub fn load(source: Source<'_>, options: &Options) -> Result<Shader> {
    match source {
        Source::Spirv(bytes) => load_spirv(bytes, Vec::new(), options),
        Source::Glsl { name, text } => load_glsl(Origin::Memory { name, text }, options),
        Source::File(path) => {
            let path = files::find(&options.root, path, Path::is_file)?;
            if files::is_spirv(&path) {
                load_spirv(&files::read(&path, "bytes of SPIR-V", limits::SPIRV_BYTES)?, vec![path], options)
            } else {
                load_glsl(Origin::Disk(path), options)
            }
        }
    }
}

/// The entry points of a SPIR-V module.
pub fn entry_points(spirv: &[u8]) -> Result<Vec<EntryPoint>> {
    let words = spirv::to_words(spirv)?;
    Ok(spirv::Module::parse(&words)?.entries.into_iter().map(|entry| entry.point).collect())
}

fn load_spirv(bytes: &[u8], files: Vec<PathBuf>, options: &Options) -> Result<Shader> {
    let words = spirv::to_words(bytes)?;
    let interface = reflect(&words, options.entry.as_deref(), options.stage)?;
    Ok(Shader { spirv: for_driver(bytes.into(), options)?, interface, files })
}

fn load_glsl(main: Origin<'_>, options: &Options) -> Result<Shader> {
    let sources = Sources::gather(main, options)?;
    let mut files = sources.files.iter().filter_map(|file| file.path.clone()).collect();
    let Compiled { plain, optimized } = fetch(&Job::new(&sources, options)?, &mut files)?;
    let interface = reflect(&spirv::to_words(&plain)?, None, None)?;
    Ok(Shader { spirv: for_driver(optimized.unwrap_or(plain), options)?, interface, files })
}

fn for_driver(bytes: Vec<u8>, options: &Options) -> Result<Vec<u8>> {
    if !options.aliased && spirv::is_little_endian(&bytes) {
        return Ok(bytes);
    }
    let words = spirv::to_words(&bytes)?;
    Ok(spirv::to_bytes(&if options.aliased { spirv::mark_aliased(&words)? } else { words }))
}

fn fetch(job: &Job<'_>, read: &mut Vec<PathBuf>) -> Result<Compiled> {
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
    read.push(path);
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
