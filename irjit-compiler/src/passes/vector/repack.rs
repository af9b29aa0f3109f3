//! `vector.bitcast` between lanes of odd widths, on which LLVM crashes, as shuffles and shifts.

use super::flat::{flatten, lanes, reshape};
use crate::passes::prelude::*;

/// The bits of a vector that is not big, as a flat vector of `element`s.
pub(super) fn bitcast(b: &mut Builder, source: Value, element: &Type) -> Value {
    let source = flatten(b, source);
    let [from, to] = [b.ty(source).element(), element].map(|it| i64::from(it.width().unwrap_or(1)));
    let ty = Type::vector(&[lanes(b, source) * from / to.max(1)], element.clone());
    let is_plain = |width| matches!(width, 1 | 8 | 16 | 32 | 64);
    if from == to || is_plain(from) && is_plain(to) {
        return b.cast(Vector::BitCast, source, ty);
    }
    let count = ty.element_count().unwrap_or(0);
    let ints = |lanes, width: i64| Type::vector(&[lanes], Type::int(width as u32));
    // A piece that a lane does not need is shifted past its end, for which this has room.
    let wide = ints(count, (from.max(to + 1).max(8) as u64).next_power_of_two() as i64);
    let last = lanes(b, source) - 1;
    let source = reshape(b, source, &ints(last + 1, from));
    let source = b.resize_int(source, &b.ty(source).with_element(wide.element().clone()), false);

    let starts: Vec<_> = (0..count).map(|lane| (lane * to / from, lane * to % from)).collect();
    let pieces = starts.iter().map(|(_, skipped)| (skipped + to + from - 1) / from).max();
    let mut bits = b.int(0, &wide);
    for piece in 0..pieces.unwrap_or(0) {
        let picks: Vec<_> = starts.iter().map(|(first, _)| last.min(first + piece)).collect();
        let distances = starts.iter().map(|&(_, skipped)| match piece {
            0 => Attr::int(skipped, wide.element().clone()),
            _ => Attr::int(to.min(piece * from - skipped), wide.element().clone()),
        });
        let distances = b.constant_of(Dense::new(wide.clone(), distances).into());
        let taken = b.shuffle(source, source, picks);
        let moved = b.binary(if piece == 0 { Arith::ShRUI } else { Arith::ShLI }, taken, distances);
        bits = b.or(bits, moved);
    }
    let bits = b.resize_int(bits, &ints(count, to), false);
    reshape(b, bits, &ty)
}
