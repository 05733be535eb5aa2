//! Calls of leaves: of those that are compiled, and of those that may do anything.

use arbitree_agent::{Call, NodeIndex};
use arbitree_core::{Kind, StateVariable};

use super::data::Domain;
use super::{Entered, Executor, NONE, RUNNING};
use crate::last_resorts::always_applies;
use crate::limit::Limited;
use crate::logic::{FALSE, TRUE, Term, Value};

impl Executor<'_> {
    pub(super) fn is_compiled(&self, node: NodeIndex) -> bool {
        self.model.leaves[node as usize].as_ref().is_some_and(|leaf| leaf.is_compiled)
    }

    pub(super) fn enter(&mut self, node: NodeIndex, call: Call) {
        self.entered = Entered::new(node, call);
        self.control_steps += u32::from(call == Call::Next);
        if self.control_steps > arbitree_core::STEPS_OF_ALL_CONTROLS {
            self.past_model(TRUE);
        }
        if call != Call::Applicable {
            self.note(node, TRUE, |fate| &mut fate.runs);
        }
    }

    pub(super) fn fail(&mut self, condition: Term) {
        let here = self.here();
        let fails = self.terms.and(here, condition);
        self.entered.has_failed = self.terms.or(self.entered.has_failed, fails);
    }

    /// The interpreter passes on an argument that does not fit.
    pub(super) fn fail_to_fit(&mut self, condition: Term) {
        if self.entered.is_fitting {
            let is_first_error = self.terms.and(condition, !self.entered.has_failed);
            self.past_model(is_first_error);
        }
        self.fail(condition);
    }

    fn result(&mut self, has_failed: Term, value: Value) -> Value {
        self.note(self.entered.node, has_failed, |fate| &mut fate.throws);
        if self.entered.call == Call::Verify {
            let rejects = self.terms.and(!has_failed, !value.flag());
            self.note(self.entered.node, rejects, |fate| &mut fate.rejects);
        }
        Value::from_iter([Value::Flag(has_failed), value])
    }

    pub(super) fn compiled_result(
        &mut self,
        run: impl FnOnce(&mut Self) -> Limited<Value>,
    ) -> Limited<Value> {
        let value = run(self)?;
        Ok(self.result(self.entered.has_failed, value))
    }

    fn may_emit(&self, node: NodeIndex) -> bool {
        self.model.leaves[node as usize].as_ref().is_some_and(|leaf| leaf.powers.emits)
    }

    /// Any number of commands, or none.
    fn send_anything(&mut self) {
        let (sends, has_more) = (self.terms.flag(), self.terms.flag());
        self.send(sends, None, has_more);
    }

    /// Any answer, or an error.
    pub(super) fn unknown_result(&mut self, call: Call) -> Value {
        if call == Call::Applicable && always_applies(self.model, self.entered.node) {
            return self.result(FALSE, Value::Flag(TRUE));
        }
        if !call.is_question() && self.may_emit(self.entered.node) {
            self.send_anything();
        }
        let value = match call {
            Call::Cost => self.input(Domain::Float(None)),
            Call::Tick => self.terms.any_of(0..=RUNNING),
            _ if call.is_question() => self.any_flag(),
            _ => Value::Nothing,
        };
        let has_failed = self.terms.flag();
        self.result(has_failed, value)
    }

    /// A `control` node whose script is not known may tick and halt its children in any way. So all below it
    /// may be in any state afterwards, but that a node is only active below one that is.
    pub(super) fn unknown_control(&mut self, control: NodeIndex) -> Value {
        let (here, program) = (self.here(), self.program);
        self.send_anything();
        let mut involved = vec![control];
        for node in Vec::from_iter(
            (control + 1..program.node(control).end).filter(|&node| self.model.live[node as usize]),
        ) {
            let (it, parent) = (program.node(node), program.node(node).parent);
            let mut may_be_active = if parent == control { TRUE } else { self.is_active(parent) };
            // A last resort may stand in beside the holder.
            if it.option.is_some_and(|option| !option.last_resort) {
                let is_holder = self.terms.is(&self.read_field(parent, StateVariable::Holder), node.into());
                may_be_active = self.terms.and(may_be_active, is_holder);
            }
            let fields = Vec::from_iter(
                [Some(node), None].iter().filter_map(|owner| self.owned.get(owner)).flatten().copied(),
            );
            for (name, field) in fields {
                // A field that the actions share is the same variable as other nodes' own.
                let Some((_, index)) = self.field_of(node, field.variable).filter(|(own, _)| *own == name)
                else {
                    continue;
                };
                let mut any = match &field.holds {
                    arbitree_ir::Type::Array(_, length) if index.is_none() => {
                        (0..*length).map(|_| self.build_field(field, &mut Self::input)).collect()
                    }
                    _ => self.build_field(field, &mut Self::input),
                };
                if field.variable.is_activity() {
                    any = Value::Flag(self.terms.and(any.flag(), may_be_active));
                }
                let new = self.terms.select(here, &any, &self.read_field(node, field.variable));
                self.fields
                    .insert(name, index.map_or(new.clone(), |index| self.fields[name].with_part(index, new)));
            }
            let status = self.terms.any_of(NONE..RUNNING);
            self.note_status(node, TRUE, &status);
            involved.extend(
                [node]
                    .into_iter()
                    .chain(it.estimators())
                    .chain(it.option.iter().flat_map(|option| option.conditions()))
                    .chain(if let Kind::BestOf { filter, .. } = it.kind { filter } else { None }),
            );
            if let Kind::Arbitrator { verifiers, .. } | Kind::Verify { verifiers } = it.kind {
                involved.extend(program.list(verifiers));
            }
        }
        for node in involved {
            let flags: [fn(&mut super::Fate) -> &mut Term; 4] = [
                |fate| &mut fate.runs,
                |fate| &mut fate.wins,
                |fate| &mut fate.throws,
                |fate| &mut fate.rejects,
            ];
            for flag in flags {
                let may = self.terms.flag();
                self.note(node, may, flag);
            }
        }
        self.terms.any_of(0..=RUNNING)
    }
}
