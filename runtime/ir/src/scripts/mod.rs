//! Compiles scripts into functions of the intermediate form.
//!
//! Rhai has no declared types. So all leaves are translated again and again, and each pass adds to the sets of
//! values that variables, results, `this` and keys are known to hold. The first pass that adds none is the result.
//! An operation on a value of several cases becomes a branch for each, and a case that Rhai rejects is an error
//! at run time, as it is there. A leaf with anything that is not modelled exactly is refused.

mod access;
mod best_of;
mod calls;
mod changes;
mod claims;
mod closures;
mod context;
mod contract;
mod convert;
mod cost;
mod entries;
mod fit;
mod flow;
mod functions;
mod guards;
mod layout;
mod library;
mod list_changes;
mod lists;
mod live;
mod loops;
mod maps;
mod modules;
mod operators;
mod output;
mod params;
mod passes;
mod sorting;
mod sources;
mod stub;
mod switch;
mod texts;
mod time;
mod ty;
mod values;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use arbitree_agent::syntax::Position;
use arbitree_agent::{Call, NodeIndex, Text};
use arbitree_core::Slot;
use arbitree_graph::Problem;
use indexmap::{IndexMap, IndexSet};

use crate::form::{Block, Expr, Field, Function, Helper, Literal, Name, Stmt, Type, Variable, give};
use crate::interface::Interface;
use crate::model::Claim;
use crate::names::{Names, is_keyword};
use access::Binding;
pub use best_of::ListFunctions;
use contract::Contract;
use convert::Misfit;
use cost::Cost;
use layout::Layouts;
pub(crate) use live::compile_live;
pub use output::{Rounds, Scripts};
pub use passes::compile;
use sources::Script;
use ty::Ty;
use values::Val;

/// Why a translation has no value.
enum Stop {
    /// The code that has been written never gets past this place.
    Left,
    Refused(Box<Problem>),
}

type Outcome<T> = Result<T, Stop>;

/// Something whose set of values grows from pass to pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    /// A variable of a function's instance.
    Local(usize, (usize, usize)),
    Result(usize),
    This(NodeIndex),
    Key(Slot),
    /// All that scripts send, before it takes the interface's type.
    Commands,
}

/// What `this` is in a function.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
enum This {
    #[default]
    Unbound,
    /// The node's own state, or the part of it behind these fields.
    Memory(Vec<Text>),
    /// The value that the function is called on as a method.
    Receiver,
    /// The same for a method that changes it, and so returns it with its result.
    ChangedReceiver,
}

/// A function of a script, with all that its code depends on.
#[derive(PartialEq, Eq, Hash)]
struct Instance {
    node: NodeIndex,
    claim: Option<usize>,
    call: Call,
    /// The id of its body.
    callee: usize,
    this: This,
    /// `None` where the rules call it.
    arguments: Option<Vec<Ty>>,
}

/// The function that is being written.
struct Frame {
    node: NodeIndex,
    /// The index of the claim that it belongs to, if not to a leaf.
    claim: Option<usize>,
    call: Call,
    script: Option<Rc<Script>>,
    file: usize,
    at: Position,
    /// The id of the latest operator.
    site: usize,
    /// The ids of their bodies.
    callers: Vec<usize>,
    instance: usize,
    this: This,
    is_entry: bool,
    /// Its values come from hand-written code, where a choice may be any constant of the enum.
    is_for_own_leaves: bool,
    parameters: Vec<Variable>,
    result: Type,
    code: Block,
    names: Names,
    variables: Vec<Binding>,
    /// The variables that some closure of the function uses.
    captured: BTreeSet<Text>,
    /// The aliases that the function itself has imported, and that are in scope.
    imports: Vec<Text>,
    /// The most rounds of each open loop, where that is known.
    loops: Vec<Option<usize>>,
    /// The lowest and highest value of each variable that is a whole number and never changes.
    ranges: HashMap<Expr, [Option<i64>; 2]>,
    cost: Cost,
    /// The last line that a comment has repeated.
    quoted: u32,
    /// In `command`, the end of the list of commands when it began.
    first_mark: Option<Expr>,
    /// Whether it draws random numbers, so that the order of calls matters.
    is_ordered: bool,
    changes_graph: bool,
}

impl Frame {
    fn new(node: NodeIndex, call: Call, script: Option<Rc<Script>>) -> Self {
        Self {
            node,
            call,
            claim: None,
            file: script.as_ref().map_or(0, |script| script.program.main()),
            script,
            at: Position(1, 1),
            site: 0,
            callers: Vec::new(),
            instance: 0,
            this: This::Unbound,
            is_entry: false,
            is_for_own_leaves: false,
            parameters: Vec::new(),
            result: Type::Unit,
            code: Block::new(),
            names: Names::default(),
            variables: Vec::new(),
            captured: BTreeSet::new(),
            imports: Vec::new(),
            loops: Vec::new(),
            ranges: HashMap::new(),
            cost: Cost::default(),
            quoted: 0,
            first_mark: None,
            is_ordered: false,
            changes_graph: false,
        }
    }

