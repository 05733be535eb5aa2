//! C's data as values, and back.

use std::ffi::{c_char, c_void};

use arbitree_agent::{LeafResult, Map, Value};
use arbitree_run::json;

use crate::boundary::{self, Texts};
use crate::types::{Member, Shape, Type};

/// The rest of a sentence that starts with the value's name, and the way to the part that it is about.
pub(crate) struct Misfit {
    path: String,
    cause: String,
}

impl Misfit {
    fn new(cause: String) -> Self {
        Self { path: String::new(), cause }
    }

    fn is_no(what: &str, value: &Value) -> Self {
        let found = if value.is_unit() { "missing or null".into() } else { value.brief(60) };
        Self::new(format!("is no {what}: it is {found}"))
    }

    fn within(self, step: impl std::fmt::Display) -> Self {
        Self { path: format!(".{step}{}", self.path), ..self }
    }

    #[cold]
    fn of(self, name: &str) -> String {
        format!("`{name}{}` {}", self.path, self.cause)
    }
}

/// `name` is what an error calls the data.
#[inline(always)]
pub(crate) unsafe fn value_at(data: *const c_void, holds: &Type, name: &str) -> LeafResult<Value> {
    if data.is_null() {
        return Err(format!("`{name}` is NULL").into());
    }
    unsafe { holds.read(data.cast()) }.map_err(|misfit| misfit.of(name).into())
}

/// Text in the data points into `texts`.
#[inline(always)]
pub(crate) unsafe fn write_value(
    value: &Value,
    holds: &Type,
    data: *mut c_void,
    name: &str,
    texts: &mut Texts,
) -> LeafResult<()> {
    if data.is_null() {
        return Err(format!("the place for `{name}` is NULL").into());
    }
    unsafe { holds.write(value, data.cast(), texts) }.map_err(|misfit| misfit.of(name).into())
}

/// What [`write_value`] gives for a type that is `T`.
pub(crate) unsafe fn converted<T>(
    value: &Value,
    holds: &Type,
    mut data: T,
    name: &str,
    texts: &mut Texts,
) -> LeafResult<T> {
    unsafe { write_value(value, holds, (&raw mut data).cast(), name, texts) }.map(|()| data)
}

impl Type {
    #[inline]
    pub(crate) unsafe fn read_integer(&self, data: *const u8) -> i128 {
        let bits: u64 = unsafe {
            match self.size {
                1 => data.read().into(),
                2 => data.cast::<u16>().read_unaligned().into(),
                4 => data.cast::<u32>().read_unaligned().into(),
                _ => data.cast::<u64>().read_unaligned(),
            }
        };
        let unused = 128 - 8 * self.size;
        if self.shape == Shape::Signed { i128::from(bits) << unused >> unused } else { bits.into() }
    }

    unsafe fn write_integer(&self, whole: i64, data: *mut u8) -> Result<(), Misfit> {
        unsafe {
            match self.size {
                1 => data.write(whole as u8),
                2 => data.cast::<u16>().write_unaligned(whole as u16),
                4 => data.cast::<u32>().write_unaligned(whole as u32),
                _ => data.cast::<i64>().write_unaligned(whole),
            }
        }
        let fits = unsafe { self.read_integer(data) } == whole.into();
        if fits {
            Ok(())
        } else {
            Err(Misfit::new(format!("is {whole}, which its integer type cannot hold")))
        }
    }

    /// Numbers are most of all data, and are spared a call.
    #[inline(always)]
    pub(crate) unsafe fn read(&self, data: *const u8) -> Result<Value, Misfit> {
        unsafe {
            match (&self.shape, self.size) {
                (Shape::Float, 8) => Ok(data.cast::<f64>().read_unaligned().into()),
                (Shape::Signed, 4) => Ok(data.cast::<i32>().read_unaligned().into()),
                _ => self.read_any(data),
            }
        }
    }

    unsafe fn read_any(&self, data: *const u8) -> Result<Value, Misfit> {
        let whole = || unsafe { self.read_integer(data) };
        let pointer = || unsafe { data.cast::<*const c_char>().read_unaligned() };
        let wrong = |error: arbitree_agent::LeafError| Misfit::new(error.message().trim_start().into());
        Ok(match &self.shape {
            Shape::Bool => (whole() != 0).into(),
            Shape::Signed | Shape::Unsigned => i64::try_from(whole())
                .map_err(|_| {
                    Misfit::new(format!("is {}, which is past the range of whole numbers", whole()))
                })?
                .into(),
            Shape::Float if self.size == 4 => {
                f64::from(unsafe { data.cast::<f32>().read_unaligned() }).into()
            }
            Shape::Float => unsafe { data.cast::<f64>().read_unaligned() }.into(),
            Shape::Text if pointer().is_null() => Value::Unit,
            Shape::Text => unsafe { boundary::text(pointer(), "") }.map_err(wrong)?.into(),
            Shape::Json => unsafe { boundary::value(pointer(), "") }.map_err(wrong)?,
            Shape::Choice(names) => {
                let name = usize::try_from(whole()).ok().and_then(|index| names.get(index));
                name.ok_or_else(|| {
                    Misfit::new(format!("is {}, and its choice has {} names", whole(), names.len()))
                })?
                .clone()
                .into()
            }
            Shape::Array(item, length) => unsafe { item.read_items(data, *length) }?,
            Shape::Struct(members) => {
                let mut entries = Vec::with_capacity(members.len());
                for member in members {
                    let part = unsafe { member.read(data) }.map_err(|it| it.within(&member.name))?;
                    entries.push((member.name.clone(), part));
                }
                Map::of_sorted(entries).into()
            }
        })
    }

