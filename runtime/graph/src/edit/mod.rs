//! Every change that the editor can make to a document, and undoing them.

mod branches;
mod error;
mod fragment;
mod frames;
mod keys;
mod renaming;
mod undo;
mod wiring;

use crate::settings::{STUB_OUTPUTS, SettingType};
use std::collections::HashSet;
use std::sync::Arc;

pub use error::EditError;
pub use keys::KeyRename;
pub use undo::UndoStack;
pub use wiring::{Port, Socket};

use crate::document::{Child, Direction, Document, Id, Json, JsonMap, Link, Logic, Node, OnFinish, Position};
use crate::kinds::Kind;
use crate::transition::Transition;

/// One change. It is made whole, or refused with a reason and not made at all.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// `id` gets a number if it is taken. The first node that can be the root becomes it.
    Add {
        id: Id,
        node: Box<Node>,
        at: Option<Position>,
        socket: Option<Socket>,
    },
    Connect {
        socket: Socket,
        target: Id,
    },
    Disconnect(Vec<(Id, Link)>),
    /// Moves a child to another parent, with its settings as an option.
    Rewire {
        child: Id,
        parent: Id,
    },
    /// Puts `node` between `child` and its parent.
    Insert {
        node: Id,
        child: Id,
    },
    /// Gives a child another position among its siblings.
    Reorder {
        child: Id,
        to: usize,
    },
    Place(Vec<(Id, Position)>),
    /// Forgets the positions of these nodes.
    Unplace(Vec<Id>),
    /// Moves nodes into the frame with this title, or with `None` out of theirs.
    Frame {
        ids: Vec<Id>,
        title: Option<String>,
    },
    RenameFrame {
        title: String,
        to: String,
    },
    /// Forgets all positions, so that the nodes are laid out automatically.
    Tidy(Direction),
    Delete(Vec<Id>),
    Paste {
        fragment: Box<Document>,
        offset: Position,
    },
    Rename {
        id: Id,
        to: Id,
    },
    ChangeKind {
        id: Id,
        kind: Kind,
    },
    Set {
        id: Id,
        field: Field,
    },
    /// Sets an entry, or with `None` removes it.
    SetEntry {
        table: Table,
        key: String,
        value: Option<Json>,
    },
    RenameEntry {
        table: Table,
        key: String,
        to: String,
    },
    /// Replaces those of the state at this position, or with `None` the machine's own.
    SetTransitions {
        machine: Id,
        state: Option<usize>,
        transitions: Vec<Transition>,
    },
    SetRoot(Id),
    SetRole {
        role: String,
        root: Option<Id>,
    },
    /// Puts siblings under a new parent.
    Wrap {
        ids: Vec<Id>,
        kind: Kind,
    },
    Extract(Id),
    Inline(Id),
    /// A registered world by its name, or a script. Its parameters start anew.
    SetWorld {
        name: Option<String>,
        script: Option<String>,
    },
    /// Makes the world a program. Its parameters stay if it was one.
    SetWorldCommand(Vec<String>),
    SetInterface(Option<Json>),
    SetDt(f64),
    SetOnFinish(OnFinish),
    SetTeam(crate::Team),
    /// Several edits as one.
    All(Vec<Edit>),
}

/// A part of a node, or of its settings as an option.
#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    Name(String),
    Note(String),
    Disabled(bool),
    Logic(Logic),
    /// An empty name makes the stand-in the leaf's only logic.
    Native(String),
    Interruptible(bool),
    LastResort(bool),
    Weight(Option<Json>),
    Final(bool),
}

/// One of the document's tables of named values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    Settings(Id),
    Params(Id),
    DeclaredParams(Id),
    /// What a stub writes.
    Outputs(Id),
    WorldParams,
    Blackboard,
    Rules,
    Assumptions,
    /// An object within the interface, by the keys that lead to it.
    Interface(Vec<String>),
}

/// The nodes that an edit made or renamed, or why it cannot be made.
pub type Edited = Result<Vec<Id>, EditError>;

impl Node {
    /// A node with usable values for the settings that its type requires.
    pub fn with_defaults(kind: Kind) -> Self {
        let mut node = Self::new(kind);
        node.fill_required_settings();
        node
    }

