//! Answers that are worked out from the whole editor, and change nothing.

mod offers;
pub mod templates;
mod trees;
pub mod typing;
