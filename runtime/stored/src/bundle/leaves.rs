//! Stubs and scripts, as a bundle holds them.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use arbitree_agent::script::Bytecode;
use arbitree_agent::{Call, Text, Value, stub};
use serde::{Deserialize, Serialize};

use super::LeafSource;
use crate::trace::Status;
use crate::{converted, counterpart};

#[derive(Serialize, Deserialize)]
pub(super) enum Leaf {
    Stub(Status),
    Native(Text),
    Script(usize),
    /// A stub that does more than give one result. Version 1 has none.
    SetUpStub {
        results: Vec<Status>,
        duration: Option<Duration>,
        outputs: Vec<(Text, Value)>,
    },
}

counterpart!(pub(super) enum Duration for stub::Duration { Seconds(seconds: f64), Ticks(ticks: u32) });

impl From<LeafSource> for Leaf {
    fn from(live: LeafSource) -> Self {
        match live {
            LeafSource::Stub(stub) if stub.is_plain() => Self::Stub(stub.result(0).into()),
            LeafSource::Stub(stub::Stub { results, duration, outputs }) => {
                Self::SetUpStub { results: converted(results), duration: duration.map(Into::into), outputs }
            }
            LeafSource::Native(name) => Self::Native(name),
            LeafSource::Script(index) => Self::Script(index),
        }
    }
}

impl From<Leaf> for LeafSource {
    fn from(stored: Leaf) -> Self {
        match stored {
            Leaf::Stub(result) => Self::Stub(arbitree_core::Status::from(result).into()),
            Leaf::SetUpStub { results, duration, outputs } => Self::Stub(stub::Stub {
                results: converted(results),
                duration: duration.map(Into::into),
                outputs,
            }),
            Leaf::Native(name) => Self::Native(name),
            Leaf::Script(index) => Self::Script(index),
        }
    }
}

/// The functions whose lines a [`Script`] holds, in their order.
const CALLS: [Call; 12] = [
    Call::Applicable,
    Call::Committed,
    Call::GainControl,
    Call::LoseControl,
    Call::Command,
    Call::Verify,
    Call::Cost,
    Call::Check,
    Call::Tick,
    Call::Halt,
    Call::Next,
    Call::Rule,
];

// A new call needs a field of its own in `Script`, as older bundles have just these lines.
const _: () = assert!(Call::ALL.len() == CALLS.len());

#[derive(Serialize, Deserialize)]
pub(super) struct Script {
    path: Text,
    #[serde(with = "serde_bytes")]
    code: Vec<u8>,
    imports: BTreeMap<String, Text>,
    lines: [Option<u32>; CALLS.len()],
    uses_this: bool,
}

impl From<Bytecode> for Script {
    fn from(Bytecode { path, code, imports, lines, uses_this }: Bytecode) -> Self {
        Self { path, code, imports, lines: CALLS.map(|call| lines[call as usize]), uses_this }
    }
}

impl From<Script> for Bytecode {
    fn from(Script { path, code, imports, lines, uses_this }: Script) -> Self {
        let line_of = |call: Call| lines[CALLS.iter().position(|stored| *stored == call)?];
        Self { path, code, imports, lines: Call::ALL.map(line_of), uses_this }
    }
}
