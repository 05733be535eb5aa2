//! What scripts can use without defining it: the members of `ctx`, and the functions of Rhai's that Arbitree
//! knows. The type check, completion, the debugger and the compiler read these tables.

use crate::cases::{Case, Cases};
use crate::observation::Query;

/// Declares an enum and its table from one list.
macro_rules! members {
    ($(#[$doc:meta])* $name:ident { $($variant:ident -> $gives:ident: $reference:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name, arguments and help.
            pub const fn reference(self) -> Query {
                match self { $(Self::$variant => $reference),* }
            }

            pub fn gives(self) -> Gives {
                match self { $(Self::$variant => $gives),* }
            }

            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|member| member.reference().name == name)
            }
        }
    };
}

members! {
    ContextField {
        World -> UNKNOWN: Query::field("world", "This agent's observation."),
        Params -> UNKNOWN: Query::field("params", "The node's parameters."),
        Node -> TEXT: Query::field("node", "The node's id."),
        Children -> INT: Query::field("children", "How many children the node has."),
        Agent -> INT: Query::field("agent", "The agent's number, from 0."),
        Tick -> INT: Query::field("tick", "The tick's number, from 0."),
        Time -> FLOAT: Query::field("time", "The world's time in seconds."),
    }
}

members! {
    ContextMethod {
        Get -> UNKNOWN: Query::call("get", &["key"], "A blackboard value, or () if the key is not set."),
        Set -> UNIT: Query::call("set", &["key", "value"], "Writes a blackboard value."),
        Emit -> UNIT: Query::call("emit", &["command"], "Adds a command to this tick's."),
        Event -> UNKNOWN: Query::call("event", &["name"], "The data of this tick's event of that name, true if it has no data, or () if there is none."),
        Events -> UNKNOWN: Query::call("events", &["name"], "The same for all events of that name, as an array."),
        Raise -> UNIT: Query::call("raise", &["name"], "Makes an event for the next tick."),
        RaiseWithData -> UNIT: Query::call("raise", &["name", "data"], "Makes an event with data for the next tick."),
        Random -> FLOAT: Query::call("random", &[], "A repeatable random number, from 0.0 up to 1.0."),
        Note -> UNIT: Query::call("note", &["text"], "Explains this call's result in the debugger."),
    }
}

impl ContextMethod {
    /// The method that a call with so many arguments reaches.
    pub fn called(name: &str, arguments: usize) -> Option<Self> {
        let fits = |query: Query| query.name == name && query.arguments.map(<[_]>::len) == Some(arguments);
        Self::ALL.iter().copied().find(|method| fits(method.reference()))
    }
}

/// The fields and methods of `ctx`.
pub fn context_reference() -> impl Iterator<Item = Query> {
    let fields = ContextField::ALL.iter().map(|field| field.reference());
    fields.chain(ContextMethod::ALL.iter().map(|method| method.reference()))
}

/// What a call returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    Always(Case),
    /// A whole number if all its arguments are, and else a float.
    Number,
    /// Of an array: one of its items, or `()`.
    Item,
    /// Of an array: an array of some of its items.
    Items,
    /// Of an array: an array of what its closure returns.
    Results,
    Unknown,
}

/// What a function does to its owner, which is its first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// It removes or moves parts, and adds none.
    Changes,
    /// It keeps its last argument in the owner.
    Stores,
    /// It keeps the parts of its last argument in the owner.
    Merges,
}

/// What a function of arrays passes to its closure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passes {
    Nothing,
    Item,
    TwoItems,
    SumAndItem,
}

/// A function that the compiler models, or that the type check treats in a way of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Abs,
    Sign,
    Min,
    Max,
    ToFloat,
    ToInt,
    /// Multiplies by this number.
    Scale(f64),
    Constant(f64),
    Fraction,
    IsZero,
    IsOdd,
    IsEven,
    IsNan,
    IsFinite,
    IsInfinite,
    LogToBase,
    /// By its name in C's maths library.
    Maths(&'static str),
    Len,
    IsEmpty,
    Contains,
    IndexOf,
    Get,
    Push,
    Pad,
    Pop,
    Shift,
    Remove,
    Clear,
    Truncate,
    Insert,
    Set,
    Append,
    Chop,
    Reverse,
    Sort,
    Retain,
    Drain,
    Extract,
    Filter,
    Map,
    Any,
    All,
    Find,
    FindMap,
    Reduce,
    Keys,
    Values,
    StartsWith,
    EndsWith,
    Print,
    ToText,
    TypeOf,
}

