//! A list to search by typing: nodes to add, commands, nodes to go to, types.

use arbitree_formats::xml::Change;
use arbitree_graph::edit::Edit;
use arbitree_graph::kinds::{Group, KINDS};
use arbitree_graph::{Id, Kind, Node};
use arbitree_model::Editor;
use arbitree_model::queries::templates::{self};
use arbitree_model::requests::{Action, Command, Join, Pane, Purpose};
use arbitree_model::state::Template;
use eframe::egui::{self, Area, Key, Modifiers, Order, Pos2, TextEdit, Ui, vec2};

use super::canvas::Canvas;
use super::icons::{self, Icon};
use super::keys::shortcut_text;
use super::outbox::Outbox;
use super::widgets;

const WIDTH: f32 = 340.0;
const MOST_SHOWN: usize = 200;

struct Candidate {
    icon: Icon,
    title: String,
    aside: String,
    help: String,
    action: Action,
}

pub(crate) struct Picker {
    purpose: Purpose,
    query: String,
    current: usize,
    corner: Option<Pos2>,
    is_new: bool,
}

impl Picker {
    pub(crate) fn new(purpose: Purpose, editor: &Editor, canvas: &Canvas) -> Self {
        let beside_selection = editor
            .focus
            .selection
            .first()
            .and_then(|id| editor.scene.card(id))
            .map(|card| card.rect.left_bottom() + vec2(0.0, 8.0));
        let corner = match &purpose {
            Purpose::Add { at, .. } => at.or(beside_selection),
            Purpose::Commands | Purpose::Search | Purpose::Keys => None,
            _ => beside_selection,
        };
        let query = match &purpose {
            Purpose::Rename(id) if editor.edits_xml() => {
                editor.document().node(id).map_or(&**id, |node| node.title(id)).into()
            }
            Purpose::Rename(id) => id.to_string(),
            Purpose::RenameFrame(title) => title.clone(),
            _ => String::new(),
        };
        Self {
            purpose,
            query,
            current: 0,
            corner: corner.map(|corner| canvas.on_screen(corner)),
            is_new: true,
        }
    }

