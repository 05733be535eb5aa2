//! The transitions out of a state, and a machine's own.

use arbitree_debugger::{Breakpoint, why_transition};
use arbitree_graph::edit::{Edit, Field};
use arbitree_graph::{Ended, Id, Json, Kind, Node, Transition, TransitionAt};
use arbitree_model::Editor;
use eframe::egui::{self, ComboBox, Label, RichText, Ui};

use crate::fields::{self, Allowed};
use crate::icons;
use crate::outbox::Outbox;
use crate::panels::breakpoints::breakpoint_toggle;
use crate::theme::palette;
use crate::widgets::{self, row, section};

const MOST_TRANSITIONS: usize = 40;
const MOST_CHOICES: usize = 200;

pub(super) fn ui(ui: &mut Ui, id: &Id, node: &Node, editor: &Editor, out: &mut Outbox) {
    let parent = editor.scene.card(id).and_then(|card| card.parent);
    if let Some((machine, position)) =
        parent.map(|(parent, position)| (&editor.scene.cards[parent], position))
        && machine.node.kind == Kind::StateMachine
    {
        section(ui, &format!("Transitions, as a state of {}", machine.id));
        let list = List { id: &machine.id, machine: &machine.node, state: Some(position), editor };
        ui.push_id("as a state", |ui| list.ui(ui, out));
        let is_final = machine.node.children[position].is_final;
        let switch =
            ui.checkbox(&mut is_final.clone(), "Final").on_hover_text("It is meant to have no way out.");
        out.push_if(switch.changed(), Edit::Set { id: id.clone(), field: Field::Final(!is_final) });
    }
    if node.kind == Kind::StateMachine {
        section(ui, "Transitions from any of its states");
        ui.push_id("own", |ui| List { id, machine: node, state: None, editor }.ui(ui, out));
    }
}

pub(super) fn event_names(editor: &Editor) -> Vec<String> {
    let events = editor.frame().into_iter().flat_map(|frame| &frame.compiled.events);
    events.take(MOST_CHOICES).map(|event| event.name.to_string()).collect()
}

pub(super) fn conditions(editor: &Editor, except: &Id) -> Vec<String> {
    let nodes = &editor.document().nodes;
    let children = editor.document().parents();
    let fitting = nodes
        .iter()
        .filter(|(id, node)| node.kind == Kind::Condition && !children.contains_key(id) && *id != except);
    fitting.take(MOST_CHOICES).map(|(id, _)| id.to_string()).collect()
}

/// Those of one state, or the machine's own.
struct List<'a> {
    id: &'a Id,
    machine: &'a Node,
    state: Option<usize>,
    editor: &'a Editor,
}

