//! What a program can run: its worlds, its native leaves and its scripting language.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use arbitree_agent::script::{Code, ScriptLanguage, Watch, WorldScript, join_path};
use arbitree_agent::types::{Interface, Type};
use arbitree_agent::typing::{Finding, FindingKind, Setting};
use arbitree_agent::{Call, Leaf, LeafError, Query, Text, guarded};
use arbitree_graph::sharing::xml_file_of;
use arbitree_graph::{
    Document, Environment, Folder, JsonMap, Kind, Native, Natives, Problem, Project, Reader, build,
    choose_from,
};
use indexmap::IndexMap;

use crate::blank;
use crate::host_world::HostWorld;
use crate::interface::RunInterface;
use crate::process::{ProcessWorld, Program, Trust};
use crate::queries;
use crate::renaming::FirstIds;
use crate::rules::{Claim, Complaint};
use crate::run::{members_of, plans_of_agents};
use crate::scripted::{ScriptWorld, unread};
use crate::setup::Setup;
use crate::world::World;
use crate::world_type::{WorldParams, WorldType};

/// The worlds, native leaves and scripting language that graphs may use.
#[derive(Clone)]
pub struct Registry {
    worlds: IndexMap<&'static str, WorldType>,
    natives: Natives,
    language: Option<Arc<dyn ScriptLanguage>>,
    /// Stands in for whatever world a graph names.
    host_world: Option<HostWorld>,
    /// A native leaf that is not registered is an error, and does not get its stand-in.
    needs_natives: bool,
    /// Every call of a script is made by the interpreter.
    interprets: bool,
    times_leaves: bool,
    /// Without it, no program is started.
    trust: Option<Trust>,
}

/// What came of preparing a project.
pub struct Prepared {
    /// `None` if one of the problems is an error.
    pub setup: Option<Arc<Setup>>,
    pub problems: Vec<Problem>,
    /// Every path that was read, or looked for.
    pub paths: BTreeSet<String>,
}

/// Each problem that is an error, as it is told to the user.
pub fn errors_among(problems: &[Problem]) -> Vec<String> {
    problems.iter().filter(|problem| problem.is_error()).map(Problem::to_string).collect()
}

