//! Boxes in rows from the top down, with a row of labels above each. An arrow has a place of its own in each row that
//! it passes, so it never runs behind a box or a label.

use std::collections::VecDeque;

use emath::{Pos2, Rect, Vec2, pos2, vec2};

use crate::geometry::Path;

const BESIDE: f32 = 18.0;
const BETWEEN_ROWS: f32 = 22.0;
/// Between the ends of two arrows on a box.
const BETWEEN_ENDS: f32 = 16.0;
/// The first half finds the order within the rows, and the second straightens the arrows.
const PASSES: usize = 16;
const MOST_PLACES: usize = 50_000;

/// One without a source starts at its label, just above its target.
pub(super) struct Edge {
    pub(super) from: Option<usize>,
    pub(super) to: usize,
    pub(super) label: Vec2,
}

/// Its corner is the origin.
pub(super) struct Layered {
    pub(super) boxes: Vec<Rect>,
    /// Each edge's path and label. There are none if they are too many to draw.
    pub(super) edges: Vec<(Path, Rect)>,
    pub(super) size: Vec2,
}

/// A box, a label, or the point where an arrow passes a row.
#[derive(Default)]
struct Place {
    row: usize,
    size: Vec2,
    x: f32,
    neighbours: Vec<usize>,
}

/// The places that an edge visits, and which of them is its label.
struct Chain {
    places: Vec<usize>,
    label: usize,
}

/// The first box is at the top.
pub(super) fn lay_out(sizes: &[Vec2], edges: &[Edge]) -> Layered {
    let ranks = ranks(sizes.len(), edges);
    let length = |edge: &Edge| 1 + edge.from.map_or(0, |from| 2 * ranks[from].abs_diff(ranks[edge.to]));
    let edges = if edges.iter().map(length).sum::<usize>() > MOST_PLACES { &[] } else { edges };
    let place = |(&size, rank): (&Vec2, &usize)| Place { row: 2 * rank + 1, size, ..Place::default() };
    let mut places = Vec::from_iter(sizes.iter().zip(&ranks).map(place));
    let chains = Vec::from_iter(edges.iter().map(|edge| chain(&mut places, edge)));
    let ends = ends(&places[..sizes.len()], &places, &chains);
    for (place, sides) in places.iter_mut().zip(&ends) {
        place.size.x = place.size.x.max(BETWEEN_ENDS * (1 + sides[0].len().max(sides[1].len())) as f32);
    }
    let mut rows = vec![Vec::new(); places.iter().map(|place| place.row + 1).max().unwrap_or(0)];
    places.iter().enumerate().for_each(|(index, place)| rows[place.row].push(index));
    arrange(&mut places, &mut rows);
    chains.iter().for_each(|chain| straighten(&mut places, &rows, &chain.places[1..chain.places.len() - 1]));

    let mut bottom = -BETWEEN_ROWS;
    let spans = Vec::from_iter(rows.iter().map(|row| {
        let top = bottom + if row.is_empty() { 0.0 } else { BETWEEN_ROWS };
        bottom = top + row.iter().map(|&index| places[index].size.y).fold(0.0, f32::max);
        [top, bottom]
    }));
    let left = places.iter().map(|place| place.x - place.size.x / 2.0).fold(f32::INFINITY, f32::min);
    let rect = |place: &Place| {
        Rect::from_min_size(pos2(place.x - place.size.x / 2.0 - left, spans[place.row][0]), place.size)
    };
    let mut rects = Vec::from_iter(places.iter().map(rect));
    let mut anchors = vec![[None; 2]; chains.len()];
    for (index, sides) in ends.into_iter().enumerate() {
        for (mut side, y) in sides.into_iter().zip([rects[index].top(), rects[index].bottom()]) {
            side.sort_by(|a, b| places[a.towards].x.total_cmp(&places[b.towards].x));
            let wishes = Vec::from_iter(side.iter().map(|end| rects[end.towards].center().x));
            for (end, x) in side.iter().zip(along_side(&wishes, rects[index])) {
                anchors[end.chain][usize::from(end.is_head)] = Some(pos2(x, y));
            }
        }
    }
    let edge = |(chain, anchors): (&Chain, [Option<Pos2>; 2])| {
        let stops = chain.places.iter().map(|&index| (rects[index], spans[places[index].row]));
        (path(&Vec::from_iter(stops), anchors), rects[chain.label])
    };
    let edges = chains.iter().zip(anchors).map(edge).collect();
    let size = rects.iter().fold(Pos2::ZERO, |corner, rect| corner.max(rect.max)).to_vec2();
    rects.truncate(sizes.len());
    Layered { boxes: rects, edges, size }
}

