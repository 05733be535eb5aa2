//! The tests of this crate, as one program.
#![allow(clippy::unwrap_used, clippy::panic)]

mod situations;
mod slips;
