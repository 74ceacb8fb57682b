//! Keeps a user's own derives from clashing with the impls that `#[data]` writes.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use syn::punctuated::Punctuated;
use syn::{Attribute, Path, Token, parse_quote};

const TRAITS: [&str; 4] = ["Clone", "Copy", "Zeroable", "Pod"];

/// Whether something else already implements each of `Clone`, `Copy`, `Zeroable` and `Pod`.
pub type Supplied = [bool; 4];

/// Removes derives of those traits from below the attribute, and finds the ones above it.
pub fn take_supplied_derives(attributes: &mut [Attribute]) -> Supplied {
    for attribute in attributes.iter_mut().filter(|attribute| attribute.path().is_ident("derive")) {
        if let Ok(paths) = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated) {
            let is_ours = |path: &Path| {
                path.segments.last().is_some_and(|last| TRAITS.iter().any(|name| last.ident == name))
            };
            let kept = paths.into_iter().filter(|path| !is_ours(path));
            *attribute = parse_quote!(#[derive(#(#kept),*)]);
        }
    }
    // A derive above an attribute is expanded first and never shown to it, so only the source tells.
    let site = proc_macro::Span::call_site();
    site.local_file()
        .and_then(lines_of)
        .map_or_else(Supplied::default, |lines| derived_before(&lines, site.line(), site.column()))
}

/// The last file is kept, or a file of many structs would be split once for each.
fn lines_of(path: PathBuf) -> Option<Arc<[String]>> {
    type File = ((PathBuf, SystemTime), Arc<[String]>);
    static LAST: Mutex<Option<File>> = Mutex::new(None);
    let version = (path.clone(), path.metadata().ok()?.modified().ok()?);
    let mut last = LAST.lock().ok()?;
    if last.as_ref().is_none_or(|(known, _)| *known != version) {
        *last = Some((version, std::fs::read_to_string(path).ok()?.lines().map(String::from).collect()));
    }
    last.as_ref().map(|(_, lines)| lines.clone())
}

/// What the attributes in front of a line and column, both counted from 1, derive.
fn derived_before(lines: &[String], line: usize, column: usize) -> Supplied {
    let Some((last, earlier)) = lines.get(..line).and_then(<[_]>::split_last) else {
        return Supplied::default();
    };
    let last: String = last.chars().take(column.saturating_sub(1)).collect();
    let mut attributes = Vec::new();
    for line in std::iter::once(&last).chain(earlier.iter().rev()) {
        let code = line.split_once("//").map_or(&**line, |(code, _)| code);
        let item_end = code.rfind([';', '{', '}']);
        attributes.push(&code[item_end.unwrap_or(0)..]);
        if item_end.is_some() {
            break;
        }
    }
    let attributes: String = attributes.into_iter().rev().collect();
    let lists = attributes.split("derive(").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    let derived: Vec<&str> = lists.flat_map(|list| list.split([',', ':'])).map(str::trim).collect();
    TRAITS.map(|name| derived.contains(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_derives_of_the_same_item_count() {
        let source = "#[derive(Pod)] struct A;\r\n#[derive(\n  Debug, // Zeroable }\n  std::clone::Clone,\n)]\n/// é\n#[derive(Copy)] #[data]";
        let lines: Vec<String> = source.lines().map(String::from).collect();
        assert_eq!(derived_before(&lines, 7, 17), [true, true, false, false]);
        assert_eq!(derived_before(&lines, 2, 1), [false; 4]);
    }
}
