//! No output replaces a file of the user's, or changes what their code means, unless it is forced.

use std::io::Write;

use arbitree_testkit::support::{TestFolder, folder_with, repository};

use crate::program::RunProgram;

#[test]
fn a_recording_replaces_only_a_recording() {
    let folder = TestFolder::with_sample("pacman");
    let mut backup = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    backup.write_all(b"{\"thesis\": 1}\n").unwrap();
    let backup = backup.finish().unwrap();
    folder.write("backup.tar.gz", &backup);
    folder
        .run("run pacman.json --ticks 2 --record backup.tar.gz")
        .expect(2, "is no recording")
        .expect(2, "--force");
    assert_eq!(std::fs::read(folder.path("backup.tar.gz")).unwrap(), backup);
    folder.run("run pacman.json --ticks 2 --record backup.tar.gz --force").expect(0, "");
    for (old, status, said) in [("graph.rec", 0, ""), ("host.rec", 2, "is a host's recording")] {
        folder.write(old, std::fs::read(repository().join("editor/tests/version_1").join(old)).unwrap());
        folder.run(&format!("run pacman.json --ticks 2 --record {old}")).expect(status, said);
    }
}

#[test]
fn an_export_replaces_only_an_empty_file_or_its_own_kind() {
    let folder = TestFolder::with_sample("line_robot");
    let targets = ["bundle", "svg", "dot", "mermaid", "xml"];
    let theirs = [
        "# Notes\n",
        "ARBT is short for arbitration.\n",
        "flowchart LR\n  start --> stop\n",
        "digraph mine {\n}\n",
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 1 1\">\n<rect x=\"0\"/>\n</svg>\n",
        "<root BTCPP_format=\"4\">\n  <BehaviorTree ID=\"Mine\">\n    <Go/>\n  </BehaviorTree>\n</root>\n",
    ];
    for target in targets {
        let export = |out: &str| folder.run(&format!("export line_robot.json --to {target} -o {out}"));
        for text in theirs {
            folder.write("main.c", text);
            export("main.c").expect(2, "would be replaced");
            assert_eq!(folder.read("main.c"), text);
        }
        export("main.c --force").expect(0, "Wrote");
        folder.write("own", "");
        export("own").expect(0, "Wrote");
        folder.replace("line_robot.json", "\"type\": \"sequence\"", "\"type\": \"fallback\"");
        export("own").expect(0, "Wrote");
        folder.replace("line_robot.json", "\"type\": \"fallback\"", "\"type\": \"sequence\"");
        if target != "bundle" {
            let own = folder.read("own");
            folder.write("own", own.replacen("load", "mine", 1).replacen("Load", "Mine", 1));
            export("own").expect(2, "would be replaced");
            folder.write("own", own.replace('\n', "\r\n"));
            export("own").expect(0, "Wrote");
        }
        for other in targets.into_iter().filter(|other| *other != target) {
            folder.run(&format!("export line_robot.json --to {other} -o own")).expect(2, "would be replaced");
        }
    }
    folder.write("old", std::fs::read(repository().join("editor/tests/version_1/graph.bundle")).unwrap());
    folder.run("export line_robot.json --to bundle -o old").expect(0, "Wrote");
}

#[test]
fn xml_goes_back_to_the_file_that_it_came_from_but_not_to_a_variant_of_that() {
    let folder = TestFolder::empty();
    let tree = |speed: &str| {
        format!(
            "<?xml version=\"1.0\"?>\n<root BTCPP_format=\"4\"><BehaviorTree ID=\"Main\"><Sequence><Go speed=\"{speed}\"/><Stop/></Sequence></BehaviorTree></root>"
        )
    };
    folder.write("t.xml", tree("slow"));
    folder.write("variant.xml", tree("reckless"));
    folder.run("import t.xml -o t.json").expect(0, "");
    for (old, new) in [("slow", "brisk"), ("brisk", "fast")] {
        folder.replace(
            "t.json",
            &format!("\"params\": {{ \"speed\": \"{old}\""),
            &format!("\"params\": {{ \"speed\": \"{new}\""),
        );
        folder.run("export t.json --to xml -o t.xml").expect(0, "Wrote");
        assert!(folder.read("t.xml").contains(new));
    }
    folder.run("export t.json --to xml -o variant.xml").expect(2, "would be replaced");
}

