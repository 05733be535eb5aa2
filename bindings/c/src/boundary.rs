//! Text, values and errors on their way between C and Rust.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::{CStr, CString, c_char};

use arbitree_agent::internal::guarded;
use arbitree_agent::{LeafResult, Value};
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
pub(crate) fn exported<T>(failed: T, body: impl FnOnce() -> LeafResult<T>) -> T {
    guarded(body).unwrap_or_else(|cause| {
        // This only fails while the thread ends.
        let _ = ERROR.try_with(|error| error.replace(c_string(&cause.to_string())));
        failed
    })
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
    json::parse(unsafe { text(pointer, what) }?).map_err(|cause| format!("{what} is no JSON: {cause}").into())
}

pub(crate) unsafe fn items<'a, T>(first: *const T, count: usize, what: &str) -> LeafResult<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => Err(format!("{what} is NULL").into()),
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

/// Follows a path such as `commands.0.v`. `root` gives the value of its first name.
pub(crate) fn follow(path: &str, root: impl FnOnce(&str) -> LeafResult<Value>) -> LeafResult<Value> {
    let mut names = path.split('.');
    let root = root(names.next().unwrap_or_default())?;
    let part = names.try_fold(&root, |owner, name| {
        owner.get(name).or_else(|| owner.as_list()?.get(name.parse::<usize>().ok()?))
    });
    Ok(part.cloned().unwrap_or_default())
}

pub(crate) fn number_of(value: &Value) -> LeafResult<f64> {
    value
        .as_float()
        .or(value.as_bool().map(f64::from))
        .ok_or_else(|| format!("{} is no number", value.brief(60)).into())
}

/// The texts that C has been given. Each stays where it is until this is dropped or cleared.
#[derive(Default)]
pub(crate) struct Texts(HashSet<CString>);

impl Texts {
    pub(crate) fn json(&mut self, value: &Value) -> *const c_char {
        self.keep(&json::text_of(value))
    }

    pub(crate) fn text(&mut self, value: &Value) -> LeafResult<*const c_char> {
        Ok(self.keep(value.as_str().ok_or_else(|| format!("{} is no text", value.brief(60)))?))
    }

    fn keep(&mut self, text: &str) -> *const c_char {
        let text = c_string(text);
        self.0.insert(text.clone());
        self.0.get(&text).map_or(std::ptr::null(), |kept| kept.as_ptr())
    }
}
