//! Which leaf had control in each agent.

use std::sync::Arc;

use arbitree_agent::Text;

use crate::cursor::Cursor;

const MOST_AGENTS: usize = 64;
const MOST_CHANGES: usize = 4_096;

/// The id of a leaf, with the tick in which it got control.
type Handover = (u64, Option<Text>);

/// For the first agents of a run. A long list loses its start.
#[derive(Clone, Debug, Default)]
pub struct Crowd(Vec<Arc<Vec<Handover>>>);

impl Crowd {
    pub fn agents(&self) -> usize {
        self.0.len()
    }

    pub fn in_control(&self, agent: usize, tick: u64) -> Option<&Text> {
        let changes = self.0.get(agent)?;
        changes[..changes.partition_point(|change| change.0 <= tick)].last()?.1.as_ref()
    }

    /// What is known of this tick and later ones, from before the run was changed, is dropped first.
    pub(crate) fn add(&mut self, cursor: &Cursor) {
        let (tick, run) = (cursor.tick(), &cursor.run);
        self.0.resize_with(self.0.len().max(run.agents().len().min(MOST_AGENTS)), Arc::default);
        for (number, changes) in self.0.iter_mut().enumerate() {
            let agent = run.agents().get(number).filter(|_| run.members()[number].is_present);
            let leaf = agent.and_then(|it| {
                Some(&it.compiled().instances[it.running_below(0).max(it.option_in_control())? as usize].id)
            });
            if changes.last().is_none_or(|last| last.0 >= tick || last.1.as_ref() != leaf) {
                let changes = Arc::make_mut(changes);
                changes.truncate(changes.partition_point(|change| change.0 < tick));
                changes.push((tick, leaf.cloned()));
                if changes.len() > MOST_CHANGES {
                    changes.drain(..MOST_CHANGES / 4);
                }
            }
        }
    }
}
