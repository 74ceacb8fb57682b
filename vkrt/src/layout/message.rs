//! Error text that a `const fn` can build.

use super::{Form, Kind, ResourceType, Scalar, Type};
use Arg::*;

const CAPACITY: usize = 640;

/// Why a Rust type does not fit a shader: both sides, and the fix.
#[derive(Clone, Copy)]
pub struct Mismatch {
    bytes: [u8; CAPACITY],
    len: usize,
    /// Whether the fault is in a raster's instance type, rather than its vertex type.
    pub(super) in_instance: bool,
}

/// The way from a field to one of its parts.
#[derive(Clone, Copy)]
pub(super) struct Path<'a> {
    pub parent: Option<&'a Path<'a>>,
    /// A member's name, or empty for the elements of an array.
    pub name: &'a str,
}

/// What fills a `{}` in a message.
#[derive(Clone, Copy)]
pub(super) enum Arg<'a> {
    Text(&'a str),
    Number(usize),
    At(&'a Path<'a>),
    Ty(&'a Type<'a>),
    /// A Rust type that has the shape of this type of the shader's, with its quotes.
    Counterpart(&'a Type<'a>),
    Resource(&'a ResourceType<'a>),
}

impl Mismatch {
    pub(super) const fn new(template: &str, args: &[Arg<'_>]) -> Self {
        let mut message = Self { bytes: [0; CAPACITY], len: 0, in_instance: false };
        message.write(template, args);
        message
    }

    /// The message.
    pub const fn as_str(&self) -> &str {
        let mut len = self.len;
        loop {
            // Only a message cut at its capacity can end inside a character.
            match str::from_utf8(self.bytes.split_at(len).0) {
                Ok(text) => return text,
                Err(error) => len = error.valid_up_to(),
            }
        }
    }

    pub(super) const fn write(&mut self, template: &str, mut args: &[Arg<'_>]) {
        let mut rest = template.as_bytes();
        loop {
            match (rest, args) {
                ([b'{', b'}', tail @ ..], [arg, others @ ..]) => {
                    self.arg(*arg);
                    (rest, args) = (tail, others);
                }
                ([byte, tail @ ..], _) => {
                    self.byte(*byte);
                    rest = tail;
                }
                ([], _) => return,
            }
        }
    }

    const fn counterpart(&mut self, ty: &Type<'_>) {
        match ty.kind {
            Kind::Scalar(scalar) => self.write(scalar.rust_name(), &[]),
            Kind::Sequence { form, element, len, .. } => match (form, element.kind) {
                (Form::Vector, Kind::Scalar(Scalar::F32)) => self.write("Vec{}", &[Number(len)]),
                (Form::Vector, Kind::Scalar(Scalar::I32)) => self.write("IVec{}", &[Number(len)]),
                (Form::Vector, Kind::Scalar(Scalar::U32)) => self.write("UVec{}", &[Number(len)]),
                (
                    Form::Matrix | Form::RowMajor,
                    Kind::Sequence {
                        element: Type { kind: Kind::Scalar(Scalar::F32), .. }, len: rows, ..
                    },
                ) if rows == len => self.write("Mat{}", &[Number(len)]),
                _ => {
                    self.byte(b'[');
                    self.counterpart(element);
                    self.write("; {}]", &[Number(len)]);
                }
            },
            Kind::Reference(_) => self.write("Ptr<_>` or `Address<_>", &[]),
            _ => self.write(ty.name, &[]),
        }
    }

    const fn byte(&mut self, byte: u8) {
        if self.len < CAPACITY {
            self.bytes[self.len] = byte;
            self.len += 1;
        }
    }

    const fn arg(&mut self, arg: Arg<'_>) {
        match arg {
            Text(text) | At(&Path { parent: None, name: text }) => self.write(text, &[]),
            Number(number) => {
                if number >= 10 {
                    self.arg(Number(number / 10));
                }
                self.byte(b'0' + (number % 10) as u8);
            }
            At(&Path { parent: Some(parent), name }) if name.is_empty() => self.write("{}[_]", &[At(parent)]),
            At(&Path { parent: Some(parent), name }) => self.write("{}.{}", &[At(parent), Text(name)]),
            Ty(&Type { name, kind: Kind::Sequence { form, element, len, .. }, .. }) if name.is_empty() => {
                let template =
                    if matches!(form, Form::Normalized) { "Normalized<[{}; {}]>" } else { "[{}; {}]" };
                self.write(template, &[Ty(element), Number(len)]);
            }
            Ty(&Type { name, kind: Kind::Pointer { element, .. }, .. }) => {
                self.write("{}<{}>", &[Text(name), Ty(element)]);
            }
            Ty(ty) => self.write(ty.name, &[]),
            Counterpart(ty) => {
                self.byte(b'`');
                self.counterpart(ty);
                self.byte(b'`');
                if let Kind::Struct(_) = ty.kind {
                    self.write(", a struct with the same members", &[]);
                }
            }
            Resource(resource) => self.resource(resource),
        }
    }

    const fn resource(&mut self, resource: &ResourceType<'_>) {
        match *resource {
            ResourceType::Buffer { element, header: Type { size: 0, .. } } => {
                self.write("Buffer<{}>", &[Ty(element)])
            }
            ResourceType::Buffer { element, header } => {
                self.write("Buffer<{}, {}>", &[Ty(element), Ty(header)])
            }
            ResourceType::TexelBuffer { format } => self.write("TexelBuffer<{}>", &[Text(format.name)]),
            ResourceType::Image { shape, format } => {
                self.write("{}<{}>", &[Text(shape.rust_name()), Text(format.name)]);
            }
            ResourceType::Sampled { shape, format } => {
                self.write("Sampled<{}<{}>>", &[Text(shape.rust_name()), Text(format.name)]);
            }
            ResourceType::Sampler => self.write("Sampler", &[]),
            ResourceType::Raw => self.write("RawBinding", &[]),
            ResourceType::Array { element, len: None } => self.write("Vec<{}>", &[Resource(element)]),
            ResourceType::Array { element, len: Some(len) } => {
                self.write("[{}; {}]", &[Resource(element), Number(len as usize)]);
            }
        }
    }
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.as_str())
    }
}

impl std::fmt::Debug for Mismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.as_str().fmt(f)
    }
}
