//! The benchmark's output, and how far each of vkrt's figures is from its target.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

/// vkrt may cost so many times the floor.
const FLOOR_ALLOWANCE: f64 = 1.25;
/// vkrt should be so many times as fast as the best peer, if the floor is.
const PEER_LEAD: f64 = 2.0;

#[derive(Debug)]
pub struct Results {
    pub rows: Vec<Row>,
    /// The lines that tell of failed and skipped workloads.
    pub gaps: Vec<String>,
}

/// A figure of one variant of vkrt, beside the best variants of the others.
#[derive(Debug)]
pub struct Row {
    pub figure: String,
    pub vkrt: Score,
    pub floor: Option<Score>,
    pub peer: Option<Score>,
}

/// The median of what a subject printed for a figure.
#[derive(Clone, Debug)]
pub struct Score {
    pub subject: String,
    pub value: f64,
    pub unit: String,
}

impl Score {
    /// Less is better, whatever the unit.
    pub fn cost(&self) -> f64 {
        if self.unit.ends_with("/s") { self.value.recip() } else { self.value }
    }

    fn family(&self) -> &str {
        self.subject.split_once('-').map_or(&self.subject, |(family, _)| family)
    }
}

impl Row {
    /// vkrt's cost over its target: above 1 is a miss. `None` if nothing else ran this figure.
    pub fn distance(&self) -> Option<f64> {
        let (floor, peer) = (self.floor.as_ref().map(Score::cost), self.peer.as_ref().map(Score::cost));
        let against_peer = peer.map(|peer| {
            let floor_leaves_room = floor.is_none_or(|floor| floor <= peer / PEER_LEAD);
            if floor_leaves_room { peer / PEER_LEAD } else { peer }
        });
        let targets = against_peer.into_iter().chain(floor.map(|floor| floor * FLOOR_ALLOWANCE));
        Some(self.vkrt.cost() / targets.reduce(f64::min)?)
    }
}

/// Reads one run or several. Lines of any other form, such as a driver's messages, are passed over.
pub fn parse(text: &str) -> Result<Results> {
    let text = text.trim_start_matches('\u{feff}');
    let mut figures: BTreeMap<_, BTreeMap<_, Vec<f64>>> = BTreeMap::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        if let [figure, subject, value, unit] = line.split_whitespace().collect::<Vec<_>>()[..]
            && let Ok(value) = value.parse()
        {
            figures.entry((figure, unit)).or_default().entry(subject).or_default().push(value);
        }
    }
    let mut rows = Vec::new();
    for ((figure, unit), subjects) in figures {
        let score = |(subject, mut values): (&str, Vec<f64>)| {
            values.sort_by(f64::total_cmp);
            Score { subject: subject.into(), value: values[values.len() / 2], unit: unit.into() }
        };
        let mut scores: Vec<_> = subjects.into_iter().map(score).collect();
        scores.sort_by(|a, b| a.cost().total_cmp(&b.cost()));
        let floor = scores.iter().find(|score| score.family() == "floor");
        let peer = scores.iter().find(|score| !["floor", "vkrt"].contains(&score.family()));
        for vkrt in scores.iter().filter(|score| score.family() == "vkrt") {
            rows.push(Row {
                figure: figure.into(),
                vkrt: vkrt.clone(),
                floor: floor.cloned(),
                peer: peer.cloned(),
            });
        }
    }
    ensure!(!rows.is_empty(), "it has no line of the form `workload.figure vkrt value unit`");
    let tells_of_gap = |comment: &&str| comment.starts_with("failed") || comment.contains(" skipped: ");
    let gaps = text.lines().filter_map(|line| line.strip_prefix("# ")).filter(tells_of_gap);
    Ok(Results { rows, gaps: gaps.map(Into::into).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn distance(text: &str) -> Option<f64> {
        parse(text).unwrap().rows[0].distance()
    }

    #[test]
    fn the_strictest_target_counts() {
        assert_eq!(distance("a.b vkrt 10 us\na.b floor 4 us\na.b wgpu 100 us"), Some(2.0));
        assert_eq!(distance("a.b vkrt 9 us\na.b floor 4 us\na.b wgpu 9 us"), Some(2.0));
        assert_eq!(distance("a.b vkrt 10 us\na.b floor 4 us\na.b wgpu 7 us"), Some(2.0));
        assert_eq!(distance("a.b vkrt 9 us\na.b floor 4 us\na.b wgpu 4.5 us"), Some(2.0));
        assert_eq!(distance("a.b vkrt 9 us\na.b kiss3d 9 us"), Some(2.0));
        assert_eq!(distance("a.b vkrt 9 us"), None);
    }

    #[test]
    fn the_best_variant_of_a_rate_is_its_highest() {
        assert_eq!(distance("a.b vkrt 8 GB/s\na.b wgpu 2 GB/s\na.b wgpu-threads 16 GB/s"), Some(4.0));
    }

    #[test]
    fn runs_merge_into_medians_and_gaps_are_kept() {
        let text = "\u{feff}a.b vkrt 2 us\r\nnoise\r\na.b vkrt 9 us\r\n# failed: x\r\n# a on 1 b\r\na.b vkrt 1 us\r\n";
        let results = parse(text).unwrap();
        assert_eq!((results.rows[0].vkrt.value, results.gaps), (2.0, vec!["failed: x".to_owned()]));
    }

    #[test]
    fn output_without_vkrt_is_refused() {
        assert!(parse("a.b wgpu 1 us").unwrap_err().to_string().contains("no line"));
    }
}
