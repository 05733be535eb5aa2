//! Why a recording cannot be read.

use std::io;
use std::path::PathBuf;

use arbitree_graph::OpenError;

use super::format::VERSION;
use crate::payload::PayloadError;

#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    #[error("it is not a recording; `arbitree run --record` makes one")]
    NotARecording,
    #[error("the recording has version {0}, which is newer than this Arbitree reads ({VERSION})")]
    TooNew(u64),
    #[error("one tick, or its graphs and edits together, are past the limit of 1 GiB")]
    TooLarge,
    #[error("the recording is cut short before its first tick")]
    CutBeforeStart,
    #[error("it was cut short")]
    CutShort,
    #[error("the recording is damaged: {0}")]
    Damaged(String),
    #[error("the recording is damaged at line {line}: {cause}")]
    DamagedLine { line: usize, cause: String },
    #[error("its graph cannot be read: {0}")]
    UnreadableGraph(#[from] OpenError),
    /// With the graph's first error.
    #[error("its graph cannot run in this program: {0}")]
    GraphCannotRun(String),
    #[error(transparent)]
    Payload(#[from] PayloadError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{}: {cause}", path.display())]
    InFile { path: PathBuf, cause: Box<Self> },
}
