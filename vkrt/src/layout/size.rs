//! Numbers that specialization constants may change, and their evaluation.

use super::List;

/// A number that may depend on specialization constants.
#[derive(Clone, Debug)]
pub enum Size {
    /// The same under every specialization.
    Fixed(u32),
    /// The value of the last node. Each node refers only to earlier ones, by index.
    Spec(List<Node>),
}

/// One step of a [`Size`]. Values are whole numbers; false and true are 0 and 1.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Node {
    Constant(i128),
    /// The bits of this entry of [`ProgramDesc::specs`](super::ProgramDesc::specs).
    Spec(usize),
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

/// An operation on two nodes.
#[derive(Clone, Copy, Debug)]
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
    /// The number, given the bits of each of [`ProgramDesc::specs`](super::ProgramDesc::specs);
    /// `None` when the values make it negative, too large or undefined. An expression allocates,
    /// so resolve once for each pipeline.
    pub fn resolve(&self, specs: &[u64]) -> Option<u32> {
        let nodes = match self {
            Self::Fixed(size) => return Some(*size),
            Self::Spec(nodes) => nodes,
        };
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes.iter() {
            values.push(node.evaluate(&values, specs));
        }
        values.pop()??.try_into().ok()
    }
}

impl Node {
    fn evaluate(self, earlier: &[Option<i128>], specs: &[u64]) -> Option<i128> {
        let at = |index: u32| *earlier.get(index as usize)?;
        match self {
            Self::Constant(value) => Some(value),
            Self::Spec(index) => specs.get(index).map(|&bits| bits.into()),
            Self::Wrap { node, bits, signed } => {
                let spare = i128::BITS.checked_sub(bits)?;
                let high = at(node)?.checked_shl(spare)?;
                Some(if signed { high >> spare } else { (high.cast_unsigned() >> spare).cast_signed() })
            }
            Self::Select(condition, yes, no) => at(if at(condition)? == 0 { no } else { yes }),
            Self::Binary(operator, left, right) => {
                let (left, right) = (at(left)?, at(right)?);
                match operator {
                    Operator::Add => left.checked_add(right),
                    Operator::Sub => left.checked_sub(right),
                    Operator::Mul => left.checked_mul(right),
                    Operator::Div => left.checked_div(right),
                    Operator::Rem => left.checked_rem(right),
                    Operator::Shl => left.checked_shl(right.try_into().ok()?),
                    Operator::Shr => left.checked_shr(right.try_into().ok()?),
                    Operator::And => Some(left & right),
                    Operator::Or => Some(left | right),
                    Operator::Xor => Some(left ^ right),
                    Operator::Equal => Some((left == right).into()),
                    Operator::Less => Some((left < right).into()),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signed_quotient_is_undefined_for_zero_and_when_negative() {
        let signed = Node::Wrap { node: 0, bits: 32, signed: true };
        let nodes = vec![Node::Spec(0), signed, Node::Constant(12), Node::Binary(Operator::Div, 2, 1)];
        let size = Size::Spec(nodes.into());
        assert_eq!(size.resolve(&[4]), Some(3));
        assert_eq!(size.resolve(&[0]), None);
        assert_eq!(size.resolve(&[(-4i32).cast_unsigned().into()]), None);
    }
}
