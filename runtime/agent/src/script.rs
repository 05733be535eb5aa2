//! How a scripting language plugs in.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use arbitree_core::{Call, random};

use super::typing::Checkable;
use crate::error::LeafError;
use crate::leaf::Leaf;
use crate::map::Map;
use crate::observation::Query;
use crate::value::{Text, Value};

/// The path of the module that comes with Arbitree.
pub const CURVES: &str = "arbitree/curves.rhai";

/// Reads a script by its path from the graph's folder.
pub trait ScriptFiles {
    fn read_script(&mut self, path: &str) -> Result<Text, LeafError>;
    /// Reads the file of an `import`, which must stay within `folder`.
    fn read_import(&mut self, path: &str, folder: &str) -> Result<Text, LeafError>;
}

/// Where a leaf's code is.
#[derive(Clone, Copy, Debug)]
pub enum Code<'a> {
    File(&'a str),
    /// The body of the function `call`. Errors are placed in `origin`.
    Body {
        call: Call,
        body: &'a str,
        origin: &'a str,
    },
}

/// Code to look at, without its imports.
#[derive(Clone, Copy, Debug)]
pub enum Snippet<'a> {
    File(&'a str),
    /// A node's `expr`.
    Body(&'a str),
}

/// The names in some code. Comments do not count.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub functions: BTreeSet<String>,
    /// The fields that it reads from `ctx.params`, in the order of their first use.
    pub params: Vec<String>,
    pub uses_world: bool,
    /// The names in its `import`s.
    pub imports: Vec<String>,
    /// All other variables, fields, keys of maps and called functions.
    pub names: BTreeSet<String>,
    /// Its string constants.
    pub texts: BTreeSet<String>,
}

/// A compiled script.
#[derive(Clone)]
pub struct Script {
    pub leaf: Arc<dyn Leaf>,
    /// The name and number of arguments of each function in it.
    pub functions: Vec<(String, usize)>,
    /// The functions whose whole body is `true`.
    pub always_true: Vec<String>,
    pub source: Arc<dyn Checkable>,
    pub syntax: Arc<super::syntax::Program>,
    /// What will fail if it is reached, each with a fix.
    pub warnings: Vec<(LeafError, String)>,
}

/// How many operations one call of a leaf may take.
pub const MOST_OPERATIONS: u32 = 250_000;
/// How many items of arrays, or entries of maps, one value may hold.
pub const MOST_ITEMS: usize = 50_000;

/// What running the top level of a file comes to. Values that are no plain data are left out.
#[derive(Clone, Debug, Default)]
pub struct TopLevel {
    /// What its functions reach as `global::NAME`.
    pub constants: Map,
    /// What other files reach as `module::NAME`.
    pub exports: Map,
    pub operations: u32,
}

/// A scripting language, such as `arbitree_scripting::Rhai`.
pub trait ScriptLanguage: Send + Sync {
    /// `folder` is that of the graph file which holds the leaf; `queries` are those of its world.
    fn compile(
        &self,
        code: Code<'_>,
        folder: &str,
        queries: &'static [Query],
        files: &mut dyn ScriptFiles,
    ) -> Result<Script, LeafError>;

    /// A number, a flag or `()` as a script would put it into a string.
    fn show(&self, value: &Value) -> String;

    /// Runs the top level of each file, in the order of [`Script::syntax`].
    fn top_levels(
        &self,
        code: Code<'_>,
        folder: &str,
        files: &mut dyn ScriptFiles,
    ) -> Result<Vec<TopLevel>, LeafError>;

    /// The script and its imports as bytecode, each file after those that it needs.
    fn precompile(
        &self,
        code: Code<'_>,
        folder: &str,
        files: &mut dyn ScriptFiles,
    ) -> Result<Vec<Bytecode>, LeafError>;

    fn compile_world(
        &self,
        path: &str,
        files: &mut dyn ScriptFiles,
    ) -> Result<Arc<dyn WorldScript>, LeafError>;

    /// `None` if the code has a syntax error.
    fn outline(&self, code: Snippet<'_>) -> Option<Outline>;

    /// Something that notices when scripts change, where there is such a thing.
    fn watch(&self) -> Option<Box<dyn Watch>> {
        None
    }
}

pub trait Watch: Send {
    /// Follows these files from now on.
    fn follow(&mut self, files: &[String]) -> Result<(), LeafError>;
    /// Whether one may have changed since this was last asked.
    fn has_changed(&self) -> bool;
}

/// A compiled script of a world. Its state is `this`.
pub trait WorldScript: Send + Sync {
    /// `None` if there is no such function.
    fn line_of(&self, function: &str) -> Option<u32>;
    fn takes(&self, function: &str, arguments: usize) -> bool;

