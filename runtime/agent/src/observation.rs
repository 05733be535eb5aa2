//! What an agent sees of its world.

use alloc::format;
use alloc::string::String;
use core::any::Any;

use crate::answers::Given;
use crate::types::Type;
use crate::value::Value;

/// An agent's view of the world in one tick: `ctx.world` in a script.
///
/// A [`Value`] is one. Implement the trait to offer fast queries, such as path finding.
pub trait Observation: Any + Send + Sync {
    /// `ctx.world.name`.
    fn field(&self, name: &str) -> Option<Value>;

    /// `ctx.world.name(arguments)`, for the [`Query`]s that the world lists.
    fn query(&self, name: &str, _arguments: &[Value]) -> Result<Value, String> {
        Err(format!("the world has no query `{name}`"))
    }

    /// All its fields as one value, if it has them so. Scripts then get that, on which all of Rhai works.
    fn plain(&self) -> Option<&Value> {
        None
    }

    /// Whether it has a [`plain`](Self::plain) value, which may be slow to make.
    #[doc(hidden)]
    fn is_plain(&self) -> bool {
        self.plain().is_some()
    }

    /// As [`Type::holds_exactly`].
    #[doc(hidden)]
    fn is_exactly(&self, declared: &Type) -> bool {
        self.plain().is_some_and(|plain| declared.holds_exactly(plain))
    }

    /// What native leaves are to answer, in a test or a replay.
    #[doc(hidden)]
    fn natives(&self) -> Option<Given<'_>> {
        None
    }
}

impl Observation for Value {
    fn field(&self, name: &str) -> Option<Value> {
        self.get(name).cloned()
    }

    fn plain(&self) -> Option<&Value> {
        Some(self)
    }
}

/// A field or query of a world's observation, for scripts to call and for the reference to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    pub name: &'static str,
    /// `None` for a field.
    pub arguments: Option<&'static [&'static str]>,
    pub help: &'static str,
}

impl Query {
    /// `ctx.world.name`, which [`Observation::field`] answers.
    pub const fn field(name: &'static str, help: &'static str) -> Self {
        Self { name, arguments: None, help }
    }

    /// `ctx.world.name(arguments)`, which [`Observation::query`] answers.
    pub const fn call(name: &'static str, arguments: &'static [&'static str], help: &'static str) -> Self {
        Self { name, arguments: Some(arguments), help }
    }
}
