//! The editor's state, and the actions that change it. Nothing here draws, reads the disk or starts a thread: it asks
//! for that through an [`Effect`](requests::Effect).
//!
//! Each module uses only those before it in this order: [`state`], [`requests`], [`Editor`], [`queries`], [`updates`].

mod editor;
pub mod queries;
pub mod requests;
pub mod state;
pub mod updates;

pub use editor::{Editor, Notice};
