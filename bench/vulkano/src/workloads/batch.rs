//! `chain`, `rebind` and `saxpy`.

use common::Bench;
use common::batch::{Batch, Kind, Op};

use crate::gpu::{Commands, Gpu, HOST, wait};

pub fn run(bench: &Bench, gpu: &Gpu, batch: &Batch) {
    let (staging, groups) = (gpu.buffer(batch.len, HOST), batch.groups());
    let buffers: Vec<_> =
        (0..batch.buffers).map(|index| gpu.filled(&staging, &batch.initial(index))).collect();
    let set = |op: &Op| gpu.saxpy_set(&buffers[op.y], &buffers[op.x]);
    let ready = [set(&batch.ops[0]), set(&batch.ops[1])];
    let record = |cmd: &mut Commands| {
        gpu.bind_saxpy(cmd);
        for (op, ready) in batch.ops.iter().zip(ready.iter().cycle()) {
            let set = if batch.kind == Kind::Rebind { set(op) } else { ready.clone() };
            gpu.dispatch_saxpy(cmd, set, op.a, groups);
        }
    };
    let read = |index: usize| {
        wait(gpu.copy(&buffers[index], &staging));
        staging.read().unwrap().to_vec()
    };
    batch.run(bench, || gpu.submit(record), wait, read);
}
