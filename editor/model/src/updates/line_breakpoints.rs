//! Keeping a breakpoint on its line while the script around it is edited.

use arbitree_debugger::Breakpoint;

use crate::Editor;

impl Editor {
    /// Moves the breakpoints of the open script if its text has changed since this was last called.
    pub(crate) fn follow_edited_lines(&mut self) {
        let Some((path, Ok(saved))) = &self.workspace.script else { return };
        let text = self.workspace.drafts.get(path).map_or(&**saved, |draft| &draft.text);
        if self.numbered_text.as_ref().is_some_and(|(known, old)| known == path && old == text) {
            return;
        }
        let Some((_, old)) =
            self.numbered_text.replace((path.clone(), text.into())).filter(|(known, _)| known == path)
        else {
            return;
        };
        let before = self.probes.breakpoints.clone();
        for breakpoint in self.probes.breakpoints.iter_mut().chain(&mut self.probes.disabled_breakpoints) {
            if let Breakpoint::Line(file, line) = breakpoint
                && **file == **path
            {
                *line = moved(*line as usize, &old, text) as u32;
            }
        }
        self.probes.breakpoints.dedup();
        if self.probes.breakpoints != before {
            self.send_breakpoints();
        }
    }
}

/// A line keeps its distance from the end if all from it on is unchanged, and else its number.
fn moved(line: usize, old: &str, new: &str) -> usize {
    let (old, new) = (Vec::from_iter(old.lines()), Vec::from_iter(new.lines()));
    let same_at_start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let same_at_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    if line > same_at_start && line <= old.len() && line + same_at_end > old.len() {
        line + new.len() - old.len()
    } else {
        line
    }
}

#[cfg(test)]
mod tests {
    use super::moved;

    #[test]
    fn a_line_moves_only_with_edits_above_it() {
        let edits = ["x\na\nb\nc", "b\nc", "a\nb\nx\nc", "a\nbb\nc", "a\n\n\nb\nc"];
        assert_eq!(edits.map(|new| moved(2, "a\nb\nc", new)), [3, 1, 2, 2, 4]);
    }
}
