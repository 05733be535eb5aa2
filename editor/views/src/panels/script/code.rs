//! The text of a script, with line numbers, breakpoints, problems and values.

use std::collections::BTreeMap;
use std::ops::Range;

use arbitree_debugger::Breakpoint;
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use eframe::egui::text::CCursor;
use eframe::egui::text_edit::TextEditOutput;
use eframe::egui::{
    self, Align, Align2, FontId, Rect, Role, ScrollArea, Sense, Shape, TextBuffer, TextEdit, TextStyle, Ui,
    WidgetInfo, pos2, vec2,
};

use super::completion::Completion;
use super::highlight::highlight;
use super::marks::Mark;
use super::search::Search;
use super::{indentation, stepping};
use crate::outbox::Outbox;
use crate::theme::palette;

const GUTTER: f32 = 46.0;
const GAP_BEFORE_VALUES: f32 = 16.0;

pub(super) struct Code<'a> {
    pub(super) path: &'a str,
    pub(super) text: &'a str,
    pub(super) is_editable: bool,
    /// Only a file can have breakpoints.
    pub(super) is_file: bool,
    /// The tick on show has run this very text.
    pub(super) has_run: bool,
    pub(super) marks: Vec<Mark>,
}

#[derive(Default)]
pub(super) struct CodeView {
    pub(super) line_to_show: Option<usize>,
    /// The text field that was drawn last.
    pub(super) field: Option<egui::Id>,
    pub(super) search: Search,
    completion: Completion,
}

/// The place on the screen of some characters of one line.
pub(super) fn rect_of(output: &TextEditOutput, characters: Range<usize>) -> Rect {
    let [start, end] =
        [characters.start, characters.end].map(|index| output.galley.pos_from_cursor(CCursor::new(index)));
    start.union(end).translate(output.galley_pos.to_vec2())
}

impl CodeView {
    pub(super) fn ui(&mut self, ui: &mut Ui, code: &Code<'_>, editor: &Editor, out: &mut Outbox) {
        let (field, mut text) =
            (*self.field.insert(egui::Id::unique(("script", code.path))), code.text.to_owned());
        self.search.bar(ui, field, &mut text, code.is_editable);
        egui::Frame::new().fill(palette(ui).field).corner_radius(4).show(ui, |ui| {
            ScrollArea::both().id_salt(code.path).auto_shrink(false).min_scrolled_height(0.0).show(
                ui,
                |ui| {
                    let ran = if code.has_run {
                        stepping::lines_that_ran(editor, code.path)
                    } else {
                        BTreeMap::new()
                    };
                    let output = self.text_ui(ui, field, &mut text, code, &ran, editor);
                    self.search.paint(ui, &output);
                    self.lines_ui(ui, &output, code, &ran, editor, out);
                },
            );
        });
        out.push_if(text != code.text, Action::TypeScript(text));
    }

