//! What is particular to compiling for a live run: values pass through doors with their own types.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use arbitree_agent::builtins::ContextMethod;
use arbitree_agent::script::{MOST_ITEMS, ScriptLanguage};
use arbitree_agent::types::{Interface as Declared, Type as DeclaredType};
use arbitree_agent::{Call, NodeIndex, SlotInfo, Text};
use arbitree_core::Slot;
use arbitree_graph::{Problem, Project, Reader};
use indexmap::IndexSet;

use super::contract::{Contract, Query};
use super::layout::Layouts;
use super::ty::{Fields, Ty};
use super::values::{DEEPEST, Val};
use super::{Holder, Outcome, Translator, sources};
use crate::form::{Case, Expr, Op, Stmt, Type};
use crate::interface::Interface;
use crate::live::{Door, Entry, GLOBAL, Live, Sample, Shape, Source};
use crate::model::ITEMS;

/// The room of a list without a bound. A call that needs more is left to the interpreter.
const SPARE_ITEMS: usize = 64;

/// A map that has been met with more keys is a table whose keys keep changing. Translating takes time in their square.
const MOST_FIELDS_MET: usize = 64;

/// What one pass has found the calls to use.
#[derive(Default)]
pub(super) struct Uses {
    doors: IndexSet<Door<Ty>>,
    parts: IndexSet<Vec<Ty>>,
    /// `None` stands for the observation as a whole.
    observed: HashMap<(NodeIndex, Call), BTreeSet<Option<Text>>>,
    commands: HashSet<(NodeIndex, Call)>,
}

fn is_small(ty: &Ty, room: usize) -> bool {
    ty.depth() < DEEPEST && ty.size(SPARE_ITEMS) < room
}

/// A door lets no field pass that its type lacks, so none is without a type.
fn closed(mut ty: Ty) -> Ty {
    ty.change_all(&|part| part.knowledge = part.knowledge.min(Fields::Observed));
    ty
}

fn types_of(samples: &[Sample]) -> HashMap<Source, Ty> {
    let mut types = HashMap::<Source, Ty>::new();
    for (source, value) in samples {
        let ty = match (source, value) {
            (_, None) => Case::Unit.into(),
            (Source::Observed(_), Some(value)) => Ty::of_field(value),
            (_, Some(value)) => Ty::of_value(value),
        };
        let known = types.entry(source.clone()).or_default();
        *known = Some(known.join(&ty))
            .filter(|both| is_small(both, MOST_ITEMS) && both.width() <= MOST_FIELDS_MET)
            .unwrap_or_else(|| known.clone());
    }
    types
}

/// The declared fields and those that have been met, as far as they have room. It says whether all have.
fn observation_of(declared: &DeclaredType, met: &HashMap<Source, Ty>) -> (Ty, bool) {
    let mut fields = BTreeMap::<Text, Ty>::new();
    if let DeclaredType::Record(record) = declared {
        fields.extend(
            record
                .fields
                .iter()
                .filter_map(|field| Some((field.name.clone(), closed(Ty::of_observed(&field.holds)?)))),
        );
    }
    for (source, ty) in met.iter().collect::<Vec<_>>() {
        if let Source::Observed(name) = source {
            let known = fields.entry(name.clone()).or_default();
            *known = known.join(ty);
        }
    }
    let (mut by_size, mut room) = (Vec::from_iter(fields), MOST_ITEMS);
    let count = by_size.len();
    by_size.sort_by_key(|(_, ty)| ty.size(SPARE_ITEMS));
    by_size.retain(|(_, ty)| is_small(ty, room).then(|| room -= ty.size(SPARE_ITEMS)).is_some());
    let (has_all, mut observation) = (by_size.len() == count, Ty::record(by_size));
    observation.knowledge = Fields::Observed;
    (observation, has_all)
}

