//! When a Rust name and a GLSL name are the same.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// The prefixes that GLSL authors put on a name to say what kind of variable it is.
const PREFIXES: [&str; 6] = ["a", "g", "in", "out", "u", "v"];

/// A name without case and underscores.
fn loose(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

/// The [`loose`] name after a conventional prefix, as in `aPos` and `u_time`.
fn unprefixed(name: &str) -> Option<String> {
    let mut rests = PREFIXES.iter().filter_map(|prefix| name.strip_prefix(prefix));
    rests.find(|rest| rest.starts_with(|first: char| first == '_' || first.is_uppercase())).map(loose)
}

/// Never zero, which marks a stripped member.
fn key(name: &str, exact: bool) -> u64 {
    let mut hasher = DefaultHasher::new();
    (name, exact).hash(&mut hasher);
    hasher.finish() | 1
}

/// What stands for a Rust field's name when it is compared with a member's: hashes of the name
/// without case and underscores, and of the name as it is.
pub fn field_keys(name: &str) -> [u64; 2] {
    [key(&loose(name), false), key(name, true)]
}

/// What stands for the names of one struct's members: hashes of each name, and of the name without
/// its prefix. Names that differ only in case or underscores must be spelled exactly, and a prefix
/// counts only where leaving it out is unambiguous. A stripped name gives zeros.
pub(super) fn member_keys(names: &[&str]) -> Vec<[u64; 2]> {
    let forms: Vec<_> = names.iter().map(|name| (loose(name), unprefixed(name))).collect();
    let (mut full, mut short) = (HashMap::<&str, u32>::new(), HashMap::<&str, u32>::new());
    for (name, alias) in &forms {
        *full.entry(name).or_default() += 1;
        if let Some(alias) = alias {
            *short.entry(alias).or_default() += 1;
        }
    }
    let keys = |(exact, (name, alias)): (&&str, &(String, Option<String>))| {
        let main = if full[&**name] > 1 { key(exact, true) } else { key(name, false) };
        match alias.as_deref() {
            _ if exact.is_empty() => [0, 0],
            Some(alias) if short[alias] == 1 && !full.contains_key(alias) => [main, key(alias, false)],
            _ => [main, main],
        }
    };
    names.iter().zip(&forms).map(keys).collect()
}

/// Whether a shader's member is named as padding, and so needs no field.
pub(super) fn is_padding(name: &str) -> bool {
    name.starts_with('_') && loose(name).starts_with("pad")
}

/// The name in Rust's style for fields. It is empty, or ASCII that starts with a letter.
pub fn snake_case(name: &str) -> String {
    let letters: Vec<char> =
        name.trim_start_matches(|first: char| !first.is_ascii_alphabetic()).chars().collect();
    let mut snake = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let starts_word = letter.is_ascii_uppercase()
            && index > 0
            && (letters[index - 1].is_ascii_lowercase()
                || letters.get(index + 1).is_some_and(char::is_ascii_lowercase));
        if (starts_word || !letter.is_ascii_alphanumeric()) && !snake.ends_with('_') {
            snake.push('_');
        }
        if letter.is_ascii_alphanumeric() {
            snake.push(letter.to_ascii_lowercase());
        }
    }
    snake
}

/// The type in `vkrt::format` for a GLSL format qualifier.
pub fn format_name(qualifier: &str) -> String {
    let suffixes = [("_snorm", "Snorm"), ("ui", "Uint"), ("i", "Sint"), ("f", "F")];
    let split = suffixes.into_iter().find_map(|(glsl, rust)| Some((qualifier.strip_suffix(glsl)?, rust)));
    match split.unwrap_or((qualifier, "")) {
        ("r11f_g11f_b10", suffix) => format!("Rg11B10{suffix}"),
        ("rgb10_a2", suffix) => format!("Rgb10A2{suffix}"),
        (channels, suffix) => format!("{}{suffix}", channels.replacen('r', "R", 1)),
    }
}

/// Finds things by the names that they go by.
pub(super) struct Index<'a, T> {
    full: HashMap<String, Vec<(&'a str, T)>>,
    short: HashMap<String, Vec<(&'a str, T)>>,
}

impl<'a, T: Copy> Index<'a, T> {
    pub fn new(entries: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let mut index = Self { full: HashMap::new(), short: HashMap::new() };
        for entry @ (name, _) in entries.into_iter().filter(|(name, _)| !name.is_empty()) {
            index.full.entry(loose(name)).or_default().push(entry);
            if let Some(alias) = unprefixed(name) {
                index.short.entry(alias).or_default().push(entry);
            }
        }
        index
    }

    /// All that go by `name`, or failing that by `name` after a prefix. With `exact`, those that are
    /// spelled just so come before both.
    pub fn find(&self, name: &str, exact: bool) -> Vec<T> {
        let key = loose(name);
        let found = self.full.get(&key).or_else(|| self.short.get(&key)).map_or(&[][..], Vec::as_slice);
        let exact = exact && found.iter().any(|&(spelled, _)| spelled == name);
        found.iter().filter(|&&(spelled, _)| !exact || spelled == name).map(|&(_, item)| item).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_name_wins_over_one_without_its_prefix() {
        let index = Index::new([("ProjViewPose", 0), ("inPos", 1), ("u_time", 2), ("time", 3), ("index", 4)]);
        assert_eq!(index.find("proj_view_pose", false), [0]);
        assert_eq!(index.find("pos", false), [1]);
        assert_eq!(index.find("time", false), [3]);
        assert_eq!(index.find("dex", false), []);
    }

    #[test]
    fn members_that_differ_only_in_case_need_their_exact_names() {
        let keys = member_keys(&["K", "k", "uScale", "aTint", "vTint", ""]);
        assert_eq!([keys[0][0], keys[1][0]], [field_keys("K")[1], field_keys("k")[1]]);
        assert_eq!(keys[2][1], field_keys("scale")[0]);
        assert!(!keys.as_flattened().contains(&field_keys("tint")[0]));
        assert_eq!(keys[5], [0, 0]);
    }

    #[test]
    fn format_qualifiers_name_their_types() {
        let names = ["rgba8", "r32ui", "rg8i", "r16_snorm", "rgb10_a2ui", "r11f_g11f_b10f"].map(format_name);
        assert_eq!(names, ["Rgba8", "R32Uint", "Rg8Sint", "R16Snorm", "Rgb10A2Uint", "Rg11B10F"]);
    }

    #[test]
    fn snake_case_splits_words_and_keeps_acronyms_whole() {
        let names = ["ProjViewPose", "inUV", "HDRImage", "_m0", "BLOCK__SIZE", "tex2D", "é"].map(snake_case);
        assert_eq!(names, ["proj_view_pose", "in_uv", "hdr_image", "m0", "block_size", "tex2d", ""]);
    }
}
