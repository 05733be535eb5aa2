//! Inputs that make one edit when they are left, not one for each key or each frame of a drag.

use arbitree_graph::{Json, board_key, board_reference};
use eframe::egui::{self, DragValue, Id, Key, Response, TextEdit, Ui};

use super::action::{Action, Outbox};
use super::{icons, widgets};

/// What has been typed or dragged, and is not an edit yet.
pub(super) struct Staged {
    widget: Id,
    text: String,
    action: Action,
}

impl Outbox {
    fn staged_text(&self, widget: Id) -> Option<&str> {
        self.staged.as_ref().filter(|staged| staged.widget == widget).map(|staged| staged.text.as_str())
    }

    fn stage(&mut self, widget: Id, text: String, action: Action) {
        let other = self.staged.replace(Staged { widget, text, action }).filter(|old| old.widget != widget);
        self.actions.extend(other.map(|other| other.action));
    }

    /// Turns what is staged into the frame's first action if its field has been left, or if
    /// something else is about to happen. Escape drops it.
    pub(super) fn settle(&mut self, ctx: &egui::Context) {
        if ctx.input(|input| input.key_pressed(Key::Escape)) && self.staged.take().is_some() {
            ctx.stop_dragging();
        }
        let in_use =
            |widget: Id| ctx.memory(|memory| memory.has_focus(widget)) || ctx.is_being_dragged(widget);
        let interrupted = self.actions.iter().any(|action| !matches!(action, Action::Run(_)));
        if let Some(staged) = self.staged.take_if(|staged| interrupted || !in_use(staged.widget)) {
            self.actions.insert(0, staged.action);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lines {
    One,
    Many,
    Code,
}

pub(super) fn text<A: Into<Action>>(
    ui: &mut Ui,
    out: &mut Outbox,
    lines: Lines,
    current: &str,
    hint: &str,
    commit: impl FnOnce(String) -> A,
) -> Response {
    let widget = ui.next_auto_id().with("text");
    let mut text = out.staged_text(widget).unwrap_or(current).to_owned();
    let edit = match lines {
        Lines::One => TextEdit::singleline(&mut text),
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
    }
    response
}

pub(super) fn number<A: Into<Action>>(
    ui: &mut Ui,
    out: &mut Outbox,
    current: f64,
    whole: bool,
    least: f64,
    commit: impl FnOnce(f64) -> A,
) {
    let staged = out.staged_text(ui.next_auto_id()).and_then(|text| text.parse().ok());
    let mut value = staged.unwrap_or(current);
    let drag = DragValue::new(&mut value).range(least..=f64::MAX).clamp_existing_to_range(false);
    let drag = if whole {
        drag.speed(0.1).fixed_decimals(0)
    } else {
        drag.speed(0.02).custom_formatter(|value, _| format!("{value:?}"))
    };
    let response = ui.add(drag.min_size(egui::vec2(64.0, 0.0)));
    if response.changed() && value.is_finite() {
        out.stage(response.id, value.to_string(), commit(if whole { value.round() } else { value }).into());
    }
}

/// What a value may be besides what it is now.
#[derive(Clone, Copy)]
pub(super) struct Allowed<'a> {
    /// The keys to offer for a blackboard reference, if it may be one.
    pub(super) keys: Option<&'a [String]>,
    /// If set, it is a number: whether a whole one, and the least.
    pub(super) number: Option<(bool, f64)>,
}

impl Allowed<'_> {
    pub(super) const ANY_CONSTANT: Self = Self { keys: None, number: None };
}

/// Edits a value with the widget for its type, beside a menu that changes the type.
pub(super) fn value<A: Into<Action>>(
    ui: &mut Ui,
    out: &mut Outbox,
    current: &Json,
    allowed: Allowed<'_>,
    commit: impl Fn(Json) -> A,
) {
    widgets::from_right(ui, |ui| {
        let menu = widgets::icon_button(ui, icons::ICON_MORE_HORIZ, "Change the value's type");
        egui::Popup::menu(&menu).show(|ui| {
            for (name, converted) in conversions(current, allowed) {
                out.push_if(ui.button(name).clicked(), commit(converted));
            }
        });
        widgets::the_rest(ui, |ui| value_as_it_is(ui, out, current, allowed, commit));
    });
}

pub(super) fn value_as_it_is<A: Into<Action>>(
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
        (_, Json::Number(found)) => {
            let (whole, least) = allowed.number.unwrap_or((!found.is_f64(), f64::MIN));
            number(ui, out, found.as_f64().unwrap_or_default(), whole, least, |value| {
                commit(if whole { (value as i64).into() } else { value.into() })
            });
        }
        (_, Json::String(found)) => drop(text(ui, out, Lines::One, found, "", |text| commit(text.into()))),
        _ => drop(text(ui, out, Lines::One, &current.to_string(), "", |text| {
            match serde_json::from_str(&text) {
                Ok(value) => commit(value).into(),
                Err(error) => Action::Refuse(format!("{text} is no list or map: {error}")),
            }
        })),
    }
}

/// A text field with a menu of likely entries.
pub(super) fn choice_or_text<A: Into<Action>>(
    ui: &mut Ui,
    out: &mut Outbox,
    current: &str,
    choices: &[String],
    commit: impl Fn(String) -> A,
) {
    widgets::from_right(ui, |ui| {
        if !choices.is_empty() {
            egui::Popup::menu(&widgets::icon_button(ui, icons::ICON_EXPAND_MORE, "Choose")).show(|ui| {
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
