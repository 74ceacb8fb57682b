//! Gathers a shader's GLSL without a compiler.
//!
//! Every `#include` is followed, even one that `#if` leaves out. That tells whether a precompiled entry is
//! stale, and lets each compiler see the same text: a flat set of units that include one another by
//! number. An include that cannot be followed becomes an `#error`, so it matters only if it is reached.

use crate::files::{self, label};
use crate::{Diagnostic, Error, Options, Result, Stage, limits};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Follows `#error`, and comes before an index into [`Sources::problems`].
pub(super) const PROBLEM: &str = "vkrt_include_problem";

pub(super) fn unit_name(index: usize) -> String {
    format!("vkrt_unit_{index}.glsl")
}

pub(super) fn unit_index(name: &str) -> Option<usize> {
    name.strip_prefix("vkrt_unit_")?.strip_suffix(".glsl")?.parse().ok()
}

#[derive(Default)]
pub(crate) struct Sources {
    /// The main one first.
    pub files: Vec<File>,
    /// What the compiler reads, the main one first.
    pub(super) units: Vec<String>,
    pub(super) problems: Vec<Diagnostic>,
    /// From `#pragma shader_stage`.
    pub(super) stage: Option<Stage>,
}

pub(crate) struct File {
    /// Its name in messages and entries, which does not depend on where the crate lies.
    pub label: String,
    /// `None` for a source in memory.
    pub path: Option<PathBuf>,
    /// With no byte-order mark, and `\n` for each line end.
    pub text: String,
    unit: usize,
}

#[derive(Clone)]
pub(crate) enum Origin<'a> {
    Disk(PathBuf),
    Memory { name: &'a str, text: &'a str },
}

impl File {
    pub(super) fn diagnostic(&self, number: Option<u32>, message: String) -> Diagnostic {
        let line = number.map(|number| {
            let text = self.text.lines().nth(number.saturating_sub(1) as usize).unwrap_or_default();
            (number, format!("{:.300}", text.trim_end()))
        });
        Diagnostic { file: self.label.clone(), line, message }
    }
}

impl Sources {
    pub fn gather(main: Origin<'_>, options: &Options) -> Result<Self> {
        let given =
            options.include_dirs.iter().map(|folder| files::find(&options.root, folder, Path::is_dir));
        let mut folders = given.collect::<Result<Vec<_>>>()?;
        folders.extend(files::bases(&options.root));
        let sources = Self::default();
        let mut gatherer =
            Gatherer { options, folders, sources, known: BTreeMap::new(), open: vec![], bytes: 0 };
        gatherer.add(&main)?;
        Ok(gatherer.sources)
    }

    pub fn main(&self) -> &File {
        &self.files[0]
    }

    pub(super) fn file_of_unit(&self, unit: Option<usize>) -> Option<&File> {
        self.files.iter().find(|file| Some(file.unit) == unit)
    }
}

struct Gatherer<'a> {
    options: &'a Options,
    folders: Vec<PathBuf>,
    sources: Sources,
    /// The index of each file, by its real path or its name in memory.
    known: BTreeMap<(bool, PathBuf), usize>,
    /// The files that are being read, outermost first.
    open: Vec<usize>,
    bytes: usize,
}

impl<'a> Gatherer<'a> {
    /// Reads a file and all that it includes, unless that is done or under way, and returns its index.
    fn add(&mut self, origin: &Origin<'_>) -> Result<usize> {
        let key = match origin {
            Origin::Disk(path) => (true, path.canonicalize().map_err(files::io_error("read", path))?),
            Origin::Memory { name, .. } => (false, name.into()),
        };
        if let Some(&index) = self.known.get(&key) {
            return Ok(index);
        }
        limits::check("nested includes", self.open.len(), limits::INCLUDE_DEPTH)?;
        let file = self.read(origin)?;
        let (index, unit, text) = (self.sources.files.len(), file.unit, file.text.clone());
        self.sources.files.push(file);
        self.sources.units.push(String::new());
        self.known.insert(key, index);
        self.open.push(index);
        self.sources.units[unit] = self.rewrite(index, &text)?;
        self.open.pop();
        Ok(index)
    }

