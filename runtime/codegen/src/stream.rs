//! Reading the frames that an export with its scripts writes on a device.
//!
//! Every frame starts with the export's number and its fingerprint. All after that may change with Arbitree's
//! version, as the fingerprint does.

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::{NodeIndex, Status, Text, Value};
use arbitree_graph::Project;
use arbitree_graph::internal::refusal::Refusal;

use crate::encoding::Reader;
use crate::ir::{Definitions, Type};
use crate::lowered::Lowered;
use crate::options::Options;
use crate::recorded::{Answer, STATUSES};

const HAS_DETAILS: u64 = 1;
const HAS_PARAMS: u64 = 2;
const IS_32_BIT: u64 = 4;
const ITEMS_SHIFT: u32 = 3;
const ROLE_SHIFT: u32 = 19;

/// The options that the layout of a frame depends on. A frame adds its own two flags.
pub(crate) fn export_number(options: &Options, role: Option<usize>) -> u64 {
    let role = role.map_or(0, |role| role as u64 + 1);
    (role << ROLE_SHIFT)
        | ((options.items.min(0xffff) as u64) << ITEMS_SHIFT)
        | if options.is_32_bit { IS_32_BIT } else { 0 }
}

/// Which export has written a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Writer {
    pub export_number: u64,
    pub fingerprint: u64,
}

impl Writer {
    pub fn of(frame: &[u8]) -> Option<Self> {
        let mut reader = Reader(frame);
        Some(Self {
            export_number: reader.number()? & !(HAS_DETAILS | HAS_PARAMS),
            fingerprint: reader.number()?,
        })
    }

    /// 0 for the graph's own root, and else the role's place from 1.
    pub fn root(self) -> usize {
        (self.export_number >> ROLE_SHIFT) as usize
    }
}

/// The steps that exports tell of, in the order of the templates' enums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceEvent {
    Returned(Status),
    Halted,
    Applicable(bool),
    Gained,
    Lost,
    Rejected,
    Waived,
    FallbackTaken,
    Error,
}

#[derive(Clone, Debug)]
pub struct DeviceTick {
    pub tick: u64,
    pub micros: u64,
    /// `None` in a brief stream.
    pub before: Option<Before>,
    pub steps: Vec<(NodeIndex, DeviceEvent)>,
    pub answers: Vec<Answer>,
    pub status: Status,
    pub commands: Vec<Value>,
    /// The options that have control after the tick.
    pub in_control: Vec<NodeIndex>,
}

/// All that a device's tick starts from.
#[derive(Clone, Debug, Default)]
pub struct Before {
    /// The agent's own seed, made from the run's and its number.
    pub seed: u64,
    pub agent: usize,
    /// What each node remembers, by the word that the rules have for it.
    pub state: Vec<(NodeIndex, &'static str, Value)>,
    pub board: Vec<(Text, Value)>,
    pub observation: Value,
    /// Those of each node, if any differ from the graph's.
    pub params: Vec<(NodeIndex, Value)>,
}

/// An export of a graph, as far as it takes to read its frames.
pub struct Firmware {
    pub writer: Writer,
    scripts: Definitions,
    nodes: Vec<String>,
    actions: Vec<NodeIndex>,
    fields: Vec<(Option<NodeIndex>, &'static str, Type)>,
    keys: Vec<(Text, Type)>,
    has_seed: bool,
    has_agent: bool,
}

impl Firmware {
    /// Exports `project` with the options of `writer`. The fingerprints differ unless it is the same graph.
    pub fn of(
        project: &Project,
        language: &dyn ScriptLanguage,
        writer: Writer,
    ) -> Result<Option<Self>, Refusal> {
        let role = writer.root().checked_sub(1).and_then(|role| project.document.roles.get_index(role));
        let options = Options {
            scripts: true,
            role: role.map(|(name, _)| name.clone()),
            items: (writer.export_number >> ITEMS_SHIFT) as u16 as usize,
            is_32_bit: writer.export_number & IS_32_BIT != 0,
            ..Options::default()
        };
        let Lowered { interface, mut rules, export_number, fingerprint, .. } =
            Lowered::of(project, language, &options)?;
        let (needs, slots) = (rules.module.needs(), &interface.compiled().slots);
        Ok(rules.module.scripts.take().map(|scripts| Self {
            writer: Writer { export_number, fingerprint: fingerprint.into() },
            scripts,
            actions: rules.actions,
            fields: rules
                .module
                .fields
                .into_values()
                .map(|field| (field.owner, field.word, field.holds))
                .collect(),
            keys: interface
                .keys
                .iter()
                .map(|(slot, key)| {
                    (slots[*slot as usize].name.clone().unwrap_or_default(), key.holds.clone())
                })
                .collect(),
            nodes: interface.nodes.clone(),
            has_seed: needs.contains("next_random") || needs.contains("draw"),
            has_agent: needs.contains("agent"),
        }))
    }

