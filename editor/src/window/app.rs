//! One frame of the window: take in news, draw the panels, carry out what they ask.

use std::path::PathBuf;
use std::sync::Arc;

use arbitree_samples::SAMPLES;
use arbitree_sim::{Registry, Setup};
use eframe::egui::{self, CentralPanel, Panel, ViewportCommand};

use super::action::Outbox;
use super::dock::{Dock, Views};
use super::editor::Editor;
use super::files::{FileAction, Files};
use super::picker::Picker;
use super::simulation::Simulation;
use super::type_ahead::TypeAhead;
use super::{command, menus, panels, theme};

/// How the window starts.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// Without one, the first sample plays.
    pub file: Option<PathBuf>,
    /// The address and token of a program to attach to.
    pub host: Option<(String, Option<String>)>,
    /// Where unsaved work is kept against a crash.
    pub data_folder: Option<PathBuf>,
    /// Whether to try the desktop's file dialog before the built-in one.
    pub system_dialogs: bool,
}

pub struct App {
    pub(super) ctx: egui::Context,
    pub(super) editor: Editor,
    pub(super) simulation: Simulation,
    pub(super) files: Files,
    pub(super) dock: Dock,
    pub(super) views: Views,
    pub(super) picker: Option<Picker>,
    out: Outbox,
    title: String,
    /// A field lets go of the focus before the frame in which it gets Escape or Enter.
    was_typing: bool,
}

impl App {
    pub fn new(
        creation: &eframe::CreationContext<'_>,
        registry: Registry,
        start: Start,
    ) -> std::io::Result<Self> {
        let ctx = creation.egui_ctx.clone();
        theme::install(&ctx);
        ctx.add_plugin(TypeAhead::default());
        let mut app = Self {
            simulation: Simulation::start(registry.clone(), ctx.clone())?,
            editor: Editor::new(registry),
            files: Files::new(&ctx, &start),
            dock: creation
                .storage
                .and_then(|storage| eframe::get_value(storage, "dock"))
                .map(Dock::with_all_panels)
                .unwrap_or_default(),
            views: Views::default(),
            picker: None,
            out: Outbox::default(),
            title: String::new(),
            was_typing: false,
            ctx,
        };
        app.editor.recent =
            creation.storage.and_then(|storage| eframe::get_value(storage, "recent")).unwrap_or_default();
        let opening = start
            .host
            .map(|(address, token)| FileAction::Attach(address, token))
            .or(start.file.map(FileAction::Open));
        app.perform(opening.unwrap_or(FileAction::OpenSample(&SAMPLES[0])).into());
        app.offer_recovery();
        Ok(app)
    }

    /// Whether the run has done all that was asked of it, and the window shows that.
    pub fn is_settled(&self) -> bool {
        self.simulation.is_settled()
    }

    fn take_news(&mut self) {
        if let Some(state) = self.simulation.poll() {
            if state.frame.as_ref().map(|frame| frame.tick) != self.editor.frame().map(|frame| frame.tick) {
                self.editor.step = None;
            }
            if state.message.is_some() {
                self.editor.notice = None;
            }
            let is_new = |setup: &&Arc<Setup>| {
                self.editor.state.setup.as_ref().is_none_or(|old| !Arc::ptr_eq(old, setup))
            };
            if let Some(setup) = state.setup.as_ref().filter(is_new).filter(|_| state.remote.is_some()) {
                self.editor.workspace.mirror(setup.project());
            }
            self.editor.state = state;
            if self.simulation.is_up_to_date() {
                self.editor.judge_saved_scripts();
            }
        }
        self.editor.is_stuck = self.simulation.is_stuck();
        self.tend_files();
        self.editor.refresh();
    }

    fn draw(&mut self, ui: &mut egui::Ui) {
        let Self { editor, out, dock, views, .. } = self;
        Panel::top("toolbar").show(ui, |ui| {
            egui::MenuBar::new().ui(ui, |ui| {
                ui.set_min_height(30.0);
                menus::bar(ui, editor, out);
                panels::toolbar(ui, editor, out);
            });
        });
        Panel::bottom("status").show(ui, |ui| panels::status(ui, editor, out));
        CentralPanel::default()
            .frame(egui::Frame::new().fill(ui.visuals().panel_fill))
            .show(ui, |ui| dock.ui(ui, editor, views, out));
        self.picker.take_if(|picker| !picker.ui(&self.ctx, editor, out));
        self.files.dialog_ui(&self.ctx, editor, out);
    }

    fn show_title(&mut self) {
        let workspace = &self.editor.workspace;
        let title =
            format!("{}{} - Arbitree", workspace.name, if workspace.has_unsaved_work() { "*" } else { "" });
        if title != self.title {
            self.ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.take_news();
        let is_modal =
            self.picker.is_some() || self.files.has_dialog() || egui::Popup::is_any_open(&self.ctx);
        if !is_modal && !self.views.canvas.is_busy() && self.ctx.dragged_id().is_none() {
            command::read_keys(&self.ctx, &self.editor, self.was_typing, &mut self.out);
        }
        self.draw(ui);
        self.was_typing = self.ctx.egui_wants_keyboard_input();
        if self.ctx.input(|input| input.viewport().close_requested()) && !self.files.may_close {
            self.ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.out.push(FileAction::Quit);
        }
        let dropped =
            self.ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        self.out.actions.extend(dropped.map(|path| FileAction::Open(path).into()));
        self.out.settle(&self.ctx);
        for action in std::mem::take(&mut self.out.actions) {
            self.perform(action);
        }
        self.show_title();
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, "dock", &self.dock);
        eframe::set_value(storage, "recent", &self.editor.recent);
    }
}
