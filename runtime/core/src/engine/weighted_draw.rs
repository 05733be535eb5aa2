//! Drawing a `random` arbitrator's candidates one by one, each in logarithmic time and without a heap.
//!
//! The options form a binary search tree: the option in the middle of a range of nodes is that range's
//! root, and its state holds the summed weight of the range's candidates.

use core::ops::Range;

use super::Engine;
use crate::leaves::{Call, Leaves};
use crate::program::{NodeIndex, Setting};
use crate::random;
use crate::trace::Tracer;

pub(super) struct WeightedDraw {
    arbitrator: NodeIndex,
    draws: u32,
    /// If a weight is on the blackboard, the round in which the sums were made.
    summed_in: Option<u64>,
    /// No option before this one is still a candidate.
    first_candidate: NodeIndex,
}

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    /// The options that take part must be marked as candidates.
    pub(super) fn start_draw(&mut self, arbitrator: NodeIndex) -> WeightedDraw {
        self.sum_weights(arbitrator, arbitrator + 1..self.node(arbitrator).end);
        let reads_board = self.program.children(arbitrator).any(|option| {
            self.node(option).option.is_some_and(|settings| matches!(settings.weight, Setting::Board(_)))
        });
        let summed_in = reads_board.then_some(self.round);
        WeightedDraw { arbitrator, draws: 0, summed_in, first_candidate: arbitrator + 1 }
    }

    /// Takes one of the candidates left. Those without weight come last, in their order.
    pub(super) fn draw_next(&mut self, draw: &mut WeightedDraw) -> Option<NodeIndex> {
        let (arbitrator, node) = (draw.arbitrator, self.node(draw.arbitrator));
        let options = arbitrator + 1..node.end;
        // What `halt` and `lose_control` write outlasts a rejection, and may be a weight.
        if draw.summed_in.is_some_and(|round| round != self.round) {
            self.sum_weights(arbitrator, options.clone());
            draw.summed_in = Some(self.round);
        }
        let total = self.sum_of(arbitrator, options.clone());
        draw.draws += 1;
        if total > 0.0 {
            let point = total * random::draw(self.moment, node.stream, Call::Rule, draw.draws - 1);
            return self.take_at(arbitrator, options, point);
        }
        while draw.first_candidate < node.end {
            let option = draw.first_candidate;
            draw.first_candidate = self.node(option).end;
            if core::mem::take(&mut self.state(option).candidate) {
                return Some(option);
            }
        }
        None
    }

    /// The option that holds the middle node of `options`.
    fn middle(&self, arbitrator: NodeIndex, options: &Range<NodeIndex>) -> Option<NodeIndex> {
        let mut node = (!options.is_empty()).then(|| options.start.midpoint(options.end))?;
        while self.node(node).parent != arbitrator {
            node = self.node(node).parent;
        }
        Some(node)
    }

    fn sum_of(&mut self, arbitrator: NodeIndex, options: Range<NodeIndex>) -> f64 {
        self.middle(arbitrator, &options).map_or(0.0, |middle| f64::from_bits(self.state(middle).weight_sum))
    }

    fn sum_weights(&mut self, arbitrator: NodeIndex, options: Range<NodeIndex>) -> f64 {
        let Some(middle) = self.middle(arbitrator, &options) else { return 0.0 };
        let sum = self.sum_weights(arbitrator, options.start..middle)
            + self.weight(middle)
            + self.sum_weights(arbitrator, self.node(middle).end..options.end);
        self.state(middle).weight_sum = sum.to_bits();
        sum
    }

    /// Takes the candidate at `point`, with the weights laid end to end. Past the end, it takes the last.
    fn take_at(&mut self, arbitrator: NodeIndex, options: Range<NodeIndex>, point: f64) -> Option<NodeIndex> {
        let middle = self.middle(arbitrator, &options)?;
        let (earlier, later) = (options.start..middle, self.node(middle).end..options.end);
        let (before, after) =
            (self.sum_of(arbitrator, earlier.clone()), self.sum_of(arbitrator, later.clone()));
        let mut own = self.weight(middle);
        let taken = if before > 0.0 && (point < before || own + after == 0.0) {
            self.take_at(arbitrator, earlier.clone(), point)
        } else if own > 0.0 && (point - before < own || after == 0.0) {
            (self.state(middle).candidate, own) = (false, 0.0);
            Some(middle)
        } else {
            self.take_at(arbitrator, later.clone(), point - before - own)
        };
        let sum = self.sum_of(arbitrator, earlier) + own + self.sum_of(arbitrator, later);
        self.state(middle).weight_sum = sum.to_bits();
        taken
    }

    fn weight(&mut self, option: NodeIndex) -> f64 {
        match self.node(option).option {
            Some(settings) if self.state(option).candidate => {
                self.number(option, settings.weight).unwrap_or(0.0).max(0.0)
            }
            _ => 0.0,
        }
    }
}
