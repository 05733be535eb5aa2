//! Translating all leaves until their types no longer grow.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::{Call, NodeIndex, Text};
use arbitree_core::{Kind, Slot};
use arbitree_graph::{Problem, Project, Reader};
use indexmap::IndexSet;

use super::contract::Contract;
use super::layout::Layouts;
use super::sources::{self, Script, ScriptedLeaf};
use super::ty::Ty;
use super::{Frame, Holder, Outcome, Pass, Scripts, Stop, Translator};
use crate::interface::Interface;
use crate::model::Request;
use crate::options::Options;

/// A value takes about one pass for each variable, call and key on its way.
const MOST_PASSES: usize = 300;

/// `groups` has the instances of each leaf. An error is one of the whole graph.
pub fn compile(
    project: &Project,
    interface: &mut Interface,
    groups: &[Vec<NodeIndex>],
    language: &dyn ScriptLanguage,
    reader: &mut Reader<'_>,
    options: &Options<'_>,
    request: Option<&Request<'_>>,
) -> Result<Scripts, Box<Problem>> {
    let contract = request.map_or_else(
        || Contract::of(project),
        |request| Ok(Contract::new(request.interface.clone(), project)),
    )?;
    let wanted = Vec::from_iter(
        groups.iter().filter(|nodes| request.is_none_or(|request| (request.compiles)(nodes[0]))).cloned(),
    );
    let claims = Vec::from_iter(
        request.iter().flat_map(|request| request.claims).map(|body| sources::claim(body, language, reader)),
    );
    let mut leaves = sources::read(interface, &wanted, &contract.declared, language, reader);
    let mut translator = Translator {
        is_32_bit: options.is_32_bit,
        is_for_proof: request.is_some(),
        ..Translator::new(interface, &contract, options.items)
    };
    let refusals = translator.settle(project, &mut leaves, &claims)?;
    let has_own_leaves = groups.len() > leaves.len();
    let command_test = (has_own_leaves && request.is_none())
        .then(|| translator.command_test())
        .transpose()
        .map_err(|stop| of_graph(project, stop))?;
    translator
        .into_scripts(leaves.iter().map(|leaf| leaf.nodes[0]).collect(), refusals, has_own_leaves)
        .map(|scripts| Scripts { command_test, ..scripts })
        .map_err(|stop| of_graph(project, stop).into())
}

fn of_graph(project: &Project, stop: Stop) -> Problem {
    match stop {
        Stop::Refused(problem) => Problem::error(&project.name, problem.message, problem.fix),
        Stop::Left => Problem::error(&project.name, "its types cannot be worked out", "simplify its keys"),
    }
}

impl<'a> Translator<'a> {
    /// For a device with 64 bits. `spare` is the room of a list without a bound.
    pub(super) fn new(interface: &'a mut Interface, contract: &'a Contract, spare: usize) -> Self {
        Self {
            interface,
            contract,
            is_32_bit: false,
            is_for_proof: false,
            samples: None,
            types: HashMap::new(),
            assigned: HashSet::new(),
            asked_fields: BTreeSet::new(),
            carried: HashSet::new(),
            additions: HashMap::new(),
            keys_of_others: BTreeSet::new(),
            has_grown: false,
            instances: IndexSet::new(),
            pass: Pass { layouts: Layouts::new(spare), ..Pass::default() },
            frame: Frame::new(0, Call::Rule, None),
        }
    }

    /// Makes passes until one adds nothing. It removes the leaves that it refuses, and returns why.
    pub(super) fn settle(
        &mut self,
        project: &Project,
        leaves: &mut Vec<ScriptedLeaf>,
        claims: &[Option<Rc<Script>>],
    ) -> Result<Vec<Problem>, Box<Problem>> {
        self.contract
            .types()
            .try_for_each(|ty| self.check_size(ty))
            .map_err(|stop| of_graph(project, stop).in_field("interface"))?;
        let mut refusals = Vec::new();
        for _ in 0..MOST_PASSES {
            let refused = self.translate_all(leaves).map_err(|stop| of_graph(project, stop))?;
            self.translate_claims(claims);
            // While types grow, a refusal may be for a field that is yet to come.
            if self.has_grown || self.open_unwritten_keys(leaves) {
                continue;
            }
            if refused.is_empty() {
                return Ok(refusals);
            }
            for (index, refusal) in refused.into_iter().rev() {
                let leaf = leaves.remove(index);
                self.keys_of_others
                    .extend(leaf.calls.iter().take(1).flat_map(|(_, script)| script.keys_set()));
                refusals.insert(0, refusal);
            }
        }
        Err(of_graph(project, Stop::Left).into())
    }

