//! Telling which items of two versions of a list are the same, and merging three versions.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::RangeInclusive;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Merger;

/// What an item is known by. Items with the same text are taken for the same.
pub type Trait<'a, T> = &'a dyn Fn(&T) -> String;

/// For each new item, the position of the old one that it is. The traits are tried in order.
pub fn align<T>(old: &[T], new: &[T], traits: &[Trait<'_, T>]) -> Vec<Option<usize>> {
    let [old, new] = [old, new].map(Vec::from_iter);
    align_in_order(&old, &new, traits)
}

fn align_in_order<T>(old: &[&T], new: &[&T], traits: &[Trait<'_, T>]) -> Vec<Option<usize>> {
    let (mut found, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    for text_of in traits {
        // A pair that is matched already gets a text of its own, and so holds its neighbours in place.
        let old = Vec::from_iter(
            old.iter().enumerate().map(|(at, it)| if is_taken[at] { Err(at) } else { Ok(text_of(it)) }),
        );
        let new = Vec::from_iter(
            new.iter().zip(&found).map(|(it, found)| found.map_or_else(|| Ok(text_of(it)), Err)),
        );
        let is_unmoved = |at: &usize| old[*at] == new[*at];
        let in_place = Vec::from_iter(
            (0..old.len()).filter(|_| old.len() == new.len()).filter(is_unmoved).map(|at| (at, at)),
        );
        let equal = capture_diff_slices(Algorithm::Myers, &old, &new)
            .into_iter()
            .filter(|op| op.tag() == DiffTag::Equal);
        let in_order = Vec::from_iter(equal.flat_map(|op| op.old_range().zip(op.new_range())));
        for (from, to) in if in_place.len() >= in_order.len() { in_place } else { in_order } {
            (found[to], is_taken[from]) = (Some(from), true);
        }
        // What is left has moved.
        let mut free = HashMap::<_, VecDeque<usize>>::new();
        (0..old.len())
            .filter(|&from| !is_taken[from])
            .for_each(|from| free.entry(&old[from]).or_default().push_back(from));
        for (text, found) in new.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            *found = free.get_mut(text).and_then(VecDeque::pop_front);
            found.iter().for_each(|&from| is_taken[from] = true);
        }
    }
    found
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Item {
    /// By its position in the base.
    Old(usize),
    /// By what it is known by, and how many before it are known by that too.
    New(String, usize),
}

/// How the items of a list are known again.
pub struct Matching<'a, T> {
    pub traits: &'a [Trait<'a, T>],
    /// For an item that a side has added, given the position in the base that it follows.
    pub added: &'a dyn Fn(&T, Option<usize>) -> String,
    /// What the list is called in messages, if its order has a meaning.
    pub ordered: Option<&'a str>,
}

impl<T> Matching<'_, T> {
    fn items(&self, base: &[T], side: &[T]) -> Vec<Item> {
        let (mut counts, mut follows) = (HashMap::<String, usize>::new(), None);
        let item = |(it, old): (&T, Option<usize>)| {
            follows = old.or(follows);
            old.map(Item::Old).unwrap_or_else(|| {
                let text = (self.added)(it, follows);
                Item::New(text.clone(), *counts.entry(text).and_modify(|count| *count += 1).or_default())
            })
        };
        side.iter().zip(align(base, side, self.traits)).map(item).collect()
    }

    /// The stretch of the base in which equal items leave it open which of them a side has kept, added or edited.
    fn in_doubt(&self, base: &[T], side: &[T]) -> Option<RangeInclusive<usize>> {
        let [backwards, from_end] = [base, side].map(|list| Vec::from_iter(list.iter().rev()));
        let other = align_in_order(&backwards, &from_end, self.traits)
            .into_iter()
            .rev()
            .map(|at| Some(base.len() - 1 - at?));
        let differing =
            align(base, side, self.traits).into_iter().zip(other).filter(|(one, other)| one != other);
        let places = Vec::from_iter(differing.flat_map(|(one, other)| [one, other]).flatten());
        Some(*places.iter().min()?..=*places.iter().max()?)
    }

    /// Why the two sides' lists cannot be joined without a guess, if they cannot.
    fn clash(
        &self,
        base: &[T],
        lists: [&[T]; 2],
        sides: &[Vec<Item>; 2],
        meet: bool,
    ) -> Option<&'static str> {
        let text = self.traits[0];
        let edits = [0, 1].map(|side| {
            let (mut kept, mut added, mut follows) = (vec![None; base.len()], Vec::new(), None);
            for (item, it) in sides[side].iter().zip(lists[side]) {
                match *item {
                    Item::Old(at) => (kept[at], follows) = (Some(text(it) == text(&base[at])), Some(at)),
                    Item::New(..) => added.push(follows),
                }
            }
            Edits { kept, added, is_reordered: is_reordered(&sides[side]) }
        });
        let sets = sides.each_ref().map(HashSet::<&Item>::from_iter);
        let is_shared = |item: &&Item| sets.iter().all(|side| side.contains(*item));
        let either = |test: &dyn Fn(&Edits, &Edits, usize) -> bool| {
            (0..2).any(|side| test(&edits[side], &edits[1 - side], side))
        };
        let touches_doubt = |_: &Edits, other: &Edits, side: usize| {
            self.in_doubt(base, lists[side]).is_some_and(|doubt| {
                doubt.clone().any(|at| other.kept[at] != Some(true))
                    || other.added.iter().flatten().any(|at| doubt.contains(at) && at < doubt.end())
            })
        };
        let pairs = |one: &Edits, other: &Edits, wanted| {
            one.kept.iter().copied().zip(other.kept.iter().copied()).any(|pair| pair == wanted)
        };
        if sides[0] == sides[1] {
            None
        } else if either(&|one, other, _| one.is_reordered && !other.added.is_empty()) {
            Some("one side reordered, and the other added to")
        } else if edits[0].is_reordered == edits[1].is_reordered
            && !sides[0].iter().filter(is_shared).eq(sides[1].iter().filter(is_shared))
        {
            Some("both sides changed the order of")
        } else if meet && pairs(&edits[0], &edits[1], (None, None)) {
            Some("both sides replaced one of")
        } else if either(&|one, other, _| !one.added.is_empty() && pairs(one, other, (None, Some(false)))) {
            Some("one side replaced or wrapped, and the other changed, one of")
        } else {
            either(&touches_doubt).then_some("it is not clear which equal ones each side means among")
        }
    }

    /// Each item that a side has, in the merged order, as ours, the base and theirs have it. After a conflict over the
    /// list itself, it has just one side's items, as if both had them.
    pub fn merge<'t>(
        &self,
        merger: &mut Merger,
        [ours, base, theirs]: [&'t [T]; 3],
    ) -> Vec<[Option<&'t T>; 3]> {
        let sides = [ours, theirs].map(|side| self.items(base, side));
        let places = sides.each_ref().map(|items| HashMap::<&Item, usize>::from_iter(items.iter().zip(0..)));
        let leader = usize::from(is_reordered(&sides[1]) && !is_reordered(&sides[0]));
        let (order, meet) = interleaved(&sides[leader], &sides[1 - leader]);
        if let Some(name) = self.ordered {
            if let Some(cause) = self.clash(base, [ours, theirs], &sides, meet) {
                return merger
                    .conflict(format!("{cause} {name}"), ours, theirs)
                    .iter()
                    .map(|it| [Some(it); 3])
                    .collect();
            } else if meet {
                merger.note(format!("both sides added to {name} in the same place; check their order"));
            }
        }
        let versions = |item: &Item| {
            let old = if let Item::Old(at) = item { base.get(*at) } else { None };
            [places[0].get(item).map(|&at| &ours[at]), old, places[1].get(item).map(|&at| &theirs[at])]
        };
        order.into_iter().map(versions).collect()
    }
}

