//! The documented items of `arbitree_core`.

use std::convert::identity;
use std::fmt::Debug;
use std::hash::Hash;

use arbitree_core::{
    Blackboard, BoardValue, Call, Commands, Effects, Engine, Event, Failed, Fixed, Full, Heap, Kind, Leaves,
    List, Loss, Mode, Moment, Next, Node, NodeIndex, NodeState, OptionSettings, Outcome, Policy, Program,
    STEPS_OF_ALL_CONTROLS, STEPS_OF_ONE_CONTROL, Setting, Slot, Span, Status, Storage, Tracer, Untraced,
    Verdict, WriteError,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::has_type;

fn blackboard_type() {
    fn declare<V: BoardValue, S: Storage>(
        this: &mut Blackboard<V, S>,
        first: V,
        typed: bool,
    ) -> Result<Slot, Full> {
        Blackboard::declare(this, first, typed)
    }
    fn get<V: BoardValue, S: Storage>(this: &Blackboard<V, S>, slot: Slot) -> &V {
        Blackboard::get(this, slot)
    }
    fn set<V: BoardValue, S: Storage>(
        this: &mut Blackboard<V, S>,
        slot: Slot,
        value: V,
    ) -> Result<(), WriteError> {
        Blackboard::set(this, slot, value)
    }
    fn mark<V: BoardValue, S: Storage>(this: &Blackboard<V, S>) -> usize {
        Blackboard::mark(this)
    }
    fn undo<V: BoardValue, S: Storage>(this: &mut Blackboard<V, S>, mark: usize) {
        Blackboard::undo(this, mark)
    }
    fn commit<V: BoardValue, S: Storage>(this: &mut Blackboard<V, S>) {
        Blackboard::commit(this)
    }
}

fn board_value_trait() {
    #[derive(Clone)]
    struct Required;
    impl BoardValue for Required {
        fn as_number(&self) -> Option<f64> {
            unimplemented!()
        }
        fn matches(&self, _: &Self) -> bool {
            unimplemented!()
        }
        fn fitted_to(self, _: &Self) -> Option<Self> {
            unimplemented!()
        }
    }
}

fn write_error_type() {
    fn variants(value: WriteError) {
        match value {
            WriteError::WrongType => {}
            WriteError::Full => {}
        }
    }
    implements!(WriteError: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);
}

fn commands_type() {
    fn emit<C: Clone, S: Storage>(this: &mut Commands<C, S>, command: C) -> Result<(), Full> {
        Commands::emit(this, command)
    }
    fn as_slice<C: Clone, S: Storage>(this: &Commands<C, S>) -> &[C] {
        Commands::as_slice(this)
    }
    fn clear<C: Clone, S: Storage>(this: &mut Commands<C, S>) {
        Commands::clear(this)
    }
    fn mark<C: Clone, S: Storage>(this: &Commands<C, S>) -> usize {
        Commands::mark(this)
    }
    fn since<C: Clone, S: Storage>(this: &Commands<C, S>, mark: usize) -> &[C] {
        Commands::since(this, mark)
    }
    fn drop_since<C: Clone, S: Storage>(this: &mut Commands<C, S>, mark: usize) {
        Commands::drop_since(this, mark)
    }
}

fn engine_type() {
    fn new<'a, L: Leaves, T: Tracer<L>>(
        program: Program<'a>,
        states: &'a mut [NodeState],
        leaves: &'a mut L,
        tracer: &'a mut T,
        moment: Moment,
    ) -> Engine<'a, L, T> {
        Engine::new(program, states, leaves, tracer, moment)
    }
    fn tick<'a, L: Leaves, T: Tracer<L>>(this: Engine<'a, L, T>) -> Status {
        Engine::tick(this)
    }
    fn stop<'a, L: Leaves, T: Tracer<L>>(this: &mut Engine<'a, L, T>, node: NodeIndex) {
        Engine::stop(this, node)
    }
}

fn call_type() {
    fn variants(value: Call) {
        match value {
            Call::Applicable => {}
            Call::Committed => {}
            Call::GainControl => {}
            Call::LoseControl => {}
            Call::Command => {}
            Call::Verify => {}
            Call::Cost => {}
            Call::Check => {}
            Call::Tick => {}
            Call::Halt => {}
            Call::Next => {}
            Call::Rule => {}
        }
    }
    implements!(Call: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + PartialEq + Eq + Hash + PartialOrd + Ord);
    let _: [Call; 12] = Call::ALL;
    let _: fn(Call) -> &'static str = Call::name;
    let _: fn(Call) -> bool = Call::is_question;
}

