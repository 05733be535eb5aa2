//! The debugger without its window: one [`Session`] over any [`Source`] of traces.
//!
//! This crate promises nothing.

mod breakpoint;
mod calls;
mod comparison;
mod cursor;
mod explain;
mod expression;
mod frame;
mod history;
mod local_run;
mod log;
mod overview;
mod plots;
mod request;
mod session;
mod source;
mod state;
mod steps;
mod tick_view;
mod totals;
mod trails;
mod transitions;
mod value_path;

pub use breakpoint::{Breakpoint, Trigger};
pub use comparison::{Comparison, Origin, Side};
pub use cursor::Before;
pub use explain::{Completeness, why};
pub use frame::{AgentMark, Frame, Proposal};
pub use history::{HISTORY_BYTES, History};
pub use log::{Log, LogLine};
pub use overview::{Activity, Lane, Mark, Overview, Series};
pub use request::{Request, Speed};
pub use session::Session;
pub use source::{Background, Change, Heading, Source, SourceEvent, Ticks};
pub use state::{Capabilities, Connection, State};
pub use steps::{BoardRow, describe_step, is_stop};
pub use tick_view::{Decision, TickView};
pub use totals::Totals;
pub use trails::Trails;
pub use transitions::{NodeState, NodeStatistics, TransitionRow, Transitions, duration, time};
pub use value_path::{PathStep, ValuePath};
