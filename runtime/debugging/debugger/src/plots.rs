//! Plots of numbers within observations and commands. There are too many of those to keep them all, so the
//! ticks are gone through again for the ones that are asked for.

use crate::overview::{Overview, Series};
use crate::source::{Heading, Ticks};

#[derive(Default)]
pub(crate) struct Plots {
    pub(crate) series: Vec<Series>,
    /// `None` until the first tick has been looked at.
    pub(crate) overview: Option<Overview>,
}

impl Plots {
    /// Adds a few more ticks, and returns whether there were any.
    pub(crate) fn extend(&mut self, ticks: &dyn Ticks) -> bool {
        if self.series.is_empty() {
            return false;
        }
        let (first, last) = ticks.range().into_inner();
        let overview = self.overview.get_or_insert_with(|| Overview::starting_at(first));
        let next = overview.ticks.end.max(first);
        if next > last {
            return false;
        }
        if next == ticks.current().decision().tick {
            overview.add_numbers(ticks.current(), &self.series);
        } else {
            let stretch =
                if next == first { first..first + 1 } else { ticks.stretch(next - 1, Heading::Forward) };
            ticks.scan(stretch.clone(), &mut |tick| overview.add_numbers(tick, &self.series));
            overview.ticks.end = overview.ticks.end.max(stretch.end);
        }
        true
    }
}
