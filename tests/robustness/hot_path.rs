//! What warm commands cost, in allocations and in barriers.

use crate::common::shim::Disguise;
use crate::common::{on_both_descriptor_paths, with_shim};
use crate::heap;
use crate::shaders::{Add, CORNERS, Paint, Scale};
use vkrt::{Buffer, Commands, DrawState, Image2D, Result};

/// Fails if `frame` allocates once it has run often enough to fill every pool.
#[track_caller]
fn allocates_nothing(mut frame: impl FnMut() -> Result<()>) -> Result<()> {
    (0..8).try_for_each(|_| frame())?;
    let before = heap::allocations();
    (0..20).try_for_each(|_| frame())?;
    assert_eq!(heap::allocations() - before, 0);
    Ok(())
}

#[test]
fn warm_dispatches_allocate_nothing() {
    on_both_descriptor_paths(|gpu| {
        let (add, to) = (Add::one(gpu, 4)?, Buffer::zeroed(gpu, 4)?);
        let mut out = [0; 4];
        allocates_nothing(|| {
            let mut cmd = gpu.commands()?;
            for factor in 0..3 {
                cmd.dispatch(&add, 4)?;
                cmd.dispatch(&Scale { from: &add.values, to: &to, factor }, 4)?;
            }
            cmd.submit()?.wait()
        })?;
        allocates_nothing(|| {
            add.values.write(&[1, 2, 3, 4])?;
            gpu.run(&add, 4)?;
            add.values.read_into(&mut out)
        })?;
        assert_eq!(out, [2, 3, 4, 5]);
        Ok(())
    });
}

#[test]
fn warm_draws_allocate_nothing() {
    on_both_descriptor_paths(|gpu| {
        let (target, corners) = (<Image2D>::new(gpu, [1, 1])?, Buffer::from_slice(gpu, &CORNERS)?);
        let pictures = [Image2D::new(gpu, [1, 1])?, Image2D::from_texels(gpu, [1, 1], &[[10; 4]])?];
        allocates_nothing(|| {
            let mut cmd = gpu.commands()?;
            cmd.write(&corners, &CORNERS)?;
            let mut pass = cmd.pass(target.clear([0.0; 4]), None)?;
            for (picture, alpha) in pictures.iter().zip([true, false]) {
                pass.set_state(&DrawState { color_mask: [true, true, true, alpha], ..Default::default() });
                pass.draw(&Paint { picture, gain: 2.0 }, &corners)?;
            }
            cmd.submit()?.wait()
        })?;
        assert_eq!(target.to_vec()?, [[20, 20, 20, 0]]);
        Ok(())
    });
}

#[test]
fn barriers_go_in_only_on_conflicts() {
    with_shim(Disguise::default(), |gpu, shim| {
        let buffer = || Buffer::<u32>::zeroed(gpu, 256);
        let [a, b, c, d] = &[buffer()?, buffer()?, buffer()?, buffer()?];
        let [low, high] = &[d.slice(..128)?, d.slice(128..)?];
        let scale = |cmd: &mut Commands, (from, to)| cmd.dispatch(&Scale { from, to, factor: 1 }, 1);
        for (case, dispatches, expected) in [
            ("apart", &[(a, b), (c, d)][..], 0),
            ("read after read, though not declared `readonly`", &[(a, b), (a, c), (a, d)], 0),
            ("ranges that do not meet", &[(a, low), (a, high)], 0),
            ("read after write", &[(a, b), (b, c)], 1),
            ("write after read", &[(a, b), (c, a)], 1),
            ("write after write", &[(a, b), (c, b)], 1),
            ("a range and the whole", &[(a, low), (d, b)], 1),
            ("one barrier serves all that came before it", &[(a, b), (a, c), (b, low), (c, high)], 1),
            ("a chain", &[(a, b), (b, a), (a, b), (b, a)], 3),
        ] {
            let mut cmd = gpu.commands()?;
            // The first command comes behind the barrier that starts every command buffer.
            scale(&mut cmd, dispatches[0])?;
            let before = shim.calls("vkCmdPipelineBarrier");
            dispatches[1..].iter().try_for_each(|&pair| scale(&mut cmd, pair))?;
            assert_eq!(shim.calls("vkCmdPipelineBarrier") - before, expected, "{case}");
            cmd.submit()?;
        }
        Ok(())
    });
}
