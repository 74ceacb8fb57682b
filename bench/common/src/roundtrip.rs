//! `roundtrip`: one tiny dispatch, a wait, and the result read back.

use crate::batch::{TINY_LEN, add_scaled, factor};
use crate::{Bench, Unit, inputs, subject, time};

/// Where the result lives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// In device memory, from where it is copied back.
    Copied,
    /// In host memory, which the shader writes directly.
    Mapped,
}

/// Both places. `start` times the first.
pub const PLACES: [Place; 2] = [Place::Copied, Place::Mapped];

/// The first contents of x and y.
pub fn inputs() -> [Vec<f32>; 2] {
    [0, 1].map(|seed| inputs::floats(seed, TINY_LEN))
}

/// `step(a, out)` runs y += a * x in one workgroup, waits, and copies y to `out`.
pub fn run(bench: &Bench, place: Place, mut step: impl FnMut(f32, &mut [f32])) {
    let figure = match place {
        Place::Copied => "roundtrip.copied",
        Place::Mapped => "roundtrip.mapped",
    };
    let ([x, mut y], mut out) = (inputs(), [0.0; TINY_LEN]);
    let seconds = bench.sample(|call| {
        let seconds = time(|| step(factor(call), &mut out));
        add_scaled(&mut y, factor(call), &x);
        assert!(out == *y, "{figure}: wrong result");
        if call == 0 {
            subject::reach_first_result();
        }
        seconds
    });
    bench.report_time(figure, seconds, Unit::Micros);
}