impl List<'_> {
    fn edited(&self, change: impl FnOnce(&mut Vec<Transition>)) -> Edit {
        let mut transitions = self.machine.transitions_at(self.state).to_vec();
        change(&mut transitions);
        Edit::SetTransitions { machine: self.id.clone(), state: self.state, transitions }
    }

    fn source(&self) -> &Id {
        self.state.map_or(self.id, |state| &self.machine.children[state].node)
    }

    fn ui(&self, ui: &mut Ui, out: &mut Outbox) {
        let targets = self.editor.document().targets_of(self.id);
        let all = self.machine.all_transitions().enumerate().filter(|(_, (at, _))| at.state == self.state);
        for (number, (at, transition)) in all.take(MOST_TRANSITIONS) {
            let frame = egui::Frame::new().stroke((1.0, palette(ui).line)).corner_radius(5).inner_margin(6);
            ui.push_id(at.position, |ui| {
                frame.show(ui, |ui| {
                    self.header(ui, at, transition, &targets, out);
                    self.why(ui, number);
                    self.triggers(ui, at, transition, out);
                })
            });
        }
        egui::Popup::menu(&widgets::button(ui, icons::ICON_ADD, "Transition to…")).show(|ui| {
            egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                for &target in targets.iter().take(MOST_CHOICES) {
                    if ui.button(&**target).clicked() {
                        out.push(self.edited(|all| all.push(Transition::to(target.clone()))));
                    }
                }
            });
        });
    }

    fn header(
        &self,
        ui: &mut Ui,
        at: TransitionAt,
        transition: &Transition,
        targets: &[&Id],
        out: &mut Outbox,
    ) {
        let (position, name) = (at.position, format!("transition {}", at.position + 1));
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = 2.0;
            widgets::from_right(ui, |ui| {
                if widgets::icon_button(ui, icons::ICON_CLOSE, &format!("Remove {name}")).clicked() {
                    out.push(self.edited(|all| drop(all.remove(position))));
                }
                let breakpoint = Breakpoint::Transition(self.source().clone(), transition.to.clone());
                let help = format!("Break when {breakpoint}");
                breakpoint_toggle(ui, breakpoint, help, self.editor, out);
                if position > 0
                    && widgets::icon_button(ui, icons::ICON_ARROW_UPWARD, &format!("Try {name} earlier"))
                        .clicked()
                {
                    out.push(self.edited(|all| all.swap(position - 1, position)));
                }
                widgets::the_rest(ui, |ui| {
                    ui.label(format!("{}. to", position + 1));
                    let choice = ComboBox::from_id_salt("to").selected_text(&*transition.to).truncate();
                    choice.width(ui.available_width() - 4.0).show_ui(ui, |ui| {
                        for &target in targets.iter().take(MOST_CHOICES) {
                            if ui.selectable_label(*target == transition.to, &**target).clicked() {
                                out.push(self.edited(|all| all[position].to = target.clone()));
                            }
                        }
                    });
                });
            });
        });
    }

    /// It is always one line, so that the fields below stay in place while the run goes on.
    fn why(&self, ui: &mut Ui, number: usize) {
        let (editor, reports) = (self.editor, self.editor.shown.reports());
        let why = editor.frame().zip(editor.shown.instance(self.id)).map(|(frame, machine)| {
            let (first, _) = frame.compiled.program().transitions_of(machine);
            why_transition(&frame.compiled, reports, machine, first + number as u32)
        });
        ui.add(Label::new(RichText::new(why.unwrap_or_default()).small().weak()).truncate());
    }

    fn triggers(&self, ui: &mut Ui, at: TransitionAt, transition: &Transition, out: &mut Outbox) {
        let with = |changed: Transition| self.edited(|all| all[at.position] = changed);
        let filled = |text: String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let (same, keys) = (|| transition.clone(), self.editor.board_keys());
        row(ui, "on", "The event that it waits for.", |ui| {
            let set = |text| {
                let on = filled(text);
                with(Transition { data_to: on.as_ref().and(same().data_to), on, ..same() })
            };
            fields::choice_or_text(
                ui,
                out,
                transition.on.as_deref().unwrap_or_default(),
                &event_names(self.editor),
                set,
            )
        });
        if transition.on.is_some() {
            row(ui, "data_to", "The key that gets the event's data.", |ui| {
                let set = |text| with(Transition { data_to: filled(text), ..same() });
                fields::choice_or_text(ui, out, transition.data_to.as_deref().unwrap_or_default(), &keys, set)
            });
        }
        row(ui, "when", "A condition that must hold. A new name makes a new one.", |ui| {
            let set = |text| {
                let when = filled(text).map(Id::from);
                let new = when.as_ref().filter(|id| self.editor.document().node(id).is_none());
                let add = new.map(|id| Edit::Add {
                    id: id.clone(),
                    node: Node::with_defaults(Kind::Condition).into(),
                    at: None,
                    socket: None,
                });
                Edit::All(
                    add.into_iter().chain([with(Transition { when: when.clone(), ..same() })]).collect(),
                )
            };
            let current = transition.when.as_deref().unwrap_or_default();
            fields::choice_or_text(ui, out, current, &conditions(self.editor, self.id), set)
        });
        row(ui, "after", "The seconds in the state.", |ui| {
            let set = |after: Option<Json>| with(Transition { after, ..same() });
            let Some(after) = &transition.after else {
                return out.push_if(
                    ui.button("any time").on_hover_text("Click to set a value.").clicked(),
                    set(Some(1.0.into())),
                );
            };
            widgets::from_right(ui, |ui| {
                out.push_if(
                    widgets::field_button(ui, icons::ICON_CLOSE, "Back to any time").clicked(),
                    set(None),
                );
                let allowed = Allowed { keys: Some(&keys), number: Some((false, 0.0)) };
                fields::value(ui, out, after, allowed, |after| set(Some(after)));
            });
        });
        row(ui, "ended", "How the state must have ended.", |ui| {
            let name = |ended: Option<Ended>| ended.map_or("need not end", Ended::name);
            ComboBox::from_id_salt("ended").selected_text(name(transition.ended)).show_ui(ui, |ui| {
                for ended in [None].into_iter().chain(Ended::ALL.map(Some)) {
                    if ui.selectable_label(ended == transition.ended, name(ended)).clicked() {
                        out.push(with(Transition { ended, ..same() }));
                    }
                }
            });
        });
    }
}