fn effects_type() {
    fn literal<C: Clone, V: Clone, S: Storage>(
        commands: Commands<C, S>,
        board: Blackboard<V, S>,
    ) -> Effects<C, V, S> {
        Effects { commands, board }
    }
}

fn failed_type() {
    let _: Failed = Failed;
    implements!(Failed: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);
}

fn leaves_trait() {
    struct Required;
    impl Leaves for Required {
        type Command = u8;
        type Value = arbitree::agent::Value;
        type Storage = Heap;
        fn effects(&mut self) -> &mut Effects<Self::Command, Self::Value, Self::Storage> {
            unimplemented!()
        }
        fn applicable(&mut self, _: NodeIndex) -> Result<bool, Failed> {
            unimplemented!()
        }
        fn committed(&mut self, _: NodeIndex) -> Result<bool, Failed> {
            unimplemented!()
        }
        fn gain_control(&mut self, _: NodeIndex) -> Result<(), Failed> {
            unimplemented!()
        }
        fn lose_control(&mut self, _: NodeIndex) -> Result<(), Failed> {
            unimplemented!()
        }
        fn command(&mut self, _: NodeIndex) -> Result<(), Failed> {
            unimplemented!()
        }
        fn verify(&mut self, _: NodeIndex, _: &Self::Command) -> Result<bool, Failed> {
            unimplemented!()
        }
        fn cost(&mut self, _: NodeIndex, _: Option<&Self::Command>, _: bool) -> Result<f64, Failed> {
            unimplemented!()
        }
        fn check(&mut self, _: NodeIndex) -> Result<bool, Failed> {
            unimplemented!()
        }
        fn tick(&mut self, _: NodeIndex) -> Result<Status, Failed> {
            unimplemented!()
        }
        fn halt(&mut self, _: NodeIndex) -> Result<(), Failed> {
            unimplemented!()
        }
        fn next(&mut self, _: NodeIndex, _: Option<(usize, Status)>) -> Result<Next, Failed> {
            unimplemented!()
        }
    }
}

fn next_type() {
    fn variants(value: Next) {
        match value {
            Next::Child(value) => has_type::<usize>(value),
            Next::Return(value) => has_type::<Status>(value),
        }
    }
    implements!(Next: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);
}

fn kind_type() {
    fn variants(value: Kind) {
        match value {
            Kind::Arbitrator { policy, verifiers } => has_type::<(Policy, Span)>((policy, verifiers)),
            Kind::Behavior => {}
            Kind::Verifier => {}
            Kind::Estimator => {}
            Kind::Sequence => {}
            Kind::Fallback => {}
            Kind::ReactiveSequence => {}
            Kind::ReactiveFallback => {}
            Kind::SequenceWithMemory => {}
            Kind::Parallel { successes, failures } => has_type::<(Setting, Setting)>((successes, failures)),
            Kind::ParallelAll { failures } => has_type::<Setting>(failures),
            Kind::IfThenElse => {}
            Kind::WhileDoElse => {}
            Kind::Switch { variable, cases } => has_type::<(Slot, Span)>((variable, cases)),
            Kind::Control => {}
            Kind::Retry { times } => has_type::<Setting>(times),
            Kind::Repeat { times } => has_type::<Setting>(times),
            Kind::Inverter => {}
            Kind::ForceSuccess => {}
            Kind::ForceFailure => {}
            Kind::UntilFailure => {}
            Kind::Timeout { seconds } => has_type::<Setting>(seconds),
            Kind::Delay { seconds } => has_type::<Setting>(seconds),
            Kind::Cooldown { seconds } => has_type::<Setting>(seconds),
            Kind::RunOnce { then_skip } => has_type::<bool>(then_skip),
            Kind::Verify { verifiers } => has_type::<Span>(verifiers),
            Kind::Subtree => {}
            Kind::Action => {}
            Kind::Condition => {}
            Kind::Wait { seconds } => has_type::<Setting>(seconds),
            Kind::Set { from, to } => has_type::<(Slot, Slot)>((from, to)),
            Kind::Success => {}
            Kind::Failure => {}
        }
    }
    implements!(Kind: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + PartialEq);
}

fn mode_type() {
    fn variants(value: Mode) {
        match value {
            Mode::Normal => {}
            Mode::Disabled => {}
            Mode::Inapplicable => {}
            Mode::Rejected => {}
            Mode::Succeeds => {}
            Mode::Fails => {}
        }
    }
    implements!(Mode: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + PartialEq + Eq);
}

fn node_type() {
    fn literal(
        kind: Kind,
        mode: Mode,
        parent: NodeIndex,
        end: NodeIndex,
        option: Option<OptionSettings>,
        stream: u64,
    ) -> Node {
        Node { kind, mode, parent, end, option, stream }
    }
    implements!(Node: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + PartialEq);
}

