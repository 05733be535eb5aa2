//! Why a node ran, or did not, in plain words.

use arbitree_agent::best_of::ranked;
use arbitree_agent::{Compiled, NodeIndex, NodeReport, Status, Verification};
use arbitree_core::{
    Ended, EventId, Firing, Kind, Loss, Mode, OptionOutcome, Policy, Program, Ranking, Setting, Silence,
    Transition,
};
use arbitree_graph::display::number;

/// How much of a tick some reports hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    /// Every question and answer, so what is not in them did not happen.
    Whole,
    /// Only the first steps of the tick, or what a source without reasons has sent.
    Partial,
}

/// Explains one node. From partial reports it tells only what they say, and infers nothing.
pub fn why(
    compiled: &Compiled,
    reports: &[NodeReport],
    completeness: Completeness,
    node: NodeIndex,
) -> String {
    let tick = Tick { compiled, program: compiled.program(), reports };
    let mut sentences = match completeness {
        Completeness::Whole => vec![tick.verdict(node)],
        Completeness::Partial => tick.facts(node),
    };
    sentences.extend(tick.choice(node));
    sentences.extend(tick.aftermath(node));
    let report = tick.report(node);
    if report.has_finished && report.outcome != Some(OptionOutcome::Finished) {
        sentences.push("It had finished earlier in this tick, and was asked again".into());
    }
    let undone =
        [("Its write was undone", report.undone_write), ("Its command was dropped", report.dropped_command)];
    for (what, undoing) in undone {
        sentences.extend(undoing.map(|undoing| format!("{what}, because {}", undoing.reason(compiled))));
    }
    if report.has_failed && report.status != Some(Status::Failure) {
        sentences.push("It had failed earlier in this tick, and was started again".into());
    }
    sentences.extend(tick.report(node).seconds_left.map(|left| format!("Time left: {} s", number(left))));
    if sentences.is_empty() {
        sentences.push("Nothing is reported of it".into());
    }
    sentences
        .iter()
        .map(|sentence| sentence.trim_end_matches('.'))
        .map(|sentence| format!("{sentence}{}", if sentence.ends_with(['?', '!']) { "" } else { "." }))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Explains one of a machine's transitions, by its index in the program.
pub fn why_transition(compiled: &Compiled, reports: &[NodeReport], machine: NodeIndex, index: u32) -> String {
    let tick = Tick { compiled, program: compiled.program(), reports };
    let report = tick.report(machine);
    let last = report.transitions.iter().rfind(|look| look.0 == index).map(|look| look.1);
    let sentence = match if report.has_fired(index) { Some(Firing::Fired) } else { last } {
        Some(firing) => {
            tick.transition(machine, index, firing).unwrap_or("It is in that state already".into())
        }
        None => "Not looked at in this tick".into(),
    };
    sentence + "."
}

/// A sentence about a machine names no more.
const MOST_TRANSITIONS: usize = 12;

struct Tick<'a> {
    compiled: &'a Compiled,
    program: Program<'a>,
    reports: &'a [NodeReport],
}

