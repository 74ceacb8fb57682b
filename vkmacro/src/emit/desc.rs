//! The `ProgramDesc`, from which the runtime builds a pipeline.

use super::{Subject, option, types, variant};
use crate::load::Loaded;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use vkshader::link::{Assignment, BoundField};
use vkshader::{Bound, Count, Node, Shader, Size};

pub fn program(
    subject: &Subject<'_>,
    loaded: &Loaded,
    assignment: &Assignment<'_>,
    attributes: TokenStream,
) -> TokenStream {
    let (program, first) = (&loaded.program, &loaded.shaders[0].interface);
    let name = text(&subject.input.ident.unraw().to_string());
    let stages = list(loaded.shaders.iter().map(stage));
    let bindings = list(
        assignment
            .bindings
            .iter()
            .map(|bound| binding(&subject.fields[bound.field].link.name, bound, assignment)),
    );
    let pairs = list(assignment.pairs.iter().map(|pair| {
        let pair = pair.map(Literal::usize_unsuffixed);
        quote!([#(#pair),*])
    }));
    let std::ops::Range { start, end } = program.push_bytes();
    let specs = list(assignment.specs.iter().map(|(_, spec)| {
        let (id, bytes) = (spec.id, spec.scalar.bytes());
        quote!(__vk::SpecDesc { id: #id, bytes: #bytes })
    }));
    let local_size = first.local_size.iter().map(|it| size(it, assignment));
    let shared_bytes = size(&first.shared_bytes, assignment);
    let bounds = list(assignment.bounds.iter().map(|Bound { name, len, max }| {
        let (name, len) = (text(name), size(len, assignment));
        quote!(__vk::Bound { name: #name, len: #len, max: #max })
    }));
    let subgroup_size = option(subject.options.subgroup_size);
    let (in_place, pointers) = (subject.options.compile.aliased, program.pointers);
    let outputs = list(program.outputs.iter().map(|slot| {
        let (location, numeric) = (slot.location, types::numeric(slot.scalar));
        let alpha = slot.has_fourth_component();
        quote!(__vk::OutputDesc { location: #location, numeric: #numeric, alpha: #alpha })
    }));
    quote! {
        __vk::ProgramDesc {
            name: #name,
            stages: #stages,
            bindings: #bindings,
            pairs: #pairs,
            push_bytes: #start..#end,
            specs: #specs,
            local_size: [#(#local_size),*],
            shared_bytes: #shared_bytes,
            bounds: #bounds,
            subgroup_size: #subgroup_size,
            in_place: #in_place,
            pointers: #pointers,
            attributes: __vk::Borrowed(&#attributes),
            outputs: #outputs,
        }
    }
}

fn stage(Shader { spirv, interface, .. }: &Shader) -> TokenStream {
    let (stage, spirv, entry) =
        (variant("Stage", interface.stage), Literal::byte_string(spirv), text(&interface.entry));
    let capabilities = list(&interface.capabilities);
    let extensions = list(interface.extensions.iter().map(|name| text(name)));
    let features = list(interface.features.iter().map(|name| text(name)));
    let input_primitive = option(interface.input_primitive.map(|primitive| variant("Primitive", primitive)));
    let writes_point_size = interface.writes_point_size;
    quote! {
        __vk::StageDesc {
            stage: #stage,
            spirv: __vk::Borrowed(#spirv),
            entry: #entry,
            capabilities: #capabilities,
            extensions: #extensions,
            features: #features,
            input_primitive: #input_primitive,
            writes_point_size: #writes_point_size,
        }
    }
}

fn binding(
    name: &str,
    BoundField { shared, min_bytes, .. }: &BoundField<'_>,
    assignment: &Assignment<'_>,
) -> TokenStream {
    let vkshader::Binding { set, binding, kind, access: vkshader::Access { written, atomic, .. }, .. } =
        &shared.binding;
    let count = option(match shared.count() {
        Count::One => Some(size(&Size::Fixed(1), assignment)),
        Count::Array(len) => Some(size(len, assignment)),
        Count::Unsized => None,
    });
    let (name, kind, min_bytes) = (text(name), variant("DescriptorKind", kind), size(min_bytes, assignment));
    let (stages, compared) = (shared.stages, shared.compared());
    let shape = option(shared.shape().map(|shape| variant("ImageShape", shape)));
    quote! {
        __vk::BindingDesc {
            name: #name,
            set: #set,
            binding: #binding,
            kind: #kind,
            count: #count,
            min_bytes: #min_bytes,
            stages: #stages,
            written: #written,
            atomic: #atomic,
            compared: #compared,
            shape: #shape,
        }
    }
}

/// A size in terms of the constants that fields set. The others stand at their defaults.
fn size(size: &Size, assignment: &Assignment<'_>) -> TokenStream {
    let nodes = match assignment.settle(size) {
        Size::Fixed(fixed) => return quote!(__vk::Size::Fixed(#fixed)),
        Size::Spec(nodes) => nodes,
    };
    let constant = |value: i128| quote!(__vk::Node::Constant(#value));
    let nodes = list(nodes.iter().map(|node| {
        match *node {
            Node::Constant(value) => constant(value.into()),
            Node::Spec { id, default } => assignment
                .spec_index(id)
                .map_or_else(|| constant(default.into()), |index| quote!(__vk::Node::Spec(#index))),
            Node::Wrap { node, bits, signed } => {
                quote!(__vk::Node::Wrap { node: #node, bits: #bits, signed: #signed })
            }
            Node::Binary(operator, left, right) => {
                let operator = variant("Operator", operator);
                quote!(__vk::Node::Binary(#operator, #left, #right))
            }
            Node::Select(condition, yes, no) => quote!(__vk::Node::Select(#condition, #yes, #no)),
        }
    }));
    quote!(__vk::Size::Spec(#nodes))
}

fn text(text: &str) -> TokenStream {
    quote!(__vk::Borrowed(#text))
}

fn list(items: impl IntoIterator<Item: ToTokens>) -> TokenStream {
    let items = items.into_iter();
    quote!(__vk::Borrowed(&[#(#items),*]))
}