fn option_settings_type() {
    fn literal(
        interruptible: bool,
        last_resort: bool,
        weight: Setting,
        when: Option<NodeIndex>,
        estimator: Option<NodeIndex>,
    ) -> OptionSettings {
        OptionSettings { interruptible, last_resort, weight, when, estimator }
    }
    implements!(OptionSettings: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + PartialEq);
}

fn policy_type() {
    fn variants(value: Policy) {
        match value {
            Policy::Priority => {}
            Policy::Cost => {}
            Policy::Random => {}
        }
    }
    implements!(Policy: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + PartialEq + Eq);
}

fn program_type() {
    fn literal<'a>(nodes: &'a [Node], links: &'a [u32]) -> Program<'a> {
        Program { nodes, links }
    }
    fn node<'a>(this: Program<'a>, index: NodeIndex) -> &'a Node {
        Program::node(this, index)
    }
    fn children<'a>(this: Program<'a>, parent: NodeIndex) -> impl Iterator<Item = NodeIndex> + 'a {
        Program::children(this, parent)
    }
    fn parent<'a>(this: Program<'a>, index: NodeIndex) -> Option<NodeIndex> {
        Program::parent(this, index)
    }
    fn list<'a>(this: Program<'a>, span: Span) -> &'a [u32] {
        Program::list(this, span)
    }
    fn arbitrates<'a>(this: Program<'a>, index: NodeIndex) -> bool {
        Program::arbitrates(this, index)
    }
    implements!(Program<'static>: Send + Sync + Clone + Copy + Debug);
}

fn setting_type() {
    fn variants(value: Setting) {
        match value {
            Setting::Fixed(value) => has_type::<f64>(value),
            Setting::Board(value) => has_type::<Slot>(value),
        }
    }
    implements!(Setting: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + PartialEq);
}

fn span_type() {
    fn literal(start: u32, end: u32) -> Span {
        Span { start, end }
    }
    implements!(Span: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + Default + PartialEq + Eq);
}

fn moment_type() {
    fn literal(tick: u64, micros: u64, seed: u64) -> Moment {
        Moment { tick, micros, seed }
    }
    implements!(Moment: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq);
}

fn node_state_type() {
    fn carried_over(this: NodeState, moved: impl FnOnce(NodeIndex) -> Option<NodeIndex>) -> NodeState {
        NodeState::carried_over(this, moved)
    }
    implements!(NodeState: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq);
    let _: fn(&NodeState) -> bool = NodeState::is_running;
    let _: fn(&NodeState) -> bool = NodeState::has_control;
}

fn status_type() {
    fn variants(value: Status) {
        match value {
            Status::Success => {}
            Status::Failure => {}
            Status::Running => {}
            Status::Skipped => {}
        }
    }
    implements!(Status: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + PartialEq + Eq + Hash);
    let _: [Status; 4] = Status::ALL;
    let _: fn(Status) -> &'static str = Status::name;
    let _: fn(&str) -> Option<Status> = Status::from_name;
    let _: fn(bool) -> Status = Status::from_success;
    let _: fn(Status) -> bool = Status::is_finished;
}

fn heap_type() {
    let _: Heap = Heap;
    implements!(Heap: Send + Sync + Clone + Copy + Debug + Storage);
}

fn fixed_type() {
    let _: Fixed<8> = Fixed;
}

fn full_type() {
    let _: Full = Full;
    implements!(Full: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);
}

fn list_trait() {
    struct Required<T>(Vec<T>);
    impl<T> Default for Required<T> {
        fn default() -> Self {
            Self(Vec::new())
        }
    }
    impl<T> std::ops::Deref for Required<T> {
        type Target = [T];
        fn deref(&self) -> &[T] {
            &self.0
        }
    }
    impl<T> std::ops::DerefMut for Required<T> {
        fn deref_mut(&mut self) -> &mut [T] {
            &mut self.0
        }
    }
    impl<T> List<T> for Required<T> {
        fn try_push(&mut self, _: T) -> Result<(), Full> {
            unimplemented!()
        }
        fn truncate(&mut self, _: usize) {
            unimplemented!()
        }
    }
    struct Overriding<T>(Vec<T>);
    impl<T> Default for Overriding<T> {
        fn default() -> Self {
            Self(Vec::new())
        }
    }
    impl<T> std::ops::Deref for Overriding<T> {
        type Target = [T];
        fn deref(&self) -> &[T] {
            &self.0
        }
    }
    impl<T> std::ops::DerefMut for Overriding<T> {
        fn deref_mut(&mut self) -> &mut [T] {
            &mut self.0
        }
    }
    impl<T> List<T> for Overriding<T> {
        fn try_push(&mut self, _: T) -> Result<(), Full> {
            unimplemented!()
        }
        fn truncate(&mut self, _: usize) {
            unimplemented!()
        }
        fn remove_range(&mut self, _: usize, _: usize) {
            unimplemented!()
        }
    }
}

