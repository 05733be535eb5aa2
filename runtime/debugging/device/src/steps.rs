//! A device's steps beside the engine's.

use std::collections::BTreeSet;

use arbitree_agent::{Call, Compiled, Entry, LeafError, NodeIndex, Status, Step};
use arbitree_core::{Event, Loss, Mode, OptionOutcome};
use arbitree_exchange::stream::{DeviceEvent, DeviceTick};

/// Whether the engine has taken the device's course. Questions are left out, as it asks more of them.
pub(crate) fn has_same_course(compiled: &Compiled, trace: &[Entry], tick: &DeviceTick) -> bool {
    use DeviceEvent as E;
    let program = compiled.program();
    // The engine also gives the answers of a `when` as its status, and the same node may be a child in a tree.
    let asked = BTreeSet::from_iter(program.option_conditions());
    let is_ticked = |node: NodeIndex| {
        let is_in_tree = node < program.node(0).end && program.node(node).mode != Mode::Disabled;
        (node == 0 || is_in_tree) && !asked.contains(&node)
    };
    let of_engine = trace.iter().filter_map(|entry| {
        let event = match entry.step {
            Step::Event(Event::Returned(status)) if is_ticked(entry.node) => E::Returned(status),
            Step::Event(Event::Halted { .. }) => E::Halted,
            Step::Event(Event::Gained) => E::Gained,
            Step::Event(Event::Lost(_)) => E::Lost,
            Step::Event(Event::Judged(OptionOutcome::Waived)) => E::Waived,
            Step::Event(Event::FallbackTaken) => E::FallbackTaken,
            _ => return None,
        };
        Some((entry.node, event))
    });
    of_engine.eq(tick.steps.iter().copied().filter(|(node, event)| match event {
        E::Returned(_) => !asked.contains(node),
        _ => !matches!(event, E::Applicable(_) | E::Rejected | E::Error),
    }))
}

/// The device's own steps as a trace, which has no reasons.
pub(crate) fn trace_of(compiled: &Compiled, tick: &DeviceTick) -> Vec<Entry> {
    let (program, mut trace) = (compiled.program(), Vec::new());
    for &(node, event) in &tick.steps {
        let above = program.parent(node).unwrap_or(node);
        let step = match event {
            DeviceEvent::Returned(status) => Step::Event(Event::Returned(status)),
            DeviceEvent::Halted => Step::Event(Event::Halted { by: above }),
            DeviceEvent::Applicable(answer) => Step::Event(Event::Applicable { answer, needed: true }),
            DeviceEvent::Gained => Step::Event(Event::Gained),
            DeviceEvent::Lost => Step::Event(Event::Lost(Loss::Above(above))),
            DeviceEvent::Rejected => Step::Event(Event::Judged(OptionOutcome::Rejected)),
            DeviceEvent::Waived => Step::Event(Event::Judged(OptionOutcome::Waived)),
            DeviceEvent::FallbackTaken => Step::Event(Event::FallbackTaken),
            DeviceEvent::Error => Step::Error {
                call: Call::Rule,
                needed: true,
                error: LeafError::new("it had an error on the device"),
            },
        };
        trace.push(Entry::new(node, step));
    }
    for &node in tick.in_control.iter().filter(|&&node| program.node(node).option.is_some()) {
        let arbitrator = program.node(node).parent;
        trace.push(Entry::new(arbitrator, Step::Event(Event::Decided { winner: Some(node), kept: false })));
        if tick.status == Status::Running {
            trace.push(Entry::new(node, Step::Event(Event::Active)));
        }
    }
    trace
}
