//! What of a setup leaves this program: in a recording, a report, or to an attached editor.

use std::any::Any;

use arbitree_graph::sharing::used_part;
use arbitree_graph::{Folder, Project, WorldSettings};

use crate::host_world::HostWorld;
use crate::process::name_of_program;
use crate::setup::Setup;

/// Stands for the arguments of a world's program, which may hold a password.
const LEFT_OUT: &str = "(arguments left out)";

impl Setup {
    /// The graph and its files, as far as a run uses them.
    pub fn shared_project(&self) -> Project {
        let (mut document, subtree_files) =
            used_part(&self.project(), |path| self.outside_files.contains(path));
        document.world = self.shared_world();
        let used = self.files.iter().filter(|(path, _)| !self.unused_files.contains(*path));
        let files = used.map(|(path, text)| (path.clone(), subtree_files.get(path).unwrap_or(text).clone()));
        Project::new(&self.name, document, Folder::in_memory(files))
    }

    pub(crate) fn shared_world(&self) -> Option<WorldSettings> {
        let mut world = self.document.world.clone()?;
        if (&*self.world as &dyn Any).is::<HostWorld>() {
            // The type tells which queries its scripts may call.
            let name = world.name.filter(|_| !self.queries.is_empty());
            world = WorldSettings { name, dt: world.dt, ..WorldSettings::default() };
        }
        if let Some(command) = &mut world.command {
            let arguments = (command.len() > 1).then(|| LEFT_OUT.into());
            *command = [name_of_program(command).into()].into_iter().chain(arguments).collect();
        }
        Some(world)
    }
}
