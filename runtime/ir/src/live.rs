//! A graph's scripts in the intermediate form, for a run that has the interpreter beside it.
//!
//! There, types are only a guess. Each value is checked against its [`Shape`] as it comes in, and a call that meets
//! another, or that fails, is left to the interpreter. So the functions need to be right only where they succeed.

use std::collections::BTreeMap;
use std::sync::Arc;

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::types::Interface as Declared;
use arbitree_agent::{Call, NodeIndex, Text, Value};
use arbitree_graph::refusal::Refusal;
use arbitree_graph::{Plan, Problem, Project, Reader};

use crate::form::{Case, Expr, Function, Name, Type};
use crate::interface::Interface;

/// A query whose name starts with this stands for a function without an owner, as a world's script has them. A call of one
/// that returns nothing is left to the interpreter.
pub const GLOBAL: &str = "global::";

/// The values that a type stands for.
pub struct Shape {
    pub holds: Type,
    pub cases: Vec<Case>,
    pub choices: Vec<Text>,
    /// In the order of their names.
    pub fields: Vec<(Text, Arc<Shape>)>,
    /// A field without a value may be absent or hold `()`, and the type does not say which.
    pub is_loose: bool,
    pub item: Option<Arc<Shape>>,
}

/// A way for values into a call or out of it. The operands of [`Op::Door`](crate::Op::Door) go out, and its result comes in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Door<S> {
    /// Each with the key as the blackboard lists it.
    Read(Text, S),
    Write(Text, S),
    Emit(S),
    /// The command that `command` returns.
    Answer(S),
    Query {
        name: Text,
        arguments: Vec<S>,
        result: S,
    },
    /// Each with the parts of its text, or `None` if those are not known.
    Note(Option<Vec<S>>),
    Reason(Option<Vec<S>>),
    /// What `status` gives in a claim, for the nodes with this id or key.
    Status(Text, S),
    /// The data of the first event with this name, or a list of that of all.
    Event {
        name: Text,
        reads_all: bool,
        data: S,
    },
    Raise(Text, S),
    Print,
}

/// Where a value has come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Observed(Text),
    Key(Text),
    Memory(NodeIndex),
    /// The argument of a verifier or an estimator.
    Command,
    /// The list that a claim is asked about.
    Commands,
    Event {
        name: Text,
        reads_all: bool,
    },
}

/// A value that a run has met. `None` for a field that the observation lacks.
pub type Sample = (Source, Option<Value>);

/// One function of one node.
pub struct Entry {
    pub function: usize,
    /// The fields of the observation that it reads.
    pub observed: Vec<Text>,
    /// It uses the observation as a whole, which must then have no other fields.
    pub is_whole: bool,
    /// The name and the shape of its `this`.
    pub memory: Option<(Name, Arc<Shape>)>,
    /// That of the command that it is asked about, if it looks at that.
    pub command: Option<Arc<Shape>>,
}

pub struct Live {
    /// Their indices start at 1.
    pub functions: Vec<Function>,
    /// Claims count on behind the nodes, as verifiers.
    pub entries: BTreeMap<(NodeIndex, usize), Entry>,
    pub doors: Vec<Door<Arc<Shape>>>,
    pub constants: Vec<Expr>,
    pub params: Option<Expr>,
    pub world: Arc<Shape>,
    /// One for each leaf that is not compiled.
    pub refusals: Vec<Problem>,
    /// For each claim, why it is not compiled.
    pub claims: Vec<Option<String>>,
}

impl Live {
    /// With the plan whose nodes it names. `samples` add to the types that are declared, or that the scripts show.
    pub fn of(
        project: &Project,
        language: &dyn ScriptLanguage,
        role: Option<&str>,
        declared: &Declared,
        claims: &[String],
        samples: &[Sample],
    ) -> Result<(Self, Plan), Refusal> {
        let mut reader = Reader::new(&project.folder);
        let mut interface = Interface::without_leaves(project, &mut reader, role)?;

        let live = crate::scripts::compile_live(
            project,
            &mut interface,
            language,
            &mut reader,
            declared,
            claims,
            samples,
        );
        Ok((live.map_err(|problem| *problem)?, interface.plan))
    }

    pub fn entry(&self, node: NodeIndex, call: Call) -> Option<&Entry> {
        self.entries.get(&(node, call as usize))
    }
}
