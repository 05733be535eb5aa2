//! What views ask of the model, and what the model asks of the views and the platform.

pub mod action;
pub mod browser;
pub mod clipping;
pub mod command;
pub mod dialog;
pub mod effect;
pub mod export_format;
pub mod file_action;
pub mod folder_action;
pub mod pane;
pub mod view_change;
