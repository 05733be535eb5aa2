//! What no test has made happen.

use std::collections::{BTreeSet, HashMap};

use arbitree_agent::inspection::Inspection;
use arbitree_agent::script::{CURVES, Code};
use arbitree_agent::syntax::Kind as Syntax;
use arbitree_agent::{Agent, Compiled, Text, reports};
use arbitree_core::{Firing, Kind, Mode};
use arbitree_graph::{Folder, Logic, Reader};
use arbitree_run::{Registry, Run, Setup, Tally};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    NeverChosen,
    NeverRejected,
    NeverFellBack,
    NeverRun,
}

impl Gap {
    pub const ALL: [Self; 4] = [Self::NeverChosen, Self::NeverRejected, Self::NeverFellBack, Self::NeverRun];

    /// Of one node.
    pub fn name(self) -> &'static str {
        ["never chosen", "never rejected", "never fell back", "never ran"][self as usize]
    }

    pub fn heading(self) -> &'static str {
        ["options never chosen", "verifiers that never rejected", "fallbacks never taken", "nodes never run"]
            [self as usize]
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Coverage {
    pub graph: String,
    /// The keys of the nodes. Of a branch that never ran, it has only the top.
    #[serde(flatten)]
    pub gaps: IndexMap<Gap, Vec<Text>>,
    /// Each as "idle to work (on start)". Those of a state that never ran are left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub transitions_never_taken: Vec<String>,
    pub lines: usize,
    pub lines_never_run: Vec<(Text, u32)>,
    /// For each rule, in how many ticks its `when` has held.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub rules_applied: IndexMap<Text, u64>,
}

/// What one thread's runs of one graph have covered.
#[derive(Clone)]
pub(crate) struct Seen {
    /// By the address of a program, which is kept so that the address stays its own.
    tallies: HashMap<usize, (std::sync::Arc<Compiled>, Vec<Tally>)>,
    lines_left: Vec<(Text, u32)>,
    rules_applied: HashMap<Text, u64>,
    /// The key of a machine, and a transition's place among those of it.
    fired: BTreeSet<(Text, u32)>,
}

/// The lines with a statement in the functions of the scripts that the graph's nodes use.
fn lines_of(setup: &Setup, registry: &Registry) -> Vec<(Text, u32)> {
    let (folder, mut lines) = (Folder::in_memory(setup.files.clone()), BTreeSet::new());
    let of_plan = |plan: &arbitree_graph::Plan| {
        let nodes =
            plan.sources.iter().zip(&plan.compiled.instances).filter(|(source, _)| !source.node.disabled);
        Vec::from_iter(nodes.filter_map(|(source, instance)| {
            let Logic::Script(path) = &source.node.logic else { return None };
            let folder = arbitree_agent::script::folder_of(
                plan.compiled.scopes[instance.scope].file.as_deref().unwrap_or_default(),
            );
            Some((arbitree_agent::script::join_path(folder, path), folder.to_owned()))
        }))
    };
    for (path, home) in BTreeSet::from_iter(setup.plans.iter().flat_map(of_plan)) {
        let compile = |language: &dyn arbitree_agent::script::ScriptLanguage| {
            language.compile(Code::File(&path), &home, setup.queries, &mut Reader::new(&folder)).ok()
        };
        let Some(script) = registry.script_language().and_then(compile) else { continue };
        for file in script.syntax.files.iter().filter(|file| &*file.path != CURVES) {
            for function in &file.functions {
                function.body.walk(&mut |part| {
                    if let Syntax::Block(statements) = &part.kind {
                        lines.extend(statements.iter().map(|statement| (file.path.clone(), statement.at.0)));
                    }
                    true
                });
            }
        }
    }
    lines.into_iter().collect()
}

impl Seen {
    pub(crate) fn nothing_of(setup: &Setup, registry: &Registry) -> Self {
        let (tallies, rules_applied, fired) = Default::default();
        Self { tallies, lines_left: lines_of(setup, registry), rules_applied, fired }
    }

    /// To be called at the end of a run.
    pub(crate) fn add_rules(&mut self, run: &Run) {
        run.rules_applied().for_each(|(rule, ticks)| *self.rules_applied.entry(rule).or_default() += ticks);
    }

    /// To be called before a traced tick.
    pub(crate) fn watch(&self, agent: &mut Agent) {
        if !self.lines_left.is_empty() {
            agent.inspect(Inspection { breakpoints: self.lines_left.clone(), ..Inspection::default() });
        }
    }

    /// To be called after that tick, with all its agents.
    pub(crate) fn add<'a>(&mut self, agents: impl Iterator<Item = (&'a Agent, Vec<usize>)>) {
        let mut reached = BTreeSet::new();
        for (agent, lines) in agents {
            let (compiled, reports) = (agent.compiled(), reports(agent.compiled(), agent.trace()));
            let fresh = || (compiled.clone(), vec![Tally::default(); reports.len()]);
            let (_, tallies) =
                self.tallies.entry(std::sync::Arc::as_ptr(compiled).addr()).or_insert_with(fresh);
            tallies.iter_mut().zip(&reports).for_each(|(tally, report)| tally.add(report));
            reached.extend(lines);
            for &machine in &compiled.charts.machines {
                let (first, _) = compiled.program().transitions_of(machine);
                let fired =
                    reports[machine as usize].transitions.iter().filter(|look| look.1 == Firing::Fired);
                self.fired.extend(fired.map(|look| (compiled.key(machine).clone(), look.0 - first)));
            }
        }
        reached.into_iter().rev().for_each(|index| drop(self.lines_left.remove(index)));
    }
}

