//! Settings that stand beside a [`Program`](crate::Program), whose own types cannot grow.

/// Further settings of one node. With the default, the node runs as its [`Node`](crate::Node) alone says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
// A reader that skipped a setting which it does not know would decide otherwise without a word.
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Extension {
    /// On an arbitrator: an option that proposes no command is rejected.
    pub require_command: bool,
    /// On a sequence with memory: it goes on to the next child in the same tick.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "core::ops::Not::not"))]
    pub at_once: bool,
    /// On a cost arbitrator: the highest value wins.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "core::ops::Not::not"))]
    pub highest: bool,
    /// On a cost arbitrator: the last winner counts as better by this much.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_zero"))]
    pub margin: f64,
}

#[cfg(feature = "serde")]
fn is_zero(number: &f64) -> bool {
    *number == 0.0
}
