//! From Forester's `.tree` to a graph. As there, each call of a definition is a copy of its own.

mod library;
mod syntax;

use arbitree_graph::settings::{AT_ONCE, Number, SECONDS, TIMES};
use std::collections::HashMap;
use std::rc::Rc;

use arbitree_agent::script::{Code, ScriptLanguage, folder_of, join_path};
use arbitree_graph::refusal::Refusal;
use arbitree_graph::{
    Child, Folder, Id, Json, JsonMap, Kind, Logic, MOST_LEVELS, Node, Problem, Reader, board_key,
    board_reference, choose_from,
};
use library::{File, ROS_CORE, STANDARD};
use syntax::{Argument, Call, DECORATORS, Definition, FLOWS, Term};

use crate::import::{Draft, Location};

/// A comment with this names the world, which Forester has no word for.
const WORLD: &str = "// arbitree world:";
/// Arguments can double with each call that passes them on.
const MOST_VALUES: usize = 2_000_000;

/// Where a call stands.
struct Scope<'a> {
    file: usize,
    bound: HashMap<&'a str, Bound<'a>>,
    /// The definitions that lead to it, as their file and index.
    callers: Vec<(usize, usize)>,
}

#[derive(Clone)]
enum Bound<'a> {
    /// With how many parts it has.
    Value(Rc<Json>, usize),
    Tree(&'a Call, Rc<Scope<'a>>),
}

struct Expander<'a> {
    files: &'a [File],
    draft: &'a mut Draft,
    reader: Reader<'a>,
    language: &'a dyn ScriptLanguage,
    values: usize,
}

pub(crate) fn read(
    folder: &Folder,
    name: &str,
    language: &dyn ScriptLanguage,
    draft: &mut Draft,
) -> Result<(), Refusal> {
    let start = Location(name.into(), 1);
    let text =
        folder.read(name).map_err(|cause| start.error(cause.to_string(), "correct the path or the file"))?;
    let files = library::load(folder, name, &text)?;
    let roots = Vec::from_iter(files[0].definitions.iter().filter(|definition| definition.keyword == "root"));
    let root = roots.iter().find(|root| root.name == "main").or(roots.first());
    let root = root.ok_or_else(|| {
        start.error("the file has no `root`", "import the file that has one, or add `root main …`")
    })?;
    for other in roots.iter().filter(|other| other.name != root.name) {
        let warning = Problem::warning(
            name,
            format!("the root `{}` is left out, as `{}` is taken", other.name, root.name),
            "call it `main` to import it",
        );
        draft.warnings.push(warning.at_line(files[0].location(other.at).1));
    }
    if let Some(world) = text.lines().find_map(|line| line.trim().strip_prefix(WORLD)) {
        draft.document.world.get_or_insert_default().name = Some(world.trim().into());
    }
    let mut expander = Expander { files: &files, draft, reader: Reader::new(folder), language, values: 0 };
    let scope = Rc::new(Scope { file: 0, bound: HashMap::new(), callers: Vec::new() });
    let top = match &root.body[..] {
        [only] => expander.call(only, &scope, 0)?,
        body => expander.parent(
            &root.name,
            Node::new(Kind::Sequence),
            body,
            &scope,
            &files[0].location(root.at),
            0,
        )?,
    };
    expander.draft.files.extend(expander.reader.files);
    draft.document.root = Some(top);
    Ok(())
}

impl<'a> Expander<'a> {
    fn parent(
        &mut self,
        name: &str,
        mut node: Node,
        body: &'a [Call],
        scope: &Rc<Scope<'a>>,
        location: &Location,
        depth: usize,
    ) -> Result<Id, Refusal> {
        // A flow without children has nothing to fail, or nothing to succeed.
        if body.is_empty() && node.kind.spec().most_children > 1 {
            node = Node::new(if matches!(node.kind, Kind::Fallback | Kind::ReactiveFallback) {
                Kind::Failure
            } else {
                Kind::Success
            });
        }
        if node.kind == Kind::SequenceWithMemory {
            node.set(AT_ONCE, true);
        }
        let id = self.draft.add(name, node, location)?;
        let children = body
            .iter()
            .map(|call| self.call(call, scope, depth + 1).map(Child::new))
            .collect::<Result<_, _>>()?;
        self.draft.node_mut(&id).children = children;
        Ok(id)
    }

