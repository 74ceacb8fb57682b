//! Compares a buffer's contents with a shader's block.

use super::compare::Checker;
use super::members::wraps;
use super::message::Arg::{At, Number, Text, Ty};
use super::message::Path;
use super::{Form, Kind, Type};

impl Checker<'_> {
    /// Compares `wrapper<element, header>`, a buffer or a pointer to one, with a block.
    pub const fn block(
        &mut self,
        at: &Path<'_>,
        wrapper: &str,
        element: &Type<'_>,
        header: &Type<'_>,
        block: &Type<'_>,
    ) -> bool {
        let Kind::Struct(members @ [head @ .., last]) = block.kind else {
            return self.compare(at, element, 0, block, 0);
        };
        let Kind::Sequence { form: Form::Array, element: theirs, len, stride } = last.ty.kind else {
            return self.whole(at, wrapper, element, header, block);
        };
        let takes_all = members.len() > 1
            || last.offset > 0
            || wraps(element, last)
            || element.depth() >= last.ty.depth();
        if len > 0 && header.size == 0 && takes_all {
            return self.whole(at, wrapper, element, header, block);
        }

        if header.size == 0 && last.offset > 0 {
            return self.fail(
                "`{}` has no header, but the shader's `{}` has {} bytes in front of `{}`\n\
                 use `{}<{}, Header>`, where `Header` is a `#[data]` struct of those bytes",
                &[At(at), Ty(block), Number(last.offset), Text(last.name), Text(wrapper), Ty(element)],
            );
        }
        let header_fits = match (header.kind, head) {
            (_, []) | (Kind::Opaque, _) => true,
            (_, [only]) if only.offset == 0 && !wraps(header, only) => {
                self.compare(at, header, 0, only.ty, 0)
            }
            (Kind::Struct(fields), _) => self.members(at, fields, 0, head, 0),
            _ => self.fail(
                "the header of `{}` is `{}`, but the shader has {} members in front of `{}`\n\
                 use a `#[data]` struct of them",
                &[At(at), Ty(header), Number(head.len()), Text(last.name)],
            ),
        };
        if !header_fits {
            return false;
        }
        if header.size != last.offset {
            let fix = match header.kind {
                _ if header.size > last.offset => "take {} bytes off the header",
                Kind::Struct(_) => "end the header with `_pad: [u8; {}]`",
                _ => "use `Padded<_, {}>` for the header",
            };
            self.fail(
                "the header of `{}` is {} bytes in Rust, but the shader's `{}` starts at byte {}\n",
                &[At(at), Number(header.size), Text(last.name), Number(last.offset)],
            );
            return self.add(fix, &[Number(header.size.abs_diff(last.offset))]);
        }
        self.compare(&Path { parent: Some(at), name: "" }, element, 0, theirs, 0)
            && self.stride(at, element, element.size, stride)
    }

    /// Compares a block that is one value.
    const fn whole(
        &mut self,
        at: &Path<'_>,
        wrapper: &str,
        element: &Type<'_>,
        header: &Type<'_>,
        block: &Type<'_>,
    ) -> bool {
        if header.size > 0 {
            return self.fail(
                "`{}` has a header, but the shader's `{}` does not end in an array\n\
                 use `{}<T>`, where `T` is the whole block",
                &[At(at), Ty(block), Text(wrapper)],
            );
        }
        match block.kind {
            Kind::Struct([only])
                if only.offset == 0 && !wraps(element, only) && !matches!(element.kind, Kind::Opaque) =>
            {
                self.compare(at, element, 0, only.ty, 0)
            }
            _ => self.compare(at, element, 0, block, 0),
        }
    }
}
