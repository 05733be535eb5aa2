//! Tab and Shift+Tab on the selected lines of a script. egui would replace the selection with the tab.

use std::ops::Range;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Id, Key, Modifiers, TextEdit, Ui};

const SPACES: &str = "    ";

/// Takes a Tab that is meant for a selection in `field`, and returns whether it changed `text`.
pub(super) fn handle_tab(ui: &Ui, field: Id, text: &mut String) -> bool {
    let state = TextEdit::load_state(ui.ctx(), field).filter(|_| ui.memory(|memory| memory.has_focus(field)));
    let Some((range, mut state)) = state.and_then(|state| Some((state.cursor.char_range()?, state))) else {
        return false;
    };
    let pressed =
        |modifiers| !range.is_empty() && ui.input_mut(|input| input.consume_key(modifiers, Key::Tab));
    let outwards = pressed(Modifiers::SHIFT);
    if !outwards && !pressed(Modifiers::NONE) {
        return false;
    }
    let [start, end] = range.sorted_cursors().map(|cursor| usize::from(cursor.index));
    let (shifted, lines) = shifted(text, start..end, outwards);
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(lines.start), CCursor::new(lines.end))));
    state.store(ui.ctx(), field);
    std::mem::replace(text, shifted) != *text
}

/// The text with the lines that `selection` touches moved one level, and where they are then, in characters.
fn shifted(text: &str, selection: Range<usize>, outwards: bool) -> (String, Range<usize>) {
    let level = if text.contains("\n\t") { "\t" } else { SPACES };
    let (mut result, mut read, mut written, mut lines) = (String::new(), 0, 0, None::<Range<usize>>);
    for line in text.split_inclusive('\n') {
        let is_selected = read < selection.end && selection.start < read + line.chars().count();
        read += line.chars().count();
        let spaces = line.len() - line.trim_start_matches(' ').len();
        let line = match (is_selected, outwards) {
            (true, true) => line.strip_prefix('\t').unwrap_or(&line[spaces.min(SPACES.len())..]).to_owned(),
            (true, false) if !line.trim().is_empty() => format!("{level}{line}"),
            _ => line.to_owned(),
        };
        let end = written + line.chars().count();
        if is_selected {
            lines.get_or_insert(written..end).end = end;
        }
        result.push_str(&line);
        written = end;
    }
    (result, lines.unwrap_or(selection))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_selected_lines_move_and_stay_selected() {
        assert_eq!(shifted("ä\nb\n\nc\nd\n", 2..7, false), ("ä\n    b\n\n    c\nd\n".into(), 2..15));
        assert_eq!(shifted("      a\n  b\n\tc\nd", 3..16, true), ("  a\nb\nc\nd".into(), 0..9));
    }
}