    fn call(&mut self, call: &'a Call, scope: &Rc<Scope<'a>>, depth: usize) -> Result<Id, Refusal> {
        let (name, file) = (call.name.as_str(), &self.files[scope.file]);
        let location = file.location(call.at);
        if depth > MOST_LEVELS {
            return Err(location.error("calls are nested past the limit of 256 levels", "flatten the tree"));
        }
        let Some(arguments) = &call.arguments else {
            return match scope.bound.get(name) {
                Some(Bound::Tree(call, scope)) => self.call(call, scope, depth + 1),
                _ => Err(location.error(
                    format!("`{name}` is no parameter of type `tree`"),
                    format!("declare it as {name}:tree, or call it as {name}()"),
                )),
            };
        };
        if let Some(&(_, kind)) = FLOWS.iter().find(|flow| flow.0 == name) {
            self.bind(name, &[], arguments, scope, &location)?;
            return self.parent(name, Node::new(kind), &call.body, scope, &location, depth);
        }
        if let Some(&(_, kind, parameters)) = DECORATORS.iter().find(|decorator| decorator.0 == name) {
            let parameters = Vec::from_iter(
                parameters.iter().filter(|_| !arguments.is_empty()).map(|&parameter| (parameter, "num")),
            );
            let given = values(self.bind(name, &parameters, arguments, scope, &location)?)
                .into_iter()
                .next()
                .map(|(_, value)| value);
            return self.parent(
                name,
                decorator(kind, given, &location)?,
                &call.body,
                scope,
                &location,
                depth,
            );
        }
        if file.has_nav2 && !file.names.contains_key(name) {
            return self.nav2(name, arguments, scope, &location, depth);
        }
        let &(source, index) = file.names.get(name).ok_or_else(|| {
            let known: std::collections::BTreeSet<&str> = file.names.keys().map(String::as_str).collect();
            location.error(
                format!("`{name}` is not defined"),
                format!(
                    "declare it with `impl`, or import it; {}",
                    choose_from(name, &Vec::from_iter(known.into_iter().take(30)))
                ),
            )
        })?;
        let definition = &self.files[source].definitions[index];
        let parameters =
            Vec::from_iter(definition.parameters.iter().map(|(name, holds)| (name.as_str(), holds.as_str())));
        let bound = self.bind(name, &parameters, arguments, scope, &location)?;
        if ["impl", "cond"].contains(&definition.keyword.as_str()) {
            return self.leaf(name, definition, &self.files[source].name, values(bound), &location);
        }
        let callers = [&scope.callers[..], &[(source, index)]].concat();
        if let Some(start) = scope.callers.iter().position(|&caller| caller == (source, index)) {
            let names = Vec::from_iter(
                callers[start..]
                    .iter()
                    .map(|&(file, index)| self.files[file].definitions[index].name.as_str()),
            );
            return Err(location.error(
                format!("definitions form a cycle: {}", names.join(" → ")),
                "to loop, use `repeat` or `retry`",
            ));
        }
        let kind =
            FLOWS.iter().find(|flow| flow.0 == definition.keyword).map_or(Kind::Sequence, |flow| flow.1);
        let inner = Rc::new(Scope { file: source, bound: bound.into_iter().collect(), callers });
        self.parent(
            name,
            Node::new(kind),
            &definition.body,
            &inner,
            &self.files[source].location(definition.at),
            depth,
        )
    }

    /// One of Nav2's nodes, with the ports that the call names. A tree among them is its child.
    fn nav2(
        &mut self,
        name: &str,
        arguments: &'a [Argument],
        scope: &Rc<Scope<'a>>,
        location: &Location,
        depth: usize,
    ) -> Result<Id, Refusal> {
        let (id, mut node) =
            (self.draft.add(name, Node::new(Kind::Action), location)?, Node::new(Kind::Action));
        for (index, (label, term)) in (1..).zip(arguments) {
            match self.term(term, scope, location)? {
                Bound::Tree(call, scope) => {
                    node.children.push(Child::new(self.call(call, &scope, depth + 1)?))
                }
                Bound::Value(value, _) if label.as_deref() == Some("name") => {
                    node.name = value.as_str().map(String::from)
                }
                Bound::Value(value, _) => drop(
                    node.params
                        .insert(label.clone().unwrap_or(format!("argument_{index}")), Json::clone(&value)),
                ),
            }
        }
        if !node.children.is_empty() {
            node.kind = Kind::Control;
            self.draft.warn(
                &id,
                format!("Forester only exports {name} and has no rule for it, so here it ticks its child"),
                "give it a script",
            );
        }
        *self.draft.node_mut(&id) = node;
        Ok(id)
    }

