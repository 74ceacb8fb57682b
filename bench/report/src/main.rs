//! Turns the output of `bench/run` into a ranked table or a chart.
#![forbid(unsafe_code)]

mod chart;
mod results;
mod table;

use anyhow::{Context, Result, bail};

const USAGE: &str = "usage: bench-report table RESULTS | bench-report chart RESULTS [FIGURE...]";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [command, path, figures @ ..] = arguments.as_slice() else { bail!(USAGE) };
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
    let results = results::parse(&text).with_context(|| format!("cannot use {path}"))?;
    match command.as_str() {
        "table" if figures.is_empty() => print!("{}", table::markdown(&results)),
        "chart" => println!("{}", chart::svg(&results.rows, figures)?),
        _ => bail!(USAGE),
    }
    Ok(())
}
