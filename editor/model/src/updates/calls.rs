//! Looking into the calls of scripts in the tick on show.

use arbitree_agent::inspection::{InspectedCall, LineStep};
use arbitree_debugger::{Breakpoint, Heading, Request};

use super::navigation;
use crate::Editor;
use crate::requests::{Pane, ViewChange};
use crate::state::CallCursor;

impl Editor {
    pub fn chosen_call(&self) -> Option<&InspectedCall> {
        self.state.calls.get(self.cursor.call?.index)
    }

    pub fn line_step(&self) -> Option<&LineStep> {
        self.chosen_call()?.details.lines.as_ref()?.steps.get(self.cursor.call?.step?)
    }

    /// The calls whose lines are shown: the chosen one, or else all of the selected node.
    pub fn calls_on_show(&self) -> impl Iterator<Item = (usize, &InspectedCall)> {
        let is_shown = |(index, call): &(usize, &InspectedCall)| {
            call.details.lines.is_some() && self.cursor.call.is_none_or(|chosen| chosen.index == *index)
        };
        self.state.calls.iter().enumerate().filter(is_shown)
    }

    /// Asks the run for the lines of the node that is looked at, if that has changed.
    pub(crate) fn update_focus(&mut self) {
        let node =
            self.chosen_call().map(|call| call.node).or_else(|| self.shown.instance(self.selected()?.0));
        let is_called = |node: &u32| self.state.calls.iter().any(|call| call.node == *node);
        let focus =
            self.frame().zip(node.filter(is_called)).map(|(frame, node)| frame.compiled.key(node).clone());
        if focus != self.focus.traced_node {
            self.focus.traced_node.clone_from(&focus);
            self.send(Request::Focus(focus));
        }
        if self.wants_call_in_view && self.chosen_call().is_none_or(|call| call.details.lines.is_some()) {
            self.wants_call_in_view = false;
            self.bring_call_into_view();
        }
    }

    /// Opens the file of the chosen step, or of what decided the call, at its line.
    fn bring_call_into_view(&mut self) {
        let Some(details) = self.chosen_call().map(|call| &call.details) else { return };
        let of_reason = details.reason.as_ref().map(|reason| (reason.file.clone(), reason.line));
        let of_step = |step: &LineStep| (step.file.clone(), step.line);
        let place = self
            .line_step()
            .map(of_step)
            .or(of_reason)
            .or_else(|| details.lines.as_ref()?.steps.first().map(of_step));
        let Some((file, line)) = place else { return };
        if self.state.setup_of_frame.as_ref().is_some_and(|setup| setup.files.contains_key(&*file)) {
            self.workspace.open_script(&file);
        } else {
            self.workspace.close_script();
        }
        self.change_view(ViewChange::GoToLine(Some(line as usize)));
    }
}

pub fn show(editor: &mut Editor, cursor: Option<CallCursor>) {
    let call = cursor.and_then(|cursor| editor.state.calls.get(cursor.index));
    if let Some(key) = editor.frame().zip(call).map(|(frame, call)| frame.compiled.key(call.node).clone()) {
        if editor.cursor.call.map(|old| old.index) != cursor.map(|new| new.index) {
            navigation::reveal_instance(editor, &key);
        }
        editor.change_view(ViewChange::Show(Pane::Script));
    }
    (editor.cursor.call, editor.wants_call_in_view) = (cursor, true);
    if editor.state.moving {
        editor.send(Request::Pause);
    }
}

/// Past either end of a call, the whole of it is shown. Without a chosen call, the first on show is entered.
pub fn step(editor: &mut Editor, heading: Heading) -> Result<(), String> {
    let (index, call) =
        editor.calls_on_show().next().ok_or("Pause, and select a node whose script has run in this tick.")?;
    let count = call.details.lines.as_ref().map_or(0, |lines| lines.steps.len());
    let step = match (heading, editor.cursor.call.and_then(|cursor| cursor.step)) {
        (Heading::Forward, now) => Some(now.map_or(0, |now| now + 1)).filter(|next| *next < count),
        (Heading::Backward, now) => now.unwrap_or(count).checked_sub(1),
    };
    show(editor, Some(CallCursor { index, step }));
    Ok(())
}

/// Goes to the line at which a breakpoint has stopped the run, if it was a line's.
pub(crate) fn go_to_breakpoint(editor: &mut Editor) {
    let hit = first_hit(editor);
    if hit.is_some() {
        editor.update_scene();
        show(editor, hit);
    }
}

/// A line with a breakpoint that is still to come in the tick on show: later in the call that is being stepped
/// through, or anywhere in a run's first tick, which no search forwards would reach.
pub(crate) fn breakpoint_ahead(editor: &Editor) -> Option<CallCursor> {
    let Some((cursor, now)) = editor.cursor.call.zip(editor.line_step()) else {
        let is_at_start =
            editor.frame().is_some_and(|frame| frame.tick == 0) && editor.state.message.is_none();
        return first_hit(editor).filter(|_| is_at_start);
    };
    let steps = editor.chosen_call()?.details.lines.as_ref()?.steps.iter().enumerate().skip(cursor.step?);
    let mut later = steps.skip_while(|(_, step)| (&step.file, step.line) == (&now.file, now.line));
    let (step, _) = later.find(|(_, step)| {
        let breakpoint = Breakpoint::Line(step.file.clone(), step.line);
        editor.probes.breakpoints.contains(&breakpoint)
            && !editor.probes.disabled_breakpoints.contains(&breakpoint)
    })?;
    Some(CallCursor { step: Some(step), ..cursor })
}

fn first_hit(editor: &Editor) -> Option<CallCursor> {
    let mut calls = editor.state.calls.iter().enumerate();
    calls.find_map(|(index, call)| Some(CallCursor { index, step: Some(call.details.hit?.1) }))
}
