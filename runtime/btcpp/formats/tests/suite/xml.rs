//! BehaviorTree.CPP's XML, in and out.

use arbitree_graph::edit::{Edit, Table};
use arbitree_graph::{Kind, Project};
use arbitree_run::Ending;
use arbitree_testkit::import::{board, import_text, start, tree, try_import, warnings};
use arbitree_testkit::support::{TestFolder, column, graph, project, sample};
use arbitree_testkit::xml::{RICH, events};
use serde_json::json;

fn exported(project: &Project, edits: Vec<Edit>) -> Result<String, String> {
    let document = project.document.with_edit(Edit::All(edits)).unwrap().0;
    arbitree_formats::xml(&Project::new("g.json", document, project.folder.clone()))
        .map(|(text, _)| text)
        .map_err(|refusal| refusal.to_string())
}

#[test]
fn edits_go_into_the_xml_and_leave_the_rest_alone() {
    let project = import_text("yard.xml", RICH).unwrap().project;
    let set = |table, key: &str, value| Edit::SetEntry { table, key: key.into(), value: Some(value) };
    let edits = vec![
        set(Table::Params("Light".into()), "label", json!("new")),
        set(Table::Params("Timeout".into()), "msec", json!(250)),
        Edit::Wrap { ids: vec!["SetBlackboard".into()], kind: Kind::Retry },
        Edit::Rename { id: "round".into(), to: "tour".into() },
    ];
    let expected = RICH
        .replace("a &lt; b &amp; &quot;c&quot;", "new")
        .replace("1500", "250")
        .replace("<SetBlackboard", "<RetryUntilSuccessful num_attempts=\"-1\" name=\"retry\"><SetBlackboard")
        .replace("\"seen\"/>", "\"seen\"/></RetryUntilSuccessful>");
    assert_eq!(events(&exported(&project, edits).unwrap()), events(&expected));
    let rewritten = Edit::Set {
        id: "Script".into(),
        field: arbitree_graph::edit::Field::Logic(arbitree_graph::Logic::Expr("1".into())),
    };
    assert!(
        exported(&project, vec![rewritten])
            .unwrap_err()
            .contains("node `Script`: XML cannot express it: its Rhai")
    );
}

#[test]
fn a_graph_of_our_own_goes_out_or_is_refused_by_name() {
    let refusal = exported(&sample("pacman"), Vec::new()).unwrap_err();
    assert!(
        refusal.contains("node `eat_dots`: XML cannot express it: there is no counterpart of a cost"),
        "{refusal}"
    );
    let back = import_text("robot.xml", &exported(&sample("line_robot"), Vec::new()).unwrap())
        .unwrap()
        .project
        .document
        .to_json();
    assert_eq!(
        [&back["nodes"]["keep_trying"]["params"]["num_attempts"], &back["nodes"]["arrived"]["type"]],
        [&json!({ "$board": "size" }), &json!("condition")]
    );
    let odd = graph(
        json!({ "<a> & \"b\"": { "type": "action", "note": "x --> y ---", "disabled": true, "params": { "path": [1, 2.5] } } }),
    );
    let text = exported(&project(&odd, &[]), Vec::new()).unwrap();
    assert!(
        ["a_b", "name=<a> & \"b\"", "path=1;2.5", "_skipIf=true", "<!-- x - -> y - - - "]
            .iter()
            .all(|part| events(&text).contains(&part.to_string())),
        "{text}"
    );
}

