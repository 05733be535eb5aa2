//! The window's glyphs.

use arbitree_graph::Kind;
use arbitree_picture::card::Symbol;
use arbitree_picture::icons;
pub(crate) use egui_material_icons::MaterialIcon as Icon;
pub(crate) use egui_material_icons::icons::*;

pub(crate) fn of_kind(kind: Kind) -> Icon {
    Icon::new(icons::of_kind(kind).0)
}

pub(crate) fn of_symbol(symbol: Symbol) -> Icon {
    Icon::new(icons::of_symbol(symbol).0)
}
