//! Changes of the editor. Each file calls only those before it in this order: `folding`, `scene`, `navigation`, `calls`,
//! `refresh`, `editing`, `clipboard`, `command_actions`, `perform`.

mod bookmarks;
pub mod calls;
pub mod clipboard;
mod command_actions;
mod edit_summary;
pub mod editing;
mod failures;
pub(crate) mod folding;
mod line_breakpoints;
pub mod navigation;
pub mod perform;
pub mod placing;
mod refresh;
mod scene;
