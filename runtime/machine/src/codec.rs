//! Values into registers, and out of them.

use std::sync::Arc;

use arbitree_agent::{Map, Text, Value, is_same_name};
use arbitree_ir::live::Shape;
use arbitree_ir::{Case, Form, Type};
use indexmap::IndexSet;

use crate::layout::{self, Layouts};

/// The interpreter limits the strings that scripts build, which longer ones might pass.
const LONGEST_TEXT: usize = 4_096;

/// The registers, and the strings that they name by index. Those of the program come first.
pub(crate) struct Memory {
    pub(crate) registers: Vec<u64>,
    pub(crate) texts: Vec<Text>,
}

pub(crate) enum Codec {
    Bool,
    Int,
    Float,
    Text,
    /// Each with its index among the program's strings.
    Choice(Vec<(Text, u64)>),
    /// In the order of their names, each with its offset.
    Record {
        fields: Vec<(Text, usize, Codec)>,
        is_loose: bool,
    },
    List {
        item: Box<Codec>,
        size: usize,
        room: usize,
    },
    /// Each case with its tag.
    Union(Vec<(u64, Codec)>),
    /// `()`, or a field that is absent.
    Unit,
    /// A field that holds `()`.
    Cleared,
    /// No value is such.
    Never,
}

impl Codec {
    pub(crate) fn of(shape: &Shape, layouts: &mut Layouts, texts: &mut IndexSet<Text>) -> Self {
        let mut of_case = |case, holds: &Type| Self::of_case(shape, case, holds, layouts, texts);
        match shape.cases[..] {
            [] => Self::Never,
            [case] => of_case(case, &shape.holds),
            ref cases => Self::Union(
                cases
                    .iter()
                    .map(|&case| {
                        (layout::tag(&shape.holds, case), of_case(case, &layout::payload(&shape.holds, case)))
                    })
                    .collect(),
            ),
        }
    }

    fn of_case(
        shape: &Shape,
        case: Case,
        holds: &Type,
        layouts: &mut Layouts,
        texts: &mut IndexSet<Text>,
    ) -> Self {
        match (case, holds.form(), &shape.item) {
            (Case::Unit, ..) => Self::Unit,
            (Case::Cleared, ..) => Self::Cleared,
            (Case::Bool, ..) => Self::Bool,
            (Case::Int, ..) => Self::Int,
            (Case::Float, ..) => Self::Float,
            (Case::Text, ..) => Self::Text,
            (Case::Choice, ..) => Self::Choice(
                shape.choices.iter().map(|it| (it.clone(), texts.insert_full(it.clone()).0 as u64)).collect(),
            ),
            (Case::Record, ..) => {
                let field = |(key, part): &(Text, Arc<Shape>)| {
                    let member = holds.members().iter().find(|member| member.key == *key);
                    (
                        key.clone(),
                        member.map_or(0, |member| layouts.offset(holds, &member.name)) as usize,
                        Self::of(part, layouts, texts),
                    )
                };
                Self::Record { fields: shape.fields.iter().map(field).collect(), is_loose: shape.is_loose }
            }
            (Case::List, Some(Form::List(holds, room)), Some(item)) => Self::List {
                item: Self::of(item, layouts, texts).into(),
                size: layouts.size(holds) as usize,
                room: *room,
            },
            _ => Self::Never,
        }
    }

    /// `None` if the value is of another type.
    #[inline(always)]
    pub(crate) fn load(&self, value: &Value, at: usize, memory: &mut Memory) -> Option<()> {
        memory.registers[at] = match (self, value) {
            (Self::Float, Value::Float(number)) => number.to_bits(),
            (Self::Int, Value::Int(whole)) => *whole as u64,
            (Self::Bool, Value::Bool(flag)) => u64::from(*flag),
            _ => return self.load_other(value, at, memory),
        };
        Some(())
    }

