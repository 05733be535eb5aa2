//! Every colour of the window and of pictures. Strong colour is for status alone, and always comes with a glyph.

use arbitree_graph::Kind;
use arbitree_graph::kinds::Group;
use ecolor::Color32;

use crate::card::Tone;

pub struct Palette {
    pub canvas: Color32,
    pub panel: Color32,
    pub field: Color32,
    pub card: Color32,
    pub raised: Color32,
    pub line: Color32,
    pub wire: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub selection: Color32,
    pub control: Color32,
    pub rejected: Color32,
    pub fallback: Color32,
    /// Keywords, strings and numbers.
    pub code: [Color32; 3],
    /// Of arbitrators, other nodes with children, decorators, leaves that act, and leaves that answer.
    families: [Color32; 5],
}

impl Palette {
    pub fn color_of(&self, tone: Tone) -> Color32 {
        match tone {
            Tone::Control => self.control,
            Tone::Rejected => self.rejected,
            Tone::Fallback => self.fallback,
            Tone::Succeeded => self.control.lerp_to_gamma(self.weak, 0.25),
            Tone::Failed => self.rejected.lerp_to_gamma(self.weak, 0.4),
            Tone::Neutral => self.text,
            Tone::Dim => self.weak,
        }
    }

    /// The quiet tint of a node's family.
    pub fn tint_of(&self, kind: Kind) -> Color32 {
        match kind.spec().group {
            _ if kind == Kind::Subtree => self.weak,
            _ if kind.is_helper() || kind == Kind::Condition => self.families[4],
            _ if !kind.takes_children() => self.families[3],
            Group::Arbitration => self.families[0],
            Group::Decorator => self.families[2],
            Group::Flow | Group::Leaf => self.families[1],
        }
    }
}

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

// The green leans to blue and the red to magenta, which keeps them apart for red-green blindness.
pub const DARK: Palette = Palette {
    canvas: hex(0x14171c),
    panel: hex(0x1c2027),
    field: hex(0x101216),
    card: hex(0x272c36),
    raised: hex(0x313744),
    line: hex(0x39404d),
    wire: hex(0x687386),
    text: hex(0xe8ebf0),
    weak: hex(0x9aa4b4),
    selection: hex(0x7db2ff),
    control: hex(0x35dcae),
    rejected: hex(0xff6b7d),
    fallback: hex(0xffc145),
    code: [hex(0xb9a3ff), hex(0x9cd3e8), hex(0xe6b89c)],
    families: [hex(0xb9a3ff), hex(0x7fa8f0), hex(0xdf9be0), hex(0xd8b896), hex(0x86cfe6)],
};

pub const LIGHT: Palette = Palette {
    canvas: hex(0xeceff3),
    panel: hex(0xf8f9fb),
    field: hex(0xffffff),
    card: hex(0xffffff),
    raised: hex(0xe2e6ec),
    line: hex(0xccd2db),
    wire: hex(0x8b95a5),
    text: hex(0x14181f),
    weak: hex(0x566070),
    selection: hex(0x1f66d6),
    control: hex(0x00805f),
    rejected: hex(0xcc1f44),
    fallback: hex(0xa86400),
    code: [hex(0x6236c9), hex(0x0b6285), hex(0x99491a)],
    families: [hex(0x6236c9), hex(0x2a5db8), hex(0x9a3a9c), hex(0x855a2c), hex(0x0b6f8f)],
};
