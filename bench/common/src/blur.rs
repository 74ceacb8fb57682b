//! `blur`: the blur example's kernel on a picture too large for any cache.

use crate::{Bench, inputs, time};

/// The example's radius.
pub const RADIUS: i32 = 4;
/// The example's weights.
pub const WEIGHTS: [f32; 3] = [1.0 / 3.0; 3];
/// The blurs in one submit, each after the last, so that the submit itself hardly counts.
pub const REPEATS: usize = 8;

/// An RGBA8 picture to blur into as many floats.
#[derive(Debug)]
pub struct Picture {
    /// Its width and height.
    pub size: [u32; 2],
    /// Its texels.
    pub bytes: Vec<u8>,
}

impl Picture {
    /// Noise, in which a misplaced sample shows.
    pub fn new(bench: &Bench) -> Self {
        let size = [8191, 4099].map(|extent| bench.scaled(extent));
        Self { size: size.map(|extent| extent as u32), bytes: inputs::bytes(size[0] * size[1] * 4) }
    }

    /// `blur` runs the kernel [`REPEATS`] times and waits, and `read` fetches the result.
    pub fn run(&self, bench: &Bench, blur: impl FnMut(), read: impl FnOnce() -> Vec<f32>) {
        let rates = self.rates(bench, blur);
        let blurred = read();
        for pixel in (0..blurred.len()).step_by(997).chain([blurred.len() - 1]) {
            assert!((blurred[pixel] - self.expected(pixel)).abs() < 1e-4, "blur: pixel {pixel} is wrong");
        }
        bench.report("blur.bandwidth", rates, "GB/s");
    }

    /// Each pixel is four bytes read and four written.
    fn rates(&self, bench: &Bench, mut work: impl FnMut()) -> Vec<f64> {
        bench.sample(|_| (2 * self.bytes.len() * REPEATS) as f64 * 1e-9 / time(&mut work))
    }

    fn expected(&self, pixel: usize) -> f32 {
        let [width, height] = self.size.map(u32::cast_signed);
        let around =
            |at: i32, extent: i32| (at - RADIUS..=at + RADIUS).map(move |at| at.clamp(0, extent - 1));
        let brightness = |x: i32, y: i32| -> f32 {
            let texel = &self.bytes[(y * width + x) as usize * 4..];
            texel.iter().zip(WEIGHTS).map(|(&channel, weight)| f32::from(channel) / 255.0 * weight).sum()
        };
        let (x, y) = (pixel as i32 % width, pixel as i32 / width);
        let sum: f32 = around(y, height).flat_map(|y| around(x, width).map(move |x| brightness(x, y))).sum();
        sum / (2 * RADIUS + 1).pow(2) as f32
    }
}
