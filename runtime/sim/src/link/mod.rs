//! Graphs that run in another program: hosting one there, and watching it from the editor.
//!
//! A host sends whole frames, so the editor needs neither its world nor its native leaves, and a tick
//! that is dropped costs no other. A host's recording is the same stream in a file.

mod client;
mod host;
mod outside;
mod server;
mod tape;
mod viewer;
mod wire;

pub use host::{Host, HostError, HostOptions};
pub use server::Serve;
pub use tape::Tape;
pub(crate) use tape::{TapeReader, TapeWriter};
pub use viewer::{Remote, Viewer};

pub(crate) use outside::Outside;
