//! Damaging a text as a bad merge or a slip of the hand does.

use proptest::prelude::*;
use proptest::sample::{Index, select};

const SCRAPS: &[&str] = &[
    "",
    "{",
    "}",
    "(",
    "[",
    "]",
    "<",
    ">",
    "/",
    "\"",
    "\\",
    "&",
    ",",
    "-1",
    "0",
    "1e999",
    "99999999999999999999",
    "é",
    "\n",
    "\0",
    "..",
    "<!--",
    "=",
];

/// Replaces a few bytes with a scrap, or with another stretch of the text.
#[derive(Clone, Debug)]
pub struct Damage {
    at: Index,
    removed: usize,
    scrap: &'static str,
    copied: Option<(Index, usize)>,
}

pub fn damages() -> impl Strategy<Value = Vec<Damage>> {
    let copied = proptest::option::weighted(0.3, (any::<Index>(), 0..40_usize));
    let one = (any::<Index>(), 0..8_usize, select(SCRAPS), copied);
    proptest::collection::vec(
        one.prop_map(|(at, removed, scrap, copied)| Damage { at, removed, scrap, copied }),
        1..4,
    )
}

pub fn damaged(text: &str, damages: &[Damage]) -> String {
    let stretch = |text: &str, at: Index, length: usize| {
        let start = text.floor_char_boundary(at.index(text.len() + 1));
        start..text.floor_char_boundary(start + length)
    };
    let mut damaged = text.to_owned();
    for Damage { at, removed, scrap, copied } in damages {
        let put = copied.map_or(*scrap, |(from, length)| &text[stretch(text, from, length)]);
        damaged.replace_range(stretch(&damaged, *at, *removed), put);
    }
    damaged
}
