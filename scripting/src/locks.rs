//! Finding the calls in which a closure would use a variable that the call itself has locked.
//!
//! A variable that a closure captures is locked while one of its methods runs, as in `a.map(|x| a.len())`. Rhai makes
//! that an error, but first sleeps for 50 ms in the hope that another thread lets go. It has no way to ask for a lock
//! without that, so such calls are found in the text, and made to throw at once. Where the text leaves a doubt,
//! the call is left to Rhai, as a needless throw is worse than a slow one.

use std::collections::{BTreeMap, BTreeSet};

use arbitree_agent::Text;
use arbitree_agent::builtins::{Builtin, Effect};
use rhai::AST;

use crate::syntax::{Expr, Kind, Position};

/// Stands for the items of an array, among the fields of a variable.
const ITEMS: &str = "[]";

type Names = BTreeSet<Text>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lock {
    Variable(Text),
    /// The variable, whose name has so many letters, cannot change here. So a copy of it does as well.
    Needless(usize),
}

/// Where each such call starts, and what it locks.
pub(crate) fn self_locking_calls(ast: &AST) -> Vec<(Position, Lock)> {
    let program = crate::syntax::lower([(&Text::default(), &BTreeMap::new(), ast)].into_iter());
    let mut found = Vec::new();
    for file in &program.files {
        let bodies = file.functions.iter().map(|function| (&function.params[..], function.body.statements()));
        for (params, statements) in bodies.chain([(&[][..], &file.top_level[..])]) {
            let mut scope = Scope::default();
            for name in params {
                let index = scope.declare(name);
                scope.variables[index].is_parameter = true;
            }
            statements.iter().for_each(|it| scope.visit(it));
            found.extend(scope.found);
        }
    }
    found.sort();
    found.dedup();
    found
}

/// One declaration of a name.
#[derive(Default)]
struct Variable {
    name: Text,
    is_const: bool,
    is_parameter: bool,
    /// The variables that the closures in it have captured, by the field that holds each closure. The empty name
    /// stands for the variable itself.
    closures: BTreeMap<Text, BTreeSet<usize>>,
}

#[derive(Default)]
struct Scope {
    variables: Vec<Variable>,
    /// The indices in `variables` of those that can be seen here. The innermost is last.
    visible: Vec<usize>,
    found: Vec<(Position, Lock)>,
}

fn name_of(expr: &Expr) -> Option<&Text> {
    if let Kind::Variable { module: None, name } = &expr.kind { Some(name) } else { None }
}

/// The variable at the start stays locked for the whole of a chain, through its methods too.
fn start_of_chain(expr: &Expr) -> &Expr {
    match &expr.kind {
        Kind::Field { of, .. } | Kind::Index { of, .. } | Kind::Method { of, .. } => start_of_chain(of),
        _ => expr,
    }
}

/// The field that a chain ends in, or else the empty name.
fn last_field(expr: &Expr) -> Text {
    match &expr.kind {
        Kind::Field { name, .. } => name.text.clone(),
        Kind::Index { .. } => ITEMS.into(),
        _ => Text::default(),
    }
}

impl Scope {
    fn find(&self, name: &str) -> Option<usize> {
        self.visible.iter().rev().copied().find(|&index| &*self.variables[index].name == name)
    }

    fn declare(&mut self, name: &Text) -> usize {
        self.variables.push(Variable { name: name.clone(), ..Variable::default() });
        *self.visible.push_mut(self.variables.len() - 1)
    }

    fn within(&mut self, names: &[&Text], visit: impl FnOnce(&mut Self)) {
        let outer = self.visible.len();
        for name in names {
            self.declare(name);
        }
        visit(self);
        self.visible.truncate(outer);
    }

    /// The variables that are captured by the closures which `value` is or holds.
    fn captured_by(&self, value: &Expr) -> BTreeSet<usize> {
        match &value.kind {
            Kind::Closure { .. } => free_names(value).iter().filter_map(|name| self.find(name)).collect(),
            Kind::Array(items) => items.iter().flat_map(|item| self.captured_by(item)).collect(),
            Kind::Map(entries) => entries.iter().flat_map(|(_, item)| self.captured_by(item)).collect(),
            // Which item it is, is not known.
            Kind::Index { .. } => BTreeSet::new(),
            _ => {
                let Some(holder) = value.root().and_then(name_of).and_then(|name| self.find(name)) else {
                    return BTreeSet::new();
                };
                let closures = &self.variables[holder].closures;
                match name_of(value) {
                    Some(_) => closures.values().flatten().copied().collect(),
                    None => closures.get(&last_field(value)).cloned().unwrap_or_default(),
                }
            }
        }
    }

