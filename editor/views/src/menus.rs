//! The menu bar and the canvas's menus.

use arbitree_debugger::{Breakpoint, Transitions, Trigger};
use arbitree_graph::Id;
use arbitree_model::Editor;
use arbitree_model::requests::Command::{self, *};
use arbitree_model::requests::{Action, ExportFormat, FileAction, Join, Pane, PathPurpose, Purpose};
use arbitree_run::fault::fits;
use arbitree_run::{Fault, FaultKind};
use arbitree_samples::SAMPLES;
use eframe::egui::{Button, Pos2, Ui};

use super::keys::shortcut_text;
use super::outbox::Outbox;

const NODE: &[&[Command]] = &[
    &[AddChild, AddVerifier, Enter],
    &[Rename, ChangeKind, ToggleDisabled, SetRoot],
    &[ToggleInterruptible, ToggleLastResort],
    &[MoveEarlier, MoveLater, Detach],
    &[Wrap, Extract, Inline, ToggleCollapsed],
    &[Frame, Unframe],
];

fn item(ui: &mut Ui, command: Command, editor: &Editor, out: &mut Outbox) {
    let button = Button::new(command.label_in(editor))
        .shortcut_text(shortcut_text(command, ui.ctx()))
        .selected(command.is_on(editor));
    out.push_if(
        ui.add_enabled(command.is_available(editor), button)
            .accessible_name(command.label_in(editor))
            .clicked(),
        command,
    );
}

fn groups(ui: &mut Ui, groups: &[&[Command]], editor: &Editor, out: &mut Outbox) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        group.iter().for_each(|&command| item(ui, command, editor, out));
    }
}

pub(crate) fn bar(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    ui.menu_button("File", |ui| file(ui, editor, out));
    ui.menu_button("Edit", |ui| {
        groups(
            ui,
            &[&[Undo, Redo], &[Cut, Copy, Paste, Duplicate, Delete], &[SelectAll, SelectBranch, Deselect]],
            editor,
            out,
        );
    });
    ui.menu_button("Node", |ui| {
        item(ui, Add, editor, out);
        groups(ui, NODE, editor, out);
    });
    ui.menu_button("View", |ui| {
        groups(
            ui,
            &[
                &[Fit, ToggleFolding, TogglePorts],
                &[TidyRight, TidyDown, Leave],
                &[Search, Palette],
                &[EditLayout, DebugLayout, ScriptLayout, ResetPanels],
                &[FollowRun, ToggleLegend, ToggleTheme],
            ],
            editor,
            out,
        );
        ui.menu_button("Panels", |ui| {
            Pane::all()
                .filter(|pane| pane.is_offered(editor))
                .for_each(|pane| out.push_if(ui.button(pane.title()).clicked(), Action::Show(pane)))
        });
    });
    ui.menu_button("Run", |ui| {
        let time: &[&[Command]] = &[
            &[PlayPause, Reset],
            &[TickForward, TickBack, FirstTick, LastTick],
            &[StepForward, StepBack, LineForward, LineBack],
            &[InferInterface, SaveTest],
        ];
        groups(ui, &[time, &[&[NextBreakpoint, PreviousBreakpoint, ClearFaults]]].concat(), editor, out);
        out.push_if(ui.button("Sweep over seeds…").clicked(), Action::Show(Pane::Sweep));
        groups(ui, &[&[], &[AttachRobot, AttachDevice]], editor, out);
    });
    ui.menu_button("Export", |ui| {
        for target in ExportFormat::ALL {
            out.push_if(
                ui.button(format!("{}…", target.title())).clicked(),
                FileAction::Ask(PathPurpose::Export(target)),
            );
        }
        groups(ui, &[&[], &[CopyPicture]], editor, out);
        out.push_if(
            ui.checkbox(&mut editor.pictures_show_tick.clone(), "Pictures show this tick").changed(),
            Action::TogglePictureState,
        );
    });
}

fn file(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    groups(ui, &[&[StartPage, New, Open, OpenFolder, Import, LoadModels]], editor, out);
    ui.add_enabled_ui(!editor.recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in &editor.recent {
                out.push_if(ui.button(path.display().to_string()).clicked(), FileAction::Open(path.clone()));
            }
        });
    });
    ui.menu_button("Open sample", |ui| {
        SAMPLES.iter().for_each(|sample| {
            out.push_if(ui.button(sample.title).clicked(), FileAction::OpenSample(sample))
        });
    });
    groups(
        ui,
        &[&[], &[Save, SaveAs, SaveRecording], &[CompareWithCommit, CompareWithFile], &[Quit]],
        editor,
        out,
    );
}

