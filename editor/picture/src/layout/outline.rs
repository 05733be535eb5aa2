//! The shape of a branch, coarse enough that branches are fitted together quickly.

use emath::{Rangef, Rect, Vec2};

/// The length of a slice.
pub(super) const STEP: f32 = 4.0;
/// The last slice stands for all that is deeper, which keeps the work linear in the number of nodes.
const MOST_SLICES: usize = 600;

/// For each slice along the direction of growth, from 0, what the branch covers across it.
#[derive(Clone, Default)]
pub(super) struct Outline {
    slices: Vec<Rangef>,
}

impl Outline {
    fn widen(&mut self, slice: usize, by: Rangef) {
        let slice = slice.min(MOST_SLICES - 1);
        if self.slices.len() <= slice {
            self.slices.resize(slice + 1, Rangef::NOTHING);
        }
        let old = self.slices[slice];
        self.slices[slice] = Rangef::new(old.min.min(by.min), old.max.max(by.max));
    }

    /// `along` is the index of the axis of growth.
    pub(super) fn cover(&mut self, rect: Rect, along: usize) {
        let slice = |at: f32| ((at / STEP) as usize).min(MOST_SLICES - 1);
        let across = Rangef::new(rect.min[1 - along], rect.max[1 - along]);
        (slice(rect.min[along])..=slice(rect.max[along])).rev().for_each(|slice| self.widen(slice, across));
    }

    /// Along the direction of growth, `offset` is a multiple of [`STEP`].
    pub(super) fn add(&mut self, other: &Self, offset: Vec2, along: usize) {
        let (first, shift) = ((offset[along] / STEP) as usize, offset[1 - along]);
        for (slice, range) in other.slices.iter().enumerate().rev() {
            self.widen(first + slice, Rangef::new(range.min + shift, range.max + shift));
        }
    }

    /// How far across `next` must move, once it is `ahead` along, to come after this.
    pub(super) fn clearance(&self, next: &Self, ahead: f32) -> f32 {
        let own = |slice: usize| self.slices.get((slice + (ahead / STEP) as usize).min(MOST_SLICES - 1));
        let overlaps =
            next.slices.iter().enumerate().filter_map(|(slice, range)| Some(own(slice)?.max - range.min));
        overlaps.fold(f32::NEG_INFINITY, f32::max)
    }
}
