//! Every reader, on files as people save them and on damaged ones.

use arbitree_graph::Project;
use arbitree_run::Run;
use arbitree_testkit::damage::{damaged, damages};
use arbitree_testkit::import::try_import;
use arbitree_testkit::support::{TestFolder, for_all};
use arbitree_testkit::{forester, xml};

const MAP: &str =
    "type octile\nheight 6\nwidth 8\nmap\n........\n..@@....\n........\n....T...\n........\n........\n";

/// Each file to vary, on a folder with all that it needs, and the file to open for it.
fn files() -> Vec<(TestFolder, &'static str, &'static str)> {
    let with = |name: &'static str, text: &str| {
        let folder = TestFolder::with_sample("crowd");
        folder.replace(
            "crowd.json",
            "\"type\": \"crowd\"",
            "\"type\": \"crowd\", \"params\": { \"map\": \"kärtchen\\\\a.map\", \"size\": 8.0 }",
        );
        folder.write(name, text);
        (folder, name, if name.ends_with(".map") { "crowd.json" } else { name })
    };
    let mut files = vec![
        with("bäume/t.xml", xml::RICH),
        with("bäume/t.tree", forester::RICH),
        with("kärtchen/a.map", MAP),
    ];
    files.extend(
        ["pacman.json", "maze.txt", "avoid_ghost.rhai"]
            .map(|name| (TestFolder::with_sample("pacman"), name, "pacman.json")),
    );
    files.push((TestFolder::with_sample("room"), "room.rhai", "room.json"));
    files
}

/// The graph and how it runs, or why not.
fn read(folder: &TestFolder, file: &str) -> Result<String, String> {
    let project = if file.ends_with(".json") {
        Project::open(folder.path(file)).map_err(|error| error.to_string())?
    } else {
        try_import(folder, file)?.project
    };
    let _ = (arbitree_formats::xml(&project), arbitree_picture::svg(&project.document, None));
    let prepared = arbitree_testkit::random_graph::registry().prepare(&project);
    let mut run = Run::new(prepared.setup.ok_or_else(|| prepared.problems[0].to_string())?, 0, &[])
        .map_err(|error| error.to_string())?;
    // A graph keeps the text of its XML, with the line ends.
    let mut document = arbitree_graph::Document::clone(&project.document);
    document.xml = None;
    document.nodes.values_mut().for_each(|node| std::sync::Arc::make_mut(node).xml = None);
    Ok(format!("{}{}", document.to_text(), serde_json::json!(run.finish(18))))
}

#[test]
fn files_as_people_and_windows_save_them_read_like_clean_ones() {
    for (folder, varied, opened) in files() {
        let (clean, text) = (read(&folder, opened).unwrap(), folder.read(varied));
        let windows = format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
        let wide = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(windows.encode_utf16().flat_map(bytes));
        for bytes in [
            windows.clone().into_bytes(),
            wide(u16::to_le_bytes),
            wide(u16::to_be_bytes),
            text.trim_end().into(),
        ] {
            folder.write(varied, bytes);
            assert_eq!(read(&folder, opened).as_ref(), Ok(&clean), "{varied}");
        }
        folder.write(varied, b"a\n\xe4\n");
        assert!(read(&folder, opened).unwrap_err().contains("UTF-8"), "{varied}");
    }
}

#[test]
fn no_damaged_file_makes_a_reader_panic_or_hang() {
    for (folder, varied, opened) in files() {
        let (text, mut refused) = (folder.read(varied), 0);
        for_all(150, damages(), |damages| {
            folder.write(varied, damaged(&text, &damages));
            let outcome = read(&folder, opened);
            assert!(!format!("{outcome:?}").contains("panicked"), "{outcome:?}");
            refused += usize::from(outcome.is_err());
        });
        assert!(refused > 30, "{varied}: {refused}");
    }
}