    /// Returns whether it stays open.
    pub(crate) fn ui(&mut self, ctx: &egui::Context, editor: &Editor, out: &mut Outbox) -> bool {
        let pressed = |key| ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let [down, up] = [Key::ArrowDown, Key::ArrowUp]
            .map(|key| ctx.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
        let (enter, escape) = (pressed(Key::Enter), pressed(Key::Escape));
        let corner = self.corner.unwrap_or(ctx.content_rect().center_top() + vec2(-WIDTH / 2.0, 70.0));
        let area =
            Area::new(egui::Id::unique("picker")).order(Order::Foreground).fixed_pos(corner).fade_in(false);
        let shown = area.show(ctx, |ui| {
            let frame = egui::Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width(WIDTH);
                self.query_ui(ui, editor);
                let mut entries = self.entries(editor, ui.ctx());
                self.current = (self.current + down).saturating_sub(up).min(entries.len().saturating_sub(1));
                let clicked = self.list_ui(ui, &entries, up + down > 0);
                clicked
                    .or(enter.then_some(self.current))
                    .filter(|&index| index < entries.len())
                    .map(|index| entries.swap_remove(index).action)
            });
            frame.inner
        });
        let pressed_elsewhere =
            ctx.input(|input| input.pointer.any_pressed()) && !shown.response.contains_pointer();
        let stays = shown.inner.is_none() && !escape && !pressed_elsewhere;
        out.actions.extend(shown.inner);
        if !stays {
            ctx.memory_mut(egui::Memory::stop_text_input);
        }
        stays
    }

    fn query_ui(&mut self, ui: &mut Ui, editor: &Editor) {
        let hint = match self.purpose {
            Purpose::Add { .. } => "Search, or name a new leaf",
            Purpose::Commands => "Search the commands",
            Purpose::Search => "Search nodes, notes, types and keys",
            Purpose::Keys => "Search the keys",
            Purpose::Wrap(_) | Purpose::ChangeKind(_) => "Search the types",
            Purpose::Rename(_) if editor.edits_xml() => "New name",
            Purpose::Rename(_) => "New id",
            Purpose::Frame(_) | Purpose::RenameFrame(_) => "The frame's title",
        };
        let id = ui.scope_id().with("query");
        if std::mem::take(&mut self.is_new) {
            widgets::select_all(ui, id, &self.query);
        }
        ui.memory_mut(|memory| memory.request_focus(id));
        if ui
            .add(TextEdit::singleline(&mut self.query).id(id).hint_text(hint).desired_width(WIDTH))
            .accessible_name(hint)
            .changed()
        {
            self.current = 0;
        }
    }

    fn list_ui(&mut self, ui: &mut Ui, entries: &[Candidate], keyed: bool) -> Option<usize> {
        if matches!(self.purpose, Purpose::Rename(_) | Purpose::RenameFrame(_)) {
            return None;
        }
        let (mut clicked, height) = (None, 25.0 * entries.len().min(11) as f32);
        if entries.is_empty() {
            ui.weak(if matches!(self.purpose, Purpose::Frame(_)) {
                "Type a title.".into()
            } else {
                format!("Nothing matches \"{}\".", self.query.trim())
            });
            return None;
        }
        egui::ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, |ui| {
            for (index, entry) in entries.iter().enumerate() {
                let item = widgets::list_item(
                    ui,
                    index == self.current,
                    entry.icon.rich_text(),
                    &entry.title,
                    &entry.aside,
                );
                if index == self.current && (keyed || index == 0) && !ui.ui_contains_pointer() {
                    item.scroll_to_me(None);
                }
                if item.hovered() && ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO) {
                    self.current = index;
                }
                clicked = clicked.or(item.clicked().then_some(index));
            }
        });
        let help = entries.get(self.current).map_or("", |entry| &entry.help);
        if !help.is_empty() {
            ui.separator();
            ui.weak(widgets::plain(help));
        }
        clicked
    }

    fn entries(&self, editor: &Editor, ctx: &egui::Context) -> Vec<Candidate> {
        let query = self.query.trim();
        let of_kinds = |fits: &dyn Fn(Kind) -> bool, edit: &dyn Fn(Kind) -> Edit| {
            let specs = KINDS.iter().filter(|spec| fits(spec.kind));
            Vec::from_iter(specs.map(|spec| {
                entry(icons::of_kind(spec.kind), spec.name, spec.group.title(), spec.help, edit(spec.kind))
            }))
        };
        let adding = |template: Template, title: &str, aside: &str, at: &Option<Pos2>, join: &Join| {
            let (icon, help) = (icons::of_kind(template.node.kind), template.help.clone());
            entry(
                icon,
                title,
                aside,
                &help,
                Action::Add { template: Box::new(template), at: *at, join: join.clone() },
            )
        };
        let of_models = |fits: &dyn Fn(Kind) -> bool, change: &dyn Fn(Box<Node>) -> Change| {
            let all = templates::all(editor)
                .into_iter()
                .flat_map(|(group, templates)| templates.into_iter().map(move |template| (group, template)));
            let fitting =
                all.filter(|(_, template)| template.node.kind != Kind::Subtree && fits(template.node.kind));
            Vec::from_iter(fitting.map(|(group, Template { id, node, help, .. })| {
                entry(icons::of_kind(node.kind), &id, group, &help, change(node.into()))
            }))
        };
        let all: Vec<Candidate> = match &self.purpose {
            Purpose::Rename(id) if editor.edits_xml() => {
                let text = Some(query.to_owned()).filter(|name| !name.is_empty());
                return vec![entry(
                    icons::ICON_EDIT,
                    query,
                    "",
                    "",
                    Change::Attribute { id: id.clone(), name: "name".into(), text },
                )];
            }
            Purpose::Wrap(ids) if editor.edits_xml() => {
                of_models(&Kind::takes_children, &|parent| Change::Wrap { ids: ids.clone(), parent })
            }
            Purpose::ChangeKind(id) if editor.edits_xml() => {
                of_models(&|_| true, &|like| Change::Become { id: id.clone(), like })
            }
            Purpose::Rename(id) => {
                return vec![entry(
                    icons::ICON_EDIT,
                    query,
                    "",
                    "",
                    Edit::Rename { id: id.clone(), to: query.into() },
                )];
            }
            Purpose::RenameFrame(title) => {
                return vec![entry(
                    icons::ICON_EDIT,
                    query,
                    "",
                    "",
                    Edit::RenameFrame { title: title.clone(), to: query.into() },
                )];
            }
            Purpose::Frame(ids) => {
                let frames = &editor.document().frames;
                let new = Some(query).filter(|title| !title.is_empty() && !frames.contains_key(*title));
                let titles = frames
                    .keys()
                    .map(|title| (title.as_str(), "in this graph"))
                    .chain(new.map(|title| (title, "new frame")));
                let edit = |title: &str| Edit::Frame { ids: ids.clone(), title: Some(title.into()) };
                titles
                    .map(|(title, aside)| entry(icons::ICON_CROP_SQUARE, title, aside, "", edit(title)))
                    .collect()
            }
            Purpose::Wrap(ids) => {
                of_kinds(&Kind::takes_children, &|kind| Edit::Wrap { ids: ids.clone(), kind })
            }
            Purpose::ChangeKind(id) => of_kinds(&|_| true, &|kind| Edit::ChangeKind { id: id.clone(), kind }),
            Purpose::Commands => {
                let commands = Command::ALL.iter().filter(|command| command.is_available(editor));
                let commands = commands.map(|&command| {
                    entry(
                        icons::ICON_CHEVRON_RIGHT,
                        command.label(),
                        &shortcut_text(command, ctx),
                        "",
                        command,
                    )
                });
                commands
                    .chain(Pane::all().map(|pane| {
                        entry(icons::ICON_TAB, &format!("Show {}", pane.title()), "", "", Action::Show(pane))
                    }))
                    .collect()
            }
            Purpose::Search => found(editor, query),
            Purpose::Keys => keys(editor, query).collect(),
            Purpose::Add { at, join } => {
                let templates = templates::all(editor).into_iter().flat_map(|(group, templates)| {
                    templates.into_iter().map(move |template| (group, template))
                });
                let fitting = templates.filter(|(_, template)| join.accepts(template.node.kind));
                let mut all = Vec::from_iter(
                    fitting.map(|(group, template)| adding(template.clone(), &template.id, group, at, join)),
                );
                all.splice(0..0, existing_helpers(editor, join));
                all
            }
        };
        let mut ranked: Vec<(u8, Candidate)> = all
            .into_iter()
            .filter_map(|entry| {
                Some((rank(query, &entry.title, &format!("{} {}", entry.aside, entry.help))?, entry))
            })
            .collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut entries: Vec<Candidate> =
            ranked.into_iter().map(|(_, entry)| entry).take(MOST_SHOWN).collect();
        if let Purpose::Add { at, join } = &self.purpose
            && !query.is_empty()
        {
            let fits = |kind: &Kind| {
                kind.has_logic()
                    && join.accepts(*kind)
                    && (!editor.edits_xml() || kind.spec().group != Group::Arbitration)
            };
            let kinds = Vec::from_iter(KINDS.iter().map(|spec| spec.kind).filter(fits));
            let stub_name = query.strip_prefix("stub ").map(str::trim);
            let name = stub_name.unwrap_or(query).replace(' ', "_");
            if stub_name.is_some() {
                entries.clear();
            }
            let choices =
                [(true, "new script"), (false, if editor.edits_xml() { "new node type" } else { "stub" })];
            for (with_script, what) in
                choices.into_iter().skip(usize::from(stub_name.is_some() || editor.edits_xml()))
            {
                let named = |kind: &Kind| {
                    adding(
                        Template::named(&name, *kind, with_script),
                        &format!("{} {name}", kind.name()),
                        what,
                        at,
                        join,
                    )
                };
                entries.extend(ordered_for(editor, join, &kinds).iter().map(named));
            }
        }
        entries
    }
}

