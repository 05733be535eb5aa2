//! The documented items of `arbitree::agent`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::convert::identity;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::sync::Arc;

use arbitree::agent;
use arbitree::agent::bundle::BundleError;
use arbitree::agent::leaf::{Leaf, LeafResult, Ruling};
use arbitree::agent::{
    Agent, BoardEntry, Clock, Compiled, Context, ErrorKind, LeafError, Map, Observation, Place, Query, Text,
    Value,
};
use arbitree_core::{BoardValue, Next, Status};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::has_type;

fn bundle_error_type() {
    fn variants(value: BundleError) {
        match value {
            BundleError::NotABundle => {}
            BundleError::Newer(value) => has_type::<u32>(value),
            BundleError::Damaged(value) => has_type::<String>(value),
            BundleError::MissingNative(value) => has_type::<Text>(value),
            BundleError::Script(value) => has_type::<String>(value),
            _ => {}
        }
    }
    implements!(BundleError: Send + Sync + Clone + Debug + PartialEq + Eq + Display + Error);
}

fn ruling_type() {
    fn variants(value: Ruling) {
        match value {
            Ruling::Pass => {}
            Ruling::Reject(value) => has_type::<Cow<'static, str>>(value),
        }
    }
    fn reject(reason: impl Into<Cow<'static, str>>) -> Ruling {
        Ruling::reject(reason)
    }
    implements!(Ruling: Send + Sync + Clone + Debug + PartialEq + Eq + From<bool>);
}

fn leaf_trait() {
    struct Required;
    impl Leaf for Required {}
    struct Overriding;
    impl Leaf for Overriding {
        fn applicable(&self, _: &mut Context) -> LeafResult<bool> {
            unimplemented!()
        }
        fn committed(&self, _: &mut Context) -> LeafResult<bool> {
            unimplemented!()
        }
        fn gain_control(&self, _: &mut Context) -> LeafResult<()> {
            unimplemented!()
        }
        fn lose_control(&self, _: &mut Context) -> LeafResult<()> {
            unimplemented!()
        }
        fn command(&self, _: &mut Context) -> LeafResult<Value> {
            unimplemented!()
        }
        fn verify(&self, _: &mut Context, _: &Value) -> LeafResult<Ruling> {
            unimplemented!()
        }
        fn cost(&self, _: &mut Context, _: &Value, _: bool) -> LeafResult<f64> {
            unimplemented!()
        }
        fn check(&self, _: &mut Context) -> LeafResult<bool> {
            unimplemented!()
        }
        fn tick(&self, _: &mut Context) -> LeafResult<Status> {
            unimplemented!()
        }
        fn halt(&self, _: &mut Context) -> LeafResult<()> {
            unimplemented!()
        }
        fn next(&self, _: &mut Context, _: Option<(usize, Status)>) -> LeafResult<Next> {
            unimplemented!()
        }
    }
}

fn agent_type() {
    implements!(Agent: Send + Sync + Clone);
    let _: fn(Arc<Compiled>, u64, usize) -> Agent = Agent::new;
    let _: fn(&mut Agent, Arc<dyn Observation>, Clock) -> Status = Agent::tick;
    let _: fn(&mut Agent, Arc<Compiled>) = Agent::reload;
    let _: fn(&Agent) -> &[Value] = Agent::commands;
    let _: for<'a> fn(&'a Agent, &str) -> &'a Value = Agent::get;
    let _: fn(&mut Agent, &str, Value) -> LeafResult<()> = Agent::set;
    let _: fn(&Agent) -> Vec<BoardEntry> = Agent::board;
}

fn board_entry_type() {
    fn fields(value: BoardEntry) {
        let _: Text = value.key;
        let _: Value = value.value;
    }
    implements!(BoardEntry: Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned);
}

fn clock_type() {
    fn literal(tick: u64, seconds: f64) -> Clock {
        Clock { tick, seconds }
    }
    implements!(Clock: Send + Sync + Clone + Copy + Debug + PartialEq);
    let _: fn(u64, f64) -> Clock = Clock::at;
}

fn compiled_type() {
    implements!(Compiled: Send + Sync + Clone + Default + Serialize + DeserializeOwned);
}

fn context_type() {
    fn world<T: Observation>(this: &Context) -> LeafResult<&T> {
        Context::world(this)
    }
    fn set(this: &mut Context, key: &str, value: impl Into<Value>) -> LeafResult<()> {
        Context::set(this, key, value)
    }
    fn emit(this: &mut Context, command: impl Into<Value>) -> LeafResult<()> {
        Context::emit(this, command)
    }
    implements!(Context: Send + Sync + Clone + Default);
    let _: fn(&Context) -> &Text = Context::node;
    let _: fn(&Context) -> usize = Context::children;
    let _: fn(&Context) -> usize = Context::agent;
    let _: fn(&Context) -> u64 = Context::tick;
    let _: fn(&Context) -> f64 = Context::time;
    let _: fn(&Context) -> Option<&Arc<dyn Observation>> = Context::observation;
    let _: fn(&Context) -> Value = Context::params;
    let _: fn(&Context, &str) -> Option<Value> = Context::param;
    let _: fn(&Context) -> &Value = Context::memory;
    let _: fn(&mut Context, Value) -> LeafResult<()> = Context::remember;
    let _: for<'a> fn(&'a Context, &str) -> &'a Value = Context::get;
    let _: fn(&mut Context) -> f64 = Context::random;
    let _: fn(&mut Context, &str) = Context::note;
    let _: fn(&mut Context, &str) = Context::print;
}

