//! The formulas of a whole tick, with those of the claims that are judged after it.

use std::collections::BTreeSet;

use arbitree_agent::types::Interface;
use arbitree_agent::{AgentEvent, Call, NodeIndex, Status, Text};
use arbitree_core::{Kind, StateVariable};
use arbitree_graph::JsonMap;
use arbitree_graph::rules::Rule;
use arbitree_ir::model::{Claim, EVENTS_PER_NAME, Model};
use arbitree_ir::{self as ir, Expr, Helper, Literal, Type};
use arbitree_testing::with_events;
use indexmap::IndexSet;

use super::data::Domain;
use super::observation::{Observation, Reader};
use super::{Entered, Executor, Fate, Frame, NONE, RUNNING, Reads, SUCCESS};
use crate::checking::Latch;
use crate::limit::{Deadline, Limit, Limited};
use crate::logic::{FALSE, Operator, TRUE, Term, Terms, Valuation, Value};

/// The claims of the model are the assumptions, and then the `when` and `then` of each rule.
pub(crate) struct Setting<'a> {
    pub(crate) interface: &'a Interface,
    pub(crate) assumptions: usize,
    pub(crate) rules: &'a [Rule],
    pub(crate) dt: f64,
    /// Timers and counters are followed exactly up to this many ticks.
    pub(crate) ticks_counted: usize,
    /// The run ends when its root does.
    pub(crate) stops: bool,
    /// The keys that no node writes may change between ticks.
    pub(crate) has_outside_writes: bool,
}

pub(crate) struct RuleFormulas {
    pub(crate) applies: Term,
    pub(crate) is_broken: Term,
    pub(crate) is_loose: Term,
    pub(crate) reads_world: bool,
    /// Why its text is not followed, if it is not.
    pub(crate) refusal: Option<String>,
}

pub(crate) struct Formulas {
    pub(crate) terms: Terms,
    pub(crate) latches: Vec<Latch>,
    /// By node.
    pub(crate) fates: Vec<Fate>,
    /// By node, at the end of the tick.
    pub(crate) active: Vec<Term>,
    pub(crate) has_commands: Term,
    pub(crate) has_ended: Term,
    pub(crate) is_loose: Term,
    pub(crate) rules: Vec<RuleFormulas>,
    /// Each as a formula, or why it is none.
    pub(crate) assumptions: Vec<Result<Term, String>>,
    pub(crate) reads_world: bool,
    /// The keys that are read, and that no node writes.
    pub(crate) constant_keys: Vec<String>,
    pub(crate) observation: Observation,
    /// For each event, and each count from 1 up: whether so many come in the tick.
    pub(crate) arrivals: Vec<Vec<Term>>,
    texts: IndexSet<Text>,
}

/// What a claim comes to.
struct Judgement {
    holds: Term,
    throws: Term,
    reads: Reads,
}

impl<'m> Executor<'m> {
    fn new(model: &'m Model, setting: &'m Setting<'m>, deadline: &'m Deadline) -> Limited<Self> {
        let (mut terms, module) = (Terms::default(), &model.module);
        let definitions = module.scripts.as_ref().ok_or(Limit::Size)?;
        let mut this = Self {
            fates: vec![Fate::before_tick(&mut terms); model.live.len()],
            texts: Status::ALL
                .iter()
                .map(|status| status.name().into())
                .chain(definitions.choices.keys().cloned())
                .collect(),
            program: model.plan.compiled.program(),
            frame: Frame::new(0, TRUE, Vec::new()),
            entered: Entered::new(0, Call::Rule),
            is_loose: FALSE,
            tick: None,
            arrivals: Value::Nothing,
            work: 0,
            control_steps: 0,
            latches: Vec::new(),
            fields: Default::default(),
            owned: Default::default(),
            written_keys: BTreeSet::new(),
            board: Default::default(),
            commands: Default::default(),
            observation: Default::default(),
            reads: Reads::default(),
            arms: Default::default(),
            constants: Default::default(),
            model,
            definitions,
            setting,
            deadline,
            terms,
        };
        this.board.indices = model.keys.iter().map(|key| key.name.to_lowercase()).zip(0..).collect();
        module
            .fields
            .iter()
            .for_each(|(name, field)| this.owned.entry(field.owner).or_default().push((name, field)));
        let mut note = |expr: &Expr| match expr {
            Expr::Literal(Literal::Text(text) | Literal::Choice(text)) => this.texts.extend([text.clone()]),
            Expr::Helper(Helper::MarkWritten, key)
                if let Expr::Literal(Literal::Named(_, name)) = &key[0] =>
            {
                this.written_keys.extend([this.board.index_of(name)])
            }
            _ => {}
        };
        module.functions.iter().for_each(|function| ir::visit(&function.body, &mut note));
        definitions
            .constants
            .iter()
            .chain(&definitions.params)
            .chain(model.keys.iter().map(|key| &key.first))
            .for_each(|constant| constant.visit(&mut note));
        this.board.is_unknown = (0..).zip(&model.leaves).any(|(node, leaf)| {
            let (Some(leaf), is_control) = (leaf, this.program.node(node).kind == Kind::Control) else {
                return false;
            };
            let acts = leaf.calls.iter().any(|call| !call.is_question());
            !leaf.is_compiled
                && ((acts && leaf.powers.writes) || (is_control && !this.written_keys.is_empty()))
        });
        this.observation.world = this.observed(&setting.interface.observation, &definitions.world);
        Ok(this)
    }

