//! The printer of C99. A leaf's error is a flag in the context, so its result is just its value.

use heck::ToShoutySnakeCase;

use super::{Lines, items, operation};
use arbitree_ir::names::c_member;
use arbitree_ir::{
    Block, Expr, Function, Helper, LeafCall, Literal, Module, Op, Origin, Receiver, Stmt, Type, any,
};

pub(crate) fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if !b"\"\\?".contains(&byte) => quoted.push(byte.into()),
            _ => quoted += &format!("\\{byte:03o}"),
        }
    }
    quoted + "\""
}

fn is_void(holds: &Type) -> bool {
    *holds == Type::Unit || *holds == Type::Unit.or_error()
}

#[derive(Clone)]
pub(crate) struct CPrinter<'a> {
    pub(super) module: &'a Module,
    /// What all public names start with, and the same in upper case.
    pub(super) prefix: String,
    pub(super) upper: String,
    /// The lists that the present function passes to leaves.
    lists: Vec<Expr>,
    needs_graph: Vec<bool>,
    out: Lines,
}

impl<'a> CPrinter<'a> {
    pub(crate) fn new(module: &'a Module, graph: &str) -> Self {
        let prefix = format!("{graph}_");
        Self {
            module,
            upper: prefix.to_uppercase(),
            prefix,
            lists: Vec::new(),
            needs_graph: module.needs_graph(),
            out: Lines::default(),
        }
    }

    /// Declares `name` as a `holds`.
    pub(crate) fn declaration(&self, holds: &Type, name: &str) -> String {
        let own = |word: &str| format!("{}{word} {name}", self.prefix);
        match holds {
            Type::Unit => format!("void {name}"),
            Type::Bool | Type::Nothing => format!("bool {name}"),
            Type::Int if self.module.is_32_bit() => format!("int32_t {name}"),
            Type::Float if self.module.is_32_bit() => format!("float {name}"),
            Type::Choice => own("choice"),
            Type::Data(data) => own(&data.name),
            Type::U32 => format!("uint32_t {name}"),
            Type::U64 => format!("uint64_t {name}"),
            Type::Index => format!("size_t {name}"),
            Type::Int | Type::Time => format!("int64_t {name}"),
            Type::Float => format!("double {name}"),
            Type::Text => format!("const char *{name}"),
            Type::Value => own("value"),
            Type::Key => own("key"),
            Type::Node => own("node"),
            Type::Status => own("status"),
            Type::Event => own("event"),
            Type::Step | Type::Last | Type::Next => own("step"),
            Type::Layer => own("layer"),
            Type::Command => own("command"),
            Type::Outcome => format!("enum outcome {name}"),
            Type::Call => format!("enum call {name}"),
            Type::CommandRef => format!("const {}command *{name}", self.prefix),
            Type::Result(value) => self.declaration(value, name),
            Type::Array(item, length) => self.declaration(item, &format!("{name}[{length}]")),
            Type::List(item) => self.declaration(item, &format!("const *{name}")),
        }
    }

    /// The name of a static function or table, which must differ from every public one.
    fn private(&self, name: &str) -> String {
        if name.starts_with(&self.prefix) { format!("own_{name}") } else { name.into() }
    }

    pub(crate) fn literal(&self, constant: &Literal) -> String {
        match constant {
            Literal::Bool(flag) => flag.to_string(),
            Literal::U32(u32::MAX) => "UINT32_MAX".into(),
            Literal::U32(count) => count.to_string(),
            Literal::U64(count @ ..=0x7fff_ffff) => count.to_string(),
            Literal::U64(count) => format!("UINT64_C({count})"),
            Literal::Time(micros) => format!("INT64_C({micros})"),
            Literal::Int(i64::MIN) => "INT64_MIN".into(),
            Literal::Int(-0x8000_0000) => "INT32_MIN".into(),
            Literal::Int(whole) => whole.to_string(),
            Literal::Float(bits) if self.module.is_32_bit() => super::float(*bits, true) + "f",
            Literal::Float(bits) => super::float(*bits, false),
            Literal::Choice(text) => self.choice(Some(text)),
            Literal::Zero(_) => self.made(&constant.clone().into()),
            Literal::Text(text) => string(text),
            Literal::Unset => format!("{}unset()", self.prefix),
            Literal::Named(Type::Node, name) => [&self.upper, "NODE_", name].concat(),
            Literal::Named(Type::Key, name) => [&self.upper, "KEY_", name].concat(),
            Literal::Named(of, name) => {
                format!("{}{}_{}", self.upper, format!("{of:?}").to_uppercase(), name.to_shouty_snake_case())
            }
            Literal::NoNode => format!("{}NO_NODE", self.upper),
            Literal::Zeros(item, _) => if *item == Type::Bool { "{false}" } else { "{0}" }.into(),
            Literal::Done => String::new(),
        }
    }

