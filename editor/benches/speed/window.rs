//! Whole frames of the window, up to the triangles that a GPU would get.

use arbitree::graph::Json;
use arbitree::window::{App, Start};
use eframe::App as _;
use eframe::egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2};
use tempfile::TempDir;

use crate::measure::{compare_times, endless_pacman, race, tree_of};

const MIDDLE: Pos2 = pos2(850.0, 400.0);

struct Window {
    ctx: Context,
    app: App,
    _folder: TempDir,
}

impl Window {
    fn open(graph: &Json, files: &[(&str, &str)]) -> Self {
        let (ctx, folder, text) = (Context::default(), TempDir::new().unwrap(), graph.to_string());
        for (name, text) in files.iter().chain(&[("graph.json", text.as_str())]) {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let start = Start { file: Some(folder.path().join("graph.json")), ..Start::default() };
        let app = App::new(&eframe::CreationContext::_new_kittest(ctx.clone()), arbitree::registry(), start);
        let mut window = Self { ctx, app: app.unwrap(), _folder: folder };
        window.settle();
        window
    }

    /// The name and place of each widget, if the window has been asked to tell them.
    fn frame(&mut self, events: Vec<Event>) -> Vec<(String, Pos2)> {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0)));
        let input = RawInput { screen_rect, events, ..RawInput::default() };
        let mut output = self.ctx.run_ui(input, |ui| self.app.ui(ui, &mut eframe::Frame::_new_kittest()));
        output.textures_delta.clear();
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        let nodes = output.platform_output.accesskit_update.into_iter().flat_map(|update| update.nodes);
        Vec::from_iter(nodes.filter_map(|(_, node)| {
            let middle =
                node.bounds().map(|at| pos2((at.x0 + at.x1) as f32 / 2.0, (at.y0 + at.y1) as f32 / 2.0));
            Some((node.label()?.to_owned(), middle?))
        }))
    }

    fn idle(&mut self) {
        self.frame(Vec::new());
    }

    fn settle(&mut self) {
        (0..5).for_each(|_| self.idle());
        while !self.app.is_settled() {
            std::thread::sleep(std::time::Duration::from_millis(20));
            self.idle();
        }
        (0..30).for_each(|_| self.idle());
    }

    fn widgets(&mut self, prefix: &str) -> Vec<Pos2> {
        self.ctx.enable_accesskit();
        let found = self.frame(Vec::new()).into_iter().filter(|(name, _)| name.starts_with(prefix));
        self.ctx.disable_accesskit();
        found.map(|(_, at)| at).collect()
    }

    fn key(&mut self, modifiers: Modifiers, key: Key) {
        let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.frame(vec![event(true), event(false)]);
        self.idle();
    }

    fn button(&mut self, pos: Pos2, pressed: bool) {
        self.frame(vec![Event::PointerMoved(pos)]);
        self.frame(vec![Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        }]);
    }

    fn enter(&mut self, text: &str) {
        self.idle();
        self.frame(vec![Event::Text(text.into())]);
        self.key(Modifiers::NONE, Key::Enter);
        self.settle();
    }

    /// Zooms in on a leaf until few cards are in view, and returns how many.
    fn close_up(&mut self, leaf: &str) -> usize {
        self.key(Modifiers::COMMAND, Key::F);
        self.enter(leaf);
        self.key(Modifiers::NONE, Key::Escape);
        let middle = self.widgets("Canvas")[0];
        self.frame(vec![Event::PointerMoved(middle), Event::Zoom(1e6)]);
        self.frame(vec![Event::Zoom(0.21)]);
        self.settle();
        self.widgets("Node ").len()
    }
}

fn compare(what: &str, [small, large]: &mut [Window; 2], act: impl Fn(&mut Window)) {
    let [base, time] = race([&mut || act(small), &mut || act(large)]);
    compare_times(&format!("{what}, 5,000 nodes against 100"), time, base);
}

pub(crate) fn canvas() {
    let mut windows = [100, 5_000].map(|count| Window::open(&tree_of(count), &[]));
    compare("all in view", &mut windows, Window::idle);
    let in_view = [windows[0].close_up("n55"), windows[1].close_up("n2555")];
    assert!(in_view.iter().all(|cards| (20..50).contains(cards)), "{in_view:?}");
    compare(&format!("{} and {} in view", in_view[1], in_view[0]), &mut windows, Window::idle);
    compare("laying out twice", &mut windows, |window| {
        window.key(Modifiers::SHIFT, Key::L);
        window.key(Modifiers::NONE, Key::L);
    });
    compare("undo and redo", &mut windows, |window| {
        window.key(Modifiers::COMMAND, Key::Z);
        window.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    });
    for (window, leaf) in windows.iter_mut().zip(["n55", "n2555"]) {
        window.close_up(leaf);
        window.key(Modifiers::COMMAND, Key::A);
        let card = window.widgets(&format!("Node {leaf}:"))[0];
        window.button(card, true);
    }
    compare("dragging every node", &mut windows, |window| {
        [0.0, 20.0]
            .into_iter()
            .for_each(|shift| drop(window.frame(vec![Event::PointerMoved(MIDDLE + vec2(shift, 50.0))])));
        assert!(window.ctx.dragged_id().is_some());
    });
}

pub(crate) fn timeline() {
    let (graph, files) = endless_pacman();
    let [mut short, mut long] = ["2000", "200000"].map(|ticks| {
        let mut window = Window::open(&graph, files);
        let field = window.widgets("Tick")[0];
        window.button(field, true);
        window.button(field, false);
        window.enter(ticks);
        window
    });
    let [base, time] = race([&mut || short.idle(), &mut || long.idle()]);
    compare_times("a frame after 200,000 ticks, against 2,000", time, base);
}
