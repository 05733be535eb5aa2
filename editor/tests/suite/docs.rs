//! The examples in the README and the docs work, and their links lead somewhere.

use arbitree::graph::Json;
use arbitree_testkit::support::{TestFolder, graph, repository, start};
use serde_json::json;

use crate::program::RunProgram;

fn pages() -> Vec<(std::path::PathBuf, String)> {
    let docs = repository().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain(["README.md", "CHANGELOG.md"].map(|name| repository().join(name)));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap().replace('\r', ""))).collect()
}

fn blocks(text: &str, language: &str) -> Vec<String> {
    text.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect()
}

fn page(name: &str) -> String {
    pages().into_iter().find(|(path, _)| path.ends_with(name)).unwrap().1
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (path, text) in pages() {
        let prose = String::from_iter(text.split("```").step_by(2));
        for link in prose
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|link| !link.starts_with("http"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace('`', "")
                    .contains(&format!("#-{anchor}"))
            };
            assert!(target.exists() && (anchor.is_empty() || has_heading()), "{}: {link}", path.display());
        }
    }
}

#[test]
fn every_command_runs() {
    let mut commands = 0;
    for (path, text) in pages() {
        let folder = TestFolder::with_sample("pacman");
        for sample in
            ["line_robot", "crowd", "rescue"].map(|name| arbitree_samples::Sample::find(name).unwrap())
        {
            sample.files.iter().for_each(|(name, text)| folder.write(name, text));
        }
        blocks(&text, "xml").iter().for_each(|block| folder.write("door.xml", block));
        for line in blocks(&text, "sh")
            .iter()
            .flat_map(|block| block.lines())
            .filter_map(|line| line.strip_prefix("arbitree "))
        {
            let expected = i32::from(line.contains("# exits with 1"));
            let line = line.split(" #").next().unwrap();
            let (line, redirect) =
                line.split_once(" > ").map_or((line, None), |(line, file)| (line, Some(file.trim())));
            let opens_window = line.starts_with("attach") || !line.trim().contains(' ');
            if !opens_window {
                // Sweeps are cut short here.
                let output = folder.run(&if line.starts_with("sweep") {
                    format!("{line} --ticks 1")
                } else {
                    line.into()
                });
                assert_eq!(output.status, expected, "{}: {line}: {output:?}", path.display());
                redirect.iter().for_each(|file| folder.write(file, &output.out));
                commands += 1;
            }
        }
    }
    assert!(commands > 10);
}

#[test]
fn the_listings_of_the_embedding_page_run() {
    use arbitree_testkit::export::{STRICT_C, succeed};
    let (folder, text) = (TestFolder::with_sample("line_robot"), page("embedding.md"));
    for (language, file) in [("c", "main.c"), ("rust", "main.rs")] {
        folder
            .run(&format!("export line_robot.json --to {language} --scripts -o ."))
            .expect(0, "Every leaf is compiled");
        folder.write(file, &blocks(&text, language)[0]);
    }
    succeed(&folder, &format!("cc {STRICT_C} main.c line_robot.c -lm -o from_c"));
    succeed(&folder, "rustc --edition 2021 --crate-type lib --crate-name line_robot_graph src/lib.rs");
    succeed(&folder, "rustc --edition 2021 --extern line_robot_graph -L . main.rs -o from_rust");
    assert_eq!(
        ["./from_c", "./from_rust"].map(|program| succeed(&folder, program)),
        ["right\nright\npick\nleft\n"; 2]
    );
}

#[test]
fn the_graph_and_the_scripts_run() {
    let document: Json = serde_json::from_str(&blocks(&page("file-format.md"), "json")[0]).unwrap();
    let summary = start(&document, &[]).finish(20);
    assert!(summary.health.ok() && summary.metrics["moves"].as_int() == Some(10));

    let mut document =
        graph(json!({ "charge": { "type": "behavior", "script": "s.rhai", "params": { "reserve": 80 } } }));
    document["world"] = json!({ "type": "line_robot", "params": { "battery": 100 } });
    assert_eq!(start(&document, &[("s.rhai", &blocks(&page("scripting.md"), "rhai")[0])]).finish(100).metrics["charge"].as_int(), Some(100));

    let worlds = page("worlds.md");
    let summary = start(
        &serde_json::from_str(&blocks(&worlds, "json")[0]).unwrap(),
        &[("tank.rhai", &blocks(&worlds, "rhai")[0])],
    )
    .finish(500);
    assert!(summary.health.ok() && summary.outcome.name() == "success", "{summary:?}");
}

#[test]
fn the_tutorials_scripts_are_those_of_the_sample() {
    let (sample, scripts) =
        (arbitree_samples::Sample::find("pacman").unwrap(), blocks(&page("tutorial.md"), "rhai"));
    assert!(
        scripts.len() >= 3
            && scripts
                .iter()
                .all(|script| sample.files.iter().any(|(_, text)| text.replace('\r', "").ends_with(script)))
    );
}

#[test]
fn every_flag_is_in_the_table_and_every_command_has_an_example() {
    let source = std::fs::read_to_string(repository().join("runtime/running/run/src/health.rs")).unwrap();
    let flags = Vec::from_iter(source.split('"').filter(|part| {
        part.contains('_') && part.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_')
    }));
    let flags = Vec::from_iter(flags.into_iter().filter(|flag| *flag != "SCREAMING_SNAKE_CASE"));
    assert!(flags.len() > 10 && flags.iter().all(|flag| page("health.md").contains(&format!("`{flag}`"))));
    let folder = TestFolder::empty();
    let help = folder.run("--help").out;
    let commands =
        help.split("Commands:\n").nth(1).unwrap().lines().map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|command| *command != "help") {
        folder.run(&format!("{command} --help")).expect(0, &format!("Example:\n  arbitree {command}"));
        assert!(
            [" ", "`"].iter().any(|next| page("command-line.md").contains(&format!("| `{command}{next}"))),
            "{command}"
        );
    }
}

#[test]
fn the_guard_of_the_games_page_passes_its_test() {
    let (folder, listings) = (TestFolder::empty(), blocks(&page("games.md"), "json"));
    folder.write("guard.json", &listings[0]);
    folder.write("guard.test.json", &listings[1]);
    folder.run("check --deny-warnings guard.json").expect(0, "no problems");
    folder.run("test").expect(0, "1 passed");
}

#[test]
fn the_rust_of_the_worlds_page_is_that_of_the_example() {
    let example = std::fs::read_to_string(repository().join("editor/examples/own_world.rs")).unwrap();
    let listings = blocks(&page("worlds.md"), "rust");
    assert_eq!(listings.len(), 2);
    for line in listings.iter().flat_map(|listing| listing.lines()) {
        assert!(example.lines().any(|own| own == line), "{line}");
    }
}