#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// What its first argument may be. A function of numbers takes the same for all arguments.
    pub owners: Cases,
    /// How many arguments it takes, with its owner.
    pub counts: &'static [usize],
    pub gives: Gives,
    pub effect: Effect,
    pub passes: Passes,
    /// Whether it can be written without brackets, as in `list.len`.
    pub is_property: bool,
    pub function: Option<Function>,
}

const UNIT: Gives = Gives::Always(Case::Unit);
const BOOL: Gives = Gives::Always(Case::Bool);
const INT: Gives = Gives::Always(Case::Int);
const FLOAT: Gives = Gives::Always(Case::Float);
const TEXT: Gives = Gives::Always(Case::Text);
const UNKNOWN: Gives = Gives::Unknown;

const fn row(name: &'static str, owners: Cases, counts: &'static [usize], gives: Gives) -> Builtin {
    let (effect, passes) = (Effect::Reads, Passes::Nothing);
    Builtin { name, owners, counts, gives, effect, passes, is_property: false, function: None }
}

const fn maths(name: &'static str, in_c: &'static str, counts: &'static [usize]) -> Builtin {
    row(name, Cases::FLOAT, counts, FLOAT).is(Function::Maths(in_c))
}

#[rustfmt::skip]
pub static BUILTINS: &[Builtin] = {
    use core::f64::consts::{E, PI};
    use {Effect::*, Function::*, Gives::{Item, Items, Number, Results}};
    let (number, list, map, string) = (Cases::NUMBER, Cases::LIST, Cases::MAP, Cases::STRING);
    let collection = list.or(map).or(string);
    &[
        row("abs", number, &[1], Number).is(Abs),
        row("min", number, &[2], Number).is(Min),
        row("max", number, &[2], Number).is(Max),
        row("sign", number, &[1], INT).is(Sign),
        row("to_int", number, &[1], INT).is(ToInt),
        row("to_float", number, &[1], FLOAT).is(ToFloat),
        row("is_zero", number, &[1], BOOL).is(IsZero).property(),
        row("is_odd", Cases::INT, &[1], BOOL).is(IsOdd).property(),
        row("is_even", Cases::INT, &[1], BOOL).is(IsEven).property(),
        row("is_nan", Cases::FLOAT, &[1], BOOL).is(IsNan).property(),
        row("is_finite", Cases::FLOAT, &[1], BOOL).is(IsFinite).property(),
        row("is_infinite", Cases::FLOAT, &[1], BOOL).is(IsInfinite).property(),
        row("fraction", Cases::FLOAT, &[1], FLOAT).is(Fraction).property(),
        row("to_degrees", Cases::FLOAT, &[1], FLOAT).is(Scale(180.0 / PI)),
        row("to_radians", Cases::FLOAT, &[1], FLOAT).is(Scale(PI / 180.0)),
        row("E", Cases::FLOAT, &[0], FLOAT).is(Constant(E)),
        row("PI", Cases::FLOAT, &[0], FLOAT).is(Constant(PI)),
        row("log", Cases::FLOAT, &[2], FLOAT).is(LogToBase),
        maths("log", "log10", &[1]),
        maths("ln", "log", &[1]),
        maths("exp", "exp", &[1]),
        maths("sqrt", "sqrt", &[1]),
        maths("hypot", "hypot", &[2]),
        maths("sin", "sin", &[1]),
        maths("cos", "cos", &[1]),
        maths("tan", "tan", &[1]),
        maths("sinh", "sinh", &[1]),
        maths("cosh", "cosh", &[1]),
        maths("tanh", "tanh", &[1]),
        maths("asin", "asin", &[1]),
        maths("acos", "acos", &[1]),
        maths("atan", "atan", &[1]),
        maths("atan", "atan2", &[2]),
        maths("asinh", "asinh", &[1]),
        maths("acosh", "acosh", &[1]),
        maths("atanh", "atanh", &[1]),
        maths("floor", "floor", &[1]).property(),
        maths("ceiling", "ceil", &[1]).property(),
        maths("round", "round", &[1]).property(),
        maths("int", "trunc", &[1]).property(),

        row("len", collection, &[1], INT).is(Len).property(),
        row("is_empty", collection, &[1], BOOL).is(IsEmpty).property(),
        row("contains", collection, &[2], BOOL).is(Contains),
        row("get", collection, &[2], Item).is(Get),
        row("index_of", list.or(string), &[2, 3], INT).is(IndexOf).passing(Passes::Item),
        row("push", list, &[2], UNIT).is(Push).which(Stores),
        row("pad", list.or(string), &[3], UNIT).is(Pad).which(Stores),
        row("insert", list, &[3], UNIT).is(Insert).which(Stores),
        row("set", collection, &[3], UNIT).is(Set).which(Stores),
        row("append", list.or(string), &[2], UNIT).is(Append).which(Merges),
        row("pop", list.or(string), &[1], Item).is(Pop).which(Changes),
        row("shift", list, &[1], Item).is(Shift).which(Changes),
        row("remove", collection, &[2], Item).is(Remove).which(Changes),
        row("clear", collection, &[1], UNIT).is(Clear).which(Changes),
        row("truncate", list.or(string), &[2], UNIT).is(Truncate).which(Changes),
        row("chop", list, &[2], UNIT).is(Chop).which(Changes),
        row("reverse", list, &[1], UNIT).is(Reverse).which(Changes),
        row("sort", list, &[1, 2], UNIT).is(Sort).which(Changes).passing(Passes::TwoItems),
        row("sort_by", list, &[2], UNIT).is(Sort).which(Changes).passing(Passes::TwoItems),
        row("dedup", list, &[1, 2], UNIT).which(Changes).passing(Passes::TwoItems),
        row("retain", list.or(map), &[2, 3], Items).is(Retain).which(Changes).passing(Passes::Item),
        row("drain", list.or(map), &[2, 3], Items).is(Drain).which(Changes).passing(Passes::Item),
        row("split", list.or(string), &[1, 2, 3], Items).which(Changes),
        row("extract", list, &[2, 3], Items).is(Extract),
        row("filter", list.or(map), &[2], Items).is(Filter).passing(Passes::Item),
        row("map", list.or(map), &[2], Results).is(Map).passing(Passes::Item),
        row("some", list, &[2], BOOL).is(Any).passing(Passes::Item),
        row("all", list, &[2], BOOL).is(All).passing(Passes::Item),
        row("find", list, &[2, 3], Item).is(Find).passing(Passes::Item),
        row("find_map", list, &[2, 3], UNKNOWN).is(FindMap).passing(Passes::Item),
        row("reduce", list, &[2, 3], UNKNOWN).is(Reduce).passing(Passes::SumAndItem),
        row("reduce_rev", list, &[2, 3], UNKNOWN).passing(Passes::SumAndItem),
        row("keys", map, &[1], UNKNOWN).is(Keys),
        row("values", map, &[1], UNKNOWN).is(Values),
        row("to_json", map, &[1], TEXT),
        row("starts_with", string, &[2], BOOL).is(StartsWith),
        row("ends_with", string, &[2], BOOL).is(EndsWith),
        row("to_upper", string, &[1], TEXT),
        row("to_lower", string, &[1], TEXT),
        row("bytes", string, &[1], INT).property(),
        row("chars", string, &[1, 2, 3], UNKNOWN).property(),
        row("bits", Cases::INT, &[1, 2, 3], UNKNOWN).property(),

        row("tag", Cases::ANY, &[1], INT).property(),
        row("type_of", Cases::ANY, &[1], TEXT).is(TypeOf),
        row("to_string", Cases::ANY, &[1], TEXT).is(ToText),
        row("to_debug", Cases::ANY, &[1], TEXT).is(ToText),
        row("print", Cases::ANY, &[1], UNIT).is(Print),
        row("debug", Cases::ANY, &[1], UNIT).is(Print),
    ]
};

