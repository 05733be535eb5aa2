//! Panels with nothing to show shrink to their tabs, and give their room to those above or below.

use arbitree_model::requests::Pane;
use egui_tiles::{Container, LinearDir, Shares, Tile, TileId, Tiles};

pub(super) const TAB_BAR_HEIGHT: f32 = 26.0;

/// The panels within a tile that are not behind another tab.
pub(super) fn shown_panes(tiles: &Tiles<Pane>, tile: TileId) -> Vec<Pane> {
    match tiles.get(tile) {
        Some(Tile::Pane(pane)) => vec![*pane],
        Some(Tile::Container(Container::Tabs(tabs))) => {
            tabs.active.map_or(Vec::new(), |tab| shown_panes(tiles, tab))
        }
        Some(Tile::Container(all)) => all.children().flat_map(|&child| shown_panes(tiles, child)).collect(),
        None => Vec::new(),
    }
}

fn shares_mut(tiles: &mut Tiles<Pane>, column: TileId) -> Option<&mut Shares> {
    match tiles.get_mut(column)? {
        Tile::Container(Container::Linear(linear)) => Some(&mut linear.shares),
        _ => None,
    }
}

struct Fold {
    column: TileId,
    child: TileId,
    usual_share: f32,
    folded_share: f32,
}

/// They last for one frame, so that the saved layout has the usual sizes.
pub(super) struct Folds(Vec<Fold>);

impl Folds {
    /// `height` is that of the whole dock.
    pub(super) fn make(
        tiles: &mut Tiles<Pane>,
        height: f32,
        idle_height: &dyn Fn(Pane) -> Option<f32>,
    ) -> Self {
        let folded_height = |tile: TileId| {
            shown_panes(tiles, tile)
                .into_iter()
                .try_fold(0.0, |most: f32, pane| Some(most.max(TAB_BAR_HEIGHT + idle_height(pane)?)))
        };
        let mut folds = Vec::new();
        for (&column, tile) in tiles.iter() {
            let Tile::Container(Container::Linear(linear)) = tile else { continue };
            let idle = Vec::from_iter(
                linear.children.iter().filter_map(|&child| Some((child, folded_height(child)?))),
            );
            let room = tiles.rect(column).map_or(height, |rect| rect.height())
                - idle.iter().map(|(_, height)| height).sum::<f32>();
            let busy: f32 = linear
                .children
                .iter()
                .filter(|&&child| folded_height(child).is_none())
                .map(|&child| linear.shares[child])
                .sum();
            if linear.dir == LinearDir::Vertical && busy > 0.0 && room > 0.0 {
                folds.extend(idle.into_iter().map(|(child, height)| Fold {
                    column,
                    child,
                    usual_share: linear.shares[child],
                    folded_share: busy * height / room,
                }));
            }
        }
        for fold in &folds {
            shares_mut(tiles, fold.column)
                .into_iter()
                .for_each(|shares| shares[fold.child] = fold.folded_share);
        }
        Self(folds)
    }

    /// Returns the panels that the user has pulled open meanwhile.
    pub(super) fn undo(self, tiles: &mut Tiles<Pane>) -> Vec<Pane> {
        let mut opened = Vec::new();
        for fold in self.0 {
            let Some(shares) = shares_mut(tiles, fold.column) else { continue };
            if shares[fold.child] > fold.folded_share {
                opened.extend(shown_panes(tiles, fold.child));
            } else {
                shares[fold.child] = fold.usual_share;
            }
        }
        opened
    }
}
