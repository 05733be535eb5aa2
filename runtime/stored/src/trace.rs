//! A tick's trace and blackboard, as a host sends and records them.

use alloc::borrow::Cow;
use alloc::string::String;

use arbitree_agent::{Text, Value};
use serde::{Deserialize, Serialize};

use crate::counterpart;

counterpart!(pub struct Entry for arbitree_agent::Entry { node: u32, step: Step });

counterpart!(pub struct BoardEntry for arbitree_agent::BoardEntry { key: Text, value: Value });

counterpart!(enum Step for arbitree_agent::Step {
    Event(event: Event),
    WasBusy,
    Command(command: Value),
    Reason(reason: Cow<'static, str>),
    Error { call: Call, needed: bool, error: LeafError },
    Wrote { key: Text, value: Value, lasting: bool },
    Remembered(memory: Value),
    Note(text: Text),
    Print(text: Text),
    Removed(key: Text),
    SecondsLeft(seconds: f64),
    RuleBroken { rule: Text, cause: Text },
    InState { state: u32, seconds: f64 },
    Arrived { name: Text, data: Value, is_raised: bool, is_taken: bool },
    Rated(item: RatedItem),
});

counterpart!(struct RatedItem for arbitree_agent::best_of::RatedItem {
    position: u32,
    item: Value,
    cost: Option<f64>,
    is_present: bool,
});

counterpart!(enum Event for arbitree_core::Event {
    Applicable { answer: bool, needed: bool },
    Committed(answer: bool),
    Asked,
    Gained,
    Lost(loss: Loss),
    Proposed { mark: usize },
    Verified { verifier: u32, verdict: Verdict },
    Judged(outcome: OptionOutcome),
    Cost { estimator: u32, cost: f64 },
    Decided { winner: Option<u32>, kept: bool },
    FallbackTaken,
    LastResortWon,
    StoodIn,
    WritesKept,
    NoCommand,
    Active,
    Returned(status: Status),
    Halted { by: u32 },
    PartingCommandDropped { verifier: u32 },
    Wrote(slot: u32),
    Failed { call: Call, needed: bool },
    BadValue(slot: u32),
    CostIsNan,
    NoSuchChild(position: usize),
    TooManySteps,
    Transition { index: u32, firing: Firing },
    Entered(state: u32),
    WroteForGood(slot: u32),
    BadData(slot: u32),
    Rated { position: u32, cost: f64, is_present: bool },
    LeftOut { position: u32 },
    Picked { position: u32 },
});

counterpart!(enum Firing for arbitree_core::Firing {
    Fired, Disabled, NotEnded, InTarget, NoEvent, TooEarly, EnteredAlready, ConditionIsFalse
});

counterpart!(#[derive(Clone)] pub struct AgentEvent for arbitree_agent::AgentEvent { name: Text, data: Value });

counterpart!(enum Loss for arbitree_core::Loss {
    NotCommitted, DidNotPass, OutdoneBy(winner: u32), Above(ancestor: u32)
});

counterpart!(enum Verdict for arbitree_core::Verdict { Passed, Rejected, Error });

counterpart!(enum OptionOutcome for arbitree_core::OptionOutcome {
    Passed, Waived, Rejected, Failed, Error, Empty, Finished
});

counterpart!(#[derive(Clone)] pub enum Status for arbitree_core::Status { Success, Failure, Running, Skipped });

counterpart!(pub enum Call for arbitree_core::Call {
    Applicable, Committed, GainControl, LoseControl, Command, Verify, Cost, Check, Tick, Halt, Next, Rule
});

counterpart!(enum ErrorKind for arbitree_agent::ErrorKind { Thrown, OverBudget, Deadline, NotFinite, Misfit });

counterpart!(struct Place for arbitree_agent::Place { file: Text, line: Option<u32> });

#[derive(Serialize, Deserialize)]
pub struct LeafError {
    kind: ErrorKind,
    message: String,
    place: Option<Place>,
}

impl From<arbitree_agent::LeafError> for LeafError {
    fn from(live: arbitree_agent::LeafError) -> Self {
        Self {
            kind: live.kind().into(),
            message: live.message().into(),
            place: live.place().cloned().map(Into::into),
        }
    }
}

impl From<LeafError> for arbitree_agent::LeafError {
    fn from(stored: LeafError) -> Self {
        let error = Self::new(stored.message).of_kind(stored.kind.into());
        match stored.place {
            Some(Place { file, line }) => error.at(file, line),
            None => error,
        }
    }
}
