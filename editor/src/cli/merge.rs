//! `arbitree merge`

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use arbitree_graph::text;
use arbitree_sweep::{Label, Line};

use super::sweep::{Format, print};
use super::{Answer, CommandResult, say};

/// Join the `--json` output of shards, or of an interrupted sweep, into one report
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree merge shard-*.jsonl")]
pub(super) struct Arguments {
    /// What `sweep --json` printed
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    format: Format,
}

/// How the last line of `sweep --json` starts.
const REPORT: &str = "{\"report\"";

#[derive(serde::Deserialize)]
struct LastLine {
    shard: Option<(u64, u64)>,
    /// Older files lack it.
    seeds: Option<(u64, u64)>,
}

/// A shard that has run to its end.
struct Shard<'a> {
    path: &'a Path,
    number: u64,
    of: u64,
    /// The least and the greatest value that each end of its `--seeds` can have had.
    start: [u64; 2],
    end: [u64; 2],
    /// Empty if it had no seed to run.
    labels: BTreeSet<String>,
}

impl<'a> Shard<'a> {
    /// `runs` are the lines before `last`.
    fn of(path: &'a Path, last: &LastLine, runs: &[(String, u64)]) -> Option<Self> {
        let (number, of) = last.shard.filter(|&(number, of)| (1..=of).contains(&number))?;
        let seeds = || runs.iter().map(|run| run.1);
        let (start, end) = match (last.seeds, seeds().min().zip(seeds().max())) {
            (Some((start, end)), _) => ([start; 2], [end; 2]),
            (None, Some((first, last))) => {
                ([first.saturating_sub(number - 1); 2], [last.saturating_add(1), last.saturating_add(of)])
            }
            (None, None) => ([0, u64::MAX], [0, u64::MAX]),
        };
        Some(Self { path, number, of, start, end, labels: runs.iter().map(|run| run.0.clone()).collect() })
    }

    fn has_seeds_of(&self, other: &Self) -> bool {
        let overlap = |one: [u64; 2], other: [u64; 2]| one[0] <= other[1] && other[0] <= one[1];
        overlap(self.start, other.start) && overlap(self.end, other.end)
    }

    fn has_variants_of(&self, other: &Self) -> bool {
        self.labels.is_empty() || other.labels.is_empty() || self.labels == other.labels
    }
}

#[derive(Default)]
struct Merged<'a> {
    lines: Vec<Line>,
    seen: HashSet<(String, u64)>,
    /// For each label, the hash of its inputs, and the first file with that.
    inputs: HashMap<String, (String, &'a Path)>,
    /// For each path of a graph, the one that the report gives it.
    spellings: BTreeMap<String, String>,
    shards: Vec<Shard<'a>>,
    unfinished: Vec<String>,
}

