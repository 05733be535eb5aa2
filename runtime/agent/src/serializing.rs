//! A program's own data as a value. It is what `serde_json` would write and Arbitree read, without the JSON in between.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Write;

pub use serde::de::value::Error;
use serde::ser::{self, Error as _, Serialize};

use crate::map::Map;
use crate::value::{Text, Value};

pub fn value_of(data: &(impl Serialize + ?Sized)) -> Result<Value, Error> {
    data.serialize(ToValue)
}

struct ToValue;

/// The parts so far, and the name of the enum's variant that they belong to.
struct Parts<T>(Vec<T>, Option<&'static str>);

/// With the key that waits for its value.
struct Entries(Vec<(Text, Value)>, Option<Text>);

fn tagged(variant: Option<&'static str>, value: Value) -> Value {
    match variant {
        Some(variant) => Value::map([(variant, value)]),
        None => value,
    }
}

macro_rules! scalars {
    ($($method:ident($($argument:ident: $kind:ty),*) => $value:expr;)*) => {$(
        #[inline]
        fn $method(self, $($argument: $kind),*) -> Result<Value, Error> {
            Ok($value)
        }
    )*};
}

impl ser::Serializer for ToValue {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Parts<Value>;
    type SerializeTuple = Parts<Value>;
    type SerializeTupleStruct = Parts<Value>;
    type SerializeTupleVariant = Parts<Value>;
    type SerializeMap = Entries;
    type SerializeStruct = Parts<(Text, Value)>;
    type SerializeStructVariant = Parts<(Text, Value)>;

    scalars! {
        serialize_bool(flag: bool) => flag.into();
        serialize_i8(whole: i8) => Value::Int(whole.into());
        serialize_i16(whole: i16) => Value::Int(whole.into());
        serialize_i32(whole: i32) => whole.into();
        serialize_i64(whole: i64) => whole.into();
        serialize_i128(whole: i128) => i64::try_from(whole).map_or(Value::Float(whole as f64), Value::Int);
        serialize_u8(whole: u8) => Value::Int(whole.into());
        serialize_u16(whole: u16) => Value::Int(whole.into());
        serialize_u32(whole: u32) => whole.into();
        serialize_u64(whole: u64) => i64::try_from(whole).map_or(Value::Float(whole as f64), Value::Int);
        serialize_u128(whole: u128) => i64::try_from(whole).map_or(Value::Float(whole as f64), Value::Int);
        serialize_f32(number: f32) => if number.is_finite() { Value::Float(number.into()) } else { Value::Unit };
        serialize_f64(number: f64) => if number.is_finite() { Value::Float(number) } else { Value::Unit };
        serialize_char(letter: char) => letter.to_string().into();
        serialize_str(text: &str) => text.into();
        serialize_bytes(bytes: &[u8]) => Value::list(bytes.iter().copied().map(u32::from));
        serialize_none() => Value::Unit;
        serialize_unit() => Value::Unit;
        serialize_unit_struct(_name: &'static str) => Value::Unit;
        serialize_unit_variant(_name: &'static str, _index: u32, variant: &'static str) => variant.into();
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Result<Value, Error> {
        value_of(inner)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        inner: &T,
    ) -> Result<Value, Error> {
        value_of(inner)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        inner: &T,
    ) -> Result<Value, Error> {
        Ok(tagged(Some(variant), value_of(inner)?))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<Value, Error> {
        Value::try_list(items.into_iter().map(|item| value_of(&item)))
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Parts<Value>, Error> {
        self.serialize_tuple(length.unwrap_or(0))
    }

    fn serialize_tuple(self, length: usize) -> Result<Parts<Value>, Error> {
        Ok(Parts(Vec::with_capacity(length), None))
    }

    fn serialize_tuple_struct(self, _: &'static str, length: usize) -> Result<Parts<Value>, Error> {
        self.serialize_tuple(length)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Result<Parts<Value>, Error> {
        Ok(Parts(Vec::with_capacity(length), Some(variant)))
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Entries, Error> {
        Ok(Entries(Vec::with_capacity(length.unwrap_or(0)), None))
    }

    fn serialize_struct(self, _: &'static str, length: usize) -> Result<Self::SerializeStruct, Error> {
        Ok(Parts(Vec::with_capacity(length), None))
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Result<Self::SerializeStruct, Error> {
        Ok(Parts(Vec::with_capacity(length), Some(variant)))
    }
}

macro_rules! lists {
    ($($kind:ident::$method:ident),*) => {$(
        impl ser::$kind for Parts<Value> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
                value_of(item).map(|item| self.0.push(item))
            }

            fn end(self) -> Result<Value, Error> {
                Ok(tagged(self.1, self.0.into()))
            }
        }
    )*};
}

lists!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! records {
    ($($kind:ident),*) => {$(
        impl ser::$kind for Parts<(Text, Value)> {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, part: &T) -> Result<(), Error> {
                value_of(part).map(|part| self.0.push((name.into(), part)))
            }

            fn end(self) -> Result<Value, Error> {
                Ok(tagged(self.1, Map::from(self.0).into()))
            }
        }
    )*};
}

records!(SerializeStruct, SerializeStructVariant);

struct Written<'a, T: ?Sized>(&'a T);

impl<T: Serialize + ?Sized> core::fmt::Display for Written<'_, T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.0.serialize(f)
    }
}

impl ser::SerializeMap for Entries {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.1 = Some(match value_of(key)? {
            Value::Text(text) => text,
            // An id of 64 bits has lost digits as a float, so serde's own text is taken.
            Value::Float(_) => {
                let mut text = String::new();
                write!(text, "{}", Written(key))
                    .map_err(|_| Error::custom("a key must be a string or a number"))?;
                text.into()
            }
            plain @ (Value::Bool(_) | Value::Int(_)) => plain.to_string().into(),
            other => {
                return Err(Error::custom(format_args!(
                    "a key must be a string, and is {}",
                    other.brief(40)
                )));
            }
        });
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, part: &T) -> Result<(), Error> {
        let key = self.1.take().ok_or_else(|| Error::custom("a map's entry has no key"))?;
        value_of(part).map(|part| self.0.push((key, part)))
    }

    fn end(self) -> Result<Value, Error> {
        Ok(Map::from(self.0).into())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[derive(serde::Serialize)]
    enum Order {
        Stop,
        Go(f32),
        Turn(i8, u64),
        Hold { until: Option<f64>, by: char },
    }

    #[derive(serde::Serialize)]
    struct Seen {
        orders: Vec<Order>,
        gaps: [f64; 2],
        by_id: BTreeMap<u64, (bool, ())>,
        #[serde(flatten)]
        further: BTreeMap<&'static str, Vec<u8>>,
    }

    #[test]
    fn data_becomes_what_its_json_would() {
        let seen = Seen {
            orders: vec![
                Order::Stop,
                Order::Go(0.5),
                Order::Turn(-1, u64::MAX),
                Order::Hold { until: None, by: 'é' },
            ],
            gaps: [f64::NAN, -0.0],
            by_id: [(10, (true, ())), (9, (false, ())), (u64::MAX, (true, ()))].into(),
            further: [("a", vec![1]), ("gaps", vec![])].into(),
        };
        let through_json: Value = serde_json::from_str(&serde_json::to_string(&seen).unwrap()).unwrap();
        assert_eq!(value_of(&seen).unwrap(), through_json);
        assert_eq!(through_json.get("gaps"), Some(&Value::list([0; 0])));
        let error = value_of(&BTreeMap::from([((1, 2), 3)])).unwrap_err();
        assert_eq!(error.to_string(), "a key must be a string, and is [1, 2]");
    }
}
