//! Random GLSL types, and their layout by the specification's rules rather than by reflection.

use std::fmt::Write;

/// SplitMix64, so that a seed gives the same blocks everywhere and always.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Scalar {
    pub rust: &'static str,
    pub glsl: &'static str,
    /// What goes in front of `vec` and `mat`.
    pub prefix: &'static str,
    pub bytes: usize,
}

const fn scalar(rust: &'static str, glsl: &'static str, prefix: &'static str, bytes: usize) -> Scalar {
    Scalar { rust, glsl, prefix, bytes }
}

pub const BOOL: Scalar = scalar("bool", "bool", "b", 4);
pub const FLOAT: Scalar = scalar("f32", "float", "", 4);
pub const INT: Scalar = scalar("i32", "int", "i", 4);
const HALF: Scalar = scalar("f16", "float16_t", "f16", 2);
const DOUBLE: Scalar = scalar("f64", "double", "d", 8);
const OTHERS: [Scalar; 7] = [
    scalar("u32", "uint", "u", 4),
    scalar("u8", "uint8_t", "u8", 1),
    scalar("i8", "int8_t", "i8", 1),
    scalar("u16", "uint16_t", "u16", 2),
    scalar("i16", "int16_t", "i16", 2),
    scalar("u64", "uint64_t", "u64", 8),
    scalar("i64", "int64_t", "i64", 8),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    Std140,
    Std430,
    Scalar,
}

#[derive(Clone)]
pub enum Ty {
    Scalar(Scalar),
    Vector(Scalar, usize),
    Matrix {
        scalar: Scalar,
        columns: usize,
        rows: usize,
        row_major: bool,
    },
    Array(Box<Ty>, usize),
    /// A name, and named members.
    Struct(String, Vec<(String, Ty)>),
}

/// Makes the types of one block.
pub struct Maker<'a> {
    pub random: &'a mut Random,
    pub structs: usize,
}

impl Maker<'_> {
    /// GLSL allows `row_major` only on a block's own members, so it is chosen there and handed down.
    pub fn structure(&mut self, depth: usize, row_major: Option<bool>) -> Ty {
        self.structs += 1;
        let name = format!("S{}", self.structs);
        let members = (0..2 + self.random.below(if depth == 0 { 5 } else { 2 })).map(|index| {
            let row_major = row_major.unwrap_or_else(|| self.random.below(3) == 0);
            (format!("m{index}"), self.ty(depth + 1, row_major))
        });
        Ty::Struct(name, members.collect())
    }

    fn ty(&mut self, depth: usize, row_major: bool) -> Ty {
        let other = self.random.pick(&OTHERS);
        let scalar = self.random.pick(&[FLOAT, FLOAT, FLOAT, INT, BOOL, HALF, DOUBLE, other, other, other]);
        let [columns, rows] = [(); 2].map(|()| 2 + self.random.below(3));
        match self.random.below(if depth < 3 { 10 } else { 7 }) {
            0..=2 => Ty::Scalar(scalar),
            3..=5 => Ty::Vector(scalar, rows),
            6 => Ty::Matrix {
                scalar: self.random.pick(&[FLOAT, FLOAT, HALF, DOUBLE]),
                columns,
                rows,
                row_major,
            },
            7 | 8 => Ty::Array(Box::new(self.ty(depth + 1, row_major)), rows - 1),
            _ => self.structure(depth, Some(row_major)),
        }
    }
}

impl Ty {
    /// A matrix as the array of vectors that it is in memory.
    pub fn stored(&self) -> Ty {
        match *self {
            Ty::Matrix { scalar, columns, rows, row_major } => {
                let (len, count) = if row_major { (columns, rows) } else { (rows, columns) };
                Ty::Array(Box::new(Ty::Vector(scalar, len)), count)
            }
            _ => self.clone(),
        }
    }

    fn align(&self, rules: Rules) -> usize {
        let extended = |align: usize| if rules == Rules::Std140 { align.max(16) } else { align };
        match self {
            Ty::Vector(scalar, len) if rules != Rules::Scalar => scalar.bytes * len.next_power_of_two(),
            Ty::Scalar(scalar) | Ty::Vector(scalar, _) => scalar.bytes,
            Ty::Matrix { .. } => self.stored().align(rules),
            Ty::Array(element, _) => extended(element.align(rules)),
            Ty::Struct(_, members) => extended(members.iter().map(|(_, ty)| ty.align(rules)).max().unwrap()),
        }
    }

