//! A subject's `main`, and the `start` workload, which times that `main` from outside.

use std::io::{BufRead, BufReader};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::{Bench, Unit, wanted};

/// The argument that ends a subject at its first checked `roundtrip` result, and the line it then prints.
const FIRST_RESULT: &str = "first-result";

/// A workload's name, and the function that runs it on a subject's device.
pub type Workload<Gpu> = (&'static str, fn(&Bench, &Gpu));

/// Runs the wanted workloads, of which `start` is implied. `open` returns the device and its name.
pub fn run_subject<Gpu>(subject: &str, open: impl FnOnce() -> (Gpu, String), workloads: &[Workload<Gpu>]) {
    // Before this process opens the device, which would spare the others part of the driver's start.
    let starts: Option<Vec<f64>> = wanted("start").then(|| (0..8).map(|_| time_start()).skip(1).collect());
    let (gpu, device_name) = open();
    let bench = Bench::new(subject, &device_name);
    if let Some(starts) = starts {
        bench.report_time("start.total", starts, Unit::Millis);
    }
    isolated(workloads.iter().filter(|(name, _)| wanted(name)), |(_, run)| run(&bench, &gpu));
}

/// Runs every case, even after one has panicked, and then passes the panic on.
pub fn isolated<Case>(cases: impl IntoIterator<Item = Case>, mut run: impl FnMut(Case)) {
    let outcomes: Vec<_> =
        cases.into_iter().map(|case| catch_unwind(AssertUnwindSafe(|| run(case)))).collect();
    if let Some(panic) = outcomes.into_iter().find_map(Result::err) {
        resume_unwind(panic);
    }
}

fn time_start() -> f64 {
    // The driver tears the last process down in the background.
    std::thread::sleep(Duration::from_millis(100));
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["roundtrip", FIRST_RESULT]).stdout(Stdio::piped());
    let start = Instant::now();
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let answered = lines.any(|line| line.unwrap() == FIRST_RESULT);
    let seconds = start.elapsed().as_secs_f64();
    child.wait().unwrap();
    assert!(answered, "start: the program gave no result");
    seconds
}

/// Ends the process if `start` spawned it.
pub(crate) fn reach_first_result() {
    if std::env::args().any(|argument| argument == FIRST_RESULT) {
        println!("{FIRST_RESULT}");
        std::process::exit(0);
    }
}
