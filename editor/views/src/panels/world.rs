//! The world in the tick on show, with its figures.

use arbitree_agent::Text;
use arbitree_debugger::{Change, Frame, Request};
use arbitree_graph::display::glance;
use arbitree_model::Editor;
use arbitree_run::{Ending, Pointer, PointerButton, PointerKind};
use eframe::egui::{self, Align2, Panel, Sense, StrokeKind, Ui, vec2};

use super::picture::Picture;
use super::{agents, lists};
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::widgets::{self, font};

/// What the panel shows besides the world as it is.
#[derive(Clone, Copy)]
struct Layers {
    trails: bool,
    observed: bool,
}

fn header(ui: &mut Ui, frame: &Frame, out: &mut Outbox) -> Layers {
    let (id, is_crowd) = (ui.scope_id().with(("layers", frame.agents.len() > 1)), frame.agents.len() > 1);
    let mut layers =
        ui.data(|data| data.get_temp(id)).unwrap_or(Layers { trails: is_crowd, observed: false });
    let has_places = frame.agents.iter().any(|mark| mark.position.is_some());
    ui.horizontal(|ui| {
        if is_crowd {
            agents::list(ui, frame, out);
        }
        widgets::from_right(ui, |ui| {
            if has_places {
                ui.toggle_value(&mut layers.trails, "Paths").on_hover_text("Where each agent has been.");
            }
            if frame.observed.is_some() {
                let help = "What the agent observed. What it missed is dimmed, and what is not so is ringed.";
                ui.selectable_value(&mut layers.observed, true, "Observed").on_hover_text(help);
                ui.selectable_value(&mut layers.observed, false, "Truth");
            }
        });
    });
    ui.data_mut(|data| data.insert_temp(id, layers));
    layers
}

pub(crate) fn world(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let Some(frame) = editor.frame() else {
        widgets::empty(ui, lists::NO_RUN);
        if let Some(drawing) = &editor.state.world_preview {
            let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "The world"));
            Picture::paint(ui.painter(), area, drawing);
        }
        return;
    };
    if editor.untrusted.is_some() {
        return widgets::empty(ui, lists::NOT_STARTED);
    }
    let has_header = frame.drawing.size[0] > 0.0 || frame.agents.len() > 1;
    let layers = if has_header { header(ui, frame, out) } else { Layers { trails: false, observed: false } };
    let figures = Panel::bottom("figures").frame(egui::Frame::NONE).show_separator_line(false);
    figures.show(ui, |ui| figures_ui(ui, frame));
    let (area, response) = ui.allocate_exact_size(
        (ui.available_size() - vec2(0.0, 4.0)).max(egui::Vec2::ZERO),
        Sense::CLICK | Sense::DRAG,
    );
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "The world"));
    match Picture::paint(ui.painter(), area, &frame.drawing) {
        Some(picture) => {
            if let Some(observed) = frame.observed.as_ref().filter(|_| layers.observed) {
                picture.paint_observed(&frame.drawing, observed);
            }
            if layers.trails {
                agents::trails(&picture, frame, editor);
            }
            let selected = editor.selected().and_then(|(id, _)| editor.shown.instance(id));
            picture.paint_proposals(frame, editor.shown.reports(), selected);
            picture.paint_ratings(frame, editor.shown.reports(), selected);
            if editor.state.takes_pointer {
                pass_pointer(ui, &picture, &response, frame, out);
            }
            if frame.agents.len() > 1 {
                agents::pick(&picture, frame, response, out);
            }
        }
        None => {
            let text = "This world draws nothing.";
            ui.painter().text(area.center(), Align2::CENTER_CENTER, text, font(13.0), palette(ui).weak);
        }
    }
    if let Some(ending) = frame.ending() {
        let (palette, text) = (palette(ui), ending_in_words(ending, frame.summary.ticks));
        let color = if ending == Ending::Success { palette.control } else { palette.rejected };
        let galley = ui.painter().layout_no_wrap(text.clone(), font(16.0), color);
        let plate = Align2::CENTER_TOP
            .anchor_size(area.center_top() + vec2(0.0, 8.0), galley.size() + vec2(24.0, 12.0));
        ui.painter().rect(plate, 6.0, palette.panel, (2.0, color), StrokeKind::Inside);
        ui.painter().galley(plate.min + vec2(12.0, 6.0), galley, color);
        ui.interact(plate, ui.scope_id().with("ending"), Sense::hover())
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, &text));
    }
}

