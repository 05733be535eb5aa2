//! Choosing the agent to debug, and what the world's picture shows of agents.

use arbitree_debugger::{AgentMark, Frame, Request};
use arbitree_model::Editor;
use arbitree_run::Severity;
use eframe::egui::{ComboBox, PopupCloseBehavior, Pos2, Response, ScrollArea, Shape, Stroke, TextEdit, Ui};
use egui_material_icons::icons;

use super::picture::Picture;
use crate::outbox::Outbox;
use crate::theme::{palette, palette_on};
use crate::widgets;

/// How far from an agent a click still picks it, in points.
const REACH: f32 = 18.0;

pub(super) fn title(frame: &Frame, agent: usize) -> String {
    let mark = frame.agents.get(agent);
    match mark.and_then(|mark| {
        mark.name
            .as_ref()
            .map(ToString::to_string)
            .or(mark.role.as_ref().map(|role| role.as_str().replace('_', " ")))
    }) {
        Some(what) => format!("{agent}: {what}"),
        None => format!("Agent {agent}"),
    }
}

/// Whether each word is the agent's number or health, or part of its name or role. The words are in lower case.
fn is_found(agent: usize, mark: &AgentMark, words: &[&str]) -> bool {
    let has = |word: &&str| {
        let mut texts = mark.name.iter().chain(&mark.role);
        word.parse() == Ok(agent)
            || mark.severity.name() == *word
            || texts.any(|text| text.to_lowercase().contains(word))
    };
    mark.is_present && words.iter().all(has)
}

pub(super) fn list(ui: &mut Ui, frame: &Frame, out: &mut Outbox) {
    let chooser = ComboBox::from_id_salt("agent")
        .width(150.0)
        .height(f32::INFINITY)
        .truncate()
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .selected_text(title(frame, frame.agent));
    ui.name_inputs("Agent", |ui| drop(chooser.show_ui(ui, |ui| finder(ui, frame, out))));
}

/// Those whose health is worst come first.
fn finder(ui: &mut Ui, frame: &Frame, out: &mut Outbox) {
    let id = ui.scope_id().with("search");
    let mut search: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    ui.set_width(260.0);
    let field = ui.name_inputs("Find an agent", |ui| {
        ui.add(
            TextEdit::singleline(&mut search)
                .hint_text("Name, role, number or “degraded”")
                .desired_width(f32::INFINITY),
        )
    });
    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(eframe::egui::Key::Enter));
    field.request_focus();
    let lower = search.to_lowercase();
    ui.data_mut(|data| data.insert_temp(id, search));
    let words = Vec::from_iter(lower.split_whitespace());
    let mut found = Vec::from_iter(
        frame.agents.iter().enumerate().filter(|(agent, mark)| is_found(*agent, mark, &words)),
    );
    found.sort_by_key(|(_, mark)| std::cmp::Reverse(mark.severity));
    let mut chosen = found.first().filter(|_| is_entered).map(|(agent, _)| *agent);
    ScrollArea::vertical().max_height(320.0).min_scrolled_height(320.0).show_rows(
        ui,
        ui.spacing().interact_size.y,
        found.len(),
        |ui, rows| {
            for &(agent, mark) in &found[rows] {
                let icon = match mark.severity {
                    Severity::Ok | Severity::Notice => icons::ICON_CHECK.rich_text().color(palette(ui).weak),
                    Severity::Degraded | Severity::Invalid => {
                        icons::ICON_WARNING.rich_text().color(palette(ui).fallback)
                    }
                };
                let role = mark.name.as_ref().and(mark.role.as_deref()).unwrap_or_default();
                if widgets::list_item(ui, agent == frame.agent, icon, &title(frame, agent), role).clicked() {
                    chosen = Some(agent);
                }
            }
        },
    );
    ui.weak(format!(
        "{} of {} agents",
        found.len(),
        frame.agents.iter().filter(|mark| mark.is_present).count()
    ));
    if let Some(agent) = chosen {
        out.push(Request::SelectAgent(agent));
        ui.close();
    }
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
