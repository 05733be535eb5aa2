//! Misspelt names in what a test observes and sets.

use arbitree_agent::Value;
use arbitree_agent::types::Type;
use arbitree_graph::{JsonMap, choose_from, near_miss};
use arbitree_run::rules::Complaint;
use arbitree_run::slips::{Vocabulary, plain_key};

use crate::file::Test;
use crate::situation::type_of_field;

/// The fields and keys that a test sets.
pub(crate) fn names_given(test: &Test) -> Vec<&str> {
    let fields = test.ticks.iter().flat_map(|tick| tick.observe.iter().flat_map(JsonMap::keys));
    let keys = test.ticks.iter().flat_map(|tick| tick.blackboard.keys()).chain(test.blackboard.keys());
    let names = indexmap::IndexSet::<&str>::from_iter(
        fields.map(String::as_str).chain(keys.map(|key| plain_key(key))),
    );
    names.into_iter().collect()
}

/// `holds` is the declared type of the field at `path`, and `like` its value at the world's start.
pub(crate) fn in_value(path: &str, value: &Value, holds: &Type, like: &Value) -> Option<Complaint> {
    let alternatives = holds.alternatives();
    match value {
        Value::Text(text) if !alternatives.contains(&Type::Text) => {
            let choices = alternatives
                .iter()
                .flat_map(|it| if let Type::Choice(it) = it { &it.values[..] } else { &[] });
            match Vec::from_iter(choices.map(|choice| &**choice)) {
                choices if choices.contains(&&**text) => None,
                choices if !choices.is_empty() => {
                    Some((format!("`{path}` is never {text:?}"), choose_from(text, &choices)))
                }
                _ => like.as_float().map(|_| {
                    (
                        format!("`{path}` is a string here, and a number in the world"),
                        "write it without quotes".into(),
                    )
                }),
            }
        }
        Value::List(items) => {
            let item = alternatives
                .iter()
                .find_map(|it| if let Type::List(item, _) = it { Some(&**item) } else { None });
            let like = like.as_list().and_then(<[_]>::first).unwrap_or(&Value::Unit);
            items
                .iter()
                .find_map(|each| in_value(&format!("{path}[…]"), each, item.unwrap_or(&Type::Any), like))
        }
        Value::Map(fields) => {
            let declared = alternatives
                .iter()
                .flat_map(|it| if let Type::Record(it) = it { &it.fields[..] } else { &[] });
            let known = Vec::from_iter(
                declared
                    .map(|it| &*it.name)
                    .chain(like.as_map().into_iter().flat_map(|it| it.keys()).map(|it| &**it)),
            );
            // A world may have further fields, so only one that stands in the place of another is a slip.
            let lacking = Vec::from_iter(known.iter().copied().filter(|name| !fields.contains_key(name)));
            fields.iter().find_map(|(name, part)| {
                match arbitree_graph::nearest(name, lacking.iter().copied()) {
                    Some(near) if !known.contains(&&**name) => {
                        Some((format!("`{path}` has no field `{name}`"), format!("did you mean `{near}`?")))
                    }
                    _ => {
                        let holds =
                            alternatives.iter().find_map(|it| type_of_field(it, name)).unwrap_or(&Type::Any);
                        in_value(
                            &format!("{path}.{name}"),
                            part,
                            holds,
                            like.get(name).unwrap_or(&Value::Unit),
                        )
                    }
                }
            })
        }
        _ => None,
    }
}

/// For a world that does not say what its fields are. Two fields that one tick gives are both meant.
pub(crate) fn in_field_name(name: &str, test: &Test, vocabulary: &Vocabulary) -> Option<Complaint> {
    let is_beside = |other: &str| {
        test.ticks
            .iter()
            .flat_map(|tick| &tick.observe)
            .any(|it| it.contains_key(name) && it.contains_key(other))
    };
    let read = vocabulary.fields.iter().map(String::as_str).filter(|other| !is_beside(other));
    let near = near_miss(name, read).filter(|_| !vocabulary.has_word(name))?;
    Some((format!("nothing in the graph reads the field `{name}`"), format!("did you mean `{near}`?")))
}

/// `claims` are the texts of the rules.
pub(crate) fn in_key<'a>(
    key: &str,
    vocabulary: &Vocabulary,
    mut claims: impl Iterator<Item = &'a str>,
) -> Option<Complaint> {
    let keys = Vec::from_iter(vocabulary.keys.iter().map(String::as_str));
    let is_meant = vocabulary.has_key(key)
        || claims.any(|text| text.contains(&format!("{}\"", plain_key(key))))
        || (vocabulary.has_hidden_keys && near_miss(plain_key(key), keys.iter().copied()).is_none());
    (!is_meant).then(|| (format!("nothing in the graph names the key `{key}`"), choose_from(key, &keys)))
}
