//! The struct of parameters, which the user may change on the device.

use arbitree_agent::types::{ExtraFields, Field};
use arbitree_agent::{NodeIndex, Param, Text};

use super::convert::Misfit;
use super::ty::Ty;
use super::values::Val;
use super::{Outcome, Translator};
use crate::form::{Case, Expr, Op, Variable};
use crate::interface::Interface;

pub(super) fn entries(interface: &Interface, node: NodeIndex) -> Vec<(Text, Param)> {
    match &interface.compiled().instances[node as usize].params {
        Param::Map(entries) => entries.clone(),
        Param::Fixed(value) => value
            .as_map()
            .into_iter()
            .flatten()
            .map(|(name, part)| (name.clone(), Param::Fixed(part.clone())))
            .collect(),
        Param::Board(_) | Param::List(_) => Vec::new(),
    }
}

impl Translator<'_> {
    /// `ctx.params` is a copy, so the keys in it are read now. Any other value stays as it is.
    pub(super) fn with_keys_read(&mut self, value: Val) -> Outcome<Val> {
        let is_fixed = |entry: &(Text, Param)| matches!(entry.1, Param::Fixed(_));
        if value.ty.case() != Some(Case::Params)
            || entries(self.interface, self.frame.node).iter().all(is_fixed)
        {
            return Ok(value);
        }
        let params = self.data(value)?;
        Ok(self.copied("params", params))
    }

    /// Puts the parameters of the frame's node into the struct. A string stays a constant, which may name a
    /// key or a field, unless it is declared as a choice.
    pub(super) fn store_params(&mut self, declared: &[Field]) -> Outcome<()> {
        let (node, mut fields) = (self.frame.node, Vec::new());
        for (name, param) in entries(self.interface, node) {
            let Param::Fixed(value) = param else { continue };
            let declared = declared.iter().find(|field| {
                field.name == name && field.holds.mismatch(&value, ExtraFields::Refused).is_none()
            });
            let declared = declared
                .and_then(|field| Ty::of_declared(&field.holds))
                .filter(|ty| !ty.any(&|part| part.has(Case::Text)));
            if declared.is_some() || !(value.is_unit() || value.as_str().is_some()) {
                let given = self.constant(&value)?;
                let ty = declared.map_or(given.ty.clone(), |declared| declared.join(&given.ty));
                let expr = self.convert(given, &ty, Misfit::Fails)?;
                fields.push((name, Val { ty, expr }));
            }
        }
        if !fields.is_empty() {
            let name = self.interface.nodes[node as usize].clone();
            let ty = Ty::record(fields.iter().map(|(name, value)| (name.clone(), value.ty.clone())));
            let type_name = self.pass.layouts.free_name(&format!("{name}_params"));
            let holds = self.pass.layouts.named(&ty, Some(type_name), &[]);
            let first = self.plain_record(fields)?;
            // Only the name of the member matters here. The whole struct's type is known last.
            let member = Variable { name: name.clone().into(), holds };
            let expr = Expr::Member(Op::Params.of(crate::form::Type::Nothing, []).into(), member);
            self.pass.params.insert(node, Val { ty, expr });
            self.pass.first_params.push((name.into(), first));
        }
        Ok(())
    }
}
