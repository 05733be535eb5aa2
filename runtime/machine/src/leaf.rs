//! A scripted leaf that tries the machine first.

use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock};

use arbitree_agent::script::LONGEST_REASON;
use arbitree_agent::{
    Call, Context, Deadline, Leaf, LeafResult, Map, Next, NodeIndex, Ruling, Status, Value,
};
use arbitree_graph::{Logic, Node, Plan};
use arbitree_ir::live::{Sample, Source};

use crate::learning::{Graph, Root};
use crate::program::{Entry, Program};
use crate::running::Machine;
use crate::threads::Lent;

pub fn is_scripted(node: &Node) -> bool {
    node.kind.has_logic() && node.native.is_none() && node.logic != Logic::Stub
}

/// Puts the machine in front of the plan's scripts. `None` if it has none, and the graph has no rules.
pub fn speed_up(plan: &mut Plan, role: Option<&str>, graph: &Arc<Graph>) -> Option<Arc<Root>> {
    let scripted =
        Vec::from_iter((0..plan.sources.len()).filter(|&node| is_scripted(&plan.sources[node].node)));
    let root = (!scripted.is_empty() || !graph.claims.is_empty())
        .then(|| Arc::new(Root::new(graph.clone(), role, scripted.len(), plan.sources.len())))?;
    let compiled = Arc::make_mut(&mut plan.compiled);
    let (leaves, mut addresses) = (&mut compiled.leaves, vec![0; plan.sources.len()]);
    for node in scripted {
        leaves[node] =
            Arc::new(FastLeaf { script: leaves[node].clone(), root: root.clone(), node: node as NodeIndex });
        addresses[node] = Arc::as_ptr(&leaves[node]).addr();
    }
    root.addresses.get_or_init(|| addresses);
    compiled.index_nodes();
    Some(root)
}

/// Puts the machine in front of the script of one of the graph's [`claims`](Graph::claims).
pub fn speed_up_claim(script: Arc<dyn Leaf>, root: &Arc<Root>, claim: usize) -> Arc<dyn Leaf> {
    Arc::new(FastLeaf { script, root: root.clone(), node: (root.nodes + claim) as NodeIndex })
}

struct FastLeaf {
    script: Arc<dyn Leaf>,
    root: Arc<Root>,
    /// Claims count on behind the nodes.
    node: NodeIndex,
}

/// What a function gets after `ctx`.
#[derive(Clone, Copy)]
struct Arguments<'a> {
    command: Option<&'a Value>,
    /// The registers of its parameters, in a row.
    numbers: &'a [u64],
}

const NONE: Arguments<'_> = Arguments { command: None, numbers: &[] };

impl FastLeaf {
    /// `read` makes the answer of the function's result. `None` if the call is for the interpreter to make.
    #[inline(always)]
    fn call<T>(
        &self,
        ctx: &mut Context,
        call: Call,
        arguments: Arguments<'_>,
        read: impl Fn(u64, &mut Machine) -> Option<T>,
    ) -> Option<T> {
        loop {
            let program = self.root.program();
            let misfit = match program.and_then(|program| Some((program, program.entry(self.node, call)?))) {
                Some(_) if ctx.is_inspected() || ctx.deadline() == Deadline::WasMissed => return None,
                Some((program, entry)) => {
                    let mut misfit = None;
                    if let answer @ Some(_) = self.attempt(ctx, program, entry, arguments, &read, &mut misfit)
                    {
                        return answer;
                    }
                    self.root.left[self.node as usize].fetch_add(1, Ordering::Relaxed);
                    Some(*misfit?)
                }
                // Most scripts lack these functions.
                None if program.is_some()
                    && matches!(
                        call,
                        Call::Applicable
                            | Call::Committed
                            | Call::GainControl
                            | Call::LoseControl
                            | Call::Halt
                    ) =>
                {
                    return None;
                }
                None => None,
            };
            self.root.learn(misfit, ctx).then_some(())?;
        }
    }

    #[inline(always)]
    fn attempt<T>(
        &self,
        ctx: &mut Context,
        program: &Program,
        entry: &Entry,
        arguments: Arguments<'_>,
        read: impl FnOnce(u64, &mut Machine) -> Option<T>,
        misfit: &mut Option<Box<Sample>>,
    ) -> Option<T> {
        let mut lent = Lent::of_thread()?;
        let (machine, view) = lent.machine(program, ctx)?;
        let answer = self.run(machine, program, entry, (ctx, view), arguments, read);
        if answer.is_none() {
            *misfit = machine.misfit.take().map(Box::new);
        }
        answer
    }

