//! Every node type, described once. Checks, the schema, the palette, the inspector and the
//! reference page all read this table.

use arbitree_agent::Call;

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

/// What a setting holds. Counts, seconds and values may also be read from the blackboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingType {
    Count {
        least: u32,
    },
    Seconds,
    /// A fixed number, 0 or more.
    Amount,
    Flag {
        default: bool,
    },
    /// The name of a blackboard key.
    Key,
    Value,
    Values,
    NodeId,
    File,
    /// `success`, `failure` or `running`, or a series of those.
    Result,
    /// Values by blackboard key.
    Outputs,
}

#[derive(Clone, Copy, Debug)]
pub struct SettingSpec {
    pub name: &'static str,
    pub holds: SettingType,
    /// What its absence means; `None` if it is required.
    pub absent: Option<&'static str>,
    pub help: &'static str,
    /// It counts only while the leaf has no logic.
    pub is_for_stub: bool,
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

const fn setting(
    name: &'static str,
    holds: SettingType,
    absent: Option<&'static str>,
    help: &'static str,
) -> SettingSpec {
    SettingSpec { name, holds, absent, help, is_for_stub: false }
}

const fn for_stub(
    name: &'static str,
    holds: SettingType,
    absent: &'static str,
    help: &'static str,
) -> SettingSpec {
    SettingSpec { is_for_stub: true, ..setting(name, holds, Some(absent), help) }
}

const REQUIRE_COMMAND: SettingSpec = setting(
    "require_command",
    SettingType::Flag { default: false },
    Some("false"),
    "An option that runs without a command is rejected.",
);
const HIGHEST: SettingSpec = setting(
    "highest",
    SettingType::Flag { default: false },
    Some("false"),
    "The estimators give scores, and the highest wins.",
);
const MARGIN: SettingSpec =
    setting("margin", SettingType::Amount, Some("0"), "By how much a rival must beat the option in control.");
const TIMES: SettingSpec =
    setting("times", SettingType::Count { least: 0 }, Some("no limit"), "Attempts in all.");
const SECONDS: SettingSpec = setting("seconds", SettingType::Seconds, None, "In the world's time.");
const SUCCESSES: SettingSpec =
    setting("successes", SettingType::Count { least: 1 }, Some("all"), "How many children must succeed.");
const FAILURES: SettingSpec =
    setting("failures", SettingType::Count { least: 1 }, Some("1"), "How many failed children fail it.");
const STUB: &[SettingSpec] = &[
    for_stub(
        "result",
        SettingType::Result,
        "success",
        "What it answers, or a series of answers. The last repeats.",
    ),
    for_stub(
        "seconds",
        SettingType::Seconds,
        "not set",
        "An action runs this long before each result. On other leaves, each result holds this long.",
    ),
    for_stub("ticks", SettingType::Count { least: 1 }, "not set", "The same, counted in ticks."),
    for_stub(
        "outputs",
        SettingType::Outputs,
        "none",
        "What an action writes to the blackboard when it succeeds.",
    ),
];
const VARIABLE: SettingSpec =
    setting("variable", SettingType::Value, None, "The value to look for among the cases.");
const CASES: SettingSpec =
    setting("cases", SettingType::Values, None, "One value for each child but the last.");
const THEN_SKIP: SettingSpec = setting(
    "then_skip",
    SettingType::Flag { default: true },
    Some("true"),
    "Afterwards it is skipped; if false, it repeats the result.",
);
const KEY: SettingSpec = setting("key", SettingType::Key, None, "The key to write.");
const VALUE: SettingSpec = setting("value", SettingType::Value, None, "What to write.");
const ROOT: SettingSpec =
    setting("root", SettingType::NodeId, Some("the root of `file`"), "The node to make an instance of.");
const FILE: SettingSpec = setting("file", SettingType::File, Some("this file"), "The graph that holds it.");
const SHARE: SettingSpec = setting(
    "share_blackboard",
    SettingType::Flag { default: false },
    Some("false"),
    "Keys not in `params` are those of the scope outside.",
);

const PRIVATE: SettingSpec = setting(
    "private_keys",
    SettingType::Flag { default: false },
    Some("false"),
    "Keys that start with `_` are not shared.",
);
const AT_ONCE: SettingSpec = setting(
    "at_once",
    SettingType::Flag { default: false },
    Some("false"),
    "After a child that succeeds at once, the next starts in the same tick.",
);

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
    Priority: rule("priority", Arbitration, (1, MANY), &[REQUIRE_COMMAND], "Takes the first applicable option that passes."),
    Cost: rule("cost", Arbitration, (1, MANY), &[REQUIRE_COMMAND, HIGHEST, MARGIN], "Takes the cheapest applicable option that passes."),
    Random: rule("random", Arbitration, (1, MANY), &[REQUIRE_COMMAND], "Draws applicable options by weight until one passes."),
    Behavior: logic("behavior", Arbitration, &[Call::Command, Call::Applicable, Call::Committed, Call::GainControl, Call::LoseControl], "Says when it applies, and proposes a command."),
    Verifier: logic("verifier", Arbitration, &[Call::Verify], "Passes a command, or rejects it with a reason."),
    Estimator: logic("estimator", Arbitration, &[Call::Cost], "Puts a cost on a command."),
    Sequence: rule("sequence", Flow, (1, MANY), &[], "Runs children in order until one fails."),
    Fallback: rule("fallback", Flow, (1, MANY), &[], "Runs children in order until one succeeds."),
    ReactiveSequence: rule("reactive_sequence", Flow, (1, MANY), &[], "A sequence that starts from its first child each tick."),
    ReactiveFallback: rule("reactive_fallback", Flow, (1, MANY), &[], "A fallback that starts from its first child each tick."),
    SequenceWithMemory: rule("sequence_with_memory", Flow, (1, MANY), &[AT_ONCE], "A sequence that keeps its place through failure and halt."),
    Parallel: rule("parallel", Flow, (1, MANY), &[SUCCESSES, FAILURES], "Runs all children until enough succeed or fail."),
    ParallelAll: rule("parallel_all", Flow, (1, MANY), &[FAILURES], "Runs all children to their end."),
    IfThenElse: rule("if_then_else", Flow, (2, 3), &[], "Tests its first child once, then runs the second or third."),
    WhileDoElse: rule("while_do_else", Flow, (2, 3), &[], "Tests its first child each tick, and runs the second or third."),
    Switch: rule("switch", Flow, (1, MANY), &[VARIABLE, CASES], "Runs the child whose case matches, or else the last."),
    Control: KindSpec { least_children: 1, most_children: MANY, ..logic("control", Flow, &[Call::Next, Call::Halt], "Runs its children by a rule that you write.") },
    Retry: rule("retry", Decorator, (1, 1), &[TIMES], "Starts its child again when it fails."),
    Repeat: rule("repeat", Decorator, (1, 1), &[TIMES], "Starts its child again when it succeeds."),
    Inverter: rule("inverter", Decorator, (1, 1), &[], "Swaps success and failure."),
    ForceSuccess: rule("force_success", Decorator, (1, 1), &[], "Succeeds however its child ends."),
    ForceFailure: rule("force_failure", Decorator, (1, 1), &[], "Fails however its child ends."),
    UntilFailure: rule("until_failure", Decorator, (1, 1), &[], "Keeps running until its child fails."),
    Timeout: rule("timeout", Decorator, (1, 1), &[SECONDS], "Halts its child and fails when time is up."),
    Delay: rule("delay", Decorator, (1, 1), &[SECONDS], "Waits, then runs its child."),
    Cooldown: rule("cooldown", Decorator, (1, 1), &[SECONDS], "Fails for a while after its child has ended."),
    RunOnce: rule("run_once", Decorator, (1, 1), &[THEN_SKIP], "Runs its child to the end once in a run."),
    Verify: rule("verify", Decorator, (1, 1), &[], "Drops its child's commands and fails if they do not pass."),
    Subtree: rule("subtree", Leaf, (0, 0), &[ROOT, FILE, SHARE, PRIVATE], "Its own instance of a branch, with its own blackboard."),
    Action: KindSpec { settings: STUB, ..logic("action", Leaf, &[Call::Tick, Call::Halt], "Does something, for one tick or many.") },
    Condition: logic("condition", Leaf, &[Call::Check], "Succeeds if something is true."),
    Wait: rule("wait", Leaf, (0, 0), &[SECONDS], "Runs for a while, then succeeds."),
    Set: rule("set", Leaf, (0, 0), &[KEY, VALUE], "Writes a blackboard key."),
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
