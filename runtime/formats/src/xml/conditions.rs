//! Pre- and post-conditions, as the script of a `control` node above their node.

use super::dom::Attributes;
use super::script::{IMPORT, to_rhai, to_test};

/// In the order in which they are tested, with what the node returns if the test holds.
const BEFORE: [(&str, &str); 4] =
    [("_failureIf", "Failure"), ("_successIf", "Success"), ("_skipIf", "Skipped"), ("_while", "Skipped")];
const AFTER: [&str; 4] = ["_onSuccess", "_onFailure", "_post", "_onHalted"];

pub(super) fn is_condition(attribute: &str) -> bool {
    BEFORE.iter().any(|found| found.0 == attribute) || AFTER.contains(&attribute)
}

pub(super) fn translates(attribute: &str, code: &str) -> bool {
    is_condition(attribute)
        && if AFTER.contains(&attribute) { to_rhai(code) } else { to_test(code) }.is_some()
}

/// The script for those of `attributes` that translate, if any does.
pub(super) fn script(attributes: &Attributes) -> Option<String> {
    if !attributes.iter().any(|(attribute, code)| translates(attribute, code)) {
        return None;
    }
    let after = |name: &str| {
        attributes
            .get(name)
            .and_then(|code| to_rhai(code))
            .map(|code| format!("{code}; "))
            .unwrap_or_default()
    };
    let test = |name: &str| attributes.get(name).and_then(|code| to_test(code));
    let mut tests = String::new();
    for (name, status) in BEFORE {
        let Some(test) = test(name) else { continue };
        tests += &match name {
            "_while" => format!(
                "    if !{test} {{\n        if this.running == true {{ this.halt(ctx); }}\n        return Status::Skipped;\n    }}\n"
            ),
            _ => format!(
                "    if this.running != true && {test} {{ return this.finish(ctx, Status::{status}); }}\n"
            ),
        };
    }
    Some(format!(
        "// The pre- and post-conditions of the child.
{IMPORT}

fn next(ctx, last) {{
    if last != () {{ return this.finish(ctx, last.status); }}
{tests}    0
}}

fn finish(ctx, status) {{
    this.running = status == Status::Running;
    if status == Status::Success {{ {}{2}}}
    if status == Status::Failure {{ {}{2}}}
    status
}}

fn halt(ctx) {{ this.running = false; {3}}}
",
        after("_onSuccess"),
        after("_onFailure"),
        after("_post"),
        after("_onHalted"),
    ))
}

/// The decorator `Precondition` tests only before its child starts.
pub(super) fn precondition(attributes: &Attributes) -> Option<String> {
    let test = to_test(attributes.get("if")?)?;
    let otherwise = attributes.get("else").map_or("FAILURE", |status| status.trim());
    let status = ["Success", "Failure", "Running", "Skipped"]
        .into_iter()
        .find(|status| status.eq_ignore_ascii_case(otherwise))?;
    Some(format!(
        "{IMPORT}

fn next(ctx, last) {{
    if last == () {{ return if this.running == true || {test} {{ 0 }} else {{ Status::{status} }}; }}
    this.running = last.status == Status::Running;
    last.status
}}

fn halt(ctx) {{ this.running = false; }}
"
    ))
}
