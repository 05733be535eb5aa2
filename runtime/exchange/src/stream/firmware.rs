//! What the frames of an export mean for a graph.

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::{Compiled, NodeIndex, Text, Value};
use arbitree_core::StateVariable;
use arbitree_graph::Project;
use arbitree_graph::refusal::Refusal;

use super::description::Description;
use super::frame::{Course, Header, Start};
use super::layout::{Layout, Shape};
use super::{Before, DeviceTick, IS_32_BIT, ITEMS_SHIFT, Writer};
use crate::encoding::Reader;
use crate::lowered::Lowered;
use crate::options::Options;
use crate::recorded::Answer;
use arbitree_ir::interface::Interface;
use arbitree_ir::{Module, Op, ZERO_CHOICE};

/// An export of a graph, as far as it takes to read its frames.
pub struct Firmware {
    pub writer: Writer,
    layout: Layout,
    relation: Relation,
}

/// How an export stands to the graph here.
enum Relation {
    /// This Arbitree makes the very same, so each part of its state is known.
    Same(Box<Meaning>),
    /// It has described itself. For each of its nodes, this has the one with the same key here.
    Described(Vec<Option<NodeIndex>>),
    /// It has not, and is taken to have the nodes and types of the graph here.
    Guessed { has_state: bool },
}

struct Meaning {
    /// The names of the nodes in the struct of parameters.
    nodes: Vec<String>,
    actions: Vec<NodeIndex>,
    fields: Vec<(Option<NodeIndex>, StateVariable)>,
    keys: Vec<Text>,
    queries: Vec<Text>,
    has_seed: bool,
    has_agent: bool,
}

fn has_seed_and_agent(module: &Module) -> [bool; 2] {
    let needs = module.needs();
    [needs["next_random"] || needs["draw"], needs["agent"]]
}

/// `None` for an export without scripts, which has no stream.
pub(crate) fn layout_of(interface: &Interface, module: &Module) -> Option<Layout> {
    let (scripts, ops) = (module.scripts.as_ref()?, module.ops());
    let numbers = has_seed_and_agent(module).into_iter().filter(|has| *has).map(|_| Shape::Count);
    let held = module
        .streamed_fields()
        .map(|(_, field)| &field.holds)
        .chain(interface.keys.values().map(|key| &key.holds));
    let queries = scripts.queries.iter().enumerate().map(|(index, query)| {
        if !ops.contains(&Op::Query(index)) {
            return (Vec::new(), Shape::Nothing);
        }
        (
            query.arguments.iter().map(|argument| Shape::of(&argument.holds)).collect(),
            Shape::of(&query.result),
        )
    });
    Some(Layout {
        is_32_bit: scripts.is_32_bit,
        nodes: (0..interface.nodes.len())
            .map(|node| interface.compiled().key(node as NodeIndex).clone())
            .collect(),
        choices: scripts.choices.keys().cloned().collect(),
        state: numbers.chain(held.map(Shape::of)).collect(),
        observation: Shape::of(&scripts.world),
        params: scripts.params.as_ref().map_or(Shape::Nothing, |params| Shape::of(&params.holds())),
        queries: queries.collect(),
        command: Shape::of(&scripts.command),
        holders: module.holders().count(),
    })
}

impl Firmware {
    /// Exports `project` with the options of `writer`. The fingerprints differ unless it is the same graph, and the
    /// same version of Arbitree.
    pub fn of(
        project: &Project,
        language: &dyn ScriptLanguage,
        writer: Writer,
    ) -> Result<Option<Self>, Refusal> {
        let role = writer.root().checked_sub(1).and_then(|role| project.document.roles.get_index(role));
        let options = Options {
            scripts: true,
            // The frames do not depend on it.
            commands: Some(1),
            role: role.map(|(name, _)| name.clone()),
            all_roles: writer.has_all_roles(),
            items: (writer.export_number >> ITEMS_SHIFT) as u16 as usize,
            is_32_bit: writer.export_number & IS_32_BIT != 0,
            ..Options::default()
        };
        let Lowered { interface, rules, export_number, fingerprint, .. } =
            Lowered::of(project, language, &options)?;
        let Some((layout, scripts)) = layout_of(&interface, &rules.module).zip(rules.module.scripts.as_ref())
        else {
            return Ok(None);
        };
        let ([has_seed, has_agent], slots) = (has_seed_and_agent(&rules.module), &interface.compiled().slots);
        let meaning = Meaning {
            nodes: interface.nodes.clone(),
            fields: rules.module.streamed_fields().map(|(_, field)| (field.owner, field.variable)).collect(),
            keys: interface
                .keys
                .keys()
                .map(|slot| slots[*slot as usize].name.clone().unwrap_or_default())
                .collect(),
            queries: scripts.queries.iter().map(|query| query.key.clone()).collect(),
            actions: rules.actions,
            has_seed,
            has_agent,
        };
        let writer = Writer { export_number, fingerprint: fingerprint.into() };
        Ok(Some(Self { writer, layout, relation: Relation::Same(meaning.into()) }))
    }