#[test]
fn two_autoremapped_calls_each_see_their_own_literal() {
    let calls = r#"<Sequence><Script code="log := ''"/><SubTree ID="Say" word="a" _autoremap="true"/><SubTree ID="Say" word="b" _autoremap="true"/></Sequence>"#;
    let text = tree(calls)
        .replace("</root>", r#"<BehaviorTree ID="Say"><Script code="log += word"/></BehaviorTree></root>"#);
    let mut run = start(&import_text("t.xml", &text).unwrap());
    run.finish(5);
    assert_eq!(board(&run)["log"], "ab");
}

#[test]
fn format_3_has_other_names_and_remaps_without_braces() {
    let text = r#"<root><BehaviorTree ID="Main"><SequenceStar><SetBlackboard output_key="given" value="7"/><SubTree ID="Copy" from="given" to="copy"/>
        <Parallel success_threshold="1" failure_threshold="-1"><AlwaysFailure/><Condition ID="Fine"/></Parallel></SequenceStar></BehaviorTree>
        <BehaviorTree ID="Copy"><SetBlackboard output_key="to" value="{from}"/></BehaviorTree></root>"#;
    let import = import_text("old.xml", text).unwrap();
    let mut run = start(&import);
    assert_eq!((run.finish(9).outcome, &board(&run)["copy"]), (Ending::Success, &json!("7")));
    assert!(warnings(&import).contains("is read as format 3"));
    assert_eq!(events(&exported(&import.project, Vec::new()).unwrap()), events(text));
}

#[test]
fn scripts_and_conditions_run() {
    let content = r#"<Sequence>
        <Script code="a := 7 / 2; b := -a * 2 + 0x10; c := b > 8 && !(a == 3) ? 'yes' .. 1 : 'no'; b += 1; d := 6 & 3 | 8"/>
        <ScriptCondition code="c == 'yes1'"/>
        <AlwaysFailure _skipIf="b >= 10"/>
        <AlwaysFailure _successIf="true" _onSuccess="e := 1" _onFailure="e := 2" _post="e *= 5"/>
        <Precondition if="a &lt; 0" else="SUCCESS"><AlwaysFailure/></Precondition>
        <Parallel success_count="1"><Sleep msec="900" _while="e != 0" _onHalted="f := true"/><Sequence><Script code="e = 0"/><Sleep msec="200"/></Sequence></Parallel>
        <Script name="odd" code="@global := 1" _skipIf="1 < 2 < 3"/>
    </Sequence>"#;
    let import = import_text("t.xml", &tree(content)).unwrap();
    let mut run = start(&import);
    let summary = run.finish(20);
    assert!(summary.is_fine() && summary.ticks == 3, "{summary:?}");
    assert_eq!(board(&run), json!({ "a": 3.5, "b": 10.0, "c": "yes1", "d": 10.0, "e": 0, "f": 1.0 }));
    assert_eq!(warnings(&import), "");
}

#[test]
fn includes_are_followed_also_through_a_file_that_holds_only_one() {
    let folder = TestFolder::empty();
    folder.write(
        "main.xml",
        tree("<SubTree ID=\"Far\"/>")
            .replace("</root>", "<include path=\"sub\\index.xml\"/><include path=\"far.xml\"/></root>"),
    );
    folder.write("sub/index.xml", "<root BTCPP_format=\"4\"><include path=\"../far.xml\"/></root>");
    folder.write("far.xml", tree("<AlwaysFailure/>").replace("Main", "Far"));
    for file in ["main.xml", "sub/index.xml"] {
        let import = try_import(&folder, file).unwrap();
        assert_eq!(start(&import).finish(5).outcome, Ending::Failure);
        assert_eq!(events(&exported(&import.project, Vec::new()).unwrap()), events(&folder.read(file)));
    }
    let edit = Edit::ChangeKind { id: "AlwaysFailure".into(), kind: Kind::Success };
    assert!(
        exported(&try_import(&folder, "main.xml").unwrap().project, vec![edit])
            .unwrap_err()
            .contains("belongs to the included file far.xml")
    );
    folder.replace("far.xml", "</root>", "<include path=\"main.xml\"/></root>");
    assert!(
        try_import(&folder, "main.xml").unwrap_err().contains(
            "far.xml:5: error: includes form a cycle: main.xml → sub/index.xml → far.xml → main.xml"
        )
    );
}

#[test]
fn an_empty_tree_is_a_draft_and_an_endless_retry_ends_its_tick() {
    let import = import_text("t.xml", &tree("")).unwrap();
    assert!(
        import.project.document.root.is_none()
            && warnings(&import).contains("the tree `Main` is empty, and is kept as a draft")
    );
    assert_eq!(events(&exported(&import.project, Vec::new()).unwrap()), events(&tree("")));
    let retry = tree(
        "<RetryUntilSuccessful num_attempts=\"-1\"><ScriptCondition code=\"false\"/></RetryUntilSuccessful>",
    );
    assert_eq!(
        column(&mut start(&import_text("t.xml", &retry).unwrap()), 2, "status"),
        json!(["running", "running"])
    );
}

#[test]
fn what_is_wrong_is_refused_with_its_line() {
    let laughs = "<?xml version=\"1.0\"?>\n<!DOCTYPE root [<!ENTITY a \"aaaa\"><!ENTITY b \"&a;&a;&a;\">]><root>&b;</root>";
    for (text, said) in [
        (
            tree("<Inverter>\n<SubTree ID=\"Main\"/></Inverter>"),
            "t.xml:4: error: subtrees form a cycle: Main → Main",
        ),
        (
            tree("<Sequence>\n<Inverter/></Sequence>"),
            "t.xml:4: error: node `Inverter`: an inverter takes one child",
        ),
        (
            tree("<Repeat num_cycles=\"often\"><A/></Repeat>"),
            "t.xml:3: error: node `Repeat`: `num_cycles` of Repeat must be",
        ),
        (tree("<Sequence>\n<A>"), "t.xml:5: error: not valid XML"),
        (tree("<A/><B/>"), "2 nodes at its top"),
        (tree(&"<Inverter>".repeat(200_000)), "past the limit of 256 levels"),
        (laughs.into(), "t.xml:2: error: a DOCTYPE is not read"),
        (tree("<A/>").replace("\"4\"", "\"5\""), "format 5"),
        (String::new(), "has no <root>"),
    ] {
        let refusal = import_text("t.xml", &text).unwrap_err();
        assert!(refusal.contains(said), "{refusal}");
    }
}
