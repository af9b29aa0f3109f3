//! Passes values between the parts of a huge block through the stack.
//!
//! Such a block may have thousands of values live at once. LLVM would spill them too, but in time
//! that grows with the square of their number.

use crate::analysis::uses::inputs;
use crate::analysis::values::is_storable;
use crate::prelude::*;

/// Rewrites `block` so that no number or vector that one of `stretches` makes is used outside it.
/// Gives the stretches with their new loads and stores.
pub(super) fn between(module: &mut Module, block: Block, stretches: Vec<Vec<Op>>) -> Vec<Vec<Op>> {
    let pieces = pieces(&module[block].ops, stretches);
    let slots = Slots::of(module, &pieces);
    let span = module[module.terminator(block)].span;
    module.take_ops(block);
    let mut b = Builder::new(module, block, span);
    let arrays: Vec<_> = slots.arrays.iter().map(|it| it.allocate(&mut b)).collect();

    let mut stretches = Vec::new();
    for Piece { ops, is_stretch } in pieces {
        let (first, mut at_hand) = (b[block].ops.len(), ValueMap::default());
        for op in ops {
            b.span = b[op].span;
            for value in inputs(&b, op) {
                if let Some(slot) = slots.of_value.get(&value)
                    && !at_hand.contains_key(&value)
                {
                    let index = b.index(slot.index);
                    at_hand.insert(value, b.load_proven(arrays[slot.array], &[index]));
                }
            }
            b.substitute(op, &at_hand);
            b.append(op);
            for value in b[op].results.clone() {
                if let Some(slot) = slots.of_value.get(&value) {
                    let index = b.index(slot.index);
                    b.store_proven(value, arrays[slot.array], &[index]);
                    at_hand.insert(value, value);
                }
            }
        }
        stretches.extend(is_stretch.then(|| b[block].ops[first..].to_vec()));
    }
    stretches
}

/// A stretch, or one op outside them.
struct Piece {
    ops: Vec<Op>,
    is_stretch: bool,
}

fn pieces(mut ops: &[Op], stretches: Vec<Vec<Op>>) -> Vec<Piece> {
    let (mut pieces, mut stretches) = (Vec::new(), stretches.into_iter().peekable());
    while let Some(&op) = ops.first() {
        let piece = match stretches.next_if(|it| it[0] == op) {
            Some(ops) => Piece { ops, is_stretch: true },
            None => Piece { ops: vec![op], is_stretch: false },
        };
        ops = &ops[piece.ops.len()..];
        pieces.push(piece);
    }
    pieces
}

#[derive(Clone, Copy)]
struct Slot {
    array: usize,
    index: i64,
}

/// The slots for values of one type.
struct Array {
    element: Type,
    len: i64,
    free: Vec<i64>,
}

impl Array {
    fn take(&mut self) -> i64 {
        self.free.pop().unwrap_or_else(|| {
            self.len += 1;
            self.len - 1
        })
    }

    fn allocate(&self, b: &mut Builder) -> Value {
        let ty = Type::memref(&[self.len.into()], self.element.clone());
        b.value(NewOp::new(MemRef::Alloca).group(&[]).result(ty).fact(Fact::Uninitialised))
    }
}

/// Where each value lies between its stretch and its last use.
#[derive(Default)]
struct Slots {
    arrays: Vec<Array>,
    of_value: FxHashMap<Value, Slot>,
}

impl Slots {
    fn of(module: &Module, pieces: &[Piece]) -> Self {
        let mut last_use = FxHashMap::default();
        for (number, piece) in pieces.iter().enumerate() {
            for &op in &piece.ops {
                last_use.extend(inputs(module, op).into_iter().map(|it| (it, number)));
            }
        }
        let (mut slots, mut freed_after) = (Self::default(), vec![Vec::new(); pieces.len()]);
        for (number, piece) in pieces.iter().enumerate() {
            let made = piece.ops.iter().filter(|_| piece.is_stretch);
            for &value in made.flat_map(|&op| &module[op].results) {
                let last = last_use.get(&value).copied().unwrap_or(number);
                if last > number && can_spill(module, value) {
                    freed_after[last].push(slots.assign(value, module.ty(value)));
                }
            }
            for Slot { array, index } in std::mem::take(&mut freed_after[number]) {
                slots.arrays[array].free.push(index);
            }
        }
        slots
    }

    fn assign(&mut self, value: Value, ty: &Type) -> Slot {
        let array = self.arrays.iter().position(|it| it.element == *ty).unwrap_or_else(|| {
            self.arrays.push(Array { element: ty.clone(), len: 0, free: Vec::new() });
            self.arrays.len() - 1
        });
        let slot = Slot { array, index: self.arrays[array].take() };
        self.of_value.insert(value, slot);
        slot
    }
}

/// Each part makes its own constants.
fn can_spill(module: &Module, value: Value) -> bool {
    let ty = module.ty(value);
    let fits = ty.is_int_or_index() || ty.is_float() || ty.is_vector() && is_storable(ty.element());
    fits && module.constant(value).is_none()
}