/// A box stands below each one that it is joined to and that comes earlier on the way from the first.
fn ranks(count: usize, edges: &[Edge]) -> Vec<usize> {
    let (mut targets, mut joined) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for (from, to) in edges.iter().filter_map(|edge| Some((edge.from?, edge.to))) {
        targets[from].push(to);
        joined[from].push(to);
        joined[to].push(from);
    }
    let (mut ranks, mut is_found) = (vec![None; count], vec![false; count]);
    for start in 0..count {
        let mut waiting = VecDeque::from([start]);
        while let Some(index) = waiting.pop_front() {
            if !std::mem::replace(&mut is_found[index], true) {
                let below =
                    joined[index].iter().filter_map(|&other| ranks[other].map(|rank: usize| rank + 1));
                ranks[index] = Some(below.max().unwrap_or(0));
                waiting.extend(&targets[index]);
            }
        }
    }
    ranks.into_iter().flatten().collect()
}

fn chain(places: &mut Vec<Place>, edge: &Edge) -> Chain {
    let (start, end) = (edge.from.map(|from| places[from].row), places[edge.to].row);
    let rows = match start {
        None => vec![end - 1],
        Some(start) if start == end => vec![end + 1],
        Some(start) if start < end => Vec::from_iter(start + 1..end),
        Some(start) => Vec::from_iter((end + 1..start).rev()),
    };
    let first = places.len();
    places.extend(rows.into_iter().map(|row| Place { row, ..Place::default() }));
    // The label is next to the source, where a reader looks for the ways out.
    places[first].size = edge.label;
    let all = Vec::from_iter(edge.from.into_iter().chain(first..places.len()).chain([edge.to]));
    for pair in all.windows(2) {
        places[pair[0]].neighbours.push(pair[1]);
        places[pair[1]].neighbours.push(pair[0]);
    }
    Chain { places: all, label: first }
}

/// Where an arrow leaves or meets a box.
#[derive(Clone)]
struct End {
    chain: usize,
    is_head: bool,
    /// The next place along the arrow.
    towards: usize,
}

/// For each box, those on its top and those on its bottom.
fn ends(boxes: &[Place], places: &[Place], chains: &[Chain]) -> Vec<[Vec<End>; 2]> {
    let mut ends = vec![[Vec::new(), Vec::new()]; boxes.len()];
    for (chain, Chain { places: way, .. }) in chains.iter().enumerate() {
        let last = way.len() - 1;
        for (is_head, at, towards) in [(false, way[0], way[1]), (true, way[last], way[last - 1])] {
            if let Some(sides) = ends.get_mut(at) {
                sides[usize::from(places[towards].row > places[at].row)].push(End {
                    chain,
                    is_head,
                    towards,
                });
            }
        }
    }
    ends
}

/// Moves each place towards its neighbours in the rows above and below.
fn arrange(places: &mut [Place], rows: &mut [Vec<usize>]) {
    for pass in 0..PASSES {
        let (is_down, sorts) = (pass % 2 == 0, pass < PASSES / 2);
        // Without a pull to the middle, parts that no arrow joins would drift apart.
        let pull = if pass + 2 < PASSES { 0.8 } else { 1.0 };
        for step in 0..rows.len() {
            let number = if is_down { step } else { rows.len() - 1 - step };
            let wish = |&index: &usize| {
                let counts = |other: &&Place| !sorts || (other.row < number) == is_down;
                let others = places[index].neighbours.iter().map(|&other| &places[other]).filter(counts);
                let (sum, count) =
                    others.fold((0.0, 0.0), |(sum, count), other| (sum + other.x, count + 1.0));
                (index, pull * if count > 0.0 { sum / count } else { places[index].x })
            };
            let mut wishes = Vec::from_iter(rows[number].iter().map(wish));
            if sorts {
                wishes.sort_by(|a, b| a.1.total_cmp(&b.1));
                rows[number] = wishes.iter().map(|wish| wish.0).collect();
            }
            let sized = wishes.iter().map(|&(index, x)| (x, places[index].size.x + BESIDE));
            for (&index, x) in rows[number].iter().zip(spread(&Vec::from_iter(sized))) {
                places[index].x = x;
            }
        }
    }
}

