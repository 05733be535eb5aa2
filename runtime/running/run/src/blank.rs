//! The world of a graph that names none.

use std::sync::Arc;

use arbitree_agent::{Map, Observation, Value};

use crate::world::{Turn, World, WorldResult};
use crate::world_type::WorldType;

pub(crate) const NAME: &str = "blank";

#[derive(Clone)]
struct Blank(Arc<Value>);

pub(crate) fn world_type() -> WorldType {
    WorldType::new(NAME, |_| Ok(Blank(Arc::new(Map::new().into()))))
        .help("Takes any commands and never ends.")
}

impl World for Blank {
    fn reset(&mut self, _: u64) -> WorldResult<()> {
        Ok(())
    }

    fn observe(&self, _: usize) -> WorldResult<Arc<dyn Observation>> {
        Ok(self.0.clone())
    }

    fn step(&mut self, _: &mut Turn<'_>) -> WorldResult<()> {
        Ok(())
    }
}
