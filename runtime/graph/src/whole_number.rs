//! Whole numbers in files, which some tools write as `1.0`. These are for serde's `deserialize_with`.

use serde::de::{Deserialize, Deserializer, Error};

use crate::document::Json;

/// A decimal past this may not be the number that was meant.
const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;

pub fn of(json: &Json) -> Option<u64> {
    let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..=LARGEST_EXACT).contains(number);
    json.as_u64().or(json.as_f64().filter(is_whole).map(|number| number as u64))
}

fn checked<E: Error>(json: &Json) -> Result<u64, E> {
    of(json).ok_or_else(|| E::custom(format!("{:.40} is no whole number from 0", json.to_string())))
}

pub fn required<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
    checked(&Json::deserialize(from)?)
}

pub fn optional<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    Option::<Json>::deserialize(from)?.as_ref().map(checked).transpose()
}
