//! The engines that leaves run on.

use std::sync::{Arc, Mutex, PoisonError};

use arbitree_agent::Query;
use rhai::Engine;

use crate::{api, sandbox};

/// For scripts without imports. There is one for each type of world, as long as the program runs.
pub(crate) struct Engines {
    make: fn(&[Query]) -> Engine,
    made: Mutex<Vec<(&'static [Query], &'static Arc<Engine>)>>,
}

pub(crate) static SHARED: Engines = Engines::new(for_leaves);

impl Engines {
    pub(crate) const fn new(make: fn(&[Query]) -> Engine) -> Self {
        Self { make, made: Mutex::new(Vec::new()) }
    }

    pub(crate) fn get(&self, queries: &'static [Query]) -> &'static Arc<Engine> {
        let mut engines = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        let known = engines.iter().find(|(known, _)| *known == queries).map(|(_, engine)| *engine);
        known.unwrap_or_else(|| {
            engines.push_mut((queries, Box::leak(Box::new(Arc::new((self.make)(queries)))))).1
        })
    }
}

pub(crate) fn for_leaves(queries: &[Query]) -> Engine {
    let mut engine = sandbox::engine(crate::library::whole());
    api::register(
        &mut engine,
        queries.iter().filter_map(|query| Some((query.name.into(), query.arguments?.len()))),
    );
    engine
}
