//! The printer of Rust. Functions become methods of the template's `Tick`.

use arbitree_agent::Call;

use super::{Lines, items, operation};
use arbitree_ir::names::rust_member;
use arbitree_ir::{
    Block, Expr, Function, Helper, LeafCall, Literal, Module, Op, Origin, Receiver, Stmt, Type, Variable,
    mentions,
};

pub(crate) struct RustPrinter<'a> {
    pub(super) module: &'a Module,
    needs_graph: Vec<bool>,
    out: Lines,
}

impl<'a> RustPrinter<'a> {
    pub(crate) fn new(module: &'a Module) -> Self {
        let needs_graph = module.needs_graph();
        Self { module, needs_graph, out: Lines::default() }
    }

    pub(crate) fn type_name(&self, holds: &Type) -> String {
        match holds {
            Type::Unit | Type::Nothing => "()".into(),
            Type::Int if self.module.is_32_bit() => "i32".into(),
            Type::Float if self.module.is_32_bit() => "f32".into(),
            Type::Data(data) => self.data_name(data),
            Type::Command if self.module.scripts.is_some() => "Command".into(),
            Type::Bool => "bool".into(),
            Type::U32 => "u32".into(),
            Type::U64 => "u64".into(),
            Type::Index => "usize".into(),
            Type::Int | Type::Time => "i64".into(),
            Type::Float => "f64".into(),
            Type::Text => "&'static str".into(),
            Type::Choice
            | Type::Value
            | Type::Key
            | Type::Node
            | Type::Status
            | Type::Outcome
            | Type::Event
            | Type::Call
            | Type::Step
            | Type::Next
            | Type::Layer => format!("{holds:?}"),
            Type::Last => "Option<(usize, Status)>".into(),
            Type::Command => "L::Command".into(),
            Type::CommandRef => "Option<&L::Command>".into(),
            Type::Result(value) => format!("Result<{}, Error>", self.type_name(value)),
            Type::Array(item, length) => format!("[{}; {length}]", self.type_name(item)),
            Type::List(item) => format!("&[{}]", self.type_name(item)),
        }
    }

    pub(crate) fn literal(&self, constant: &Literal) -> String {
        match constant {
            Literal::Bool(flag) => flag.to_string(),
            Literal::U32(u32::MAX) => "u32::MAX".into(),
            Literal::U32(count) => count.to_string(),
            Literal::U64(count) => count.to_string(),
            Literal::Time(micros) => format!("{micros}_i64"),
            Literal::Int(whole) if i32::try_from(*whole).is_err() => format!("{whole}_i64"),
            Literal::Int(whole) => whole.to_string(),
            Literal::Float(bits) => super::float(*bits, self.module.is_32_bit()),
            Literal::Choice(text) => {
                let name = self.module.scripts.iter().find_map(|scripts| scripts.choices.get(text));
                format!(
                    "Choice::{}",
                    name.map_or(String::new(), |name| heck::ToUpperCamelCase::to_upper_camel_case(&**name))
                )
            }
            Literal::Zero(Type::Next) => "Next::Child(0)".into(),
            Literal::Zero(Type::Nothing) => "()".into(),
            Literal::Zero(holds) => format!("<{}>::ZERO", self.type_name(holds)),
            Literal::Text(text) => format!("{text:?}"),
            Literal::Unset => "Value::Unset".into(),
            Literal::Named(of, name) => format!("{}::{name}", self.type_name(of)),
            Literal::NoNode => "NO_NODE".into(),
            Literal::Zeros(item, length) => {
                format!("[{}; {length}]", if *item == Type::Bool { "false" } else { "0" })
            }
            Literal::Done => "Ok(())".into(),
        }
    }

