//! A named value with its type erased: what a struct's field is to the attributes.

use crate::command::{Bind, Binder};
use crate::error::Result;
use crate::layout::{ResourceType, Scalar, Spec, Type, Value};
use vkshader::link::{Field, Role, Selector};

/// One argument of a dispatch or draw. Its name is matched as the name of a struct's field is.
#[derive(Clone, Copy)]
#[must_use]
pub struct Arg<'a> {
    pub(super) name: &'a str,
    place: Place<'a>,
    pub(super) ty: ArgType,
    pub(super) content: Content<'a>,
}

/// What an argument binds, where its name does not say.
#[derive(Clone, Copy, PartialEq)]
enum Place<'a> {
    ByName,
    Name(&'a str),
    Binding(u32, u32),
    Id(u32),
    PushBlock(usize),
}

#[derive(Clone, Copy)]
pub(super) enum ArgType {
    Resource(&'static ResourceType<'static>),
    Uniform(&'static Type<'static>),
    Push(&'static Type<'static>),
    Spec(Scalar),
}

/// Always of the type that the argument's [`ArgType`] describes.
#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    Resource(&'a dyn AnyResource),
    Value(&'a dyn AnyValue),
    Bits(u64),
}

pub(super) trait AnyResource {
    fn count(&self) -> usize;
    fn bind(&self, binder: &mut Binder<'_>, index: usize) -> Result<()>;
}

impl<R: Bind> AnyResource for R {
    fn count(&self) -> usize {
        Bind::count(self)
    }

    fn bind(&self, binder: &mut Binder<'_>, index: usize) -> Result<()> {
        binder.resource(index, self)
    }
}

pub(super) trait AnyValue {}

impl<T> AnyValue for T {}

impl<'a> Arg<'a> {
    #[inline]
    fn new(name: &'a str, ty: ArgType, content: Content<'a>) -> Self {
        Self { name, place: Place::ByName, ty, content }
    }

    /// A buffer, image or sampler, or an array or `Vec` of them.
    #[inline]
    pub fn resource<R: Bind>(name: &'a str, resource: &'a R) -> Self {
        Self::new(name, ArgType::Resource(const { &R::TYPE }), Content::Resource(resource))
    }

    /// A uniform block, by value.
    #[inline]
    pub fn uniform<T: Value>(name: &'a str, value: &'a T) -> Self {
        Self::new(name, ArgType::Uniform(const { &T::TYPE }), Content::Value(value))
    }

    /// The push block, or one member of it.
    #[inline]
    pub fn push<T: Value>(name: &'a str, value: &'a T) -> Self {
        Self::new(name, ArgType::Push(const { &T::TYPE }), Content::Value(value))
    }

    /// A specialization constant: a `bool`, an integer or a float.
    #[inline]
    pub fn spec<T: Spec>(name: &'a str, value: T) -> Self {
        spec_arg(name, T::SCALAR, value.bits())
    }

    /// Binds a resource or a uniform block by number, as stripped SPIR-V needs.
    #[inline]
    pub fn binding(self, set: u32, binding: u32) -> Self {
        Self { place: Place::Binding(set, binding), ..self }
    }

    /// Sets the specialization constant with this `constant_id`.
    #[inline]
    pub fn id(self, id: u32) -> Self {
        Self { place: Place::Id(id), ..self }
    }

    /// Binds what is spelled just so, where names differ only in case or underscores.
    #[inline]
    pub fn glsl_name(self, name: &'a str) -> Self {
        Self { place: Place::Name(name), ..self }
    }

    #[inline]
    fn role(&self) -> Role {
        match self.ty {
            ArgType::Resource(_) => Role::Resource,
            ArgType::Uniform(_) => Role::Uniform,
            ArgType::Push(_) => Role::Push,
            ArgType::Spec(_) => Role::Spec,
        }
    }

    pub(super) fn field(&self) -> Field {
        let selector = match self.place {
            Place::ByName => None,
            Place::Name(name) => Some(Selector::Name(name.into())),
            Place::Binding(set, binding) => Some(Selector::Binding { set, binding }),
            Place::Id(id) => Some(Selector::Id(id)),
            Place::PushBlock(index) => Some(Selector::Push(index)),
        };
        Field { name: self.name.into(), role: self.role(), selector }
    }

    /// Whether [`field`](Self::field) would equal `field`.
    #[inline]
    pub(super) fn is(&self, field: &Field) -> bool {
        let place = match field.selector {
            None => Place::ByName,
            Some(Selector::Name(ref name)) => Place::Name(name),
            Some(Selector::Binding { set, binding }) => Place::Binding(set, binding),
            Some(Selector::Id(id)) => Place::Id(id),
            Some(Selector::Push(index)) => Place::PushBlock(index),
        };
        self.name == field.name && self.role() == field.role && self.place == place
    }
}

// The attributes make arguments through these, which take the descriptions that the fields' checks use.

/// # Safety
/// `ty` describes `T`.
#[inline]
pub unsafe fn uniform_arg<'a, T>(name: &'a str, value: &'a T, ty: &'static Type<'static>) -> Arg<'a> {
    Arg::new(name, ArgType::Uniform(ty), Content::Value(value))
}

/// # Safety
/// `ty` describes `T`.
#[inline]
pub unsafe fn push_arg<'a, T>(name: &'a str, value: &'a T, ty: &'static Type<'static>) -> Arg<'a> {
    Arg::new(name, ArgType::Push(ty), Content::Value(value))
}

/// A specialization constant, by its bits.
#[inline]
pub fn spec_arg(name: &str, scalar: Scalar, bits: u64) -> Arg<'_> {
    Arg::new(name, ArgType::Spec(scalar), Content::Bits(bits))
}

/// Binds the push block of the `index`th stage that has one.
#[inline]
pub fn at_push_block(arg: Arg<'_>, index: usize) -> Arg<'_> {
    Arg { place: Place::PushBlock(index), ..arg }
}

/// Descriptions go by their address. One type can have several, which only costs another check.
impl PartialEq for ArgType {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Resource(a), Self::Resource(b)) => std::ptr::eq(a, b),
            (Self::Uniform(a), Self::Uniform(b)) | (Self::Push(a), Self::Push(b)) => std::ptr::eq(a, b),
            (Self::Spec(a), Self::Spec(b)) => a == b,
            _ => false,
        }
    }
}

impl std::fmt::Debug for Arg<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Arg").field(&self.name).field(&self.role()).finish()
    }
}
