//! The engine's rules, spelled out for one graph as a few small functions for each node.
//!
//! All actions share their functions, which take the action as their first argument.

mod arbitration;
mod best_of;
mod composites;
mod handover;
mod job;
mod leaves;
mod machines;
mod no_command;
mod room;
mod tree;
mod vocabulary;

use std::collections::{BTreeSet, HashMap};

use arbitree_agent::{Call, NodeIndex};
use arbitree_core::{Kind, Node, Program, Setting, Slot, StateVariable};

use crate::form::{
    Arm, Block, Expr, Field, Function, Helper, Literal, Module, Name, Origin, Stmt, Type, Variable, block,
    define, give, when,
};
use crate::interface::Interface;
use crate::scripts::Scripts;
pub use job::Job;
use vocabulary::*;

/// A node, and the expression that names it where the code stands.
#[derive(Clone)]
struct Subject {
    index: NodeIndex,
    name: Expr,
}

/// The rules of a graph.
pub struct Rules {
    pub module: Module,
    /// How many layers of writes to the blackboard can be open at once.
    pub layers: usize,
    /// How many commands a tick can hold at once, or a node that sets no bound.
    pub commands: Result<usize, NodeIndex>,
    /// The actions that are not disabled, in order.
    pub actions: Vec<NodeIndex>,
    /// For each node, its index among the actions, or 0.
    pub action_indices: Vec<usize>,
    /// What each of its functions does, and for which node.
    pub jobs: HashMap<usize, (Job, NodeIndex)>,
}

impl Rules {
    pub fn of(interface: &Interface, scripts: Option<Scripts>) -> Self {
        let mut rules = Self::unsimplified(interface, scripts);
        rules.module.simplify();
        debug_assert_eq!(rules.module.ill_typed(), None);
        rules
    }

    pub fn unsimplified(interface: &Interface, scripts: Option<Scripts>) -> Self {
        let program = interface.compiled().program();
        let actions =
            Vec::from_iter(interface.live_nodes().filter(|&node| program.node(node).kind == Kind::Action));
        let mut writer = Writer {
            interface,
            program,
            can_run: can_run(interface),
            can_finish: no_command::can_finish(interface),
            actions,
            module: Module::default(),
            entries: HashMap::new(),
            lists: HashMap::new(),
            command_test: scripts.as_ref().and_then(|scripts| scripts.command_test),
            indices: HashMap::new(),
            waiting: BTreeSet::new(),
            reset_at_end: HashMap::new(),
        };
        let root = Function {
            name: "root".into(),
            remark: "The whole graph".into(),
            origin: Origin::Rule,
            parameters: Vec::new(),
            result: Type::Status,
            body: Vec::new(),
        };
        writer.module.functions.push(root);
        if let Some(scripts) = scripts {
            writer.module.functions.extend(scripts.functions);
            writer.module.fields.extend(scripts.memories);
            writer.lists = scripts.lists;
            (writer.module.scripts, writer.entries) = (Some(scripts.definitions), scripts.entries);
        }
        writer.module.functions[0].body = writer.write_root();
        while let Some((job, node)) = writer.waiting.pop_first() {
            let (index, mut body) = (writer.indices[&(job, node)], writer.write(job, node));
            body.shrink_to_fit();
            writer.module.functions[index].body = body;
        }
        debug_assert_eq!(writer.module.ill_typed(), None);

        let layers_of = |node| {
            usize::from(program.node(node).option.is_some())
                + usize::from(!program.transitions_of(node).1.is_empty())
        };
        let depth = |node| program.upwards(node).map(layers_of).sum::<usize>();
        let index = |node| writer.actions.binary_search(&node).unwrap_or(0);
        Self {
            layers: interface.live_nodes().map(depth).max().unwrap_or(0) + 1,
            commands: writer.most_commands(),
            action_indices: (0..program.nodes.len() as NodeIndex).map(index).collect(),
            jobs: writer.indices.into_iter().map(|(job, index)| (index, job)).collect(),
            actions: writer.actions,
            module: writer.module,
        }
    }
}

