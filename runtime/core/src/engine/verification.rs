//! Putting commands before verifiers.

use super::Engine;
use crate::leaves::{Call, Leaves};
use crate::program::{Kind, Mode, NodeIndex};
use crate::trace::{Event, OptionOutcome, Tracer, Verdict};

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    /// Judges the commands since `mark` and then the `held` one, which `node` proposes. The first objection ends it.
    #[inline(always)]
    pub(super) fn verify(
        &mut self,
        node: NodeIndex,
        verifiers: &[NodeIndex],
        mark: usize,
        held: Option<&L::Command>,
    ) -> OptionOutcome {
        if self.commands().mark() > mark && !verifiers.is_empty() {
            let outcome = self.verify_emitted(node, verifiers, mark);
            if outcome != OptionOutcome::Passed {
                return outcome;
            }
        }
        let Some(command) = held else { return OptionOutcome::Passed };
        self.verify_one(node, verifiers, command)
    }

    #[inline(never)]
    fn verify_emitted(&mut self, node: NodeIndex, verifiers: &[NodeIndex], mut mark: usize) -> OptionOutcome {
        let mut outcome = OptionOutcome::Passed;
        while outcome == OptionOutcome::Passed
            && let Some(command) = self.commands().at(mark).cloned()
        {
            outcome = self.verify_one(node, verifiers, &command);
            mark += 1;
        }
        outcome
    }

    #[inline(always)]
    fn verify_one(
        &mut self,
        node: NodeIndex,
        verifiers: &[NodeIndex],
        command: &L::Command,
    ) -> OptionOutcome {
        for &verifier in verifiers {
            let verdict = self.verdict(verifier, command);
            self.trace(node, Event::Verified { verifier, verdict });
            match verdict {
                Verdict::Passed => {}
                Verdict::Rejected => return OptionOutcome::Rejected,
                Verdict::Error => return OptionOutcome::Error,
            }
        }
        OptionOutcome::Passed
    }

    #[inline(always)]
    fn verdict(&mut self, verifier: NodeIndex, command: &L::Command) -> Verdict {
        let verdict = match self.node(verifier).mode {
            Mode::Disabled | Mode::Succeeds => Verdict::Passed,
            Mode::Rejected | Mode::Fails => Verdict::Rejected,
            Mode::Normal | Mode::Inapplicable => {
                let result = self.leaves.verify(verifier, command);
                match self.checked(verifier, Call::Verify, result) {
                    Some(true) => Verdict::Passed,
                    Some(false) => Verdict::Rejected,
                    None => Verdict::Error,
                }
            }
        };
        if verdict != Verdict::Passed {
            self.note_objection();
        }
        verdict
    }

    #[inline(always)]
    pub(super) fn note_objection(&mut self) {
        self.objections = self.objections.wrapping_add(1);
    }

    /// Puts first those commands since `mark` that pass every verifier above `node`, and drops the rest.
    pub(super) fn send_parting_commands(&mut self, node: NodeIndex, mark: usize) {
        let mut index = mark;
        while let Some(command) = self.commands().since(index).first().cloned() {
            match self.objector_above(node, &command) {
                Some(verifier) => {
                    self.trace(node, Event::PartingCommandDropped { verifier });
                    self.commands().drop_between(index, index + 1);
                }
                None => index += 1,
            }
        }
        self.commands().put_first(mark);
    }

    fn objector_above(&mut self, node: NodeIndex, command: &L::Command) -> Option<NodeIndex> {
        let mut below = node;
        while let Some(above) = self.program.parent(below) {
            if let Kind::Arbitrator { verifiers, .. } | Kind::Verify { verifiers } = self.node(above).kind
                && !self.is_last_resort(below)
                && let Some(&objector) = self
                    .program
                    .list(verifiers)
                    .iter()
                    .find(|&&verifier| self.verdict(verifier, command) != Verdict::Passed)
            {
                return Some(objector);
            }
            below = above;
        }
        None
    }
}
