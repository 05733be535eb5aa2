//! The set of values that an expression of a script can have.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use arbitree_agent::cases::Cases;
use arbitree_agent::types::Type as Declared;
use arbitree_agent::{Text, Value};

use crate::form::Case;

/// How much is known of a record's fields, from the most to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Fields {
    /// A script has made it.
    #[default]
    Known,
    /// It has just those of the interface. One without a value may be absent, or hold `()`.
    Declared,
    /// The world may add fields that nobody has declared.
    Observed,
    /// The interface gives it fields without a type.
    Partial,
}

/// The default is the type that no value has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Ty {
    /// `Text` includes every `Choice`, so it never has both.
    cases: Cases,
    pub(super) choices: Rc<BTreeSet<Text>>,

    pub(super) fields: Rc<BTreeMap<Text, Ty>>,
    pub(super) knowledge: Fields,
    /// The fields in whose place the record may have an undeclared one, of any type.
    pub(super) unsure: Rc<BTreeSet<Text>>,
    item: Option<Rc<Ty>>,
    pub(super) most_items: usize,
    /// How many more items each expression of the script may add, by its id.
    pub(super) added: Rc<BTreeMap<usize, usize>>,
    /// The list has no known bound, and needs spare room.
    pub(super) grows: bool,
    /// The interpreter may have a whole number where this has a float.
    pub(super) may_be_whole: bool,
    /// It may be a constant itself, and no copy. Rhai lets nothing change that.
    pub(super) may_be_constant: bool,
}

impl From<Case> for Ty {
    fn from(case: Case) -> Self {
        Self { cases: Cases::of(&[case]), ..Self::default() }
    }
}

impl Ty {
    pub(super) fn float(may_be_whole: bool) -> Self {
        Self { may_be_whole, ..Case::Float.into() }
    }

    pub(super) fn choice(choices: impl IntoIterator<Item = Text>) -> Self {
        Self { choices: Rc::new(choices.into_iter().collect()), ..Case::Choice.into() }
    }

    pub(super) fn record(fields: impl IntoIterator<Item = (Text, Self)>) -> Self {
        Self { fields: Rc::new(fields.into_iter().collect()), ..Case::Record.into() }
    }

    pub(super) fn list(item: Self, most_items: usize, grows: bool) -> Self {
        Self { item: Some(item.into()), most_items, grows, ..Case::List.into() }
    }

    pub(super) fn union(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().fold(Self::default(), |all, one| all.join(&one))
    }

    /// All that a key without a type can hold on a device.
    pub(super) fn any_scalar() -> Self {
        Self::union(Case::SCALARS.map(Self::from))
    }

    /// `None` for `any`. A record loses its fields of that type.
    pub(super) fn of_declared(declared: &Declared) -> Option<Self> {
        Some(match declared {
            Declared::Any => return None,
            Declared::Unit => Case::Unit.into(),
            Declared::Bool => Case::Bool.into(),
            Declared::Int(_) => Case::Int.into(),
            Declared::Float(_) => Case::Float.into(),
            Declared::Text => Case::Text.into(),
            Declared::Choice(choice) => Self::choice(choice.values.iter().cloned()),
            Declared::Record(record) => {
                let fields = record.fields.iter();
                let known =
                    fields.filter_map(|field| Some((field.name.clone(), Self::of_declared(&field.holds)?)));
                let typed = Self::record(known);
                let is_whole = !record.is_open && typed.fields.len() == record.fields.len();
                Self { knowledge: if is_whole { Fields::Declared } else { Fields::Partial }, ..typed }
            }
            Declared::List(item, most) => {
                Self::list(Self::of_declared(item)?, most.unwrap_or(0), most.is_none())
            }
            Declared::Either(all) => {
                let all = all.iter().map(Self::of_declared).collect::<Option<Vec<_>>>()?;
                Self::union(all)
            }
        })
    }

