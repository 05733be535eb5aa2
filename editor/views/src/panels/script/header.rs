//! The script panel's top row: which file is shown, and what can be done with it.

use arbitree_agent::Query;
use arbitree_agent::builtins::context_reference;
use arbitree_agent::types::Type;
use arbitree_model::Editor;
use arbitree_model::requests::{Action, Command, FileAction, FolderAction, ViewChange};
use eframe::egui::{self, ComboBox, Label, RichText, ScrollArea, Ui};

use crate::outbox::Outbox;
use crate::{icons, widgets};

pub(super) fn header(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let workspace = &editor.workspace;
    let path = workspace.script.as_ref().map(|(path, _)| path);
    let is_changed = path.is_some_and(|path| workspace.drafts.contains_key(path));
    let title =
        |path: &String| format!("{path}{}", if workspace.drafts.contains_key(path) { "*" } else { "" });
    widgets::from_right(ui, |ui| {
        egui::Popup::menu(&widgets::icon_button(ui, icons::ICON_MENU_BOOK, "Reference"))
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| reference(ui, editor));
        out.push_if(
            widgets::icon_button(ui, icons::ICON_VERTICAL_SPLIT, "Half the window (Ctrl+E)").clicked(),
            Command::WideScript,
        );
        ui.add_enabled_ui(path.is_some(), |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let find = widgets::icon_button(ui, icons::ICON_SEARCH, "Find and replace (Ctrl+F)");
            out.push_if(find.clicked(), Action::View(ViewChange::FindInScript));
            let add = widgets::icon_button(ui, icons::ICON_ADD_BOX, "Add a node with this script");
            out.push_if(add.clicked(), FolderAction::AddScript(path.cloned().unwrap_or_default()));
            out.push_if(
                widgets::icon_button(ui, icons::ICON_OPEN_IN_NEW, "Open in external editor").clicked(),
                FileAction::OpenScriptElsewhere,
            );
        });
        ui.add_enabled_ui(is_changed, |ui| {
            out.push_if(ui.button("Revert").clicked(), FileAction::RevertScript);
            out.push_if(
                ui.button("Save script").on_hover_text("Ctrl+S. The run takes it up at once.").clicked(),
                FileAction::SaveScript,
            );
        });
        widgets::the_rest(ui, |ui| {
            let chooser = ComboBox::from_id_salt("scripts")
                .width(ui.available_width().min(220.0))
                .truncate()
                .selected_text(path.map_or("Choose a script".into(), title));
            ui.name_inputs("Script file", |ui| {
                chooser.show_ui(ui, |ui| {
                    for script in &workspace.inventory.scripts {
                        let chosen =
                            ui.selectable_label(Some(&script.path) == path, title(&script.path)).clicked();
                        out.push_if(chosen, Action::OpenScript { path: script.path.clone(), line: None });
                    }
                });
            });
        });
    });
}

fn reference(ui: &mut Ui, editor: &Editor) {
    let entry = |ui: &mut Ui, name: String, help: &str| {
        ui.add(Label::new(RichText::new(&name).monospace()).selectable(true));
        ui.indent(name, |ui| ui.add(Label::new(RichText::new(help).weak()).wrap()));
    };
    let interface = editor.interface();
    ui.set_width(380.0);
    ScrollArea::vertical().min_scrolled_height(420.0).max_height(420.0).show(ui, |ui| {
        widgets::section(ui, "This world");
        let fields = if let Type::Record(record) = &interface.observation { &record.fields[..] } else { &[] };
        for field in fields.iter().take(200) {
            entry(ui, format!("ctx.world.{}", field.name), &field.description());
        }
        for query in interface.queries.iter().take(200) {
            let arguments = Vec::from_iter(query.arguments.iter().map(|argument| &*argument.name)).join(", ");
            entry(ui, format!("ctx.world.{}({arguments})", query.result.name), &query.result.description());
        }
        ui.weak("The Observation tab has the values.");
        widgets::section(ui, "Every script");
        for Query { name, arguments, help, .. } in context_reference() {
            entry(
                ui,
                format!(
                    "ctx.{name}{}",
                    arguments.map(|names| format!("({})", names.join(", "))).unwrap_or_default()
                ),
                help,
            );
        }
        entry(ui, "this".into(), "The node's own map, kept between ticks and reloads.");
        entry(
            ui,
            "// @param low: int in 0..100 = 40 -- Help.".into(),
            "Declares a parameter. Only its name and type are required.",
        );
    });
}
