//! Where views put the actions of a frame.

use arbitree_model::requests::Action;
use eframe::egui::{self, Id, Key, Ui};

use super::widgets;
use arbitree_graph::edit::Table;

/// What has been typed or dragged, and is not an edit yet.
struct Staged {
    widget: Id,
    text: String,
    action: Action,
    /// Escape leaves a field of several lines, as Enter cannot, and keeps what was typed.
    survives_escape: bool,
}

#[derive(PartialEq)]
pub(crate) struct TableField {
    pub(crate) table: Table,
    pub(crate) row: usize,
    pub(crate) is_value: bool,
}

/// Collects a frame's actions.
#[derive(Default)]
pub(crate) struct Outbox {
    pub(crate) actions: Vec<Action>,
    /// The field that is being typed in or dragged.
    staged: Option<Staged>,
    /// The field of a table that gets the focus when it is next drawn.
    pub(crate) focus_in_table: Option<TableField>,
    /// The next field that is drawn takes the focus.
    pub(crate) focus_next_field: bool,
}

impl Outbox {
    pub(crate) fn push(&mut self, action: impl Into<Action>) {
        self.actions.push(action.into());
    }

    pub(crate) fn push_if(&mut self, happened: bool, action: impl Into<Action>) {
        if happened {
            self.push(action);
        }
    }

    pub(crate) fn staged_text(&self, widget: Id) -> Option<&str> {
        self.staged.as_ref().filter(|staged| staged.widget == widget).map(|staged| staged.text.as_str())
    }

    pub(crate) fn stage(&mut self, widget: Id, text: String, action: Action) {
        let other = self
            .staged
            .replace(Staged { widget, text, action, survives_escape: false })
            .filter(|old| old.widget != widget);
        self.actions.extend(other.map(|other| other.action));
    }

    pub(crate) fn keep_through_escape(&mut self) {
        self.staged.iter_mut().for_each(|staged| staged.survives_escape = true);
    }

    /// Gives a field the focus, with its text selected, if [`Self::focus_next_field`] is set.
    pub(crate) fn give_focus(&mut self, ui: &Ui, widget: Id, text: &str) {
        if std::mem::take(&mut self.focus_next_field) {
            widgets::select_all(ui, widget, text);
            ui.memory_mut(|memory| memory.request_focus(widget));
        }
    }

    /// Turns what is staged into the frame's first action if its field has been left, or if
    /// something else is about to happen. Escape drops it.
    pub(crate) fn settle(&mut self, ctx: &egui::Context) {
        if ctx.input(|input| input.key_pressed(Key::Escape))
            && self.staged.take_if(|staged| !staged.survives_escape).is_some()
        {
            ctx.stop_dragging();
        }
        let in_use =
            |widget: Id| ctx.memory(|memory| memory.has_focus(widget)) || ctx.is_being_dragged(widget);
        let interrupted = self.actions.iter().any(|action| !matches!(action, Action::Run(_)));
        if let Some(staged) = self.staged.take_if(|staged| interrupted || !in_use(staged.widget)) {
            self.actions.insert(0, staged.action);
        }
    }
}
