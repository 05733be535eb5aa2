//! Compiling a graph's rules, and watching them in a run.

use std::collections::VecDeque;
use std::sync::Arc;

use arbitree_agent::script::{Code, Script, ScriptLanguage};
use arbitree_agent::stub::SLACK;
use arbitree_agent::types::{Interface, Type};
use arbitree_agent::typing::{FindingKind, Setting};
use arbitree_agent::{Agent, Call, Clock, Judge, Leaf, Observation, Text};
use arbitree_graph::display::counted;
use arbitree_graph::rules::{Rule, named_nodes, texts_of_claims};
use arbitree_graph::{Document, Folder, Problem, Reader, choose_from};

use arbitree_machine::{Root, speed_up_claim};

use crate::setup::Setup;
use crate::slips::{misspelt_name, out_of_sight, slip};

/// Rhai that is true or false of a decision.
#[derive(Clone)]
pub struct Claim {
    pub text: Text,
    leaf: Arc<dyn Leaf>,
    /// For a rule, by plan: the same with the machine in front of it.
    fast: Vec<Arc<dyn Leaf>>,
}

/// A message, and a fix.
pub type Complaint = (String, String);

/// The body of a verifier that gets the list of commands.
pub fn body_of(expression: &str) -> String {
    format!("let commands = command; {expression}")
}

/// Reads the files that the graph's rules and assumptions import, so that the setup has them.
pub(crate) fn read_imports(document: &Document, language: &dyn ScriptLanguage, reader: &mut Reader<'_>) {
    for text in texts_of_claims(document).filter(|text| text.contains("import")) {
        // What is wrong with it is reported when it is compiled for the run.
        let _ = language.compile(
            Code::Body { call: Call::Verify, body: &body_of(text), origin: "rule" },
            "",
            &[],
            reader,
        );
    }
}

impl Claim {
    /// With the claim comes what the type check finds, which is no reason not to run it.
    /// `given` are the fields and keys that a test sets.
    pub(crate) fn compile(
        text: &str,
        setup: &Setup,
        given: &[&str],
        language: Option<&dyn ScriptLanguage>,
    ) -> Result<(Self, Option<Complaint>), Complaint> {
        let language = language.ok_or(("this program runs no scripts".into(), "remove it".into()))?;
        let instances = || setup.plans.iter().flat_map(|plan| &plan.compiled.instances);
        let is_known = |name: &str| instances().any(|it| &*it.id == name || &*it.key == name);
        let absent = Vec::from_iter(
            named_nodes(text).into_iter().map(|range| &text[range]).filter(|name| !is_known(name)),
        );
        if let Some(name) = absent.iter().find(|name| setup.document.node(name).is_none()) {
            let ids = Vec::from_iter(instances().map(|it| &*it.id).take(200));
            return Err((format!("no node `{name}` runs in this graph"), choose_from(name, &ids)));
        }
        let (code, folder) = (
            Code::Body { call: Call::Verify, body: &body_of(text), origin: "rule" },
            Folder::in_memory(setup.files.clone()),
        );
        let fix = "write Rhai that is true or false, such as active(\"dock\") || ctx.world.battery > 20.0";
        if text.trim().is_empty() {
            return Err(("it is empty".into(), fix.into()));
        }
        let Script { leaf, source, warnings, syntax, .. } =
            language.compile(code, "", setup.queries, &mut Reader::new(&folder)).map_err(|error| {
                // That brace is the one that was put around it.
                let is_cut = error.message().contains("'}'") && !text.contains('}');
                let fix = if text.contains("('") {
                    "put strings in double quotes"
                } else if text.contains(" = ") {
                    "compare with `==`"
                } else {
                    fix
                };
                (if is_cut { "it is not complete" } else { error.message() }.into(), fix.into())
            })?;
        let known = &*setup.interface.known;
        let interface =
            Interface { command: Type::List(known.command.clone().into(), None), ..known.clone() };
        let keys = setup.document.keys_seen(true);
        let findings = source
            .check(&Setting { interface: &interface, calls: &[Call::Verify], params: &[], keys: &keys })
            .findings;
        let unknown = findings.into_iter().find(|it| it.kind == FindingKind::Wrong).map(|it| {
            let names = Vec::from_iter(it.candidates.iter().map(|candidate| &*candidate.name));
            (
                it.message.clone(),
                if names.is_empty() { it.fix.clone() } else { choose_from(&it.subject, &names) },
            )
        });
        let unreachable = warnings.into_iter().next().map(|(warning, fix)| (warning.message().into(), fix));
        let draft = absent.first().map(|name| {
            (format!("no root reaches the node `{name}`, so it is never active"), "connect it".into())
        });
        let complaint = slip(&syntax)
            .or(unknown)
            .or_else(|| misspelt_name(&syntax, setup, given))
            .or_else(|| out_of_sight(&syntax, setup, given))
            .or(unreachable)
            .or(draft);
        Ok((Self { text: text.into(), leaf, fast: Vec::new() }, complaint))
    }

