//! SPIR-V at the level of words. Only the instructions that shape an interface are known, so a module
//! with newer ones still reads.

mod alias;
pub(crate) mod codes;
mod module;

pub(crate) use alias::mark_aliased;
pub(crate) use module::{Entry, Module, Variable};

use crate::{Error, Result, limits};

pub(crate) type Id = u32;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

pub(crate) fn invalid(reason: impl Into<String>) -> Error {
    Error::InvalidSpirv { reason: reason.into() }
}

/// The words of a module of either endianness. There is at least a header.
pub(crate) fn to_words(bytes: &[u8]) -> Result<Vec<u32>> {
    limits::check("bytes of SPIR-V", bytes.len(), limits::SPIRV_BYTES)?;
    let (chunks, rest) = bytes.as_chunks();
    let decode = match chunks.first() {
        Some(first) if *first == MAGIC.to_le_bytes() => u32::from_le_bytes,
        Some(first) if *first == MAGIC.to_be_bytes() => u32::from_be_bytes,
        _ => return Err(invalid("it does not start with SPIR-V's magic number")),
    };
    if !rest.is_empty() || chunks.len() < HEADER_WORDS {
        return Err(invalid(format!("it is truncated, at {} bytes", bytes.len())));
    }
    Ok(chunks.iter().map(|chunk| decode(*chunk)).collect())
}

pub(crate) fn is_little_endian(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes())
}

pub(crate) fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

/// A literal string, and the operands after it.
pub(crate) fn string(words: &[u32]) -> Result<(String, &[u32])> {
    let last = words.iter().position(|word| word >> 24 == 0).ok_or_else(|| invalid("a string has no end"))?;
    let bytes = to_bytes(&words[..=last]);
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    Ok((String::from_utf8_lossy(text).into_owned(), &words[last + 1..]))
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction<'a> {
    pub op: u16,
    pub operands: &'a [u32],
}

impl<'a> Instruction<'a> {
    pub fn at(self, index: usize) -> Result<u32> {
        if index < self.operands.len() { Ok(self.operands[index]) } else { Err(self.malformed()) }
    }

    pub fn from(self, index: usize) -> &'a [u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    pub fn malformed(self) -> Error {
        invalid(format!("an instruction with opcode {} is malformed or out of place", self.op))
    }
}

/// Splits the words of [`to_words`] after their header.
fn instructions(words: &[u32]) -> Result<Vec<Instruction<'_>>> {
    let (mut all, mut at) = (Vec::new(), HEADER_WORDS);
    while at < words.len() {
        let end = at + (words[at] >> 16) as usize;
        if end == at || end > words.len() {
            return Err(invalid(format!("it is truncated or corrupt, at byte {}", at * 4)));
        }
        all.push(Instruction { op: words[at] as u16, operands: &words[at + 1..end] });
        at = end;
    }
    Ok(all)
}
