//! Hosts, recordings and other processes, with the types of all that is sent or saved.
//!
//! A host sends each tick whole, so the editor needs neither its world nor its native leaves, and a tick
//! that is dropped costs no other.

mod attached;
mod cast;
mod client;
mod clock;
mod framing;
mod host;
mod payload;
mod received;
pub mod recording;
mod saved;
mod server;
mod stored;
mod token;
mod wire;

pub use attached::AttachedHost;
pub use host::{Host, HostError, HostOptions};
pub use received::{ReceivedTicks, Unpack};
pub use server::Serve;
