//! What the type check of a script takes and gives.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Bound;

use arbitree_core::Call;

use super::types::{Field, Interface, Type};
use crate::value::Text;

/// A script that can be checked for each node that uses it.
pub trait Checkable: Send + Sync {
    fn check(&self, setting: &Setting<'_>) -> Checked;
}

/// What is known around a script.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub interface: &'a Interface,
    /// The functions of the node's type.
    pub calls: &'a [Call],
    /// The node's parameters. One that is not declared has its value as `default` if that is a string.
    pub params: &'a [Field],
    /// The blackboard keys that are known.
    pub keys: &'a [Field],
}

#[derive(Clone, Debug, Default)]
pub struct Checked {
    pub findings: Vec<Finding>,
    /// The values that it tests for `()`, each as a path such as `ctx.world.enemy`.
    pub tested: BTreeSet<Text>,
    /// `None` if it may read any.
    pub params_read: Option<BTreeSet<Text>>,
    pub keys_read: BTreeSet<Text>,
    pub keys_written: BTreeSet<Text>,
    /// `None` stands for a name that is only known at run time.
    pub events_read: BTreeSet<Option<Text>>,
    pub events_raised: BTreeSet<Option<Text>>,
    pub reads_time: bool,
    /// The types of the commands that it writes out.
    pub commands: Vec<Type>,
}

impl Checked {
    pub fn tests(&self, path: &str) -> bool {
        covers(&self.tested, path)
    }
}

/// Whether `paths` has `path` or a part of it. What has a part is not `()` itself.
pub fn covers(paths: &BTreeSet<Text>, path: &str) -> bool {
    let mut longer = paths
        .range::<str, _>((Bound::Included(path), Bound::Unbounded))
        .map_while(|each| each.strip_prefix(path));
    longer.any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// A place in a script. Both numbers count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub file: Text,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub site: Site,
    pub kind: FindingKind,
    pub message: String,
    /// What to do, unless one of the candidates was meant.
    pub fix: String,
    /// The name, string or path that is wrong.
    pub subject: Text,
    /// What could stand in its place.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    Wrong,
    /// It is about the node, and not about the script.
    MissingParam,
    /// It is harmless if a node before this one tests the subject.
    MayBeUnit,
    /// It is harmless if another script, or the host, writes the key.
    UnknownKey,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub name: Text,
    pub description: String,
    /// For a function, how many arguments it takes.
    pub arguments: Option<usize>,
}

impl From<&Field> for Candidate {
    fn from(field: &Field) -> Self {
        Self { name: field.name.clone(), description: field.description(), arguments: None }
    }
}