    pub(crate) fn tables(&self) -> String {
        let table = |(name, (holds, found)): (&arbitree_ir::Name, &(Type, Vec<Literal>))| {
            let holds = self.type_name(&holds.clone().array(found.len()));
            format!(
                "    static {}: {holds} = [{}];\n",
                name.to_uppercase(),
                items(found.iter().map(|each| self.literal(each)), 1)
            )
        };
        let constant = |(index, constant): (usize, &Expr)| {
            format!(
                "    static TABLE_{index}: {} = {};\n",
                self.type_name(&constant.holds()),
                self.expr(constant)
            )
        };
        self.module
            .tables
            .iter()
            .map(table)
            .chain(self.module.constants().into_iter().map(constant))
            .collect()
    }

    /// The methods, callers first, and the helpers that need the graph.
    pub(crate) fn methods(mut self) -> String {
        let mut remark = "";
        self.out.depth = 2;
        for index in self.module.callees_first().into_iter().rev() {
            let function = &self.module.functions[index];
            if std::mem::replace(&mut remark, &function.remark) != function.remark && !remark.is_empty() {
                self.out.line(&format!("// {remark}"));
            }
            self.function(function, self.needs_graph[index], if index == 0 { "pub(super) " } else { "" });
        }
        self.helpers(Receiver::Graph)
    }

    /// The helpers that need only their arguments.
    pub(crate) fn free_functions(mut self) -> String {
        self.out.depth = 1;
        self.helpers(Receiver::None)
    }

    fn helpers(mut self, receiver: Receiver) -> String {
        for helper in self.module.helpers().into_iter().filter(|helper| helper.receiver() == receiver) {
            if let Some(function) = helper.function(self.module.is_32_bit()) {
                self.function(function, receiver == Receiver::Graph, "");
            }
        }
        self.out.text
    }

    fn function(&mut self, function: &Function, needs_graph: bool, visibility: &str) {
        let receiver = needs_graph.then(|| match function.origin {
            Origin::Script | Origin::Conversion | Origin::Helper => "&self".to_owned(),
            Origin::Rule | Origin::ScriptThatChanges => "&mut self".to_owned(),
        });
        let parameter =
            |parameter: &Variable| format!("{}: {}", parameter.name, self.type_name(&parameter.holds));
        let parameters =
            Vec::from_iter(receiver.into_iter().chain(function.parameters.iter().map(parameter)));
        let result = match &function.result {
            Type::Unit => String::new(),
            result => format!(" -> {}", self.type_name(result)),
        };
        self.out.open(&format!("{visibility}fn {}({}){result}", function.name, parameters.join(", ")));
        self.block(&function.body, true);
        self.out.close();
        self.out.line("");
    }

    /// An expression that is no operand. Rust warns of brackets around it.
    fn whole_expr(&self, expr: &Expr) -> String {
        let text = self.expr(expr);
        if matches!(expr, Expr::Op(Op::Cast, ..)) { text[1..text.len() - 1].into() } else { text }
    }

    /// The last statement of a block that `is_last` in its function needs no `return`.
    fn block(&mut self, block: &Block, is_last: bool) {
        for (index, stmt) in block.iter().enumerate() {
            self.stmt(stmt, &block[index + 1..], is_last && index + 1 == block.len());
        }
    }

