//! The intermediate form as instructions: functions and statements.

mod aliases;
mod conditions;
mod expressions;
mod operations;
mod unread;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::{Call, Compiled, NodeIndex, Text};
use arbitree_ir::live::{self, Live, Shape};
use arbitree_ir::{Expr, Function, Helper, Name, Op, Stmt, Type, Variable};
use indexmap::IndexSet;

use self::expressions::Place;
use crate::codec::Codec;
use crate::doors::Door;
use crate::layout::{Layouts, Register};
use crate::program::{Address, Entry, Instruction, LAST_BIT, Program, Slot, bit_of};

/// Each thread has a copy of them, of 32 MiB at most.
const MOST_REGISTERS: usize = 1 << 22;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Callee {
    Script(usize),
    Helper(Helper),
}

/// Where a function starts, and its registers.
#[derive(Clone, Default)]
struct Head {
    start: Address,
    link: Register,
    result: Register,
    parameters: Vec<Register>,
}

struct Lowering<'a> {
    live: &'a Live,
    compiled: &'a Compiled,
    code: Vec<Instruction>,
    /// The address of each label.
    labels: Vec<Address>,
    registers: Vec<u64>,
    is_too_large: bool,
    literals: HashMap<u64, Register>,
    texts: IndexSet<Text>,
    layouts: Layouts,
    /// By the address of their shape.
    codecs: HashMap<*const Shape, Arc<Codec>>,
    doors: Vec<Door>,
    heads: HashMap<Callee, Head>,
    /// The functions that are called, and yet to be written.
    waiting: Vec<Callee>,
    purity: HashMap<usize, bool>,
    world: Register,
    /// What a verifier, an estimator or a claim is asked about, by its type.
    commands: HashMap<Type, Register>,
    params: (Register, Type),
    constants: Vec<Register>,
    memories: HashMap<Name, Register>,
    /// Those of the function that is being written.
    head: Head,
    locals: HashMap<Variable, Register>,
    needed: HashSet<Variable>,
    written_once: HashSet<Variable>,
    /// The variables that stay where their value is, and are no copy of it.
    aliases: HashMap<Variable, Place>,
    /// For each open loop, where `continue` and `break` go.
    loops: Vec<(Address, Address)>,
}

/// `None` if it would take too many registers. `compiled` is the graph that runs, by which keys are looked up.
pub(crate) fn lower(live: Live, compiled: &Compiled, language: Arc<dyn ScriptLanguage>) -> Option<Program> {
    static PROGRAMS: AtomicU64 = AtomicU64::new(0);
    let mut lowering = Lowering {
        live: &live,
        compiled,
        // An entry's link is 0, so it goes back to this.
        code: vec![Instruction::End],
        labels: Vec::new(),
        registers: Vec::new(),
        is_too_large: false,
        literals: HashMap::new(),
        texts: IndexSet::from([Text::from("")]),
        layouts: Layouts::default(),
        codecs: HashMap::new(),
        doors: Vec::new(),
        heads: HashMap::new(),
        waiting: Vec::new(),
        purity: HashMap::new(),
        world: 0,
        commands: HashMap::new(),
        params: (0, Type::Nothing),
        constants: Vec::new(),
        memories: HashMap::new(),
        head: Head::default(),
        locals: HashMap::new(),
        needed: HashSet::new(),
        written_once: HashSet::new(),
        aliases: HashMap::new(),
        loops: Vec::new(),
    };
    let (observed, setup) = (lowering.observed(), lowering.setup());
    let calls = (0..(compiled.nodes.len() + live.claims.len()) as NodeIndex)
        .flat_map(|node| (0..Call::ALL.len()).map(move |call| (node, call)));
    let mut entries =
        Vec::from_iter(calls.map(|key| Some(Box::new(lowering.entry(live.entries.get(&key)?, &observed)))));
    while let Some(callee) = lowering.waiting.pop() {
        lowering.function(callee);
    }
    let Lowering { mut code, labels, mut registers, texts, doors, literals, is_too_large, .. } = lowering;
    let starts = entries.iter_mut().flatten().map(|entry| &mut entry.start);
    code.iter_mut()
        .flat_map(Instruction::addresses)
        .chain(starts)
        .for_each(|label| *label = labels[*label as usize]);
    join_rounds(&mut code, literals.get(&1).copied());
    // A value that takes no register may be placed at the very end.
    registers.push(0);
    (!is_too_large).then(|| Program {
        id: PROGRAMS.fetch_add(1, Ordering::Relaxed),
        code,
        registers,
        setup,
        texts: texts.into_iter().collect(),
        doors,
        observed,
        entries,
        refusals: live.refusals,
        claims: live.claims,
        language,
    })
}

impl<'a> Lowering<'a> {
    fn push(&mut self, instruction: Instruction) {
        self.code.push(instruction);
    }

    fn label(&mut self) -> Address {
        self.labels.push(0);
        self.labels.len() as Address - 1
    }

    fn place_label(&mut self, label: Address) {
        self.labels[label as usize] = self.code.len() as Address;
    }

