//! How the frames of one export are laid out, and the description of that which the export streams.
//!
//! Logs are stored data. The numbers in this file may gain new values, but never another meaning.

use arbitree_agent::{Text, Value};

use crate::encoding::{Reader, cases_of, put_number};
use arbitree_ir::{Case, Form, Type};

const VERSION: u64 = 1;
const DEEPEST: usize = 128;

/// A type, as far as it takes to read its bytes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    Nothing,
    Bool,
    Int,
    Float,
    Text,
    Choice,
    /// A count, a status or a node in the state.
    Count,
    /// Seconds as whole microseconds.
    Time,
    Array(Box<Shape>, usize),
    Optional(Box<Shape>),
    /// With the most items that it has room for.
    List(Box<Shape>, usize),
    Record(Vec<(Text, Shape)>),
    /// Each case with the number that announces it.
    Either(Vec<(u64, Shape)>),
}

impl Shape {
    pub(crate) fn of(holds: &Type) -> Self {
        if let Some(cases) = cases_of(holds) {
            return Self::Either(cases.iter().map(|(case, inner)| (*case as u64, Self::of(inner))).collect());
        }
        match (holds, holds.form()) {
            (Type::Nothing, _) => Self::Nothing,
            (Type::Bool, _) => Self::Bool,
            (Type::Int, _) => Self::Int,
            (Type::Float, _) => Self::Float,
            (Type::Time, _) => Self::Time,
            (Type::Text, _) => Self::Text,
            (Type::Choice, _) => Self::Choice,
            (Type::Array(item, length), _) => Self::Array(Self::of(item).into(), *length as usize),
            (_, Some(Form::Optional(inner))) => Self::Optional(Self::of(inner).into()),
            (_, Some(Form::List(item, room))) => Self::List(Self::of(item).into(), *room),
            (_, Some(Form::Record(members))) => Self::Record(
                members.iter().map(|member| (member.key.clone(), Self::of(&member.holds))).collect(),
            ),
            _ => Self::Count,
        }
    }

    /// What a later reader only skips goes without names, which saves the device's flash.
    fn describe(&self, has_names: bool, out: &mut Vec<u8>) {
        let mut put = |numbers: &[usize]| numbers.iter().for_each(|number| put_number(out, *number as u64));
        match self {
            Self::Nothing => put(&[0]),
            Self::Bool => put(&[1]),
            Self::Int => put(&[2]),
            Self::Float => put(&[3]),
            Self::Text => put(&[4]),
            Self::Choice => put(&[5]),
            Self::Count => put(&[6]),
            Self::Time => put(&[13]),
            Self::Array(_, length) => put(&[7, *length]),
            Self::Optional(_) => put(&[8]),
            Self::List(_, room) => put(&[9, *room]),
            Self::Record(members) => put(&[if has_names { 10 } else { 11 }, members.len()]),
            Self::Either(cases) => put(&[12, cases.len()]),
        }
        match self {
            Self::Array(inner, _) | Self::Optional(inner) | Self::List(inner, _) => {
                inner.describe(has_names, out)
            }
            Self::Record(members) => {
                for (name, member) in members {
                    if has_names {
                        put_text(out, name);
                    }
                    member.describe(has_names, out);
                }
            }
            Self::Either(cases) => {
                for (number, case) in cases {
                    put_number(out, *number);
                    case.describe(has_names, out);
                }
            }
            _ => {}
        }
    }

    fn described(reader: &mut Reader<'_>, depth: usize) -> Option<Self> {
        let inner = |reader: &mut Reader<'_>| Self::described(reader, depth + 1);
        Some(match reader.number().filter(|_| depth <= DEEPEST)? {
            0 => Self::Nothing,
            1 => Self::Bool,
            2 => Self::Int,
            3 => Self::Float,
            4 => Self::Text,
            5 => Self::Choice,
            6 => Self::Count,
            7 => reader
                .number()
                .and_then(|length| Some(Self::Array(inner(reader)?.into(), length as usize)))?,
            8 => Self::Optional(inner(reader)?.into()),
            9 => reader.number().and_then(|room| Some(Self::List(inner(reader)?.into(), room as usize)))?,
            10 => Self::Record(list(reader, |reader| Some((reader.text()?.into(), inner(reader)?)))?),
            11 => Self::Record(list(reader, |reader| Some((Text::default(), inner(reader)?)))?),
            12 => Self::Either(list(reader, |reader| Some((reader.number()?, inner(reader)?)))?),
            13 => Self::Time,
            _ => return None,
        })
    }
}

fn put_text(out: &mut Vec<u8>, text: &str) {
    out.extend(text.bytes().filter(|byte| *byte != 0).chain([0]));
}

fn put_list<T>(out: &mut Vec<u8>, items: &[T], put: impl Fn(&mut Vec<u8>, &T)) {
    put_number(out, items.len() as u64);
    items.iter().for_each(|item| put(out, item));
}