    /// For what a world gives, whose records may have further fields.
    pub(super) fn of_observed(declared: &Declared) -> Option<Self> {
        let mut ty = Self::of_declared(declared)?;
        ty.change_all(&|part| {
            if part.knowledge == Fields::Declared {
                part.knowledge = Fields::Observed;
            }
        });
        Some(ty)
    }

    /// The type of a value that a run has met, with room for lists that are a little longer.
    pub(super) fn of_value(value: &Value) -> Self {
        match value {
            Value::Text(_) => Case::Text.into(),
            Value::List(items) => {
                let room = if items.len() < 64 {
                    items.len().next_power_of_two().max(4)
                } else {
                    items.len().next_multiple_of(8)
                };
                Self::list(Self::union(items.iter().map(Self::of_value)), room, false)
            }
            Value::Map(map) => {
                Self::record(map.iter().map(|(name, part)| (name.clone(), Self::of_field(part))))
            }
            _ => Case::of(value).into(),
        }
    }

    pub(super) fn of_field(value: &Value) -> Self {
        if value.is_unit() { Case::Cleared.into() } else { Self::of_value(value) }
    }

    /// Changes it, and each of its parts.
    pub(super) fn change_all(&mut self, change: &impl Fn(&mut Self)) {
        change(self);
        Rc::make_mut(&mut self.fields).values_mut().for_each(|part| part.change_all(change));
        self.item.iter_mut().for_each(|item| Rc::make_mut(item).change_all(change));
    }

    pub(super) fn constant_if(mut self, may_be_constant: bool) -> Self {
        if self.any(&|part| part.may_be_constant != may_be_constant) {
            self.change_all(&|part| part.may_be_constant = may_be_constant);
        }
        self
    }

    pub(super) fn without(&self, case: Case) -> Self {
        Self::union(self.cases.iter().filter(|own| *own != case).map(|own| self.only(own)))
    }

    pub(super) fn or(&self, case: Case) -> Self {
        self.join(&case.into())
    }

    pub(super) fn has(&self, case: Case) -> bool {
        self.cases.has(case)
    }

    pub(super) fn cases(&self) -> Vec<Case> {
        self.cases.iter().collect()
    }

    /// Its only case.
    pub(super) fn case(&self) -> Option<Case> {
        self.cases.only()
    }

    pub(super) fn only(&self, case: Case) -> Self {
        let own = match case {
            Case::Float => Self { may_be_whole: self.may_be_whole, ..case.into() },
            Case::Choice => Self { choices: self.choices.clone(), ..case.into() },
            Case::Record => Self {
                fields: self.fields.clone(),
                knowledge: self.knowledge,
                unsure: self.unsure.clone(),
                ..case.into()
            },
            Case::List => {
                Self { added: self.added.clone(), ..Self::list(self.item(), self.most_items, self.grows) }
            }
            _ => case.into(),
        };
        Self { may_be_constant: self.may_be_constant, ..own }
    }

    pub(super) fn item(&self) -> Self {
        self.item.as_deref().cloned().unwrap_or_default()
    }

    /// A field that a map lacks reads as `()`.
    pub(super) fn field(&self, name: &str) -> Self {
        self.fields.get(name).cloned().unwrap_or(Case::Unit.into())
    }

    /// The one string that it can be.
    pub(super) fn only_text(&self) -> Option<&Text> {
        self.choices.first().filter(|_| self.case() == Some(Case::Choice) && self.choices.len() == 1)
    }

