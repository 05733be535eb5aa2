//! A node of a tree that is watched by its transitions.

use arbitree_debugger::{Frame, Transitions, duration};
use arbitree_graph::display::counted;
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use eframe::egui::{Label, RichText, Ui};

use crate::icons;
use crate::outbox::Outbox;
use crate::panels::lists;
use crate::widgets::{self, row, section};

pub(super) fn ui(ui: &mut Ui, about: &Transitions, frame: &Frame, editor: &Editor, out: &mut Outbox) {
    let selected = editor.selected().and_then(|(id, node)| Some((editor.shown.instance(id)?, node)));
    let index = selected.map_or(0, |(index, _)| index);
    let fact = |ui: &mut Ui, label: &str, text: String| {
        row(ui, label, "", |ui| drop(ui.add(Label::new(text).wrap())))
    };
    lists::scrolling(ui, |ui| {
        ui.horizontal(|ui| {
            ui.label(
                selected
                    .map_or(icons::ICON_ACCOUNT_TREE, |(_, node)| icons::of_kind(node.kind))
                    .rich_text()
                    .size(18.0),
            );
            ui.add(Label::new(RichText::new(&*about.names[index as usize]).size(16.0)).truncate());
        });
        ui.add(Label::new(about.explain(&frame.compiled, index)).wrap().selectable(true));
        ui.horizontal_wrapped(|ui| {
            for cause in about.causes(&frame.compiled, index) {
                let link = ui.link(format!("Show {}", about.names[cause as usize]));
                out.push_if(link.clicked(), Action::RevealInstance(frame.compiled.key(cause).clone()));
            }
        });
        let Some((_, node)) = selected else {
            section(ui, "History");
            ui.label(format!(
                "{}, {}",
                counted(about.count as usize, "transition"),
                counted(about.overflows as usize, "overflow")
            ));
            return widgets::empty(ui, "Select a node to see how it has done.");
        };
        let counts = &about.statistics[index as usize];
        section(ui, "In the whole history");
        let ends =
            format!("{} succeeded, {} failed, {} halted", counts.succeeded, counts.failed, counts.halted);
        fact(ui, &counted(counts.runs as usize, "run"), ends);
        fact(
            ui,
            "time running",
            format!("{}, at most {} at once", duration(counts.running), duration(counts.longest)),
        );
        let attributes = node.xml.as_ref().and_then(|xml| xml.get("attributes")?.as_object());
        for (position, (name, text)) in
            attributes.into_iter().flatten().filter(|(name, _)| *name != "name").enumerate()
        {
            if position == 0 {
                section(ui, "Ports");
            }
            fact(ui, name, text.as_str().unwrap_or_default().into());
        }
    });
}
