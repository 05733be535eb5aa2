//! What goes wrong in a leaf.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt;

use crate::value::Text;

/// Whether a leaf failed by itself or was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Thrown,
    /// A limit on operations, depth or size. It trips alike in every run.
    OverBudget,
    /// The wall-clock backstop. It may not trip again, so runs record it.
    Deadline,
    /// A command holds a NaN or an infinity.
    NotFinite,
    /// A command does not fit the graph's interface.
    Misfit,
}

/// A line of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: Text,
    pub line: Option<u32>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Option<Place>,
}

/// A leaf's error. It costs that leaf's option the tick, and nothing more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeafError(Box<Details>);

impl LeafError {
    pub fn new(message: impl ToString) -> Self {
        Self(Box::new(Details { kind: ErrorKind::Thrown, message: message.to_string(), place: None }))
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    pub fn of_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub fn at(mut self, file: Text, line: Option<u32>) -> Self {
        self.0.place = Some(Place { file, line });
        self
    }
}

impl fmt::Display for LeafError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place() {
            Some(place) => write!(f, "{place}: {}", self.message()),
            None => f.write_str(self.message()),
        }
    }
}

impl core::error::Error for LeafError {}

impl From<&str> for LeafError {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

impl From<String> for LeafError {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

/// Turns a panic into an error.
#[cfg(feature = "std")]
#[inline(always)]
pub fn guarded<T>(run: impl FnOnce() -> Result<T, LeafError>) -> Result<T, LeafError> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).unwrap_or_else(|payload| {
        let text =
            payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        Err(LeafError::new(format!("panicked: {}", text.unwrap_or("no message"))))
    })
}

/// Without `std` a panic cannot be caught.
#[cfg(not(feature = "std"))]
#[inline(always)]
pub fn guarded<T>(run: impl FnOnce() -> Result<T, LeafError>) -> Result<T, LeafError> {
    run()
}