    /// Makes one pass. Returns the indices of the leaves that it has refused, with the reasons.
    fn translate_all(&mut self, leaves: &[ScriptedLeaf]) -> Outcome<Vec<(usize, Problem)>> {
        self.pass = Pass { layouts: Layouts::new(self.pass.layouts.spare), ..Pass::default() };
        (self.pass.world, self.pass.command) = self.contract.declare(&mut self.pass.layouts);
        if self.is_live() {
            self.pass.world = self.pass.layouts.of(&self.contract.observation.clone().unwrap_or_default());
        }
        self.has_grown = false;
        let mut refused = Vec::new();
        for (index, leaf) in leaves.iter().enumerate() {
            if let Err(Stop::Refused(mut problem)) =
                leaf.nodes.iter().try_for_each(|&node| self.translate_leaf(leaf, node))
            {
                if !self.is_for_proof && !self.is_live() {
                    problem.message = format!("the leaf is not compiled for a device: {}", problem.message);
                    problem.fix += "; or write this leaf by hand";
                }
                refused.push((index, *problem));
            }
        }
        for node in Vec::from_iter(self.interface.live_nodes()) {
            match self.interface.compiled().program().node(node).kind {
                Kind::Set { from, to } => self.translate_set(node, from, to)?,
                // A live run only needs the type that this gives the key, which it could also learn.
                Kind::BestOf { to, .. } if self.is_live() => drop(self.translate_list(node, to)),
                Kind::BestOf { to, .. } => {
                    let functions = self.translate_list(node, to)?;
                    self.pass.lists.insert(node, functions);
                }
                _ => {}
            }
        }
        Ok(refused)
    }

    fn translate_leaf(&mut self, leaf: &ScriptedLeaf, node: NodeIndex) -> Outcome<()> {
        self.frame = Frame::new(node, Call::Rule, None);
        self.store_params(&leaf.declared)?;
        for (call, script) in &leaf.calls {
            self.frame = Frame::new(node, *call, Some(script.clone()));
            let function = self.entry()?;
            self.pass.entries.insert((node, *call), function);
        }
        Ok(())
    }

    /// A `set` node copies as a script would, so that it can copy records and arrays.
    fn translate_set(&mut self, node: NodeIndex, from: Slot, to: Slot) -> Outcome<()> {
        let (frame, name) = (
            Frame { is_entry: true, ..Frame::new(node, Call::Rule, None) },
            self.interface.nodes[node as usize].clone(),
        );
        let function = self.write_function(
            frame,
            &name,
            crate::form::Origin::Script,
            self.interface.remark(node, self.interface.compiled().key(node)),
            |this| {
                let value = if this.interface.keys.contains_key(&from) {
                    this.read_key(from)?
                } else {
                    this.constant(&this.interface.compiled().slots[from as usize].first.clone())?
                };
                this.write_key(to, value)
            },
        )?;
        self.pass.entries.insert((node, Call::Rule), function);
        Ok(())
    }

    /// Whether a script may mean this key by one of these names.
    pub(super) fn is_among(&self, slot: Slot, names: &BTreeSet<Text>) -> bool {
        self.interface.compiled().slots[slot as usize].name.iter().any(|name| {
            let key = name.rsplit('/').next().unwrap_or_default();
            names.iter().any(|named| named.trim_start_matches('@') == key)
        })
    }

    /// A key that is read and never gets a value is the firmware's to set, to any plain value.
    /// Returns whether there was a new one.
    fn open_unwritten_keys(&mut self, leaves: &[ScriptedLeaf]) -> bool {
        // A live run learns from the values that it meets.
        if self.is_live() {
            return false;
        }
        let slots = &self.interface.compiled().slots;
        let is_unwritten = |slot: &Slot| {
            slots[*slot as usize].first.is_unit() && self.type_in(Holder::Key(*slot)) != Ty::any_scalar()
        };
        let mut open = Vec::from_iter(
            self.pass.keys_read.difference(&self.pass.keys_written).copied().filter(is_unwritten),
        );
        open.retain(|slot| self.type_in(Holder::Key(*slot)).cases().len() < 2);
        // A script that sets a key may not have got that far yet, for want of one of the others.
        let named = BTreeSet::from_iter(
            leaves.iter().flat_map(|leaf| leaf.calls.first()).flat_map(|(_, script)| script.keys_set()),
        );
        let is_named = |slot: &Slot| self.is_among(*slot, &named);
        if !open.iter().all(is_named) {
            open.retain(|slot| !is_named(slot));
        }
        self.types.extend(open.iter().map(|&slot| (Holder::Key(slot), Ty::any_scalar())));
        !open.is_empty()
    }
}
