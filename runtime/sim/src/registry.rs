//! What a program can run: its worlds, its native leaves and its scripting language.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use arbitree_agent::script::{Code, ScriptLanguage, Watch, join_path};
use arbitree_agent::{Call, Leaf, LeafError, Query, Text, guarded};
use arbitree_graph::{
    Document, Environment, Folder, Kind, Native, Natives, Plan, Problem, Project, Reader, build, choose_from,
};
use indexmap::IndexMap;

use crate::blank;
use crate::link::Outside;
use crate::scripted::{ScriptWorld, spelling};
use crate::world::World;
use crate::world_type::{WorldParams, WorldType};

/// The worlds, native leaves and scripting language that graphs may use.
#[derive(Clone)]
pub struct Registry {
    worlds: IndexMap<&'static str, WorldType>,
    natives: Natives,
    language: Option<Arc<dyn ScriptLanguage>>,
    /// Stands in for whatever world a graph names.
    outside: Option<Outside>,
}

/// A graph that is ready to run, with every file that it was made from. It never changes.
#[non_exhaustive]
pub struct Setup {
    /// The graph file's name.
    pub name: String,
    pub document: Arc<Document>,
    /// The subtree files, by path.
    pub documents: IndexMap<String, Arc<Document>>,
    /// The text of every script, subtree file and world file.
    pub files: BTreeMap<String, Text>,
    /// One for each of the document's roots.
    #[doc(hidden)]
    pub plans: Vec<Plan>,
    pub queries: &'static [Query],
    pub(crate) world: Box<dyn World>,
    world_files: BTreeMap<String, Text>,
}

impl Setup {
    /// Whether both give the same runs. Positions, names and notes do not count.
    #[doc(hidden)]
    pub fn runs_like(&self, other: &Self) -> bool {
        self.document.runs_like(&other.document) && self.files == other.files
    }

    /// Whether a run of `other` can go on with this: the world and the files that it reads are the same.
    #[doc(hidden)]
    pub fn has_world_of(&self, other: &Self) -> bool {
        self.document.world == other.document.world && self.world_files == other.world_files
    }

    /// The graph with stubs for its leaves and no world: enough to show a run that happens elsewhere.
    pub(crate) fn outline(project: &Project) -> Option<Self> {
        let built = arbitree_graph::plan(project, &mut Reader::new(&project.folder));
        (!built.plans.is_empty()).then(|| Self {
            name: project.name.clone(),
            document: project.document.clone(),
            documents: built.documents,
            files: project.folder.memory.clone(),
            plans: built.plans,
            queries: &[],
            world: Box::new(Outside::new(Arc::new([None]))),
            world_files: BTreeMap::new(),
        })
    }

    /// The graph with just the files that it was made from.
    pub fn project(&self) -> Project {
        Project::new(&self.name, self.document.clone(), Folder::in_memory(self.files.clone()))
    }
}

/// What came of preparing a project.
#[non_exhaustive]
pub struct Prepared {
    /// `None` if one of the problems is an error.
    pub setup: Option<Arc<Setup>>,
    pub problems: Vec<Problem>,
    /// Every path that was read, or looked for.
    pub paths: BTreeSet<String>,
}

impl Prepared {
    /// Each problem that is an error, as it is told to the user.
    pub(crate) fn errors(&self) -> Vec<String> {
        self.problems.iter().filter(|problem| problem.is_error()).map(Problem::to_string).collect()
    }
}

impl Default for Registry {
    /// Knows the blank world, and nothing else.
    fn default() -> Self {
        Self { worlds: IndexMap::new(), natives: Natives::new(), language: None, outside: None }
            .world(blank::world_type())
    }
}

impl Registry {
    /// Adds a world, which a graph picks by its `type`.
    pub fn world(mut self, world: WorldType) -> Self {
        self.worlds.insert(world.name, world);
        self
    }

    /// Offers `leaf` to nodes of type `kind` that say `"native": name`.
    pub fn native(mut self, name: &str, kind: Kind, help: &str, leaf: Arc<dyn Leaf>) -> Self {
        self.natives.insert(name.into(), Native { kind, help: help.into(), leaf });
        self
    }

    pub fn language(self, language: impl ScriptLanguage + 'static) -> Self {
        Self { language: Some(Arc::new(language)), ..self }
    }

    pub(crate) fn around(self, outside: Outside) -> Self {
        Self { outside: Some(outside), ..self }
    }

    pub(crate) fn watch(&self) -> Option<Box<dyn Watch>> {
        self.language.as_ref()?.watch()
    }

    #[doc(hidden)]
    pub fn worlds(&self) -> impl Iterator<Item = &WorldType> {
        self.worlds.values()
    }

    #[doc(hidden)]
    pub fn natives(&self) -> &Natives {
        &self.natives
    }

    /// The registered world that a graph runs in, if it is one.
    #[doc(hidden)]
    pub fn world_of(&self, document: &Document) -> Option<&WorldType> {
        match &document.world {
            Some(world) if world.script.is_some() => None,
            world => {
                self.worlds.get(world.as_ref().and_then(|world| world.name.as_deref()).unwrap_or(blank::NAME))
            }
        }
    }