    /// Runs `run` from any state, and makes latches of that state.
    fn with_state<T>(&mut self, run: impl FnOnce(&mut Self) -> Limited<T>) -> Limited<T> {
        let (mut cells, mut before, model) = (Vec::new(), Vec::new(), self.model);
        let latch = &mut |this: &mut Self, domain| this.latch(domain, &mut cells);
        for (name, field) in &model.module.fields {
            let value = match field.holds {
                Type::Array(_, length) => (0..length).map(|_| self.build_field(field, latch)).collect(),
                _ => self.build_field(field, latch),
            };
            let mut now = value.clone();
            // It is empty between ticks, and the outside fills it.
            if field.variable == StateVariable::Sent {
                now = value.parts().iter().map(|_| self.input(Domain::up_to(EVENTS_PER_NAME))).collect();
                self.arrivals = now.clone();
            }
            self.fields.insert(name, now);
            before.push(value);
        }
        for (index, key) in model.keys.iter().enumerate() {
            let value = if self.is_set_from_outside(index) {
                self.build(&key.holds, &mut Self::input)
            } else if self.written_keys.contains(&index) {
                self.build(&key.holds, latch)
            } else {
                self.value(&key.first)?
            };
            self.board.now.push([value, Value::Flag(FALSE)]);
        }
        let (keys, result, cells) = (self.board.layer(), run(self)?, &mut cells.into_iter());
        for ((name, field), now) in model.module.fields.iter().zip(before) {
            let (first, mut next) = (self.literal(&field.first), self.fields[&**name].clone());
            if matches!(field.variable, StateVariable::Since | StateVariable::Started) {
                next = self.aged(&now, &next);
            }
            self.connect(&now, &first, &next, cells);
        }
        for index in self.written_keys.clone().into_iter().filter(|&index| !model.keys[index].is_shared) {
            let first = self.value(&model.keys[index].first)?;
            self.connect(&keys.part(index).part(0), &first, &self.board.value(index), cells);
        }
        Ok(result)
    }

    /// Where the claim cannot be followed, it may be true, false or an error.
    fn judge(&mut self, claim: usize) -> Limited<Judgement> {
        let (mut holds, mut throws) = (self.terms.flag(), self.terms.flag());
        let outer = std::mem::take(&mut self.reads);
        if let Ok(Claim { function, reads_items }) = self.model.claims[claim] {
            let root = self.fates[0].clone();
            let is_hidden = self.list_commands(reads_items);
            self.fates[0].is_past_model = FALSE;
            self.enter(0, Call::Check);
            let answer = self.only_if(!is_hidden, |this| this.call(function, Vec::new()))?.flag();
            let is_unknown = self.terms.or(is_hidden, self.fates[0].is_past_model);
            self.fates[0] = root;
            (holds, throws) = (
                self.terms.choose(is_unknown, holds, answer),
                self.terms.choose(is_unknown, throws, self.entered.has_failed),
            );
        }
        let reads = std::mem::replace(&mut self.reads, outer);
        Ok(Judgement { holds: self.terms.and(holds, !throws), throws, reads })
    }

    fn assumption(&mut self, claim: usize) -> Limited<Result<Term, String>> {
        let Judgement { holds, throws, reads } = self.judge(claim)?;
        // Where it throws, it says nothing, and so rules nothing out.
        let holds = self.terms.or(holds, throws);
        Ok(self.model.claims[claim]
            .clone()
            .and_then(|_| if reads.agent { Err("it reads more than `ctx.world`".into()) } else { Ok(holds) }))
    }

    /// A latch counts the ticks for which the rule has waited for its `then`. No tick follows one that `is_last`.
    fn watch(&mut self, rule: &Rule, first_claim: usize, is_last: Term) -> Limited<RuleFormulas> {
        let (when, then) = (self.judge(first_claim)?, self.judge(first_claim + 1)?);
        let (within, mut cells) = (rule.within.min(self.setting.ticks_counted as u64) as i64, Vec::new());
        let waited = self.latch(Domain::up_to(within as usize), &mut cells);
        let (is_waiting, [zero, one]) =
            (!self.terms.is(&waited, 0), [0, 1].map(|whole| self.terms.whole(whole)));
        let (is_judged, is_last_chance) =
            (self.terms.or(when.holds, is_waiting), self.terms.is(&waited, within));
        let (is_unmet, longer) =
            (self.terms.and(is_judged, !then.holds), self.terms.operate(Operator::Add, &waited, &one));
        let next = self.terms.select(is_unmet, &longer, &zero);
        self.connect(&waited, &zero, &next, &mut cells.into_iter());
        let (is_late, throws) =
            (self.terms.and(is_unmet, is_last_chance), self.terms.and(is_judged, then.throws));
        let is_cut_off = self.terms.and(is_unmet, is_last);
        Ok(RuleFormulas {
            applies: when.holds,
            is_broken: self.terms.any([when.throws, throws, is_late, is_cut_off]),
            is_loose: if rule.within > within as u64 { is_late } else { FALSE },
            reads_world: when.reads.world || then.reads.world,
            refusal: self.model.claims[first_claim..][..2].iter().find_map(|claim| claim.clone().err()),
        })
    }
}

