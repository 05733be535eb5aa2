//! Reading variables, `this`, and chains of fields, indexes and methods.

use arbitree_agent::Text;
use arbitree_agent::syntax::{Expr as Syntax, Kind, Position};
use arbitree_core::StateVariable;

use super::calls::is_closure;
use super::cost::CALL;
use super::ty::Ty;
use super::values::Val;
use super::{Holder, Outcome, This, Translator};
use crate::form::{Case, Expr, Field, Literal, Stmt, Type, Variable};
use crate::live::Source;

/// The interpreter allows 4,096.
const MOST_VARIABLES: usize = 4_000;

/// A variable of a script.
#[derive(Clone)]
pub(super) struct Binding {
    pub(super) name: Text,
    pub(super) holder: Holder,
    /// Its local variable, or the constant that it stands for.
    pub(super) expr: Expr,
    /// How many loops of the function are around its declaration.
    pub(super) loops: usize,
    /// It is a closure's copy of a variable outside.
    pub(super) is_captured: bool,
}

#[derive(Clone)]
pub(super) enum Access<'s> {
    Field(Text),
    Index(Val),
    /// With its arguments but for a closure, and the syntax of the call.
    Method(Text, Vec<Val>, &'s Syntax),
}

#[derive(Clone)]
pub(super) struct Link<'s> {
    pub(super) access: Access<'s>,
    pub(super) is_optional: bool,
    at: Position,
}

impl<'s> Link<'s> {
    pub(super) fn new(access: Access<'s>, at: Position) -> Self {
        Self { access, is_optional: false, at }
    }

    /// The name of its field, if that is constant.
    pub(super) fn key(&self) -> Option<&Text> {
        match &self.access {
            Access::Field(name) => Some(name),
            Access::Index(index) => index.ty.only_text(),
            Access::Method(..) => None,
        }
    }
}