    fn drop_stub_settings(&mut self) {
        if self.logic != Logic::Stub {
            self.settings.retain(|key, _| !crate::stub::ONLY_FOR_STUBS.contains(&key.as_str()));
        }
    }

    fn fill_required_settings(&mut self) {
        for spec in self.kind.spec().settings.iter().filter(|spec| spec.absent.is_none()) {
            self.settings.entry(spec.name).or_insert_with(|| match spec.holds {
                SettingType::Seconds => 1.0.into(),
                SettingType::Key => "key".into(),
                SettingType::Event => "event".into(),
                SettingType::Items => "items".into(),
                SettingType::Values => Json::Array(Vec::new()),
                _ => 0.into(),
            });
        }
    }
}

impl Document {
    /// The document after an edit, and the nodes that the edit made or renamed.
    pub fn with_edit(&self, edit: Edit) -> Result<(Self, Vec<Id>), EditError> {
        let mut document = self.clone();
        document.apply(edit).map(|made| (document, made))
    }

    fn apply(&mut self, edit: Edit) -> Edited {
        match edit {
            Edit::Add { id, node, at, socket } => return self.add(&id, *node, at, socket),
            Edit::Paste { fragment, offset } => return Ok(self.paste(&fragment, offset)),
            Edit::Rename { id, to } => return self.rename(&id, to),
            Edit::Wrap { ids, kind } => return self.wrap(&ids, kind),
            Edit::Extract(id) => return self.extract(&id),
            Edit::Inline(id) => return self.inline(&id),
            Edit::All(edits) => {
                return edits
                    .into_iter()
                    .try_fold(Vec::new(), |made, edit| Ok([made, self.apply(edit)?].concat()));
            }
            Edit::Connect { socket, target } => self.connect(&socket, &target)?,
            Edit::Disconnect(links) => self.disconnect(links)?,
            Edit::Rewire { child, parent } => self.rewire(&child, &parent)?,
            Edit::Insert { node, child } => self.insert(&node, &child)?,
            Edit::Reorder { child, to } => self.reorder(&child, to)?,
            Edit::Place(positions) => {
                self.layout.extend(positions.into_iter().filter(|(id, _)| self.nodes.contains_key(id)))
            }
            Edit::Unplace(ids) => {
                let ids = HashSet::<Id>::from_iter(ids);
                self.layout.retain(|id, _| !ids.contains(id));
            }
            Edit::Frame { ids, title } => self.frame(ids, title)?,
            Edit::RenameFrame { title, to } => self.rename_frame(&title, to)?,
            Edit::Tidy(direction) => (self.direction, self.layout) = (direction, Default::default()),
            Edit::Delete(ids) => self.delete(&ids.into_iter().collect()),
            Edit::ChangeKind { id, kind } => self.change_kind(&id, kind)?,
            Edit::Set { id, field } => self.set(&id, field)?,
            Edit::SetEntry { table, key, value: Some(value) } => {
                drop(self.table_mut(&table)?.insert(key, value))
            }
            Edit::SetEntry { table, key, value: None } => drop(self.table_mut(&table)?.shift_remove(&key)),
            Edit::RenameEntry { table, key, to } => self.rename_entry(&table, &key, to)?,
            Edit::SetTransitions { machine, state, transitions } => {
                self.set_transitions(&machine, state, transitions)?
            }
            Edit::SetRoot(id) => self.root = Some(self.runnable(id)?),
            Edit::SetRole { role, root: Some(id) } => drop(self.roles.insert(role, self.runnable(id)?)),
            Edit::SetRole { role, root: None } => drop(self.roles.shift_remove(&role)),
            Edit::SetWorld { name, script } => {
                let world = self.world.get_or_insert_default();
                world.name = name;
                world.script = script;
                world.params = JsonMap::new();
                (world.command, world.timeout) = (None, None);
            }
            Edit::SetWorldCommand(command) => {
                let world = self.world.get_or_insert_default();
                if world.command.replace(command).is_none() {
                    world.name = None;
                    world.script = None;
                    world.params = JsonMap::new();
                }
            }
            Edit::SetInterface(interface) => self.interface = interface,
            Edit::SetDt(dt) => self.world.get_or_insert_default().dt = serde_json::Number::from_f64(dt),
            Edit::SetTeam(team) => self.team = team,
            Edit::SetOnFinish(on_finish) => self.on_finish = on_finish,
        }
        Ok(Vec::new())
    }

