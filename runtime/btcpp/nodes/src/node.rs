//! What all rules share: a node's state, its ports, and its status as the library keeps it.
//!
//! There a node's status lasts until its parent resets it, and some parents tick a child again without that.
//! Preconditions and several rules depend on it. So each rule notes its children's statuses, and a child
//! asks those notes whether it has been reset.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use arbitree_agent::{Call, Context, Key, Leaf, LeafError, LeafResult, Next, NodeIndex, Status, Value};
use arbitree_core::Kind;

use crate::values;

/// Times that differ by less than this many seconds are the same, as sums of ticks are not exact.
const SLACK: f64 = 1e-6;

/// The position and the result of the child that was just ticked.
pub(crate) type Last = Option<(usize, Status)>;
pub(crate) type Step = fn(&mut Node<'_>, Last) -> LeafResult<Next>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Control,
    /// It resets its child whenever that has finished.
    Decorator,
}

pub(crate) struct Rule {
    pub(crate) shape: Shape,
    pub(crate) step: Step,
    pub(crate) halt: fn(&mut Node<'_>) -> LeafResult<()>,
}

/// `None` is idle. `Skipped` stands for a node that was skipped after it had begun: the library leaves that running.
pub(crate) type Kept = Option<Status>;

const LETTERS: [(char, Status); 4] =
    [('S', Status::Success), ('F', Status::Failure), ('R', Status::Running), ('K', Status::Skipped)];

fn letter(kept: Kept) -> char {
    LETTERS.iter().find(|pair| Some(pair.1) == kept).map_or('-', |pair| pair.0)
}

/// A node's own status, then those of its children. `None` if the memory is not that of a rule.
fn statuses(memory: &Value) -> Option<impl Iterator<Item = Kept>> {
    let kept = |letter: char| LETTERS.iter().find(|pair| pair.0 == letter).map(|pair| pair.1);
    Some(memory.get("statuses")?.as_str()?.chars().map(kept))
}

/// One call of a rule. What the fields after `children` mean is up to the rule.
pub(crate) struct Node<'a> {
    pub(crate) ctx: &'a mut Context,
    pub(crate) status: Kept,
    pub(crate) children: Vec<Kept>,
    /// The child that was just ticked was idle before.
    pub(crate) child_was_idle: bool,
    pub(crate) cursor: usize,
    pub(crate) count: usize,
    pub(crate) skipped: usize,
    pub(crate) flag: bool,
    /// This alone is never forgotten.
    pub(crate) value: Value,
}

/// Ticks the first child, and returns its result.
pub(crate) fn pass_on(last: Last) -> Next {
    last.map_or(Next::Child(0), |(_, status)| Next::Return(status))
}

impl<'a> Node<'a> {
    fn load(ctx: &'a mut Context) -> Self {
        let memory = ctx.memory().clone();
        let count = |name: &str| memory.get(name).and_then(Value::as_int).unwrap_or(0) as usize;
        let mut kept = statuses(&memory).into_iter().flatten().chain(core::iter::repeat(None));
        Self {
            status: kept.next().flatten(),
            children: kept.take(ctx.children()).collect(),
            child_was_idle: false,
            cursor: count("cursor"),
            count: count("count"),
            skipped: count("skipped"),
            flag: count("flag") > 0,
            value: memory.get("value").cloned().unwrap_or_default(),
            ctx,
        }
    }

    fn store(self) -> LeafResult<()> {
        let statuses = String::from_iter([self.status].into_iter().chain(self.children).map(letter));
        let counts = [
            ("cursor", self.cursor),
            ("count", self.count),
            ("skipped", self.skipped),
            ("flag", self.flag.into()),
        ];
        let counts = counts.into_iter().filter(|count| count.1 > 0).map(|(name, count)| (name, count.into()));
        let others = [("statuses", statuses.into()), ("value", self.value)]
            .into_iter()
            .filter(|entry| !entry.1.is_unit());
        self.ctx.remember(Value::map(counts.chain(others)))
    }

