//! Forester's `.tree` files.

use arbitree_testkit::import::try_import;
use arbitree_testkit::support::{TestFolder, repository};
use serde_json::json;

use crate::program::RunProgram;

#[test]
fn the_line_robot_delivers_in_150_moves() {
    let folder = TestFolder::empty();
    folder
        .run(&format!(
            "import {} -o robot.json",
            repository().join("samples/line_robot/line_robot.tree").display()
        ))
        .expect(0, "");
    assert_eq!(
        folder.run("run robot.json --json").expect(0, "success").lines()[0]["summary"]["metrics"]["moves"],
        150
    );
}

#[test]
fn imports_have_aliases_and_scripts_come_along() {
    let folder = TestFolder::empty();
    folder.write(
        "main.tree",
        "import \"lib/a.tree\" { go => first }\nimport \"lib/b.tree\"\nroot main { first() go() }",
    );
    folder.write("lib/a.tree", "import \"b.tree\" { go => inner } sequence go inner()");
    folder.write("lib/b.tree", "import \"a.tree\" impl go();");
    folder.write(
        "lib/go.rhai",
        "import \"words\" as words; fn tick(ctx) { ctx.emit(words::GO); Status::Success }",
    );
    folder.write("lib/words.rhai", "export const GO = \"go\";");
    assert_eq!(try_import(&folder, "main.tree").unwrap().stubs(), [""; 0]);
    folder.run("import main.tree -o elsewhere/g.json").expect(0, "");
    assert_eq!(folder.run("run elsewhere/g.json --trace").lines()[0]["commands"], json!(["go", "go"]));
}
