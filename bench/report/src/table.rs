//! The Markdown table, with the worst miss first.

use crate::results::{Results, Row, Score};

const HEADER: &str = "\
| Figure | Unit | vkrt | Floor | Best peer | Cost over floor | Speed over peer | Cost over target |
| --- | --- | --- | --- | --- | --- | --- | --- |
";

pub fn markdown(results: &Results) -> String {
    let mut rows: Vec<&Row> = results.rows.iter().collect();
    rows.sort_by(|a, b| b.distance().unwrap_or(0.0).total_cmp(&a.distance().unwrap_or(0.0)));
    let mut text: String = std::iter::once(HEADER.to_owned()).chain(rows.into_iter().map(line)).collect();
    if !results.gaps.is_empty() {
        text.push('\n');
        text.extend(results.gaps.iter().map(|gap| format!("- {gap}\n")));
    }
    text
}

fn line(row: &Row) -> String {
    let verdict = |distance: f64| {
        if distance > 1.0 { format!("**{distance:.2} miss**") } else { format!("{distance:.2}") }
    };
    let cells = [
        Some(format!("`{}`", row.figure)),
        Some(row.vkrt.unit.clone()),
        Some(score(&row.vkrt)),
        row.floor.as_ref().map(score),
        row.peer.as_ref().map(score),
        row.floor.as_ref().map(|floor| format!("{:.2}", row.vkrt.cost() / floor.cost())),
        row.peer.as_ref().map(|peer| format!("{:.2}", peer.cost() / row.vkrt.cost())),
        row.distance().map(verdict),
    ];
    format!("| {} |\n", cells.map(Option::unwrap_or_default).join(" | "))
}

/// The value, and as much of the subject's name as its column does not give.
fn score(score: &Score) -> String {
    let variant =
        score.subject.trim_start_matches("vkrt").trim_start_matches("floor").trim_start_matches('-');
    if variant.is_empty() { score.value.to_string() } else { format!("{} ({variant})", score.value) }
}
