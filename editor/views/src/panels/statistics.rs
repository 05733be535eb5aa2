//! For each node of a watched tree, how often it has ended in each way, and how long it has run.

use arbitree_debugger::{NodeStatistics, duration};
use arbitree_graph::Kind;
use arbitree_model::Editor;
use arbitree_model::requests::Action;
use eframe::egui::{Align2, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::lists;
use super::transitions::NOTHING_YET;
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::widgets::{self, font, paint_line};

type Column = (&'static str, f32, fn(&NodeStatistics) -> u64);

const COLUMNS: [Column; 4] = [
    ("runs", 46.0, |node| node.runs),
    ("failed", 46.0, |node| node.failed),
    ("halted", 46.0, |node| node.halted),
    ("running", 64.0, |node| node.running),
];

/// The name's index, and then those of the columns.
fn cells(row: Rect) -> impl Iterator<Item = Rect> {
    let name = row.with_max_x(row.right() - 8.0 - COLUMNS.iter().map(|column| column.1).sum::<f32>());
    let next = |last: &mut Rect, column: &Column| {
        *last = last.with_min_x(last.right()).with_max_x(last.right() + column.1);
        Some(*last)
    };
    [name].into_iter().chain(COLUMNS.iter().scan(name, next))
}

pub(crate) fn statistics(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let Some((about, frame)) = editor.transitions().zip(editor.frame()) else {
        return widgets::empty(ui, NOTHING_YET);
    };
    let (palette, size) = (palette(ui), vec2(ui.available_width(), ui.spacing().interact_size.y));
    let paint = |ui: &Ui, column: usize, cell: Rect, text: &str, color| match column {
        0 => paint_line(ui.painter(), cell, text, 13.0, color),
        _ => drop(ui.painter().text(cell.right_center(), Align2::RIGHT_CENTER, text, font(12.0), color)),
    };
    // The first stands for the order of the tree.
    let mut sorted_by: usize = ui.data(|data| data.get_temp(ui.scope_id())).unwrap_or(0);
    let titles = ["node"].into_iter().chain(COLUMNS.map(|column| column.0));
    for (column, (cell, title)) in cells(ui.allocate_space(size).1).zip(titles).enumerate() {
        let head = ui.interact(cell, ui.scope_id().with(column), Sense::CLICK).on_hover_text("Sort by this");
        head.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Sort by {title}")));
        sorted_by = if head.clicked() { column } else { sorted_by };
        paint(ui, column, cell, title, if column == sorted_by { palette.selection } else { palette.weak });
    }
    ui.data_mut(|data| data.insert_temp(ui.scope_id(), sorted_by));
    let mut nodes = Vec::from_iter(about.statistics.iter().enumerate());
    nodes.sort_by_key(|(_, node)| {
        std::cmp::Reverse(sorted_by.checked_sub(1).map(|column| COLUMNS[column].2(node)))
    });
    let selected = editor.selected().and_then(|(id, _)| editor.shown.instance(id));
    lists::rows(ui, ScrollArea::vertical(), nodes.len(), |ui, index| {
        let ((node, counts), (row, response)) = (nodes[index], ui.allocate_exact_size(size, Sense::CLICK));
        if response.hovered() || selected == Some(node as u32) {
            ui.painter().rect_filled(row, 3.0, palette.raised);
        }
        let texts = [counts.runs, counts.failed, counts.halted].map(|count| count.to_string());
        let ancestors = frame.compiled.program().upwards(node as u32).skip(1);
        let is_subtree = |&node: &u32| {
            frame
                .document
                .node(&frame.compiled.instances[node as usize].id)
                .is_some_and(|it| it.kind == Kind::Subtree)
        };
        // Out of the tree's order, only its subtree tells a node from one of the same name.
        let within = ancestors
            .clone()
            .find(is_subtree)
            .filter(|_| sorted_by > 0)
            .map(|it| format!(" in {}", about.names[it as usize]));
        let name = format!("{}{}", about.names[node], within.unwrap_or_default());
        let texts = Vec::from_iter([name].into_iter().chain(texts).chain([duration(counts.running)]));
        let indent = if sorted_by == 0 { 6.0 * ancestors.take(10).count() as f32 } else { 0.0 };
        for (column, (cell, text)) in cells(row.with_min_x(row.left() + indent)).zip(&texts).enumerate() {
            paint(
                ui,
                column,
                cell,
                text,
                if column > 0 && text.starts_with('0') { palette.wire } else { palette.text },
            );
        }
        let key = frame.compiled.key(node as u32);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, texts.join(", ")));
        out.push_if(response.on_hover_text(&**key).clicked(), Action::RevealInstance(key.clone()));
    });
}