    /// Another export than the one that this Arbitree makes of `compiled`. `None` unless its description is whole.
    pub fn described(writer: Writer, description: &Description, compiled: &Compiled) -> Option<Self> {
        let layout = description.layout()?;
        let keys = (0..).zip(&compiled.instances).map(|(node, instance)| (&instance.key, node));
        let keys = std::collections::HashMap::<&Text, NodeIndex>::from_iter(keys);
        let nodes = layout.nodes.iter().map(|key| keys.get(key).copied()).collect();
        Some(Self { writer, layout, relation: Relation::Described(nodes) })
    }

    /// Reads the frames of `writer`, which has not described itself, as if it had the nodes and types of this export.
    /// `None` if its first `frames` do not fit that.
    pub fn guessed(mut self, writer: Writer, frames: &[&[u8]]) -> Option<Self> {
        // Exports without a description are older than the choice that zero stands for.
        self.layout.choices.retain(|choice| &**choice != ZERO_CHOICE);
        let relation = Relation::Guessed { has_state: self.layout.fit_state(frames) };
        Some(Self { writer, relation, ..self })
            .filter(|it| frames.iter().all(|frame| it.read(frame).is_some()))
    }

    /// The keys of its nodes, each with whether the graph here has it.
    pub fn nodes(&self) -> impl Iterator<Item = (&Text, bool)> {
        (0..).zip(&self.layout.nodes).map(|(node, key)| (key, self.node_here(node).is_some()))
    }

    /// Whether a tick may show first steps that it did not have.
    pub fn may_add_steps(&self) -> bool {
        matches!(self.relation, Relation::Guessed { has_state: false })
    }

    fn node_here(&self, node: NodeIndex) -> Option<NodeIndex> {
        if let Relation::Described(nodes) = &self.relation { nodes[node as usize] } else { Some(node) }
    }

    pub fn is_32_bit(&self) -> bool {
        self.layout.is_32_bit
    }

    /// `frame` is without its escapes and its checksum. `None` if it is not one of this export's.
    pub fn read(&self, frame: &[u8]) -> Option<DeviceTick> {
        let reader = &mut Reader::new(frame);
        let header = Header::read(reader)?;
        let (start, Course { steps, answers, status, commands, in_control }) = match &self.relation {
            Relation::Guessed { has_state } => (None, self.layout.guessed_course(frame, *has_state)?),
            _ => self.layout.frame(&header, reader)?,
        };
        let mut tick = DeviceTick {
            tick: header.tick,
            micros: header.micros,
            before: None,
            observation: start.as_ref().map(|start| start.observation.clone()).unwrap_or_default(),
            steps: steps
                .into_iter()
                .filter_map(|(node, event)| Some((self.node_here(node)?, event)))
                .collect(),
            answers: Vec::new(),
            status,
            commands,
            in_control: in_control.into_iter().filter_map(|node| self.node_here(node)).collect(),
        };
        if let (Relation::Same(meaning), Some(start)) = (&self.relation, start) {
            let answer = |(index, arguments, result): (usize, _, _)| Answer {
                query: meaning.queries[index].clone(),
                arguments,
                result,
            };
            (tick.before, tick.answers) =
                (Some(meaning.before(start)?), answers.into_iter().map(answer).collect());
        }
        Some(tick)
    }
}

impl Meaning {
    fn before(&self, Start { state, params, .. }: Start) -> Option<Before> {
        let (mut values, mut before) = (state.into_iter(), Before::default());
        let mut number = |has: bool| if has { values.next()?.as_int() } else { Some(0) };
        (before.seed, before.agent) =
            (number(self.has_seed)? as u64, number(self.has_agent)? as u32 as usize);
        for (&(owner, variable), value) in self.fields.iter().zip(values.by_ref()) {
            match owner {
                Some(node) => before.state.push((node, variable, value)),
                None => {
                    let of_actions = self.actions.iter().zip(value.as_list()?);
                    before.state.extend(of_actions.map(|(node, value)| (*node, variable, value.clone())));
                }
            }
        }
        before.board = self.keys.iter().cloned().zip(values).collect();
        for (name, params) in params.as_map().into_iter().flatten() {
            let node = self.nodes.iter().position(|node| **node == **name)?;
            before.params.push((node as NodeIndex, Value::clone(params)));
        }
        Some(before)
    }
}
