//! The panels, and how they are docked.

use eframe::egui::{self, Color32, Stroke, Ui, Visuals, WidgetText};
use egui_tiles::{
    Behavior, Linear, LinearDir, SimplificationOptions, TabState, Tile, TileId, Tiles, Tree, UiResponse,
};
use serde::{Deserialize, Serialize};

use super::canvas::Canvas;
use super::outbox::Outbox;
use super::{icons, panels};
use crate::model::editor::Editor;
use crate::model::pane::{GROUPS, Pane};

/// What panels keep from frame to frame, such as a camera or a filter.
#[derive(Default)]
pub(crate) struct PanelStates {
    pub(crate) canvas: Canvas,
    pub(crate) timeline: panels::Timeline,
    pub(crate) script: panels::ScriptView,
    pub(crate) sweep: panels::SweepView,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Dock {
    tree: Tree<Pane>,
    /// The layout in which the script has half the window, while it is in use.
    #[serde(skip)]
    wide_script: Option<Tree<Pane>>,
    /// The group of tabs that fills the window, if one does.
    #[serde(skip)]
    enlarged: Option<TileId>,
}

impl Default for Dock {
    fn default() -> Self {
        let mut tiles = Tiles::default();
        let [left, graph, world, inspector, time, tabs] = GROUPS.map(|panes| {
            let panes = panes.iter().map(|&pane| tiles.insert_pane(pane)).collect();
            tiles.insert_tab_tile(panes)
        });
        let mut split = |direction, parts, first_share| {
            tiles.insert_container(Linear::new_binary(direction, parts, first_share))
        };
        let top = split(LinearDir::Horizontal, [left, graph], 0.17);
        let bottom = split(LinearDir::Horizontal, [time, tabs], 0.53);
        let main = split(LinearDir::Vertical, [top, bottom], 0.68);
        let right = split(LinearDir::Vertical, [world, inspector], 0.47);
        let root = split(LinearDir::Horizontal, [main, right], 0.755);
        Self { tree: Tree::new(egui::Id::unique("dock"), root, tiles), wide_script: None, enlarged: None }
    }
}

fn wide_script_layout() -> Tree<Pane> {
    let placed = [Pane::Graph, Pane::World, Pane::Sweep, Pane::Inspector, Pane::Observation, Pane::Script];
    let others = Vec::from_iter([Pane::Steps, Pane::Problems].into_iter().chain(
        Pane::all().filter(|pane| !placed.contains(pane) && !matches!(pane, Pane::Steps | Pane::Problems)),
    ));
    let mut tiles = Tiles::default();
    let [graph, inspector, others, script] =
        [&placed[..3], &placed[3..5], &others, &placed[5..]].map(|panes| {
            let panes = panes.iter().map(|&pane| tiles.insert_pane(pane)).collect();
            tiles.insert_tab_tile(panes)
        });
    let mut split = |direction, parts, first_share| {
        tiles.insert_container(Linear::new_binary(direction, parts, first_share))
    };
    let bottom = split(LinearDir::Horizontal, [inspector, others], 0.5);
    let left = split(LinearDir::Vertical, [graph, bottom], 0.55);
    let root = split(LinearDir::Horizontal, [left, script], 0.5);
    Tree::new(egui::Id::unique("wide script"), root, tiles)
}

impl Dock {
    /// Adds the panels that a saved layout lacks, each as a tab beside one of its usual neighbours.
    pub(crate) fn with_all_panels(mut self) -> Self {
        let tiles = &mut self.tree.tiles;
        for group in GROUPS {
            for pane in group {
                if tiles.find_pane(pane).is_some() {
                    continue;
                }
                let neighbour =
                    group.iter().copied().chain(Pane::all()).find_map(|other| tiles.find_pane(&other));
                let Some(tabs) = neighbour.and_then(|tile| tiles.parent_of(tile)) else {
                    return Self::default();
                };
                let added = tiles.insert_pane(*pane);
                if let Some(Tile::Container(tabs)) = tiles.get_mut(tabs) {
                    tabs.add_child(added);
                }
            }
        }
        self
    }

    pub(crate) fn toggle_wide_script(&mut self) {
        (self.wide_script, self.enlarged) = (self.wide_script.is_none().then(wide_script_layout), None);
    }

