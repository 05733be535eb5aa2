//! The panels, and how they are docked.

mod folding;
mod layouts;

use arbitree_model::Editor;
use arbitree_model::requests::{Layout, Pane};
use eframe::egui::{self, Color32, Stroke, Ui, Visuals, WidgetText};
use egui_tiles::{Behavior, SimplificationOptions, TabState, Tile, TileId, Tiles, Tree, UiResponse};
use folding::Folds;
use serde::{Deserialize, Serialize};

use super::canvas::{Canvas, ChartView};
use super::outbox::Outbox;
use super::{icons, panels};

/// What panels keep from frame to frame, such as a camera or a filter.
#[derive(Default)]
pub(crate) struct PanelStates {
    pub(crate) canvas: Canvas,
    pub(crate) chart: ChartView,
    pub(crate) timeline: panels::Timeline,
    pub(crate) script: panels::ScriptView,
    pub(crate) sweep: panels::SweepView,
}

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Dock {
    /// The layout for debugging.
    tree: Tree<Pane>,
    editing: Tree<Pane>,
    scripting: Tree<Pane>,
    layout: Layout,
    /// The layout that was in use before the one for scripting.
    #[serde(skip)]
    before_scripting: Layout,
    /// The group of tabs that fills the window, if one does.
    #[serde(skip)]
    enlarged: Option<TileId>,
    /// The panels that the user has asked for, or that have had something to show. They keep their room.
    #[serde(skip)]
    wanted: Vec<Pane>,
    /// The user has asked for the palette or the outline, so they stay during a run.
    #[serde(skip)]
    keeps_palette: bool,
}

impl Default for Dock {
    fn default() -> Self {
        Self {
            tree: layouts::debugging(),
            editing: layouts::editing(),
            scripting: layouts::scripting(),
            layout: Layout::default(),
            before_scripting: Layout::default(),
            enlarged: None,
            wanted: Vec::new(),
            keeps_palette: false,
        }
    }
}

impl Dock {
    /// Adds the panels that saved layouts lack.
    pub(crate) fn with_all_panels(mut self) -> Self {
        let are_whole = [&mut self.tree, &mut self.editing, &mut self.scripting]
            .into_iter()
            .all(|tree| layouts::complete(tree).is_some());
        if are_whole { self } else { Self::default() }
    }

    pub(crate) fn use_layout(&mut self, layout: Layout) {
        if self.layout != Layout::Scripting {
            self.before_scripting = self.layout;
        }
        (self.layout, self.enlarged) = (layout, None);
    }

    pub(crate) fn toggle_wide_script(&mut self) {
        self.use_layout(if self.layout == Layout::Scripting {
            self.before_scripting
        } else {
            Layout::Scripting
        });
    }

    pub(crate) fn is_for_scripting(&self) -> bool {
        self.layout == Layout::Scripting
    }

    pub(crate) fn fold_idle_panels(&mut self) {
        self.wanted.clear();
        self.keeps_palette = false;
    }

    /// The tabs that give their room away during a run: the palette's, if only the outline is with it.
    fn tabs_given_away(&self, editor: &Editor) -> Option<TileId> {
        let (state, tiles) = (&editor.state, &self.tree.tiles);
        let is_debugging =
            self.layout == Layout::Debugging && (state.last > state.first || state.connection.is_some());
        let tabs = tiles
            .parent_of(tiles.find_pane(&Pane::Palette).filter(|_| is_debugging && !self.keeps_palette)?)?;
        let are_own = tiles
            .get_container(tabs)?
            .children()
            .all(|tile| matches!(tiles.get_pane(tile), Some(Pane::Palette | Pane::Outline)));
        (are_own && self.enlarged != Some(tabs)).then_some(tabs)
    }

    pub(crate) fn is_palette_away(&self, editor: &Editor) -> bool {
        self.tabs_given_away(editor).is_some()
    }

    fn in_use(&mut self) -> (&mut Tree<Pane>, &mut Vec<Pane>, &mut Option<TileId>) {
        let tree = match self.layout {
            Layout::Editing => &mut self.editing,
            Layout::Debugging => &mut self.tree,
            Layout::Scripting => &mut self.scripting,
        };
        (tree, &mut self.wanted, &mut self.enlarged)
    }

