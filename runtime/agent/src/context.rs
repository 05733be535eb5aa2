//! What a leaf can see and do: `ctx`.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;
use core::sync::atomic::{AtomicBool, Ordering};

use arbitree_core::{Call, Effects, Full, Moment, NodeIndex, Slot, random};

use crate::agent::Timeout;
use crate::answers::{Effect, Noted};
use crate::compiled::{Compiled, Instance, Param};
use crate::error::{ErrorKind, LeafError};
use crate::events::Mail;
use crate::leaf::LeafResult;
use crate::memories::Memories;
use crate::observation::Observation;
use crate::results::ResultLog;
use crate::stored::Stored;
use crate::trace::{Entry, Step};
use crate::types::{ExtraFields, Type};
use crate::value::{Text, Value};

/// How many keys leaves may add to those that the graph names.
const MOST_NEW_KEYS: usize = 10_000;
const MOST_COMMANDS: usize = 100_000;
/// The keys and values of one agent's blackboard together.
const MOST_BOARD_BYTES: usize = 64 << 20;
/// All that one agent writes and emits in a tick, since it is kept until the tick ends.
const MOST_TICK_BYTES: usize = 256 << 20;
/// Notes, prints and writes stop being traced in a tick whose trace has grown by this much.
const MOST_REMARKS: u32 = 10_000;
const LONGEST_REMARK: usize = 2_000;

/// How a script should treat the wall-clock backstop in this call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deadline {
    Applies,
    /// The tick is being repeated, and the call was in time at first.
    WasMet,
    /// The tick is being repeated, and the call must time out again.
    WasMissed,
}

/// A flag that is raised through a shared reference.
#[derive(Default)]
pub(crate) struct Latch(AtomicBool);

