//! Loads the shaders that an attribute names.

use crate::Attribute;
use crate::parse::{Errors, Options, Source};
use proc_macro2::Span;
use std::path::Path;
use vkshader::link::{Program, suits_full_screen};
use vkshader::{Precompiled, Shader, Stage};

/// What draws a fragment shader that has no vertex shader: one triangle that covers the viewport.
const FULL_SCREEN: &str = "#version 450
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 2, (gl_VertexIndex & 1) * 2);
    gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}
";

/// The stages of one kernel or raster.
pub struct Loaded {
    /// In pipeline order.
    pub shaders: Vec<Shader>,
    pub program: Program,
    /// Of the shaders that the attribute names. Empty unless they can be reloaded.
    pub origins: Vec<Origin>,
}

/// Where a stage came from.
pub struct Origin {
    /// A path, or the name of `text`.
    pub name: String,
    pub text: Option<String>,
    pub options: vkshader::Options,
    pub inputs: vkshader::Inputs,
}

pub fn load(
    attribute: Attribute,
    name: &syn::Ident,
    options: &Options,
    errors: &mut Errors,
) -> Option<Loaded> {
    if options.sources.is_empty() {
        let example =
            if attribute == Attribute::Kernel { "\"blur.comp\"" } else { "\"cube.vert\", \"cube.frag\"" };
        errors.at(Span::call_site(), format!("name the shader, as in `#[{}({example})]`", attribute.name()));
        return None;
    }
    let (mut stages, mut origins) = (Vec::new(), Vec::new());
    for (index, source) in options.sources.iter().enumerate() {
        let (span, stage) = (source.text.span(), stage_of(source, index, options.sources.len()));
        let Ok((shader, origin)) =
            load_stage(name, source, stage, options).map_err(|error| errors.at(span, error))
        else {
            continue;
        };
        if attribute == Attribute::Raster && shader.interface.stage == Stage::Compute {
            errors.at(span, "this is a compute shader; use `#[kernel]`");
            continue;
        }
        if shader.interface.pointers && options.pointers.is_none() {
            let message = "this shader uses buffer references, which can reach any memory\n\
                           add `unsafe(pointers)` to the attribute to promise that it stays within live buffers";
            errors.at(span, message);
        }
        stages.push((shader, span));
        origins.extend(origin);
    }
    if stages.len() < options.sources.len() {
        return None;
    }
    stages.sort_by_key(|(shader, _)| shader.interface.stage);
    if let [(lone, span)] = &stages[..]
        && suits_full_screen(&lone.interface)
    {
        let compile = in_this_build(vkshader::Options { stage: Some(Stage::Vertex), ..Default::default() });
        let source = vkshader::Source::Glsl { name: "full_screen.vert", text: FULL_SCREEN };
        let vertex = vkshader::load(source, &compile).map_err(|error| errors.at(*span, error)).ok()?;
        stages.insert(0, (vertex, *span));
    }

    match Program::link(&stages.iter().map(|(shader, _)| shader).collect::<Vec<_>>()) {
        Ok(program) => {
            Some(Loaded { shaders: stages.into_iter().map(|(shader, _)| shader).collect(), program, origins })
        }
        Err(error) => {
            let guilty = stages.iter().rfind(|(shader, _)| shader.interface.stage == error.stage());
            errors.at(guilty.map_or_else(Span::call_site, |&(_, span)| span), error);
            None
        }
    }
}

/// The origin is there only if hot reload needs it.
fn load_stage(
    owner: &syn::Ident,
    source: &Source,
    stage: Option<Stage>,
    options: &Options,
) -> vkshader::Result<(Shader, Option<Origin>)> {
    let entry = options.entries.iter().find(|(other, _)| Some(*other) == stage).map(|(_, entry)| entry);
    let entry = entry.or(options.compile.entry.as_ref()).cloned();
    let options = in_this_build(vkshader::Options { stage, entry, ..options.compile.clone() });
    let (name, text) = match source.inline {
        true => (format!("{owner}.{}", stage.map_or("glsl", Stage::extension)), Some(source.text.value())),
        false => (source.text.value(), None),
    };
    let source = match &text {
        Some(text) => vkshader::Source::Glsl { name: &name, text },
        None => vkshader::Source::File(Path::new(&name)),
    };
    // Read first, so that an edit during the build looks like an edit after it.
    let inputs = cfg!(feature = "dynamic").then(|| vkshader::inputs(source, &options)).transpose()?;
    let shader = vkshader::load(source, &options)?;
    let options = vkshader::Options { stage: Some(shader.interface.stage), ..options };
    Ok((shader, inputs.map(|inputs| Origin { name, text, options, inputs })))
}

/// The stage that the option's name or the file's tells, or else its place among `count` sources.
/// `None` leaves it to the module or to a `#pragma shader_stage`.
fn stage_of(source: &Source, index: usize, count: usize) -> Option<Stage> {
    use Stage::*;
    let text = source.text.value();
    let named = if source.inline { None } else { Stage::from_path(Path::new(&text)) };
    let tells_itself =
        if source.inline { text.contains("shader_stage(") } else { count == 1 || text.ends_with(".spv") };
    let order: &[Stage] = match count {
        _ if tells_itself => &[],
        ..=2 => &[Vertex, Fragment],
        3 => &[Vertex, Geometry, Fragment],
        4 => &[Vertex, TessellationControl, TessellationEvaluation, Fragment],
        _ => &[Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment],
    };
    source.stage.or(named).or(order.get(index).copied())
}

/// Adds where the crate being compiled keeps its files.
fn in_this_build(options: vkshader::Options) -> vkshader::Options {
    let asked = std::env::var_os("VKRT_PRECOMPILE").is_some_and(|value| !value.is_empty() && value != "0");
    // Without the second test, the sources of dependencies would be written to.
    let write = asked && std::env::var_os("CARGO_PRIMARY_PACKAGE").is_some();
    vkshader::Options {
        root: std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into(),
        precompiled: if write { Precompiled::Write } else { Precompiled::Read },
        cache_dir: Some(env!("OUT_DIR").into()),
        ..options
    }
}