    /// Checks a project, compiles it and makes its world.
    pub fn prepare(&self, project: &Project) -> Prepared {
        let mut reader = Reader::new(&project.folder);
        let queries = self.world_of(&project.document).map_or(&[][..], |world| world.queries);
        let mut problems = Vec::new();
        let world = self.create_world(project, &mut reader, &mut problems);
        // A script's world goes on from its state by the edited rules, where another must start anew.
        let script = project.document.world.as_ref().and_then(|world| world.script.as_ref());
        let has_rules = script.is_some_and(|path| reader.files.contains_key(&join_path("", path)));
        let world_files = if script.is_some() { BTreeMap::new() } else { reader.files.clone() };
        let environment = Environment { natives: &self.natives, language: self.language.as_deref(), queries };
        let built = build(project, &mut reader, environment);
        if has_rules && !built.plans.is_empty() {
            problems.extend(spelling::warnings(project, &reader.files));
        }
        project.add_lines(&mut problems);
        problems.extend(built.problems);
        sort_problems(&mut problems, &project.name);

        let paths = reader.files.keys().cloned().chain(reader.missed).collect();
        let setup = world.filter(|_| !built.plans.is_empty() && !problems.iter().any(Problem::is_error)).map(
            |world| {
                let (name, document) = (project.name.clone(), project.document.clone());
                Arc::new(Setup {
                    name,
                    document,
                    documents: built.documents,
                    files: reader.files,
                    plans: built.plans,
                    queries,
                    world,
                    world_files,
                })
            },
        );
        Prepared { setup, problems, paths }
    }

    /// Like [`Self::prepare`], but a file with an error is taken as it was in `last_good`, so that
    /// the other changes still take effect. The problems are those of the files as they are.
    #[doc(hidden)]
    pub fn prepare_over(&self, project: &Project, last_good: &Setup) -> Prepared {
        let mut prepared = self.prepare(project);
        if prepared.setup.is_some() {
            return prepared;
        }
        let changed =
            last_good.files.iter().filter(|(path, text)| project.folder.read(path).as_ref() != Ok(text));
        let mut held_back: BTreeMap<String, Text> =
            changed.map(|(path, text)| (path.clone(), text.clone())).collect();
        let attempt = |held_back: &BTreeMap<String, Text>| {
            let mut patched = project.clone();
            patched.folder.memory.extend(held_back.clone());
            (!held_back.is_empty()).then(|| self.prepare(&patched).setup).flatten()
        };
        prepared.setup = attempt(&held_back);
        for path in Vec::from_iter(held_back.keys().cloned()) {
            let mut fewer = held_back.clone();
            fewer.remove(&path);
            if let Some(setup) = attempt(&fewer) {
                (prepared.setup, held_back) = (Some(setup), fewer);
            }
        }
        prepared.paths.extend(last_good.files.keys().cloned());
        prepared
    }

    /// Compiles an expression as a condition in the world of `setup`.
    pub(crate) fn condition(&self, expression: &str, setup: &Setup) -> Result<Arc<dyn Leaf>, String> {
        let language = self.language.as_ref().ok_or("this program runs no scripts")?;
        let code = Code::Body { call: Call::Check, body: expression, origin: "breakpoint" };
        let folder = Folder::in_memory(setup.files.clone());
        let script = language.compile(code, "", setup.queries, &mut Reader::new(&folder));
        script.map(|script| script.leaf).map_err(|error| error.message().into())
    }

    fn scripted_world(
        &self,
        path: &str,
        document: &Document,
        reader: &mut Reader<'_>,
    ) -> Result<ScriptWorld, LeafError> {
        reader.read(path).map_err(|cause| format!("cannot read the world's script `{path}`: {cause}"))?;
        let script =
            self.language.as_ref().ok_or("this program runs no scripts")?.compile_world(path, reader)?;
        let params = document.world.as_ref().map(|world| world.params.clone()).unwrap_or_default();
        guarded(|| {
            ScriptWorld::new(script, path.into(), arbitree_graph::to_value(&params.into()), document.dt())
        })
    }

    fn create_world(
        &self,
        project: &Project,
        reader: &mut Reader<'_>,
        problems: &mut Vec<Problem>,
    ) -> Option<Box<dyn World>> {
        let settings = project.document.world.clone().unwrap_or_default();
        if let Some(outside) = &self.outside {
            return Some(Box::new(outside.clone()));
        }
        if let Some(path) = &settings.script {
            let world = self.scripted_world(&join_path("", path), &project.document, reader);
            return Some(Box::new(
                world.map_err(|error| problems.push(world_problem(project, &error))).ok()?,
            ));
        }
        let Some(world) = self.world_of(&project.document) else {
            let name = settings.name.unwrap_or_default();
            let fix = choose_from(&name, &Vec::from_iter(self.worlds.keys().copied()))
                + " (a world in Rust needs the program that registers it)";
            problems.push(
                Problem::error(&project.name, format!("this program has no world of type `{name}`"), fix)
                    .in_field("world/type"),
            );
            return None;
        };
        let known: Vec<&str> = world.params.iter().map(|spec| spec.name).collect();
        for key in settings.params.keys().filter(|key| !known.is_empty() && !known.contains(&key.as_str())) {
            let message = format!("the world `{}` has no parameter `{key}`", world.name);
            problems.push(
                Problem::error(&project.name, message, choose_from(key, &known))
                    .in_field(format!("world/params/{key}")),
            );
        }
        let mut params = WorldParams { given: &settings.params, specs: &world.params, reader };
        guarded(|| (world.create)(&mut params))
            .map_err(|error| problems.push(world_problem(project, &error)))
            .ok()
    }
}

fn sort_problems(problems: &mut [Problem], main: &str) {
    problems.sort_by(|a, b| (a.file != main, &a.file, a.line).cmp(&(b.file != main, &b.file, b.line)));
}

fn world_problem(project: &Project, error: &LeafError) -> Problem {
    match error.place() {
        Some(place) => Problem::error(&place.file, error.message(), "correct the file")
            .at_line(place.line.unwrap_or(1) as usize),
        None => Problem::error(&project.name, error.message(), "correct the world's settings")
            .in_field("world/params"),
    }
}