    /// The names that `init` reads from its `params`. `None` if it also uses them as a whole.
    fn params_read(&self) -> Option<&[String]>;

    /// Every field that `observe` can give, if the script shows that.
    fn observed_fields(&self) -> Option<Vec<Text>>;

    /// What will fail if it is reached, each with a fix.
    fn warnings(&self) -> &[(LeafError, String)];

    /// Why calls have not run in their typed form, without the last full stop.
    fn why_slow(&self) -> Option<String> {
        None
    }

    /// Calls a function, and returns the state after it.
    fn change(
        &self,
        function: &str,
        state: &Value,
        arguments: &[Value],
        around: &mut Surroundings,
    ) -> Result<Value, LeafError>;
    /// Calls a function once for each of `calls`. What they do to the state is dropped.
    fn ask(
        &self,
        function: &str,
        state: &Value,
        calls: &[Vec<Value>],
        around: &mut Surroundings,
    ) -> Result<Vec<Value>, LeafError>;
}

/// What a world's script can reach besides its state.
#[derive(Debug, Default)]
pub struct Surroundings {
    seed: u64,
    draws: u64,
    pub dt: f64,
    /// By agent, with the reason.
    pub refusals: Vec<(usize, String)>,
    /// Only `step` has them.
    pub changes_of_cast: Option<CastChanges>,
}

/// The agents that a world's step adds and removes.
#[derive(Debug, Default)]
pub struct CastChanges {
    /// By number, before the step. A number that it frees is not taken again within it.
    pub is_present: Vec<bool>,
    pub added: Vec<(usize, Option<Text>)>,
    pub removed: Vec<usize>,
}

impl CastChanges {
    const MOST_AGENTS: usize = 100_000;

    /// Returns the lowest number that is free.
    pub fn add(&mut self, role: Option<Text>) -> Result<usize, String> {
        let first = self.added.last().map_or(0, |(last, _)| last + 1);
        let free = (first..Self::MOST_AGENTS).find(|&agent| self.is_present.get(agent) != Some(&true));
        let agent = free.ok_or("a world has at most 100000 agents")?;
        self.added.push((agent, role));
        Ok(agent)
    }

    pub fn remove(&mut self, agent: i64) -> Result<(), String> {
        let is_there =
            |agent: &usize| self.is_present.get(*agent) == Some(&true) && !self.removed.contains(agent);
        let found = usize::try_from(agent).ok().filter(is_there);
        self.removed.push(found.ok_or_else(|| alloc::format!("there is no agent {agent} in this tick"))?);
        Ok(())
    }
}

impl Surroundings {
    pub fn new(seed: u64, dt: f64) -> Self {
        Self { seed, dt, ..Self::default() }
    }

    /// One with the same draws to come, for a call that may be taken back.
    pub fn for_trial(&self) -> Self {
        Self { draws: self.draws, ..Self::new(self.seed, self.dt) }
    }

    pub fn keep_draws_of(&mut self, trial: &Self) {
        self.draws = trial.draws;
    }

    pub fn random(&mut self) -> f64 {
        self.draws += 1;
        random::unit(random::mix(random::mix(self.seed, 0), self.draws))
    }
}

/// The arguments of a leaf's function, by name.
pub fn arguments(call: Call) -> &'static [&'static str] {
    match call {
        Call::Verify => &["ctx", "command"],
        Call::Cost => &["ctx", "command", "active"],
        Call::Next => &["ctx", "last"],
        _ => &["ctx"],
    }
}

/// Joins two paths and resolves `.` and `..` without touching the disk. The result uses `/`.
pub fn join_path(folder: &str, path: &str) -> String {
    let absolute = |path: &str| path.starts_with(['/', '\\']);
    let folder = if absolute(path) || path.get(1..2) == Some(":") { "" } else { folder };
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split(['/', '\\']).chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if absolute(folder) || absolute(path) { "/" } else { "" };
    String::from(root) + &parts.join("/")
}

/// The folder of a path that [`join_path`] gave.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// One file of a script, compiled for a bundle.
#[derive(Clone)]
pub struct Bytecode {
    pub path: Text,
    pub code: Vec<u8>,
    /// The file that each of its imports stands for.
    pub imports: alloc::collections::BTreeMap<String, Text>,
    /// The line of each function of a leaf that it has, by [`Call`].
    pub lines: [Option<u32>; Call::ALL.len()],
    pub uses_this: bool,
}

/// A verifier's reason is cut after so many characters.
pub const LONGEST_REASON: usize = 500;
