//! Carrying out actions and commands.

use arbitree_graph::edit::{Edit, Field, Port, Socket};
use arbitree_graph::{Child, Direction, Id, Link, Logic};
use arbitree_sim::debug::{Heading, Request, is_stop};
use eframe::egui::{Theme, Vec2, ViewportCommand};

use super::action::{Action, Join};
use super::app::App;
use super::command::Command;
use super::dock::{Dock, Pane};
use super::editor::Editor;
use super::files::{FileAction, PathPurpose};
use super::picker::{Picker, Purpose};

impl App {
    pub(super) fn perform(&mut self, action: Action) {
        if matches!(action, Action::Edit(_) | Action::Command(_) | Action::Add { .. } | Action::Select(_)) {
            let sets_value = matches!(action, Action::Edit(Edit::SetEntry { .. }));
            self.editor.notice.take_if(|notice| !(sets_value && notice.refuses_name));
        }
        let renames = matches!(action, Action::Edit(Edit::RenameEntry { .. }));
        if let Err(cause) = self.attempt(action) {
            self.editor.tell(Err(cause));
            self.editor.notice.iter_mut().for_each(|notice| notice.refuses_name = renames);
        }
        self.editor.refresh();
        self.ctx.request_repaint();
    }

    fn attempt(&mut self, action: Action) -> Result<(), String> {
        let editor = &mut self.editor;
        match action {
            Action::Edit(edit) => self.edit(edit)?,
            Action::Run(request) => self.simulation.send(request),
            Action::Command(command) => self.command(command)?,
            Action::File(action) => self.file_action(action),
            Action::Add { template, at, join } => self.add(*template, at, join)?,
            Action::Paste(text) => self.paste(&text)?,
            Action::NewScript(id) => self.new_script(&id)?,
            Action::NewWorldScript => self.new_world_script()?,
            Action::Select(ids) => self.select(ids),
            Action::Reveal(file, id) => self.reveal(file.as_deref(), id),
            Action::RevealInstance(key) => self.reveal_instance(&key),
            Action::Enter(id) => self.enter(&id)?,
            Action::Leave(depth) => self.leave(depth),
            Action::ToggleCollapsed(id) => {
                if !editor.collapsed.remove(&id) {
                    editor.collapsed.insert(id);
                }
            }
            Action::Pick(purpose) => {
                editor.workspace.take_inventory();
                self.picker = Some(Picker::new(purpose, editor, &self.views.canvas));
            }
            Action::ShowStep(step) => {
                editor.step = step;
                self.simulation.send(Request::Pause);
            }
            Action::SetSpeed(speed) => {
                editor.speed = speed;
                self.simulation.send(Request::SetSpeed(speed));
            }
            Action::ToggleBreakpoint(breakpoint) => {
                toggle(&mut editor.breakpoints, breakpoint);
                self.simulation.send(Request::SetBreakpoints(editor.breakpoints.clone()));
            }
            Action::ToggleFault(fault) => {
                let mut faults = editor.frame().map(|frame| frame.faults.to_vec()).unwrap_or_default();
                faults.retain(|other| other.node != fault.node || *other == fault);
                toggle(&mut faults, fault);
                self.simulation.send(Request::SetFaults(faults));
            }
            Action::OpenScript { path, line } => {
                editor.workspace.open_script(&path);
                self.views.script.go_to(line);
                self.dock.show(Pane::Script);
            }
            Action::TypeScript(_) if editor.state.remote.is_some() => self.may_edit()?,
            Action::TypeScript(text) => editor.workspace.type_script(text),
            Action::Show(pane) => self.dock.show(pane),
            Action::Refuse(cause) => return Err(cause),
        }
        Ok(())
    }