    /// Whether the parent has left this node's status as it was after the last tick.
    fn keeps_status(&self) -> bool {
        let (compiled, mut node) = self.ctx.graph_and_node();
        let (program, was_skipped) = (compiled.program(), self.status == Some(Status::Skipped));
        while let Some(parent) = program.parent(node) {
            if let Some(mut kept) = statuses(self.ctx.memory_of(parent)) {
                let position = program.children(parent).take_while(|&child| child != node).count();
                return kept.nth(1 + position).flatten().is_some();
            }
            let passes_skip_on = matches!(
                program.node(parent).kind,
                Kind::Inverter
                    | Kind::ForceSuccess
                    | Kind::ForceFailure
                    | Kind::Subtree
                    | Kind::Switch { .. }
            );
            if !(was_skipped && passes_skip_on) {
                return false;
            }
            node = parent;
        }
        was_skipped
    }

    /// The status that the library leaves a child with when that returns `Skipped`.
    fn status_after_skip(&self, position: usize) -> Kept {
        let (compiled, node) = self.ctx.graph_and_node();
        let child: NodeIndex = compiled.program().children(node).nth(position)?;
        match (statuses(self.ctx.memory_of(child)), compiled.program().node(child).kind) {
            (Some(mut kept), _) => kept.next()?,
            (None, Kind::RunOnce { .. } | Kind::Switch { .. }) => self.children[position].map(left_running),
            (None, _) => Some(Status::Skipped),
        }
    }

    pub(crate) fn is_active(&self) -> bool {
        self.status == Some(Status::Running)
    }

    pub(crate) fn set_running(&mut self) {
        self.status = Some(Status::Running);
    }

    pub(crate) fn is_child_running(&self) -> bool {
        matches!(self.children.first(), Some(Some(Status::Running | Status::Skipped)))
    }

    /// Only one running child can be halted in a call, and the engine halts the rest when the node ends.
    pub(crate) fn reset_child(&mut self, position: usize) {
        if self.children.get_mut(position).and_then(Option::take) == Some(Status::Running) {
            self.ctx.halt_child(position);
        }
    }

    pub(crate) fn forget_progress(node: &mut Node<'_>) -> LeafResult<()> {
        node.cursor = 0;
        node.count = 0;
        node.skipped = 0;
        node.flag = false;
        Ok(())
    }

    /// Resets the children and the progress, and returns.
    pub(crate) fn finish(&mut self, status: Status) -> LeafResult<Next> {
        self.children.fill(None);
        Self::forget_progress(self).map(|()| Next::Return(status))
    }

    pub(crate) fn start_clock(&mut self) {
        self.value = self.ctx.time().into();
    }

    pub(crate) fn has_elapsed(&self, seconds: f64) -> bool {
        self.ctx.time() - self.value.as_float().unwrap_or(0.0) >= seconds - SLACK
    }

    /// `None` if the port is not given, or its key is not set.
    pub(crate) fn port(&self, name: &str) -> Option<Value> {
        self.ctx.param(name).filter(|value| !value.is_unit())
    }

    pub(crate) fn unset(&self, name: &str) -> LeafError {
        LeafError::new(match self.ctx.key_of_param(name) {
            Some(key) => format!("`{name}` reads the key `{}`, which is not set", key.1),
            None => format!("`{name}` is missing"),
        })
    }

    pub(crate) fn read<T>(
        &self,
        name: &str,
        default: Option<T>,
        what: &str,
        convert: fn(&Value) -> Option<T>,
    ) -> LeafResult<T> {
        match self.port(name) {
            Some(value) => convert(&value)
                .ok_or_else(|| format!("`{name}` must be {what}, but is {}", value.brief(40)).into()),
            None => default.ok_or_else(|| self.unset(name)),
        }
    }

    pub(crate) fn int(&self, name: &str, default: Option<i64>) -> LeafResult<i64> {
        self.read(name, default, "a whole number", values::to_int)
    }