    /// The id `preferred`, or if that is taken, the same with the lowest free number.
    pub fn free_id(&self, preferred: &str) -> Id {
        self.free_id_from(preferred, &mut 2)
    }

    fn free_id_from(&self, preferred: &str, number: &mut usize) -> Id {
        let mut id = preferred.to_owned();
        while self.nodes.contains_key(id.as_str()) {
            id = format!("{}_{number}", stem(preferred));
            *number += 1;
        }
        id.into()
    }

    fn existing(&self, id: &str) -> Result<&Node, EditError> {
        self.node(id).ok_or_else(|| EditError::NoSuchNode(id.into()))
    }

    fn node_mut(&mut self, id: &str) -> Result<&mut Node, EditError> {
        self.nodes.get_mut(id).map(Arc::make_mut).ok_or_else(|| EditError::NoSuchNode(id.into()))
    }

    fn place_of(&self, id: &str) -> Result<(Id, usize), EditError> {
        self.parent_of(id)
            .map(|(parent, position)| (parent.clone(), position))
            .ok_or_else(|| EditError::NoParent(id.into()))
    }

    fn option_mut(&mut self, id: &str) -> Result<&mut Child, EditError> {
        let (parent, position) = self.place_of(id)?;
        let parent = self.node_mut(&parent)?;
        if !parent.kind.is_arbitrator() {
            return Err(EditError::NotAnOption(id.into()));
        }
        Ok(&mut parent.children[position])
    }

    fn runnable(&self, id: Id) -> Result<Id, EditError> {
        let kind = self.existing(&id)?.kind;
        if kind.is_helper() { Err(EditError::WrongKind { kind, role: "the root" }) } else { Ok(id) }
    }

    fn add(&mut self, preferred: &str, node: Node, at: Option<Position>, socket: Option<Socket>) -> Edited {
        let id = self.free_id(preferred);
        if socket.is_none()
            && !node.kind.is_helper()
            && self.root.as_ref().is_none_or(|root| !self.nodes.contains_key(root))
        {
            self.root = Some(id.clone());
        }
        self.nodes.insert(id.clone(), Arc::new(node));
        self.layout.extend(at.map(|at| (id.clone(), at)));
        if let Some(socket) = socket {
            // At the end of the file, it would be in the way of every node that somebody else adds.
            let last_sibling = self.existing(&socket.node)?.children.last().map(|child| &child.node);
            let beside =
                last_sibling.into_iter().chain([&socket.node]).find_map(|id| self.nodes.get_index_of(id));
            self.connect(&socket, &id)?;
            let last = self.nodes.len() - 1;
            self.nodes.move_index(last, beside.map_or(last, |index| last.min(index + 1)));
        }
        Ok(vec![id])
    }

    fn set(&mut self, id: &str, field: Field) -> Result<(), EditError> {
        let filled = |text: String| Some(text).filter(|text| !text.is_empty());
        match field {
            Field::Name(name) => self.node_mut(id)?.name = filled(name),
            Field::Note(note) => self.node_mut(id)?.note = filled(note),
            Field::Disabled(disabled) => self.node_mut(id)?.disabled = disabled,
            Field::Logic(logic) => {
                let node = self.node_mut(id)?;
                node.logic = logic;
                node.drop_stub_settings();
            }
            Field::Native(name) => self.node_mut(id)?.native = filled(name),
            Field::Interruptible(set) => self.option_mut(id)?.uninterruptible = !set,
            Field::LastResort(set) => self.option_mut(id)?.last_resort = set,
            Field::Final(set) => {
                let (parent, position) = self.place_of(id)?;
                let machine =
                    Some(self.node_mut(&parent)?).filter(|parent| parent.kind == Kind::StateMachine);
                machine.ok_or_else(|| EditError::NotAState(id.into()))?.children[position].is_final = set;
            }
            Field::Weight(weight) => self.option_mut(id)?.weight = weight,
        }
        Ok(())
    }

