//! A script's syntax as a plain tree, for the type check, the debugger and the code generator.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::typing::Site;
use crate::value::{Text, Value};

/// A script with all that it imports.
pub struct Program {
    /// Each file comes after those that it needs, so the script itself is the last.
    pub files: Vec<File>,
    /// How many expressions it has. Their ids are below this.
    pub size: usize,
    /// How many characters Arbitree has put before the script's first line, as it does for an `expr`.
    pub indent: u32,
}

pub struct File {
    pub path: Text,
    /// The file that each of its `import`s stands for.
    pub imports: BTreeMap<String, Text>,
    pub top_level: Vec<Expr>,
    /// In the order of the text.
    pub functions: Vec<Function>,
}

pub struct Function {
    pub name: Text,
    pub params: Vec<Text>,
    pub is_private: bool,
    /// The `T` of `fn T.name()`.
    pub this_type: Option<Text>,
    pub body: Expr,
}

/// A line and a column, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(pub u32, pub u32);

pub struct Name {
    pub text: Text,
    pub at: Position,
}

/// An expression or a statement. As in Rhai, a statement has a value too.
pub struct Expr {
    pub id: usize,
    /// Where it starts.
    pub at: Position,
    pub kind: Kind,
}

pub enum Kind {
    Literal(Value),
    Char(char),
    Interpolation(Vec<Expr>),
    Array(Vec<Expr>),
    Map(Vec<(Name, Expr)>),
    Variable {
        module: Option<Text>,
        name: Text,
    },
    This,
    /// `is_optional` stands for `?.` and `?[`.
    Field {
        of: Box<Expr>,
        name: Name,
        is_optional: bool,
    },
    Index {
        of: Box<Expr>,
        index: Box<Expr>,
        is_optional: bool,
    },
    Method {
        of: Box<Expr>,
        name: Name,
        arguments: Vec<Expr>,
        is_optional: bool,
    },
    Call {
        module: Option<Text>,
        name: Name,
        arguments: Vec<Expr>,
        shares_scope: bool,
    },
    Unary(Text, Box<Expr>),
    Binary(Text, Box<Expr>, Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Coalesce(Vec<Expr>),
    Closure {
        params: Vec<Text>,
        body: Box<Expr>,
    },
    /// The bodies and branches of all other kinds are blocks.
    Block(Vec<Expr>),
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    Switch(Box<Expr>, Vec<Arm>),
    /// Without a condition, it is a `loop`.
    While {
        condition: Option<Box<Expr>>,
        body: Box<Expr>,
    },
    Do {
        body: Box<Expr>,
        condition: Box<Expr>,
        is_until: bool,
    },
    For {
        item: Text,
        counter: Option<Text>,
        over: Box<Expr>,
        body: Box<Expr>,
    },
    Try {
        body: Box<Expr>,
        error: Option<Text>,
        handler: Box<Expr>,
    },
    Let {
        name: Text,
        value: Box<Expr>,
        is_const: bool,
        is_exported: bool,
    },
    /// The operator is the `+` of `+=`.
    Assign {
        target: Box<Expr>,
        operator: Option<Text>,
        value: Box<Expr>,
    },
    Break(Option<Box<Expr>>),
    Continue,
    Return(Option<Box<Expr>>),
    Throw(Option<Box<Expr>>),
    Import {
        path: Text,
        alias: Text,
    },
    Export {
        name: Text,
        alias: Text,
    },
}

/// An arm of a `switch`. One without cases is the `_`.
pub struct Arm {
    pub cases: Vec<Label>,
    pub guard: Option<Expr>,
    pub body: Expr,
}

pub enum Label {
    Value(Value),
    Char(char),
    /// Its first and last number, and whether the last is included.
    Range(i64, i64, bool),
}

impl Program {
    pub fn main(&self) -> usize {
        self.files.len() - 1
    }

    pub fn site(&self, file: usize, Position(line, column): Position) -> Site {
        let indent = if (file, line) == (self.main(), 1) { self.indent } else { 0 };
        Site { file: self.files[file].path.clone(), line, column: column.saturating_sub(indent).max(1) }
    }

    /// The file that `alias::` stands for in the file `from`.
    pub fn module(&self, from: usize, alias: &str) -> Option<usize> {
        fn imported<'a>(statement: &'a Expr, wanted: &str) -> Option<&'a Text> {
            match &statement.kind {
                Kind::Import { path, alias } if &**alias == wanted => Some(path),
                _ => None,
            }
        }
        let file = &self.files[from];
        let bodies = file.functions.iter().flat_map(|function| function.body.statements());
        let name = file.top_level.iter().chain(bodies).find_map(|statement| imported(statement, alias))?;
        let path = file.imports.get(&**name)?;
        self.files.iter().position(|file| file.path == *path)
    }

    /// The calls that Rhai may resolve to a function of another file, each with its file and the function's name.
    ///
    /// Rhai looks a name up in the files of all callers, and remembers what it has found for any file.
    pub fn clashes(&self) -> Vec<(usize, Position, &str)> {
        let calls = Vec::from_iter(self.files.iter().map(File::plain_calls));
        let mut clashes = Vec::new();
        for (file, own_calls) in calls.iter().enumerate() {
            for (&(name, count), &at) in own_calls {
                let falls_to_callers =
                    file != self.main() && self.files[file].function(name, count).is_none();
                let replaces = |other: usize| {
                    other != file
                        && self.files[other].function(name, count).is_some()
                        && (falls_to_callers || calls[other].contains_key(&(name, count)))
                };
                if (0..self.files.len()).any(replaces) {
                    clashes.push((file, at, name));
                }
            }
        }
        clashes
    }

    /// The script's own function that a call in the file `from` runs, with its file.
    pub fn callee(&self, from: usize, call: &Expr) -> Option<(usize, &Function)> {
        let (module, name, count) = call.as_call()?;
        let file = module.map_or(Some(from), |alias| self.module(from, alias))?;
        Some((file, self.files[file].function(name, count)?))
    }
}

