//! An expression that the user has typed, for a watch or a breakpoint.

use std::sync::Arc;

use arbitree_agent::{Leaf, LeafError, LeafResult, Value};
use arbitree_run::{Registry, Setup};

use crate::tick_view::TickView;

pub(crate) struct Expression(LeafResult<Arc<dyn Leaf>>);

impl Expression {
    pub(crate) fn new(text: &str, registry: &Registry, setup: &Setup) -> Self {
        Self(registry.expression(text, setup))
    }

    /// Why it does not compile.
    pub(crate) fn error(&self) -> Option<&LeafError> {
        self.0.as_ref().err()
    }

    pub(crate) fn value(&self, tick_view: &dyn TickView) -> LeafResult<Value> {
        let wrapped = tick_view.ask(&*self.0.clone()?)?;
        Ok(wrapped.as_list().and_then(<[_]>::first).cloned().unwrap_or(wrapped))
    }
}
