//! Reads a compiler's messages, and points them back at the user's files.

use super::sources::{PROBLEM, Sources, unit_index};
use crate::Diagnostic;

/// After this many, the rest are mostly echoes.
const MOST_SHOWN: usize = 8;

/// There is always at least one.
pub(super) fn parse(log: &str, sources: &Sources) -> Vec<Diagnostic> {
    // An include that failed explains all that follows it.
    let problem = log
        .split_once(PROBLEM)
        .and_then(|(_, rest)| sources.problems.get(rest.split_whitespace().next()?.parse::<usize>().ok()?));
    if let Some(problem) = problem {
        return vec![problem.clone()];
    }
    let mut found: Vec<_> = log.lines().filter_map(|line| parse_line(line, sources)).collect();
    found.dedup_by(|next, first| (&next.file, &next.line) == (&first.file, &first.line));
    found.truncate(MOST_SHOWN);
    if found.is_empty() {
        found.push(sources.main().diagnostic(None, log.trim().into()));
    }
    found
}

/// `FILE:LINE: error: MESSAGE`, where the line may be missing.
fn parse_line(text: &str, sources: &Sources) -> Option<Diagnostic> {
    let (place, message) = text.split_once(": error: ")?;
    let numbered = place.rsplit_once(':').and_then(|(name, number)| Some((name, Some(number.parse().ok()?))));
    let (name, number) = numbered.unwrap_or((place, None));
    let mut message = message.trim_start_matches("'' :").trim().to_owned();
    if message.contains("SPIR-V 1.") {
        message += "; raise the target with `vulkan = \"..\"`";
    }
    Some(match sources.file_of_unit(unit_index(name)) {
        Some(file) => file.diagnostic(number, message),
        // A `#line` directive, or the optimiser, has named another place.
        None => sources.main().diagnostic(None, format!("{place}: {message}")),
    })
}
