//! What the agent saw and commanded in the tick on show, and watches on it.

use arbitree_graph::display::glance;
use std::collections::HashSet;

use arbitree_agent::Value;
use arbitree_agent::types::{Field, Type};
use arbitree_debugger::{PathStep, Series, ValuePath};
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use eframe::egui::{self, Button, Label, RichText, ScrollArea, Ui};

use super::blackboard::short;
use super::lists;
use crate::fields::{self, Lines};
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, widgets};

const INDENT: f32 = 14.0;
const NAME_WIDTH: f32 = 136.0;
const MOST_ROWS: usize = 20_000;

enum Row<'a> {
    Title(&'static str),
    Note(&'static str),
    Watch(&'a String),
    Part(Part<'a>),
}

/// A part of the observation or of the commands.
struct Part<'a> {
    /// Where it is, as it would be plotted.
    series: Series,
    name: String,
    depth: usize,
    value: &'a Value,
    /// What it was in the tick before, if that is known and differs.
    before: Option<&'a Value>,
    declared: Option<&'a Field>,
}

struct Tree<'a, 'b> {
    open: &'b HashSet<Series>,
    series: fn(ValuePath) -> Series,
    before: Option<&'a Value>,
    rows: &'b mut Vec<Row<'a>>,
}

impl<'a> Tree<'a, '_> {
    fn add_parts(&mut self, whole: &'a Value, path: &ValuePath, holds: &'a Type) {
        let record = holds
            .alternatives()
            .iter()
            .find_map(|each| if let Type::Record(record) = each { Some(record) } else { None });
        let item = holds
            .alternatives()
            .iter()
            .find_map(|each| if let Type::List(item, _) = each { Some(&**item) } else { None });
        let fields = whole
            .as_map()
            .into_iter()
            .flatten()
            .map(|(name, value)| (PathStep::Field(name.clone()), name.to_string(), value));
        let items = whole
            .as_list()
            .into_iter()
            .flatten()
            .enumerate()
            .map(|(index, value)| (PathStep::Item(index), format!("[{index}]"), value));
        for (step, name, value) in fields.chain(items).take(MOST_ROWS.saturating_sub(self.rows.len())) {
            let (depth, path, declared) =
                (path.0.len(), path.then(step), record.and_then(|record| record.field(&name)));
            let before = self
                .before
                .map(|before| path.part_of(before).unwrap_or(&Value::Unit))
                .filter(|before| *before != value);
            let series = (self.series)(path.clone());
            let is_open = self.open.contains(&series);
            self.rows.push(Row::Part(Part { series, name, depth, value, before, declared }));
            if is_open {
                self.add_parts(
                    value,
                    &path,
                    declared.map(|field| &field.holds).or(item).unwrap_or(&Type::Any),
                );
            }
        }
    }
}

pub(crate) fn observation(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let Some(frame) = editor.frame() else { return widgets::empty(ui, lists::NO_RUN) };
    let add = |text: String| match text.trim() {
        "" => Action::Refuse("Type an expression, such as ctx.tick * 2.".into()),
        known if editor.probes.watches.iter().any(|watch| watch == known) => {
            Action::Refuse("That is watched already.".into())
        }
        new => Action::ToggleWatch(new.into()),
    };
    fields::text(ui, out, Lines::One, "", "Watch an expression, such as ctx.tick * 2", add)
        .accessible_name("Watch an expression");

    let (id, interface) = (ui.scope_id().with("open"), editor.interface());
    let first_command = || HashSet::from([Series::Command(ValuePath(vec![PathStep::Item(0)]))]);
    let mut open: HashSet<Series> = ui.data(|data| data.get_temp(id)).unwrap_or_else(first_command);
    let (commands, of_commands) =
        (Value::from(frame.commands.clone()), Type::List(interface.command.clone().into(), None));
    let mut rows = Vec::from_iter(editor.probes.watches.iter().map(Row::Watch));
    for (title, nothing, whole, before, holds, series) in [
        (
            "Observed",
            "Nothing that has fields.",
            &frame.observation,
            editor.state.observation_before.as_ref(),
            &interface.observation,
            Series::Observed as fn(_) -> _,
        ),
        ("Commands", "None in this tick.", &commands, None, &of_commands, Series::Command),
    ] {
        rows.push(Row::Title(title));
        let count = rows.len();
        Tree { open: &open, series, before, rows: &mut rows }.add_parts(whole, &ValuePath::default(), holds);
        if rows.len() == count {
            rows.push(Row::Note(nothing));
        }
    }
    lists::rows(ui, ScrollArea::vertical(), rows.len(), |ui, index| match &rows[index] {
        Row::Title(title) => drop(ui.label(widgets::section_title(title))),
        Row::Note(text) => drop(ui.weak(*text)),
        Row::Watch(expression) => watch(ui, expression, editor, out),
        Row::Part(part) => part_ui(ui, part, &mut open, editor, out),
    });
    ui.data_mut(|data| data.insert_temp(id, open));
}

fn watch(ui: &mut Ui, expression: &String, editor: &Editor, out: &mut Outbox) {
    let removed =
        widgets::icon_button(ui, icons::ICON_CLOSE, &format!("Stop watching {expression}")).clicked();
    out.push_if(removed, Action::ToggleWatch(expression.clone()));
    let text = match editor
        .state
        .watches
        .iter()
        .find(|(watched, _)| watched == expression)
        .map(|(_, value)| value)
    {
        Some(Ok(value)) => RichText::new(format!("{expression} = {}", glance(value, 200))),
        Some(Err(error)) => {
            RichText::new(format!("{expression}: {}", error.message())).color(palette(ui).rejected)
        }
        None => RichText::new(expression).weak(),
    };
    ui.add(Label::new(text).truncate());
}

fn part_ui(ui: &mut Ui, part: &Part<'_>, open: &mut HashSet<Series>, editor: &Editor, out: &mut Outbox) {
    let (palette, is_open) = (palette(ui), open.contains(&part.series));
    let has_parts = part.value.as_map().is_some_and(|map| !map.is_empty())
        || part.value.as_list().is_some_and(|items| !items.is_empty());
    ui.allocate_ui_with_layout(
        egui::vec2(NAME_WIDTH, 21.0),
        egui::Layout::left_to_right(egui::Align::Center),
        |ui| {
            ui.set_width(NAME_WIDTH);
            ui.add_space(INDENT * part.depth.min(5) as f32);
            let (icon, color, name) = if has_parts && is_open {
                (icons::ICON_EXPAND_MORE, palette.weak, "Fold")
            } else if has_parts {
                (icons::ICON_CHEVRON_RIGHT, palette.weak, "Unfold")
            } else if editor.probes.plotted.contains(&part.series) {
                (icons::ICON_SHOW_CHART, palette.selection, "Stop plotting")
            } else {
                (icons::ICON_SHOW_CHART, palette.wire, "Plot")
            };
            let (name, button) =
                (format!("{name} {}", part.series), Button::new(icon.rich_text().color(color)).frame(false));
            if ui
                .add_visible(!part.value.is_unit(), button)
                .accessible_name(&name)
                .on_hover_text(name)
                .clicked()
            {
                if !has_parts {
                    out.push(Action::TogglePlot(part.series.clone()));
                } else if !open.remove(&part.series) {
                    open.insert(part.series.clone());
                }
            }
            let label = ui.add(Label::new(&part.name).truncate());
            if let Some(field) =
                part.declared.filter(|field| field.holds != Type::Any || !field.help.is_empty())
            {
                label.on_hover_text(field.description());
            }
        },
    );
    widgets::from_right(ui, |ui| {
        ui.add_space(8.0);
        if let Some(before) = part.before {
            if !has_parts {
                ui.weak(format!(
                    "was {}",
                    if before.as_float().is_some() { short(before) } else { glance(before, 12) }
                ));
            }
            ui.label(icons::ICON_CHANGE_CIRCLE.rich_text().color(palette.selection))
                .on_hover_text(format!("Changed. It was {}", before.brief(200)));
        }
        let unit = part
            .declared
            .filter(|field| !field.unit.is_empty() && !part.value.is_unit())
            .map(|field| format!(" {}", field.unit))
            .unwrap_or_default();
        let text = RichText::new(format!("{}{unit}", glance(part.value, 120)))
            .color(if has_parts && is_open { palette.weak } else { palette.text });
        widgets::the_rest(ui, |ui| drop(ui.add(Label::new(text).truncate())));
    });
}
