//! Compiling scripts with their imports. All files are read here, and none while a script runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use arbitree_agent::script::{
    self, Bytecode, Code, Outline, Script, ScriptFiles, ScriptLanguage, Snippet, TopLevel, WorldScript,
    folder_of, join_path,
};
use arbitree_agent::{Call, Deadline, Leaf, LeafError, Query, Text, guarded};
use rhai::{AST, ASTNode, CallFnOptions, Dynamic, Engine, Expr, Module, Position, Scope, Shared, Stmt};

use crate::budget::{self, LEAF_OPERATIONS};
use crate::bytecode::BytecodeScript;
use crate::error::{ScriptResult, line};
use crate::imports::Imports;
use crate::inspect::Inspector;
use crate::leaf::{Arguments, Callable, ScriptLeaf};
use crate::syntax::Program;
use crate::{analysis, engines, parse};

const LONGEST_IMPORT_CHAIN: usize = 32;

/// The Rhai language. Give it to whatever builds a graph.
#[derive(Default)]
#[non_exhaustive]
pub struct Rhai {}

impl ScriptLanguage for Rhai {
    fn show(&self, value: &arbitree_agent::Value) -> String {
        crate::convert::to_dynamic(value).to_string()
    }

    fn compile(
        &self,
        code: Code<'_>,
        folder: &str,
        queries: &'static [Query],
        files: &mut dyn ScriptFiles,
    ) -> Result<Script, LeafError> {
        let shared = engines::SHARED.get(queries);
        let mut units = Units::load(shared, code, folder, files)?;
        // Each call would copy the file's name into the VM. Only errors in imports and caught errors show it.
        if units.imported.is_empty() && !analysis::catches(&units.main.written) {
            units.main.ast.clear_source();
        }
        let functions = units.main.functions();
        let always_true =
            analysis::always_true(&units.main.written, &[Call::Applicable.name(), Call::Committed.name()]);
        let indent = if let Code::Body { call, .. } = code { function_head(call).len() as u32 } else { 0 };
        let source = Arc::new(Program { indent, ..units.program()? });
        let warnings = units.warnings().into_iter().chain(clashes(&source)).collect();
        let inspector = Some(Inspector::new(source.clone(), queries));
        let ctx = crate::api::Ctx { fields: crate::world_fields::read_by(&source, queries) };
        let script = |leaf: Arc<dyn Leaf>| Script {
            leaf,
            functions,
            always_true,
            source: Arc::new(crate::typing::Source(source.clone())),
            syntax: source,
            warnings,
        };
        let lines = units.main.lines_of_calls();
        let (file, uses_this) = (units.main.path.clone(), units.uses_this());
        let bytecode = || {
            budget::within(LEAF_OPERATIONS, Deadline::Applies, || {
                guarded(|| Ok(BytecodeScript::of(shared, &units.main.ast)))
            })
        };
        if let Some(Ok(Some(code))) = units.imported.is_empty().then(bytecode) {
            return Ok(script(Arc::new(ScriptLeaf { code, file, lines, uses_this, ctx, inspector })));
        }
        let code = if units.imported.is_empty() {
            Tree::new(shared.clone(), units.main.ast)
        } else {
            units.link(engines::for_leaves(queries))?
        };
        Ok(script(Arc::new(ScriptLeaf { code, file, lines, uses_this, ctx, inspector })))
    }

    fn top_levels(
        &self,
        code: Code<'_>,
        folder: &str,
        files: &mut dyn ScriptFiles,
    ) -> Result<Vec<TopLevel>, LeafError> {
        crate::top_level::run(&Units::load(engines::SHARED.get(&[]), code, folder, files)?)
    }

    fn compile_world(
        &self,
        path: &str,
        files: &mut dyn ScriptFiles,
    ) -> Result<Arc<dyn WorldScript>, LeafError> {
        crate::world::link(Units::load(&crate::world::engine(), Code::File(path), "", files)?)
    }

    fn outline(&self, code: Snippet<'_>) -> Option<Outline> {
        let text = match code {
            Snippet::File(text) => text.into(),
            Snippet::Body(body) => function_around(Call::Check, body),
        };
        let outline = || {
            Ok(parse::as_written(engines::SHARED.get(&[]), &text).ok().as_ref().map(crate::outline::outline))
        };
        budget::within(LEAF_OPERATIONS, Deadline::Applies, || guarded(outline)).ok()?
    }

    #[cfg(feature = "watch")]
    fn watch(&self) -> Option<Box<dyn script::Watch>> {
        Some(Box::new(crate::watch::Flag::new()))
    }

