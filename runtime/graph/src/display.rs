//! Users' text and numbers, made fit for what Arbitree shows and writes.

use std::borrow::Cow;

use arbitree_agent::Value;
use heck::ToSnakeCase;

const LONGEST_IDENTIFIER: usize = 48;

/// `text` as a lower-case identifier; `fallback` stands in for what cannot start one.
pub fn identifier(text: &str, fallback: &str) -> String {
    let ascii: String = text.chars().map(|letter| if letter.is_ascii() { letter } else { '_' }).collect();
    let name: String = ascii.to_snake_case().chars().take(LONGEST_IDENTIFIER).collect();
    match name.trim_end_matches('_') {
        "" => fallback.into(),
        name if name.starts_with(|first: char| first.is_ascii_digit()) => format!("{fallback}_{name}"),
        name => name.into(),
    }
}

/// `text` without the characters that XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(
        |letter: char| {
            (letter.is_control() && !"\n\t".contains(letter)) || matches!(letter, '\u{fffe}' | '\u{ffff}')
        },
        "\u{fffd}",
    )
}

/// `text` with each control character that `keep` does not name written as in JSON, so that a terminal shows it.
pub fn escape_controls<'a>(text: &'a str, keep: &[char]) -> Cow<'a, str> {
    let is_escaped = |letter: char| letter.is_control() && !keep.contains(&letter);
    if !text.contains(is_escaped) {
        return text.into();
    }
    let shown =
        |letter: char| if is_escaped(letter) { format!("\\u{:04x}", letter as u32) } else { letter.into() };
    text.chars().map(shown).collect()
}

/// A name that cannot pose as further lines of output.
pub fn one_line(name: &str) -> Cow<'_, str> {
    escape_controls(name, &[])
}

/// Two decimals at most, and none that are zero.
pub fn number(value: f64) -> String {
    let text = format!("{value:.2}");
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0" } else { text }.into()
}

/// A value for a person to read, in about `most` characters. Its decimals have four digits, or two after the point.
pub fn glance(value: &Value, most: usize) -> String {
    fn rounded(value: &Value, parts: &mut std::ops::Range<usize>) -> Value {
        match value {
            Value::Float(number) if number.abs() >= 100.0 => {
                format!("{number:.2}").parse().unwrap_or(*number).into()
            }
            Value::Float(number) => format!("{number:.3e}").parse().unwrap_or(*number).into(),
            Value::List(items) => {
                Value::list(items.iter().map_while(|it| parts.next().map(|_| rounded(it, parts))))
            }
            Value::Map(map) => Value::map(
                map.iter().map_while(|(name, it)| parts.next().map(|_| (name.clone(), rounded(it, parts)))),
            ),
            other => other.clone(),
        }
    }
    // Each part takes a character at least, so no more of them can show.
    rounded(value, &mut (0..most)).brief(most)
}

/// "1 error", "2 errors".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
