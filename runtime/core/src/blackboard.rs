//! Shared values, with the undo log that keeps rival options apart.

use core::mem;
use core::ops::Range;

use crate::list::{Full, List};

/// The index of a value on the blackboard. Keys and scopes are resolved to slots on compiling.
pub type Slot = u32;

/// What the built-in nodes need to know of a value.
pub trait BoardValue: Clone {
    fn as_number(&self) -> Option<f64>;
    /// Whether a `switch` on this value takes `case`.
    fn matches(&self, case: &Self) -> bool;
    /// This value as the type of `declared`, if it can be that.
    fn fitted_to(self, declared: &Self) -> Option<Self>;
    /// This value for a slot that takes any type.
    fn untyped(self) -> Self {
        self
    }
}

/// Why a write was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteError {
    /// The slot was declared with a value of another type.
    WrongType,
    /// The undo log has no more room in this tick.
    Full,
}

#[derive(Clone)]
struct Cell<V> {
    value: V,
    typed: bool,
}

#[derive(Clone)]
struct Write<V> {
    slot: Slot,
    /// The value before the write or, while it is hidden, the value written.
    other: V,
    hidden: bool,
}

/// One agent's blackboard, all scopes together.
#[derive(Clone)]
pub struct Blackboard<V: Clone> {
    cells: List<Cell<V>>,
    log: List<Write<V>>,
}

impl<V: Clone> Default for Blackboard<V> {
    fn default() -> Self {
        Self { cells: Default::default(), log: Default::default() }
    }
}

impl<V: BoardValue> Blackboard<V> {
    /// Makes room for just so many more slots.
    pub fn reserve(&mut self, slots: usize) {
        self.cells.reserve(slots);
    }

    /// Adds a slot. A `typed` one only ever takes values of the type of `first`.
    pub fn declare(&mut self, first: V, typed: bool) -> Result<Slot, Full> {
        let slot = self.cells.len() as Slot;
        self.cells.try_push(Cell { value: first, typed })?;
        Ok(slot)
    }

    /// # Panics
    /// If the slot was never declared.
    pub fn get(&self, slot: Slot) -> &V {
        &self.cells[slot as usize].value
    }

    /// # Panics
    /// If the slot was never declared.
    pub fn set(&mut self, slot: Slot, value: V) -> Result<(), WriteError> {
        let cell = &mut self.cells[slot as usize];
        let value = if cell.typed {
            value.fitted_to(&cell.value).ok_or(WriteError::WrongType)?
        } else {
            value.untyped()
        };
        let write = Write { slot, other: cell.value.clone(), hidden: false };
        self.log.try_push(write).map_err(|Full| WriteError::Full)?;
        cell.value = value;
        Ok(())
    }

    /// The present end of the undo log.
    pub fn mark(&self) -> usize {
        self.log.len()
    }

    /// Takes back the writes after `mark`.
    #[inline(always)]
    pub fn undo(&mut self, mark: usize) {
        if mark != self.log.len() {
            self.undo_some(mark);
        }
    }

    #[inline(never)]
    fn undo_some(&mut self, mark: usize) {
        self.hide(mark..self.log.len());
        self.log.truncate(mark);
    }

    /// Makes all writes final.
    #[inline]
    pub fn commit(&mut self) {
        if !self.log.is_empty() {
            self.log.truncate(0);
        }
    }

    /// Takes back writes in such a way that [`Self::reveal`] can apply them again.
    pub(crate) fn hide(&mut self, writes: Range<usize>) {
        for write in self.log[writes].iter_mut().rev() {
            mem::swap(&mut write.other, &mut self.cells[write.slot as usize].value);
            write.hidden = true;
        }
    }

    pub(crate) fn reveal(&mut self, writes: Range<usize>) {
        for write in &mut self.log[writes] {
            mem::swap(&mut write.other, &mut self.cells[write.slot as usize].value);
            write.hidden = false;
        }
    }

    /// Drops hidden writes for good.
    pub(crate) fn forget(&mut self, writes: Range<usize>) {
        self.log.remove_range(writes.start, writes.end);
    }

    /// Makes the writes after `mark` outlast any undo of earlier ones.
    pub(crate) fn keep(&mut self, mark: usize) {
        let (earlier, kept) = self.log.split_at_mut(mark);
        for &Write { slot, .. } in &*kept {
            for write in earlier.iter_mut().filter(|write| write.slot == slot && !write.hidden) {
                write.other = self.cells[slot as usize].value.clone();
            }
        }
        self.log.truncate(mark);
    }
}