    #[inline(always)]
    fn run<T>(
        &self,
        machine: &mut Machine,
        program: &Program,
        entry: &Entry,
        (ctx, view): (&mut Context, u64),
        arguments: Arguments<'_>,
        read: impl FnOnce(u64, &mut Machine) -> Option<T>,
    ) -> Option<T> {
        machine.observe(program, entry, ctx, view)?;
        self.pass_arguments(machine, entry, arguments)?;
        if entry.is_pure {
            machine.run(program, entry.start, entry.operations, ctx)?;
            read(machine.memory.registers[entry.result as usize], machine)
        } else {
            self.run_with_effects(machine, program, entry, ctx, read)
        }
    }

    #[inline(always)]
    fn pass_arguments(
        &self,
        machine: &mut Machine,
        entry: &Entry,
        Arguments { command, numbers }: Arguments<'_>,
    ) -> Option<()> {
        let registers = &mut machine.memory.registers;
        registers[entry.link as usize] = 0;
        // A claim has no parameters.
        if let Some(&first) = entry.parameters.first().filter(|_| !numbers.is_empty()) {
            registers[first as usize..][..numbers.len()].copy_from_slice(numbers);
        }
        match (command, &entry.command) {
            (Some(command), Some(slot)) => machine.load(slot, command, || {
                if (self.node as usize) < self.root.nodes { Source::Command } else { Source::Commands }
            }),
            _ => Some(()),
        }
    }

    #[inline(never)]
    fn run_with_effects<T>(
        &self,
        machine: &mut Machine,
        program: &Program,
        entry: &Entry,
        ctx: &mut Context,
        read: impl FnOnce(u64, &mut Machine) -> Option<T>,
    ) -> Option<T> {
        static EMPTY: LazyLock<Value> = LazyLock::new(|| Map::new().into());
        if let Some((slot, size)) = &entry.memory {
            machine.load(slot, if ctx.memory().is_unit() { &EMPTY } else { ctx.memory() }, || {
                Source::Memory(self.node)
            })?;
            machine.before.clear();
            machine.before.extend_from_slice(&machine.memory.registers[slot.at..][..*size]);
        }
        machine.notes.clear();
        machine.answer = Value::Unit;
        let answer = ctx.attempt(|ctx| {
            machine.run(program, entry.start, entry.operations, ctx)?;
            let answer = read(machine.memory.registers[entry.result as usize], machine)?;
            if let Some((slot, size)) = &entry.memory
                && machine.before != machine.memory.registers[slot.at..][..*size]
            {
                ctx.keep_this(slot.codec.value(slot.at, &machine.memory)?).ok()?;
            }
            Some(answer)
        })?;
        machine.notes.iter().for_each(|note| ctx.keep_note(note));
        Some(answer)
    }

    /// Questions without effects share one loan of the machine. Any other is left to its own leaf.
    fn ask_pure(
        &self,
        ctx: &mut Context,
        call: Call,
        row: &[Arc<dyn Leaf>],
        go_on: bool,
    ) -> Option<(usize, bool)> {
        let program = self.root.program().filter(|_| !ctx.repeats_tick())?;
        program.entry(self.node, call)?;
        let (addresses, mut lent) =
            (self.root.addresses.get()?.get(self.node as usize..)?, Lent::of_thread()?);
        let (machine, view) = lent.machine(program, ctx)?;
        let mut count = 0;
        for (leaf, &address) in row.iter().zip(addresses) {
            let entry = program.entry(self.node + count as NodeIndex, call);
            let Some(entry) = entry.filter(|entry| entry.is_pure && Arc::as_ptr(leaf).addr() == address)
            else {
                break;
            };
            machine.memory.registers[entry.link as usize] = 0;
            let ran = machine.observe(program, entry, ctx, view);
            if ran.and_then(|()| machine.run_here(program, entry.start, entry.operations, ctx)).is_none() {
                machine.misfit = None;
                break;
            }
            if (machine.memory.registers[entry.result as usize] != 0) != go_on {
                return Some((count, true));
            }
            count += 1;
        }
        Some((count, false))
    }

    #[inline(always)]
    fn flag(&self, ctx: &mut Context, call: Call) -> Option<LeafResult<bool>> {
        self.call(ctx, call, NONE, |bits, _| Some(bits != 0)).map(Ok)
    }

