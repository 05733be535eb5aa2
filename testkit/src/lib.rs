//! What the tests of several crates share. It is never published.
#![allow(clippy::unwrap_used, clippy::panic)]

pub mod bundles;
pub mod conformance;
pub mod damage;
pub mod debugger;
pub mod export;
pub mod failures;
pub mod forester;
pub mod hosts;
pub mod import;
pub mod publisher;
pub mod random_graph;
pub mod random_machine;
pub mod random_script;
pub mod samples;
pub mod sandbox;
pub mod support;
pub mod worlds;
pub mod xml;
