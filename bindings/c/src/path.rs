//! Paths such as `commands.0.v`, into a host's results or into what a leaf sees.

use std::collections::BTreeSet;
use std::ffi::c_char;
use std::sync::Mutex;

use arbitree_agent::{LeafResult, Value};

use crate::boundary::{exported, interned, text};

/// A path that has been read once. It is valid until the program ends, for all hosts and threads.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Path {
    pub(crate) text: String,
    pub(crate) root: String,
    /// It is `command` or a part of that, which verifiers and estimators read in each call.
    pub(crate) is_of_command: bool,
    /// What follows `board` or `event`.
    pub(crate) key: Option<String>,
    /// Each as a field's name, and as an index if it is one.
    steps: Vec<(String, Option<usize>)>,
}

impl Path {
    pub(crate) unsafe fn parse(path: *const c_char) -> LeafResult<Self> {
        let text = unsafe { text(path, "the path") }?;
        let mut names = text.split('.').map(String::from);
        let root = names.next().unwrap_or_default();
        let key = if root == "board" || root == "event" { names.next() } else { None };
        let step = |name: String| {
            let index = name.parse().ok();
            (name, index)
        };
        Ok(Self {
            text: text.into(),
            is_of_command: root == "command",
            root,
            key,
            steps: names.map(step).collect(),
        })
    }

    #[inline]
    pub(crate) fn given(path: Option<&Self>) -> LeafResult<&Self> {
        Ok(path.ok_or("the path is NULL")?)
    }

    /// `start` is the value of its root, or of its key.
    #[inline]
    pub(crate) fn follow<'a>(&self, start: &'a Value) -> &'a Value {
        let step = |owner: &'a Value, (name, index): &(String, Option<usize>)| {
            owner.get(name).or_else(|| owner.as_list()?.get((*index)?))
        };
        self.steps.iter().try_fold(start, step).unwrap_or(&Value::Unit)
    }

    pub(crate) fn whole_key(&self) -> LeafResult<&str> {
        let key = self.key.as_deref().filter(|_| self.root == "board" && self.steps.is_empty());
        Ok(key.ok_or_else(|| format!("`{}` cannot be written; name a key, as in `board.goal`", self.text))?)
    }
}

/// Reads a path once, for the functions that take no JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_resolve(path: *const c_char) -> Option<&'static Path> {
    static ALL: Mutex<BTreeSet<&Path>> = Mutex::new(BTreeSet::new());
    exported(None, || Ok(Some(interned(&ALL, unsafe { Path::parse(path) }?))))
}