    /// The tables, and then the functions, each after those that it calls.
    pub(crate) fn definitions(mut self) -> String {
        for (name, (holds, found)) in &self.module.tables {
            let declaration = self.declaration(holds, &self.private(name));
            self.out.line(&format!(
                "static const {declaration}[] = {{{}}};",
                items(found.iter().map(|item| self.literal(item)), 0)
            ));
        }
        for (position, constant) in self.module.constants() {
            let declaration = self.declaration(&constant.holds(), &format!("table_{position}"));
            self.out.line(&format!("static const {declaration} = {};", self.initializer(constant)));
        }
        let helpers = self.module.helpers().into_iter().filter_map(|helper| {
            Some((helper.function(self.module.is_32_bit())?, helper.receiver() == Receiver::Graph))
        });
        let own = self.module.callees_first().into_iter();
        let own = own.map(|index| (&self.module.functions[index], self.needs_graph[index]));
        let mut remark = "";
        for (function, needs_graph) in Vec::from_iter(helpers.chain(own)) {
            if !self.out.text.is_empty() {
                self.out.line("");
            }
            if std::mem::replace(&mut remark, &function.remark) != function.remark && !remark.is_empty() {
                self.out.line(&format!("/* {remark} */"));
            }
            self.function(function, needs_graph);
        }
        self.out.text.shrink_to_fit();
        self.out.text
    }

    fn function(&mut self, function: &Function, needs_graph: bool) {
        let parameters =
            function.parameters.iter().map(|parameter| self.declaration(&parameter.holds, &parameter.name));
        let graph = needs_graph.then(|| format!("{}graph *g", self.prefix));
        let parameters = Vec::from_iter(graph.into_iter().chain(parameters)).join(", ");
        let head = format!(
            "{}({})",
            self.private(&function.name),
            if parameters.is_empty() { "void" } else { &parameters }
        );
        let inline = if function.origin == Origin::Helper { "inline " } else { "" };
        self.out.open(&format!("static {inline}{}", self.declaration(&function.result, &head)));
        self.declare_lists(&function.body);
        self.block(&function.body, true);
        self.out.close();
    }

    /// C++ has no compound literals, so each list of arguments is a variable.
    fn declare_lists(&mut self, body: &Block) {
        self.lists.clear();
        arbitree_ir::visit(body, &mut |expr| {
            if let Expr::List(holds, items) = expr
                && !items.is_empty()
                && !self.lists.contains(expr)
            {
                let declaration = self.declaration(holds, &format!("const list_{}[]", self.lists.len()));
                let storage =
                    if items.iter().all(Expr::is_literal) && *holds != Type::Value { "static " } else { "" };
                let items = Vec::from_iter(items.iter().map(|item| self.expr(item))).join(", ");
                self.out.line(&format!("{storage}{declaration} = {{{items}}};"));
                self.lists.push(expr.clone());
            }
        });
    }

    /// At the end of a block that `is_last` in its function, a `return` without a value is left out.
    fn block(&mut self, block: &Block, is_last: bool) {
        for (index, stmt) in (1..).zip(block) {
            self.stmt(stmt, is_last && index == block.len());
        }
    }

