//! The whole window: toolbar, panels, status line, picker and dialogs.

use arbitree_model::Editor;
use arbitree_model::requests::{Action, Dialog, ViewChange};
use eframe::egui::{self, CentralPanel, Panel, Theme, ViewportCommand};

use super::dock::{Dock, PanelStates};
use super::outbox::Outbox;
use super::picker::Picker;
use super::type_ahead::TypeAhead;
use super::{dialogs, keys, menus, panels, theme};

const LAYOUT_KEY: &str = "dock";

pub struct Views {
    ctx: egui::Context,
    dock: Dock,
    states: PanelStates,
    picker: Option<Picker>,
    out: Outbox,
    /// A field lets go of the focus before the frame in which it gets Escape or Enter.
    was_typing: bool,
}

impl Views {
    pub fn new(ctx: &egui::Context, storage: Option<&dyn eframe::Storage>) -> Self {
        theme::install(ctx);
        ctx.add_plugin(TypeAhead::default());
        let saved = storage.and_then(|storage| eframe::get_value(storage, LAYOUT_KEY));
        Self {
            ctx: ctx.clone(),
            dock: saved.map(Dock::with_all_panels).unwrap_or_default(),
            states: PanelStates::default(),
            picker: None,
            out: Outbox::default(),
            was_typing: false,
        }
    }

    pub fn save(&self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, LAYOUT_KEY, &self.dock);
    }

    /// Draws one frame, and returns what the user has asked for in it, and then `also`.
    pub fn ui(
        &mut self,
        ui: &mut egui::Ui,
        editor: &Editor,
        open_dialogs: &mut Vec<Dialog>,
        also: Vec<Action>,
    ) -> Vec<Action> {
        let Self { ctx, dock, states, picker, out, was_typing } = self;
        let is_modal = picker.is_some() || !open_dialogs.is_empty() || egui::Popup::is_any_open(ctx);
        if !is_modal && !states.canvas.is_busy() && ctx.dragged_id().is_none() {
            keys::read_keys(ctx, editor, *was_typing, out);
        }
        Panel::top("toolbar").show(ui, |ui| {
            egui::MenuBar::new().ui(ui, |ui| {
                ui.set_min_height(30.0);
                menus::bar(ui, editor, out);
                panels::toolbar(ui, editor, dock.is_palette_away(editor), out);
            });
        });
        Panel::bottom("status").show(ui, |ui| panels::status(ui, editor, out));
        CentralPanel::default()
            .frame(egui::Frame::new().fill(ui.visuals().panel_fill))
            .show(ui, |ui| dock.ui(ui, editor, states, out));
        picker.take_if(|picker| !picker.ui(ctx, editor, out));
        dialogs::dialog(ctx, open_dialogs, editor, out);
        *was_typing = ctx.egui_wants_keyboard_input();
        out.actions.extend(also);
        out.settle(ctx);
        std::mem::take(&mut out.actions)
    }

    /// Tells the model where the pointer and the focus are, which some commands depend on.
    pub fn report_input(&self, editor: &mut Editor) {
        editor.pointer = self.states.canvas.pointer();
        editor.focus.camera = self.states.canvas.chosen_view();
        editor.script_has_focus = self.states.script.has_focus(&self.ctx);
    }

    pub fn apply(&mut self, change: ViewChange, editor: &Editor) {
        let Self { ctx, dock, states, picker, .. } = self;
        match change {
            ViewChange::Show(pane) => dock.show(pane),
            ViewChange::Fit => {
                states.canvas.fit();
                states.chart.fit();
            }
            ViewChange::HoldStill => states.canvas.hold_still(),
            ViewChange::Reveal(id) => states.canvas.reveal(id),
            ViewChange::GoToLine(line) => states.script.go_to(line),
            ViewChange::FindInScript => states.script.find(),
            ViewChange::ToggleWideScript | ViewChange::UseLayout(_) => {
                match change {
                    ViewChange::UseLayout(layout) => dock.use_layout(layout),
                    _ => dock.toggle_wide_script(),
                }
                if dock.is_for_scripting() && editor.workspace.script.is_some() {
                    states.script.focus();
                }
            }
            ViewChange::Aim(centre, zoom) => states.canvas.choose_view(centre, zoom),
            ViewChange::OpenPicker(purpose) => *picker = Some(Picker::new(purpose, editor, &states.canvas)),
            ViewChange::ResetForNewGraph => {
                dock.fold_idle_panels();
                *states = PanelStates { sweep: std::mem::take(&mut states.sweep), ..PanelStates::default() }
            }
            ViewChange::ResetLayout => *dock = Dock::default(),
            ViewChange::ToggleTheme => ctx.set_theme(Theme::from_dark_mode(ctx.theme() == Theme::Light)),
            ViewChange::CopyText(text) => ctx.copy_text(text),
            ViewChange::RequestPaste => ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
        }
    }

    pub fn forget_sweep(&mut self) {
        self.states.sweep = panels::SweepView::default();
    }
}