    fn table_mut(&mut self, table: &Table) -> Result<&mut JsonMap, EditError> {
        Ok(match table {
            Table::Settings(id) => &mut self.node_mut(id)?.settings,
            Table::Outputs(id) => {
                let outputs = self.node_mut(id)?.settings.entry(STUB_OUTPUTS.spec.name).or_insert(Json::Null);
                if !outputs.is_object() {
                    *outputs = JsonMap::new().into();
                }
                outputs.as_object_mut().ok_or_else(|| EditError::NoSuchNode(id.clone()))?
            }
            Table::Rules => &mut self.rules,
            Table::Assumptions => &mut self.assumptions,
            Table::Params(id) => &mut self.node_mut(id)?.params,
            Table::DeclaredParams(id) => &mut self.node_mut(id)?.declared_params,
            Table::Interface(path) => {
                let interface = self.interface.get_or_insert_with(|| JsonMap::new().into()).as_object_mut();
                let found = path.iter().fold(interface, |part, key| {
                    part?.entry(key).or_insert_with(|| JsonMap::new().into()).as_object_mut()
                });
                found.ok_or(EditError::NotARecord)?
            }
            Table::WorldParams => &mut self.world.get_or_insert_default().params,
            Table::Blackboard => &mut self.blackboard,
        })
    }

    fn rename_entry(&mut self, table: &Table, key: &str, to: String) -> Result<(), EditError> {
        if *table == Table::Blackboard {
            let [old, new] = [key, &to].map(|name| name.trim_start_matches('@'));
            let renamed = |(key, combine): (Id, _)| (if key == old { new.into() } else { key }, combine);
            self.team.keys = self.team.keys.drain(..).map(renamed).collect();
        }
        let table = self.table_mut(table)?;
        if to.is_empty() || (to != key && table.contains_key(&to)) {
            return Err(if to.is_empty() { EditError::EmptyName } else { EditError::NameTaken(to) });
        }
        *table = std::mem::take(table)
            .into_iter()
            .map(|(old, value)| (if old == key { to.clone() } else { old }, value))
            .collect();
        Ok(())
    }

    /// What the new type cannot have is dropped; its children become drafts.
    fn change_kind(&mut self, id: &str, kind: Kind) -> Result<(), EditError> {
        let in_use_as = self
            .nodes
            .values()
            .flat_map(|node| node.links())
            .find(|&(link, target)| target == id && !link.accepts(kind));
        let in_use_as = in_use_as
            .map(|(link, _)| link.role())
            .or((kind.is_helper() && self.roots().any(|root| &**root == id)).then_some("the root"));
        if let Some(role) = in_use_as {
            return Err(EditError::InUseAs { id: id.into(), role, kind });
        }
        let node = self.node_mut(id)?;
        node.kind = kind;
        node.settings.retain(|key, _| kind.setting(key).is_some());
        node.fill_required_settings();
        node.children.truncate(kind.spec().most_children);
        node.children.iter_mut().for_each(|child| child.fit_to(kind));
        node.estimator.take_if(|_| !kind.takes_estimator());
        node.transitions.retain(|_| kind == Kind::StateMachine);
        node.verifiers.retain(|_| kind.takes_verifier());
        node.params.retain(|_, _| kind.takes_params());
        if !kind.has_logic() {
            node.native = None;
            node.logic = Logic::Stub;
        }
        node.drop_stub_settings();
        Ok(())
    }
}

impl Child {
    /// Drops the settings that mean nothing under a parent of this type.
    fn fit_to(&mut self, parent: Kind) {
        self.weight.take_if(|_| parent != Kind::Random);
        self.estimator.take_if(|_| parent != Kind::Cost);
        if parent != Kind::StateMachine {
            (self.transitions, self.is_final) = (Vec::new(), false);
        }
        if !parent.is_arbitrator() {
            *self = Self {
                transitions: std::mem::take(&mut self.transitions),
                is_final: self.is_final,
                ..Self::new(self.node.clone())
            };
        }
    }
}

/// An id without the number that made it unique.
fn stem(id: &str) -> &str {
    id.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(id, |(stem, _)| stem)
}