    pub(crate) fn seconds(&self, name: &str) -> LeafResult<f64> {
        let whole = |value: &Value| values::to_int(value).filter(|milliseconds| *milliseconds >= 0);
        Ok(self.read(name, None, "a whole number, 0 or more", whole)? as f64 / 1e3)
    }

    pub(crate) fn is_set(&self, name: &str, default: bool) -> LeafResult<bool> {
        self.read(name, Some(default), "true or false", values::to_bool)
    }

    pub(crate) fn text(&self, name: &str) -> LeafResult<String> {
        self.read(name, None, "text", values::to_text)
    }

    pub(crate) fn result(&self, name: &str, default: Status) -> LeafResult<Status> {
        self.read(name, Some(default), "SUCCESS, FAILURE, RUNNING or SKIPPED", values::to_status)
    }

    /// The key that a port names, with or without braces.
    pub(crate) fn key(&self, name: &str) -> LeafResult<Key> {
        self.ctx.key_of_param(name).map_or_else(|| Ok(self.ctx.key_named(&self.text(name)?)), Ok)
    }

    /// Writes to the port's key, if it has one.
    pub(crate) fn write(&mut self, name: &str, value: Value) -> LeafResult<()> {
        self.ctx.key_of_param(name).map_or(Ok(()), |key| self.ctx.set_entry(&key, value))
    }
}

fn left_running(status: Status) -> Status {
    if status == Status::Running { Status::Skipped } else { status }
}

impl Rule {
    fn begin(&self, node: &mut Node<'_>) -> LeafResult<()> {
        match node.status {
            None | Some(Status::Running) => {}
            Some(Status::Skipped) if node.keeps_status() => node.set_running(),
            // Its parent has halted it meanwhile, of which the engine says nothing, as it was not running there.
            Some(Status::Skipped) => {
                (node.status, node.children) = (None, alloc::vec![None; node.children.len()]);
                (self.halt)(node)?;
            }
            Some(_) if node.keeps_status() => {}
            Some(_) => node.status = None,
        }
        Ok(())
    }

    fn follow(&self, node: &mut Node<'_>, last: Last) -> LeafResult<Next> {
        match last {
            None => self.begin(node)?,
            Some((position, status)) => {
                node.child_was_idle = node.children[position].is_none();
                node.children[position] =
                    if status == Status::Skipped { node.status_after_skip(position) } else { Some(status) };
            }
        }
        let next = (self.step)(node, last)?;
        if let Next::Return(status) = next {
            node.status =
                if status == Status::Skipped { node.status.map(left_running) } else { Some(status) };
            for child in &mut node.children {
                child.take_if(|child| {
                    if child.is_finished() {
                        self.shape == Shape::Decorator
                    } else {
                        *child == Status::Running && status != Status::Running
                    }
                });
            }
        }
        Ok(next)
    }
}

impl Leaf for Rule {
    fn next(&self, ctx: &mut Context, last: Last) -> LeafResult<Next> {
        let mut node = Node::load(ctx);
        let next = self.follow(&mut node, last);
        // The library would throw. Here the node fails, and starts anew.
        if next.is_err() {
            node.status = None;
            node.finish(Status::Failure)?;
        }
        node.store().and(next)
    }

    fn tick(&self, ctx: &mut Context) -> LeafResult<Status> {
        match self.next(ctx, None)? {
            Next::Return(status) => Ok(status),
            Next::Child(_) => {
                Err(format!("this rule needs children, and so a node with `{}`", Call::Next.name()).into())
            }
        }
    }

    /// A question cannot keep state, and the rules that serve as conditions need none.
    fn check(&self, ctx: &mut Context) -> LeafResult<bool> {
        Ok((self.step)(&mut Node::load(ctx), None)? == Next::Return(Status::Success))
    }

    fn halt(&self, ctx: &mut Context) -> LeafResult<()> {
        let mut node = Node::load(ctx);
        let outcome = (self.halt)(&mut node);
        node.status = None;
        node.children.fill(None);
        node.store().and(outcome)
    }
}
