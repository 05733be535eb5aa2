//! The editor's state, and the actions that change it. Nothing here draws or starts a thread: it asks for
//! that through an [`Effect`](effect::Effect).

pub(crate) mod action;
pub(crate) mod bookmarks;
pub(crate) mod browser;
pub(crate) mod calls;
mod clipboard;
pub(crate) mod command;
mod command_actions;
pub(crate) mod dialog;
mod edit_summary;
pub(crate) mod editing;
pub(crate) mod editor;
pub(crate) mod effect;
pub(crate) mod file_action;
pub(crate) mod inventory;
mod line_breakpoints;
pub(crate) mod navigation;
pub(crate) mod pane;
pub(crate) mod perform;
pub(crate) mod placing;
pub(crate) mod proofs;
pub(crate) mod shown;
pub(crate) mod sweep;
pub(crate) mod templates;
pub(crate) mod tests;
pub(crate) mod typing;
pub(crate) mod unsaved_work;
pub(crate) mod workspace;
pub(crate) mod xml;
pub(crate) mod xml_files;
