//! Those of Rhai's functions that would loop, recurse or allocate past the limits within one operation, or
//! lose a value.

use alloc::string::{String, ToString};

use rhai::{Array, Dynamic, Engine, EvalAltResult, FnPtr, INT, ImmutableString, Map, Position};

use crate::error::ScriptResult;
use crate::sandbox::{LONGEST_STRING, MOST_ITEMS};

/// What one `pad` may make, with the keys of maps, which Rhai's limits leave out.
const MOST_PADDED_BYTES: usize = 64 << 20;

pub(crate) fn register(engine: &mut Engine) {
    engine
        .register_fn("sleep", |_: INT| no_sleep())
        .register_fn("sleep", |_: rhai::FLOAT| no_sleep())
        .register_fn("replace", replace)
        .register_fn("replace", |text: &mut ImmutableString, old: char, new: &str| {
            replace(text, &old.to_string(), new)
        })
        .register_fn("pad", pad_string)
        .register_fn("pad", |text: &mut ImmutableString, length: INT, padding: char| {
            pad_string(text, length, &padding.to_string())
        })
        .register_fn("pad", pad_array)
        .register_fn("to_json", to_json)
        // As bytecode, Rhai would drop such an assignment without a word, as in `this.table[key] = 1` before there is a table.
        .register_indexer_set(|_: &mut (), part: Dynamic, _: Dynamic| -> ScriptResult<()> {
            Err(alloc::format!("cannot assign to `{part}` of (); make it a map or an array first").into())
        });
}

fn too_large<T>(what: &str) -> ScriptResult<T> {
    Err(EvalAltResult::ErrorDataTooLarge(what.into(), Position::NONE).into())
}

fn no_sleep() -> ScriptResult<()> {
    Err("`sleep` is not available: time passes between ticks".into())
}

/// Rhai's own builds its result before it checks the size, which may be gigabytes.
fn replace(text: &mut ImmutableString, old: &str, new: &str) -> ScriptResult<()> {
    if text.matches(old).count().saturating_mul(new.len()) > LONGEST_STRING {
        return too_large("Length of string");
    }
    if !text.is_empty() {
        *text = text.as_str().replace(old, new).into();
    }
    Ok(())
}

/// Rhai's own never ends if `padding` is empty, and reallocates for each letter.
fn pad_string(text: &mut ImmutableString, length: INT, padding: &str) -> ScriptResult<()> {
    if length > LONGEST_STRING as INT {
        return too_large("Length of string");
    }
    let missing = (length.max(0) as usize).saturating_sub(text.chars().count());
    if missing > 0 && padding.is_empty() {
        return Err("`pad` cannot fill a string with an empty one".into());
    }
    *text += String::from_iter(padding.chars().cycle().take(missing));
    Ok(())
}

/// Rhai's own check of the size overflows for a large `length`.
fn pad_array(items: &mut Array, length: INT, mut item: Dynamic) -> ScriptResult<()> {
    let missing = usize::try_from(length.max(0)).unwrap_or(usize::MAX).saturating_sub(items.len());
    let mut bytes = 0;
    item.deep_scan(|part| {
        let keys = part.as_map_ref().map_or(0, |map| map.keys().map(|key| key.len()).sum());
        bytes += size_of::<Dynamic>() + keys + part.as_blob_ref().map_or(0, |blob| blob.len());
    });
    if missing > MOST_ITEMS || missing.saturating_mul(bytes) > MOST_PADDED_BYTES {
        return too_large("Size of array/BLOB");
    }
    items.resize(items.len() + missing, item);
    Ok(())
}

/// Rhai's own follows what closures have captured, which may lead in a circle.
fn to_json(map: Map) -> ScriptResult<String> {
    if map.values().any(holds_captures) {
        return Err("`to_json` cannot write a closure that has captured variables".into());
    }
    Ok(rhai::format_map_as_json(&map))
}

fn holds_captures(value: &Dynamic) -> bool {
    value.read_lock::<FnPtr>().is_some_and(|closure| closure.is_curried())
        || value.as_array_ref().is_ok_and(|items| items.iter().any(holds_captures))
        || value.as_map_ref().is_ok_and(|map| map.values().any(holds_captures))
}
