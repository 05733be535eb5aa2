//! Variables, `this`, and chains of fields, indexes and methods: reading them, and changing them.

use arbitree_agent::Text;
use arbitree_agent::syntax::{Expr as Syntax, Kind, Position};
use arbitree_core::StateVariable;

use super::ty::Ty;
use super::values::{Step, Val};
use super::{Holder, Outcome, This, Translator};
use crate::form::{Case, Expr, Field, Literal, Op, Stmt, Type, Variable};

/// A variable of a script.
#[derive(Clone)]
pub(super) struct Binding {
    name: Text,
    holder: Holder,
    /// Its local variable, or the constant that it stands for.
    expr: Expr,
    is_constant: bool,
}

#[derive(Clone)]
pub(super) enum Access<'s> {
    Field(Text),
    Index(Val),
    /// With the syntax of the call, if it may be of a function of the script.
    Method(Text, Vec<Val>, &'s Syntax),
}

#[derive(Clone)]
pub(super) struct Link<'s> {
    pub(super) access: Access<'s>,
    is_optional: bool,
    at: Position,
}

impl Link<'_> {
    fn key(&self) -> Option<&Text> {
        match &self.access {
            Access::Field(name) => Some(name),
            Access::Index(index) => index.ty.only_text(),
            Access::Method(..) => None,
        }
    }
}

impl<'a> Translator<'a> {
    /// `id` tells the variables of one function apart.
    pub(super) fn declare(&mut self, name: &Text, id: (usize, usize), value: Val) -> Outcome<Val> {
        let holder = Holder::Local(self.frame.instance, id);
        let ty = self.grow(holder, &value.ty)?;
        let value = Val { expr: self.widen(value, &ty)?, ty };
        let is_large = matches!(value.expr.holds(), Type::Data(_));
        let is_parameter = matches!(&value.expr, Expr::Local(local) if self.frame.parameters.last() == Some(local) && id.1 > 1);
        let is_fixed = is_parameter || (is_large && (value.expr.is_constant() || value.expr.is_read_only()));
        let expr = match value.expr.holds() == Type::Nothing {
            true => self.copied(name, value).expr,
            false if is_fixed && !self.assigned.contains(&holder) => value.expr,
            false => {
                // A temporary that was only just made can be the variable itself.
                let is_temporary = self.frame.variables.iter().all(|binding| binding.expr != value.expr);
                match self.frame.code.pop_if(|last| {
                    is_temporary && id.1 == 0 && matches!(last, Stmt::Let(local, _) if *local == value.expr)
                }) {
                    Some(Stmt::Let(_, first)) => self.new_local(name, first),
                    _ => self.new_local(name, value.expr),
                }
            }
        };
        self.frame.variables.push(Binding { name: name.clone(), holder, expr, is_constant: false });
        Ok(Val::unit())
    }

    /// Makes the latest variable one that Rhai does not let a script change.
    pub(super) fn make_constant(&mut self, is_constant: bool) {
        self.frame.variables.last_mut().into_iter().for_each(|binding| binding.is_constant = is_constant);
    }

    /// Whether it may give a constant as it is, and not a copy.
    pub(super) fn may_be_a_constant(&self, value: &Syntax) -> bool {
        let mut found = false;
        value.walk(&mut |part| {
            if let Kind::Variable { module, name } = &part.kind {
                found |= module.is_some() || self.binding(name).is_some_and(|binding| binding.is_constant);
            }
            !matches!(
                part.kind,
                Kind::Binary(..)
                    | Kind::Array(_)
                    | Kind::Map(_)
                    | Kind::Call { .. }
                    | Kind::Method { .. }
                    | Kind::Index { .. }
            )
        });
        found
    }

    fn binding(&self, name: &str) -> Option<Binding> {
        self.frame.variables.iter().rev().find(|binding| &*binding.name == name).cloned()
    }

    pub(super) fn variable(&mut self, module: Option<&str>, name: &Text) -> Outcome<Val> {
        match (module, self.binding(name)) {
            (None, Some(Binding { holder, expr, .. })) => Ok(Val { ty: self.type_in(holder), expr }),
            (Some("Status"), _) if ["Success", "Failure", "Running", "Skipped"].contains(&&**name) => {
                Ok(Val::text(name.to_lowercase().into()))
            }
            _ => self.top_level_constant(module, name),
        }
    }

