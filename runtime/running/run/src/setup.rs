//! A graph that is ready to run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use arbitree_agent::types::Type;
use arbitree_agent::{Query, Text};
use arbitree_graph::{Document, Folder, Id, Plan, Project, Reader};
use indexmap::IndexMap;

use crate::host_world::HostWorld;
use crate::interface::RunInterface;
use crate::renaming::FirstIds;
use crate::rules::{Claim, CompiledRule};
use crate::world::World;

/// A graph that is ready to run, with every file that it was made from. It never changes.
pub struct Setup {
    /// The graph file's name.
    pub name: String,
    pub document: Arc<Document>,
    /// The subtree files, by path.
    pub documents: IndexMap<String, Arc<Document>>,
    /// The text of every script, subtree file and world file.
    pub files: BTreeMap<String, Text>,
    /// One for each of the document's roots.
    pub plans: Vec<Plan>,
    pub queries: &'static [Query],
    pub(crate) interface: RunInterface,
    /// The types of the commands that its scripts write out.
    pub(crate) commands: Vec<Type>,
    pub(crate) has_scripts: bool,
    /// Whether it calls leaves that the program has registered.
    pub(crate) has_natives: bool,
    pub(crate) stand_ins: Vec<Id>,
    pub(crate) user_of_time: Option<Id>,
    pub(crate) world: Box<dyn World>,
    pub(crate) world_files: BTreeMap<String, Text>,
    /// Those of `files` that only drafts and disabled nodes name.
    pub(crate) unused_files: BTreeSet<String>,
    /// The files outside the graph's folder that a run uses, XML among them.
    pub(crate) outside_files: BTreeSet<String>,
    pub(crate) unread_params: Vec<String>,
    pub(crate) first_ids: FirstIds,
    pub(crate) rules: Vec<CompiledRule>,
    pub(crate) assumptions: Vec<(Text, Claim)>,
    /// By plan, the typed form of its scripts.
    pub(crate) roots: Vec<Option<Arc<arbitree_machine::Root>>>,
    /// One for each leaf, if it is to be profiled.
    pub(crate) timers: Vec<Arc<crate::profile::Timed>>,
}

impl Setup {
    /// The files from outside the graph's folder that a run uses, and that its recording therefore holds.
    pub fn outside_files(&self) -> impl Iterator<Item = &str> {
        self.outside_files.iter().map(String::as_str)
    }

    /// The graph with just the files that it was made from.
    pub fn project(&self) -> Project {
        Project::new(&self.name, self.document.clone(), Folder::in_memory(self.files.clone()))
    }

    /// Whether both give the same runs. Positions, names and notes do not count.
    pub fn runs_like(&self, other: &Self) -> bool {
        self.document.runs_like(&other.document) && self.files == other.files
    }

    /// Whether a run of `other` can go on with this: the world and the files that it reads are the same.
    pub fn has_world_of(&self, other: &Self) -> bool {
        self.document.world == other.document.world && self.world_files == other.world_files
    }

    /// The graph with stubs for its leaves and no world: enough to show a run that happens elsewhere.
    pub fn outline(project: &Project) -> Option<Self> {
        let built = arbitree_graph::plan(project, &mut Reader::new(&project.folder));
        (!built.plans.is_empty()).then(|| Self {
            name: project.name.clone(),
            document: project.document.clone(),
            documents: built.documents,
            files: project.folder.memory.clone(),
            plans: built.plans,
            queries: &[],
            interface: RunInterface::new(&project.document, None, None).unwrap_or_default(),
            commands: Vec::new(),
            has_scripts: false,
            has_natives: false,
            stand_ins: Vec::new(),
            user_of_time: None,
            world: Box::new(HostWorld::default()),
            world_files: BTreeMap::new(),
            unused_files: BTreeSet::new(),
            outside_files: BTreeSet::new(),
            unread_params: Vec::new(),
            first_ids: FirstIds::default(),
            rules: Vec::new(),
            assumptions: Vec::new(),
            roots: Vec::new(),
            timers: Vec::new(),
        })
    }

    pub fn with_first_ids(mut self, first_ids: FirstIds) -> Self {
        for plan in self.plans.iter_mut().filter(|_| !first_ids.is_empty()) {
            first_ids.mark(Arc::make_mut(&mut plan.compiled));
        }
        Self { first_ids, ..self }
    }

    pub fn interface(&self) -> &RunInterface {
        &self.interface
    }

    pub fn rules(&self) -> &[CompiledRule] {
        &self.rules
    }

    /// Each with its name.
    pub fn assumptions(&self) -> &[(Text, Claim)] {
        &self.assumptions
    }

    /// The world at its start, unless it is another program.
    pub fn first_world(&self, seed: u64) -> Option<Box<dyn World>> {
        let mut world = self.world.clone();
        let is_program = (&*world as &dyn std::any::Any).is::<crate::process::ProcessWorld>();
        (!is_program && arbitree_agent::guarded(|| world.reset(seed)).is_ok()).then_some(world)
    }

    /// The names in the observation, as far as they are known without a run.
    pub fn observed_fields(&self) -> Vec<Text> {
        let Type::Record(record) = &self.interface.known.observation else {
            let seen =
                self.first_world(0).and_then(|world| arbitree_agent::guarded(|| world.observe(0)).ok());
            let plain = seen.map(|seen| self.interface.plain(&*seen)).unwrap_or_default();
            return plain.as_map().into_iter().flat_map(|fields| fields.keys().cloned()).collect();
        };
        record.fields.iter().map(|field| field.name.clone()).collect()
    }

    pub fn has_scripts(&self) -> bool {
        self.has_scripts
    }

    /// What to tell the user if stand-ins run in place of native leaves.
    pub fn note_on_stand_ins(&self) -> Option<String> {
        let ids = Vec::from_iter(self.stand_ins.iter().take(12).map(|id| format!("`{id}`"))).join(", ");
        match self.stand_ins.len() {
            0 => None,
            1 => Some(format!("the native leaf {ids} runs as its stand-in")),
            2..=12 => Some(format!("the native leaves {ids} run as their stand-ins")),
            count => Some(format!("{count} native leaves run as their stand-ins, among them {ids}")),
        }
    }

    /// A node or a rule that needs to know the time, as a message would name it.
    pub fn user_of_time(&self) -> Option<String> {
        let rule = || self.rules.iter().find(|rule| rule.source.seconds.is_some());
        let node = self.user_of_time.as_ref().map(|id| format!("the node `{id}`"));
        node.or_else(|| Some(format!("the rule `{}`", rule()?.name)))
    }

    pub fn first_ids(&self) -> &FirstIds {
        &self.first_ids
    }

    /// The world's parameters that it does not read.
    pub fn unread_params(&self) -> &[String] {
        &self.unread_params
    }
}
