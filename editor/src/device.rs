//! A graph as it goes to a device, for the command line and the window alike.

use std::sync::Arc;

use arbitree_agent::types::Type;
use arbitree_device::{Device, Port};
use arbitree_exchange::Refusal;
use arbitree_graph::interface::{extended, read};
use arbitree_graph::{Problem, Project};
use arbitree_run::inference::infer;
use arbitree_run::process::Program;
use arbitree_run::{Registry, Setup};
use arbitree_scripting::Rhai;

/// The graph with the interface that its scripts are compiled against: its own, with what only its world
/// supplies. `None` if that leaves the observation or the command without a type.
pub(crate) fn with_known_interface(project: &Project, setup: Option<&Arc<Setup>>) -> Option<Project> {
    let mut project = project.clone();
    if let Some(known) = setup.map(|setup| setup.interface()).filter(|known| known.of_world.is_some()) {
        let interface = &mut Arc::make_mut(&mut project.document).interface;
        *interface = Some(extended(interface.as_ref().or(known.of_world.as_ref()), &known.known));
    }
    let declared = read(project.document.interface.as_ref()?).ok()?;
    (declared.observation != Type::Any && declared.command != Type::Any).then_some(project)
}

/// The project with a whole interface. What is not known is inferred, and a warning says so.
pub(crate) fn with_interface(
    project: &Project,
    registry: &Registry,
) -> Result<(Project, Option<Problem>), Refusal> {
    let prepared = registry.prepare(project);
    if let Some(known) = with_known_interface(project, prepared.setup.as_ref()) {
        return Ok((known, None));
    }
    let Some(inferred) = prepared
        .setup
        .as_ref()
        .filter(|_| Program::of(project).is_none())
        .and_then(|setup| infer(setup).ok())
    else {
        let errors = Vec::from_iter(prepared.problems.into_iter().filter(Problem::is_error));
        return if errors.is_empty() || project.document.interface.is_some() {
            Ok((project.clone(), None))
        } else {
            Err(Refusal(errors))
        };
    };
    let mut project = project.clone();
    Arc::make_mut(&mut project.document).interface = Some(inferred);
    let message = "the types of the observation and the command were inferred from short runs";
    let warning = Problem::warning(
        &project.name,
        message,
        "save them with `arbitree interface --write`, so that they stay the same",
    );
    Ok((project, Some(warning)))
}

pub(crate) fn attach(port: Port, project: &Project, registry: &Registry) -> Result<Device, String> {
    let (project, _) = with_interface(project, registry).map_err(|refusal| refusal.to_string())?;
    // Without its world or its native leaves, the graph still shows the device's own steps.
    let setup = registry.prepare(&project).setup.or_else(|| Setup::outline(&project).map(Arc::new));
    let setup = setup.ok_or_else(|| format!("{} has errors; `arbitree check` lists them", project.name))?;
    Device::attach(port, project, setup, Arc::new(Rhai::default())).map_err(|error| error.to_string())
}