fn list<'a, T>(reader: &mut Reader<'a>, item: impl Fn(&mut Reader<'a>) -> Option<T>) -> Option<Vec<T>> {
    (0..reader.number()?).map(|_| item(reader)).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layout {
    pub(crate) is_32_bit: bool,
    /// The key of each node.
    pub(crate) nodes: Vec<Text>,
    pub(crate) choices: Vec<Text>,
    /// All that a full frame has before its observation.
    pub(crate) state: Vec<Shape>,
    pub(crate) observation: Shape,
    pub(crate) params: Shape,
    /// The arguments and the result of each query.
    pub(crate) queries: Vec<(Vec<Shape>, Shape)>,
    pub(crate) command: Shape,
    /// How many arbitrators say at a frame's end which option has control.
    pub(crate) holders: usize,
}

impl Layout {
    pub(crate) fn description(&self) -> Vec<u8> {
        let (mut out, skipped) = (Vec::new(), |out: &mut Vec<u8>, shape: &Shape| shape.describe(false, out));
        [VERSION, self.is_32_bit.into(), self.holders as u64]
            .into_iter()
            .for_each(|it| put_number(&mut out, it));
        put_list(&mut out, &self.nodes, |out, key| put_text(out, key));
        put_list(&mut out, &self.choices, |out, choice| put_text(out, choice));
        put_list(&mut out, &self.state, skipped);
        self.observation.describe(true, &mut out);
        skipped(&mut out, &self.params);
        put_list(&mut out, &self.queries, |out, (arguments, result)| {
            put_list(out, arguments, skipped);
            skipped(out, result);
        });
        self.command.describe(true, &mut out);
        out
    }

    pub(crate) fn described(description: &[u8]) -> Option<Self> {
        let reader = &mut Reader::new(description);
        let shape = |reader: &mut Reader<'_>| Shape::described(reader, 0);
        let text = |reader: &mut Reader<'_>| reader.text().map(Text::from);
        reader.number().filter(|version| *version == VERSION)?;
        Some(Self {
            is_32_bit: reader.number()? != 0,
            holders: reader.number()? as usize,
            nodes: list(reader, text)?,
            choices: list(reader, text)?,
            state: list(reader, shape)?,
            observation: shape(reader)?,
            params: shape(reader)?,
            queries: list(reader, |reader| Some((list(reader, shape)?, shape(reader)?)))?,
            command: shape(reader)?,
        })
    }

    /// A field that holds `()` is left out of its map, unless a script tells the two apart.
    pub(crate) fn value(&self, reader: &mut Reader<'_>, shape: &Shape) -> Option<Value> {
        reader.spend()?;
        Some(match shape {
            Shape::Nothing => Value::Unit,
            Shape::Bool => reader.flag()?.into(),
            Shape::Int => reader.number().map(|bits| (bits >> 1) as i64 ^ -((bits & 1) as i64))?.into(),
            Shape::Time => (self.value(reader, &Shape::Int)?.as_int()? as f64 / 1e6).into(),
            // The shortest decimal of the narrow number reads as the device's user would write it.
            Shape::Float if self.is_32_bit => {
                f32::from_bits((reader.number()? as u32).swap_bytes()).to_string().parse::<f64>().ok()?.into()
            }
            Shape::Float => f64::from_bits(reader.number()?.swap_bytes()).into(),
            Shape::Text => reader.text()?.into(),
            // A device may hold a number that is no choice, and then has the empty string for its name.
            Shape::Choice => match self.choices.get(reader.number()? as usize) {
                None if reader.is_strict => return None,
                choice => choice.cloned().unwrap_or_default().into(),
            },
            Shape::Count => Value::Int(reader.number()? as i64),
            Shape::Array(item, length) => self.values(reader, (0..*length).map(|_| &**item))?.into(),
            Shape::Optional(inner) if reader.flag()? => self.value(reader, inner)?,
            Shape::Optional(_) => Value::Unit,
            Shape::List(item, room) => {
                let length = Some(reader.number()? as usize).filter(|length| length <= room)?;
                self.values(reader, (0..length).map(|_| &**item))?.into()
            }
            Shape::Record(members) => {
                let mut fields = Vec::new();
                for (name, shape) in members {
                    let is_cleared = matches!(shape, Shape::Either(_))
                        && reader.rest.first() == Some(&(Case::Cleared as u8));
                    let part = self.value(reader, shape)?;
                    fields.extend((is_cleared || !part.is_unit()).then(|| (name.clone(), part)));
                }
                Value::map(fields)
            }
            Shape::Either(cases) => {
                let number = reader.number()?;
                self.value(reader, &cases.iter().find(|case| case.0 == number)?.1)?
            }
        })
    }

    pub(crate) fn values<'a>(
        &self,
        reader: &mut Reader<'_>,
        shapes: impl IntoIterator<Item = &'a Shape>,
    ) -> Option<Vec<Value>> {
        shapes.into_iter().map(|shape| self.value(reader, shape)).collect()
    }
}
