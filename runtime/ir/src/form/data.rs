//! The types, constants and operations that compiled scripts add to a module.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_agent::cases::Case;

use super::expr::{Expr, Variable};
use super::types::Type;

/// What zero is in a device's enum of choices, if an observation has one. It sorts before all others.
pub const ZERO_CHOICE: &str = "";
/// What an observed choice that is left at zero stands for, if its type has this one.
pub const NO_CHOICE: &str = "none";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// As scripts name it.
    pub key: Text,
    /// An identifier, which may be a keyword.
    pub name: String,
    pub holds: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Record(Vec<Member>),
    Optional(Type),
    /// With the most items that it has room for.
    List(Type, usize),
    Either(Vec<(Case, Type)>),
}

/// A type with parts. Its name tells it from all others.
#[derive(Eq)]
pub struct Data {
    pub name: String,
    pub form: Form,
}

impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Hash for Data {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl std::fmt::Debug for Data {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

impl Data {
    /// Whether Rust needs a declaration for it. The others are instances of generic types.
    pub fn is_nominal(&self) -> bool {
        matches!(self.form, Form::Record(_) | Form::Either(_))
    }

    pub fn parts(&self) -> Vec<&Type> {
        match &self.form {
            Form::Record(members) => members.iter().map(|member| &member.holds).collect(),
            Form::Optional(inner) | Form::List(inner, _) => vec![inner],
            Form::Either(cases) => cases.iter().map(|case| &case.1).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    World,
    Params,
    /// One of the module's constants.
    Constant(usize),
    /// Takes each member in order.
    Record,
    Items,
    /// `Wrap`, `Is` and `As` make, test and open a value with several cases.
    Wrap(Case),
    Is(Case),
    As(Case),
    Length,
    /// From one kind of number to another.
    Cast,
    Negate,
    /// Takes a flag, and evaluates the second operand or the third.
    Select,
    /// A function of floats, by its name in C.
    Math(&'static str),
    Query(usize),
    /// Makes the call an error, and gives zero.
    Failed,
    /// Adds a command, unless the call has failed.
    Send,
    /// The command at an index.
    CommandCopy,
    /// What a compiled function has returned, or its error, as a hand-written one gives it.
    Result,
    /// From here on, only proofs have the operations. The first three give what a rule sees of the decision.
    Commands,
    IsActive(Text),
    StatusOf(Text),
    /// The interpreter goes on from here, where a compiled script has no room.
    OutOfRoom,
    /// The interpreter takes at most so many operations for the code that follows.
    Operations(usize),
    /// A flag that depends on fields which the interface does not declare.
    Undeclared,
    /// Only live runs have the last two. This passes values through one of their [doors](crate::live::Door).
    Door(usize),
    /// The parts of a string that is built, with the index of their types.
    Parts(usize),
}

impl Op {
    pub fn of(self, result: Type, operands: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::Op(self, result, operands.into_iter().collect())
    }

    pub fn acts(&self) -> bool {
        matches!(
            self,
            Self::Query(_)
                | Self::Failed
                | Self::Send
                | Self::Result
                | Self::OutOfRoom
                | Self::Operations(_)
                | Self::Door(_)
        )
    }

    pub fn needs_graph(&self) -> bool {
        self.acts() || matches!(self, Self::World | Self::Params | Self::CommandCopy)
    }
}

/// A function of the observation, which the user writes.
pub struct Query {
    pub name: String,
    /// As scripts name it.
    pub key: Text,
    pub arguments: Vec<Variable>,
    pub result: Type,
    /// Whether anything may call it.
    pub is_declared: bool,
}

pub struct Definitions {
    /// Each comes after its parts.
    pub data: Vec<Arc<Data>>,
    pub aliases: Vec<(String, Type)>,
    /// All that any [`Type::Choice`] can be, each with an identifier.
    pub choices: BTreeMap<Text, String>,
    pub constants: Vec<Expr>,
    pub world: Type,
    pub command: Type,
    /// The struct of parameters with its first values, if there are any.
    pub params: Option<Expr>,
    pub queries: Vec<Query>,
    /// The observed records that a script uses as a whole, so that a further field would make a difference.
    pub whole_records: Vec<Type>,
    pub is_32_bit: bool,
}

impl Definitions {
    /// With their indices, which devices send.
    pub fn declared_queries(&self) -> impl Iterator<Item = (usize, &Query)> {
        self.queries.iter().enumerate().filter(|(_, query)| query.is_declared)
    }

    /// The types of the observation, the command and the queries.
    pub fn exchanged(&self) -> impl Iterator<Item = &Type> {
        let of_queries = self.declared_queries().flat_map(|(_, query)| {
            query.arguments.iter().map(|argument| &argument.holds).chain([&query.result])
        });
        [&self.world, &self.command].into_iter().chain(of_queries)
    }

    /// The types with parts that are among or within `types`, each after its own parts.
    pub fn data_within<'t>(&self, types: impl IntoIterator<Item = &'t Type>) -> Vec<Arc<Data>> {
        let (mut names, mut waiting) = (BTreeSet::new(), Vec::from_iter(types));
        while let Some(holds) = waiting.pop() {
            match holds {
                Type::Data(data) if names.insert(&data.name) => waiting.extend(data.parts()),
                Type::Array(inner, _) | Type::Result(inner) => waiting.push(inner),
                _ => {}
            }
        }
        self.data.iter().filter(|data| names.contains(&data.name)).cloned().collect()
    }
}
