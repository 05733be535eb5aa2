//! The formulas of one root of a graph, and asking them whether something can happen.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use arbitree_agent::types::Interface;
use arbitree_agent::{Compiled, NodeIndex};
use arbitree_graph::rules::Rule;
use arbitree_graph::{JsonMap, OnFinish, Problem};
use arbitree_ir::model::{EVENTS_PER_NAME, ITEMS, Model, Request};
use arbitree_run::rules::{Claim, body_of};
use arbitree_run::{Registry, Setup};

use crate::Options;
use crate::checking::{Outcome, Question, replay};
use crate::execution::{Formulas, Setting, can_throw_alone};
use crate::goal::Goal;
use crate::limit::Deadline;
use crate::logic::{FALSE, Term, Terms};
use crate::runs::{Misfit, Sample};
use crate::solver::{Answer as Solution, SolverKind};

/// How far timers are followed for claims, and for the many searches that finding dead nodes takes.
const TICKS_COUNTED: usize = 100;
const TICKS_COUNTED_ROUGHLY: usize = 20;
/// Inferring an interface takes thousands of ticks.
const MOST_NODES_TO_INFER: usize = 500;

/// How much of the graph the formulas follow.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Detail {
    pub(crate) has_scripts: bool,
    /// The leaves that may do anything all the same.
    free: Vec<NodeIndex>,
    has_outside_writes: bool,
    is_rough: bool,
}

impl Detail {
    pub(crate) fn new(has_scripts: bool, has_outside_writes: bool) -> Self {
        Self { has_scripts, has_outside_writes, ..Self::default() }
    }

    pub(crate) fn rough() -> Self {
        Self { is_rough: true, ..Self::new(false, true) }
    }
}

/// A run that the formulas allow.
pub(crate) struct Witness {
    pub(crate) observations: Vec<JsonMap>,
    /// The nodes that are active after its last tick.
    pub(crate) active: Vec<NodeIndex>,
    /// What the formulas do not follow, and why.
    pub(crate) gaps: Vec<String>,
}

pub(crate) enum Answer {
    /// With what that rests on, but for last resorts.
    Never(Vec<String>),
    Happens(Witness),
    /// It does not happen within so many ticks, and the search ended for this reason.
    Open(u64, String),
}

type Cache<T> = RefCell<Vec<(Detail, Result<Rc<T>, String>)>>;

fn cached<T>(
    cache: &Cache<T>,
    detail: &Detail,
    make: impl FnOnce() -> Result<T, String>,
) -> Result<Rc<T>, String> {
    let known = cache.borrow().iter().find(|(own, _)| own == detail).map(|(_, made)| made.clone());
    known.unwrap_or_else(|| cache.borrow_mut().push_mut((detail.clone(), make().map(Rc::new))).1.clone())
}

pub(crate) struct Root<'a> {
    pub(crate) setup: &'a Arc<Setup>,
    pub(crate) registry: &'a Registry,
    pub(crate) options: &'a Options,
    /// Its index among the plans.
    pub(crate) plan: usize,
    pub(crate) role: Option<&'a str>,
    rules: Vec<Rule>,
    inferred: OnceCell<Option<Interface>>,
    /// The runs that chance has found for all claims at once.
    pub(crate) samples: OnceCell<Vec<(Goal, Option<Sample>)>>,
    pub(crate) misfit: OnceCell<Option<Misfit>>,
    models: Cache<Model>,
    formulas: Cache<Formulas>,
}

impl<'a> Root<'a> {
    pub(crate) fn all(setup: &'a Arc<Setup>, registry: &'a Registry, options: &'a Options) -> Vec<Self> {
        let roles = [None].into_iter().chain(setup.document.roles.keys().map(|role| Some(role.as_str())));
        let root = |(plan, role)| {
            let (rules, (inferred, samples, misfit, models, formulas)) =
                (setup.rules().iter().map(|rule| rule.source.clone()).collect(), Default::default());
            Self { setup, registry, options, plan, role, rules, inferred, samples, misfit, models, formulas }
        };
        roles.enumerate().map(root).collect()
    }

