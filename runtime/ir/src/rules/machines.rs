//! State machines, events and timed conditions.

use std::collections::BTreeSet;

use arbitree_agent::{Call, NodeIndex};
use arbitree_core::{Ended, EventId, Kind, MOST_EVENTS, Setting, StateVariable, Transition};

use super::vocabulary::*;
use super::{Job, Subject, Writer};
use crate::form::Operator::Or;
use crate::form::{
    Block, Expr, Helper, Literal, Stmt, Type, all, any, assign, block, define, either, give, not, update,
    when,
};

impl Writer<'_> {
    fn state(&mut self, machine: &Subject) -> Expr {
        self.field(machine, StateVariable::State, Literal::NoNode)
    }

    fn flag(&mut self, it: &Subject, variable: StateVariable) -> Expr {
        self.field(it, variable, Literal::Bool(false))
    }

    fn since(&mut self, it: &Subject) -> Expr {
        self.field(it, StateVariable::Since, Literal::U64(0))
    }

    fn visited(&mut self, machine: &Subject) -> (Expr, Literal) {
        let none = Literal::Zeros(Type::Bool, self.program.children(machine.index).count());
        (self.field(machine, StateVariable::Visited, none.clone()), none)
    }

    fn no_events(&self) -> Literal {
        Literal::Zeros(Type::U32, self.interface.compiled().events.len())
    }

    /// Those that can fire.
    fn transitions(&self, machine: NodeIndex) -> Vec<Transition> {
        let can_fire = |it: &&Transition| self.is_live(it.from) && !self.program.is_disabled(machine, it);
        self.program.transitions_of(machine).1.iter().filter(can_fire).copied().collect()
    }

    fn takes(&self, node: NodeIndex, event: Option<EventId>) -> bool {
        match self.node(node).kind {
            Kind::WaitForEvent { event: own, .. } => event.is_none_or(|event| event == own),
            _ => {
                self.transitions(node).iter().any(|it| it.on.is_some() && (event.is_none() || it.on == event))
            }
        }
    }

    /// The machine's own state that is the target, or holds it.
    fn state_entered_by(&self, machine: NodeIndex, transition: &Transition) -> NodeIndex {
        self.program.states_towards(machine, transition.to).last().map_or(transition.to, |(state, _)| state)
    }

    /// How many of these transitions can fire in one tick.
    fn most_firings(&self, machine: NodeIndex, transitions: &[Transition]) -> u32 {
        let (with_event, others): (Vec<&Transition>, Vec<_>) =
            transitions.iter().partition(|it| it.on.is_some());
        let targets = BTreeSet::from_iter(others.into_iter().map(|it| self.state_entered_by(machine, it)));
        let events = BTreeSet::from_iter(with_event.into_iter().map(|it| it.on));
        (targets.len() + MOST_EVENTS.min(events.len() * self.interface.events_per_name)) as u32
    }

    /// How many states a machine can run in one tick.
    pub(super) fn most_states_run(&self, machine: NodeIndex) -> u32 {
        let ended = Vec::from_iter(self.transitions(machine).into_iter().filter(|it| it.ended.is_some()));
        1 + self.most_firings(machine, &ended)
    }

    /// Defines [`SEEN`] as the number of these events that the node has taken, or that are hidden from it. Returns whether there is another.
    fn next_event(&mut self, it: &Subject, event: EventId) -> (Block, Expr) {
        let mut code = block![define(SEEN, 0)];
        for taker in
            Vec::from_iter(self.program.upwards(it.index).filter(|&node| self.takes(node, Some(event))))
        {
            let taken =
                self.field(&self.subject(taker), StateVariable::Taken, self.no_events()).at(event.into());
            code.push(when(SEEN.below(taken.clone()), assign(SEEN, taken)));
        }
        (code, SEEN.below(self.field_of_graph(StateVariable::Sent, self.no_events()).at(event.into())))
    }

    fn take_event(&mut self, it: &Subject, event: EventId) -> Stmt {
        assign(self.field(it, StateVariable::Taken, self.no_events()).at(event.into()), SEEN.plus(1))
    }

    pub(super) fn wait_for_event(&mut self, it: &Subject, event: EventId) -> Block {
        let (count, is_there) = self.next_event(it, event);
        block![count, when(not(is_there), give(RUNNING)), self.take_event(it, event), give(SUCCESS)]
    }

    /// `None` if all its states are disabled.
    fn start_machine(&mut self, it: &Subject) -> Option<Stmt> {
        let (first, state) = (*self.live_children(it.index).first()?, self.state(it));
        let start = block![
            when(state.clone().equals(NO_NODE), assign(state, self.interface.node(first))),
            self.run(Job::Enter, it, [])
        ];
        Some(when(not(self.flag(it, StateVariable::Entered)), start))
    }

    /// `None` if no transition follows a state's end.
    fn retreat(&mut self, it: &Subject) -> Option<Expr> {
        (self.most_states_run(it.index) > 1).then(|| self.field(it, StateVariable::Retreat, Literal::NoNode))
    }

    pub(super) fn state_machine(&mut self, it: &Subject) -> Block {
        let Some(start) = self.start_machine(it) else { return block![give(SKIPPED)] };
        let (state, waits) = (self.state(it), self.flag(it, StateVariable::Waits));
        let (follow, tick) =
            (self.follow(it, Job::FireBefore), self.call(Job::ChildTick, it, [state.clone()]));
        let Some(retreat) = self.retreat(it) else { return block![start, follow, give(tick)] };
        let ending = self.field(it, StateVariable::Ending, NO_STATUS);
        let can_be_undone = self.program.upwards(it.index).any(|node| self.node(node).option.is_some());
        let [begin, commit, keep] = [Helper::Begin, Helper::Commit, Helper::Keep]
            .map(|helper| self.layer(helper).filter(|_| can_be_undone));
        let round = block![
            follow,
            [define(STATUS, ending.clone()), define(MARK, mark())],
            begin,
            when(not(waits.clone()), assign(STATUS, tick)),
            [assign(waits.clone(), false), assign(ending.clone(), NO_STATUS)],
            when(STATUS.equals(RUNNING), block![commit.clone(), give(RUNNING)]),
            define(CHILD, retreat.clone()),
            when(all([mark().above(MARK), retreat.clone().equals(NO_NODE)]), assign(retreat.clone(), state)),
            keep.is_some().then(|| define(IS_PROVISIONAL, retreat.clone().differs_from(NO_NODE))),
            define(RESULT, self.call(Job::FireAfter, it, [STATUS])),
            keep.map(|keep| either(any([IS_PROVISIONAL, RESULT.equals(FAILURE)]), commit, keep)),
            when(RESULT.differs_from(SUCCESS), assign(retreat, CHILD)),
            when(RESULT.equals(FAILURE), give(STATUS)),
            when(RESULT.equals(RUNNING), block![assign(waits, true), assign(ending, STATUS), Stmt::Break]),
        ];
        block![start, Stmt::For(PASS, self.most_states_run(it.index), round), give(RUNNING)]
    }

    /// The transitions that a job looks at.
    fn transitions_for(&self, machine: NodeIndex, job: Job) -> Vec<Transition> {
        let is_looked_at = |it: &Transition| {
            it.ended.is_some() == (job == Job::FireAfter) && (it.on.is_some() || job != Job::FireSuspended)
        };
        self.transitions(machine).into_iter().filter(is_looked_at).collect()
    }

    /// Takes transitions until none fires.
    fn follow(&mut self, it: &Subject, job: Job) -> Option<Stmt> {
        let most = self.most_firings(it.index, &self.transitions_for(it.index, job));
        // The engine asks once more after the last that can fire, which a condition's error may show.
        (most > 0).then(|| {
            Stmt::For(
                ROUND,
                most + 1,
                block![when(self.call(job, it, []).differs_from(SUCCESS), Stmt::Break)],
            )
        })
    }

    /// Takes the first transition that fires.
    pub(super) fn write_fire(&mut self, it: &Subject, job: Job) -> Block {
        let transitions = self.transitions_for(it.index, job);
        let from = |this: &mut Self, from: NodeIndex| {
            Block::from_iter(
                transitions
                    .iter()
                    .filter(|it| it.from == from)
                    .flat_map(|transition| this.try_transition(it, transition)),
            )
        };
        let own = from(self, it.index);
        let states = Vec::from_iter(self.program.children(it.index));
        let of_states = self.switch(&CHILD, &states, |this, state| from(this, state.index));
        block![own, define(CHILD, self.state(it)), of_states, give(FAILURE)]
    }

    fn try_transition(&mut self, it: &Subject, transition: &Transition) -> Block {
        let Transition { from, to, on, when: condition, after, ended, .. } = *transition;
        let way = Vec::from_iter(self.program.states_towards(it.index, to));
        let way = Vec::from_iter(
            way.into_iter()
                .map(|(state, owner)| (self.state(&self.subject(owner)), self.interface.node(state))),
        );
        let mut code = block![
            on.map(|event| self.take_event(it, event)),
            on.and_then(|_| self.retreat(it)).map(|retreat| assign(retreat, NO_NODE)),
            self.run(Job::Leave, it, []),
            way.iter().map(|(field, state)| assign(field.clone(), state.clone())),
            self.run(Job::Enter, it, []),
            give(SUCCESS),
        ];
        if on.is_none() {
            let entered = self.state_entered_by(it.index, transition);
            let position =
                self.program.children(it.index).position(|state| state == entered).unwrap_or(0) as u32;
            let is_visited = self.visited(it).0.at(position.into());
            code = block![either(is_visited, ended.map(|_| give(RUNNING)), code)];
        }
        code = block![when(self.all_hold(condition), code)];
        if let Some(seconds) = after {
            let (read, has_elapsed) = self.has_elapsed(it, seconds);
            code = block![read, when(has_elapsed, code)];
        }
        if let Some(event) = on {
            let (count, is_there) = self.next_event(it, event);
            code = block![count, when(is_there, code)];
        }
        let has_ended_so = match ended {
            Some(Ended::Success) => STATUS.equals(SUCCESS),
            Some(Ended::Failure) => STATUS.equals(FAILURE),
            Some(Ended::Any) | None => true.into(),
        };
        let is_elsewhere = any(way.into_iter().map(|(field, state)| field.differs_from(state)));
        block![when(
            all([has_ended_so, if from == it.index && on.is_none() { is_elsewhere } else { true.into() }]),
            code
        )]
    }

    /// Whether so many seconds have passed on the node's clock, after the code that reads them. Without a number, they have not.
    fn has_elapsed(&mut self, it: &Subject, seconds: Setting) -> (Block, Expr) {
        let since = self.since(it);
        match seconds {
            Setting::Fixed(seconds) => (
                Vec::new(),
                Helper::HasElapsed.of([since, Literal::U64((seconds * 1e6 + 0.5) as u64).into()]),
            ),
            Setting::Board(slot) => (
                block![define(NUMBER, Helper::ReadNumber.of([it.name.clone(), self.operand(slot)]))],
                all([
                    not(Helper::IsNan.of([NUMBER])),
                    Helper::HasElapsed.of([since, Helper::ToMicros.of([NUMBER])]),
                ]),
            ),
        }
    }

    pub(super) fn write_enter(&mut self, it: &Subject) -> Block {
        let (states, visited) = (Vec::from_iter(self.program.children(it.index)), self.visited(it).0);
        let visit = self.switch(&CHILD, &states, |_, state| {
            assign(visited.clone().at((states.partition_point(|&it| it < state.index) as u32).into()), true)
        });
        block![
            assign(self.flag(it, StateVariable::Entered), true),
            assign(self.since(it), MICROS),
            define(CHILD, self.state(it)),
            visit
        ]
    }

    pub(super) fn write_leave(&mut self, it: &Subject) -> Block {
        block![self.halt_state(it), define(CHILD, self.state(it)), self.for_child(it.index, Self::forget)]
    }

    /// It leaves the machine's mode as it is.
    pub(super) fn halt_state(&mut self, it: &Subject) -> Block {
        let state = self.state(it);
        let waiting = (self.most_states_run(it.index) > 1).then(|| {
            [
                assign(self.flag(it, StateVariable::Waits), false),
                assign(self.field(it, StateVariable::Ending, NO_STATUS), NO_STATUS),
            ]
        });
        block![
            when(state.clone().differs_from(NO_NODE), self.run(Job::ChildHalt, it, [state])),
            waiting.into_iter().flatten()
        ]
    }

    pub(super) fn has_machines(&self, node: NodeIndex) -> bool {
        !self.program.machines_in(node).is_empty()
    }

    /// Has the machines among a node and its descendants start anew.
    fn forget(&mut self, it: &Subject) -> Option<Stmt> {
        self.has_machines(it.index).then(|| self.run(Job::Forget, it, []))
    }

    pub(super) fn write_forget(&mut self, it: &Subject) -> Block {
        let machines = self.program.machines_in(it.index);
        let reset = |&machine: &NodeIndex| {
            let (has_history, machine) = (
                matches!(self.node(machine).kind, Kind::StateMachine { history: true, .. }),
                self.subject(machine),
            );
            block![
                assign(self.flag(&machine, StateVariable::Entered), false),
                (!has_history).then(|| assign(self.state(&machine), NO_NODE))
            ]
        };
        machines.iter().flat_map(reset).collect()
    }

    /// Halts a child that its parent in a tree has turned away from.
    pub(super) fn abandon(&mut self, child: &Subject) -> Option<Stmt> {
        match self.forget(child) {
            None => self.halt(child),
            forget => Some(when(self.running(child), block![self.halt(child), forget])),
        }
    }

    /// The same for all its children but `spared`.
    pub(super) fn abandon_children(&mut self, node: NodeIndex, spared: Option<Expr>) -> Block {
        if !self.has_machines(node) {
            return self.halt_children(node, spared);
        }
        let children = self.program.children(node);
        let abandon = |child| {
            let child = self.subject(child);
            let is_other =
                spared.clone().map_or(true.into(), |spared| spared.differs_from(child.name.clone()));
            self.abandon(&child).map(|abandon| when(is_other, abandon))
        };
        children.filter_map(abandon).collect()
    }

    fn objected(&mut self) -> Expr {
        self.field_of_graph(StateVariable::Objected, Literal::Bool(false))
    }

    pub(super) fn note_objection(&mut self) -> Option<Stmt> {
        self.has_machines(0).then(|| assign(self.objected(), true))
    }

    /// Goes around the code that defines a node's [`STATUS`]. If it has ended, its machines start anew, but not after a failure with an objection.
    pub(super) fn ending_modes(&mut self, it: &Subject, tick: Block) -> Block {
        let end = match self.node(it.index).kind {
            Kind::Arbitrator { .. } => return tick,
            _ if !self.has_machines(it.index) => return tick,
            Kind::StateMachine { .. } => block![self.halt_state(it), self.forget(it)],
            _ => self.abandon_children(it.index, None),
        };
        let objected = self.objected();
        block![
            [define(HAD_OBJECTED, objected.clone()), assign(objected.clone(), false)],
            tick,
            when(
                all([STATUS.differs_from(RUNNING), not(all([STATUS.equals(FAILURE), objected.clone()]))]),
                end
            ),
            update(objected, Or, HAD_OBJECTED),
        ]
    }

    pub(super) fn timed_answer(&mut self, node: NodeIndex) -> Expr {
        self.flag(&self.subject(node), StateVariable::Answer)
    }

    pub(super) fn write_look(&mut self, it: &Subject) -> Block {
        let Kind::TimedCondition { for_seconds, release_seconds, release_when } = self.node(it.index).kind
        else {
            return Vec::new();
        };
        let (answer, changing) = (self.timed_answer(it.index), self.flag(it, StateVariable::Changing));
        let change = |this: &mut Self, seconds: Setting, to: bool| {
            let (read, has_elapsed) = this.has_elapsed(it, seconds);
            block![read, when(has_elapsed, [assign(answer.clone(), to), assign(changing.clone(), false)])]
        };
        block![
            define(TURNS, self.ask(it.index, Call::Check)),
            when(answer.clone(), assign(TURNS, all([not(TURNS), self.all_hold(release_when)]))),
            when(all([TURNS, not(changing.clone())]), assign(self.since(it), MICROS)),
            assign(changing.clone(), TURNS),
            when(
                TURNS,
                either(answer.clone(), change(self, release_seconds, false), change(self, for_seconds, true))
            ),
        ]
    }

    /// Looks at the timed conditions.
    pub(super) fn begin_charts(&mut self) -> Block {
        self.program
            .charts
            .timed_conditions
            .iter()
            .map(|&node| self.run(Job::Look, &self.subject(node), []))
            .collect()
    }

    fn is_suspended(&mut self, it: &Subject) -> Expr {
        all([self.flag(it, StateVariable::Entered), not(self.running(it))])
    }

    /// Starts a machine that is a state which its suspended parent has entered in this tick.
    fn start_within_suspended(&mut self, it: &Subject) -> Option<Stmt> {
        let is_machine = |node: &NodeIndex| matches!(self.node(*node).kind, Kind::StateMachine { .. });
        let parent = &self.subject(self.program.parent(it.index).filter(is_machine)?);
        let position = self.program.children(parent.index).position(|state| state == it.index)? as u32;
        let is_entered =
            [self.state(parent).equals(it.name.clone()), self.visited(parent).0.at(position.into())];
        Some(when(all([self.is_suspended(parent), all(is_entered)]), self.start_machine(it)?))
    }

    /// Lets suspended machines go back and take their events, and forgets what only holds for a tick.
    pub(super) fn end_charts(&mut self) -> Block {
        let (mut code, mut resets) = (Block::new(), Block::new());
        for &machine in &self.program.charts.machines {
            let it = &self.subject(machine);
            code.extend(self.start_within_suspended(it));
            let go_back = self.retreat(it).map(|retreat| {
                let state = self.state(it);
                resets.push(assign(retreat.clone(), NO_NODE));
                when(
                    all([retreat.clone().differs_from(NO_NODE), retreat.clone().differs_from(state.clone())]),
                    block![
                        self.run(Job::Leave, it, []),
                        assign(state, retreat),
                        self.run(Job::Enter, it, [])
                    ],
                )
            });
            let settle = block![go_back, self.follow(it, Job::FireSuspended)];
            code.extend((!settle.is_empty()).then(|| when(self.is_suspended(it), settle)));
            let (visited, none) = self.visited(it);
            resets.push(assign(visited, none));
        }
        let takers = Vec::from_iter(self.interface.live_nodes().filter(|&node| self.takes(node, None)));
        resets.extend(takers.iter().map(|&node| {
            assign(self.field(&self.subject(node), StateVariable::Taken, self.no_events()), self.no_events())
        }));
        resets.extend(
            (!takers.is_empty()).then(|| {
                assign(self.field_of_graph(StateVariable::Sent, self.no_events()), self.no_events())
            }),
        );
        resets.extend(self.has_machines(0).then(|| assign(self.objected(), false)));
        block![code, resets]
    }
}
