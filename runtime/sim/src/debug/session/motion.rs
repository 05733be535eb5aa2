//! Moving through a run: playing, going to a tick, and searching.

use std::time::{Duration, Instant};

use super::{Heading, Session};
use crate::debug::cursor::Cursor;
use crate::debug::overview::Mark;

#[derive(Clone, Copy)]
pub(super) enum Motion {
    Still,
    /// `due` is when the next tick should be shown.
    Playing {
        due: Instant,
    },
    GoingTo(u64),
    /// Repeats a known run up to `last`, and then looks at the tick `then`.
    Rebuilding {
        last: u64,
        then: u64,
    },
    /// Everything between the cursor and `edge` has been searched.
    Searching {
        mark: Option<Mark>,
        heading: Heading,
        edge: u64,
    },
}

impl Session {
    pub(super) fn play(&mut self) {
        if self.history.as_ref().is_some_and(|history| history.cursor().has_ended()) {
            self.restart();
        }
        self.motion =
            if self.history.is_some() { Motion::Playing { due: Instant::now() } } else { Motion::Still };
    }

    pub(super) fn step(&mut self, heading: Heading) {
        self.motion = Motion::Still;
        match (&mut self.history, heading) {
            (Some(history), Heading::Forward) => drop(history.forward()),
            (Some(history), Heading::Backward) => history.seek(history.tick().saturating_sub(1)),
            (None, _) => {}
        }
    }

    pub(super) fn go_to(&mut self, tick: u64) {
        let Some(history) = &mut self.history else { return };
        history.seek(tick);
        self.motion = if history.tick() < tick { Motion::GoingTo(tick) } else { Motion::Still };
    }

    pub(super) fn find(&mut self, mark: Option<Mark>, heading: Heading) {
        if mark.is_none() && self.compiled_breakpoints.is_empty() {
            self.state.message = Some("There are no breakpoints. Right-click a node to add one.".into());
        } else if let Some(history) = &self.history {
            self.motion = Motion::Searching { mark, heading, edge: history.tick() };
        }
    }

    /// Works for about `slice`, and returns when there will be more to do: `None` if not until the
    /// next request.
    pub fn work(&mut self, slice: Duration) -> Option<Instant> {
        let started = Instant::now();
        loop {
            let due = self.move_on();
            let rerun = self.rerun.as_mut().filter(|rerun| !rerun.comparison.finished);
            let due = rerun.map_or(due, |rerun| {
                rerun.advance();
                Some(started)
            });
            if due.is_none_or(|due| due > Instant::now()) || started.elapsed() >= slice {
                return due;
            }
        }
    }

    /// Takes one step of the present motion, and returns when the next is due.
    fn move_on(&mut self) -> Option<Instant> {
        let (history, now) = (self.history.as_mut()?, Instant::now());
        self.motion = match self.motion {
            Motion::Still => return None,
            Motion::Playing { due } if due > now => return Some(due),
            Motion::Playing { due } => {
                let moved = history.forward();
                self.state.message = self.compiled_breakpoints.sprung(history.cursor());
                let pause = self.speed.pause(history.cursor().run.setup().document.dt());
                // A run that lags does not race to catch up.
                let due = (due + pause).max(now.checked_sub(Duration::from_millis(50)).unwrap_or(now));
                if moved && self.state.message.is_none() && !history.cursor().has_ended() {
                    Motion::Playing { due }
                } else {
                    Motion::Still
                }
            }
            Motion::GoingTo(tick) if history.forward() && history.tick() < tick => Motion::GoingTo(tick),
            Motion::GoingTo(_) => Motion::Still,
            Motion::Rebuilding { last, .. } if history.last() < last && history.forward() => self.motion,
            Motion::Rebuilding { then, .. } => {
                history.seek(then);
                Motion::Still
            }
            Motion::Searching { mark, heading, edge } => {
                self.search(mark, heading, edge).unwrap_or(Motion::Still)
            }
        };
        match self.motion {
            Motion::Still => None,
            Motion::Playing { due } => Some(due),
            _ => Some(now),
        }
    }

    /// Searches one stretch between snapshots, or one new tick. `None` ends the search.
    fn search(&mut self, mark: Option<Mark>, heading: Heading, edge: u64) -> Option<Motion> {
        let history = self.history.as_mut()?;
        let test = |cursor: &Cursor| match mark {
            Some(mark) => mark.is_at(cursor).then_some(None),
            None => self.compiled_breakpoints.sprung(cursor).map(Some),
        };
        let stretch = match heading {
            Heading::Backward if edge > history.first() => history.segment_start(edge - 1)..edge,
            Heading::Forward if edge < history.last() => edge + 1..(edge + 251).min(history.last() + 1),
            // Past the latest tick, the search runs the world on. No reload lies that way.
            Heading::Forward if !history.has_ended() && mark != Some(Mark::Reload) => {
                history.seek(edge);
                let moved = history.forward();
                let found = test(history.cursor());
                self.state.message = found.clone().flatten();
                return (moved && found.is_none()).then_some(Motion::Searching {
                    mark,
                    heading,
                    edge: edge + 1,
                });
            }
            _ => {
                self.state.message = Some(heading.nothing_found(mark));
                return None;
            }
        };
        let mut found = None;
        if mark.is_none_or(|mark| history.overview().may_have(mark, stretch.clone())) {
            history.scan(stretch.clone(), |cursor| {
                if found.is_none() || heading == Heading::Backward {
                    found = test(cursor).map(|message| (cursor.tick(), message)).or(found.take());
                }
            });
        }
        let Some((tick, message)) = found else {
            return Some(Motion::Searching {
                mark,
                heading,
                edge: if heading == Heading::Forward { stretch.end - 1 } else { stretch.start },
            });
        };
        history.seek(tick);
        self.state.message = message;
        None
    }
}
