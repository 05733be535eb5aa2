//! What a program's own functions answer in a tick. With these, the tick can be repeated without that program.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use arbitree_core::Call;

use crate::agent::Agent;
use crate::context::Context;
use crate::error::guarded;
use crate::incident::{Incident, IncidentKind};
use crate::leaf::{Leaf, LeafResult};
use crate::map::Map;
use crate::observation::Observation;
use crate::plain_leaf::{Adapter, PlainLeaf, call_plainly};
use crate::value::{Text, Value};

/// The error of a native or a query that a repeated tick asks, and the recorded one did not.
pub const NO_ANSWER: &str = "the recording has no answer, as this was not asked then";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answers {
    pub queries: Vec<QueryAnswer>,
    pub natives: Vec<NativeAnswer>,
    /// Those that scripts have read of an observation that is not plain data.
    pub fields: Map,
}

#[derive(Clone, Debug, PartialEq)]
pub struct QueryAnswer {
    pub name: Text,
    pub arguments: Vec<Value>,
    pub result: Result<Value, String>,
}

/// One call of a native leaf.
#[derive(Clone, Debug, PartialEq)]
pub struct NativeAnswer {
    /// The node's key.
    pub node: Text,
    pub call: Call,
    /// Those after `ctx`. An answer without them holds for any.
    pub arguments: Vec<Value>,
    pub result: LeafResult<Value>,
    pub effects: Vec<Effect>,
}

/// What a native leaf does besides answering.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Emit(Value),
    /// `key` is as the blackboard lists it.
    Set {
        key: Text,
        value: Value,
    },
    Remember(Value),
    Note(Text),
    Raise {
        name: Text,
        data: Value,
    },
}

/// The answers that an observation holds for native leaves.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub answers: &'a [NativeAnswer],
    /// A call that is not among them is an error, where otherwise the stand-in would answer.
    pub are_all: bool,
}

/// What is being noted in a tick.
#[derive(Clone, Default)]
pub(crate) struct Noted {
    answers: Answers,
    /// Of the native leaf that is being called.
    effects: Option<Vec<Effect>>,
}

/// An observation with all that the program has answered about it.
pub struct Repeated {
    pub observation: Value,
    pub answers: Answers,
}

impl Observation for Repeated {
    fn field(&self, name: &str) -> Option<Value> {
        self.observation.field(name)
    }

    fn query(&self, name: &str, arguments: &[Value]) -> Result<Value, String> {
        let mut answers = self.answers.queries.iter();
        let found = answers.find(|it| &*it.name == name && are_identical(&it.arguments, arguments));
        found.ok_or(NO_ANSWER)?.result.clone()
    }

    fn plain(&self) -> Option<&Value> {
        Some(&self.observation)
    }

    fn natives(&self) -> Option<Given<'_>> {
        Some(Given { answers: &self.answers.natives, are_all: true })
    }
}

fn are_identical(these: &[Value], those: &[Value]) -> bool {
    these.len() == those.len() && these.iter().zip(those).all(|(one, other)| one.is_identical(other))
}

/// `leaf` as a native whose answers can be noted, and given in its place.
pub fn noting(leaf: Arc<dyn Leaf>) -> Arc<dyn Leaf> {
    Arc::new(Adapter(Noting(leaf)))
}

struct Noting(Arc<dyn Leaf>);

/// What a leaf without this function does. Such answers are not noted.
fn default_answer(call: Call) -> Option<Value> {
    matches!(call, Call::GainControl | Call::LoseControl | Call::Halt).then_some(Value::Unit)
}

impl Noting {
    fn answer(&self, call: Call, ctx: &mut Context, arguments: &[Value]) -> LeafResult<Value> {
        let world = ctx.world.clone();
        let Some(given) = world.as_deref().and_then(Observation::natives) else {
            return call_plainly(&*self.0, call, ctx, arguments);
        };
        let fits = |it: &NativeAnswer| {
            (&it.node, it.call) == (ctx.key(), call)
                && (it.arguments.is_empty() || are_identical(&it.arguments, arguments))
        };
        // The answers to one function come in turn, and the last one repeats.
        let fitting = || given.answers.iter().enumerate().filter(|(_, it)| fits(it));
        let found = fitting().find(|(index, _)| !ctx.answers_used.contains(index));
        match found.or_else(|| fitting().next_back()) {
            Some((index, answer)) => {
                ctx.answers_used.push(index);
                answer.effects.iter().try_for_each(|effect| ctx.repeat(effect))?;
                answer.result.clone()
            }
            None if given.are_all => default_answer(call).ok_or_else(|| NO_ANSWER.into()),
            None => call_plainly(&*self.0, call, ctx, arguments),
        }
    }
}

impl PlainLeaf for Noting {
    fn call(&self, call: Call, ctx: &mut Context, arguments: &[Value]) -> LeafResult<Option<Value>> {
        ctx.noted.iter_mut().for_each(|noted| noted.effects = Some(Vec::new()));
        let result = guarded(|| self.answer(call, ctx, arguments));
        if let Some(noted) = &mut ctx.noted {
            let effects = noted.effects.take().unwrap_or_default();
            if !effects.is_empty() || result.is_err() || default_answer(call).is_none() {
                let (node, arguments) = (ctx.compiled.key(ctx.node).clone(), arguments.into());
                noted.answers.natives.push(NativeAnswer {
                    node,
                    call,
                    arguments,
                    result: result.clone(),
                    effects,
                });
            }
        }
        result.map(Some)
    }
}

impl Context {
    #[inline]
    pub(crate) fn note_effect(&mut self, effect: impl FnOnce(&Self) -> Effect) {
        if self.noted.as_ref().is_some_and(|noted| noted.effects.is_some()) {
            let effect = effect(self);
            self.noted
                .iter_mut()
                .flat_map(|noted| &mut noted.effects)
                .for_each(|all| all.push(effect.clone()));
        }
    }

    #[inline]
    pub fn note_query(&mut self, name: &Text, arguments: &[Value], result: &Result<Value, String>) {
        if let Some(noted) = &mut self.noted {
            let answer =
                QueryAnswer { name: name.clone(), arguments: arguments.into(), result: result.clone() };
            noted.answers.queries.push(answer);
        }
    }

    #[inline]
    pub fn note_field(&mut self, name: &str, value: &Value) {
        if let Some(noted) = &mut self.noted {
            noted.answers.fields.insert(name.into(), value.clone());
        }
    }

    fn repeat(&mut self, effect: &Effect) -> LeafResult<()> {
        match effect.clone() {
            Effect::Emit(command) => self.emit(command),
            Effect::Set { key, value } => {
                let (scope, key) = self.compiled.scope_of(&key);
                self.set_in(None, scope, key, value)
            }
            Effect::Raise { name, data } => self.raise(&name, data),
            Effect::Remember(memory) => self.remember(memory),
            Effect::Note(text) => {
                self.note(&text);
                Ok(())
            }
        }
    }
}

impl Agent {
    /// Notes the answers of queries and native leaves, until they are taken.
    pub fn note_answers(&mut self) {
        self.ctx.noted = Some(Box::default());
    }

    /// The node of the last tick whose call needed an answer that the recording lacks.
    pub fn unanswered(&self) -> Option<&Text> {
        let lacks = |it: &Incident<'_>| matches!(it.kind, IncidentKind::Error(error) if error.message().contains(NO_ANSWER));
        self.incidents().find(lacks).map(|it| it.node)
    }

    pub fn take_answers(&mut self) -> Answers {
        self.ctx.noted.take().map(|noted| noted.answers).unwrap_or_default()
    }
}
