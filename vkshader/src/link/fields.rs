//! What a struct's fields, or a list of arguments, say about the things they bind.

/// A field, as far as names go.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its Rust name, without `r#`.
    pub name: String,
    /// What it supplies.
    pub role: Role,
    /// What overrides its name.
    pub selector: Option<Selector>,
}

/// What a field supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A buffer, image or sampler, or an array of them.
    Resource,
    /// A uniform block, by value.
    Uniform,
    /// A push block or one member of it.
    Push,
    /// A specialization constant.
    Spec,
}

/// What a field binds, said outright.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Selector {
    Name(String),
    Binding {
        set: u32,
        binding: u32,
    },
    Id(u32),
    /// The block at this index of [`Program::pushes`](super::Program::pushes), with the others of its name that agree with it.
    Push(usize),
}
