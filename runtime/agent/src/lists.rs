//! Filling and clearing the lists that every tick makes anew.

use alloc::vec::Vec;

/// Quicker than `Vec::push`, which builds the item on the stack and copies it, in case the list must grow.
#[inline(always)]
pub(crate) fn push<T>(list: &mut Vec<T>, item: impl FnOnce() -> T) {
    if list.len() < list.capacity() {
        list.push(item());
    } else {
        grow_and_push(list, item());
    }
}

#[cold]
#[inline(never)]
fn grow_and_push<T>(list: &mut Vec<T>, item: T) {
    list.push(item);
}

/// Quicker than `Vec::clear`, which calls each item's `drop`, where most items own nothing.
/// `disown` must leave an item that owns nothing.
#[inline(always)]
pub(crate) fn clear<T>(list: &mut Vec<T>, disown: impl Fn(&mut T)) {
    list.iter_mut().for_each(disown);
    while let Some(item) = list.pop() {
        core::mem::forget(item);
    }
}
