//! Hot reload, on real files.

use std::sync::mpsc::{Receiver, channel};

use arbitree_agent::Value;
use arbitree_debugger::{Change, Heading, Request, Session, State};
use arbitree_graph::Project;
use arbitree_scripting::Watcher;
use arbitree_testkit::debugger::{ask, open};
use arbitree_testkit::support::{TestFolder, eventually, graph, prepare, project, start, tick};
use serde_json::json;

struct Watched {
    folder: TestFolder,
    session: Session,
    watcher: Watcher,
    changes: Receiver<()>,
}

fn script(word: &str) -> String {
    format!(
        "import \"lib/words\" as words; fn command(ctx) {{ this.n = (this.n ?? 0) + 1; \"{word}\" + words::end() }}"
    )
}

impl Watched {
    fn new() -> Self {
        let folder = TestFolder::empty();
        folder.write(
            "graph.json",
            graph(json!({ "use": { "type": "subtree", "file": "part.json" } })).to_string(),
        );
        folder.write(
            "part.json",
            graph(json!({ "say": { "type": "behavior", "script": "say.rhai" } })).to_string(),
        );
        folder.write("say.rhai", script("one"));
        folder.write("lib/words.rhai", "fn end() { \".\" }");
        let (sender, changes) = channel();
        let watcher = Watcher::new(move || sender.send(()).unwrap_or_default()).unwrap();
        let mut watched = Self {
            session: open(Project::open(folder.path("graph.json")).unwrap()),
            folder,
            watcher,
            changes,
        };
        watched.watch();
        watched
    }

    fn watch(&mut self) {
        self.watcher.watch(self.session.state().paths.iter().map(|path| self.folder.path(path))).unwrap();
    }

    /// Reloads only when the watcher says so.
    #[track_caller]
    fn until(&mut self, what: &str, done: impl Fn(&State) -> bool) {
        eventually(what, || {
            if self.changes.try_recv().is_ok() {
                self.watch();
                self.session.handle(Change::Update(Project::open(self.folder.path("graph.json")).unwrap()));
            }
            done(&self.session.state())
        });
    }

    #[track_caller]
    fn says(&mut self, text: &str) {
        self.until(text, |state| {
            state.problems.is_empty() && state.frame.as_ref().unwrap().commands == [text.into()]
        });
    }
}

#[test]
fn every_way_of_saving_takes_effect_and_keeps_this() {
    let mut watched = Watched::new();
    ask(&mut watched.session, Request::GoTo(4));
    for word in ["two", "three"] {
        watched.folder.write("say.rhai~", script(word));
        std::fs::rename(watched.folder.path("say.rhai~"), watched.folder.path("say.rhai")).unwrap();
        watched.says(&format!("{word}."));
    }
    std::fs::remove_file(watched.folder.path("say.rhai")).unwrap();
    watched.until("the loss is noticed", |state| !state.problems.is_empty());
    watched.folder.write("say.rhai", script("four"));
    watched.says("four.");
    watched.folder.write("lib/words.rhai", "fn end() { \"!\" }");
    watched.says("four!");
    let frame = watched.session.state().frame.unwrap();
    assert_eq!((frame.tick, frame.memories[1].get("n")), (4, Some(&Value::Int(5))));
    watched.folder.replace("part.json", "\"script\":\"say.rhai\"", "\"expr\":\"\\\"five\\\"\"");
    watched.says("five");
}

#[test]
fn a_half_written_script_leaves_the_last_good_one_running() {
    let mut watched = Watched::new();
    watched.folder.write("say.rhai", format!("\n{}", &script("two")[..60]));
    watched.until("the error shows", |state| !state.problems.is_empty());
    let state = ask(&mut watched.session, Request::Step(Heading::Forward));
    assert_eq!(
        (state.problems[0].place(), state.problems[0].node.as_deref()),
        ("say.rhai:2".into(), Some("say"))
    );
    assert_eq!(state.frame.unwrap().commands, ["one.".into()]);
    watched.folder.write("say.rhai", script("two"));
    watched.says("two.");
}

#[test]
fn a_removed_node_loses_control_properly_and_the_others_keep_their_place() {
    let files = [(
        "held.rhai",
        "fn committed(ctx) { true } fn command(ctx) { 1 } fn lose_control(ctx) { ctx.set(\"lost\", ctx.tick) }",
    )];
    let version = |option: &str| {
        graph(json!({
            "top": { "type": "parallel", "children": ["choose", "wait"], "successes": 1 },
            "choose": { "type": "priority", "children": [option] },
            option: { "type": "behavior", "script": "held.rhai" },
            "wait": { "type": "wait", "seconds": 0.4 },
        }))
    };
    let mut run = start(&version("old"), &files);
    run.finish(3);
    run.reload(prepare(&project(&version("new"), &files)), &[]);
    assert_eq!(tick(&mut run)["nodes"]["new"]["active"], true);
    assert_eq!(run.agents()[0].get("lost"), &Value::Int(3));
    assert_eq!(tick(&mut run)["status"], "success");
}
