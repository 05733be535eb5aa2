//! Inputs that make one edit when they are left, not one for each key or each frame of a drag.

use arbitree_graph::{Json, board_key, board_reference};
use arbitree_model::requests::Action;
use eframe::egui::{self, DragValue, Response, TextEdit, Ui};
use serde_json::Number;

use super::outbox::Outbox;
use super::{icons, widgets};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lines {
    One,
    /// One line, which wraps. Enter ends the input.
    Wrapped,
    Many,
    Code,
}

pub(crate) fn text<A: Into<Action>>(
    ui: &mut Ui,
    out: &mut Outbox,
    lines: Lines,
    current: &str,
    hint: &str,
    commit: impl FnOnce(String) -> A,
) -> Response {
    let widget = ui.next_auto_id().with("text");
    out.give_focus(ui, widget, current);
    let mut text = out.staged_text(widget).unwrap_or(current).to_owned();
    let edit = match lines {
        Lines::One => TextEdit::singleline(&mut text),
        Lines::Wrapped => TextEdit::multiline(&mut text).desired_rows(1).return_key(None),
        Lines::Many => TextEdit::multiline(&mut text).desired_rows(1),
        Lines::Code => TextEdit::multiline(&mut text).desired_rows(2).font(egui::TextStyle::Monospace),
    };
    let response = ui.add(
        edit.id(widget)
            .margin(egui::vec2(4.0, 3.0))
            .hint_text(hint.to_owned())
            .desired_width(ui.available_width()),
    );
    if response.changed() {
        out.stage(widget, text.clone(), commit(text).into());
        if matches!(lines, Lines::Many | Lines::Code) {
            out.keep_through_escape();
        }
    }
    if lines == Lines::Wrapped
        && response.has_focus()
        && ui.input(|input| input.key_pressed(egui::Key::Enter))
    {
        response.surrender_focus();
    }
    response
}

/// A number that can be dragged, or clicked and typed. `read` makes an action of what was typed.
fn number_field(
    ui: &mut Ui,
    out: &mut Outbox,
    current: &Number,
    whole: bool,
    least: f64,
    read: impl FnOnce(&str) -> Action,
) {
    let size = egui::vec2(64.0, ui.spacing().interact_size.y);
    ui.scope(|ui| {
        let widget = ui.next_auto_id();
        let mut text = out.staged_text(widget).map_or_else(|| current.to_string(), String::from);
        out.give_focus(ui, widget, &text);
        // egui's own editing would round, clamp or drop what is typed.
        let changed = if ui.memory(|memory| memory.has_focus(widget)) {
            ui.add(
                TextEdit::singleline(&mut text).id(widget).clip_text(false).desired_width(0.0).min_size(size),
            )
            .changed()
        } else {
            let (mut value, shown) = (text.parse().unwrap_or(0.0), text.clone());
            let drag = DragValue::new(&mut value).range(least..=f64::MAX).clamp_existing_to_range(false);
            let drag = if whole { drag.speed(0.1).fixed_decimals(0) } else { drag.speed(0.02) };
            let changed = ui
                .add(drag.custom_formatter(|_, _| shown.clone()).custom_parser(|_| None).min_size(size))
                .changed();
            text = if whole { format!("{value:.0}") } else { format!("{value:?}") };
            changed
        };
        if changed {
            let action = read(text.trim());
            out.stage(widget, text, action);
        }
    });
}

fn parse_number(text: &str) -> Option<Number> {
    let whole = text.parse::<i64>().map(Number::from).or(text.parse::<u64>().map(Number::from));
    whole.ok().or_else(|| Number::from_f64(text.parse().ok()?))
}

fn no_number(text: &str) -> Action {
    let hint = if text.contains(',') { "; write decimals with a point, as in 0.5" } else { "" };
    Action::Refuse(format!("Nothing was changed: \"{text}\" is no number{hint}."))
}