impl Latch {
    pub(crate) fn get(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Clone for Latch {
    fn clone(&self) -> Self {
        Self(self.get().into())
    }
}

/// Keys that leaves have made up.
#[derive(Clone, Default)]
pub(crate) struct NewKeys {
    by_scope: BTreeMap<usize, BTreeMap<Text, Slot>>,
    /// Behind their scope's prefix, in the order of their slots, which follow the graph's own.
    names: Vec<Text>,
}

/// A leaf's access to its agent, for the length of one call.
#[derive(Clone)]
pub struct Context {
    pub(crate) compiled: Arc<Compiled>,
    pub(crate) effects: Effects<Value, Stored>,
    /// At least the size of the blackboard. It is only counted anew when this passes the limit.
    pub(crate) board_bytes: usize,
    pub(crate) tick_bytes: usize,
    pub(crate) results: Option<Box<ResultLog>>,
    pub(crate) memories: Memories,
    pub(crate) mail: Option<Box<Mail>>,
    pub(crate) new_keys: Option<Arc<NewKeys>>,
    pub(crate) world: Option<Arc<dyn Observation>>,
    /// Tells this tick's observation from all others on this thread, or is 0 until that is asked.
    pub(crate) view: u64,
    pub(crate) agent: usize,
    pub(crate) moment: Moment,
    pub(crate) time: f64,
    pub(crate) has_read_time: Latch,
    pub(crate) node: NodeIndex,
    pub(crate) call: Option<Call>,
    pub(crate) draws: u32,
    pub(crate) child_to_halt: Option<usize>,
    /// Of the last call that failed, until the tracer takes it.
    pub(crate) error: Option<LeafError>,
    /// Of the last rejection, until a trace takes it or the tick ends.
    pub(crate) reason: Cow<'static, str>,
    /// Calls in this tick, less the kinds that tracing may add.
    pub(crate) calls: u32,
    /// Set while a tick is repeated.
    pub(crate) timeouts: Option<Vec<Timeout>>,
    pub(crate) tracing: bool,
    pub(crate) remarks: u32,
    pub(crate) trace: Vec<Entry>,
    #[cfg(feature = "std")]
    pub(crate) inspecting: Option<Box<crate::inspection::Inspecting>>,
    pub(crate) noted: Option<Box<Noted>>,
    /// The indices of the given answers that native leaves have used in this tick.
    pub(crate) answers_used: Vec<usize>,
    #[cfg(feature = "std")]
    pub(crate) decided: Option<crate::judging::Decided>,
}

impl Default for Context {
    fn default() -> Self {
        Self::of(Arc::default())
    }
}

impl Context {
    pub(crate) fn of(compiled: Arc<Compiled>) -> Self {
        Self {
            compiled,
            effects: Effects::default(),
            board_bytes: 0,
            tick_bytes: 0,
            results: None,
            memories: Memories::default(),
            new_keys: None,
            mail: None,
            world: None,
            view: 0,
            agent: 0,
            moment: Moment::default(),
            time: 0.0,
            has_read_time: Latch::default(),
            node: 0,
            call: None,
            draws: 0,
            child_to_halt: None,
            error: None,
            reason: Cow::Borrowed(""),
            calls: 0,
            timeouts: None,
            tracing: false,
            remarks: 0,
            trace: Vec::new(),
            #[cfg(feature = "std")]
            inspecting: None,
            noted: None,
            answers_used: Vec::new(),
            #[cfg(feature = "std")]
            decided: None,
        }
    }

    pub(crate) fn instance(&self) -> &Instance {
        &self.compiled.instances[self.node as usize]
    }

    /// The node's id.
    pub fn node(&self) -> &Text {
        &self.instance().id
    }

    /// How many children the node has.
    pub fn children(&self) -> usize {
        self.compiled.program().children(self.node).count()
    }

    /// The agent's number, from 0.
    pub fn agent(&self) -> usize {
        self.agent
    }

    pub fn tick(&self) -> u64 {
        self.moment.tick
    }

    /// The world's time in seconds.
    pub fn time(&self) -> f64 {
        self.has_read_time.0.store(true, Ordering::Relaxed);
        self.time
    }

    /// The observation, whatever its type. See also [`world`](Self::world).
    #[inline]
    pub fn observation(&self) -> Option<&Arc<dyn Observation>> {
        self.world.as_ref()
    }

    /// The observation as the type that the world gave it.
    pub fn world<T: Observation>(&self) -> LeafResult<&T> {
        let world = self.world.as_deref().and_then(|world| {
            (world as &dyn Any).downcast_ref().or_else(|| (world.plain()? as &dyn Any).downcast_ref())
        });
        world
            .ok_or_else(|| LeafError::new(format!("the observation is no `{}`", core::any::type_name::<T>())))
    }

    /// All parameters as a map, with blackboard references read now.
    pub fn params(&self) -> Value {
        self.evaluate(&self.instance().params)
    }

    /// One of [`params`](Self::params).
    pub fn param(&self, name: &str) -> Option<Value> {
        match &self.instance().params {
            Param::Map(entries) => {
                entries.iter().find(|(key, _)| &**key == name).map(|(_, param)| self.evaluate(param))
            }
            Param::Fixed(params) => params.get(name).cloned(),
            Param::Board(_) | Param::List(_) => None,
        }
    }

    fn evaluate(&self, param: &Param) -> Value {
        match param {
            Param::Fixed(value) => value.clone(),
            Param::Board(slot) => self.value(*slot).clone(),
            Param::List(items) => Value::list(items.iter().map(|item| self.evaluate(item))),
            Param::Map(entries) => {
                Value::map(entries.iter().map(|(key, item)| (key.clone(), self.evaluate(item))))
            }
        }
    }

    /// The node's own state: `this` in a script. It starts as [`Value::Unit`].
    #[inline]
    pub fn memory(&self) -> &Value {
        self.memories.get(self.node)
    }

    /// Replaces [`memory`](Self::memory). In a question, such as `applicable`, it is an error.
    pub fn remember(&mut self, memory: Value) -> LeafResult<()> {
        self.may_change("`this`")?;
        if self.tracing && *self.memory() != memory && self.has_room_for_remark() {
            self.record(self.node, Step::Remembered(memory.clone()));
        }
        self.note_effect(|_| Effect::Remember(memory.clone()));
        self.memories.set(self.node, memory);
        Ok(())
    }

    /// A blackboard value; [`Value::Unit`] if the key was never set.
    pub fn get(&self, key: &str) -> &Value {
        self.slot(self.instance().scope, key).map_or(&Value::Unit, |slot| self.value(slot))
    }

    /// Writes to the blackboard. It is undone if the option loses; in a question it is an error.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> LeafResult<()> {
        self.set_in(None, self.instance().scope, key, value.into())
    }

    /// Writes a key, by its slot if the graph names it.
    #[doc(hidden)]
    pub fn set_in(&mut self, slot: Option<Slot>, scope: usize, key: &str, value: Value) -> LeafResult<()> {
        self.may_change("the blackboard")?;
        let value = Stored::from(value);
        self.spend_tick_bytes(value.bytes())?;
        let slot = self.write_slot(slot.map_or_else(|| self.slot(scope, key), Ok), key, value)?;
        self.note_effect(|ctx| Effect::Set { key: ctx.slot_name(slot), value: ctx.value(slot).clone() });
        if self.has_room_for_remark() {
            let (key, value) = (self.slot_name(slot), self.value(slot).clone());
            let lasting = matches!(self.call, Some(Call::Halt | Call::LoseControl));
            self.record(self.node, Step::Wrote { key, value, lasting });
        }
        Ok(())
    }

    /// Adds a command to this tick's. It is an error in a question, and for a command that is not finite or does not
    /// fit the graph's interface.
    pub fn emit(&mut self, command: impl Into<Value>) -> LeafResult<()> {
        self.may_change("the commands")?;
        let command = command.into();
        self.admit(&command)?;
        self.note_effect(|_| Effect::Emit(command.clone()));
        self.effects.commands.emit_held(&mut Some(command));
        Ok(())
    }

    /// Counts a command against the limits of a tick, and refuses one that no world should get.
    #[inline(always)]
    pub(crate) fn admit(&mut self, command: &Value) -> LeafResult<()> {
        if matches!(command, Value::Text(_) | Value::List(_) | Value::Map(_)) {
            self.spend_tick_bytes(command.bytes())?;
        }
        if self.emitted() >= MOST_COMMANDS {
            return Err(over_budget("too many commands in one tick"));
        }
        if matches!(command, Value::Int(_) | Value::Text(_)) && matches!(self.compiled.command, Type::Any) {
            return Ok(());
        }
        self.check_command(command)
    }

    fn check_command(&self, command: &Value) -> LeafResult<()> {
        if !command.is_finite() {
            let message = format!("a command holds a NaN or an infinity: {}", command.brief(80));
            return Err(LeafError::new(message).of_kind(ErrorKind::NotFinite));
        }
        self.compiled.command.mismatch(command, ExtraFields::Refused).map_or(Ok(()), |wrong| {
            Err(LeafError::new(format!("`command{}` {}", wrong.path, wrong.cause)).of_kind(ErrorKind::Misfit))
        })
    }

    /// A number in `0.0..1.0` that depends only on the seed, agent, node, function, tick and the
    /// number of draws before it in this call.
    pub fn random(&mut self) -> f64 {
        self.draws += 1;
        let stream = self.compiled.nodes[self.node as usize].stream;
        random::draw(self.moment, stream, self.call.unwrap_or(Call::Rule), self.draws - 1)
    }

    /// Explains this call's result in the debugger.
    pub fn note(&mut self, text: &str) {
        self.note_effect(|_| Effect::Note(shortened(text)));
        self.keep_note(text);
        self.trace_note(text);
    }

    #[doc(hidden)]
    pub fn keep_note(&mut self, text: &str) {
        // Tracing adds calls of `applicable`, and must not change what a run reports.
        if let Some(results) = self.results.as_mut().filter(|_| self.call != Some(Call::Applicable)) {
            results.add_note(self.node, self.moment.tick, text);
        }
    }

    #[doc(hidden)]
    pub fn trace_note(&mut self, text: &str) {
        if self.has_room_for_remark() {
            self.record(self.node, Step::Note(shortened(text)));
        }
    }

    /// Adds a line to the debugger's log.
    pub fn print(&mut self, text: &str) {
        if self.has_room_for_remark() {
            self.record(self.node, Step::Print(shortened(text)));
        }
    }

    pub(crate) fn this_call(&self) -> Timeout {
        let call = self.call.unwrap_or(Call::Rule);
        let index = if matches!(call, Call::Applicable | Call::Check) { 0 } else { self.calls };
        Timeout { node: self.node, call, index }
    }

    pub(crate) fn may_change(&self, what: &str) -> LeafResult<()> {
        match self.call {
            Some(call) if call.is_question() => {
                Err(LeafError::new(format!("`{}` is a question, and cannot change {what}", call.name())))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn slot<'k>(&self, scope: usize, key: &'k str) -> Result<Slot, (usize, &'k str)> {
        self.compiled.resolve(scope, key).or_else(|(owner, key)| {
            self.new_keys().by_scope.get(&owner).and_then(|keys| keys.get(key)).copied().ok_or((owner, key))
        })
    }

    fn new_keys(&self) -> &NewKeys {
        static NONE: NewKeys = NewKeys { by_scope: BTreeMap::new(), names: Vec::new() };
        self.new_keys.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn value(&self, slot: Slot) -> &Value {
        &self.effects.board.get(slot).value
    }

    pub(crate) fn spend_tick_bytes(&mut self, bytes: usize) -> LeafResult<()> {
        if self.tick_bytes + bytes > MOST_TICK_BYTES {
            return Err(over_budget("the writes and commands of this tick are past the limit of 256 MiB"));
        }
        self.tick_bytes += bytes;
        Ok(())
    }

    /// Refuses `bytes` more, in place of what `slot` holds, if the blackboard would pass its limit.
    fn reserve_board_bytes(&mut self, slot: Option<Slot>, bytes: usize) -> LeafResult<()> {
        let bytes_in = |slot: Slot| self.effects.board.get(slot).bytes();
        let mut total = self.board_bytes;
        if total + bytes > MOST_BOARD_BYTES {
            let declared: usize = (0..self.compiled.slots.len() as Slot).map(bytes_in).sum();
            let added: usize = self
                .new_keys()
                .by_scope
                .values()
                .flatten()
                .map(|(key, &slot)| key.len() + bytes_in(slot))
                .sum();
            let replaced = slot.map_or(0, bytes_in);
            total = declared + added;
            if bytes > replaced && total - replaced + bytes > MOST_BOARD_BYTES {
                return Err(over_budget("the blackboard would be past its limit of 64 MiB"));
            }
        }
        self.board_bytes = total + bytes;
        Ok(())
    }

    pub(crate) fn write(&mut self, scope: usize, key: &str, value: Stored) -> LeafResult<Slot> {
        self.write_slot(self.slot(scope, key), key, value)
    }

    /// `slot` is what [`Self::slot`] gives for the key.
    fn write_slot(
        &mut self,
        slot: Result<Slot, (usize, &str)>,
        key: &str,
        mut value: Stored,
    ) -> LeafResult<Slot> {
        self.reserve_board_bytes(slot.ok(), value.bytes() + if slot.is_ok() { 0 } else { key.len() })?;
        let slot = slot.or_else(|(owner, key)| self.add_key(owner, key))?;
        if let Some(info) = self.compiled.slots.get(slot as usize) {
            info.fit(key, &mut value.value)?;
        }
        let writes = self.effects.board.get(slot).writes.wrapping_add(1);
        let written = self.effects.board.set(slot, value.with_writes(writes));
        written.map(|()| slot).map_err(|Full| over_budget("too many blackboard writes in one tick"))
    }

    fn add_key(&mut self, scope: usize, key: &str) -> LeafResult<Slot> {
        let slot = self.add_slot(format!("{}{key}", self.compiled.scopes[scope].prefix).into())?;
        Arc::make_mut(self.new_keys.get_or_insert_default())
            .by_scope
            .entry(scope)
            .or_default()
            .insert(key.into(), slot);
        Ok(slot)
    }

    pub(crate) fn add_slot(&mut self, name: Text) -> LeafResult<Slot> {
        let full = || {
            over_budget("too many keys on the blackboard: the limit is 10,000 that the graph does not name")
        };
        if self.new_keys().names.len() >= MOST_NEW_KEYS {
            return Err(full());
        }
        let slot = self.effects.board.declare(Value::Unit.into()).map_err(|_| full())?;
        Arc::make_mut(self.new_keys.get_or_insert_default()).names.push(name);
        Ok(slot)
    }

    /// Every slot that has a key, with that key behind its scope's prefix.
    pub(crate) fn named_slots(&self) -> impl Iterator<Item = (Text, Slot)> {
        let compiled =
            self.compiled.slots.iter().zip(0..).filter_map(|(info, slot)| Some((info.name.clone()?, slot)));
        let new = self.new_keys().by_scope.values().flat_map(BTreeMap::values);
        compiled.chain(new.map(|&slot| (self.slot_name(slot), slot)))
    }

    pub(crate) fn slot_name(&self, slot: Slot) -> Text {
        match self.compiled.slots.get(slot as usize) {
            Some(info) => info.name.clone(),
            None => self.new_keys().names.get(slot as usize - self.compiled.slots.len()).cloned(),
        }
        .unwrap_or_default()
    }

    pub(crate) fn has_room_for_remark(&mut self) -> bool {
        self.remarks += u32::from(self.tracing && self.remarks < MOST_REMARKS);
        self.tracing && self.remarks < MOST_REMARKS
    }

    #[inline]
    pub(crate) fn record(&mut self, node: NodeIndex, step: Step) {
        self.trace.push(Entry { node, step });
    }
}

impl Context {
    /// The node's id behind those of the subtrees that it is in.
    pub fn key(&self) -> &Text {
        self.compiled.key(self.node)
    }

    /// How many commands this tick has so far.
    #[inline]
    pub fn emitted(&self) -> usize {
        self.effects.commands.as_slice().len()
    }

    #[inline]
    pub fn deadline(&self) -> Deadline {
        match &self.timeouts {
            None => Deadline::Applies,
            Some(timeouts) if timeouts.contains(&self.this_call()) => Deadline::WasMissed,
            Some(_) => Deadline::WasMet,
        }
    }

    /// Runs `call`, and takes back its commands and writes if it misses the deadline: how far it
    /// got by then is a matter of chance.
    #[inline(always)]
    pub fn undoing_timeouts<T>(&mut self, call: impl FnOnce(&mut Self) -> LeafResult<T>) -> LeafResult<T> {
        let (commands, writes) = (self.effects.commands.mark(), self.effects.board.mark());
        let result = call(self);
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Deadline) {
            self.effects.commands.drop_since(commands);
            self.effects.board.undo(writes);
        }
        result
    }
}

#[cold]
fn over_budget(message: &str) -> LeafError {
    LeafError::new(message).of_kind(ErrorKind::OverBudget)
}

fn shortened(text: &str) -> Text {
    match text.char_indices().nth(LONGEST_REMARK) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
