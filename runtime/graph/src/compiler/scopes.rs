//! Giving each blackboard key of each scope its slot.

use crate::settings::Number;
use std::collections::HashMap;

use arbitree_agent::types::Type;
use arbitree_agent::{Compiled, Param, Scope, SlotInfo, Text, Value};
use arbitree_core::{Setting, Slot};

use crate::document::{Document, Json, JsonMap, board_key, to_value};

/// Adds scopes and slots to a program that is being compiled.
#[derive(Default)]
pub(super) struct Scopes {
    pub(super) compiled: Compiled,
    /// By the address of their JSON, so that all instances of a node share one copy.
    values: HashMap<usize, Value>,
    /// The bytes of all names made so far.
    pub(super) name_bytes: usize,
}

impl Scopes {
    pub(super) fn open(&mut self, prefix: Text, shares: Option<usize>) -> usize {
        self.compiled.scopes.push(Scope { prefix, shares, ..Scope::default() });
        self.compiled.scopes.len() - 1
    }

    /// Declares a file's keys, but for those that the subtree's `params` have given already.
    pub(super) fn declare(&mut self, scope: usize, document: &Document) {
        for key in document.typed_keys() {
            self.declare_key(scope, &key.name, key.default.unwrap_or_default(), key.holds);
        }
        for (key, first) in &document.blackboard {
            let first = self.value(first);
            self.declare_key(scope, key, first, Type::Any);
        }
    }

    fn declare_key(&mut self, scope: usize, key: &str, first: Value, holds: Type) {
        let (scope, key) = key.strip_prefix('@').map_or((scope, key), |key| (0, key));
        if !self.compiled.scopes[scope].keys.contains_key(key) {
            let slot = self.add_key(scope, key, !first.is_unit(), first);
            self.compiled.slots[slot as usize].holds = holds;
        }
    }

    pub(super) fn pass_params(&mut self, outer: usize, inner: usize, params: &JsonMap) {
        for (key, given) in params {
            if let Some(outer_key) = board_key(given) {
                let slot = self.slot(outer, outer_key);
                self.compiled.scopes[inner].keys.insert(key.as_str().into(), slot);
            } else {
                let first = self.value(given);
                self.add_key(inner, key, false, first);
            }
        }
    }

    pub(super) fn slot(&mut self, scope: usize, key: &str) -> Slot {
        self.compiled
            .resolve(scope, key)
            .unwrap_or_else(|(owner, key)| self.add_key(owner, key, false, Value::Unit))
    }

    fn add_key(&mut self, scope: usize, key: &str, typed: bool, first: Value) -> Slot {
        let name = format!("{}{key}", self.compiled.scopes[scope].prefix);
        self.name_bytes += name.len();
        let slot = self.add_slot(SlotInfo { name: Some(name.into()), first, typed, holds: Type::Any });
        self.compiled.scopes[scope].keys.insert(key.into(), slot);
        slot
    }

    fn add_slot(&mut self, info: SlotInfo) -> Slot {
        self.compiled.slots.push(info);
        (self.compiled.slots.len() - 1) as Slot
    }

    fn value(&mut self, json: &Json) -> Value {
        self.values.entry(std::ptr::from_ref(json).addr()).or_insert_with(|| to_value(json)).clone()
    }

    /// The slot that a reference names, or a new one that holds a constant.
    pub(super) fn operand(&mut self, scope: usize, json: &Json) -> Slot {
        match board_key(json) {
            Some(key) => self.slot(scope, key),
            None => {
                let first = self.value(json);
                self.add_slot(SlotInfo { name: None, first, typed: false, holds: Type::Any })
            }
        }
    }

    pub(super) fn setting(&mut self, scope: usize, number: Option<Number<'_>>, absent: f64) -> Setting {
        match number.unwrap_or(Number::Fixed(absent)) {
            Number::Board(key) => Setting::Board(self.slot(scope, key)),
            Number::Fixed(number) => Setting::Fixed(number),
        }
    }

    pub(super) fn params(&mut self, scope: usize, params: &JsonMap) -> Param {
        if params.values().any(has_reference) {
            return Param::Map(
                params.iter().map(|(key, json)| (key.as_str().into(), self.param(scope, json))).collect(),
            );
        }
        Param::Fixed(Value::map(params.iter().map(|(key, json)| (key.as_str(), self.value(json)))))
    }

    pub(super) fn param(&mut self, scope: usize, json: &Json) -> Param {
        match (board_key(json), json) {
            (Some(key), _) => Param::Board(self.slot(scope, key)),
            (_, Json::Object(entries)) if has_reference(json) => self.params(scope, entries),
            (_, Json::Array(items)) if has_reference(json) => {
                Param::List(items.iter().map(|item| self.param(scope, item)).collect())
            }
            _ => Param::Fixed(self.value(json)),
        }
    }
}

pub(super) fn has_reference(json: &Json) -> bool {
    match json {
        Json::Object(entries) => entries.contains_key("$board") || entries.values().any(has_reference),
        Json::Array(items) => items.iter().any(has_reference),
        _ => false,
    }
}
