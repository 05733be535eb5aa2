//! The machine's instructions, and a graph's scripts as those.

use std::sync::Arc;

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::{Call, NodeIndex, Text};
use arbitree_graph::Problem;

use crate::codec::Codec;
use crate::doors::Door;
use crate::layout::Register;

/// The index of an instruction. While a program is written, that of a label.
pub(crate) type Address = u32;

/// A register holds the bits of a number, a flag, a tag, or the index of a string. The first register named gets the result.
#[derive(Clone, Copy)]
pub(crate) enum Instruction {
    Move(Register, Register),
    Copy {
        to: Register,
        from: Register,
        count: u32,
    },
    /// `from` and `to` are moved on by the value of `offset`.
    Load {
        to: Register,
        from: Register,
        offset: Register,
        count: u32,
    },
    Store {
        to: Register,
        offset: Register,
        from: Register,
        count: u32,
    },
    Offset {
        to: Register,
        index: Register,
        size: u32,
        earlier: Register,
    },
    AddFloats(Register, Register, Register),
    SubtractFloats(Register, Register, Register),
    MultiplyFloats(Register, Register, Register),
    DivideFloats(Register, Register, Register),
    /// The product is rounded by itself, as it is in two steps.
    MultiplyAndAddFloats {
        to: Register,
        one: Register,
        other: Register,
        added: Register,
    },
    /// These three fail on an overflow.
    Add(Register, Register, Register),
    Subtract(Register, Register, Register),
    Multiply(Register, Register, Register),
    ToFloat(Register, Register),
    /// Any other function of two registers, which may fail.
    Apply(Register, Register, Register, fn(u64, u64) -> Option<u64>),
    OfTexts(Register, Register, Register, OfTexts),
    Jump(Address),
    JumpIfEqual(Register, Register, Address),
    JumpIfNotEqual(Register, Register, Address),
    JumpIfLess(Register, Register, Address),
    JumpIfAtMost(Register, Register, Address),
    /// While `next` is below `end`: spends, moves `next` to `number`, counts it up, and jumps. It is made last, with an address.
    NextRound {
        next: Register,
        end: Register,
        number: Register,
        operations: u32,
        to: Address,
    },
    /// Moves the index and jumps, if it is from 0 to below the length.
    TakeIndex {
        to: Register,
        index: Register,
        length: Register,
        then: Address,
    },
    JumpIfFloatLess {
        one: Register,
        other: Register,
        is: bool,
        to: Address,
    },
    JumpIfFloatAtMost {
        one: Register,
        other: Register,
        is: bool,
        to: Address,
    },
    JumpIfFloatEqual {
        one: Register,
        other: Register,
        is: bool,
        to: Address,
    },
    /// Jumps if two floats are further apart than any tolerance.
    JumpIfApart {
        one: Register,
        other: Register,
        less: Address,
        greater: Address,
    },
    /// Scripts that compile have no recursion, so each function has its own registers, and one for where to go back to.
    Call {
        to: Address,
        link: Register,
    },
    Return(Register),
    /// A move of one register, and then a return.
    Give {
        to: Register,
        from: Register,
        link: Register,
    },
    /// Counts operations that the interpreter would take at most.
    Spend(u32),
    Ask(Register, Question),
    Door(u32),
    Fail,
    End,
}

#[derive(Clone, Copy)]
pub(crate) enum OfTexts {
    AreSame,
    Length,
    LetterAt,
    StartsWith,
    EndsWith,
    Contains,
    ToChoice,
}

/// What the context is asked.
#[derive(Clone, Copy)]
pub(crate) enum Question {
    Agent,
    Tick,
    Time,
    Random,
    Mark,
}

/// A place in the registers, and the type that it has.
pub(crate) struct Slot {
    pub(crate) at: usize,
    pub(crate) codec: Arc<Codec>,
}

/// One function of one node.
pub(crate) struct Entry {
    pub(crate) start: Address,
    pub(crate) link: Register,
    pub(crate) result: Register,
    pub(crate) parameters: Vec<Register>,
    /// The most operations that the interpreter takes outside loops.
    pub(crate) operations: u32,
    /// Indices in [`Program::observed`].
    pub(crate) observed: Vec<usize>,
    /// The same as bits, by [`bit_of`]. The last is also set if it uses the observation as a whole.
    pub(crate) observed_bits: u64,
    pub(crate) is_whole: bool,
    /// With its size.
    pub(crate) memory: Option<(Slot, usize)>,
    pub(crate) command: Option<Slot>,
    /// It has no `this`, draws nothing and passes no door, so a call leaves nothing to take back.
    pub(crate) is_pure: bool,
}

pub(crate) struct Program {
    /// No other program has the same.
    pub(crate) id: u64,
    pub(crate) code: Vec<Instruction>,
    /// The registers at the start, and the code that works out the constants which are no literals.
    pub(crate) registers: Vec<u64>,
    pub(crate) setup: Address,
    pub(crate) texts: Vec<Text>,
    pub(crate) doors: Vec<Door>,
    pub(crate) observed: Vec<(Text, Slot)>,
    /// By node and then by call.
    pub(crate) entries: Vec<Option<Box<Entry>>>,
    pub(crate) refusals: Vec<Problem>,
    /// For each claim, why it has no entry.
    pub(crate) claims: Vec<Option<String>>,
    pub(crate) language: Arc<dyn ScriptLanguage>,
}

impl Program {
    #[inline(always)]
    pub(crate) fn entry(&self, node: NodeIndex, call: Call) -> Option<&Entry> {
        self.entries.get(node as usize * Call::ALL.len() + call as usize)?.as_deref()
    }
}

impl Instruction {
    pub(crate) fn addresses(&mut self) -> impl Iterator<Item = &mut Address> {
        let both = match self {
            Self::Jump(to)
            | Self::JumpIfEqual(.., to)
            | Self::JumpIfNotEqual(.., to)
            | Self::JumpIfLess(.., to)
            | Self::JumpIfAtMost(.., to)
            | Self::TakeIndex { then: to, .. }
            | Self::JumpIfFloatLess { to, .. }
            | Self::JumpIfFloatAtMost { to, .. }
            | Self::JumpIfFloatEqual { to, .. }
            | Self::Call { to, .. } => [Some(to), None],
            Self::JumpIfApart { less, greater, .. } => [Some(less), Some(greater)],
            _ => [None, None],
        };
        both.into_iter().flatten()
    }
}

/// It never counts as loaded.
pub(crate) const LAST_BIT: u64 = 1 << 63;

/// That of a field of the observation. Late ones share the last.
pub(crate) fn bit_of(field: usize) -> u64 {
    1 << field.min(63)
}
