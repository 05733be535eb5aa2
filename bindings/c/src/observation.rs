//! An observation that stays a copy of C's struct. Only the fields that a tick reads become values.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::{Arc, OnceLock};

use arbitree_agent::types::Type as Declared;
use arbitree_agent::{LeafResult, Observation, Value, is_same_name};

use crate::data::value_at;
use crate::types::{Member, Shape, Type};

/// A larger struct may be mostly unused room, which is not worth copying.
const MOST_BYTES: usize = 64 << 10;

/// Its bytes hold no pointer, and can be read without an error.
struct Copied {
    holds: &'static Type,
    bytes: Box<[MaybeUninit<u8>]>,
    plain: OnceLock<Value>,
}

/// Where the items of an array are, or one member of each.
#[derive(Clone, Copy)]
struct Places {
    first: *const u8,
    count: usize,
    step: usize,
}

impl Places {
    fn one(first: *const u8) -> Self {
        Self { first, count: 1, step: 0 }
    }

    fn moved(self, offset: usize) -> Self {
        Self { first: self.first.wrapping_add(offset), ..self }
    }

    fn all(self, test: impl Fn(*const u8) -> bool) -> bool {
        (0..self.count).all(|index| test(self.first.wrapping_add(index * self.step)))
    }
}

pub(crate) unsafe fn observation_at(
    data: *const c_void,
    holds: &'static Type,
) -> LeafResult<Arc<dyn Observation>> {
    let may_copy = matches!(holds.shape, Shape::Struct(_)) && holds.size <= MOST_BYTES && !data.is_null();
    if may_copy && unsafe { holds.can_be_copied(Places::one(data.cast())) } {
        let bytes = unsafe { std::slice::from_raw_parts(data.cast(), holds.size) }.into();
        return Ok(Arc::new(Copied { holds, bytes, plain: OnceLock::new() }));
    }
    Ok(Arc::new(unsafe { value_at(data, holds, "observation") }?))
}

impl Copied {
    fn data(&self) -> *const u8 {
        self.bytes.as_ptr().cast()
    }
}

impl Observation for Copied {
    fn field(&self, name: &str) -> Option<Value> {
        unsafe { self.holds.member(name)?.read(self.data()) }.ok()
    }

    fn plain(&self) -> Option<&Value> {
        Some(self.plain.get_or_init(|| unsafe { self.holds.read(self.data()) }.unwrap_or_default()))
    }

    fn is_plain(&self) -> bool {
        true
    }

    fn is_exactly(&self, declared: &Declared) -> bool {
        unsafe { self.holds.are_exactly(declared, Places::one(self.data())) }
    }
}

impl Type {
    fn member(&self, name: &str) -> Option<&Member> {
        let Shape::Struct(members) = &self.shape else { return None };
        members.iter().find(|member| is_same_name(&member.name, name))
    }

    fn items_at(&self, first: *const u8, count: usize) -> Places {
        Places { first, count, step: self.size }
    }

    unsafe fn can_be_copied(&self, places: Places) -> bool {
        unsafe {
            match &self.shape {
                Shape::Bool | Shape::Signed | Shape::Float => true,
                Shape::Text | Shape::Json => false,
                Shape::Unsigned => self.size < 8 || places.all(|at| self.read_integer(at) <= i64::MAX.into()),
                Shape::Choice(names) => places.all(|at| self.read_integer(at) < names.len() as i128),
                Shape::Array(item, length) => places.all(|at| item.can_be_copied(item.items_at(at, *length))),
                Shape::Struct(members) => members.iter().all(|member| member.can_be_copied(places)),
            }
        }
    }

    /// As [`Declared::holds_exactly`] for each place. It looks at the data only where the types do not settle it.
    unsafe fn are_exactly(&self, declared: &Declared, places: Places) -> bool {
        unsafe {
            match (&self.shape, declared.if_present()) {
                (_, Declared::Any)
                | (Shape::Bool, Declared::Bool)
                | (Shape::Float, Declared::Float(None))
                | (Shape::Signed | Shape::Unsigned, Declared::Int(None)) => true,
                (Shape::Array(item, length), declared) => {
                    places.all(|at| item.is_list_exactly(declared, at, *length))
                }
                (Shape::Struct(_), Declared::Record(record)) => record.fields.iter().all(|field| {
                    self.member(&field.name)
                        .map_or(field.holds.may_be_unit(), |member| member.are_exactly(&field.holds, places))
                }),
                _ => places.all(|at| self.read(at).is_ok_and(|value| declared.holds_exactly(&value))),
            }
        }
    }

    unsafe fn is_list_exactly(&self, declared: &Declared, first: *const u8, count: usize) -> bool {
        let Declared::List(item, most) = declared.if_present() else { return *declared == Declared::Any };
        most.is_none_or(|most| count <= most)
            && (count == 0 || unsafe { self.are_exactly(item, self.items_at(first, count)) })
    }
}

