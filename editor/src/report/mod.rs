//! One HTML file with all that is known of a graph's safety. It needs nothing from elsewhere.

mod plots;
pub(crate) mod stepping;

use std::path::PathBuf;
use std::sync::Arc;

use arbitree_graph::Project;
use arbitree_graph::display::{counted, printable};
use arbitree_proof::{Finding, Proof, Verdict};
use arbitree_run::Setup;
use arbitree_sweep::{Confirmation, Group, Sweep, Tuning};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

pub(crate) struct Report {
    pub(crate) project: Project,
    pub(crate) setup: Arc<Setup>,
    pub(crate) tests: arbitree_testing::Results,
    pub(crate) proofs: Vec<Proof>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) sweep: Sweep,
    pub(crate) campaign: arbitree_sweep::Results,
    pub(crate) tuning: Option<(Confirmation, Tuning)>,
    pub(crate) run: Markup,
    pub(crate) files: Vec<PathBuf>,
    /// The program's arguments.
    pub(crate) command: Vec<String>,
}

/// Shows control characters, other than line breaks, as escapes.
fn visible(text: &str) -> String {
    Vec::from_iter(text.lines().map(printable)).join("\n")
}

/// Each row comes with its class.
fn table<S: AsRef<str>>(heading: &[&str], rows: impl IntoIterator<Item = (&'static str, Vec<S>)>) -> Markup {
    html! {
        table {
            tr { @for cell in heading { th { (visible(cell)) } } }
            @for (class, cells) in rows {
                tr class=(class) { @for cell in cells { td { (visible(cell.as_ref())) } } }
            }
        }
    }
}

fn findings(found: Vec<(&'static str, String)>) -> Markup {
    table(&[], found.into_iter().map(|(heading, text)| ("", vec![heading.into(), text])))
}

impl Report {
    /// Each says whether it is fine, unless it shows nothing either way.
    pub(crate) fn verdicts(&self) -> Vec<(Option<bool>, String)> {
        let groups = self.campaign.report().groups;
        let (faulty, sound): (Vec<_>, Vec<_>) = groups.iter().partition(|group| group.label.fault.is_some());
        let count = |test: fn(&Group) -> bool| faulty.iter().filter(|group| test(group)).count();
        let rows = || {
            (0..groups.len())
                .filter(|&index| groups[index].label.fault.is_none())
                .flat_map(|index| self.campaign.rows(index))
        };
        let bad = rows().filter(|row| row.is_bad()).count();
        let successes: f64 = sound.iter().map(|group| group.success_rate * group.runs as f64).sum();
        let tests =
            if self.tests.outcomes.is_empty() { "there are none".into() } else { self.tests.in_words() };
        let worst = self.proofs.iter().map(|proof| proof.verdict).max();
        let claims = Verdict::ALL.into_iter().filter_map(|verdict| {
            let count = self.proofs.iter().filter(|proof| proof.verdict == verdict).count();
            (count > 0).then(|| format!("{count} {}", verdict.name()))
        });
        let claims = if self.proofs.is_empty() {
            "there are no claims".into()
        } else {
            Vec::from_iter(claims).join(", ")
        };
        let (weak, idle) =
            (count(|group| group.weakness), count(|group| group.not_exercised && !group.weakness));
        vec![
            (
                worst
                    .filter(|worst| matches!(worst, Verdict::Proved | Verdict::Vacuous | Verdict::Broken))
                    .map(|worst| worst == Verdict::Proved),
                format!("Proofs: {claims}."),
            ),
            ((!self.tests.outcomes.is_empty()).then(|| self.tests.are_fine()), format!("Tests: {tests}.")),
            (
                (bad > 0 || successes > 0.0).then_some(bad == 0),
                format!(
                    "Without faults: of {}, {successes:.0} succeed, and {bad} fail or lose their health.",
                    counted(rows().count(), "run")
                ),
            ),
            (
                Some(weak == 0),
                format!("Faults: {} tried, {weak} found a weakness, {idle} not exercised.", faulty.len()),
            ),
        ]
    }

    /// Names the claims that were neither proved nor broken, if there are any.
    pub(crate) fn unsettled(&self) -> Option<String> {
        let open =
            self.proofs.iter().filter(|proof| matches!(proof.verdict, Verdict::Unknown | Verdict::Possible));
        let names = Vec::from_iter(open.map(|proof| &*proof.claim));
        (!names.is_empty()).then(|| {
            format!(
                "Not settled: {} of {}, which may not hold: {}.",
                names.len(),
                counted(self.proofs.len(), "claim"),
                names.join(", ")
            )
        })
    }

    fn rules(&self, groups: &[Group]) -> Markup {
        let row = |rule: &arbitree_run::rules::CompiledRule| {
            let breaking = || groups.iter().filter(|group| group.broken_rules.contains_key(&rule.name));
            let sound: usize = breaking()
                .filter(|group| group.label.fault.is_none())
                .map(|group| group.broken_rules[&rule.name])
                .sum();
            let faults = breaking().filter(|group| group.label.fault.is_some()).count();
            let without_fault = groups.iter().filter(|group| group.label.fault.is_none());
            let [in_runs, in_tests]: [u64; 2] = [
                without_fault.filter_map(|group| group.rules_applied.get(&rule.name)).sum(),
                self.tests.coverage.iter().filter_map(|it| it.rules_applied.get(&rule.name)).sum(),
            ];
            let applied = format!("{in_runs} in runs, {in_tests} in tests");
            let cells = vec![
                rule.name.to_string(),
                rule.source.to_string(),
                applied,
                sound.to_string(),
                faults.to_string(),
            ];
            (
                if sound > 0 {
                    "bad"
                } else if in_runs + in_tests == 0 {
                    "open"
                } else {
                    ""
                },
                cells,
            )
        };
        match self.setup.rules() {
            [] => html! { p { "The graph has no rules." } },
            rules => table(
                &[
                    "rule",
                    "says",
                    "ticks in which it applied",
                    "runs without a fault that break it",
                    "faults under which it breaks",
                ],
                rules.iter().map(row),
            ),
        }
    }

    fn proofs(&self) -> Markup {
        let row = |proof: &Proof| {
            let run = proof.counterexample.iter().flat_map(|found| found.failure.details.clone());
            let reason = Vec::from_iter([proof.reason.clone()].into_iter().chain(run)).join("\n");
            (
                match proof.verdict {
                    Verdict::Proved => "",
                    Verdict::Unknown | Verdict::Possible => "open",
                    Verdict::Vacuous | Verdict::Broken => "bad",
                },
                vec![proof.claim.clone(), proof.verdict.name().into(), reason, proof.assumes.join("\n")],
            )
        };
        let found = self
            .findings
            .iter()
            .map(|found| ("", vec![found.kind.title().into(), found.nodes.join(", "), found.reason.clone()]));
        let meaning = "A claim that is proved holds in every run of any length without a fault, given what it assumes. One that is broken was seen not to. For one that is possible or unknown, neither was shown. One that is vacuous holds only because it never applies, or because of an assumption that is false.";
        html! {
            p { (meaning) }
            (table(&["claim", "verdict", "reason", "assumes"], self.proofs.iter().map(row)))
            (table(&[], found))
        }
    }

    fn tests(&self) -> Markup {
        let row = |outcome: &arbitree_testing::Outcome| {
            let said = outcome.failure.as_ref().map_or("ok".into(), |failure| format!("FAILED at {failure}"));
            (
                if outcome.failure.is_some() { "bad" } else { "" },
                vec![outcome.name.clone(), format!("{}:{}", outcome.file, outcome.line), said],
            )
        };
        if self.tests.outcomes.is_empty() {
            return html! { p { "The graph has no tests." } };
        }
        html! {
            (table(&["test", "file", "result"], self.tests.outcomes.iter().map(row)))
            @for coverage in &self.tests.coverage {
                @let run = coverage.lines - coverage.lines_never_run.len();
                h2 { "Coverage" }
                p { "The tests run " (run) " of " (counted(coverage.lines, "script line")) "." }
                (findings(coverage.findings()))
            }
        }
    }

    fn campaign(&self, groups: &[Group]) -> Markup {
        let of_setting = |(index, sound): (usize, &Group)| {
            let is_own =
                |group: &&Group| group.label.fault.is_some() && group.label.scenario == sound.label.scenario;
            let mut faulty = Vec::from_iter(groups.iter().filter(is_own));
            faulty.sort_by_key(|group| (!group.weakness, group.not_exercised));
            let class = |group: &Group| {
                if group.weakness {
                    "bad"
                } else if group.not_exercised {
                    "idle"
                } else {
                    ""
                }
            };
            let mut figures = sound.distributions(None);
            let heading = figures.remove(0);
            let heading = Vec::from_iter(heading.iter().map(String::as_str));
            html! {
                h3 { (visible(&sound.label.to_string())) }
                p { "Without a fault: success in " (sound.success_in_words()) " of " (sound.runs) " runs." }
                (plots::runs(self.campaign.rows(index)))
                (table(&heading, figures.into_iter().map(|row| ("", row))))
                (findings(sound.findings()))
                (table(&Group::FAULT_COLUMNS, faulty.iter().map(|group| (class(group), group.row_of_fault()))))
            }
        };
        let meaning = "A fault is a weakness if, on a seed where the graph does not do so by itself, it ends a run in failure, breaks a rule, freezes the run, or leaves more ticks without a command or with a refused one. A seed that is only lost has ended at the tick limit, as after a safe stop.";
        let settings = groups.iter().enumerate().filter(|(_, group)| group.label.fault.is_none());
        html! {
            p { (meaning) }
            @for setting in settings { (of_setting(setting)) }
        }
    }

    fn repeating(&self) -> Markup {
        let quoted = |word: &String| {
            if word.chars().all(|letter| letter.is_alphanumeric() || "-_./=:,@".contains(letter)) {
                word.clone()
            } else {
                format!("'{}'", word.replace('\'', "'\\''"))
            }
        };
        let hash = |path: &PathBuf| {
            let digest = Sha256::digest(std::fs::read(path).ok()?);
            Some((
                "",
                vec![path.strip_prefix(".").unwrap_or(path).display().to_string(), format!("{digest:x}")],
            ))
        };
        let Sweep { seeds, ticks, .. } = &self.sweep;
        let version = env!("CARGO_PKG_VERSION");
        html! {
            p { (format!("Arbitree {version} ran the seeds {seeds:?}, each for at most {ticks} ticks.")) }
            p { code { "arbitree " (visible(&Vec::from_iter(self.command.iter().map(quoted)).join(" "))) } }
            div.files { (table(&["file", "SHA-256"], self.files.iter().filter_map(hash))) }
        }
    }

    pub(crate) fn to_html(&self) -> String {
        let (name, groups) = (visible(&self.project.name), self.campaign.report().groups);
        let picture = arbitree_picture::detailed_svg(&self.setup.shared_project().document);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                meta charset="utf-8";
                meta name="generator" content="Arbitree";
                title { (name) }
                style { (PreEscaped(include_str!("style.css"))) }
                h1 { (name) }
                @if let Some(text) = self.unsettled() { p.open { strong { (visible(&text)) } } }
                ul {
                    @for (is_fine, text) in self.verdicts() {
                        @let (class, glyph) = match is_fine {
                            Some(true) => ("", "✓"),
                            Some(false) => ("bad", "✕"),
                            None => ("idle", "–"),
                        };
                        li class=(class) { (glyph) " " (visible(&text)) }
                    }
                }
                h2 { "Graph" }
                // The picture has escaped its own texts.
                (PreEscaped(&picture[picture.find("<svg").unwrap_or(0)..]))
                h2 { "A run" } (self.run)
                h2 { "Rules" } (self.rules(&groups))
                h2 { "Proofs" } (self.proofs())
                h2 { "Tests" } (self.tests())
                h2 { "Fault campaign" } (self.campaign(&groups))
                @if let Some((fresh, tuning)) = &self.tuning {
                    h2 { "Tuning" } (tuned(fresh, tuning))
                }
                h2 { "To repeat this" } (self.repeating())
            }
        };
        page.into_string() + "\n"
    }
}

fn tuned(fresh: &Confirmation, tuning: &Tuning) -> Markup {
    let points = tuning.points.iter();
    let rows = points.map(|point| ("", vec![point.name(), point.in_words(), point.bad_runs.to_string()]));
    html! {
        (plots::tuning(tuning))
        p { (visible(&fresh.to_string())) }
        (table(&["", &tuning.goal.metric, "bad runs"], rows))
    }
}
