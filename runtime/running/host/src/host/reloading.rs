//! Taking other files, or an editor's edit, into a running host: whole, or not at all.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use arbitree_agent::builtins::FUNCTIONS_OF_MAPS;
use arbitree_agent::script::Watch;
use arbitree_graph::{Problem, Project};
use arbitree_run::{Fault, Prepared, Registry, Setup, errors_among};

use super::{Host, HostOptions};
use crate::payload::Graph;

/// Files must have been still for this long, so that a checkout of several is read when it is complete.
const QUIET_TIME: Duration = Duration::from_millis(150);

pub(super) struct Files {
    path: PathBuf,
    registry: Registry,
    queries: BTreeSet<String>,
    pub(super) watch: Option<Box<dyn Watch>>,
    /// Those that the graph names, from its folder.
    named: BTreeSet<String>,
    changed: Option<Instant>,
    /// The warnings of the files that were last taken.
    warnings: Vec<Problem>,
}

impl Files {
    pub(super) fn open(
        path: &Path,
        project: &Project,
        registry: Registry,
        options: &HostOptions,
    ) -> Result<(Self, Arc<Setup>), String> {
        let prepared = registry.prepare(project);
        let files = Self {
            // The program may change its working folder later.
            path: std::path::absolute(path).map_err(|error| error.to_string())?,
            queries: options.queries.0.keys().cloned().collect(),
            watch: options.reloads.unwrap_or(options.serve.is_some()).then(|| registry.watch()).flatten(),
            named: prepared.paths.clone(),
            changed: None,
            warnings: prepared.problems.clone(),
            registry,
        };
        files.runnable(&prepared).map(|setup| (files, setup))
    }

    fn runnable(&self, prepared: &Prepared) -> Result<Arc<Setup>, String> {
        let setup = prepared.setup.clone().ok_or_else(|| errors_among(&prepared.problems).join("\n"))?;
        let listed = self.registry.listed_queries(&setup.document);
        let mut declared = setup.queries.iter().filter(|query| !listed.contains(query));
        match declared
            .find(|query| !self.queries.contains(query.name) || FUNCTIONS_OF_MAPS.contains(&query.name))
        {
            Some(query) if self.queries.contains(query.name) => Err(format!(
                "{}: scripts cannot call the query `{}`, as Rhai has that function for every map; rename it",
                setup.name, query.name
            )),
            Some(query) => Err(format!(
                "{}: the interface declares the query `{}`, and the host was given no function for it",
                setup.name, query.name
            )),
            None => Ok(setup),
        }
    }

    /// Lines do not count, as an edit further up moves them.
    fn new_warnings(&self, problems: &[Problem]) -> Vec<String> {
        let mut known = Vec::from_iter(self.warnings.iter().map(|it| (&it.file, &it.message)));
        let is_new = |problem: &&Problem| {
            let found = known.iter().position(|it| *it == (&problem.file, &problem.message));
            found.map(|index| known.swap_remove(index)).is_none()
        };
        problems.iter().filter(is_new).map(Problem::to_string).collect()
    }

    fn are_due(&mut self) -> bool {
        if self.watch.as_ref().is_some_and(|watch| watch.has_changed()) {
            self.changed = Some(Instant::now());
        }
        self.changed.take_if(|changed| changed.elapsed() >= QUIET_TIME).is_some()
    }
}

impl Host {
    /// Reads the files again. If one has an error or a new warning, all stay as they were, and [`trouble`](Self::trouble) tells.
    pub fn reload(&mut self) {
        self.let_go_after_fork();
        // Watching before and after the reading misses no change between the two.
        self.watch_files();
        let taken = Project::open(&self.files.path).map_err(|error| error.to_string()).and_then(|project| {
            let prepared = self.files.registry.prepare_after(&project, self.cast.run.setup());
            self.files.named.extend(prepared.paths.iter().cloned());
            self.take(&prepared)?;
            (self.files.named, self.files.warnings) = (prepared.paths, prepared.problems);
            Ok(())
        });
        self.set_trouble_with_files(taken.err().map(|cause| format!("the files were not reloaded: {cause}")));
        self.watch_files();
    }

    /// Takes what has changed since the last tick.
    pub(super) fn take_changes(&mut self, edit: Option<Graph>, faults: &[Fault]) {
        if self.files.are_due() {
            self.reload();
        }
        if let Some(edit) = edit {
            let project = edit.project().map_err(|error| error.to_string());
            let taken = project.and_then(|project| {
                self.take(&self.files.registry.prepare_after(&project, self.cast.run.setup()))
            });
            self.set_trouble_with_files(taken.err().map(|cause| format!("the edit was not taken: {cause}")));
        }
        if **self.cast.run.faults() != *faults {
            self.cast.reload(self.cast.run.setup().clone(), faults);
        }
    }

    fn take(&mut self, prepared: &Prepared) -> Result<(), String> {
        let (setup, running) = (self.files.runnable(prepared)?, self.cast.run.setup());
        let warnings = self.files.new_warnings(&prepared.problems);
        if !warnings.is_empty() {
            return Err(warnings.join("\n"));
        }
        if setup.document == running.document && setup.files == running.files {
            return Ok(());
        }
        let user_of_time = setup.user_of_time();
        if let Some(user) = user_of_time.as_ref().filter(|_| self.lacks_dt) {
            return Err(format!("{user} needs to know the time, and the host's ticks have no `dt`"));
        }
        self.cast.run.has_room_for(&setup).map_err(|error| error.to_string())?;
        self.user_of_time = user_of_time;
        setup.prepare_fast_path(None);
        self.cast.reload(setup, &self.cast.run.faults().clone());
        Ok(())
    }

    pub(super) fn watch_files(&mut self) {
        let Files { path, named, watch, .. } = &mut self.files;
        let files = named.iter().map(|name| path.with_file_name(name)).chain([path.clone()]);
        let files = Vec::from_iter(files.map(|file| file.display().to_string()));
        if let Some(Err(cause)) = watch.as_mut().map(|watch| watch.follow(&files)) {
            self.set_trouble_with_files(Some(cause.to_string()));
        }
    }
}
