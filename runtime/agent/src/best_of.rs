//! The lists that `best_of` nodes pick from. A node's parameters say where its list is.

use alloc::format;
use alloc::vec::Vec;

use arbitree_core::{Items, Kind, NodeIndex};

use crate::context::Context;
use crate::error::guarded;
use crate::leaf::LeafResult;
use crate::stored::Stored;
use crate::value::Value;

/// The parameter with the way to a list in the observation, such as `squad.covers`.
pub const OBSERVED: &str = "observed";
/// The parameter with the list itself, if it is a constant or a key.
pub const ITEMS: &str = "items";
/// The parameter with the field that tells items apart.
pub const SAME_BY: &str = "same_by";

/// An item as a `best_of` has rated it in a tick.
#[derive(Clone, Debug, PartialEq)]
pub struct RatedItem {
    /// In its list, from 0.
    pub position: u32,
    pub item: Value,
    /// `None` if it is left out.
    pub cost: Option<f64>,
    /// It was the pick before this tick, and has the margin.
    pub is_present: bool,
}

/// The items from best to worst, with those that are left out at the end.
pub fn ranked(items: &[RatedItem], ranking: arbitree_core::Ranking) -> Vec<&RatedItem> {
    // Adding 0 makes -0 equal to it.
    let rank = |it: &RatedItem| it.cost.map(|cost| ranking.rank(cost, it.is_present) + 0.0);
    let mut ranked = Vec::from_iter(items);
    ranked.sort_by(|one, other| match (rank(one), rank(other)) {
        (Some(one), Some(other)) => one.total_cmp(&other),
        (one, other) => other.is_some().cmp(&one.is_some()),
    });
    ranked
}

/// As `==` in a script, where a whole number equals its float.
fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::List(these), Value::List(those)) => {
            these.len() == those.len()
                && these.iter().zip(those.iter()).all(|(one, other)| is_same(one, other))
        }
        (Value::Map(these), Value::Map(those)) => {
            these.keys().eq(those.keys())
                && these.values().zip(those.values()).all(|(one, other)| is_same(one, other))
        }
        (Value::Int(_), Value::Float(_)) | (Value::Float(_), Value::Int(_)) => {
            one.as_float() == other.as_float()
        }
        _ => one == other,
    }
}

impl Context {
    fn observed(&mut self, path: &str) -> LeafResult<Value> {
        let (mut names, Some(world)) = (path.split('.'), self.world.clone()) else { return Ok(Value::Unit) };
        let first = names.next().unwrap_or_default();
        let field = match guarded(|| Ok(world.field(first)))? {
            Some(field) => field,
            // To a script too, a map has `()` in each field that it lacks.
            None if world.is_plain() => Value::Unit,
            None => {
                return Err(format!("`items` names `{first}`, and the observation has no such field").into());
            }
        };
        if !world.is_plain() {
            self.note_field(first, &field);
        }
        Ok(names.try_fold(&field, |part, name| part.get(name)).cloned().unwrap_or_default())
    }

    fn key_of_items(&self, node: NodeIndex) -> arbitree_core::Slot {
        if let Kind::BestOf { to, .. } = self.compiled.nodes[node as usize].kind { to } else { 0 }
    }

    pub(crate) fn items(&mut self, node: NodeIndex) -> LeafResult<Items<Stored>> {
        self.node = node;
        let list = match self.param(OBSERVED) {
            Some(Value::Text(path)) => self.observed(&path)?,
            _ => self.param(ITEMS).unwrap_or_default(),
        };
        let items = match &list {
            Value::Unit => &[][..],
            Value::List(items) => items,
            other => return Err(format!("`items` must be an array, but is {}", other.brief(60)).into()),
        };
        let same_by = self.param(SAME_BY);
        let identity = |item| identity_of(item, same_by.as_ref().and_then(Value::as_str));
        let present = identity(self.value(self.key_of_items(node))).and_then(|last| {
            items.iter().position(|item| identity(item).is_some_and(|it| is_same(it, last)))
        });
        Ok(Items { count: items.len(), present, list: Stored::unmeasured(list) })
    }

    pub(crate) fn item(&mut self, node: NodeIndex, list: &Value, position: usize) -> LeafResult<Stored> {
        let item = list.as_list().and_then(|items| items.get(position));
        let mut item = item.ok_or("the list has lost its best item while the child was halted")?.clone();
        let info = &self.compiled.slots[self.key_of_items(node) as usize];
        info.fit(info.name.as_deref().unwrap_or_default(), &mut item)?;
        Ok(item.into())
    }
}

fn identity_of<'a>(item: &'a Value, same_by: Option<&str>) -> Option<&'a Value> {
    same_by.map_or(Some(item), |field| item.get(field)).filter(|it| !it.is_unit())
}