    /// An error says what it has thrown.
    pub fn holds(&self, agent: &mut Agent, world: &Arc<dyn Observation>) -> Result<bool, String> {
        self.ask(&mut agent.judge(world), &*self.leaf)
    }

    fn holds_in(&self, judge: &mut Judge<'_>, plan: usize) -> Result<bool, String> {
        self.ask(judge, &**self.fast.get(plan).unwrap_or(&self.leaf))
    }

    fn ask(&self, judge: &mut Judge<'_>, leaf: &dyn Leaf) -> Result<bool, String> {
        judge.ask(leaf).map_err(|error| {
            let message = error.message();
            let hint = if !judge.has_commands() && self.text.contains("commands[") {
                " (the tick has no command)"
            } else {
                ""
            };
            format!("`{}` throws{hint}: {message}", self.text)
        })
    }

    /// Why it is true or false, with its values.
    pub fn reason(&self, agent: &mut Agent, world: &Arc<dyn Observation>) -> String {
        self.reason_in(&mut agent.judge(world))
    }

    fn reason_in(&self, judge: &mut Judge<'_>) -> String {
        judge.reason_of(&*self.leaf).unwrap_or_else(|| format!("`{}` does not hold", self.text))
    }
}

#[derive(Clone)]
pub struct CompiledRule {
    pub name: Text,
    pub source: Rule,
    when: Option<Claim>,
    then: Claim,
}

/// `owner` and `field` say where the text stands, for the problem that it may add.
fn compile_noting(
    text: &str,
    setup: &Setup,
    language: Option<&dyn ScriptLanguage>,
    owner: &str,
    field: String,
    problems: &mut Vec<Problem>,
) -> Option<Claim> {
    let (claim, complaint) = match Claim::compile(text, setup, &[], language) {
        Ok((claim, warning)) => (Some(claim), warning),
        Err(error) => (None, Some(error)),
    };
    let problem = if claim.is_some() { Problem::warning } else { Problem::error };
    problems.extend(
        complaint.map(|(message, fix)| {
            problem(&setup.name, format!("in {owner}: {message}"), fix).in_field(field)
        }),
    );
    claim
}

/// Adds a problem for each assumption that is wrong, and returns the others.
pub(crate) fn compile_assumptions(
    setup: &Setup,
    language: Option<&dyn ScriptLanguage>,
    problems: &mut Vec<Problem>,
) -> Vec<(Text, Claim)> {
    let compile = |(name, json): (&String, &arbitree_graph::Json)| {
        let (owner, field) = (format!("the assumption `{name}`"), format!("assumptions/{name}"));
        let Some(text) = json.as_str() else {
            let fix = "write it as \"ctx.world.gap >= 0.0\"";
            problems.push(
                Problem::error(&setup.name, format!("{owner} must be Rhai in quotes"), fix).in_field(field),
            );
            return None;
        };
        Some((name.as_str().into(), compile_noting(text, setup, language, &owner, field, problems)?))
    };
    setup.document.assumptions.iter().filter_map(compile).collect()
}

