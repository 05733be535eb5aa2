//! The editor's state, and the actions that change it. Nothing here draws, reads the disk or starts a thread: it asks
//! for that through an [`Effect`](requests::effect::Effect).
//!
//! Each module uses only those before it in this order: [`state`], [`requests`], [`editor`], [`queries`], [`updates`].

pub mod editor;
pub mod queries;
pub mod requests;
pub mod state;
pub mod updates;
