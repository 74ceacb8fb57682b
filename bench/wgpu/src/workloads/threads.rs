//! `threads`: an encoder for each thread, and one submit.

use common::{Bench, threads};

use super::batch::Operands;
use crate::gpu::Gpu;

pub fn run(bench: &Bench, gpu: &Gpu) {
    for team in threads::teams(bench) {
        let operands = Operands::new(gpu, &team.batch);
        let record = operands.saxpy_recorder();
        let submit = || gpu.queue.submit(team.record(|_, ops| record(ops)));
        team.batch.run(bench, submit, |_| gpu.wait(), operands.reader());
    }
}
