//! Finds events that nothing sends, and events that nothing takes.

use std::collections::BTreeSet;

use arbitree_agent::Text;
use arbitree_agent::types::Interface;

use super::{Findings, NodeRef};
use crate::problem::{Problem, nearest};
use crate::settings::EVENT;

/// The events that scripts name, each with its leaf. `None` stands for a name that is only known at run time.
#[derive(Default)]
pub(crate) struct EventsOfScripts {
    pub(crate) read: Vec<(NodeRef, Option<Text>)>,
    pub(crate) raised: Vec<(NodeRef, Option<Text>)>,
}

pub(crate) fn check(findings: &mut Findings<'_>, scripts: &EventsOfScripts, interface: &Interface) {
    let (library, main) = (findings.library, &findings.library.files[0]);
    let reached = Vec::from_iter(library.node_refs().filter(|at| findings.is_reached(*at)));
    let mut awaited = Vec::new();
    for &at in &reached {
        let node = library.node(at);
        awaited.extend(node.get(EVENT).map(|name| (at, EVENT.spec.name.to_owned(), name)));
        awaited.extend(
            node.all_transitions().filter_map(|(place, it)| Some((at, place.field(), it.on.as_deref()?))),
        );
    }
    let names = |uses: &'_ [(NodeRef, Option<Text>)]| -> Option<BTreeSet<Text>> {
        uses.iter().map(|(_, name)| name.clone()).collect()
    };
    let has_natives = reached.iter().any(|at| library.node(*at).native.is_some());
    let declared = || interface.events.iter().map(|event| &*event.name);

    // Without an interface, a host may send anything.
    let raised = names(&scripts.raised).filter(|_| main.document.interface.is_some() && !has_natives);
    for (at, field, name) in &awaited {
        let is_unsent = if interface.events.is_empty() {
            raised.as_ref().is_some_and(|raised| !raised.contains(*name))
        } else {
            declared().all(|it| it != *name)
        };
        if is_unsent {
            let fix = nearest(name, declared().take(200))
                .map_or("declare it under `events` in the interface".into(), |near| {
                    format!("did you mean `{near}`?")
                });
            findings.warning(
                *at,
                field,
                format!("nothing sends the event `{name}`: the interface does not declare it"),
                fix,
            );
        }
    }

    let Some(mut taken) = names(&scripts.read).filter(|_| !has_natives) else { return };
    taken.extend(awaited.iter().map(|(.., name)| Text::from(*name)));
    let fix = "add a transition or a `wait_for_event`, read it with `ctx.event`, or remove it";
    for name in declared().filter(|name| !taken.contains(*name)) {
        let problem = Problem::warning(&main.name, format!("nothing takes the event `{name}`"), fix);
        findings.problems.push(problem.in_field(format!("interface/events/{name}")));
    }
    for (at, name) in scripts.raised.iter().filter(|_| interface.events.is_empty()) {
        if let Some(name) = name.as_ref().filter(|name| taken.insert(Text::clone(name))) {
            findings.warning(*at, "type", format!("it raises the event `{name}`, which nothing takes"), fix);
        }
    }
}
