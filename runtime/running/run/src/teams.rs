//! The keys that agents share.
//!
//! Within a round, each agent has its team's keys as the round found them, and its own writes. The changes are combined
//! by the agents' numbers when the round ends, so nothing depends on the order in which they have decided.

use std::collections::{BTreeMap, BTreeSet};

use arbitree_agent::types::Type;
use arbitree_agent::{
    Agent, BoardEntry, Compiled, LeafError, Map, Observation, SlotInfo, Text, Value, guarded,
};
use arbitree_graph::{Combine, Team as Settings};

/// What one agent has done to a key in a round.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub agent: usize,
    pub key: Text,
    pub before: Value,
    pub after: Value,
}

/// An agent's part in its team, as it is saved.
#[derive(Clone, Debug, PartialEq)]
pub struct Membership {
    pub team: Value,
    /// The team's keys. Here and in `known`, one that is absent has its first value.
    pub values: Map,
    pub known: Map,
    pub writes: BTreeMap<Text, u32>,
    pub has_ticked: bool,
    /// Its own, and those of agents that have left.
    pub changes: Vec<Change>,
}

#[derive(Clone, Default)]
struct Team {
    name: Text,
    members: usize,
    values: Map,
    /// It rises when a round ends.
    round: u64,
    changes: Vec<Change>,
}

#[derive(Clone)]
struct Seat {
    /// As the observation has it.
    name: Value,
    team: usize,
    /// The agent's keys after its last tick or delivery. What differs from these is its own doing.
    known: Map,
    /// How often each had been written by then. A write counts even if it leaves the value as it is.
    writes: BTreeMap<Text, u32>,
    /// The team's round in which it has last ticked.
    round: Option<u64>,
    received: Vec<BoardEntry>,
}

#[derive(Clone, Default)]
pub struct Teams {
    teams: Vec<Team>,
    by_name: BTreeMap<Text, usize>,
    free: Vec<usize>,
    /// By agent.
    seats: Vec<Option<Seat>>,
}

fn text_of(name: &Value) -> Text {
    name.to_string().into()
}

impl Seat {
    fn has_written(&self, key: &str, own: &Value, writes: u32, first: &Value) -> bool {
        writes != self.writes.get(key).copied().unwrap_or(0)
            || !own.is_identical(self.known.get(key).unwrap_or(first))
    }
}

impl Team {
    /// `graph` has the keys' declarations.
    fn end_round(&mut self, settings: &Settings, graph: &Compiled) {
        self.round += 1;
        // The sort is stable, so one agent's changes stay in their order.
        self.changes.sort_by_key(|change| change.agent);
        let (mut firsts, mut owners) = (BTreeMap::<&Text, usize>::new(), BTreeMap::new());
        for change in &self.changes {
            let slot = graph.scopes[0].keys.get(&change.key).map(|&slot| &graph.slots[slot as usize]);
            let Some((combine, slot)) = settings.keys.get(&change.key).zip(slot) else { continue };
            let now = self.values.remove(&change.key).unwrap_or_else(|| slot.first.clone());
            let is_first = *firsts.entry(&change.key).or_insert(change.agent) == change.agent;
            let (old, new) = (now.as_float(), change.after.as_float());
            let combined = match combine {
                Combine::First | Combine::Min | Combine::Max if is_first => change.after.clone(),
                Combine::Min if new < old => change.after.clone(),
                Combine::Max if new > old => change.after.clone(),
                Combine::First | Combine::Min | Combine::Max => now,
                Combine::Sum => sum(&now, change).unwrap_or(now),
                Combine::Entries => with_entries(now, change, |name| {
                    *owners.entry((&change.key, name)).or_insert(change.agent) == change.agent
                }),
            };
            self.values.insert(change.key.clone(), combined);
        }
        for (key, _) in settings.keys.iter().filter(|(_, combine)| **combine == Combine::Sum) {
            let holds =
                graph.scopes[0].keys.get(key).map(|&slot| graph.slots[slot as usize].holds.if_present());
            match (holds, self.values.get_mut(key)) {
                (Some(Type::Int(Some([least, most]))), Some(Value::Int(total))) => {
                    *total = (*total).max(*least as i64).min(*most as i64)
                }
                (Some(Type::Float(Some([least, most]))), Some(Value::Float(total))) => {
                    *total = total.max(*least).min(*most)
                }
                _ => {}
            }
        }
        self.changes.clear();
    }
}

