//! Finds events that nothing sends, and events that nothing takes.

use std::collections::BTreeSet;

use arbitree_agent::Text;
use arbitree_agent::types::{Interface, Type};

use super::{Findings, NodeRef};
use crate::problem::{Problem, nearest};
use crate::settings::{DATA_TO, EVENT};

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
    reached.iter().for_each(|&at| check_data(findings, at, interface));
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

/// Warns where the data of a declared event can never go into its key.
fn check_data(findings: &mut Findings<'_>, at: NodeRef, interface: &Interface) {
    let (node, document) = (findings.library.node(at), findings.library.document(at.file));
    let own = node.get(EVENT).zip(node.get(DATA_TO)).map(|both| (DATA_TO.spec.name.to_owned(), both));
    let of_transitions = node
        .all_transitions()
        .filter_map(|(place, it)| Some((place.field(), it.on.as_deref().zip(it.data_to.as_deref())?)));
    for (field, (name, key)) in own.into_iter().chain(of_transitions) {
        let Some(event) = interface.events.iter().find(|event| &*event.name == name) else { continue };
        let first = document.blackboard.get(key).filter(|first| !first.is_null()).map(crate::to_value);
        let is_misfit = |first: &arbitree_agent::Value| {
            let (example, is_plain) =
                (event.holds.example(), event.holds.alternatives().len() == 1 && event.holds != Type::Any);
            is_plain
                && example.type_name() != first.type_name()
                && !(example.as_int().is_some() && first.as_float().is_some())
        };
        if event.holds == Type::Unit {
            findings.warning(
                at,
                &field,
                format!("the event `{name}` has no data for `{key}`"),
                "remove `data_to`, or declare the data",
            );
        } else if let Some(first) = first.filter(is_misfit) {
            let message = format!(
                "the data of the event `{name}` does not fit `{key}`, which starts as {}",
                first.brief(40)
            );
            findings.warning(at, &field, message, "give them the same type");
        }
    }
}
