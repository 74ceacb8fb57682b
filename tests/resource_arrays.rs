//! A `ResourceArray` skips work when it is bound again, and must miss no barrier or refusal for that.

mod common;

use common::shim::Disguise;
use common::{noise, on_both_descriptor_paths, with_shim};
use vkrt::format::R32Uint;
use vkrt::{Buffer, Error, Gpu, Image2D, ImageDesc, ResourceArray, Result, kernel, raster};

type Cell = Image2D<R32Uint>;

#[kernel(glsl = r#"#version 450
    layout(set = 0, binding = 0, r32ui) uniform uimage2D to;
    layout(set = 1, binding = 0) uniform usampler2D cells[2];
    layout(set = 2, binding = 0) buffer Terms { uint term; } terms[2];
    void main() {
        uint sum = texelFetch(cells[0], ivec2(0), 0).r + 3 * texelFetch(cells[1], ivec2(0), 0).r;
        imageStore(to, ivec2(0), uvec4(sum + terms[0].term + 5 * terms[1].term));
    }"#)]
struct Sum<'a> {
    to: &'a Cell,
    cells: &'a ResourceArray<Cell>,
    terms: &'a ResourceArray<Buffer<u32>>,
}

#[raster(frag = r#"#version 450
    layout(binding = 0) uniform usampler2D cells[2];
    layout(location = 0) out uint sum;
    void main() { sum = texelFetch(cells[0], ivec2(0), 0).r + 7 * texelFetch(cells[1], ivec2(0), 0).r; }"#)]
struct Paint<'a> {
    cells: &'a ResourceArray<Cell>,
}

fn random_program(gpu: &Gpu, seed: u32) -> Result<()> {
    let (mut model, mut term_model) = ([1u32, 2, 3, 4, 5, 6, 7, 8], [9u32, 10]);
    let cells =
        model.iter().map(|&value| Cell::from_texels(gpu, [1, 1], &[value])).collect::<Result<Vec<_>>>()?;
    let terms = &term_model
        .iter()
        .map(|&term| Buffer::from_slice(gpu, &[term]))
        .collect::<Result<ResourceArray<_>>>()?;
    let arrays = [0, 1].map(|first| ResourceArray::from(cells[first..first + 2].to_vec()));
    let (mut numbers, mut cmd, mut seen) = (noise(seed), gpu.commands()?, Vec::new());
    let mut below = |end: u32| (numbers.next().unwrap() % end) as usize;
    let (mut kind, mut first) = (0, 0);
    for step in 0..200 {
        if below(3) == 0 {
            (kind, first) = (below(2), below(4) / 3);
        }
        let (to, array) = (below(8), &arrays[first]);
        let (a, b, inside) = (model[first], model[first + 1], (first..first + 2).contains(&to));
        match (below(10), kind) {
            (0, _) => {
                term_model[to % 2] = step;
                cmd.fill(&terms[to % 2], step)?;
            }
            (1, _) => seen.push((cmd.read_image(&cells[to])?, model[to])),
            (2, 0) => cmd.dispatch(&Sum { to: &cells[7], cells: array, terms }, 0)?,
            (_, 0) if inside => {
                assert_error!(
                    cmd.dispatch(&Sum { to: &cells[to], cells: array, terms }, 1),
                    Error::Overlap { .. }
                );
            }
            (_, 0) => {
                cmd.dispatch(&Sum { to: &cells[to], cells: array, terms }, 1)?;
                model[to] = a.wrapping_add(b.wrapping_mul(3)).wrapping_add(term_model[0] + 5 * term_model[1]);
            }
            _ => {
                let mut pass = cmd.pass(cells[to].load(), None)?;
                for _ in 0..2 {
                    match pass.draw(&Paint { cells: array }, 3) {
                        refused if inside => drop(assert_error!(refused, Error::UsedInPass { .. })),
                        drawn => model[to] = drawn.map(|()| a.wrapping_add(b.wrapping_mul(7)))?,
                    }
                }
            }
        }
    }
    seen.extend(cells.iter().map(|cell| cmd.read_image(cell).unwrap()).zip(model));
    cmd.submit()?;
    for (readback, expected) in seen {
        assert_eq!(readback.to_vec()?, [expected], "seed {seed}");
    }
    Ok(())
}

#[test]
fn random_programs_agree_with_the_model() {
    on_both_descriptor_paths(|gpu| (0..12).try_for_each(|seed| random_program(gpu, seed)));
}

#[kernel(glsl = r#"#version 450
    layout(binding = 0) writeonly buffer Sum { uint sum; };
    layout(set = 1, binding = 0) readonly buffer Terms { uint term; } terms[2];
    void main() { sum = terms[0].term + terms[1].term; }"#)]
