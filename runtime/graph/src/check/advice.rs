//! Warnings about graphs that run, but hardly as meant.

use crate::settings::{REQUIRE_COMMAND, VARIABLE};
use std::collections::HashSet;

use arbitree_agent::script::Script;
use arbitree_agent::syntax::Kind as Syntax;
use arbitree_agent::{Call, Status};

use super::{Findings, NodeRef, commitment, waiting};
use crate::document::{Json, Link, Node, board_key};
use crate::kinds::Kind;

/// What scripts are known to answer.
#[derive(Default)]
pub(crate) struct KnownAnswers {
    pub(super) always_applicable: HashSet<NodeRef>,
    pub(super) always_committed: HashSet<NodeRef>,
    /// The behaviors that are never committed, and the actions that never keep running.
    pub(super) momentary: HashSet<NodeRef>,
    /// The actions that never succeed or fail.
    pub(super) endless: HashSet<NodeRef>,
    /// Those with an `applicable` that may be false.
    pub(super) conditional: HashSet<NodeRef>,
}

impl KnownAnswers {
    pub(crate) fn add_action(&mut self, action: NodeRef, script: &Script) {
        let (mut may_run, mut may_end) = (false, false);
        for file in &script.syntax.files {
            for code in file.functions.iter().map(|function| &function.body).chain(&file.top_level) {
                code.walk(&mut |part| {
                    may_run |= matches!(&part.kind, Syntax::Variable { name, .. } if &**name == "Running")
                        || part.as_text().is_some_and(|text| &**text == Status::Running.name());
                    may_end |= matches!(&part.kind, Syntax::Variable { name, .. } if ["Success", "Failure"].contains(&&**name))
                        || part.as_text().and_then(|text| Status::from_name(text)).is_some_and(Status::is_finished);
                    true
                });
            }
        }
        if may_run && !may_end {
            self.endless.insert(action);
        }
        if !may_run {
            self.momentary.insert(action);
        }
    }

    pub(crate) fn add_behavior(&mut self, behavior: NodeRef, script: &Script) {
        if script.functions.iter().all(|(name, _)| name != Call::Committed.name()) {
            self.momentary.insert(behavior);
        }
        let is_always = |call: Call| script.always_true.iter().any(|name| name == call.name());
        let asks = script.functions.iter().any(|(name, _)| name == Call::Applicable.name());
        if asks && !is_always(Call::Applicable) {
            self.conditional.insert(behavior)
        } else {
            self.always_applicable.insert(behavior)
        };
        if is_always(Call::Committed) {
            self.always_committed.insert(behavior);
        }
    }
}

pub(crate) fn advise(findings: &mut Findings<'_>, answers: &KnownAnswers) {
    let library = findings.library;
    let has_logic = library.node_refs().any(|at| findings.is_reached(at) && !library.node(at).is_stub());
    // Only a graph without errors is sure to have no cycle.
    let is_sound = !findings.problems.iter().any(crate::Problem::is_error);
    if is_sound {
        super::machines::advise(findings, answers);
    }
    let mut lasting = commitment::Lasting::new(library, answers);
    let roots: HashSet<NodeRef> = library.roots().collect();
    let mut below_require_command = HashSet::new();
    for at in findings.node_refs() {
        let node = library.node(at);
        if !findings.is_reached(at) {
            continue;
        }
        let has_last_resort = || {
            node.children.iter().any(|child| {
                child.last_resort
                    && library.document(at.file).node(&child.node).is_none_or(|child| !child.disabled)
            })
        };
        if roots.contains(&at) && node.kind.is_arbitrator() && !has_last_resort() {
            let message = "the root arbitrator has no last resort, so a tick may end without a command";
            findings.warning(at, "type", message, "set `last_resort` on an option that is always safe");
        }
        if node.kind.is_arbitrator() && !node.disabled {
            warn_of_conditional_last_resort(findings, at, node, answers, roots.contains(&at));
            warn_of_disabled_conditions(findings, at, node);
            if node.get(REQUIRE_COMMAND) {
                waiting::warn_of_waits(findings, at, &mut below_require_command);
            }
            if is_sound {
                lasting.warn_of_options(findings, at);
            }
        }
        match node.kind {
            Kind::Verifier if node.disabled => findings.warning(
                at,
                "disabled",
                "the verifier is disabled, and passes everything",
                "enable it",
            ),
            Kind::Verifier if node.is_stub() && has_logic => {
                let verdict = match node.stub().results[..] {
                    [Status::Failure] => "rejects",
                    [_] => "passes",
                    _ => "judges",
                };
                let message = format!("the verifier is a stub, and {verdict} every command unseen");
                findings.warning(at, "type", message, "give it a `script` or an `expr`");
            }
            Kind::Estimator if node.disabled => {
                findings.warning(at, "disabled", "the estimator is disabled, so every cost is 0", "enable it")
            }
            Kind::Switch
                if node.xml.is_none() && node.get(VARIABLE).is_some_and(|it| board_key(it).is_none()) =>
            {
                let has_changing_case = node
                    .get(crate::settings::CASES)
                    .into_iter()
                    .flatten()
                    .any(|case| board_key(case).is_some());
                if !has_changing_case {
                    let message = "the switch is on a constant, so it always takes the same child";
                    findings.warning(
                        at,
                        "variable",
                        message,
                        "to switch on a key, write { \"$board\": \"key\" }",
                    );
                }
            }
            Kind::Priority => warn_of_shadowed(findings, at, node, &answers.always_applicable),
            Kind::Random => warn_of_weightless(findings, at, node),
            _ => {}
        }
    }
}

