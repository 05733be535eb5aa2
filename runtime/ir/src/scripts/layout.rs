//! Which type of the generated code holds each set of values.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_agent::types::Type as Declared;
use arbitree_graph::display::identifier;
use indexmap::IndexMap;

use super::ty::Ty;
use crate::form::{Case, Data, Form, Member, Type};
use crate::names::{c_member, field_name};

/// What the templates call their own types and functions, and what Rust's prelude has.
const TAKEN: &str = "blackboard bool box call children choice clone command commands context copy current data \
    default drop emit eq err error event fail float from get graph handwritten init instance int into iterator \
    key kind l layer leaves list name next node none ok option outcome params partialeq queries random result \
    self send set sized some state status step stream string sync text tick trace type unset value vec walker \
    world write writer frame ownleaves ownqueries reader answers part difference";

#[derive(Default)]
pub(super) struct Layouts {
    /// The room that a list without a bound gets.
    pub(super) spare: usize,
    known: HashMap<Ty, Type>,
    /// By form, with the members of a record sorted. Each comes after its parts.
    pub(super) data: IndexMap<Form, Arc<Data>>,
    /// Further names of types, as the interface has them.
    pub(super) aliases: Vec<(String, Type)>,
    /// Without underscores, as Rust's names of types have none.
    names: HashSet<String>,
}

impl Layouts {
    pub(super) fn new(spare: usize) -> Self {
        Self { spare, names: TAKEN.split_whitespace().map(String::from).collect(), ..Self::default() }
    }

    pub(super) fn of(&mut self, ty: &Ty) -> Type {
        self.named(ty, None, &[])
    }

    /// Lays out a type of the interface, with its names and its order of fields. `name` is used as it is.
    pub(super) fn declare(&mut self, declared: &Declared, name: Option<String>, hint: &str) -> Option<Type> {
        let hint = name.as_deref().unwrap_or(hint);
        let (ty, mut order) = (Ty::of_declared(declared)?, Vec::new());
        match declared {
            Declared::Record(record) => {
                for field in &record.fields {
                    self.declare_part(&field.holds, &format!("{}_{}", hint, field.name));
                    order.push(field.name.clone());
                }
            }
            Declared::List(item, _) => self.declare_part(item, hint),
            Declared::Either(all) => all.iter().for_each(|each| self.declare_part(each, hint)),
            _ => {}
        }
        let holds = self.named(&ty, name.clone(), &order);
        let is_own =
            |name: &String| matches!(&holds, Type::Data(data) if data.name == *name && data.is_nominal());
        self.aliases.extend(name.filter(|name| !is_own(name)).map(|name| (name, holds.clone())));
        Some(holds)
    }

    /// A record or a union without a name is named after `hint`, which says where it stands.
    pub(super) fn declare_part(&mut self, declared: &Declared, hint: &str) {
        let Some(ty) = Ty::of_declared(declared).filter(|ty| !self.known.contains_key(ty)) else { return };
        let name = match declared {
            Declared::Record(record) => Some(self.free_name(record.name.as_deref().unwrap_or(hint))),
            _ if ty.cases().into_iter().filter(|case| *case != Case::Unit).count() > 1 => {
                Some(self.free_name(hint))
            }
            _ => None,
        };
        self.declare(declared, name, hint);
    }

    /// A name for a type that no other has.
    pub(super) fn free_name(&mut self, wanted: &str) -> String {
        let wanted = identifier(wanted, "data");
        let wanted = if ["query_", "set_", "arguments_"].iter().any(|start| wanted.starts_with(start)) {
            format!("a_{wanted}")
        } else {
            wanted
        };
        let mut names =
            std::iter::once(wanted.clone()).chain((2..).map(|number| format!("{wanted}_{number}")));
        names.find(|name| self.names.insert(name.replace('_', ""))).unwrap_or_default()
    }

    /// `name` and the `order` of fields only count for a type that is new.
    pub(super) fn named(&mut self, ty: &Ty, name: Option<String>, order: &[Text]) -> Type {
        if let Some(holds) = self.known.get(ty) {
            return holds.clone();
        }
        let holds = match ty.cases()[..] {
            [Case::Record] => {
                let fields =
                    Vec::from_iter(ty.fields.iter().map(|(name, part)| (name.clone(), self.of(part))));
                self.data_type(Form::Record(members(fields)), name, order)
            }
            [Case::List] => {
                let form = Form::List(self.of(&ty.item()), ty.room(self.spare));
                self.data_type(form, None, order)
            }
            [] => Type::Nothing,
            [case] => Type::scalar(case),
            [Case::Unit, case] if case.has_payload() => {
                let form = Form::Optional(self.of(&ty.only(case)));
                self.data_type(form, None, order)
            }
            ref cases if cases == Case::SCALARS => Type::Value,
            ref cases => {
                let form = Form::Either(cases.iter().map(|&case| (case, self.of(&ty.only(case)))).collect());
                self.data_type(form, name, order)
            }
        };
        self.known.insert(ty.clone(), holds.clone());
        holds
    }

    /// The struct of all parameters, which shares its layout with no other type.
    pub(super) fn params(&mut self, nodes: impl Iterator<Item = (Text, Type)>) -> Type {
        let data = Arc::new(Data { name: "params".into(), form: Form::Record(members(nodes.collect())) });
        self.data.insert(Form::Either(Vec::new()), data.clone());
        Type::Data(data)
    }

    fn data_type(&mut self, form: Form, name: Option<String>, order: &[Text]) -> Type {
        if let Some(data) = self.data.get(&form) {
            return Type::Data(data.clone());
        }
        let name = name.unwrap_or_else(|| self.free_name(&description(&form)));
        let mut ordered = form.clone();
        if let Form::Record(members) = &mut ordered {
            members.sort_by_key(|member| order.iter().position(|name| *name == member.key));
        }
        let data = Arc::new(Data { name, form: ordered });
        self.data.insert(form, data.clone());
        Type::Data(data)
    }
}

fn members(fields: Vec<(Text, Type)>) -> Vec<Member> {
    let mut taken = HashSet::new();
    let member = |(key, holds): (Text, Type)| {
        let wanted = field_name(&key);
        let mut names =
            std::iter::once(wanted.clone()).chain((2..).map(|number| format!("{wanted}_{number}")));
        Member { name: names.find(|name| taken.insert(c_member(name))).unwrap_or_default(), key, holds }
    };
    fields.into_iter().map(member).collect()
}

/// A name for a type that has none.
fn description(form: &Form) -> String {
    match form {
        Form::Record(members) => {
            String::from_iter(members.iter().take(3).map(|member| format!("{}_", member.name))) + "record"
        }
        Form::Optional(inner) => format!("optional_{}", inner.word()),
        Form::List(item, room) => format!("{}_list_{room}", item.word()),
        Form::Either(cases) => Vec::from_iter(cases.iter().map(|(_, holds)| holds.word())).join("_or_"),
    }
}
