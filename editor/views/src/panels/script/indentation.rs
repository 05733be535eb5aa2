//! Indenting a script: as it is typed, and with Tab and Shift+Tab.

use std::ops::Range;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Event, Id, Key, Modifiers, TextEdit, Ui};

use super::caret;

const SPACES: &str = "    ";

/// Takes a Tab that is meant for a selection in `field`. egui would replace the selection with the tab.
pub(super) fn handle_tab(ui: &Ui, field: Id, text: &mut String) {
    let state = TextEdit::load_state(ui.ctx(), field).filter(|_| ui.memory(|memory| memory.has_focus(field)));
    let Some((range, mut state)) = state.and_then(|state| Some((state.cursor.char_range()?, state))) else {
        return;
    };
    let pressed =
        |modifiers| !range.is_empty() && ui.input_mut(|input| input.consume_key(modifiers, Key::Tab));
    let outwards = pressed(Modifiers::SHIFT);
    if !outwards && !pressed(Modifiers::NONE) {
        return;
    }
    let [start, end] = range.sorted_cursors().map(|cursor| usize::from(cursor.index));
    let (shifted, lines) = shifted(text, start..end, outwards);
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(lines.start), CCursor::new(lines.end))));
    state.store(ui.ctx(), field);
    *text = shifted;
}

fn level_of(text: &str) -> &'static str {
    if text.contains("\n\t") { "\t" } else { SPACES }
}

/// Indents the line that Enter has just started, or that a `}` has just begun.
pub(super) fn follow_typing(ui: &Ui, field: Id, text: &mut String) {
    let is_enter = ui.input(|input| input.key_pressed(Key::Enter));
    let is_closer = ui
        .input(|input| input.events.iter().any(|event| matches!(event, Event::Text(typed) if typed == "}")));
    let cursor = caret::selection(ui, field, text).map(|selection| selection.end);
    let changed = cursor.and_then(|cursor| {
        let (text, cursor) =
            is_closer.then(|| with_closer_aligned(text, cursor)).flatten().unwrap_or((text.clone(), cursor));
        (is_enter.then(|| with_new_line_indented(&text, cursor)).flatten())
            .or(is_closer.then_some((text, cursor)))
    });
    if let Some((indented, cursor)) = changed {
        *text = indented;
        caret::select(ui, field, text, cursor..cursor);
    }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

fn indentation_at(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The text and the cursor, if that is at the start of a line. Between a pair of brackets, it gets a line of its own.
fn with_new_line_indented(text: &str, cursor: usize) -> Option<(String, usize)> {
    let (above, after) = (text[..cursor].strip_suffix('\n')?, text[cursor..].trim_start_matches([' ', '\t']));
    let (outer, opens) =
        (indentation_at(above, above.len()), above.trim_end_matches(' ').ends_with(['{', '[', '(']));
    let start = format!("{above}\n{outer}{}", if opens { level_of(text) } else { "" });
    let closer =
        if opens && after.starts_with(['}', ']', ')']) { format!("\n{outer}") } else { String::new() };
    Some((format!("{start}{closer}{after}"), start.len()))
}

/// The text and the cursor, if the line that was typed last starts with a `}`.
fn with_closer_aligned(text: &str, cursor: usize) -> Option<(String, usize)> {
    let start = line_start(text, text[..cursor].trim_end_matches('\n').len());
    let (old, mut depth) = (indentation_at(text, start), 1);
    text.get(start + old.len()..cursor)?.strip_prefix('}')?;
    let opener = text[..start].rfind(|letter| {
        depth += i32::from(letter == '}') - i32::from(letter == '{');
        depth == 0
    })?;
    let new = indentation_at(text, opener);
    Some((format!("{}{new}{}", &text[..start], &text[start + old.len()..]), cursor + new.len() - old.len()))
}

/// The text with the lines that `selection` touches moved one level, and where they are then, in characters.
fn shifted(text: &str, selection: Range<usize>, outwards: bool) -> (String, Range<usize>) {
    let level = level_of(text);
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

    #[test]
    fn a_new_line_and_a_closing_brace_get_the_indentation_of_their_block() {
        let typed = |indent: fn(&str, usize) -> Option<(String, usize)>, text: &str| {
            let (text, cursor) = indent(&text.replace('|', ""), text.find('|').unwrap()).unwrap();
            format!("{}|{}", &text[..cursor], &text[cursor..])
        };
        assert_eq!(typed(with_new_line_indented, "  ä;\n|b"), "  ä;\n  |b");
        assert_eq!(typed(with_new_line_indented, "  if a {\n| }"), "  if a {\n      |\n  }");
        assert_eq!(
            typed(with_closer_aligned, "  if a {\n      #{}\n      } else|"),
            "  if a {\n      #{}\n  } else|"
        );
    }
}