#[test]
fn xml_that_was_edited_by_hand_is_kept_before_and_after_an_export_to_it() {
    let folder = TestFolder::empty();
    let tree = r#"<root BTCPP_format="4"><BehaviorTree ID="M"><Sequence><Open force="20"/><Drive speed="slow"/><Close/></Sequence></BehaviorTree></root>"#;
    folder.write("door.xml", tree);
    folder.run("import door.xml -o door.json").expect(0, "");
    folder.replace("door.json", "\"params\": { \"speed\": \"slow\"", "\"params\": { \"speed\": \"fast\"");
    let export = || folder.run("export door.json --to xml -o door.xml");
    for _ in 0..2 {
        let unedited = folder.read("door.xml");
        for (old, new) in [
            ("20", "5"),
            ("<Close/>", ""),
            ("<Close/>", "<Close/><Close/>"),
            ("<Close/>", "<Close/><!-- mine -->"),
        ] {
            folder.write("door.xml", unedited.replacen(old, new, 1));
            export().expect(2, "--force");
            assert_eq!(folder.read("door.xml"), unedited.replacen(old, new, 1));
        }
        folder.write("door.xml", unedited);
        export().expect(0, "Wrote");
    }
    folder.run("check door.xml").expect(0, "no problems");
}

#[test]
fn a_png_that_was_painted_on_is_kept() {
    let folder = TestFolder::with_sample("room");
    let export = |flags: &str| folder.run(&format!("export room.json --to png -o room.png {flags}"));
    export("").expect(0, "Wrote");
    export("--tick 1").expect(0, "Wrote");
    let file = std::io::BufReader::new(std::fs::File::open(folder.path("room.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let (mut pixels, mut painted) = (vec![0; reader.output_buffer_size().unwrap()], Vec::new());
    reader.next_frame(&mut pixels).unwrap();
    pixels[0] ^= 1;
    let encoder = png::Encoder::with_info(&mut painted, reader.info().clone()).unwrap();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    folder.write("room.png", painted);
    export("").expect(2, "has been edited");
}

#[test]
fn results_and_reports_replace_only_their_own_unedited_kind() {
    let folder = TestFolder::with_sample("room");
    for command in
        ["test --no-coverage --junit", "report room.json --seeds 0..1 --ticks 2 --fault vacuum=throw -o"]
    {
        let run = |rest: &str| folder.run(&format!("{command} {rest}"));
        for theirs in
            [&b"\x1f\x8b\x08\x00\xff"[..], b"<root><!-- T\xfcr --></root>", b"<testsuite name=\"pytest\"/>"]
        {
            folder.write("out", theirs);
            run("out").expect(2, "would be replaced");
            assert_eq!(std::fs::read(folder.path("out")).unwrap(), theirs);
        }
        assert!(run("out --force").status < 2 && run("out").status < 2);
        folder.write("out", folder.read("out").replacen("room", "mine", 1));
        run("out").expect(2, "has been edited");
    }
}

#[test]
fn edited_code_keeps_a_whole_export_from_being_written() {
    let folder = folder_with("warehouse");
    folder.run("export warehouse.json --to c -o out").expect(0, "Wrote");
    let (header, mine) = (folder.read("out/warehouse.h"), folder.read("out/warehouse.c") + "int mine;");
    folder.write("out/warehouse.c", &mine);
    folder.run("export warehouse.json --to c -o out --commands 99").expect(2, "--force");
    assert_eq!([folder.read("out/warehouse.h"), folder.read("out/warehouse.c")], [header, mine]);
    folder.run("export warehouse.json --to c -o out --force").expect(0, "Wrote");
    assert!(!folder.read("out/warehouse.c").contains("int mine;"));
}

#[cfg(unix)]
#[test]
fn a_file_that_goes_to_the_standard_output_has_it_to_itself_and_replaces_nothing() {
    let folder = TestFolder::with_sample("line_robot");
    let redirected = |line: &str, before: &str| {
        let mut file = std::fs::File::create(folder.path("out")).unwrap();
        file.write_all(before.as_bytes()).unwrap();
        assert!(folder.command(line).stdout(file).output().unwrap().status.success());
    };
    folder.run("export line_robot.json --to dot -o own").expect(0, "Wrote");
    redirected("export line_robot.json --to dot -o /dev/stdout", "before\n");
    assert_eq!(folder.read("out"), format!("before\n{}", folder.read("own")));
    redirected("run line_robot.json --ticks 3 --record /dev/stdout", "");
    folder.run("replay out").expect(0, "3 ticks");
}
