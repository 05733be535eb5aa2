//! Runs saved to a file, and replayed from one.
//!
//! A recording is flushed after every tick, so a crash costs no more than the tick that it happens in.

mod error;
mod file;
mod format;
mod hosted;
mod read;
mod replay;
mod write;

pub use error::RecordingError;
pub use file::{create, is_gzip};
pub use format::VERSION;
pub(crate) use hosted::{AgentStep, HostRecorder, Journal, save_received};
pub use hosted::{HostRecording, RecordedHost};
pub use read::Recording;
pub use replay::Divergence;
pub use write::{Recorder, save};
