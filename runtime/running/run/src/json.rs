//! JSON as other programs write it, which may have `Infinity` and `NaN`.

use arbitree_agent::Value;
use jiter::JsonValue;

pub fn parse(text: &str) -> Result<Value, String> {
    let parsed =
        JsonValue::parse(text.as_bytes(), true).map_err(|error| error.description(text.as_bytes()))?;
    Ok(value_of(&parsed))
}

fn value_of(json: &JsonValue<'_>) -> Value {
    match json {
        JsonValue::Null => Value::Unit,
        JsonValue::Bool(flag) => Value::Bool(*flag),
        JsonValue::Int(whole) => Value::Int(*whole),
        JsonValue::BigInt(whole) => whole.to_string().parse::<f64>().ok().into(),
        JsonValue::Float(number) => Value::Float(*number),
        JsonValue::Str(text) => (&**text).into(),
        JsonValue::Array(items) => Value::list(items.iter().map(value_of)),
        JsonValue::Object(entries) => Value::map(entries.iter().map(|(key, part)| (&**key, value_of(part)))),
    }
}

/// The other way. An infinity is `1e999`, which every reader of JSON that has such numbers takes for one.
pub fn text_of(value: &Value) -> String {
    text_with_nan(value, "null")
}

/// `nan` is what a NaN is written as.
pub fn text_with_nan(value: &Value, nan: &str) -> String {
    let joined = |parts: Vec<String>| parts.join(",");
    match value {
        Value::Float(number) if number.is_nan() => nan.into(),
        Value::Float(number) if number.is_infinite() => if *number > 0.0 { "1e999" } else { "-1e999" }.into(),
        Value::List(items) if !value.is_finite() => {
            format!("[{}]", joined(items.iter().map(|item| text_with_nan(item, nan)).collect()))
        }
        Value::Map(map) if !value.is_finite() => {
            let entry = |(key, part)| {
                format!("{}:{}", text_of(&Value::Text(Clone::clone(key))), text_with_nan(part, nan))
            };
            format!("{{{}}}", joined(map.iter().map(entry).collect()))
        }
        _ => serde_json::to_string(value).unwrap_or_default(),
    }
}
