//! The places in a script that have a problem.

use eframe::egui::Color32;

use crate::model::editor::Editor;
use crate::views::icons::{self, Icon};
use crate::views::theme::Palette;

const MOST_MARKS: usize = 100;

pub(super) struct Mark {
    pub(super) line: usize,
    /// Without one, the whole line is meant.
    pub(super) column: Option<usize>,
    pub(super) is_error: bool,
    pub(super) text: String,
}

impl Mark {
    pub(super) fn color(&self, palette: &Palette) -> Color32 {
        if self.is_error { palette.rejected } else { palette.fallback }
    }

    pub(super) fn icon(&self) -> Icon {
        if self.is_error { icons::ICON_ERROR } else { icons::ICON_WARNING }
    }
}

/// The problems of the text on show if that is the latest, and what it has thrown in this tick if it has run.
pub(super) fn of_file(editor: &Editor, path: &str, is_latest: bool, has_run: bool) -> Vec<Mark> {
    let problems = editor.draft_problems.as_ref().map_or(&*editor.state.problems, |(_, problems)| problems);
    let problems =
        problems.iter().filter(|problem| is_latest && problem.file == path).filter_map(|problem| {
            let text = format!("{}. Fix: {}", problem.message, problem.fix);
            Some(Mark { line: problem.line?, column: problem.column, is_error: problem.is_error(), text })
        });
    let errors = editor.shown.errors().filter(|_| has_run).filter_map(|error| {
        let line = error.place().filter(|place| &*place.file == path)?.line? as usize;
        Some(Mark { line, column: None, is_error: true, text: error.message().into() })
    });
    problems.chain(errors).take(MOST_MARKS).collect()
}