    #[inline(always)]
    fn notify(&self, ctx: &mut Context, call: Call) -> Option<LeafResult<()>> {
        self.call(ctx, call, NONE, |_, _| Some(())).map(Ok)
    }
}

fn status_of(bits: u64) -> Option<Status> {
    Status::ALL.get(bits as usize).copied()
}

impl Leaf for FastLeaf {
    fn asks_rows(&self) -> bool {
        true
    }

    fn ask_row(&self, ctx: &mut Context, call: Call, row: &[Arc<dyn Leaf>], go_on: bool) -> (usize, bool) {
        self.ask_pure(ctx, call, row, go_on).unwrap_or_default()
    }

    #[inline(always)]
    fn applicable(&self, ctx: &mut Context) -> LeafResult<bool> {
        self.flag(ctx, Call::Applicable).unwrap_or_else(|| self.script.applicable(ctx))
    }

    fn committed(&self, ctx: &mut Context) -> LeafResult<bool> {
        self.flag(ctx, Call::Committed).unwrap_or_else(|| self.script.committed(ctx))
    }

    #[inline(always)]
    fn check(&self, ctx: &mut Context) -> LeafResult<bool> {
        self.flag(ctx, Call::Check).unwrap_or_else(|| self.script.check(ctx))
    }

    fn gain_control(&self, ctx: &mut Context) -> LeafResult<()> {
        self.notify(ctx, Call::GainControl).unwrap_or_else(|| self.script.gain_control(ctx))
    }

    fn lose_control(&self, ctx: &mut Context) -> LeafResult<()> {
        self.notify(ctx, Call::LoseControl).unwrap_or_else(|| self.script.lose_control(ctx))
    }

    fn halt(&self, ctx: &mut Context) -> LeafResult<()> {
        self.notify(ctx, Call::Halt).unwrap_or_else(|| self.script.halt(ctx))
    }

    fn command(&self, ctx: &mut Context) -> LeafResult<Value> {
        let command =
            self.call(ctx, Call::Command, NONE, |_, machine| Some(std::mem::take(&mut machine.answer)));
        command.map_or_else(|| self.script.command(ctx), Ok)
    }

    fn verify(&self, ctx: &mut Context, command: &Value) -> LeafResult<Ruling> {
        let ruling = self.call(
            ctx,
            Call::Verify,
            Arguments { command: Some(command), numbers: &[0] },
            |bits, machine| {
                Some(match std::mem::take(&mut machine.answer) {
                    Value::Text(reason) if bits == 0 => {
                        Ruling::reject(String::from_iter(reason.chars().take(LONGEST_REASON)))
                    }
                    _ => Ruling::from(bits != 0),
                })
            },
        );
        ruling.map_or_else(|| self.script.verify(ctx, command), Ok)
    }

    fn cost(&self, ctx: &mut Context, command: &Value, active: bool) -> LeafResult<f64> {
        // A position past the end stands for no command.
        let numbers = &[if command.is_unit() { u32::MAX.into() } else { 0 }, active.into()];
        let arguments = Arguments { command: Some(command).filter(|command| !command.is_unit()), numbers };
        let cost = self.call(ctx, Call::Cost, arguments, |bits, _| {
            Some(f64::from_bits(bits)).filter(|cost| !cost.is_nan())
        });
        cost.map_or_else(|| self.script.cost(ctx, command, active), Ok)
    }

    fn tick(&self, ctx: &mut Context) -> LeafResult<Status> {
        self.call(ctx, Call::Tick, NONE, |bits, _| status_of(bits)).map_or_else(|| self.script.tick(ctx), Ok)
    }

    fn next(&self, ctx: &mut Context, last: Option<(usize, Status)>) -> LeafResult<Next> {
        let bits_of = |status| Status::ALL.iter().position(|each| *each == status).unwrap_or(0) as u64;
        let numbers = &last.map_or([0; 3], |(child, status)| [1, child as u64, bits_of(status)]);
        let next = self.call(ctx, Call::Next, Arguments { command: None, numbers }, |bits, _| {
            if (bits as i64) < 0 {
                status_of(!bits).map(Next::Return)
            } else {
                usize::try_from(bits).ok().map(Next::Child)
            }
        });
        next.map_or_else(|| self.script.next(ctx, last), Ok)
    }
}