pub(crate) fn compile_live(
    project: &Project,
    interface: &mut Interface,
    language: &dyn ScriptLanguage,
    reader: &mut Reader<'_>,
    declared: &Declared,
    claims: &[String],
    samples: &[Sample],
) -> Result<Live, Box<Problem>> {
    let groups = interface.instances_by_leaf();
    interface.name_keys();
    let (mut contract, met) = (Contract::new(declared.clone(), project), types_of(samples));
    // Whether the observation is plain data is checked in each call that uses it as a whole.
    let (observation, has_all) = observation_of(&declared.observation, &met);
    (contract.observation, contract.is_plain) = (Some(observation), has_all);
    contract.queries.iter_mut().for_each(|query| query.result = closed(query.result.clone()));
    let mut leaves = sources::read(interface, &groups, &contract.declared, language, reader);
    let claims = Vec::from_iter(claims.iter().map(|body| sources::claim(body, language, reader)));
    let mut translator =
        Translator { samples: Some(met), ..Translator::new(interface, &contract, SPARE_ITEMS) };
    let refusals = translator.settle(project, &mut leaves, &claims)?;
    Ok(translator.into_live(refusals))
}

impl Translator<'_> {
    pub(super) fn is_live(&self) -> bool {
        self.samples.is_some()
    }

    pub(super) fn met(&self, source: &Source) -> Ty {
        self.samples.as_ref().and_then(|samples| samples.get(source)).cloned().unwrap_or_default()
    }

    /// The entry that is being written.
    fn entry_key(&self) -> (NodeIndex, Call) {
        (
            self.frame.claim.map_or(self.frame.node, |claim| {
                (self.interface.compiled().nodes.len() + claim) as NodeIndex
            }),
            self.frame.call,
        )
    }

    pub(super) fn note_observed(&mut self, field: Option<&Text>) {
        self.pass.live.observed.entry(self.entry_key()).or_default().insert(field.cloned());
    }

    pub(super) fn note_command_read(&mut self) {
        self.pass.live.commands.insert(self.entry_key());
    }

    fn door(&mut self, door: Door<Ty>, result: Type, operands: Vec<Val>) -> Expr {
        self.frame.is_ordered = true;
        Op::Door(self.pass.live.doors.insert_full(door).0).of(result, operands.into_iter().map(|it| it.expr))
    }

    pub(super) fn pass_through(&mut self, door: Door<Ty>, operands: Vec<Val>) -> Val {
        let call = self.door(door, Type::Unit, operands);
        self.push(Stmt::Do(call));
        Val::unit()
    }

    pub(super) fn fetch(&mut self, door: Door<Ty>, ty: Ty, operands: Vec<Val>) -> Val {
        let holds = self.pass.layouts.of(&ty);
        let expr = self.door(door, holds, operands);
        self.copied("value", Val { ty, expr })
    }

    fn name_of(&self, slot: Slot) -> Outcome<Text> {
        let name = self.interface.compiled().slots[slot as usize].name.clone();
        name.map_or_else(|| self.refuse("it uses a key without a name", "pass the value as a parameter"), Ok)
    }

    pub(super) fn read_live_key(&mut self, slot: Slot, ty: Ty) -> Outcome<Val> {
        let SlotInfo { name, first, .. } = self.interface.compiled().slots[slot as usize].clone();
        match name {
            Some(name) => Ok(self.fetch(Door::Read(name, ty.clone()), ty, Vec::new())),
            // Nothing can write it.
            None => self.constant(&first),
        }
    }

    pub(super) fn write_live_key(&mut self, slot: Slot, value: Val) -> Outcome<Val> {
        self.frame.changes_graph = true;
        Ok(self.pass_through(Door::Write(self.name_of(slot)?, value.ty.clone()), vec![value]))
    }

    pub(super) fn send(&mut self, door: fn(Ty) -> Door<Ty>, command: Val) -> Outcome<Val> {
        let command = self.lasting(command)?;
        let ty = command.ty.clone().constant_if(false);
        self.grow(Holder::Commands, &ty)?;
        self.frame.changes_graph = true;
        Ok(self.pass_through(door(ty), vec![command]))
    }

    /// A call of `event`, `events` or `raise`.
    pub(super) fn use_event(&mut self, method: ContextMethod, mut arguments: Vec<Val>) -> Outcome<Val> {
        if !self.is_live() {
            return self.refuse(
                "it reads or raises an event",
                "take the event in a transition or a `wait_for_event`",
            );
        }
        let name = arguments.remove(0);
        let Some(name) = name.ty.only_text().filter(|_| !name.expr.has_effects()).cloned() else {
            return self.refuse("the name of an event is not known before the run", "write it as a string");
        };
        if matches!(method, ContextMethod::Raise | ContextMethod::RaiseWithData) {
            let data = self.lasting(arguments.pop().unwrap_or_else(Val::unit))?;
            self.frame.changes_graph = true;
            return Ok(self.pass_through(Door::Raise(name, data.ty.clone().constant_if(false)), vec![data]));
        }
        let declared = self.contract.declared.events.iter().find(|event| event.name == name);
        let data = match declared.map(|event| &event.holds) {
            Some(DeclaredType::Unit) | None => Case::Bool.into(),
            Some(holds) => Ty::of_observed(holds).map(closed).unwrap_or_else(|| Case::Bool.into()),
        };
        let reads_all = method == ContextMethod::Events;
        let ty = if reads_all { Ty::list(data, ITEMS, false) } else { data.or(Case::Unit) };
        let ty = ty.join(&self.met(&Source::Event { name: name.clone(), reads_all }));
        Ok(self.fetch(Door::Event { name, reads_all, data: ty.clone() }, ty, Vec::new()))
    }

    pub(super) fn ask_live(&mut self, query: &Query, arguments: Vec<Val>) -> Outcome<Val> {
        let arguments =
            arguments.into_iter().map(|argument| self.lasting(argument)).collect::<Outcome<Vec<_>>>()?;
        let types = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let door = Door::Query { name: query.name.clone(), arguments: types, result: query.result.clone() };
        Ok(self.fetch(door, query.result.clone(), arguments))
    }

    /// `None` unless a [`GLOBAL`] query stands for the function.
    pub(super) fn call_global(&mut self, name: &str, arguments: usize) -> Option<Outcome<Val>> {
        let mut queries = self.contract.queries.iter().filter(|_| self.is_live());
        let query = queries.find(|query| query.name.strip_prefix(GLOBAL) == Some(name))?;
        Some(if arguments > 0 || query.result.has(Case::Unit) {
            self.fail()
        } else {
            self.ask_live(query, Vec::new())
        })
    }

    /// Its parts are known only to a note or a reason that takes it at once.
    pub(super) fn message(&mut self, parts: Vec<Val>) -> Val {
        let parts = Vec::from_iter(parts.into_iter().map(|part| self.copied("part", part)));
        parts.iter().for_each(|part| self.print(part.clone()));
        let types = self.pass.live.parts.insert_full(parts.iter().map(|part| part.ty.clone()).collect()).0;
        Val::new(Case::Message, Op::Parts(types).of(Type::Nothing, parts.into_iter().map(|part| part.expr)))
    }

    pub(super) fn remark(&mut self, door: fn(Option<Vec<Ty>>) -> Door<Ty>, text: Val) -> Outcome<Val> {
        let parts = match text.expr {
            Expr::Op(Op::Parts(types), _, parts) => self.pass.live.parts[types]
                .iter()
                .cloned()
                .zip(parts)
                .map(|(ty, expr)| Val { ty, expr })
                .collect(),
            _ => vec![text],
        };
        if parts.iter().any(|part| part.ty.has(Case::Message)) {
            parts.into_iter().for_each(|part| self.discard(part));
            return Ok(self.pass_through(door(None), Vec::new()));
        }
        Ok(self.pass_through(door(Some(parts.iter().map(|part| part.ty.clone()).collect())), parts))
    }

    fn into_live(mut self, refusals: Vec<Problem>) -> Live {
        let (commands, fields) = (self.type_of_commands(), std::mem::take(&mut self.pass.first_params));
        let (nodes, list) =
            (self.interface.compiled().nodes.len() as NodeIndex, self.type_of_claims_commands());
        let (pass, observation) = (&mut self.pass, self.contract.observation.clone().unwrap_or_default());
        let params = (!fields.is_empty()).then(|| {
            pass.layouts.params(fields.iter().map(|(name, value)| (name.clone(), value.expr.holds())))
        });
        let mut shapes = Shapes { layouts: &mut pass.layouts, known: HashMap::new() };
        let entry = |((node, call), function): ((NodeIndex, Call), usize)| {
            let observed = pass.live.observed.remove(&(node, call)).unwrap_or_default();
            let is_whole = observed.contains(&None);
            // A claim has the root's `this`.
            let owner = if node < nodes { node } else { 0 };
            let memory = pass.memories.get(&owner).zip(self.types.get(&Holder::This(owner)));
            let has_command = pass.live.commands.contains(&(node, call));
            let entry = Entry {
                function,
                observed: if is_whole {
                    observation.fields.keys().cloned().collect()
                } else {
                    observed.into_iter().flatten().collect()
                },
                is_whole,
                memory: memory.map(|((name, _), ty)| (name.clone(), shapes.of(ty))),
                command: has_command.then(|| shapes.of(if node < nodes { &commands } else { &list })),
            };
            ((node, call as usize), entry)
        };
        let of_claims = (nodes..)
            .zip(&pass.claims)
            .filter_map(|(node, claim)| Some(((node, Call::Verify), claim.as_ref().ok()?.function)));
        let mut all =
            Vec::from_iter(pass.entries.iter().map(|(key, function)| (*key, *function)).chain(of_claims));
        all.sort_by_key(|((node, call), _)| (*node, *call as usize));
        Live {
            entries: all.into_iter().map(entry).collect(),
            doors: pass.live.doors.iter().map(|door| shapes.of_door(door)).collect(),
            world: shapes.of(&observation),
            functions: std::mem::take(&mut pass.functions),
            constants: pass.constants.drain(..).collect(),
            params: params.map(|holds| Op::Record.of(holds, fields.into_iter().map(|(_, value)| value.expr))),
            refusals,
            claims: pass.claims.drain(..).map(Result::err).collect(),
        }
    }
}

