//! Giving a blackboard key another name.
//!
//! The name changes in every scope and in the parameters of subtrees, so each use stays connected to the same others.

use std::sync::Arc;

use serde_json::value::RawValue;

use crate::document::{Document, Json, JsonMap, Logic, Node, board_key, board_reference};
use crate::kinds::Kind;
use crate::locate::{entries, items, offset};
use crate::settings::{STUB_OUTPUTS, SettingType};

/// Both names are without `@`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyRename {
    pub old: String,
    pub new: String,
}

/// Gives Rhai code with the key renamed, if it has the key.
type InCode<'a> = &'a dyn Fn(&str) -> Option<String>;

impl KeyRename {
    /// The new name for `key`, if that is the old one. An `@`, or the subtrees before it, stay.
    pub fn of(&self, key: &str) -> Option<String> {
        let start =
            key.strip_suffix(&self.old).filter(|start| ["", "@"].contains(start) || start.ends_with('/'))?;
        Some(format!("{start}{}", self.new))
    }

    pub fn reversed(&self) -> Self {
        Self { old: self.new.clone(), new: self.old.clone() }
    }

    fn names(&self, table: &mut JsonMap) {
        *table = std::mem::take(table)
            .into_iter()
            .map(|(key, value)| (self.of(&key).unwrap_or(key), value))
            .collect();
    }

    fn references(&self, value: &mut Json) {
        match (board_key(value).and_then(|key| self.of(key)), value) {
            (Some(key), value) => *value = board_reference(&key),
            (_, Json::Object(entries)) => entries.values_mut().for_each(|it| self.references(it)),
            (_, Json::Array(items)) => items.iter_mut().for_each(|it| self.references(it)),
            _ => {}
        }
    }

    fn node(&self, node: &mut Node, in_code: InCode<'_>) {
        // An output that is named like a bound parameter goes to that parameter's key.
        if node.params.get(&self.old).and_then(board_key).is_none()
            && let Some(Json::Object(outputs)) = node.settings.get_mut(STUB_OUTPUTS.spec.name)
        {
            self.names(outputs);
        }
        for (name, value) in &mut node.settings {
            let is_key = node.kind.setting(name).is_some_and(|spec| matches!(spec.holds, SettingType::Key));
            if let Some(key) = value.as_str().filter(|_| is_key).and_then(|key| self.of(key)) {
                *value = key.into();
            }
        }
        let weights = node.children.iter_mut().chain(&mut node.as_option).flat_map(|child| &mut child.weight);
        node.settings
            .values_mut()
            .chain(node.params.values_mut())
            .chain(weights)
            .for_each(|it| self.references(it));
        for transition in node.transition_lists_mut().flatten() {
            transition.after.iter_mut().for_each(|it| self.references(it));
            transition.data_to = transition.data_to.take().map(|key| self.of(&key).unwrap_or(key));
        }
        if node.kind == Kind::Subtree {
            self.names(&mut node.params);
        }
        self.names(&mut node.declared_params);
        if let Logic::Expr(body) = &node.logic
            && let Some(body) = in_code(body)
        {
            node.logic = Logic::Expr(body);
        }
    }

    pub fn in_document(&self, document: &Document, in_code: InCode<'_>) -> Document {
        let mut document = document.clone();
        for node in document.nodes.values_mut() {
            let mut renamed = Node::clone(node);
            self.node(&mut renamed, in_code);
            if renamed != **node {
                *node = Arc::new(renamed);
            }
        }
        let typed = document.interface.as_mut().and_then(|it| it.get_mut("blackboard")?.as_object_mut());
        typed.into_iter().chain([&mut document.blackboard]).for_each(|table| self.names(table));
        let shared = |(key, combine): (crate::Id, _)| (self.of(&key).map_or(key, Into::into), combine);
        document.team.keys = document.team.keys.drain(..).map(shared).collect();
        let parts = document.rules.values_mut().filter_map(Json::as_object_mut).flatten();
        let parts = parts.filter(|(name, _)| *name != "note").map(|(_, code)| code);
        for code in parts.chain(document.assumptions.values_mut()) {
            if let Some(renamed) = code.as_str().and_then(in_code) {
                *code = renamed.into();
            }
        }
        document
    }

    /// Changes the text of a test file in just the places that name the key.
    pub fn in_tests(&self, text: &str, in_code: InCode<'_>) -> Option<String> {
        let (mut changes, mut waiting) =
            (Vec::new(), vec![(String::new(), serde_json::from_str::<&RawValue>(text).ok()?)]);
        let quoted = |text: &str| Json::from(text).to_string();
        while let Some((field, raw)) = waiting.pop() {
            if field == "blackboard" || field == "outputs" || field.ends_with(".set") {
                for (key, value) in entries(raw).unwrap_or_default() {
                    let (old, start) = (quoted(&key), text[..offset(text, value)].rfind(&quoted(&key)));
                    changes.extend(
                        start.zip(self.of(&key)).map(|(start, new)| (start..start + old.len(), quoted(&new))),
                    );
                }
            } else if let Ok(code) = serde_json::from_str::<String>(raw.get()) {
                let (start, renamed) =
                    (offset(text, raw), Some(code).filter(|_| field == "expect").and_then(|it| in_code(&it)));
                changes.extend(renamed.map(|code| (start..start + raw.get().len(), quoted(&code))));
            } else if !["observe", "params", "events"].contains(&&*field) {
                waiting.extend(entries(raw).unwrap_or_default());
                waiting.extend(items(raw).unwrap_or_default().into_iter().map(|item| (field.clone(), item)));
            }
        }
        changes.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        let mut renamed = text.to_owned();
        changes.into_iter().for_each(|(range, new)| renamed.replace_range(range, &new));
        (renamed != text).then_some(renamed)
    }
}
