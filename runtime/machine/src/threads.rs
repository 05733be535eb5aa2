//! Each thread's own machines.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering};

use arbitree_agent::Context;

use crate::program::Program;
use crate::running::Machine;

/// A thread keeps the registers of so many programs.
const MOST_MACHINES: usize = 16;

struct Machines {
    /// The one that ran last, and the others.
    latest: Option<Box<Machine>>,
    others: Vec<Option<Box<Machine>>>,
    views: u64,
}

thread_local! {
    static MACHINES: Cell<Option<Box<Machines>>> = const { Cell::new(None) };
    /// For calls within a call, as a world's query is.
    static SPARE: Cell<Option<Box<Machines>>> = const { Cell::new(None) };
}

/// The thread's machines, for the length of one call.
pub(crate) struct Lent(ManuallyDrop<Option<Box<Machines>>>);

impl Lent {
    /// `None` while the thread ends.
    #[inline(always)]
    pub(crate) fn of_thread() -> Option<Self> {
        MACHINES
            .try_with(Cell::take)
            .ok()?
            .or_else(Machines::further)
            .map(|machines| Self(ManuallyDrop::new(Some(machines))))
    }

    /// With the number that stands for the context's observation.
    #[inline(always)]
    pub(crate) fn machine(&mut self, program: &Program, ctx: &mut Context) -> Option<(&mut Machine, u64)> {
        let machines = self.0.as_deref_mut()?;
        let view = ctx.view(|| {
            machines.views += 1;
            machines.views
        });
        if machines.latest.as_ref().is_none_or(|machine| machine.program != program.id) {
            machines.switch_to(program)?;
        }
        Some((machines.latest.as_deref_mut()?, view))
    }
}

impl Drop for Lent {
    #[inline(always)]
    fn drop(&mut self) {
        if let Ok(Some(inner)) = MACHINES.try_with(|place| place.replace(self.0.take())) {
            inner.keep_as_spare();
        }
    }
}

impl Machines {
    #[cold]
    fn further() -> Option<Box<Self>> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        // No two count the same views.
        let new = || {
            Box::new(Self {
                latest: None,
                others: Vec::new(),
                views: MADE.fetch_add(1, Ordering::Relaxed) << 44,
            })
        };
        SPARE.try_with(|spare| spare.take().unwrap_or_else(new)).ok()
    }

    #[cold]
    fn keep_as_spare(self: Box<Self>) {
        let _ = SPARE.try_with(|spare| spare.set(Some(self)));
    }

    #[inline(never)]
    fn switch_to(&mut self, program: &Program) -> Option<()> {
        match self
            .others
            .iter_mut()
            .find(|it| it.as_ref().is_some_and(|machine| machine.program == program.id))
        {
            Some(found) => std::mem::swap(found, &mut self.latest),
            None => {
                self.others.truncate(MOST_MACHINES - 2);
                self.others.insert(0, self.latest.replace(Machine::new(program)?.into()));
            }
        }
        Some(())
    }
}
