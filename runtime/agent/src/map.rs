//! The entries of a value that is a map.
//!
//! Most maps have a few entries and last for one tick, so a sorted list serves them better than a tree. The crate `litemap`
//! has one, but writes an empty map as an array.

use alloc::vec::Vec;
use core::{fmt, iter, ops, slice};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::value::{Text, Value};

/// Up to this many keys, looking at each is quicker than halving.
const MOST_KEYS_TO_SCAN: usize = 16;

type Entries<'a> = iter::Map<slice::Iter<'a, (Text, Value)>, fn(&(Text, Value)) -> (&Text, &Value)>;

/// The entries of a [`Value`] that is a map, in the order of their keys.
#[derive(Clone, Default, PartialEq)]
pub struct Map(Vec<(Text, Value)>);

/// As `==`. Most names differ in their length or their ends, which spares a call for each.
#[doc(hidden)]
#[inline(always)]
pub fn is_same_name(one: &str, other: &str) -> bool {
    one.len() == other.len()
        && one.as_bytes().first() == other.as_bytes().first()
        && one.as_bytes().last() == other.as_bytes().last()
        && (one.len() <= 2 || one == other)
}

impl Map {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The keys must rise.
    #[doc(hidden)]
    #[inline]
    pub fn of_sorted(entries: Vec<(Text, Value)>) -> Self {
        debug_assert!(entries.is_sorted_by(|one, other| one.0 < other.0));
        Self(entries)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn search(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(own, _)| (**own).cmp(key))
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<&Value> {
        if self.len() > MOST_KEYS_TO_SCAN {
            return self.search(key).ok().map(|index| &self.0[index].1);
        }
        self.0.iter().find(|(own, _)| is_same_name(own, key)).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.search(key).ok().map(|index| &mut self.0[index].1)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Returns the value that it replaces.
    pub fn insert(&mut self, key: Text, value: Value) -> Option<Value> {
        match self.search(&key) {
            Ok(index) => Some(core::mem::replace(&mut self.0[index].1, value)),
            Err(index) => {
                self.0.insert(index, (key, value));
                None
            }
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.search(key).ok().map(|index| self.0.remove(index).1)
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(&Text, &mut Value) -> bool) {
        self.0.retain_mut(|(key, value)| keeps(key, value));
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Text, &Value)> + ExactSizeIterator + Clone {
        self.0.iter().map(|(key, value)| (key, value))
    }

    #[inline]
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &Text> + ExactSizeIterator + Clone {
        self.0.iter().map(|(key, _)| key)
    }

    #[inline]
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &Value> + ExactSizeIterator + Clone {
        self.0.iter().map(|(_, value)| value)
    }
}

/// Of entries with the same key, the last counts.
impl From<Vec<(Text, Value)>> for Map {
    fn from(mut entries: Vec<(Text, Value)>) -> Self {
        if !entries.is_sorted_by(|one, other| one.0.bytes().lt(other.0.bytes())) {
            entries.sort_by(|one, other| one.0.bytes().cmp(other.0.bytes()));
            entries.dedup_by(|later, earlier| {
                is_same_name(&later.0, &earlier.0).then(|| core::mem::swap(later, earlier)).is_some()
            });
        }
        Self(entries)
    }
}

impl<const N: usize> From<[(Text, Value); N]> for Map {
    fn from(entries: [(Text, Value); N]) -> Self {
        Vec::from(entries).into()
    }
}

impl FromIterator<(Text, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(entries: I) -> Self {
        Vec::from_iter(entries).into()
    }
}

impl Extend<(Text, Value)> for Map {
    fn extend<I: IntoIterator<Item = (Text, Value)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl IntoIterator for Map {
    type Item = (Text, Value);
    type IntoIter = alloc::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Map {
    type Item = (&'a Text, &'a Value);
    type IntoIter = Entries<'a>;

    fn into_iter(self) -> Entries<'a> {
        self.0.iter().map(|(key, value)| (key, value))
    }
}

/// A key that is not there holds nothing, as in a script.
impl ops::Index<&str> for Map {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&Value::Unit)
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        alloc::collections::BTreeMap::deserialize(source).map(Self::from_iter)
    }
}
