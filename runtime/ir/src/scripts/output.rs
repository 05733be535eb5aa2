//! What the compiled scripts add to an export.

use std::collections::{BTreeSet, HashMap};

use arbitree_agent::{Call, NodeIndex, Text};
use arbitree_graph::Problem;

use super::ty::Ty;
use super::{Holder, Outcome, Translator};
use crate::form::{Case, Definitions, Expr, Field, Function, Name, Op, Query, Type, Variable, ZERO_CHOICE};
use crate::model::Claim;
use crate::names::Names;

/// The most rounds of each loop and the most calls of each closure, by node and id. `usize::MAX` is no bound.
pub type Rounds = HashMap<(NodeIndex, usize), usize>;

pub struct Scripts {
    /// Their indices in the module start at 1.
    pub functions: Vec<Function>,
    /// The function for each call of each compiled node. A `set` node has one for [`Call::Rule`].
    pub entries: HashMap<(NodeIndex, Call), usize>,
    /// Those of each `best_of`.
    pub lists: HashMap<NodeIndex, super::ListFunctions>,
    /// For each claim of a proof its function, or why it has none.
    pub claims: Vec<Result<Claim, String>>,
    /// If some leaves are hand-written: the function that says whether the command at a position may be sent.
    pub command_test: Option<usize>,
    /// The first instance of each compiled leaf.
    pub leaves: BTreeSet<NodeIndex>,
    pub rounds: Rounds,
    /// Each node's `this`.
    pub memories: Vec<(Name, Field)>,
    pub definitions: Definitions,
    /// One for each leaf that is not compiled.
    pub refusals: Vec<Problem>,
    /// Where the device has a limit that the editor lacks, or a proof does not know enough.
    pub notes: Vec<Problem>,
}

impl Translator<'_> {
    /// With `has_own_leaves`, all queries are kept, for those leaves to call.
    pub(super) fn into_scripts(
        mut self,
        leaves: BTreeSet<NodeIndex>,
        refusals: Vec<Problem>,
        has_own_leaves: bool,
    ) -> Outcome<Scripts> {
        let (contract, mut choices) = (self.contract, BTreeSet::new());
        contract.types().for_each(|ty| add_choices(ty, &mut choices));
        let mut observed =
            contract.observation.iter().chain(contract.queries.iter().map(|query| &query.result));
        if !self.is_for_proof && observed.any(|ty| ty.any(&|part| part.has(Case::Choice))) {
            choices.insert(ZERO_CHOICE.into());
        }
        for slot in Vec::from_iter(self.interface.keys.keys().copied()) {
            let (_, stored) = self.key(slot)?;
            let ty = self.type_in(Holder::Key(slot));
            add_choices(&ty, &mut choices);
            if !has_own_leaves && self.pass.keys_written.contains(&slot) {
                let has_strings = ty.any(&|part| part.has(Case::Text) || part.has(Case::Choice));
                self.interface.keys.entry(slot).and_modify(|key| key.takes_text = has_strings);
            }
            if let holds @ (Type::Data(_) | Type::Choice) = stored.expr.holds() {
                let first = self.constant(&self.interface.compiled().slots[slot as usize].first.clone())?;
                let first = self.widen(first, &stored.ty)?;
                self.interface.keys.entry(slot).and_modify(|key| (key.holds, key.first) = (holds, first));
            }
        }
        add_choices(&self.type_in(Holder::Commands), &mut choices);
        let fields = std::mem::take(&mut self.pass.first_params);
        fields.iter().for_each(|(_, value)| add_choices(&value.ty, &mut choices));
        let params = (!fields.is_empty()).then(|| {
            self.pass.layouts.params(fields.iter().map(|(name, value)| (name.clone(), value.expr.holds())))
        });
        let mut names = Names::default();
        let queries = Vec::from_iter(contract.queries.iter().map(|query| {
            let mut own_names = Names::default();
            let argument = |(name, ty): &(Text, Ty)| Variable {
                name: own_names.variable(name, "argument").into(),
                holds: self.pass.layouts.of(ty),
            };
            Query {
                name: names.whole(&query.name, "query"),
                key: query.name.clone(),
                arguments: query.arguments.iter().map(argument).collect(),
                result: self.pass.layouts.of(&query.result),
                is_declared: has_own_leaves,
            }
        }));
        let mut notes = Vec::from_iter(self.pass.notes.into_values());
        if !self.is_for_proof && contract.types().any(|ty| ty.any(&|part| part.grows)) {
            let message = format!(
                "a list without a bound has room for {} items on the device",
                self.pass.layouts.spare
            );
            notes.push(
                Problem::warning(
                    &self.interface.plan.sources[0].file,
                    message,
                    "give it a bound, as in `Point[8]`",
                )
                .in_field("interface"),
            );
        }
        let definitions = Definitions {
            data: self.pass.layouts.data.into_values().collect(),
            aliases: self.pass.layouts.aliases,
            choices: choices.into_iter().map(|choice| (choice, String::new())).collect(),
            constants: self.pass.constants.into_iter().collect::<Vec<Expr>>(),
            world: self.pass.world,
            command: self.pass.command,
            params: params.map(|holds| Op::Record.of(holds, fields.into_iter().map(|(_, value)| value.expr))),
            queries,
            whole_records: self.pass.whole_records.into_iter().collect(),
            is_32_bit: self.is_32_bit,
        };
        let memories = self.pass.memories.into_values().collect();
        Ok(Scripts {
            functions: self.pass.functions,
            entries: self.pass.entries,
            lists: self.pass.lists,
            claims: self.pass.claims,
            command_test: None,
            leaves,
            rounds: self.pass.rounds,
            memories,
            definitions,
            refusals,
            notes,
        })
    }
}

fn add_choices(ty: &Ty, choices: &mut BTreeSet<Text>) {
    choices.extend(ty.choices.iter().cloned());
    ty.parts().for_each(|part| add_choices(part, choices));
}
