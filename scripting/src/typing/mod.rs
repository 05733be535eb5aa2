//! The type check. It runs a script on sets of possible values in place of values, and follows each call
//! of a helper function. It reports what is certainly wrong, or what the interface says may be missing.

mod access;
mod calls;
mod context;
mod fit;
mod flow;
mod operators;
mod state;
mod ty;

use std::collections::{BTreeSet, HashSet};

use arbitree_agent::cases::Case;
use arbitree_agent::script::arguments;
use arbitree_agent::types::Interface;
use arbitree_agent::typing::{Candidate, Checkable, Checked, Finding, FindingKind, Setting, Site, covers};
use arbitree_agent::{Call, Deadline, Text, guarded};
use state::State;
use ty::{Facts, Shape, Ty};

use crate::budget;
use crate::syntax::{Expr, Function, Position, Program};

/// The name that completion puts at the cursor. It is reported even where another would be left alone.
pub(crate) const CURSOR: &str = "arbitree_cursor";

/// After this much work, the rest of a script is left alone.
const MOST_STEPS: usize = 200_000;

/// A script as the graph's check holds it.
pub(crate) struct Source(pub(crate) std::sync::Arc<Program>);

impl Checkable for Source {
    fn check(&self, setting: &Setting<'_>) -> Checked {
        budget::within(0, Deadline::Applies, || guarded(|| Ok(Checker::new(&self.0, setting).check_leaf())))
            .unwrap_or_default()
    }
}

/// The fields of the maps that a world's `observe` returns, if it writes them all out.
pub(crate) fn observed_fields(program: &Program) -> Option<Vec<Text>> {
    let observe = program.files[program.main()].function("observe", 1)?;
    let setting = Setting { interface: &Interface::default(), calls: &[], params: &[], keys: &[] };
    let result = budget::within(0, Deadline::Applies, || {
        Checker::new(program, &setting).call_function(program.main(), observe, vec![Ty::unknown()])
    });
    let mut fields = BTreeSet::new();
    for shape in &result.shapes {
        let Shape::Map(entries, _) = shape else { return None };
        fields.extend(entries.iter().map(|entry| entry.name.clone()));
    }
    Some(Vec::from_iter(fields))
}

/// Where the statements that leave a loop go on.
#[derive(Default)]
struct LoopExits {
    breaks: State,
    continues: State,
}

struct Checker<'a> {
    program: &'a Program,
    setting: &'a Setting<'a>,
    /// The file of the code that is being checked.
    file: usize,
    state: State,
    /// The function's results so far, and the state after them.
    returns: (Ty, State),
    loops: Vec<LoopExits>,
    /// The functions that are being checked, and all that have been, by the ids of their bodies.
    stack: Vec<usize>,
    visited: HashSet<usize>,
    /// The code may not run for this node, so what it needs of the node is not reported.
    may_not_run: bool,
    /// Strings that the script compares with the same string. They are its own markers, not commands.
    markers: BTreeSet<Site>,
    steps_left: usize,
    checked: Checked,
}

impl<'a> Checker<'a> {
    fn new(program: &'a Program, setting: &'a Setting<'a>) -> Self {
        Self {
            program,
            setting,
            file: program.main(),
            state: State { is_reachable: true, ..State::default() },
            returns: Default::default(),
            loops: Vec::new(),
            stack: Vec::new(),
            visited: HashSet::new(),
            may_not_run: false,
            markers: BTreeSet::new(),
            steps_left: MOST_STEPS,
            checked: Checked { params_read: Some(BTreeSet::new()), ..Checked::default() },
        }
    }

