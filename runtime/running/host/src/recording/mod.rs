//! Runs saved to a file, and replayed from one.
//!
//! A recording is flushed after every tick, so a crash costs no more than the tick that it happens in.

mod error;
mod file;
mod format;
mod hosted;
mod read;
mod replay;
mod source;
mod write;

pub use error::RecordingError;
pub(crate) use file::create_for_host;
pub use file::{create, is_gzip};
pub use format::VERSION;
pub use hosted::HostRecording;
pub(crate) use hosted::HostRecordingWriter;
pub use read::Recording;
pub use replay::Divergence;
pub use source::RecordedHost;
pub use write::{Recorder, save};
