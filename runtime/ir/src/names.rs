//! Identifiers and comments from users' text, safe in Rust, C and C++.

use std::collections::{HashMap, HashSet};

use arbitree_graph::display::identifier;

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

/// The longest string that C99 asks every compiler to take.
pub const LONGEST_TEXT: usize = 4_095;

/// Those of [`RESERVED`] that C and C++ take as the name of a member.
const FREE_IN_C: &str = "abstract active as assert async await become box command crate ctx dyn final fn gen impl in last \
    let loop macro match mod move mut override priv pub ref self super trait type unsafe unsized use where world yield";
/// The macros of C, POSIX and Windows that [`is_macro`] does not know by their form.
const MACROS: &str = "I abnormal_termination cdecl d_fileno environ exception_code exception_info far h_addr h_errno \
hyper imaginary interface isascii iscsym iscsymf math_errhandling matherr near noreturn pascal pclose popen s6_addr \
s_addr s_host s_imp s_impno s_lh s_net sa_handler sa_sigaction si_addr si_arch si_band si_fd si_int si_lower \
si_overrun si_pid si_ptr si_status si_stime si_uid si_upper si_utime si_value small st_atime st_ctime st_mtime \
strcasecmp strncasecmp sys_errlist sys_nerr toascii";

/// With a number behind them, these are macros for the controls of Windows' dialogs.
const NUMBERED_MACROS: &str = "chx cmb ctl edt frm grp ico lst psh rad rct scr stc";

const KEYWORDS_OF_RUST: &str = "abstract as async await become box break const continue do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true \
    try type typeof unsafe unsized use virtual where while yield";

pub fn lists(words: &str, name: &str) -> bool {
    words.contains(name) && words.split_whitespace().any(|word| word == name)
}

/// A field keeps its name if that is an identifier.
pub fn field_name(key: &str) -> String {
    let is_kept = key.len() < 64
        && key.starts_with(|first: char| first.is_ascii_alphabetic())
        && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_kept { key.into() } else { identifier(key, "field") }
}

/// Whether a variable cannot have this name in one of the languages.
pub fn is_keyword(name: &str) -> bool {
    c_member(name) != name || rust_member(name) != name || name.ends_with("_t")
}

/// Systems have too many macros like `ERROR`, `B0` and `GetObject` to list them.
fn is_macro(name: &str) -> bool {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let capitals = name.matches(|letter: char| letter.is_ascii_uppercase()).count();
    (capitals > 1 && name.starts_with(|first: char| first.is_ascii_uppercase()))
        || lists(MACROS, name)
        || (stem != name && (stem == "B" || lists(NUMBERED_MACROS, stem)))
}

pub fn c_member(name: &str) -> String {
    let is_taken = (lists(RESERVED, name) && !lists(FREE_IN_C, name)) || is_macro(name);
    if is_taken { format!("{name}_") } else { name.into() }
}

pub fn rust_member(name: &str) -> String {
    match name {
        "self" | "Self" | "super" | "crate" => format!("{name}_"),
        _ if lists(KEYWORDS_OF_RUST, name) => format!("r#{name}"),
        _ => name.into(),
    }
}

/// Gives out identifiers that differ from each other.
#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    numbers: HashMap<String, usize>,
}

impl Names {
    /// For a part of a longer identifier, which may be a keyword.
    pub fn fragment(&mut self, text: &str, fallback: &str) -> String {
        self.unique(identifier(text, fallback))
    }

    /// For an identifier that stands alone.
    pub fn whole(&mut self, text: &str, fallback: &str) -> String {
        let name = identifier(text, fallback);
        let is_reserved = name.ends_with("_t") || lists(RESERVED, &name);
        self.unique(if is_reserved { format!("{name}_{fallback}") } else { name })
    }

    /// For a parameter, whose name differs between the languages in no way.
    pub fn variable(&mut self, text: &str, fallback: &str) -> String {
        let name = identifier(text, fallback);
        self.whole(&if is_macro(&name) { format!("{name}_{fallback}") } else { name }, fallback)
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
pub fn remark(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            ' '..='~' => line.push(letter),
            _ if letter.is_whitespace() => line.push(' '),
            _ => line.extend(letter.escape_debug()),
        }
    }
    line.replace("*/", "* /").replace("/*", "/ *").replace("??/", "?? /")
}

/// What the public names of a graph's C start with. Users' code has these names, so the list never changes.
pub fn public_prefix(name: String) -> String {
    const TAKEN: &str = "tick rule child decide any applies commits weighs asks releases ask propose costs \
        verified release only halt part end call ctx to is int uint size";
    let first = name.split('_').next().unwrap_or_default();
    if lists(TAKEN, first) { format!("graph_{name}") } else { name }
}