    pub(super) fn join(&self, other: &Self) -> Self {
        if self == other {
            return self.clone();
        }
        let mut added = BTreeMap::clone(&self.added);
        for (&site, &count) in other.added.iter() {
            added.insert(site, count.max(self.added.get(&site).copied().unwrap_or(0)));
        }
        let mut both = Self {
            unsure: Rc::new(&*self.unsure | &*other.unsure),
            added: added.into(),
            may_be_constant: self.may_be_constant || other.may_be_constant,
            cases: self.cases.or(other.cases),
            choices: Rc::new(self.choices.union(&other.choices).cloned().collect()),
            fields: if self.has(Case::Record) { self.fields.clone() } else { other.fields.clone() },
            knowledge: self.knowledge.max(other.knowledge),
            item: (self.has(Case::List) || other.has(Case::List))
                .then(|| self.item().join(&other.item()).into()),
            most_items: self.most_items.max(other.most_items),
            grows: self.grows || other.grows,
            may_be_whole: self.may_be_whole || other.may_be_whole,
        };
        if both.has(Case::Text) {
            both.cases = both.cases.without(Cases::of(&[Case::Choice]));
            both.choices = Default::default();
        }
        if self.has(Case::Record) && other.has(Case::Record) {
            let names = self.fields.keys().chain(other.fields.keys());
            both.fields = Rc::new(
                names.map(|name| (name.clone(), self.field(name).join(&other.field(name)))).collect(),
            );
            for side in [self, other].into_iter().filter(|side| side.knowledge > Fields::Known) {
                let lacking = both.fields.keys().filter(|name| !side.fields.contains_key(*name));
                Rc::make_mut(&mut both.unsure).extend(lacking.cloned());
            }
        }
        both
    }

    pub(super) fn with_field(&self, name: &Text, holds: Self) -> Self {
        let mut changed = self.clone();
        let is_new = Rc::make_mut(&mut changed.fields).insert(name.clone(), holds).is_none();
        if is_new && self.knowledge > Fields::Known {
            Rc::make_mut(&mut changed.unsure).insert(name.clone());
        }
        changed
    }

    pub(super) fn with_item(&self, item: Self) -> Self {
        Self { item: Some(item.into()), ..self.clone() }
    }

    /// The command's type, knowing that scripts have sent `sent`, which may have other choices and whole numbers.
    pub(super) fn as_sent(&self, sent: &Self) -> Self {
        let fields = self.fields.iter().map(|(name, part)| (name.clone(), part.as_sent(&sent.field(name))));
        let other_choices = sent.choices.iter().filter(|_| self.has(Case::Choice));
        Self {
            choices: Rc::new(self.choices.iter().chain(other_choices).cloned().collect()),
            fields: Rc::new(fields.collect()),
            item: self.item.as_ref().map(|item| item.as_sent(&sent.item()).into()),
            may_be_whole: self.has(Case::Float) && !self.has(Case::Int) && sent.has(Case::Int),
            ..self.clone()
        }
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = &Self> {
        self.fields.values().chain(self.item.as_deref())
    }

    /// Whether it, or a part of it, passes `test`.
    pub(super) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().any(|part| part.any(test))
    }

    /// The expressions that have added items to it, or to a part of it.
    pub(super) fn sites(&self) -> Vec<usize> {
        self.added.keys().copied().chain(self.parts().flat_map(Self::sites)).collect()
    }

    pub(super) fn depth(&self) -> usize {
        self.parts().map(Self::depth).max().map_or(0, |deepest| deepest + 1)
    }

    /// The most fields of any map in it.
    pub(super) fn width(&self) -> usize {
        self.parts().map(Self::width).fold(self.fields.len(), usize::max)
    }

    /// How many items a list has room for, with `spare` more if it grows.
    pub(super) fn room(&self, spare: usize) -> usize {
        let known = self.added.values().fold(self.most_items, |sum, count| sum.saturating_add(*count));
        known.saturating_add(if self.grows { spare } else { 0 }).max(1)
    }

    /// How many plain values it can hold.
    pub(super) fn size(&self, spare: usize) -> usize {
        let of_items = self.item.as_ref().map_or(0, |item| item.size(spare).saturating_mul(self.room(spare)));
        self.fields
            .values()
            .fold(of_items.saturating_add(1), |sum, part| sum.saturating_add(part.size(spare)))
    }
}
