//! The attributes of vkrt. Use them through that crate, which re-exports them.

#![forbid(unsafe_code)]

mod configure;
mod emit;
mod generate;
mod load;
mod parse;
mod program;
mod structs;

use proc_macro::TokenStream;
use structs::Purpose;

/// Which attribute is being expanded.
#[derive(Clone, Copy, PartialEq)]
enum Attribute {
    Kernel,
    Raster,
    Struct(Purpose),
}

/// Makes a struct a compute kernel, whose fields are checked against the shader by `cargo check`.
///
/// The source is `"file"`, `"file.spv"` or `glsl = r#"..."#`. Declare the fields in braces or as
/// `struct Blur<src: Image2D, dst: Buffer<f32>>;`, or write `struct Blur;` to have them generated,
/// with the shader's structs in a module `blur`.
///
/// | Option | Effect |
/// | --- | --- |
/// | `define(N = 4, FAST)` | Defines GLSL macros |
/// | `include("dir")` | Adds folders for `#include` |
/// | `vulkan = "1.2"` | Sets the target; 1.1 by default |
/// | `entry = "main"` | Picks an entry point |
/// | `subgroup_size = 32` | Requires a subgroup size |
/// | `optimize` | Runs the SPIR-V optimiser |
/// | `in_place` | Lets written ranges overlap other bound ranges |
/// | `unsafe(pointers)` | Allows buffer references |
/// | `types(Particle = crate::Particle)` | Uses a type of yours in place of a generated one |
/// | `crate = path` | Says where vkrt is |
///
/// A field is a resource unless it is marked `#[push]`, `#[uniform]` or `#[spec]`. It binds what has
/// its name, or what `#[glsl(name = "..")]`, `#[glsl(set = 0, binding = 3)]` or `#[glsl(id = 7)]` says.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(Attribute::Kernel, options, item)
}

/// Makes a struct something to draw with: graphics stages, and fields checked against them.
///
/// Give the stages as files, `#[raster("cube.vert", "cube.frag")]`, or by name as `vert`, `tesc`,
/// `tese`, `geom` and `frag`, each a path or GLSL text. `vertex = T` and `instance = T` name the
/// `#[vertex]` structs that feed the inputs. Fields and the other options are those of
/// [`macro@kernel`]. A fragment shader alone is drawn over the whole target, with three vertices.
#[proc_macro_attribute]
pub fn raster(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(Attribute::Raster, options, item)
}

/// Makes a struct a buffer element: `repr(C)`, `Copy` and `Pod`, and copied as it is.
///
/// Its offsets, types and names must be the shader's. Fields that start with `_` are padding, and
/// `#[glsl(name = "..")]` gives a field another name.
#[proc_macro_attribute]
pub fn data(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(Attribute::Struct(Purpose::Data), options, item)
}

/// As [`macro@data`], and the fields can also feed a vertex shader's inputs, by name or by
/// `#[glsl(location = 1)]`.
#[proc_macro_attribute]
pub fn vertex(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(Attribute::Struct(Purpose::Vertex), options, item)
}

/// Makes a struct the type of a `#[push]` or `#[uniform]` field. It needs no padding: each field is
/// written at the offset of the shader's member of that name.
#[proc_macro_attribute]
pub fn push(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(Attribute::Struct(Purpose::Push), options, item)
}

/// The same as [`macro@push`], for a struct that is meant for a uniform block.
#[proc_macro_attribute]
pub fn uniform(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(Attribute::Struct(Purpose::Uniform), options, item)
}

fn expand(attribute: Attribute, options: TokenStream, item: TokenStream) -> TokenStream {
    let mut output = match syn::parse::<syn::DeriveInput>(item.clone()) {
        Ok(input) if matches!(input.data, syn::Data::Struct(_)) => {
            return expand_struct(attribute, options.into(), input).into();
        }
        Ok(input) => TokenStream::from(attribute.refuse(input.ident.span())),
        Err(error) => attribute.refuse(error.span()).into(),
    };
    output.extend(item);
    output
}

fn expand_struct(
    attribute: Attribute,
    tokens: proc_macro2::TokenStream,
    input: syn::DeriveInput,
) -> proc_macro2::TokenStream {
    let mut errors = parse::Errors::default();
    let options = parse::Options::parse(attribute, tokens.clone(), &mut errors);
    if let Some(forks) = configure::fork(&input, attribute, &options.krate, &tokens) {
        return forks;
    }
    let mut output = match attribute {
        Attribute::Struct(purpose) => structs::expand_written(purpose, &options.krate, input, &mut errors),
        _ => program::expand(attribute, &options, input, &mut errors),
    };
    output.extend(errors.into_tokens());
    output
}

impl Attribute {
    fn name(self) -> &'static str {
        match self {
            Self::Kernel => "kernel",
            Self::Raster => "raster",
            Self::Struct(Purpose::Data) => "data",
            Self::Struct(Purpose::Vertex) => "vertex",
            Self::Struct(Purpose::Push) => "push",
            Self::Struct(Purpose::Uniform) => "uniform",
        }
    }

    fn refuse(self, span: proc_macro2::Span) -> proc_macro2::TokenStream {
        syn::Error::new(span, format!("`#[{}]` goes on a struct", self.name())).into_compile_error()
    }
}