    fn read(&mut self, origin: &Origin<'_>) -> Result<File> {
        let (label, path, bytes) = match origin {
            Origin::Disk(path) => {
                let bytes = files::read(path, "bytes of GLSL", limits::SOURCE_BYTES)?;
                (label(&self.options.root, path), Some(path.clone()), bytes)
            }
            Origin::Memory { name, text } => ((*name).into(), None, text.as_bytes().into()),
        };
        self.bytes += bytes.len();
        limits::check("bytes of GLSL", self.bytes, limits::SOURCE_BYTES)?;
        if bytes.contains(&0) {
            return Err(Error::NotText { file: label });
        }
        let text = String::from_utf8_lossy(&bytes);
        let mut text = text.trim_start_matches('\u{feff}').to_owned();
        if bytes.contains(&b'\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Ok(File { label, path, text, unit: self.sources.units.len() })
    }

    /// The text for the compiler, in which each line keeps its number.
    fn rewrite(&mut self, file: usize, text: &str) -> Result<String> {
        let (mut head, mut body, mut tail) = (String::new(), String::with_capacity(text.len() + 1), "");
        for (number, line) in (1..).zip(text.lines()) {
            match directive(line) {
                Some((before, "include", rest)) if let Some((name, after)) = quoted(rest) => {
                    let directive = self.include(file, number, name)?;
                    body.extend([before, &directive, after]);
                }
                Some((before, "pragma", rest))
                    if file != 0 && rest.split_whitespace().next() == Some("once") =>
                {
                    head = format!("#ifndef VKRT_ONCE_{file}\n#define VKRT_ONCE_{file}\n#line 1\n");
                    tail = "#endif\n";
                    body.extend([before, &rest["once".len()..]]);
                }
                Some((_, "pragma", rest)) if let Some(stage) = pragma_stage(rest) => {
                    self.sources.stage = Some(stage);
                    body += line;
                }
                // Older compilers know `#include` only under Google's name for it.
                Some((_, "extension", _)) => {
                    body += &line.replace("GL_ARB_shading_language_include", "GL_GOOGLE_include_directive");
                }
                // The ES profile allows nothing before its version, not even a comment.
                Some((before, "version", rest))
                    if file == 0
                        && let Some((version, after)) = es_version(rest) =>
                {
                    if is_blank(&(body.clone() + before)) {
                        head = format!("#version {version} es\n#line 1\n");
                        body.extend([before, after]);
                    } else {
                        body += line;
                    }
                }
                _ => body += line,
            }
            body.push('\n');
        }
        Ok(head + &body + tail)
    }

    /// The directive that stands in for `#include "name"`.
    fn include(&mut self, from: usize, line: u32, name: &str) -> Result<String> {
        let origin = match self.find(from, name) {
            Ok(origin) => origin,
            Err(error) => return self.problem(from, line, error.to_string()),
        };
        let target = self.add(&origin)?;
        let include = format!("#include \"{}\"", unit_name(self.sources.files[target].unit));
        let Some(start) = self.open.iter().position(|&open| open == target) else { return Ok(include) };

        // Guards may end this cycle. They have not if the preprocessor comes through here twice at once.
        let cycle = self.open[start..].iter().chain([&target]).map(|&file| &*self.sources.files[file].label);
        let message =
            format!("include cycle: {}; add guards or `#pragma once`", Vec::from_iter(cycle).join(" -> "));
        let error = self.problem(from, line, message)?;
        let unit = self.sources.units.len();
        self.sources.units.push(format!(
            "#if defined(VKRT_CYCLE)\n#elif defined(VKRT_INSIDE_{unit})\n#define VKRT_CYCLE\n{error}\n#else\n\
             #define VKRT_INSIDE_{unit}\n{include}\n#undef VKRT_INSIDE_{unit}\n#endif\n"
        ));
        Ok(format!("#include \"{}\"", unit_name(unit)))
    }

    fn problem(&mut self, file: usize, line: u32, message: String) -> Result<String> {
        let Sources { files, problems, .. } = &mut self.sources;
        limits::check("missing or circular includes", problems.len() + 1, 256)?;
        problems.push(files[file].diagnostic(Some(line), message));
        Ok(format!("#error {PROBLEM} {} ", problems.len() - 1))
    }

    fn find(&self, from: usize, name: &str) -> Result<Origin<'a>> {
        let File { path, label: from_label, .. } = &self.sources.files[from];
        let name = name.replace('\\', "/");
        let beside = label(Path::new(""), &Path::new(from_label).with_file_name(&name));
        for wanted in [&beside, &name] {
            if let Some((name, text)) = self.options.named_sources.iter().find(|(name, _)| name == wanted) {
                return Ok(Origin::Memory { name, text });
            }
        }
        let folders =
            path.iter().filter_map(|path| path.parent()).chain(self.folders.iter().map(|path| &**path));
        files::first(folders, Path::new(&name), Path::is_file).map(Origin::Disk)
    }
}

/// What stands before a directive's `#`, its name, and the rest of its line.
pub(super) fn directive(line: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = line.split_once('#')?;
    let rest =
        (before.trim().is_empty() || before.trim_end().ends_with("*/")).then_some(rest.trim_start())?;
    let (name, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic())?);
    Some((before, name, rest.trim_start()))
}

/// The name in `"name"` or `<name>`, and what follows it.
fn quoted(text: &str) -> Option<(&str, &str)> {
    match text.strip_prefix('"') {
        Some(rest) => rest.split_once('"'),
        None => text.strip_prefix('<')?.split_once('>'),
    }
}

fn es_version(text: &str) -> Option<(&str, &str)> {
    let (version, rest) = text.split_once(char::is_whitespace)?;
    Some((version, rest.trim_start().strip_prefix("es")?))
}

fn pragma_stage(text: &str) -> Option<Stage> {
    let (name, _) = text.strip_prefix("shader_stage")?.trim_start().strip_prefix('(')?.split_once(')')?;
    let names = ["compute", "vertex", "tesscontrol", "tesseval", "geometry", "fragment"];
    names.into_iter().zip(Stage::ALL).find_map(|(known, stage)| (known == name.trim()).then_some(stage))
}

/// Whether the text is only space and whole comments.
fn is_blank(mut text: &str) -> bool {
    loop {
        text = text.trim_start();
        let end = match text.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return text.is_empty(),
        };
        let Some((_, rest)) = text[2..].split_once(end) else { return false };
        text = rest;
    }
}