fn storage_trait() {
    struct Required;
    impl Storage for Required {
        type List<T: Clone> = Vec<T>;
    }
}

fn event_type() {
    fn variants(value: Event) {
        match value {
            Event::Applicable { answer, needed } => has_type::<(bool, bool)>((answer, needed)),
            Event::Committed(value) => has_type::<bool>(value),
            Event::Asked => {}
            Event::Gained => {}
            Event::Lost(value) => has_type::<Loss>(value),
            Event::Proposed { mark } => has_type::<usize>(mark),
            Event::Verified { verifier, verdict } => has_type::<(NodeIndex, Verdict)>((verifier, verdict)),
            Event::Judged(value) => has_type::<Outcome>(value),
            Event::Cost { estimator, cost } => has_type::<(NodeIndex, f64)>((estimator, cost)),
            Event::Decided { winner, kept } => has_type::<(Option<NodeIndex>, bool)>((winner, kept)),
            Event::FallbackTaken => {}
            Event::LastResortWon => {}
            Event::NoCommand => {}
            Event::Active => {}
            Event::Returned(value) => has_type::<Status>(value),
            Event::Halted { by } => has_type::<NodeIndex>(by),
            Event::PartingCommandDropped { verifier } => has_type::<NodeIndex>(verifier),
            Event::Wrote(value) => has_type::<Slot>(value),
            Event::Failed { call, needed } => has_type::<(Call, bool)>((call, needed)),
            Event::BadValue(value) => has_type::<Slot>(value),
            Event::CostIsNan => {}
            Event::NoSuchChild(value) => has_type::<usize>(value),
            Event::TooManySteps => {}
        }
    }
    implements!(Event: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + PartialEq);
}

fn loss_type() {
    fn variants(value: Loss) {
        match value {
            Loss::NotCommitted => {}
            Loss::DidNotPass => {}
            Loss::OutdoneBy(value) => has_type::<NodeIndex>(value),
            Loss::Above(value) => has_type::<NodeIndex>(value),
        }
    }
    implements!(Loss: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + PartialEq + Eq);
}

fn outcome_type() {
    fn variants(value: Outcome) {
        match value {
            Outcome::Passed => {}
            Outcome::Waived => {}
            Outcome::Rejected => {}
            Outcome::Failed => {}
            Outcome::Error => {}
            Outcome::Empty => {}
        }
    }
    implements!(Outcome: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + PartialEq + Eq);
    let _: fn(Outcome) -> bool = Outcome::passes;
    let _: fn(Outcome) -> bool = Outcome::is_rejection;
}

fn tracer_trait() {
    struct Required;
    impl<L> Tracer<L> for Required {
        fn event(&mut self, _: &mut L, _: NodeIndex, _: Event) {
            unimplemented!()
        }
    }
    struct Overriding;
    impl<L> Tracer<L> for Overriding {
        const EXPLAINS: bool = true;
        fn event(&mut self, _: &mut L, _: NodeIndex, _: Event) {
            unimplemented!()
        }
        fn applicability(&self, _: NodeIndex) -> Option<bool> {
            unimplemented!()
        }
    }
}

fn untraced_type() {
    let _: Untraced = Untraced;
    implements!(Untraced: Send + Sync + Clone + Copy + Debug + Default + Tracer<()>);
}

fn verdict_type() {
    fn variants(value: Verdict) {
        match value {
            Verdict::Passed => {}
            Verdict::Rejected => {}
            Verdict::Error => {}
        }
    }
    implements!(Verdict: Send + Sync + Serialize + DeserializeOwned + Clone + Copy + Debug + PartialEq + Eq);
}

fn functions_constants_and_aliases() {
    let _: fn(u64, u64) -> u64 = arbitree_core::random::mix;
    let _: fn(u64, usize) -> u64 = arbitree_core::random::agent_seed;
    let _: fn(&str) -> u64 = arbitree_core::random::stream;
    let _: fn(Moment, u64, Call, u32) -> f64 = arbitree_core::random::draw;
    let _: fn(u64) -> f64 = arbitree_core::random::unit;
    let _: fn(Slot) -> u32 = identity;
    let _: u32 = STEPS_OF_ALL_CONTROLS;
    let _: usize = STEPS_OF_ONE_CONTROL;
    let _: fn(NodeIndex) -> u32 = identity;
}
