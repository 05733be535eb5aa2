//! Finding out how to read the frames of an export, which another version of the graph or of Arbitree may have made.

use std::sync::Arc;

use arbitree_agent::Compiled;
use arbitree_agent::script::ScriptLanguage;
use arbitree_exchange::stream::{Description, Firmware, Writer};
use arbitree_graph::{Environment, Project, Reader};
use arbitree_run::Setup;

use crate::repeat::Repeater;

/// How an export's frames are read.
#[derive(Clone)]
pub(crate) struct Reading {
    pub(crate) repeater: Arc<Repeater>,
    /// What to tell the user, unless it is the export of this very graph.
    pub(crate) caveat: Option<String>,
}

/// An export whose first frame has come.
pub(crate) struct Export {
    pub(crate) writer: Writer,
    /// What this Arbitree makes of the graph with the same options.
    own: Result<Option<Firmware>, String>,
    /// The programs that it may be an export of, and the index of the one that it says.
    programs: (Vec<Arc<Compiled>>, usize),
    pub(crate) description: Description,
    /// `None` while it is waiting for the description.
    pub(crate) reading: Option<Result<Reading, String>>,
}

impl Export {
    pub(crate) fn new(
        writer: Writer,
        project: &Project,
        setup: &Arc<Setup>,
        language: &dyn ScriptLanguage,
    ) -> Self {
        let mut own = Firmware::of(project, language, writer).map_err(|refusal| refusal.to_string());
        let same = own.as_mut().ok().and_then(|own| own.take_if(|own| own.writer == writer));
        let joined = writer.has_all_roles().then(|| joined_roles(project, setup, language)).flatten();
        let mut all = Vec::from_iter(setup.plans.iter().map(|plan| plan.compiled.clone()));
        let said = if joined.is_some() { all.len() } else { writer.root().min(all.len() - 1) };
        all.extend(joined);
        let reading = same.map(|firmware| Ok(reading(firmware, setup, &all[said], None)));
        Self { writer, own, programs: (all, said), description: Description::default(), reading }
    }

    /// Decides by what has come so far. `frames` are the first of this export.
    pub(crate) fn settle<'a>(&mut self, setup: &Arc<Setup>, frames: impl Iterator<Item = &'a [u8]>) {
        self.reading = Some(self.by_description(setup).unwrap_or_else(|| self.by_guess(setup, frames)));
    }

    fn by_description(&self, setup: &Arc<Setup>) -> Option<Result<Reading, String>> {
        let known = |firmware: &Firmware| firmware.nodes().filter(|(_, is_known)| *is_known).count();
        let (programs, said) = &self.programs;
        let for_root =
            |root: usize| Some((Firmware::described(self.writer, &self.description, &programs[root])?, root));
        // Roles may have been added or removed since.
        let (firmware, root) = (0..programs.len())
            .filter_map(for_root)
            .max_by_key(|(firmware, root)| (known(firmware), root == said))?;
        let gone = Vec::from_iter(firmware.nodes().filter(|(_, is_known)| !is_known).map(|(key, _)| &**key));
        let (name, listed) = (&setup.name, gone.join(", "));
        if gone.len() > known(&firmware) {
            return Some(Err(format!(
                "The stream is from another graph than {name}, with the nodes {listed:.200}. Open the graph that was exported."
            )));
        }
        let mut caveat =
            format!("{} Its steps and commands are shown, without reasons.", other_version(name));
        if !gone.is_empty() {
            caveat +=
                &format!(" The graph no longer has these nodes, whose steps are left out: {listed:.200}.");
        }
        Some(Ok(reading(firmware, setup, &programs[root], Some(caveat))))
    }

    fn by_guess<'a>(
        &mut self,
        setup: &Arc<Setup>,
        frames: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Reading, String> {
        let name = &setup.name;
        let own = self.own.as_mut().map_err(|refusal| {
            format!("The stream cannot be read, as {name} cannot be exported: {refusal}")
        })?;
        let own = own.take().filter(|own| own.writer.export_number == self.writer.export_number);
        let firmware =
            own.and_then(|own| own.guessed(self.writer, &Vec::from_iter(frames))).ok_or_else(|| {
                format!(
                    "{} Its frames do not fit this one. Open the graph that was exported.",
                    other_version(name)
                )
            })?;
        let mut caveat = format!(
            "{} It does not name its nodes, so its steps and commands are only right if the graph has the same nodes and types as then.",
            other_version(name)
        );
        if firmware.may_add_steps() {
            caveat += " A tick may also show first steps that it did not have.";
        }
        Ok(reading(firmware, setup, &self.programs.0[self.programs.1], Some(caveat)))
    }
}

pub(crate) fn other_version(graph: &str) -> String {
    format!("The stream is from another version of {graph}, of its scripts or of Arbitree.")
}

fn joined_roles(project: &Project, setup: &Setup, language: &dyn ScriptLanguage) -> Option<Arc<Compiled>> {
    let environment = Environment {
        natives: &Default::default(),
        needs_natives: false,
        language: Some(language),
        queries: setup.queries,
        interface: &setup.interface().known,
    };
    let joined = project.with_roles_joined();
    Some(arbitree_graph::build(&joined, &mut Reader::new(&joined.folder), environment).plans.pop()?.compiled)
}

fn reading(
    firmware: Firmware,
    setup: &Arc<Setup>,
    compiled: &Arc<Compiled>,
    caveat: Option<String>,
) -> Reading {
    Reading {
        repeater: Arc::new(Repeater { firmware, setup: setup.clone(), compiled: compiled.clone() }),
        caveat,
    }
}