    fn reserve(&mut self, count: u32) -> Register {
        let first = self.registers.len();
        self.is_too_large |= first + count as usize > MOST_REGISTERS;
        if !self.is_too_large {
            self.registers.resize(first + count as usize, 0);
        }
        first as Register
    }

    fn room_for(&mut self, holds: &Type) -> Register {
        let size = self.layouts.size(holds);
        self.reserve(size)
    }

    fn slot(&mut self, at: Register, shape: &Arc<Shape>) -> Slot {
        let codec = self
            .codecs
            .entry(Arc::as_ptr(shape))
            .or_insert_with(|| Codec::of(shape, &mut self.layouts, &mut self.texts).into());
        Slot { at: at as usize, codec: codec.clone() }
    }

    fn observed(&mut self) -> Vec<(Text, Slot)> {
        let world = &self.live.world;
        self.world = self.room_for(&world.holds);
        let names = HashMap::<_, _>::from_iter(
            world.holds.members().iter().map(|member| (&member.key, &member.name)),
        );
        let field = |(name, shape): &(Text, Arc<Shape>)| {
            let at = self.world + self.layouts.offset(&world.holds, names[name]);
            (name.clone(), self.slot(at, shape))
        };
        world.fields.iter().map(field).collect()
    }

    /// Writes the code that fills in the constants and the parameters.
    fn setup(&mut self) -> Address {
        let (start, live) = (self.code.len() as Address, self.live);
        for constant in &live.constants {
            let register = self.temporary(constant);
            self.constants.push(register);
        }
        if let Some(params) = &live.params {
            self.params = (self.temporary(params), params.holds());
        }
        self.push(Instruction::End);
        start
    }

    fn entry(&mut self, entry: &live::Entry, observed: &[(Text, Slot)]) -> Entry {
        let Head { start, link, result, parameters } = self.head_of(Callee::Script(entry.function));
        let memory = entry.memory.as_ref().map(|(name, shape)| {
            let at = self.memory(name, &shape.holds);
            (self.slot(at, shape), self.layouts.size(&shape.holds) as usize)
        });
        let command = entry.command.as_ref().map(|shape| {
            let at = self.command(&shape.holds);
            self.slot(at, shape)
        });
        let index_of = |name: &Text| observed.binary_search_by(|(own, _)| own.cmp(name)).ok();
        let observed = Vec::from_iter(entry.observed.iter().filter_map(index_of));
        Entry {
            start,
            link,
            result,
            parameters,
            operations: operations_of(self.source_of(Callee::Script(entry.function))).unwrap_or(0),
            observed_bits: observed
                .iter()
                .fold(if entry.is_whole { LAST_BIT } else { 0 }, |bits, &field| bits | bit_of(field)),
            observed,
            is_whole: entry.is_whole,
            is_pure: memory.is_none() && self.is_pure(entry.function),
            memory,
            command,
        }
    }

    fn memory(&mut self, name: &Name, holds: &Type) -> Register {
        let register = self.memories.get(name).copied().unwrap_or_else(|| self.room_for(holds));
        *self.memories.entry(name.clone()).or_insert(register)
    }

    fn command(&mut self, holds: &Type) -> Register {
        let register = self.commands.get(holds).copied().unwrap_or_else(|| self.room_for(holds));
        *self.commands.entry(holds.clone()).or_insert(register)
    }

    fn is_pure(&mut self, function: usize) -> bool {
        if let Some(&known) = self.purity.get(&function) {
            return known;
        }
        let (live, mut is_pure) = (self.live, true);
        arbitree_ir::visit(&live.functions[function - 1].body, &mut |expr| {
            is_pure &= match expr {
                Expr::Call(callee, ..) => self.is_pure(*callee),
                Expr::Op(Op::Door(door), ..) => matches!(
                    live.doors[*door],
                    live::Door::Read(..)
                        | live::Door::Query { .. }
                        | live::Door::Status(..)
                        | live::Door::Event { .. }
                        | live::Door::Print
                ),
                other => !matches!(other, Expr::Helper(Helper::Random, _)),
            }
        });
        *self.purity.entry(function).or_insert(is_pure)
    }

