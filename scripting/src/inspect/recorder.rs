//! What the probes of a running call report.

use std::cell::RefCell;
use std::fmt::{self, Write};
use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_agent::inspection::{LineStep, LineValue, Lines};
use rhai::{Dynamic, Engine, EvalAltResult, EvalContext, INT, Position};

use crate::error::ScriptResult;

/// The function that a probe of a value calls, and the keyword of a statement's probe.
pub(super) const VALUE: &str = "arbitree_value";
pub(super) const STEP: &str = "arbitree_step";

const MOST_STEPS: usize = 5_000;
const MOST_LOCALS: usize = 40;
const LONGEST_VALUE: usize = 48;
const LONGEST_LOCAL: usize = 160;

thread_local! {
    static RECORDER: RefCell<Recorder> = RefCell::default();
}

#[derive(Clone, Default)]
pub(super) struct Probe {
    pub(super) file: Text,
    /// Where the expression starts, and the line beside which its value is shown.
    pub(super) first_line: u32,
    pub(super) line: u32,
    /// `None` if its value is not shown beside the line.
    pub(super) label: Option<Text>,
}

/// The last time that an expression ran. Times count the reports of probes from 1, and 0 is never.
#[derive(Clone, Default)]
pub(super) struct Latest {
    pub(super) started: usize,
    pub(super) ended: usize,
    pub(super) value: String,
}

#[derive(Default)]
pub(super) struct Recorder {
    probes: Arc<[Probe]>,
    breakpoints: Vec<(Text, u32)>,
    /// The call is stopped after this many reports.
    most: usize,
    steps: usize,
    pub(super) count: usize,
    /// By the id of the expression.
    pub(super) latest: Vec<Latest>,
    pub(super) lines: Option<Lines>,
    pub(super) hit: Option<(usize, usize)>,
    pub(super) reached: Vec<usize>,
}

pub(super) fn register(engine: &mut Engine) {
    engine.register_fn(VALUE, |id: INT, value: Dynamic| -> ScriptResult<Dynamic> {
        RECORDER.with_borrow_mut(|recorder| recorder.add_value(id as usize, &value)).map(|()| value)
    });
    // This only refuses Rhai's own keywords.
    let _ = engine.register_custom_syntax([STEP, "$int$"], false, |context, inputs| {
        let id = inputs.first().and_then(|id| id.get_literal_value::<INT>()).unwrap_or_default();
        RECORDER.with_borrow_mut(|recorder| recorder.add_step(id as usize, context)).map(|()| Dynamic::UNIT)
    });
}

impl Recorder {
    pub(super) fn new(
        probes: Arc<[Probe]>,
        keeps_lines: bool,
        breakpoints: &[(Text, u32)],
        most: usize,
    ) -> Self {
        let latest = vec![Latest::default(); probes.len()];
        Self {
            probes,
            breakpoints: breakpoints.to_vec(),
            most,
            latest,
            lines: keeps_lines.then(Lines::default),
            ..Self::default()
        }
    }

    /// Takes the reports of this thread while `call` runs.
    pub(super) fn record(self, call: impl FnOnce()) -> Self {
        RECORDER.set(self);
        call();
        RECORDER.take()
    }

    fn count_report(&mut self) -> ScriptResult<()> {
        self.count += 1;
        // Nothing is recorded while the top level of an import runs, and it must not be stopped.
        if self.count > self.most && !self.probes.is_empty() {
            return Err(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into());
        }
        Ok(())
    }

    fn look_for_breakpoint(&mut self, id: usize, line: u32) {
        let found =
            self.breakpoints.iter().position(|(file, at)| *at == line && *file == self.probes[id].file);
        self.hit = self.hit.or(found.map(|breakpoint| (breakpoint, self.steps.saturating_sub(1))));
        self.reached.extend(found.filter(|found| !self.reached.contains(found)));
    }