/// An inner arbitrator may well have no option that applies, so there only a condition is suspect.
fn warn_of_conditional_last_resort(
    findings: &mut Findings<'_>,
    at: NodeRef,
    node: &Node,
    answers: &KnownAnswers,
    is_root: bool,
) {
    let library = findings.library;
    let last_resorts = node.children.iter().enumerate().filter(|(_, child)| child.last_resort);
    let warnings = last_resorts.filter_map(|(position, child)| {
        let option = library.find(at.file, &child.node).filter(|&option| !library.node(option).disabled)?;
        let (cause, fix) = match child.conditions().next() {
            Some(when) => (format!("only when `{when}` holds"), "remove its condition"),
            None if is_root && answers.conditional.contains(&option) => {
                ("only when its `applicable` is true".into(), "remove that function")
            }
            None => return Some(None),
        };
        let message =
            format!("the last resort `{}` applies {cause}, so a tick may end without a command", child.node);
        Some(Some((position, message, format!("{fix}, or add a last resort that always applies"))))
    });
    // One that always applies makes up for the others.
    for (position, message, fix) in warnings.collect::<Option<Vec<_>>>().unwrap_or_default() {
        findings.warning(at, &Link::Child(position).field(), message, fix);
    }
}

fn warn_of_disabled_conditions(findings: &mut Findings<'_>, at: NodeRef, node: &Node) {
    let document = findings.library.document(at.file);
    for (position, child) in node.children.iter().enumerate() {
        let is_disabled = |id: &str| document.node(id).is_some_and(|node| node.disabled);
        for when in child.conditions().filter(|when| is_disabled(when) && !is_disabled(&child.node)) {
            let message =
                format!("the condition `{when}` is disabled, so `{}` applies without it", child.node);
            findings.warning(at, &Link::When(position).field(), message, "enable it, or remove it");
        }
    }
}

fn warn_of_shadowed(
    findings: &mut Findings<'_>,
    at: NodeRef,
    node: &Node,
    always_applicable: &HashSet<NodeRef>,
) {
    let library = findings.library;
    let mut blocker = None;
    for (position, child) in node.children.iter().enumerate() {
        let Some(option) =
            library.find(at.file, &child.node).filter(|&option| !library.node(option).disabled)
        else {
            continue;
        };
        let always = always_applicable.contains(&option);
        match &blocker {
            Some((above, why)) if !child.last_resort => {
                let message = format!("the option `{}` can never win{why}", child.node);
                findings.warning(
                    at,
                    &Link::Child(position).field(),
                    message,
                    format!("move it above `{above}`"),
                );
            }
            Some(_) => {}
            None if child.conditions().next().is_some() => {}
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

fn warn_of_weightless(findings: &mut Findings<'_>, at: NodeRef, node: &Node) {
    for (position, child) in node.children.iter().enumerate() {
        if !child.last_resort && child.weight.as_ref().and_then(Json::as_f64) == Some(0.0) {
            let message =
                format!("the option `{}` has weight 0, and can never win while another passes", child.node);
            findings.warning(
                at,
                &Link::Child(position).field(),
                message,
                "give it a weight, or make it the last resort",
            );
        }
    }
}
