//! Every node type, described once. Checks, the schema, the palette, the inspector and the
//! reference page all read this table.

use arbitree_agent::Call;

use crate::settings::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Arbitration,
    Flow,
    Decorator,
    Leaf,
}

impl Group {
    pub const ALL: [Self; 4] = [Self::Arbitration, Self::Flow, Self::Decorator, Self::Leaf];

    pub fn title(self) -> &'static str {
        match self {
            Self::Arbitration => "Arbitration",
            Self::Flow => "Control flow",
            Self::Decorator => "Decorators",
            Self::Leaf => "Leaves",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct KindSpec {
    pub kind: Kind,
    /// The `type` in the file.
    pub name: &'static str,
    pub group: Group,
    pub least_children: usize,
    pub most_children: usize,
    pub settings: &'static [SettingSpec],
    /// The functions of its logic, the required one first. Empty for a built-in rule.
    pub functions: &'static [Call],
    pub help: &'static str,
}

const MANY: usize = usize::MAX;

const STUB: &[SettingSpec] = &[STUB_RESULT.spec, STUB_SECONDS.spec, STUB_TICKS.spec, STUB_OUTPUTS.spec];

const OF_CONDITIONS: &[SettingSpec] = &[
    FOR_SECONDS.spec,
    RELEASE_SECONDS.spec,
    RELEASE_WHEN.spec,
    STUB_RESULT.spec,
    STUB_SECONDS.spec,
    STUB_TICKS.spec,
];

const fn rule(
    name: &'static str,
    group: Group,
    children: (usize, usize),
    settings: &'static [SettingSpec],
    help: &'static str,
) -> KindSpec {
    KindSpec {
        // The macro below puts the right one in.
        kind: Kind::Success,
        name,
        group,
        least_children: children.0,
        most_children: children.1,
        settings,
        functions: &[],
        help,
    }
}

const fn logic(name: &'static str, group: Group, functions: &'static [Call], help: &'static str) -> KindSpec {
    KindSpec { functions, ..rule(name, group, (0, 0), STUB.split_at(3).0, help) }
}

/// Declares the enum and the table from one list, so that neither can lack a type.
macro_rules! kinds {
    ($($kind:ident: $spec:expr,)*) => {
        /// A node's `type`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind { $($kind),* }

        pub static KINDS: &[KindSpec] = {
            use Group::{Arbitration, Decorator, Flow, Leaf};
            &[$(KindSpec { kind: Kind::$kind, ..$spec }),*]
        };
    };
}

#[rustfmt::skip]
kinds! {
    Priority: rule("priority", Arbitration, (1, MANY), &[REQUIRE_COMMAND.spec, ALLOW_SILENCE.spec], "Takes the first applicable option that passes."),
    Cost: rule("cost", Arbitration, (1, MANY), &[REQUIRE_COMMAND.spec, ALLOW_SILENCE.spec, HIGHEST.spec, MARGIN.spec], "Takes the cheapest applicable option that passes."),
    Random: rule("random", Arbitration, (1, MANY), &[REQUIRE_COMMAND.spec, ALLOW_SILENCE.spec], "Draws applicable options by weight until one passes."),
    Behavior: logic("behavior", Arbitration, &[Call::Command, Call::Applicable, Call::Committed, Call::GainControl, Call::LoseControl], "Says when it applies, and proposes a command."),
    Verifier: logic("verifier", Arbitration, &[Call::Verify], "Passes a command, or rejects it with a reason."),
    Estimator: logic("estimator", Arbitration, &[Call::Cost], "Puts a cost on a command."),
    Sequence: rule("sequence", Flow, (1, MANY), &[], "Runs children in order until one fails."),
    Fallback: rule("fallback", Flow, (1, MANY), &[], "Runs children in order until one succeeds."),
    ReactiveSequence: rule("reactive_sequence", Flow, (1, MANY), &[], "A sequence that starts from its first child each tick."),
    ReactiveFallback: rule("reactive_fallback", Flow, (1, MANY), &[], "A fallback that starts from its first child each tick."),
    SequenceWithMemory: rule("sequence_with_memory", Flow, (1, MANY), &[AT_ONCE.spec], "A sequence that keeps its place through failure and halt."),
    Parallel: rule("parallel", Flow, (1, MANY), &[SUCCESSES.spec, FAILURES.spec], "Runs all children until enough succeed or fail."),
    ParallelAll: rule("parallel_all", Flow, (1, MANY), &[FAILURES.spec], "Runs all children to their end."),
    IfThenElse: rule("if_then_else", Flow, (2, 3), &[], "Tests its first child once, then runs the second or third."),
    WhileDoElse: rule("while_do_else", Flow, (2, 3), &[], "Tests its first child each tick, and runs the second or third."),
    Switch: rule("switch", Flow, (1, MANY), &[VARIABLE.spec, CASES.spec], "Runs the child whose case matches, or else the last."),
    Control: KindSpec { least_children: 1, most_children: MANY, ..logic("control", Flow, &[Call::Next, Call::Halt], "Runs its children by a rule that you write.") },
    StateMachine: rule("state_machine", Flow, (1, MANY), &[HISTORY.spec], "Runs one child, its state, and goes to another by transitions."),
    Retry: rule("retry", Decorator, (1, 1), &[TIMES.spec], "Starts its child again when it fails."),
    Repeat: rule("repeat", Decorator, (1, 1), &[TIMES.spec], "Starts its child again when it succeeds."),
    Inverter: rule("inverter", Decorator, (1, 1), &[], "Swaps success and failure."),
    ForceSuccess: rule("force_success", Decorator, (1, 1), &[], "Succeeds however its child ends."),
    ForceFailure: rule("force_failure", Decorator, (1, 1), &[], "Fails however its child ends."),
    UntilFailure: rule("until_failure", Decorator, (1, 1), &[], "Keeps running until its child fails."),
    Timeout: rule("timeout", Decorator, (1, 1), &[SECONDS.spec], "Halts its child and fails when time is up."),
    Delay: rule("delay", Decorator, (1, 1), &[SECONDS.spec], "Waits, then runs its child."),
    Cooldown: rule("cooldown", Decorator, (1, 1), &[SECONDS.spec], "Fails for a while after its child has ended."),
    RunOnce: rule("run_once", Decorator, (1, 1), &[THEN_SKIP.spec], "Runs its child to the end once in a run."),
    BestOf: rule("best_of", Decorator, (1, 1), &[ITEMS.spec, ITEM_TO.spec, SAME_BY.spec, FILTER.spec, HIGHEST.spec, ITEM_MARGIN.spec, ONCE.spec], "Rates each item of a list, and runs its child on the best."),
    Verify: rule("verify", Decorator, (1, 1), &[], "Drops its child's commands and fails if they do not pass."),
    Subtree: rule("subtree", Leaf, (0, 0), &[ROOT.spec, FILE.spec, SHARE_BLACKBOARD.spec, PRIVATE_KEYS.spec, REPLACE.spec], "Its own instance of a branch, with its own blackboard."),
    Action: KindSpec { settings: STUB, ..logic("action", Leaf, &[Call::Tick, Call::Halt], "Does something, for one tick or many.") },
    Condition: KindSpec { settings: OF_CONDITIONS, ..logic("condition", Leaf, &[Call::Check], "Succeeds if something is true.") },
    Wait: rule("wait", Leaf, (0, 0), &[SECONDS.spec], "Runs for a while, then succeeds."),
    WaitForEvent: rule("wait_for_event", Leaf, (0, 0), &[EVENT.spec, DATA_TO.spec], "Runs until an event comes, then succeeds."),
    Set: rule("set", Leaf, (0, 0), &[KEY.spec, VALUE.spec], "Writes a blackboard key."),
    Success: rule("success", Leaf, (0, 0), &[], "Always succeeds."),
    Failure: rule("failure", Leaf, (0, 0), &[], "Always fails."),
}

impl Kind {
    pub fn spec(self) -> &'static KindSpec {
        &KINDS[self as usize]
    }

    pub fn setting(self, name: &str) -> Option<&'static SettingSpec> {
        self.spec().settings.iter().find(|setting| setting.name == name)
    }
}

impl KindSpec {
    /// How many children it takes, in words.
    pub fn children_in_words(&self) -> String {
        match (self.least_children, self.most_children) {
            (0, 0) => "no children".into(),
            (1, 1) => "one child".into(),
            (1, MANY) => "one or more children".into(),
            (least, most) => format!("{least} or {most} children"),
        }
    }
}