    fn precompile(
        &self,
        code: Code<'_>,
        folder: &str,
        files: &mut dyn ScriptFiles,
    ) -> Result<Vec<Bytecode>, LeafError> {
        let units = Units::load(engines::SHARED.get(&[]), code, folder, files)?;
        let uses_this = units.uses_this();
        let lower = |unit: &Unit| {
            if let Some((at, _)) = analysis::functions_as_values(&unit.written).into_iter().find(|it| it.1) {
                let message = "a bundle cannot pass a function by its name; write `|x| name(x)`";
                return Err(LeafError::new(message).at(unit.path.clone(), line(at)));
            }
            let program = rhai::grain::Compiler::new().compile(&unit.ast);
            let at = program.first_unsupported().and_then(|(_, position)| line(position));
            let code = program.write().map_err(|error| LeafError::new(error).at(unit.path.clone(), at))?;
            Ok(Bytecode {
                path: unit.path.clone(),
                code,
                imports: unit.imports.clone(),
                lines: unit.lines_of_calls(),
                uses_this,
            })
        };
        budget::within(LEAF_OPERATIONS, Deadline::Applies, || {
            guarded(|| units.imported.iter().chain([&units.main]).map(lower).collect())
        })
    }
}

fn clashes(program: &Program) -> impl Iterator<Item = (LeafError, String)> {
    let mut clashes = program.clashes();
    // The user's own file comes last, and is the one to change.
    clashes.reverse();
    let mut named = std::collections::BTreeSet::new();
    clashes.into_iter().filter(move |clash| named.insert(clash.2)).map(|(file, at, name)| {
        let files = program.files.iter().filter(|it| {
            it.code().any(|code| code.has(&|part| part.as_call().is_some_and(|call| call.1 == name)))
                || it.functions.iter().any(|function| &*function.name == name)
        });
        let files = Vec::from_iter(files.map(|it| &*it.path)).join(" and ");
        let own = program.files[program.main()].functions.iter().find(|function| &*function.name == name);
        let (file, line) = own.map_or((file, at.0), |own| (program.main(), own.body.at.0));
        let message =
            format!("`{name}` means different functions in {files}, and Rhai may call either from both");
        (
            LeafError::new(message).at(program.files[file].path.clone(), Some(line)),
            "give the function another name".into(),
        )
    })
}

pub(crate) fn function_head(call: Call) -> String {
    format!("fn {}({}) {{ ", call.name(), script::arguments(call).join(", "))
}

fn function_around(call: Call, body: &str) -> Text {
    format!("{}{body}\n}}", function_head(call)).into()
}

pub(crate) struct Tree {
    engine: Arc<Engine>,
    ast: AST,
}

impl Tree {
    pub(crate) fn new(engine: Arc<Engine>, ast: AST) -> Self {
        Self { engine, ast }
    }
}

impl Callable for Tree {
    fn call(
        &self,
        name: &str,
        this: Option<&mut Dynamic>,
        arguments: Arguments<impl Iterator<Item = Dynamic>>,
    ) -> ScriptResult<Dynamic> {
        // The top level runs first, for its constants and imports.
        let mut options = CallFnOptions::new().eval_ast(!self.ast.statements().is_empty());
        options.this_ptr = this;
        self.engine.call_fn_with_options(options, &mut Scope::new(), &self.ast, name, arguments)
    }
}

/// One file, parsed.
pub(crate) struct Unit {
    pub(crate) path: Text,
    /// As it is written, where `ast` is made ready to run.
    pub(crate) written: AST,
    pub(crate) ast: AST,
    /// The file that each of its `import`s stands for.
    pub(crate) imports: BTreeMap<String, Text>,
}

impl Unit {
    /// It has no imports yet.
    pub(crate) fn parse(engine: &Engine, path: Text, text: &str) -> Result<Self, LeafError> {
        let (written, mut ast) = parse::parse(engine, text).map_err(|error| {
            LeafError::new(parse::describe(&error)).at(path.clone(), line(error.position()))
        })?;
        ast.set_source(&*path);
        Ok(Self { path, written, ast, imports: BTreeMap::new() })
    }

    pub(crate) fn functions(&self) -> Vec<(String, usize)> {
        self.ast.iter_functions().map(|function| (function.name.to_owned(), function.params.len())).collect()
    }

    pub(crate) fn line_of(&self, name: &str) -> u32 {
        analysis::line_of(&self.written, name).unwrap_or(1) as u32
    }

    pub(crate) fn lines_of_calls(&self) -> [Option<u32>; Call::ALL.len()] {
        Call::ALL.map(|call| {
            self.ast
                .iter_functions()
                .any(|function| function.name == call.name())
                .then(|| self.line_of(call.name()))
        })
    }
}

/// A script and all that it imports, each file after those that it needs.
pub(crate) struct Units {
    pub(crate) main: Unit,
    pub(crate) imported: Vec<Unit>,
}

impl Units {
    pub(crate) fn load(
        engine: &Engine,
        code: Code<'_>,
        folder: &str,
        files: &mut dyn ScriptFiles,
    ) -> Result<Self, LeafError> {
        let (path, text, home) = match code {
            Code::File(path) => (path, files.read_script(path)?, folder_of(path)),
            Code::Body { call, body, origin } => (origin, function_around(call, body), folder),
        };
        // A script that the graph names outside its folder may import its own neighbours.
        let outside = home.starts_with("..") || home.starts_with('/') || home.get(1..2) == Some(":");
        let within = if outside { home } else { "" };
        let mut loader = Loader { engine, files, folder, within, chain: Vec::new(), imported: Vec::new() };
        let main = budget::within(LEAF_OPERATIONS, Deadline::Applies, || {
            guarded(|| loader.load(path.into(), &text, home))
        })?;
        Ok(Self { main, imported: loader.imported })
    }

