//! The spellings, options and naming rules of the attributes.

mod common;

use common::with_gpu;
use vkrt::glam::{Vec2, Vec3};
use vkrt::{Buffer, Kernel, data, kernel, push};

#[test]
fn the_three_spellings_and_borrowed_fields_agree() {
    #[kernel("tests/scale.comp", include("tests/lib"), define(T = int, FACTOR = 2))]
    struct Braces {
        values: Buffer<i32>,
    }
    #[kernel("tests/scale.comp", include("tests/lib"), define(T = "int", FACTOR = -3), optimize)]
    struct Angles<values: Buffer<i32>>;
    #[kernel("shaders/tests/scale.comp", include("tests/lib"), define(T = int, FACTOR = (2 + 3), NEGATE))]
    struct Unit;
    #[kernel("tests/scale.comp", include("tests/lib"), define(T = int, FACTOR = 7), vulkan = "1.0", entry = "main")]
    struct Borrowed<'a> {
        values: &'a Buffer<i32>,
    }

    assert_eq!(Borrowed::LOCAL_SIZE, [4, 1, 1]);
    with_gpu(|gpu| {
        let values = Buffer::from_slice(gpu, &[1, 2, 3, 4])?;
        let kernels: [&dyn Kernel; 4] = [
            &Braces { values: values.clone() },
            &Angles { values: values.clone() },
            &Unit { values: values.clone() },
            &Borrowed { values: &values },
        ];
        for kernel in kernels {
            gpu.run(kernel, 4)?;
        }
        assert_eq!(values.to_vec()?, [210, 420, 630, 840]);
        Ok(())
    });
}

