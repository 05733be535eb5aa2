//! The debugger without its window: a run's history, and questions about it.

mod breakpoint;
mod comparison;
mod cursor;
mod explain;
mod frame;
mod history;
mod log;
mod overview;
mod session;
mod steps;
mod tick_view;
mod totals;
mod trails;

pub use breakpoint::{Breakpoint, Trigger};
pub use comparison::{Comparison, Origin, Side};
pub use explain::why;
pub use frame::{AgentMark, Frame, Proposal};
pub use history::{HISTORY_BYTES, History};
pub use log::LogLine;
pub use overview::{Mark, Overview, Series};
pub use session::{Heading, Request, Session, Speed, State};
pub use steps::{BoardRow, describe_step, is_stop};
pub use totals::{Tally, Totals};
pub use trails::Trails;

pub(crate) use {breakpoint::CompiledBreakpoints, cursor::Before, log::Log};
