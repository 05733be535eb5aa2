//! What ends a search before it has an answer.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Limit {
    Time,
    Size,
    /// With what the solver has said.
    Solver(String),
}

pub(crate) type Limited<T> = Result<T, Limit>;

impl std::fmt::Display for Limit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Time => f.write_str("the time limit was reached"),
            Self::Size => f.write_str("the graph is too large for a proof of this claim"),
            Self::Solver(cause) => write!(f, "z3 gave up: {cause}"),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Deadline {
    end: Instant,
    cancel: Arc<AtomicBool>,
}

impl Deadline {
    pub(crate) fn after(time: Duration, cancel: &Arc<AtomicBool>) -> Self {
        Self { end: Instant::now() + time, cancel: cancel.clone() }
    }

    /// An earlier one, after this share of the time that is left.
    pub(crate) fn share(&self, share: f64) -> Self {
        Self::after(self.end.saturating_duration_since(Instant::now()).mul_f64(share), &self.cancel)
    }

    pub(crate) fn check(&self) -> Limited<()> {
        if self.cancel.load(Relaxed) || Instant::now() >= self.end { Err(Limit::Time) } else { Ok(()) }
    }
}
