//! A graph in the intermediate form, with all that both languages and the stream's reader need of it.

use std::collections::HashSet;
use std::fmt::Write;

use arbitree_agent::script::ScriptLanguage;
use arbitree_graph::display::identifier;
use arbitree_graph::refusal::{Refusal, refuse_if_any};
use arbitree_graph::{Problem, Project};

use crate::options::{Options, roles_and_team};
use crate::print::items;
use crate::stream::{Streamed, export_number, layout_of};
use arbitree_ir::interface::Interface;
use arbitree_ir::rules::Rules;
use arbitree_ir::{Block, Expr, Helper, Literal, Module, Op, Stmt, Type, ZERO_CHOICE};

pub(crate) struct Lowered {
    pub(crate) interface: Interface,
    pub(crate) rules: Rules,
    /// Tells a stream's reader the options of the export.
    pub(crate) export_number: u64,
    /// Differs between exports that decide differently, or that stream their data differently.
    pub(crate) fingerprint: u32,
    pub(crate) dt: f64,
    /// How many commands a tick has room for.
    pub(crate) capacity: usize,
    pub(crate) text_bytes: usize,
    pub(crate) roles_and_team: String,
    refusals: Vec<Problem>,
    notes: Vec<Problem>,
}

/// The leaves whose scripts cannot be compiled for a device, each with the reason.
pub fn uncompiled_leaves(project: &Project, language: &dyn ScriptLanguage) -> Result<Vec<Problem>, Refusal> {
    let roles = project.document.roles.keys().cloned().map(Some);
    let mut refusals = Vec::new();
    for role in [None].into_iter().chain(roles) {
        let (_, scripts) =
            Interface::of(project, language, &Options { scripts: true, role, ..Options::default() }.of_ir())?;
        for refusal in scripts.into_iter().flat_map(|scripts| scripts.refusals) {
            if !refusals.contains(&refusal) {
                refusals.push(refusal);
            }
        }
    }
    Ok(refusals)
}

impl Lowered {
    pub(crate) fn of(
        project: &Project,
        language: &dyn ScriptLanguage,
        options: &Options,
    ) -> Result<Self, Refusal> {
        if options.all_roles && (options.role.is_some() || options.recorded.is_some()) {
            let message =
                "an export of all roles has no one role, and cannot be checked against one agent's run";
            return Err(Problem::error(&project.name, message, "export that role alone").into());
        }
        let roles_and_team = roles_and_team(project, options, true);
        let project = &if options.all_roles { project.with_roles_joined() } else { project.clone() };
        let (interface, mut scripts) = Interface::of(project, language, &options.of_ir())?;
        let (mut refusals, mut notes) = scripts
            .as_mut()
            .map(|scripts| (std::mem::take(&mut scripts.refusals), std::mem::take(&mut scripts.notes)))
            .unwrap_or_default();
        project.add_lines(&mut refusals);
        let mut rules = Rules::of(&interface, scripts);
        refuse_if_any(project, rich_keys_read_as_plain(project, &interface, &rules.module))?;
        keep_used_definitions(&interface, &mut rules.module);
        let capacity = room_for_commands(project, &interface, &rules, options.commands, &mut notes)?;
        let role = options.role.as_ref().and_then(|role| project.document.roles.get_index_of(role));
        Ok(Self {
            export_number: export_number(options, role),
            fingerprint: fingerprint(&interface, &rules.module),
            dt: project.document.dt(),
            capacity,
            text_bytes: options.text_bytes,
            roles_and_team,
            interface,
            rules,
            refusals,
            notes,
        })
    }

    /// The function for each event, by its id. There are none unless a node takes events.
    pub(crate) fn senders(&self) -> Vec<String> {
        let takes_events = self
            .rules
            .module
            .fields
            .values()
            .any(|field| field.variable == arbitree_core::StateVariable::Sent);
        if takes_events { self.interface.senders() } else { Vec::new() }
    }

