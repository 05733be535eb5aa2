//! Whole and decimal numbers as a type declares them.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use crate::types::Type;
use crate::value::Value;

/// A whole number that is given for a `float` becomes one, as scripts divide whole numbers otherwise.
pub fn as_declared(value: Value, declared: &Type) -> Value {
    converted(&value, declared).unwrap_or(value)
}

/// The value with its numbers as the type declares them. `None` if no number changes.
#[inline]
pub fn converted(value: &Value, declared: &Type) -> Option<Value> {
    match (value, declared) {
        (Value::Float(_), Type::Float(_))
        | (Value::Int(_), Type::Int(_))
        | (Value::Unit | Value::Bool(_) | Value::Text(_), _) => None,
        _ => converted_part_by_part(value, declared),
    }
}

fn converted_part_by_part(value: &Value, declared: &Type) -> Option<Value> {
    let all = declared.alternatives();
    let takes_whole = || all.iter().any(|each| matches!(each, Type::Int(_) | Type::Any));
    let takes_decimal = || all.iter().any(|each| matches!(each, Type::Float(_) | Type::Any));
    match value {
        Value::Int(whole) if takes_decimal() && !takes_whole() => Some(Value::Float(*whole as f64)),
        Value::Float(_) if takes_whole() && !takes_decimal() => value.as_int().map(Value::Int),
        Value::List(items) => {
            let item = one_type(all.iter().filter_map(|each| match each {
                Type::List(item, _) => Some(&**item),
                _ => None,
            }))?;
            let mut changed: Option<Vec<Value>> = None;
            for (index, each) in items.iter().enumerate() {
                if let Some(new) = converted(each, &item) {
                    changed.get_or_insert_with(|| items.to_vec())[index] = new;
                }
            }
            changed.map(Value::list)
        }
        Value::Map(map) => {
            let mut changed: Option<crate::Map> = None;
            for (name, part) in
                map.iter().filter(|(_, part)| !matches!(part, Value::Unit | Value::Bool(_) | Value::Text(_)))
            {
                let holds = one_type(all.iter().filter_map(|each| match each {
                    Type::Record(record) => Some(&record.field(name)?.holds),
                    _ => None,
                }));
                if let Some(new) = holds.and_then(|holds| converted(part, &holds)) {
                    changed.get_or_insert_with(|| (**map).clone()).insert(name.clone(), new);
                }
            }
            changed.map(Value::from)
        }
        _ => None,
    }
}

/// Their union. This runs in every tick, so a single type is not copied.
fn one_type<'a>(mut types: impl Iterator<Item = &'a Type>) -> Option<Cow<'a, Type>> {
    let (first, second) = (types.next()?, types.next());
    Some(second.map_or(Cow::Borrowed(first), |second| {
        Cow::Owned(Type::either([first, second].into_iter().chain(types).cloned()))
    }))
}
