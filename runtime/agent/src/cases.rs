//! The kinds of values that scripts have, and sets of them. The type check, the compiler and the table of
//! [built-ins](crate::builtins) all speak in these.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::types::Type;
use crate::value::Value;

/// A kind of value. Devices send these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Case {
    Unit,
    Bool,
    Int,
    Float,
    /// Any string.
    Text,
    /// One of the strings that are known before the run.
    Choice,
    Record,
    List,
    /// A string that is built during the run. Only notes and reasons take one, so it needs no letters.
    Message,
    /// `ctx`, `ctx.world` and `ctx.params`, which are the same throughout a call.
    Context,
    World,
    Params,
    /// A character.
    Letter,
    /// The `()` in a field that is there, where a script tells that from a field that is absent.
    Cleared,
    /// A float that comes from `ctx.time`. With 32 bits it is kept in microseconds, as it grows large.
    Time,
}

impl Case {
    pub const ALL: [Self; 15] = {
        use Case::*;
        [
            Unit, Bool, Int, Float, Text, Choice, Record, List, Message, Context, World, Params, Letter,
            Cleared, Time,
        ]
    };
    /// The cases that a key without a type can hold on a device.
    pub const SCALARS: [Self; 5] = [Self::Unit, Self::Bool, Self::Int, Self::Float, Self::Text];

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Unit => Self::Unit,
            Value::Bool(_) => Self::Bool,
            Value::Int(_) => Self::Int,
            Value::Float(_) => Self::Float,
            Value::Text(_) => Self::Choice,
            Value::List(_) => Self::List,
            Value::Map(_) => Self::Record,
        }
    }

    /// Whether a device stores more of it than that it is this case.
    pub fn has_payload(self) -> bool {
        !matches!(
            self,
            Self::Unit | Self::Message | Self::Context | Self::World | Self::Params | Self::Cleared
        )
    }

    /// Its name as a variant in generated code.
    pub fn name(self) -> String {
        if self == Self::Unit { "Unset".into() } else { format!("{self:?}") }
    }

    pub fn in_words(self) -> String {
        match self {
            Self::Unit | Self::Cleared => "()".into(),
            Self::Letter => "a character".into(),
            Self::Int => "a whole number".into(),
            Self::Float | Self::Time => "a float".into(),
            Self::Context => "`ctx`".into(),
            _ => Cases::of(&[self]).in_words(),
        }
    }

    /// This case with all that Rhai can compare it with.
    pub fn family(self) -> Cases {
        FAMILIES.iter().find(|(family, _)| family.has(self)).map_or(Cases::of(&[self]), |(family, _)| *family)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cases(u16);

const FAMILIES: [(Cases, &str); 5] = [
    (Cases::MAP, "a map"),
    (Cases::NUMBER, "a number"),
    (Cases::STRING, "a string"),
    (Cases::LIST, "an array"),
    (Cases::BOOL, "true or false"),
];

impl Cases {
    pub const BOOL: Self = Self::of(&[Case::Bool]);
    pub const INT: Self = Self::of(&[Case::Int]);
    pub const FLOAT: Self = Self::of(&[Case::Float]);
    pub const NUMBER: Self = Self::INT.or(Self::FLOAT);
    pub const STRING: Self = Self::of(&[Case::Text, Case::Choice, Case::Message]);
    pub const LIST: Self = Self::of(&[Case::List]);
    pub const MAP: Self = Self::of(&[Case::Record, Case::World, Case::Params]);
    pub const ANY: Self = Self::of(&Case::ALL);

    pub const fn of(cases: &[Case]) -> Self {
        match cases {
            [first, rest @ ..] => Self(1 << *first as u16).or(Self::of(rest)),
            [] => Self(0),
        }
    }

    /// The cases that may fit a declared type, going by their kind alone.
    pub fn fitting(declared: &Type) -> Self {
        match declared {
            Type::Any => Self::ANY,
            Type::Unit => Self::of(&[Case::Unit]),
            Type::Bool => Self::BOOL,
            Type::Int(_) => Self::INT,
            Type::Float(_) => Self::NUMBER,
            Type::Text | Type::Choice(_) => Self::STRING,
            Type::Record(_) => Self::MAP,
            Type::List(..) => Self::LIST,
            Type::Either(all) => all.iter().map(Self::fitting).fold(Self::default(), Self::or),
        }
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn has(self, case: Case) -> bool {
        self.0 & 1 << case as u16 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_within(self, other: Self) -> bool {
        self.without(other).is_empty()
    }

    pub fn iter(self) -> impl Iterator<Item = Case> {
        Case::ALL.into_iter().filter(move |&case| self.has(case))
    }

    /// Its one case, if it has just one.
    pub fn only(self) -> Option<Case> {
        self.0.is_power_of_two().then(|| Case::ALL[self.0.trailing_zeros() as usize])
    }

    /// For a message: "a number or a string".
    pub fn in_words(self) -> String {
        let words = FAMILIES.iter().filter(|(family, _)| family.overlaps(self)).map(|(_, words)| *words);
        match Vec::from_iter(words) {
            _ if self == Self::FLOAT => "a decimal number".into(),
            words if words.is_empty() => "nothing".into(),
            words => words.join(" or "),
        }
    }
}
