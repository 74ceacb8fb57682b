//! Choosing workloads, taking samples and printing figures.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// An idle GPU lowers its clocks and needs about a second of work to raise them again.
const FIRST_WARM_UP: Duration = Duration::from_millis(1200);
const LATER_WARM_UP: Duration = Duration::from_millis(40);
const SAMPLING: Duration = Duration::from_millis(120);
const MIN_SAMPLES: usize = 7;
/// Enough on a software device, and once they have taken `SLOW`.
const FEW_SAMPLES: usize = 3;
const SLOW: Duration = Duration::from_millis(1500);

/// Whether `workload` is named on the command line, or none is.
pub fn wanted(workload: &str) -> bool {
    std::env::args().len() == 1 || std::env::args().skip(1).any(|argument| argument == workload)
}

/// The seconds that `work` takes.
pub fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The unit that a time is printed in.
#[derive(Clone, Copy, Debug)]
pub enum Unit {
    /// `us`
    Micros,
    /// `ms`
    Millis,
}

/// Seconds from the start of recording.
#[derive(Clone, Copy, Debug)]
pub struct SubmitTiming {
    /// Until the submit returned.
    pub cpu: f64,
    /// Until the wait returned.
    pub total: f64,
}

/// One subject on one device.
#[derive(Clone, Debug)]
pub struct Bench {
    subject: String,
    software: bool,
}

impl Bench {
    /// Prints a comment line that names the device. `subject` is one word, such as `vkrt` or `wgpu`.
    pub fn new(subject: &str, device_name: &str) -> Self {
        println!("# {subject} on {device_name}");
        let software = ["llvmpipe", "SwiftShader"].iter().any(|driver| device_name.contains(driver));
        Self { subject: subject.to_owned(), software }
    }

    /// The same subject doing a workload another way, printed as `subject-variant`.
    pub fn variant(&self, variant: &str) -> Self {
        Self { subject: format!("{}-{variant}", self.subject), software: self.software }
    }

    /// Whether the device is a CPU, on which workloads shrink.
    pub fn is_software(&self) -> bool {
        self.software
    }

    /// `size`, or a sixteenth of it on a software device.
    pub fn scaled(&self, size: usize) -> usize {
        if self.software { size.div_ceil(16) } else { size }
    }

    /// Calls `step(0)`, `step(1)` and so on, and returns the results from after the warm-up.
    ///
    /// The first warm-up of a process lasts long enough to raise the GPU's clocks.
    pub fn sample<T>(&self, mut step: impl FnMut(usize) -> T) -> Vec<T> {
        static CLOCKS_RAISED: AtomicBool = AtomicBool::new(false);
        let raised = CLOCKS_RAISED.swap(true, Ordering::Relaxed) || self.software;
        let mut calls = 0;
        let mut repeat = |duration: Duration, min_calls: usize| {
            let (start, mut results) = (Instant::now(), Vec::new());
            let needed = || if start.elapsed() < SLOW { min_calls } else { min_calls.min(FEW_SAMPLES) };
            while results.len() < needed() || start.elapsed() < duration {
                results.push(step(calls));
                calls += 1;
            }
            results
        };
        repeat(if raised { LATER_WARM_UP } else { FIRST_WARM_UP }, 1);
        repeat(SAMPLING, if self.software { FEW_SAMPLES } else { MIN_SAMPLES })
    }

    /// Samples `submit(n)`, which records and submits, followed by `wait`, which waits and cleans up.
    pub fn sample_submits<Pending>(
        &self,
        mut submit: impl FnMut(usize) -> Pending,
        mut wait: impl FnMut(Pending),
    ) -> Vec<SubmitTiming> {
        self.sample(|call| {
            let start = Instant::now();
            let pending = submit(call);
            let cpu = start.elapsed().as_secs_f64();
            wait(pending);
            SubmitTiming { cpu, total: start.elapsed().as_secs_f64() }
        })
    }

    /// Prints the median of `samples`. In a unit that ends in `/s` more is better; in any other, less.
    pub fn report(&self, figure: &str, samples: impl IntoIterator<Item = f64>, unit: &str) {
        let mut samples: Vec<f64> = samples.into_iter().collect();
        samples.sort_by(f64::total_cmp);
        let median = samples[samples.len() / 2];
        let decimals = if median > 0.0 { (2.0 - median.log10().floor()).max(0.0) as usize } else { 0 };
        println!("{figure} {} {median:.decimals$} {unit}", self.subject);
    }

    /// Prints the median of `seconds` in `unit`.
    pub fn report_time(&self, figure: &str, seconds: impl IntoIterator<Item = f64>, unit: Unit) {
        let (per_second, name) = match unit {
            Unit::Micros => (1e6, "us"),
            Unit::Millis => (1e3, "ms"),
        };
        self.report(figure, seconds.into_iter().map(|time| time * per_second), name);
    }

    /// Prints `figure.total` and `figure.cpu`, each divided by `items`.
    pub fn report_submits(&self, figure: &str, timings: &[SubmitTiming], items: usize, unit: Unit) {
        let items = items as f64;
        self.report_time(&format!("{figure}.total"), timings.iter().map(|t| t.total / items), unit);
        self.report_time(&format!("{figure}.cpu"), timings.iter().map(|t| t.cpu / items), unit);
    }
}
