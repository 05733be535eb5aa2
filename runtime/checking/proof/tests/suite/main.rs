//! Tests of the prover as its users call it.
#![allow(clippy::unwrap_used, clippy::panic)]

mod claims;
mod false_proofs;
