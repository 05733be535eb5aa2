//! Text, values and errors on their way between C and Rust.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_char};
use std::sync::{Mutex, PoisonError};

use arbitree_agent::{LeafError, LeafResult, Value, guarded};
use arbitree_run::json;

thread_local! {
    static ERROR: RefCell<CString> = RefCell::default();
}

/// Why this thread's latest failed call has failed. It is valid until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn arbitree_error() -> *const c_char {
    ERROR.try_with(|error| error.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of an exported function. After an error or a panic, that returns `failed`.
#[inline(always)]
pub(crate) fn exported<T>(failed: T, body: impl FnOnce() -> LeafResult<T>) -> T {
    // Only the answer leaves the guard: copying a whole result out of it stalls the processor.
    let mut answer = failed;
    if let Err(cause) = guarded(|| body().map(|value| answer = value)) {
        keep_error(&cause);
    }
    answer
}

#[cold]
fn keep_error(cause: &LeafError) {
    // This only fails while the thread ends.
    let _ = ERROR.try_with(|error| error.replace(c_string(&cause.to_string())));
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, what: &str) -> LeafResult<&'a str> {
    if pointer.is_null() {
        return Err(format!("{what} is NULL").into());
    }
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|error| format!("{what} is no UTF-8: {error}").into())
}

pub(crate) unsafe fn value(pointer: *const c_char, what: &str) -> LeafResult<Value> {
    let text = unsafe { text(pointer, what) }?;
    json::parse(text).map_err(|cause| {
        format!("{what} is no JSON: {cause} of `{}`", &text[..text.floor_char_boundary(60)]).into()
    })
}

/// NULL stands for an event without data.
pub(crate) unsafe fn event_data(json: *const c_char) -> LeafResult<Value> {
    if json.is_null() { Ok(Value::Unit) } else { unsafe { value(json, "the event's data") } }
}

pub(crate) unsafe fn items<'a, T>(first: *const T, count: usize, what: &str) -> LeafResult<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => Err(format!("{what} is NULL").into()),
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

/// The texts that C has been given. Each stays where it is until this is dropped or cleared.
#[derive(Default)]
pub(crate) struct Texts(BTreeSet<CString>);

impl Texts {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn keep(&mut self, text: &str) -> *const c_char {
        let text = c_string(text);
        self.0.insert(text.clone());
        self.0.get(&text).map_or(std::ptr::null(), |kept| kept.as_ptr())
    }
}

/// The one copy of `item`, which stays until the program ends. So C frees nothing, and asking again takes no more memory.
pub(crate) fn interned<T: Ord + Sync>(all: &Mutex<BTreeSet<&'static T>>, item: T) -> &'static T {
    let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
    let found = all.get(&item).copied().unwrap_or_else(|| Box::leak(Box::new(item)));
    all.insert(found);
    found
}
