//! Warnings about graphs that run, but hardly as meant.

use std::collections::HashSet;

use super::{Findings, Place};
use crate::document::{Json, Link, Node};
use crate::kinds::Kind;

/// `always_applicable` holds the behaviors that are known to have no `applicable` function.
pub(crate) fn advise(findings: &mut Findings<'_>, always_applicable: &HashSet<Place>) {
    let library = findings.library;
    let roots: HashSet<Place> = library.roots().collect();
    for place in findings.places() {
        let node = library.node(place);
        if !findings.is_reached(place) {
            continue;
        }
        let has_last_resort = || {
            node.children.iter().any(|child| {
                child.last_resort
                    && library.document(place.file).node(&child.node).is_none_or(|child| !child.disabled)
            })
        };
        if roots.contains(&place) && node.kind.is_arbitrator() && !has_last_resort() {
            let message = "the root arbitrator has no last resort, so a tick may end without a command";
            findings.warning(place, "type", message, "set `last_resort` on an option that is always safe");
        }
        match node.kind {
            Kind::Verifier if node.disabled => findings.warning(
                place,
                "disabled",
                "the verifier is disabled, and passes everything",
                "enable it",
            ),
            Kind::Estimator if node.disabled => findings.warning(
                place,
                "disabled",
                "the estimator is disabled, so every cost is 0",
                "enable it",
            ),
            Kind::Priority => warn_of_shadowed(findings, place, node, always_applicable),
            Kind::Random => warn_of_weightless(findings, place, node),
            _ => {}
        }
    }
}

fn warn_of_shadowed(
    findings: &mut Findings<'_>,
    place: Place,
    node: &Node,
    always_applicable: &HashSet<Place>,
) {
    let library = findings.library;
    let mut blocker = None;
    for (position, child) in node.children.iter().enumerate() {
        let Some(option) =
            library.find(place.file, &child.node).filter(|&option| !library.node(option).disabled)
        else {
            continue;
        };
        let always = always_applicable.contains(&option);
        match &blocker {
            Some((above, why)) if !child.last_resort => {
                let message = format!("the option `{}` can never win{why}", child.node);
                findings.warning(
                    place,
                    &Link::Child(position).field(),
                    message,
                    format!("move it above `{above}`"),
                );
            }
            Some(_) => {}
            None if child.when.is_some() => {}
            None if always && (child.last_resort || node.verifiers.is_empty()) => {
                blocker = Some((
                    &child.node,
                    format!(": `{}` before it is always applicable, and is never rejected", child.node),
                ));
            }
            None if child.last_resort => {
                blocker = Some((
                    &child.node,
                    format!(" while the last resort `{}` before it is applicable", child.node),
                ))
            }
            None => {}
        }
    }
}

fn warn_of_weightless(findings: &mut Findings<'_>, place: Place, node: &Node) {
    for (position, child) in node.children.iter().enumerate() {
        if !child.last_resort && child.weight.as_ref().and_then(Json::as_f64) == Some(0.0) {
            let message =
                format!("the option `{}` has weight 0, and can never win while another passes", child.node);
            findings.warning(
                place,
                &Link::Child(position).field(),
                message,
                "give it a weight, or make it the last resort",
            );
        }
    }
}