impl Default for Registry {
    /// Knows the blank world, and nothing else.
    fn default() -> Self {
        Self {
            worlds: IndexMap::new(),
            natives: Natives::new(),
            language: None,
            host_world: None,
            needs_natives: false,
            interprets: false,
            times_leaves: false,
            trust: None,
        }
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

    /// Checks a project, compiles it and makes its world.
    pub fn prepare(&self, project: &Project) -> Prepared {
        self.prepare_with(project, |_| FirstIds::default())
    }

    fn world_script(&self, path: &str, reader: &mut Reader<'_>) -> Result<Arc<dyn WorldScript>, LeafError> {
        reader.read(path).map_err(|cause| format!("cannot read the world's script `{path}`: {cause}"))?;
        let language = self.language.as_ref().ok_or("this program runs no scripts")?;
        let script = language.compile_world(path, reader)?;
        let files = arbitree_graph::Folder::in_memory(reader.files.clone());
        Ok(if self.interprets {
            script
        } else {
            arbitree_machine::speed_up_world(script, path, files, language.clone())
        })
    }

    fn create_world(
        &self,
        project: &Project,
        reader: &mut Reader<'_>,
        problems: &mut Vec<Problem>,
    ) -> CreatedWorld {
        let (settings, mut created) =
            (project.document.world.clone().unwrap_or_default(), CreatedWorld::default());
        let world = if let Some(host_world) = &self.host_world {
            Ok(Box::new(host_world.clone()) as Box<dyn World>)
        } else if settings.command.is_some() {
            Ok(Box::new(ProcessWorld::new(project, self.trust.clone())) as Box<dyn World>)
        } else if let Some(path) = settings.script.map(|path| join_path("", &path)) {
            self.world_script(&path, reader).and_then(|script| {
                created.script = Some(script.clone());
                let params = arbitree_graph::to_value(&settings.params.into());
                guarded(|| {
                    Ok(Box::new(ScriptWorld::new(script, path.into(), params, project.document.dt())?)
                        as Box<dyn World>)
                })
            })
        } else if let Some(world) = self.world_of(&project.document) {
            problems.extend(unknown_params(project, world, &settings.params));
            let mut params = WorldParams {
                given: &settings.params,
                specs: &world.params,
                reader,
                asked: Default::default(),
            };
            let world = guarded(|| (world.create)(&mut params));
            created.unread_params = params.unread();
            world
        } else {
            let name = settings.name.unwrap_or_default();
            let fix = choose_from(&name, &Vec::from_iter(self.worlds.keys().copied()))
                + " (a world in Rust needs the program that registers it)";
            let message = format!("this program has no world of type `{name}`");
            problems.push(Problem::error(&project.name, message, fix).in_field("world/type"));
            return created;
        };
        created.world = world.map_err(|error| problems.push(world_problem(project, &error))).ok();
        created
    }

    pub fn with_host_world(self, host_world: HostWorld) -> Self {
        Self { host_world: Some(host_world), needs_natives: true, ..self }
    }

    /// For repeating a host's ticks, whose observations hold the answers of its natives.
    pub fn for_repeating(self) -> Self {
        Self { natives: Natives::new(), host_world: Some(HostWorld::default()), needs_natives: false, ..self }
    }

    /// Times each call of a leaf, for a [`Profiler`](crate::profile::Profiler).
    pub fn timing_leaves(self) -> Self {
        Self { times_leaves: true, ..self }
    }

    /// Leaves all scripts to the interpreter. They decide the same, only slower.
    pub fn interpreting(self) -> Self {
        Self { interprets: true, ..self }
    }

    /// Lets the answers of its natives be noted, and be given by a test.
    pub fn noting_natives(mut self) -> Self {
        for native in self.natives.values_mut() {
            native.leaf = arbitree_agent::answers::noting(native.leaf.clone());
        }
        self
    }

    /// What a graph's scripts may ask of their world.
    pub fn queries_of(&self, document: &Document) -> &'static [Query] {
        let declared =
            document.interface.as_ref().and_then(|json| arbitree_graph::interface::read(json).ok());
        queries::with_declared(self.listed_queries(document), &declared.unwrap_or_default())
    }

