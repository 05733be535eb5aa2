//! What lasts from tick to tick, as latches.

use arbitree_agent::{NodeIndex, Status};
use arbitree_core::{Kind, Setting, StateVariable};
use arbitree_ir::{Field, Type};

use super::data::Domain;
use super::{Executor, FAILURE, NONE, SKIPPED, SUCCESS};
use crate::checking::Latch;
use crate::logic::{FALSE, Operator, Sort, Term, Value};

/// A flag or a number of the state, with the index of its first latch.
pub(super) type Cell = (Domain, usize);

impl<'m> Executor<'m> {
    /// The length of a tick in microseconds, and by how much rounding can change the length of several.
    fn tick_length(&self) -> (f64, f64) {
        let micros = self.setting.dt * 1e6;
        if (micros - micros.round()).abs() < 1e-9 { (micros.round(), 0.0) } else { (micros, 2.0) }
    }

    fn domain_of(&self, field: &Field) -> Option<Domain> {
        let (owner, kind) =
            (field.owner.unwrap_or(0), field.owner.map(|owner| self.program.node(owner).kind));
        Some(match (field.variable, kind) {
            (StateVariable::Holder | StateVariable::State, ..) => Domain::Wholes(
                [NONE]
                    .into_iter()
                    .chain(
                        self.program
                            .children(owner)
                            .filter(|&option| self.model.live[option as usize])
                            .map(i64::from),
                    )
                    .collect(),
            ),
            (StateVariable::Finishes | StateVariable::Sent | StateVariable::Taken, ..) => Domain::up_to(0),
            (StateVariable::Retreat, ..) => Domain::Wholes(vec![NONE]),
            (StateVariable::Started, ..) => Domain::up_to(1),
            (StateVariable::Since, Some(kind)) => {
                let clocks = match kind {
                    Kind::TimedCondition { for_seconds, release_seconds, .. } => {
                        vec![for_seconds, release_seconds]
                    }
                    _ => self
                        .program
                        .transitions_of(owner)
                        .1
                        .iter()
                        .filter_map(|it| it.after)
                        .chain(kind.retention().clock)
                        .collect(),
                };
                let (length, slack) = self.tick_length();
                let ticks = |seconds| {
                    if let Setting::Fixed(seconds) = seconds {
                        (((seconds * 1e6 + 0.5).floor() + slack) / length).ceil() as usize
                    } else {
                        usize::MAX
                    }
                };
                Domain::up_to(
                    clocks.into_iter().map(ticks).max().unwrap_or(0).min(self.setting.ticks_counted),
                )
            }
            (StateVariable::Attempts, Some(Kind::Retry { times } | Kind::Repeat { times })) => match times {
                Setting::Fixed(times) if times <= self.setting.ticks_counted as f64 => {
                    Domain::up_to(times as usize)
                }
                _ => Domain::Int(Some([0, u32::MAX.into()])),
            },
            (StateVariable::Cursor | StateVariable::Successes | StateVariable::Failures, ..) => {
                Domain::up_to(self.program.children(owner).count())
            }
            // Each of these may hold any value of its type.
            (
                StateVariable::Running
                | StateVariable::Control
                | StateVariable::Test
                | StateVariable::Result
                | StateVariable::AnySucceeded
                | StateVariable::Ended
                | StateVariable::Attempts
                | StateVariable::Since
                | StateVariable::Over
                | StateVariable::Cooling
                | StateVariable::Stopped
                | StateVariable::Outcome
                | StateVariable::Entered
                | StateVariable::Waits
                | StateVariable::Ending
                | StateVariable::Visited
                | StateVariable::Objected
                | StateVariable::Answer
                | StateVariable::Changing
                | StateVariable::This,
                ..,
            ) => return None,
        })
    }

    /// A value that the field may hold. For an array, one that an item may.
    pub(super) fn build_field(
        &mut self,
        field: &Field,
        make: &mut dyn FnMut(&mut Self, Domain) -> Value,
    ) -> Value {
        match (self.domain_of(field), &field.holds) {
            (Some(domain), _) => make(self, domain),
            (None, Type::Array(item, _)) => self.build(item, make),
            (None, holds) => self.build(holds, make),
        }
    }

    /// Anything of the domain, as the start of a tick finds it.
    pub(super) fn latch(&mut self, domain: Domain, cells: &mut Vec<Cell>) -> Value {
        let (value, variables) = match &domain {
            Domain::Wholes(wholes) => {
                let (conditions, flags) = self.terms.one_of(wholes.len());
                let alternatives =
                    wholes.iter().map(|&whole| self.terms.int(whole)).zip(conditions).collect();
                (self.terms.gather(alternatives), flags)
            }
            other => {
                let value = self.input(other.clone());
                (value.clone(), vec![self.terms.folded(&value)])
            }
        };
        let group = self.latches.len();
        self.latches.extend(variables.into_iter().map(|variable| Latch {
            variable,
            first: FALSE,
            next: Value::Nothing,
            group,
        }));
        cells.push((domain, group));
        value
    }

    /// Gives the latches of `now` their first and their next values. A part that is not in use keeps its value.
    pub(super) fn connect(
        &mut self,
        now: &Value,
        first: &Value,
        next: &Value,
        cells: &mut dyn Iterator<Item = Cell>,
    ) {
        if let Value::Parts(parts) = now {
            return parts
                .iter()
                .enumerate()
                .for_each(|(index, part)| self.connect(part, &first.part(index), &next.part(index), cells));
        }
        let Some((domain, group)) = (*now != Value::Nothing).then(|| cells.next()).flatten() else { return };
        let next = if *next == Value::Nothing { now } else { next };
        if let Domain::Wholes(wholes) = domain {
            let (first, mut is_above) =
                (self.terms.wholes(first).first().map_or(wholes[0], |first| first.0), FALSE);
            for (index, pair) in wholes.windows(2).enumerate().rev() {
                let is_this = self.terms.is(next, pair[1]);
                is_above = self.terms.or(is_above, is_this);
                (self.latches[group + index].first, self.latches[group + index].next) =
                    ((first > pair[0]).into(), Value::Flag(is_above));
            }
            return;
        }
        let first = match (first, domain) {
            (Value::Nothing, Domain::Int(_)) => self.terms.int(0),
            (Value::Nothing, Domain::Float(_)) => self.terms.float(0.0),
            _ => self.terms.folded(first),
        };
        (self.latches[group].first, self.latches[group].next) = (first, self.terms.total(next));
    }