    /// For a function that this one calls.
    fn inner(&self) -> Self {
        let blank = Self::new(self.node, self.call, self.script.clone());
        Self { claim: self.claim, file: self.file, at: self.at, callers: self.callers.clone(), ..blank }
    }

    /// Leaves after an error. Nothing reads the value.
    fn exit(&self) -> Stmt {
        if self.result == Type::Unit { Stmt::Return(None) } else { give(Literal::zero(&self.result)) }
    }
}

/// What one pass makes.
#[derive(Default)]
struct Pass {
    layouts: Layouts,
    world: Type,
    command: Type,
    /// Their indices in the module start at 1.
    functions: Vec<Function>,
    function_names: Names,
    by_code: HashMap<(Vec<Variable>, Type, Block), usize>,
    /// The functions whose calls must stay in order.
    ordered: HashSet<usize>,
    instances: HashMap<usize, (usize, Cost)>,
    rounds: Rounds,
    whole_records: IndexSet<Type>,
    conversions: HashMap<(Ty, Ty, Misfit), usize>,
    entries: HashMap<(NodeIndex, Call), usize>,
    lists: HashMap<NodeIndex, ListFunctions>,
    claims: Vec<Result<Claim, String>>,
    constants: IndexSet<Expr>,
    memories: BTreeMap<NodeIndex, (Name, Field)>,
    params: HashMap<NodeIndex, Val>,
    first_params: Vec<(Text, Val)>,
    keys_read: BTreeSet<Slot>,
    keys_written: BTreeSet<Slot>,
    /// By file and line.
    notes: IndexMap<(String, Option<usize>), Problem>,
    work: usize,
    live: live::Uses,
}

struct Translator<'a> {
    interface: &'a mut Interface,
    contract: &'a Contract,
    is_32_bit: bool,
    is_for_proof: bool,
    /// In a live run, the types of the values that it has met.
    samples: Option<HashMap<crate::live::Source, Ty>>,
    types: HashMap<Holder, Ty>,
    /// The variables that are assigned after they are declared.
    assigned: HashSet<Holder>,
    /// The names of the fields of which a script tells `()` from being absent.
    asked_fields: BTreeSet<Text>,
    /// Each holder with the expressions that have added items to values which it has been given.
    carried: HashSet<(Holder, usize)>,
    /// For each expression that adds items: how many, and how often that has risen.
    additions: HashMap<(Holder, usize), (usize, usize)>,
    /// The names of the keys that scripts which are not compiled set.
    keys_of_others: BTreeSet<Text>,
    has_grown: bool,
    instances: IndexSet<Instance>,
    pass: Pass,
    frame: Frame,
}

impl Translator<'_> {
    fn type_in(&self, holder: Holder) -> Ty {
        self.types.get(&holder).cloned().unwrap_or_default()
    }

    /// Adds to a holder's values, and returns all of them.
    fn grow(&mut self, holder: Holder, added: &Ty) -> Outcome<Ty> {
        let (known, all) = (self.type_in(holder), self.type_in(holder).join(added));
        if all != known {
            self.check_size(&all)?;
            self.has_grown = true;
            self.types.insert(holder, all.clone());
        }
        Ok(all)
    }

    /// A name for a variable that hides no function and no type.
    fn local_name(&mut self, wanted: &str) -> String {
        let name = self.frame.names.fragment(wanted, "local");
        let starts = ["run_", "ctx_", "ask_", "own_", "table_", &format!("{}_", self.interface.name)];
        let hides = starts.iter().any(|start| name.starts_with(start))
            || is_keyword(&name)
            || library::is_maths(&name)
            || Helper::ALL.iter().any(|helper| helper.is_free_function(&name))
            || ["g", "to_length", "to_result"].contains(&&*name);
        if hides { name + "_" } else { name }
    }

    fn source_line(&self, line: u32) -> Option<String> {
        let text = self.frame.script.as_ref()?.lines[self.frame.file].get(line as usize - 1)?;
        Some(text.trim().chars().take(100).collect())
    }

    /// A warning at the place that is being translated.
    fn warning(&self, message: String, fix: &str) -> Problem {
        let mut of_node = self.interface.problem(self.frame.node, message, fix);
        of_node.severity = arbitree_graph::Severity::Warning;
        match &self.frame.script {
            Some(script) => script.place(of_node, self.frame.file, self.frame.at),
            None => of_node,
        }
    }

    fn refuse<T>(&self, reason: impl Into<String>, fix: &str) -> Outcome<T> {
        Err(Stop::Refused(self.warning(reason.into(), fix).into()))
    }

    fn refuse_message<T>(&self) -> Outcome<T> {
        let on_device = if self.is_live() { "" } else { ", which needs a heap" };
        self.refuse(
            format!("it uses a string that is built while it runs{on_device}"),
            "use such strings only in notes and reasons",
        )
    }

    fn refuse_whole<T>(&self) -> Outcome<T> {
        self.refuse(
            "a float of the command may be a whole number here, for which Rhai answers differently",
            "send floats in that field, as in `0.0`",
        )
    }

    fn note(&mut self, message: String, fix: &str) {
        let note = self.warning(message, fix);
        self.pass.notes.insert((note.file.clone(), note.line), note);
    }
}
