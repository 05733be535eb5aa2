//! What scripts see: `ctx`, `ctx.world` and `Status`.

use alloc::format;
use alloc::string::ToString;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;

use arbitree_agent::builtins::{ContextField, ContextMethod, FUNCTIONS_OF_MAPS};
use arbitree_agent::{Observation, Status, Text, Value};
use rhai::{Dynamic, Engine, INT, Module};

use crate::array_view::{self, with_views};
use crate::convert::{to_dynamic, to_value};
use crate::error::{ScriptResult, raise};
use crate::thread;

/// Stands for the current context.
#[derive(Clone, Default)]
pub(crate) struct Ctx {
    /// Those of `ctx.world` that the script reads, each with its levels of [views](with_views). `None` for all.
    pub(crate) fields: Option<Arc<[(Text, usize)]>>,
}

#[derive(Clone)]
struct WorldView(Arc<dyn Observation>);

pub(crate) fn data(what: &str, dynamic: &Dynamic) -> ScriptResult<Value> {
    to_value(dynamic).map_err(|unfit| raise(crate::leaf::unfit(what, &unfit)))
}

/// `queries` are the world's, with their numbers of arguments.
pub(crate) fn register(engine: &mut Engine, queries: impl Iterator<Item = (Text, usize)>) {
    let mut statuses = Module::new();
    for (name, status) in ["Success", "Failure", "Running", "Skipped"].into_iter().zip(Status::ALL) {
        statuses.set_var(name, status.name());
    }
    engine.register_static_module("Status", statuses.into());
    register_context(engine);
    #[cfg(feature = "std")]
    register_rules(engine);
    register_world(engine, queries);
    array_view::register(engine);
}

fn register_context(engine: &mut Engine) {
    engine.register_type_with_name::<Ctx>("ctx");
    for &field in ContextField::ALL {
        engine.register_get(field.reference().name, move |own: &mut Ctx| {
            thread::context(|ctx| match field {
                ContextField::World => {
                    ctx.observation().map_or(Dynamic::UNIT, |seen| view(seen, own.fields.as_deref()))
                }
                ContextField::Params => to_dynamic(&ctx.params()),
                ContextField::Node => rhai::ImmutableString::from(&**ctx.node()).into(),
                ContextField::Children => (ctx.children() as INT).into(),
                ContextField::Agent => (ctx.agent() as INT).into(),
                ContextField::Tick => (ctx.tick() as INT).into(),
                ContextField::Time => ctx.time().into(),
            })
        });
    }
    for method in ContextMethod::ALL {
        let name = method.reference().name;
        match method {
            ContextMethod::Get => engine
                .register_fn(name, |_: &mut Ctx, key: &str| thread::context(|ctx| to_dynamic(ctx.get(key)))),
            ContextMethod::Event => engine.register_fn(name, |_: &mut Ctx, event: &str| {
                thread::context(|ctx| to_dynamic(&ctx.event(event)))
            }),
            ContextMethod::Events => engine.register_fn(name, |_: &mut Ctx, event: &str| {
                thread::context(|ctx| to_dynamic(&Value::list(ctx.events(event))))
            }),
            ContextMethod::Raise => engine.register_fn(name, |_: &mut Ctx, event: &str| {
                thread::context(|ctx| ctx.raise(event, ())).map_err(raise)
            }),
            ContextMethod::RaiseWithData => {
                engine.register_fn(name, |_: &mut Ctx, event: &str, given: Dynamic| -> ScriptResult<()> {
                    let given = data("the event's data", &given)?;
                    thread::context(|ctx| ctx.raise(event, given)).map_err(raise)
                })
            }
            ContextMethod::Random => {
                engine.register_fn(name, |_: &mut Ctx| thread::context(|ctx| ctx.random()))
            }
            ContextMethod::Note => engine.register_fn(name, |_: &mut Ctx, text: Dynamic| {
                thread::context(|ctx| ctx.note(&text.to_string()))
            }),
            ContextMethod::Set => {
                engine.register_fn(name, |_: &mut Ctx, key: &str, value: Dynamic| -> ScriptResult<()> {
                    let value = data("the value", &value)?;
                    thread::context(|ctx| ctx.set(key, value)).map_err(raise)
                })
            }
            ContextMethod::Emit => {
                engine.register_fn(name, |_: &mut Ctx, command: Dynamic| -> ScriptResult<()> {
                    let command = data("the command", &command)?;
                    thread::context(|ctx| ctx.emit(command)).map_err(raise)
                })
            }
        };
    }
}

/// What rules and tests may ask.
#[cfg(feature = "std")]
fn register_rules(engine: &mut Engine) {
    let status = |id: &str| thread::context(|ctx| ctx.status_of(id)).map_err(raise);
    engine
        .register_fn("active", move |id: &str| -> ScriptResult<bool> {
            Ok(status(id)? == Some(Status::Running))
        })
        .register_fn("status", move |id: &str| -> ScriptResult<Dynamic> {
            Ok(status(id)?.map_or(Dynamic::UNIT, |status| status.name().into()))
        });
}

/// Plain data is given as it is, so that all of Rhai's functions work on it.
fn view(observation: &Arc<dyn Observation>, fields: Option<&[(Text, usize)]>) -> Dynamic {
    match (observation.plain(), fields) {
        (Some(Value::Map(map)), Some(fields)) => {
            let entry = |(name, levels): &(Text, usize)| {
                Some(((&**name).into(), with_views(map.get(name)?, *levels)))
            };
            Dynamic::from_map(fields.iter().filter_map(entry).collect())
        }
        (Some(value), _) => to_dynamic(value),
        (None, _) => Dynamic::from(WorldView(observation.clone())),
    }
}

fn register_world(engine: &mut Engine, queries: impl Iterator<Item = (Text, usize)>) {
    engine.register_type_with_name::<WorldView>("world");
    // Rhai turns to the indexer for a property that has no getter.
    engine.register_indexer_get(|world: &mut WorldView, name: &str| -> ScriptResult<Dynamic> {
        let value = world.0.field(name).ok_or_else(|| format!("the world has no field `{name}`"))?;
        thread::context(|ctx| ctx.note_field(name, &value));
        Ok(to_dynamic(&value))
    });
    for (name, arguments) in queries {
        // A plain observation is a map, and there a query must not hide one of Rhai's functions.
        let of_map = (!FUNCTIONS_OF_MAPS.contains(&&*name)).then(TypeId::of::<rhai::Map>);
        for owner in [TypeId::of::<WorldView>()].into_iter().chain(of_map) {
            let types =
                Vec::from_iter([owner].into_iter().chain((0..arguments).map(|_| TypeId::of::<Dynamic>())));
            let name = name.clone();
            engine.register_raw_fn(name.to_string(), types, move |_, given| query(&name, &given[1..]));
        }
    }
}

fn query(name: &Text, given: &[&mut Dynamic]) -> ScriptResult<Dynamic> {
    let values =
        given.iter().map(|argument| data("an argument", argument)).collect::<ScriptResult<Vec<_>>>()?;
    let world = thread::context(|ctx| ctx.observation().cloned()).ok_or("there is no world to ask")?;
    let answer = world.query(name, &values);
    thread::context(|ctx| ctx.note_query(name, &values, &answer));
    answer.map(|answer| to_dynamic(&answer)).map_err(|cause| format!("{name}: {cause}").into())
}
