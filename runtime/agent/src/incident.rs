//! The few things that are noted in every tick, traced or not, because a run's health rests on them.

use alloc::format;
use alloc::string::ToString;
use alloc::sync::Arc;
use alloc::vec::Vec;

use arbitree_core::{Event, NodeIndex, OptionOutcome, Status, Tracer, Verdict};

use crate::agent::Timeout;
use crate::compiled::Compiled;
use crate::context::Context;
use crate::error::{ErrorKind, LeafError};
use crate::host::Host;
use crate::lists::push;
use crate::types::Type;
use crate::value::Text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Incident<'a> {
    /// The node's key.
    pub node: &'a Text,
    pub kind: &'a IncidentKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum IncidentKind {
    FallbackTaken,
    LastResortWon,
    /// A last resort passed although its verifier objected.
    Waived,
    NoCommand,
    /// The option has control under a verifier, and the tick has no command.
    Silent {
        /// The key of the node that runs below it.
        running: Option<Text>,
        is_allowed: bool,
    },
    /// The last resort has given the command that the winner lacked.
    StoodIn,
    /// Control keeps swinging between the options with these keys.
    Flapping(Text, Text),
    /// No node has taken the event with this name, and no leaf has read it.
    EventNotTaken(Text),
    Error(LeafError),
}

/// The tracer of an untraced tick.
#[derive(Clone, Default)]
pub(crate) struct Watch {
    pub(crate) incidents: Vec<(NodeIndex, IncidentKind)>,
    /// The program before a reload in this tick, and how many of the incidents are of its nodes.
    pub(crate) former: Option<(Arc<Compiled>, usize)>,
    pub(crate) timeouts: Vec<Timeout>,
    /// The leaf whose command was the last to get through.
    pub(crate) commander: NodeIndex,
    /// An option has won in this tick.
    pub(crate) has_winner: bool,
    /// The last arbitrator that has found no option in this tick.
    pub(crate) undecided: Option<NodeIndex>,
    /// By arbitrator.
    pub(crate) swings: Vec<Swings>,
}

/// How control has lately gone back and forth under one arbitrator.
#[derive(Clone, Copy, Default)]
pub(crate) struct Swings {
    holder: NodeIndex,
    before: NodeIndex,
    since: u32,
    count: u32,
}

/// Flapping is this many returns in a row, each within so many ticks of the last change.
const SWINGS_THAT_FLAP: u32 = 10;
const LONGEST_SWING: u32 = 3;

impl Watch {
    /// Notes what the event means for health, and returns its error if it is one.
    #[inline(always)]
    pub(crate) fn observe(&mut self, ctx: &mut Context, node: NodeIndex, event: Event) -> Option<LeafError> {
        let kind = match event {
            Event::FallbackTaken => {
                self.fall_back(node);
                return None;
            }
            Event::Proposed { .. } if ctx.compiled.nodes[node as usize].end == node + 1 => {
                self.commander = node;
                return None;
            }
            Event::Returned(status) => return log_status(ctx, node, status),
            Event::Judged(outcome) if outcome.is_rejection() => {
                if outcome == OptionOutcome::Failed {
                    self.forget_swings(&ctx.compiled, node);
                }
                return log_status(ctx, node, Status::Failure);
            }
            Event::Verified { verifier, verdict: verdict @ (Verdict::Rejected | Verdict::Error) } => {
                let reason = if verdict == Verdict::Error { "it threw an error" } else { &ctx.reason };
                ctx.results.as_mut()?.add_rejection(
                    node,
                    ctx.moment.tick,
                    ctx.compiled.key(verifier),
                    reason,
                );
                return None;
            }
            Event::Decided { winner: Some(winner), .. } => {
                self.has_winner = true;
                if !(winner..ctx.compiled.nodes[winner as usize].end).contains(&self.commander) {
                    self.commander = winner;
                }
                if self.swings.get(node as usize).is_some_and(|swings| swings.holder == winner) {
                    return None;
                }
                self.swing(ctx, node, winner)?
            }
            Event::Decided { winner: None, .. } => {
                self.undecided = Some(node);
                return None;
            }
            Event::LastResortWon => IncidentKind::LastResortWon,
            Event::StoodIn => IncidentKind::StoodIn,
            Event::NoCommand => IncidentKind::NoCommand,
            Event::Judged(OptionOutcome::Waived) => IncidentKind::Waived,
            Event::Failed { .. }
            | Event::BadValue(_)
            | Event::BadData(_)
            | Event::CostIsNan
            | Event::NoSuchChild(_)
            | Event::TooManySteps => {
                return Some(self.error(ctx, node, event));
            }
            _ => return None,
        };
        self.incidents.push((node, kind));
        None
    }

