//! `vector.bitcast` between lanes of odd widths, on which LLVM crashes, as shifts.

use super::flat::{self, flatten, lanes, reshape};
use crate::prelude::*;

fn width(lane: &Type) -> i64 {
    lane.width().unwrap_or(1).into()
}

/// Whether LLVM can cast between vectors of these lanes by itself.
fn is_plain(from: &Type, to: &Type) -> bool {
    let is_usual = |lane| matches!(width(lane), 1 | 8 | 16 | 32 | 64);
    width(from) == width(to) || is_usual(from) && is_usual(to)
}

/// Whether [`bitcast`] would need lanes wider than a word, so that [`in_loops`] must do it.
pub(super) fn is_wide(from: &Type, to: &Type) -> bool {
    !is_plain(from, to) && width(from).max(width(to) + 1) > 64
}

/// The bits of any vector as a flat one with the lanes of `ty`, in code of a fixed size.
pub(super) fn in_loops(b: &mut Builder, source: Value, ty: &Type) -> Value {
    let (from, to) = (width(b.ty(source).element()), width(ty.element()));
    let [from_int, to_int] = [from, to].map(|width| Type::int(width as u32));
    let source = reshape(b, source, &Type::vector(&[lanes(b, source)], from_int.clone()));
    let (source, result) =
        (flat::spill(b, source), flat::scratch(b, &ty.with_element(to_int.clone())));
    let count = b.index(lanes(b, result));
    b.nest(&[count], &mut |b, lane| {
        let start = b.binary_imm(Arith::MulI, lane[0], to);
        let (end, each) = (b.binary_imm(Arith::AddI, start, to), b.index(from));
        let pieces = [
            b.divide(Arith::DivUI, start, each),
            b.divide(Arith::CeilDivUI, end, each),
            b.index(1),
        ];
        let none = b.int(0, &to_int);
        let bits = b.for_loop(pieces, &[none], |b, piece, bits| {
            // The part of the piece before the lane's start is dropped, and the rest moves into place.
            let place = b.mul(piece, each);
            let kept = b.max(place, start);
            let [dropped, moved] = [(place, &from_int), (start, &to_int)].map(|(origin, ty)| {
                let distance = b.sub(kept, origin);
                b.resize_int(distance, ty, false)
            });
            let piece = b.load_proven(source, &[piece]);
            let piece = b.binary(Arith::ShRUI, piece, dropped);
            let piece = b.resize_int(piece, &to_int, false);
            let piece = b.binary(Arith::ShLI, piece, moved);
            smallvec![b.or(bits[0], piece)]
        });
        b.store_proven(bits[0], result, lane);
    });
    flat::reload(b, result)
}

/// The bits of a vector that is neither big nor [wide](is_wide), as a flat vector of `element`s.
pub(super) fn bitcast(b: &mut Builder, source: Value, element: &Type) -> Value {
    let source = flatten(b, source);
    let [from, to] = [b.ty(source).element(), element].map(width);
    let ty = Type::vector(&[lanes(b, source) * from / to.max(1)], element.clone());
    if is_plain(b.ty(source).element(), element) {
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
