//! A radix sort, for a comparator that works out an integer for each side and compares the two.
//! That is how floats are put in their total order.

use super::super::super::values::only_computes;
use super::super::super::writer::{Expr, Writer, values};
use super::{Precedes, Spaces};
use crate::prelude::*;

const DIGIT_BITS: i64 = 8;
const BUCKETS: i64 = 1 << DIGIT_BITS;
/// Elements that a row needs for each pass, to repay a pass over the buckets.
const SHORTEST_ROW: i64 = 8;

/// The integer that a comparator goes by.
pub(super) struct Key {
    /// The comparator, which takes the first elements and then the second.
    block: Block,
    /// The key of the first elements.
    value: Value,
    width: i64,
    is_signed: bool,
    is_descending: bool,
}

impl Key {
    pub fn of(b: &mut Builder, elements: &[Type], precedes: Precedes) -> Option<Self> {
        let region = b.yielding_region(&[elements, elements].concat(), |b, args| {
            let (first, second) = args.split_at(elements.len());
            smallvec![precedes(b, first, second)]
        });
        let block = b.entry(region);
        let test = b.defined_by(b.yielded(block)[0], Arith::CmpI)?;
        let (is_signed, is_greater) = match arith::CmpI::of(b, test).predicate {
            IntPredicate::Slt => (true, false),
            IntPredicate::Sgt => (true, true),
            IntPredicate::Ult => (false, false),
            IntPredicate::Ugt => (false, true),
            _ => return None,
        };
        let sides = &test.operands;
        let side = (0..2).find(|&side| mirrors(b, block, sides[side], sides[1 - side]))?;
        let width = b.ty(sides[side]).width().filter(|&it| it <= 64)?.into();
        let is_descending = is_greater == (side == 0);
        let key = Self { block, value: sides[side], width, is_signed, is_descending };
        only_computes(b, block).then_some(key)
    }

    fn digits(&self) -> i64 {
        (self.width + DIGIT_BITS - 1) / DIGIT_BITS
    }

    /// Whether a row of `len` elements is sorted faster by digits than by merging.
    pub fn pays(&self, len: Option<i64>) -> bool {
        len.is_none_or(|len| len >= SHORTEST_ROW * self.digits())
    }

    /// The key of `elements`, as an unsigned number that rises along a sorted row.
    fn get<'s>(&self, w: Writer<'s>, elements: &[Expr<'s>]) -> Expr<'s> {
        let key = w.make(&|b| {
            let args = b[self.block].args.iter().copied();
            let mut map: ValueMap = args.zip(values(elements).repeat(2)).collect();
            b.copy_body_with(self.block, &mut map);
            *map.get(&self.value).unwrap_or(&self.value)
        });
        let key = if self.is_descending { !key } else { key };
        key.resized(Type::I64) ^ (i64::from(self.is_signed) << (self.width - 1))
    }
}

/// Whether `one` comes from the first half of the arguments of `block` as `other` does from the second.
fn mirrors(module: &Module, block: Block, one: Value, other: Value) -> bool {
    let (first, second) = module[block].args.split_at(module[block].args.len() / 2);
    let maker = |value| {
        module.defining_op(value).map(|op| &module[op]).filter(|op| op.parent == Some(block))
    };
    let (mut pending, mut seen) = (vec![(one, other)], FxHashSet::default());
    while let Some((one, other)) = pending.pop() {
        let agree = match (maker(one), maker(other), first.iter().position(|&it| it == one)) {
            _ if !seen.insert((one, other)) => true,
            (Some(left), Some(right), _) => {
                pending.extend(left.operands.iter().copied().zip(right.operands.iter().copied()));
                (left.kind, &left.attrs, left.operands.len())
                    == (right.kind, &right.attrs, right.operands.len())
                    && left.results.len() == 1
                    && left.regions.is_empty()
                    && module.ty(one) == module.ty(other)
            }
            (_, _, Some(at)) => other == second[at],
            _ => one == other && !second.contains(&one),
        };
        if !agree {
            return false;
        }
    }
    true
}

/// Sorts the `len` elements in the first half of `spaces`, and gives the number of passes.
pub(super) fn sort<'s>(w: Writer<'s>, spaces: &Spaces<'s>, len: Expr<'s>, key: &Key) -> Expr<'s> {
    let (zero, passes, buckets) = (w.index(0), w.index(key.digits()), w.index(BUCKETS));
    let counts = w.make(&|b| b.alloc(&[passes.value, buckets.value], Type::Index));
    let count = |pass: Expr<'s>, key: Expr<'s>| {
        let shifted = key.binary(Arith::ShRUI, (pass * DIGIT_BITS).resized(Type::I64));
        let bucket = [pass, shifted.resized(Type::Index) & (BUCKETS - 1)];
        let before = counts.at(&bucket);
        counts.set(&bucket, before + 1);
        before
    };
    w.each([zero, len], &|at| {
        let key_here = key.get(w, &spaces.read(zero, at));
        for pass in 0..key.digits() {
            count(w.index(pass), key_here);
        }
    });
    w.each([zero, passes], &|pass| {
        // Each count becomes the place of its bucket's next element.
        w.fold([zero, buckets], &[zero], &|digit, start| {
            let size = counts.at(&[pass, digit]);
            counts.set(&[pass, digit], start[0]);
            vec![start[0] + size]
        });
        w.each([zero, len], &|at| {
            let elements = spaces.read(pass & 1, at);
            spaces.write((pass & 1) ^ 1, count(pass, key.get(w, &elements)), elements);
        });
    });
    passes
}
