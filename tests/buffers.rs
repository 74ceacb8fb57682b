//! Buffers: reads, writes, ranges, mappings and copies.

mod common;

use common::shim::Disguise;
use common::{noise, with_gpu, with_shim};
use vkrt::{Buffer, Error, Memory};

const MEMORIES: [Memory; 3] = [Memory::Device, Memory::Upload, Memory::Host];

fn bytes(seed: u32, len: usize) -> Vec<u8> {
    let block: Vec<u8> = noise(seed).map(|n| n as u8).take(len.min(65_521)).collect();
    let mut bytes = block.repeat(len.div_ceil(65_521));
    bytes.truncate(len);
    bytes
}

#[test]
fn every_size_comes_back_whole() {
    with_gpu(|gpu| {
        // On both sides of each threshold between ways of moving bytes.
        for len in [0, 1, 3, 4, 5, 2048, 2049, 4097, 16_384, 16_385, 262_144, 262_145, 4_194_305, 21_000_001]
        {
            for memory in MEMORIES {
                let data = bytes(len as u32, len);
                let buffer = Buffer::from_slice_in(gpu, &data, memory)?;
                assert_eq!((buffer.len(), buffer.is_empty()), (len, len == 0));
                assert!(buffer.to_vec()? == data, "{len} bytes in {memory:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn ranges_need_no_alignment_and_leave_their_neighbours_alone() {
    with_gpu(|gpu| {
        let mut model = bytes(1, 6_000_011);
        let buffer = Buffer::from_slice(gpu, &model)?;
        let other = Buffer::zeroed(gpu, model.len())?;
        for (seed, range) in
            (2..).zip([1..2, 3..10, 4095..4099, 7..300_001, 13..5_000_002, 6_000_010..6_000_011, 9..9])
        {
            // Work in flight keeps the write from going through a mapping.
            let mut cmd = gpu.commands()?;
            cmd.copy(&buffer, &other)?;
            cmd.submit()?;
            let before = model.clone();
            model[range.clone()].copy_from_slice(&bytes(seed, range.len()));
            buffer.slice(range.clone())?.write(&model[range.clone()])?;
            assert!(buffer.slice(range.clone())?.to_vec()? == model[range]);
            assert!(buffer.to_vec()? == model && other.to_vec()? == before);
        }
        Ok(())
    });
}

#[test]
fn new_memory_reads_as_zero_even_when_reused() {
    with_gpu(|gpu| {
        for memory in MEMORIES {
            for len in [1, 1001, 300_003] {
                drop(Buffer::from_slice_in(gpu, &vec![0xff_u8; len], memory)?);
                gpu.wait()?;
                assert!(Buffer::<u8>::zeroed_in(gpu, len, memory)?.to_vec()? == vec![0; len]);
            }
        }
        Ok(())
    });
}

#[test]
fn slices_nest_and_are_checked() {
    with_gpu(|gpu| {
        let buffer = Buffer::from_slice(gpu, &[0, 1, 2, 3, 4, 5])?;
        assert_eq!(buffer.slice(1..=4)?.slice(2..)?.to_vec()?, [3, 4]);
        assert_eq!(buffer.slice(..)?, buffer);
        let message = assert_error!(buffer.slice(2..7), Error::OutOfRange { .. });
        assert_eq!(message, "elements 2..7 are not within 0..6");
        assert_error!(buffer.slice(..=usize::MAX), Error::OutOfRange { .. });
        assert_error!(buffer.slice(std::ops::Range { start: 3, end: 2 }), Error::OutOfRange { .. });
        assert_error!(buffer.write(&[1]), Error::Length { expected: 6, given: 1, .. });
        assert_error!(buffer.read_into(&mut [0; 7]), Error::Length { expected: 6, given: 7, .. });
        Ok(())
    });
}

#[test]
fn a_size_past_the_device_is_refused() {
    with_gpu(|gpu| {
        for len in [1 << 50, usize::MAX / 4, usize::MAX] {
            assert_error!(Buffer::<u32>::zeroed(gpu, len), Error::Limit { .. } | Error::OutOfMemory { .. });
        }
        assert_eq!(Buffer::from_slice(gpu, &[7u8])?.to_vec()?, [7]);
        Ok(())
    });
}

#[test]
fn casts_resizes_and_headers() {
    with_gpu(|gpu| {
        let halves = Buffer::from_slice(gpu, &[1u16, 0, 2, 0, 3])?;
        assert_eq!(halves.slice(..4)?.cast::<u32>()?.to_vec()?, [1, 2]);
        assert_error!(halves.cast::<u32>(), Error::Length { .. });
        assert_eq!(halves.resized(7)?.to_vec()?, [1, 0, 2, 0, 3, 0, 0]);
        assert_eq!(halves.slice(2..)?.resized(1)?.to_vec()?, [2]);

        let list = Buffer::with_header(gpu, &[2u32, 9], &[0.5f32, 1.5])?.resized(3)?;
        assert_eq!((list.header()?, list.to_vec()?), ([2, 9], vec![0.5, 1.5, 0.0]));
        list.write_header(&[3, 0])?;
        list.elements().slice(2..)?.write(&[2.5])?;
        assert_eq!((list.header_buffer().to_vec()?, list.to_vec()?), (vec![[3, 0]], vec![0.5, 1.5, 2.5]));
        Ok(())
    });
}

#[test]
fn a_mapping_sees_earlier_work_and_keeps_the_gpu_out() {
    with_gpu(|gpu| {
        for memory in MEMORIES {
            let buffer = Buffer::<u32>::zeroed_in(gpu, 1000, memory)?;
            let (alias, other) = (buffer.slice(500..)?, Buffer::zeroed(gpu, 1000)?);
            let submit = |from, to| {
                let mut cmd = gpu.commands()?;
                cmd.copy(from, to)?;
                cmd.submit()
            };
            other.write(&[5; 1000])?;
            submit(&other, &buffer)?;

            let mut writable = buffer.map_mut()?;
            assert_eq!(*writable, [5; 1000]);
            writable[999] = 6;
            assert_error!(alias.to_vec(), Error::Mapped);
            assert_error!(alias.map(), Error::Mapped);
            assert_error!(submit(&buffer, &other), Error::Mapped);
            writable.unmap()?;

            let (first, second) = (buffer.map()?, alias.map()?);
            assert_eq!((first[999], second[499]), (6, 6));
            assert_error!(alias.write(&[0; 500]), Error::Mapped);
            assert_error!(alias.map_mut(), Error::Mapped);
            assert_error!(submit(&other, &buffer), Error::Mapped);
            submit(&buffer, &other)?;
            drop((first, second));
            assert_eq!(other.slice(998..)?.to_vec()?, [5, 6]);
            assert_error!(buffer.cast::<u8>()?.slice(1..5)?.cast::<u32>()?.map(), Error::Misaligned { .. });
        }
        Ok(())
    });
}

#[test]
fn fills_take_any_element_and_any_range() {
    with_gpu(|gpu| {
        let (words, bytes) = (Buffer::zeroed(gpu, 5)?, Buffer::zeroed(gpu, 9)?);
        let triples = Buffer::zeroed(gpu, 100_001)?;
        let mut cmd = gpu.commands()?;
        cmd.fill(&words.slice(1..4)?, 1.5f32)?;
        cmd.fill(&bytes.slice(1..8)?, 7u8)?;
        cmd.fill(&bytes.slice(4..4)?, 9)?;
        cmd.fill(&triples.slice(1..)?, [1u8, 2, 3])?;
        cmd.submit()?;
        assert_eq!(words.to_vec()?, [0.0, 1.5, 1.5, 1.5, 0.0]);
        assert_eq!(bytes.to_vec()?, [0, 7, 7, 7, 7, 7, 7, 7, 0]);
        let triples = triples.to_vec()?;
        assert!(triples[0] == [0; 3] && triples[1..].iter().all(|&triple| triple == [1, 2, 3]));
        Ok(())
    });
}

#[test]
fn copies_within_a_buffer_must_not_overlap() {
    with_gpu(|gpu| {
        let buffer = Buffer::from_slice(gpu, &[1u8, 2, 3, 4, 5])?;
        let mut cmd = gpu.commands()?;
        assert_error!(cmd.copy(&buffer.slice(..3)?, &buffer.slice(2..)?), Error::Overlap { .. });
        assert_error!(cmd.copy(&buffer.slice(..1)?, &buffer.slice(2..)?), Error::Length { .. });
        cmd.copy(&buffer.slice(..2)?, &buffer.slice(3..)?)?;
        cmd.submit()?;
        assert_eq!(buffer.to_vec()?, [1, 2, 3, 1, 2]);
        Ok(())
    });
}

#[test]
fn a_buffer_is_busy_until_its_commands_are_gone() {
    with_gpu(|gpu| {
        let buffer = Buffer::zeroed_in(gpu, 4, Memory::Upload)?;
        assert!(!buffer.is_busy());
        let mut cmd = gpu.commands()?;
        cmd.fill(&buffer, 1u32)?;
        assert!(buffer.is_busy());
        cmd.submit()?.wait()?;
        assert!(!buffer.is_busy());
        Ok(())
    });
}

#[test]
fn dropped_buffers_are_freed_and_staging_stays_bounded() {
    with_gpu(|gpu| {
        let data = vec![3u8; 16 << 20];
        let mut most = 0;
        for _ in 0..40 {
            let buffer = Buffer::from_slice(gpu, &data)?;
            buffer.resized(data.len())?;
            most = most.max(gpu.memory_report().used_bytes);
        }
        gpu.wait()?;
        let report = gpu.memory_report();
        assert!(most < 600 << 20, "1,280 MiB were made, and {most} bytes were held at once");
        assert!(report.used_bytes == report.staging_bytes && report.staging_bytes <= 128 << 20, "{report:?}");
        Ok(())
    });
}

#[test]
fn write_at_counts_elements_from_behind_the_header() {
    with_gpu(|gpu| {
        let buffer = Buffer::with_header(gpu, &[7u32, 8], &[1u16, 2, 3, 4])?;
        buffer.write_at(1, &[20, 30])?;
        buffer.write_at(4, &[])?;
        buffer.elements().slice(2..)?.write_at(1, &[40])?;
        for start in [3, 5, usize::MAX] {
            assert_error!(buffer.write_at(start, &[0, 0]), Error::OutOfRange { .. });
        }
        assert_eq!((buffer.header()?, buffer.to_vec()?), ([7, 8], vec![1, 20, 30, 40]));
        Ok(())
    });
}

/// Small writes to uncached memory are put off, and every way of looking must find them made, in order.
#[test]
fn small_writes_keep_their_order_with_all_else() {
    const LEN: usize = 40_000;
    with_shim(Disguise::bar(), |gpu, _| {
        for memory in MEMORIES {
            let (buffer, copy) = (Buffer::zeroed_in(gpu, LEN, memory)?, Buffer::zeroed(gpu, LEN)?);
            let (mut model, mut numbers) = (vec![0u8; LEN], noise(3).map(|number| number as usize));
            for round in 0..48 {
                gpu.wait()?;
                // The last rounds make more writes than are ever put off at once.
                for write in 0..if round < 42 { 5 } else { 2500 } {
                    let (start, len) = (numbers.next().unwrap() % 90, 1 + numbers.next().unwrap() % 70);
                    model[start..][..len].copy_from_slice(&bytes(round * 5000 + write, len));
                    buffer.write_at(start, &model[start..][..len])?;
                }
                match round % 6 {
                    0 => assert_eq!(buffer.slice(50..100)?.to_vec()?, model[50..100]),
                    1 => assert_eq!(buffer.slice(..200)?.to_vec()?, model[..200]),
                    2 => assert!(*buffer.map()? == model),
                    3 => buffer.map_mut().map(|mut mapped| (mapped[70], model[70]) = (1, 1))?,
                    4 => {
                        model[60..5060].copy_from_slice(&bytes(round, 5000));
                        buffer.write_at(60, &model[60..5060])?;
                    }
                    _ => {
                        let mut cmd = gpu.commands()?;
                        cmd.copy(&buffer, &copy)?;
                        cmd.submit()?;
                        assert!(copy.to_vec()? == model);
                    }
                }
                assert!(buffer.to_vec()? == model, "round {round} in {memory:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn small_buffers_that_reuse_memory_start_as_zeros_and_stay_apart() {
    with_shim(Disguise::bar(), |gpu, shim| {
        let mut live: Vec<(Buffer<u8>, u8)> = Vec::new();
        for (number, step) in noise(5).take(1500).zip(0u32..) {
            let len = [4, 60, 1004, 3000, 16_384][number as usize % 5];
            let (buffer, mark) = (Buffer::zeroed(gpu, len)?, step as u8 | 1);
            assert_eq!(buffer.slice(len - 4..)?.to_vec()?, [0; 4]);
            buffer.write(&vec![mark; len])?;
            live.push((buffer, mark));
            if number >> 8 & 1 == 0 {
                live.swap_remove((number >> 9) as usize % live.len());
            }
        }
        for (buffer, mark) in live.drain(..) {
            assert!(buffer.to_vec()?.iter().all(|&byte| byte == mark));
        }
        gpu.wait()?;
        let made = shim.calls("vkCreateBuffer");
        assert_eq!(Buffer::<u8>::zeroed(gpu, 60)?.to_vec()?, [0; 60]);
        assert_eq!(shim.calls("vkCreateBuffer"), made);
        Ok(())
    });
}
