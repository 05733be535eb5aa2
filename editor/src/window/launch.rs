//! Opening the window, and saying what to do if that cannot be done.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use arbitree_run::Registry;
use eframe::egui::ViewportBuilder;

use super::app::{App, Start};

const APP_ID: &str = "arbitree";
const PACKAGES: &str =
    "libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libfontconfig1 libgl1 libgl1-mesa-dri";

static HAS_STARTED: AtomicBool = AtomicBool::new(false);

/// Opens the editor, and returns when it is closed.
pub(crate) fn open(
    file: Option<PathBuf>,
    host: Option<(String, Option<String>)>,
    attachment: Option<crate::attachment::Attachment>,
    lookup: arbitree_formats::xml::Lookup,
    registry: Registry,
) -> Result<(), String> {
    let start = Start { file, host, data_folder: eframe::storage_dir(APP_ID), system_dialogs: true };
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("icon.png")).unwrap_or_default();
    let viewport = ViewportBuilder::default()
        .with_app_id(APP_ID)
        .with_icon(icon)
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([800.0, 520.0]);
    let create = |creation: &eframe::CreationContext<'_>| {
        let mut app = App::with_lookup(creation, registry, start, lookup)?;
        attachment.into_iter().for_each(|attachment| app.attach(attachment));
        HAS_STARTED.store(true, Relaxed);
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    // The libraries below panic when one that they load is missing. That is advice to give, not a crash to show.
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if HAS_STARTED.load(Relaxed) {
            usual(info)
        }
    }));
    let run = || {
        eframe::run_native(
            "Arbitree",
            eframe::NativeOptions { viewport, ..Default::default() },
            Box::new(create),
        )
    };
    match panic::catch_unwind(AssertUnwindSafe(run)) {
        Ok(ran) => ran.map_err(|error| advice(&error.to_string())),
        Err(crash) if HAS_STARTED.load(Relaxed) => panic::resume_unwind(crash),
        Err(crash) => Err(advice(
            crash
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(crash.downcast_ref::<&str>().copied())
                .unwrap_or_default(),
        )),
    }
}

fn advice(cause: &str) -> String {
    const WITHOUT: &str = "`arbitree run`, `check`, `sweep` and `export` need no window.";
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
        .into_iter()
        .filter_map(std::env::var_os)
        .any(|value| !value.is_empty());
    if cfg!(any(windows, target_os = "macos")) {
        format!("the window cannot open: {cause}\n  It needs a graphics driver with OpenGL 2.\n  {WITHOUT}")
    } else if !has_display {
        format!(
            "there is no display to open the window on.\n  Start it on a desktop, or log in with `ssh -X`.\n  {WITHOUT}"
        )
    } else {
        format!(
            "the window cannot open: {cause}\n  Check that the display can be reached. On Debian and Ubuntu, run:\n    sudo apt install {PACKAGES}\n  {WITHOUT}"
        )
    }
}
