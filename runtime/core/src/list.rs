//! The lists of a tick, which keep their room from one tick to the next.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

/// A runaway graph must get an error well before it has used up the memory.
const MOST_ITEMS: usize = 1 << 20;

/// A list has reached its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Full;

#[derive(Clone)]
pub(crate) struct List<T>(Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> List<T> {
    pub(crate) fn reserve(&mut self, more: usize) {
        self.0.reserve_exact(more);
    }

    #[inline(always)]
    pub(crate) fn try_push(&mut self, item: T) -> Result<(), Full> {
        if self.0.len() >= MOST_ITEMS {
            return Err(Full);
        }
        self.0.push(item);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn truncate(&mut self, len: usize) {
        // Mostly one item goes, for which this is quicker than dropping a slice.
        while self.0.len() > len {
            self.0.pop();
        }
    }

    /// Removes `start..end`, keeping the order of the rest.
    pub(crate) fn remove_range(&mut self, start: usize, end: usize) {
        self[start..].rotate_left(end - start);
        self.truncate(self.len() - (end - start));
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for List<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