fn entry(icon: Icon, title: &str, aside: &str, help: &str, action: impl Into<Action>) -> Candidate {
    Candidate { icon, title: title.into(), aside: aside.into(), help: help.into(), action: action.into() }
}

fn keys(editor: &Editor, query: &str) -> impl Iterator<Item = Candidate> {
    let found =
        editor.keys().names().filter(|key| rank(query.trim_matches(['{', '}', '@']), key, "").is_some());
    found.take(MOST_SHOWN).map(|key| {
        let help = format!("The key {{{key}}}, or @{key} from a subtree. See who reads and writes it.");
        entry(icons::ICON_KEY, key, "key", &help, Action::ShowKey(key.into()))
    })
}

/// Nodes with the trees that they are in, and keys.
fn found(editor: &Editor, query: &str) -> Vec<Candidate> {
    let trees = editor.trees_of_nodes();
    let nodes = editor.document().nodes.iter().filter_map(|(id, node)| {
        let title = if editor.edits_xml() { node.title(id) } else { id };
        let tag = node.xml.as_ref().and_then(|xml| xml.get("tag")?.as_str()).filter(|tag| !tag.is_empty());
        let (kind, words) = (
            tag.unwrap_or(node.kind.name()),
            [&node.name, &node.note].map(|it| it.as_deref().unwrap_or_default()).join(" "),
        );
        rank(query, title, &format!("{kind} {words}"))?;
        let (aside, help) = trees
            .get(id)
            .map_or((kind.into(), words.clone()), |tree| (format!("in {tree}"), format!("{kind} {words}")));
        Some(entry(icons::of_kind(node.kind), title, &aside, help.trim(), Action::Reveal(None, id.clone())))
    });
    nodes.take(5 * MOST_SHOWN).chain(keys(editor, query)).collect()
}

