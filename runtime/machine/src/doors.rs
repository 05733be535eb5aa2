//! What a call reads from its agent, and does to it.

use arbitree_agent::{Context, NodeIndex, Status, Text, Value};
use arbitree_ir::live::Source;

use crate::program::{Entry, LAST_BIT, Program, Slot, bit_of};
use crate::running::Machine;

/// A key of the blackboard, looked up once.
pub(crate) struct Key {
    /// As the blackboard lists it.
    pub(crate) listed: Text,
    pub(crate) scope: usize,
    pub(crate) name: Text,
    pub(crate) slot: Option<u32>,
}

/// As the intermediate form's, with the registers of its values.
pub(crate) enum Door {
    Read(Key, Slot),
    Write(Key, Slot),
    Emit(Slot),
    Answer(Slot),
    Query { name: Text, arguments: Vec<Slot>, result: Slot },
    Note(Option<Vec<Slot>>),
    Reason(Option<Vec<Slot>>),
    Status(Vec<NodeIndex>, Slot),
    Event { name: Text, reads_all: bool, data: Slot },
    Raise(Text, Slot),
    Print,
}

impl Machine {
    fn value(&self, slot: &Slot) -> Option<Value> {
        slot.codec.value(slot.at, &self.memory)
    }

    /// Keeps a value that does not fit, for the next translation to learn from.
    #[inline(always)]
    pub(crate) fn load(&mut self, slot: &Slot, value: &Value, source: impl FnOnce() -> Source) -> Option<()> {
        let loaded = slot.codec.load(value, slot.at, &mut self.memory);
        if loaded.is_none() {
            self.misfit = Some((source(), Some(value.clone())));
        }
        loaded
    }

    /// Each field is loaded once in a tick, by the first call that reads it.
    #[inline(always)]
    pub(crate) fn observe(
        &mut self,
        program: &Program,
        entry: &Entry,
        ctx: &Context,
        view: u64,
    ) -> Option<()> {
        let is_loaded = self.view == view && entry.observed_bits & !self.loaded_bits == 0;
        if is_loaded { Some(()) } else { self.load_observed(program, entry, ctx, view) }
    }

    #[inline(never)]
    fn load_observed(&mut self, program: &Program, entry: &Entry, ctx: &Context, view: u64) -> Option<()> {
        if self.view != view {
            if ctx.compiled().is_calibrated {
                return None;
            }
            (self.view, self.loaded_bits) = (view, 0);
            self.memory.texts.truncate(program.texts.len());
        }
        for &field in &entry.observed {
            if self.loaded[field] != view {
                self.load_field(&program.observed[field], ctx)?;
                self.loaded[field] = view;
                self.loaded_bits |= bit_of(field) & !LAST_BIT;
            }
        }
        if entry.is_whole { self.check_whole(program, ctx) } else { Some(()) }
    }

    fn load_field(&mut self, (name, slot): &(Text, Slot), ctx: &Context) -> Option<()> {
        let observation = ctx.observation()?;
        let value = if observation.is_plain() {
            // A map may lack a field, but reading one of any other value is an error.
            observation.field(name).map(Some).or_else(|| observation.plain()?.as_map().map(|_| None))?
        } else if ctx.notes_answers() {
            // The interpreter notes such fields for a recording.
            return None;
        } else {
            Some(observation.field(name)?)
        };
        let loaded = slot.codec.load_field(value.as_ref(), true, slot.at, &mut self.memory);
        if loaded.is_none() {
            self.misfit = Some((Source::Observed(name.clone()), value));
        }
        loaded
    }

    #[cold]
    fn check_whole(&mut self, program: &Program, ctx: &Context) -> Option<()> {
        let is_known = |name: &Text| program.observed.binary_search_by(|(own, _)| own.cmp(name)).is_ok();
        let further = ctx.observation()?.plain()?.as_map()?.iter().find(|(name, _)| !is_known(name));
        self.misfit = further.map(|(name, value)| (Source::Observed(name.clone()), Some(value.clone())));
        further.is_none().then_some(())
    }

    /// `None` unless each part is one that the language puts into a string without a function of the script's.
    fn text(&self, parts: &Option<Vec<Slot>>, program: &Program) -> Option<String> {
        let mut text = String::new();
        for part in parts.as_ref()? {
            match self.value(part)? {
                Value::Text(part) => text += &part,
                Value::List(_) | Value::Map(_) => return None,
                plain => text += &program.language.show(&plain),
            }
        }
        Some(text)
    }

    pub(crate) fn pass(&mut self, door: &Door, program: &Program, ctx: &mut Context) -> Option<()> {
        match door {
            Door::Read(key, slot) => self
                .load(slot, ctx.get_in(key.slot, key.scope, &key.name), || Source::Key(key.listed.clone()))?,
            Door::Write(key, slot) => ctx.set_in(key.slot, key.scope, &key.name, self.value(slot)?).ok()?,
            Door::Emit(slot) => ctx.emit(self.value(slot)?).ok()?,
            Door::Answer(slot) => self.answer = self.value(slot)?,
            Door::Query { name, arguments, result } => {
                let arguments = arguments.iter().map(|slot| self.value(slot)).collect::<Option<Vec<_>>>()?;
                let answer = ctx.observation()?.query(name, &arguments);
                ctx.note_query(name, &arguments, &answer);
                result.codec.load(&answer.ok()?, result.at, &mut self.memory)?;
            }
            Door::Note(parts) if ctx.wants_notes() => {
                let text = self.text(parts, program)?;
                ctx.trace_note(&text);
                self.notes.push(text);
            }
            Door::Reason(parts) if ctx.wants_reasons() => self.answer = self.text(parts, program)?.into(),
            Door::Status(nodes, slot) => {
                let status = ctx.status_among(nodes.iter().copied()).ok()?;
                slot.codec.load(&status.map(Status::name).into(), slot.at, &mut self.memory)?;
            }
            Door::Event { name, reads_all, data } => {
                let value = if *reads_all { Value::list(ctx.events(name)) } else { ctx.event(name) };
                self.load(data, &value, || Source::Event { name: name.clone(), reads_all: *reads_all })?;
            }
            Door::Raise(name, data) => ctx.raise(name, self.value(data)?).ok()?,
            Door::Print if ctx.is_traced() => return None,
            Door::Note(_) | Door::Reason(_) | Door::Print => {}
        }
        Some(())
    }
}