    /// An age after the tick. It stops at the highest that `now` can be.
    pub(super) fn aged(&mut self, now: &Value, age: &Value) -> Value {
        if let Value::Parts(parts) = now {
            return parts.iter().zip(age.parts()).map(|(now, age)| self.aged(now, age)).collect();
        }
        let highest = self.terms.wholes(now).into_iter().map(|(age, _)| age).max().unwrap_or(0);
        let older = self
            .terms
            .wholes(age)
            .into_iter()
            .map(|(age, condition)| (self.terms.int(highest.min(age + 1)), condition))
            .collect();
        self.terms.gather(older)
    }

    pub(super) fn has_elapsed(&mut self, age: &Value, micros: &Value) -> Value {
        let ((length, slack), chance, mut answers) = (self.tick_length(), self.terms.flag(), Vec::new());
        for (age, condition) in self.terms.wholes(age) {
            let [surely, maybe] = [-slack, slack].map(|slack| {
                let passed =
                    self.terms.whole(if age == 0 { 0 } else { (age as f64 * length + slack) as i64 });
                !self.terms.is_below(&passed, micros)
            });
            let is_open = if age == self.setting.ticks_counted as i64 {
                !surely
            } else {
                self.terms.and(maybe, !surely)
            };
            let (by_chance, here) = (self.terms.and(is_open, chance), self.here());
            let is_loose = self.terms.all([here, condition, by_chance]);
            self.is_loose = self.terms.or(self.is_loose, is_loose);
            answers.push((self.terms.or(surely, by_chance), condition));
        }
        self.terms.gather(answers)
    }

    pub(super) fn tick_number(&mut self) -> Value {
        if self.tick.is_none() {
            let [first, one, last] = [0, 1, 1 << 53].map(|whole| self.terms.int(whole));
            let variable = self.terms.variable(Sort::Int, Some([first, last]));
            let next = Value::number(self.terms.apply(Operator::Add, variable, one));
            self.latches.push(Latch { variable, first, next, group: self.latches.len() });
            self.tick = Some(variable);
        }
        self.tick.map(Value::number).unwrap_or_default()
    }

    /// The name of a node's field, and its index there if actions share it.
    pub(super) fn field_of(
        &self,
        node: NodeIndex,
        variable: StateVariable,
    ) -> Option<(&'m str, Option<usize>)> {
        let action = self.model.actions.binary_search(&node).ok();
        let of_actions = self
            .owned
            .get(&None)
            .filter(|_| action.is_some())
            .into_iter()
            .flatten()
            .map(|field| (field, action));
        let mut fields =
            self.owned.get(&Some(node)).into_iter().flatten().map(|field| (field, None)).chain(of_actions);
        fields.find(|((_, field), _)| field.variable == variable).map(|((name, _), index)| (*name, index))
    }

    pub(super) fn read_field(&self, node: NodeIndex, variable: StateVariable) -> Value {
        let read = |(name, index): (&str, Option<usize>)| {
            index.map_or(self.fields[name].clone(), |index| self.fields[name].part(index))
        };
        self.field_of(node, variable).map(read).unwrap_or_default()
    }

    pub(super) fn is_active(&mut self, node: NodeIndex) -> Term {
        self.terms.any(
            [StateVariable::Running, StateVariable::Control]
                .map(|variable| self.read_field(node, variable).flag()),
        )
    }

    fn named(&self, name: &str) -> Vec<NodeIndex> {
        let instances = (0..).zip(&self.model.plan.compiled.instances);
        instances.filter(|(_, it)| &*it.id == name || &*it.key == name).map(|(node, _)| node).collect()
    }

    pub(super) fn is_active_by_name(&mut self, name: &str) -> Term {
        let each = Vec::from_iter(self.named(name).into_iter().map(|node| self.is_active(node)));
        self.terms.any(each)
    }

    pub(super) fn note_status(&mut self, node: NodeIndex, condition: Term, status: &Value) {
        let here = self.here();
        let condition = self.terms.and(here, condition);
        self.fates[node as usize].status =
            self.terms.select(condition, status, &self.fates[node as usize].status);
    }

    /// Of several instances, one that is active counts, and else the last that has ended.
    pub(super) fn status_by_name(&mut self, name: &str) -> Value {
        use arbitree_ir::Case;
        let mut status = self.wrapped(Case::Unit, Value::Nothing);
        let mut prefer = |this: &mut Self, condition: Term, wanted: Status| {
            let text = this.text(&wanted.name().into());
            let text = this.terms.whole(text);
            let wanted = this.wrapped(Case::Record, text);
            status = this.terms.select(condition, &wanted, &status);
        };
        for node in self.named(name) {
            for (number, wanted) in
                [(SKIPPED, Status::Skipped), (SUCCESS, Status::Success), (FAILURE, Status::Failure)]
            {
                let is_it = self.terms.is(&self.fates[node as usize].status, number);
                prefer(self, is_it, wanted);
            }
        }
        let is_active = self.is_active_by_name(name);
        prefer(self, is_active, Status::Running);
        status
    }
}
