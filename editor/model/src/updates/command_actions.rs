//! The action that each command stands for. The match has no default, so no command can lack one.

use arbitree_debugger::{Change, Heading, Request};
use arbitree_graph::edit::{Edit, Field, Port, Socket};
use arbitree_graph::{Child, Direction, Id, Link, Logic};
use egui::Vec2;

use super::{calls, clipboard, editing};
use crate::Editor;
use crate::requests::{Action, Command, Effect, FileAction, Join, Layout, PathPurpose, Purpose, ViewChange};

pub(crate) fn action_of(editor: &Editor, command: Command) -> Result<Action, String> {
    let selection = Vec::from_iter(editor.focus.selection.iter().cloned());
    let one = || editor.selected().map(|(id, _)| id.clone()).ok_or("Select one node first.");
    let parent_of = |id: &Id| {
        editor
            .scene
            .card(id)
            .and_then(|card| card.parent)
            .map(|(parent, index)| (editor.scene.cards[parent].id.clone(), index))
    };
    let add_to = |node, port| Action::Pick(Purpose::Add { at: None, join: Join::To(Socket { node, port }) });
    Ok(match command {
        Command::StartPage => FileAction::ShowStartPage.into(),
        Command::New => FileAction::New.into(),
        Command::Open => FileAction::Ask(PathPurpose::Open).into(),
        Command::OpenFolder => FileAction::Ask(PathPurpose::OpenFolder).into(),
        Command::Import => FileAction::Ask(PathPurpose::Import).into(),
        Command::LoadModels => FileAction::Ask(PathPurpose::Models).into(),
        Command::Save if editor.script_has_focus => FileAction::SaveScript.into(),
        Command::Save => FileAction::Save.into(),
        Command::SaveAs => FileAction::Ask(PathPurpose::SaveAs).into(),
        Command::AttachDevice => FileAction::AskForDevice.into(),
        Command::AttachRobot => FileAction::AskForRobot.into(),
        Command::SaveRecording if editor.transitions().is_some() => {
            FileAction::Ask(PathPurpose::SaveLog).into()
        }
        Command::SaveRecording => FileAction::Ask(PathPurpose::SaveRecording).into(),
        Command::Quit => FileAction::Quit.into(),
        Command::Cut => Action::Cut,
        Command::Delete => Edit::Delete(Vec::from_iter(editing::selection_with_hidden(editor))).into(),
        Command::Duplicate => clipboard::duplication(editor).into(),
        Command::SelectAll => Action::Select(editor.scene.cards.iter().map(|card| card.id.clone()).collect()),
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
        Command::Add => Action::Pick(Purpose::Add { at: editor.pointer, join: Join::Loose }),
        Command::AddChild if editor.selected().is_some_and(|(_, node)| node.kind.takes_children()) => {
            add_to(one()?, Port::Children)
        }
        Command::AddChild => add_to(
            parent_of(&one()?).ok_or("This node takes no children, and has no parent.")?.0,
            Port::Children,
        ),
        Command::AddVerifier => add_to(one()?, Port::Verifier),
        Command::Rename => Action::Pick(Purpose::Rename(one()?)),
        Command::ChangeKind => Action::Pick(Purpose::ChangeKind(one()?)),
        Command::Wrap => Action::Pick(Purpose::Wrap(selection)),
        Command::MoveEarlier | Command::MoveLater => {
            let (_, from) = parent_of(&one()?).ok_or("This node has no parent.")?;
            Edit::Reorder {
                child: one()?,
                to: if command == Command::MoveLater { from + 1 } else { from.saturating_sub(1) },
            }
            .into()
        }
        Command::Detach => {
            let children =
                selection.iter().filter_map(parent_of).map(|(parent, index)| (parent, Link::Child(index)));
            let rows =
                selection.iter().filter_map(|id| Some(editor.scene.card(id)?.host.as_ref()?.1.clone()));
            Edit::Disconnect(children.chain(rows).collect()).into()
        }
        Command::Frame => Action::Pick(Purpose::Frame(match editor.selected() {
            Some((id, _)) => {
                let branch = editor.document().branch(id);
                editor.document().nodes.keys().filter(|id| branch.contains(*id)).cloned().collect()
            }
            None => selection,
        })),
        Command::Unframe => Edit::Frame { ids: selection, title: None }.into(),
        Command::ToggleInterruptible => {
            toggle_options(editor, |option| option.uninterruptible, |locks| Field::Interruptible(!locks))?
                .into()
        }
        Command::ToggleLastResort => {
            toggle_options(editor, |option| option.last_resort, Field::LastResort)?.into()
        }
        Command::ToggleDisabled => {
            let disable =
                selection.iter().filter_map(|id| editor.document().node(id)).any(|node| !node.disabled);
            Edit::All(
                selection.into_iter().map(|id| Edit::Set { id, field: Field::Disabled(disable) }).collect(),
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
        Command::Leave => Action::Leave(editor.focus.subtree_path.len().saturating_sub(1)),
        Command::ToggleCollapsed => Action::ToggleCollapsed(one()?),
        Command::TidyRight => Edit::Tidy(Direction::Right).into(),
        Command::TidyDown => Edit::Tidy(Direction::Down).into(),
        Command::WideScript => Action::View(ViewChange::ToggleWideScript),
        Command::EditLayout => Action::View(ViewChange::UseLayout(Layout::Editing)),
        Command::DebugLayout => Action::View(ViewChange::UseLayout(Layout::Debugging)),
        Command::ScriptLayout => Action::View(ViewChange::UseLayout(Layout::Scripting)),
        Command::FollowRun => Action::ToggleFollowing,
        Command::CopyPicture => FileAction::CopyPicture.into(),
        Command::InferInterface => Action::InferInterface,
        Command::LineForward => Action::StepInCall(Heading::Forward),
        Command::LineBack => Action::StepInCall(Heading::Backward),
        Command::Search if editor.script_has_focus => Action::View(ViewChange::FindInScript),
        Command::Search => Action::Pick(Purpose::Search),
        Command::Palette => Action::Pick(Purpose::Commands),
        Command::PlayPause => if editor.state.moving { Request::Pause } else { Request::Play }.into(),
        Command::Reset if editor.is_stuck => Action::ReplaceStuckRun,
        Command::Reset => Change::Restart { seed: editor.state.seed }.into(),
        Command::TickForward => Request::Step(Heading::Forward).into(),
        Command::TickBack => Request::Step(Heading::Backward).into(),
        Command::FirstTick => Request::GoTo(editor.state.first).into(),
        Command::LastTick => Request::GoTo(editor.state.last).into(),
        Command::NextBreakpoint if let Some(ahead) = calls::breakpoint_ahead(editor) => {
            Action::ShowCall(Some(ahead))
        }
        Command::NextBreakpoint => Request::Find(None, Heading::Forward).into(),
        Command::PreviousBreakpoint => Request::Find(None, Heading::Backward).into(),
        Command::ClearFaults => Change::SetFaults(Vec::new()).into(),
        Command::SaveTest if editor.state.capabilities.is_of_host => {
            FileAction::Ask(PathPurpose::GraphOfTest).into()
        }
        Command::SaveTest => Effect::SaveTickAsTest(None).into(),
        Command::StepForward => Action::Step(Heading::Forward),
        Command::StepBack => Action::Step(Heading::Backward),
        Command::Undo => Action::Undo,
        Command::Redo => Action::Redo,
        Command::Copy => Action::Copy,
        Command::Paste => Action::View(ViewChange::RequestPaste),
        Command::Fit => Action::Fit,
        Command::ToggleFolding => Action::ToggleFolding,
        Command::TogglePorts => Action::TogglePorts,
        Command::CompareWithCommit => FileAction::CompareWithCommit.into(),
        Command::CompareWithFile => FileAction::Ask(PathPurpose::Compare).into(),
        Command::ToggleLegend => Action::ToggleLegend,
        Command::ToggleTheme => Action::View(ViewChange::ToggleTheme),
        Command::ResetPanels => Action::View(ViewChange::ResetLayout),
        Command::WalkLeft => Action::Walk(Vec2::LEFT),
        Command::WalkRight => Action::Walk(Vec2::RIGHT),
        Command::WalkUp => Action::Walk(Vec2::UP),
        Command::WalkDown => Action::Walk(Vec2::DOWN),
    })
}

/// Sets a flag on the selected options, or clears it if they all have it.
fn toggle_options(
    editor: &Editor,
    has: fn(&Child) -> bool,
    field: fn(bool) -> Field,
) -> Result<Edit, &'static str> {
    let options = Vec::from_iter(
        editor
            .focus
            .selection
            .iter()
            .filter_map(|id| Some((id, editor.scene.option(editor.scene.card(id)?)?.0))),
    );
    if options.is_empty() {
        return Err("Only the options of an arbitrator have that flag.");
    }
    let set = !options.iter().all(|(_, option)| has(option));
    Ok(Edit::All(options.iter().map(|(id, _)| Edit::Set { id: Id::clone(id), field: field(set) }).collect()))
}