    unsafe fn read_items(&self, first: *const u8, count: usize) -> Result<Value, Misfit> {
        Value::try_list(
            (0..count).map(|index| {
                unsafe { self.read(first.add(index * self.size)) }.map_err(|it| it.within(index))
            }),
        )
    }

    #[inline(always)]
    unsafe fn write(&self, value: &Value, data: *mut u8, texts: &mut Texts) -> Result<(), Misfit> {
        unsafe {
            match (&self.shape, self.size, value) {
                (Shape::Float, 8, &Value::Float(number)) => data.cast::<f64>().write_unaligned(number),
                (Shape::Signed, 4, &Value::Int(whole)) if let Ok(whole) = i32::try_from(whole) => {
                    data.cast::<i32>().write_unaligned(whole)
                }
                _ => return self.write_any(value, data, texts),
            }
        }
        Ok(())
    }

    unsafe fn write_any(&self, value: &Value, data: *mut u8, texts: &mut Texts) -> Result<(), Misfit> {
        let is_no = |what: &str| Misfit::is_no(what, value);
        let number = || value.as_float().or(value.as_bool().map(f64::from)).ok_or_else(|| is_no("number"));
        unsafe {
            match &self.shape {
                Shape::Bool => data.write(value.as_bool().ok_or_else(|| is_no("bool"))?.into()),
                Shape::Signed | Shape::Unsigned => {
                    self.write_integer(value.as_int().ok_or_else(|| is_no("whole number"))?, data)?
                }
                Shape::Float if self.size == 4 => match number()? {
                    wide if wide.is_finite() && !(wide as f32).is_finite() => {
                        return Err(is_no("number that a float can hold"));
                    }
                    wide => data.cast::<f32>().write_unaligned(wide as f32),
                },
                Shape::Float => data.cast::<f64>().write_unaligned(number()?),
                Shape::Text => data
                    .cast::<*const c_char>()
                    .write_unaligned(texts.keep(value.as_str().ok_or_else(|| is_no("text"))?)),
                Shape::Json => {
                    data.cast::<*const c_char>().write_unaligned(texts.keep(&json::text_of(value)))
                }
                Shape::Choice(names) => {
                    let index = names.iter().position(|name| Some(&**name) == value.as_str());
                    self.write_integer(index.ok_or_else(|| is_no("name of its choice"))? as i64, data)?;
                }
                Shape::Array(item, length) => {
                    let items = value.as_list().filter(|items| items.len() == *length);
                    item.write_items(
                        items.ok_or_else(|| is_no(&format!("array of {length} items")))?,
                        data,
                        texts,
                    )?;
                }
                Shape::Struct(members) => {
                    let fields = value.as_map().ok_or_else(|| is_no("map"))?;
                    let is_lost = |(name, part): &(&arbitree_agent::Text, &Value)| {
                        !part.is_unit() && members.binary_search_by(|it| it.name.cmp(name)).is_err()
                    };
                    if let Some((name, _)) = fields.iter().find(is_lost) {
                        return Err(Misfit::new(format!("has the field `{name}`, which its struct lacks")));
                    }
                    for member in members {
                        let part = fields.get(&member.name).filter(|part| !part.is_unit());
                        member.write(part, data, texts).map_err(|it| it.within(&member.name))?;
                    }
                }
            }
        }
        Ok(())
    }

    unsafe fn write_items(&self, items: &[Value], first: *mut u8, texts: &mut Texts) -> Result<(), Misfit> {
        items.iter().enumerate().try_for_each(|(index, item)| {
            unsafe { self.write(item, first.add(index * self.size), texts) }.map_err(|it| it.within(index))
        })
    }
}

impl Member {
    pub(crate) unsafe fn read(&self, owner: *const u8) -> Result<Value, Misfit> {
        unsafe {
            let data = owner.add(self.offset);
            let guard =
                self.guard.map(|(guard, offset)| (&guard.shape, guard.read_integer(owner.add(offset))));
            match (guard, &self.holds.shape) {
                (Some((Shape::Bool, 0)), _) => Ok(Value::Unit),
                (Some((Shape::Signed | Shape::Unsigned, count)), Shape::Array(item, length)) => {
                    let fitting = usize::try_from(count).ok().filter(|count| count <= length);
                    item.read_items(
                        data,
                        fitting.ok_or_else(|| {
                            Misfit::new(format!("has a count of {count}, and room for {length}"))
                        })?,
                    )
                }
                _ => self.holds.read(data),
            }
        }
    }

    /// A member without a value becomes zero.
    unsafe fn write(&self, value: Option<&Value>, owner: *mut u8, texts: &mut Texts) -> Result<(), Misfit> {
        unsafe {
            let data = owner.add(self.offset);
            let count = match (value, self.guard.map(|(guard, _)| &guard.shape), &self.holds.shape) {
                (None, ..) => {
                    data.write_bytes(0, self.holds.size);
                    0
                }
                (Some(value), Some(Shape::Signed | Shape::Unsigned), Shape::Array(item, length)) => {
                    let items = value.as_list().filter(|items| items.len() <= *length);
                    let items = items
                        .ok_or_else(|| Misfit::is_no(&format!("array of at most {length} items"), value))?;
                    item.write_items(items, data, texts).map(|()| items.len())?
                }
                (Some(value), ..) => self.holds.write(value, data, texts).map(|()| 1)?,
            };
            self.guard.map_or(Ok(()), |(guard, offset)| guard.write_integer(count as i64, owner.add(offset)))
        }
    }
}
