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
pub mod answers;
mod attempt;
pub mod best_of;
pub mod builtins;
pub mod cases;
mod compiled;
mod context;
mod dispatch;
mod error;
mod events;
mod host;
mod incident;
#[cfg(feature = "std")]
pub mod inspection;
mod job;
#[cfg(feature = "std")]
mod judging;
pub mod leaf;
mod lists;
mod map;
mod memories;
pub mod numbers;
mod observation;
pub mod plain_leaf;
mod ports;
mod reload;
mod report;
mod results;
pub mod saving;
pub mod script;
#[doc(hidden)]
pub mod serializing;
mod stored;
pub mod stub;
pub mod syntax;
#[cfg(feature = "std")]
pub mod threads;
mod trace;
pub mod types;
pub mod typing;
mod undoing;
mod value;

pub use agent::{Agent, BoardEntry, Clock, Timeout};
pub use arbitree_core::{Call, MOST_EVENTS, Next, NodeIndex, Status};
pub use compiled::{Compiled, Instance, Param, Scope, SlotInfo};
pub use context::{Context, Deadline};
pub use error::{ErrorKind, LeafError, Place, guarded};
pub use events::AgentEvent;
pub use incident::{Incident, IncidentKind};
pub use job::Job;
#[cfg(feature = "std")]
pub use judging::Judge;
pub use leaf::{Leaf, LeafResult, Ruling};
pub use map::{Map, is_same_name};
pub use observation::{Observation, Query};
pub use ports::Key;
pub use reload::Standing;
pub use report::{NodeReport, Verification, path_of_control, reports};
pub use results::FailedNode;
pub use trace::{Entry, Step};
pub use undoing::{Undoing, undoings};
pub use value::{Text, Value};