impl Translator<'_> {
    /// A variable with a copy of the value. `id` tells the variables of one function apart.
    pub(super) fn declare(&mut self, name: &Text, id: (usize, usize), value: Val) -> Outcome<Val> {
        self.bind(name, id, Val { ty: value.ty.constant_if(false), ..value })
    }

    /// A variable in which a constant stays one.
    pub(super) fn bind(&mut self, name: &Text, id: (usize, usize), value: Val) -> Outcome<Val> {
        if self.frame.variables.len() > MOST_VARIABLES {
            return self.refuse("a function has more than 4,000 variables", "use an array");
        }
        let holder = Holder::Local(self.frame.instance, id);
        self.note_carried(holder, &value.ty);
        let ty = self.grow(holder, &value.ty)?;
        let (value, is_assigned) = (self.as_type(value, ty)?, self.assigned.contains(&holder));
        let is_large = matches!(value.expr.holds(), Type::Data(_));
        let is_parameter = matches!(&value.expr, Expr::Local(local) if self.frame.parameters.last() == Some(local) && id.1 > 1);
        let is_fixed = is_parameter || (is_large && (value.expr.is_constant() || value.expr.is_read_only()));
        let range = self.range_of(&value.expr);
        let expr = match value.expr.holds() == Type::Nothing {
            true => self.copied(name, value).expr,
            false if is_fixed && !is_assigned => value.expr,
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
        if !is_assigned && range != [None; 2] {
            self.frame.ranges.insert(expr.clone(), range);
        }
        let loops = self.frame.loops.len();
        self.frame.variables.push(Binding { name: name.clone(), holder, expr, loops, is_captured: false });
        Ok(Val::unit())
    }

    pub(super) fn binding(&self, name: &str) -> Option<Binding> {
        self.frame.variables.iter().rev().find(|binding| &*binding.name == name).cloned()
    }

    pub(super) fn variable(&mut self, name: &Text) -> Outcome<Val> {
        match self.binding(name) {
            Some(Binding { holder, expr, .. }) => Ok(Val { ty: self.type_in(holder), expr }),
            None => self.refuse(
                format!("`{name}` is not defined here"),
                "correct the name; a constant of the top level is `global::NAME`, and a function is passed as `|x| name(x)`",
            ),
        }
    }

    pub(super) fn this(&mut self) -> Outcome<Val> {
        match self.frame.this.clone() {
            This::Unbound => self.fail(),
            This::Receiver | This::ChangedReceiver => self.variable(&"this".into()),
            This::Memory(path) => {
                let memory = self.memory()?;
                self.follow(memory, &self.links_of(&path))
            }
        }
    }

    pub(super) fn links_of(&self, path: &[Text]) -> Vec<Link<'static>> {
        path.iter().map(|name| Link::new(Access::Field(name.clone()), self.frame.at)).collect()
    }

    /// The node's whole state.
    pub(super) fn memory(&mut self) -> Outcome<Val> {
        let first = Ty::record([]).join(&self.met(&Source::Memory(self.frame.node)));
        let ty = self.grow(Holder::This(self.frame.node), &first)?;
        let (holds, node) = (self.pass.layouts.of(&ty), self.frame.node);
        let name = format!("this_{}", self.interface.nodes[node as usize]);
        let first = Literal::Zero(holds.clone());
        let field = Field { holds: holds.clone(), first, owner: Some(node), variable: StateVariable::This };
        self.pass.memories.insert(node, (name.clone().into(), field));
        Ok(Val { ty, expr: Expr::Field(Variable { name: name.into(), holds }) })
    }

    /// What a chain starts with, and its links. As in Rhai, their indexes and arguments are evaluated first.
    pub(super) fn links<'s>(&mut self, chain: &'s Syntax) -> Outcome<(&'s Syntax, Vec<Link<'s>>)> {
        let (mut root, mut steps) = (chain, Vec::new());
        while let Kind::Field { of, .. } | Kind::Index { of, .. } | Kind::Method { of, .. } = &root.kind {
            steps.insert(0, root);
            root = of;
        }
        let steps_have_closure_as_index =
            steps.iter().any(|step| matches!(&step.kind, Kind::Index { index, .. } if is_closure(index)));
        let operands = steps.iter().flat_map(|step| match &step.kind {
            Kind::Index { index, .. } => std::slice::from_ref(&**index),
            Kind::Method { arguments, .. } => arguments,
            _ => &[],
        });
        let operands = operands.filter(|operand| !is_closure(operand));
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
                    let arguments = operands
                        .by_ref()
                        .take(arguments.iter().filter(|it| !is_closure(it)).count())
                        .collect();
                    (Access::Method(name.text.clone(), arguments, step), is_optional, name.at)
                }
                _ => continue,
            };
            links.push(Link { access, is_optional: *is_optional, at });
        }
        if steps_have_closure_as_index {
            return self.refuse_closure();
        }
        // What a method does must not change the operands of later links.
        let is_method = |link: &Link<'_>| matches!(link.access, Access::Method(..));
        if links.iter().any(|link| link.is_optional)
            || links.iter().rev().skip(1).any(is_method)
            || root.root().is_none()
        {
            self.stabilize(&mut links);
        }
        Ok((root, links))
    }

    /// Makes the operands of links safe to use twice, later, or not at all.
    pub(super) fn stabilize(&mut self, links: &mut [Link<'_>]) {
        for link in links {
            let operands = match &mut link.access {
                Access::Field(_) => &mut [],
                Access::Index(index) => std::slice::from_mut(index),
                Access::Method(_, arguments, _) => arguments,
            };
            operands.iter_mut().for_each(|operand| *operand = self.copied("operand", operand.clone()));
        }
    }

    pub(super) fn chain(&mut self, chain: &Syntax) -> Outcome<Val> {
        let (root, links) = self.links(chain)?;
        self.check_locks(root, &links)?;
        let value = self.follow_from(root, links)?;
        self.with_keys_read(value)
    }

    /// The first method of a chain may change the variable that the chain starts with.
    pub(super) fn follow_from(&mut self, root: &Syntax, mut links: Vec<Link<'_>>) -> Outcome<Val> {
        let first_method = links.iter().enumerate().find_map(|(index, link)| match link.access {
            Access::Method(_, _, call) => Some((index, call)),
            _ => None,
        });
        if let Some((index, call)) = first_method {
            let changes = self.changes_receiver(call)?;
            if let (0, Kind::This, This::Memory(path), false) =
                (index, &root.kind, self.frame.this.clone(), changes)
                && let (Some(callee), Access::Method(_, arguments, _)) =
                    (self.callee(call)?, &links[0].access)
                && path.is_empty()
            {
                let result = self.call_script(callee, This::Memory(path), arguments.clone())?;
                return self.follow(result, &links[1..]);
            }
            if changes && self.place(root, &[])?.is_some() {
                self.stabilize(&mut links);
                return self.follow_with_change(root, links, index);
            }
        }
        let root = self.value(root)?;
        self.follow(root, &links)
    }

    /// `method` is the index of the link that changes what it is called on.
    fn follow_with_change(&mut self, root: &Syntax, mut links: Vec<Link<'_>>, method: usize) -> Outcome<Val> {
        if let Some(optional) = links[..=method].iter().position(|link| link.is_optional) {
            links[optional].is_optional = false;
            let whole = self.value(root)?;
            let owner = self.follow(whole, &links[..optional])?;
            let owner = self.stable(owner);
            return self.choose(self.is(&owner, Case::Unit), &mut |this, is_absent| {
                if is_absent { Ok(Val::unit()) } else { this.follow_with_change(root, links.clone(), method) }
            });
        }
        let Some(place) = self.place(root, &links[..method])? else { return self.fail() };
        self.frame.at = links[method].at;
        let result = self.change_by_method(&place, &links[method])?;
        self.follow(result, &links[method + 1..])
    }

    pub(super) fn follow(&mut self, mut value: Val, links: &[Link<'_>]) -> Outcome<Val> {
        for (position, link) in links.iter().enumerate() {
            self.frame.at = link.at;
            if link.is_optional && value.ty.has(Case::Unit) {
                return self.split(value, &mut |this, value| match value.case() {
                    Case::Unit => Ok(value),
                    _ => this.follow(value, &links[position..]),
                });
            }
            let is_plain =
                value.ty.case() == Some(Case::Record) && !matches!(link.access, Access::Method(..));
            let is_item = value.ty.case() == Some(Case::List) && matches!(link.access, Access::Index(_));
            self.charge(if is_plain {
                1
            } else if is_item && self.is_live() {
                2
            } else {
                1 + CALL
            });
            value = match link.access.clone() {
                Access::Field(name) => self.split(value, &mut |this, owner| this.field(owner, &name))?,
                Access::Index(index) => {
                    self.split_all(vec![value, index], &mut |this, both| this.index(&both[0], &both[1]))?
                }
                Access::Method(..) => self.method(value, link)?,
            };
        }
        Ok(value)
    }

    pub(super) fn field(&mut self, owner: Val, name: &Text) -> Outcome<Val> {
        match owner.case() {
            Case::Context => self.context_field(name),
            Case::Params => self.param(name),
            Case::World => {
                self.note_observed(Some(name));
                self.field(self.observation(), name)
            }
            Case::Record => self.field_of_map(&owner, name),
            Case::Unit | Case::Bool if &**name != "tag" => self.fail(),
            _ => self.property(name, owner),
        }
    }

    pub(super) fn index(&mut self, owner: &Val, index: &Val) -> Outcome<Val> {
        match (owner.case(), index.case()) {
            (Case::List, Case::Int) => self.checked_item(owner.clone(), index.expr.clone()),
            (Case::Record | Case::World | Case::Params, Case::Choice) => {
                let owner = self.stable(owner.clone());
                self.for_each_choice(index.clone(), &mut |this, name| this.field(owner.clone(), name))
            }
            (Case::Record | Case::World | Case::Params, Case::Text) => {
                let record = self.data(owner.clone())?;
                self.for_each_field(record, index, &mut |this, record, name| match name {
                    Some(name) => this.field_of_map(record, name),
                    None => Ok(Val::unit()),
                })
            }
            (Case::Choice | Case::Text, Case::Int) => self.letter_of(owner, index),
            (_, Case::Message) | (Case::Message, _) => self.refuse_message(),
            (Case::Int, Case::Int) => self.refuse("it may take a bit of a number", "use `>>` and `&`"),
            (_, Case::Float) if index.ty.may_be_whole => self.refuse_whole(),
            (Case::Float, _) if owner.ty.may_be_whole => self.refuse_whole(),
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
}
