//! Numbers that specialization constants may change.

use crate::List;

/// A length, a local size or a byte count.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    /// The same under every specialization.
    Fixed(u32),
    /// The value of the last node. Each node refers only to earlier ones, by index.
    Spec(List<Node>),
}

/// One step of a [`Size`]. Values are whole numbers (`i128`); false and true are 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Node {
    Constant(i64),
    /// The bits of the constant with this `constant_id`, zero-extended, or else `default`.
    Spec {
        id: u32,
        default: u64,
    },
    /// The low `bits` of a node, sign-extended when `signed`.
    Wrap {
        node: u32,
        bits: u32,
        signed: bool,
    },
    Binary(Operator, u32, u32),
    /// The second node if the first is not zero, or else the third. Only the chosen one need be defined.
    Select(u32, u32, u32),
}

/// An operation on two `i128`, as Rust's `checked_*` methods do it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    Equal,
    Less,
}

impl Size {
    /// The number when nothing is specialized.
    pub fn default_value(&self) -> Option<u32> {
        self.resolve(|_| None)
    }

    /// The number, given the bits of the constants that are set, by id. `None` when it is negative,
    /// too large or undefined. An expression allocates, so resolve it once for each pipeline.
    pub fn resolve(&self, spec: impl Fn(u32) -> Option<u64>) -> Option<u32> {
        let nodes = match self {
            Self::Fixed(size) => return Some(*size),
            Self::Spec(nodes) => nodes,
        };
        let mut values: Vec<Option<i128>> = Vec::with_capacity(nodes.len());
        for node in nodes.iter() {
            values.push(node.evaluate(|index| *values.get(index as usize)?, &spec));
        }
        values.pop()??.try_into().ok()
    }

    /// The larger of two sizes, under any specialization.
    #[must_use]
    pub fn max(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Fixed(ours), Self::Fixed(theirs)) => return Self::Fixed(*ours.max(theirs)),
            _ if self == other => return self.clone(),
            _ => {}
        }
        let mut nodes = Vec::new();
        let (ours, theirs) = (self.append_to(&mut nodes), other.append_to(&mut nodes));
        let is_less = theirs + 1;
        nodes.extend([Node::Binary(Operator::Less, ours, theirs), Node::Select(is_less, theirs, ours)]);
        Self::Spec(nodes.into())
    }

    /// Makes it part of a larger expression, and returns the index of its value there.
    pub fn append_to(&self, nodes: &mut Vec<Node>) -> u32 {
        let base = nodes.len() as u32;
        match self {
            Self::Fixed(value) => nodes.push(Node::Constant((*value).into())),
            Self::Spec(own) => nodes.extend(own.iter().map(|node| node.moved_by(base))),
        }
        nodes.len() as u32 - 1
    }
}

impl Node {
    fn moved_by(self, base: u32) -> Self {
        match self {
            Self::Constant(_) | Self::Spec { .. } => self,
            Self::Wrap { node, bits, signed } => Self::Wrap { node: base + node, bits, signed },
            Self::Binary(operator, left, right) => Self::Binary(operator, base + left, base + right),
            Self::Select(condition, yes, no) => Self::Select(base + condition, base + yes, base + no),
        }
    }

    fn evaluate(self, at: impl Fn(u32) -> Option<i128>, spec: impl Fn(u32) -> Option<u64>) -> Option<i128> {
        match self {
            Self::Constant(value) => Some(value.into()),
            Self::Spec { id, default } => Some(spec(id).unwrap_or(default).into()),
            Self::Wrap { node, bits, signed } => {
                let spare = 128u32.checked_sub(bits)?;
                let high = at(node)?.checked_shl(spare)?;
                Some(if signed { high >> spare } else { (high as u128 >> spare) as i128 })
            }
            Self::Binary(operator, left, right) => operator.apply(at(left)?, at(right)?),
            Self::Select(condition, yes, no) => at(if at(condition)? != 0 { yes } else { no }),
        }
    }
}

impl Operator {
    fn apply(self, left: i128, right: i128) -> Option<i128> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Sub => left.checked_sub(right),
            Self::Mul => left.checked_mul(right),
            Self::Div => left.checked_div(right),
            Self::Rem => left.checked_rem(right),
            Self::Shl => left.checked_shl(right.try_into().ok()?),
            Self::Shr => left.checked_shr(right.try_into().ok()?),
            Self::And => Some(left & right),
            Self::Or => Some(left | right),
            Self::Xor => Some(left ^ right),
            Self::Equal => Some((left == right).into()),
            Self::Less => Some((left < right).into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 12 over a signed constant whose default is 2.
    fn quotient() -> Size {
        let (spec, signed) =
            (Node::Spec { id: 7, default: 2 }, Node::Wrap { node: 0, bits: 32, signed: true });
        Size::Spec(vec![spec, signed, Node::Constant(12), Node::Binary(Operator::Div, 2, 1)].into())
    }

    fn given(size: &Size, value: i32) -> Option<u32> {
        size.resolve(|id| (id == 7).then_some(value.cast_unsigned().into()))
    }

    #[test]
    fn a_signed_quotient_is_undefined_for_zero_and_when_negative() {
        assert_eq!(quotient().default_value(), Some(6));
        assert_eq!([4, 0, -4].map(|value| given(&quotient(), value)), [Some(3), None, None]);
    }

    #[test]
    fn the_larger_size_follows_specialization() {
        let larger = Size::Fixed(6).max(&quotient());
        assert_eq!([1, 4].map(|value| given(&larger, value)), [Some(12), Some(6)]);
    }
}
