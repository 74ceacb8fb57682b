//! Compiles with the `glslc` on `PATH`.

use super::{Job, sources};
use crate::Result;
use crate::files::{io_error, unique_name};
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

pub(super) fn compile(job: &Job<'_>, optimize: bool) -> Result<Option<Vec<u8>>> {
    let folder = env::temp_dir().join(unique_name());
    fs::create_dir(&folder).map_err(io_error("create", &folder))?;
    let result = compile_in(&folder, job, optimize);
    _ = fs::remove_dir_all(&folder);
    result
}

fn compile_in(folder: &Path, job: &Job<'_>, optimize: bool) -> Result<Option<Vec<u8>>> {
    for (index, text) in job.sources.units.iter().enumerate() {
        let path = folder.join(sources::unit_name(index));
        fs::write(&path, text).map_err(io_error("write", &path))?;
    }
    let module = folder.join("out.spv");
    let output = Command::new("glslc")
        .current_dir(folder)
        .arg(format!("-fshader-stage={}", job.stage.extension()))
        .arg(format!("--target-env=vulkan{}", job.options.vulkan))
        .args(job.defines.iter().map(|(name, text)| format!("-D{name}={text}")))
        .args([if optimize { "-O" } else { "-O0" }, "-w", &sources::unit_name(0), "-o", "out.spv"])
        .output();
    match output {
        Ok(output) if output.status.success() => {
            fs::read(&module).map(Some).map_err(io_error("read", &module))
        }
        Ok(output) if output.stderr.is_empty() => {
            Err(job.rejected(&format!("glslc ended with {}", output.status)))
        }
        Ok(output) => Err(job.rejected(&String::from_utf8_lossy(&output.stderr))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(io_error("run", Path::new("glslc"))(error)),
    }
}
