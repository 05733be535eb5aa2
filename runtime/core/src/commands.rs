//! The commands of one tick.

use crate::list::{Full, List};

/// What the graph asks of the world in this tick, in order.
#[derive(Clone)]
pub struct Commands<C: Clone> {
    list: List<C>,
    /// How many commands at the front came from a halt. Marks count from behind them, so that
    /// a halt does not move the marks that options hold.
    parting: usize,
}

impl<C: Clone> Default for Commands<C> {
    fn default() -> Self {
        Self { list: Default::default(), parting: 0 }
    }
}

impl<C: Clone> Commands<C> {
    #[inline(always)]
    pub fn emit(&mut self, command: C) -> Result<(), Full> {
        self.list.try_push(command)
    }

    /// Emits a command that has been held back, if there is one. Its host has seen that there is room.
    #[inline(always)]
    pub fn emit_held(&mut self, held: &mut Option<C>) {
        if let Some(command) = held.take() {
            let _ = self.emit(command);
        }
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[C] {
        &self.list
    }

    /// Makes room for the next tick. Call it once the world has the commands.
    pub fn clear(&mut self) {
        self.list.truncate(0);
        self.parting = 0;
    }

    /// The present end of the list.
    #[inline(always)]
    pub fn mark(&self) -> usize {
        self.list.len() - self.parting
    }

    /// The commands emitted after `mark`.
    #[inline(always)]
    pub fn since(&self, mark: usize) -> &[C] {
        &self.list[self.parting + mark..]
    }

    /// The first command emitted after `mark`.
    #[inline(always)]
    pub(crate) fn at(&self, mark: usize) -> Option<&C> {
        self.list.get(self.parting + mark)
    }

    /// Drops the commands emitted after `mark`.
    #[inline(always)]
    pub fn drop_since(&mut self, mark: usize) {
        self.list.truncate(self.parting + mark);
    }

    pub(crate) fn drop_between(&mut self, start: usize, end: usize) {
        self.list.remove_range(self.parting + start, self.parting + end);
    }

    /// Moves the commands after `mark` to the front, where no rejection drops them.
    pub(crate) fn put_first(&mut self, mark: usize) {
        let count = self.mark() - mark;
        self.list[self.parting..].rotate_right(count);
        self.parting += count;
    }
}