    pub(crate) fn show(&mut self, pane: Pane) {
        let tree = self.wide_script.as_mut().unwrap_or(&mut self.tree);
        let group = tree.tiles.find_pane(&pane).and_then(|tile| tree.tiles.parent_of(tile));
        self.enlarged.take_if(|enlarged| Some(*enlarged) != group);
        tree.make_active(|_, tile| matches!(tile, Tile::Pane(found) if *found == pane));
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, editor: &Editor, states: &mut PanelStates, out: &mut Outbox) {
        let tree = self.wide_script.as_mut().unwrap_or(&mut self.tree);
        let group = self.enlarged.filter(|&group| tree.tiles.get(group).is_some());
        let mut panes = Panes { editor, states, out, enlarged: group };
        // The others are hidden for just this frame, so that the saved layout has them all.
        let is_other = |tile: &TileId| {
            group.is_some() && tree.tiles.get_pane(tile).is_some() && tree.tiles.parent_of(*tile) != group
        };
        let others: Vec<TileId> =
            tree.tiles.tile_ids().filter(is_other).filter_map(|pane| tree.tiles.parent_of(pane)).collect();
        others.iter().for_each(|&other| tree.set_visible(other, false));
        tree.ui(&mut panes, ui);
        others.iter().for_each(|&other| tree.set_visible(other, true));
        self.enlarged = panes.enlarged;
    }
}

struct Panes<'a> {
    editor: &'a Editor,
    states: &'a mut PanelStates,
    out: &'a mut Outbox,
    enlarged: Option<TileId>,
}

impl Behavior<Pane> for Panes<'_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        let Self { editor, states, out, .. } = self;
        ui.shrink_clip_rect(ui.max_rect());
        let margin = if *pane == Pane::Graph { 0 } else { 8 };
        egui::Frame::new().inner_margin(margin).show(ui, |ui| match pane {
            Pane::Graph => states.canvas.ui(ui, editor, out),
            Pane::Sweep => states.sweep.ui(ui, editor, out),
            Pane::Palette => panels::palette(ui, editor, out),
            Pane::Outline => panels::outline(ui, editor, out),
            Pane::World => panels::world(ui, editor, out),
            Pane::Observation => panels::observation(ui, editor, out),
            Pane::Health => panels::health(ui, editor, out),
            Pane::Inspector => panels::inspector(ui, editor, out),
            Pane::Breakpoints => panels::breakpoints(ui, editor, out),
            Pane::Timeline => states.timeline.ui(ui, editor, out),
            Pane::Changes => panels::changes(ui, editor, out),
            Pane::Script => states.script.ui(ui, editor, out),
            Pane::Steps => panels::steps(ui, editor, out),
            Pane::Blackboard => panels::blackboard(ui, editor, out),
            Pane::Problems => panels::problems(ui, editor, out),
            Pane::Log => panels::log(ui, editor, out),
        });
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        match (pane, self.editor.state.problems.len()) {
            (Pane::Problems, count @ 1..) => format!("Problems ({count})").into(),
            _ => pane.title().into(),
        }
    }

    fn top_bar_right_ui(
        &mut self,
        _: &Tiles<Pane>,
        ui: &mut Ui,
        group: TileId,
        _: &egui_tiles::Tabs,
        _: &mut f32,
    ) {
        let (icon, name) = match self.enlarged {
            Some(_) => (icons::ICON_CLOSE_FULLSCREEN, "Show all panels"),
            None => (icons::ICON_OPEN_IN_FULL, "Enlarge this panel"),
        };
        let button = egui::Button::new(icon.rich_text().size(12.0).weak()).frame_when_inactive(false);
        if ui.add(button).accessible_name(name).on_hover_text(name).clicked() {
            self.enlarged = self.enlarged.xor(Some(group));
        }
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..SimplificationOptions::default() }
    }

    fn tab_bar_height(&self, _: &egui::Style) -> f32 {
        26.0
    }

    fn gap_width(&self, _: &egui::Style) -> f32 {
        2.0
    }

    fn tab_title_spacing(&self, _: &Visuals) -> f32 {
        11.0
    }

    fn tab_bar_color(&self, visuals: &Visuals) -> Color32 {
        visuals.panel_fill.lerp_to_gamma(visuals.widgets.inactive.bg_fill, 0.45)
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_text_color(&self, visuals: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        if state.active { visuals.text_color() } else { visuals.weak_text_color() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layout_from_before_a_panel_existed_is_kept_and_gets_it() {
        let tabs_of = |dock: &Dock, pane| {
            dock.tree.tiles.find_pane(&pane).and_then(|tile| dock.tree.tiles.parent_of(tile))
        };
        let mut saved = Dock::default();
        let [world, health] =
            [Pane::World, Pane::Health].map(|pane| saved.tree.tiles.find_pane(&pane).unwrap());
        saved.tree.remove_recursively(health);
        saved.tree.move_tile_to_container(world, tabs_of(&saved, Pane::Graph).unwrap(), 0, false);

        let dock = saved.with_all_panels();
        let graph_tabs = tabs_of(&dock, Pane::Graph);
        assert_eq!([Pane::World, Pane::Health].map(|pane| tabs_of(&dock, pane)), [graph_tabs; 2]);
    }
}