fn error_kind_type() {
    fn variants(value: ErrorKind) {
        match value {
            ErrorKind::Thrown => {}
            ErrorKind::OverBudget => {}
            ErrorKind::Deadline => {}
            _ => {}
        }
    }
    implements!(ErrorKind: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + Serialize + DeserializeOwned);
}

fn leaf_error_type() {
    fn new(message: impl ToString) -> LeafError {
        LeafError::new(message)
    }
    implements!(LeafError: Send + Sync + Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned + Display + Error + From<&'static str> + From<String>);
    let _: fn(&LeafError) -> ErrorKind = LeafError::kind;
    let _: fn(&LeafError) -> &str = LeafError::message;
    let _: fn(&LeafError) -> Option<&Place> = LeafError::place;
}

fn place_type() {
    fn fields(value: Place) {
        let _: Text = value.file;
        let _: Option<u32> = value.line;
    }
    implements!(Place: Send + Sync + Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned + Display);
}

fn observation_trait() {
    struct Required;
    impl Observation for Required {
        fn field(&self, _: &str) -> Option<Value> {
            unimplemented!()
        }
    }
    struct Overriding;
    impl Observation for Overriding {
        fn field(&self, _: &str) -> Option<Value> {
            unimplemented!()
        }
        fn query(&self, _: &str, _: &[Value]) -> Result<Value, String> {
            unimplemented!()
        }
    }
}

fn query_type() {
    fn fields(value: Query) {
        let _: &'static str = value.name;
        let _: Option<&'static [&'static str]> = value.arguments;
        let _: &'static str = value.help;
    }
    const fn field(name: &'static str, help: &'static str) -> Query {
        Query::field(name, help)
    }
    const fn call(name: &'static str, arguments: &'static [&'static str], help: &'static str) -> Query {
        Query::call(name, arguments, help)
    }
    implements!(Query: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);
}

fn value_type() {
    fn variants(value: Value) {
        match value {
            Value::Unit => {}
            Value::Bool(value) => has_type::<bool>(value),
            Value::Int(value) => has_type::<i64>(value),
            Value::Float(value) => has_type::<f64>(value),
            Value::Text(value) => has_type::<Text>(value),
            Value::List(value) => has_type::<Arc<[Value]>>(value),
            Value::Map(value) => has_type::<Arc<Map>>(value),
        }
    }
    fn map<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
        Value::map(entries)
    }
    fn list<V: Into<Value>>(items: impl IntoIterator<Item = V>) -> Value {
        Value::list(items)
    }
    implements!(Value: Send + Sync + Observation + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned + BoardValue + Display + From<()> + From<bool> + From<i32> + From<u32> + From<i64> + From<usize> + From<f64> + From<&'static str> + From<String> + From<Arc<str>> + From<Vec<Value>> + From<BTreeMap<Arc<str>, Value>> + From<Option<i64>>);
    let _: fn(&Value) -> bool = Value::is_unit;
    let _: fn(&Value) -> Option<bool> = Value::as_bool;
    let _: fn(&Value) -> Option<i64> = Value::as_int;
    let _: fn(&Value) -> Option<f64> = Value::as_float;
    let _: fn(&Value) -> Option<&str> = Value::as_str;
    let _: fn(&Value) -> Option<&[Value]> = Value::as_list;
    let _: fn(&Value) -> Option<&Map> = Value::as_map;
    let _: for<'a> fn(&'a Value, &str) -> Option<&'a Value> = Value::get;
    let _: fn(&Value) -> bool = Value::is_finite;
    let _: fn(&Value) -> &'static str = Value::type_name;
    let _: fn(&Value, usize) -> String = Value::brief;
}

fn functions_constants_and_aliases() {
    fn leaf_result<T>(value: LeafResult<T>) -> Result<T, LeafError> {
        value
    }
    fn behavior<F>(function: F) -> Arc<dyn Leaf>
    where
        F: Fn(&mut Context) -> LeafResult<Value> + Send + Sync + 'static,
    {
        agent::leaf::behavior(function)
    }
    fn verifier<F>(function: F) -> Arc<dyn Leaf>
    where
        F: Fn(&mut Context, &Value) -> LeafResult<Ruling> + Send + Sync + 'static,
    {
        agent::leaf::verifier(function)
    }
    fn estimator<F>(function: F) -> Arc<dyn Leaf>
    where
        F: Fn(&mut Context, &Value, bool) -> LeafResult<f64> + Send + Sync + 'static,
    {
        agent::leaf::estimator(function)
    }
    fn condition<F>(function: F) -> Arc<dyn Leaf>
    where
        F: Fn(&mut Context) -> LeafResult<bool> + Send + Sync + 'static,
    {
        agent::leaf::condition(function)
    }
    fn action<F>(function: F) -> Arc<dyn Leaf>
    where
        F: Fn(&mut Context) -> LeafResult<Status> + Send + Sync + 'static,
    {
        agent::leaf::action(function)
    }
    let _: fn(Map) -> BTreeMap<Text, Value> = identity;
    let _: fn(Text) -> Arc<str> = identity;
    let _: fn(arbitree::agent::Call) -> arbitree_core::Call = identity;
    let _: fn(arbitree::agent::Next) -> arbitree_core::Next = identity;
    let _: fn(arbitree::agent::NodeIndex) -> arbitree_core::NodeIndex = identity;
    let _: fn(arbitree::agent::Status) -> arbitree_core::Status = identity;
    let _: fn(Box<dyn arbitree::agent::Leaf>) -> Box<dyn arbitree::agent::leaf::Leaf> = identity;
    let _: fn(arbitree::agent::LeafResult<()>) -> arbitree::agent::leaf::LeafResult<()> = identity;
    let _: fn(arbitree::agent::Ruling) -> arbitree::agent::leaf::Ruling = identity;
}
