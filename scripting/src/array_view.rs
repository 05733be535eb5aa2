//! An array of the observation that a script only indexes or measures, and that therefore is not copied.

use alloc::sync::Arc;

use arbitree_agent::Value;
use rhai::{Dynamic, Engine, EvalAltResult, INT, NativeCallContext, Position};

use crate::budget;
use crate::convert::to_dynamic;
use crate::error::ScriptResult;

/// With the number of levels below it that are views too.
#[derive(Clone)]
struct ArrayView(Arc<[Value]>, usize);

/// The value with views for its first so many levels of arrays.
pub(crate) fn with_views(value: &Value, levels: usize) -> Dynamic {
    match value {
        Value::List(items) if levels > 0 => Dynamic::from(ArrayView(items.clone(), levels - 1)),
        _ => to_dynamic(value),
    }
}

pub(crate) fn register(engine: &mut Engine) {
    let length = |view: &mut ArrayView| view.0.len() as INT;
    engine.register_fn("len", length).register_get("len", length).register_indexer_get(item);
}

/// It answers, fails and counts as Rhai's own index does.
fn item(call: NativeCallContext<'_>, view: &mut ArrayView, index: Dynamic) -> ScriptResult<Dynamic> {
    budget::refund();
    let index = index.as_int().map_err(|given| {
        EvalAltResult::ErrorMismatchDataType(
            "i64".into(),
            call.engine().map_type_name(given).into(),
            Position::NONE,
        )
    })?;
    let from_start = if index < 0 { index + view.0.len() as INT } else { index };
    let item = usize::try_from(from_start).ok().and_then(|index| view.0.get(index));
    Ok(with_views(item.ok_or(EvalAltResult::ErrorArrayBounds(view.0.len(), index, Position::NONE))?, view.1))
}