    /// What the stream's templates are filled with, in either language.
    pub(crate) fn stream_parts(&self) -> [(&'static str, String); 6] {
        let streamed = layout_of(&self.interface, &self.rules.module).map(|layout| Streamed::of(&layout));
        let Streamed { bytes, pieces, period } = streamed.unwrap_or_default();
        [
            ("export_number", self.export_number.to_string()),
            ("fingerprint", self.fingerprint.to_string()),
            ("description_bytes", bytes.len().to_string()),
            ("description", items(bytes, 0)),
            ("pieces", pieces.to_string()),
            ("period", period.to_string()),
        ]
    }

    pub(crate) fn warnings(&self) -> Vec<Problem> {
        [&self.refusals[..], &self.notes].concat()
    }
}

/// `given` is the user's choice. A note says if the graph may need more.
fn room_for_commands(
    project: &Project,
    interface: &Interface,
    rules: &Rules,
    given: Option<usize>,
    notes: &mut Vec<Problem>,
) -> Result<usize, Refusal> {
    /// Hand-written leaves may send more than their scripts do.
    const LEAST_WITH_OWN_LEAVES: usize = 8;
    const FIX: &str =
        "say how many a tick has room for, rival proposals included: `arbitree export --commands N`";
    let unbounded = match (given, rules.commands) {
        (Some(given), Ok(needed)) if given < needed => {
            let message = format!(
                "a tick may hold {needed} commands, and each past {given} is its leaf's error on the device"
            );
            notes.push(Problem::warning(&project.name, message, "leave out `--commands`"));
            return Ok(given.max(1));
        }
        (Some(given), _) => return Ok(given.max(1)),
        (None, Ok(needed @ ..=0xffff)) => {
            return Ok(needed.max(if interface.own_leaves().next().is_some() {
                LEAST_WITH_OWN_LEAVES
            } else {
                1
            }));
        }
        (None, needed) => needed.err().unwrap_or(0),
    };
    let mut problems = vec![interface.problem(
        unbounded,
        "its commands in one tick have no bound that a device has room for",
        FIX,
    )];
    project.add_lines(&mut problems);
    Err(Refusal(problems))
}

fn rich_keys_read_as_plain(project: &Project, interface: &Interface, module: &Module) -> Vec<Problem> {
    if interface.keys.values().all(|key| key.holds.form().is_none()) {
        return Vec::new();
    }
    let mut read = HashSet::new();
    module.visit(&mut |expr| {
        read.extend(if let Expr::Helper(Helper::Get, key) = expr { key.first().cloned() } else { None })
    });
    let keys = interface
        .keys
        .values()
        .filter(|key| key.holds.form().is_some() && read.contains(&key.constant().into()));
    let problem = |name: &str| {
        let message = format!(
            "the key `{name}` may hold an array or a map, and a node reads it as a number or a string"
        );
        Problem::error(&project.name, message, "use a key for each of the two")
    };
    keys.map(|key| problem(&key.name)).collect()
}

/// Drops the queries and types that nothing uses, and names the choices.
fn keep_used_definitions(interface: &Interface, module: &mut Module) {
    if module.scripts.is_none() {
        return;
    }
    let (ops, mut types, mut choices) = (module.ops(), indexmap::IndexSet::new(), Vec::new());
    let mut note = |expr: &Expr| {
        types.insert(expr.holds());
        choices.extend(if let Expr::Literal(Literal::Choice(text)) = expr {
            Some(text.clone())
        } else {
            None
        });
    };
    module.visit(&mut note);
    module.constants().into_iter().for_each(|(_, constant)| constant.visit(&mut note));
    module.scripts.iter().flat_map(|scripts| &scripts.params).for_each(|params| params.visit(&mut note));
    interface.keys.values().for_each(|key| key.first.visit(&mut note));
    types.extend(module.fields.values().map(|field| field.holds.clone()));
    let Some(scripts) = &mut module.scripts else { return };
    for (index, query) in scripts.queries.iter_mut().enumerate() {
        query.is_declared |= ops.contains(&Op::Query(index));
    }
    scripts.data = scripts.data_within(types.iter().chain(scripts.exchanged()));
    scripts.aliases.retain(|(_, holds)| !matches!(holds, Type::Data(data) if !scripts.data.contains(data)));
    // Neither language has an enum without variants that can be made.
    if choices.is_empty() && scripts.choices.is_empty() {
        choices.push("none".into());
    }
    scripts.choices.extend(choices.into_iter().map(|choice| (choice, String::new())));
    // Rust's variants have no underscores, and `Self` and `ALL` are taken.
    let mut taken = HashSet::from(["self".to_owned()]);
    for (choice, name) in &mut scripts.choices {
        let wanted = identifier(choice, if &**choice == ZERO_CHOICE { "unset" } else { "text" });
        let mut names =
            std::iter::once(wanted.clone()).chain((2..).map(|number| format!("{wanted}_{number}")));
        *name = names.find(|name| taken.insert(name.replace('_', ""))).unwrap_or_default();
    }
}

/// Comments do not count, so that a script's layout and a node's note can change.
fn fingerprint(interface: &Interface, module: &Module) -> u32 {
    fn without_remarks(code: &Block) -> Block {
        let mut kept = Vec::from_iter(code.iter().filter(|stmt| !stmt.is_remark()).cloned());
        kept.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| *inner = without_remarks(inner));
        kept
    }
    let Some(scripts) = &module.scripts else { return 0 };
    let mut text = format!(
        "{:?}{:?}{:?}{:?}{:?}",
        interface.nodes,
        module.tables,
        module.constants(),
        scripts.params,
        scripts.choices
    );
    // Writing to a string cannot fail.
    for function in module.callees_first() {
        let _ = write!(text, "{:?}", without_remarks(&module.functions[function].body));
    }
    for data in &scripts.data {
        let _ = write!(text, "{:?}", data.form);
    }
    for key in interface.keys.values() {
        let _ = write!(text, "{}{:?}", key.name, key.first);
    }
    let _ = write!(text, "{:?}", Vec::from_iter(scripts.exchanged()));
    // Four bytes hold 28 bits in the stream.
    arbitree_core::random::stream(&text) as u32 >> 4
}