/// What one side has done to a list.
struct Edits {
    /// For each item of the base that is still there, whether it is unchanged.
    kept: Vec<Option<bool>>,
    /// For each new item, the position in the base that it follows.
    added: Vec<Option<usize>>,
    is_reordered: bool,
}

fn is_reordered(items: &[Item]) -> bool {
    !items.iter().filter_map(|it| if let Item::Old(at) = it { Some(at) } else { None }).is_sorted()
}

/// `leader`, with the items that only `other` has where that has them. It says whether new items of both are in one gap.
fn interleaved<'a>(leader: &'a [Item], other: &'a [Item]) -> (Vec<&'a Item>, bool) {
    let (in_leader, in_other) = (HashSet::<&Item>::from_iter(leader), HashSet::<&Item>::from_iter(other));
    let (mut after, mut last) = (HashMap::<Option<&Item>, Vec<&Item>>::new(), None);
    for item in other {
        if in_leader.contains(item) { last = Some(item) } else { after.entry(last).or_default().push(item) }
    }
    let is_new = |item: &&Item| matches!(item, Item::New(..));
    let (mut order, mut meet, mut gap, mut last) = (Vec::new(), false, 0, None);
    for next in leader.iter().map(Some).chain([None]) {
        let ends_gap = next.is_none_or(|next| in_other.contains(next));
        if ends_gap {
            let others = after.remove(&std::mem::replace(&mut last, next)).unwrap_or_default();
            meet |= others.iter().any(is_new) && order[gap..].iter().any(is_new);
            order.extend(others);
        }
        order.extend(next);
        gap = if ends_gap { order.len() } else { gap };
    }
    (order, meet)
}
