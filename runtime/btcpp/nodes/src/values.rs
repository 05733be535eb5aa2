//! The library's conversions between text, numbers and truth.

use alloc::format;
use alloc::string::{String, ToString};

use arbitree_agent::{Status, Value};

/// Numbers that are no further apart are equal.
pub(crate) const TOLERANCE: f64 = f32::EPSILON as f64;

pub fn to_number(value: &Value) -> Option<f64> {
    match value {
        Value::Bool(value) => Some(f64::from(*value)),
        Value::Text(text) => text.trim().parse().ok(),
        _ => value.as_float(),
    }
}

pub fn to_int(value: &Value) -> Option<i64> {
    match value {
        Value::Bool(value) => Some(i64::from(*value)),
        // The library reads the digits that a text starts with.
        Value::Text(text) => text.trim().split('.').next()?.parse().ok(),
        _ => value.as_int(),
    }
}

pub fn to_bool(value: &Value) -> Option<bool> {
    match value.as_str() {
        Some("true" | "True" | "TRUE" | "1") => Some(true),
        Some("false" | "False" | "FALSE" | "0") => Some(false),
        Some(_) => None,
        None => to_number(value).map(|number| number != 0.0),
    }
}

/// A decimal gets six places, as from `std::to_string`.
pub fn to_text(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.to_string()),
        Value::Float(number) => Some(format!("{number:.6}")),
        _ => to_int(value).map(|number| number.to_string()),
    }
}

pub fn to_status(value: &Value) -> Option<Status> {
    let name = value.as_str()?;
    Status::ALL.into_iter().find(|status| status.name().eq_ignore_ascii_case(name.trim()))
}

pub(crate) fn is_same_case(one: &str, other: &str) -> bool {
    let numbers = one.parse::<f64>().ok().zip(other.parse::<f64>().ok());
    one == other || numbers.is_some_and(|(one, other)| (one - other).abs() <= TOLERANCE)
}

/// The type that is part of a node's name, as in `LoopInt`.
#[derive(Clone, Copy)]
pub(crate) enum ItemType {
    Int,
    Double,
    Bool,
    String,
}

impl ItemType {
    pub(crate) fn convert(self, value: &Value) -> Option<Value> {
        match self {
            Self::Int => to_int(value).map(Value::from),
            Self::Double => to_number(value).map(Value::from),
            Self::Bool => to_bool(value).map(Value::from),
            Self::String => to_text(value).map(Value::from),
        }
    }
}
