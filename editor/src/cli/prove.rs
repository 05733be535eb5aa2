//! `arbitree prove`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use arbitree_graph::internal::display::{counted, printable};
use arbitree_graph::internal::{text, write_atomically};
use arbitree_proof::{HOW_TO_GET_Z3, Options, Verdict, findings, generate_tests, prove};
use arbitree_sim::Registry;
use arbitree_testing::{ENDING, Test, TestFile};

use super::{Answer, CommandResult, Failure, load, say, write_json_line};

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
    /// Write tests in which each option wins and each verifier rejects
    #[arg(long, value_name = "NEW.test.json")]
    write_tests: Option<PathBuf>,
    /// How long to try each claim
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// Do without z3, and so go by the structure alone
    #[arg(long)]
    no_solver: bool,
    #[command(flatten)]
    xml: load::XmlFlags,
}

fn write_tests(path: &Path, graph: &Path, tests: Vec<Test>) -> Result<(), Failure> {
    let write = || {
        let folder = path.with_file_name(".");
        std::fs::create_dir_all(folder.components().collect::<PathBuf>())?;
        let graph = graph.canonicalize()?;
        let from_folder = pathdiff::diff_paths(&graph, folder.canonicalize()?).unwrap_or(graph);
        write_atomically(
            path,
            TestFile::new(&from_folder.to_string_lossy().replace('\\', "/"), tests).to_text().as_bytes(),
        )
    };
    write().map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}

/// Whether the file is not there, or holds only an earlier counterexample of this claim.
fn may_replace(path: &Path, claim: &str) -> bool {
    let tests = text::read(path).ok().and_then(|old| TestFile::parse("", &old).ok()).map(|file| file.tests);
    !path.exists() || matches!(tests.as_deref(), Some([only]) if only.name == claim)
}

pub(super) fn execute(arguments: &Arguments, registry: &Registry, out: &mut impl Write) -> CommandResult {
    let Arguments { file, json, .. } = arguments;
    match &arguments.write_tests {
        Some(path) if path.exists() => {
            return Err(format!("{} is there already; choose another name", path.display()).into());
        }
        Some(path) if !path.to_string_lossy().ends_with(ENDING) => {
            return Err(format!("the name of a test file must end in {ENDING}").into());
        }
        _ => {}
    }
    let setup = load::prepare(file, &load::project_with(file, &arguments.xml)?, registry)?;
    let usual = Options::default();
    let options = Options {
        time: Duration::from_secs(arguments.seconds.into()),
        uses_solver: usual.uses_solver && !arguments.no_solver,
        claims_no_throws: arguments.leaves,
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
                (Some(path), Some(_)) if !may_replace(&path, &proof.claim) => {
                    say(format_args!(
                        "error: {} holds other tests, and is not replaced; choose another folder",
                        path.display()
                    ));
                    answer = Answer::Incomplete;
                }
                (Some(path), Some(found)) => write_tests(&path, file, vec![found.test])
                    .map(|()| say(format_args!("Wrote {}.", path.display())))?,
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
        if count > 0 {
            write_tests(path, file, generated.tests)?;
        }
        say(format_args!("Wrote {} to {}.", counted(count, "test"), path.display()));
    }
    Ok(answer)
}