impl Member {
    unsafe fn can_be_copied(&self, owners: Places) -> bool {
        let Some((guard, offset)) = self.guard else {
            return unsafe { self.holds.can_be_copied(owners.moved(self.offset)) };
        };
        owners.all(|owner| unsafe {
            let (count, data) = (guard.read_integer(owner.add(offset)), owner.add(self.offset));
            match (&guard.shape, &self.holds.shape) {
                (Shape::Signed | Shape::Unsigned, Shape::Array(item, length)) => {
                    (0..=*length as i128).contains(&count)
                        && item.can_be_copied(item.items_at(data, count as usize))
                }
                _ => count == 0 || self.holds.can_be_copied(Places::one(data)),
            }
        })
    }

    unsafe fn are_exactly(&self, declared: &Declared, owners: Places) -> bool {
        let Some((guard, offset)) = self.guard else {
            return unsafe { self.holds.are_exactly(declared, owners.moved(self.offset)) };
        };
        owners.all(|owner| unsafe {
            let (count, data) = (guard.read_integer(owner.add(offset)), owner.add(self.offset));
            match (&guard.shape, &self.holds.shape) {
                (Shape::Signed | Shape::Unsigned, Shape::Array(item, _)) => {
                    item.is_list_exactly(declared, data, count as usize)
                }
                _ if count == 0 => declared.may_be_unit(),
                _ => self.holds.are_exactly(declared, Places::one(data)),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use arbitree_agent::types::ExtraFields;
    use arbitree_graph::interface::{converted, read};

    use super::*;
    use crate::types::*;

    #[repr(C)]
    #[derive(Clone, Copy)]
    struct Seen {
        gaps: [f64; 2],
        id: u64,
        count: i32,
        mode: i32,
        has_id: bool,
    }

    const SEEN: Seen = Seen { gaps: [1.0, 7.5], id: 3, count: 1, mode: 0, has_id: true };

    fn observe(seen: &Seen) -> LeafResult<Arc<dyn Observation>> {
        let field = |name: &std::ffi::CStr, holds, offset, guard, guard_offset| Field {
            name: name.as_ptr(),
            holds,
            offset,
            guard,
            guard_offset,
        };
        let (gaps, int) = (arbitree_type_array(arbitree_type_double(), 2), arbitree_type_int(4, true));
        let modes = unsafe { arbitree_type_choice([c"idle".as_ptr(), c"busy".as_ptr()].as_ptr(), 2, 4) };
        let fields = [
            field(c"gaps", gaps, offset_of!(Seen, gaps), int, offset_of!(Seen, count)),
            field(
                c"id",
                arbitree_type_int(8, false),
                offset_of!(Seen, id),
                arbitree_type_bool(),
                offset_of!(Seen, has_id),
            ),
            field(c"mode", modes, offset_of!(Seen, mode), None, 0),
        ];
        unsafe {
            observation_at(
                std::ptr::from_ref(seen).cast(),
                arbitree_type_struct(fields.as_ptr(), 3, size_of::<Seen>()).unwrap(),
            )
        }
    }

    #[test]
    fn a_struct_is_exact_just_where_its_value_needs_no_check_and_no_conversion() {
        let interfaces = [
            r#"{ "gaps": "float[2]", "id": "int?", "mode": ["idle", "busy"] }"#,
            r#"{ "gaps": "float[1]" }"#,
            r#"{ "gaps": "float[] in 0..5" }"#,
            r#"{ "gaps": "int[]" }"#,
            r#"{ "id": "int" }"#,
            r#"{ "id": "float?" }"#,
            r#"{ "mode": ["idle"] }"#,
            r#"{ "mode": "text", "other": "int?" }"#,
            r#"{ "other": "int" }"#,
        ];
        for interface in interfaces {
            let json = format!(r#"{{ "observation": {interface} }}"#).parse().unwrap();
            let declared = read(&json).unwrap().observation;
            for seen in [SEEN, Seen { count: 2, mode: 1, ..SEEN }, Seen { count: 0, has_id: false, ..SEEN }] {
                let seen = observe(&seen).unwrap();
                let plain = seen.plain().unwrap();
                let is_right = declared.mismatch(plain, ExtraFields::Allowed).is_none()
                    && converted(plain, &declared).is_none();
                assert_eq!(
                    [seen.is_exactly(&declared), declared.holds_exactly(plain)],
                    [is_right; 2],
                    "{plain} as {interface}"
                );
                assert_eq!(seen.field("gaps").as_ref(), plain.get("gaps"));
            }
        }
    }

    #[test]
    fn a_struct_that_cannot_be_read_is_refused_even_if_no_script_reads_that_part() {
        for (seen, cause) in [
            (Seen { count: 3, ..SEEN }, "`observation.gaps` has a count of 3, and room for 2"),
            (Seen { count: -1, ..SEEN }, "`observation.gaps` has a count of -1, and room for 2"),
            (Seen { mode: -1, ..SEEN }, "`observation.mode` is 4294967295, and its choice has 2 names"),
            (
                Seen { id: 1 << 63, ..SEEN },
                "`observation.id` is 9223372036854775808, which is past the range of whole numbers",
            ),
        ] {
            assert_eq!(observe(&seen).err().unwrap().message(), cause);
        }
        assert!(observe(&Seen { id: 1 << 63, has_id: false, ..SEEN }).is_ok());
    }
}
