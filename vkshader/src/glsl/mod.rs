//! From GLSL to SPIR-V.

#[cfg_attr(feature = "shaderc", path = "linked.rs")]
#[cfg_attr(not(feature = "shaderc"), path = "glslc.rs")]
mod compiler;
mod diagnostics;
mod sources;

pub(crate) use sources::{Origin, Sources};

use crate::{Error, Options, Result, Stage};
use std::path::Path;

/// All that decides what a compiler makes.
pub(crate) struct Job<'a> {
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub stage: Stage,
    pub defines: Vec<(&'a str, &'a str)>,
}

/// What a compiler made of a job.
#[derive(Debug, PartialEq)]
pub(crate) struct Compiled {
    /// With every name and declaration.
    pub plain: Vec<u8>,
    pub optimized: Option<Vec<u8>>,
}

impl<'a> Job<'a> {
    pub fn new(sources: &'a Sources, options: &'a Options) -> Result<Self> {
        let file = || sources.main().label.clone();
        let told = sources.stage.or(Stage::from_path(Path::new(&sources.main().label)));
        let stage = match (told, options.stage) {
            (Some(found), Some(wanted)) if found != wanted => {
                return Err(Error::WrongStage { file: file(), found, wanted });
            }
            (found, wanted) => found.or(wanted).ok_or_else(|| Error::UnknownStage { file: file() })?,
        };
        let given =
            options.defines.iter().map(|(name, text)| (name.as_str(), text.as_deref().unwrap_or("1")));
        // GLSL knows no entry point but `main`.
        let entry = options.entry.as_deref().filter(|&name| name != "main").map(|name| (name, "main"));
        let defines: Vec<_> = given.chain(entry).collect();
        for (name, text) in &defines {
            let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            if !is_identifier || text.contains(['\n', '\r', '\0']) || text.ends_with('\\') {
                return Err(Error::BadDefine { name: (*name).into() });
            }
        }
        Ok(Self { sources, options, stage, defines })
    }

    /// `None` when there is no compiler.
    pub fn compile(&self) -> Result<Option<Compiled>> {
        // Without one, the compiler prints thousands of lines of its own built-ins before it fails.
        let main = self.sources.main();
        if !main.text.lines().any(|line| matches!(sources::directive(line), Some((_, "version", _)))) {
            let message = "there is no `#version` line; start with `#version 450`";
            return Err(Error::Glsl(vec![main.diagnostic(None, message.into())]));
        }
        let Some(plain) = compiler::compile(self, false)? else { return Ok(None) };
        let optimized = if self.options.optimize { compiler::compile(self, true)? } else { None };
        Ok(Some(Compiled { plain, optimized }))
    }

    /// The error for a compiler's messages.
    fn rejected(&self, log: &str) -> Error {
        Error::Glsl(diagnostics::parse(log, self.sources))
    }
}
