//! The logic of leaves, and short ways to write it in Rust.

use alloc::borrow::Cow;
use alloc::format;
use alloc::sync::Arc;

use arbitree_core::{Call, Next, Status};

use crate::context::Context;
use crate::dispatch::Dispatch;
use crate::error::LeafError;
pub use crate::job::job;
use crate::value::Value;

/// An error can be made from a string with `.into()`.
pub type LeafResult<T> = Result<T, LeafError>;

/// A verifier's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    Pass,
    /// With the reason, which may be empty.
    Reject(Cow<'static, str>),
}

impl Ruling {
    pub fn reject(reason: impl Into<Cow<'static, str>>) -> Self {
        Self::Reject(reason.into())
    }
}

impl From<bool> for Ruling {
    fn from(passes: bool) -> Self {
        if passes { Self::Pass } else { Self::reject("") }
    }
}

/// A leaf's logic. Implement the functions of its node type; they mirror those of a script.
///
/// One leaf serves all agents and all instances of its node, so its state belongs in
/// [`Context::memory`], where it is rewound and kept across reloads.
pub trait Leaf: Send + Sync + Dispatch {
    fn applicable(&self, _ctx: &mut Context) -> LeafResult<bool> {
        Ok(true)
    }

    fn committed(&self, _ctx: &mut Context) -> LeafResult<bool> {
        Ok(false)
    }

    fn gain_control(&self, _ctx: &mut Context) -> LeafResult<()> {
        Ok(())
    }

    fn lose_control(&self, _ctx: &mut Context) -> LeafResult<()> {
        Ok(())
    }

    fn command(&self, _ctx: &mut Context) -> LeafResult<Value> {
        Err(lacks(Call::Command))
    }

    fn verify(&self, _ctx: &mut Context, _command: &Value) -> LeafResult<Ruling> {
        Err(lacks(Call::Verify))
    }

    fn cost(&self, _ctx: &mut Context, _command: &Value, _active: bool) -> LeafResult<f64> {
        Err(lacks(Call::Cost))
    }

    fn check(&self, _ctx: &mut Context) -> LeafResult<bool> {
        Err(lacks(Call::Check))
    }

    fn tick(&self, _ctx: &mut Context) -> LeafResult<Status> {
        Err(lacks(Call::Tick))
    }

    fn halt(&self, _ctx: &mut Context) -> LeafResult<()> {
        Ok(())
    }

    fn next(&self, _ctx: &mut Context, _last: Option<(usize, Status)>) -> LeafResult<Next> {
        Err(lacks(Call::Next))
    }

    /// Whether it has [`ask_row`](Self::ask_row).
    #[doc(hidden)]
    fn asks_rows(&self) -> bool {
        false
    }

    /// Asks itself, the first of `row`, and as many of the others as it can, while they answer `go_on`.
    /// Returns how many have, and whether the next has given the other answer.
    #[doc(hidden)]
    fn ask_row(
        &self,
        _ctx: &mut Context,
        _call: Call,
        _row: &[Arc<dyn Leaf>],
        _go_on: bool,
    ) -> (usize, bool) {
        (0, false)
    }
}

fn lacks(call: Call) -> LeafError {
    LeafError::new(format!("the leaf has no function `{}`", call.name()))
}

macro_rules! leaf_from_function {
    ($(#[$doc:meta])* $maker:ident, $method:ident($($argument:ident: $kind:ty),*) -> $result:ty) => {
        $(#[$doc])*
        pub fn $maker<F>(function: F) -> Arc<dyn Leaf>
        where
            F: Fn(&mut Context, $($kind),*) -> LeafResult<$result> + Send + Sync + 'static,
        {
            struct Function<F>(F);
            impl<F: Fn(&mut Context, $($kind),*) -> LeafResult<$result> + Send + Sync> Leaf for Function<F> {
                fn $method(&self, ctx: &mut Context, $($argument: $kind),*) -> LeafResult<$result> {
                    (self.0)(ctx, $($argument),*)
                }
            }
            Arc::new(Function(function))
        }
    };
}

leaf_from_function!(
    /// A behavior that is always applicable and never committed.
    behavior, command() -> Value
);
leaf_from_function!(
    /// A verifier.
    verifier, verify(command: &Value) -> Ruling
);
leaf_from_function!(
    /// An estimator.
    estimator, cost(command: &Value, active: bool) -> f64
);
leaf_from_function!(
    /// A condition.
    condition, check() -> bool
);
leaf_from_function!(
    /// An action that needs no `halt`.
    action, tick() -> Status
);
