//! Nav2's control nodes, against the rules in its documentation.

use std::sync::Arc;

use arbitree_graph::{Logic, OnFinish};
use arbitree_testkit::import::{import_text, start, tree};
use arbitree_testkit::support::tick;

/// Each leaf returns the next letter of its port `plays`. Gives each tick's leaves and its status.
fn play(content: &str, ticks: usize) -> String {
    let mut import = import_text("t.xml", &tree(content)).unwrap();
    let document = Arc::make_mut(&mut import.project.document);
    document.on_finish = OnFinish::Restart;
    let leaf = "ctx.emit(ctx.node); this.n = (this.n ?? -1) + 1; #{ S: \"success\", F: \"failure\", R: \"running\" }[ctx.params.plays.sub_string(this.n, 1)]";
    document
        .nodes
        .values_mut()
        .filter(|node| node.children.is_empty())
        .for_each(|node| Arc::make_mut(node).logic = Logic::Expr(leaf.into()));
    let mut run = start(&import);
    let lines = Vec::from_iter((0..ticks).map(|_| tick(&mut run)).map(|line| {
        let leaves =
            String::from_iter(line["commands"].as_array().unwrap().iter().map(|leaf| leaf.as_str().unwrap()));
        format!("{leaves}:{:.1}", line["status"].as_str().unwrap())
    }));
    assert!(run.health().ok(), "{:?}", run.health());
    lines.join(" ")
}

#[test]
fn a_pipeline_goes_on_ticking_earlier_children() {
    let pipeline =
        r#"<PipelineSequence><A plays="RSRRSS"/><B plays="RSSRF"/><C plays="RS"/></PipelineSequence>"#;
    assert_eq!(play(pipeline, 6), "A:r AB:r ABC:r ABC:s AB:r AB:f");
}

#[test]
fn a_recovery_node_recovers_and_retries_so_many_times() {
    let recovery =
        r#"<RecoveryNode number_of_retries="2"><A plays="FFFFSF"/><B plays="RSSSF"/></RecoveryNode>"#;
    assert_eq!(play(recovery, 4), "AB:r BABA:f ABA:s AB:f");
}

#[test]
fn a_round_robin_starts_behind_its_last_success() {
    let robin = |wrap| {
        format!(
            r#"<RoundRobin wrap_around="{wrap}"><A plays="FSF"/><B plays="RSF"/><C plays="FF"/></RoundRobin>"#
        )
    };
    assert_eq!(play(&robin(true), 4), "AB:r B:s CA:s BCA:f");
    assert_eq!(play(&robin(false), 4), "AB:r B:s C:f A:s");
}

#[test]
fn a_rate_controller_ticks_its_child_at_its_rate() {
    let rate = r#"<PipelineSequence><RateController hz="5"><A plays="RSSS"/></RateController><B plays="RRRRR"/></PipelineSequence>"#;
    assert_eq!(play(rate, 6), "A:r AB:r B:r AB:r B:r AB:r");
}
