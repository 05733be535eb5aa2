//! The window. Panels read the `Editor` and emit `Action`s, which are carried
//! out once the frame is drawn. The run has a thread of its own.

mod action;
mod app;
mod canvas;
mod clipboard;
mod command;
mod dock;
mod editing;
mod editor;
mod fields;
mod files;
mod icons;
mod launch;
mod menus;
mod navigation;
mod panels;
mod perform;
mod picker;
mod shown;
mod simulation;
mod templates;
mod theme;
mod type_ahead;
mod widgets;

pub use app::{App, Start};
pub(crate) use launch::open;