/// Whether each node can ever return `running`. Those that cannot need no state, and no halting.
fn can_run(interface: &Interface) -> Vec<bool> {
    use arbitree_graph::Kind as K;
    let program = interface.compiled().program();
    let mut can_run = vec![false; program.nodes.len()];
    for (index, node) in program.nodes.iter().enumerate().rev().filter(|(index, _)| interface.live[*index]) {
        can_run[index] |= match interface.plan.sources[index].node.kind {
            K::Priority
            | K::Cost
            | K::Random
            | K::Behavior
            | K::Action
            | K::Control
            | K::StateMachine
            | K::WaitForEvent
            | K::SequenceWithMemory
            | K::Parallel
            | K::ParallelAll
            | K::Retry
            | K::Repeat
            | K::UntilFailure
            | K::Delay
            | K::Wait
            | K::Timeout => true,
            K::Verifier
            | K::Estimator
            | K::Sequence
            | K::Fallback
            | K::ReactiveSequence
            | K::ReactiveFallback
            | K::IfThenElse
            | K::WhileDoElse
            | K::Switch
            | K::Inverter
            | K::ForceSuccess
            | K::ForceFailure
            | K::Cooldown
            | K::RunOnce
            | K::Verify
            | K::BestOf
            | K::Subtree
            | K::Condition
            | K::Set
            | K::Success
            | K::Failure => false,
        };
        can_run[node.parent as usize] |= can_run[index];
    }
    can_run
}

struct Writer<'a> {
    interface: &'a Interface,
    program: Program<'a>,
    can_run: Vec<bool>,
    can_finish: Vec<bool>,
    /// Those that are not disabled, in order. The first stands for all of them.
    actions: Vec<NodeIndex>,
    module: Module,
    /// The compiled function for each call of a scripted node.
    entries: HashMap<(NodeIndex, Call), usize>,
    lists: HashMap<NodeIndex, crate::scripts::ListFunctions>,
    command_test: Option<usize>,
    /// Where each function is in the module.
    indices: HashMap<(Job, NodeIndex), usize>,
    waiting: BTreeSet<(Job, NodeIndex)>,
    /// The assignments that reset each node.
    reset_at_end: HashMap<NodeIndex, Block>,
}

impl<'a> Writer<'a> {
    fn write(&mut self, job: Job, node: NodeIndex) -> Block {
        let it =
            &if self.is_action(node) { Subject { index: node, name: ACTION } } else { self.subject(node) };
        match job {
            Job::Tick => self.write_tick(it),
            Job::Rule => self.write_rule(it),
            Job::ChildTick => self.for_child(node, |this, child| give(this.tick(child))),
            Job::ChildIsRunning => self.for_child(node, |this, child| give(this.running(child))),
            Job::ChildHalt => self.for_child(node, Self::halt),
            Job::MatchingCase => self.write_pick(node),
            Job::KeepOnly => self.abandon_children(node, Some(CHILD)),
            Job::FireBefore | Job::FireAfter | Job::FireSuspended => self.write_fire(it, job),
            Job::Enter => self.write_enter(it),
            Job::Leave => self.write_leave(it),
            Job::Forget => self.write_forget(it),
            Job::Look => self.write_look(it),
            Job::Decide => self.write_decide(it),
            Job::AnyApplicable => self.write_any(it),
            Job::OptionIsApplicable => self.for_option(node, |this, option| give(this.applicable(option))),
            Job::OptionIsCommitted => self.for_option(node, |this, option| give(this.committed(option))),
            Job::OptionIsUninterruptible => {
                self.for_option(node, |this, option| give(!this.is_interruptible(option.index)))
            }
            Job::OptionIsLastResort => {
                self.for_option(node, |this, option| give(this.is_last_resort(option.index)))
            }
            Job::OptionHasTurnsLeft => {
                self.for_option(node, |this, option| give(this.has_turns_left(option)))
            }
            Job::OptionHasControl => self.for_option(node, |this, option| give(this.has_control(option))),
            Job::OptionFinish => self.for_option(node, Self::count_finish),
            Job::StandIn => self.write_stand_in(it),
            Job::OptionWeight => self.for_option(node, |this, option| this.weight(option)),
            Job::Ask => self.write_ask(it),
            Job::OptionPropose => {
                self.for_option(node, |this, option| give(this.call(Job::Propose, option, [])))
            }
            Job::OptionRelease => self.for_option(node, |this, option| this.run(Job::Release, option, [])),
            Job::EstimateCommand => self.for_option(node, |this, option| give(this.estimate(option.index))),
            Job::OptionCost => self.write_costs(it),
            Job::Propose => self.write_propose(it),
            Job::Release => self.write_release(it),
            Job::CommandsFit => self.write_commands_fit(),
            Job::AllCommandsPass => self.write_verified(it),
            Job::PassesOwnVerifiers => self.write_passes(node),
            Job::PassesOuterVerifiers => self.for_each_action(it, |this, node| give(this.allows(node))),
            Job::Halt => self.write_halt(it),
            Job::Stop => self.write_stop(it),
            Job::Call(call) => self.write_call(it, Call::ALL[call]),
            Job::End => self.write_end(it),
        }
    }

