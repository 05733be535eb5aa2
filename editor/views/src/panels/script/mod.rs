//! The built-in script editor.

mod caret;
mod code;
mod completion;
mod header;
mod highlight;
mod indentation;
mod marks;
mod search;
mod stepping;

use arbitree_agent::script::CURVES;
use arbitree_agent::script::{ScriptLanguage, Snippet, folder_of, join_path};
use arbitree_graph::Logic;
use arbitree_model::Editor;
use arbitree_model::requests::FolderAction;
use arbitree_model::state::is_inside;
use arbitree_scripting::Rhai;
use code::{Code, CodeView};
use eframe::egui::{self, Ui};

use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, widgets};

#[derive(Default)]
pub(crate) struct ScriptView {
    code: CodeView,
    /// At a tick from before an edit, the script is shown as it ran then.
    shows_older: bool,
    wants_focus: bool,
    /// The files that the script imports and that do not exist, for its path and the workspace's revision.
    missing_imports: ((String, u64), Vec<String>),
}

impl ScriptView {
    pub(crate) fn go_to(&mut self, line: Option<usize>) {
        self.code.line_to_show = line;
    }

    pub(crate) fn focus(&mut self) {
        self.wants_focus = true;
    }

    pub(crate) fn find(&mut self) {
        self.code.search.open();
    }

    pub(crate) fn has_focus(&self, ctx: &egui::Context) -> bool {
        let is_searching = self.code.search.has_focus && ctx.memory(|memory| memory.focused().is_some());
        is_searching || self.code.field.is_some_and(|field| ctx.memory(|memory| memory.has_focus(field)))
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
        let workspace = &editor.workspace;
        ui.horizontal(|ui| header::header(ui, editor, out));
        let Some((path, saved)) = &workspace.script else { return self.without_file(ui, editor, out) };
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
        let text = older
            .map(|text| &**text)
            .or(draft.map(|draft| &*draft.text))
            .or(saved.as_deref().ok())
            .unwrap_or_default();
        let has_run = ran.is_some_and(|ran| **ran == *text);
        let marks = marks::of_file(editor, path, older.is_none(), has_run);
        if let Some((id, _)) = editor
            .selected()
            .filter(|(_, node)| !matches!(&node.logic, Logic::Script(own) if editor.path_of(own) == *path))
        {
            ui.weak(format!("This is not the script of {id} itself."));
        }
        stepping::bar(ui, editor, out);
        // This is below the text, so that the lines stay in place while one types.
        egui::Panel::bottom("script problems")
            .frame(egui::Frame::new())
            .show_separator_line(false)
            .resizable(false)
            .show(ui, |ui| {
                ui.add_space(2.0);
                let warn = |ui: &mut Ui, text: &str| {
                    widgets::remark(ui, icons::ICON_WARNING, palette.fallback, text)
                };
                match (saved, marks.first()) {
                    (Err(cause), _) => warn(ui, &format!("{path}: {cause}. Type and save to write it.")),
                    (Ok(text), _) if draft.is_some_and(|draft| draft.base != *text) => {
                        warn(ui, "The file has changed on disk. Saving replaces that; Revert loads it.")
                    }
                    (_, Some(mark)) => widgets::remark(
                        ui,
                        mark.icon(),
                        mark.color(palette),
                        &format!("Line {}: {}", mark.line, mark.text),
                    ),
                    _ => {}
                }
                for module in self.missing_imports(editor, path, text) {
                    out.push_if(
                        widgets::button(ui, icons::ICON_NOTE_ADD, &format!("Create {module}")).clicked(),
                        FolderAction::NewModule(module.clone()),
                    );
                }
            });
        self.code.ui(
            ui,
            &Code { path, text, is_editable: older.is_none(), is_file: true, has_run, marks },
            editor,
            out,
        );
        if let Some(field) = self.code.field.filter(|_| std::mem::take(&mut self.wants_focus)) {
            ui.memory_mut(|memory| memory.request_focus(field));
        }
    }

    fn without_file(&mut self, ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
        let Some((id, node)) = editor.selected() else {
            return widgets::empty(ui, "Select a scripted node to edit its script here.");
        };
        let Logic::Expr(text) = &node.logic else {
            widgets::empty(ui, &format!("{id} has no script."));
            if node.kind.has_logic() && editor.shown.lock.is_none() {
                ui.vertical_centered(|ui| {
                    out.push_if(
                        ui.button("Give it a new script").clicked(),
                        FolderAction::NewScript(id.clone()),
                    )
                });
            }
            return;
        };
        let file = editor
            .focus
            .subtree_path
            .last()
            .and_then(|entered| entered.file.as_ref())
            .unwrap_or(&editor.workspace.name);
        ui.weak(format!("The expression of {id}. It is edited in the inspector."));
        stepping::bar(ui, editor, out);
        let code = Code {
            path: &format!("{file}#{id}"),
            text,
            is_editable: false,
            is_file: false,
            has_run: editor.shown.instance(id).is_some(),
            marks: Vec::new(),
        };
        self.code.ui(ui, &code, editor, out);
    }

    fn missing_imports(&mut self, editor: &Editor, path: &str, text: &str) -> &[String] {
        let key = (path.to_owned(), editor.workspace.revision);
        if self.missing_imports.0 != key {
            let imports = Rhai::default()
                .outline(Snippet::File(text))
                .map(|outline| outline.imports)
                .unwrap_or_default();
            let files = imports
                .into_iter()
                .filter(|name| {
                    !name.is_empty() && name.trim_end_matches(".rhai") != CURVES.trim_end_matches(".rhai")
                })
                .map(|name| format!("{}.rhai", name.trim_end_matches(".rhai")));
            let known = editor.known_scripts().memory;
            let is_missing = |file: &String| {
                [folder_of(path), ""].iter().all(|folder| !known.contains_key(&join_path(folder, file)))
            };
            let paths = files.filter(is_missing).map(|file| join_path(folder_of(path), &file));
            self.missing_imports = (key, paths.filter(|path| is_inside(path)).take(3).collect());
        }
        &self.missing_imports.1
    }
}