struct Add<sum: Buffer<u32>, terms: ResourceArray<Buffer<u32>>>;

#[test]
fn a_write_to_a_member_waits_for_the_last_read_of_its_array() {
    with_shim(Disguise::default(), |gpu, shim| {
        let number = |value: u32| Buffer::from_slice(gpu, &[value]);
        let add = Add { sum: number(0)?, terms: vec![number(1)?, number(2)?].into() };
        let other = Add { sum: number(0)?, terms: vec![number(4)?, number(8)?].into() };
        let mut cmd = gpu.commands()?;
        cmd.dispatch(&add, 1)?;
        cmd.dispatch(&add, 1)?;
        // The first dispatch is behind a barrier by now, and only the second still reads the member.
        let barriers = shim.calls("vkCmdPipelineBarrier");
        cmd.dispatch(&Add { sum: add.terms[0].clone(), ..other }, 1)?;
        assert_eq!(shim.calls("vkCmdPipelineBarrier"), barriers + 1);
        cmd.submit()?;
        assert_eq!((add.sum.to_vec()?, add.terms[0].to_vec()?), (vec![3], vec![12]));
        Ok(())
    });
}

fn add_of(gpu: &Gpu, terms: [u32; 2]) -> Result<Add> {
    let terms = terms.iter().map(|&term| Buffer::from_slice(gpu, &[term])).collect::<Result<_>>()?;
    Ok(Add { sum: Buffer::zeroed(gpu, 1)?, terms })
}

#[test]
fn members_count_as_used_by_the_commands_that_read_their_array() {
    on_both_descriptor_paths(|gpu| {
        let add = add_of(gpu, [1, 2])?;
        let mapped = add.terms[1].map_mut()?;
        assert_error!(gpu.run(&add, 1), Error::Mapped);
        let mut cmd = gpu.commands()?;
        cmd.dispatch(&add, 1)?;
        assert!(add.terms[0].is_busy());
        assert_error!(cmd.submit(), Error::Mapped);
        drop(mapped);

        // The write comes after the run, though the run may still be waiting in the batch.
        for term in 3..20 {
            gpu.run(&add_of(gpu, [0, 0])?, 1)?;
            gpu.run(&add, 1)?;
            add.terms[1].write(&[term])?;
            assert_eq!(add.sum.to_vec()?, [term]);
        }
        gpu.wait()?;
        assert!(!add.terms[0].is_busy());
        Ok(())
    });
}

#[test]
fn an_array_of_another_gpu_is_refused_before_and_after_its_first_use() {
    common::with_gpu(|gpu| {
        let add = add_of(gpu, [1, 2])?;
        common::with_gpu(|other| {
            for _ in 0..2 {
                let mixed = Add { sum: Buffer::zeroed(other, 1)?, terms: add.terms.clone() };
                assert_error!(other.run(&mixed, 1), Error::WrongDevice { .. });
                gpu.run(&add, 1)?;
            }
            Ok(())
        });
        assert_eq!(add.sum.to_vec()?, [3]);
        Ok(())
    });
}

#[kernel(glsl = r#"#version 450
    layout(binding = 0, r32ui) uniform uimage2D small;
    layout(binding = 1, r32ui) uniform uimage2D large;
    layout(push_constant) uniform Push { uint value; };
    void main() {
        imageStore(small, ivec2(0), uvec4(0));
        imageStore(large, ivec2(0), uvec4(value));
    }"#)]
struct WriteTwoLevels {
    small: Cell,
    large: Cell,
    #[push]
    value: u32,
}

#[test]
fn descriptors_are_written_once_whatever_runs_between() {
    with_shim(Disguise::default(), |gpu, shim| {
        let cell = || Cell::with_desc(gpu, [2, 2], &ImageDesc { mip_count: 2 });
        let (cells, to) = (&ResourceArray::from(vec![cell()?, cell()?]), &Cell::new(gpu, [1, 1])?);
        let terms = &add_of(gpu, [1, 2])?.terms;
        let frame = |value: u32| -> Result<()> {
            let mut cmd = gpu.commands()?;
            for value in value..value + 3 {
                cmd.dispatch(&WriteTwoLevels { small: cells[0].mip(1)?, large: cells[0].mip(0)?, value }, 1)?;
                cmd.dispatch(&Sum { to, cells, terms }, 1)?;
            }
            cmd.submit()?.wait()?;
            assert_eq!(to.to_vec()?, [value + 2 + 11]);
            Ok(())
        };
        let before = shim.calls("vkUpdateDescriptorSets");
        (0..3).try_for_each(frame)?;
        assert_eq!(shim.calls("vkUpdateDescriptorSets") - before, 2, "one for each array");
        Ok(())
    });
}
