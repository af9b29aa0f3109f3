//! Exact answers to whether strided sets of elements overlap or contain each other.
//!
//! A legal program must never fail a check, so comparing address ranges is not enough: the even
//! and the odd elements of an array do not overlap. Each question becomes whether a sum of bounded
//! multiples of strides can hit a target. For the layouts that slicing makes, that takes a few
//! steps per dimension. Nothing here allocates.

use irjit_abi::MAX_RANK;
#[cfg(any(feature = "cuda", test))]
use {crate::error::Result, std::ops::Range};

/// The numbers `0, stride, …, steps * stride`, where both are positive.
#[derive(Clone, Copy, Default)]
struct Progression {
    stride: i128,
    steps: i128,
}

/// Every sum of one number from each of some progressions.
#[derive(Clone, Copy)]
struct Sums {
    /// Enough for the dimensions and the element's bytes of two views.
    terms: [Progression; 2 * (MAX_RANK + 1)],
    len: usize,
}

impl Sums {
    /// Sorts by stride, and joins progressions whose sums are again one progression.
    fn new(progressions: impl Iterator<Item = Progression>) -> Self {
        let mut sums = Self { terms: [Progression::default(); _], len: 0 };
        let mut count = 0;
        for progression in progressions.filter(|p| p.stride > 0 && p.steps > 0) {
            sums.terms[count] = progression;
            count += 1;
        }
        sums.terms[..count].sort_unstable_by_key(|term| term.stride);
        for index in 0..count {
            let next = sums.terms[index];
            match sums.terms[..sums.len].last_mut() {
                Some(last)
                    if next.stride % last.stride == 0
                        && next.stride / last.stride <= last.steps + 1 =>
                {
                    last.steps += next.stride / last.stride * next.steps;
                }
                _ => {
                    sums.terms[sums.len] = next;
                    sums.len += 1;
                }
            }
        }
        sums
    }

    fn terms(&self) -> &[Progression] {
        &self.terms[..self.len]
    }

    fn contains(&self, target: i128) -> bool {
        // A run of neighbours widens the target, which leaves the other strides' divisor useful.
        match self.terms() {
            [Progression { stride: 1, steps }, rest @ ..] => hits(rest, target - steps, target),
            terms => hits(terms, target, target),
        }
    }
}

fn reach(terms: &[Progression]) -> i128 {
    terms.iter().map(|term| term.stride * term.steps).sum()
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Whether a sum of `terms` lies in `low..=high`.
fn hits(terms: &[Progression], low: i128, high: i128) -> bool {
    let Some((largest, rest)) = terms.split_last() else { return low <= 0 && 0 <= high };
    let divisor = terms.iter().fold(0, |divisor, term| gcd(term.stride, divisor));
    if high.div_euclid(divisor) * divisor < low {
        return false;
    }
    let first = (-(reach(rest) - low).div_euclid(largest.stride)).max(0);
    let last = high.div_euclid(largest.stride).min(largest.steps);
    (first..=last).map(|n| n * largest.stride).any(|part| hits(rest, low - part, high - part))
}

/// Whether two indices name the same element. The elements must lie in one allocation.
pub(crate) fn overlaps_itself(shape: &[usize], strides: &[isize]) -> bool {
    if shape.contains(&0) {
        return false;
    }
    let axes = &mut [Progression::default(); MAX_RANK][..shape.len()];
    for ((axis, &size), &stride) in axes.iter_mut().zip(shape).zip(strides) {
        *axis = Progression { stride: (stride as i128).abs(), steps: size as i128 - 1 };
    }
    axes.sort_unstable_by_key(|axis| axis.stride);
    // Two indices differ in some last axis, by a distance that the axes before it must make up.
    (0..axes.len()).any(|last| {
        let (Progression { stride, steps }, smaller) = (axes[last], &axes[..last]);
        if steps == 0 || stride > reach(smaller) {
            return false;
        }
        let differences = smaller.iter().map(|axis| Progression { steps: 2 * axis.steps, ..*axis });
        let further = Progression { stride, steps: steps - 1 };
        Sums::new(differences.chain([further])).contains(reach(smaller) - stride)
    })
}

/// The addresses of the bytes of a view's elements.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    lowest: i128,
    offsets: Sums,
}

