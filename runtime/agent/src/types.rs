//! The types of observations, commands and parameters, and whether a value has one.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use crate::cases::{Case, Cases};
use crate::map::is_same_name;
use crate::value::{Text, Value};

/// The lowest and highest value of a number, both included.
pub type Bounds = Option<[f64; 2]>;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Type {
    #[default]
    Any,
    Unit,
    Bool,
    Int(Bounds),
    /// A whole number fits it too.
    Float(Bounds),
    Text,
    Choice(Arc<Choice>),
    Record(Arc<Record>),
    /// With the most items that it holds, if there is a limit.
    List(Arc<Type>, Option<usize>),
    /// Any one of these. `T?` is `T` or `Unit`. Nothing fits an empty one.
    Either(Arc<[Type]>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    pub name: Option<Text>,
    pub values: Vec<Text>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub name: Option<Text>,
    pub fields: Vec<Field>,
    /// It may have fields besides these.
    pub is_open: bool,
}

/// A name with its type: a record's field, a parameter, or a blackboard key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    pub name: Text,
    pub holds: Type,
    pub unit: Text,
    pub default: Option<Value>,
    pub help: Text,
}

/// A function of the observation. Its name and help are those of `result`.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryType {
    pub arguments: Vec<Field>,
    pub result: Field,
}

/// What passes between a graph and its world.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interface {
    pub observation: Type,
    pub command: Type,
    pub queries: Vec<QueryType>,
    /// Each with the type of its data, which is [`Type::Unit`] if it has none.
    pub events: Vec<Field>,
    /// The keys of the root's blackboard that have a declared type.
    pub blackboard: Vec<Field>,
    /// The types that have a name.
    pub types: Vec<Field>,
}

/// Why a value does not have a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The way to the part that is wrong, such as `.ghosts[2].x`.
    pub path: String,
    /// The rest of a sentence that starts with that part.
    pub cause: String,
}

/// Whether a map may have entries that its record does not name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExtraFields {
    Allowed,
    Refused,
}

impl Field {
    pub fn new(name: impl Into<Text>, holds: Type) -> Self {
        Self { name: name.into(), holds, ..Self::default() }
    }

    /// Its type, unit and help in one line.
    pub fn description(&self) -> String {
        let unit = if self.unit.is_empty() { String::new() } else { format!(" ({})", self.unit) };
        format!("{}{unit}{}{}", self.holds, if self.help.is_empty() { "" } else { ": " }, self.help)
    }
}

impl Record {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| is_same_name(&field.name, name))
    }
}

impl Type {
    /// The type that no value has.
    pub fn never() -> Self {
        Self::Either(Arc::new([]))
    }

    pub fn record(fields: Vec<Field>) -> Self {
        Self::Record(Arc::new(Record { fields, ..Record::default() }))
    }

    pub fn either(alternatives: impl IntoIterator<Item = Self>) -> Self {
        let mut flat: Vec<Self> = Vec::new();
        for alternative in alternatives {
            for each in alternative.alternatives() {
                if !flat.contains(each) {
                    flat.push(each.clone());
                }
            }
        }
        match &flat[..] {
            _ if flat.contains(&Self::Any) => Self::Any,
            [only] => only.clone(),
            _ => Self::Either(flat.into()),
        }
    }

    pub fn alternatives(&self) -> &[Self] {
        if let Self::Either(all) = self { all } else { core::slice::from_ref(self) }
    }

    pub fn may_be_unit(&self) -> bool {
        self.alternatives().iter().any(|each| matches!(each, Self::Unit | Self::Any))
    }

    pub fn without_unit(&self) -> Self {
        Self::either(self.alternatives().iter().filter(|each| **each != Self::Unit).cloned())
    }

    /// `T` of a `T?`, and any other type itself.
    #[doc(hidden)]
    pub fn if_present(&self) -> &Self {
        match self.alternatives() {
            [present, Self::Unit] | [Self::Unit, present] => present,
            _ => self,
        }
    }

    /// A quick test for each tick. If true, there is no [`mismatch`](Self::mismatch) but for further fields, and no
    /// number to convert. False says nothing.
    #[doc(hidden)]
    #[inline(always)]
    pub fn holds_exactly(&self, value: &Value) -> bool {
        let within =
            |bounds: &Bounds, number| bounds.is_none_or(|[low, high]| (low..=high).contains(&number));
        match (self, value) {
            (Self::Float(bounds), Value::Float(number)) => within(bounds, *number),
            (Self::Int(bounds), Value::Int(whole)) => within(bounds, *whole as f64),
            _ => self.holds_parts_exactly(value),
        }
    }

