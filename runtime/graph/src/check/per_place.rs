//! A value for every node. Unlike a hash map, it is walked in the order in which it lies in memory.

use std::ops::{Index, IndexMut};

use super::{Library, Place};

pub(crate) struct PerPlace<T>(Vec<Vec<T>>);

impl<T> PerPlace<T> {
    pub(super) fn new(library: &Library, value: impl Fn(Place) -> T) -> Self {
        let of_file =
            |file| (0..library.document(file).nodes.len()).map(|node| value(Place { file, node })).collect();
        Self((0..library.files.len()).map(of_file).collect())
    }
}

impl<T> Default for PerPlace<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Index<Place> for PerPlace<T> {
    type Output = T;

    fn index(&self, place: Place) -> &T {
        &self.0[place.file][place.node]
    }
}

impl<T> IndexMut<Place> for PerPlace<T> {
    fn index_mut(&mut self, place: Place) -> &mut T {
        &mut self.0[place.file][place.node]
    }
}
