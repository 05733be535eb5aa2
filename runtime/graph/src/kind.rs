//! What users can ask of a node type.

use crate::kinds::{KINDS, Kind};

impl Kind {
    pub fn name(self) -> &'static str {
        self.spec().name
    }

    pub fn from_name(name: &str) -> Option<Self> {
        KINDS.iter().find(|spec| spec.name == name).map(|spec| spec.kind)
    }

    /// The name with "a" or "an" before it.
    pub fn with_article(self) -> String {
        let article = if self.name().starts_with(['a', 'e', 'i', 'u']) { "an" } else { "a" };
        format!("{article} {}", self.name())
    }

    pub fn is_arbitrator(self) -> bool {
        matches!(self, Self::Priority | Self::Cost | Self::Random)
    }

    /// Verifiers and estimators serve other nodes, and are nobody's child.
    pub fn is_helper(self) -> bool {
        matches!(self, Self::Verifier | Self::Estimator)
    }

    pub fn has_logic(self) -> bool {
        !self.spec().functions.is_empty()
    }

    pub fn takes_children(self) -> bool {
        self.spec().most_children > 0
    }

    pub fn takes_verifier(self) -> bool {
        self.is_arbitrator() || self == Self::Verify
    }

    pub fn takes_estimator(self) -> bool {
        matches!(self, Self::Cost | Self::BestOf)
    }

    pub fn takes_params(self) -> bool {
        self.has_logic() || self == Self::Subtree
    }

    /// Every key that a node of this type may have in the file.
    pub fn keys(self) -> Vec<&'static str> {
        let some = |present: bool, keys: &'static [&'static str]| if present { keys } else { &[] };
        let mut keys = vec!["type", "name", "note", "disabled"];
        keys.extend(some(self.has_logic(), &["script", "expr", "native"]));
        keys.extend(self.spec().settings.iter().map(|setting| setting.name));
        keys.extend(some(self.takes_params(), &["params"]));
        keys.extend(some(self.takes_verifier(), &["verifier"]));
        keys.extend(some(self.takes_estimator(), &["estimator"]));
        keys.extend(some(self.takes_children(), &["children"]));
        keys.extend(some(self == Self::StateMachine, &["transitions"]));
        keys
    }
}
