//! Gaining control, losing it, and being halted.

use arbitree_agent::{Call, NodeIndex};
use arbitree_core::{Kind, StateVariable};

use super::vocabulary::*;
use super::{Job, Subject, Writer};
use crate::form::Operator::Plus;
use crate::form::{
    Block, Expr, Helper, Literal, Stmt, all, assign, block, define, either, give, not, update, when,
};

/// Up to this many children are halted without a loop.
const MOST_UNROLLED: usize = 3;

impl Writer<'_> {
    pub(super) fn has_control(&mut self, it: &Subject) -> Expr {
        self.field(it, StateVariable::Control, Literal::Bool(false))
    }

    /// The option that has control under an arbitrator.
    pub(super) fn holder(&mut self, it: &Subject) -> Expr {
        self.field(it, StateVariable::Holder, Literal::NoNode)
    }

    /// The tick in which a leaf started. One that is stopped in the same tick sends nothing.
    fn started(&mut self, it: &Subject) -> Expr {
        self.field(it, StateVariable::Started, Literal::U64(0))
    }

    pub(super) fn note_start(&mut self, it: &Subject) -> Option<Stmt> {
        self.has(it, Call::Halt).then(|| when(not(self.running(it)), assign(self.started(it), TICK)))
    }

    /// Gives a node control, unless it has it. It is out if `gain_control` fails.
    pub(super) fn gain(&mut self, it: &Subject) -> Stmt {
        let mut gain = block![assign(self.has_control(it), true), trace(&it.name, "Gained")];
        if self.has(it, Call::LoseControl) {
            gain.push(assign(self.started(it), TICK));
        }
        if self.has(it, Call::GainControl) {
            let (called, result) = self.act(it, Call::GainControl);
            gain.extend(block![called, when(not(Helper::FinishCall.of([result])), give(REJECTED))]);
        }
        when(not(self.has_control(it)), gain)
    }

    pub(super) fn write_release(&mut self, it: &Subject) -> Block {
        let below = match self.node(it.index).kind {
            _ if !self.is_live(it.index) => None,
            Kind::Behavior => self.has(it, Call::LoseControl).then(|| self.run(Job::Stop, it, [])),
            Kind::Arbitrator { .. } if self.live_children(it.index).is_empty() => None,
            Kind::Arbitrator { .. } => {
                let holder = self.holder(it);
                let stand_ins = self.stand_ins(it.index).map(|table| {
                    Stmt::ForEach(OPTION, table, block![self.run(Job::OptionRelease, it, [OPTION])])
                });
                Some(when(
                    holder.clone().differs_from(NO_NODE),
                    block![
                        self.run(Job::OptionRelease, it, [holder.clone()]),
                        stand_ins,
                        assign(holder, NO_NODE)
                    ],
                ))
            }
            Kind::Subtree if self.program.arbitrates(it.index) => {
                Some(self.run(Job::Release, &self.first_child(it), []))
            }
            _ => self.halt(it),
        };
        let control = self.has_control(it);
        block![when(control.clone(), block![assign(control, false), trace(&it.name, "Lost"), below])]
    }

    pub(super) fn halt(&mut self, it: &Subject) -> Option<Stmt> {
        self.can_run[it.index as usize].then(|| self.run(Job::Halt, it, []))
    }

    pub(super) fn write_halt(&mut self, it: &Subject) -> Block {
        let (running, stop) =
            (self.running(it), self.has(it, Call::Halt).then(|| self.run(Job::Stop, it, [])));
        block![when(
            running.clone(),
            block![assign(running, false), trace(&it.name, "Halted"), self.run(Job::End, it, []), stop]
        )]
    }

    /// Halts the children that are running, but for `spared`.
    pub(super) fn halt_children(&mut self, node: NodeIndex, spared: Option<Expr>) -> Block {
        let is_other =
            |child: &Expr| spared.clone().map_or(true.into(), |spared| spared.differs_from(child.clone()));
        let children = Vec::from_iter(self.program.children(node));
        if children.iter().filter(|&&child| self.can_run[child as usize]).count() > MOST_UNROLLED {
            let halt = when(is_other(&OTHER), self.run(Job::ChildHalt, &self.subject(node), [OTHER]));
            return block![Stmt::ForEach(OTHER, self.table("children", node, &children), block![halt])];
        }
        let halt = |child| {
            let child = self.subject(child);
            self.halt(&child).map(|halt| when(is_other(&child.name), halt))
        };
        children.into_iter().filter_map(halt).collect()
    }

    pub(super) fn write_end(&mut self, it: &Subject) -> Block {
        match self.node(it.index).kind {
            Kind::Arbitrator { .. } | Kind::Behavior => block![self.run(Job::Release, it, [])],
            Kind::StateMachine { .. } => self.halt_state(it),
            _ => block![
                self.halt_children(it.index, None),
                self.reset_at_end.remove(&it.index).unwrap_or_default()
            ],
        }
    }

    /// Its writes are never undone, and its commands go first if the verifiers above it pass them.
    pub(super) fn write_stop(&mut self, it: &Subject) -> Block {
        let call = if self.node(it.index).kind == Kind::Behavior { Call::LoseControl } else { Call::Halt };
        let (called, result) = self.act(it, call);
        let nodes = if self.is_action(it.index) { self.actions.clone() } else { vec![it.index] };
        let verify = nodes.into_iter().any(|node| self.has_verifiers_above(node)).then(|| {
            let drop_one = Helper::DropBetween.run([POSITION, POSITION.plus(1)]);
            let judge = either(
                self.call(Job::PassesOuterVerifiers, it, [POSITION]),
                update(POSITION, Plus, 1),
                drop_one,
            );
            [define(POSITION, MARK), Stmt::While(POSITION.below(mark()), block![judge])]
        });
        block![
            define(MARK, mark()),
            self.layer(Helper::Begin),
            called,
            Helper::FinishCall.run([result]),
            self.unless_commands_fit(it, block![Helper::DropSince.run([MARK])]),
            self.layer(Helper::Keep),
            when(self.started(it).equals(TICK), Helper::DropSince.run([MARK])),
            verify.into_iter().flatten(),
            Helper::PutFirst.run([MARK]),
        ]
    }

    fn has_verifiers_above(&self, node: NodeIndex) -> bool {
        self.program.upwards(node).any(|below| {
            !self.is_last_resort(below)
                && self.program.parent(below).is_some_and(|above| !self.verifiers(above).is_empty())
        })
    }

    /// Whether the command at [`POSITION`] passes the verifiers above a node.
    pub(super) fn allows(&mut self, node: NodeIndex) -> Expr {
        let Some(parent) = self.program.parent(node).filter(|_| self.has_verifiers_above(node)) else {
            return true.into();
        };
        let above = self.subject(parent);
        let passes =
            (!self.is_last_resort(node)).then(|| self.call(Job::PassesOwnVerifiers, &above, [POSITION]));
        all(passes.into_iter().chain([self.call(Job::PassesOuterVerifiers, &above, [POSITION])]))
    }
}
