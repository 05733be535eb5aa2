//! Whether settings exist for a node's type, and hold what they should.

use arbitree_agent::types::ExtraFields;

use super::{Findings, NodeRef};
use crate::document::{Child, Document, Json, Link, Logic, Node, board_key};
use crate::kinds::Kind;
use crate::problem::{Problem, choose_from};
use crate::settings::{CASES, FAILURES, Number, STUB_SECONDS, STUB_TICKS, SUCCESSES, SettingType};
use crate::stub::{MOST_RESULTS, ONLY_FOR_STUBS};

pub(super) fn check_document(findings: &mut Findings<'_>) {
    let main = &findings.library.files[0];
    let mut report = |message: &str, fix: &str, field: &str| {
        findings.problems.push(Problem::error(&main.name, message, fix).in_field(field))
    };
    if !(1e-6..=1e6).contains(&main.document.dt()) {
        report(
            "`dt` must be from 0.000001 to 1000000 seconds",
            "give the time of one tick, such as 0.1",
            "world/dt",
        );
    }
    if main.document.world.as_ref().is_some_and(|world| world.name.is_some() && world.script.is_some()) {
        report("a world has a `type` or a `script`, not both", "remove one of them", "world");
    }
    if let Some(world) = &main.document.world {
        if world.command.is_some() && (world.name.is_some() || world.script.is_some()) {
            report("a world with a `command` has no `type` and no `script`", "remove one of them", "world");
        }
        if world.command.as_ref().is_some_and(|command| command.first().is_none_or(String::is_empty)) {
            report(
                "the world's `command` names no program",
                "write it as [\"python3\", \"sim.py\"]",
                "world/command",
            );
        }
        if world
            .timeout
            .as_ref()
            .and_then(|seconds| seconds.as_f64())
            .is_some_and(|seconds| !(1e-3..=1e6).contains(&seconds))
        {
            report(
                "`timeout` must be from 0.001 to 1000000 seconds",
                "give the time for one answer, such as 10",
                "world/timeout",
            );
        }
    }
    let unreadable = main.document.interface.as_ref().and_then(|json| crate::interface::read(json).err());
    findings.problems.extend(unreadable.map(|error| error.problem(&main.name)));
    for file in &findings.library.files {
        findings.problems.extend(problems_of_keys(&file.name, &file.document));
    }
}

fn problems_of_keys(file: &str, document: &Document) -> Vec<Problem> {
    let misfits = document.typed_keys().into_iter().filter_map(|key| {
        let cause = key.holds.mismatch(key.default.as_ref()?, ExtraFields::Refused)?.cause;
        let message = format!("the first value of `{}` {cause}", key.name);
        Some(
            Problem::error(file, message, "correct it, or its type")
                .in_field(format!("blackboard/{}", key.name)),
        )
    });
    let twice = document.blackboard.keys().filter_map(|marked| {
        let key = marked.strip_prefix('@').filter(|key| document.blackboard.contains_key(*key))?;
        let problem = Problem::warning(
            file,
            format!("`{marked}` is the root's `{key}`, and both are declared"),
            "remove one of them",
        );
        Some(problem.in_field(format!("blackboard/{marked}")))
    });
    misfits.chain(twice).collect()
}

pub(super) fn check_node(findings: &mut Findings<'_>, at: NodeRef) {
    let node = findings.library.node(at);
    let known = node.kind.keys();
    for key in keys_in_use(node).filter(|key| !known.contains(key)) {
        findings.error(
            at,
            key,
            format!("unknown setting `{key}` for {}", node.kind.with_article()),
            choose_from(key, &known),
        );
    }
    for spec in node.kind.spec().settings {
        match node.settings.get(spec.name) {
            None if spec.absent.is_none() => {
                findings.error(
                    at,
                    "type",
                    format!("`{}` is missing", spec.name),
                    format!("add it: {}", expectation(spec.holds)),
                );
            }
            Some(value) if !fits(spec.holds, value) => {
                let message =
                    format!("`{}` must be {}, but is {}", spec.name, expectation(spec.holds), brief(value));
                let fix = spec.absent.map_or_else(
                    || "correct it".into(),
                    |absent| format!("correct it, or leave it out for {absent}"),
                );
                findings.error(at, spec.name, message, fix);
            }
            _ => {}
        }
    }
    check_thresholds(findings, at, node);
    check_stub(findings, at, node);
    check_references(findings, at, node);
    for (position, child) in node.children.iter().enumerate() {
        check_option(findings, at, &Link::Child(position).field(), node.kind, child);
    }
}

