//! The samples do what their descriptions say.

use arbitree_agent::Value;
use arbitree_run::{Ending, Run};
use arbitree_samples::SAMPLES;
use arbitree_testkit::samples::with_params;
use arbitree_testkit::support::{flags, graph, prepare, sample, start, tick};
use serde_json::json;

#[test]
fn every_sample_is_clean_formatted_and_healthy() {
    for sample in SAMPLES {
        let project = sample.open().unwrap();
        assert_eq!(
            arbitree_testkit::support::usual_registry().prepare(&project).problems,
            [],
            "{}",
            sample.name
        );
        assert_eq!(**project.text().unwrap(), project.document.to_text(), "{}", sample.name);
        let summary = Run::new(prepare(&project), 0, &[]).unwrap().finish(10_000);
        assert!(summary.outcome == Ending::Success && summary.health.ok(), "{}: {summary:?}", sample.name);
    }
}

#[test]
fn pacman_shows_a_rejection_and_a_fallback_within_three_seconds() {
    let mut run = Run::new(prepare(&sample("pacman")), 0, &[]).unwrap();
    let line = (0..30)
        .map(|_| tick(&mut run))
        .find(|line| line["nodes"]["avoid_ghost"]["verification"] == "rejected")
        .unwrap();
    assert_eq!(line["nodes"]["pacman"]["fallback_taken"], true);
    assert!(line["nodes"]["avoid_ghost"]["reason"].as_str().unwrap().starts_with("wall at ("));
}

#[test]
fn pacman_keeps_off_the_walls_whichever_behaviors_are_broken() {
    let behaviors = ["chase_ghost", "avoid_ghost", "change_dot_cluster", "eat_closest_dot", "move_randomly"];
    let alone = behaviors.iter().chain(&["stay_in_place"]).map(std::slice::from_ref);
    for broken in alone.chain([&behaviors[..]]) {
        for body in ["throw \"broken\"", "\"up\""] {
            let mut project = sample("pacman");
            project.folder.memory.extend(
                broken
                    .iter()
                    .map(|name| (format!("{name}.rhai"), format!("fn command(ctx) {{ {body} }}").into())),
            );
            let mut run = Run::new(prepare(&project), 1, &[]).unwrap();
            while run.ending().is_none() && run.tick() < 200 {
                assert_eq!(tick(&mut run)["commands"].as_array().unwrap().len(), 1, "{broken:?}: {body}");
            }
            assert_eq!(run.metrics()["wall_hits"], Value::Int(0), "{broken:?}: {body}");
        }
    }
}

#[test]
fn the_line_robot_takes_the_shortest_way_for_any_coordinates() {
    for [robot, load, target] in [[10, 80, 0], [0, 99, 0], [50, 50, 50], [99, 0, 98], [7, 3, 3]] {
        let project = with_params(
            &sample("line_robot"),
            &[("robot", robot.into()), ("load", load.into()), ("target", target.into())],
        );
        let summary = Run::new(prepare(&project), 0, &[]).unwrap().finish(1_000);
        let moves: i64 = i64::abs(load - robot) + i64::abs(target - load);
        assert_eq!((summary.outcome, &summary.metrics["moves"]), (Ending::Success, &Value::Int(moves)));
    }
}

#[test]
fn the_line_refuses_with_a_reason() {
    for (command, reason) in [("pick", "no load to pick at 0"), ("left", "would leave the line")] {
        let mut graph = graph(json!({ "act": { "type": "behavior", "params": { "command": command } } }));
        graph["world"] = json!({ "type": "line_robot", "params": { "robot": 0 } });
        let mut run = start(&graph, &[]);
        tick(&mut run);
        assert!(run.refusals()[0].reason.contains(reason) && flags(&run) == ["COMMAND_REFUSED"]);
    }
}

#[test]
fn a_users_maze_is_played_and_a_bad_one_names_its_line() {
    let mut project = with_params(&sample("pacman"), &[("ghosts", 0.into())]);
    project.folder.memory.insert("maze.txt".into(), "#####\n#P..#\n#####\n".into());
    assert_eq!(Run::new(prepare(&project), 0, &[]).unwrap().finish(100).metrics["score"], Value::Int(20));
    project.folder.memory.insert("maze.txt".into(), "#####\n#P.?#\n#####\n".into());
    assert_eq!(
        arbitree_testkit::support::usual_registry().prepare(&project).problems[0].place(),
        "maze.txt:2"
    );
}
