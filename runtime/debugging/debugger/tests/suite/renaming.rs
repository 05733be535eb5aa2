//! A node that is renamed in a live run stays the same node.

use arbitree_debugger::{Change, Request, Session, State};
use arbitree_graph::edit::Edit;
use arbitree_graph::{Json, Project};
use arbitree_host::recording::{self, Recording};
use arbitree_testkit::debugger::{ask, open};
use arbitree_testkit::random_graph::{random_graph, registry};
use arbitree_testkit::support::{TestFolder, graph, project};
use serde_json::json;

fn edit(session: &mut Session, project: &mut Project, edit: Edit) -> State {
    project.document = project.document.with_edit(edit).unwrap().0.into();
    ask(session, Change::Update(project.clone()))
}

fn rename(id: &str, to: &str) -> Edit {
    Edit::Rename { id: id.into(), to: to.into() }
}

fn charging() -> Project {
    let nodes = json!({
        "top": { "type": "priority", "children": ["charge", "roam"] },
        "charge": { "type": "behavior", "script": "charge.rhai" },
        "roam": { "type": "behavior" },
    });
    let script = "fn applicable(ctx) { ctx.tick == 0 } fn committed(ctx) { true } fn command(ctx) { this.n = (this.n ?? 0) + 1; this.n }";
    project(&graph(nodes), &[("charge.rhai", script)])
}

fn commands(state: &State) -> Json {
    json!(state.frame.as_ref().unwrap().commands)
}

#[test]
fn it_keeps_control_its_state_its_lane_and_its_totals() {
    let mut project = charging();
    let mut session = open(project.clone());
    ask(&mut session, Request::GoTo(5));
    assert_eq!(commands(&edit(&mut session, &mut project, rename("charge", "dock"))), json!([6]));
    ask(&mut session, Request::GoTo(8));
    // Another node takes the id that has become free.
    edit(&mut session, &mut project, rename("roam", "charge"));
    let state = ask(&mut session, Request::GoTo(9));
    assert_eq!(commands(&state), json!([10]));
    assert_eq!(Vec::from_iter(state.overview.lanes.keys().map(|key| &**key)), ["dock", "charge"]);
    assert_eq!(state.overview.lanes["dock"].in_control, [true; 10]);
    assert_eq!(state.totals.get(state.frame.as_ref().unwrap().compiled.identity(1)).unwrap().ran, 10);

    let folder = TestFolder::empty();
    recording::save(session.inputs().unwrap(), &folder.path("run.rec")).unwrap();
    assert_eq!(Recording::open(&folder.path("run.rec"), &registry()).unwrap().replay(None).unwrap(), None);
}

#[test]
fn a_different_node_in_its_place_starts_afresh() {
    let mut session = open(charging());
    ask(&mut session, Request::GoTo(5));
    let mut replaced = charging();
    let text = replaced
        .document
        .to_text()
        .replace("\"charge\"", "\"dock\"")
        .replace("\"script\"", "\"params\": { \"a\": 1 }, \"script\"");
    replaced = Project::parse("graph.json", text.into(), replaced.folder).unwrap();
    assert_eq!(commands(&ask(&mut session, Change::Update(replaced))), json!(["roam"]));
}

#[test]
fn renaming_every_node_changes_no_decision_draw_or_key() {
    for seed in 0..24 {
        let mut project = project(&random_graph(seed), &[]);
        let (mut plain, mut renamed) = (open(project.clone()), open(project.clone()));
        for (tick, id) in (3..).zip(project.document.clone().nodes.keys()).take(40) {
            for request in [Request::GoTo(tick), Change::Update(project.clone()).into()] {
                renamed.handle(request);
                renamed.work(std::time::Duration::ZERO);
            }
            project.document = project.document.with_edit(rename(id, &format!("new_{id}"))).unwrap().0.into();
            renamed.handle(Change::Update(project.clone()));
        }
        for tick in [10, 30, 45, 46, 47, 60] {
            let [plain, renamed] = [&mut plain, &mut renamed].map(|session| {
                session.handle(Request::GoTo(tick));
                while session.state().moving {
                    session.work(std::time::Duration::ZERO);
                }
                let frame = session.state().frame.unwrap();
                format!("{:?}", (&frame.commands, &frame.memories, &frame.board)).replace("new_", "")
            });
            assert_eq!(plain, renamed, "graph {seed}, tick {tick}");
        }
    }
}
