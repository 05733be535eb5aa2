//! Drawing a `random` arbitrator's candidates one by one, each in logarithmic time.
//!
//! The options form a binary search tree: the option in the middle of a range of nodes is that range's
//! root, and holds the summed weight of the range's candidates.

use core::ops::Range;

use super::Engine;
use super::arbitration::Decision;
use crate::leaves::{Call, Leaves};
use crate::program::{NodeIndex, Setting};
use crate::random;
use crate::trace::Tracer;

/// What a draw notes of one option.
#[derive(Clone, Copy, Default)]
pub(crate) struct Weight {
    /// It is yet to be asked.
    is_candidate: bool,
    sum: f64,
}

pub(super) struct WeightedDraw {
    arbitrator: NodeIndex,
    /// Where its weights start, behind those of the draws above it. There is one for each node below the arbitrator.
    first_weight: usize,
    draws: u32,
    /// If a weight is on the blackboard, the round in which the sums were made.
    summed_in: Option<u64>,
    /// No option before this one is still a candidate.
    first_candidate: NodeIndex,
}

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    pub(super) fn start_draw(&mut self, decision: &Decision) -> WeightedDraw {
        let (arbitrator, end) = (decision.arbitrator, self.node(decision.arbitrator).end);
        let weights = &mut self.leaves.effects().weights;
        let first_weight = weights.len();
        weights.resize(first_weight + (end - arbitrator - 1) as usize, Weight::default());
        let mut draw = WeightedDraw {
            arbitrator,
            first_weight,
            draws: 0,
            summed_in: None,
            first_candidate: arbitrator + 1,
        };
        for option in self.program.children(arbitrator) {
            self.noted(&draw, option).is_candidate = self.is_candidate(decision, option);
        }
        self.sum_weights(&draw, arbitrator + 1..end);
        let reads_board = self.program.children(arbitrator).any(|option| {
            self.node(option).option.is_some_and(|settings| matches!(settings.weight, Setting::Board(_)))
        });
        draw.summed_in = reads_board.then_some(self.round);
        draw
    }

    pub(super) fn end_draw(&mut self, draw: WeightedDraw) {
        self.leaves.effects().weights.truncate(draw.first_weight);
    }

    fn noted(&mut self, draw: &WeightedDraw, option: NodeIndex) -> &mut Weight {
        &mut self.leaves.effects().weights[draw.first_weight + (option - draw.arbitrator - 1) as usize]
    }

    /// Takes one of the candidates left. Those without weight come last, in their order.
    pub(super) fn draw_next(&mut self, draw: &mut WeightedDraw) -> Option<NodeIndex> {
        let (arbitrator, node) = (draw.arbitrator, self.node(draw.arbitrator));
        let options = arbitrator + 1..node.end;
        // What `halt` and `lose_control` write outlasts a rejection, and may be a weight.
        if draw.summed_in.is_some_and(|round| round != self.round) {
            self.sum_weights(draw, options.clone());
            draw.summed_in = Some(self.round);
        }
        let total = self.sum_of(draw, options.clone());
        draw.draws += 1;
        if total > 0.0 {
            let point = total * random::draw(self.moment, node.stream, Call::Rule, draw.draws - 1);
            return self.take_at(draw, options, point);
        }
        while draw.first_candidate < node.end {
            let option = draw.first_candidate;
            draw.first_candidate = self.node(option).end;
            if core::mem::take(&mut self.noted(draw, option).is_candidate) {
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

    fn sum_of(&mut self, draw: &WeightedDraw, options: Range<NodeIndex>) -> f64 {
        self.middle(draw.arbitrator, &options).map_or(0.0, |middle| self.noted(draw, middle).sum)
    }

    fn sum_weights(&mut self, draw: &WeightedDraw, options: Range<NodeIndex>) -> f64 {
        let Some(middle) = self.middle(draw.arbitrator, &options) else { return 0.0 };
        let sum = self.sum_weights(draw, options.start..middle)
            + self.weight(draw, middle)
            + self.sum_weights(draw, self.node(middle).end..options.end);
        self.noted(draw, middle).sum = sum;
        sum
    }

    /// Takes the candidate at `point`, with the weights laid end to end. Past the end, it takes the last.
    fn take_at(&mut self, draw: &WeightedDraw, options: Range<NodeIndex>, point: f64) -> Option<NodeIndex> {
        let middle = self.middle(draw.arbitrator, &options)?;
        let (earlier, later) = (options.start..middle, self.node(middle).end..options.end);
        let (before, after) = (self.sum_of(draw, earlier.clone()), self.sum_of(draw, later.clone()));
        let mut own = self.weight(draw, middle);
        let taken = if before > 0.0 && (point < before || own + after == 0.0) {
            self.take_at(draw, earlier.clone(), point)
        } else if own > 0.0 && (point - before < own || after == 0.0) {
            (self.noted(draw, middle).is_candidate, own) = (false, 0.0);
            Some(middle)
        } else {
            self.take_at(draw, later.clone(), point - before - own)
        };
        let sum = self.sum_of(draw, earlier) + own + self.sum_of(draw, later);
        self.noted(draw, middle).sum = sum;
        taken
    }

    fn weight(&mut self, draw: &WeightedDraw, option: NodeIndex) -> f64 {
        match self.node(option).option {
            Some(settings) if self.noted(draw, option).is_candidate => {
                self.number(option, settings.weight).unwrap_or(0.0).max(0.0)
            }
            _ => 0.0,
        }
    }
}
