//! The window. Panels read the [`editor::Editor`] and emit [`action::Action`]s, which are carried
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
mod menus;
mod navigation;
mod panels;
mod perform;
mod picker;
mod shown;
mod simulation;
mod templates;
mod theme;
mod widgets;

use std::path::PathBuf;

use arbitree_sim::Registry;
use eframe::egui::ViewportBuilder;

pub use app::{App, Start};

const APP_ID: &str = "arbitree";

/// Opens the editor, and returns when it is closed.
pub(crate) fn open(
    file: Option<PathBuf>,
    host: Option<(String, Option<String>)>,
    registry: Registry,
) -> Result<(), String> {
    let start = Start { file, host, data_folder: eframe::storage_dir(APP_ID), system_dialogs: true };
    let viewport = ViewportBuilder::default()
        .with_app_id(APP_ID)
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([800.0, 520.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native(
        "Arbitree",
        options,
        Box::new(|creation| Ok(Box::new(App::new(creation, registry, start)?))),
    )
    .map_err(|error| format!("the window cannot open: {error}"))
}