    /// Each parameter with its argument, in the parameters' order.
    fn bind(
        &mut self,
        name: &str,
        parameters: &[(&'a str, &str)],
        arguments: &'a [Argument],
        scope: &Rc<Scope<'a>>,
        location: &Location,
    ) -> Result<Vec<(&'a str, Bound<'a>)>, Refusal> {
        let refuse = |message: String| {
            let listed =
                Vec::from_iter(parameters.iter().map(|(name, holds)| format!("{name}:{holds}"))).join(", ");
            location.error(
                message,
                if listed.is_empty() {
                    "it has no parameters".into()
                } else {
                    format!("its parameters are {listed}")
                },
            )
        };
        let mut bound = vec![None; parameters.len()];
        for (position, (label, term)) in arguments.iter().enumerate() {
            let index = match label {
                Some(label) => parameters
                    .iter()
                    .position(|parameter| parameter.0 == label)
                    .ok_or_else(|| refuse(format!("`{name}` has no parameter `{label}`")))?,
                None if position < parameters.len() => position,
                None => return Err(refuse(format!("`{name}` is given {} arguments", arguments.len()))),
            };
            let ((parameter, holds), given) = (parameters[index], self.term(term, scope, location)?);
            if matches!(given, Bound::Tree(..)) != (holds == "tree") {
                return Err(refuse(format!(
                    "`{parameter}` of `{name}` takes {}",
                    if holds == "tree" { "a tree" } else { "a value, not a tree" }
                )));
            }
            if bound[index].replace(given).is_some() {
                return Err(refuse(format!("`{parameter}` of `{name}` is given twice")));
            }
        }
        // Named arguments may be left out, as there.
        let is_named = arguments.iter().all(|(label, _)| label.is_some());
        let pair = |(&(parameter, holds), given): (&(&'a str, &str), Option<Bound<'a>>)| match given {
            None if is_named && holds != "tree" => None,
            _ => Some(
                given
                    .map(|given| (parameter, given))
                    .ok_or_else(|| refuse(format!("`{name}` is given no `{parameter}`"))),
            ),
        };
        parameters.iter().zip(bound).filter_map(pair).collect()
    }

    fn term(
        &mut self,
        term: &'a Term,
        scope: &Rc<Scope<'a>>,
        location: &Location,
    ) -> Result<Bound<'a>, Refusal> {
        let before = self.values;
        let mut part = |term: &'a Term| match self.term(term, scope, location)? {
            Bound::Value(value, _) => Ok(Json::clone(&value)),
            Bound::Tree(..) => Err(location
                .error("a tree cannot be inside an array or object", "pass it as an argument of its own")),
        };
        let bound = match term {
            Term::Tree(call) => Bound::Tree(call, scope.clone()),
            Term::Name(name) => scope
                .bound
                .get(name.as_str())
                .cloned()
                .unwrap_or_else(|| Bound::Value(board_reference(name).into(), 1)),
            Term::Plain(value) => {
                Bound::Value(value.clone().into(), 1 + value.as_str().map_or(0, |text| text.len() / 16))
            }
            Term::List(items) => Bound::Value(
                Rc::new(items.iter().map(part).collect::<Result<_, _>>()?),
                1 + self.values - before,
            ),
            Term::Map(entries) => Bound::Value(
                Rc::new(entries.iter().map(|(key, term)| Ok((key.clone(), part(term)?))).collect::<Result<
                    _,
                    Refusal,
                >>(
                )?),
                1 + self.values - before,
            ),
        };
        self.values = before + if let Bound::Value(_, parts) = bound { parts } else { 1 };
        if self.values > MOST_VALUES || matches!(&bound, Bound::Value(value, _) if levels(value) > 100) {
            return Err(location.error("the arguments grow past the limit on size", "pass less data"));
        }
        Ok(bound)
    }

    fn leaf(
        &mut self,
        name: &str,
        definition: &Definition,
        file: &str,
        params: JsonMap,
        location: &Location,
    ) -> Result<Id, Refusal> {
        let mut node = Node::new(if definition.keyword == "cond" { Kind::Condition } else { Kind::Action });
        node.params = params;
        if file == STANDARD && standard(&definition.name, &mut node) {
            return self.draft.add(name, node, location);
        }
        // A script outside the main file's folder could not be put beside the graph.
        let paths =
            [folder_of(file), ""].map(|folder| join_path(folder, &format!("{}.rhai", definition.name)));
        let script = paths.into_iter().find(|path| {
            !path.starts_with(['.', '/']) && !path.contains(':') && self.reader.read(path).is_ok()
        });
        if let Some(path) = &script {
            // This reads its imports too.
            let compiled = self.language.compile(Code::File(path), "", &[], &mut self.reader);
            compiled.map_err(|error| {
                location
                    .error(format!("the script of `{name}` cannot be used: {error}"), "correct the script")
            })?;
        }
        node.logic = script.map_or(Logic::Stub, Logic::Script);
        let (is_stub, id) = (node.logic == Logic::Stub, self.draft.add(name, node, location)?);
        if [STANDARD, ROS_CORE].contains(&file) && is_stub {
            self.draft.warn(
                &id,
                format!("the standard action `{}` has no counterpart, and is a stub", definition.name),
                "give it a script",
            );
        }
        Ok(id)
    }
}

fn levels(value: &Json) -> usize {
    let parts =
        value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(JsonMap::values));
    1 + parts.map(levels).max().unwrap_or(0)
}

