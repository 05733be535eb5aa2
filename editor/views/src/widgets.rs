//! Small widgets that several panels share.

use eframe::egui::text::{CCursorRange, LayoutJob, TextWrapping};
use eframe::egui::{
    Align, Align2, AtomExt as _, Button, Color32, FontId, Id, Label, Layout, Painter, Pos2, Rect, Response,
    RichText, Sense, TextEdit, Ui, vec2,
};

use super::icons::Icon;

const LABEL_WIDTH: f32 = 104.0;

/// A button that shows only its icon. `name` is its tooltip and its accessible name.
pub(crate) fn icon_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    sensing_icon(ui, icon, name, Sense::click())
}

/// An icon button beside a field. Tab passes it by, so that text meant for the next field cannot press it.
pub(crate) fn field_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    sensing_icon(ui, icon, name, Sense::CLICK)
}

fn sensing_icon(ui: &mut Ui, icon: Icon, name: &str, sense: Sense) -> Response {
    let button = Button::new(icon.rich_text().size(16.0)).frame_when_inactive(false).sense(sense);
    ui.add(button).accessible_name(name).on_hover_text(name)
}

/// Selects all of a text field's `text`.
pub(crate) fn select_all(ui: &Ui, field: Id, text: &str) {
    let mut state = TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::select_all_str(text)));
    state.store(ui.ctx(), field);
}

pub(crate) fn button(ui: &mut Ui, icon: Icon, text: &str) -> Response {
    ui.add(Button::new((icon.rich_text(), text))).accessible_name(text)
}

/// A whole-width line of a list.
pub(crate) fn list_item(ui: &mut Ui, selected: bool, icon: RichText, text: &str, aside: &str) -> Response {
    let text = plain(text);
    let button = Button::selectable(selected, (icon, text.as_str().atom_shrink(true)))
        .right_text(RichText::new(aside).weak().small())
        .truncate()
        .min_size(vec2(ui.available_width(), 0.0));
    ui.add(button).accessible_name(text)
}

/// What an empty panel says.
pub(crate) fn empty(ui: &mut Ui, text: &str) {
    ui.add_space(12.0);
    ui.vertical_centered(|ui| ui.weak(plain(text)));
}

pub(crate) fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.label(section_title(title));
}

pub(crate) fn section_title(title: &str) -> RichText {
    RichText::new(title.to_uppercase()).small().weak().extra_letter_spacing(0.8)
}

/// A wrapping line of text behind a coloured glyph.
pub(crate) fn remark(ui: &mut Ui, icon: Icon, color: Color32, text: &str) {
    ui.horizontal_top(|ui| {
        ui.label(icon.rich_text().color(color));
        ui.add(Label::new(plain(text)).wrap().selectable(true));
    });
}

/// A line of a form: `label` in a column of fixed width, then the inputs that it names.
pub(crate) fn row(ui: &mut Ui, label: &str, help: &str, inputs: impl FnOnce(&mut Ui)) {
    labelled(ui, LABEL_WIDTH, label, help, inputs);
}

/// A [`row`] with a short label, for code.
pub(crate) fn wide_row(ui: &mut Ui, label: &str, help: &str, inputs: impl FnOnce(&mut Ui)) {
    labelled(ui, 36.0, label, help, inputs);
}

fn labelled(ui: &mut Ui, width: f32, label: &str, help: &str, inputs: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        column(ui, width, |ui| {
            let label = ui.add(Label::new(RichText::new(label).weak()).truncate());
            if !help.is_empty() {
                label.on_hover_text(plain(help));
            }
        });
        ui.push_id(label, |ui| ui.name_inputs(label, inputs));
    });
}

pub(crate) fn label_column(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    column(ui, LABEL_WIDTH, contents);
}

fn column(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui)) {
    let size = vec2(width, ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        ui.set_width(width);
        contents(ui);
    });
}

/// Lays `contents` out from the right edge.
pub(crate) fn from_right(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.with_layout(Layout::right_to_left(Align::Center), contents);
}

/// Gives the room that [`from_right`] has left to `contents`, in the usual order.
pub(crate) fn the_rest(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.with_layout(Layout::left_to_right(Align::Center), contents);
}

/// Sizes come in steps, as each takes its own room in the font atlas.
pub(crate) fn font(size: f32) -> FontId {
    FontId::proportional(((size * 2.0).round() / 2.0).clamp(1.0, 96.0))
}

pub(crate) fn paint_icon(painter: &Painter, centre: Pos2, icon: Icon, size: f32, color: Color32) {
    let font = FontId::new(font(size).size, icon.font_family());
    painter.text(centre, Align2::CENTER_CENTER, icon.codepoint, font, color);
}

/// Paints one line at the left of `area`, cut with an ellipsis if need be.
pub(crate) fn paint_line(painter: &Painter, area: Rect, text: &str, size: f32, color: Color32) {
    let mut job = LayoutJob::simple_singleline(text.chars().take(200).collect(), font(size), color);
    job.wrap = TextWrapping::truncate_at_width(area.width().round());
    let galley = painter.layout_job(job);
    painter.galley(area.left_center() - vec2(0.0, galley.size().y / 2.0), galley, color);
}

/// A plot that the pointer neither moves nor marks.
pub(crate) fn fixed_plot<'a>(name: &str) -> egui_plot::Plot<'a> {
    egui_plot::Plot::new(name)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .allow_double_click_reset(false)
        .show_x(false)
        .show_y(false)
        .show_crosshair(false)
}

/// The step of an axis: the first of 1, 2, 5, 10, 20 and so on that is at least `least`.
pub(crate) fn axis_step(least: f64) -> f64 {
    let decade = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|times| times * decade)
        .into_iter()
        .find(|step| *step >= least)
        .unwrap_or(10.0 * decade)
}

/// A message without the backticks that set names off on a terminal.
pub(crate) fn plain(message: &str) -> String {
    let mut parts = message.split('`');
    let mut text = String::from(parts.next().unwrap_or_default());
    // A backtick without a partner is part of what the message quotes.
    while let Some(quoted) = parts.next() {
        match parts.next() {
            Some(after) => text.extend(["“", quoted, "”", after]),
            None => text.extend(["`", quoted]),
        }
    }
    text
}