    fn add_value(&mut self, id: usize, value: &Dynamic) -> ScriptResult<()> {
        self.count_report()?;
        let Some(latest) = self.latest.get_mut(id) else { return Ok(()) };
        latest.ended = self.count;
        write_brief(&mut latest.value, value, LONGEST_VALUE);
        let probe = &self.probes[id];
        if let Some((lines, label)) =
            self.lines.as_mut().filter(|lines| !lines.is_cut).zip(probe.label.clone())
        {
            lines.values.push(LineValue {
                file: probe.file.clone(),
                line: probe.line,
                label,
                value: latest.value.clone(),
            });
        }
        self.look_for_breakpoint(id, probe.line);
        Ok(())
    }

    fn add_step(&mut self, id: usize, context: &EvalContext<'_, '_, '_, '_, '_, '_>) -> ScriptResult<()> {
        self.count_report()?;
        let Some(latest) = self.latest.get_mut(id) else { return Ok(()) };
        (latest.started, self.steps) = (self.count, self.steps + 1);
        let probe = &self.probes[id];
        match &mut self.lines {
            Some(lines) if self.steps > MOST_STEPS => lines.is_cut = true,
            Some(lines) => lines.steps.push(LineStep {
                file: probe.file.clone(),
                line: probe.first_line,
                locals: locals(context),
                values_before: lines.values.len(),
            }),
            None => {}
        }
        self.look_for_breakpoint(id, probe.first_line);
        Ok(())
    }
}

fn locals(context: &EvalContext<'_, '_, '_, '_, '_, '_>) -> Vec<(String, String)> {
    let mut locals: Vec<(String, String)> = Vec::new();
    // The latest variable comes first, and hides earlier ones of its name.
    let variables = context.scope().iter_raw().map(|(name, _, value)| (name, value)).take(MOST_LOCALS);
    for (name, value) in variables.chain(context.this_ptr().map(|this| ("this", this))) {
        if !value.is::<crate::api::Ctx>() && locals.iter().all(|(known, _)| known != name) {
            write_brief(&mut locals.push_mut((name.into(), String::new())).1, value, LONGEST_LOCAL);
        }
    }
    locals.reverse();
    locals
}

pub(super) fn cut(mut text: String, most: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(most) {
        text.replace_range(end.., "…");
    }
    text
}

/// Replaces `text` with about `most` bytes of the value. The rest of a large one is never looked at.
fn write_brief(text: &mut String, value: &Dynamic, most: usize) {
    text.clear();
    if write_value(text, value, most).is_err() {
        text.truncate(text.floor_char_boundary(most));
        text.push('…');
    }
}

fn write_value(text: &mut String, value: &Dynamic, most: usize) -> fmt::Result {
    let separator = |index: usize| if index == 0 { "" } else { ", " };
    if let Ok(items) = value.as_array_ref() {
        text.push('[');
        for (index, item) in items.iter().enumerate() {
            text.push_str(separator(index));
            (text.len() <= most).then_some(()).ok_or(fmt::Error)?;
            write_value(text, item, most)?;
        }
        text.push(']');
    } else if let Ok(map) = value.as_map_ref() {
        text.push('{');
        for (index, (key, entry)) in map.iter().enumerate() {
            write!(text, "{}{}: ", separator(index), &key[..key.floor_char_boundary(most)])?;
            (text.len() <= most).then_some(()).ok_or(fmt::Error)?;
            write_value(text, entry, most)?;
        }
        text.push('}');
    } else if let Ok(string) = value.as_immutable_string_ref() {
        write!(text, "{:?}", &string[..string.floor_char_boundary(most)])?;
    } else if let Ok(number) = value.as_float() {
        // Every digit is kept where rounding could hide why a comparison came out as it did.
        write!(text, "{number:?}")?;
    } else if let Ok(letter) = value.as_char() {
        write!(text, "{letter:?}")?;
    } else if value.is_unit() {
        text.push_str("()");
    } else if value.is_variant() {
        text.push_str(&crate::convert::describe(value));
    } else {
        write!(text, "{value}")?;
    }
    (text.len() <= most).then_some(()).ok_or(fmt::Error)
}
