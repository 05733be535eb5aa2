//! Arbitrators, their options, and verifiers.
//!
//! Asking an option opens a layer of writes to the blackboard. It is still open if the option has passed.

use arbitree_agent::{Call, NodeIndex};
use arbitree_core::{Kind, Policy, Ranking, Setting};

use super::vocabulary::*;
use super::{Job, Subject, Writer};
use crate::form::Operator::{Minus, Or, Plus, Times};
use crate::form::{
    Block, Expr, Helper, Literal, Stmt, Type, all, any, assign, block, define, either, give, local, not,
    update, when,
};

impl Writer<'_> {
    pub(super) fn is_interruptible(&self, node: NodeIndex) -> bool {
        self.node(node).option.is_some_and(|option| option.interruptible)
    }

    pub(super) fn is_last_resort(&self, node: NodeIndex) -> bool {
        self.node(node).option.is_some_and(|option| option.last_resort)
    }

    /// The table of the options that are not disabled, if there are any, and their number.
    fn options(&mut self, it: &Subject) -> Option<(Expr, u32)> {
        let options = self.live_children(it.index);
        (!options.is_empty()).then(|| (self.table("options", it.index, &options), options.len() as u32))
    }

    pub(super) fn applicable(&mut self, it: &Subject) -> Expr {
        let itself = match self.node(it.index).kind {
            _ if !self.is_live(it.index) => return false.into(),
            Kind::Behavior if self.has(it, Call::Applicable) => self.ask(it.index, Call::Applicable),
            Kind::Arbitrator { .. } => self.call(Job::AnyApplicable, it, []),
            Kind::Subtree => self.applicable(&self.first_child(it)),
            _ => true.into(),
        };
        let conditions = self.node(it.index).option.into_iter().flat_map(|option| option.conditions());
        all([self.all_hold(conditions), itself])
    }

    /// A disabled condition is passed over.
    pub(super) fn all_hold(&mut self, conditions: impl IntoIterator<Item = NodeIndex>) -> Expr {
        let live = Vec::from_iter(conditions.into_iter().filter(|&condition| self.is_live(condition)));
        let holds = |condition| match self.node(condition).kind {
            Kind::TimedCondition { .. } => self.timed_answer(condition),
            _ => self.ask(condition, Call::Check),
        };
        all(live.into_iter().map(holds))
    }

    pub(super) fn write_any(&mut self, it: &Subject) -> Block {
        if let [only] = self.live_children(it.index)[..] {
            return block![give(self.applicable(&self.subject(only)))];
        }
        let search = self.options(it).map(|(options, _)| {
            Stmt::ForEach(
                OPTION,
                options,
                block![when(self.call(Job::OptionIsApplicable, it, [OPTION]), give(true))],
            )
        });
        block![search, give(false)]
    }

    pub(super) fn committed(&mut self, it: &Subject) -> Expr {
        let itself = match self.node(it.index).kind {
            _ if !self.is_live(it.index) => return false.into(),
            Kind::Behavior if self.has(it, Call::Committed) => self.ask(it.index, Call::Committed),
            Kind::Behavior => false.into(),
            Kind::Arbitrator { .. } if self.live_children(it.index).is_empty() => false.into(),
            Kind::Arbitrator { .. } => {
                let holder = self.holder(it);
                all([
                    holder.clone().differs_from(NO_NODE),
                    any([
                        self.call(Job::OptionIsCommitted, it, [holder]),
                        self.call(Job::AnyApplicable, it, []),
                    ]),
                ])
            }
            Kind::Subtree if self.program.arbitrates(it.index) => self.committed(&self.first_child(it)),
            _ => self.running(it),
        };
        all([self.all_hold(self.node(it.index).option.and_then(|option| option.when)), itself])
    }

    pub(super) fn weight(&mut self, it: &Subject) -> Stmt {
        give(match self.node(it.index).option.map_or(Setting::Fixed(1.0), |option| option.weight) {
            Setting::Fixed(weight) => weight.into(),
            Setting::Board(slot) => {
                Helper::ToWeight.of([Helper::ReadNumber.of([it.name.clone(), self.operand(slot)])])
            }
        })
    }

    /// Asks an option, and goes on with `passed`, `finished` or `otherwise`.
    fn ask_option(&mut self, it: &Subject, option: Expr, [passed, finished, otherwise]: [Block; 3]) -> Block {
        let count = [
            update(ANY_REJECTED, Or, OUTCOME.equals(REJECTED)),
            update(ANY_EMPTY, Or, OUTCOME.equals(EMPTY)),
        ];
        let is_incumbent = if option == INCUMBENT { true.into() } else { option.clone().equals(INCUMBENT) };
        let mut not_passed = block![count, otherwise];
        if self.can_finish[it.index as usize] {
            let release = self.run(Job::OptionRelease, it, [option.clone()]);
            not_passed = block![either(
                OUTCOME.equals(FINISHED),
                block![assign(ANEW, true), release, finished],
                not_passed
            ),];
            // Once it has been asked, the option in control must start afresh in a later pass.
            not_passed.insert(0, when(is_incumbent, assign(INCUMBENT_ASKED, true)));
        }
        block![
            define(OUTCOME, self.call(Job::Ask, it, [option])),
            either(OUTCOME.equals(PASSED), passed, not_passed)
        ]
    }

    /// Asks [`OPTION`] within a loop that ends with the first to pass or finish.
    fn ask_in_turn(&mut self, it: &Subject) -> Block {
        self.ask_option(it, OPTION, [block![self.wins(OPTION), Stmt::Break], block![Stmt::Break], Vec::new()])
    }

    /// Makes an option the winner so far, and hides its writes from the others.
    fn wins(&self, option: Expr) -> Block {
        block![assign(WINNER, option), self.has_board().then(|| assign(WRITES, Helper::Hide.of([])))]
    }

    fn has_board(&self) -> bool {
        !self.interface.keys.is_empty()
    }

    pub(super) fn write_decide(&mut self, it: &Subject) -> Block {
        let (Kind::Arbitrator { policy, .. }, Some((options, count))) =
            (self.node(it.index).kind, self.options(it))
        else {
            return block![give(EMPTY)];
        };
        let (holder, can_finish) = (self.holder(it), self.can_finish[it.index as usize]);
        let release = self.run(Job::OptionRelease, it, [OPTION]);
        let has_stand_ins = self.stand_ins(it.index).is_some();
        let is_last_resort = self.call(Job::OptionIsLastResort, it, [OPTION]);
        let release_all_but = |kept: Expr, spares_last_resorts: Expr| {
            let is_spared = has_stand_ins.then(|| all([spares_last_resorts, is_last_resort.clone()]));
            let loses = all([OPTION.differs_from(kept)].into_iter().chain(is_spared.map(not)));
            Stmt::ForEach(OPTION, options.clone(), block![when(loses, release.clone())])
        };
        let mut choose = self.choose(it, policy, options.clone(), count);
        if can_finish {
            let pass = block![
                [define(ANEW, false), define(INCUMBENT_ASKED, false)],
                choose,
                when(not(ANEW), Stmt::Break),
                when(INCUMBENT_ASKED, assign(INCUMBENT, NO_NODE)),
                release_all_but(INCUMBENT, true.into()),
                [assign(ANY_FINISHED, true), assign(ANY_REJECTED, false), assign(ANY_EMPTY, false)],
            ];
            choose = block![define(ANY_FINISHED, false), Stmt::For(PASS, self.most_passes(it.index), pass)];
        }
        let has_won = block![
            self.has_board().then(|| Helper::Reveal.run([WRITES])),
            when(
                any([ANY_REJECTED, self.call(Job::OptionIsLastResort, it, [WINNER])]),
                trace(&it.name, "FallbackTaken")
            ),
            has_stand_ins.then(|| when(IS_SILENT, self.run(Job::StandIn, it, [WINNER]))),
            give(PASSED),
        ];
        block![
            define(INCUMBENT, holder.clone()),
            self.review_stand_in(it),
            matches!(policy, Policy::Cost(ranking) if ranking.margin > 0.0)
                .then(|| define(LAST_WINNER, INCUMBENT)),
            [
                define(WINNER, NO_NODE),
                define(DISMISSED, NO_NODE),
                define(ANY_REJECTED, false),
                define(ANY_EMPTY, false)
            ],
            [define(WRITES, BOARD_NOW), define(START, mark())],
            choose,
            assign(holder, WINNER),
            define(IS_SILENT, all([WINNER.differs_from(NO_NODE), mark().equals(START)])),
            release_all_but(WINNER, IS_SILENT),
            when(WINNER.differs_from(NO_NODE), has_won),
            when(all([ANY_REJECTED, not(ANY_EMPTY)]), give(REJECTED)),
            (can_finish && !self.stands_for_option(it.index)).then(|| when(ANY_FINISHED, give(FINISHED))),
            give(EMPTY),
        ]
    }

    /// One pass over the options, which sets [`WINNER`] or [`ANEW`] unless none passes.
    fn choose(&mut self, it: &Subject, policy: Policy, options: Expr, count: u32) -> Block {
        let (can_finish, release) =
            (self.can_finish[it.index as usize], self.run(Job::OptionRelease, it, [INCUMBENT]));
        let (has_incumbent, commits) =
            (INCUMBENT.differs_from(NO_NODE), self.call(Job::OptionIsCommitted, it, [INCUMBENT]));
        let has_uninterruptible =
            self.live_children(it.index).into_iter().any(|option| !self.is_interruptible(option));
        let first = has_uninterruptible.then(|| {
            let dismiss = block![release.clone(), assign(DISMISSED, INCUMBENT), assign(INCUMBENT, NO_NODE)];
            when(
                all([has_incumbent.clone(), self.call(Job::OptionIsUninterruptible, it, [INCUMBENT])]),
                self.ask_option(it, INCUMBENT, [self.wins(INCUMBENT), Vec::new(), dismiss]),
            )
        });
        let may_be_asked = if has_uninterruptible { OPTION.differs_from(DISMISSED) } else { true.into() };
        let has_turns_left =
            if can_finish { self.call(Job::OptionHasTurnsLeft, it, [OPTION]) } else { true.into() };
        let is_candidate = any([
            OPTION.equals(INCUMBENT),
            all([may_be_asked, self.call(Job::OptionIsApplicable, it, [OPTION]), has_turns_left]),
        ]);
        let choice = match policy {
            Policy::Priority => {
                block![Stmt::ForEach(OPTION, options, block![when(is_candidate, self.ask_in_turn(it))])]
            }
            Policy::Cost(ranking) => self.cheapest(it, ranking, options, is_candidate),
            Policy::Random => self.drawn(it, options, count, is_candidate),
        };
        let is_open = all([WINNER.equals(NO_NODE)].into_iter().chain(can_finish.then(|| not(ANEW))));
        block![
            when(all([has_incumbent, not(commits)]), [release, assign(INCUMBENT, NO_NODE)]),
            // The holder tells an option that is only tried from the one in control.
            matches!(policy, Policy::Cost(_))
                .then(|| when(INCUMBENT.equals(NO_NODE), assign(self.holder(it), NO_NODE))),
            first,
            when(if has_uninterruptible { is_open } else { true.into() }, choice),
        ]
    }

    fn cheapest(&mut self, it: &Subject, ranking: Ranking, options: Expr, is_candidate: Expr) -> Block {
        let is_error = Helper::IsNan.of([COST]);
        let compare = block![
            define(COST, self.call(Job::OptionCost, it, [OPTION, MARK, OPTION.equals(INCUMBENT)])),
            ranking.highest.then(|| update(COST, Times, -1.0)),
            (ranking.margin > 0.0)
                .then(|| when(OPTION.equals(LAST_WINNER), update(COST, Minus, ranking.margin))),
            either(
                all([not(is_error.clone()), any([WINNER.equals(NO_NODE), COST.below(LOWEST)])]),
                block![assign(LOWEST, COST), self.wins(OPTION), Helper::DropBetween.run([START, MARK])],
                block![
                    update(ANY_REJECTED, Or, is_error),
                    Helper::DropSince.run([MARK]),
                    self.layer(Helper::Undo)
                ],
            ),
        ];
        let start_over = block![assign(WINNER, NO_NODE), Helper::DropSince.run([START]), Stmt::Break];
        let ask =
            block![define(MARK, mark()), self.ask_option(it, OPTION, [compare, start_over, Vec::new()])];
        block![define(LOWEST, 0.0), Stmt::ForEach(OPTION, options, block![when(is_candidate, ask)])]
    }

    /// The cost of an option's command at [`POSITION`].
    pub(super) fn estimate(&mut self, option: NodeIndex) -> Expr {
        let estimator =
            self.node(option).option.and_then(|option| option.estimator).filter(|&found| self.is_live(found));
        estimator.map_or(0.0.into(), |estimator| self.ask(estimator, Call::Cost))
    }

    /// The summed cost of an option's commands, or NaN after an error. Without commands, it asks once.
    pub(super) fn write_costs(&mut self, it: &Subject) -> Block {
        let has_more =
            all([any([POSITION.equals(MARK), POSITION.below(mark())]), not(Helper::IsNan.of([COST]))]);
        let add = [
            update(COST, Plus, self.call(Job::EstimateCommand, it, [OPTION, POSITION, ACTIVE])),
            update(POSITION, Plus, 1),
        ];
        block![define(COST, 0.0), define(POSITION, MARK), Stmt::While(has_more, add.into()), give(COST)]
    }

    /// [`POSITION`] counts the options, and [`DRAWN`] is an index among them.
    fn drawn(&mut self, it: &Subject, options: Expr, count: u32, is_candidate: Expr) -> Block {
        let waiting = local("waiting", Type::Bool.array(count as usize));
        let (is_waiting, option) = (waiting.clone().at(POSITION), options.clone().at(POSITION));
        let weigh = define(WEIGHT, self.call(Job::OptionWeight, it, [option.clone()]));
        let sum = block![
            weigh.clone(),
            update(TOTAL, Plus, WEIGHT),
            when(DRAWN.equals(count), assign(DRAWN, POSITION))
        ];
        let subtract =
            block![assign(DRAWN, POSITION), update(LEFT, Minus, WEIGHT), when(LEFT.below(0.0), Stmt::Break)];
        let round = block![
            [define(TOTAL, 0.0), define(DRAWN, count)],
            Stmt::For(POSITION, count, block![when(is_waiting.clone(), sum)]),
            when(DRAWN.equals(count), Stmt::Break),
            define(LEFT, TOTAL.times(Helper::Draw.of([it.name.clone(), Call::Rule.into(), ROUND]))),
            Stmt::For(
                POSITION,
                count,
                block![when(is_waiting.clone(), block![weigh, when(WEIGHT.above(0.0), subtract)])]
            ),
            assign(waiting.clone().at(DRAWN), false),
            define(OPTION, options.at(DRAWN)),
            self.ask_in_turn(it),
        ];
        block![
            define(waiting, Literal::Zeros(Type::Bool, count as usize)),
            Stmt::For(POSITION, count, block![define(OPTION, option), assign(is_waiting, is_candidate)]),
            Stmt::For(ROUND, count, round),
        ]
    }

    pub(super) fn write_ask(&mut self, it: &Subject) -> Block {
        let reject = block![trace(&OPTION, "Rejected"), assign(OUTCOME, REJECTED)];
        let requires_command = self.node(it.index).kind.requires_command();
        let objection = either(
            self.call(Job::OptionIsLastResort, it, [OPTION]),
            trace(&OPTION, "Waived"),
            reject.clone(),
        );
        block![
            define(MARK, mark()),
            self.layer(Helper::Begin),
            define(OUTCOME, self.call(Job::OptionPropose, it, [OPTION])),
            self.finish(it),
            requires_command.then(|| when(all([OUTCOME.equals(PASSED), mark().equals(MARK)]), reject)),
            when(all([OUTCOME.equals(PASSED), not(self.verified(it))]), objection),
            when(
                OUTCOME.differs_from(PASSED),
                block![Helper::DropSince.run([MARK]), self.layer(Helper::Undo)]
            ),
            give(OUTCOME),
        ]
    }

    /// Those that are not disabled.
    pub(super) fn verifiers(&self, node: NodeIndex) -> Vec<NodeIndex> {
        let (Kind::Arbitrator { verifiers, .. } | Kind::Verify { verifiers }) = self.node(node).kind else {
            return Vec::new();
        };
        self.program.list(verifiers).iter().copied().filter(|&verifier| self.is_live(verifier)).collect()
    }

    /// Whether the commands since [`MARK`] pass a node's verifiers.
    pub(super) fn verified(&mut self, it: &Subject) -> Expr {
        if self.verifiers(it.index).is_empty() {
            true.into()
        } else {
            self.call(Job::AllCommandsPass, it, [MARK])
        }
    }

    pub(super) fn write_verified(&mut self, it: &Subject) -> Block {
        Self::all_commands(self.call(Job::PassesOwnVerifiers, it, [POSITION]))
    }

    pub(super) fn write_passes(&mut self, node: NodeIndex) -> Block {
        let passes = all(self.verifiers(node).into_iter().map(|verifier| self.ask(verifier, Call::Verify)));
        match self.note_objection() {
            Some(note) => block![when(passes, give(true)), note, give(false)],
            None => block![give(passes)],
        }
    }

    pub(super) fn write_propose(&mut self, it: &Subject) -> Block {
        let gain = self.gain(it);
        let proposal = match self.node(it.index).kind {
            _ if !self.is_live(it.index) => block![give(EMPTY)],
            // A compiled `command` sends its result itself.
            Kind::Behavior if let Some((called, has_succeeded)) = self.run_compiled(it, Call::Command) => {
                block![called, when(has_succeeded, give(PASSED)), give(REJECTED)]
            }
            Kind::Behavior => {
                let (called, result) = self.act(it, Call::Command);
                let test = self.unless_commands_fit(it, block![give(REJECTED)]);
                let sent = when(Helper::EmitResult.of([result]), block![test, give(PASSED)]);
                return block![define(MARK, mark()), gain, called, sent, give(REJECTED)];
            }
            Kind::Arbitrator { .. } => block![give(self.call(Job::Decide, it, []))],
            Kind::Subtree if self.program.arbitrates(it.index) => {
                block![give(self.call(Job::Propose, &self.first_child(it), []))]
            }
            _ => block![
                define(MARK, mark()),
                define(STATUS, self.tick(it)),
                when(STATUS.equals(FAILURE), give(REJECTED)),
                when(any([STATUS.equals(RUNNING), mark().above(MARK)]), give(PASSED)),
                self.can_finish[it.index as usize].then(|| when(STATUS.equals(SUCCESS), give(FINISHED))),
                give(EMPTY),
            ],
        };
        block![gain, proposal]
    }

    pub(super) fn arbitrate_in_tree(&mut self, it: &Subject) -> Block {
        block![
            define(OUTCOME, self.call(Job::Propose, it, [])),
            when(OUTCOME.equals(PASSED), give(RUNNING)),
            self.can_finish[it.index as usize].then(|| when(OUTCOME.equals(FINISHED), give(SUCCESS))),
            give(Helper::ToStatus.of([all([OUTCOME.equals(EMPTY), self.running(it)])])),
        ]
    }

    /// A behavior in a tree is asked as if it were an arbitrator's only option.
    pub(super) fn lone_behavior(&mut self, it: &Subject) -> Block {
        let control = self.has_control(it);
        block![
            when(all([control.clone(), not(self.committed(it))]), self.run(Job::Release, it, [])),
            when(
                all([not(control), not(self.applicable(it))]),
                give(Helper::ToStatus.of([self.running(it)]))
            ),
            define(MARK, mark()),
            self.layer(Helper::Begin),
            when(
                self.call(Job::Propose, it, []).equals(PASSED),
                block![self.layer(Helper::Commit), give(RUNNING)]
            ),
            Helper::DropSince.run([MARK]),
            self.layer(Helper::Undo),
            give(FAILURE),
        ]
    }
}