    fn source_of(&self, callee: Callee) -> &'a Function {
        match callee {
            Callee::Script(index) => &self.live.functions[index - 1],
            Callee::Helper(helper) => {
                helper.function(false).unwrap_or_else(|| unreachable!("{helper:?} has no function"))
            }
        }
    }

    fn head_of(&mut self, callee: Callee) -> Head {
        if let Some(head) = self.heads.get(&callee) {
            return head.clone();
        }
        let function = self.source_of(callee);
        let head = Head {
            start: self.label(),
            link: self.reserve(1),
            // It has a register even without a value, so that an entry's result can always be read.
            result: {
                let size = self.layouts.size(&function.result);
                self.reserve(size.max(1))
            },
            parameters: function.parameters.iter().map(|parameter| self.room_for(&parameter.holds)).collect(),
        };
        self.waiting.push(callee);
        self.heads.entry(callee).or_insert(head).clone()
    }

    fn function(&mut self, callee: Callee) {
        let function = self.source_of(callee);
        self.head = self.head_of(callee);
        self.locals = function.parameters.iter().cloned().zip(self.head.parameters.iter().copied()).collect();
        self.needed = unread::needed(&function.body);
        self.written_once = aliases::written_once(function);
        self.aliases.clear();
        self.place_label(self.head.start);
        // An entry's own count is where the machine starts counting.
        self.block(&function.body[usize::from(operations_of(function).is_some())..]);
        self.push(Instruction::Return(self.head.link));
    }

    fn block(&mut self, block: &[Stmt]) {
        for (stmt, is_stable) in block.iter().zip(aliases::stable_copies(block)) {
            match stmt {
                Stmt::Let(Expr::Local(variable), value)
                    if is_stable
                        && self.written_once.contains(variable)
                        && self.needed.contains(variable) =>
                {
                    self.alias(variable, value)
                }
                _ => self.statement(stmt),
            }
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            _ if unread::plain_write(stmt).is_some_and(|(variable, _)| !self.needed.contains(variable)) => {}
            Stmt::Let(target, value) | Stmt::Assign(target, None, value) => self.assign(target, value),
            Stmt::Assign(target, Some(operator), value) => {
                self.assign(target, &Expr::Binary(*operator, target.clone().into(), value.clone().into()))
            }
            Stmt::Do(expr) if expr.has_effects() => {
                self.temporary(expr);
            }
            Stmt::If(condition, then, otherwise) => self.either(
                condition,
                |this| this.block(then),
                (!otherwise.is_empty()).then_some(|this: &mut Self| this.block(otherwise)),
            ),
            Stmt::While(condition, body) => {
                // The test is at the end, which spares each round a jump.
                let (round, test, end) = (self.label(), self.label(), self.label());
                self.push(Instruction::Jump(test));
                self.place_label(round);
                self.loops.push((test, end));
                self.block(body);
                self.loops.pop();
                self.place_label(test);
                self.jump_if(condition, true, round);
                self.place_label(end);
            }
            Stmt::Continue | Stmt::Break => {
                let to =
                    self.loops.last().map(|&(test, end)| if *stmt == Stmt::Continue { test } else { end });
                self.push(to.map_or(Instruction::Fail, Instruction::Jump));
            }
            // Each way out ends by itself, which spares it a jump.
            Stmt::Return(Some(flag)) if conditions::is_condition(flag) => {
                let give =
                    |answer: bool| move |this: &mut Self| this.statement(&Stmt::Return(Some(answer.into())));
                self.either(flag, give(true), None::<fn(&mut Self)>);
                give(false)(self);
            }
            Stmt::Return(Some(value)) if self.layouts.size(&value.holds()) == 1 => {
                let from = self.register(value);
                self.push(Instruction::Give { to: self.head.result, from, link: self.head.link });
            }
            Stmt::Return(value) => {
                value.iter().for_each(|value| self.write(self.head.result, value));
                self.push(Instruction::Return(self.head.link));
            }
            Stmt::Do(_) | Stmt::Remark(_) => {}
            // Only the rules of ticking have these.
            Stmt::For(..) | Stmt::ForEach(..) | Stmt::Switch(..) => self.push(Instruction::Fail),
        }
    }

    fn either(
        &mut self,
        condition: &Expr,
        then: impl FnOnce(&mut Self),
        otherwise: Option<impl FnOnce(&mut Self)>,
    ) {
        let (other, end) = (self.label(), self.label());
        let known = conditions::known(condition);
        self.jump_if(condition, false, other);
        if known != Some(false) {
            then(self);
            self.code.extend(otherwise.is_some().then_some(Instruction::Jump(end)));
        } else {
            // Nothing stands between that jump and its label.
            self.code.pop();
        }
        self.place_label(other);
        let start = self.code.len();
        if let Some(otherwise) = otherwise {
            otherwise(self);
            if self.code.len() == start && known != Some(false) {
                // There is nothing to jump over.
                self.code.pop();
                self.place_label(other);
            }
        }
        self.place_label(end);
    }
}

/// Makes one instruction of the test of a `for` loop and the three that start its next round. `one` is the register of 1.
fn join_rounds(code: &mut [Instruction], one: Option<Register>) {
    for at in 0..code.len() {
        if let Instruction::JumpIfLess(next, end, round) = code[at]
            && let [
                Instruction::Spend(operations),
                Instruction::Move(number, from),
                Instruction::Add(to, last, step),
                ..,
            ] = code[round as usize..]
            && [from, to, last] == [next; 3]
            && Some(step) == one
        {
            code[at] = Instruction::NextRound { next, end, number, operations, to: round + 3 };
        }
    }
}

/// The count that an entry starts with.
fn operations_of(function: &Function) -> Option<u32> {
    let Some(Stmt::Do(Expr::Op(Op::Operations(count), ..))) = function.body.first() else { return None };
    Some(u32::try_from(*count).unwrap_or(u32::MAX))
}