    fn command(&mut self, command: Command) -> Result<(), String> {
        let editor = &self.editor;
        let selection = Vec::from_iter(editor.selection.iter().cloned());
        let one = || editor.selected().map(|(id, _)| id.clone()).ok_or("Select one node first.");
        let place = |id: &Id| {
            editor
                .scene
                .card(id)
                .and_then(|card| card.parent)
                .map(|(parent, place)| (editor.scene.cards[parent].id.clone(), place))
        };
        let add_to =
            |node, port| Action::Pick(Purpose::Add { at: None, join: Join::To(Socket { node, port }) });
        let action: Action = match command {
            Command::StartPage => FileAction::ShowStartPage.into(),
            Command::New => FileAction::New.into(),
            Command::Open | Command::Import => FileAction::Ask(PathPurpose::Open).into(),
            Command::Save if self.views.script.has_focus(&self.ctx) => FileAction::SaveScript.into(),
            Command::Save => FileAction::Save.into(),
            Command::SaveAs => FileAction::Ask(PathPurpose::SaveAs).into(),
            Command::SaveRecording => FileAction::Ask(PathPurpose::SaveRecording).into(),
            Command::Quit => FileAction::Quit.into(),
            Command::Cut => {
                self.copy();
                Edit::Delete(Vec::from_iter(self.selection_with_hidden())).into()
            }
            Command::Delete => Edit::Delete(Vec::from_iter(self.selection_with_hidden())).into(),
            Command::Duplicate => self.duplication().into(),
            Command::SelectAll => {
                Action::Select(editor.scene.cards.iter().map(|card| card.id.clone()).collect())
            }
            Command::SelectBranch => {
                let branch = editor
                    .document()
                    .reach(selection.iter().map(|id| &**id), |link| matches!(link, Link::Child(_)));
                Action::Select(
                    editor
                        .scene
                        .cards
                        .iter()
                        .map(|card| card.id.clone())
                        .filter(|id| branch.contains(id))
                        .collect(),
                )
            }
            Command::Deselect => Action::Select(Vec::new()),
            Command::Add => Action::Pick(Purpose::Add { at: self.views.canvas.pointer(), join: Join::Loose }),
            Command::AddChild if editor.selected().is_some_and(|(_, node)| node.kind.takes_children()) => {
                add_to(one()?, Port::Children)
            }
            Command::AddChild => add_to(
                place(&one()?).ok_or("This node takes no children, and has no parent.")?.0,
                Port::Children,
            ),
            Command::AddVerifier => add_to(one()?, Port::Verifier),
            Command::Rename => Action::Pick(Purpose::Rename(one()?)),
            Command::ChangeKind => Action::Pick(Purpose::ChangeKind(one()?)),
            Command::Wrap => Action::Pick(Purpose::Wrap(selection)),
            Command::MoveEarlier | Command::MoveLater => {
                let (_, from) = place(&one()?).ok_or("This node has no parent.")?;
                Edit::Reorder {
                    child: one()?,
                    to: if command == Command::MoveLater { from + 1 } else { from.saturating_sub(1) },
                }
                .into()
            }
            Command::Detach => Edit::Disconnect(
                selection
                    .iter()
                    .filter_map(place)
                    .map(|(parent, place)| (parent, Link::Child(place)))
                    .collect(),
            )
            .into(),
            Command::ToggleInterruptible => {
                toggle_options(editor, |option| option.interruptible, Field::Interruptible)?.into()
            }
            Command::ToggleLastResort => {
                toggle_options(editor, |option| option.last_resort, Field::LastResort)?.into()
            }
            Command::ToggleDisabled => {
                let disable =
                    selection.iter().filter_map(|id| editor.document().node(id)).any(|node| !node.disabled);
                Edit::All(
                    selection
                        .into_iter()
                        .map(|id| Edit::Set { id, field: Field::Disabled(disable) })
                        .collect(),
                )
                .into()
            }
            Command::SetRoot => Edit::SetRoot(one()?).into(),
            Command::Extract => Edit::Extract(one()?).into(),
            Command::Inline => Edit::Inline(one()?).into(),
            Command::Enter => match editor.selected().map(|(_, node)| &node.logic) {
                Some(Logic::Script(path)) => Action::OpenScript { path: editor.path_of(path), line: None },
                _ => Action::Enter(one()?),
            },
            Command::Leave => Action::Leave(editor.trail.len().saturating_sub(1)),
            Command::ToggleCollapsed => Action::ToggleCollapsed(one()?),
            Command::TidyRight => Edit::Tidy(Direction::Right).into(),
            Command::TidyDown => Edit::Tidy(Direction::Down).into(),
            Command::Search => Action::Pick(Purpose::Search),
            Command::Palette => Action::Pick(Purpose::Commands),
            Command::PlayPause => if editor.state.moving { Request::Pause } else { Request::Play }.into(),
            Command::Reset if editor.is_stuck => {
                self.start_run_afresh();
                return Ok(());
            }
            Command::Reset => Request::Restart { seed: editor.state.seed }.into(),
            Command::TickForward => Request::Step(Heading::Forward).into(),
            Command::TickBack => Request::Step(Heading::Backward).into(),
            Command::FirstTick => Request::GoTo(editor.state.first).into(),
            Command::LastTick => Request::GoTo(editor.state.last).into(),
            Command::NextBreakpoint => Request::Find(None, Heading::Forward).into(),
            Command::PreviousBreakpoint => Request::Find(None, Heading::Backward).into(),
            Command::ClearFaults => Request::SetFaults(Vec::new()).into(),
            Command::StepForward | Command::StepBack => {
                self.dock.show(Pane::Steps);
                Action::ShowStep(self.next_step(command == Command::StepForward))
            }
            _ => {
                self.command_of_the_window(command);
                return Ok(());
            }
        };
        self.attempt(action)
    }

