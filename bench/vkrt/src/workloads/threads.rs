//! `threads`: each thread records and submits its own `Commands`.

use common::{Bench, threads};
use vkrt::Gpu;

use super::batch::{Operands, wait};

pub fn run(bench: &Bench, gpu: &Gpu) {
    for team in threads::teams(bench) {
        let operands = Operands::new(gpu, &team.batch);
        let submit = || team.record(|_, ops| operands.record_saxpy(ops).submit().unwrap());
        team.batch.run(bench, submit, |parts| parts.into_iter().for_each(wait), |index| operands.read(index));
    }
}