    pub(crate) fn compiled(&self) -> &'a Compiled {
        &self.setup.plans[self.plan].compiled
    }

    pub(crate) fn deadline(&self) -> Deadline {
        Deadline::after(self.options.time, &self.options.cancel)
    }

    pub(crate) fn has_interface(&self) -> bool {
        self.setup.document.interface.is_some() || self.setup.interface().of_world.is_some()
    }

    /// An inferred interface serves to find runs, and never to prove that there are none.
    fn interface(&self, detail: &Detail) -> Option<&Interface> {
        if self.has_interface() || !detail.has_scripts {
            return Some(&self.setup.interface().known);
        }
        let can_infer =
            || self.compiled().nodes.len() <= MOST_NODES_TO_INFER && self.setup.first_world(0).is_some();
        let infer =
            || arbitree_graph::interface::read(&arbitree_run::inference::infer(self.setup).ok()?).ok();
        self.inferred.get_or_init(|| can_infer().then(infer).flatten()).as_ref()
    }

    pub(crate) fn can_follow_scripts(&self) -> bool {
        self.options.uses_solver && self.interface(&Detail::new(true, false)).is_some()
    }

    pub(crate) fn model(&self, detail: &Detail) -> Result<Rc<Model>, String> {
        cached(&self.models, &Detail { has_outside_writes: false, is_rough: false, ..detail.clone() }, || {
            let assumptions = self.setup.assumptions().iter().map(|(_, claim)| &*claim.text);
            let rules =
                self.rules.iter().flat_map(|rule| [rule.when.as_deref().unwrap_or("true"), &rule.then]);
            let ids =
                Vec::from_iter(detail.free.iter().map(|&node| &self.compiled().instances[node as usize].id));
            let request = Request {
                role: self.role,
                interface: self.interface(detail).ok_or("the graph has no interface")?,
                compiles: &|node| {
                    detail.has_scripts && !ids.contains(&&self.compiled().instances[node as usize].id)
                },
                claims: &Vec::from_iter(assumptions.chain(rules).map(body_of)),
            };
            let language = self.registry.script_language().ok_or("this program runs no scripts")?;
            Model::of(&self.setup.project(), language, &request)
                .map_err(|refusal| refusal.0.first().map(Problem::to_string).unwrap_or_default())
        })
    }

    fn setting(&self, detail: &Detail) -> Setting<'_> {
        Setting {
            interface: self.interface(detail).unwrap_or(&self.setup.interface().known),
            assumptions: self.setup.assumptions().len(),
            rules: &self.rules,
            dt: self.setup.document.dt(),
            ticks_counted: if detail.is_rough { TICKS_COUNTED_ROUGHLY } else { TICKS_COUNTED },
            stops: self.setup.document.on_finish == OnFinish::Stop,
            has_outside_writes: detail.has_outside_writes,
        }
    }

    pub(crate) fn formulas(&self, detail: &Detail, deadline: &Deadline) -> Result<Rc<Formulas>, String> {
        cached(&self.formulas, detail, || {
            Formulas::of(&*self.model(detail)?, &self.setting(detail), deadline)
                .map_err(|limit| limit.to_string())
        })
    }

    /// What it rests on that these leaves never throw, if their own text shows that.
    pub(crate) fn never_throw(&self, leaves: &[NodeIndex], deadline: &Deadline) -> Option<Vec<String>> {
        let ids = Vec::from_iter(leaves.iter().map(|&node| &self.compiled().instances[node as usize].id));
        let others = (0..).zip(&self.compiled().instances).filter(|(_, it)| !ids.contains(&&it.id));
        let detail = Detail { free: others.map(|(node, _)| node).collect(), ..Detail::new(true, false) };
        let (can_throw, reads_world) =
            can_throw_alone(&*self.model(&detail).ok()?, &self.setting(&detail), leaves, deadline).ok()?;
        (!can_throw).then(|| Vec::from_iter(reads_world.then(|| FITS.into())))
    }

    /// The question for an event, in runs in which the `spared` leaves do not throw.
    pub(crate) fn question<'f>(
        &self,
        formulas: &'f Formulas,
        terms: &mut Terms,
        event: Term,
        spared: &[NodeIndex],
        assumed: &[Term],
    ) -> Question<'f> {
        let is_past_model = terms.any(formulas.fates.iter().map(|fate| fate.is_past_model));
        let none_throws = terms.all(spared.iter().map(|&node| !formulas.fates[node as usize].throws));
        // Past the model, the formulas may show an error where the engine has none, so such a tick still counts.
        let counts = terms.or(none_throws, is_past_model);
        Question {
            latches: &formulas.latches,
            given: terms.all([counts, !formulas.has_ended].into_iter().chain(assumed.iter().copied())),
            is_past_model,
            is_loose: formulas.is_loose,
            event,
        }
    }

    /// Whether the scripts rule the goal out whatever their numbers are.
    pub(crate) fn is_plainly_impossible(&self, goal: &Goal, deadline: &Deadline) -> bool {
        self.formulas(&Detail::new(true, false), &deadline.share(0.5)).is_ok_and(|formulas| {
            let terms = &mut formulas.terms.clone();
            let event = goal.event(self.compiled(), &formulas, terms);
            self.question(&formulas, terms, event, &[], &[]).never_happens(
                terms,
                SolverKind::Sat,
                &deadline.share(0.05),
            ) == Ok(true)
        })
    }

    /// Where a script does what the formulas cannot follow, it tries again with that leaf free to do anything.
    pub(crate) fn ask(
        &self,
        detail: &Detail,
        goal: &Goal,
        spared: &[NodeIndex],
        deadline: &Deadline,
    ) -> Answer {
        let (model, formulas) =
            match self.model(detail).and_then(|model| Ok((model, self.formulas(detail, deadline)?))) {
                Ok(both) => both,
                Err(reason) => return Answer::Open(0, reason),
            };
        let terms = &mut formulas.terms.clone();
        let assumed =
            Vec::from_iter(formulas.assumptions.iter().flatten().copied().filter(|_| detail.has_scripts));
        if !assumed.is_empty()
            && let Ok(Solution::Impossible(_)) =
                SolverKind::Z3.start(deadline).and_then(|mut z3| z3.check(terms, &assumed, &[]))
        {
            return Answer::Open(0, "no observation meets all the `assumptions`".into());
        }
        let event = goal.event(self.compiled(), &formulas, terms);
        let mut question = self.question(&formulas, terms, event, spared, &assumed);
        if let Goal::RuleBroken(rule) = goal {
            question.is_loose = terms.or(question.is_loose, formulas.rules[*rule].is_loose);
        }
        let outcome = match detail.has_scripts {
            true if question.never_happens(terms, SolverKind::Sat, &deadline.share(0.2)) == Ok(true) => {
                Outcome::Never
            }
            true => question.answer(terms, SolverKind::Z3, deadline),
            false => question.answer(terms, SolverKind::Sat, deadline),
        };
        let is_unfollowed = |node: &NodeIndex| {
            formulas.fates[*node as usize].is_past_model != FALSE
                && model.leaves[*node as usize].as_ref().is_some_and(|leaf| leaf.is_compiled)
        };
        let unfollowed = Vec::from_iter((0..model.live.len() as NodeIndex).filter(is_unfollowed));
        match outcome {
            Outcome::Never => Answer::Never(self.grounds(detail, goal, &formulas)),
            Outcome::Happens(trace) => {
                let mut ticks = replay(terms, &formulas.latches, &trace);
                let observations = ticks.iter_mut().map(|values| formulas.observed(&model, values)).collect();
                let is_active = |(_, active): &(NodeIndex, &Term)| {
                    ticks.last_mut().is_some_and(|values| values.holds(terms, **active))
                };
                let active = (0..).zip(&formulas.active).filter(is_active).map(|(node, _)| node).collect();
                Answer::Happens(Witness {
                    observations,
                    active,
                    gaps: self.gaps(detail, goal, &model, &formulas),
                })
            }
            Outcome::Open { ticks, limit: Some(limit) } => Answer::Open(ticks, limit.to_string()),
            Outcome::Open { .. } if !unfollowed.is_empty() => self.ask(
                &Detail { free: [detail.free.clone(), unfollowed].concat(), ..detail.clone() },
                goal,
                spared,
                deadline,
            ),
            Outcome::Open { ticks, .. } if let Some(note) = model.notes.first() => {
                Answer::Open(ticks, in_words(note))
            }
            Outcome::Open { ticks, .. } => {
                Answer::Open(ticks, format!("timers and `within` are followed for {TICKS_COUNTED} ticks"))
            }
        }
    }

    /// What a proof rests on, but for last resorts and keys.
    fn grounds(&self, detail: &Detail, goal: &Goal, formulas: &Formulas) -> Vec<String> {
        let reads_world = formulas.reads_world
            || matches!(goal, Goal::RuleBroken(rule) if formulas.rules[*rule].reads_world);
        let needs_bound = reads_world && formulas.observation.has_open_list;
        let stated = self
            .setup
            .assumptions()
            .iter()
            .zip(&formulas.assumptions)
            .filter(|(_, formula)| detail.has_scripts && formula.is_ok());
        let stated = stated.map(|((name, claim), _)| assumed(name, claim));
        let own = [
            reads_world.then(|| FITS.into()),
            needs_bound.then(|| format!("a list without a bound has at most {ITEMS} items")),
            (!formulas.arrivals.is_empty()).then(few_events),
        ];
        own.into_iter().flatten().chain(stated).collect()
    }

    fn gaps(&self, detail: &Detail, goal: &Goal, model: &Model, formulas: &Formulas) -> Vec<String> {
        let of_rule =
            if let Goal::RuleBroken(rule) = goal { formulas.rules[*rule].refusal.as_ref() } else { None };
        let of_rule = of_rule
            .filter(|_| self.has_interface())
            .map(|cause| format!("the rule is not followed, as {cause}"));
        let of_assumptions = self.setup.assumptions().iter().zip(&formulas.assumptions);
        let of_assumptions = of_assumptions.filter_map(|((name, _), formula)| {
            Some(format!("the assumption `{name}` is not used, as {}", formula.as_ref().err()?))
        });
        let of_leaves = model.refusals.iter().map(|problem| {
            format!(
                "`{}` may do anything, as {}",
                problem.node.as_deref().unwrap_or_default(),
                problem.message
            )
        });
        let of_free = detail.free.iter().map(|&node| {
            format!(
                "`{}` may do anything, as its loops or its data are not followed",
                self.compiled().key(node)
            )
        });
        let of_notes = model.notes.iter().map(in_words);
        of_rule
            .into_iter()
            .chain(
                of_assumptions.chain(of_leaves).chain(of_notes).chain(of_free).filter(|_| detail.has_scripts),
            )
            .collect()
    }
}

fn in_words(note: &Problem) -> String {
    format!("in `{}`, {}; {}", note.node.as_deref().unwrap_or_default(), note.message, note.fix)
}

pub(crate) const FITS: &str = "observations fit the interface";

pub(crate) fn few_events() -> String {
    format!("at most {EVENTS_PER_NAME} events of one name come in a tick")
}

/// How a verdict lists an assumption.
pub(crate) fn assumed(name: &str, claim: &Claim) -> String {
    format!("{name}: {}", claim.text)
}