    pub fn is_32_bit(&self) -> bool {
        self.scripts.is_32_bit
    }

    /// `frame` is without its escapes and its checksum. `None` if it is not one of this export's.
    pub fn read(&self, frame: &[u8]) -> Option<DeviceTick> {
        let (mut reader, scripts) = (Reader(frame), &self.scripts);
        let (flags, _, tick, micros) =
            (reader.number()?, reader.number()?, reader.number()?, reader.number()?);
        let before = if flags & HAS_DETAILS == 0 { None } else { Some(self.before(&mut reader, flags)?) };
        let (mut steps, mut answers) = (Vec::new(), Vec::new());
        loop {
            match reader.number()? {
                0 => break,
                1 => {
                    let query = scripts.queries.get(reader.number()? as usize)?;
                    let arguments = query
                        .arguments
                        .iter()
                        .map(|argument| reader.value(&argument.holds, scripts))
                        .collect::<Option<_>>()?;
                    let result = if reader.number()? == 0 {
                        None
                    } else {
                        Some(reader.value(&query.result, scripts)?)
                    };
                    answers.push(Answer { query: query.key.clone(), arguments, result });
                }
                step => {
                    let node = Some((step - 2) / 16).filter(|node| *node < self.nodes.len() as u64)?;
                    steps.push((node as NodeIndex, event((step - 2) as usize % 16)?));
                }
            }
        }
        let (status, count) =
            (*STATUSES.get(reader.number()? as usize)?, reader.number().filter(|count| *count <= 0xffff)?);
        let commands = (0..count).map(|_| reader.value(&scripts.command, scripts)).collect::<Option<_>>()?;
        let mut in_control = Vec::new();
        for _ in self.fields.iter().filter(|field| field.1 == "holder") {
            in_control.extend(
                Some(reader.number()?)
                    .filter(|node| *node < self.nodes.len() as u64)
                    .map(|node| node as NodeIndex),
            );
        }
        reader.0.is_empty().then_some(DeviceTick {
            tick,
            micros,
            before,
            steps,
            answers,
            status,
            commands,
            in_control,
        })
    }

    fn before(&self, reader: &mut Reader<'_>, flags: u64) -> Option<Before> {
        let (scripts, mut before) = (&self.scripts, Before::default());
        before.seed = if self.has_seed { reader.number()? } else { 0 };
        before.agent = if self.has_agent { reader.number()? as u32 as usize } else { 0 };
        for (owner, word, holds) in &self.fields {
            match (owner, reader.value(holds, scripts)?) {
                (Some(node), value) => before.state.push((*node, word, value)),
                (None, values) => before.state.extend(
                    self.actions
                        .iter()
                        .zip(values.as_list()?)
                        .map(|(node, value)| (*node, *word, value.clone())),
                ),
            }
        }
        for (name, holds) in &self.keys {
            before.board.push((name.clone(), reader.value(holds, scripts)?));
        }
        before.observation = reader.value(&scripts.world, scripts)?;
        if flags & HAS_PARAMS != 0 {
            for (name, params) in reader.value(&scripts.params.as_ref()?.holds(), scripts)?.as_map()? {
                before.params.push((
                    self.nodes.iter().position(|node| **node == **name)? as NodeIndex,
                    params.clone(),
                ));
            }
        }
        Some(before)
    }
}

fn event(number: usize) -> Option<DeviceEvent> {
    use DeviceEvent as E;
    let others = [
        E::Halted,
        E::Applicable(true),
        E::Applicable(false),
        E::Gained,
        E::Lost,
        E::Rejected,
        E::Waived,
        E::FallbackTaken,
        E::Error,
    ];
    STATUSES.map(E::Returned).into_iter().chain(others).nth(number)
}

/// The status that a device's state has as this number.
pub fn status_of(number: i64) -> Option<Status> {
    STATUSES.get(number as usize).copied()
}