/// Puts as many of an arrow's places in one line as their neighbours leave room for.
fn straighten(places: &mut [Place], rows: &[Vec<usize>], mut way: &[usize]) {
    while !way.is_empty() {
        let (mut low, mut high, mut count) = (f32::NEG_INFINITY, f32::INFINITY, 0);
        for &index in way {
            let (place, row) = (&places[index], &rows[places[index].row]);
            let position = row.partition_point(|&other| places[other].x < place.x);
            let clear = |other: usize, side: f32| {
                places[other].x + side * ((places[other].size.x + place.size.x) / 2.0 + BESIDE - 1.0)
            };
            let left = position.checked_sub(1).map_or(low, |before| clear(row[before], 1.0).max(low));
            let right = row.get(position + 1).map_or(high, |&after| clear(after, -1.0).min(high));
            if left > right && count > 0 {
                break;
            }
            (low, high, count) = (left, right, count + 1);
        }
        let mean = way[..count].iter().map(|&index| places[index].x).sum::<f32>() / count as f32;
        way[..count].iter().for_each(|&index| places[index].x = mean.min(high).max(low));
        way = &way[count..];
    }
}

/// Takes wished centres with their widths, and gives the nearest centres that keep the order and do not overlap.
fn spread(wishes: &[(f32, f32)]) -> Vec<f32> {
    let mut taken = 0.0;
    let offsets = Vec::from_iter(wishes.iter().map(|&(_, width)| {
        taken += width;
        taken - width / 2.0
    }));
    // Those that touch move as a block, to the mean of their wishes.
    let mut blocks: Vec<(f32, usize)> = Vec::new();
    for (&(wish, _), offset) in wishes.iter().zip(&offsets) {
        let mut block = (wish - offset, 1);
        while let Some(last) = blocks.pop_if(|last| last.0 / last.1 as f32 > block.0 / block.1 as f32) {
            block = (block.0 + last.0, block.1 + last.1);
        }
        blocks.push(block);
    }
    let shifts = blocks.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f32, count));
    shifts.zip(offsets).map(|(shift, offset)| shift + offset).collect()
}

fn along_side(wishes: &[f32], side: Rect) -> impl Iterator<Item = f32> + use<> {
    let room = side.x_range().shrink(BETWEEN_ENDS);
    let spread =
        spread(&Vec::from_iter(wishes.iter().map(|&x| (x.min(room.max).max(room.min), BETWEEN_ENDS))));
    let last = spread.len().saturating_sub(1);
    spread.into_iter().enumerate().map(move |(index, x)| {
        x.min(room.max - BETWEEN_ENDS * (last - index) as f32).max(room.min + BETWEEN_ENDS * index as f32)
    })
}

/// Straight through each row, and curved between them. A stop is a place, with the top and bottom of its row.
fn path(stops: &[(Rect, [f32; 2])], [tail, head]: [Option<Pos2>; 2]) -> Path {
    let mut xs = Vec::from_iter(stops.iter().map(|stop| stop.0.center().x));
    let (head, last) = (head.unwrap_or_default(), stops.len() - 1);
    let tail = tail.unwrap_or(stops[0].0.center());
    (xs[0], xs[last]) = (tail.x, head.x);
    if let [(from, [_, bottom]), (label, _), (to, _)] = *stops
        && from == to
    {
        let turn = |x: f32, side: f32| {
            let start = pos2(x, bottom);
            Path::curve(start, pos2(label.center().x + side * BETWEEN_ENDS / 2.0, label.top()), Vec2::Y).0
        };
        let back = turn(head.x, 1.0).into_iter().rev();
        return Path([tail].into_iter().chain(turn(tail.x, -1.0)).chain(back).chain([head]).collect());
    }
    let is_down = stops[0].1[0] < stops[last].1[0];
    let heading = vec2(0.0, if is_down { 1.0 } else { -1.0 });
    let mut points = vec![tail];
    for index in 0..last {
        let start = pos2(xs[index], stops[index].1[usize::from(is_down)]);
        let mut end = pos2(xs[index + 1], stops[index + 1].1[usize::from(!is_down)]);
        // The last stretch is straight, for the arrow's head.
        end -= heading * if index + 1 == last { 7.0 } else { 0.0 };
        points.extend(if start.x == end.x { vec![start, end] } else { Path::bend(start, end).0 });
    }
    points.push(head);
    Path(points)
}