impl Tick<'_> {
    fn name(&self, node: NodeIndex) -> &str {
        &self.compiled.instances[node as usize].id
    }

    fn report(&self, node: NodeIndex) -> &NodeReport {
        &self.reports[node as usize]
    }

    fn reason(&self, node: NodeIndex) -> &str {
        self.report(node).reason.as_deref().unwrap_or("no reason given")
    }

    /// What the node's own report says.
    fn facts(&self, node: NodeIndex) -> Vec<String> {
        let report = self.report(node);
        let facts = [
            report.applicable.map(|is| if is { "Applicable" } else { "Not applicable" }.into()),
            report.asked.then(|| "Asked".into()),
            report.verification.map(|verification| format!("Verification: {}", verification.name())),
            report.cost.map(|cost| format!("Cost: {}", number(cost))),
            report.status.map(|status| format!("Returned {}", status.name())),
            report.active.then(|| "Has control".into()),
            report.reason.as_ref().map(|reason| format!("Reason: {reason}")),
        ];
        facts.into_iter().flatten().collect()
    }

    fn verdict(&self, node: NodeIndex) -> String {
        let (it, report) = (self.program.node(node), self.report(node));
        match (it.mode, it.kind) {
            (Mode::Disabled, _) => "Disabled".into(),
            (Mode::Inapplicable, _) => "Not applicable, by an injected fault".into(),
            (_, Kind::Verifier) => self.verifier(node),
            (_, Kind::Estimator) if report.error.is_some() => {
                format!("Failed with an error: {}", self.reason(node))
            }
            (_, Kind::Estimator) if report.asked => {
                let has_items = self
                    .program
                    .nodes
                    .iter()
                    .any(|it| matches!(it.kind, Kind::BestOf { estimator, .. } if estimator == node));
                if has_items { "Rated each item" } else { "Put a cost on each proposal that passed" }.into()
            }
            (_, Kind::Estimator) => "Not asked: there was nothing to compare".into(),
            _ if it.option.is_some() => self.option(node),
            _ if report.status.is_some() || report.gained || report.active => self.tree_node(node),
            _ => self.not_reached(node),
        }
    }

    fn verifier(&self, node: NodeIndex) -> String {
        let objected = |report: &NodeReport| {
            report.verifier == Some(node) && report.verification != Some(Verification::Passed)
        };
        let rejected: Vec<&str> = (0..)
            .zip(self.reports)
            .filter(|(_, report)| objected(report))
            .map(|(judged, _)| self.name(judged))
            .collect();
        match self.report(node).verification {
            None => "Not asked: there was no command to verify".into(),
            Some(Verification::Passed) => "Passed every command that it saw".into(),
            Some(Verification::Error) => format!("Failed with an error: {}", self.reason(node)),
            Some(_) => format!("Rejected {}: {}", rejected.join(", "), self.reason(node)),
        }
    }

    fn objection(&self, node: NodeIndex) -> String {
        match self.report(node).verifier {
            _ if self.report(node).silent => format!("it has {}", self.reason(node)),
            _ if self.program.node(node).mode == Mode::Rejected => "an injected fault rejected it".into(),
            Some(verifier) => format!("{} rejected it: {}", self.name(verifier), self.reason(node)),
            None => format!("it did not pass: {}", self.reason(node)),
        }
    }

    fn option(&self, node: NodeIndex) -> String {
        let report = self.report(node);
        let arbitrator = self.program.node(node).parent;
        let standing = if report.applicable == Some(false) { "Committed" } else { "Applicable" };
        match report.outcome {
            Some(OptionOutcome::Rejected) => format!("{standing}, but {}", self.objection(node)),
            Some(OptionOutcome::Error) => {
                format!("{standing}, but there was an error: {}", self.reason(node))
            }
            Some(OptionOutcome::Failed) if report.seconds_left.is_some() => {
                format!("{standing}, but it is still cooling down")
            }
            Some(OptionOutcome::Failed) => format!("{standing}, but {}", self.reason(node)),
            Some(OptionOutcome::Empty) => format!("{standing}, but it had no command to propose"),
            Some(OptionOutcome::Finished) => {
                format!("Finished without a command, so {} decided anew", self.name(arbitrator))
            }
            Some(OptionOutcome::Passed | OptionOutcome::Waived) => self.passed(node, arbitrator),
            None if report.applicable == Some(false) => self.inapplicable(node),
            None if report.applicable.is_none() => "Not asked in this tick".into(),
            None => match self.report(arbitrator).decision {
                Some((Some(winner), true)) => {
                    format!("Not asked: {} has control and is not interruptible", self.name(winner))
                }
                Some((Some(winner), false)) if self.policy(arbitrator) == Some(Policy::Random) => {
                    format!("Applicable, but not asked: {} was drawn first", self.name(winner))
                }
                Some((Some(winner), false)) => {
                    format!("Applicable, but not asked: {} has a higher priority", self.name(winner))
                }
                _ => format!("Applicable, but its arbitrator {} was not asked", self.name(arbitrator)),
            },
        }
    }

    fn policy(&self, node: NodeIndex) -> Option<Policy> {
        if let Kind::Arbitrator { policy, .. } = self.program.node(node).kind { Some(policy) } else { None }
    }

    fn has_failed(&self, node: NodeIndex) -> bool {
        self.report(node).status == Some(Status::Failure)
    }

    fn inapplicable(&self, node: NodeIndex) -> String {
        let mut conditions =
            self.program.node(node).option.into_iter().flat_map(|option| option.conditions());
        match conditions.find(|&condition| self.has_failed(condition)) {
            Some(when) => format!("Not applicable: its condition {} does not hold", self.name(when)),
            None if self.report(node).error.is_some() => {
                format!("Not applicable, because of an error: {}", self.reason(node))
            }
            None if self.policy(node).is_some() => "Not applicable: none of its options is".into(),
            None => "Not applicable".into(),
        }
    }

    fn passed(&self, node: NodeIndex, arbitrator: NodeIndex) -> String {
        let report = self.report(node);
        let cost = |option: NodeIndex| self.report(option).cost.map(number).unwrap_or_default();
        let (winner, kept) = self.report(arbitrator).decision.unwrap_or_default();
        let word = self.compiled.name_of_cost(arbitrator);
        let Ranking { highest, margin } = self.program.node(arbitrator).kind.ranking().unwrap_or_default();
        let margin = match winner.filter(|&winner| margin > 0.0 && self.report(winner).was_busy) {
            Some(_) => format!(", and a rival must win by {}", number(margin)),
            None => String::new(),
        };
        let stand_in = self.report(arbitrator).stand_in;
        if let Some(winner) = winner.filter(|_| stand_in == Some(node)) {
            return format!(
                "Gave the command as the last resort, because {} has control and had none",
                self.name(winner)
            );
        }
        if let Some(winner) = winner.filter(|&winner| winner != node && report.cost.is_none()) {
            return format!("Asked for the command that {} lacks, but had none either", self.name(winner));
        }
        if let Some(winner) = winner.filter(|&winner| winner != node) {
            return format!(
                "Passed, but lost: {word} {} against {}'s {}{margin}",
                cost(node),
                self.name(winner),
                cost(winner)
            );
        }
        if !report.active {
            return format!("Won under {0}, but {0} did not get control", self.name(arbitrator));
        }
        let rivals = || self.program.children(arbitrator).filter(|&option| option != node);
        let runner_up = rivals()
            .filter_map(|option| Some((option, self.report(option).cost?)))
            .min_by(|a, b| if highest { b.1.total_cmp(&a.1) } else { a.1.total_cmp(&b.1) });
        let out: Vec<&str> = rivals()
            .filter(|&option| self.report(option).outcome.is_some_and(OptionOutcome::is_rejection))
            .map(|option| self.name(option))
            .collect();
        match runner_up {
            _ if report.outcome == Some(OptionOutcome::Waived) => {
                format!("Has control as the last resort, although {}", self.objection(node))
            }
            _ if report.silent
                && let Some(stand_in) = stand_in =>
            {
                format!(
                    "Has control, but had no command, so the last resort {} gave one",
                    self.name(stand_in)
                )
            }
            _ if report.silent && self.program.silence_under(arbitrator) == Silence::Ordinary => {
                "Has control, and gave no command in this tick".into()
            }
            _ if report.silent => {
                "Has control, but is silent: it gave no command, so no verifier was asked".into()
            }
            _ if kept => "Keeps control: it is committed and not interruptible".into(),
            Some((rival, _)) => {
                format!(
                    "Has control: {word} {} against {}'s {}{margin}",
                    cost(node),
                    self.name(rival),
                    cost(rival)
                )
            }
            None if !out.is_empty() => format!("Has control, because {} did not pass", out.join(" and ")),
            None => match self.policy(arbitrator) {
                Some(Policy::Random) => "Has control: it was drawn, and passed".into(),
                Some(Policy::Cost(_)) => "Has control: it is the only candidate".into(),
                _ if report.applicable == Some(false) => {
                    "Has control: it is still committed, and nothing before it is applicable".into()
                }
                _ => "Has control: it is the first applicable option, and passed".into(),
            },
        }
    }

    /// Why a `best_of` has its pick, or none.
    fn pick(&self, node: NodeIndex, ranking: Ranking, once: bool) -> Option<String> {
        let (report, word) = (self.report(node), self.compiled.name_of_cost(node));
        let ranked = ranked(&report.items, ranking);
        let rated = Vec::from_iter(ranked.iter().filter_map(|it| Some((it, number(it.cost?)))).take(2));
        Some(match &rated[..] {
            _ if report.status.is_none()
                || report.error.is_some()
                || self.program.node(node).mode != Mode::Normal =>
            {
                return None;
            }
            [] if !ranked.is_empty() => "Every item is left out".into(),
            [] if once && self.report(node + 1).status.is_some() => {
                "It keeps its pick while its child runs".into()
            }
            [] => "Its list is empty".into(),
            [(best, cost)] => {
                format!("It picked item {}, the only candidate, with the {word} {cost}", best.position)
            }
            [(best, cost), (rival, other), ..] => {
                let has_margin = best.is_present && ranking.margin > 0.0;
                let margin = if has_margin {
                    format!(", and a rival must win by {}", number(ranking.margin))
                } else {
                    String::new()
                };
                let verb = if best.is_present { "kept" } else { "picked" };
                format!(
                    "It {verb} item {}: {word} {cost} against item {}'s {other}{margin}",
                    best.position, rival.position
                )
            }
        })
    }

    /// What an arbitrator or a `best_of` decided.
    fn choice(&self, node: NodeIndex) -> Option<String> {
        let report = self.report(node);
        if let Kind::BestOf { ranking, once, .. } = self.program.node(node).kind {
            return self.pick(node, ranking, once);
        }
        Some(match report.decision?.0 {
            Some(winner) if report.fallback_taken => format!("It fell back on {}", self.name(winner)),
            Some(winner) => format!("It chose {}", self.name(winner)),
            None => "None of its options was both applicable and passed".into(),
        })
    }

    fn tree_node(&self, node: NodeIndex) -> String {
        let (it, report) = (self.program.node(node), self.report(node));
        let status = match report.status {
            Some(Status::Success) => "Succeeded",
            Some(Status::Failure) => "Failed",
            Some(Status::Skipped) => return "Skipped".into(),
            Some(Status::Running) => "Running",
            None if report.active => "Has control",
            None => "Asked, but did not get control",
        };
        let last_child =
            self.program.children(node).filter_map(|child| Some((child, self.report(child).status?))).last();
        match (it.kind, last_child) {
            _ if matches!(it.mode, Mode::Succeeds | Mode::Fails) => format!("{status}, by an injected fault"),
            _ if report.error.is_some() => format!("{status}, with an error: {}", self.reason(node)),
            _ if report.outcome.is_some_and(OptionOutcome::is_rejection) => {
                format!("{status}: {}", self.objection(node))
            }
            (Kind::TimedCondition { .. }, _) if let Some(left) = report.seconds_left => {
                format!(
                    "The condition is {}, and will change in {} s if nothing else does",
                    report.status == Some(Status::Success),
                    number(left)
                )
            }
            (Kind::StateMachine { .. }, _) => self.machine(node, status),
            (Kind::WaitForEvent { event, .. }, _) if report.status == Some(Status::Running) => {
                format!("Waiting for the event {}", self.event(event))
            }
            (Kind::Condition | Kind::TimedCondition { .. }, _) => {
                format!("The condition is {}", report.status == Some(Status::Success))
            }
            (Kind::Behavior, _) if !report.active => format!("{status}: it is not applicable"),
            (Kind::Arbitrator { .. }, _) => status.into(),
            (Kind::Timeout { .. }, None) => format!("{status}: its time is up"),
            (Kind::Cooldown { .. }, None) => format!("{status}: it is still cooling down"),
            (Kind::Delay { .. } | Kind::Wait { .. }, None) if report.status == Some(Status::Running) => {
                "Waiting".into()
            }
            (_, Some((child, returned))) => {
                format!("{status}: {} returned {}", self.name(child), returned.name())
            }
            (_, None) => status.into(),
        }
    }

    fn event(&self, event: EventId) -> &str {
        self.compiled.events.get(event as usize).map_or("?", |event| &event.name)
    }

    fn machine(&self, node: NodeIndex, status: &str) -> String {
        let report = self.report(node);
        let last_state = self
            .program
            .children(node)
            .filter(|&state| self.report(state).status.is_some_and(|it| it != Status::Running))
            .last();
        let place = match (report.state.filter(|_| report.status == Some(Status::Running)), last_state) {
            (Some((state, seconds)), _) if seconds > 0.0 => {
                format!("In {} for {} s", self.name(state), number(seconds))
            }
            (Some((state, _)), _) => format!("Has entered {}", self.name(state)),
            (None, Some(state)) => {
                format!("{status}: {} has ended, and no transition has followed", self.name(state))
            }
            (None, None) => status.into(),
        };
        // A transition that has been looked at more than once shows each time that it fired, and its last look.
        let looks = report.transitions.iter().enumerate().filter(|&(position, look)| {
            look.1 == Firing::Fired
                || report.transitions.iter().all(|other| *other != (look.0, Firing::Fired))
                    && report.transitions[position + 1..].iter().all(|later| later.0 != look.0)
        });
        let transitions = looks
            .take(MOST_TRANSITIONS)
            .filter_map(|(_, &(index, firing))| self.transition(node, index, firing));
        let mut fired = report.transitions.iter().filter(|look| look.1 == Firing::Fired);
        let last = fired.next_back().and_then(|look| self.program.charts.transitions.get(look.0 as usize));
        let is_back = |&(state, _): &(NodeIndex, f64)| {
            last.is_some_and(|last| self.program.upwards(last.to).all(|it| it != state))
        };
        let back = report
            .state
            .filter(is_back)
            .map(|(state, _)| format!("Went back to {}, whose command was dropped", self.name(state)));
        Vec::from_iter([place].into_iter().chain(transitions).chain(back)).join(". ")
    }

    /// Why it has fired, or has not.
    fn transition(&self, machine: NodeIndex, index: u32, firing: Firing) -> Option<String> {
        let Transition { from, to, on, when, after, ended, .. } =
            *self.program.charts.transitions.get(index as usize)?;
        let seconds = |after| {
            if let Setting::Fixed(seconds) = after {
                format!("{} s", number(seconds))
            } else {
                "its time".into()
            }
        };
        let cause = match firing {
            Firing::Fired => {
                let causes = [
                    ended.map(|ended| {
                        if ended == Ended::Any {
                            "the state ended".into()
                        } else {
                            format!("the state ended with {}", ended.name())
                        }
                    }),
                    on.map(|event| format!("{} came", self.event(event))),
                    after.map(|after| format!("{} passed", seconds(after))),
                    when.map(|condition| format!("{} holds", self.name(condition))),
                ];
                let (causes, from) = (
                    Vec::from_iter(causes.into_iter().flatten()).join(" and "),
                    if from == machine { "any state" } else { self.name(from) },
                );
                return Some(format!(
                    "Went from {from} to {}{}{causes}",
                    self.name(to),
                    if causes.is_empty() { "" } else { ", as " }
                ));
            }
            Firing::Disabled => "a node that it needs is disabled".into(),
            Firing::NotEnded => format!("the state did not end with {}", ended?.name()),
            Firing::InTarget => return None,
            Firing::NoEvent => format!("no event {}", self.event(on?)),
            Firing::TooEarly => format!("{} not yet passed", seconds(after?)),
            Firing::EnteredAlready => "it has been there in this tick already".into(),
            Firing::ConditionIsFalse => format!("{} does not hold", self.name(when?)),
        };
        Some(format!("Not to {}: {cause}", self.name(to)))
    }

    fn not_reached(&self, node: NodeIndex) -> String {
        let Some(parent) = self.program.parent(node) else {
            return if node == 0 { "Not ticked: the graph has finished" } else { "Not asked in this tick" }
                .into();
        };
        if let Some((state, _)) = self.report(parent).state {
            return match self.report(node).halted_by {
                _ if state == node => format!("The state of {}, which is suspended", self.name(parent)),
                Some(_) => format!("Left for {}", self.name(state)),
                None => format!("Not the present state: {} is in {}", self.name(parent), self.name(state)),
            };
        }
        let ticked =
            self.program.children(parent).filter_map(|sibling| Some((sibling, self.report(sibling).status?)));
        match ticked.last() {
            _ if self.report(parent).status.is_none() => {
                format!("Not reached: {} did not run", self.name(parent))
            }
            Some((sibling, _)) if sibling > node => {
                format!("Not ticked: {} has gone on to {}", self.name(parent), self.name(sibling))
            }
            Some((sibling, Status::Running)) => format!("Not reached: {} is running", self.name(sibling)),
            Some((sibling, status)) => {
                format!("Not reached: {} returned {}", self.name(sibling), status.name())
            }
            None => format!("Not reached: {} ticked no child", self.name(parent)),
        }
    }

    fn aftermath(&self, node: NodeIndex) -> Option<String> {
        let report = self.report(node);
        let when = self.program.node(node).option.and_then(|option| option.when);
        match (report.halted_by, report.lost) {
            (_, Some(Loss::NotCommitted)) if report.has_finished => None,
            (_, Some(Loss::NotCommitted)) if let Some(when) = when.filter(|&when| self.has_failed(when)) => {
                Some(format!("It lost control, as {} no longer holds", self.name(when)))
            }
            (Some(by), _) if by != node => Some(format!("Halted by {}", self.name(by))),
            (_, Some(Loss::NotCommitted)) if !report.gained => {
                Some("It gave up control, being no longer committed".into())
            }
            (_, Some(Loss::OutdoneBy(winner))) if !report.gained => {
                Some(format!("It lost control to {}", self.name(winner)))
            }
            (_, Some(Loss::Above(above))) if !report.gained && above != node => {
                Some(format!("It lost control along with {}", self.name(above)))
            }
            _ => None,
        }
    }
}