    fn stmt(&mut self, stmt: &Stmt, rest: &[Stmt], is_last: bool) {
        match stmt {
            Stmt::Let(variable, value) => {
                let mutable = if rest.iter().any(|later| later.writes(variable)) { "mut " } else { "" };
                // Nothing else would settle the type of a bare number.
                let holds = match value {
                    Expr::Literal(Literal::U32(_) | Literal::Float(_)) => {
                        format!(": {}", self.type_name(&value.holds()))
                    }
                    _ if self.module.scripts.is_some()
                        && matches!(value.holds(), Type::Int | Type::Float) =>
                    {
                        format!(": {}", self.type_name(&value.holds()))
                    }
                    _ => String::new(),
                };
                self.out.line(&format!(
                    "let {mutable}{}{holds} = {};",
                    self.expr(variable),
                    self.whole_expr(value)
                ));
            }
            Stmt::Remark(text) => self.out.line(&format!("// {text}")),
            Stmt::Assign(..) | Stmt::Do(_) | Stmt::Break | Stmt::Continue | Stmt::Return(_) => {
                let has_value = is_last && matches!(stmt, Stmt::Return(Some(_)));
                self.out.line(
                    &(self.simple(stmt, is_last).unwrap_or_default() + if has_value { "" } else { ";" }),
                );
            }
            Stmt::If(condition, then, otherwise) => {
                self.out.open(&format!("if {}", self.expr(condition)));
                self.block(then, is_last);
                let mut otherwise = otherwise;
                while let [Stmt::If(condition, then, next)] = &otherwise[..] {
                    self.out.reopen(&format!("else if {}", self.expr(condition)));
                    self.block(then, is_last);
                    otherwise = next;
                }
                if !otherwise.is_empty() {
                    self.out.reopen("else");
                    self.block(otherwise, is_last);
                }
                self.out.close();
            }
            Stmt::While(Expr::Literal(Literal::Bool(true)), body) => self.repeat("loop", body),
            Stmt::While(condition, body) => self.repeat(&format!("while {}", self.expr(condition)), body),
            Stmt::For(counter, count, body) => {
                let name = if mentions(body, counter) { self.expr(counter) } else { "_".into() };
                self.repeat(&format!("for {name} in 0..{count}_u32"), body)
            }
            Stmt::ForEach(item, table, body) => {
                self.repeat(&format!("for &{} in &{}", self.expr(item), self.expr(table)), body)
            }
            Stmt::Switch(value, arms) => {
                self.out.open(&format!("match {}", self.expr(value)));
                for (index, arm) in (1..).zip(arms) {
                    let labels = if index == arms.len() { "_".into() } else { self.pattern(&arm.labels) };
                    match &arm.body[..] {
                        [] => self.out.line(&format!("{labels} => {{}}")),
                        [only]
                            if !matches!(only, Stmt::Do(expr) if expr.holds() != Type::Unit)
                                && let Some(code) = self.simple(only, is_last) =>
                        {
                            self.out.line(&format!("{labels} => {code},"))
                        }
                        _ => {
                            self.out.open(&format!("{labels} =>"));
                            self.block(&arm.body, is_last);
                            self.out.close();
                        }
                    }
                }
                self.out.close();
            }
        }
    }

    fn repeat(&mut self, head: &str, body: &Block) {
        self.out.open(head);
        self.block(body, false);
        self.out.close();
    }

    /// A statement that is also an expression, without its semicolon.
    fn simple(&self, stmt: &Stmt, is_last: bool) -> Option<String> {
        Some(match stmt {
            Stmt::Assign(target, operator, value) => {
                format!(
                    "{} {}= {}",
                    self.expr(target),
                    operator.map_or("", |operator| operator.symbol()),
                    self.expr(value)
                )
            }
            Stmt::Do(expr) => self.expr(expr),
            Stmt::Return(Some(value)) if is_last => self.whole_expr(value),
            Stmt::Return(Some(value)) => format!("return {}", self.whole_expr(value)),
            Stmt::Return(None) => "return".into(),
            Stmt::Break => "break".into(),
            Stmt::Continue => "continue".into(),
            _ => return None,
        })
    }

    pub(super) fn list(&self, items: &[Expr]) -> String {
        Vec::from_iter(items.iter().map(|item| self.expr(item))).join(", ")
    }

