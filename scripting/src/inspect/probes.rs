//! Making the copy of a script that has probes.

use arbitree_agent::builtins::{Builtin, ContextMethod, Gives};
use arbitree_agent::cases::Case;
use std::sync::Arc;

use arbitree_agent::{Deadline, Query, Text, guarded};
use rhai::Engine;

use super::recorder::{self, Probe};
use crate::budget::{self, LEAF_OPERATIONS};
use crate::compile::{Tree, Unit, Units};
use crate::engines::{self, Engines};
use crate::syntax::print::{self, Style};
use crate::syntax::{Expr, File, Kind, Program};

const LONGEST_LABEL: usize = 28;

pub(super) struct Probed {
    pub(super) code: Tree,
    /// By the id of their expression.
    pub(super) probes: Arc<[Probe]>,
}

fn engine_with_probes(queries: &[Query]) -> Engine {
    let mut engine = engines::for_leaves(queries);
    // The script was within the limit on depth, and probes at most triple that.
    engine.set_max_expr_depths(0, 0);
    recorder::register(&mut engine);
    engine
}

impl Probed {
    pub(super) fn of(program: &Program, queries: &'static [Query]) -> Option<Self> {
        static ENGINES: Engines = Engines::new(engine_with_probes);
        let (engine, mut probes) = (ENGINES.get(queries), vec![Probe::default(); program.size]);
        let unit = |file: &File| {
            let mut unit = Unit::parse(engine, file.path.clone(), &with_probes(file, &mut probes))?;
            unit.imports = file.imports.clone();
            Ok(unit)
        };
        let parse = || guarded(|| program.files.iter().map(unit).collect::<Result<Vec<Unit>, _>>());
        let mut imported = budget::within(LEAF_OPERATIONS, Deadline::WasMet, parse).ok()?;
        let units = Units { main: imported.pop()?, imported };
        let code = if units.imported.is_empty() {
            Tree::new(engine.clone(), units.main.ast)
        } else {
            units.link(engine_with_probes(queries)).ok()?
        };
        Some(Self { code, probes: probes.into() })
    }
}

fn with_probes(file: &File, probes: &mut [Probe]) -> String {
    let mut text = String::from_iter(file.top_level.iter().map(|statement| print::plain(statement) + ";\n"));
    for function in &file.functions {
        let body = print::styled(&function.body, &mut Probing { file: &file.path, probes });
        let this_type = function.this_type.as_ref().map(|name| format!("{name:?}.")).unwrap_or_default();
        let private = if function.is_private { "private " } else { "" };
        text += &format!("{private}fn {this_type}{}({}) {body}\n", function.name, function.params.join(", "));
        mark_results(&function.body, probes);
    }
    text
}

/// Conditions and results get their value shown beside the line, without a label.
fn mark_results(body: &Expr, probes: &mut [Probe]) {
    let mut mark = |expr: &Expr| {
        probes[expr.id].label.get_or_insert_default();
    };
    body.walk(&mut |expr| {
        match &expr.kind {
            Kind::If { condition: shown, .. }
            | Kind::While { condition: Some(shown), .. }
            | Kind::Do { condition: shown, .. }
            | Kind::Return(Some(shown)) => mark(shown),
            Kind::Block(statements) => statements.last().into_iter().for_each(&mut mark),
            _ => {}
        }
        true
    });
}

/// Whether an expression reads or calls something, so that its value cannot be told from its text.
pub(super) fn is_read(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Variable { module, name } => &**name != "ctx" && module.as_deref() != Some("Status"),
        Kind::Field { .. } | Kind::Index { .. } | Kind::Method { .. } | Kind::Call { .. } => true,
        _ => false,
    }
}

fn gives_nothing(function: &str) -> bool {
    let gives = ContextMethod::named(function).map(ContextMethod::gives);
    gives.or_else(|| Some(Builtin::named(function)?.gives)) == Some(Gives::Always(Case::Unit))
}

/// `hp` for `ctx.world.hp`, and `nearest(…)` for a call.
pub(super) fn short_name(expr: &Expr) -> String {
    let text = match &expr.kind {
        Kind::Method { name, arguments, .. }
            if &*name.text == "get"
                && let [key] = &arguments[..]
                && let Some(key) = key.as_text() =>
        {
            key.to_string()
        }
        Kind::Method { of, name, arguments, .. } if arguments.is_empty() && of.root().is_some() => {
            format!("{}.{}()", print::plain(of), name.text)
        }
        Kind::Method { name, .. } | Kind::Call { name, .. } => format!("{}(…)", name.text),
        _ => print::plain(expr),
    };
    let text =
        ["ctx.world.", "ctx.params.", "ctx."].into_iter().fold(text, |text, start| text.replace(start, ""));
    recorder::cut(text, LONGEST_LABEL)
}

struct Probing<'a> {
    file: &'a Text,
    probes: &'a mut [Probe],
}

impl Probing<'_> {
    fn add(&mut self, expr: &Expr, label: Option<String>) {
        let line = if let Kind::Field { name, .. } | Kind::Method { name, .. } = &expr.kind {
            name.at.0
        } else {
            expr.at.0
        };
        self.probes[expr.id] =
            Probe { file: self.file.clone(), first_line: expr.at.0, line, label: label.map(Into::into) };
    }
}

impl Style for Probing<'_> {
    fn value(&mut self, expr: &Expr, text: String) -> String {
        let is_computed = matches!(
            expr.kind,
            Kind::Unary(..)
                | Kind::Binary(..)
                | Kind::And(_)
                | Kind::Or(_)
                | Kind::Coalesce(_)
                | Kind::Interpolation(_)
                | Kind::Map(_)
        );
        if !is_computed && !is_read(expr) {
            return text;
        }
        let is_effect = matches!(&expr.kind, Kind::Method { name, .. } | Kind::Call { name, .. }
            if gives_nothing(&name.text));
        self.add(expr, (is_read(expr) && !is_effect).then(|| short_name(expr)));
        if is_effect { text } else { format!("{}({}, {text})", recorder::VALUE, expr.id) }
    }

    fn statement(&mut self, statement: &Expr, text: String) -> String {
        let written = match &statement.kind {
            Kind::Let { name, .. } => Some((name.to_string(), name.to_string())),
            // An index could have effects, so it is not read a second time.
            Kind::Assign { target, .. } => {
                Some((print::plain(target), short_name(target))).filter(|(text, _)| !text.contains('['))
            }
            _ => None,
        };
        let (id, step) = (statement.id, recorder::STEP);
        if self.probes[id].file.is_empty() {
            self.add(statement, written.as_ref().map(|(_, label)| label.clone()));
        }
        match written {
            Some((index, _)) => format!("{step} {id}; {text}; {}({id}, {index}); ()", recorder::VALUE),
            None => format!("{step} {id}; {text}"),
        }
    }
}
