//! Each thread's own machines.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use arbitree_agent::Context;

use crate::program::Program;
use crate::running::Machine;

/// A thread keeps the registers of so many programs.
const MOST_MACHINES: usize = 16;

#[derive(Default)]
struct Machines {
    /// The one that ran last, and the others.
    latest: Option<Box<Machine>>,
    others: Vec<Option<Box<Machine>>>,
    views: u64,
}

thread_local! {
    static MACHINES: Cell<Option<Box<Machines>>> = Cell::new(Some(Box::default()));
}

/// The thread's machines, for the length of one call.
pub(crate) struct Lent(ManuallyDrop<Option<Box<Machines>>>);

impl Lent {
    /// `None` if they are in use.
    #[inline(always)]
    pub(crate) fn of_thread() -> Option<Self> {
        MACHINES.try_with(Cell::take).ok()?.map(|machines| Self(ManuallyDrop::new(Some(machines))))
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
        // The place is empty, so there is nothing to drop.
        let _ = MACHINES.try_with(|place| std::mem::forget(place.replace(self.0.take())));
    }
}

impl Machines {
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