    /// The bytes before the next member may start. Scalar layout leaves out the last padding.
    pub fn size(&self, rules: Rules) -> usize {
        match self {
            Ty::Scalar(scalar) => scalar.bytes,
            Ty::Vector(scalar, len) => scalar.bytes * len,
            Ty::Matrix { .. } => self.stored().size(rules),
            Ty::Array(element, len) if rules == Rules::Scalar => {
                self.stride(rules) * (len - 1) + element.size(rules)
            }
            Ty::Array(_, len) => self.stride(rules) * len,
            Ty::Struct(_, members) => {
                let end = self.offsets(rules).last().unwrap() + members.last().unwrap().1.size(rules);
                if rules == Rules::Scalar { end } else { end.next_multiple_of(self.align(rules)) }
            }
        }
    }

    pub fn stride(&self, rules: Rules) -> usize {
        let Ty::Array(element, _) = self else { panic!("only an array has a stride") };
        element.size(rules).next_multiple_of(self.align(rules))
    }

    pub fn offsets(&self, rules: Rules) -> Vec<usize> {
        let Ty::Struct(_, members) = self else { panic!("only a struct has offsets") };
        let mut end = 0usize;
        let place = |(_, ty): &(String, Ty)| {
            let offset = end.next_multiple_of(ty.align(rules));
            end = offset + ty.size(rules);
            offset
        };
        members.iter().map(place).collect()
    }

    pub fn any(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self)
            || match self {
                Ty::Array(element, _) => element.any(test),
                Ty::Struct(_, members) => members.iter().any(|(_, ty)| ty.any(test)),
                _ => false,
            }
    }

    /// The declaration of a member called `name`. The structs that it needs are added to `structs`.
    pub fn declare(&self, name: &str, structs: &mut String) -> String {
        match self {
            Ty::Scalar(scalar) => format!("{} {name};", scalar.glsl),
            Ty::Vector(scalar, len) => format!("{}vec{len} {name};", scalar.prefix),
            Ty::Matrix { scalar, columns, rows, .. } => {
                format!("{}mat{columns}x{rows} {name};", scalar.prefix)
            }
            Ty::Array(element, len) => element.declare(&format!("{name}[{len}]"), structs),
            Ty::Struct(own, members) => {
                let body: String = members.iter().map(|(name, ty)| ty.declare(name, structs)).collect();
                writeln!(structs, "struct {own} {{ {body} }};").unwrap();
                format!("{own} {name};")
            }
        }
    }
}

/// A value of a [`Ty`]: a small whole number, or parts. A matrix is its columns.
pub enum Value {
    Number(usize),
    Parts(Vec<Value>),
}

impl Value {
    /// Makes a value of `ty`, and notes each of its scalars with the GLSL expression that reads it.
    pub fn random(ty: &Ty, path: &str, random: &mut Random, scalars: &mut Vec<(String, usize)>) -> Self {
        let mut repeat = |ty: &Ty, len: usize| {
            Self::Parts(
                (0..len)
                    .map(|index| Self::random(ty, &format!("{path}[{index}]"), random, scalars))
                    .collect(),
            )
        };
        match *ty {
            Ty::Vector(scalar, len) => repeat(&Ty::Scalar(scalar), len),
            Ty::Matrix { scalar, columns, rows, .. } => repeat(&Ty::Vector(scalar, rows), columns),
            Ty::Array(ref element, len) => repeat(element, len),
            Ty::Struct(_, ref members) => {
                let member =
                    |(name, ty): &(String, Ty)| Self::random(ty, &format!("{path}.{name}"), random, scalars);
                Self::Parts(members.iter().map(member).collect())
            }
            Ty::Scalar(scalar) => {
                let number = if scalar == BOOL { random.below(2) } else { 1 + random.below(127) };
                scalars.push((path.into(), number));
                Self::Number(number)
            }
        }
    }

    pub fn parts(&self) -> &[Value] {
        if let Self::Parts(parts) = self { parts } else { &[] }
    }

    pub fn transposed(&self) -> Self {
        let entry = |column: &Value, row: usize| match column.parts()[row] {
            Self::Number(number) => Self::Number(number),
            Self::Parts(_) => panic!("a matrix holds numbers"),
        };
        let row = |row| Self::Parts(self.parts().iter().map(|column| entry(column, row)).collect());
        Self::Parts((0..self.parts()[0].parts().len()).map(row).collect())
    }
}