    fn holds_parts_exactly(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Any, _) | (Self::Bool, Value::Bool(_)) | (Self::Text, Value::Text(_)) => true,
            (_, Value::Unit) => self.may_be_unit(),
            (Self::Choice(choice), Value::Text(text)) => {
                choice.values.iter().any(|it| is_same_name(it, text))
            }
            (Self::List(item, most), Value::List(items)) if most.is_none_or(|most| items.len() <= most) => {
                match **item {
                    Self::Float(None) => items.iter().all(|each| matches!(each, Value::Float(_))),
                    Self::Int(None) => items.iter().all(|each| matches!(each, Value::Int(_))),
                    _ => items.iter().all(|each| item.holds_exactly(each)),
                }
            }
            (Self::Record(record), Value::Map(map)) => {
                record.fields.iter().all(|field| field.holds.holds_exactly(&map[&*field.name]))
            }
            (Self::Either(_), _) => {
                !matches!(self.if_present(), Self::Either(_)) && self.if_present().holds_exactly(value)
            }
            _ => false,
        }
    }

    /// `None` if the value has this type.
    #[inline]
    pub fn mismatch(&self, value: &Value, extra: ExtraFields) -> Option<Mismatch> {
        match (self, value) {
            (Self::Any, _)
            | (Self::Float(None), Value::Float(_))
            | (Self::Int(None), Value::Int(_))
            | (Self::Bool, Value::Bool(_)) => None,
            _ => self.mismatch_part_by_part(value, extra),
        }
    }

    fn mismatch_part_by_part(&self, value: &Value, extra: ExtraFields) -> Option<Mismatch> {
        let here = |cause: String| Some(Mismatch { path: String::new(), cause });
        let wrong = || here(format!("is {}, but must be {self}", value.brief(40)));
        let within = |step: String, inner: Mismatch| Mismatch { path: step + &inner.path, ..inner };
        match (self, value) {
            (Self::Unit, Value::Unit) | (Self::Text, Value::Text(_)) => None,
            (Self::Int(bounds), Value::Int(_)) | (Self::Float(bounds), Value::Int(_) | Value::Float(_)) => {
                let ([low, high], number) = (*bounds).zip(value.as_float())?;
                if (low..=high).contains(&number) { None } else { wrong() }
            }
            (Self::Choice(choice), Value::Text(text)) if choice.values.contains(text) => None,
            (Self::Choice(choice), _) => {
                here(format!("is {}, but must be {}", value.brief(40), choice.listed()))
            }
            (Self::List(_, Some(most)), Value::List(items)) if items.len() > *most => {
                here(format!("has {} items, but may have at most {most}", items.len()))
            }
            (Self::List(item, _), Value::List(items)) => {
                items.iter().enumerate().find_map(|(index, each)| {
                    let inner = item.mismatch(each, extra)?;
                    Some(within(format!("[{index}]"), inner))
                })
            }
            (Self::Record(record), Value::Map(map)) => {
                let is_closed = extra == ExtraFields::Refused && !record.is_open;
                if let Some(key) = map.keys().find(|key| is_closed && record.field(key).is_none()) {
                    return here(format!("has the unknown field `{key}`"));
                }
                record.fields.iter().find_map(|field| match map.get(&field.name) {
                    None if field.holds.may_be_unit() => None,
                    None => here(format!("lacks the field `{}`", field.name)),
                    Some(part) => field
                        .holds
                        .mismatch(part, extra)
                        .map(|inner| within(format!(".{}", field.name), inner)),
                })
            }
            (Self::Either(all), _) => {
                let mut alike = all.iter().filter(|each| Cases::fitting(each).has(Case::of(value)));
                let Some(first) = alike.next() else { return wrong() };
                first
                    .mismatch(value, extra)
                    .filter(|_| alike.all(|other| other.mismatch(value, extra).is_some()))
            }
            _ => wrong(),
        }
    }

    /// A plain value of this type, to start from.
    pub fn example(&self) -> Value {
        let nearest_to_zero = |bounds: &Bounds| bounds.map_or(0.0, |[low, high]| 0.0_f64.max(low).min(high));
        match self {
            Self::Any => Value::Int(0),
            Self::Unit => Value::Unit,
            Self::Bool => false.into(),
            Self::Int(bounds) => Value::Int(nearest_to_zero(bounds) as i64),
            Self::Float(bounds) => nearest_to_zero(bounds).into(),
            Self::Text => "".into(),
            Self::Choice(choice) => choice.values.first().cloned().into(),
            Self::Record(record) => {
                Value::map(record.fields.iter().map(|field| (field.name.clone(), field.holds.example())))
            }
            Self::List(..) => Vec::new().into(),
            Self::Either(all) => all.first().map(Self::example).unwrap_or_default(),
        }
    }

    fn bounds(&self) -> Bounds {
        match self {
            Self::Int(bounds) | Self::Float(bounds) => *bounds,
            Self::List(item, _) => item.bounds(),
            Self::Either(all) => all.iter().find_map(Self::bounds),
            _ => None,
        }
    }

    fn without_bounds(&self) -> String {
        let as_operand = |operand: &Self| {
            let text = operand.without_bounds();
            if text.contains(" | ") { format!("({text})") } else { text }
        };
        match self {
            Self::Any => "any".into(),
            Self::Unit => "()".into(),
            Self::Bool => "bool".into(),
            Self::Int(_) => "int".into(),
            Self::Float(_) => "float".into(),
            Self::Text => "text".into(),
            Self::Choice(choice) => {
                choice.name.as_deref().map_or_else(|| choice.quoted().join(" | "), Into::into)
            }
            Self::Record(record) => record.name.as_deref().map_or_else(
                || {
                    format!(
                        "#{{ {} }}",
                        Vec::from_iter(record.fields.iter().map(|field| &*field.name)).join(", ")
                    )
                },
                Into::into,
            ),
            Self::List(item, Some(most)) => format!("{}[{most}]", as_operand(item)),
            Self::List(item, None) => format!("{}[]", as_operand(item)),
            Self::Either(_) if self.may_be_unit() => format!("{}?", as_operand(&self.without_unit())),
            Self::Either(all) => Vec::from_iter(all.iter().map(Self::without_bounds)).join(" | "),
        }
    }
}

impl Choice {
    fn quoted(&self) -> Vec<String> {
        self.values.iter().map(|value| format!("{value:?}")).collect()
    }

    /// Its values for a message.
    pub fn listed(&self) -> String {
        const MOST_LISTED: usize = 12;
        let quoted = self.quoted();
        match quoted.split_last() {
            _ if quoted.len() > MOST_LISTED => format!("one of {}, …", quoted[..MOST_LISTED].join(", ")),
            Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
            _ => quoted.concat(),
        }
    }
}

/// Writes the type as a graph file would.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.without_bounds())?;
        self.bounds().map_or(Ok(()), |[low, high]| write!(f, " in {low}..{high}"))
    }
}
