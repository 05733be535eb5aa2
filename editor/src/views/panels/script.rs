//! The built-in script editor.

use arbitree_agent::Query;
use arbitree_scripting::internal::CONTEXT_REFERENCE;
use eframe::egui::{self, Align, Align2, ComboBox, Rect, ScrollArea, TextBuffer, TextEdit, TextStyle, Ui};

use super::highlight::highlight;
use super::indentation;
use crate::model::action::Action;
use crate::model::editor::Editor;
use crate::model::file_action::FileAction;
use crate::views::outbox::Outbox;
use crate::views::theme::palette;
use crate::views::{icons, widgets};

const GUTTER: f32 = 34.0;

#[derive(Default)]
pub(crate) struct ScriptView {
    line_to_show: Option<usize>,
    /// At a tick from before an edit, the script is shown as it ran then.
    shows_older: bool,
    /// The text field that was drawn last.
    field: Option<egui::Id>,
}

impl ScriptView {
    pub(crate) fn go_to(&mut self, line: Option<usize>) {
        self.line_to_show = line;
    }

    pub(crate) fn has_focus(&self, ctx: &egui::Context) -> bool {
        self.field.is_some_and(|field| ctx.memory(|memory| memory.has_focus(field)))
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
        let workspace = &editor.workspace;
        ui.horizontal(|ui| header(ui, editor, out));
        let Some((path, saved)) = &workspace.script else {
            return widgets::empty(ui, "Select a scripted node to edit its script here.");
        };
        let (draft, palette) = (workspace.drafts.get(path), palette(ui));
        let ran = editor.state.setup_of_frame.as_ref().and_then(|setup| setup.files.get(path));
        let older = ran.filter(|_| editor.state.older_files.contains(path));
        self.shows_older &= older.is_some();
        if older.is_some() {
            ui.horizontal_wrapped(|ui| {
                ui.label(icons::ICON_HISTORY.rich_text().color(palette.fallback));
                ui.label("This tick ran an earlier version of the script.");
                ui.toggle_value(&mut self.shows_older, "Show that version");
            });
        }
        let older = older.filter(|_| self.shows_older);
        let marks = marks(
            editor,
            path,
            older.is_none(),
            older.is_some() || ran.is_none_or(|ran| saved.as_ref() == Ok(ran)),
        );
        match (saved, marks.first()) {
            (Err(cause), _) => widgets::remark(
                ui,
                icons::ICON_WARNING,
                palette.fallback,
                &format!("{path}: {cause}. Type and save to write it."),
            ),
            (Ok(text), _) if draft.is_some_and(|draft| draft.base != *text) => {
                widgets::remark(
                    ui,
                    icons::ICON_WARNING,
                    palette.fallback,
                    "The file has changed on disk. Saving replaces that; Revert loads it.",
                );
            }
            (_, Some((line, message))) => {
                widgets::remark(ui, icons::ICON_ERROR, palette.rejected, &format!("Line {line}: {message}"))
            }
            _ => {}
        }
        let mut text = older
            .map(|text| &**text)
            .or(draft.map(|draft| &*draft.text))
            .or(saved.as_deref().ok())
            .unwrap_or_default()
            .to_owned();
        egui::Frame::new().fill(palette.field).corner_radius(4).show(ui, |ui| {
            ScrollArea::both().id_salt(path).auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
                if self.code_ui(ui, path, &mut text, older.is_none(), &marks) {
                    out.push(Action::TypeScript(text));
                }
            });
        });
    }

    /// Returns whether the text was changed.
    fn code_ui(
        &mut self,
        ui: &mut Ui,
        path: &str,
        text: &mut String,
        is_editable: bool,
        marks: &[(usize, String)],
    ) -> bool {
        let (palette, font) = (palette(ui), TextStyle::Monospace.resolve(ui.style()));
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            ui.painter().layout_job(highlight(text.as_str(), &font, palette))
        };
        let field = *self.field.insert(egui::Id::unique(("script", path)));
        let is_indented = is_editable && indentation::handle_tab(ui, field, text);
        let margin = egui::Margin { left: GUTTER as i8, top: 4, right: 8, bottom: 4 };
        let edit = TextEdit::multiline(text)
            .id(field)
            .interactive(is_editable)
            .code_editor()
            .frame(egui::Frame::new().inner_margin(margin))
            .layouter(&mut layouter);
        let edit = edit.desired_width(f32::INFINITY).min_size(ui.available_size());
        let output = ui.name_inputs("Script text", |ui| edit.show(ui));
        for (line, row) in (1..).zip(&output.galley.rows) {
            let row = row.rect().translate(output.galley_pos.to_vec2());
            let band = Rect::from_x_y_ranges(output.response.rect.x_range(), row.y_range());
            if self.line_to_show == Some(line) {
                ui.scroll_to_rect(band.with_max_x(row.left()), Some(Align::Center));
            }
            if ui.is_rect_visible(band) {
                let is_marked = marks.iter().any(|(marked, _)| *marked == line);
                if is_marked {
                    ui.painter().rect_filled(band, 0.0, palette.rejected.gamma_multiply(0.18));
                }
                let at = egui::pos2(output.galley_pos.x - 8.0, row.center().y);
                ui.painter().text(
                    at,
                    Align2::RIGHT_CENTER,
                    line,
                    font.clone(),
                    if is_marked { palette.rejected } else { palette.wire },
                );
            }
        }
        self.line_to_show = None;
        output.response.changed() || is_indented
    }
}

