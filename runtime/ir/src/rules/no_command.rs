//! Options without a command: those that have finished their work, and winners that are silent.

use arbitree_agent::NodeIndex;
use arbitree_core::{Kind, MOST_FINISHES, Setting, Silence, StateVariable};

use super::vocabulary::*;
use super::{Job, Subject, Writer};
use crate::form::Operator::Plus;
use crate::form::{
    Block, Expr, Helper, Literal, Stmt, all, any, assign, block, define, either, give, not, update, when,
};
use crate::interface::Interface;

/// Whether each tree may succeed without a command, and whether each arbitrator has such an option.
pub(super) fn can_finish(interface: &Interface) -> Vec<bool> {
    let program = interface.compiled().program();
    let mut can_finish = vec![false; program.nodes.len()];
    for (index, node) in program.nodes.iter().enumerate().rev().filter(|(index, _)| interface.live[*index]) {
        can_finish[index] = match node.kind {
            Kind::Arbitrator { .. } => program
                .children(index as NodeIndex)
                .any(|child| can_finish[child as usize] && !program.arbitrates(child)),
            Kind::Subtree => can_finish[index + 1],
            Kind::Repeat { times: Setting::Fixed(times) } => times >= 0.0,
            Kind::Behavior | Kind::UntilFailure | Kind::Failure | Kind::ForceFailure => false,
            _ => true,
        };
    }
    can_finish
}

impl Writer<'_> {
    /// An option that arbitrates has already decided anew, and does not finish itself.
    fn is_finishing_tree(&self, option: NodeIndex) -> bool {
        self.can_finish[option as usize] && !self.program.arbitrates(option)
    }

    /// Whether an arbitrator is an option, or the root of a subtree that is one.
    pub(super) fn stands_for_option(&self, arbitrator: NodeIndex) -> bool {
        let is_same = |&node: &NodeIndex| node == arbitrator || self.node(node).kind == Kind::Subtree;
        self.program.upwards(arbitrator).take_while(is_same).any(|node| self.node(node).option.is_some())
    }

    fn finishes(&mut self, it: &Subject) -> Option<Expr> {
        self.is_finishing_tree(it.index).then(|| self.field(it, StateVariable::Finishes, Literal::U32(0)))
    }

    /// Otherwise it is passed over.
    pub(super) fn has_turns_left(&mut self, it: &Subject) -> Expr {
        self.finishes(it).map_or(true.into(), |finishes| finishes.below(u32::from(MOST_FINISHES)))
    }

    pub(super) fn count_finish(&mut self, it: &Subject) -> Option<Stmt> {
        self.finishes(it).map(|finishes| update(finishes, Plus, 1))
    }

    /// Ends the tick for every option's count.
    pub(super) fn forget_finishes(&mut self) -> Block {
        let options =
            Vec::from_iter(self.interface.live_nodes().filter(|&it| self.node(it).option.is_some()));
        let reset = |option| self.finishes(&self.subject(option)).map(|finishes| assign(finishes, 0));
        options.into_iter().filter_map(reset).collect()
    }

    /// How often an arbitrator may have to go through its options in one decision. Proofs follow every pass.
    pub(super) fn most_passes(&self, arbitrator: NodeIndex) -> u32 {
        let finishing =
            Vec::from_iter(self.program.children(arbitrator).filter(|&it| self.is_finishing_tree(it)));
        let is_cost = self.node(arbitrator).kind.ranking().is_some();
        let at_once = finishing.iter().filter(|&&option| !is_cost && !self.takes_time(option)).count();
        // Of the others, only the one in control can finish.
        1 + u32::from(at_once < finishing.len()) + at_once as u32 * u32::from(MOST_FINISHES)
    }

    /// Whether a node of a tree runs or fails in the tick in which it starts.
    fn takes_time(&self, node: NodeIndex) -> bool {
        self.is_live(node)
            && match self.node(node).kind {
                Kind::Wait { seconds } | Kind::Delay { seconds } => matches!(seconds, Setting::Fixed(1e-6..)),
                Kind::Sequence | Kind::ReactiveSequence | Kind::Subtree => {
                    self.program.children(node).any(|child| self.takes_time(child))
                }
                _ => false,
            }
    }

    /// Whether `option` is a rival that a `cost` arbitrator is trying, and not its option in control.
    fn is_only_tried(&mut self, arbitrator: NodeIndex, option: Expr) -> Expr {
        if self.node(arbitrator).kind.ranking().is_none() {
            return false.into();
        }
        self.holder(&self.subject(arbitrator)).differs_from(option)
    }

    /// Settles the writes of [`OPTION`] if its [`OUTCOME`] is that it has finished.
    pub(super) fn finish(&mut self, it: &Subject) -> Option<Stmt> {
        if !self.can_finish[it.index as usize] {
            return None;
        }
        let above =
            Vec::from_iter(self.program.upwards(it.index).filter(|&node| self.node(node).option.is_some()));
        let is_within_rival = any(above
            .into_iter()
            .map(|node| self.is_only_tried(self.node(node).parent, self.subject(node).name)));
        let settle = block![
            either(is_within_rival, self.layer(Helper::Commit), self.layer(Helper::Keep)),
            self.run(Job::OptionFinish, it, [OPTION]),
            give(FINISHED),
        ];
        Some(when(
            OUTCOME.equals(FINISHED),
            either(self.is_only_tried(it.index, OPTION), assign(OUTCOME, EMPTY), settle),
        ))
    }

    /// The table of the last resorts that may stand in for a silent winner, if there are any.
    pub(super) fn stand_ins(&mut self, arbitrator: NodeIndex) -> Option<Expr> {
        let options = self.live_children(arbitrator);
        let may_be_silent = options.iter().any(|&option| self.node(option).kind != Kind::Behavior);
        let last_resorts = Vec::from_iter(options.into_iter().filter(|&it| self.is_last_resort(it)));
        (may_be_silent
            && !last_resorts.is_empty()
            && self.program.silence_under(arbitrator) == Silence::Unsafe)
            .then(|| self.table("last_resorts", arbitrator, &last_resorts))
    }

    /// A last resort that stood in has kept control beside the winner, and loses it unless it is committed.
    pub(super) fn review_stand_in(&mut self, it: &Subject) -> Option<Stmt> {
        let table = self.stand_ins(it.index)?;
        let gives_up = all([
            OPTION.differs_from(INCUMBENT),
            self.call(Job::OptionHasControl, it, [OPTION]),
            not(self.call(Job::OptionIsCommitted, it, [OPTION])),
        ]);
        Some(Stmt::ForEach(OPTION, table, block![when(gives_up, self.run(Job::OptionRelease, it, [OPTION]))]))
    }

    pub(super) fn write_stand_in(&mut self, it: &Subject) -> Block {
        let ask = block![
            define(OUTCOME, self.call(Job::Ask, it, [OPTION])),
            when(OUTCOME.equals(PASSED), self.layer(Helper::Commit)),
            when(mark().above(MARK), Stmt::Continue),
        ];
        let is_ready = any([
            self.call(Job::OptionHasControl, it, [OPTION]),
            self.call(Job::OptionIsApplicable, it, [OPTION]),
        ]);
        let turn = block![
            when(all([mark().equals(MARK), is_ready]), ask),
            self.run(Job::OptionRelease, it, [OPTION])
        ];
        let each = block![when(OPTION.differs_from(WINNER), turn)];
        block![define(MARK, mark()), self.stand_ins(it.index).map(|table| Stmt::ForEach(OPTION, table, each))]
    }
}
