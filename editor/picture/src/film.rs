//! Many ticks in one SVG. Each look that a card or a wire has had is in it once, hidden.

use std::collections::BTreeSet;
use std::fmt::Write;

use arbitree_agent::{Compiled, NodeReport};
use arbitree_graph::Document;
use emath::Rect;
use indexmap::IndexSet;

use crate::card::Look;
use crate::palette::LIGHT;
use crate::scene::Scene;
use crate::svg::{Part, Svg, finished, looks, looks_in};
use crate::view::View;

const MOST_BYTES: usize = 8 << 20;

pub struct Film<'a> {
    document: &'a Document,
    scene: Scene,
    /// Each with the texts that it has had.
    parts: Vec<(Part, IndexSet<String>)>,
    svg: Svg,
    last: Vec<Look>,
    /// One for each symbol and tone that has shown, for the legend.
    seen: (BTreeSet<String>, Vec<Look>),
    bytes: usize,
}

impl<'a> Film<'a> {
    pub fn new(document: &'a Document) -> Self {
        let scene = Scene::of(document, &View::default());
        let parts = Part::all(&scene, &vec![Look::default(); scene.cards.len()]);
        let parts = parts.into_iter().map(|part| (part, IndexSet::new())).collect();
        Self {
            document,
            scene,
            parts,
            svg: Svg::default(),
            last: Vec::new(),
            seen: Default::default(),
            bytes: 0,
        }
    }

    /// Adds a tick. Returns each part that changes, with the child of its group that shows from now on, or `None`
    /// once the film is full.
    pub fn add(&mut self, compiled: &Compiled, reports: &[NodeReport]) -> Option<Vec<[usize; 2]>> {
        let (now, mut changes) = (looks_in(&self.scene, &looks((compiled, reports))), Vec::new());
        for (index, (part, texts)) in self.parts.iter_mut().enumerate() {
            let card = part.card(&self.scene);
            if self.last.get(card) != Some(&now[card]) {
                part.paint(&mut self.svg, self.document, &self.scene, &now[card]);
                let text = std::mem::take(&mut self.svg.elements);
                let (length, (variant, is_new)) = (text.len(), texts.insert_full(text));
                self.bytes += if is_new { length } else { 0 };
                changes.push([index, variant]);
                if self.seen.0.insert(format!("{:?}", (now[card].tone, now[card].badges))) {
                    self.seen.1.push(now[card].clone());
                }
            }
        }
        self.last = now;
        (self.bytes <= MOST_BYTES).then_some(changes)
    }

    /// Each part is a group of the class `part`.
    pub fn into_svg(mut self) -> String {
        self.scene
            .frames
            .iter()
            .for_each(|frame| crate::paint::frame(&mut self.svg, frame.rect, &frame.title, &LIGHT));
        for (_, texts) in &self.parts {
            let variants =
                String::from_iter(texts.iter().map(|text| format!("<g display=\"none\">{text}</g>")));
            let _ = writeln!(
                self.svg.elements,
                "<g class=\"part\">{}</g>",
                variants.replacen(" display=\"none\"", "", 1)
            );
        }
        finished(self.svg, &self.scene, &self.seen.1, self.scene.bounds.unwrap_or(Rect::ZERO))
    }
}