    /// This incident is frequent. Inside the engine's large functions, the compiler would not inline its `push`.
    #[inline(never)]
    fn fall_back(&mut self, node: NodeIndex) {
        push(&mut self.incidents, || (node, IncidentKind::FallbackTaken));
    }

    /// A tree that gives up control by failing, as a cooldown does, works as it was drawn.
    fn forget_swings(&mut self, compiled: &Compiled, option: NodeIndex) {
        let swings = self.swings.get_mut(compiled.nodes[option as usize].parent as usize);
        if let Some(swings) =
            swings.filter(|swings| swings.holder == option && !compiled.program().arbitrates(option))
        {
            swings.count = 0;
        }
    }

    fn swing(&mut self, ctx: &Context, arbitrator: NodeIndex, winner: NodeIndex) -> Option<IncidentKind> {
        let (compiled, tick) = (&ctx.compiled, ctx.moment.tick as u32);
        self.swings.resize(self.swings.len().max(arbitrator as usize + 1), Swings::default());
        let last = self.swings[arbitrator as usize];
        let returned = last.before == winner && tick.wrapping_sub(last.since) <= LONGEST_SWING;
        let count = if returned { last.count.saturating_add(1) } else { 0 };
        self.swings[arbitrator as usize] = Swings { holder: winner, before: last.holder, since: tick, count };
        (count >= SWINGS_THAT_FLAP)
            .then(|| IncidentKind::Flapping(compiled.key(last.holder).clone(), compiled.key(winner).clone()))
    }

    #[cold]
    fn error(&mut self, ctx: &mut Context, node: NodeIndex, event: Event) -> LeafError {
        let error = match event {
            Event::BadValue(slot) => {
                let (key, value) = (ctx.slot_name(slot), ctx.value(slot));
                match ctx.compiled.nodes[node as usize].kind {
                    arbitree_core::Kind::Set { to, .. } if to == slot => LeafError::new(format!(
                        "the key `{key}` is declared as {}, and the value is not",
                        match &ctx.compiled.slots[slot as usize].holds {
                            Type::Any => value.type_name().into(),
                            holds => holds.to_string(),
                        }
                    )),
                    _ => LeafError::new(format!(
                        "a setting needs a number, but the key `{key}` holds {}",
                        value.brief(60)
                    )),
                }
            }
            Event::BadData(slot) => LeafError::new(format!(
                "the key `{}` does not take the event's data; it holds {}",
                ctx.slot_name(slot),
                ctx.value(slot).type_name()
            )),
            Event::CostIsNan => LeafError::new("the cost is not a number (NaN)"),
            Event::NoSuchChild(position) => {
                LeafError::new(format!("`next` chose child {position}, which does not exist; the first is 0"))
            }
            Event::TooManySteps => {
                LeafError::new("`next` went on choosing children and never returned a status")
                    .of_kind(ErrorKind::OverBudget)
            }
            _ => ctx.error.take().unwrap_or_else(|| LeafError::new("failed")),
        };
        if !matches!(event, Event::Failed { needed: false, .. }) {
            if error.kind() == ErrorKind::Deadline {
                self.timeouts.push(ctx.this_call());
            }
            if let Some(results) = &mut ctx.results {
                results.add_error(node, ctx.moment.tick, &error.to_string());
            }
            self.incidents.push((node, IncidentKind::Error(error.clone())));
        }
        error
    }
}

#[inline(always)]
fn log_status(ctx: &mut Context, node: NodeIndex, status: Status) -> Option<LeafError> {
    ctx.results.as_mut()?.add_status(node, ctx.moment.tick, status);
    None
}

impl Tracer<Host<'_>> for Watch {
    #[inline(always)]
    fn event(&mut self, host: &mut Host<'_>, node: NodeIndex, event: Event) {
        self.observe(host.ctx, node, event);
    }
}
