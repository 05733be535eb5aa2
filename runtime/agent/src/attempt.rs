//! What a leaf needs to try a call in one way, and to take that back and make it in another.

use alloc::sync::Arc;

use arbitree_core::{Call, Slot};

use crate::compiled::Compiled;
use crate::context::Context;
use crate::memories::Memories;
use crate::observation::Observation;
use crate::value::Value;

impl Context {
    /// For ticking the action that is all of `compiled`, without an agent.
    #[doc(hidden)]
    pub fn for_only_leaf(compiled: Arc<Compiled>, world: Arc<dyn Observation>, this: Value) -> Self {
        Self {
            world: Some(world),
            memories: Memories::of([this]),
            call: Some(Call::Tick),
            ..Self::of(compiled)
        }
    }

    #[doc(hidden)]
    pub fn commands(&self) -> &[Value] {
        self.effects.commands.as_slice()
    }

    /// Whether a call may have to time out as it once did, or is to be looked into.
    #[doc(hidden)]
    #[inline]
    pub fn repeats_tick(&self) -> bool {
        #[cfg(feature = "std")]
        if self.inspecting.is_some() {
            return true;
        }
        self.timeouts.is_some()
    }

    /// Takes back all that `call` has done, if it gives nothing.
    #[doc(hidden)]
    #[inline(always)]
    pub fn attempt<T>(&mut self, call: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (commands, writes, traced) =
            (self.effects.commands.mark(), self.effects.board.mark(), self.trace.len());
        let counts = (self.draws, self.remarks, self.tick_bytes);
        let result = call(self);
        if result.is_none() {
            self.effects.commands.drop_since(commands);
            self.effects.board.undo(writes);
            self.trace.truncate(traced);
            (self.draws, self.remarks, self.tick_bytes) = counts;
        }
        result
    }

    /// A number that stays the same for as long as the observation does. `new` gives one that this thread has not had, above 0.
    #[doc(hidden)]
    #[inline(always)]
    pub fn view(&mut self, new: impl FnOnce() -> u64) -> u64 {
        if self.view == 0 {
            self.view = new();
        }
        self.view
    }

    #[doc(hidden)]
    pub fn compiled(&self) -> &Arc<Compiled> {
        &self.compiled
    }

    /// The value of a key, by its slot if the graph names it.
    #[doc(hidden)]
    #[inline]
    pub fn get_in(&self, slot: Option<Slot>, scope: usize, key: &str) -> &Value {
        slot.or_else(|| self.slot(scope, key).ok()).map_or(&Value::Unit, |slot| self.value(slot))
    }

    #[doc(hidden)]
    #[inline]
    pub fn is_traced(&self) -> bool {
        self.tracing
    }

    #[doc(hidden)]
    pub fn notes_answers(&self) -> bool {
        self.noted.is_some()
    }

    /// Whether anything takes the text of a note.
    #[doc(hidden)]
    #[inline]
    pub fn wants_notes(&self) -> bool {
        self.tracing || self.results.is_some()
    }

    /// Whether anything takes the reason of a rejection.
    #[doc(hidden)]
    #[inline]
    pub fn wants_reasons(&self) -> bool {
        self.tracing || self.results.as_ref().is_some_and(|results| results.may_fail)
    }

    /// Keeps what a script has made of `this`, which starts as an empty map. In a question, a change is an error.
    #[doc(hidden)]
    pub fn keep_this(&mut self, this: Value) -> crate::LeafResult<()> {
        let is_same = self.memory().is_identical(&this)
            || (self.memory().is_unit() && this.as_map().is_some_and(|map| map.is_empty()));
        if is_same { Ok(()) } else { self.remember(this) }
    }
}
