//! Runs Arbitree programs that are loaded at run time. It needs a heap, but not `std`.
//!
//! A [`Compiled`] graph is shared by any number of [`Agent`]s. Each agent reads an [`Observation`]
//! and yields commands as [`Value`]s. Its leaves, native or scripted, implement [`Leaf`].
//!
//! To see why an agent decided as it did, call [`Agent::tick_traced`]. Its [`trace`](Agent::trace) lists
//! every step, and [`reports`] sums that up for each node.

#![cfg_attr(not(feature = "std"), no_std)]

extern crate alloc;

mod agent;
mod compiled;
mod context;
mod dispatch;
mod error;
mod host;
mod incident;
#[cfg(feature = "std")]
mod judging;
pub mod leaf;
mod lists;
mod observation;
mod ports;
mod reload;
mod report;
mod results;
mod soundness;
mod stored;
mod trace;
mod value;

pub use agent::{Agent, BoardEntry, Clock};
pub use arbitree_core::{Call, Next, NodeIndex, Status};
pub use compiled::Compiled;
pub use context::Context;
pub use error::{ErrorKind, LeafError, Place};
pub use leaf::{Leaf, LeafResult, Ruling};
pub use observation::{Observation, Query};
pub use report::{NodeReport, Verification, path_of_control, reports};
pub use trace::{Entry, Step};
pub use value::{Map, Text, Value};

/// A graph with its scripts as bytecode, for a device. `arbitree-scripting` loads it.
pub mod bundle {
    pub use crate::internal::bundle::BundleError;
}

/// The languages that leaves are written in.
pub mod script {
    /// A scripting language, such as `arbitree_scripting::Rhai`. Only Arbitree implements this.
    pub trait ScriptLanguage: crate::internal::script::ScriptCompiler {}
}

/// For Arbitree's other crates. Nothing in it is promised.
#[doc(hidden)]
#[path = "."]
pub mod internal {
    pub mod bundle;
    #[cfg(feature = "std")]
    pub mod inspection;
    pub mod script;
    pub mod stub;
    pub mod syntax;
    pub mod types;
    pub mod typing;

    pub use crate::agent::Timeout;
    pub use crate::compiled::{Instance, Param, Scope, SlotInfo};
    pub use crate::context::Deadline;
    pub use crate::error::guarded;
    pub use crate::incident::{Incident, IncidentKind};
    pub use crate::ports::Key;
    pub use crate::results::FailedNode;
}