/// The lines on which the script has a problem, if the text on show is the latest, and on which it has
/// thrown in this tick, if it is the one that ran.
fn marks(editor: &Editor, path: &str, is_latest: bool, has_run: bool) -> Vec<(usize, String)> {
    let problems = editor
        .state
        .problems
        .iter()
        .filter(|problem| is_latest && problem.file == path)
        .filter_map(|problem| Some((problem.line?, problem.message.clone())));
    let errors = editor.shown.errors().filter(|_| has_run).filter_map(|error| {
        Some((error.place().filter(|place| &*place.file == path)?.line? as usize, error.message().to_owned()))
    });
    problems.chain(errors).take(20).collect()
}

fn header(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let workspace = &editor.workspace;
    let path = workspace.script.as_ref().map(|(path, _)| path);
    let is_changed = path.is_some_and(|path| workspace.drafts.contains_key(path));
    let title =
        |path: &String| format!("{path}{}", if workspace.drafts.contains_key(path) { "*" } else { "" });
    widgets::from_right(ui, |ui| {
        egui::Popup::menu(&widgets::icon_button(ui, icons::ICON_MENU_BOOK, "Reference"))
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| reference(ui, editor));
        ui.add_enabled_ui(path.is_some(), |ui| {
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
    let list = |ui: &mut Ui, owner: &str, queries: &[Query]| {
        for query in queries {
            let arguments =
                query.arguments.map(|names| format!("({})", names.join(", "))).unwrap_or_default();
            ui.add(
                egui::Label::new(
                    egui::RichText::new(format!("{owner}.{}{arguments}", query.name)).monospace(),
                )
                .selectable(true),
            );
            ui.indent(query.name, |ui| {
                ui.add(egui::Label::new(egui::RichText::new(query.help).weak()).wrap())
            });
        }
    };
    ui.set_width(380.0);
    ScrollArea::vertical().min_scrolled_height(420.0).max_height(420.0).show(ui, |ui| {
        widgets::section(ui, "This world");
        list(
            ui,
            "ctx.world",
            editor.registry.world_of(editor.workspace.undo.document()).map_or(&[], |world| world.queries),
        );
        for (name, value) in
            editor.frame().iter().filter_map(|frame| frame.observation.as_map()).flatten().take(60)
        {
            ui.add(
                egui::Label::new(
                    egui::RichText::new(format!("ctx.world.{name} = {}", value.brief(40))).monospace(),
                )
                .truncate(),
            );
        }
        widgets::section(ui, "Every script");
        list(ui, "ctx", CONTEXT_REFERENCE);
        ui.monospace("this");
        ui.indent("this", |ui| ui.weak("The node's own map, kept between ticks and reloads."));
    });
}