/// A setting that takes only numbers from `least` up, and perhaps only whole ones. Others are refused.
pub(crate) fn number<A: Into<Action>>(
    ui: &mut Ui,
    out: &mut Outbox,
    current: &Number,
    whole: bool,
    least: f64,
    commit: impl FnOnce(Number) -> A,
) {
    number_field(ui, out, current, whole, least, |text| {
        let Some((number, value)) =
            parse_number(text).and_then(|number| Some((number.clone(), number.as_f64()?)))
        else {
            return no_number(text);
        };
        match whole && number.is_f64() {
            _ if value < least => {
                Action::Refuse(format!("Nothing was changed: {text} is below the least value, {least}."))
            }
            true if value != (value as i64) as f64 => {
                Action::Refuse(format!("Nothing was changed: {text} is no whole number."))
            }
            true => commit((value as i64).into()).into(),
            false => commit(number).into(),
        }
    });
}

/// Fills the rest of its row.
pub(crate) fn slider<A: Into<Action>>(
    ui: &mut Ui,
    out: &mut Outbox,
    current: &Number,
    whole: bool,
    [low, high]: [f64; 2],
    commit: impl FnOnce(Number) -> A,
) {
    let widget = ui.next_auto_id();
    let mut value =
        out.staged_text(widget).and_then(|text| text.parse().ok()).or(current.as_f64()).unwrap_or_default();
    ui.spacing_mut().slider_width = (ui.available_width() - 8.0).max(20.0);
    let slider =
        egui::Slider::new(&mut value, low..=high).show_value(false).clamping(egui::SliderClamping::Edits);
    let response = ui.add(if whole { slider.integer() } else { slider });
    if let Some(number) = if whole { Some((value as i64).into()) } else { Number::from_f64(value) }
        .filter(|_| response.changed())
    {
        out.stage(response.id, value.to_string(), commit(number).into());
    }
    if response.dragged() {
        response.show_tooltip_text(value.to_string());
    }
}

/// A value that is a number now, and becomes whatever is typed.
fn any_value_from_number<A: Into<Action>>(
    ui: &mut Ui,
    out: &mut Outbox,
    current: &Number,
    commit: impl FnOnce(Json) -> A,
) {
    number_field(ui, out, current, !current.is_f64(), f64::MIN, |text| match parse_number(text) {
        // A decimal stays one, since scripts divide whole numbers otherwise.
        Some(number) if current.is_f64() => commit(number.as_f64().into()).into(),
        Some(number) => commit(number.into()).into(),
        None if text.is_empty()
            || text.starts_with(|first: char| first.is_ascii_digit() || "+-.,".contains(first)) =>
        {
            no_number(text)
        }
        None => match serde_json::from_str(text) {
            Ok(value) => commit(value).into(),
            Err(error) if text.starts_with(['[', '{']) => {
                Action::Refuse(format!("{text} is no list or map: {error}"))
            }
            Err(_) => commit(text.into()).into(),
        },
    });
}

/// What a value may be besides what it is now.
#[derive(Clone, Copy)]
pub(crate) struct Allowed<'a> {
    /// The keys to offer for a blackboard reference, if it may be one.
    pub(crate) keys: Option<&'a [String]>,
    /// If set, it is a number: whether a whole one, and the least.
    pub(crate) number: Option<(bool, f64)>,
}

impl Allowed<'_> {
    pub(crate) const ANY_CONSTANT: Self = Self { keys: None, number: None };
}

/// Edits a value with the widget for its type, beside a menu that changes the type.
pub(crate) fn value<A: Into<Action>>(
    ui: &mut Ui,
    out: &mut Outbox,
    current: &Json,
    allowed: Allowed<'_>,
    commit: impl Fn(Json) -> A,
) {
    widgets::from_right(ui, |ui| {
        let menu = widgets::field_button(ui, icons::ICON_MORE_HORIZ, "Change the value's type");
        egui::Popup::menu(&menu).show(|ui| {
            for (name, converted) in conversions(current, allowed) {
                out.push_if(ui.button(name).clicked(), commit(converted));
            }
            key_choices(ui, out, allowed.keys.unwrap_or_default(), &commit);
        });
        widgets::the_rest(ui, |ui| value_as_it_is(ui, out, current, allowed, commit));
    });
}