impl Builtin {
    const fn is(self, function: Function) -> Self {
        Self { function: Some(function), ..self }
    }

    const fn which(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    const fn passing(self, passes: Passes) -> Self {
        Self { passes, ..self }
    }

    const fn property(self) -> Self {
        Self { is_property: true, ..self }
    }

    /// Any row with this name, however many arguments it takes.
    pub fn named(name: &str) -> Option<&'static Self> {
        BUILTINS.iter().find(|builtin| builtin.name == name)
    }

    /// The row for a call with so many arguments, its owner included.
    pub fn called(name: &str, count: usize) -> Option<&'static Self> {
        BUILTINS.iter().find(|builtin| builtin.name == name && builtin.counts.contains(&count))
    }

    /// Whether all its arguments must be numbers.
    pub fn is_of_numbers(&self) -> bool {
        self.owners.is_within(Cases::NUMBER) && self.function.is_some()
    }
}

/// What Rhai can call on any map, and so on an observation that is plain data.
pub const FUNCTIONS_OF_MAPS: [&str; 22] = [
    "call",
    "clear",
    "contains",
    "curry",
    "debug",
    "drain",
    "fill_with",
    "filter",
    "get",
    "is_empty",
    "keys",
    "len",
    "map",
    "mixin",
    "print",
    "remove",
    "retain",
    "set",
    "to_json",
    "to_string",
    "type_of",
    "values",
];
