//! The editor's state, and the actions that change it. Nothing here draws or starts a thread: it asks for
//! that through an [`Effect`](effect::Effect).

pub mod action;
pub mod bookmarks;
pub mod browser;
pub mod calls;
mod clipboard;
pub mod command;
mod command_actions;
pub mod dialog;
mod edit_summary;
pub mod editing;
pub mod editor;
pub mod effect;
pub mod export_format;
pub mod file_action;
pub mod inventory;
mod line_breakpoints;
pub mod navigation;
pub mod pane;
pub mod perform;
pub mod placing;
pub mod proofs;
pub mod shown;
pub mod sweep;
pub mod templates;
pub mod tests;
pub mod typing;
pub mod unsaved_work;
pub mod workspace;
pub mod xml;
pub mod xml_files;
