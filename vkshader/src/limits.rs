//! The most that a shader may hold. Anything larger is refused with [`Error::Limit`](crate::Error::Limit).

/// Bytes of GLSL, includes counted.
pub const SOURCE_BYTES: usize = 16 << 20;
/// Bytes of SPIR-V.
pub const SPIRV_BYTES: usize = 64 << 20;
/// Includes within includes.
pub const INCLUDE_DEPTH: usize = 64;
/// Structs and arrays within one another.
pub const TYPE_DEPTH: usize = 64;
/// Operations within one another in an expression of specialization constants.
pub const EXPRESSION_DEPTH: usize = 64;
/// Members, locations and expression steps in one interface, with a struct counted at each use.
pub const INTERFACE_PARTS: usize = 250_000;
/// Ids in one module, which is SPIR-V's own limit.
pub const IDS: usize = 4_194_303;

pub fn check(what: &'static str, amount: usize, limit: usize) -> crate::Result<()> {
    if amount > limit { Err(crate::Error::Limit { what, limit }) } else { Ok(()) }
}
