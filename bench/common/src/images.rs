//! `images`: upload, readback and mip generation of RGBA8 images.

use crate::transfer::{Link, time_both_ways};
use crate::{Bench, Unit, inputs, time};

/// An image with a full chain of mips.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// The size of level 0.
    pub size: [u32; 2],
}

/// The cases of `images`.
pub fn cases(bench: &Bench) -> [Case; 4] {
    let largest = if bench.is_software() { 2048 } else { 8192 };
    [[1, 1], [257, 131], [1921, 1081], [largest; 2]].map(|size| Case { size })
}

/// Red rises to the right and green downwards, which every filter keeps; the rest is noise.
pub(crate) fn picture([width, height]: [u32; 2]) -> Vec<u8> {
    let mut bytes = inputs::bytes(width as usize * height as usize * 4);
    let reds: Vec<u8> = (0..width).map(|x| ramp(x, width)).collect();
    for (row, y) in bytes.as_chunks_mut::<4>().0.chunks_mut(width as usize).zip(0..) {
        let green = ramp(y, height);
        row.iter_mut().zip(&reds).for_each(|(texel, &red)| [texel[0], texel[1]] = [red, green]);
    }
    bytes
}

fn ramp(at: u32, extent: u32) -> u8 {
    ((2 * at + 1) * 128 / extent) as u8
}

impl Case {
    /// The number of levels.
    pub fn mips(&self) -> u32 {
        self.size[0].max(self.size[1]).ilog2() + 1
    }

    /// The size of `level`.
    pub fn mip_size(&self, level: u32) -> [u32; 2] {
        self.size.map(|extent| (extent >> level).max(1))
    }

    /// `link` leads to one level. `generate_mips` fills all from level 0 and waits.
    pub fn run<L: Link>(&self, bench: &Bench, link: impl Fn(u32) -> L, mut generate_mips: impl FnMut()) {
        let figure = format!("images.{}x{}", self.size[0], self.size[1]);
        time_both_ways(bench, &figure, &mut picture(self.size), &mut link(0));
        if self.mips() == 1 {
            return;
        }
        let seconds = bench.sample(|_| time(&mut generate_mips));
        // Filters may treat the last row of an odd level differently, which adds up along the chain.
        for (level, tolerance) in [(2, 6), (self.mips() - 1, 40)] {
            let expected = picture(self.mip_size(level));
            let mut found = vec![0; expected.len()];
            link(level).download(&mut found);
            let mut ramps = found.iter().zip(&expected).enumerate().filter(|(at, _)| at % 4 < 2);
            assert!(ramps.all(|(_, (a, b))| a.abs_diff(*b) <= tolerance), "{figure}: mip {level} is wrong");
        }
        bench.report_time(&format!("{figure}.mips"), seconds, Unit::Micros);
    }
}
