//! Every reader, on files as people save them and on damaged ones.

use arbitree::graph::Project;
use arbitree::sim::{Dice, Run};

use super::{forester, try_import, xml};
use crate::support::Desk;

const MAP: &str =
    "type octile\nheight 6\nwidth 8\nmap\n........\n..@@....\n........\n....T...\n........\n........\n";

/// Each file to vary, on a desk with all that it needs, and the file to open for it.
fn files() -> Vec<(Desk, &'static str, &'static str)> {
    let with = |name: &'static str, text: &str| {
        let desk = Desk::with_sample("crowd");
        desk.replace(
            "crowd.json",
            "\"type\": \"crowd\"",
            "\"type\": \"crowd\", \"params\": { \"map\": \"kärtchen\\\\a.map\", \"size\": 8.0 }",
        );
        desk.write(name, text);
        (desk, name, if name.ends_with(".map") { "crowd.json" } else { name })
    };
    let mut files = vec![
        with("bäume/t.xml", xml::RICH),
        with("bäume/t.tree", forester::RICH),
        with("kärtchen/a.map", MAP),
    ];
    files.extend(
        ["pacman.json", "maze.txt", "avoid_ghost.rhai"]
            .map(|name| (Desk::with_sample("pacman"), name, "pacman.json")),
    );
    files.push((Desk::with_sample("room"), "room.rhai", "room.json"));
    files
}

/// The graph and how it runs, or why not.
fn read(desk: &Desk, file: &str) -> Result<String, String> {
    let project = match file.ends_with(".json") {
        true => Project::open(desk.path(file)).map_err(|error| error.to_string())?,
        false => try_import(desk, file)?.project,
    };
    let _ = (arbitree::exchange::xml(&project), arbitree::exchange::svg(&project.document, None));
    let prepared = crate::random_graph::registry().prepare(&project);
    let mut run = Run::new(prepared.setup.ok_or_else(|| prepared.problems[0].to_string())?, 0, &[])
        .map_err(|error| error.to_string())?;
    Ok(format!("{}{}", project.document.to_text(), serde_json::json!(run.finish(18))))
}

#[test]
fn files_as_people_and_windows_save_them_read_like_clean_ones() {
    for (desk, varied, opened) in files() {
        let (clean, text) = (read(&desk, opened).unwrap(), desk.read(varied));
        let windows = format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
        let wide = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(windows.encode_utf16().flat_map(bytes));
        for bytes in [
            windows.clone().into_bytes(),
            wide(u16::to_le_bytes),
            wide(u16::to_be_bytes),
            text.trim_end().into(),
        ] {
            desk.write(varied, bytes);
            assert_eq!(read(&desk, opened).as_ref(), Ok(&clean), "{varied}");
        }
        desk.write(varied, b"a\n\xe4\n");
        assert!(read(&desk, opened).unwrap_err().contains("UTF-8"), "{varied}");
    }
}

#[test]
fn no_damaged_file_makes_a_reader_panic_or_hang() {
    let pieces = [
        "{",
        "}",
        "(",
        "[",
        "<",
        ">",
        "/",
        "\"",
        "&",
        ",",
        "-1",
        "1e999",
        "99999999999999999999",
        "é",
        "\n",
        "\0",
        "..",
        "<!--",
        "=",
    ];
    for (desk, varied, opened) in files() {
        let (text, mut dice, mut refused) = (Vec::from_iter(desk.read(varied).chars()), Dice::new(1), 0);
        for _ in 0..150 {
            let mut damaged = text.clone();
            for _ in 0..=dice.below(2) {
                let (at, from, length) = (dice.below(damaged.len()), dice.below(text.len()), dice.below(40));
                let put = match dice.below(3) {
                    0 => Vec::new(),
                    1 => pieces[dice.below(pieces.len())].chars().collect(),
                    _ => text[from..text.len().min(from + length)].to_vec(),
                };
                damaged.splice(at..damaged.len().min(at + dice.below(6)), put);
            }
            desk.write(varied, String::from_iter(&damaged));
            let outcome = read(&desk, opened);
            assert!(!format!("{outcome:?}").contains("panicked"), "{outcome:?}");
            refused += usize::from(outcome.is_err());
        }
        assert!(refused > 30, "{varied}: {refused}");
    }
}
