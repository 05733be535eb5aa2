//! One frame's bytes, read by a layout alone.

use arbitree_agent::{NodeIndex, Status, Value};

use super::description::{HAS_PIECE, PIECE_BYTES, Piece};
use super::layout::Layout;
use super::{DeviceEvent, HAS_DETAILS, HAS_PARAMS, Writer};
use crate::encoding::Reader;
use crate::recorded::STATUSES;

/// Also returns the frame's flags, and whether a piece of the description follows.
pub(super) fn writer(reader: &mut Reader<'_>) -> Option<(Writer, u64, bool)> {
    let (number, fingerprint, flags) = (reader.number()?, reader.number()?, HAS_DETAILS | HAS_PARAMS);
    let writer = Writer { export_number: number & !flags, fingerprint: fingerprint & !HAS_PIECE };
    Some((writer, number & flags, fingerprint & HAS_PIECE != 0))
}

pub(super) struct Header<'a> {
    pub(super) flags: u64,
    pub(super) piece: Option<Piece<'a>>,
    pub(super) tick: u64,
    pub(super) micros: u64,
}

impl<'a> Header<'a> {
    pub(super) fn read(reader: &mut Reader<'a>) -> Option<Self> {
        let (_, flags, has_piece) = writer(reader)?;
        let mut piece = || {
            Some(Piece {
                index: reader.number()?,
                of: reader.number()?,
                bytes: reader.rest.split_off(..PIECE_BYTES)?,
            })
        };
        let piece = if has_piece { Some(piece()?) } else { None };
        Some(Self { flags, piece, tick: reader.number()?, micros: reader.number()? })
    }
}

/// What a full frame's tick starts from.
pub(super) struct Start {
    pub(super) state: Vec<Value>,
    pub(super) observation: Value,
    /// `()` unless some differ from the graph's.
    pub(super) params: Value,
}

/// What has happened in a tick. Nodes go by the export's own numbers.
pub(super) struct Course {
    pub(super) steps: Vec<(NodeIndex, DeviceEvent)>,
    /// Each with the query's index, its arguments, and its result if it had one.
    pub(super) answers: Vec<(usize, Vec<Value>, Option<Value>)>,
    pub(super) status: Status,
    pub(super) commands: Vec<Value>,
    pub(super) in_control: Vec<NodeIndex>,
}

impl Layout {
    /// `reader` is behind the header.
    pub(super) fn frame(
        &self,
        header: &Header<'_>,
        reader: &mut Reader<'_>,
    ) -> Option<(Option<Start>, Course)> {
        if header.flags & HAS_DETAILS == 0 {
            return Some((None, self.course(reader)?));
        }
        let state = self.values(reader, &self.state)?;
        let (observation, params) = self.inputs(header, reader)?;
        Some((Some(Start { state, observation, params }), self.course(reader)?))
    }

    pub(super) fn inputs(&self, header: &Header<'_>, reader: &mut Reader<'_>) -> Option<(Value, Value)> {
        let observation = self.value(reader, &self.observation)?;
        let has_params = header.flags & HAS_PARAMS != 0;
        Some((observation, if has_params { self.value(reader, &self.params)? } else { Value::Unit }))
    }

    pub(super) fn course(&self, reader: &mut Reader<'_>) -> Option<Course> {
        let node = |number: u64| (number < self.nodes.len() as u64).then_some(number as NodeIndex);
        let (mut steps, mut answers) = (Vec::new(), Vec::new());
        loop {
            reader.spend()?;
            match reader.number()? {
                0 => break,
                1 => {
                    let index = reader.number()? as usize;
                    let (arguments, result) = self.queries.get(index)?;
                    let arguments = self.values(reader, arguments)?;
                    let result = if reader.flag()? { Some(self.value(reader, result)?) } else { None };
                    answers.push((index, arguments, result));
                }
                step => steps.push((node((step - 2) / 16)?, event((step - 2) as usize % 16)?)),
            }
        }
        let status = *STATUSES.get(reader.number()? as usize)?;
        let count = reader.number().filter(|count| *count <= 0xffff)?;
        let commands = self.values(reader, (0..count).map(|_| &self.command))?;
        let holders = (0..self.holders).map(|_| reader.number()).collect::<Option<Vec<_>>>()?;
        let in_control = holders.into_iter().filter_map(node).collect();
        reader.rest.is_empty().then_some(Course { steps, answers, status, commands, in_control })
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