struct Shapes<'a> {
    layouts: &'a mut Layouts,
    known: HashMap<Ty, Arc<Shape>>,
}

impl Shapes<'_> {
    fn of(&mut self, ty: &Ty) -> Arc<Shape> {
        if let Some(known) = self.known.get(ty) {
            return known.clone();
        }
        let shape = Arc::new(Shape {
            holds: self.layouts.of(ty),
            cases: ty.cases(),
            choices: ty.choices.iter().cloned().collect(),
            fields: ty.fields.iter().map(|(name, part)| (name.clone(), self.of(part))).collect(),
            is_loose: ty.knowledge > Fields::Known,
            item: ty.has(Case::List).then(|| self.of(&ty.item())),
        });
        self.known.insert(ty.clone(), shape.clone());
        shape
    }

    fn of_each(&mut self, types: &[Ty]) -> Vec<Arc<Shape>> {
        types.iter().map(|ty| self.of(ty)).collect()
    }

    fn of_door(&mut self, door: &Door<Ty>) -> Door<Arc<Shape>> {
        match door {
            Door::Read(key, ty) => Door::Read(key.clone(), self.of(ty)),
            Door::Write(key, ty) => Door::Write(key.clone(), self.of(ty)),
            Door::Emit(ty) => Door::Emit(self.of(ty)),
            Door::Answer(ty) => Door::Answer(self.of(ty)),
            Door::Query { name, arguments, result } => Door::Query {
                name: name.clone(),
                arguments: self.of_each(arguments),
                result: self.of(result),
            },
            Door::Note(parts) => Door::Note(parts.as_ref().map(|parts| self.of_each(parts))),
            Door::Reason(parts) => Door::Reason(parts.as_ref().map(|parts| self.of_each(parts))),
            Door::Status(name, ty) => Door::Status(name.clone(), self.of(ty)),
            Door::Event { name, reads_all, data } => {
                Door::Event { name: name.clone(), reads_all: *reads_all, data: self.of(data) }
            }
            Door::Raise(name, ty) => Door::Raise(name.clone(), self.of(ty)),
            Door::Print => Door::Print,
        }
    }
}
