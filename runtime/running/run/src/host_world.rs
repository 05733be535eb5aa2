//! The world of a hosted graph. The host program adds the agents and gives their observations itself.

use std::sync::Arc;

use arbitree_agent::{Observation, Value};

use crate::drawing::Drawing;
use crate::queries::Answerer;
use crate::world::{Metrics, Turn, World, WorldResult};

#[derive(Clone, Default)]
pub struct HostWorld {
    pub metrics: Arc<Metrics>,
    pub drawing: Arc<Drawing>,
    pub answerer: Option<Answerer>,
}

impl World for HostWorld {
    fn reset(&mut self, _: u64) -> WorldResult<()> {
        Ok(())
    }

    fn observe(&self, _: usize) -> WorldResult<Arc<dyn Observation>> {
        Ok(Arc::new(Value::Unit))
    }

    fn step(&mut self, _: &mut Turn<'_>) -> WorldResult<()> {
        Ok(())
    }

    fn agents(&self) -> usize {
        0
    }

    fn answerer(&self) -> Option<Answerer> {
        self.answerer.clone()
    }

    fn metrics(&self) -> Metrics {
        Metrics::clone(&self.metrics)
    }

    fn draw(&self) -> Drawing {
        Drawing::clone(&self.drawing)
    }
}
