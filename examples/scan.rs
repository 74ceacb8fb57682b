//! An inclusive prefix sum in several passes, with no barrier in sight: `scan [COUNT]`.

use vkrt::{Buffer, Commands, Gpu, kernel};

const BLOCK: usize = 1024;

#[kernel("scan.comp", define(BLOCK = 1024))]
struct SumBlocks<'a> {
    values: &'a Buffer<u32>,
    totals: &'a Buffer<u32>,
}

#[kernel("scan.comp", define(BLOCK = 1024, ADD_TOTALS))]
struct AddTotals<'a> {
    values: &'a Buffer<u32>,
    totals: &'a Buffer<u32>,
}

/// `totals` is dropped on return, and lives on until the commands have run.
fn scan(cmd: &mut Commands, values: &Buffer<u32>) -> vkrt::Result<()> {
    let blocks = values.len().div_ceil(BLOCK);
    let totals = &Buffer::zeroed(cmd.gpu(), blocks)?;
    cmd.dispatch_groups(&SumBlocks { values, totals }, blocks)?;
    if blocks > 1 {
        scan(cmd, totals)?;
        cmd.dispatch_groups(&AddTotals { values, totals }, blocks)?;
    }
    Ok(())
}

fn main() -> vkrt::Result<()> {
    let Ok(count) = std::env::args().nth(1).map_or(Ok(3_000_017u32), |count| count.parse()) else {
        eprintln!("usage: scan [COUNT]");
        std::process::exit(2);
    };
    let numbers: Vec<u32> = (0..count).map(|i| i.wrapping_mul(2_654_435_761) >> 24).collect();

    let gpu = Gpu::new()?;
    let values = Buffer::from_slice(&gpu, &numbers)?;
    let mut cmd = gpu.commands()?;
    scan(&mut cmd, &values)?;
    cmd.submit()?;

    let mut total = 0u32;
    for (sum, number) in values.to_vec()?.into_iter().zip(numbers) {
        total = total.wrapping_add(number);
        assert_eq!(sum, total, "the GPU and the CPU disagree");
    }
    println!("{count} numbers sum to {total} on {}, and every prefix agrees with the CPU", gpu.info().name);
    Ok(())
}
