//! Files, the desktop's dialogs and threads: what the model asks for and cannot do itself.

pub(crate) mod analysis;
pub(crate) mod files;
pub(crate) mod job;
pub(crate) mod proving;
pub(crate) mod simulation;
pub(crate) mod sweep_job;
pub(crate) mod testing;
