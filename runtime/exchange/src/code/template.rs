//! Filling in the fixed text around the rules.

use std::collections::BTreeSet;

use crate::ir::Name;

/// Keeps the lines between `@if a b` and `@else` or `@end` only if `a` or `b` is needed, and then replaces
/// each `@name@`. What is put in is not searched again, as it may be a user's text.
pub(super) fn fill(template: &str, needs: &BTreeSet<Name>, parts: &[&(&str, String)]) -> String {
    let (mut pieces, mut conditions) = (Vec::new(), Vec::new());
    for line in template.lines() {
        match (line, line.strip_prefix("@if ")) {
            (_, Some(names)) => conditions.push(names.split(' ').any(|name| needs.contains(name))),
            ("@else", _) => conditions.iter_mut().rev().take(1).for_each(|holds| *holds = !*holds),
            ("@end", _) => conditions.truncate(conditions.len().saturating_sub(1)),
            _ if conditions.contains(&false) => {}
            _ => {
                let start = pieces.len();
                for (place, piece) in line.split('@').enumerate() {
                    let part = parts.iter().find(|part| place % 2 == 1 && part.0 == piece);
                    pieces.push(part.map_or(piece, |(_, part)| part.trim_end_matches('\n')));
                }
                // A part without text leaves no empty line.
                if line.is_empty() || pieces[start..].iter().any(|piece| !piece.is_empty()) {
                    pieces.push("\n");
                }
            }
        }
    }
    // A text that grows would take up to twice the room.
    pieces.concat()
}

/// The lines of each item, indented by `depth`.
pub(super) fn lines<T>(
    depth: usize,
    items: impl IntoIterator<Item = T>,
    text: impl Fn(T) -> String,
) -> String {
    let mut all = String::new();
    for item in items.into_iter().map(text) {
        for line in item.split('\n') {
            all.extend(
                std::iter::repeat_n("    ", if line.is_empty() { 0 } else { depth }).chain([line, "\n"]),
            );
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_needed_lines_stay_and_parts_stay_text() {
        let template = "@if a b\n@x@!\n@if c\nno\n@else\nyes\n@end\n@end\n@if c\nno\n@end\n@y@\n";
        let parts = [("x", "@y@\n@end".to_owned()), ("y", String::new())];
        assert_eq!(fill(template, &["b".into()].into(), &parts.each_ref()), "@y@\n@end!\nyes\n");
    }
}