    /// What will fail if it is reached, each with a fix.
    pub(crate) fn warnings(&self) -> Vec<(LeafError, String)> {
        let of_unit = |unit: &Unit| {
            let found = analysis::unreachable_variables(&unit.written).into_iter();
            Vec::from_iter(
                found
                    .map(|(at, message, fix)| (LeafError::new(message).at(unit.path.clone(), line(at)), fix)),
            )
        };
        self.imported.iter().chain([&self.main]).flat_map(of_unit).collect()
    }

    pub(crate) fn program(&self) -> Result<Program, LeafError> {
        let files =
            self.imported.iter().chain([&self.main]).map(|unit| (&unit.path, &unit.imports, &unit.written));
        budget::within(0, Deadline::Applies, || guarded(|| Ok(crate::syntax::lower(files))))
    }

    pub(crate) fn uses_this(&self) -> bool {
        self.imported.iter().chain([&self.main]).any(|unit| analysis::uses_this(&unit.written))
    }

    /// Runs the imported files' top levels, and gives `engine` the modules that come of it.
    pub(crate) fn link(self, mut engine: Engine) -> Result<Tree, LeafError> {
        self.import_into(&mut engine)?;
        Ok(Tree { engine: Arc::new(engine), ast: self.main.ast })
    }

    /// Returns the module of each imported file.
    pub(crate) fn import_into(&self, engine: &mut Engine) -> Result<Vec<Shared<Module>>, LeafError> {
        let mut resolver = Imports::default();
        for unit in self.imported.iter().chain([&self.main]) {
            resolver.targets.insert(unit.path.clone(), unit.imports.clone());
        }
        let add = |unit: &Unit| {
            resolver
                .add(engine, &unit.path, |engine| Module::eval_ast_as_new(Scope::new(), &unit.ast, engine))
        };
        self.imported.iter().map(add).collect()
    }
}

struct Loader<'a> {
    engine: &'a Engine,
    files: &'a mut dyn ScriptFiles,
    /// That of the graph file.
    folder: &'a str,
    within: &'a str,
    /// The files being loaded, each imported by the one before.
    chain: Vec<Text>,
    imported: Vec<Unit>,
}

impl Loader<'_> {
    fn load(&mut self, path: Text, text: &str, home: &str) -> Result<Unit, LeafError> {
        let mut unit = Unit::parse(self.engine, path.clone(), text)?;
        self.chain.push(path.clone());
        for (name, position) in imports_of(&unit.ast) {
            let here = |error: LeafError| {
                if error.place().is_some() { error } else { error.at(path.clone(), line(position)) }
            };
            let name = name.ok_or_else(|| here("the path of an `import` must be a plain string".into()))?;
            let target = self.import(&name, home).map_err(here)?;
            unit.imports.insert(name, target);
        }
        self.chain.pop();
        Ok(unit)
    }

    /// Looks beside the importing file, then beside the graph.
    fn import(&mut self, name: &str, home: &str) -> Result<Text, LeafError> {
        let file = if name.ends_with(".rhai") { name.to_owned() } else { format!("{name}.rhai") };
        let mut read = |folder: &str| {
            let path = join_path(folder, &file);
            self.files.read_import(&path, self.within).map(|text| (Text::from(path), text))
        };
        let found = match &*file {
            script::CURVES => Ok((file.as_str().into(), include_str!("curves.rhai").into())),
            _ => read(home).or_else(|cause| read(self.folder).map_err(|_| cause)),
        };
        let (path, text) =
            found.map_err(|cause| LeafError::new(format!("cannot import `{name}`: {cause}")))?;
        if self.chain.contains(&path) {
            return Err(LeafError::new(format!("imports form a cycle: {} → {path}", self.chain.join(" → "))));
        }
        if self.chain.len() > LONGEST_IMPORT_CHAIN {
            return Err(LeafError::new("imports are nested too deeply"));
        }
        if !self.imported.iter().any(|unit| unit.path == path) {
            let unit = self.load(path.clone(), &text, folder_of(&path))?;
            self.imported.push(unit);
        }
        Ok(path)
    }
}

/// The path of each `import`, or `None` where it is computed.
fn imports_of(ast: &AST) -> Vec<(Option<String>, Position)> {
    let mut found = Vec::new();
    analysis::visit_all(ast, |path| {
        if let Some(ASTNode::Stmt(Stmt::Import(import, position))) = path.last() {
            let name =
                if let Expr::StringConstant(name, _) = &import.0 { Some(name.to_string()) } else { None };
            found.push((name, *position));
        }
    });
    found
}