impl Formulas {
    pub(crate) fn of(model: &Model, setting: &Setting<'_>, deadline: &Deadline) -> Limited<Self> {
        let mut it = Executor::new(model, setting, deadline)?;
        let (assumptions, is_last, rules) = it.with_state(|it| {
            let assumptions =
                (0..setting.assumptions).map(|claim| it.assumption(claim)).collect::<Limited<Vec<_>>>()?;
            let status = it.call(0, Vec::new())?;
            let is_last = if setting.stops { !it.terms.is(&status, RUNNING) } else { FALSE };
            // The rules leave no record of a `when` or of a disabled node, and the engine may.
            let asked = BTreeSet::from_iter(it.program.option_conditions().map(|node| node as usize));
            let is_ticked = |node: usize| node < it.program.node(0).end as usize && !asked.contains(&node);
            for node in
                Vec::from_iter((0..model.live.len()).filter(|&node| !model.live[node] || !is_ticked(node)))
            {
                it.fates[node].status =
                    it.terms.any_of(NONE..if model.live[node] { RUNNING } else { SUCCESS });
            }
            let rules = setting
                .rules
                .iter()
                .enumerate()
                .map(|(index, rule)| it.watch(rule, setting.assumptions + 2 * index, is_last));
            Ok((assumptions, is_last, rules.collect::<Limited<Vec<_>>>()?))
        })?;
        let has_ended = it.terms.flag();
        it.latches.push(Latch {
            variable: has_ended,
            first: FALSE,
            next: Value::Flag(is_last),
            group: it.latches.len(),
        });
        let is_constant = |(index, key): &(usize, &arbitree_ir::model::Key)| {
            !it.written_keys.contains(index) && !key.is_shared && it.board.read.contains(&*key.label)
        };
        let counts = |count: &Value| {
            Vec::from_iter((1..=EVENTS_PER_NAME as i64).map(|it_is| it.terms.is(count, it_is)))
        };
        let arrivals = it.arrivals.parts().iter().map(counts).collect();
        Ok(Self {
            arrivals,
            constant_keys: model
                .keys
                .iter()
                .enumerate()
                .filter(is_constant)
                .filter(|_| !it.board.is_unknown)
                .map(|(_, key)| key.label.clone())
                .collect(),
            active: (0..model.live.len() as NodeIndex).map(|node| it.is_active(node)).collect(),
            has_commands: it.has_commands(),
            reads_world: it.reads.world,
            is_loose: it.is_loose,
            terms: it.terms,
            latches: it.latches,
            fates: it.fates,
            observation: it.observation,
            texts: it.texts,
            has_ended,
            rules,
            assumptions,
        })
    }

    /// What a test would have under `observe`, with the tick's events.
    pub(crate) fn observed(&self, model: &Model, values: &mut Valuation) -> JsonMap {
        let mut events = Vec::new();
        for (event, counts) in model.plan.compiled.events.iter().zip(&self.arrivals) {
            let count =
                counts.iter().position(|&count| values.holds(&self.terms, count)).map_or(0, |it| it + 1);
            events.extend(std::iter::repeat_n(
                AgentEvent::new(event.name.clone(), event.holds.example()),
                count,
            ));
        }
        let mut reader = Reader { terms: &self.terms, texts: &self.texts, values };
        let definitions = model.module.scripts.as_ref();
        with_events(
            definitions.map(|it| reader.observation(&self.observation, it)).unwrap_or_default(),
            &events,
        )
    }
}

/// Whether these leaves may throw, as far as their own text shows, and whether they read the observation.
pub(crate) fn can_throw_alone(
    model: &Model,
    setting: &Setting<'_>,
    nodes: &[NodeIndex],
    deadline: &Deadline,
) -> Limited<(bool, bool)> {
    let mut it = Executor::new(model, setting, deadline)?;
    it.with_state(|it| {
        for &node in nodes {
            for &call in model.leaves[node as usize].iter().flat_map(|leaf| &leaf.calls) {
                let Some(&function) = model.entries.get(&(node, call)).filter(|_| call != Call::Next) else {
                    return Ok((true, false));
                };
                // An earlier call may have changed what this one finds.
                let (fields, board) = (it.fields.clone(), it.board.now.clone());
                it.enter(node, call);
                it.call(function, Vec::new())?;
                if it.entered.has_failed != FALSE
                    || it.fates[node as usize].is_past_model != FALSE
                    || !it.board.read.is_empty()
                    || (it.reads.world && it.observation.has_open_list)
                {
                    return Ok((true, false));
                }
                (it.fields, it.board.now) = (fields, board);
            }
        }
        Ok((false, it.reads.world))
    })
}
