//! The items of a `best_of`, from best to worst.

use arbitree_agent::best_of::ranked;
use arbitree_agent::{Compiled, NodeIndex, NodeReport};
use arbitree_graph::display::glance;
use arbitree_graph::display::number;
use eframe::egui::{Label, RichText, Ui, vec2};

use crate::theme::palette;

const MOST_ITEMS: usize = 12;

pub(super) fn ui(ui: &mut Ui, compiled: &Compiled, node: NodeIndex, report: &NodeReport) {
    let Some(ranking) = compiled.program().node(node).kind.item_ranking() else { return };
    let (items, palette) = (ranked(&report.items, ranking), palette(ui));
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (0.0, 16.0);
        for rated in items.iter().take(MOST_ITEMS) {
            let ink = match rated.cost {
                _ if report.pick == Some(rated.position) => palette.control,
                Some(_) => palette.text,
                None => palette.weak,
            };
            let cost = rated.cost.map_or("left out".into(), number);
            ui.horizontal(|ui| {
                ui.add_sized(vec2(44.0, 16.0), Label::new(RichText::new(cost).color(ink)));
                let item = format!("item {}  {}", rated.position, glance(&rated.item, 200));
                ui.add(Label::new(RichText::new(item).small().color(ink)).truncate());
            });
        }
        if items.len() > MOST_ITEMS {
            ui.weak(format!("and {} more", items.len() - MOST_ITEMS));
        }
    });
}