impl<'a> Merged<'a> {
    fn read(&mut self, path: &'a Path) -> Result<(), String> {
        let file = path.display();
        // A shard may well be larger than a graph may be.
        let bytes = std::fs::read(path).map_err(|error| format!("{file}: {error}"))?;
        let text = text::decode(&bytes).map_err(|error| format!("{file}: {error}"))?;
        // After a power cut, zeros stand where data had not reached the disk.
        let lines = (1..).zip(text.trim_end_matches('\0').split_inclusive('\n'));
        let (mut runs, mut is_finished) = (Vec::new(), false);
        for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
            is_finished = false;
            if line.starts_with(REPORT) {
                let last = serde_json::from_str::<LastLine>(line).ok();
                self.shards.extend(last.as_ref().and_then(|last| Shard::of(path, last, &runs)));
                (runs, is_finished) = (Vec::new(), last.is_some());
                continue;
            }
            match serde_json::from_str::<Line>(line) {
                Ok(line) => {
                    runs.push(self.add(line, path).map_err(|cause| format!("{file}:{number}: {cause}"))?)
                }
                Err(error) if error.is_eof() && !line.ends_with('\n') => {
                    say(format_args!("warning: {file}:{number}: this line is cut short, and left out"))
                }
                Err(error) => {
                    return Err(format!("{file}:{number}: this is no line of `sweep --json`: {error}"));
                }
            }
        }
        if !is_finished {
            self.unfinished.push(file.to_string());
        }
        Ok(())
    }

    /// Machines may keep a graph in different folders. It is the same if its name and inputs are, and its seeds are new.
    fn earlier_spelling(&self, line: &Line, path: &Path) -> Option<String> {
        let name = |graph: &str| graph.rsplit(['/', '\\']).next().map(String::from);
        let is_same = |graph: &&String| {
            let label = Label { graph: graph.to_string(), ..line.label.clone() }.to_string();
            self.inputs
                .get(&label)
                .is_some_and(|(inputs, first)| Some(inputs) == line.inputs.as_ref() && *first != path)
                && !self.seen.contains(&(label, line.seed))
        };
        self.spellings.values().filter(|graph| name(graph) == name(&line.label.graph)).find(is_same).cloned()
    }

    /// Returns the run's label and seed.
    fn add(&mut self, mut line: Line, path: &'a Path) -> Result<(String, u64), String> {
        if !self.spellings.contains_key(&line.label.graph) {
            let spelling = self.earlier_spelling(&line, path).unwrap_or_else(|| line.label.graph.clone());
            self.spellings.insert(line.label.graph.clone(), spelling);
        }
        line.label.graph = self.spellings[&line.label.graph].clone();
        let run = (line.label.to_string(), line.seed);
        if let Some(inputs) = &line.inputs
            && let (first, first_path) = self.inputs.entry(run.0.clone()).or_insert((inputs.clone(), path))
            && first != inputs
        {
            return Err(format!(
                "`{}` was run with another graph, script or --ticks than in {}; sweep it again, or merge these files apart",
                run.0,
                first_path.display()
            ));
        }
        if self.seen.insert(run.clone()) {
            self.lines.push(line);
        }
        Ok(run)
    }

    /// Why the report is of a part only. It is an error if a shard of other seeds stands in for a missing one.
    fn gap(&self) -> Result<Option<String>, String> {
        let mut by_number = BTreeMap::<(u64, u64), Vec<&Shard<'_>>>::new();
        self.shards
            .iter()
            .for_each(|shard| by_number.entry((shard.of, shard.number)).or_default().push(shard));
        for shard in &self.shards {
            for number in 1..=shard.of {
                let others = by_number.get(&(shard.of, number)).map_or(&[][..], Vec::as_slice);
                if others.iter().any(|other| other.has_seeds_of(shard) && other.has_variants_of(shard)) {
                    continue;
                }
                let Some(other) = others.first() else {
                    let of = shard.of;
                    return Ok(Some(format!(
                        "shard {number}/{of} is missing or unfinished, so the report is of a part only"
                    )));
                };
                return Err(format!(
                    "{} and {} are shards of different sweeps, with other {}, so some runs were never made; give every shard the same flags",
                    shard.path.display(),
                    other.path.display(),
                    if other.has_seeds_of(shard) {
                        "graphs, paths of scenarios, parameters or faults"
                    } else {
                        "--seeds"
                    }
                ));
            }
        }
        if self.lines.is_empty() {
            return Ok(Some("the files hold no finished run".into()));
        }
        // With all shards there, an unfinished file is an attempt that was repeated.
        Ok((self.shards.is_empty() && !self.unfinished.is_empty()).then(|| {
            format!(
                "the sweep did not finish in {}, so the report is of a part only",
                self.unfinished.join(", ")
            )
        }))
    }
}

pub(super) fn execute(arguments: &Arguments, out: &mut impl Write) -> CommandResult {
    let mut merged = Merged::default();
    arguments.files.iter().try_for_each(|path| merged.read(path))?;
    let gap = merged.gap()?;
    merged.lines.sort_by_key(|line| line.seed);
    let report = print(
        &arguments.format,
        None,
        gap.is_none(),
        out,
        |take| merged.lines.into_iter().try_for_each(take),
        |_| Ok(None),
    );
    gap.iter().for_each(|gap| say(format_args!("warning: {gap}")));
    Ok(Answer::fine_if(report?.ok))
}
