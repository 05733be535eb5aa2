//! Where lists live: in place, or on the heap.

use core::ops::DerefMut;

use arrayvec::ArrayVec;

/// A list has reached its capacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Full;

/// The little that the engine needs of a growable list.
pub trait List<T>: DerefMut<Target = [T]> + Default {
    fn try_push(&mut self, item: T) -> Result<(), Full>;
    fn truncate(&mut self, len: usize);

    /// Removes `start..end`, keeping the order of the rest.
    fn remove_range(&mut self, start: usize, end: usize) {
        self[start..].rotate_left(end - start);
        self.truncate(self.len() - (end - start));
    }
}

/// Chooses the kind of list for commands and for the blackboard.
pub trait Storage {
    type List<T: Clone>: List<T> + Clone;
}

/// Lists of at most `N` items, stored in place.
#[derive(Clone, Copy, Debug)]
pub struct Fixed<const N: usize>;

impl<const N: usize> Storage for Fixed<N> {
    type List<T: Clone> = ArrayVec<T, N>;
}

impl<T, const N: usize> List<T> for ArrayVec<T, N> {
    fn try_push(&mut self, item: T) -> Result<(), Full> {
        ArrayVec::try_push(self, item).map_err(|_| Full)
    }

    fn truncate(&mut self, len: usize) {
        ArrayVec::truncate(self, len);
    }
}

/// Lists that grow on the heap and keep their room from tick to tick.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy, Debug)]
pub struct Heap;

#[cfg(feature = "alloc")]
impl Storage for Heap {
    type List<T: Clone> = alloc::vec::Vec<T>;
}

#[cfg(feature = "alloc")]
impl<T> List<T> for alloc::vec::Vec<T> {
    #[inline(always)]
    fn try_push(&mut self, item: T) -> Result<(), Full> {
        // A runaway graph must get an error well before it has used up the memory.
        const MOST_ITEMS: usize = 1 << 20;
        if self.len() >= MOST_ITEMS {
            return Err(Full);
        }
        self.push(item);
        Ok(())
    }

    #[inline(always)]
    fn truncate(&mut self, len: usize) {
        // Mostly one item goes, for which this is quicker than dropping a slice.
        while self.len() > len {
            self.pop();
        }
    }
}