    pub(crate) fn show(&mut self, pane: Pane) {
        self.keeps_palette |= matches!(pane, Pane::Palette | Pane::Outline);
        let (tree, wanted, enlarged) = self.in_use();
        if !wanted.contains(&pane) {
            wanted.push(pane);
        }
        let group = tree.tiles.find_pane(&pane).and_then(|tile| tree.tiles.parent_of(tile));
        enlarged.take_if(|enlarged| Some(*enlarged) != group);
        tree.make_active(|_, tile| matches!(tile, Tile::Pane(found) if *found == pane));
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, editor: &Editor, states: &mut PanelStates, out: &mut Outbox) {
        // Somebody who reads the outline is using those tabs.
        let outline = self.tree.tiles.find_pane(&Pane::Outline);
        self.keeps_palette |= outline.is_some_and(|tile| self.tree.active_tiles().contains(&tile));
        let given_away = self.tabs_given_away(editor);
        let (tree, wanted, enlarged) = self.in_use();
        let group = enlarged.filter(|&group| tree.tiles.get(group).is_some());
        *wanted =
            Pane::all().filter(|pane| wanted.contains(pane) || pane.idle_height(editor).is_none()).collect();
        let idle_height =
            |pane: Pane| pane.idle_height(editor).filter(|_| group.is_none() && !wanted.contains(&pane));
        for (tab, pane) in
            Vec::from_iter(Pane::all().filter_map(|pane| Some((tree.tiles.find_pane(&pane)?, pane))))
        {
            tree.set_visible(tab, pane.is_offered(editor));
        }
        let folds = Folds::make(&mut tree.tiles, ui.available_height(), &idle_height);
        let mut panes = Panes { editor, states, out, enlarged: group, wanted };
        // The others are hidden for just this frame, so that the saved layout has them all.
        let is_other = |tile: &TileId| {
            group.is_some() && tree.tiles.get_pane(tile).is_some() && tree.tiles.parent_of(*tile) != group
        };
        let others: Vec<TileId> = tree
            .tiles
            .tile_ids()
            .filter(is_other)
            .filter_map(|pane| tree.tiles.parent_of(pane))
            .chain(given_away)
            .collect();
        others.iter().for_each(|&other| tree.set_visible(other, false));
        tree.ui(&mut panes, ui);
        others.iter().for_each(|&other| tree.set_visible(other, true));
        *enlarged = panes.enlarged;
        wanted.extend(folds.undo(&mut tree.tiles));
    }
}

struct Panes<'a> {
    editor: &'a Editor,
    states: &'a mut PanelStates,
    out: &'a mut Outbox,
    enlarged: Option<TileId>,
    wanted: &'a mut Vec<Pane>,
}

impl Behavior<Pane> for Panes<'_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        let Self { editor, states, out, .. } = self;
        if ui.available_height() < 8.0 {
            return UiResponse::None;
        }
        ui.shrink_clip_rect(ui.max_rect());
        let margin = if matches!(pane, Pane::Graph | Pane::Chart) { 0 } else { 8 };
        egui::Frame::new().inner_margin(margin).show(ui, |ui| match pane {
            Pane::Graph => states.canvas.ui(ui, editor, out),
            Pane::Chart => states.chart.ui(ui, editor, out),
            Pane::Sweep => states.sweep.ui(ui, editor, out),
            Pane::Palette => panels::palette(ui, editor, out),
            Pane::Project => panels::project(ui, editor, out),
            Pane::Outline => panels::outline(ui, editor, out),
            Pane::World => panels::world(ui, editor, out),
            Pane::Observation => panels::observation(ui, editor, out),
            Pane::Health => panels::health(ui, editor, out),
            Pane::Inspector => panels::inspector(ui, editor, out),
            Pane::Breakpoints => panels::breakpoints(ui, editor, out),
            Pane::Timeline => states.timeline.ui(ui, editor, out),
            Pane::Differences => panels::differences(ui, editor, out),
            Pane::Changes => panels::changes(ui, editor, out),
            Pane::Script => states.script.ui(ui, editor, out),
            Pane::Steps => panels::steps(ui, editor, out),
            Pane::Blackboard => panels::blackboard(ui, editor, out),
            Pane::Problems => panels::problems(ui, editor, out),
            Pane::Tests => panels::tests(ui, editor, out),
            Pane::Proofs => panels::proofs(ui, editor, out),
            Pane::Profile => panels::profile(ui, editor, out),
            Pane::Log => panels::log(ui, editor, out),
            Pane::Transitions => panels::transitions(ui, editor, out),
            Pane::Statistics => panels::statistics(ui, editor, out),
        });
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        match (pane, self.editor.state.problems.len(), self.editor.tests.failures()) {
            (Pane::Problems, count @ 1.., _) => format!("Problems ({count})").into(),
            (Pane::Tests, _, count @ 1..) => format!("Tests ({count} failed)").into(),
            (Pane::Proofs, ..) => {
                match self.editor.proofs.proofs.iter().filter(|proof| proof.counterexample.is_some()).count()
                {
                    0 => pane.title().into(),
                    count => format!("Proofs ({count} broken)").into(),
                }
            }
            _ => pane.title().into(),
        }
    }

    /// A tab that has been split is named after its panels.
    fn tab_title_for_tile(&mut self, tiles: &Tiles<Pane>, tile: TileId) -> WidgetText {
        match folding::shown_panes(tiles, tile)[..] {
            [only] => self.tab_title_for_pane(&only),
            ref several => Vec::from_iter(several.iter().map(|pane| pane.title())).join(" + ").into(),
        }
    }

    fn on_tab_button(
        &mut self,
        tiles: &mut Tiles<Pane>,
        tile: TileId,
        button: egui::Response,
    ) -> egui::Response {
        self.wanted
            .extend(tiles.get_pane(&tile).filter(|pane| button.clicked() && !self.wanted.contains(pane)));
        button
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
        folding::TAB_BAR_HEIGHT
    }

    fn gap_width(&self, _: &egui::Style) -> f32 {
        2.0
    }

    fn tab_title_spacing(&self, _: &Visuals) -> f32 {
        8.0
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
