//! Filling in the fixed text around the rules.

use arbitree_ir::Needs;

/// A name in a template, and the text that it stands for.
pub(crate) type Part = (&'static str, String);

/// Keeps the lines between `@if a b` and `@else` or `@end` only if `a` or `b` is needed, and then replaces
/// each `@name@`. What is put in is not searched again, as it may be a user's text.
///
/// An unknown condition or part panics, as does one of `own` that the template lacks. An export with scripts has
/// every part, so each of its tests checks all names, also on the lines that it leaves out.
pub(super) fn fill(template: &str, needs: &Needs, shared: &[Part], own: &[Part]) -> String {
    for (name, _) in own {
        debug_assert!(template.contains(&format!("@{name}@")), "the template lacks the part `{name}`");
    }
    let part = |name: &str| {
        let found = own.iter().chain(shared).find(|part| part.0 == name);
        found.unwrap_or_else(|| unreachable!("no part is called `{name}`")).1.trim_end_matches('\n')
    };
    let (mut pieces, mut conditions) = (Vec::new(), Vec::new());
    for line in template.lines() {
        let mut filled =
            (0..).zip(line.split('@')).map(|(index, it)| if index % 2 == 1 { part(it) } else { it });
        match (line, line.strip_prefix("@if ")) {
            (_, Some(names)) => conditions.push(names.split(' ').filter(|name| needs[*name]).count() > 0),
            ("@else", _) => conditions.iter_mut().rev().take(1).for_each(|holds| *holds = !*holds),
            ("@end", _) => assert!(conditions.pop().is_some(), "an `@end` has no `@if`"),
            _ if conditions.contains(&false) => debug_assert!(!needs["scripts"] || filled.all(|_| true)),
            _ => {
                let start = pieces.len();
                pieces.extend(filled);
                // A part without text leaves no empty line.
                if line.is_empty() || pieces[start..].iter().any(|piece| !piece.is_empty()) {
                    pieces.push("\n");
                }
            }
        }
    }
    assert!(conditions.is_empty(), "an `@if` has no `@end`");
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

    fn filled(template: &str) -> String {
        let needs = [("a", false), ("b", true), ("scripts", true)].map(|(name, holds)| (name.into(), holds));
        fill(template, &needs.into(), &[("y", String::new())], &[("x", "@y@\n@end".to_owned())])
    }

    #[test]
    fn only_needed_lines_stay_and_parts_stay_text() {
        let template = "@if a b\n@x@!\n@if a\nno\n@else\nyes\n@end\n@end\n@if a\nno\n@end\n@y@\n";
        assert_eq!(filled(template), "@y@\n@end!\nyes\n");
    }

    #[test]
    fn a_wrong_name_is_found_also_where_it_is_left_out() {
        for template in ["@x@\n@if a\n@z@\n@end", "@x@\n@if b c\n@end", "@y@", "@x@\n@if a", "@x@\n@end"] {
            assert!(std::panic::catch_unwind(|| filled(template)).is_err(), "{template}");
        }
    }
}
