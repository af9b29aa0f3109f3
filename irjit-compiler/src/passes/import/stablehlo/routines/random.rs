//! The counter-based generators Threefry-2x32 and Philox-4x32, which give the bits that XLA's do.

use super::super::writer::{Expr, write};
use super::super::{Site, arrays, hlo, scalar};
use crate::prelude::*;

pub(in super::super) fn bits(b: &mut Builder, site: &Site) -> Values {
    let hlo::RngBitGenerator { state, generator } = site.view(b);
    let (output, len) = (&site.outputs[1], site.inputs[0].element_count().unwrap_or(2));
    let places = arrays::indices(b, &Vec::from_iter(0..len));
    let mut words = Vec::from_iter(places.into_iter().map(|at| arrays::element(b, state, &[at])));
    // With a state of two words, the key is the high half of Philox's counter too.
    let (key, low, high) = (words[0], words[1], words[words.len() - 1 - usize::from(len == 2)]);
    let (shape, element) = (
        output.static_shape().unwrap_or_default(),
        super::super::values::signless(output.element()),
    );
    let (is_wide, is_threefry) =
        (element.width() == Some(64), generator == hlo::Generator::ThreeFry);

    // Threefry makes two narrow elements at once, which are neighbours along this dimension.
    let longest = (0..shape.len()).rev().max_by_key(|&dim| shape[dim]);
    let paired =
        shape.iter().position(|size| size % 2 == 0).or(longest).filter(|_| is_threefry && !is_wide);
    let mut blocks = shape.clone();
    paired.into_iter().for_each(|dim| blocks[dim] = (shape[dim] as u64).div_ceil(2) as i64);
    let (sizes, blocks) = (arrays::indices(b, &shape), arrays::indices(b, &blocks));
    let per_block = if is_threefry {
        1
    } else if is_wide {
        2
    } else {
        4
    };

    let random = arrays::generate(b, &sizes, &element, &|b, position| {
        let (mut position, mut lane) = (position.to_vec(), b.index(0));
        if let Some(dim) = paired {
            (position[dim], lane) = (
                b.binary_imm(Arith::ShRUI, position[dim], 1),
                b.binary_imm(Arith::AndI, position[dim], 1),
            );
        }
        let offset = arrays::offset(b, &position, &blocks);
        let bits = write(b, |w| {
            let (block, within) = w.of(offset).divided(per_block);
            let [low, high] = advance([w.of(low), w.of(high)], block.resized(Type::I64));
            let mut lanes = match is_threefry {
                true => threefry(halves(w.of(key)), halves(low)).to_vec(),
                false => philox(halves(w.of(key)), [halves(low), halves(high)]).to_vec(),
            };
            if is_wide {
                lanes = lanes
                    .chunks(2)
                    .map(|it| it[0].resized(Type::I64) | (it[1].resized(Type::I64) << 32))
                    .collect();
            }
            let lane = within + w.of(lane);
            let picked = (1..lanes.len())
                .fold(lanes[0], |picked, at| picked.or_if(lane.eq(at as i64), lanes[at]));
            picked.resized(scalar::bits_type(&element)).value
        });
        scalar::bitcast(b, bits, &element)
    });
    let (count, per_block) = (b.product(&blocks), b.index(per_block));
    let used = b.div_up(count, per_block);
    let next = write(b, |w| {
        advance([w.of(low), w.of(high)], w.of(used).resized(Type::I64)).map(|it| it.value)
    });
    words[1..].copy_from_slice(&next[..len as usize - 1]);
    let ty = b.ty(state).clone();
    smallvec![b.value(NewOp::new(Tensor::FromElements).group(&words).result(ty)), random]
}

/// A counter of 128 bits, `steps` further on.
fn advance<'s>([low, high]: [Expr<'s>; 2], steps: Expr<'s>) -> [Expr<'s>; 2] {
    let sum = low + steps;
    [sum, high + sum.then(|b, sum| b.cmp(IntPredicate::Ult, sum, low.value)).resized(Type::I64)]
}

/// The low and the high half of a word.
fn halves(word: Expr) -> [Expr; 2] {
    [word, word.shift_right(32)].map(|it| it.resized(Type::I32))
}

fn threefry<'s>(key: [Expr<'s>; 2], counter: [Expr<'s>; 2]) -> [Expr<'s>; 2] {
    const ROTATIONS: [[i64; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    let keys = [key[0], key[1], key[0] ^ key[1] ^ 0x1BD1_1BDA];
    let [mut x, mut y] = [counter[0] + keys[0], counter[1] + keys[1]];
    for group in 1..=5 {
        for bits in ROTATIONS[(group - 1) % 2] {
            x = x + y;
            y = ((y << bits) | y.shift_right(32 - bits)) ^ x;
        }
        (x, y) = (x + keys[group % 3], y + keys[(group + 1) % 3] + group as i64);
    }
    [x, y]
}

fn philox<'s>(mut key: [Expr<'s>; 2], [[a, b], [c, d]]: [[Expr<'s>; 2]; 2]) -> [Expr<'s>; 4] {
    (0..10).fold([a, b, c, d], |[a, b, c, d], _| {
        let (first, second) = (
            halves(a.resized(Type::I64) * 0xD251_1F53),
            halves(c.resized(Type::I64) * 0xCD9E_8D57),
        );
        let next = [second[1] ^ b ^ key[0], second[0], first[1] ^ d ^ key[1], first[0]];
        key = [key[0] + 0x9E37_79B9, key[1] + 0xBB67_AE85];
        next
    })
}
