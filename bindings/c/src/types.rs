//! Descriptions of C's types, by which values pass without JSON.

use std::collections::BTreeSet;
use std::ffi::c_char;
use std::sync::Mutex;

use arbitree_agent::{LeafResult, Text};

use crate::boundary::{exported, interned, items, text};

/// Describes a type of yours. It is valid until the program ends, for all hosts and threads.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Type {
    pub(crate) size: usize,
    pub(crate) shape: Shape,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shape {
    Bool,
    Signed,
    Unsigned,
    Float,
    Text,
    Json,
    Choice(Vec<Text>),
    Array(&'static Type, usize),
    /// In the order of their names.
    Struct(Vec<Member>),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Member {
    pub(crate) name: Text,
    pub(crate) holds: &'static Type,
    pub(crate) offset: usize,
    /// The type and offset of an array's count, or of the flag that says whether the member is there.
    pub(crate) guard: Option<(&'static Type, usize)>,
}

pub(crate) static JSON: Type = Type { size: size_of::<*const c_char>(), shape: Shape::Json };
pub(crate) static TEXT: Type = Type { size: size_of::<*const c_char>(), shape: Shape::Text };
pub(crate) static DOUBLE: Type = Type { size: 8, shape: Shape::Float };

/// A member of a struct.
#[repr(C)]
pub struct Field {
    pub name: *const c_char,
    pub holds: Option<&'static Type>,
    pub offset: usize,
    /// NULL, or the type of a second member, at `guard_offset`. A bool says whether this member is there, and an integer
    /// how many items of this array are in use.
    pub guard: Option<&'static Type>,
    pub guard_offset: usize,
}

fn made(describe: impl FnOnce() -> LeafResult<(usize, Shape)>) -> Option<&'static Type> {
    static ALL: Mutex<BTreeSet<&Type>> = Mutex::new(BTreeSet::new());
    exported(None, || describe().map(|(size, shape)| Some(interned(&ALL, Type { size, shape }))))
}

fn of_integer(size: usize, shape: Shape) -> LeafResult<(usize, Shape)> {
    if [1, 2, 4, 8].contains(&size) {
        Ok((size, shape))
    } else {
        Err(format!("no integer has {size} bytes").into())
    }
}

#[inline]
pub(crate) fn given(holds: Option<&'static Type>) -> LeafResult<&'static Type> {
    Ok(holds.ok_or("the type is NULL")?)
}

/// `bool`
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_type_bool() -> Option<&'static Type> {
    made(|| Ok((1, Shape::Bool)))
}

/// An integer of `size` bytes, as in `arbitree_type_int(sizeof(int), true)`.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_type_int(size: usize, is_signed: bool) -> Option<&'static Type> {
    made(|| of_integer(size, if is_signed { Shape::Signed } else { Shape::Unsigned }))
}

/// `float`
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_type_float() -> Option<&'static Type> {
    made(|| Ok((4, Shape::Float)))
}

/// `double`
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_type_double() -> Option<&'static Type> {
    Some(&DOUBLE)
}

/// A `const char *` that is a string.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_type_text() -> Option<&'static Type> {
    Some(&TEXT)
}

/// A `const char *` that is any value as JSON.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_type_json() -> Option<&'static Type> {
    Some(&JSON)
}

/// An enum of `size` bytes that counts from 0. The graph sees its values as these strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_type_choice(
    names: *const *const c_char,
    count: usize,
    size: usize,
) -> Option<&'static Type> {
    made(|| unsafe {
        let names =
            items(names, count, "`names`")?.iter().map(|name| text(*name, "a choice's name").map(Text::from));
        of_integer(size, Shape::Choice(names.collect::<LeafResult<_>>()?))
    })
}

/// An array of `length` items.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_type_array(item: Option<&'static Type>, length: usize) -> Option<&'static Type> {
    made(|| {
        let item = given(item)?;
        Ok((item.size.checked_mul(length).ok_or("the array is too long")?, Shape::Array(item, length)))
    })
}

/// A struct of `size` bytes. The graph sees it as a map with these fields, and no others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arbitree_type_struct(
    fields: *const Field,
    count: usize,
    size: usize,
) -> Option<&'static Type> {
    made(|| unsafe {
        let mut members = items(fields, count, "`fields`")?
            .iter()
            .map(|field| field.read(size))
            .collect::<LeafResult<Vec<_>>>()?;
        members.sort();
        match members.windows(2).find(|pair| pair[0].name == pair[1].name) {
            Some(pair) => Err(format!("the field `{}` is there twice", pair[0].name).into()),
            None => Ok((size, Shape::Struct(members))),
        }
    })
}

impl Field {
    unsafe fn read(&self, size_of_struct: usize) -> LeafResult<Member> {
        let name = unsafe { text(self.name, "a field's name") }?;
        let holds = self.holds.ok_or_else(|| format!("the type of the field `{name}` is NULL"))?;
        let guard = self.guard.map(|guard| (guard, self.guard_offset));
        if guard
            .into_iter()
            .chain([(holds, self.offset)])
            .any(|(part, offset)| offset.saturating_add(part.size) > size_of_struct)
        {
            return Err(format!("the field `{name}` reaches past the end of its struct").into());
        }
        match (self.guard.map(|guard| &guard.shape), &holds.shape) {
            (None | Some(Shape::Bool), _) | (Some(Shape::Signed | Shape::Unsigned), Shape::Array(..)) => {
                Ok(Member { name: name.into(), holds, offset: self.offset, guard })
            }
            _ => {
                Err(format!("the guard of the field `{name}` must be a bool, or for an array an integer")
                    .into())
            }
        }
    }
}
