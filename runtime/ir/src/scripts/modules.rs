//! The files of a script: their imports, their top levels, and which function a call means.

use arbitree_agent::Text;
use arbitree_agent::syntax::{Expr as Syntax, File, Kind};

use super::values::Val;
use super::{Outcome, Translator};

/// A function of the script: the index of its file, and its own index in that.
pub(super) type Callee = (usize, usize);

fn imports(statement: &Syntax, wanted: &str) -> bool {
    matches!(&statement.kind, Kind::Import { alias, .. } if &**alias == wanted)
}

/// Each alias in a file, with the path that it stands for.
fn aliases(file: &File) -> Vec<(&Syntax, &Text, Option<&Text>)> {
    let mut found = Vec::new();
    for code in file.code() {
        code.walk(&mut |part| {
            if let Kind::Import { path, alias } = &part.kind {
                found.push((part, alias, file.imports.get(&**path)));
            }
            true
        });
    }
    found
}

impl Translator<'_> {
    /// Refuses a script in which a name may mean several things, or whose top level fails. That runs in each call.
    pub(super) fn check_files(&mut self) -> Outcome<()> {
        let Some(script) = self.frame.script.clone() else { return Ok(()) };
        let program = &script.program;
        if let Some(&(file, at, name)) = program.clashes().last() {
            (self.frame.file, self.frame.at) = (file, at);
            return self.refuse(
                format!("Rhai may call a `{name}` of another file here"),
                "give that function another name",
            );
        }
        let all = Vec::from_iter(program.files.iter().map(aliases));
        for (index, file) in program.files.iter().enumerate() {
            let is_reused =
                |own: &&(&Syntax, &Text, _)| all.iter().flatten().any(|it| it.1 == own.1 && it.2 != own.2);
            let returns = |statement: &&Syntax| statement.has(&|part| matches!(part.kind, Kind::Return(_)));
            let is_special =
                |function: &&arbitree_agent::syntax::Function| function.name.starts_with("arbitree_");
            let (at, reason, fix) = if let Some((import, alias, _)) = all[index].iter().find(is_reused) {
                (
                    import.at,
                    format!("`{alias}` stands for several files"),
                    "import each under a name of its own",
                )
            } else if let Some(statement) =
                file.top_level.iter().find(returns).filter(|it| !matches!(it.kind, Kind::Let { .. }))
            {
                (statement.at, "the top level of the file returns".into(), "move that into a function")
            } else if let Some(function) = file.functions.iter().find(is_special) {
                (
                    function.body.at,
                    format!("`{}` may replace a function of Arbitree's", function.name),
                    "rename it",
                )
            } else {
                continue;
            };
            (self.frame.file, self.frame.at) = (index, at);
            return self.refuse(reason, fix);
        }
        match &script.top_levels {
            Ok(all) => self.charge(all[program.main()].operations as usize),
            Err(error) => {
                self.frame.at.0 = error.place().and_then(|place| place.line).unwrap_or(1);
                return self.refuse(
                    format!("its top level fails in every call: {}", error.message()),
                    "correct that",
                );
            }
        }
        Ok(())
    }

    /// The file that an alias stands for, if its `import` has surely run.
    fn module(&self, alias: &str) -> Option<usize> {
        let program = &self.frame.script.as_ref()?.program;
        let file = &program.files[self.frame.file];
        let is_in_scope = self.frame.imports.iter().any(|own| &**own == alias)
            || file.top_level.iter().any(|statement| imports(statement, alias));
        let (.., path) = aliases(file).into_iter().find(|it| is_in_scope && &**it.1 == alias)?;
        program.files.iter().position(|file| Some(&file.path) == path)
    }

    /// `None` for a call of one of Rhai's functions, and for what is no call.
    pub(super) fn callee(&self, call: &Syntax) -> Outcome<Option<Callee>> {
        let (Some(script), Some((module, name, count))) = (&self.frame.script, call.as_call()) else {
            return Ok(None);
        };
        let file = module.map_or(Some(self.frame.file), |alias| self.module(alias));
        let functions = file.map_or(&[][..], |file| &script.program.files[file].functions);
        let mut named =
            functions.iter().enumerate().filter(|(_, it)| &*it.name == name && it.params.len() == count);
        if named.clone().any(|(_, function)| function.this_type.is_some()) {
            return self.refuse(format!("`{name}` is a method of one type"), "write it as a plain function");
        }
        match (file, named.find(|(_, function)| module.is_none() || !function.is_private)) {
            (Some(file), Some((index, _))) => Ok(Some((file, index))),
            _ if module.is_none() => Ok(None),
            _ => self.refuse(
                format!("the module has no function `{name}` with these arguments"),
                "correct the call, or its `import`",
            ),
        }
    }

    /// `global::NAME`, `module::NAME`, or a status.
    pub(super) fn constant_of(&mut self, module: &str, name: &Text) -> Outcome<Val> {
        let Some(script) = self.frame.script.clone() else { return self.fail() };
        let is_imported = script.program.files.iter().flat_map(aliases).any(|it| &**it.1 == module);
        let top_levels = script.top_levels.as_deref().unwrap_or_default();
        let found = match module {
            _ if is_imported => {
                self.module(module).and_then(|file| top_levels.get(file)?.exports.get(name).cloned())
            }
            "global" => top_levels.get(self.frame.file).and_then(|own| own.constants.get(name).cloned()),
            "Status" if ["Success", "Failure", "Running", "Skipped"].contains(&&**name) => {
                Some(name.to_lowercase().into())
            }
            _ => None,
        };
        let Some(value) = found else {
            return self.refuse(
                format!("`{name}` is not defined here, or is no plain data"),
                if module == "global" {
                    "correct the name"
                } else {
                    "correct the name, or write `export const` in the module"
                },
            );
        };
        let value = self.constant(&value)?;
        Ok(Val { ty: value.ty.constant_if(true), ..value })
    }
}
