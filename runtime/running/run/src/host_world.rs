//! The world of a hosted graph: whatever the host program says that it is.

use std::borrow::Cow;
use std::sync::Arc;

use arbitree_agent::{Observation, Text, Value};

use crate::drawing::Drawing;
use crate::world::{Metrics, Turn, World, WorldResult};

#[derive(Clone)]
pub struct HostWorld {
    /// One for each agent.
    pub roles: Arc<[Option<Text>]>,
    pub observations: Arc<[Arc<dyn Observation>]>,
    pub metrics: Arc<Metrics>,
    pub drawing: Arc<Drawing>,
}

impl HostWorld {
    pub fn new(roles: Arc<[Option<Text>]>) -> Self {
        Self { roles, observations: Arc::new([]), metrics: Arc::default(), drawing: Arc::default() }
    }
}

impl World for HostWorld {
    fn reset(&mut self, _: u64) -> WorldResult<()> {
        Ok(())
    }

    fn observe(&self, agent: usize) -> WorldResult<Arc<dyn Observation>> {
        Ok(self.observations.get(agent).cloned().unwrap_or_else(|| Arc::new(Value::Unit)))
    }

    fn step(&mut self, _: &mut Turn<'_>) -> WorldResult<()> {
        Ok(())
    }

    fn agents(&self) -> usize {
        self.roles.len()
    }

    fn role(&self, agent: usize) -> Option<Cow<'_, str>> {
        self.roles.get(agent)?.as_deref().map(Cow::Borrowed)
    }

    fn metrics(&self) -> Metrics {
        Metrics::clone(&self.metrics)
    }

    fn draw(&self) -> Drawing {
        Drawing::clone(&self.drawing)
    }
}
