//! Choosing the agent to debug, and what the world's picture shows of agents.

use arbitree_debugger::{Frame, Request};
use arbitree_model::Editor;
use eframe::egui::{ComboBox, Pos2, Response, ScrollArea, Shape, Stroke, Ui};

use super::picture::Picture;
use crate::outbox::Outbox;
use crate::theme::palette_on;

/// How far from an agent a click still picks it, in points.
const REACH: f32 = 18.0;

fn title(frame: &Frame, agent: usize) -> String {
    match frame.agents.get(agent).and_then(|mark| mark.role.as_ref()) {
        Some(role) => format!("{agent}: {}", role.replace('_', " ")),
        None => format!("Agent {agent}"),
    }
}

pub(super) fn list(ui: &mut Ui, frame: &Frame, out: &mut Outbox) {
    let chooser = ComboBox::from_id_salt("agent")
        .width(110.0)
        .height(f32::INFINITY)
        .truncate()
        .selected_text(title(frame, frame.agent));
    ui.name_inputs("Agent", |ui| {
        chooser.show_ui(ui, |ui| {
            ScrollArea::vertical().max_height(320.0).show_rows(
                ui,
                ui.spacing().interact_size.y,
                frame.agents.len(),
                |ui, agents| {
                    for agent in agents {
                        out.push_if(
                            ui.selectable_label(agent == frame.agent, title(frame, agent)).clicked(),
                            Request::SelectAgent(agent),
                        );
                    }
                },
            );
        });
    });
}

/// Rings the selected agent, and picks the one that is clicked.
pub(super) fn pick(picture: &Picture, frame: &Frame, response: Response, out: &mut Outbox) {
    let on_screen = |agent: usize| Some(picture.point(frame.agents.get(agent)?.position?));
    let ring = |agent: usize, width: f32| {
        let stroke = Stroke::new(width, palette_on(picture.background).selection);
        picture.painter.extend(
            on_screen(agent)
                .map(|centre| Shape::circle_stroke(centre, picture.length(0.6).clamp(7.0, REACH), stroke)),
        );
    };
    ring(frame.agent, 2.0);
    let Some(pointer) = response.hover_pos() else { return };
    let gaps = (0..frame.agents.len()).filter_map(|agent| Some((on_screen(agent)?.distance(pointer), agent)));
    if let Some((_, agent)) =
        gaps.filter(|(gap, _)| *gap < REACH).min_by(|one, other| one.0.total_cmp(&other.0))
    {
        ring(agent, 1.0);
        out.push_if(
            response.on_hover_text_at_pointer(title(frame, agent)).clicked(),
            Request::SelectAgent(agent),
        );
    }
}

pub(super) fn trails(picture: &Picture, frame: &Frame, editor: &Editor) {
    let palette = palette_on(picture.background);
    // A longer leap is a tunnel or a new start, and no way that the agent took.
    let longest = picture.to_screen.to().size().min_elem() / 5.0;
    for (agent, trail) in editor.state.trails.until(frame.tick) {
        let stroke = if agent == frame.agent {
            Stroke::new(2.0, palette.selection.gamma_multiply(0.7))
        } else {
            Stroke::new(1.0, palette.weak.gamma_multiply(0.45))
        };
        let points: Vec<Pos2> = trail.map(|point| picture.point(point)).collect();
        let steps = points.windows(2).filter(|step| step[0].distance(step[1]) < longest);
        picture.painter.extend(steps.map(|step| Shape::line_segment([step[0], step[1]], stroke)));
    }
}