    /// Opens the graph again with all that was set for its run, in place of a run that is stuck.
    fn start_run_afresh(&mut self) {
        let editor = &self.editor;
        let faults = editor.frame().map(|frame| frame.faults.to_vec()).unwrap_or_default();
        for request in [
            Request::Open(editor.workspace.project()),
            Request::SetSpeed(editor.speed),
            Request::SetBreakpoints(editor.breakpoints.clone()),
            Request::Rerun { seed: editor.state.seed, faults },
        ] {
            self.simulation.send(request);
        }
    }

    /// The commands that stand for no other action.
    fn command_of_the_window(&mut self, command: Command) {
        match command {
            Command::Undo => self.travel(arbitree_graph::edit::UndoStack::undo),
            Command::Redo => self.travel(arbitree_graph::edit::UndoStack::redo),
            Command::Copy => self.copy(),
            Command::Paste => self.ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Fit => self.views.canvas.fit(),
            Command::ToggleLegend => self.editor.shows_legend ^= true,
            Command::ToggleTheme => {
                self.ctx.set_theme(Theme::from_dark_mode(self.ctx.theme() == Theme::Light))
            }
            Command::ResetPanels => self.dock = Dock::default(),
            Command::WalkLeft => self.walk(Vec2::LEFT),
            Command::WalkRight => self.walk(Vec2::RIGHT),
            Command::WalkUp => self.walk(Vec2::UP),
            Command::WalkDown => self.walk(Vec2::DOWN),
            _ => {}
        }
    }

    /// Past either end of the trace, the whole tick is shown.
    fn next_step(&self, forward: bool) -> Option<usize> {
        let mut stops = (1..)
            .zip(&self.editor.frame()?.trace)
            .filter(|(_, entry)| is_stop(&entry.step))
            .map(|(step, _)| step);
        match (forward, self.editor.step) {
            (true, now) => stops.find(|&step| Some(step) > now),
            (false, now) => stops.take_while(|&step| now.is_none_or(|now| step < now)).last(),
        }
    }
}

fn toggle<T: PartialEq>(list: &mut Vec<T>, item: T) {
    match list.iter().position(|other| *other == item) {
        Some(index) => drop(list.remove(index)),
        None => list.push(item),
    }
}

/// Sets a flag on the selected options, or clears it if they all have it.
fn toggle_options(
    editor: &Editor,
    has: fn(&Child) -> bool,
    field: fn(bool) -> Field,
) -> Result<Edit, &'static str> {
    let options = Vec::from_iter(
        editor.selection.iter().filter_map(|id| Some((id, editor.scene.option(editor.scene.card(id)?)?.0))),
    );
    if options.is_empty() {
        return Err("Only the options of an arbitrator have that flag.");
    }
    let set = !options.iter().all(|(_, option)| has(option));
    Ok(Edit::All(options.iter().map(|(id, _)| Edit::Set { id: Id::clone(id), field: field(set) }).collect()))
}
