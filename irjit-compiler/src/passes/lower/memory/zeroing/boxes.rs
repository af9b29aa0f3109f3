//! Boxes of an array's elements, whose bounds are sums of values.
//!
//! Every bound has passed a check against the array's sizes or is otherwise known to be small. So
//! the difference of two does not wrap, and where it is a constant it says which is the greater.

use crate::analysis::linear::Linear;
use crate::prelude::*;

/// The indices from `start` up to `end`. There are none unless `start` is the lesser.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Interval {
    pub start: Linear,
    pub end: Linear,
}

/// A box: an interval for each dimension.
pub(super) type Bounds = Vec<Interval>;

/// The most boxes that are kept, and that are left to cover. Forgetting one is always safe.
const MOST_BOXES: usize = 32;

/// A union of boxes.
#[derive(Clone, Default)]
pub(super) struct Boxes(Vec<Bounds>);

impl Boxes {
    pub fn iter(&self) -> impl Iterator<Item = &Bounds> {
        self.0.iter()
    }

    pub fn add(&mut self, mut new: Bounds) {
        while let Some((at, both)) =
            self.0.iter().enumerate().find_map(|(at, old)| Some((at, join(old, &new)?)))
        {
            self.0.remove(at);
            new = both;
        }
        if self.0.len() < MOST_BOXES {
            self.0.push(new);
        }
    }

    /// Whether they surely hold every element of `wanted` that lies in `whole`.
    pub fn cover(&self, wanted: &Bounds, whole: &Bounds) -> bool {
        let mut left = vec![wanted.clone()];
        for known in self.iter() {
            let rest = |part: Bounds| match subtract(&part, known, whole) {
                rest if !rest.is_empty() && seem_apart(&part, known) => vec![part],
                rest => rest,
            };
            left = left.into_iter().flat_map(rest).collect();
            if left.len() > MOST_BOXES {
                return false;
            }
        }
        left.is_empty()
    }
}

pub(super) fn ends(bounds: &Bounds) -> impl Iterator<Item = &Linear> {
    bounds.iter().flat_map(|interval| [&interval.start, &interval.end])
}

/// A box within the union of `bounds` over a loop, whose `variable` goes through `range` in steps.
pub(super) fn sweep(
    bounds: &Bounds,
    variable: Value,
    range: &Interval,
    step: i64,
) -> Option<Bounds> {
    let moves =
        |it: &Interval| it.start.coefficient(variable) != 0 || it.end.coefficient(variable) != 0;
    let mut moving = bounds.iter().enumerate().filter(|(_, it)| moves(it));
    let Some((dim, Interval { start, end })) = moving.next() else {
        return (difference(&range.end, &range.start)? > 0).then(|| bounds.clone());
    };
    let scale = start.coefficient(variable);
    if moving.next().is_some() || scale <= 0 || difference(end, start)? < scale.checked_mul(step)? {
        return None;
    }
    let mut base = start.clone();
    base.add_term(variable, -scale);
    let mut swept = bounds.clone();
    swept[dim] = Interval {
        start: base.clone().plus(scale, &range.start),
        end: base.plus(scale, &range.end),
    };
    Some(swept)
}

fn difference(a: &Linear, b: &Linear) -> Option<i64> {
    (a.terms == b.terms).then(|| a.constant.wrapping_sub(b.constant))
}

/// One box within the union of two, if they are the same or one begins where the other ends.
fn join(a: &Bounds, b: &Bounds) -> Option<Bounds> {
    let mut differing = (0..a.len()).filter(|&dim| a[dim] != b[dim]);
    let Some(dim) = differing.next() else { return Some(a.clone()) };
    let (first, second) = if a[dim].end == b[dim].start { (a, b) } else { (b, a) };
    (differing.next().is_none() && first[dim].end == second[dim].start).then(|| {
        let mut both = first.clone();
        both[dim].end = second[dim].end.clone();
        both
    })
}

/// Boxes that hold at least the elements of `from` that lie in `whole` and not in `known`.
fn subtract(from: &Bounds, known: &Bounds, whole: &Bounds) -> Vec<Bounds> {
    let (mut inside, mut rest) = (from.clone(), Vec::new());
    for (dim, Interval { start, end }) in known.iter().enumerate() {
        let is_at_most = |a, b| difference(a, b).is_some_and(|it| it <= 0);
        let own = &from[dim];
        for (start, end) in [(&own.start, start), (end, &own.end)] {
            let is_outside =
                is_at_most(end, &whole[dim].start) || is_at_most(&whole[dim].end, start);
            if !is_at_most(end, start) && !is_outside {
                let mut part = inside.clone();
                part[dim] = Interval { start: start.clone(), end: end.clone() };
                rest.push(part);
            }
        }
        // Either of two bounds holds of what is in both boxes, so a guess may choose.
        inside[dim] = Interval {
            start: std::cmp::max_by_key(&own.start, start, |it| guess(it)).clone(),
            end: std::cmp::min_by_key(&own.end, end, |it| guess(it)).clone(),
        };
    }
    rest
}

fn seem_apart(a: &Bounds, b: &Bounds) -> bool {
    a.iter()
        .zip(b)
        .any(|(a, b)| guess(&a.end) <= guess(&b.start) || guess(&b.end) <= guess(&a.start))
}

/// The sum, if each of its values is a large size.
fn guess(sum: &Linear) -> i128 {
    let coefficients: i128 = sum.terms.iter().map(|term| i128::from(term.1)).sum();
    (coefficients << 32) + i128::from(sum.constant)
}
