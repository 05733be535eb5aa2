//! Runs one tick of a graph's intermediate form on all states and inputs at once, and so makes its formulas.
//!
//! Both sides of each test are run. Local variables are kept for each way and merged where ways meet. All else
//! is stored once, and changed on the condition of the way.

mod board;
mod commands;
mod data;
mod expressions;
mod helpers;
mod leaves;
mod numbers;
mod observation;
mod state;
mod statements;
mod tick;

use std::collections::BTreeSet;

use arbitree_agent::{Call, NodeIndex, Text};
use arbitree_core::Program;
use arbitree_ir::model::Model;
use arbitree_ir::{Arm, Case, Definitions, Field, Literal};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use crate::checking::Latch;
use crate::limit::{Deadline, Limit, Limited};
use crate::logic::{FALSE, TRUE, Term, Terms, Value};
pub(crate) use tick::{Formulas, Setting, can_throw_alone};

/// A status, an outcome or an event is its index among these names.
const NAMES: [&str; 8] =
    ["Skipped", "Success", "Failure", "Running", "Passed", "Rejected", "Empty", "Finished"];
const SKIPPED: i64 = 0;
const SUCCESS: i64 = 1;
const FAILURE: i64 = 2;
const RUNNING: i64 = 3;
const REJECTED: i64 = 5;
/// No node, or no status.
const NONE: i64 = -1;

/// One way through a function.
#[derive(Clone)]
struct Way<'m> {
    /// It holds if the function, once called, takes this way.
    condition: Term,
    locals: Vec<(&'m str, Value)>,
}

struct Frame<'m> {
    function: usize,
    /// On which it is called.
    condition: Term,
    way: Way<'m>,
    returns: Vec<(Term, Value)>,
    breaks: Vec<Way<'m>>,
    continues: Vec<Way<'m>>,
}

impl<'m> Frame<'m> {
    fn new(function: usize, condition: Term, locals: Vec<(&'m str, Value)>) -> Self {
        let (returns, breaks, continues) = Default::default();
        Self { function, condition, way: Way { condition: TRUE, locals }, returns, breaks, continues }
    }
}

/// What becomes of a node in the tick.
#[derive(Clone)]
pub(crate) struct Fate {
    pub(crate) runs: Term,
    pub(crate) wins: Term,
    pub(crate) throws: Term,
    pub(crate) rejects: Term,
    /// Its script does something that the formulas do not follow.
    pub(crate) is_past_model: Term,
    /// The status that it has returned last.
    status: Value,
}

/// The call of a leaf that is under way.
struct Entered {
    node: NodeIndex,
    call: Call,
    has_failed: Term,
    work: usize,
    /// The most operations that the interpreter has taken, on any way.
    operations: usize,
    /// An argument of a query is being fitted to the interface, which the interpreter does not do.
    is_fitting: bool,
}

impl Entered {
    fn new(node: NodeIndex, call: Call) -> Self {
        Self { node, call, has_failed: FALSE, work: 0, operations: 0, is_fitting: false }
    }
}

/// What the code that has run has looked at.
#[derive(Clone, Copy, Default)]
struct Reads {
    world: bool,
    /// Anything but the world and constants.
    agent: bool,
}

struct Executor<'m> {
    model: &'m Model,
    definitions: &'m Definitions,
    program: Program<'m>,
    setting: &'m Setting<'m>,
    deadline: &'m Deadline,
    terms: Terms,
    /// A string stands for its index here.
    texts: IndexSet<Text>,
    frame: Frame<'m>,
    entered: Entered,
    work: usize,
    control_steps: u32,
    latches: Vec<Latch>,
    fields: FxHashMap<&'m str, Value>,
    /// The fields of each node, and those that the actions share.
    owned: FxHashMap<Option<NodeIndex>, Vec<(&'m str, &'m Field)>>,
    /// The indices of the keys that compiled code writes.
    written_keys: BTreeSet<usize>,
    board: board::Board<'m>,
    commands: commands::Commands,
    observation: observation::Observation,
    fates: Vec<Fate>,
    /// The tick's number, once a script has asked for it.
    tick: Option<Term>,
    /// For each event, how many come in the tick.
    arrivals: Value,
    is_loose: Term,
    reads: Reads,
    /// For each `switch`, by its address, the arm of each label.
    arms: FxHashMap<*const Arm, IndexMap<i64, usize>>,
    constants: FxHashMap<Option<usize>, Value>,
}

impl<'m> Executor<'m> {
    /// On which the present statement is run.
    fn here(&mut self) -> Term {
        self.terms.and(self.frame.condition, self.frame.way.condition)
    }

    /// Makes a flag of a node's fate true, if the present statement is run and `condition` holds.
    fn note(&mut self, node: NodeIndex, condition: Term, flag: fn(&mut Fate) -> &mut Term) {
        let here = self.here();
        let (now, flag) = (self.terms.and(here, condition), flag(&mut self.fates[node as usize]));
        *flag = self.terms.or(*flag, now);
    }

    fn past_model(&mut self, condition: Term) {
        self.note(self.entered.node, condition, |fate| &mut fate.is_past_model);
    }

    /// What something holds after it is given `new` on the present way.
    fn changed(&mut self, old: &Value, new: &Value) -> Value {
        let here = self.here();
        self.terms.select(here, new, old)
    }

    fn spend(&mut self) -> Limited<()> {
        (self.work, self.entered.work) = (self.work + 1, self.entered.work + 1);
        match self.work.is_multiple_of(256) {
            true if self.terms.is_full() => Err(Limit::Size),
            true => self.deadline.check(),
            false => Ok(()),
        }
    }

    fn known(&self, number: &Value) -> i64 {
        match self.terms.wholes(number)[..] {
            [(only, _)] => only,
            _ => unreachable!("the rules only pass a constant here"),
        }
    }

    fn text(&mut self, text: &Text) -> i64 {
        self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.clone()).0) as i64
    }

    /// The number that stands for a node, a key, a status or the like.
    fn number_of(&mut self, literal: &Literal) -> i64 {
        use arbitree_ir::Type;
        match literal {
            Literal::Named(Type::Node, name) => self.model.nodes[&**name].into(),
            Literal::Named(Type::Key, name) => self.board.index_of(name) as i64,
            Literal::Named(Type::Call, name) => Call::ALL
                .iter()
                .position(|call| format!("{call:?}") == **name)
                .map_or(NONE, |index| index as i64),
            Literal::Named(_, name) => {
                NAMES.iter().position(|known| known == name).map_or(NONE, |index| index as i64)
            }
            Literal::U32(count) => (*count).into(),
            Literal::U64(count) => i64::try_from(*count).unwrap_or(i64::MAX),
            Literal::Int(whole) => *whole,
            Literal::Text(text) | Literal::Choice(text) => self.text(text),
            _ => NONE,
        }
    }

    /// A value with several cases has its case first, and then a part for each case.
    fn wrapped(&mut self, case: Case, payload: Value) -> Value {
        Value::from_iter([self.terms.whole(case as i64)]).with_part(1 + case as usize, payload)
    }

    fn any_flag(&mut self) -> Value {
        Value::Flag(self.terms.flag())
    }
}

impl Fate {
    fn before_tick(terms: &mut Terms) -> Self {
        Self {
            runs: FALSE,
            wins: FALSE,
            throws: FALSE,
            rejects: FALSE,
            is_past_model: FALSE,
            status: terms.whole(NONE),
        }
    }
}
