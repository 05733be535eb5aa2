//! Putting commands before verifiers.

use super::Engine;
use crate::leaves::{Call, Leaves};
use crate::program::{Kind, Mode, NodeIndex, Span};
use crate::trace::{Event, OptionOutcome, Tracer, Verdict};

impl<L: Leaves, T: Tracer<L>> Engine<'_, L, T> {
    /// Judges the commands since `mark`, which `node` proposes. The first objection ends it.
    #[inline(always)]
    pub(super) fn verify(&mut self, node: NodeIndex, verifiers: Span, mut mark: usize) -> OptionOutcome {
        if verifiers.start == verifiers.end {
            return OptionOutcome::Passed;
        }
        while let Some(command) = self.commands().at(mark) {
            let command = command.clone();
            mark += 1;
            for &verifier in self.program.list(verifiers) {
                let verdict = self.verdict(verifier, &command);
                self.trace(node, Event::Verified { verifier, verdict });
                match verdict {
                    Verdict::Passed => {}
                    Verdict::Rejected => return OptionOutcome::Rejected,
                    Verdict::Error => return OptionOutcome::Error,
                }
            }
        }
        OptionOutcome::Passed
    }

    #[inline(always)]
    fn verdict(&mut self, verifier: NodeIndex, command: &L::Command) -> Verdict {
        match self.node(verifier).mode {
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
        }
    }

    /// Puts first those commands since `mark` that pass every verifier above `node`, and drops the rest.
    pub(super) fn send_parting_commands(&mut self, node: NodeIndex, mark: usize) {
        let mut place = mark;
        while let Some(command) = self.commands().since(place).first().cloned() {
            match self.objector_above(node, &command) {
                Some(verifier) => {
                    self.trace(node, Event::PartingCommandDropped { verifier });
                    self.commands().drop_between(place, place + 1);
                }
                None => place += 1,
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
