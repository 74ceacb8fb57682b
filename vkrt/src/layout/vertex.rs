//! Matches a vertex shader's inputs with the fields of vertex and instance structs.

use super::message::Arg::{Counterpart, Number, Text, Ty};
use super::{AttributeDesc, Data, Form, Input, Kind, Member, Mismatch, Scalar, Type};

/// An element of a vertex or instance buffer, as `#[vertex]` makes one.
pub trait Vertex {
    /// Its fields, and the locations given to them.
    const LAYOUT: VertexLayout<'static>;
}

impl Vertex for () {
    const LAYOUT: VertexLayout<'static> = VertexLayout { ty: &<() as Data>::TYPE, locations: &[] };
}

/// The description of a [`Vertex`].
#[derive(Clone, Copy, Debug)]
pub struct VertexLayout<'a> {
    /// The struct.
    pub ty: &'a Type<'a>,
    /// Each field's `#[glsl(location)]`.
    pub locations: &'a [Option<u32>],
}

/// Finds the attributes that feed `inputs`. Returns how many there are, of which `out` gets as
/// many as fit.
pub const fn match_inputs(
    buffers: [&VertexLayout<'_>; 2],
    mut inputs: &[Input<'_>],
    out: &mut [AttributeDesc],
) -> Result<usize, Mismatch> {
    let mut list = Attributes { out, len: 0, location: 0, per_instance: false };
    while let [input, rest @ ..] = inputs {
        inputs = rest;
        let Input { member, location, .. } = input;
        list.location = *location;
        match source(buffers, input) {
            Err(mismatch) => return Err(mismatch),
            Ok(Some((buffer, field))) => {
                list.per_instance = buffer == 1;
                if !list.add(field.ty, field.offset, member.ty) {
                    return Err(mistyped(buffers[buffer].ty, field, input).blame(buffer));
                }
            }
            Ok(None) => {
                // Vulkan wants an attribute even for an input that is never read.
                list.per_instance = buffers[0].ty.size == 0;
                let buffer = list.per_instance as usize;
                if !(member.padding && buffers[buffer].ty.size > 0 && list.add_unread(member.ty)) {
                    return Err(unfed(buffers[buffer].ty, input).blame(buffer));
                }
            }
        }
    }
    Ok(list.len)
}

/// The buffer and the field that feed `input`: the one given its location, or else the one named like it.
const fn source<'a>(
    buffers: [&VertexLayout<'a>; 2],
    input: &Input<'_>,
) -> Result<Option<(usize, &'a Member<'a>)>, Mismatch> {
    let (mut best, mut best_rank, mut rival, mut moved) = (None, 0, None, None);
    let mut buffer = 0;
    while buffer < buffers.len() {
        let fields = if let Kind::Struct(fields) = buffers[buffer].ty.kind { fields } else { &[] };
        let mut index = 0;
        while index < fields.len() {
            let field = &fields[index];
            let named = field.names(&input.member) && !field.padding;
            let rank = match buffers[buffer].locations[index] {
                Some(location) if location == input.location => 3,
                Some(location) => {
                    if named {
                        moved = Some((buffer, field, location));
                    }
                    0
                }
                None if named && field.keys[0] == input.member.keys[0] => 2,
                None => named as u8,
            };
            if rank > best_rank {
                (best, best_rank, rival) = (Some((buffer, field)), rank, None);
            } else if rank > 0 && rank == best_rank {
                rival = Some((buffer, field));
            }
            index += 1;
        }
        buffer += 1;
    }
    let (name, location) = (Text(input.member.name), Number(input.location as usize));
    match (best, rival, moved) {
        (Some((one, first)), Some((other, second)), _) => {
            let template = "both `{}.{}` and `{}.{}` match the shader's input `{}`\n\
                            mark only the right one `#[glsl(location = {})]`";
            let owners = [Ty(buffers[one].ty), Ty(buffers[other].ty)];
            let args = [owners[0], Text(first.name), owners[1], Text(second.name), name, location];
            Err(Mismatch::new(template, &args).blame(other))
        }
        (None, _, Some((buffer, field, ours))) => {
            let template = "`{}` is marked location {}, but the shader's input `{}` is at location {}\n\
                            write `#[glsl(location = {})]`";
            let args = [Text(field.name), Number(ours as usize), name, location, location];
            Err(Mismatch::new(template, &args).blame(buffer))
        }
        _ => Ok(best),
    }
}

impl Mismatch {
    const fn blame(mut self, buffer: usize) -> Self {
        self.in_instance = buffer == 1;
        self
    }
}

const fn unfed(owner: &Type<'_>, &Input { member, location }: &Input<'_>) -> Mismatch {
    let location = Number(location as usize);
    Mismatch::new(
        "no field feeds the shader's input `{} {}` at location {}\n\
         add one of type {} to `{}`, or mark one `#[glsl(location = {})]`",
        &[Ty(member.ty), Text(member.name), location, Counterpart(member.ty), Ty(owner), location],
    )
}

const fn mistyped(owner: &Type<'_>, field: &Member<'_>, input: &Input<'_>) -> Mismatch {
    let theirs = input.member.ty;
    let mut mismatch = Mismatch::new(
        "`{}.{}` is `{}` in Rust, but the shader's input `{}` is `{}`\nuse {}",
        &[
            Ty(owner),
            Text(field.name),
            Ty(field.ty),
            Text(input.member.name),
            Ty(theirs),
            Counterpart(theirs),
        ],
    );
    if let (
        Some((Scalar::U8 | Scalar::I8 | Scalar::U16 | Scalar::I16, len, false)),
        Some((Scalar::F32, their_len, _)),
    ) = (vector(field.ty), vector(theirs))
        && len == their_len
    {
        mismatch.write(", or `Normalized<{}>` to read the integers as fractions", &[Ty(field.ty)]);
    }
    mismatch
}

/// The scalar and length of a type that one attribute can hold, and whether it is normalized.
const fn vector(ty: &Type<'_>) -> Option<(Scalar, usize, bool)> {
    match ty.kind {
        Kind::Scalar(scalar) => Some((scalar, 1, false)),
        Kind::Sequence {
            form,
            element: &Type { kind: Kind::Scalar(scalar), .. },
            len: len @ 1..=4,
            stride,
        } if stride == scalar.bytes() as usize => Some((scalar, len, matches!(form, Form::Normalized))),
        _ => None,
    }
}

/// The `VkFormat` that reads `len` of `ours` as the shader's `theirs`.
const fn format(ours: Scalar, len: usize, normalized: bool, theirs: Scalar) -> Option<i32> {
    use Scalar::*;
    // The UNORM format of each length; SNORM, UINT, SINT and SFLOAT follow at fixed distances.
    let (bytes, shorts) = ([9, 16, 23, 37][len - 1], 70 + 7 * (len as i32 - 1));
    // The UINT format of each length; SINT and SFLOAT follow it.
    let (words, longs) = (98 + 3 * (len as i32 - 1), 110 + 3 * (len as i32 - 1));
    Some(match (ours, normalized, theirs) {
        (U8, true, F16 | F32) => bytes,
        (I8, true, F16 | F32) => bytes + 1,
        (U8, false, U8 | U16 | U32) => bytes + 4,
        (I8, false, I8 | I16 | I32) => bytes + 5,
        (U16, true, F16 | F32) => shorts,
        (I16, true, F16 | F32) => shorts + 1,
        (U16, false, U16 | U32) => shorts + 4,
        (I16, false, I16 | I32) => shorts + 5,
        (F16, false, F16 | F32) => shorts + 6,
        (U32, false, U32) => words,
        (I32, false, I32) => words + 1,
        (F32, false, F32) => words + 2,
        (U64, false, U64) => longs,
        (I64, false, I64) => longs + 1,
        (F64, false, F64) => longs + 2,
        _ => return None,
    })
}

/// The attributes so far, and where the next one goes.
struct Attributes<'o> {
    out: &'o mut [AttributeDesc],
    len: usize,
    location: u32,
    per_instance: bool,
}

impl Attributes<'_> {
    const fn push(&mut self, format: i32, offset: usize, bytes: usize) {
        if self.len < self.out.len() {
            let (location, per_instance) = (self.location, self.per_instance);
            self.out[self.len] =
                AttributeDesc { location, per_instance, format, offset_bytes: offset as u32 };
        }
        self.len += 1;
        self.location += bytes.div_ceil(16) as u32;
    }

    /// Adds an attribute for each vector of `shader`; false if `rust` has another shape.
    const fn add(&mut self, rust: &Type<'_>, offset: usize, shader: &Type<'_>) -> bool {
        if let Kind::Sequence { form: Form::Array | Form::Matrix, element: theirs, len: their_len, .. } =
            shader.kind
        {
            let Kind::Sequence { form: Form::Array | Form::Matrix, element, len, stride } = rust.kind else {
                return false;
            };
            let mut index = 0;
            while index < len && len == their_len && self.add(element, offset + index * stride, theirs) {
                index += 1;
            }
            return index == their_len;
        }
        let (Some((ours, len, normalized)), Some((theirs, their_len, _))) = (vector(rust), vector(shader))
        else {
            return false;
        };
        match format(ours, len, normalized, theirs) {
            Some(format) if len == their_len => self.push(format, offset, len * theirs.bytes() as usize),
            _ => return false,
        }
        true
    }

    /// Feeds each vector of `shader` from the buffer's first byte; false for 64-bit types, which need more.
    const fn add_unread(&mut self, shader: &Type<'_>) -> bool {
        if let Kind::Sequence { form: Form::Array | Form::Matrix, element, len, .. } = shader.kind {
            let mut index = 0;
            while index < len && self.add_unread(element) {
                index += 1;
            }
            return index == len;
        }
        let Some((theirs, ..)) = vector(shader) else { return false };
        let signed = matches!(theirs, Scalar::I8 | Scalar::I16 | Scalar::I32);
        let float = matches!(theirs, Scalar::F16 | Scalar::F32);
        let Some(format) = format(if signed { Scalar::I8 } else { Scalar::U8 }, 1, float, theirs) else {
            return false;
        };
        self.push(format, 0, 1);
        true
    }
}