/// Sends a press, the drags after it, and the release, in the world's own units.
fn pass_pointer(ui: &Ui, picture: &Picture, response: &egui::Response, frame: &Frame, out: &mut Outbox) {
    let (id, response) =
        (response.id.with("held at"), response.clone().on_hover_cursor(egui::CursorIcon::Crosshair));
    let (before, is_held) = (
        ui.data(|data| data.get_temp::<Option<egui::Pos2>>(id)).flatten(),
        response.is_pointer_button_down_on(),
    );
    let Some(at) = response.interact_pointer_pos().or(before).filter(|_| frame.ending().is_none()) else {
        return;
    };
    let kinds: &[PointerKind] = match (before, is_held) {
        (None, true) => &[PointerKind::Press],
        (None, false) => &[PointerKind::Press, PointerKind::Release],
        (Some(before), true) if before == at => &[],
        (Some(_), true) => &[PointerKind::Drag],
        (Some(_), false) => &[PointerKind::Release],
    };
    ui.data_mut(|data| data.insert_temp(id, is_held.then_some(at)));
    let point = picture.to_screen.inverse() * at;
    let [x, y] = [point.x, point.y].map(|part| (f64::from(part) * 1e4).round() / 1e4);
    let (button, keys) = ui.input(|input| (button_in_use(input), held_keys(input)));
    for &kind in kinds {
        out.push(Request::from(Change::Point(Pointer { kind, x, y, button, keys: keys.clone() })));
    }
}

fn button_in_use(input: &egui::InputState) -> PointerButton {
    let others = [
        (egui::PointerButton::Secondary, PointerButton::Right),
        (egui::PointerButton::Middle, PointerButton::Middle),
    ];
    let is_in_use = |button| input.pointer.button_down(button) || input.pointer.button_released(button);
    others.into_iter().find(|it| is_in_use(it.0)).map_or(PointerButton::Left, |it| it.1)
}

fn held_keys(input: &egui::InputState) -> Vec<Text> {
    let modifiers =
        [(input.modifiers.shift, "shift"), (input.modifiers.command, "ctrl"), (input.modifiers.alt, "alt")];
    let modifiers = modifiers.into_iter().filter(|it| it.0).map(|it| it.1);
    let others = egui::Key::ALL.iter().filter(|key| input.key_down(**key)).map(|key| key.name());
    // The left and the right key of a modifier are named once, above.
    let others =
        others.filter(|name| !["Shift", "Control", "Alt", "Super"].iter().any(|it| name.starts_with(it)));
    modifiers.chain(others).map(|name| name.to_lowercase().into()).collect()
}

pub(super) fn ending_in_words(ending: Ending, ticks: u64) -> String {
    let ending = match ending {
        Ending::Success => "Success",
        Ending::Failure => "Failure",
        Ending::TickLimit => "No outcome",
        Ending::Invalid => "INVALID: frozen",
    };
    format!("{ending} after {}", arbitree_graph::display::counted(ticks as usize, "tick"))
}

fn figures_ui(ui: &mut Ui, frame: &Frame) {
    let figure = |ui: &mut Ui, name: &str, value: String| {
        let mut job = egui::text::LayoutJob::default();
        job.append(&name.replace('_', " "), 0.0, egui::TextFormat::simple(font(12.0), palette(ui).weak));
        job.append(&value, 4.0, egui::TextFormat::simple(font(13.5), palette(ui).text));
        job
    };
    let commands =
        Vec::from_iter(frame.commands.iter().take(8).map(|command| glance(command, 80))).join(", ");
    let job = figure(
        ui,
        "command",
        if commands.is_empty() || frame.ending().is_some() { "none".into() } else { commands },
    );
    ui.add(egui::Label::new(job).truncate());
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing = vec2(12.0, 0.0);
        ui.spacing_mut().interact_size.y = 17.0;
        ui.horizontal_wrapped(|ui| {
            for (name, value) in frame.summary.metrics.iter().take(12) {
                let job = figure(ui, name, super::blackboard::short(value));
                ui.add(egui::Label::new(job).extend());
            }
        });
    });
}
