//! `transfer` and `sizes`, staged and through mapped device memory.

use common::{Bench, transfer};

use crate::vulkan::*;

pub unsafe fn run(bench: &Bench, gpu: &Gpu) {
    let size = transfer::size(bench);
    let buffer = Buffers::new(gpu, 1, size, DEVICE);
    transfer::run(bench, &mut BufferLink::new(gpu, buffer.raw[0], size));
    if let Some(mut link) = MappedLink::new(gpu, size) {
        transfer::run(&bench.variant("mapped"), &mut link);
    }
}

pub unsafe fn sizes(bench: &Bench, gpu: &Gpu) {
    common::isolated(transfer::sizes(bench), |case| {
        let buffer = Buffers::new(gpu, 1, case.bytes, DEVICE);
        case.run(bench, &mut BufferLink::new(gpu, buffer.raw[0], case.bytes));
        // Larger transfers are no faster mapped, as `transfer` shows.
        if case.bytes < transfer::size(bench)
            && let Some(mut link) = MappedLink::new(gpu, case.bytes)
        {
            case.run(&bench.variant("mapped"), &mut link);
        }
    });
}
