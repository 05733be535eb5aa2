//! A kind of world that a graph can name, with its parameters.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

use arbitree_agent::{Query, Text};
use arbitree_graph::{Json, JsonMap, Reader, to_value};

use crate::world::{World, WorldResult};

/// A parameter that a world declares.
#[derive(Clone, Debug)]
pub struct ParamSpec {
    pub name: &'static str,
    pub default: Json,
    pub help: &'static str,
}

type Create = dyn Fn(&mut WorldParams<'_, '_>) -> WorldResult<Box<dyn World>> + Send + Sync;

/// A world's name and parameters, and how to make one.
#[derive(Clone)]
pub struct WorldType {
    pub name: &'static str,
    pub help: &'static str,
    pub params: Vec<ParamSpec>,
    pub queries: &'static [Query],
    pub(crate) scenario_param: Option<&'static str>,
    pub(crate) interface: Option<Json>,
    pub(crate) create: Arc<Create>,
}

impl WorldType {
    /// `create` makes a world from the graph's parameters. Each run resets a clone of it.
    pub fn new<W: World>(
        name: &'static str,
        create: impl Fn(&mut WorldParams<'_, '_>) -> WorldResult<W> + Send + Sync + 'static,
    ) -> Self {
        let create: Arc<Create> = Arc::new(move |params| Ok(Box::new(create(params)?)));
        Self {
            name,
            help: "",
            params: Vec::new(),
            queries: &[],
            scenario_param: None,
            interface: None,
            create,
        }
    }

    pub fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    /// Declares a parameter. Once there is one, all others are errors.
    pub fn param(mut self, name: &'static str, default: impl Into<Json>, help: &'static str) -> Self {
        self.params.push(ParamSpec { name, default: default.into(), help });
        self
    }

    /// Names the parameter that takes the path of a sweep's scenario file, such as a map.
    pub fn scenario_param(self, name: &'static str) -> Self {
        Self { scenario_param: Some(name), ..self }
    }

    /// Gives the types of its observations, commands and queries, written as a graph's `interface` is. They
    /// hold for graphs that have none of their own.
    pub fn interface(self, interface: Json) -> Self {
        Self { interface: Some(interface), ..self }
    }

    /// Lists what the observation offers to scripts.
    pub fn queries(self, queries: &'static [Query]) -> Self {
        Self { queries, ..self }
    }
}

/// A graph's world parameters, with the defaults filled in.
pub struct WorldParams<'a, 'r> {
    pub(crate) given: &'a JsonMap,
    pub(crate) specs: &'a [ParamSpec],
    pub(crate) reader: &'a mut Reader<'r>,
    pub(crate) asked: Mutex<BTreeSet<String>>,
}

impl WorldParams<'_, '_> {
    /// Those that are given, but neither declared nor asked for.
    pub(crate) fn unread(self) -> Vec<String> {
        let asked = self.asked.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.given.keys().filter(|name| self.specs.is_empty() && !asked.contains(*name)).cloned().collect()
    }

    pub fn get(&self, name: &str) -> &Json {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).insert(name.into());
        let default = || self.specs.iter().find(|spec| spec.name == name).map(|spec| &spec.default);
        self.given.get(name).or_else(default).unwrap_or(&Json::Null)
    }

    fn expect<T>(&self, name: &str, value: Option<T>, what: impl FnOnce() -> String) -> WorldResult<T> {
        value.ok_or_else(|| {
            format!(
                "the parameter `{name}` must be {}, but is {}",
                what(),
                to_value(self.get(name)).brief(40)
            )
            .into()
        })
    }

    /// A whole number. Anything else, or one out of `range`, is an error that names the parameter.
    pub fn whole(&self, name: &str, range: RangeInclusive<i64>) -> WorldResult<i64> {
        let value = to_value(self.get(name)).as_int().filter(|value| range.contains(value));
        self.expect(name, value, || format!("a whole number from {} to {}", range.start(), range.end()))
    }

    pub fn number(&self, name: &str, range: RangeInclusive<f64>) -> WorldResult<f64> {
        let value = self.get(name).as_f64().filter(|value| range.contains(value));
        self.expect(name, value, || format!("a number from {} to {}", range.start(), range.end()))
    }

    pub fn flag(&self, name: &str) -> WorldResult<bool> {
        self.expect(name, self.get(name).as_bool(), || "true or false".into())
    }

    /// The path that a parameter gives and the file's text, or `None` if the path is empty.
    /// A file that is read this way is watched, and goes into recordings.
    pub fn file(&mut self, name: &str) -> WorldResult<Option<(Text, Text)>> {
        let path = Text::from(self.expect(name, self.get(name).as_str(), || "a path".into())?);
        if path.is_empty() {
            return Ok(None);
        }
        let text = self.reader.read(&path).map_err(|cause| format!("cannot read `{path}`: {cause}"))?;
        Ok(Some((path, text)))
    }
}