fn keys_in_use(node: &Node) -> impl Iterator<Item = &str> {
    let fields = [
        (matches!(node.logic, Logic::Script(_)), "script"),
        (matches!(node.logic, Logic::Expr(_)), "expr"),
        (node.native.is_some(), "native"),
        (!node.params.is_empty(), "params"),
        (!node.verifiers.is_empty(), "verifier"),
        (node.estimator.is_some(), "estimator"),
        (!node.transitions.is_empty(), "transitions"),
    ];
    fields
        .into_iter()
        .filter_map(|(used, key)| used.then_some(key))
        .chain(node.settings.keys().map(String::as_str))
}

pub(super) fn brief(value: &Json) -> String {
    crate::document::to_value(value).brief(40)
}

pub(super) fn fits(holds: SettingType, value: &Json) -> bool {
    let number =
        |valid: &dyn Fn(f64) -> bool| Number::of(value).is_some_and(|it| it.fixed().is_none_or(valid));
    match holds {
        SettingType::Count { least } => {
            number(&|count| count.fract() == 0.0 && (f64::from(least)..=4e9).contains(&count))
        }
        SettingType::Seconds => number(&|seconds| seconds >= 0.0),
        SettingType::Amount => value.as_f64().is_some_and(|amount| amount >= 0.0),
        SettingType::Flag { .. } => value.is_boolean(),
        SettingType::Key
        | SettingType::Event
        | SettingType::NodeId
        | SettingType::File
        | SettingType::Field => value.is_string(),
        SettingType::Value => true,
        SettingType::Values => value.is_array(),
        SettingType::Result => {
            crate::settings::results(value).is_some_and(|series| series.len() <= MOST_RESULTS)
        }
        SettingType::Outputs => value.is_object(),
        SettingType::Items => value.is_string() || value.is_array() || board_key(value).is_some(),
        SettingType::Replacements => value.as_object().is_some_and(|ids| ids.values().all(Json::is_string)),
    }
}

fn expectation(holds: SettingType) -> String {
    match holds {
        SettingType::Count { least } => return format!("a whole number from {least} to 4000000000"),
        SettingType::Seconds => "a number of seconds, 0 or more",
        SettingType::Amount => "a number, 0 or more",
        SettingType::Flag { .. } => "true or false",
        SettingType::Key => "the name of a blackboard key",
        SettingType::Event => "the name of an event",
        SettingType::NodeId => "a node's id",
        SettingType::File => "a path",
        SettingType::Value => "a value, or { \"$board\": \"key\" }",
        SettingType::Values => "an array",
        SettingType::Result => {
            return format!(
                "\"success\", \"failure\" or \"running\", or an array of 1 to {MOST_RESULTS} of those"
            );
        }
        SettingType::Items => "the name of a list in the observation, an array, or { \"$board\": \"key\" }",
        SettingType::Field => "the name of a field",
        SettingType::Replacements => "an object with a node's id for each branch to replace",
        SettingType::Outputs => "an object with a value for each key",
    }
    .into()
}

