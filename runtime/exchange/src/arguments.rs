//! Finding arguments of leaves that a new export would give another meaning.
//!
//! Parameters are passed in the order of their names. Renaming one can swap two of the same type, and the
//! user's leaves would still compile. The earlier export is read from its text, as it may be of any version.

use std::collections::{BTreeMap, BTreeSet};

/// For each function, what stands in its parentheses: first in its declaration, then in each call.
type Uses<'a> = BTreeMap<&'a str, Vec<Vec<String>>>;

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Splits the text behind an opening parenthesis at its commas, up to the closing one. White space, which a
/// formatter may have changed, only stays between words.
fn arguments(text: &str) -> Vec<String> {
    let (mut found, mut depth, mut letters) = (vec![String::new()], 0_usize, text.chars());
    let (mut in_string, mut had_space) = (false, false);
    while let (Some(letter), Some(last)) = (letters.next(), found.last_mut()) {
        match letter {
            '\\' if in_string => last.extend(letters.next()),
            '"' => in_string = !in_string,
            _ if in_string => last.push(letter),
            _ if letter.is_whitespace() => {}
            ')' if depth == 0 => break,
            ',' if depth == 0 => found.push(String::new()),
            _ => {
                depth = (depth + usize::from("([{".contains(letter)))
                    .saturating_sub(usize::from(")]}".contains(letter)));
                if had_space && is_in_name(letter) && last.ends_with(is_in_name) {
                    last.push(' ');
                }
                last.push(letter);
            }
        }
        had_space = letter.is_whitespace();
    }
    found.pop_if(|last| last.is_empty());
    found
}

fn uses<'a>(code: &'a str, functions: &BTreeSet<String>) -> Uses<'a> {
    let mut uses = Uses::new();
    for (open, _) in code.match_indices('(') {
        let before = code[..open].trim_end();
        let name = &before[before.trim_end_matches(is_in_name).len()..];
        if functions.contains(name) {
            // A comment may name the function too, but not with its context.
            let arguments = Some(arguments(&code[open + 1..]));
            uses.entry(name)
                .or_default()
                .extend(arguments.filter(|found| found.iter().any(|it| it.contains("ctx"))));
        }
    }
    uses
}

/// The name and the type in `low:f64`, or in `double low`.
fn name_and_type(declaration: &str) -> (&str, &str) {
    declaration.split_once(':').unwrap_or_else(|| {
        let (kind, name) = declaration.split_at(declaration.trim_end_matches(is_in_name).len());
        (name, kind)
    })
}

/// A line for each of `functions` that keeps its types, so that no compiler would object, and whose arguments
/// no longer mean the same.
pub(crate) fn changed_meanings(old_code: &str, new_code: &str, functions: &BTreeSet<String>) -> Vec<String> {
    let (old_uses, new_uses) = (uses(old_code, functions), uses(new_code, functions));
    let change = |(function, new): (&&str, &Vec<Vec<String>>)| {
        let ((old, old_calls), (new, new_calls)) =
            (old_uses.get(function)?.split_first()?, new.split_first()?);
        let pairs = || old.iter().zip(new).map(|(old, new)| (name_and_type(old), name_and_type(new)));
        if old.len() != new.len() || pairs().any(|(old, new)| old.1 != new.1) {
            return None;
        }
        let renamed = pairs().filter(|(old, new)| old.0 != new.0);
        let renamed =
            Vec::from_iter(renamed.map(|(old, new)| format!("`{}` in place of `{}`", new.0, old.0)));
        // One new name for the same values is only a new name.
        let is_harmless = renamed.is_empty()
            || (renamed.len() == 1 && BTreeSet::from_iter(old_calls) == BTreeSet::from_iter(new_calls));
        (!is_harmless).then(|| format!("{function} would get {}", renamed.join(", and ")))
    };
    new_uses.iter().filter_map(change).collect()
}