    fn stmt(&mut self, stmt: &Stmt, is_last: bool) {
        match stmt {
            Stmt::Assign(array, None, Expr::Literal(Literal::Zeros(item, length))) => {
                self.out.open(&format!("for (uint32_t index = 0; index < {length}; index++)"));
                self.out.line(&format!(
                    "{}[index] = {};",
                    self.expr(array),
                    if *item == Type::Bool { "false" } else { "0" }
                ));
                self.out.close();
            }
            Stmt::Remark(text) => self.out.line(&format!("/* {text} */")),
            Stmt::Let(..)
            | Stmt::Assign(..)
            | Stmt::Do(_)
            | Stmt::Break
            | Stmt::Continue
            | Stmt::Return(_) => {
                self.simple(stmt, is_last).into_iter().flatten().for_each(|line| self.out.line(&line));
            }
            Stmt::If(condition, then, otherwise) => {
                self.out.open(&format!("if ({})", self.expr(condition)));
                self.block(then, is_last);
                let mut otherwise = otherwise;
                while let [Stmt::If(condition, then, next)] = &otherwise[..] {
                    self.out.reopen(&format!("else if ({})", self.expr(condition)));
                    self.block(then, is_last);
                    otherwise = next;
                }
                if !otherwise.is_empty() {
                    self.out.reopen("else");
                    self.block(otherwise, is_last);
                }
                self.out.close();
            }
            Stmt::While(condition, body) => {
                self.repeat(&format!("while ({})", self.expr(condition)), None, body)
            }
            Stmt::For(counter, count, body) => {
                self.repeat(
                    &format!("for (uint32_t {0} = 0; {0} < {count}; {0}++)", self.expr(counter)),
                    None,
                    body,
                );
            }
            Stmt::ForEach(item, table, body) => {
                let (length, name) = (table.holds().bytes().1, self.expr(item));
                let first =
                    format!("{} = {}[index];", self.declaration(&item.holds(), &name), self.expr(table));
                self.repeat(&format!("for (size_t index = 0; index < {length}; index++)"), Some(first), body);
            }
            Stmt::Switch(value, arms) => {
                self.out.open(&format!("switch ({})", self.expr(value)));
                for (index, arm) in (1..).zip(arms) {
                    let mut labels = Vec::from_iter(
                        arm.labels.iter().map(|label| format!("case {}:", self.literal(label))),
                    );
                    let last = labels.pop().filter(|_| index < arms.len());
                    labels.iter().filter(|_| last.is_some()).for_each(|label| self.out.line(label));
                    let (label, end) = (
                        last.unwrap_or("default:".into()),
                        (!arm.body.last().is_some_and(Stmt::leaves)).then_some("break;"),
                    );
                    match arm
                        .body
                        .iter()
                        .map(|stmt| self.simple(stmt, false).filter(|_| !matches!(stmt, Stmt::Let(..))))
                        .collect::<Option<Vec<_>>>()
                    {
                        Some(code) => self.out.line(
                            &Vec::from_iter(
                                [label].into_iter().chain(code.concat()).chain(end.map(String::from)),
                            )
                            .join(" "),
                        ),
                        None => {
                            self.out.open(&label);
                            self.block(&arm.body, false);
                            end.into_iter().for_each(|end| self.out.line(end));
                            self.out.close();
                        }
                    }
                }
                self.out.close();
            }
        }
    }

    fn repeat(&mut self, head: &str, first: Option<String>, body: &Block) {
        self.out.open(head);
        first.into_iter().for_each(|first| self.out.line(&first));
        self.block(body, false);
        self.out.close();
    }

    /// The lines of a statement without blocks.
    fn simple(&self, stmt: &Stmt, is_last: bool) -> Option<Vec<String>> {
        let evaluate = |value: &Expr| {
            let cast = if matches!(value, Expr::Op(Op::Select | Op::Failed, ..)) { "(void)" } else { "" };
            Vec::from_iter(value.has_effects().then(|| format!("{cast}{};", self.expr(value))))
        };
        Some(match stmt {
            Stmt::Let(_, value) | Stmt::Assign(_, _, value) if is_void(&value.holds()) => evaluate(value),
            Stmt::Return(Some(value)) if is_void(&value.holds()) => {
                [evaluate(value), Vec::from_iter((!is_last).then(|| "return;".into()))].concat()
            }
            Stmt::Let(variable, value) => vec![format!(
                "{} = {};",
                self.declaration(&variable.holds(), &self.expr(variable)),
                self.initializer(value)
            )],
            Stmt::Assign(target, operator, value) => {
                vec![format!(
                    "{} {}= {};",
                    self.expr(target),
                    operator.map_or("", |operator| operator.symbol()),
                    self.expr(value)
                )]
            }
            Stmt::Do(expr) => evaluate(expr),
            Stmt::Return(Some(value)) => vec![format!("return {};", self.expr(value))],
            Stmt::Return(None) => Vec::from_iter((!is_last).then(|| "return;".into())),
            Stmt::Break => vec!["break;".into()],
            Stmt::Continue => vec!["continue;".into()],
            _ => return None,
        })
    }

