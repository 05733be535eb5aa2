//! The blackboard, and its layers of writes.
//!
//! No node opens a layer while its last one is open. So the saved layers are told apart by their nodes, and
//! do not depend on the way taken.

use arbitree_agent::{Call, NodeIndex};
use arbitree_ir::Helper;
use rustc_hash::FxHashMap;

use super::Executor;
use crate::logic::{FALSE, TRUE, Value};

#[derive(Default)]
pub(super) struct Board<'m> {
    /// By their names in lower case.
    pub(super) indices: FxHashMap<String, usize>,
    /// For each key its value, and whether the open layer has written it.
    pub(super) now: Vec<[Value; 2]>,
    saved: Vec<(NodeIndex, Vec<[Value; 2]>)>,
    /// A leaf that is not compiled may write anything, at any time.
    pub(super) is_unknown: bool,
    /// The keys that have been read.
    pub(super) read: indexmap::IndexSet<&'m str>,
}

impl Board<'_> {
    pub(super) fn index_of(&self, name: &str) -> usize {
        self.indices[&name.to_lowercase()]
    }

    pub(super) fn value(&self, index: usize) -> Value {
        self.now[index][0].clone()
    }

    pub(super) fn set(&mut self, index: usize, value: Value) {
        self.now[index][0] = value;
    }

    pub(super) fn layer(&self) -> Value {
        self.now.iter().map(|key| key.iter().cloned().collect::<Value>()).collect()
    }
}

impl Executor<'_> {
    pub(super) fn read_key(&mut self, index: usize) -> Value {
        let key = &self.model.keys[index];
        self.board.read.insert(&key.label);
        if self.board.is_unknown { self.build(&key.holds, &mut Self::input) } else { self.board.value(index) }
    }

    /// A script is compiled for the types that compiled scripts write, and others may write more.
    pub(super) fn read_in_script(&mut self, index: usize) -> Value {
        if (self.board.is_unknown || self.is_set_from_outside(index)) && !self.model.keys[index].is_typed {
            if self.entered.call == Call::Rule {
                let may_not_fit = self.terms.flag();
                self.fail(may_not_fit);
                self.board.is_unknown = true;
            } else {
                self.past_model(TRUE);
            }
        }
        self.read_key(index)
    }

    pub(super) fn is_set_from_outside(&self, index: usize) -> bool {
        self.model.keys[index].is_shared
            || (self.setting.has_outside_writes && !self.written_keys.contains(&index))
    }

    pub(super) fn mark_written(&mut self, index: usize) {
        self.board.now[index][1] = self.changed(&self.board.now[index][1].clone(), &Value::Flag(TRUE));
    }

    /// Applies the writes of a layer to another, on the present way.
    fn write_into(&mut self, writes: &Value, layer: &mut [[Value; 2]], marks_them: bool) {
        let here = self.here();
        for (write, [value, is_written]) in writes.parts().iter().zip(layer) {
            let applies = self.terms.and(here, write.part(1).flag());
            *value = self.terms.overwrite(applies, &write.part(0), value);
            *is_written =
                Value::Flag(self.terms.or(is_written.flag(), if marks_them { applies } else { FALSE }));
        }
    }

    /// Carries out one of the helpers that open and close layers.
    pub(super) fn change_layers(&mut self, helper: Helper, arguments: &[Value]) -> Value {
        let (owner, here) = (self.model.jobs[&self.frame.function].1, self.here());
        let writes = arguments.first().cloned().unwrap_or_else(|| self.board.layer());
        let (mut now, mut saved) =
            (std::mem::take(&mut self.board.now), std::mem::take(&mut self.board.saved));
        let own = saved.iter().rposition(|(node, _)| *node == owner);
        if helper == Helper::Begin {
            own.map(|own| saved.remove(own));
            saved.push((owner, now.clone()));
            now.iter_mut().for_each(|[_, is_written]| {
                *is_written = Value::Flag(self.terms.and(!here, is_written.flag()))
            });
        } else if let Some(own) = own.filter(|_| helper != Helper::Reveal) {
            saved.truncate(own + 1);
            for (value, before) in now.iter_mut().flatten().zip(saved[own].1.iter().flatten()) {
                *value = self.terms.overwrite(here, before, value);
            }
        }
        match helper {
            Helper::Commit | Helper::Reveal => self.write_into(&writes, &mut now, true),
            Helper::Keep => saved
                .iter_mut()
                .map(|(_, layer)| layer)
                .chain([&mut now])
                .for_each(|layer| self.write_into(&writes, layer, false)),
            _ => {}
        }
        (self.board.now, self.board.saved) = (now, saved);
        writes
    }
}
