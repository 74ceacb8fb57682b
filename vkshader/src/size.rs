//! Numbers that specialization constants may change.

/// A length, a local size or a byte count.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    /// The same under every specialization.
    Fixed(u32),
    /// The value of the last node. Each node refers only to earlier ones, by index.
    Spec(Vec<Node>),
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
    /// too large or undefined.
    pub fn resolve(&self, spec: impl Fn(u32) -> Option<u64>) -> Option<u32> {
        let nodes = match self {
            Self::Fixed(size) => return Some(*size),
            Self::Spec(nodes) => nodes,
        };
        let mut values: Vec<Option<i128>> = Vec::with_capacity(nodes.len());
        for node in nodes {
            values.push(node.evaluate(|index| *values.get(index as usize)?, &spec));
        }
        values.pop()??.try_into().ok()
    }
}

impl Node {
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
