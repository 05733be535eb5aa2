//! The functions that rules and compiled scripts call. Each is either written in the intermediate form, as
//! [`Helper::function`], or provided by each language's template and by the prover.

use super::expr::Expr;
use super::stmt::Stmt;
use super::types::Type::{self, *};

/// What a helper gets besides its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    None,
    Context,
    Graph,
}

const PURE: bool = false;
const ACTS: bool = true;

macro_rules! helpers {
    ($($(#[$doc:meta])* $helper:ident: $name:literal, $receiver:ident, $acts:ident, [$($parameter:expr),*] -> $result:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper { $($(#[$doc])* $helper),* }

        impl Helper {
            pub const ALL: &[Self] = &[$(Self::$helper),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$helper => $name),* }
            }

            pub fn receiver(self) -> Receiver {
                match self { $(Self::$helper => Receiver::$receiver),* }
            }

            pub fn acts(self) -> bool {
                match self { $(Self::$helper => $acts),* }
            }

            pub fn signature(self) -> (Vec<Type>, Type) {
                match self { $(Self::$helper => (vec![$($parameter),*], $result)),* }
            }
        }
    };
}

helpers! {
    ToStatus: "to_status", None, PURE, [Bool] -> Status;
    ToEvent: "to_event", None, PURE, [Status] -> Event;
    ToStep: "to_step", None, PURE, [Bool, U32, Status] -> Step;
    ToLast: "to_last", None, PURE, [Step] -> Last;
    /// A number as a count with a least value, and what a negative one stands for.
    ToCount: "to_count", None, PURE, [Float, U32, U32] -> U32;
    ToMicros: "to_micros", None, PURE, [Float] -> U64;
    ToWeight: "to_weight", None, PURE, [Float] -> Float;
    /// Gives its second argument. The first is a question that is only asked for its errors.
    KnownAnswer: "known_answer", None, PURE, [Bool, Bool] -> Bool;
    IsNan: "is_nan", None, PURE, [Float] -> Bool;
    IsFinished: "is_finished", None, PURE, [Status] -> Bool;
    IsMatch: "is_match", None, PURE, [Value, Value] -> Bool;
    /// Which of the graph's actions a node is.
    ActionIndex: "index_of_action", None, PURE, [Node] -> Index;
    StatusOf: "status_of", None, PURE, [Status.or_error()] -> Status;
    StepOf: "step_of", None, PURE, [Next.or_error()] -> Step;
    /// Notes which function of which node is about to be called.
    Enter: "enter", Context, ACTS, [Node, Call] -> Unit;
    Draw: "draw", Context, PURE, [Node, Call, U32] -> Float;
    HasElapsed: "has_elapsed", Context, PURE, [U64, U64] -> Bool;
    Get: "get", Context, PURE, [Key] -> Value;
    Put: "put", Context, ACTS, [Key, Value] -> Bool;
    /// The end of the list of commands.
    Mark: "mark", Context, PURE, [] -> U32;
    CommandAt: "command", Context, PURE, [U32] -> CommandRef;
    DropSince: "drop_since", Context, ACTS, [U32] -> Unit;
    DropBetween: "drop_between", Context, ACTS, [U32, U32] -> Unit;
    PutFirst: "put_first", Context, ACTS, [U32] -> Unit;
    /// Opens a layer of writes, which one of the next four closes.
    Begin: "begin", Context, ACTS, [] -> Unit;
    Undo: "undo", Context, ACTS, [] -> Unit;
    Commit: "commit", Context, ACTS, [] -> Unit;
    Keep: "keep", Context, ACTS, [] -> Unit;
    Hide: "hide", Context, ACTS, [] -> Layer;
    Reveal: "reveal", Context, ACTS, [Layer] -> Unit;
    Trace: "trace", Graph, ACTS, [Node, Event] -> Unit;
    /// Records a node's error.
    Blame: "blame", Graph, ACTS, [Node] -> Unit;
    /// A finite number, or else NaN and the node's error.
    ReadNumber: "read_number", Graph, ACTS, [Node, Value] -> Float;
    /// `AnswerOf` to `EmitResult` take what the entered function has returned, and record its error.
    AnswerOf: "answer_of", Graph, ACTS, [Bool.or_error()] -> Bool;
    ApplicabilityOf: "applicability_of", Graph, ACTS, [Bool.or_error()] -> Bool;
    CostOf: "cost_of", Graph, ACTS, [Float.or_error()] -> Float;
    EmitResult: "emit_result", Graph, ACTS, [Command.or_error()] -> Bool;
    /// Whether the call has succeeded. It takes a result of any type.
    FinishCall: "finish_call", Graph, ACTS, [Unit.or_error()] -> Bool;

    /// From here on, the helpers serve compiled scripts. Those that act may make the call an error.
    Fail: "fail", Context, ACTS, [] -> Unit;
    HasFailed: "has_failed", Context, PURE, [] -> Bool;
    /// Counts a round of a loop, and says whether the call may go on.
    Spend: "spend", Context, ACTS, [] -> Bool;
    MarkWritten: "mark_written", Context, ACTS, [Key] -> Unit;
    Random: "next_random", Context, ACTS, [] -> Float;
    Time: "time", Context, PURE, [] -> Float;
    /// The same as [`Time`](Self::Time), in microseconds.
    Micros: "time_in_micros", Context, PURE, [] -> Time;
    TimeToSeconds: "time_to_seconds", None, PURE, [Time] -> Float;
    SecondsToTime: "seconds_to_time", None, PURE, [Float] -> Time;
    Add: "add", Context, ACTS, [Int, Int] -> Int;
    Subtract: "subtract", Context, ACTS, [Int, Int] -> Int;
    Multiply: "multiply", Context, ACTS, [Int, Int] -> Int;
    Divide: "checked_divide", Graph, ACTS, [Int, Int] -> Int;
    Remainder: "checked_remainder", Graph, ACTS, [Int, Int] -> Int;
    Power: "power", Context, ACTS, [Int, Int] -> Int;
    Absolute: "checked_abs", Graph, ACTS, [Int] -> Int;
    Sign: "checked_sign", Graph, ACTS, [Float] -> Int;
    ToInt: "checked_to_int", Graph, ACTS, [Float] -> Int;
    /// A script's index into a list of some length. A negative one counts from the end.
    CheckedIndex: "checked_index", Graph, ACTS, [Int, Int] -> Index;
    ToChoice: "to_choice", Context, ACTS, [Text] -> Choice;
    ToChild: "to_child", Context, ACTS, [Int] -> Next;
    ToReturn: "to_return", None, PURE, [Status] -> Next;
    ToText: "to_text", None, PURE, [Choice] -> Text;
    IsSameText: "is_same_text", None, PURE, [Text, Text] -> Bool;
    /// These count letters, not bytes.
    TextLength: "text_length", None, PURE, [Text] -> Int;
    LetterAt: "letter_at", None, PURE, [Text, Index] -> Int;
    StartsWith: "starts_with", None, PURE, [Text, Text] -> Bool;
    EndsWith: "ends_with", None, PURE, [Text, Text] -> Bool;
    HasText: "has_text", None, PURE, [Text, Text] -> Bool;
    /// Whether the state has room for a copy of it.
    CanKeep: "can_keep", None, PURE, [Text] -> Bool;
    IsFinite: "is_finite", None, PURE, [Float] -> Bool;
    /// Rhai compares floats by their difference, relative to the larger one.
    Difference: "to_difference", None, PURE, [Float, Float] -> Float;
    IsEqual: "is_equal", None, PURE, [Float, Float] -> Bool;
    IsLess: "is_less", None, PURE, [Float, Float] -> Bool;
    IsAtMost: "is_at_most", None, PURE, [Float, Float] -> Bool;
    IsGreater: "is_greater", None, PURE, [Float, Float] -> Bool;
    IsAtLeast: "is_at_least", None, PURE, [Float, Float] -> Bool;
    ShiftLeft: "shift_left", None, PURE, [Int, Int] -> Int;
    ShiftRight: "shift_right", None, PURE, [Int, Int] -> Int;
    BitsAnd: "bits_and", None, PURE, [Int, Int] -> Int;
    BitsOr: "bits_or", None, PURE, [Int, Int] -> Int;
    BitsXor: "bits_xor", None, PURE, [Int, Int] -> Int;
    MinInt: "min_int", None, PURE, [Int, Int] -> Int;
    MaxInt: "max_int", None, PURE, [Int, Int] -> Int;
    MinFloat: "min_float", None, PURE, [Float, Float] -> Float;
    MaxFloat: "max_float", None, PURE, [Float, Float] -> Float;
}

impl Helper {
    pub fn of(self, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::Helper(self, arguments.into_iter().collect())
    }

    pub fn is_free_function(self, name: &str) -> bool {
        (self.receiver() == Receiver::None || self.function(false).is_some()) && self.name() == name
    }

    /// Calls it for its effect.
    pub fn run<const N: usize>(self, arguments: [Expr; N]) -> Stmt {
        Stmt::Do(self.of(arguments))
    }
}
