//! What cards say of a tick.

use arbitree_agent::{path_of_control, reports};
use arbitree_picture::card::{Look, Symbol, Tone};
use arbitree_run::{Run, Tracing};
use arbitree_testkit::support::{flags, graph, start, tick};
use serde_json::json;

fn look(run: &mut Run, id: &str) -> Look {
    run.decide(Tracing::All);
    let (agent, compiled) = (&run.agents()[0], run.agents()[0].compiled());
    let (reports, node) = (reports(compiled, agent.trace()), compiled.find(id).unwrap());
    let look = Look::of(compiled, &reports, node, path_of_control(compiled, &reports)[node as usize]);
    run.apply();
    look
}

#[test]
fn a_cooldown_is_quiet_says_how_long_is_left_and_does_not_flap() {
    let nodes = json!({
        "top": { "type": "priority", "children": ["rest", "idle"] },
        "rest": { "type": "cooldown", "seconds": 0.3, "children": ["shout"] },
        "shout": { "type": "action", "expr": "ctx.emit(1); Status::Success" }, "idle": { "type": "behavior" },
    });
    let mut run = start(&graph(nodes), &[]);
    tick(&mut run);
    let look = look(&mut run, "rest");
    assert_eq!((look.tone, look.detail), (Tone::Neutral, Some(("0.2 s left".into(), Tone::Neutral))));
    assert_eq!(look.badges, [Some(Symbol::Failed.badge(false)), None, None]);
    (0..100).for_each(|_| drop(tick(&mut run)));
    assert!(!flags(&run).contains(&"CONTROL_FLAPPING"), "{:?}", flags(&run));
}

#[test]
fn a_committed_behavior_does_not_show_as_inapplicable() {
    let script = "fn applicable(ctx) { ctx.tick == 0 } fn committed(ctx) { true } fn command(ctx) { 1 }";
    let nodes = json!({ "top": { "type": "priority", "children": ["go"] }, "go": { "type": "behavior", "script": "go.rhai" } });
    let mut run = start(&graph(nodes), &[("go.rhai", script)]);
    tick(&mut run);
    assert_eq!(look(&mut run, "go").badges[0].unwrap().symbol, Symbol::Committed);
}