pub(crate) fn of_background(ui: &mut Ui, at: Pos2, editor: &Editor, out: &mut Outbox) {
    let add = Button::new(Add.label()).shortcut_text(shortcut_text(Add, ui.ctx()));
    out.push_if(
        ui.add(add).accessible_name(Add.label()).clicked(),
        Action::Pick(Purpose::Add { at: Some(at), join: Join::Loose }),
    );
    groups(ui, &[&[Paste, SelectAll], &[Fit, TidyRight, TidyDown]], editor, out);
}

pub(crate) fn of_selection(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    // The click that opens it selects the node only after this frame, in which the menu takes its width.
    ui.set_min_width(210.0);
    if let Some((about, (id, _))) = editor.transitions().zip(editor.selected()) {
        return of_watched_node(ui, id, about, editor, out);
    }
    if let Some((id, _)) = editor.selected() {
        ui.menu_button("Break when it", |ui| {
            let parent = editor.scene.card(id).and_then(|card| card.parent);
            if parent.is_some_and(|(parent, _)| {
                editor.scene.cards[parent].node.kind == arbitree_graph::Kind::StateMachine
            }) {
                let breakpoint = Breakpoint::State(id.clone());
                let switch = ui.checkbox(&mut editor.probes.breakpoints.contains(&breakpoint), "is entered");
                out.push_if(switch.changed(), Action::ToggleBreakpoint(breakpoint));
            }
            for trigger in Trigger::ALL {
                let breakpoint = Breakpoint::Node(id.clone(), trigger);
                let toggled = ui
                    .checkbox(&mut editor.probes.breakpoints.contains(&breakpoint), trigger.name())
                    .changed();
                out.push_if(toggled, Action::ToggleBreakpoint(breakpoint));
            }
        });
        if let Some((frame, index)) = editor.frame().zip(editor.shown.instance(id))
            && editor.state.capabilities.injects_faults
        {
            ui.menu_button("Inject fault", |ui| {
                for kind in FaultKind::ALL.into_iter().filter(|&kind| fits(kind, &frame.compiled, index)) {
                    let fault = Fault::new(id.clone(), kind);
                    out.push_if(
                        ui.checkbox(&mut frame.faults.contains(&fault), kind.name()).changed(),
                        Action::ToggleFault(fault),
                    );
                }
            });
        }
        ui.separator();
    }
    let all = [NODE, &[&[Copy, Duplicate, Delete]]].concat();
    let available: Vec<Vec<Command>> = all
        .iter()
        .map(|group| group.iter().copied().filter(|command| command.is_available(editor)).collect())
        .collect();
    groups(
        ui,
        &Vec::from_iter(available.iter().map(Vec::as_slice).filter(|group| !group.is_empty())),
        editor,
        out,
    );
}

fn of_watched_node(ui: &mut Ui, id: &Id, about: &Transitions, editor: &Editor, out: &mut Outbox) {
    let mut switch = |ui: &mut Ui, mut is_on: bool, label: &str, action: Action| {
        out.push_if(ui.checkbox(&mut is_on, label).changed(), action);
    };
    for (trigger, verb) in [
        (Trigger::GainsControl, "starts"),
        (Trigger::LosesControl, "stops running"),
        (Trigger::Fails, "fails"),
    ] {
        let breakpoint = Breakpoint::Node(id.clone(), trigger);
        let label = format!("Stop the view when it {verb}");
        switch(
            ui,
            editor.probes.breakpoints.contains(&breakpoint),
            &label,
            Action::ToggleBreakpoint(breakpoint),
        );
    }
    let can = editor.state.capabilities;
    if let Some((frame, node)) = editor.frame().zip(editor.shown.instance(id)).filter(|_| can.is_live) {
        let key = frame.compiled.key(node);
        ui.separator();
        ui.add_enabled_ui(can.injects_faults, |ui| {
            switch(
                ui,
                about.pauses.contains(key),
                "Pause the robot before it",
                Action::TogglePause(key.clone()),
            );
            for fault in [FaultKind::Success, FaultKind::Failure].map(|kind| Fault::new(id.clone(), kind)) {
                switch(
                    ui,
                    frame.faults.contains(&fault),
                    &format!("Force {}", fault.kind.name()),
                    Action::ToggleFault(fault),
                );
            }
        });
        out.push_if(
            !can.injects_faults && ui.button("Allow these…").clicked(),
            Action::Show(Pane::Breakpoints),
        );
    }
    groups(ui, &[&[], &[ToggleCollapsed]], editor, out);
}
