//! What views ask of the model, and what the model asks of the views and the platform.

mod action;
mod browser;
mod clipping;
mod command;
mod dialog;
mod effect;
mod export_format;
mod file_action;
mod folder_action;
mod pane;
mod view_change;

pub use action::Action;
pub use browser::{Browser, PathPurpose};
pub(crate) use clipping::world_of;
pub use clipping::{Clipping, Copied};
pub use command::Command;
pub(crate) use command::Needs;
pub use dialog::Dialog;
pub use effect::Effect;
pub use export_format::ExportFormat;
pub use file_action::FileAction;
pub use folder_action::FolderAction;
pub use pane::{GROUPS, Layout, Pane};
pub use view_change::{Join, Purpose, ViewChange};