/// Verifiers and estimators may serve many nodes, so those in the graph come first.
fn existing_helpers(editor: &Editor, join: &Join) -> Vec<Candidate> {
    let Join::To(socket) = join else { return Vec::new() };
    let helpers = editor.document().nodes.iter().filter(|(id, node)| {
        node.kind.is_helper() && editor.document().connection_error(socket, id).is_none()
    });
    let connect = |id: &Id| Edit::Connect { socket: socket.clone(), target: id.clone() };
    helpers
        .take(MOST_SHOWN)
        .map(|(id, node)| {
            entry(
                icons::of_kind(node.kind),
                id,
                "in this graph",
                "Shares the node that is there already.",
                connect(id),
            )
        })
        .collect()
}

/// A behavior is likeliest under an arbitrator, and an action anywhere else.
fn ordered_for(editor: &Editor, join: &Join, kinds: &[Kind]) -> Vec<Kind> {
    let in_tree = matches!(join, Join::To(socket) if editor.document().node(&socket.node).is_some_and(|node| !node.kind.is_arbitrator()));
    let order = if in_tree {
        [Kind::Action, Kind::Condition, Kind::Behavior]
    } else {
        [Kind::Behavior, Kind::Action, Kind::Condition]
    };
    let mut kinds = kinds.to_vec();
    kinds.sort_by_key(|kind| order.iter().position(|found| found == kind).unwrap_or(order.len()));
    kinds
}

/// Lower is a better match.
pub(crate) fn rank(query: &str, title: &str, more: &str) -> Option<u8> {
    let plain = |text: &str| text.to_lowercase().replace('_', " ");
    let (query, title) = (plain(query), plain(title));
    let has_all = |text: &str| query.split_whitespace().all(|word| text.contains(word));
    let tests = [title == query || query.is_empty(), title.starts_with(&query), has_all(&title)];
    tests
        .iter()
        .position(|&holds| holds)
        .map(|rank| rank as u8)
        .or_else(|| has_all(&format!("{title} {}", plain(more))).then_some(3))
}