/// `None` if one of them is no number.
fn sum(now: &Value, Change { before, after, .. }: &Change) -> Option<Value> {
    Some(match (now, before, after) {
        _ if now.is_identical(before) => after.clone(),
        (Value::Int(now), Value::Int(before), Value::Int(after)) => {
            now.saturating_add(after.saturating_sub(*before)).into()
        }
        _ => (now.as_float()? + (after.as_float()? - before.as_float()?)).into(),
    })
}

/// Sets and removes the entries that the change has, as far as `may_change` allows.
fn with_entries<'a>(
    mut now: Value,
    change: &'a Change,
    mut may_change: impl FnMut(&'a Text) -> bool,
) -> Value {
    if let (Value::Map(now), Some(before), Some(after)) =
        (&mut now, change.before.as_map(), change.after.as_map())
    {
        for name in BTreeSet::from_iter(before.keys().chain(after.keys())) {
            let (old, new) = (before.get(name), after.get(name));
            if !old.zip(new).is_some_and(|(old, new)| old.is_identical(new)) && may_change(name) {
                let now = std::sync::Arc::make_mut(now);
                drop(if let Some(new) = new {
                    now.insert(name.clone(), new.clone())
                } else {
                    now.remove(name)
                });
            }
        }
    }
    now
}

impl Teams {
    fn seat(&self, agent: usize) -> Option<&Seat> {
        self.seats.get(agent)?.as_ref()
    }

    pub fn end_all_rounds(&mut self, settings: &Settings, graph: &Compiled) {
        self.teams.iter_mut().for_each(|team| team.end_round(settings, graph));
    }

    /// For a host, whose agents tick at their own rates: a round ends when one is about to tick again.
    pub fn end_round_of(&mut self, agent: usize, settings: &Settings, graph: &Compiled) {
        if let Some(&Seat { team, round, .. }) = self.seat(agent)
            && round == Some(self.teams[team].round)
        {
            self.teams[team].end_round(settings, graph);
        }
    }

    /// A team's keys go with its last member.
    pub fn leave(&mut self, agent: usize) {
        let Some(seat) = self.seats.get_mut(agent).and_then(Option::take) else { return };
        let team = &mut self.teams[seat.team];
        team.members -= 1;
        if team.members == 0 {
            self.by_name.remove(&std::mem::take(team).name);
            self.free.push(seat.team);
        }
    }

    /// For a member whose keys are back at their first values, which is no change of its own.
    pub fn start_anew(&mut self, agent: usize) {
        if let Some(Some(seat)) = self.seats.get_mut(agent) {
            (seat.known, seat.writes) = Default::default();
        }
    }

    fn join(&mut self, agent: usize, name: Value) {
        let (known, writes) =
            self.seat(agent).map(|seat| (seat.known.clone(), seat.writes.clone())).unwrap_or_default();
        self.leave(agent);
        let text = text_of(&name);
        let team =
            *self.by_name.entry(text.clone()).or_insert_with(|| self.free.pop().unwrap_or(self.teams.len()));
        self.teams.resize(self.teams.len().max(team + 1), Team::default());
        self.teams[team].name = text;
        self.teams[team].members += 1;
        self.seats.resize(self.seats.len().max(agent + 1), None);
        self.seats[agent] = Some(Seat { name, team, known, writes, round: None, received: Vec::new() });
    }

