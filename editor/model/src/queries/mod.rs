//! Answers that are worked out from the whole editor, and change nothing.

pub mod keys;
mod offers;
pub mod templates;
mod trees;
pub mod typing;
