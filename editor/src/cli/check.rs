//! `arbitree check`

use std::io::Write;
use std::path::{Path, PathBuf};

use arbitree_formats::xml::{self, Depth};
use arbitree_graph::display::counted;
use arbitree_graph::{OpenError, Problem, Project};
use arbitree_run::Registry;
use serde_json::json;

use super::{Answer, CommandResult, Failure, complain, load, say, write_json_line};

/// Report every problem in graphs and their scripts
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbitree check robot.json")]
pub(super) struct Arguments {
    /// The graphs, XML files, Groot projects or folders of trees to check
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print one line of JSON for each file
    #[arg(long)]
    json: bool,
    /// Exit with 1 on a warning too
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    xml: load::XmlFlags,
}

pub(super) fn execute(arguments: &Arguments, registry: &Registry, out: &mut impl Write) -> CommandResult {
    let mut answer = Answer::Fine;
    for path in &arguments.files {
        let problems = match problems_of(path, &arguments.xml, registry) {
            Ok(problems) => load::from_working_folder(problems, path),
            Err(failure) => {
                answer = complain(&failure);
                continue;
            }
        };
        let errors = problems.iter().filter(|problem| problem.is_error()).count();
        let is_ok = if arguments.deny_warnings { problems.is_empty() } else { errors == 0 };
        answer = answer.max(Answer::fine_if(is_ok));
        if arguments.json {
            write_json_line(
                out,
                &json!({ "file": path.display().to_string(), "ok": is_ok, "problems": problems }),
            )?;
        } else if problems.is_empty() {
            say(format_args!("{}: no problems", path.display()));
        } else {
            problems.iter().for_each(say);
            say(format_args!(
                "{}: {}, {}",
                path.display(),
                counted(errors, "error"),
                counted(problems.len() - errors, "warning")
            ));
        }
    }
    Ok(answer)
}

fn problems_of(path: &Path, flags: &load::XmlFlags, registry: &Registry) -> Result<Vec<Problem>, Failure> {
    if load::is_xml(path) {
        let with_those_of_any_graph = |(project, mut problems): (Project, Vec<Problem>)| {
            problems.extend(registry.prepare(&project).problems);
            xml::locate(&project, &mut problems);
            problems
                .sort_by_key(|problem| (problem.file != project.name, problem.file.clone(), problem.line));
            problems
        };
        return Ok(load::open_xml(path, flags)?.map_or_else(|errors| errors, with_those_of_any_graph));
    }
    match Project::open(path) {
        Ok(project) => {
            let prepared = registry.prepare(&project);
            prepared.setup.into_iter().for_each(|setup| load::note_stand_ins(path, &setup));
            let mut problems = [prepared.problems, xml::problems(&project, Depth::Run)].concat();
            project.add_lines(&mut problems);
            Ok(problems)
        }
        Err(OpenError::Broken { mut problems, rest }) => {
            problems.extend(rest.into_iter().flat_map(|rest| registry.prepare(&rest).problems));
            Ok(problems)
        }
        Err(error) => Err(Failure::of(error)),
    }
}
