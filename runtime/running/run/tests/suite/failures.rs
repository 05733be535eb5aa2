//! A failed run names the leaves that made it fail.

use arbitree_graph::Json;
use arbitree_run::Tracing;
use arbitree_testkit::failures::action;
use arbitree_testkit::support::{graph, start};
use serde_json::json;

fn causes(nodes: Json) -> Vec<String> {
    let [untraced, traced] = [Tracing::Off, Tracing::All].map(|tracing| {
        let mut run = start(&graph(nodes.clone()), &[]);
        (0..20).for_each(|_| run.step(tracing));
        Vec::from_iter(run.summary().causes.iter().map(ToString::to_string))
    });
    assert_eq!(untraced, traced);
    traced
}

#[test]
fn failures_of_earlier_ticks_count_unless_they_were_made_up_for() {
    let nodes = json!({
        "all": { "type": "sequence", "children": ["warm_up", "enter"] },
        "warm_up": { "type": "fallback", "children": ["harmless", "fine"] },
        "harmless": { "type": "failure" },
        "fine": { "type": "success" },
        "enter": { "type": "fallback", "children": ["door", "window", "not_dark", "limit", "broken"] },
        "door": action("ctx.note(\"locked\"); Status::Failure"),
        "window": action("if ctx.tick < 3 { ctx.note(\"climbing\"); Status::Running } else { Status::Failure }"),
        "not_dark": { "type": "inverter", "children": ["dark"] },
        "dark": { "type": "condition", "expr": "true" },
        "limit": { "type": "timeout", "seconds": 0.2, "children": ["slow"] },
        "slow": { "type": "wait", "seconds": 9 },
        "broken": { "type": "condition", "expr": "throw \"jammed\"" },
    });
    assert_eq!(
        causes(nodes),
        [
            "`door` failed: locked",
            "`window` failed",
            "`dark` was true",
            "`limit` timed out",
            "`slow` was still running",
            "`broken` failed: graph.json#broken:1: jammed"
        ]
    );
}

#[test]
fn a_rejection_in_a_tree_is_named_with_its_reason() {
    let nodes = json!({
        "any": { "type": "fallback", "children": ["checked", "choose"] },
        "checked": { "type": "verify", "verifier": "never", "children": ["go"] },
        "go": action("ctx.emit(1); Status::Running"),
        "choose": { "type": "priority", "verifier": "never", "children": ["run"] },
        "run": { "type": "behavior" },
        "never": { "type": "verifier", "expr": "\"too fast\"" },
    });
    assert_eq!(
        causes(nodes),
        ["`checked` failed: rejected by `never`: too fast", "`run` failed: rejected by `never`: too fast"]
    );
    assert_eq!(causes(json!({ "fine": { "type": "success" } })), [""; 0]);
}
