//! Compiles with the shaderc library.

use super::{Job, sources};
use crate::{Result, Stage, Vulkan, limits};
use shaderc::{
    CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv,
};
use std::{cell::Cell, sync::LazyLock};

/// A compiler's first job builds its tables, which takes far longer than a shader does.
static COMPILER: LazyLock<shaderc::Result<Compiler>> = LazyLock::new(Compiler::new);

pub(super) fn compile(job: &Job<'_>, optimize: bool) -> Result<Option<Vec<u8>>> {
    let rejected = |error: &shaderc::Error| match error {
        shaderc::Error::CompilationError(_, log) | shaderc::Error::InternalError(log) => job.rejected(log),
        other => job.rejected(&other.to_string()),
    };
    let units = &job.sources.units;
    // Files without guards can include one another a number of times that doubles with each level.
    let served_bytes = Cell::new(0);
    let mut options = CompileOptions::new().map_err(|error| rejected(&error))?;
    options.set_include_callback(|name, _, _, _| {
        let text =
            sources::unit_index(name).and_then(|index| units.get(index)).ok_or("write the name in quotes")?;
        served_bytes.set(served_bytes.get() + text.len().max(256));
        let within = served_bytes.get() <= limits::SOURCE_BYTES;
        Ok(ResolvedInclude {
            resolved_name: name.into(),
            content: if within { text.clone() } else { String::new() },
        })
    });
    let version = match job.options.vulkan {
        Vulkan::V1_0 => EnvVersion::Vulkan1_0,
        Vulkan::V1_1 => EnvVersion::Vulkan1_1,
        Vulkan::V1_2 => EnvVersion::Vulkan1_2,
        Vulkan::V1_3 => EnvVersion::Vulkan1_3,
    };
    options.set_target_env(TargetEnv::Vulkan, version as u32);
    options.set_suppress_warnings();
    if optimize {
        options.set_optimization_level(OptimizationLevel::Performance);
    }
    for (name, text) in &job.defines {
        options.add_macro_definition(name, Some(text));
    }
    let kind = match job.stage {
        Stage::Compute => ShaderKind::Compute,
        Stage::Vertex => ShaderKind::Vertex,
        Stage::TessellationControl => ShaderKind::TessControl,
        Stage::TessellationEvaluation => ShaderKind::TessEvaluation,
        Stage::Geometry => ShaderKind::Geometry,
        Stage::Fragment => ShaderKind::Fragment,
    };
    let compiler = COMPILER.as_ref().map_err(rejected)?;
    let result = compiler.compile_into_spirv(&units[0], kind, &sources::unit_name(0), "main", Some(&options));
    limits::check("bytes of GLSL", served_bytes.get(), limits::SOURCE_BYTES)?;
    Ok(Some(result.map_err(|error| rejected(&error))?.as_binary_u8().to_vec()))
}
