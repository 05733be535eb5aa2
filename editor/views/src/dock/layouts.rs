//! Where the panels are in each layout, until the user moves them.

use arbitree_model::requests::GROUPS;
use arbitree_model::requests::Pane::{self, *};
use eframe::egui::Id;
use egui_tiles::LinearDir::{Horizontal, Vertical};
use egui_tiles::{Linear, LinearDir, Tile, TileId, Tiles, Tree};

fn tabs(tiles: &mut Tiles<Pane>, panes: &[Pane]) -> TileId {
    let panes = panes.iter().map(|&pane| tiles.insert_pane(pane)).collect();
    tiles.insert_tab_tile(panes)
}

fn split(tiles: &mut Tiles<Pane>, direction: LinearDir, parts: [TileId; 2], first_share: f32) -> TileId {
    tiles.insert_container(Linear::new_binary(direction, parts, first_share))
}

pub(super) fn debugging() -> Tree<Pane> {
    let mut tiles = Tiles::default();
    let [left, graph, world, inspector, time, others] = GROUPS.map(|panes| tabs(&mut tiles, panes));
    let top = split(&mut tiles, Horizontal, [left, graph], 0.16);
    let bottom = split(&mut tiles, Horizontal, [time, others], 0.53);
    let main = split(&mut tiles, Vertical, [top, bottom], 0.72);
    let right = split(&mut tiles, Vertical, [world, inspector], 0.42);
    let root = split(&mut tiles, Horizontal, [main, right], 0.775);
    Tree::new(Id::unique("dock"), root, tiles)
}

pub(super) fn editing() -> Tree<Pane> {
    let mut tiles = Tiles::default();
    let groups: [&[Pane]; 4] = [
        &[Palette, Outline],
        &[Graph, Chart, Project, Script, Timeline, Sweep, World],
        &[Inspector, Breakpoints],
        &[Problems, Blackboard],
    ];
    let [left, graph, inspector, problems] = groups.map(|panes| tabs(&mut tiles, panes));
    let main = split(&mut tiles, Horizontal, [left, graph], 0.16);
    let right = split(&mut tiles, Vertical, [inspector, problems], 0.8);
    let root = split(&mut tiles, Horizontal, [main, right], 0.775);
    let mut tree = Tree::new(Id::unique("editing"), root, tiles);
    complete(&mut tree);
    tree
}

pub(super) fn scripting() -> Tree<Pane> {
    let mut tiles = Tiles::default();
    let groups: [&[Pane]; 4] = [
        &[Graph, Chart, Project, World, Timeline, Changes, Sweep, Palette, Outline],
        &[Inspector, Observation, Breakpoints],
        &[Problems, Steps, Blackboard, Log, Health],
        &[Script],
    ];
    let [graph, inspector, others, script] = groups.map(|panes| tabs(&mut tiles, panes));
    let bottom = split(&mut tiles, Horizontal, [inspector, others], 0.48);
    let left = split(&mut tiles, Vertical, [graph, bottom], 0.55);
    let root = split(&mut tiles, Horizontal, [left, script], 0.52);
    Tree::new(Id::unique("scripting"), root, tiles)
}

/// Adds each panel that is missing as a tab beside one of its usual neighbours. `None` if there are no tabs.
pub(super) fn complete(tree: &mut Tree<Pane>) -> Option<()> {
    let tiles = &mut tree.tiles;
    for group in GROUPS {
        for pane in group {
            if tiles.find_pane(pane).is_some() {
                continue;
            }
            let neighbour =
                group.iter().copied().chain(Pane::all()).find_map(|other| tiles.find_pane(&other));
            let tabs = tiles.parent_of(neighbour?)?;
            let added = tiles.insert_pane(*pane);
            if let Some(Tile::Container(tabs)) = tiles.get_mut(tabs) {
                tabs.add_child(added);
            }
        }
    }
    Some(())
}