#[test]
fn fields_match_by_any_name_and_by_number() {
    #[push]
    struct Tuning {
        proj_view: u32,
        r#type: u32,
        time: u32,
        #[glsl(name = "K")]
        upper: u32,
        k: u32,
    }
    #[kernel(glsl = r#"
        #version 450
        layout(binding = 0) buffer A { uint v; } byVariable;
        layout(binding = 1) buffer ByBlock { uint v; } b;
        layout(binding = 2) buffer C { uint by_member; };
        layout(binding = 3) buffer D { uint v; } uPrefixed;
        layout(binding = 4) buffer E { uint v; } e;
        layout(set = 1, binding = 7) buffer F { uint v; } f;
        layout(constant_id = 5) const uint G = 0;
        layout(push_constant) uniform Block { uint ProjView, type, u_time, K, k; } uPush;
        void main() {
            byVariable.v = uPush.ProjView; b.v = uPush.type; by_member = uPush.u_time;
            uPrefixed.v = uPush.K; e.v = uPush.k; f.v = G;
        }
    "#)]
    struct Named {
        #[glsl(set = 1, binding = 7)]
        numbered: Buffer<u32>,
        #[glsl(name = "e")]
        renamed: Buffer<u32>,
        prefixed: Buffer<u32>,
        by_member: Buffer<u32>,
        by_block: Buffer<u32>,
        by_variable: Buffer<u32>,
        #[push]
        push: Tuning,
        #[spec]
        #[glsl(id = 5)]
        constant: u32,
    }

    with_gpu(|gpu| {
        let cell = || Buffer::zeroed(gpu, 1);
        let named = Named {
            by_variable: cell()?,
            by_block: cell()?,
            by_member: cell()?,
            prefixed: cell()?,
            renamed: cell()?,
            numbered: cell()?,
            push: Tuning { proj_view: 1, r#type: 2, time: 3, upper: 4, k: 5 },
            constant: 6,
        };
        gpu.run(&named, 1)?;
        let cells = [
            named.by_variable,
            named.by_block,
            named.by_member,
            named.prefixed,
            named.renamed,
            named.numbered,
        ];
        for (cell, expected) in cells.iter().zip(1..) {
            assert_eq!(cell.to_vec()?, [expected]);
        }
        Ok(())
    });
}

#[test]
fn push_members_are_fields_and_unused_ones_need_none() {
    #[kernel(glsl = r#"
        #version 450
        layout(binding = 0) buffer Out { vec4 result; };
        layout(binding = 1) uniform Shift { vec2 shift; };
        layout(push_constant) uniform Params { layout(offset = 8) bool flip; float unused; vec3 axis; };
        void main() { result = vec4(flip ? -axis : axis, shift.y); }
    "#)]
    struct Flip<result: Buffer<[f32; 4]>, #[push] axis: Vec3, #[push] flip: bool, #[uniform] shift: Vec2>;

    with_gpu(|gpu| {
        let flip = Flip {
            result: Buffer::zeroed(gpu, 1)?,
            axis: Vec3::new(1.0, 2.0, 3.0),
            flip: true,
            shift: Vec2::new(8.0, 9.0),
        };
        gpu.run(&flip, 1)?;
        assert_eq!(flip.result.to_vec()?, [[-1.0, -2.0, -3.0, 9.0]]);
        Ok(())
    });
}

#[test]
fn conditional_fields_aliases_newtypes_and_derives_work() {
    use vkrt as renamed;
    type Pairs = Buffer<Pair>;

    #[data]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Id(u32);

    #[derive(Clone, Copy, Debug)]
    #[data(crate = renamed)]
    #[derive(PartialEq)]
    struct Pair {
        #[cfg(not(test))]
        absent: String,
        id: Id,
        #[cfg_attr(test, glsl(name = "weight"))]
        mass: f32,
    }

    #[kernel(crate = renamed, glsl = r#"
        #version 450
        struct Pair { uint id; float weight; };
        layout(binding = 0) buffer Pairs { Pair pairs[]; };
        layout(push_constant) uniform Params { float extra; };
        void main() { pairs[0] = Pair(pairs[0].id + 1, pairs[0].weight + extra); }
    "#)]
    struct Bump {
        #[cfg(not(test))]
        pairs: Buffer<u8>,
        #[cfg(test)]
        pairs: Pairs,
        #[cfg_attr(all(test, not(any())), push)]
        extra: f32,
    }

    with_gpu(|gpu| {
        let bump = Bump { pairs: Buffer::from_slice(gpu, &[Pair { id: Id(1), mass: 2.0 }])?, extra: 0.5 };
        gpu.run(&bump, 1)?;
        assert_eq!(bump.pairs.to_vec()?, [Pair { id: Id(2), mass: 2.5 }]);
        Ok(())
    });
}

#[test]
fn only_an_in_place_kernel_takes_one_buffer_twice() {
    macro_rules! increment {
        ($name:ident $(, $option:ident)?) => {
            #[kernel(glsl = r#"
                #version 450
                layout(binding = 0) buffer Src { uint src[]; };
                layout(binding = 1) buffer Dst { uint dst[]; };
                void main() { dst[0] = src[0] + 1; }
            "# $(, $option)?)]
            struct $name<src: Buffer<u32>, dst: Buffer<u32>>;
        };
    }
    increment!(Apart);
    increment!(Together, in_place);

    with_gpu(|gpu| {
        let both = Buffer::from_slice(gpu, &[4u32])?;
        assert!(gpu.run(&Apart { src: both.clone(), dst: both.clone() }, 1).is_err());
        gpu.run(&Together { src: both.clone(), dst: both.clone() }, 1)?;
        assert_eq!(both.to_vec()?, [5]);
        Ok(())
    });
}

/// `stripped.spv` is `glslc -O stripped.comp -o stripped.spv`, which leaves no names.
#[test]
fn stripped_spirv_binds_by_number_and_by_order() {
    #[data]
    #[derive(Debug, PartialEq)]
    struct Item {
        id: u32,
        _pad: u32,
        place: Vec2,
    }
    #[push]
    struct Change {
        id: u32,
        shift: Vec2,
    }
    #[kernel("tests/stripped.spv")]
    struct Declared {
        #[glsl(binding = 2)]
        items: Buffer<Item>,
        #[push]
        change: Change,
    }
    #[kernel("tests/stripped.spv")]
    struct Generated;

    with_gpu(|gpu| {
        let items = Buffer::zeroed(gpu, 1)?;
        gpu.run(&Declared { items: items.clone(), change: Change { id: 1, shift: Vec2::X } }, 1)?;
        let push = generated::Block { member_0: 2, member_1: Vec2::Y, ..Default::default() };
        gpu.run(&Generated { binding_0_2: items.cast()?, push }, 1)?;
        assert_eq!(items.to_vec()?, [Item { id: 3, _pad: 0, place: Vec2::ONE }]);
        Ok(())
    });
}
