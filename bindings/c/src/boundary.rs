//! Text, values and errors on their way between C and Rust.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::{CStr, CString, c_char};

use arbitree_agent::{LeafResult, Value, guarded};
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
    let text = unsafe { text(pointer, what) }?;
    json::parse(text).map_err(|cause| {
        format!("{what} is no JSON: {cause} of `{}`", &text[..text.floor_char_boundary(60)]).into()
    })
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

/// A value that was read, with its path for an error.
pub(crate) struct Found<'a>(pub(crate) &'a str, pub(crate) Value);

impl Found<'_> {
    fn is_no(&self, what: &str) -> String {
        let value = if self.1.is_unit() { "missing or null".into() } else { self.1.brief(60) };
        format!("`{}` is no {what}: it is {value}", self.0)
    }

    pub(crate) fn number(&self) -> LeafResult<f64> {
        Ok(self.1.as_float().or(self.1.as_bool().map(f64::from)).ok_or_else(|| self.is_no("number"))?)
    }
}

/// The texts that C has been given. Each stays where it is until this is dropped or cleared.
#[derive(Default)]
pub(crate) struct Texts(HashSet<CString>);

impl Texts {
    pub(crate) fn json(&mut self, found: &Found) -> *const c_char {
        self.keep(&json::text_of(&found.1))
    }

    pub(crate) fn text(&mut self, found: &Found) -> LeafResult<*const c_char> {
        Ok(self.keep(found.1.as_str().ok_or_else(|| found.is_no("text"))?))
    }

    fn keep(&mut self, text: &str) -> *const c_char {
        let text = c_string(text);
        self.0.insert(text.clone());
        self.0.get(&text).map_or(std::ptr::null(), |kept| kept.as_ptr())
    }
}