fn values(bound: Vec<(&str, Bound<'_>)>) -> JsonMap {
    bound
        .into_iter()
        .filter_map(|(name, bound)| {
            if let Bound::Value(value, _) = bound { Some((name.into(), Json::clone(&value))) } else { None }
        })
        .collect()
}

fn decorator(kind: Kind, given: Option<Json>, location: &Location) -> Result<Node, Refusal> {
    let mut node = Node::new(kind);
    match (kind, given) {
        // A count of 0 means no limit.
        (Kind::Repeat | Kind::Retry, count) => node.settings.extend(
            count.filter(|count| count.as_f64() != Some(0.0)).map(|count| (TIMES.spec.name.into(), count)),
        ),
        (Kind::Timeout | Kind::Delay, milliseconds) => {
            let milliseconds = milliseconds
                .map_or(Some(if kind == Kind::Timeout { 1_000.0 } else { 0.0 }), |given| given.as_f64());
            let milliseconds = milliseconds.ok_or_else(|| {
                location.error("the time must be a fixed number of milliseconds", "give a number")
            })?;
            node.set(SECONDS, Some(Number::Fixed(milliseconds / 1_000.0)));
        }
        _ => {}
    }
    Ok(node)
}

/// Turns the leaf into the counterpart of a standard action, and returns whether there is one.
fn standard(name: &str, node: &mut Node) -> bool {
    let is_plain = |value: &Json| board_key(value).is_some() || !value.to_string().contains("\"$board\"");
    let expr = match name {
        "success" | "fail" | "fail_empty" => {
            node.kind = if name == "success" { Kind::Success } else { Kind::Failure };
            node.note = std::mem::take(&mut node.params)
                .get("reason")
                .map(|reason| reason.as_str().map_or(reason.to_string(), String::from));
            return true;
        }
        "store"
            if node.params.get("key").is_some_and(Json::is_string)
                && node.params.get("value").is_some_and(is_plain) =>
        {
            (node.kind, node.settings) = (Kind::Set, std::mem::take(&mut node.params));
            return true;
        }
        "store" => "ctx.set(ctx.params.key, ctx.params.value); Status::Success",
        "store_tick" => "ctx.set(ctx.params.name, ctx.tick + 1); Status::Success",
        "equal" => "ctx.params.key == ctx.params.expected",
        "less" => "ctx.params.lhs < ctx.params.rhs",
        "test" => "ctx.params.key == true",
        "running" => "Status::Running",
        _ => return false,
    };
    node.logic = Logic::Expr(expr.into());
    true
}