impl Coverage {
    pub(crate) fn of(graph: &str, setup: &Setup, start: &Seen, all: &[&Seen]) -> Self {
        let (mut ran, mut rejected, mut fell_back) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for (compiled, tallies) in all.iter().flat_map(|seen| seen.tallies.values()) {
            for (instance, tally) in compiled.instances.iter().zip(tallies) {
                if tally.ran > 0 {
                    ran.insert(&instance.key);
                }
                if tally.rejected > 0 {
                    rejected.insert(&instance.key);
                }
                if tally.fallbacks > 0 {
                    fell_back.insert(&instance.key);
                }
            }
        }
        let mut gaps = IndexMap::from(Gap::ALL.map(|gap| (gap, Vec::new())));
        for compiled in setup.plans.iter().map(|plan| &plan.compiled) {
            let (program, mut hidden_until) = (compiled.program(), 0);
            for (index, node) in (0..).zip(&compiled.nodes) {
                let key = compiled.key(index);
                let can_fall_back = match node.kind {
                    Kind::Arbitrator { verifiers, .. } => {
                        verifiers.start < verifiers.end
                            || program
                                .children(index)
                                .any(|child| program.node(child).option.is_some_and(|it| it.last_resort))
                    }
                    Kind::Fallback | Kind::ReactiveFallback => program.children(index).count() > 1,
                    _ => false,
                };
                let gap = match node.kind {
                    _ if index < hidden_until => continue,
                    _ if node.mode == Mode::Disabled => None,
                    Kind::Verifier => (!rejected.contains(key)).then_some(Gap::NeverRejected),
                    _ if index >= program.node(0).end => None,
                    _ if !ran.contains(key) => {
                        Some(if node.option.is_some() { Gap::NeverChosen } else { Gap::NeverRun })
                    }
                    _ => (can_fall_back && !fell_back.contains(key)).then_some(Gap::NeverFellBack),
                };
                if node.mode == Mode::Disabled || matches!(gap, Some(Gap::NeverChosen | Gap::NeverRun)) {
                    hidden_until = node.end;
                }
                gap.into_iter().for_each(|gap| {
                    if !gaps[&gap].contains(key) {
                        gaps[&gap].push(key.clone())
                    }
                });
            }
        }
        let mut transitions_never_taken = IndexSet::new();
        for plan in &setup.plans {
            let (compiled, program) = (&plan.compiled, plan.compiled.program());
            for &machine in &compiled.charts.machines {
                let written = plan.sources[machine as usize].node.all_transitions();
                for ((place, it), (_, written)) in (0..).zip(program.transitions_of(machine).1).zip(written) {
                    let has_fired =
                        all.iter().any(|seen| seen.fired.contains(&(compiled.key(machine).clone(), place)));
                    if !has_fired && ran.contains(compiled.key(it.from)) && !program.is_disabled(machine, it)
                    {
                        let (from, to) = (compiled.key(it.from), compiled.key(it.to));
                        transitions_never_taken.insert(format!("{from} to {to} ({})", written.label()));
                    }
                }
            }
        }
        let is_left =
            |line: &&(Text, u32)| all.iter().all(|seen| seen.lines_left.binary_search(line).is_ok());
        let lines_never_run = start.lines_left.iter().filter(is_left).cloned().collect();
        let applied = |rule: &Text| all.iter().filter_map(|seen| seen.rules_applied.get(rule)).sum();
        let rules_applied =
            setup.rules().iter().map(|rule| (rule.name.clone(), applied(&rule.name))).collect();
        Self {
            graph: graph.into(),
            gaps,
            transitions_never_taken: transitions_never_taken.into_iter().collect(),
            lines: start.lines_left.len(),
            lines_never_run,
            rules_applied,
        }
    }

    /// "stops 12, one_job 300", of the rules that have applied.
    pub fn rules_in_words(&self) -> Option<String> {
        let applied = self.rules_applied.iter().filter(|(_, ticks)| **ticks > 0);
        Some(Vec::from_iter(applied.map(|(rule, ticks)| format!("{rule} {ticks}"))).join(", "))
            .filter(|it| !it.is_empty())
    }

    /// Each with a heading. It is empty if all is covered.
    pub fn findings(&self) -> Vec<(&'static str, String)> {
        let files = self.lines_never_run.chunk_by(|one, other| one.0 == other.0).map(|lines| {
            format!(
                "{}:{}",
                lines[0].0,
                Vec::from_iter(lines.iter().map(|line| line.1.to_string())).join(",")
            )
        });
        let gaps = self.gaps.iter().map(|(gap, keys)| (gap.heading(), keys.join(", ")));
        let idle = Vec::from_iter(
            self.rules_applied.iter().filter(|(_, ticks)| **ticks == 0).map(|(rule, _)| &**rule),
        );
        gaps.chain([
            ("transitions never taken", self.transitions_never_taken.join(", ")),
            ("script lines never run", Vec::from_iter(files).join(" ")),
            ("rules that never applied", idle.join(", ")),
        ])
        .filter(|(_, text)| !text.is_empty())
        .collect()
    }
}
