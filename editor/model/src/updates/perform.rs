//! Carrying out actions.

use arbitree_debugger::{Change, Heading, Request, is_stop};
use arbitree_graph::edit::Edit;

use super::command_actions::action_of;
use super::{calls, clipboard, editing, failures, navigation};
use crate::Editor;
use crate::requests::{Action, Command, Effect, FolderAction, Pane, ViewChange};
use crate::state::CallCursor;

pub fn perform(editor: &mut Editor, action: Action) {
    if matches!(
        action,
        Action::Edit(_) | Action::Xml(_) | Action::Command(_) | Action::Add { .. } | Action::Select(_)
    ) {
        let sets_value = matches!(action, Action::Edit(Edit::SetEntry { .. }));
        editor.notice.take_if(|notice| !(sets_value && notice.refuses_name));
    }
    let renames = matches!(action, Action::Edit(Edit::RenameEntry { .. }));
    if let Err(cause) = attempt(editor, action) {
        editor.tell(Err(cause));
        editor.notice.iter_mut().for_each(|notice| notice.refuses_name = renames);
    }
    editor.refresh();
}

fn attempt(editor: &mut Editor, action: Action) -> Result<(), String> {
    match action {
        Action::Edit(edit) => editing::apply(editor, edit)?,
        Action::Xml(change) => editing::change_xml(editor, change)?,
        Action::ShowTree(index) => {
            editor.focus.selection.clear();
            navigation::show_tree(editor, index);
            editor.change_view(ViewChange::Show(Pane::Graph));
        }
        Action::Run(request) => {
            editor.reveals_find |= matches!(request, Request::Find(..)) && editor.transitions().is_some();
            editor.send(request);
        }
        Action::Command(command) => attempt(editor, action_of(editor, command)?)?,
        Action::Undo => editing::undo_or_redo(editor, true),
        Action::Redo => editing::undo_or_redo(editor, false),
        Action::Copy => clipboard::copy(editor),
        Action::Cut => {
            clipboard::copy(editor);
            attempt(editor, Command::Delete.into())?;
        }
        Action::Walk(heading) => navigation::walk(editor, heading),
        Action::Step(heading) => {
            attempt(editor, Action::ShowStep(next_step(editor, heading == Heading::Forward)))?;
            editor.change_view(ViewChange::Show(Pane::Steps));
        }
        Action::ReplaceStuckRun => replace_stuck_run(editor),
        Action::ToggleLegend => editor.shows_legend ^= true,
        Action::ToggleFollowing => (editor.follows_run, editor.leaf_in_view) = (!editor.follows_run, None),
        Action::TogglePictureState => editor.pictures_show_tick ^= true,
        Action::View(change) => editor.change_view(change),
        Action::File(action) => editor.effects.push_back(Effect::File(action)),
        Action::Effect(effect) => editor.effects.push_back(effect),
        Action::RunTests => editor.tests.is_due = true,
        Action::OpenCounterexample(claim) => failures::open_counterexample(editor, &claim),
        Action::ToggleClaimsOfLeaves => editor.proofs.includes_leaves ^= true,
        Action::GenerateTests => editor.proofs.wants_tests = true,
        Action::ToggleCoverage => editor.tests.shows_coverage ^= true,
        Action::OpenFailure(index) => failures::open_failure(editor, index),
        Action::Add { template, at, join } => editing::add(editor, *template, at, join)?,
        Action::Paste(text) => editor.ask_of_folder(FolderAction::Paste(text)),
        Action::Folder(action) => editor.ask_of_folder(action),
        Action::Select(ids) => {
            editor.focus.key.take_if(|_| ids.is_empty());
            navigation::select(editor, ids);
        }
        Action::Reveal(file, id) => navigation::reveal(editor, file.as_deref(), id),
        Action::RevealInstance(key) => navigation::reveal_instance(editor, &key),
        Action::Enter(id) => navigation::enter(editor, &id)?,
        Action::Leave(depth) => navigation::leave(editor, depth),
        Action::ToggleCollapsed(id) => editor.toggle_collapsed(id),
        Action::Fit => {
            editor.fold_anew();
            editor.change_view(ViewChange::Fit);
        }
        Action::Resize(room) => editor.room = Some(room),
        Action::ToggleFolding => {
            editor.folds_to_fit ^= true;
            attempt(editor, Action::Fit)?;
        }
        Action::TogglePorts => {
            editor.shows_ports ^= true;
            attempt(editor, Action::Fit)?;
        }
        Action::ShowKey(key) => {
            navigation::select(editor, Vec::new());
            editor.focus.key =
                Some(key.rsplit('/').next().unwrap_or_default().trim_start_matches('@').into());
            editor.change_view(ViewChange::Show(Pane::Inspector));
        }
        Action::StopComparing => editor.baseline = None,
        Action::Pick(purpose) => {
            editor.workspace.is_inventory_due = true;
            editor.change_view(ViewChange::OpenPicker(purpose));
        }
        Action::ShowStep(step) => {
            let entry = editor.frame().zip(step.and_then(|step| step.checked_sub(1)));
            let call = entry.and_then(|(frame, entry)| frame.call_at(&editor.state.calls, entry));
            calls::show(editor, call.map(|index| CallCursor { index, step: None }));
            editor.cursor.step = step;
            editor.send(Request::Pause);
        }
        Action::SetSpeed(speed) => {
            editor.speed = speed;
            editor.send(Request::SetSpeed(speed));
        }
        Action::ToggleBreakpoint(breakpoint) => {
            toggle(&mut editor.probes.breakpoints, breakpoint);
            editor.send_breakpoints();
        }
        Action::SwitchBreakpoint(breakpoint) => {
            toggle(&mut editor.probes.disabled_breakpoints, breakpoint);
            editor.send_breakpoints();
        }
        Action::ToggleWatch(expression) => {
            toggle(&mut editor.probes.watches, expression);
            editor.send_watches_and_plots();
        }
        Action::TogglePlot(series) => {
            toggle(&mut editor.probes.plotted, series);
            editor.send_watches_and_plots();
            editor.change_view(ViewChange::Show(Pane::Timeline));
        }
        Action::ShowCall(cursor) => calls::show(editor, cursor),
        Action::StepInCall(heading) => calls::step(editor, heading)?,
        Action::MeasureProfile => editor.effects.push_back(Effect::MeasureProfile),
        Action::InferInterface => {
            editing::may_edit(editor)?;
            editor.effects.push_back(Effect::InferInterface);
        }
        Action::ToggleFault(fault) => {
            let mut faults = editor.frame().map(|frame| frame.faults.to_vec()).unwrap_or_default();
            faults.retain(|other| other.node != fault.node || *other == fault);
            toggle(&mut faults, fault);
            editor.send(Change::SetFaults(faults));
        }
        Action::TogglePause(key) => {
            let mut keys = editor.transitions().map(|about| about.pauses.clone()).unwrap_or_default();
            toggle(&mut keys, key);
            editor.send(Change::SetPauses(keys));
        }
        Action::OpenScript { path, line } => {
            editor.workspace.open_script(&path);
            editor.change_view(ViewChange::GoToLine(line));
            editor.change_view(ViewChange::Show(Pane::Script));
        }
        Action::TypeScript(_)
            if editor.state.connection.is_some() && !editor.state.capabilities.takes_edits =>
        {
            editing::may_edit(editor)?
        }
        Action::TypeScript(text) => editor.workspace.type_script(text),
        Action::Show(pane) => editor.change_view(ViewChange::Show(pane)),
        Action::Refuse(cause) => return Err(cause),
    }
    Ok(())
}

