//! Reading the frames of an export that has not described itself, and whose state may not be that of the export here.
//!
//! Nothing in such a frame marks where the state ends and the observation and the steps begin.

use super::frame::{Course, Header};
use super::layout::{Layout, Shape};
use super::{DeviceEvent, HAS_DETAILS};
use crate::encoding::Reader;

const LONGEST_STATE: usize = 4_096;

fn ends_with_root(course: &Course) -> bool {
    course.steps.last() == Some(&(0, DeviceEvent::Returned(course.status)))
}

fn behind_header(frame: &[u8]) -> Option<(Header<'_>, Reader<'_>)> {
    let mut reader = Reader::new(frame);
    reader.is_strict = true;
    Some((Header::read(&mut reader)?, reader))
}

impl Layout {
    fn course_behind_state(&self, frame: &[u8]) -> Option<Course> {
        let (header, mut reader) = behind_header(frame)?;
        self.frame(&header, &mut reader).map(|(_, course)| course).filter(ends_with_root)
    }

    /// The longest end of the frame that reads as an observation and a course. It has every true step, but may take
    /// the observation's last numbers for further ones.
    fn longest_course(&self, frame: &[u8]) -> Option<Course> {
        let (header, mut reader) =
            behind_header(frame).filter(|(header, _)| header.flags & HAS_DETAILS != 0)?;
        let whole = reader.rest;
        let starts = (0..whole.len()).filter(|&start| start == 0 || whole[start - 1] < 0x80);
        let course = |start: usize| {
            reader.rest = &whole[start..];
            self.inputs(&header, &mut reader)?;
            let (length, course) = (reader.rest.len(), self.course(&mut reader)?);
            // Small numbers read as steps of the root. Before its children, the root only gains control.
            let starts_well = match course.steps[..] {
                [(0, first), ref rest @ ..] => {
                    first == DeviceEvent::Gained || rest.iter().all(|step| step.0 == 0)
                }
                _ => true,
            };
            (starts_well && ends_with_root(&course)).then_some((length, course))
        };
        starts.filter_map(course).max_by_key(|(length, _)| *length).map(|(_, course)| course)
    }

    /// Takes the first state that fits all of `frames`: its own, or else the fewest plain numbers. With none, it
    /// returns false.
    pub(super) fn fit_state(&mut self, frames: &[&[u8]]) -> bool {
        let longest = Vec::from_iter(frames.iter().map(|frame| self.longest_course(frame)));
        let own = std::mem::take(&mut self.state);
        let plain = (0..LONGEST_STATE).map(|numbers| vec![Shape::Array(Shape::Count.into(), numbers)]);
        std::iter::once(own).chain(plain).any(|state| {
            self.state = state;
            let courses =
                frames.iter().map(|frame| self.course_behind_state(frame)).collect::<Option<Vec<_>>>();
            // A state that is too long fits too, but costs every frame its first step.
            let is_longest = |(course, longest): (&Course, &Option<Course>)| {
                longest.as_ref().is_none_or(|longest| longest.steps == course.steps)
            };
            courses.is_some_and(|courses| courses.iter().zip(&longest).any(is_longest))
        })
    }

    pub(super) fn guessed_course(&self, frame: &[u8], has_state: bool) -> Option<Course> {
        has_state.then(|| self.course_behind_state(frame)).flatten().or_else(|| self.longest_course(frame))
    }
}