    /// Those, and all that the closures in them have captured in turn.
    fn reached_from(&self, captured: BTreeSet<usize>) -> BTreeSet<usize> {
        let (mut waiting, mut reached) = (Vec::from_iter(captured), BTreeSet::new());
        while let Some(index) = waiting.pop() {
            if reached.insert(index) {
                waiting.extend(self.variables[index].closures.get("").into_iter().flatten());
            }
        }
        reached
    }

    fn store(&mut self, holder: usize, field: Text, value: &Expr) {
        if let Kind::Map(entries) = &value.kind {
            return entries.iter().for_each(|(name, item)| self.store(holder, name.text.clone(), item));
        }
        let field = if matches!(value.kind, Kind::Array(_)) { ITEMS.into() } else { field };
        let captured = self.captured_by(value);
        self.variables[holder].closures.entry(field).or_default().extend(captured);
    }

    fn visit(&mut self, expr: &Expr) {
        match &expr.kind {
            Kind::Block(statements) => {
                self.within(&[], |scope| statements.iter().for_each(|it| scope.visit(it)))
            }
            Kind::Closure { params, body } => self.within(&Vec::from_iter(params), |scope| scope.visit(body)),
            Kind::For { item, counter, over, body } => {
                self.visit(over);
                self.within(&Vec::from_iter(counter.iter().chain([item])), |scope| scope.visit(body));
            }
            Kind::Let { name, value, is_const, .. } => {
                self.visit(value);
                // The value still sees an older variable of that name.
                let holder = self.declare(name);
                self.variables[holder].is_const = *is_const;
                self.visible.pop();
                self.store(holder, Text::default(), value);
                self.visible.push(holder);
            }
            _ => {
                expr.walk(&mut |part| {
                    let is_whole = std::ptr::eq(part, expr);
                    if !is_whole {
                        self.visit(part);
                    }
                    is_whole
                });
                self.take_in(expr);
            }
        }
    }

    /// Notes an assignment, or checks a call.
    fn take_in(&mut self, expr: &Expr) -> Option<()> {
        match &expr.kind {
            Kind::Assign { target, operator, value } => {
                let holder = self.find(name_of(target.root()?)?)?;
                if name_of(target).is_some() && operator.is_none() {
                    self.variables[holder].closures.clear();
                }
                self.store(holder, last_field(target), value);
            }
            Kind::Method { of, name, arguments, .. } => {
                let root = start_of_chain(of);
                let locked = self.find(name_of(root)?)?;
                let mut used =
                    BTreeSet::from_iter(arguments.iter().flat_map(|argument| self.captured_by(argument)));
                if &*name.text == "call" {
                    used.extend(self.captured_by(of));
                }
                if name_of(of).is_some() {
                    used.extend(self.variables[locked].closures.get(&name.text).into_iter().flatten());
                }
                // These keep their argument, and do not call it.
                if Builtin::named(&name.text)
                    .is_some_and(|it| matches!(it.effect, Effect::Stores | Effect::Merges))
                {
                    arguments
                        .iter()
                        .filter(|_| of.root().is_some())
                        .for_each(|argument| self.store(locked, ITEMS.into(), argument));
                } else {
                    used = self.reached_from(used);
                }
                if used.contains(&locked) {
                    let Variable { name: own, is_const, is_parameter, .. } = &self.variables[locked];
                    let only_reads = Builtin::named(&name.text).is_some_and(|it| it.effect == Effect::Reads);
                    let is_fixed = (&**own == "ctx" && *is_parameter) || (*is_const && only_reads);
                    let lock = if is_fixed {
                        Lock::Needless(own.chars().count())
                    } else {
                        Lock::Variable(own.clone())
                    };
                    self.found.push((root.at, lock));
                }
            }
            _ => {}
        }
        Some(())
    }
}

/// The names that a closure uses and does not declare anywhere.
fn free_names(closure: &Expr) -> Names {
    let (mut used, mut declared) = (Names::new(), Names::new());
    closure.walk(&mut |part| {
        match &part.kind {
            Kind::Closure { params, .. } => declared.extend(params.iter().cloned()),
            Kind::For { item, counter, .. } => declared.extend(counter.iter().chain([item]).cloned()),
            Kind::Let { name, .. } | Kind::Try { error: Some(name), .. } => declared.extend([name.clone()]),
            _ => used.extend(name_of(part).cloned()),
        }
        true
    });
    &used - &declared
}
