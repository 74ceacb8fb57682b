//! The state of choosing Rust types for one shader's data. The checker goes over the result like any
//! other struct.

use super::items::Item;
use super::names::Names;
use super::padded::{Placed, Room};
use super::rust::Rust;
use proc_macro2::Ident;
use std::collections::HashMap;
use vkshader::link::POINTER_DEPTH;
use vkshader::{Scalar, Struct, Type};

/// A member that no Rust type can lay out, because the next one starts inside its last element.
pub struct Overlap(pub String);

pub struct Generator<'a> {
    pointees: &'a [Type],
    /// The attribute's `types(..)`.
    pub replaced: &'a [(Ident, syn::Type)],
    /// Which of `replaced` have been met.
    pub met: Vec<bool>,
    pub items: Vec<Item>,
    pub names: Names,
    /// The layouts that each struct has been given.
    pub padded: HashMap<Struct, Vec<Placed>>,
    /// The structs that are written member by member.
    pub loose: HashMap<Struct, Rust>,
    /// The pointees being followed, outermost first.
    trail: Vec<usize>,
}

impl<'a> Generator<'a> {
    pub fn new(pointees: &'a [Type], replaced: &'a [(Ident, syn::Type)]) -> Self {
        Self {
            pointees,
            replaced,
            met: vec![false; replaced.len()],
            items: Vec::new(),
            names: Names::default(),
            padded: HashMap::new(),
            loose: HashMap::new(),
            trail: Vec::new(),
        }
    }

    /// The user's type for a struct, if there is one.
    pub fn replacement(&mut self, structure: &Struct) -> Option<Rust> {
        let index = self.replaced.iter().position(|(name, _)| *name == structure.name)?;
        self.met[index] = true;
        Some(Rust::User(Box::new(self.replaced[index].1.clone())))
    }

    /// A `Ptr` or an `Address` to the pointee at `index`.
    pub fn pointer(&mut self, wrapper: &'static str, index: usize) -> Result<Rust, Overlap> {
        // An array of pointers to itself would be an endless type; the checker stops at this depth.
        if self.trail.iter().filter(|&&other| other == index).count() > POINTER_DEPTH as usize {
            return Ok(Rust::Vkrt(wrapper, vec![Rust::Scalar(Scalar::U64)]));
        }
        self.trail.push(index);
        let arguments = match &self.pointees[index] {
            Type::Struct(block) => self.contents(block),
            other => self.place(other, Room::ANY).map(|placed| vec![placed.ty]),
        };
        self.trail.pop();
        Ok(Rust::Vkrt(wrapper, arguments?))
    }
}