impl File {
    /// Its top level, and the bodies of its functions.
    pub fn code(&self) -> impl Iterator<Item = &Expr> {
        self.top_level.iter().chain(self.functions.iter().map(|function| &function.body))
    }

    /// Where each name is first called without a module, by its number of arguments.
    fn plain_calls(&self) -> BTreeMap<(&str, usize), Position> {
        let mut calls = BTreeMap::new();
        for code in self.code() {
            code.walk(&mut |part| {
                if let Some((None, name, count)) = part.as_call() {
                    calls.entry((name, count)).or_insert(part.at);
                }
                true
            });
        }
        calls
    }

    pub fn function(&self, name: &str, arguments: usize) -> Option<&Function> {
        self.functions.iter().find(|function| &*function.name == name && function.params.len() == arguments)
    }
}

impl Expr {
    /// Those of a block.
    pub fn statements(&self) -> &[Self] {
        if let Kind::Block(statements) = &self.kind { statements } else { &[] }
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Kind::Literal(Value::Text(text)) = &self.kind { Some(text) } else { None }
    }

    /// The module, name and number of parameters of the script's function that it would call. `in` calls `contains`.
    pub fn as_call(&self) -> Option<(Option<&str>, &str, usize)> {
        match &self.kind {
            Kind::Call { module, name, arguments, .. } => {
                Some((module.as_deref(), &name.text, arguments.len()))
            }
            Kind::Method { name, arguments, .. } => Some((None, &name.text, arguments.len())),
            Kind::Binary(operator, ..) if &**operator == "in" => Some((None, "contains", 2)),
            _ => None,
        }
    }

    /// Whether it, or a part of it, passes `test`.
    pub fn has(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.has(test))
    }

    /// The names of the variables that it uses, but for the parameters of closures within them.
    pub fn variables(&self) -> BTreeSet<&Text> {
        let mut names = BTreeSet::from_iter(self.parts().into_iter().flat_map(Self::variables));
        match &self.kind {
            Kind::Variable { module: None, name } => names.extend([name]),
            Kind::Closure { params, .. } => names.retain(|name| !params.contains(name)),
            _ => {}
        }
        names
    }

    /// The variable or `this` at the start of a chain of fields and indexes, if it is one.
    pub fn root(&self) -> Option<&Self> {
        match &self.kind {
            Kind::Variable { .. } | Kind::This => Some(self),
            Kind::Field { of, .. } | Kind::Index { of, .. } => of.root(),
            _ => None,
        }
    }

    /// Calls `visit` on it and on all within it, but for what is within those for which that returns false.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self) -> bool) {
        if visit(self) {
            self.parts().into_iter().for_each(|part| part.walk(visit));
        }
    }

    pub fn parts(&self) -> Vec<&Self> {
        use Kind as K;
        match &self.kind {
            K::Literal(_)
            | K::Char(_)
            | K::Variable { .. }
            | K::This
            | K::Continue
            | K::Import { .. }
            | K::Export { .. } => Vec::new(),
            K::Interpolation(all)
            | K::Array(all)
            | K::And(all)
            | K::Or(all)
            | K::Coalesce(all)
            | K::Block(all)
            | K::Call { arguments: all, .. } => all.iter().collect(),
            K::Map(entries) => entries.iter().map(|(_, value)| value).collect(),
            K::Field { of: one, .. }
            | K::Unary(_, one)
            | K::Closure { body: one, .. }
            | K::Let { value: one, .. } => vec![one],
            K::Index { of: one, index: other, .. }
            | K::Binary(_, one, other)
            | K::Do { body: one, condition: other, .. }
            | K::For { over: one, body: other, .. }
            | K::Try { body: one, handler: other, .. }
            | K::Assign { target: one, value: other, .. } => vec![one, other],
            K::Method { of, arguments, .. } => [&**of].into_iter().chain(arguments).collect(),
            K::If { condition, then, otherwise } => {
                [&**condition, then].into_iter().chain(otherwise.as_deref()).collect()
            }
            K::Switch(value, arms) => {
                let of_arms = arms.iter().flat_map(|arm| arm.guard.iter().chain([&arm.body]));
                [&**value].into_iter().chain(of_arms).collect()
            }
            K::While { condition, body } => condition.as_deref().into_iter().chain([&**body]).collect(),
            K::Break(value) | K::Return(value) | K::Throw(value) => value.as_deref().into_iter().collect(),
        }
    }
}
