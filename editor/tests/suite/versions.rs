//! `diff`, `merge-file` and `git-setup`, with git itself.

use std::path::Path;
use std::process::Command;

use arbitree_testkit::support::TestFolder;

use crate::program::RunProgram;

const TREES: &str = r#"<root BTCPP_format="4">
  <!-- The main tree -->
  <BehaviorTree ID="Main">
    <Sequence>
      <Plan path="{route}" />
      <Wait s="1" />
      <Wait s="1" />
      <Follow path="{route}" speed="1" />
    </Sequence>
  </BehaviorTree>
</root>
"#;

/// Returns whether it has succeeded.
pub(crate) fn git(folder: &TestFolder, arguments: &str) -> bool {
    let own = Path::new(env!("CARGO_BIN_EXE_arbitree")).parent().unwrap().to_owned();
    let path = std::env::join_paths(
        [own].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())),
    )
    .unwrap();
    let settings = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false";
    let mut command = Command::new("git");
    command
        .args(settings.split(' ').chain(arguments.split(' ')))
        .env("PATH", path)
        .current_dir(folder.path(""));
    command.output().unwrap().status.success()
}

fn merge(ours: (&str, &str), theirs: (&str, &str)) -> (crate::program::Output, String) {
    let folder = TestFolder::empty();
    for (file, (old, new)) in [("ours", ours), ("base", ("", "")), ("theirs", theirs)] {
        folder.write(file, TREES.replacen(old, new, 1));
    }
    (folder.run("merge-file ours base theirs"), folder.read("ours"))
}

#[test]
fn xml_merges_by_elements_and_attributes_and_keeps_its_text() {
    let end = "    </Sequence>";
    for (ours, theirs) in [
        (("speed=\"1\"", "speed=\"2\""), ("<Follow path=\"{route}\"", "<Follow path=\"{way}\"")),
        ((end, "      <Dock />\n    </Sequence>"), (end, "      <Beep />\n    </Sequence>")),
        (("      <Wait s=\"1\" />\n", ""), ("<Plan ", "<Plan name=\"first\" ")),
        (("<Sequence>", "<Sequence name=\"all\">"), ("\n      <Plan", " <!-- in order -->\n      <Plan")),
        (
            ("</root>", "  <BehaviorTree ID=\"A\"><Go/></BehaviorTree>\n</root>"),
            ("</root>", "  <BehaviorTree ID=\"B\"><Go/></BehaviorTree>\n</root>"),
        ),
    ] {
        let (output, text) = merge(ours, theirs);
        assert_eq!(
            (output.status, text),
            (0, TREES.replacen(ours.0, ours.1, 1).replacen(theirs.0, theirs.1, 1))
        );
    }
    let (output, text) = merge(("speed=\"1\"", "speed=\"2\""), ("speed=\"1\"", "speed=\"3\""));
    output.expect(1, "both sides changed `speed` of <Follow> in line 8");
    assert!(
        text.contains("<<<<<<< ours\n      <Follow path=\"{route}\" speed=\"2\" />\n=======\n"),
        "{text}"
    );
    let folder = TestFolder::empty();
    folder.write("t.xml", text);
    folder.run("check t.xml").expect(1, "lines 8 to 12 were changed on both sides");
    merge(("      <Plan path=\"{route}\" />\n", ""), ("<Plan ", "<Plan fast=\"1\" "))
        .0
        .expect(1, "we removed <Plan>");
}

#[test]
fn xml_edits_whose_joint_meaning_is_a_guess_are_conflicts() {
    let (plan, wait, end) =
        ("      <Plan path=\"{route}\" />\n", "      <Wait s=\"1\" />\n", "    </Sequence>");
    let wrapped = "      <Inverter><Plan path=\"{route}\" /></Inverter>\n";
    for (ours, theirs) in [
        ((plan, wrapped), (plan, "")),
        ((&*format!("{plan}{wait}"), &*format!("{wait}{plan}")), (plan, wrapped)),
        ((wait, ""), ("s=\"1\"", "s=\"5\"")),
        (
            (
                "{route}\" />\n      <Wait s=\"1\" />\n      <Wait s=\"1\" />\n      <Follow path=\"{route}",
                "{way}\" />\n      <Wait s=\"1\" />\n      <Wait s=\"1\" />\n      <Follow path=\"{way}",
            ),
            (end, "<Show path=\"{route}\"/></Sequence>"),
        ),
    ] {
        merge(ours, theirs).0.expect(1, "conflict: ");
    }
}

