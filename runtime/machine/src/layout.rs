//! How many registers a type takes, and where its parts are.
//!
//! A record is its members in a row. A list is its length and then its room. A value of several cases is a tag and then the
//! payload of one.

use std::collections::HashMap;
use std::rc::Rc;

use arbitree_ir::{Case, Form, Type};

pub(crate) type Register = u32;

#[derive(Default)]
pub(crate) struct Layouts {
    /// By the name of a type: its size, and the offset of each member by name and by key.
    known: HashMap<String, (u32, Rc<HashMap<String, u32>>)>,
}

impl Layouts {
    pub(crate) fn size(&mut self, holds: &Type) -> u32 {
        match holds {
            Type::Unit | Type::Nothing => 0,
            Type::Value => 2,
            Type::Step => 3,
            Type::Array(item, length) => self.size(item).saturating_mul(*length),
            Type::Data(data) => self.of(&data.name, &data.form).0,
            _ => 1,
        }
    }

    pub(crate) fn offset(&mut self, owner: &Type, member: &str) -> u32 {
        match (owner, member) {
            (Type::Data(data), _) if matches!(data.form, Form::Record(_)) => {
                self.of(&data.name, &data.form).1[member]
            }
            (_, "items" | "child") => 1,
            (_, "status") => 2,
            _ => 0,
        }
    }

    fn of(&mut self, name: &str, form: &Form) -> (u32, Rc<HashMap<String, u32>>) {
        if let Some(known) = self.known.get(name) {
            return known.clone();
        }
        let mut offsets = HashMap::new();
        let size = match form {
            Form::Record(members) => members.iter().fold(0_u32, |offset, member| {
                offsets.entry(member.key.to_string()).or_insert(offset);
                offsets.insert(member.name.clone(), offset);
                offset.saturating_add(self.size(&member.holds))
            }),
            Form::List(item, room) => self.size(item).saturating_mul(*room as u32).saturating_add(1),
            Form::Optional(inner) => self.size(inner).saturating_add(1),
            Form::Either(cases) => {
                cases.iter().map(|(_, holds)| self.size(holds)).max().unwrap_or(0).saturating_add(1)
            }
        };
        self.known.entry(name.into()).or_insert((size, offsets.into())).clone()
    }
}

/// Two sets of values may share an optional type and differ in its case, so its tag says only whether there is a value.
pub(crate) fn tag(holds: &Type, case: Case) -> u64 {
    if matches!(holds.form(), Some(Form::Optional(_))) { u64::from(case != Case::Unit) } else { case as u64 }
}

/// The type of a case's payload.
pub(crate) fn payload(holds: &Type, case: Case) -> Type {
    match holds.form() {
        Some(Form::Optional(inner)) if case != Case::Unit => inner.clone(),
        Some(Form::Either(cases)) => {
            cases.iter().find(|(own, _)| *own == case).map_or(Type::Nothing, |(_, it)| it.clone())
        }
        _ => Type::scalar(case),
    }
}
