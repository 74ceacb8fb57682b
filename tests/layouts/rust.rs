//! The Rust that a user would write for a block, and the mistakes one step away from it.

use crate::model::{BOOL, FLOAT, INT, Rules, Scalar, Ty, Value};

/// A Rust type, in enough detail to write a value of it or to get it slightly wrong.
#[derive(Clone)]
pub enum Rust {
    Scalar(&'static str),
    Array(Box<Rust>, usize),
    /// A square glam matrix or a glam vector, by its name without the length.
    Glam(&'static str, usize),
    Padded(Box<Rust>, usize),
    RowMajor(Box<Rust>),
    Struct(String, Vec<Field>),
}

#[derive(Clone)]
pub struct Field {
    name: String,
    ty: Rust,
    pad_after: usize,
}

fn array(element: Rust, len: usize) -> Rust {
    Rust::Array(Box::new(element), len)
}

impl Rust {
    /// The type of a `#[push]` or `#[uniform]` value, which knows nothing of the layout.
    pub fn by_value(ty: &Ty) -> Self {
        match *ty {
            Ty::Scalar(scalar) => Self::Scalar(scalar.rust),
            Ty::Vector(FLOAT, len) => Self::Glam("Vec", len),
            Ty::Vector(scalar, len) => array(Self::Scalar(scalar.rust), len),
            Ty::Matrix { scalar: FLOAT, columns, rows, .. } if columns == rows => Self::Glam("Mat", rows),
            Ty::Matrix { scalar, columns, rows, .. } => {
                array(Self::by_value(&Ty::Vector(scalar, rows)), columns)
            }
            Ty::Array(ref element, len) => array(Self::by_value(element), len),
            Ty::Struct(ref name, ref members) => {
                let field = |(name, ty): &(String, Ty)| Field {
                    name: name.clone(),
                    ty: Self::by_value(ty),
                    pad_after: 0,
                };
                // Backwards, since only names matter.
                Self::Struct(name.clone(), members.iter().rev().map(field).collect())
            }
        }
    }

    /// The type with the block's own layout, and its size. `None` if a member starts inside the
    /// padding of the array before it.
    pub fn in_buffer(ty: &Ty, rules: Rules) -> Option<(Self, usize)> {
        let plain = |scalar: Scalar| Self::Scalar(if scalar == BOOL { "u32" } else { scalar.rust });
        Some(match *ty {
            Ty::Scalar(scalar) => (plain(scalar), scalar.bytes),
            Ty::Vector(scalar, len) => (array(plain(scalar), len), scalar.bytes * len),
            Ty::Matrix { row_major, .. } => {
                let (stored, size) = Self::in_buffer(&ty.stored(), rules)?;
                (if row_major { Self::RowMajor(Box::new(stored)) } else { stored }, size)
            }
            Ty::Array(ref element, len) => {
                let (element, size) = Self::in_buffer(element, rules)?;
                let pad = ty.stride(rules).checked_sub(size)?;
                (
                    array(if pad > 0 { Self::Padded(Box::new(element), pad) } else { element }, len),
                    ty.stride(rules) * len,
                )
            }
            Ty::Struct(ref name, ref members) => {
                let (offsets, size) = (ty.offsets(rules), ty.size(rules));
                let field = |(index, (name, ty)): (usize, &(String, Ty))| {
                    let (ty, bytes) = Self::in_buffer(ty, rules)?;
                    let pad_after =
                        offsets.get(index + 1).unwrap_or(&size).checked_sub(offsets[index] + bytes)?;
                    Some(Field { name: name.clone(), ty, pad_after })
                };
                (
                    Self::Struct(name.clone(), members.iter().enumerate().map(field).collect::<Option<_>>()?),
                    size,
                )
            }
        })
    }

    /// The type's name. The structs that it needs are added to `items`, each marked `attributes`.
    pub fn spell(&self, attributes: &str, items: &mut String) -> String {
        match self {
            Self::Scalar(name) => (*name).into(),
            Self::Array(element, len) => format!("[{}; {len}]", element.spell(attributes, items)),
            Self::Glam(name, len) => format!("{name}{len}"),
            Self::Padded(inner, pad) => format!("Padded<{}, {pad}>", inner.spell(attributes, items)),
            Self::RowMajor(rows) => {
                let Self::Array(row, len) = &**rows else { panic!("rows are an array") };
                format!("RowMajor<{}, {len}>", row.spell(attributes, items))
            }
            Self::Struct(name, fields) => {
                let field = |Field { name, ty, pad_after }: &Field| {
                    let pad = if *pad_after > 0 {
                        format!("_after_{name}: [u8; {pad_after}], ")
                    } else {
                        String::new()
                    };
                    format!("{name}: {}, {pad}", ty.spell(attributes, items))
                };
                let body: String = fields.iter().map(field).collect();
                *items += &format!("{attributes} struct {name} {{ {body} }} ");
                name.clone()
            }
        }
    }

    pub fn write(&self, value: &Value) -> String {
        let list = |element: &Self| {
            format!(
                "[{}]",
                value.parts().iter().map(|part| element.write(part)).collect::<Vec<_>>().join(", ")
            )
        };
        match (self, value) {
            (Self::Scalar("bool"), Value::Number(number)) => (*number != 0).to_string(),
            (Self::Scalar("f16"), Value::Number(number)) => format!("f16::from({number}u8)"),
            (Self::Scalar(name), Value::Number(number)) => format!("{number}{name}"),
            (Self::Scalar(_), _) => panic!("a scalar has no parts"),
            (Self::Array(element, _), _) => list(element),
            (Self::Glam("Vec", len), _) => format!("Vec{len}::from_array({})", list(&Self::Scalar("f32"))),
            (Self::Glam(_, len), _) => {
                format!("Mat{len}::from_cols_array_2d(&{})", list(&array(Self::Scalar("f32"), *len)))
            }
            (Self::Padded(inner, _), _) => format!("Padded::new({})", inner.write(value)),
            (Self::RowMajor(rows), _) => format!("RowMajor {{ rows: {} }}", rows.write(&value.transposed())),
            (Self::Struct(name, fields), _) => {
                let field = |Field { name, ty, pad_after }: &Field| {
                    let pad = if *pad_after > 0 {
                        format!("_after_{name}: [255; {pad_after}], ")
                    } else {
                        String::new()
                    };
                    format!(
                        "{name}: {}, {pad}",
                        ty.write(&value.parts()[name[1..].parse::<usize>().unwrap()])
                    )
                };
                format!("{name} {{ {} }}", fields.iter().map(field).collect::<String>())
            }
        }
    }

    fn lengths(&self) -> Vec<usize> {
        match self {
            Self::Array(element, len) => [vec![*len], element.lengths()].concat(),
            Self::Padded(inner, _) => inner.lengths(),
            _ => Vec::new(),
        }
    }

    /// Every type that differs from this one in one step. Offsets count only `in_buffer`.
    pub fn mutations(&self, in_buffer: bool) -> Vec<Self> {
        let within = |inner: &Self, wrap: &dyn Fn(Self) -> Self| {
            inner.mutations(in_buffer).into_iter().map(wrap).collect::<Vec<_>>()
        };
        match self {
            Self::Scalar(name) => {
                let twins = [
                    ("u8", "i8"),
                    ("u16", "i16"),
                    ("f16", "u16"),
                    ("u32", "i32"),
                    ("f32", "u32"),
                    ("bool", "i32"),
                    ("u64", "i64"),
                    ("f64", "u64"),
                ];
                let twin = twins.iter().find_map(|&(a, b)| (a == *name).then_some(b));
                let twin = twin.or(twins.iter().find_map(|&(a, b)| (b == *name).then_some(a)));
                vec![Self::Scalar(twin.unwrap())]
            }
            Self::Glam(name, len) => {
                vec![Self::Glam(name, (len - 1) % 3 + 2), array(Self::Scalar(INT.rust), *len)]
            }
            Self::Array(element, len) => {
                let mut all = within(element, &|element| array(element, *len));
                all.push(array((**element).clone(), len + 1));
                if in_buffer && *len > 1 {
                    all.push(array(Self::Padded(element.clone(), 8), *len));
                }
                all
            }
            Self::Padded(inner, pad) => within(inner, &|inner| Self::Padded(Box::new(inner), *pad)),
            Self::RowMajor(rows) => {
                let mut all = within(rows, &|rows| Self::RowMajor(Box::new(rows)));
                // Bare rows are right for a matrix that is not square, since they cannot be its columns.
                all.extend(
                    (rows.lengths().windows(2).all(|pair| pair[0] == pair[1])).then(|| (**rows).clone()),
                );
                all
            }
            Self::Struct(name, fields) => {
                let mut all = Vec::new();
                let mut edit = |change: &dyn Fn(&mut Vec<Field>)| {
                    let mut fields = fields.clone();
                    change(&mut fields);
                    all.push(Self::Struct(name.clone(), fields));
                };
                edit(&|fields| {
                    fields.push(Field { name: "extra".into(), ty: Self::Scalar("u32"), pad_after: 0 })
                });
                for (index, field) in fields.iter().enumerate() {
                    edit(&|fields| fields[index].name = "renamed".into());
                    edit(&|fields| drop(fields.remove(index)));
                    if in_buffer && index + 1 < fields.len() {
                        edit(&|fields| fields.swap(index, index + 1));
                        edit(&|fields| fields[index].pad_after += 1);
                    }
                    for ty in field.ty.mutations(in_buffer) {
                        edit(&|fields| fields[index].ty = ty.clone());
                    }
                }
                all
            }
        }
    }
}
