//! `arbitree prove`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use arbitree_graph::display::{counted, printable};
use arbitree_graph::saving::{Replaces, SaveError, digest, save};
use arbitree_graph::text;
use arbitree_proof::{HOW_TO_GET_Z3, Options, Verdict, findings, generate_tests, prove};
use arbitree_run::Registry;
use arbitree_testing::{ENDING, Test, TestFile};

use super::{Answer, CommandResult, Failure, complain, load, say, write_json_line};

/// Prove that the graph always has a command and keeps its rules, or find a run in which it does not
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  arbitree prove robot.json -o counterexamples\n\nIt exits with 0 only if every claim is proved."
)]
pub(super) struct Arguments {
    /// The graph
    file: PathBuf,
    /// Write each run that breaks a claim into this folder, as CLAIM.test.json
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print a line of JSON for each claim
    #[arg(long)]
    json: bool,
    /// With --json, add lines for dead nodes and unverified commands
    #[arg(long, requires = "json")]
    findings: bool,
    /// Also claim of each leaf that it never throws
    #[arg(long)]
    leaves: bool,
    /// Also claim of a tree that every tick has a command
    #[arg(long)]
    has_command: bool,
    /// Write tests in which each option wins and each verifier rejects
    #[arg(long, value_name = "NEW.test.json")]
    write_tests: Option<PathBuf>,
    /// Replace files that are no unedited counterexample of this graph
    #[arg(long)]
    force: bool,
    /// How long to try each claim
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// Do without z3, and so go by the structure alone
    #[arg(long)]
    no_solver: bool,
    #[command(flatten)]
    xml: load::XmlFlags,
}

/// The graph as a test file at `path` names it.
fn graph_from(path: &Path, graph: &Path) -> Result<String, SaveError> {
    let relative = || {
        let folder = path.with_file_name(".");
        std::fs::create_dir_all(folder.components().collect::<PathBuf>())?;
        let graph = graph.canonicalize()?;
        Ok(pathdiff::diff_paths(&graph, folder.canonicalize()?).unwrap_or(graph))
    };
    let relative = relative().map_err(|cause| SaveError::unwritable(path, cause))?;
    Ok(relative.to_string_lossy().replace('\\', "/"))
}

/// The last test's note ends in this and a digest, by which an unedited file is known again.
const SEAL: &str = " Seal: ";

/// `claim` is that of a counterexample, and empty for generated tests. Neither passes for the other.
fn sealed(graph: &str, claim: &str, tests: Vec<Test>) -> TestFile {
    let mut file = TestFile::new(graph, tests);
    let digest = digest((file.to_text() + claim).as_bytes());
    if let Some(last) = file.tests.last_mut() {
        last.note += &format!("{SEAL}{digest:016x}");
    }
    file
}

fn only_unedited(graph: &str, claim: &str, force: bool) -> Replaces {
    let (graph, claim) = (graph.to_owned(), claim.to_owned());
    let is_unedited = move |path: &Path| {
        let file = TestFile::parse("", &text::read(path).ok()?).ok()?;
        let mut tests = file.tests.clone();
        let note = &mut tests.last_mut()?.note;
        note.truncate(note.rfind(SEAL)?);
        Some(file == sealed(&graph, &claim, tests))
    };
    let otherwise = "holds other tests, is of another graph or has been edited, and is not replaced";
    Replaces::output(otherwise, move |path| is_unedited(path) == Some(true)).or_anything(force)
}

fn write_tests(path: &Path, claim: &str, tests: Vec<Test>, arguments: &Arguments) -> Result<(), SaveError> {
    let graph = graph_from(path, &arguments.file)?;
    save(path, sealed(&graph, claim, tests).to_text(), only_unedited(&graph, claim, arguments.force))
}

fn write_counterexample(path: &Path, test: Test, arguments: &Arguments) -> Result<(), SaveError> {
    write_tests(path, &test.name.clone(), vec![test], arguments)
}

pub(super) fn execute(arguments: &Arguments, registry: &Registry, out: &mut impl Write) -> CommandResult {
    let Arguments { file, json, .. } = arguments;
    let setup = load::prepare(file, &load::project_with(file, &arguments.xml)?, registry)?;
    if let Some(path) = &arguments.write_tests {
        if !path.to_string_lossy().ends_with(ENDING) {
            return Err(format!("the name of a test file must end in {ENDING}").into());
        }
        only_unedited(&graph_from(path, file)?, "", arguments.force).check(path)?;
    }
    let usual = Options::default();
    let options = Options {
        time: Duration::from_secs(arguments.seconds.into()),
        uses_solver: usual.uses_solver && !arguments.no_solver,
        claims_no_throws: arguments.leaves,
        claims_command: arguments.has_command,
        ..usual
    };
    let (mut answer, mut claims, mut is_open) = (Answer::Fine, 0, false);
    let (sender, proofs) = crossbeam_channel::unbounded();
    std::thread::scope(|scope| {
        scope.spawn(|| prove(&setup, registry, &options, &mut move |proof| drop(sender.send(proof))));
        let printed = proofs.iter().try_for_each(|proof| {
            match json {
                true => write_json_line(out, &proof)?,
                false => {
                    proof.to_string().lines().try_for_each(|line| writeln!(out, "{}", printable(line)))?
                }
            }
            out.flush()?;
            (answer, claims) = (answer.max(Answer::fine_if(proof.verdict == Verdict::Proved)), claims + 1);
            is_open |=
                matches!(proof.verdict, Verdict::Possible | Verdict::Unknown) || !proof.assumes.is_empty();
            match (arguments.out.as_ref().map(|folder| folder.join(proof.file_name())), proof.counterexample)
            {
                (Some(path), Some(found)) => match write_counterexample(&path, found.test, arguments) {
                    Ok(()) => say(format_args!("Wrote {}.", path.display())),
                    Err(error) => answer = complain(&error.into()),
                },
                (None, Some(_)) if !json => writeln!(out, "           `-o DIR` saves this run as a test")?,
                _ => {}
            }
            Ok::<_, Failure>(())
        });
        options.cancel.store(printed.is_err(), std::sync::atomic::Ordering::Relaxed);
        printed
    })?;
    if claims == 0 {
        say("There is no claim to prove: the root is no arbitrator, and the graph has no rules.");
    }
    if !json || arguments.findings {
        for finding in findings(&setup, registry, &options) {
            if *json {
                write_json_line(out, &finding)?
            } else {
                writeln!(out, "{}", printable(&finding.to_string()))?
            }
        }
        out.flush()?;
    }
    if is_open && !options.uses_solver && !arguments.no_solver {
        say(format_args!("note: these verdicts go by the structure alone; {HOW_TO_GET_Z3}"));
    }
    if let Some(path) = &arguments.write_tests {
        let generated = generate_tests(&setup, registry, &options);
        generated
            .missing
            .iter()
            .for_each(|(name, cause)| say(format_args!("No test that {}: {cause}.", printable(name))));
        let count = generated.tests.len();
        if count == 0 {
            say(format_args!("No test was found, so {} is not written.", path.display()));
        } else {
            write_tests(path, "", generated.tests, arguments)?;
            say(format_args!("Wrote {} to {}.", counted(count, "test"), path.display()));
        }
    }
    Ok(answer)
}
