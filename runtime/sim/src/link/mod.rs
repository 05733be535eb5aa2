//! Graphs that run in another program: hosting one there, and watching it from the editor.
//!
//! A host sends whole frames, so the editor needs neither its world nor its native leaves, and a tick
//! that is dropped costs no other. A host's recording is the same stream in a file.

mod client;
mod host;
mod host_recording;
mod host_world;
mod server;
mod viewer;
mod wire;

pub use host::{Host, HostError, HostOptions};
pub use host_recording::HostRecording;
pub(crate) use host_recording::{HostRecordingReader, HostRecordingWriter};
pub use server::Serve;
pub use viewer::{Remote, Viewer};

pub(crate) use host_world::HostWorld;
