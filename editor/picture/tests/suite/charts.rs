//! Where the boxes, arrows and labels of a chart go.

use std::collections::HashSet;

use arbitree_picture::chart::{Chart, Part};
use arbitree_testkit::random_machine::random_machine;

#[test]
fn each_transition_has_an_arrow_that_passes_behind_no_state_or_label() {
    let mut arrows = 0;
    for seed in 0..200 {
        let document = random_machine(seed, true).document;
        let opened = HashSet::from_iter(document.nodes.keys().filter(|_| seed % 3 == 0).cloned());
        let chart = Chart::of(&document, &opened);
        let transitions = document.nodes.values().map(|node| node.all_transitions().count()).sum::<usize>();
        assert_eq!(chart.arrows.iter().filter(|arrow| arrow.transition.is_some()).count(), transitions);
        for (index, arrow) in chart.arrows.iter().enumerate() {
            let machine = chart.shapes.iter().find(|shape| shape.id == arrow.machine).unwrap();
            assert!(machine.rect.contains_rect(arrow.path.bounds() | arrow.label_rect), "seed {seed}");
            let states =
                chart.shapes.iter().filter(|it| it.machine.as_ref().is_some_and(|it| it.0 == arrow.machine));
            let labels = chart
                .arrows
                .iter()
                .enumerate()
                .filter(|other| other.0 != index && other.1.path.0 != arrow.path.0)
                .map(|other| other.1.label_rect);
            for taken in states.map(|state| state.rect).chain(labels).map(|rect| rect.shrink(0.5)) {
                let middles = arrow.path.0.windows(2).map(|ends| ends[0].lerp(ends[1], 0.5));
                assert!(
                    !middles.into_iter().any(|point| taken.contains(point)),
                    "seed {seed}: {}",
                    arrow.label
                );
                assert!(!taken.intersects(arrow.label_rect), "seed {seed}: {}", arrow.label);
            }
        }
        for (index, shape) in chart.shapes.iter().enumerate().filter(|(_, shape)| shape.part != Part::Row) {
            let is_apart =
                |outer: emath::Rect| outer.contains_rect(shape.rect) || !outer.intersects(shape.rect);
            assert!(
                chart.shapes[..index].iter().all(|earlier| is_apart(earlier.rect)),
                "seed {seed}: {}",
                shape.id
            );
        }
        arrows += chart.arrows.len();
    }
    assert!(arrows > 1_000, "{arrows}");
}

#[test]
fn pictures_have_the_transitions() {
    let document = random_machine(2, true).document;
    let (_, transition) = document.nodes.values().flat_map(|node| node.all_transitions()).next().unwrap();
    let label = transition.label();
    assert!(arbitree_picture::svg(&document, None).contains(&label));
    assert!(arbitree_picture::dot(&document).contains(&label));
    assert!(arbitree_picture::mermaid(&document).contains("==>"));
}