    fn load_other(&self, value: &Value, at: usize, memory: &mut Memory) -> Option<()> {
        match (self, value) {
            (Self::Record { fields, is_loose }, Value::Map(map)) => {
                Self::load_record(fields, *is_loose, map, at, memory)?
            }
            (Self::List { item, size, room }, Value::List(items)) if items.len() <= *room => {
                memory.registers[at] = items.len() as u64;
                item.load_items(items, at + 1, *size, memory)?;
            }
            (Self::Choice(choices), Value::Text(text)) => {
                memory.registers[at] = choices.iter().find(|it| is_same_name(&it.0, text))?.1
            }
            (Self::Text, Value::Text(text)) if text.len() <= LONGEST_TEXT => {
                memory.registers[at] = memory.texts.len() as u64;
                memory.texts.push(text.clone());
            }
            (Self::Union(cases), _) => {
                memory.registers[at] =
                    cases.iter().find(|(_, case)| case.load(value, at + 1, memory).is_some())?.0
            }
            (Self::Unit, Value::Unit) => {}
            _ => return None,
        }
        Some(())
    }

    /// Numbers have loops of their own, as scans and grids are long.
    fn load_items(&self, items: &[Value], first: usize, size: usize, memory: &mut Memory) -> Option<()> {
        let mut row = memory.registers[first..].iter_mut().zip(items);
        match self {
            Self::Float => row.try_for_each(|(bits, item)| {
                let Value::Float(number) = item else { return None };
                *bits = number.to_bits();
                Some(())
            }),
            Self::Int => row.try_for_each(|(bits, item)| {
                let Value::Int(whole) = item else { return None };
                *bits = *whole as u64;
                Some(())
            }),
            _ => items
                .iter()
                .enumerate()
                .try_for_each(|(index, item)| self.load(item, first + index * size, memory)),
        }
    }

    fn load_record(
        fields: &[(Text, usize, Self)],
        is_loose: bool,
        map: &Map,
        at: usize,
        memory: &mut Memory,
    ) -> Option<()> {
        let mut entries = map.iter().peekable();
        for (name, offset, codec) in fields {
            let value = entries.next_if(|(key, _)| is_same_name(key, name)).map(|(_, value)| value);
            codec.load_field(value, is_loose, at + offset, memory)?;
        }
        entries.next().is_none().then_some(())
    }

    /// `None` stands for a field that is absent.
    #[inline(always)]
    pub(crate) fn load_field(
        &self,
        value: Option<&Value>,
        is_loose: bool,
        at: usize,
        memory: &mut Memory,
    ) -> Option<()> {
        match value {
            Some(Value::Unit) => match self {
                Self::Cleared => Some(()),
                Self::Union(cases)
                    if let Some((tag, _)) = cases.iter().find(|(_, case)| matches!(case, Self::Cleared)) =>
                {
                    memory.registers[at] = *tag;
                    Some(())
                }
                _ => self.load_other(&Value::Unit, at, memory).filter(|()| is_loose),
            },
            Some(value) => self.load(value, at, memory),
            None => self.load_other(&Value::Unit, at, memory),
        }
    }

    /// The case that the registers hold, and where its payload is.
    fn case(&self, at: usize, memory: &Memory) -> Option<(&Self, usize)> {
        let Self::Union(cases) = self else { return Some((self, at)) };
        cases.iter().find(|(tag, _)| *tag == memory.registers[at]).map(|(_, case)| (case, at + 1))
    }

    /// `None` if the registers do not say exactly which value they hold.
    pub(crate) fn value(&self, at: usize, memory: &Memory) -> Option<Value> {
        let (case, at) = self.case(at, memory)?;
        let bits = || memory.registers[at];
        Some(match case {
            Self::Bool => Value::Bool(bits() != 0),
            Self::Int => Value::Int(bits() as i64),
            Self::Float => Value::Float(f64::from_bits(bits())),
            Self::Text | Self::Choice(_) => Value::Text(memory.texts[bits() as usize].clone()),
            Self::Unit | Self::Cleared => Value::Unit,
            Self::Record { fields, is_loose } => {
                let mut entries = Vec::with_capacity(fields.len());
                for (name, offset, codec) in fields {
                    match codec.case(at + offset, memory)? {
                        (Self::Unit, _) if *is_loose => return None,
                        (Self::Unit, _) => {}
                        (case, at) => entries.push((name.clone(), case.value(at, memory)?)),
                    }
                }
                Map::of_sorted(entries).into()
            }
            Self::List { item, size, .. } => {
                let item = |index| item.value(at + 1 + index * size, memory).ok_or(());
                Value::try_list((0..bits() as usize).map(item)).ok()?
            }
            Self::Union(_) | Self::Never => return None,
        })
    }
}
