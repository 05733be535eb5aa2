//! What the window can export a graph as.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    RustWithScripts,
    CWithScripts,
    Rust,
    C,
    Bundle,
    Xml,
    Svg,
    Png,
    Dot,
    Mermaid,
}

impl ExportFormat {
    /// In the order of the menu.
    pub const ALL: [Self; 10] = [
        Self::RustWithScripts,
        Self::CWithScripts,
        Self::Rust,
        Self::C,
        Self::Bundle,
        Self::Xml,
        Self::Svg,
        Self::Png,
        Self::Dot,
        Self::Mermaid,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::RustWithScripts => "Rust with scripts",
            Self::CWithScripts => "C with scripts",
            Self::Rust => "Rust crate",
            Self::C => "C header and source",
            Self::Bundle => "Bundle with bytecode",
            Self::Xml => "BehaviorTree.CPP XML",
            Self::Svg => "SVG picture",
            Self::Png => "PNG picture",
            Self::Dot => "Graphviz DOT",
            Self::Mermaid => "Mermaid",
        }
    }

    /// None for a folder.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Rust | Self::C | Self::RustWithScripts | Self::CWithScripts => &[],
            Self::Bundle => &["bundle"],
            Self::Xml => &["xml"],
            Self::Svg => &["svg"],
            Self::Png => &["png"],
            Self::Dot => &["dot"],
            Self::Mermaid => &["mmd"],
        }
    }
}
