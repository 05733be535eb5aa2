//! The data that passes between worlds, scripts and the blackboard.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use arbitree_core::BoardValue;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::map::Map;

/// A string that is cheap to clone. A short one takes no heap, and so shares no count with other threads.
pub type Text = ecow::EcoString;

/// JSON-like data that is cheap to clone. Whole numbers and decimals stay apart, as in Rhai.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(untagged)]
// With a tag of one byte, a value is moved in odd pieces, which stalls the processor.
#[repr(usize)]
pub enum Value {
    #[default]
    Unit,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Text),
    List(Arc<[Value]>),
    Map(Arc<Map>),
}

impl Value {
    pub fn map<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Map(Arc::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()))
    }

    pub fn list<V: Into<Value>>(items: impl IntoIterator<Item = V>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// A list of the items, or the first error among them. It does not stop there, so that the list is built in its place.
    #[doc(hidden)]
    #[inline]
    pub fn try_list<E>(items: impl Iterator<Item = Result<Self, E>>) -> Result<Self, E> {
        let mut first_error = None;
        let or_unit = |item: Result<Self, E>| {
            item.unwrap_or_else(|error| {
                first_error.get_or_insert(error);
                Self::Unit
            })
        };
        let items = items.map(or_unit).collect();
        first_error.map_or(Ok(Self::List(items)), Err)
    }

    /// As `==`, but a NaN is itself, and -0.0 is not 0.0.
    #[doc(hidden)]
    pub fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(one), Self::Float(other)) => one.to_bits() == other.to_bits(),
            (Self::List(these), Self::List(those)) => {
                these.len() == those.len()
                    && these.iter().zip(those.iter()).all(|(one, other)| one.is_identical(other))
            }
            (Self::Map(these), Self::Map(those)) => {
                these.keys().eq(those.keys())
                    && these.values().zip(those.values()).all(|(one, other)| one.is_identical(other))
            }
            _ => self == other,
        }
    }

    pub fn is_unit(&self) -> bool {
        matches!(self, Self::Unit)
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    /// A whole number, even if it is written as `3.0`.
    pub fn as_int(&self) -> Option<i64> {
        match *self {
            Self::Int(value) => Some(value),
            Self::Float(value) if value == (value as i64) as f64 => Some(value as i64),
            _ => None,
        }
    }

    /// A whole number counts too.
    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Int(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// A map's entry.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// False if a NaN or an infinity is anywhere in it.
    pub fn is_finite(&self) -> bool {
        match self {
            Self::Float(value) => value.is_finite(),
            Self::List(items) => items.iter().all(Self::is_finite),
            Self::Map(map) => map.values().all(Self::is_finite),
            _ => true,
        }
    }

    /// Roughly the memory that it takes, if it shares none.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) => text.len(),
                Self::List(items) => items.iter().map(Self::bytes).sum(),
                Self::Map(map) => map.iter().map(|(key, value)| 64 + key.len() + value.bytes()).sum(),
                _ => 0,
            }
    }

    /// The type as a message would name it: "a whole number".
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Unit => "nothing",
            Self::Bool(_) => "true or false",
            Self::Int(_) => "a whole number",
            Self::Float(_) => "a decimal number",
            Self::Text(_) => "a string",
            Self::List(_) => "an array",
            Self::Map(_) => "a map",
        }
    }

    /// As displayed, but cut to about `most` characters.
    pub fn brief(&self, most: usize) -> String {
        struct Capped(String, usize);
        impl fmt::Write for Capped {
            fn write_char(&mut self, character: char) -> fmt::Result {
                self.1 = self.1.checked_sub(1).ok_or(fmt::Error)?;
                self.0.push(character);
                Ok(())
            }
            fn write_str(&mut self, text: &str) -> fmt::Result {
                text.chars().try_for_each(|character| self.write_char(character))
            }
        }
        let mut capped = Capped(String::new(), most);
        if fmt::write(&mut capped, format_args!("{self}")).is_err() {
            capped.0.push('…');
        }
        capped.0
    }
}

/// A derived one would copy each part once for every level above it.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("plain data")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Unit)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Unit)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(i64::try_from(value).map_or(Value::Float(value as f64), Value::Int))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        core::iter::from_fn(|| items.next_element::<Value>().transpose())
            .collect::<Result<_, _>>()
            .map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        core::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<Map, _>>().map(Value::from)
    }
}

impl BoardValue for Value {
    fn as_number(&self) -> Option<f64> {
        self.as_float()
    }

    fn matches(&self, case: &Self) -> bool {
        match (self, case) {
            (Self::Int(_), Self::Float(_)) | (Self::Float(_), Self::Int(_)) => {
                self.as_float() == case.as_float()
            }
            _ => self == case,
        }
    }
}

/// Writes the value much as a script would.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |index: usize| if index == 0 { "" } else { ", " };
        match self {
            Self::Unit => f.write_str("()"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::List(items) => {
                f.write_str("[")?;
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, item)| write!(f, "{}{item}", separator(index)))?;
                f.write_str("]")
            }
            Self::Map(map) => {
                f.write_str("{")?;
                map.iter()
                    .enumerate()
                    .try_for_each(|(index, (key, value))| write!(f, "{}{key}: {value}", separator(index)))?;
                f.write_str("}")
            }
        }
    }
}

macro_rules! value_from {
    ($($source:ty => |$it:ident| $value:expr),* $(,)?) => {$(
        impl From<$source> for Value {
            fn from($it: $source) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    () => |_unit| Self::Unit,
    bool => |value| Self::Bool(value),
    i32 => |value| Self::Int(value.into()),
    u32 => |value| Self::Int(value.into()),
    i64 => |value| Self::Int(value),
    usize => |value| Self::Int(i64::try_from(value).unwrap_or(i64::MAX)),
    f64 => |value| Self::Float(value),
    &str => |text| Self::Text(text.into()),
    String => |text| Self::Text(text.into()),
    Text => |text| Self::Text(text),
    Vec<Value> => |items| Self::List(items.into()),
    Map => |map| Self::Map(Arc::new(map)),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unit, Into::into)
    }
}