    pub(super) fn this(&mut self) -> Outcome<Val> {
        match self.frame.this.clone() {
            This::Unbound => self.fail(),
            This::Receiver => self.variable(None, &"this".into()),
            This::Memory => {
                let ty = self.grow(Holder::This(self.frame.node), &Ty::record([]))?;
                let holds = self.pass.layouts.of(&ty);
                let name = format!("this_{}", self.interface.nodes[self.frame.node as usize]);
                self.pass.memories.insert(
                    self.frame.node,
                    (
                        name.clone().into(),
                        Field {
                            holds: holds.clone(),
                            first: Literal::Zero(holds.clone()),
                            owner: Some(self.frame.node),
                            variable: StateVariable::This,
                        },
                    ),
                );
                Ok(Val { ty, expr: Expr::Field(Variable { name: name.into(), holds }) })
            }
        }
    }

    /// What a chain starts with, and its links. As in Rhai, their indexes and arguments are evaluated first.
    pub(super) fn links<'s>(&mut self, chain: &'s Syntax) -> Outcome<(&'s Syntax, Vec<Link<'s>>)> {
        let (mut root, mut steps) = (chain, Vec::new());
        while let Kind::Field { of, .. } | Kind::Index { of, .. } | Kind::Method { of, .. } = &root.kind {
            steps.insert(0, root);
            root = of;
        }
        let operands = steps.iter().flat_map(|step| match &step.kind {
            Kind::Index { index, .. } => std::slice::from_ref(&**index),
            Kind::Method { arguments, .. } => arguments,
            _ => &[],
        });
        let (mut operands, mut links) = (self.values(operands)?.into_iter(), Vec::new());
        for step in steps {
            let (access, is_optional, at) = match &step.kind {
                Kind::Field { name, is_optional, .. } => {
                    (Access::Field(name.text.clone()), is_optional, name.at)
                }
                Kind::Index { index, is_optional, .. } => {
                    (Access::Index(operands.next().unwrap_or_else(Val::unit)), is_optional, index.at)
                }
                Kind::Method { name, arguments, is_optional, .. } => {
                    let arguments = operands.by_ref().take(arguments.len()).collect();
                    (Access::Method(name.text.clone(), arguments, step), is_optional, name.at)
                }
                _ => continue,
            };
            links.push(Link { access, is_optional: *is_optional, at });
        }
        if links.iter().any(|link| link.is_optional) {
            self.stabilize(&mut links);
        }
        Ok((root, links))
    }

    /// Makes the operands of links safe to use twice, or not at all.
    fn stabilize(&mut self, links: &mut [Link<'_>]) {
        for link in links {
            let operands = match &mut link.access {
                Access::Field(_) => &mut [],
                Access::Index(index) => std::slice::from_mut(index),
                Access::Method(_, arguments, _) => arguments,
            };
            operands.iter_mut().for_each(|operand| *operand = self.stable(operand.clone()));
        }
    }

    pub(super) fn chain(&mut self, chain: &Syntax) -> Outcome<Val> {
        let (root, links) = self.links(chain)?;
        let method = links.iter().position(|link| matches!(link.access, Access::Method(..)));
        if let Some(index) = method
            && let Access::Method(name, arguments, call) = &links[index].access
        {
            if &**name == "get" && self.may_be_a_constant(root) {
                return self.refuse(
                    "it calls `get` on a constant, which Rhai does not allow",
                    "use an index, or copy it into a variable",
                );
            }
            let first = match self.callee(call) {
                Some(callee)
                    if index == 0 && matches!(root.kind, Kind::This) && self.frame.this == This::Memory =>
                {
                    Some(self.call_script(callee, This::Memory, arguments.clone())?)
                }
                None => self.change_list(root, &links[..index], links[index].is_optional, name, arguments)?,
                Some(_) => None,
            };
            if let Some(first) = first {
                return self.follow(first, &links[index + 1..]);
            }
        }
        let root = self.value(root)?;
        self.follow(root, &links)
    }

    fn follow(&mut self, mut value: Val, links: &[Link<'_>]) -> Outcome<Val> {
        for (position, link) in links.iter().enumerate() {
            self.frame.at = link.at;
            if link.is_optional && value.ty.has(Case::Unit) {
                return self.split(value, &mut |this, value| match value.case() {
                    Case::Unit => Ok(value),
                    _ => this.follow(value, &links[position..]),
                });
            }
            value = match link.access.clone() {
                Access::Field(name) => self.split(value, &mut |this, owner| this.field(owner, &name))?,
                Access::Index(index) => {
                    self.split_all(vec![value, index], &mut |this, both| this.index(&both[0], &both[1]))?
                }
                Access::Method(name, mut arguments, call) => {
                    arguments.insert(0, value);
                    match self.callee(call) {
                        Some(callee) => self.call_script(callee, This::Receiver, arguments)?,
                        None => self.call_library(&name, arguments)?,
                    }
                }
            };
        }
        Ok(value)
    }

    fn field(&mut self, owner: Val, name: &Text) -> Outcome<Val> {
        match owner.case() {
            Case::Context => self.context_field(name),
            Case::Params => self.param(name),
            Case::World => {
                let world = self.data(owner)?;
                self.field(world, name)
            }
            Case::Record if owner.ty.is_declared && !owner.ty.fields.contains_key(name) => self.refuse(
                format!("the interface has no type for the field `{name}`"),
                "correct the name, or declare the field in the interface",
            ),
            Case::Record => Ok(self.member(&owner, name)),
            Case::Unit | Case::Bool => self.fail(),
            _ => self.property(name, owner),
        }
    }

    fn index(&mut self, owner: &Val, index: &Val) -> Outcome<Val> {
        match (owner.case(), index.case()) {
            (Case::List, Case::Int) => self.checked_item(owner.clone(), index.expr.clone()),
            (Case::Record | Case::World | Case::Params, Case::Choice) => {
                let owner = self.stable(owner.clone());
                self.for_each_choice(index.clone(), &mut |this, name| this.field(owner.clone(), name))
            }
            (Case::Record | Case::World | Case::Params, Case::Text) => {
                let (record, index) = (self.data(owner.clone())?, self.stable(index.clone()));
                let record = self.stable(record);
                let names = Vec::from_iter(record.ty.fields.keys().cloned());
                self.match_text(&index, &names, &mut |this, name| match name {
                    Some(name) => Ok(this.member(&record, name)),
                    None => Ok(Val::unit()),
                })
            }
            (_, Case::Message) => self.refuse_message(),
            (Case::Choice | Case::Text | Case::Message | Case::Int, Case::Int) => {
                self.refuse("it may take a letter of a string, or a bit of a number", "use an array")
            }
            (_, Case::Float) if index.ty.may_be_whole => self.refuse_whole(),
            _ => self.fail(),
        }
    }

    /// Goes on with `step` for each string that a choice can be.
    pub(super) fn for_each_choice(
        &mut self,
        choice: Val,
        step: &mut dyn FnMut(&mut Self, &Text) -> Outcome<Val>,
    ) -> Outcome<Val> {
        let choice = self.stable(choice);
        match choice.ty.only_text() {
            Some(only) => step(self, only),
            None => {
                let names = Vec::from_iter(choice.ty.choices.iter().cloned());
                self.match_text(&choice, &names, &mut |this, name| match name {
                    Some(name) => step(this, name),
                    None => this.fail(),
                })
            }
        }
    }

    /// Goes on with the one of `names` that a stable string is, or with none.
    pub(super) fn match_text(
        &mut self,
        text: &Val,
        names: &[Text],
        step: &mut dyn FnMut(&mut Self, Option<&Text>) -> Outcome<Val>,
    ) -> Outcome<Val> {
        const MOST_NAMES: usize = 256;
        if names.len() > MOST_NAMES {
            return self.refuse(format!("it picks among more than {MOST_NAMES} names"), "use an array");
        }
        let Some((name, others)) = names.split_first() else { return step(self, None) };
        let label = self.constant(&name.clone().into())?;
        let test = self.binary("==", vec![text.clone(), label])?;
        self.choose(test.expr, &mut |this, is_it| {
            if is_it { step(this, Some(name)) } else { this.match_text(text, others, step) }
        })
    }

    pub(super) fn assignment(
        &mut self,
        target: &Syntax,
        operator: Option<&str>,
        value: &Syntax,
    ) -> Outcome<Val> {
        let mut value = self.value(value)?;
        let mut may_act = false;
        target.walk(&mut |part| {
            may_act |= matches!(part.kind, Kind::Call { .. } | Kind::Method { .. } | Kind::Block(_));
            true
        });
        if may_act {
            value = self.copied("value", value);
        }
        let (root, mut links) = self.links(target)?;
        if let Some(operator) = operator {
            self.stabilize(&mut links);
            let whole = self.value(root)?;
            let old = self.follow(whole, &links)?;
            value = self.binary(operator, vec![old, value])?;
        }
        let value = if matches!(root.kind, Kind::This) { self.lasting(value)? } else { value };
        self.change(root, &links, &|_| value.ty.clone(), &mut |this, destination| {
            let widened = this.widen(value.clone(), &destination.ty)?;
            this.store(destination.expr, widened);
            Ok(Val::unit())
        })
    }

    /// Lets `edit` change a part of a variable or of `this`, after which that part may hold `adds` too.
    pub(super) fn change(
        &mut self,
        root: &Syntax,
        links: &[Link<'_>],
        adds: &dyn Fn(&Ty) -> Ty,
        edit: Step<'_, 'a>,
    ) -> Outcome<Val> {
        let holder = match (&root.kind, &self.frame.this) {
            (Kind::This, This::Unbound) => return self.fail(),
            (Kind::This, This::Memory) if self.frame.call.is_question() => {
                let message = format!("`{}` is a question, and changes `this`", self.frame.call.name());
                return self.refuse(message, "change it in a function that acts");
            }
            (Kind::This, This::Memory) => {
                self.this()?;
                Holder::This(self.frame.node)
            }
            (Kind::This, This::Receiver) => {
                return self.refuse(
                    "a method changes the value that it is called on",
                    "return the new value, and assign that",
                );
            }
            (Kind::Variable { module: None, name }, _) if let Some(binding) = self.binding(name) => {
                if binding.is_constant {
                    return self.refuse(
                        format!("it changes `{name}`, which is a constant or an item of one"),
                        "copy it into a variable first",
                    );
                } else {
                    binding.holder
                }
            }
            _ => {
                return self
                    .refuse("it changes something that is no variable", "copy it into a variable first");
            }
        };
        self.has_grown |= self.assigned.insert(holder);
        let changed = with_change(&self.type_in(holder), links, adds);
        self.grow(holder, &changed)?;
        let whole = self.value(root)?;
        self.change_part(whole, links, edit)
    }

    fn change_part(&mut self, target: Val, links: &[Link<'_>], edit: Step<'_, 'a>) -> Outcome<Val> {
        let Some((link, rest)) = links.split_first() else { return edit(self, target) };
        if link.is_optional
            || [Case::Context, Case::World, Case::Params].into_iter().any(|case| target.ty.has(case))
        {
            return self.refuse(
                "it assigns through `?.`, or to a part of `ctx`",
                "copy the value into a variable, and change that",
            );
        }
        match (&link.access, link.key()) {
            (_, Some(key)) => self.change_case(target, Case::Record, &mut |this, record| {
                let part = this.member(&record, key);
                this.change_part(part, rest, edit)
            }),
            (Access::Index(index), _) if !target.ty.has(Case::Record) && !target.ty.has(Case::Int) => {
                let index = self.expect(index.clone(), Case::Int)?;
                self.change_case(target, Case::List, &mut |this, list| {
                    let item = this.item_to_change(&list, index.expr.clone());
                    this.change_part(item, rest, edit)
                })
            }
            _ => self.refuse(
                "it assigns to a field whose name is not constant",
                "name the field, or use an array",
            ),
        }
    }

    /// Lets `edit` change what a target holds, which must be of this case.
    pub(super) fn change_case(&mut self, target: Val, case: Case, edit: Step<'_, 'a>) -> Outcome<Val> {
        if target.ty.case() == Some(case) {
            return edit(self, target);
        }
        let payload = self.expect(target.clone(), case)?;
        let copy = self.new_local("part", payload.expr);
        let result = edit(self, Val { ty: payload.ty, expr: copy.clone() })?;
        let changed = Op::Wrap(case).of(self.pass.layouts.of(&target.ty), [copy]);
        self.store(target.expr, changed);
        Ok(result)
    }
}

fn with_change(ty: &Ty, links: &[Link<'_>], adds: &dyn Fn(&Ty) -> Ty) -> Ty {
    let Some((link, rest)) = links.split_first() else { return ty.join(&adds(ty)) };
    match link.key() {
        Some(key) if ty.has(Case::Record) => ty.with_field(key, with_change(&ty.field(key), rest, adds)),
        None if ty.has(Case::List) => ty.with_item(with_change(&ty.item(), rest, adds)),
        _ => ty.clone(),
    }
}
