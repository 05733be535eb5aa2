//! Sorting arrays.
//!
//! Rhai's own sorting drops the errors of a function to sort by, and takes its decimal results for "equal".
//! It panics on a NaN or on answers that contradict each other, which a device cannot recover from.

use alloc::format;
use alloc::vec::Vec;
use core::cmp::Ordering;

use rhai::{Array, Dynamic, Engine, FnPtr, NativeCallContext};

use crate::convert::describe;
use crate::error::ScriptResult;

/// Up to this length the standard library sorts by insertion too, so ties come out as they would there.
const LONGEST_INSERTED: usize = 20;

pub(crate) fn register(engine: &mut Engine) {
    for name in ["sort", "sort_by"] {
        engine.register_fn(name, sort);
    }
    for name in ["order", "order_by"] {
        engine.register_fn(name, |ctx: NativeCallContext<'_>, mut items: Array, comparer: FnPtr| {
            sort(ctx, &mut items, comparer).map(|()| items)
        });
    }
    engine.register_fn("sort", |ctx: NativeCallContext<'_>, items: &mut Array, name: &str| {
        sort(ctx, items, FnPtr::new(name)?)
    });
    for (sort, order, descending) in [("sort", "order", false), ("sort_desc", "order_desc", true)] {
        engine.register_fn(sort, move |items: &mut Array| sort_by_value(items, descending));
        engine.register_fn(order, move |mut items: Array| {
            sort_by_value(&mut items, descending).map(|()| items)
        });
    }
}

/// `None` for a NaN, for values of different types, and for those of a type without an order.
fn compare(one: &Dynamic, other: &Dynamic) -> Option<Ordering> {
    fn by<T: PartialOrd, E>(one: Result<T, E>, other: Result<T, E>) -> Option<Ordering> {
        one.ok()?.partial_cmp(&other.ok()?)
    }
    by(one.as_int(), other.as_int())
        .or_else(|| by(one.as_float(), other.as_float()))
        .or_else(|| by(one.as_immutable_string_ref().as_deref(), other.as_immutable_string_ref().as_deref()))
        .or_else(|| by(one.as_char(), other.as_char()))
        .or_else(|| by(one.as_bool(), other.as_bool()))
        .or_else(|| by(one.as_unit(), other.as_unit()))
}

fn sort_by_value(items: &mut Array, descending: bool) -> ScriptResult<()> {
    if let Some(item) = items.iter().skip(1).find(|item| compare(&items[0], item).is_none()) {
        return Err(
            format!("cannot sort an array with {} and {}", describe(&items[0]), describe(item)).into()
        );
    }
    items.sort_by(|one, other| {
        if descending { compare(other, one) } else { compare(one, other) }.unwrap_or(Ordering::Equal)
    });
    Ok(())
}

fn sort(ctx: NativeCallContext<'_>, items: &mut Array, comparer: FnPtr) -> ScriptResult<()> {
    let mut goes_before = |one: usize, other: usize| -> ScriptResult<bool> {
        let answer = comparer.call_raw(&ctx, None, [items[one].clone(), items[other].clone()])?;
        let is_less = answer.as_int().map(|sign| sign < 0).or(answer.as_float().map(|sign| sign < 0.0));
        // An `if` without an `else` gives nothing for a tie.
        is_less.or(answer.as_bool()).or(answer.as_unit().map(|()| false)).map_err(|_| {
            format!(
                "a function to sort by must return a number or a bool, but returned {}",
                describe(&answer)
            )
            .into()
        })
    };
    let mut order = Vec::from_iter(0..items.len());
    merge_sort(&mut order, &mut goes_before)?;
    // After insertion, neighbours have been compared already.
    for pair in order.windows(2).filter(|_| order.len() > LONGEST_INSERTED) {
        if goes_before(pair[1], pair[0])? && !goes_before(pair[0], pair[1])? {
            return Err("the function to sort by gives answers that contradict each other".into());
        }
    }
    *items = order.into_iter().map(|index| Dynamic::take(&mut items[index])).collect();
    Ok(())
}

fn merge_sort(
    order: &mut [usize],
    goes_before: &mut impl FnMut(usize, usize) -> ScriptResult<bool>,
) -> ScriptResult<()> {
    if order.len() <= LONGEST_INSERTED {
        for mut index in 1..order.len() {
            while index > 0 && goes_before(order[index], order[index - 1])? {
                order.swap(index, index - 1);
                index -= 1;
            }
        }
        return Ok(());
    }
    let middle = order.len() / 2;
    merge_sort(&mut order[..middle], goes_before)?;
    merge_sort(&mut order[middle..], goes_before)?;
    if !goes_before(order[middle], order[middle - 1])? {
        return Ok(());
    }
    let (first_half, mut later) = (order[..middle].to_vec(), middle);
    for (taken, earlier) in first_half.into_iter().enumerate() {
        while later < order.len() && goes_before(order[later], earlier)? {
            order[taken + later - middle] = order[later];
            later += 1;
        }
        order[taken + later - middle] = earlier;
    }
    Ok(())
}