fn check_stub(findings: &mut Findings<'_>, at: NodeRef, node: &Node) {
    let is_set = |name: &str| {
        node.settings.contains_key(name) && node.kind.setting(name).is_some_and(|spec| spec.is_for_stub)
    };
    for name in ONLY_FOR_STUBS.into_iter().filter(|name| is_set(name)) {
        if node.logic != Logic::Stub {
            findings.error(
                at,
                name,
                format!("`{name}` is a setting of stubs, and this leaf has logic"),
                "remove it, or move it into `params`",
            );
        } else if node.settings[name].to_string().contains("\"$board\":") {
            findings.error(
                at,
                name,
                format!("a stub's `{name}` cannot come from the blackboard"),
                "give the value itself",
            );
        }
    }
    if is_set(STUB_SECONDS.spec.name) && is_set(STUB_TICKS.spec.name) {
        findings.error(at, "ticks", "a stub has `seconds` or `ticks`, not both", "remove one of them");
    }
}

fn check_thresholds(findings: &mut Findings<'_>, at: NodeRef, node: &Node) {
    let children = node.children.len();
    for setting in [SUCCESSES, FAILURES] {
        let key = setting.spec.name;
        if children > 0
            && node.get(setting).and_then(Number::fixed).is_some_and(|count| count > children as f64)
        {
            findings.error(
                at,
                key,
                format!("`{key}` is more than its {children} children"),
                format!("make it {children} or less"),
            );
        }
    }
}

/// A reference must be well formed, and only a leaf's parameters may hold one deep inside.
fn check_references(findings: &mut Findings<'_>, at: NodeRef, node: &Node) {
    let settings =
        node.settings.iter().map(|(key, value)| (key.clone(), value, usize::from(key == CASES.spec.name)));
    let deepest = if node.kind == Kind::Subtree { 0 } else { usize::MAX };
    let params = node.params.iter().map(|(key, value)| (format!("params/{key}"), value, deepest));
    for (field, value, deepest) in settings.chain(params) {
        if let Some(message) = flaw_in_references(value, deepest) {
            findings.error(at, &field, message, "write the whole value as { \"$board\": \"key\" }");
        }
    }
}

fn flaw_in_references(value: &Json, levels_allowed: usize) -> Option<&'static str> {
    fn walk(value: &Json, depth: usize, deepest: usize) -> Option<&'static str> {
        match value {
            _ if board_key(value).is_some() => {
                (depth > deepest).then_some("a blackboard reference cannot be inside another value here")
            }
            Json::Object(entries) if entries.contains_key("$board") => {
                Some("`$board` must stand alone, with a key's name")
            }
            Json::Object(entries) => entries.values().find_map(|part| walk(part, depth + 1, deepest)),
            Json::Array(items) => items.iter().find_map(|part| walk(part, depth + 1, deepest)),
            _ => None,
        }
    }
    walk(value, 0, levels_allowed)
}

fn check_option(findings: &mut Findings<'_>, at: NodeRef, field: &str, parent: Kind, child: &Child) {
    let id = &child.node;
    if (child.is_final || !child.transitions.is_empty()) && parent != Kind::StateMachine {
        let message =
            format!("`{id}` has a state's settings, but {} is no state machine", parent.with_article());
        return findings.error(at, field, message, "remove them, or make the parent a `state_machine`");
    }
    if child.has_settings() && !parent.is_arbitrator() {
        let message =
            format!("`{id}` has an option's settings, but {} is no arbitrator", parent.with_article());
        let fix = if parent == Kind::StateMachine {
            "remove them; a condition belongs in a transition"
        } else {
            "give the child as its id alone"
        };
        return findings.error(at, field, message, fix);
    }
    if let Some(weight) = &child.weight {
        if !fits(SettingType::Seconds, weight) {
            findings.error(
                at,
                field,
                format!("the weight of `{id}` must be a number, 0 or more, but is {}", brief(weight)),
                "correct it",
            );
        } else if parent != Kind::Random {
            findings.warning(
                at,
                field,
                format!("the weight of `{id}` counts only under a random arbitrator"),
                "remove it",
            );
        }
    }
    if child.estimator.is_some() && parent != Kind::Cost {
        findings.warning(
            at,
            field,
            format!("the estimator of `{id}` counts only under a cost arbitrator"),
            "remove it",
        );
    }
}
