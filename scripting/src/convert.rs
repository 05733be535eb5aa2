//! Between Rhai's values and Arbitree's.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use arbitree_agent::{Map, Value};
use rhai::Dynamic;

use crate::sandbox::{LONGEST_STRING, MOST_ITEMS};

const DEEPEST: usize = 64;

pub(crate) fn to_dynamic(value: &Value) -> Dynamic {
    match value {
        Value::Unit => Dynamic::UNIT,
        Value::Bool(value) => Dynamic::from_bool(*value),
        Value::Int(value) => Dynamic::from_int(*value),
        Value::Float(value) => Dynamic::from_float(*value),
        Value::Text(text) => (&**text).into(),
        Value::List(items) => Dynamic::from_array(items.iter().map(to_dynamic).collect()),
        Value::Map(map) => {
            Dynamic::from_map(map.iter().map(|(key, value)| ((&**key).into(), to_dynamic(value))).collect())
        }
    }
}

/// Why a value cannot leave its script.
#[derive(Debug)]
pub(crate) enum Unfit {
    TooLarge,
    NotData(String),
}

impl core::fmt::Display for Unfit {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self {
            Self::TooLarge => f.write_str("is too large or too deeply nested"),
            Self::NotData(name) => {
                write!(f, "holds {name}, but only numbers, strings, booleans, arrays and maps can be kept")
            }
        }
    }
}

/// Rhai does not check its size limits on every path, so they are checked again here.
pub(crate) fn to_value(dynamic: &Dynamic) -> Result<Value, Unfit> {
    SizeBudget { items: 2 * MOST_ITEMS, bytes: 4 * LONGEST_STRING }.take(dynamic, 0)
}

struct SizeBudget {
    items: usize,
    bytes: usize,
}

impl SizeBudget {
    fn text(&mut self, text: &str) -> Result<arbitree_agent::Text, Unfit> {
        self.bytes = self.bytes.checked_sub(text.len()).ok_or(Unfit::TooLarge)?;
        Ok(text.into())
    }

    fn take(&mut self, dynamic: &Dynamic, depth: usize) -> Result<Value, Unfit> {
        self.items = self.items.checked_sub(1).filter(|_| depth <= DEEPEST).ok_or(Unfit::TooLarge)?;
        Ok(if let Ok(value) = dynamic.as_int() {
            Value::Int(value)
        } else if let Ok(text) = dynamic.as_immutable_string_ref() {
            Value::Text(self.text(&text)?)
        } else if let Ok(value) = dynamic.as_float() {
            Value::Float(value)
        } else if let Ok(value) = dynamic.as_bool() {
            Value::Bool(value)
        } else if dynamic.is_unit() {
            Value::Unit
        } else if let Ok(items) = dynamic.as_array_ref() {
            items.iter().map(|item| self.take(item, depth + 1)).collect::<Result<Vec<_>, _>>()?.into()
        } else if let Ok(map) = dynamic.as_map_ref() {
            map.iter()
                .map(|(key, item)| Ok((self.text(key)?, self.take(item, depth + 1)?)))
                .collect::<Result<Map, _>>()?
                .into()
        } else if let Ok(character) = dynamic.as_char() {
            character.to_string().into()
        } else {
            return Err(Unfit::NotData(describe(dynamic)));
        })
    }
}

/// What a value is, for a message.
pub(crate) fn describe(dynamic: &Dynamic) -> String {
    match dynamic.type_name().rsplit("::").next().unwrap_or_default() {
        "()" => "nothing".into(),
        "bool" | "i64" | "f64" => format!("{dynamic}"),
        "Fn" => "a function".into(),
        "array" => "an array".into(),
        "Ctx" => "`ctx`".into(),
        "WorldView" => "the world".into(),
        other => format!("a {other}"),
    }
}
