//! What comes back from an export with its scripts, and what it is checked against.
//!
//! A frame of the stream holds all that its tick starts from. So the engine can repeat any tick by itself,
//! to explain it, and a lost frame costs no other.

mod evidence;
mod frames;
mod identify;
mod port;
mod repeat;
mod source;
mod state;
mod steps;

pub use evidence::{EvidenceError, evidence, evidence_of_host, recorded_runs};
pub use port::{DEFAULT_BAUD, Port};
pub use source::{Device, Findings};
