//! The nodes that can be added, to drag onto the canvas or to click.

use arbitree_model::Editor;
use arbitree_model::queries::templates::{self};
use arbitree_model::requests::{Action, Join};
use arbitree_model::state::Template;
use eframe::egui::{self, CollapsingHeader, Rect, Role, Sense, TextEdit, Ui, WidgetInfo, vec2};

use super::lists;
use crate::outbox::Outbox;
use crate::widgets::{self, paint_icon, paint_line};
use crate::{icons, picker, theme};

pub(crate) fn palette(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let id = ui.scope_id().with("filter");
    let mut filter: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    ui.add(TextEdit::singleline(&mut filter).hint_text("Filter").desired_width(f32::INFINITY))
        .accessible_name("Filter the palette");
    lists::scrolling(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut has_match = false;
        let scripts = editor
            .workspace
            .inventory
            .scripts
            .iter()
            .filter(|it| picker::rank(&filter, &it.path, "").is_some());
        for (path, (line, error)) in scripts.filter_map(|script| Some((&script.path, script.error.as_ref()?)))
        {
            has_match = true;
            let icon = icons::ICON_ERROR.rich_text().color(theme::palette(ui).rejected);
            let open = Action::OpenScript { path: path.clone(), line: *line };
            out.push_if(widgets::list_item(ui, false, icon, path, "").clicked(), open);
            let place = line.map(|line| format!("Line {line}: ")).unwrap_or_default();
            ui.label(egui::RichText::new(widgets::plain(&format!("{place}{error}"))).size(11.0).weak());
            ui.add_space(6.0);
        }
        for (title, mut templates) in templates::all(editor) {
            templates.retain(|template| picker::rank(&filter, &template.id, &template.help).is_some());
            if !templates.is_empty() {
                has_match = true;
                let header = CollapsingHeader::new(title)
                    .default_open(true)
                    .open((!filter.is_empty()).then_some(true));
                header.show_unindented(ui, |ui| {
                    templates.into_iter().for_each(|template| entry(ui, template, editor, out))
                });
            }
        }
        if !has_match {
            widgets::empty(ui, "No type or script matches.");
        }
    });
    ui.data_mut(|data| data.insert_temp(id, filter));
}

fn entry(ui: &mut Ui, template: Template, editor: &Editor, out: &mut Outbox) {
    let help = widgets::plain(template.help.split_inclusive(". ").next().unwrap_or_default());
    let help =
        ui.painter().layout(help, widgets::font(11.0), theme::palette(ui).weak, ui.available_width() - 38.0);
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), 24.0 + help.size().y), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Add {}", template.id)));
    if !ui.is_rect_visible(rect) {
        return;
    }
    let (palette, painter) = (theme::palette(ui), ui.painter());
    if response.hovered() || response.dragged() {
        painter.rect_filled(rect, 4.0, palette.raised);
    }
    paint_icon(painter, rect.min + vec2(13.0, 12.0), icons::of_kind(template.node.kind), 17.0, palette.text);
    let line = |y: f32| {
        Rect::from_x_y_ranges(rect.left() + 28.0..=rect.right() - 2.0, rect.top() + y..=rect.top() + y)
    };
    paint_line(painter, line(11.0), &template.id, 13.5, palette.text);
    painter.galley(rect.min + vec2(28.0, 20.0), help, palette.weak);
    let response =
        response.on_hover_cursor(egui::CursorIcon::Grab).on_hover_text(widgets::plain(&template.help));
    if response.clicked() {
        // A click adds it to the selected node, if it fits there.
        let card = editor.selected().and_then(|(id, _)| editor.scene.card(id));
        let socket = card.and_then(|card| editor.scene.socket_for(card, template.node.kind));
        out.push(Action::Add {
            template: Box::new(template),
            at: None,
            join: socket.map_or(Join::Loose, Join::To),
        });
    } else {
        response.dnd_set_drag_payload(template);
    }
}