    /// Those of the registered world that a graph runs in.
    pub fn listed_queries(&self, document: &Document) -> &'static [Query] {
        self.world_of(document).map_or(&[], |world| world.queries)
    }

    /// `trust` is asked each time that a world's program is about to start.
    pub fn with_trust(self, trust: impl Fn(&Program) -> bool + Send + Sync + 'static) -> Self {
        Self { trust: Some(Arc::new(trust)), ..self }
    }

    pub fn trusts(&self, program: &Program) -> bool {
        self.trust.as_ref().is_some_and(|trust| trust(program))
    }

    pub fn watch(&self) -> Option<Box<dyn Watch>> {
        self.language.as_ref()?.watch()
    }

    pub fn worlds(&self) -> impl Iterator<Item = &WorldType> {
        self.worlds.values()
    }

    pub fn natives(&self) -> &Natives {
        &self.natives
    }

    /// The registered world that a graph runs in, if it is one.
    pub fn world_of(&self, document: &Document) -> Option<&WorldType> {
        match &document.world {
            Some(world) if world.script.is_some() || world.command.is_some() => None,
            world => {
                self.worlds.get(world.as_ref().and_then(|world| world.name.as_deref()).unwrap_or(blank::NAME))
            }
        }
    }

    /// The world's parameter that takes a sweep's scenario file.
    pub fn scenario_param(&self, document: &Document) -> Option<&'static str> {
        self.world_of(document)?.scenario_param
    }

    /// `first_ids` says which nodes of the new setup have been renamed.
    pub fn prepare_with(&self, project: &Project, first_ids: impl FnOnce(&Setup) -> FirstIds) -> Prepared {
        let mut reader = Reader::new(&project.folder);
        let queries = self.queries_of(&project.document);
        let mut problems = Vec::new();
        let CreatedWorld { world, script: rules, mut unread_params } =
            self.create_world(project, &mut reader, &mut problems);

        let read_by_world = reader.files.clone();
        if let Some(language) = self.language.as_deref() {
            crate::rules::read_imports(&project.document, language, &mut reader);
        }
        let read_before_nodes = BTreeSet::from_iter(reader.files.keys().cloned());

        let interface =
            RunInterface::new(&project.document, self.world_of(&project.document), rules.as_deref())
                .unwrap_or_else(|error| {
                    problems.push(
                        Problem::error(
                            &project.name,
                            format!("the world's interface is wrong {error}"),
                            "correct the program that registers the world",
                        )
                        .in_field("world"),
                    );
                    RunInterface::default()
                });
        problems.extend(queries::hidden_by_rhai(
            project,
            self.listed_queries(&project.document),
            &interface.known,
        ));
        problems.extend(
            rules.iter().flat_map(|script| queries::unanswered(project, &**script, &interface.known)),
        );
        let environment = Environment {
            natives: &self.natives,
            needs_natives: self.needs_natives,
            language: self.language.as_deref(),
            queries,
            interface: &interface.known,
        };
        let built = build(project, &mut reader, environment);
        if let Some((rules, language)) = rules.as_ref().zip(self.language.as_deref()) {
            unread_params = unread::params(project, &reader.files, language, rules.params_read());
            problems.extend(
                rules.warnings().iter().filter_map(|(warning, fix)| Problem::warning_in_script(warning, fix)),
            );
            if !built.plans.is_empty() {
                problems.extend(
                    unread_params.iter().map(|name| unread::warning(project, name, rules.params_read())),
                );
            }
        }
        let mut natives = built.plans.iter().flat_map(|plan| &plan.sources).flat_map(|it| &it.node.native);
        let has_natives = natives.any(|name| self.natives.contains_key(name));
        let paths = reader.files.keys().chain(&reader.missed).cloned().collect();
        let unused_files = &built.unused_files - &read_before_nodes;
        let mut setup = world.filter(|_| !built.plans.is_empty()).map(|world| Setup {
            name: project.name.clone(),
            document: project.document.clone(),
            documents: built.documents,
            files: reader.files.clone(),
            plans: built.plans,
            queries,
            interface,
            commands: built.commands,
            has_scripts: built.has_scripts,
            has_natives,
            stand_ins: built.stand_ins,
            user_of_time: built.user_of_time,
            world,
            // A script's world goes on from its state by the edited rules, where another must start anew.
            world_files: if rules.is_some() { BTreeMap::new() } else { read_by_world },
            unused_files,
            outside_files: BTreeSet::new(),
            unread_params,
            first_ids: FirstIds::default(),
            rules: Vec::new(),
            assumptions: Vec::new(),
            roots: Vec::new(),
            timers: Vec::new(),
        });
        if let Some(setup) = &mut setup {
            setup.rules = crate::rules::compile(setup, self.language.as_deref(), &mut problems);
            setup.assumptions =
                crate::rules::compile_assumptions(setup, self.language.as_deref(), &mut problems);
            note_outside_files(setup, &reader);
            self.language.iter().filter(|_| !self.interprets).for_each(|language| setup.speed_up(language));
            if self.times_leaves {
                setup.time_leaves();
            }
        }
        // Other worlds know their agents only after a reset.
        if let Some(setup) = setup.as_ref().filter(|_| rules.is_some()) {
            let refusal = plans_of_agents(setup, &members_of(&*setup.world, setup.world.agents())).err();
            problems.extend(refusal.map(|error| world_problem(project, &error)));
        }
        project.add_lines(&mut problems);
        problems.extend(built.problems);
        sort_problems(&mut problems, &project.name);
        let setup = setup.filter(|_| !problems.iter().any(Problem::is_error)).map(|setup| {
            let first_ids = first_ids(&setup);
            Arc::new(setup.with_first_ids(first_ids))
        });
        Prepared { setup, problems, paths }
    }

    /// Like [`Self::prepare`], for a later version of `earlier`. Renamed nodes stay the same nodes.
    pub fn prepare_after(&self, project: &Project, earlier: &Setup) -> Prepared {
        self.prepare_with(project, |edited| FirstIds::after(earlier, edited))
    }

    /// Like [`Self::prepare_after`], but a file with an error is taken as it was, so that the other changes still
    /// take effect. The problems are those of the files as they are.
    pub fn prepare_over(&self, project: &Project, last_good: &Setup) -> Prepared {
        let prepare = |project: &Project| self.prepare_after(project, last_good);
        let mut prepared = prepare(project);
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
            (!held_back.is_empty()).then(|| prepare(&patched).setup).flatten()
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

    /// Compiles Rhai that is written as a rule is. With it comes what the type check finds.
    /// `given` are the fields and keys that a test sets.
    pub fn claim(
        &self,
        text: &str,
        setup: &Setup,
        given: &[&str],
    ) -> Result<(Claim, Option<Complaint>), Complaint> {
        Claim::compile(text, setup, given, self.language.as_deref())
    }

    pub fn script_language(&self) -> Option<&dyn ScriptLanguage> {
        self.language.as_deref()
    }

    /// Compiles an expression in the world of `setup`, and checks it against the interface. The leaf's command
    /// is an array with its value, which may so be `()`.
    pub fn expression(&self, expression: &str, setup: &Setup) -> Result<Arc<dyn Leaf>, LeafError> {
        let language = self.language.as_ref().ok_or("this program runs no scripts")?;
        let code =
            Code::Body { call: Call::Command, body: &format!("[{{ {expression}\n}}]"), origin: "expression" };
        let folder = Folder::in_memory(setup.files.clone());
        let script =
            language.compile(code, "", setup.queries, &mut Reader::new(&folder)).map_err(|error| {
                // That brace is the one that was put around it.
                if error.message().contains("'}'") && !expression.contains('}') {
                    "the expression is not complete".into()
                } else {
                    error
                }
            })?;
        let interface = Interface { command: Type::Any, ..Interface::clone(&setup.interface.known) };
        let setting = Setting { interface: &interface, calls: &[Call::Command], params: &[], keys: &[] };
        let is_unknown =
            |finding: &Finding| finding.kind == FindingKind::Wrong && !finding.candidates.is_empty();
        match script.source.check(&setting).findings.into_iter().find(is_unknown) {
            Some(finding) => {
                let names = Vec::from_iter(finding.candidates.iter().map(|candidate| &*candidate.name));
                Err(LeafError::new(format!("{}; {}", finding.message, choose_from(&finding.subject, &names))))
            }
            None => Ok(script.leaf),
        }
    }
}

