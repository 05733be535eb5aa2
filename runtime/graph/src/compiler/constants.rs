//! Finds constants that a key's declared type rules out.

use std::collections::HashSet;

use arbitree_agent::types::ExtraFields;
use arbitree_core::Kind;

use super::Plan;
use crate::problem::Problem;

pub(super) fn misfits(plan: &Plan) -> Vec<Problem> {
    let (compiled, mut problems, mut seen) = (&plan.compiled, Vec::new(), HashSet::new());
    for ((node, instance), source) in compiled.nodes.iter().zip(&compiled.instances).zip(&plan.sources) {
        let (key, constants, field, what) = match &node.kind {
            Kind::Set { from, to } => (*to, std::slice::from_ref(from), "value", "the value for"),
            Kind::Switch { variable, cases } => {
                (*variable, compiled.program().list(*cases), "cases", "a case of")
            }
            _ => continue,
        };
        let key = &compiled.slots[key as usize];
        for constant in
            constants.iter().map(|&slot| &compiled.slots[slot as usize]).filter(|it| it.name.is_none())
        {
            if let Some(mismatch) = key.holds.mismatch(&constant.first, ExtraFields::Refused) {
                let message = format!(
                    "{what} the key `{}` {}",
                    key.name.as_deref().unwrap_or_default(),
                    mismatch.cause
                );
                let problem = Problem::warning(&source.file, message, "correct it, or the key's type");
                if seen.insert((&source.file, &instance.id, problem.message.clone())) {
                    problems.push(problem.on_node(&instance.id).in_field(field));
                }
            }
        }
    }
    problems
}
