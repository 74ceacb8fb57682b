//! The chart of headline figures: a group of bars for each, scaled so that the best peer is 1.

use anyhow::{Context, Result, ensure};
use svg::node::element::{Rectangle, Text};
use svg::{Document, Node};

use crate::results::{Row, Score};

/// What is drawn when no figure is named, of those that ran.
const HEADLINES: [&str; 7] = [
    "rebind.total",
    "dispatch.bindings8.total",
    "draws.total",
    "roundtrip.copied",
    "transfer.up",
    "canvas.shapes.total",
    "canvas.text.total",
];

const WIDTH: f64 = 820.0;
const MARGIN: f64 = 20.0;
const TOP: f64 = 52.0;
const BARS_LEFT: f64 = 210.0;
const LONGEST_BAR: f64 = 370.0;
const BAR_PITCH: f64 = 17.0;
const GROUP_GAP: f64 = 14.0;
const INK: &str = "#1f2328";

pub fn svg(rows: &[Row], figures: &[String]) -> Result<Document> {
    let find = |figure: &str| {
        let row = rows.iter().find(|row| row.figure == figure && row.vkrt.subject == "vkrt")?;
        Some((row, row.peer.as_ref()?))
    };
    let groups: Vec<(&Row, &Score)> = if figures.is_empty() {
        HEADLINES.into_iter().filter_map(find).collect()
    } else {
        let named =
            |figure: &String| find(figure).with_context(|| format!("`{figure}` lacks vkrt or a peer"));
        figures.iter().map(named).collect::<Result<_>>()?
    };
    ensure!(!groups.is_empty(), "no headline figure has both vkrt and a peer; name the figures to draw");
    let fastest =
        groups.iter().flat_map(|(row, peer)| bars(row, peer)).map(|bar| bar.speed).fold(1.0, f64::max);

    let mut chart = Document::new().set("font-family", "sans-serif").set("font-size", 12).set("fill", INK);
    // A background of its own keeps the text readable on dark pages.
    chart.append(
        Rectangle::new().set("width", "100%").set("height", "100%").set("rx", 6).set("fill", "#ffffff"),
    );
    let title = "Speed relative to the best peer (longer is faster; the floor is hand-tuned Vulkan)";
    chart.append(label(title, MARGIN, 30.0).set("font-size", 15).set("font-weight", "bold"));
    let mut y = TOP;
    for (row, peer) in groups {
        chart.append(label(&row.figure, MARGIN, y + 11.0).set("font-size", 13));
        for Bar { score, speed, color } in bars(row, peer) {
            let length = (speed / fastest * LONGEST_BAR).round();
            let bar = Rectangle::new().set("x", BARS_LEFT).set("y", y).set("fill", color);
            chart.append(bar.set("width", length).set("height", BAR_PITCH - 3.0));
            let caption = format!("{speed:.1}× {}, {} {}", score.subject, score.value, score.unit);
            chart.append(label(&caption, BARS_LEFT + length + 6.0, y + 11.0));
            y += BAR_PITCH;
        }
        y += GROUP_GAP;
    }
    Ok(chart.set("width", WIDTH).set("height", y).set("viewBox", (0.0, 0.0, WIDTH, y)))
}

struct Bar<'a> {
    score: &'a Score,
    speed: f64,
    color: &'static str,
}

fn bars<'a>(row: &'a Row, peer: &'a Score) -> impl Iterator<Item = Bar<'a>> {
    [(Some(&row.vkrt), "#0969da"), (row.floor.as_ref(), "#57606a"), (Some(peer), "#c4ccd4")]
        .into_iter()
        .filter_map(|(score, color)| {
            score.map(|score| Bar { score, speed: peer.cost() / score.cost(), color })
        })
}

fn label(text: &str, x: f64, y: f64) -> Text {
    Text::new(text).set("x", x).set("y", y)
}
