//! The choices that shape a graph's intermediate form.

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The role whose root is taken, in place of the graph's.
    pub role: Option<&'a str>,
    /// Whether the leaves' scripts are compiled too.
    pub scripts: bool,
    /// How many items an array without a bound has room for.
    pub items: usize,
    /// Whether `int` and `float` are 32 bits wide, and not 64.
    pub is_32_bit: bool,
}
