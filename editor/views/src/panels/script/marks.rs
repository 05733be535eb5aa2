//! The places in a script that have a problem.

use arbitree_model::Editor;
use eframe::egui::Color32;

use crate::icons::{self, Icon};
use crate::theme::Palette;

const MOST_MARKS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Weight {
    Error,
    Warning,
    /// It only matters for an export to a device.
    Device,
}

pub(super) struct Mark {
    pub(super) line: usize,
    /// Without one, the whole line is meant.
    pub(super) column: Option<usize>,
    pub(super) weight: Weight,
    pub(super) text: String,
}

impl Mark {
    pub(super) fn color(&self, palette: &Palette) -> Color32 {
        [palette.rejected, palette.fallback, palette.wire][self.weight as usize]
    }

    pub(super) fn icon(&self) -> Icon {
        [icons::ICON_ERROR, icons::ICON_WARNING, icons::ICON_MEMORY][self.weight as usize]
    }
}

/// The problems of the text on show if that is the latest, and what it has thrown in this tick if it has run.
pub(super) fn of_file(editor: &Editor, path: &str, is_latest: bool, has_run: bool) -> Vec<Mark> {
    let problems = editor.draft_problems.as_ref().map_or(&*editor.state.problems, |(_, problems)| problems);
    let problems = problems
        .iter()
        .map(|problem| (problem, if problem.is_error() { Weight::Error } else { Weight::Warning }));
    let problems =
        problems.chain(editor.uncompiled.iter().flatten().map(|problem| (problem, Weight::Device)));
    let problems =
        problems.filter(|(problem, _)| is_latest && problem.file == path).filter_map(|(problem, weight)| {
            let text = format!("{}. Fix: {}", problem.message, problem.fix);
            Some(Mark { line: problem.line?, column: problem.column, weight, text })
        });
    let errors = editor.shown.errors().filter(|_| has_run).filter_map(|error| {
        let line = error.place().filter(|place| &*place.file == path)?.line? as usize;
        Some(Mark { line, column: None, weight: Weight::Error, text: error.message().into() })
    });
    problems.chain(errors).take(MOST_MARKS).collect()
}
