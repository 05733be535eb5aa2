//! The window, driven by pointer and keys through its accessibility tree.

mod charts;
mod copying;
mod debugging;
mod drawing;
mod files;
mod health;
mod keys;
mod organising;
mod reading;
mod robots;
mod scripts;
mod simulators;
mod snapshots;
mod testing;
mod types;
mod typing;
mod worlds;
mod xml;

use arbitree::graph::{Json, Project};
use arbitree::window::{App, Start};
use arbitree_testkit::support::{TestFolder, eventually};
use eframe::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

pub(crate) const CTRL: Modifiers = Modifiers::COMMAND;

pub(crate) struct Window(Harness<'static, App>);

impl Window {
    /// Without a file, it shows an empty canvas.
    pub(crate) fn open(root: &TestFolder, file: Option<&str>) -> Self {
        let start = Start {
            file: file.map(|file| root.path(file)),
            data_folder: Some(root.path(".data")),
            ..Start::default()
        };
        let mut window = Self::start(start);
        if file.is_none() {
            window.chord(CTRL, Key::N);
        }
        window.settle();
        window
    }

    pub(crate) fn start(start: Start) -> Self {
        Self::start_with(arbitree::registry(), start)
    }

    pub(crate) fn start_with(registry: arbitree::sim::Registry, start: Start) -> Self {
        let builder =
            Harness::builder().with_size(vec2(1700.0, 1400.0)).with_step_dt(0.1).allow_missing_glyphs();
        Self(builder.build_eframe(|creation| App::new(creation, registry, start).unwrap()))
    }

    /// Lets the run catch up, and animations end.
    pub(crate) fn settle(&mut self) {
        self.0.run_steps(2);
        eventually("the run settles", || (self.0.step(), self.0.state().is_settled()).1);
        self.0.run_steps(3);
    }

    fn labels(&self) -> Vec<String> {
        let nodes = self.0.root().children_recursive();
        nodes.filter_map(|node| node.accesskit_node().label().or(node.accesskit_node().value())).collect()
    }

    pub(crate) fn shows(&self, text: &str) -> bool {
        self.labels().iter().any(|label| label.contains(text))
    }

    #[track_caller]
    pub(crate) fn expect(&self, text: &str) {
        assert!(self.shows(text), "{text:?} is not among {:?}", self.labels());
    }

    #[track_caller]
    pub(crate) fn wait_for(&mut self, text: &str) {
        eventually(text, || (self.0.step(), self.shows(text)).1);
        self.0.run_steps(3);
    }

    /// The middle of the topmost widget with this name, or of a node's card.
    #[track_caller]
    pub(crate) fn at(&self, name: &str) -> Pos2 {
        let card = format!("Node {name}:");
        let found = self.0.query_all_by_label_contains(&card).chain(self.0.query_all_by_label(name)).last();
        found.unwrap_or_else(|| panic!("{name:?} is not among {:?}", self.labels())).rect().center()
    }

    #[track_caller]
    pub(crate) fn card(&self, id: &str) -> Pos2 {
        self.0.get_by_label_contains(&format!("Node {id}:")).rect().center() - vec2(20.0, 8.0)
    }

    /// A point by its distance from the canvas's top left corner.
    pub(crate) fn canvas(&self, x: f32, y: f32) -> Pos2 {
        self.0.get_by_label("Canvas").rect().min + vec2(x, y)
    }

    fn point_at(&mut self, pos: Pos2) {
        self.0.hover_at(pos);
        self.0.run_steps(2);
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.0.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        self.0.step();
    }

    pub(crate) fn click_at(&mut self, pos: Pos2, button: PointerButton) {
        self.point_at(pos);
        self.button(pos, button, true);
        self.button(pos, button, false);
        self.settle();
    }

    #[track_caller]
    pub(crate) fn click(&mut self, name: &str) {
        self.click_at(self.at(name), PointerButton::Primary);
    }

    #[track_caller]
    pub(crate) fn select(&mut self, id: &str) {
        self.click_at(self.card(id), PointerButton::Primary);
    }

    pub(crate) fn hold(&mut self, from: Pos2, to: Pos2) {
        self.point_at(from);
        self.button(from, PointerButton::Primary, true);
        self.point_at(from.lerp(to, 0.5));
        self.point_at(to);
    }

    pub(crate) fn release(&mut self, at: Pos2) {
        self.button(at, PointerButton::Primary, false);
        self.settle();
    }

    pub(crate) fn drag(&mut self, from: Pos2, to: Pos2) {
        self.hold(from, to);
        self.release(to);
    }

    pub(crate) fn chord(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub(crate) fn key(&mut self, key: Key) {
        self.chord(Modifiers::NONE, key);
    }

    pub(crate) fn write(&mut self, text: &str) {
        self.0.event(Event::Text(text.into()));
        self.0.run_steps(2);
    }

    pub(crate) fn enter(&mut self, text: &str) {
        self.write(text);
        self.key(Key::Enter);
    }

    #[track_caller]
    pub(crate) fn fill(&mut self, field: &str, text: &str) {
        let input =
            self.0.query_all_by_label(field).find(|node| node.accesskit_node().role() != egui::Role::Label);
        // The middle of a long script is out of view.
        let rect = input.unwrap().rect();
        self.click_at(rect.center().min(rect.min + vec2(150.0, 30.0)), PointerButton::Primary);
        self.chord(CTRL, Key::A);
        self.write(text);
    }

    /// Picks an entry of a list that drops down.
    pub(crate) fn choose(&mut self, list: &str, entry: &str) {
        self.click(list);
        self.click_at(
            self.0.get_by_role_and_label(egui::Role::Button, entry).rect().center(),
            PointerButton::Primary,
        );
    }

    pub(crate) fn command(&mut self, name: &str) {
        self.chord(CTRL, Key::P);
        self.enter(name);
    }

    pub(crate) fn go_to(&mut self, tick: u64) {
        self.fill("Tick", &tick.to_string());
        self.key(Key::Enter);
    }

    pub(crate) fn save_as(&mut self, root: &TestFolder, file: &str) {
        self.command("Save as");
        self.enter(root.path(file).to_str().unwrap());
    }

    /// Saves, and reads the file back.
    pub(crate) fn saved(&mut self, root: &TestFolder, file: &str) -> Json {
        self.chord(CTRL, Key::S);
        Project::open(root.path(file)).unwrap().document.to_json()
    }
}