    fn check_leaf(mut self) -> Checked {
        let (program, main) = (self.program, self.program.main());
        let mut calls = self.setting.calls.to_vec();
        calls.sort_by_key(|call| !matches!(call, Call::Applicable | Call::Committed));
        // A behavior's other functions only run after its questions, so what those test counts as present.
        let mut tested_before = Facts::new();
        for call in calls {
            let Some(function) = program.files[main].function(call.name(), arguments(call).len()) else {
                continue;
            };
            self.state = State { is_reachable: true, variables: Vec::new(), facts: tested_before.clone() };
            let arguments = arguments(call).iter().map(|name| self.argument_named(name)).collect();
            let result = self.call_function(main, function, arguments);
            self.check_result(call, function, &result);
            if matches!(call, Call::Applicable | Call::Committed)
                && self.setting.calls.contains(&Call::Command)
            {
                tested_before.extend(self.checked.tested.iter().cloned());
            }
        }
        self.check_uncalled(&program.files[main].functions);
        self.finish()
    }

    /// A function that nothing here calls may be new, or be called through a pointer.
    fn check_uncalled(&mut self, functions: &'a [Function]) {
        self.may_not_run = true;
        for function in functions {
            if !self.visited.contains(&function.body.id) {
                self.state = State { is_reachable: true, ..State::default() };
                let arguments = function
                    .params
                    .iter()
                    .map(|name| if &**name == "ctx" { self.argument_named(name) } else { Ty::unknown() })
                    .collect();
                self.call_function(self.program.main(), function, arguments);
            }
        }
    }

    fn argument_named(&self, name: &str) -> Ty {
        match name {
            "ctx" => Ty::from(Case::Context).at(Some("ctx".into())),
            "command" => Ty::from(&self.setting.interface.command).at(Some("command".into())),
            "active" => Ty::bool(),
            _ => Ty::unknown(),
        }
    }

    fn finish(self) -> Checked {
        let Self { mut checked, markers, steps_left, .. } = self;
        let mut seen = BTreeSet::new();
        checked.findings.retain(|finding| {
            let is_expected = match finding.kind {
                FindingKind::MissingParam => {
                    covers(&checked.tested, &format!("ctx.params.{}", finding.subject))
                }
                FindingKind::UnknownKey => {
                    covers(&checked.tested, &format!("ctx.get({:?})", finding.subject))
                }
                _ => markers.contains(&finding.site),
            };
            // One mistake is reported once, however often the value is used after it.
            let site = (finding.kind == FindingKind::Wrong).then(|| finding.site.clone());
            (!is_expected || &*finding.subject == CURSOR) && seen.insert((site, finding.subject.clone()))
        });
        checked.findings.sort_by(|a, b| a.site.cmp(&b.site));
        checked.params_read.take_if(|_| steps_left == 0);
        checked
    }

    fn site(&self, at: Position) -> Site {
        self.program.site(self.file, at)
    }

    /// Reports something that is wrong for any node. The result is there to be filled in further.
    fn report(&mut self, site: Site, message: String, fix: impl Into<String>) -> &mut Finding {
        let finding = Finding {
            site,
            kind: FindingKind::Wrong,
            message,
            fix: fix.into(),
            subject: "".into(),
            candidates: Vec::new(),
        };
        self.checked.findings.push_mut(finding)
    }

    /// Reports a name or a string that is none of `candidates`.
    fn report_unknown(
        &mut self,
        site: Site,
        subject: &Text,
        message: String,
        fix: &str,
        candidates: Vec<Candidate>,
    ) -> &mut Finding {
        self.steps_left = self.steps_left.saturating_sub(candidates.len() / 4);
        let finding = self.report(site, message, fix);
        (finding.subject, finding.candidates) = (subject.clone(), candidates);
        finding
    }

    fn note_param(&mut self, name: &Text) {
        if let Some(read) = &mut self.checked.params_read {
            read.insert(name.clone());
        }
    }

    /// Notes that the script is ready for a value to be `()`.
    fn note_test(&mut self, value: &Ty) {
        self.checked.tested.extend(value.path.clone());
    }
}

/// An expression for a message.
fn quoted(expr: &Expr) -> String {
    let text = crate::syntax::print::plain(expr);
    if text.len() > 60 { "this value".into() } else { format!("`{text}`") }
}