/// Adds a problem for each rule that is wrong, and returns the others.
pub(crate) fn compile(
    setup: &Setup,
    language: Option<&dyn ScriptLanguage>,
    problems: &mut Vec<Problem>,
) -> Vec<CompiledRule> {
    let mut compile = |name: &str, json| {
        let field = format!("rules/{name}");
        let source = Rule::read(&setup.name, &field, name, json, setup.document.dt())
            .map_err(|problem| problems.push(*problem))
            .ok()?;
        let mut claim = |key: &str, text: &str| {
            compile_noting(
                text,
                setup,
                language,
                &format!("the rule `{name}`"),
                format!("{field}/{key}"),
                problems,
            )
        };
        let (when, then) =
            (source.when.as_ref().map(|when| claim("when", when)), claim(source.key_of_then(), &source.then));
        Some(CompiledRule {
            name: name.into(),
            when: when.map_or(Some(None), |when| when.map(Some))?,
            then: then?,
            source,
        })
    };
    setup.document.rules.iter().filter_map(|(name, json)| compile(name, json)).collect()
}

/// The ticks in which a rule's `when` has held, and since which its `then` has not.
pub type Waiting = VecDeque<Clock>;

/// The tick in which a rule is watched.
#[derive(Clone, Copy)]
pub(crate) struct Now {
    pub(crate) clock: Clock,
    /// Ticks need not last the file's `dt`.
    pub(crate) has_own_time: bool,
    /// No tick follows.
    pub(crate) is_last: bool,
}

impl CompiledRule {
    /// The Rhai of its parts.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.when.iter().chain([&self.then]).map(|claim| &*claim.text)
    }

    /// Puts a plan's machine in front of its parts. `first` is the index of the first among the parts of all rules.
    pub(crate) fn speed_up(&mut self, root: &Arc<Root>, first: &mut usize) {
        for claim in self.when.iter_mut().chain([&mut self.then]) {
            claim.fast.push(speed_up_claim(claim.leaf.clone(), root, *first));
            *first += 1;
        }
    }

    /// Says why if the rule is broken in this tick. Without `wants_values`, that may be empty.
    /// It counts the tick in `applied` if its `when` holds.
    pub(crate) fn watch(
        &self,
        (waiting, applied): (&mut Waiting, &mut u64),
        judge: &mut Judge<'_>,
        plan: usize,
        Now { clock, has_own_time, is_last }: Now,
        wants_values: impl FnOnce() -> bool,
    ) -> Option<String> {
        let seconds = self.source.seconds.filter(|_| has_own_time);
        let overdue = |since: &Clock| seconds.map(|seconds| clock.seconds - since.seconds - seconds);
        let is_due = |since: &Clock| {
            overdue(since).map_or(since.tick + self.source.within <= clock.tick, |by| by >= -SLACK)
        };
        let due = waiting.front().copied().filter(is_due);
        while waiting.pop_front_if(|since| is_due(since)).is_some() {}
        let begins = match self.when.as_ref().map_or(Ok(true), |when| when.holds_in(judge, plan)) {
            Ok(begins) => begins,
            Err(cause) => return Some(cause),
        };
        *applied += u64::from(begins);
        if !begins && due.is_none() && waiting.is_empty() {
            return None;
        }
        match (self.then.holds_in(judge, plan), &self.when, due) {
            (Ok(false), ..) => {}
            (Ok(true), Some(when), Some(since)) if overdue(&since).is_some_and(|by| by > SLACK) => {
                waiting.clear();
                let (tick, passed) = (since.tick, clock.seconds - since.seconds);
                return Some(format!(
                    "`{}` held at tick {tick}, and `{}` only {passed:.3} s later",
                    when.text, self.then.text
                ));
            }
            (outcome, ..) => return (waiting.clear(), outcome.err()).1,
        }
        let begun = begins.then_some(clock);
        waiting.extend(begun.filter(|since| !is_due(since)));
        let due = due.or(begun.filter(is_due));
        let since = due.or_else(|| is_last.then(|| std::mem::take(waiting).pop_front()).flatten())?;
        if !wants_values() {
            return Some(String::new());
        }
        let (then, tick) = (self.then.reason_in(judge), since.tick);
        let passed = match seconds {
            Some(_) => format!("{:.3} s", clock.seconds - since.seconds),
            None => counted(clock.tick.saturating_sub(tick) as usize, "tick"),
        };
        Some(match &self.when {
            Some(when) if due.is_none() => {
                format!("`{}` held at tick {tick}, and the tree has ended while {then}", when.text)
            }
            Some(when) if tick == clock.tick => format!("{}, but {then}", when.reason_in(judge)),
            Some(when) => format!("`{}` held at tick {tick}, and after {passed}, {then}", when.text),
            None => then,
        })
    }
}