#[test]
fn an_edit_stays_on_its_own_one_of_equal_elements() {
    let folder = TestFolder::empty();
    let square = |edits: &[(usize, &str)]| {
        let mut lines = ["<Drive m=\"2\"/>", "<Spin by=\"1\"/>"].repeat(4);
        edits.iter().for_each(|&(at, line)| lines[at] = line);
        format!(
            "<root><BehaviorTree ID=\"M\"><Sequence>\n{}\n</Sequence></BehaviorTree></root>",
            lines.join("\n")
        )
    };
    let edits = [(0, "<!-- first --><Drive m=\"2\"/>"), (7, "<Spin by=\"2\"/>"), (6, "<Drive m=\"3\"/>")];
    [("ours", &edits[..2]), ("base", &[]), ("theirs", &edits[2..])]
        .iter()
        .for_each(|(file, edits)| folder.write(file, square(edits)));
    folder.run("merge-file ours base theirs").expect(0, "");
    assert_eq!(folder.read("ours"), square(&edits));
}

#[test]
fn diff_of_xml_follows_nodes_whose_ids_have_shifted() {
    let folder = TestFolder::empty();
    folder.write("old.xml", TREES);
    folder.write("spaced.xml", TREES.replace("  ", "\t"));
    assert_eq!(folder.run("diff old.xml spaced.xml").expect(0, "").out, "");
    folder.write(
        "other.xml",
        TREES.replace("ID=\"Main\"", "ID=\"Main\" _favorite=\"true\"").replace("\"4\"", "\"3\""),
    );
    folder.run("diff old.xml other.xml").expect(1, "_favorite is new").expect(1, "file.BTCPP_format: was");
    let wrapped = "<Wait s=\"9\"/><Inverter><Plan path=\"{route}\"/></Inverter>";
    folder.write(
        "new.xml",
        TREES.replace("<Plan path=\"{route}\" />", wrapped).replace("speed=\"1\"", "speed=\"2\""),
    );
    assert_eq!(
        folder.run("diff old.xml new.xml").expect(1, "").out,
        "added    Main/Wait: Wait, child 1 of Main/Sequence\n\
         added    Main/Inverter: Inverter, child 2 of Main/Sequence\n\
         moved    Main/Plan: was child 1 of Main/Sequence, and is child 1 of Main/Inverter\n\
         changed  Main/Follow: speed was \"1\", and is \"2\"\n"
    );
}

#[test]
fn after_one_step_git_merges_new_nodes_and_still_merges_other_files_by_lines() {
    let folder = TestFolder::empty();
    let commit = |node: &str, list: &str| {
        let (child, entry) = if node.is_empty() {
            Default::default()
        } else {
            (format!(", \"{node}\""), format!(", \"{node}\": {{ \"type\": \"success\" }}"))
        };
        let nodes = format!(
            r#""top": {{ "type": "sequence", "children": ["a"{child}] }}, "a": {{ "type": "success" }}{entry}"#
        );
        folder
            .write("my graph.json", format!(r#"{{ "version": 2, "root": "top", "nodes": {{ {nodes} }} }}"#));
        folder.write("list.json", list);
        assert!(git(&folder, "add .") && git(&folder, "commit -m next"));
    };
    folder.run("git-setup").expect(2, "git says: ");
    assert!(git(&folder, "init -b main"));
    for _ in 0..2 {
        folder.run("git-setup").expect(0, "git now merges");
    }
    assert_eq!(folder.read(".git/info/attributes").lines().count(), 3);
    commit("", "[1,\n2,\n3,\n4]\n");
    assert!(git(&folder, "checkout -b other"));
    commit("theirs", "[1,\n2,\n3,\n5]\n");
    assert!(git(&folder, "checkout main"));
    commit("ours", "[0,\n2,\n3,\n4]\n");
    assert!(git(&folder, "merge other -m both"));
    assert!(folder.read("my graph.json").contains(r#"["a", "ours", "theirs"]"#));
    assert_eq!(folder.read("list.json"), "[0,\n2,\n3,\n5]\n");
}
