//! Identifiers and comments from users' text, safe in Rust, C and C++.

use std::collections::{HashMap, HashSet};

use arbitree_graph::internal::display::identifier;

/// Keywords, macros of common headers, and the names of the arguments that every leaf may have.
const RESERVED: &str = "abstract active alignas alignof and and_eq as asm assert async auto await become bitand bitor \
    bool box break case catch char class co_await co_return co_yield command compl complex concept const const_cast \
    consteval constexpr constinit continue crate ctx decltype default delete do double dyn dynamic_cast else enum \
    errno explicit export extern false final float fn for friend gen goto i386 if impl in inline int last let linux \
    long loop macro match mod move mut mutable namespace new noexcept not not_eq nullptr operator or or_eq override \
    priv private protected pub public ref register reinterpret_cast requires restrict return self short signed sizeof \
    static static_assert static_cast stderr stdin stdout struct super switch template this thread_local throw trait \
    true try type typedef typeid typename typeof union unix unsafe unsigned unsized use using virtual void volatile \
    where while world xor xor_eq yield";

/// Gives out identifiers that differ from each other.
#[derive(Default)]
pub(crate) struct Names {
    taken: HashSet<String>,
    numbers: HashMap<String, usize>,
}

impl Names {
    /// For a part of a longer identifier, which may be a keyword.
    pub(crate) fn fragment(&mut self, text: &str, fallback: &str) -> String {
        self.unique(identifier(text, fallback))
    }

    /// For an identifier that stands alone.
    pub(crate) fn whole(&mut self, text: &str, fallback: &str) -> String {
        let name = identifier(text, fallback);
        let is_reserved = name.ends_with("_t") || RESERVED.split_whitespace().any(|word| word == name);
        self.unique(if is_reserved { format!("{name}_{fallback}") } else { name })
    }

    fn unique(&mut self, preferred: String) -> String {
        let (mut name, number) = (preferred.clone(), self.numbers.entry(preferred.clone()).or_insert(1));
        while !self.taken.insert(name.clone()) {
            *number += 1;
            name = format!("{preferred}_{number}");
        }
        name
    }
}

/// One line that cannot end a comment, start one, or hide code.
pub(crate) fn remark(text: &str) -> String {
    let visible = |letter: char| match letter {
        '"' | '\'' | '\\' => letter.to_string(),
        _ if letter.is_whitespace() => " ".into(),
        _ => letter.escape_debug().to_string(),
    };
    let line: String = text.chars().map(visible).collect();
    line.replace("*/", "* /").replace("/*", "/ *").replace("??/", "?? /")
}

/// What the public names of a graph's C start with. Users' code has these names, so the list never changes.
pub(crate) fn public_prefix(name: String) -> String {
    const TAKEN: &str = "tick rule child decide any applies commits weighs asks releases ask propose costs \
        verified release only halt part end call ctx to is int uint size";
    let first = name.split('_').next().unwrap_or_default();
    if TAKEN.split_whitespace().any(|word| word == first) { format!("graph_{name}") } else { name }
}
