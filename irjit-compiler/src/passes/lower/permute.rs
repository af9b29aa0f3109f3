//! A shuffle of bytes that are then extended with zeros becomes one shuffle, which brings in the
//! zeros too. That is how interleaved pixels are taken apart where any byte can go anywhere.

use crate::prelude::*;

pub(super) const PASS: Pass =
    Pass::optimising("permute-bytes", run).on(|op| op == Vector::Shuffle.into());

fn run(module: &mut Module, context: &Context) {
    let machine = &context.machine;
    rewrite_inner_first(module, module.root, |b, op| {
        let input = arith::Cast::cast(b, op).filter(|_| b[op].is(Arith::ExtUI))?.input;
        let vector::Shuffle { first, second, mask } = vector::Shuffle::defining(b, input)?;
        let (source, wide) = (b.ty(first).clone(), b.ty(b[op].result()).clone());
        let (length, bytes) = (source.element_count()?, i64::from(wide.element().width()?) / 8);
        let skips = mask.windows(2).all(|it| it[0] >= 0 && it[1] > it[0] + 1);
        let is_whole = mask.len() as i64 % machine.integer_vector_bytes == 0;
        let takes_apart = first == second && skips && *source.element() == Type::I8;
        let pays = machine.permutes_bytes && is_whole;
        if !(takes_apart
            && matches!(wide.element().width()?, 16 | 32)
            && context.chooser.takes(pays))
        {
            return None;
        }
        let zeros = b.int(0, &source);
        let lane =
            |pick: i64| (0..bytes).map(move |at| if at == 0 { pick % length } else { length });
        let spread = b.shuffle(first, zeros, mask.into_iter().flat_map(lane));
        Some(smallvec![b.cast(Vector::BitCast, spread, wide)])
    });
}