/// The end of a menu, with a line for each key to bind a value to.
pub(crate) fn key_choices<A: Into<Action>>(
    ui: &mut Ui,
    out: &mut Outbox,
    keys: &[String],
    commit: impl Fn(Json) -> A,
) {
    if !keys.is_empty() {
        ui.separator();
        egui::ScrollArea::vertical().max_height(220.0).show(ui, |ui| {
            for key in keys {
                let button =
                    widgets::button(ui, icons::ICON_LINK, key).accessible_name(format!("Bind to {key}"));
                out.push_if(button.clicked(), commit(board_reference(key)));
            }
        });
    }
}

pub(crate) fn value_as_it_is<A: Into<Action>>(
    ui: &mut Ui,
    out: &mut Outbox,
    current: &Json,
    allowed: Allowed<'_>,
    commit: impl Fn(Json) -> A,
) {
    match (board_key(current), current) {
        (Some(key), _) => {
            ui.label(icons::ICON_LINK.rich_text()).on_hover_text("Read from the blackboard");
            choice_or_text(ui, out, key, allowed.keys.unwrap_or_default(), |key| {
                commit(board_reference(&key))
            });
        }
        (_, Json::Bool(set)) => {
            out.push_if(ui.checkbox(&mut set.clone(), ()).changed(), commit((!set).into()))
        }
        (_, Json::Number(found)) => match allowed.number {
            Some((whole, least)) => number(ui, out, found, whole, least, |number| commit(number.into())),
            None => any_value_from_number(ui, out, found, commit),
        },
        (_, Json::String(found)) => drop(text(ui, out, Lines::One, found, "", |text| commit(text.into()))),
        _ => drop(text(
            ui,
            out,
            if ui.available_width() > 180.0 && current.to_string().len() < 600 {
                Lines::Wrapped
            } else {
                Lines::One
            },
            &current.to_string(),
            "",
            |text| match serde_json::from_str(&text) {
                Ok(value) => commit(value).into(),
                Err(error) => Action::Refuse(format!("{text} is no list or map: {error}")),
            },
        )),
    }
}

/// A text field with a menu of likely entries.
pub(crate) fn choice_or_text<A: Into<Action>>(
    ui: &mut Ui,
    out: &mut Outbox,
    current: &str,
    choices: &[String],
    commit: impl Fn(String) -> A,
) {
    widgets::from_right(ui, |ui| {
        if !choices.is_empty() {
            egui::Popup::menu(&widgets::field_button(ui, icons::ICON_EXPAND_MORE, "Choose")).show(|ui| {
                egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                    for choice in choices {
                        out.push_if(
                            ui.selectable_label(choice == current, choice).clicked(),
                            commit(choice.clone()),
                        );
                    }
                });
            });
        }
        text(ui, out, Lines::One, current, "", &commit);
    });
}

fn conversions(current: &Json, allowed: Allowed<'_>) -> Vec<(&'static str, Json)> {
    let number = current.as_f64().or_else(|| current.as_str()?.trim().parse().ok()).unwrap_or_default();
    let mut all: Vec<(&str, Json)> = match allowed.number {
        Some((true, least)) => vec![("Number", (number.max(least) as i64).into())],
        Some((false, least)) => vec![("Number", number.max(least).into())],
        None => vec![
            ("Whole number", (number as i64).into()),
            ("Decimal number", number.into()),
            ("Text", current.as_str().map_or_else(|| current.to_string(), str::to_owned).into()),
            ("True or false", current.as_bool().unwrap_or(number != 0.0).into()),
            ("List", if current.is_array() { current.clone() } else { Json::Array(vec![current.clone()]) }),
            (
                "Map",
                current
                    .as_object()
                    .filter(|_| board_key(current).is_none())
                    .cloned()
                    .unwrap_or_default()
                    .into(),
            ),
        ],
    };
    let key = |keys: &[String]| {
        board_reference(board_key(current).or(keys.first().map(String::as_str)).unwrap_or("key"))
    };
    all.extend(allowed.keys.map(|keys| ("Blackboard key", key(keys))));
    all
}