    pub(crate) fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Literal(constant) => self.literal(constant),
            Expr::Local(variable) => variable.name.to_string(),
            Expr::Field(field) => format!("self.state.{}", field.name),
            Expr::Table(table) => table.name.to_uppercase(),
            Expr::Context(member) => format!("self.ctx.{}", member.name),
            Expr::Board(key) => format!("self.ctx.now.board.{}", key.name),
            Expr::Dynamic(value) => format!("Value::{:?}({})", value.holds(), self.expr(value)),
            Expr::List(_, items) => format!("&[{}]", self.list(items)),
            // It is behind a test that fails, but `-1 as usize` does not compile.
            Expr::Item(array, target) if matches!(**target, Expr::Literal(Literal::Int(..0))) => {
                format!("{}[0]", self.expr(array))
            }
            Expr::Item(array, target) => {
                format!(
                    "{}[{}{}]",
                    self.expr(array),
                    self.expr(target),
                    if target.holds() == Type::Index || matches!(**target, Expr::Literal(Literal::U32(_))) {
                        ""
                    } else {
                        " as usize"
                    }
                )
            }
            Expr::Op(op, holds, operands) => self.operation(op, holds, operands),
            Expr::Member(owner, member) if matches!(**owner, Expr::Op(Op::World, ..)) => {
                format!("self.world.{}", rust_member(&member.name))
            }
            Expr::Member(owner, member) => format!("{}.{}", self.expr(owner), rust_member(&member.name)),
            Expr::OneOf(value, labels) => format!("matches!({}, {})", self.expr(value), self.pattern(labels)),
            Expr::Call(callee, _, arguments) => {
                let receiver = if self.needs_graph[*callee] { "self." } else { "Self::" };
                format!("{receiver}{}({})", self.module.functions[*callee].name, self.list(arguments))
            }
            Expr::Helper(helper, arguments) => {
                let receiver = match helper.receiver() {
                    Receiver::None => "",
                    Receiver::Context => "self.ctx.",
                    Receiver::Graph => "self.",
                };
                format!(
                    "{receiver}{}({}{})",
                    helper.name(),
                    if *helper == Helper::Reveal { "&" } else { "" },
                    self.list(arguments)
                )
            }
            Expr::Leaf(leaf) => self.leaf(leaf),
            Expr::Not(_) | Expr::All(_) | Expr::Any(_) | Expr::Binary(..) => {
                operation(expr, |operand| self.expr(operand)).unwrap_or_default()
            }
        }
    }

    /// The type in which a leaf gets its parameters. An underscore stays before a digit, as `a_1` and `a1` are two leaves.
    pub(crate) fn arguments_type(leaf: &str) -> String {
        let word = |word: &str| match word.chars().next() {
            Some(first @ 'a'..='z') => format!("{}{}", first.to_ascii_uppercase(), &word[1..]),
            _ => format!("_{word}"),
        };
        format!("Arguments{}", String::from_iter(leaf.split('_').map(word)))
    }

    fn leaf(&self, LeafCall { leaf, call, arguments, members }: &LeafCall) -> String {
        let mut arguments = Vec::from_iter(arguments.iter().map(|argument| self.expr(argument)));
        if !members.is_empty() {
            let values = arguments.split_off(arguments.len() - members.len());
            let fields =
                Vec::from_iter(members.iter().zip(values).map(|(name, value)| format!("{name}: {value}")));
            arguments.push(format!("{} {{ {} }}", Self::arguments_type(leaf), fields.join(", ")));
        }
        // A verifier takes a command, where the context gives an optional one.
        let command = (*call == Call::Verify).then(|| std::mem::replace(&mut arguments[0], "command".into()));
        let arguments = String::from_iter(arguments.iter().map(|argument| format!(", {argument}")));
        let has_queries =
            self.module.scripts.iter().any(|scripts| scripts.declared_queries().next().is_some());
        let queries = if has_queries { ", self.queries" } else { "" };
        let called = format!("self.leaves.{leaf}_{}(self.ctx, self.world{queries}{arguments})", call.name());
        command.map_or(called.clone(), |command| format!("{command}.map_or(Ok(true), |command| {called})"))
    }

    fn pattern(&self, labels: &[Literal]) -> String {
        Vec::from_iter(labels.iter().map(|each| self.literal(each))).join(" | ")
    }
}