/// A view that has no byte, or more of them than memory has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoFootprint {
    Empty,
    TooWide,
}

impl Footprint {
    pub(crate) fn new(
        address: usize,
        element_size: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self, NoFootprint> {
        if element_size == 0 || shape.contains(&0) {
            return Err(NoFootprint::Empty);
        }
        let mut lowest = address as i128;
        let mut terms = [Progression::default(); MAX_RANK + 1];
        terms[MAX_RANK] = Progression { stride: 1, steps: element_size as i128 - 1 };
        for ((term, &size), &stride) in terms[..MAX_RANK].iter_mut().zip(shape).zip(strides) {
            let (bytes, steps) = (stride as i128 * element_size as i128, size as i128 - 1);
            let span = bytes.checked_mul(steps).and_then(|span| i64::try_from(span).ok());
            lowest += i128::from(span.ok_or(NoFootprint::TooWide)?.min(0));
            *term = Progression { stride: bytes.abs(), steps };
        }
        Ok(Self { lowest, offsets: Sums::new(terms.into_iter()) })
    }

    fn highest(&self) -> i128 {
        self.lowest + reach(self.offsets.terms())
    }

    /// Whether a byte is in both.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        // Walk up from this one's lowest byte and down from the other's highest, to meet.
        let both = self.offsets.terms().iter().chain(other.offsets.terms());
        self.lowest <= other.highest()
            && other.lowest <= self.highest()
            && Sums::new(both.copied()).contains(other.highest() - self.lowest)
    }

    /// Whether every byte of `part` is one of these.
    pub(crate) fn contains(&self, part: &Self) -> bool {
        self.lowest <= part.lowest
            && part.highest() <= self.highest()
            && self.contains_all(part.lowest - self.lowest, part.offsets.terms())
    }

    fn contains_all(&self, start: i128, terms: &[Progression]) -> bool {
        self.contains_as_slice(start, terms)
            || match terms.split_last() {
                None => self.offsets.contains(start),
                Some((largest, rest)) => {
                    (0..=largest.steps).all(|n| self.contains_all(start + n * largest.stride, rest))
                }
            }
    }

    /// The quick way to say yes: write the start and each stride as steps along our own axes, and
    /// see that no axis is left.
    fn contains_as_slice(&self, start: i128, terms: &[Progression]) -> bool {
        let mut axes = self.offsets;
        let mut moves = terms.iter().copied().chain([Progression { stride: start, steps: 1 }]);
        moves.all(|Progression { stride: mut distance, steps }| {
            let stays_inside = axes.terms[..axes.len].iter_mut().rev().all(|axis| {
                axis.steps -= distance / axis.stride * steps;
                distance %= axis.stride;
                axis.steps >= 0
            });
            stays_inside && distance == 0
        })
    }
}

/// What it takes to copy the bytes of a view that lies in memory.
#[cfg(any(feature = "cuda", test))]
impl Footprint {
    /// From the lowest byte to the highest, with the gaps.
    pub(crate) fn span(&self) -> Range<usize> {
        self.lowest as usize..self.highest() as usize + 1
    }

    /// The length of each run of neighbouring bytes, and the sums at which they begin.
    fn runs(&self) -> (usize, &[Progression]) {
        match self.offsets.terms() {
            [Progression { stride: 1, steps }, rest @ ..] => (*steps as usize + 1, rest),
            terms => (1, terms),
        }
    }

    pub(crate) fn run_count(&self) -> usize {
        self.runs().1.iter().map(|term| term.steps as usize + 1).fold(1, usize::saturating_mul)
    }