    /// Finds the agent's team, and what that has changed of its keys: [`Self::received`], which the caller sets.
    pub fn prepare(
        &mut self,
        number: usize,
        agent: &Agent,
        observation: &dyn Observation,
        settings: &Settings,
    ) {
        let field = |by: &String| guarded(|| Ok(observation.field(by))).ok().flatten().unwrap_or_default();
        let name = match settings.by.as_ref().map_or(true.into(), field) {
            // An agent without a team is the only member of its own.
            Value::Unit => Value::map([("alone", number.into())]),
            name => name,
        };
        if self.seat(number).is_none_or(|seat| !seat.name.is_identical(&name)) {
            self.join(number, name);
        }
        let Some(seat) = &mut self.seats[number] else { return };
        let team = &self.teams[seat.team];
        seat.round = Some(team.round);
        seat.received.clear();
        for key in settings.keys.keys() {
            let Some((own, writes, SlotInfo { first, .. })) = agent.root_key(key) else { continue };
            let shared = team.values.get(key).unwrap_or(first);
            // A key that has been set from outside stays so, and counts as the agent's change to the round's value.
            let is_set = seat.has_written(key, own, writes, first);
            if !is_set && !own.is_identical(shared) {
                seat.received.push(BoardEntry::new(key.clone(), shared.clone()));
                seat.writes.insert(key.clone(), writes.wrapping_add(1));
            }
            if is_set || !own.is_identical(shared) {
                seat.known.insert(key.clone(), shared.clone());
            }
        }
    }

    /// The keys that the team has changed for the agent's present tick.
    pub fn received(&self, agent: usize) -> &[BoardEntry] {
        self.seat(agent).map_or(&[], |seat| &seat.received)
    }

    /// Sets them. An error says that the agent's blackboard has no room for one.
    pub fn deliver(&self, number: usize, agent: &mut Agent) -> Result<(), LeafError> {
        self.received(number).iter().try_for_each(|entry| agent.set(&entry.key, entry.value.clone()))
    }

    /// Notes what the agent has changed, after its tick or its halt.
    pub fn collect(&mut self, number: usize, agent: &Agent, settings: &Settings) {
        let Some(Some(seat)) = self.seats.get_mut(number) else { return };
        for key in settings.keys.keys() {
            let Some((own, writes, SlotInfo { first, .. })) = agent.root_key(key) else { continue };
            if seat.has_written(key, own, writes, first) {
                seat.writes.insert(key.clone(), writes);
                let before = seat.known.insert(key.clone(), own.clone()).unwrap_or_else(|| first.clone());
                self.teams[seat.team].changes.push(Change {
                    agent: number,
                    key: key.clone(),
                    before,
                    after: own.clone(),
                });
            }
        }
    }

    pub fn membership(&self, agent: usize) -> Option<Membership> {
        let seat = self.seat(agent)?;
        let team = &self.teams[seat.team];
        let is_kept = |change: &&Change| {
            change.agent == agent || self.seat(change.agent).is_none_or(|other| other.team != seat.team)
        };
        Some(Membership {
            team: seat.name.clone(),
            values: team.values.clone(),
            known: seat.known.clone(),
            writes: seat.writes.clone(),
            has_ticked: seat.round == Some(team.round),
            changes: team.changes.iter().filter(is_kept).cloned().collect(),
        })
    }

    /// The first member to come back brings its team's keys. A later one brings its changes, if the team is still as it
    /// was. `saved_as` is the number that the agent had.
    pub fn restore(&mut self, agent: usize, saved_as: usize, saved: Membership) {
        self.join(agent, saved.team);
        let Some(seat) = &mut self.seats[agent] else { return };
        let team = &mut self.teams[seat.team];
        (seat.known, seat.writes) = (saved.known, saved.writes);
        if team.members == 1 {
            team.values = saved.values.clone();
        }
        if Value::from(saved.values).is_identical(&team.values.clone().into()) {
            seat.round = saved.has_ticked.then_some(team.round);
            let is_new = |change: &Change| change.agent == saved_as || team.members == 1;
            let renumbered =
                |it: Change| Change { agent: if it.agent == saved_as { agent } else { it.agent }, ..it };
            let changes = Vec::from_iter(saved.changes.into_iter().filter(is_new).map(renumbered));
            team.changes.extend(changes);
        }
    }
}
