//! `threads`: a command pool for each thread, and one submit.

use common::{Bench, threads};

use super::batch::{Operands, saxpy_recorder};
use crate::vulkan::*;

pub unsafe fn run(bench: &Bench, gpu: &Gpu) {
    for team in threads::teams(bench) {
        let operands = Operands::new(gpu, &team.batch);
        let record = saxpy_recorder(gpu, &team.batch, &operands.buffers.raw);
        let recorders: Vec<_> = (0..team.threads()).map(|_| Recorder::new(&gpu.device)).collect();
        let record_part = |thread: usize, ops: &_| recorders[thread].record(gpu, |cmd| record(cmd, ops));
        let submit = || gpu.submit_recorded(&team.record(record_part));
        team.batch.run(bench, submit, |done| gpu.wait(done), operands.reader());
    }
}
