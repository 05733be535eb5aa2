//! Where cards and wires go.

use arbitree_graph::edit::Edit;
use arbitree_graph::{Direction, Document, Json};
use arbitree_picture::geometry::is_structural;
use arbitree_picture::layout::{READABLE_ZOOM, Wishes, fitted, make_way};
use arbitree_picture::scene::Scene;
use arbitree_picture::view::View;
use arbitree_testkit::random_graph::random_graph;
use arbitree_testkit::support::{graph, project};
use serde_json::json;

fn document(graph: &Json, edits: Vec<Edit>) -> Document {
    project(graph, &[]).document.with_edit(Edit::All(edits)).unwrap().0
}

fn scene(document: &Document) -> Scene {
    Scene::of(document, &View::default())
}

#[test]
fn no_card_covers_another_and_no_wire_to_a_helper_passes_behind_one() {
    let mut routed = 0;
    for (seed, direction) in (0..200).zip([Direction::Right, Direction::Down].into_iter().cycle()) {
        let mut graph = random_graph(seed);
        for node in
            graph["nodes"].as_object_mut().unwrap().values_mut().filter(|node| node.get("verifier").is_some())
        {
            node["verifier"] = "shared".into();
        }
        graph["nodes"]["shared"] = json!({ "type": "verifier" });
        let scene = scene(&document(&graph, vec![Edit::Tidy(direction)]));
        let cards = Vec::from_iter(scene.cards.iter().filter(|card| card.host.is_none()));
        for (index, card) in cards.iter().enumerate() {
            assert!(
                !cards[..index].iter().any(|other| other.rect.intersects(card.rect)),
                "seed {seed}: {}",
                card.id
            );
        }
        for wire in scene.wires.iter().filter(|wire| !is_structural(wire.port) && !wire.is_above_cards()) {
            let path = scene.path(wire).0;
            let mut points = path
                .windows(2)
                .flat_map(|ends| (0..50).map(|step| ends[0].lerp(ends[1], step as f32 / 50.0)));
            assert!(
                !points.any(|point| cards.iter().any(|card| card.rect.shrink(1.0).contains(point))),
                "seed {seed}"
            );
            routed += 1;
        }
    }
    assert!(routed > 10, "{routed}");
}

#[test]
fn a_helper_with_one_user_is_on_its_card_and_a_shared_one_is_not() {
    let nodes = json!({
        "top": { "type": "priority", "verifier": "safe", "children": [
            { "node": "a", "when": "own" }, { "node": "b", "when": "shared" }, { "node": "c", "when": "shared" }] },
        "a": { "type": "behavior" }, "b": { "type": "behavior" }, "c": { "type": "behavior" },
        "own": { "type": "condition" }, "shared": { "type": "condition" }, "safe": { "type": "verifier" },
    });
    let scene = scene(&document(&graph(nodes), Vec::new()));
    let whole = ["own", "shared", "safe"].map(|id| &*scene.whole(scene.card(id).unwrap()).id);
    assert_eq!(whole, ["a", "shared", "top"]);
    assert!(scene.card("a").unwrap().rect.contains_rect(scene.card("own").unwrap().rect));
}

#[test]
fn cards_that_were_placed_by_hand_change_places_with_their_ranks() {
    let leaf = json!({ "type": "success" });
    let graph = graph(
        json!({ "top": { "type": "sequence", "children": ["a", "b", "c"] }, "a": leaf, "b": leaf, "c": leaf }),
    );
    let positions = [("top", 0.0, 0.0), ("a", 400.0, -200.0), ("b", 400.0, 0.0), ("c", 400.0, 300.0)];
    let before = document(&graph, vec![Edit::Place(positions.map(|(id, x, y)| (id.into(), [x, y])).into())]);
    let after = before.with_edit(Edit::Reorder { child: "c".into(), to: 0 }).unwrap().0;
    let after = after.with_edit(Edit::Place(make_way(&before, &after))).unwrap().0;
    assert_eq!(["c", "a", "b"].map(|id| after.layout[id][1]), [-200.0, 0.0, 300.0]);
}

#[test]
fn a_fitted_view_is_readable_and_shows_what_is_wanted() {
    let (room, mut folded) = (emath::vec2(700.0, 250.0), 0);
    for seed in 0..100 {
        let document = document(&random_graph(seed), Vec::new());
        let whole = scene(&document);
        let wanted = whole.cards[seed as usize % whole.cards.len()].id.clone();
        let fit = |room| {
            let wishes = Wishes { open: [wanted.clone()].into(), may_detail: true, ..Wishes::default() };
            let view = View { room: Some(room), ..View::default() };
            Scene::of(&document, &fitted(&document, view, &wishes))
        };
        let (fitted, least) = (fit(room), fit(emath::Vec2::splat(1.0)));
        let zoom = |scene: &Scene| (room / scene.bounds.unwrap().size()).min_elem();
        assert!(fitted.card(&wanted).is_some(), "seed {seed}");
        assert!(zoom(&fitted) >= 0.9 * READABLE_ZOOM.min(zoom(&least)), "seed {seed}: {}", zoom(&fitted));
        folded += usize::from(fitted.cards.len() < whole.cards.len());
    }
    assert!(folded > 10, "{folded}");
}

#[test]
fn a_wire_goes_around_a_card_that_was_put_in_its_way() {
    let nodes = json!({ "top": { "type": "sequence", "children": ["far", "near"] }, "far": { "type": "success" }, "near": { "type": "success" } });
    let places = [("top", 0.0), ("near", 300.0), ("far", 600.0)].map(|(id, x)| (id.into(), [x, 0.0]));
    let scene = scene(&document(&graph(nodes), vec![Edit::Place(places.into())]));
    let (path, near) = (scene.path(&scene.wires[0]), scene.card("near").unwrap().rect);
    assert!(!path.crosses(near.center_top(), near.center_bottom()));
    assert_eq!(path.0.last(), Some(&scene.footprint(scene.card("far").unwrap()).inlet()));
}

#[test]
fn cards_of_one_name_lead_with_what_tells_them_apart_and_a_switch_labels_its_wires() {
    let go = |to: &str| json!({ "type": "action", "name": "Move", "params": { "acceleration_scale_factor": 1, "velocity_scale_factor": 1, "to": to } });
    let nodes = json!({ "top": { "type": "switch", "value": { "$board": "k" }, "cases": ["a"], "children": ["one", "two"] }, "one": go("table"), "two": go("shelf") });
    let document = document(&graph(nodes), Vec::new());
    assert!(scene(&document).card("two").unwrap().caption.detail.starts_with("stub, to shelf"));
    let picture = arbitree_picture::detailed_svg(&document);
    for text in [">case a<", ">otherwise<", ">velocity_scale_factor<"] {
        assert!(picture.contains(text), "{text}");
    }
}