/// Lists the used files that are outside the graph's folder.
fn note_outside_files(setup: &mut Setup, reader: &Reader<'_>) {
    let files = setup.files.keys().filter(|path| !setup.unused_files.contains(*path)).map(String::as_str);
    let sources =
        setup.plans.iter().flat_map(|plan| &plan.sources).filter(|source| source.node.xml.is_some());
    let xml_files = sources.filter_map(|source| {
        xml_file_of(setup.documents.get(&source.file).unwrap_or(&setup.document), &source.node)
    });
    let used = BTreeSet::from_iter(files.chain(xml_files));
    setup.outside_files = used.into_iter().filter(|path| reader.is_outside(path)).map(String::from).collect();
}

#[derive(Default)]
struct CreatedWorld {
    /// `None` after an error.
    world: Option<Box<dyn World>>,
    /// The rules of a scripted world, even if it cannot start.
    script: Option<Arc<dyn WorldScript>>,
    /// Those that a world in Rust has not asked for.
    unread_params: Vec<String>,
}

fn unknown_params(project: &Project, world: &WorldType, given: &JsonMap) -> Vec<Problem> {
    let known: Vec<&str> = world.params.iter().map(|spec| spec.name).collect();
    let problem = |key: &String| {
        let message = format!("the world `{}` has no parameter `{key}`", world.name);
        Problem::error(&project.name, message, choose_from(key, &known))
            .in_field(format!("world/params/{key}"))
    };
    given.keys().filter(|key| !known.is_empty() && !known.contains(&key.as_str())).map(problem).collect()
}

fn sort_problems(problems: &mut [Problem], main: &str) {
    problems.sort_by(|a, b| {
        (a.file != main, &a.file, a.line, a.column).cmp(&(b.file != main, &b.file, b.line, b.column))
    });
}

fn world_problem(project: &Project, error: &LeafError) -> Problem {
    match error.place() {
        Some(place) => Problem::error(&place.file, error.message(), "correct the file")
            .at_line(place.line.unwrap_or(1) as usize),
        None => Problem::error(&project.name, error.message(), "correct the world's settings")
            .in_field("world/params"),
    }
}