    fn text_ui(
        &mut self,
        ui: &mut Ui,
        field: egui::Id,
        text: &mut String,
        code: &Code<'_>,
        ran: &BTreeMap<usize, String>,
        editor: &Editor,
    ) -> TextEditOutput {
        let (palette, font) = (palette(ui), TextStyle::Monospace.resolve(ui.style()));
        if code.is_editable {
            self.completion.take_keys(ui, field, text);
            indentation::handle_tab(ui, field, text);
        }
        // The values beside the lines must be within reach of the scroll bar.
        let widest = (1..)
            .zip(text.lines())
            .filter_map(|(number, line)| Some(line.len() + ran.get(&number)?.len() + 4))
            .max();
        let width = widest.map_or(0.0, |characters| {
            GUTTER + characters as f32 * ui.fonts_mut(|fonts| fonts.glyph_width(&font, '0'))
        });
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            ui.painter().layout_job(highlight(text.as_str(), &font, palette))
        };
        let frame =
            egui::Frame::new().inner_margin(egui::Margin { left: GUTTER as i8, top: 4, right: 8, bottom: 4 });
        let edit = TextEdit::multiline(text)
            .id(field)
            .interactive(code.is_editable)
            .code_editor()
            .frame(frame)
            .layouter(&mut layouter);
        let edit = edit
            .desired_rows(1)
            .desired_width(f32::INFINITY)
            .min_size(ui.available_size().max(vec2(width, 0.0)));
        let output = ui.name_inputs("Script text", |ui| edit.show(ui));
        if output.response.changed() {
            indentation::follow_typing(ui, field, text);
        }
        if code.is_editable {
            self.completion
                .ui(ui, field, &output, text, |text, cursor| editor.completions(code.path, text, cursor));
        }
        output
    }

    fn lines_ui(
        &mut self,
        ui: &mut Ui,
        output: &TextEditOutput,
        code: &Code<'_>,
        ran: &BTreeMap<usize, String>,
        editor: &Editor,
        out: &mut Outbox,
    ) {
        let (palette, font) = (palette(ui), TextStyle::Monospace.resolve(ui.style()));
        let of_reason =
            || editor.chosen_call()?.details.reason.as_ref().map(|reason| (&reason.file, reason.line));
        let current = editor.line_step().map(|step| (&step.file, step.line)).or_else(of_reason);
        let current =
            current.filter(|(file, _)| code.has_run && ***file == *code.path).map(|(_, line)| line as usize);
        let mut start = 0;
        for ((number, row), line) in (1..).zip(&output.galley.rows).zip(output.galley.text().split('\n')) {
            let (row, first) = (row.rect().translate(output.galley_pos.to_vec2()), start);
            let band = Rect::from_x_y_ranges(output.response.rect.x_range(), row.y_range());
            start += line.chars().count() + 1;
            if self.line_to_show == Some(number) {
                ui.scroll_to_rect(band.with_max_x(row.left()), Some(Align::Center));
            }
            if !ui.is_rect_visible(band) {
                continue;
            }
            if current == Some(number) {
                ui.painter().rect_filled(band, 0.0, palette.selection.gamma_multiply(0.16));
            }
            if let Some(values) = ran.get(&number) {
                ui.painter().vline(row.left() - 4.0, row.y_range(), (2.0, palette.selection));
                let at = row.right_center() + vec2(GAP_BEFORE_VALUES, 0.0);
                let rect = ui.painter().text(
                    at,
                    Align2::LEFT_CENTER,
                    values,
                    FontId::monospace(font.size - 1.0),
                    palette.selection,
                );
                let response = ui.interact(rect, ui.scope_id().with(("values", number)), Sense::hover());
                response.widget_info(|| {
                    WidgetInfo::labeled(Role::Label, true, format!("Line {number} ran: {values}"))
                });
            }
            let marks = Vec::from_iter(code.marks.iter().filter(|mark| mark.line == number));
            for (index, mark) in marks.iter().enumerate() {
                let span = marked_span(line, mark.column);
                let rect = rect_of(output, first + span.start..first + span.end);
                underline(ui, rect, mark.color(palette));
                ui.interact(rect, ui.scope_id().with(("mark", number, index)), Sense::hover())
                    .on_hover_text(&mark.text);
            }
            let color = marks
                .first()
                .map_or(if ran.contains_key(&number) { palette.text } else { palette.wire }, |mark| {
                    mark.color(palette)
                });
            ui.painter().text(
                pos2(row.left() - 10.0, row.center().y),
                Align2::RIGHT_CENTER,
                number,
                font.clone(),
                color,
            );
            if code.is_file {
                breakpoint_ui(
                    ui,
                    band.with_max_x(row.left() - 8.0),
                    Breakpoint::Line(code.path.into(), number as u32),
                    editor,
                    out,
                );
            }
        }
        self.line_to_show = None;
    }
}

fn breakpoint_ui(ui: &Ui, gutter: Rect, breakpoint: Breakpoint, editor: &Editor, out: &mut Outbox) {
    let (palette, centre) = (palette(ui), gutter.left_center() + vec2(8.0, 0.0));
    let response = ui
        .interact(gutter, ui.scope_id().with(breakpoint.to_string()), Sense::CLICK)
        .on_hover_cursor(egui::CursorIcon::PointingHand);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Break at {breakpoint}")));
    if editor.probes.breakpoints.contains(&breakpoint)
        && !editor.probes.disabled_breakpoints.contains(&breakpoint)
    {
        ui.painter().circle_filled(centre, 4.5, palette.selection);
    } else if response.hovered() || editor.probes.breakpoints.contains(&breakpoint) {
        ui.painter().circle_stroke(centre, 4.0, (1.0, palette.selection));
    }
    out.push_if(response.clicked(), Action::ToggleBreakpoint(breakpoint));
}

/// The characters to underline: the word or string at `column`, or else the line without its indentation.
fn marked_span(line: &str, column: Option<usize>) -> Range<usize> {
    let letters = Vec::from_iter(line.chars());
    let Some(start) = column.map(|column| column - 1).filter(|start| *start < letters.len()) else {
        return letters.iter().take_while(|letter| letter.is_whitespace()).count()..letters.len();
    };
    let rest = letters[start + 1..].iter();
    let length = match letters[start] {
        '"' => rest.take_while(|letter| **letter != '"').count() + 2,
        _ => rest.take_while(|letter| letter.is_alphanumeric() || "_.{".contains(**letter)).count() + 1,
    };
    start..letters.len().min(start + length)
}

fn underline(ui: &Ui, rect: Rect, color: egui::Color32) {
    let corners = (0..=(rect.width().clamp(6.0, 4_000.0) / 2.5) as u32)
        .map(|index| rect.left_bottom() + vec2(2.5 * index as f32, if index % 2 == 0 { 0.5 } else { -1.5 }));
    ui.painter().add(Shape::line(corners.collect(), (1.2, color)));
}
