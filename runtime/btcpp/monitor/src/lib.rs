//! A running BehaviorTree.CPP program and its logs, as sources of traces.
//!
//! These have transitions and no ticks. Where the debugger expects a tick's number, it gets the transition's time
//! in nanoseconds, raised where needed so that each has its own.

mod blackboard;
mod btlog;
mod client;
mod cursor;
mod database;
mod filter;
mod history;
mod log;
mod record;
mod recorder;
mod robot;
mod summary;
mod tree;
mod zmtp;

pub use log::{Log, LogError, LogSource, Session, is_log};
pub use record::{Record, Transition};
pub use recorder::Recorder;
pub use robot::{DEFAULT_PORT, Robot, RobotAddress, SCHEME};
