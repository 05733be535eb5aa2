//! Asking where a device's stream comes from.

use arbitree_device::Port;
use arbitree_model::requests::FileAction;
use eframe::egui::{self, Ui};

use super::buttons::{Answer, buttons};
use crate::theme::palette;
use crate::widgets;

pub(super) fn ui(ui: &mut Ui, graph: &str, address: &mut String, baud: &mut u32) -> Answer {
    ui.heading("Attach to a device");
    ui.add_space(6.0);
    ui.label(format!(
        "Its firmware must be an export of {graph} with scripts, and have its stream turned on."
    ));
    ui.add_space(6.0);
    let help = "A serial port, HOST:PORT, or a file with the stream.";
    let is_entered = address_row(ui, help, "/dev/ttyUSB0, HOST:PORT or a file", address);
    let port = Port::parse(address.trim(), *baud);
    match &port {
        Ok(Port::Serial(..)) => {
            widgets::row(ui, "baud", "", |ui| drop(ui.add(egui::DragValue::new(baud).range(1..=u32::MAX))))
        }
        Err(cause) if !address.trim().is_empty() => drop(ui.colored_label(palette(ui).fallback, cause)),
        _ => {}
    }
    let Ok(port) = port else { return buttons(ui, [("Cancel", None)]) };
    let attach = Some(FileAction::AttachToDevice(port));
    buttons(ui, [("Attach", attach.clone()), ("Cancel", None)]).or(is_entered.then_some(attach))
}

/// Returns whether Enter was pressed in it.
pub(super) fn address_row(ui: &mut Ui, help: &str, hint: &str, address: &mut String) -> bool {
    let mut is_entered = false;
    widgets::row(ui, "from", help, |ui| {
        let field = ui.add(egui::TextEdit::singleline(address).hint_text(hint).desired_width(f32::INFINITY));
        is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
    });
    is_entered
}