/// Opens the graph again with all that was set for its run, in place of a run that is stuck.
fn replace_stuck_run(editor: &mut Editor) {
    let faults = editor.frame().map(|frame| frame.faults.to_vec()).unwrap_or_default();
    for request in [
        Request::Open(editor.workspace.project()),
        Request::SetSpeed(editor.speed),
        Request::Focus(editor.focus.traced_node.clone()),
        Change::Rerun { seed: editor.state.seed, faults }.into(),
    ] {
        editor.send(request);
    }
    editor.send_breakpoints();
    editor.send_watches_and_plots();
}

/// Past either end of the trace, the whole tick is shown.
fn next_step(editor: &Editor, forward: bool) -> Option<usize> {
    let mut stops =
        (1..).zip(&editor.frame()?.trace).filter(|(_, entry)| is_stop(&entry.step)).map(|(step, _)| step);
    match (forward, editor.cursor.step) {
        (true, now) => stops.find(|&step| Some(step) > now),
        (false, now) => stops.take_while(|&step| now.is_none_or(|now| step < now)).last(),
    }
}

fn toggle<T: PartialEq>(list: &mut Vec<T>, item: T) {
    match list.iter().position(|other| *other == item) {
        Some(index) => drop(list.remove(index)),
        None => list.push(item),
    }
}
