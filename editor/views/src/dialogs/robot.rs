//! Asking where a BehaviorTree.CPP program runs.

use arbitree_model::requests::FileAction;
use eframe::egui::Ui;

use super::buttons::{Answer, buttons};
use super::device::address_row;
use crate::theme::palette;
use crate::widgets;

const USUAL: &str = "localhost:1667";

pub(super) fn ui(ui: &mut Ui, address: &mut String) -> Answer {
    ui.heading("Connect to BehaviorTree.CPP");
    ui.add_space(6.0);
    ui.label("The program needs a Groot2Publisher. Arbitree only watches it, until you allow more.");
    ui.add_space(6.0);
    let is_entered = address_row(ui, "HOST:PORT, or just the host for port 1667.", USUAL, address);
    match if address.trim().is_empty() { USUAL } else { address }.parse() {
        Ok(address) => {
            let connect = Some(FileAction::AttachToRobot(address, None));
            buttons(ui, [("Connect", connect.clone()), ("Cancel", None)]).or(is_entered.then_some(connect))
        }
        Err(cause) => {
            ui.colored_label(palette(ui).fallback, widgets::plain(&cause));
            buttons(ui, [("Cancel", None)])
        }
    }
}