    /// The type in which a leaf gets its parameters.
    pub(crate) fn arguments_type(&self, leaf: &str) -> String {
        format!("{}arguments_{leaf}", self.prefix)
    }

    fn leaf(&self, LeafCall { leaf, call, arguments, members }: &LeafCall) -> String {
        let mut arguments = Vec::from_iter(arguments.iter().map(|argument| self.expr(argument)));
        if !members.is_empty() {
            let members = arguments.split_off(arguments.len() - members.len()).join(", ");
            arguments.push(format!("{}MAKE({}){{{members}}}", self.upper, self.arguments_type(leaf)));
        }
        arguments.insert(0, "&g->ctx".into());
        format!("{}{leaf}_{}({})", self.prefix, call.name(), arguments.join(", "))
    }

    pub(super) fn call(&self, name: &str, receiver: Option<&str>, arguments: &[Expr]) -> String {
        let arguments = receiver
            .map(String::from)
            .into_iter()
            .chain(arguments.iter().map(|argument| self.expr(argument)));
        format!("{name}({})", Vec::from_iter(arguments).join(", "))
    }

    pub(crate) fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Literal(constant) => self.literal(constant),
            Expr::Local(variable) => variable.name.to_string(),
            Expr::Field(field) => format!("g->state.{}", field.name),
            Expr::Table(table) => self.private(&table.name),
            Expr::Context(member) => format!("g->ctx.{}", member.name),
            Expr::Board(key) => format!("g->ctx.now.board.{}", c_member(&key.name)),
            Expr::Dynamic(value) => format!(
                "{}{}({})",
                self.prefix,
                format!("{:?}", value.holds()).to_lowercase(),
                self.expr(value)
            ),
            Expr::List(_, items) if items.is_empty() => "NULL, 0".into(),
            Expr::List(_, items) => {
                format!(
                    "list_{}, {}",
                    self.lists.iter().position(|list| list == expr).unwrap_or(0),
                    items.len()
                )
            }
            Expr::Op(op, holds, operands) => self.operation(expr, op, holds, operands),
            Expr::Member(owner, member) if matches!(**owner, Expr::Op(Op::World, ..)) => {
                format!("g->ctx.world->{}", c_member(&member.name))
            }
            Expr::Item(array, index) => format!("{}[{}]", self.expr(array), self.expr(index)),
            Expr::Member(owner, member) => format!("{}.{}", self.expr(owner), c_member(&member.name)),
            Expr::OneOf(value, labels) => format!(
                "({})",
                self.expr(&any(labels.iter().map(|label| value.clone().equals(label.clone()))))
            ),
            Expr::Call(callee, _, arguments) => self.call(
                &self.private(&self.module.functions[*callee].name),
                self.needs_graph[*callee].then_some("g"),
                arguments,
            ),
            // These convert between types that are one and the same in C.
            Expr::Helper(Helper::StatusOf | Helper::StepOf | Helper::ToLast, arguments) => {
                self.expr(&arguments[0])
            }
            Expr::Helper(Helper::FinishCall, _) => "finish_call(g)".into(),
            Expr::Helper(Helper::Reveal, arguments) => {
                format!("ctx_reveal(&g->ctx, &{})", self.expr(&arguments[0]))
            }
            Expr::Helper(helper, arguments) => match helper.receiver() {
                receiver if helper.function(false).is_some() => self.call(
                    &self.private(helper.name()),
                    (receiver == Receiver::Graph).then_some("g"),
                    arguments,
                ),
                Receiver::None => self.call(helper.name(), None, arguments),
                Receiver::Context => self.call(&format!("ctx_{}", helper.name()), Some("&g->ctx"), arguments),
                Receiver::Graph => self.call(helper.name(), Some("g"), arguments),
            },
            Expr::Leaf(leaf) => self.leaf(leaf),
            Expr::Not(_) | Expr::All(_) | Expr::Any(_) | Expr::Binary(..) => {
                operation(expr, |operand| self.expr(operand)).unwrap_or_default()
            }
        }
    }
}