    /// Calls `visit` with each run. They may overlap, if the view's elements do.
    pub(crate) fn each_run(&self, visit: &mut dyn FnMut(Range<usize>) -> Result<()>) -> Result<()> {
        fn walk(
            run: Range<usize>,
            terms: &[Progression],
            visit: &mut dyn FnMut(Range<usize>) -> Result<()>,
        ) -> Result<()> {
            let Some((largest, rest)) = terms.split_last() else { return visit(run) };
            let mut distances = (0..=largest.steps).map(|n| (n * largest.stride) as usize);
            distances.try_for_each(|by| walk(run.start + by..run.end + by, rest, visit))
        }
        let ((len, terms), start) = (self.runs(), self.lowest as usize);
        walk(start..start + len, terms, visit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    struct Random(u64);

    impl Random {
        fn below(&mut self, bound: usize) -> usize {
            self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (self.0 >> 33) as usize % bound
        }
    }

    #[derive(Debug)]
    struct Sample {
        address: usize,
        element_size: usize,
        shape: Vec<usize>,
        strides: Vec<isize>,
    }

    impl Sample {
        fn new(random: &mut Random, largest_size: usize) -> Self {
            let rank = random.below(4);
            Self {
                address: 1000 + random.below(12),
                element_size: 1 << random.below(3),
                shape: (0..rank).map(|_| 1 + random.below(largest_size)).collect(),
                strides: (0..rank).map(|_| random.below(15) as isize - 7).collect(),
            }
        }

        fn elements(&self) -> Vec<isize> {
            self.shape.iter().zip(&self.strides).fold(vec![0], |offsets, (&size, &stride)| {
                let along = |offset| (0..size as isize).map(move |i| offset + i * stride);
                offsets.into_iter().flat_map(along).collect()
            })
        }

        fn bytes(&self) -> BTreeSet<isize> {
            let size = self.element_size as isize;
            let starts = self.elements().into_iter().map(|at| self.address as isize + at * size);
            starts.flat_map(|start| start..start + size).collect()
        }

        fn footprint(&self) -> Footprint {
            Footprint::new(self.address, self.element_size, &self.shape, &self.strides).unwrap()
        }
    }

    #[test]
    fn answers_agree_with_listing_every_byte() {
        let mut random = Random(1);
        let mut yes = [0; 3];
        for _ in 0..10_000 {
            let (a, b) = (Sample::new(&mut random, 5), Sample::new(&mut random, 3));
            let expected = [
                BTreeSet::from_iter(a.elements()).len() < a.elements().len(),
                !a.bytes().is_disjoint(&b.bytes()),
                a.bytes().is_superset(&b.bytes()),
            ];
            let found = [
                overlaps_itself(&a.shape, &a.strides),
                a.footprint().overlaps(&b.footprint()),
                a.footprint().contains(&b.footprint()),
            ];
            assert_eq!(found, expected, "{a:?} {b:?}");
            (0..3).for_each(|question| yes[question] += usize::from(expected[question]));
        }
        assert!(yes.iter().all(|count| (500..9500).contains(count)), "{yes:?}");
    }

    #[test]
    fn runs_hold_the_bytes_of_the_elements_and_no_others() {
        let mut random = Random(2);
        for _ in 0..2000 {
            let sample = Sample::new(&mut random, 5);
            let (footprint, bytes, mut runs) = (sample.footprint(), sample.bytes(), Vec::new());
            let mut keep = |run| {
                runs.push(run);
                Ok(())
            };
            footprint.each_run(&mut keep).unwrap();
            assert_eq!(runs.len(), footprint.run_count());
            let found: BTreeSet<_> = runs.into_iter().flatten().map(|at| at as isize).collect();
            assert_eq!(found, bytes, "{sample:?}");
            let [first, last] = [bytes.first(), bytes.last()].map(|at| *at.unwrap() as usize);
            assert_eq!(footprint.span(), first..last + 1);
        }
    }

    #[test]
    fn huge_slices_are_answered_without_listing_them() {
        let side = 1 << 28;
        let columns = |first: usize, count, step| {
            Footprint::new(4 * first, 4, &[side, count], &[side as isize, step]).unwrap()
        };
        assert!(!columns(0, side / 2, 1).overlaps(&columns(side / 2, side / 2, 1)));
        assert!(!columns(0, side / 2, 2).overlaps(&columns(1, side / 4, 4)));
        assert!(columns(0, side / 2, 1).contains(&columns(5, side / 8, 3)));
        assert!(!overlaps_itself(&[side, side], &[1, side as isize]));
    }

    #[test]
    fn spans_wider_than_memory_are_refused() {
        let footprint = Footprint::new(0, 8, &[usize::MAX >> 1], &[isize::MIN]);
        assert_eq!(footprint.err(), Some(NoFootprint::TooWide));
    }
}
