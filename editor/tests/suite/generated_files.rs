//! Files that are made from the code are current. `UPDATE=1 cargo test generated` rewrites them.

use arbitree_graph::schema;
use arbitree_testkit::support::repository;

#[track_caller]
pub(crate) fn assert_current(path: &str, content: &str) {
    let file = repository().join(path);
    if std::env::var_os("UPDATE").is_some() {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, content).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap().replace('\r', "") == content,
        "{path} is stale; run `UPDATE=1 cargo test generated`"
    );
}

#[test]
fn the_json_schema() {
    assert_current("assets/graph.schema.json", &format!("{:#}\n", schema::json_schema()));
}

#[test]
fn the_node_reference() {
    let head = "# Node types\n\n<!-- Generated from the table of node types. -->\n[Concepts](concepts.md) has the rules in full.\n";
    assert_current("docs/nodes.md", &format!("{head}{}", schema::reference()));
}

#[cfg(feature = "window")]
#[test]
fn the_outlines_of_icons() {
    use skrifa::instance::{LocationRef, Size};
    use skrifa::outline::DrawSettings;
    use skrifa::outline::pen::PathElement;
    use skrifa::{FontRef, MetadataProvider};

    let font = egui_material_icons::font_insert();
    let font = FontRef::new((*font.data.font).as_ref()).unwrap();
    let line = |icon: &arbitree_picture::icons::Icon| {
        let glyph = font.outline_glyphs().get(font.charmap().map(icon.code()).unwrap()).unwrap();
        let mut elements = Vec::new();
        glyph.draw(DrawSettings::unhinted(Size::new(960.0), LocationRef::default()), &mut elements).unwrap();
        let point = |x: f32, y: f32| format!("{x:.0} {:.0}", 960.0 - y);
        let path = elements.into_iter().map(|element| match element {
            PathElement::MoveTo { x, y } => format!("M{}", point(x, y)),
            PathElement::LineTo { x, y } => format!("L{}", point(x, y)),
            PathElement::QuadTo { cx0, cy0, x, y } => format!("Q{} {}", point(cx0, cy0), point(x, y)),
            PathElement::CurveTo { .. } => panic!("the font has only quadratic curves"),
            PathElement::Close => "Z".into(),
        });
        format!("{:x} {}\n", icon.code(), String::from_iter(path))
    };
    assert_current(
        "editor/picture/src/icon_outlines.txt",
        &String::from_iter(arbitree_picture::icons::ALL.iter().map(line)),
    );
}
