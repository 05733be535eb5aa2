//! Reading the frames that an export with its scripts writes on a device.
//!
//! A frame has these parts: the export's number and its fingerprint; perhaps a piece of the export's
//! [description](layout); the tick and its time; unless it is brief, all that the tick starts from; the steps and the
//! answers to queries; the status, the commands and the options in control. Logs are stored data, so this order stays.

mod description;
mod firmware;
mod frame;
mod guess;
mod layout;

use arbitree_agent::{NodeIndex, Status, Text, Value};
use arbitree_core::StateVariable;
pub use arbitree_ir::{NO_CHOICE, ZERO_CHOICE};
pub use description::Description;
pub(crate) use description::Streamed;
pub use firmware::Firmware;
pub(crate) use firmware::layout_of;

use crate::options::Options;
use crate::recorded::{Answer, STATUSES};

const HAS_DETAILS: u64 = 1;
const HAS_PARAMS: u64 = 2;
const IS_32_BIT: u64 = 4;
const ITEMS_SHIFT: u32 = 3;
const ROLE_SHIFT: u32 = 19;
/// It stands in the place of a role.
const ALL_ROLES: u64 = 0x1ff;

/// The options that the layout of a frame depends on. A frame adds its own two flags.
pub(crate) fn export_number(options: &Options, role: Option<usize>) -> u64 {
    let role = if options.all_roles { ALL_ROLES } else { role.map_or(0, |role| role as u64 + 1) };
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
        frame::writer(&mut crate::encoding::Reader::new(frame)).map(|(writer, ..)| writer)
    }

    pub fn has_all_roles(self) -> bool {
        self.export_number >> ROLE_SHIFT == ALL_ROLES
    }

    /// 0 for the graph's own root, and else the role's index from 1.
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
    /// `None` in a brief stream, and in that of another export.
    pub before: Option<Before>,
    /// `()` if the frame does not tell it.
    pub observation: Value,
    pub steps: Vec<(NodeIndex, DeviceEvent)>,
    pub answers: Vec<Answer>,
    pub status: Status,
    pub commands: Vec<Value>,
    /// The options that have control after the tick.
    pub in_control: Vec<NodeIndex>,
}

/// All that a device's tick starts from, besides its observation.
#[derive(Clone, Debug, Default)]
pub struct Before {
    /// The agent's own seed, made from the run's and its number.
    pub seed: u64,
    pub agent: usize,
    /// What each node remembers.
    pub state: Vec<(NodeIndex, StateVariable, Value)>,
    pub board: Vec<(Text, Value)>,
    /// Those of each node, if any differ from the graph's.
    pub params: Vec<(NodeIndex, Value)>,
}

/// The status that a device's state has as this number.
pub fn status_of(number: i64) -> Option<Status> {
    STATUSES.get(number as usize).copied()
}
