//! What stands between an attribute's parentheses.

use super::Errors;
use crate::Attribute;
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, LitInt, LitStr, Path, Token, Type, parenthesized, parse_quote};
use vkshader::Stage;

const RASTER_STAGES: [Stage; 5] = [
    Stage::Vertex,
    Stage::TessellationControl,
    Stage::TessellationEvaluation,
    Stage::Geometry,
    Stage::Fragment,
];
const SHARED: [&str; 10] =
    ["crate", "glsl", "define", "include", "vulkan", "entry", "optimize", "in_place", "unsafe", "types"];

/// One shader of a kernel or raster.
pub struct Source {
    /// A path, or GLSL text when `inline`.
    pub text: LitStr,
    pub inline: bool,
    pub stage: Option<Stage>,
}

pub struct Options {
    pub krate: Path,
    pub sources: Vec<Source>,
    /// How to compile every stage.
    pub compile: vkshader::Options,
    /// Entry points of single stages.
    pub entries: Vec<(Stage, String)>,
    pub subgroup_size: Option<u32>,
    /// The `unsafe` of `unsafe(pointers)`.
    pub pointers: Option<Span>,
    pub types: Vec<(Ident, Type)>,
    pub vertex: Option<Type>,
    pub instance: Option<Type>,
}

impl Options {
    /// Reads up to the first mistake.
    pub fn parse(attribute: Attribute, tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self {
            krate: parse_quote!(::vkrt),
            sources: Vec::new(),
            compile: vkshader::Options::default(),
            entries: Vec::new(),
            subgroup_size: None,
            pointers: None,
            types: Vec::new(),
            vertex: None,
            instance: None,
        };
        let mut seen = Vec::new();
        let all = |input: ParseStream| separated(input, |input| options.read(attribute, input, &mut seen));
        errors.keep(all.parse2(tokens));
        options
    }

    fn read(&mut self, attribute: Attribute, input: ParseStream, seen: &mut Vec<String>) -> syn::Result<()> {
        if input.peek(LitStr) && !matches!(attribute, Attribute::Struct(_)) {
            return self.add_source(attribute, Source { text: input.parse()?, inline: false, stage: None });
        }
        let known = match attribute {
            Attribute::Kernel => [&SHARED[..], &["subgroup_size"]].concat(),
            Attribute::Raster => {
                [&SHARED[..], &["vertex", "instance"], &RASTER_STAGES.map(Stage::extension)].concat()
            }
            Attribute::Struct(_) => vec!["crate"],
        };
        let span = input.span();
        let Some(key) =
            Ident::parse_any(input).ok().map(|key| key.to_string()).filter(|key| known.contains(&&**key))
        else {
            let message =
                format!("not an option of `#[{}]`, which takes `{}`", attribute.name(), known.join("`, `"));
            return Err(syn::Error::new(span, message));
        };
        if seen.contains(&key) && !["glsl", "define", "include", "types"].contains(&&*key) {
            return Err(syn::Error::new(span, format!("`{key}` is given twice; keep one")));
        }
        seen.push(key.clone());
        match &*key {
            "crate" => self.krate = value(input)?,
            "glsl" => {
                self.add_source(attribute, Source { text: value(input)?, inline: true, stage: None })?
            }
            "define" => list(input, |input| define(input).map(|define| self.compile.defines.push(define)))?,
            "include" => list(input, |input| {
                input.parse().map(|dir: LitStr| self.compile.include_dirs.push(dir.value().into()))
            })?,
            "vulkan" => {
                let version: LitStr = value(input)?;
                self.compile.vulkan =
                    version.value().parse().map_err(|error| syn::Error::new(version.span(), error))?;
            }
            "entry" if attribute == Attribute::Raster && !input.peek(Token![=]) => list(input, |input| {
                let key: Ident = input.parse()?;
                let stage = stage_named(&key.to_string()).ok_or_else(|| {
                    syn::Error::new(key.span(), "expected a stage, such as `vert` or `frag`")
                })?;
                value(input).map(|name: LitStr| self.entries.push((stage, name.value())))
            })?,
            "entry" => self.compile.entry = Some(value::<LitStr>(input)?.value()),
            "optimize" => self.compile.optimize = true,
            "in_place" => self.compile.aliased = true,
            "unsafe" => list(input, |input| match input.parse::<Ident>()? {
                word if word == "pointers" => Ok(()),
                word => Err(syn::Error::new(word.span(), "expected `pointers`")),
            })
            .map(|()| self.pointers = Some(span))?,
            "types" => list(input, |input| {
                self.types.push((Ident::parse_any(input)?, value(input)?));
                Ok(())
            })?,
            "subgroup_size" => {
                let literal: LitInt = value(input)?;
                let size =
                    literal.base10_parse().ok().filter(|size: &u32| size.is_power_of_two() && *size <= 128);
                let problem =
                    || syn::Error::new(literal.span(), "a subgroup size is a power of two, up to 128");
                self.subgroup_size = Some(size.ok_or_else(problem)?);
            }
            "vertex" => self.vertex = Some(value(input)?),
            "instance" => self.instance = Some(value(input)?),
            stage => {
                let text: LitStr = value(input)?;
                let inline = ["#version", "\n"].iter().any(|sign| text.value().contains(sign));
                self.sources.push(Source { text, inline, stage: stage_named(stage) });
            }
        }
        Ok(())
    }

    fn add_source(&mut self, attribute: Attribute, mut source: Source) -> syn::Result<()> {
        if attribute == Attribute::Kernel {
            if !self.sources.is_empty() {
                return Err(syn::Error::new(source.text.span(), "a kernel has one shader; remove this one"));
            }
            source.stage = Some(Stage::Compute);
        }
        self.sources.push(source);
        Ok(())
    }
}

fn stage_named(name: &str) -> Option<Stage> {
    RASTER_STAGES.into_iter().find(|stage| stage.extension() == name)
}

/// `= value`.
fn value<T: syn::parse::Parse>(input: ParseStream) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

/// `(item, item)`.
fn list(input: ParseStream, item: impl FnMut(ParseStream) -> syn::Result<()>) -> syn::Result<()> {
    let content;
    parenthesized!(content in input);
    separated(&content, item)
}

fn separated(input: ParseStream, mut item: impl FnMut(ParseStream) -> syn::Result<()>) -> syn::Result<()> {
    while !input.is_empty() {
        item(input)?;
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(())
}

/// `NAME`, `NAME = tokens` or `NAME = "text"`.
fn define(input: ParseStream) -> syn::Result<(String, Option<String>)> {
    let name = Ident::parse_any(input)?.unraw().to_string();
    if input.parse::<Option<Token![=]>>()?.is_none() {
        return Ok((name, None));
    }
    let mut tokens = TokenStream::new();
    while tokens.is_empty() || !(input.is_empty() || input.peek(Token![,])) {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    let text = syn::parse2::<LitStr>(tokens.clone()).map_or_else(|_| tokens.to_string(), |text| text.value());
    Ok((name, Some(text)))
}
