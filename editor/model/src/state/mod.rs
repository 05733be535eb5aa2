//! The parts of the state. None of them knows the [`Editor`](crate::editor::Editor) that holds them all.

pub mod bookmark;
pub mod focus;
pub mod inventory;
pub mod proofs;
pub mod shown;
pub mod sweep;
pub mod template;
pub mod tests;
pub mod unsaved_work;
pub mod workspace;
pub mod xml_files;
pub mod xml_view;
