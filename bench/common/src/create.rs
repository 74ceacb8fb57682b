//! `create`: zeroed buffers and images, made ready for use and dropped again.

use crate::transfer::Link;
use crate::{Bench, Unit, time};

/// What is created.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// A buffer of so many bytes.
    Buffer(usize),
    /// An RGBA8 image of this size, with a view.
    Image([u32; 2]),
}

/// A set of equal resources that live at the same time.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    figure: &'static str,
    /// How many.
    pub count: usize,
    /// What they are.
    pub shape: Shape,
}

/// The cases of `create`.
pub fn cases(bench: &Bench) -> [Case; 5] {
    [
        ("create.buffer.1kB", 1000, Shape::Buffer(1_004)),
        // Far more than vkrt keeps for reuse.
        ("create.buffer.1kB.many", 30_000, Shape::Buffer(1_004)),
        ("create.buffer.67MB", 4, Shape::Buffer(67_000_004)),
        ("create.image.17x13", 1000, Shape::Image([17, 13])),
        ("create.image.4099x2053", 4, Shape::Image([4099, 2053])),
    ]
    .map(|(figure, count, shape)| Case { figure, count: bench.scaled(count), shape })
}

impl Case {
    /// `create` returns the set once the device has zeroed it, and `destroy` frees it.
    /// `link` leads to one member, for the check.
    pub fn run<Set, L: Link>(
        &self,
        bench: &Bench,
        mut create: impl FnMut() -> Set,
        mut destroy: impl FnMut(Set),
        link: impl Fn(&Set) -> L,
    ) {
        let seconds = bench.sample(|_| time(|| destroy(create())) / self.count as f64);
        let size = match self.shape {
            Shape::Buffer(bytes) => bytes,
            Shape::Image([width, height]) => (width * height * 4) as usize,
        };
        // The second set is likely to get the memory that the first left dirty.
        for _ in 0..2 {
            let set = create();
            let (mut link, mut contents) = (link(&set), vec![0xff; size]);
            link.download(&mut contents);
            assert!(contents.iter().all(|&byte| byte == 0), "{}: not zeroed", self.figure);
            contents.fill(0xff);
            link.upload(&contents);
            drop(link);
            destroy(set);
        }
        bench.report_time(self.figure, seconds, Unit::Micros);
    }
}