    fn node(&self, node: NodeIndex) -> &'a Node {
        self.program.node(node)
    }

    fn is_live(&self, node: NodeIndex) -> bool {
        self.interface.live[node as usize]
    }

    fn is_action(&self, node: NodeIndex) -> bool {
        self.is_live(node) && self.node(node).kind == Kind::Action
    }

    fn subject(&self, index: NodeIndex) -> Subject {
        Subject { index, name: self.interface.node(index).into() }
    }

    /// The only child of a decorator or subtree, or the first of any other node.
    fn first_child(&self, parent: &Subject) -> Subject {
        self.subject(parent.index + 1)
    }

    fn live_children(&self, node: NodeIndex) -> Vec<NodeIndex> {
        self.program.children(node).filter(|&child| self.is_live(child)).collect()
    }

    /// A call of one of a node's functions, which will then be written.
    fn call<const N: usize>(&mut self, job: Job, it: &Subject, arguments: [Expr; N]) -> Expr {
        self.call_with(job, it, arguments.into())
    }

    fn call_with(&mut self, job: Job, it: &Subject, mut arguments: Vec<Expr>) -> Expr {
        let (is_action, (mut parameters, result)) = (self.is_action(it.index), job.signature());
        let node = if is_action { self.actions[0] } else { it.index };
        if is_action {
            parameters.insert(0, ACTION);
            // An empty vector would grow to four, in each of very many calls.
            arguments.reserve_exact(1);
            arguments.insert(0, it.name.clone());
        }
        let index = *self.indices.entry((job, node)).or_insert(self.module.functions.len());
        if index == self.module.functions.len() {
            let (word, owner) = (heck::AsSnakeCase(format!("{job:?}")), &self.interface.nodes[node as usize]);
            let name = match job {
                Job::Call(call) if is_action => format!("action_call_{}", Call::ALL[call].name()),
                Job::Call(call) => format!("call_{owner}_{}", Call::ALL[call].name()),
                _ if is_action => format!("action_{word}"),
                _ => format!("{word}_{owner}"),
            };
            let remark = if is_action {
                "Every action".into()
            } else {
                self.interface.remark(node, self.interface.compiled().key(node))
            };
            self.module.functions.push(Function {
                name,
                remark,
                origin: Origin::Rule,
                parameters: parameters.into_iter().filter_map(Expr::into_local).collect(),
                result: result.clone(),
                body: Vec::new(),
            });
            self.waiting.insert((job, node));
        }
        Expr::Call(index, result, arguments)
    }

    /// Calls one of a node's functions for its effect.
    fn run<const N: usize>(&mut self, job: Job, it: &Subject, arguments: [Expr; N]) -> Stmt {
        Stmt::Do(self.call(job, it, arguments))
    }

    /// Part of a node's state. Actions have theirs in arrays, which start as zeros.
    fn field(&mut self, it: &Subject, variable: StateVariable, first: Literal) -> Expr {
        let word = variable.name();
        let (name, first): (Name, _) = if self.is_action(it.index) {
            (format!("actions_{word}").into(), Literal::Zeros(first.holds(), self.actions.len()))
        } else {
            (format!("{word}_{}", self.interface.nodes[it.index as usize]).into(), first)
        };
        let field = Expr::Field(Variable { name: name.clone(), holds: first.holds() });
        let owner = Some(it.index).filter(|&node| !self.is_action(node));
        self.module.fields.insert(name, Field { holds: first.holds(), first, owner, variable });
        if self.is_action(it.index) { field.at(Helper::ActionIndex.of([it.name.clone()])) } else { field }
    }

    /// Part of the state of the graph as a whole.
    fn field_of_graph(&mut self, variable: StateVariable, first: Literal) -> Expr {
        let (name, holds) = (Name::from(variable.name()), first.holds());
        self.module
            .fields
            .insert(name.clone(), Field { holds: holds.clone(), first, owner: Some(0), variable });
        Expr::Field(Variable { name, holds })
    }

    /// A field that goes back to its first value when the node ends.
    fn field_until_end(&mut self, it: &Subject, variable: StateVariable, first: Literal) -> Expr {
        let field = self.field(it, variable, first.clone());
        let (reset, resets) =
            (crate::form::assign(field.clone(), first), self.reset_at_end.entry(it.index).or_default());
        if !resets.contains(&reset) {
            resets.push(reset);
        }
        field
    }

    fn running(&mut self, it: &Subject) -> Expr {
        if self.can_run[it.index as usize] {
            self.field(it, StateVariable::Running, Literal::Bool(false))
        } else {
            false.into()
        }
    }

    fn table(&mut self, word: &str, owner: NodeIndex, nodes: &[NodeIndex]) -> Expr {
        let name: Name = format!("{word}_{}", self.interface.nodes[owner as usize]).into();
        let holds = Type::Node.array(nodes.len());
        let items = || (Type::Node, nodes.iter().map(|&node| self.interface.node(node)).collect());
        self.module.tables.entry(name.clone()).or_insert_with(items);
        Expr::Table(Variable { name, holds })
    }

    /// Does `arm` for the one of `nodes` that `which` names.
    fn switch<B: IntoIterator<Item = Stmt>>(
        &mut self,
        which: &Expr,
        nodes: &[NodeIndex],
        mut arm: impl FnMut(&mut Self, &Subject) -> B,
    ) -> Block {
        let mut arms: Vec<Arm> = Vec::new();
        for &index in nodes {
            // Named by the variable, all actions get the same arm.
            let it = if self.is_action(index) {
                Subject { index, name: which.clone() }
            } else {
                self.subject(index)
            };
            let (label, mut body) = (self.interface.node(index), Block::from_iter(arm(self, &it)));
            body.shrink_to_fit();
            match arms.last_mut() {
                Some(last) if last.body == body => last.labels.push(label),
                _ => arms.push(Arm { labels: vec![label], body }),
            }
        }
        vec![Stmt::Switch(which.clone(), arms)]
    }

    fn for_child<B: IntoIterator<Item = Stmt>>(
        &mut self,
        node: NodeIndex,
        arm: impl FnMut(&mut Self, &Subject) -> B,
    ) -> Block {
        self.switch(&CHILD, &Vec::from_iter(self.program.children(node)), arm)
    }

    fn for_option<B: IntoIterator<Item = Stmt>>(
        &mut self,
        node: NodeIndex,
        arm: impl FnMut(&mut Self, &Subject) -> B,
    ) -> Block {
        self.switch(&OPTION, &self.live_children(node), arm)
    }

    /// Does `arm` for a node or, in the function that actions share, for the action concerned.
    fn for_each_action(&mut self, it: &Subject, mut arm: impl FnMut(&mut Self, NodeIndex) -> Stmt) -> Block {
        if self.is_action(it.index) {
            self.switch(&ACTION, &self.actions.clone(), |this, action| arm(this, action.index))
        } else {
            vec![arm(self, it.index)]
        }
    }

    /// Opens or closes a layer of writes, unless there is no blackboard.
    fn layer(&self, helper: Helper) -> Option<Stmt> {
        (!self.interface.keys.is_empty()).then(|| helper.run([]))
    }

    fn operand(&self, slot: Slot) -> Expr {
        match self.interface.keys.get(&slot) {
            Some(key) => Helper::Get.of([key.constant().into()]),
            None => Expr::constant(&Type::Value, &self.interface.compiled().slots[slot as usize].first),
        }
    }

    /// Reads a number from the blackboard into `variable`. Without one, the node fails.
    fn read_or_fail(&self, it: &Subject, variable: Expr, slot: Slot) -> Block {
        let number = Helper::ReadNumber.of([it.name.clone(), self.operand(slot)]);
        block![define(variable.clone(), number), when(Helper::IsNan.of([variable]), give(FAILURE))]
    }

    /// Defines `variable` as a count, for which a negative number stands for `unlimited`.
    fn count(&self, it: &Subject, variable: Expr, setting: Setting, least: u32, unlimited: u32) -> Block {
        match setting {
            Setting::Fixed(count) => {
                vec![define(variable, if count < 0.0 { unlimited } else { (count as u32).max(least) })]
            }
            Setting::Board(slot) => block![
                self.read_or_fail(it, NUMBER, slot),
                define(variable, Helper::ToCount.of([NUMBER, least.into(), unlimited.into()])),
            ],
        }
    }
}
