//! `linalg.softmax` becomes two reductions and the elementwise ops around them.

use super::Operand;
use crate::prelude::*;

pub(super) fn lower(b: &mut Builder, op: &Operation) -> Value {
    let linalg::Softmax { input, init: output, dim, .. } = linalg::Softmax::of(b, op);
    let element = b.ty(input).element().clone();
    let rows = Rows::of(b, input, dim);
    let whole = Operand::whole(b, input);
    let start = b.number(f64::NEG_INFINITY, &element);
    let largest = rows.reduce(b, vec![whole.clone()], start, |b, args| {
        b.binary(Arith::MaxNumF, args[0], args[1])
    });
    let inputs = vec![whole, largest];
    if element.width() < Some(32) {
        return in_f32(b, &rows, inputs, output);
    }

    let powers = b.compute(inputs, Operand::whole(b, output), |b, args| power(b, args[0], args[1]));
    let zero = b.number(0.0, &element);
    let sums = rows.reduce(b, vec![Operand::whole(b, powers)], zero, |b, args| {
        b.binary(Arith::AddF, args[0], args[1])
    });
    b.compute(vec![sums], Operand::whole(b, powers), |b, args| {
        b.binary(Arith::DivF, args[1], args[0])
    })
}

/// A sum of 16-bit floats stops growing after a few hundred terms, so only the quotient is rounded
/// to one. The output cannot hold the powers meanwhile, so they are worked out twice.
fn in_f32(b: &mut Builder, rows: &Rows, mut inputs: Vec<Operand>, output: Value) -> Value {
    let wide_power = |b: &mut Builder, args: &[Value]| {
        let [value, largest] = [args[0], args[1]].map(|it| b.cast(Arith::ExtF, it, Type::F32));
        power(b, value, largest)
    };
    let zero = b.number(0.0, &Type::F32);
    let sums = rows.reduce(b, inputs.clone(), zero, |b, args| {
        let power = wide_power(b, args);
        b.binary(Arith::AddF, power, args[2])
    });
    inputs.push(sums);
    let element = b.ty(output).element().clone();
    b.compute(inputs, Operand::whole(b, output), |b, args| {
        let power = wide_power(b, args);
        let share = b.binary(Arith::DivF, power, args[2]);
        b.cast(Arith::TruncF, share, element)
    })
}

fn power(b: &mut Builder, value: Value, largest: Value) -> Value {
    let difference = b.binary(Arith::SubF, value, largest);
    b.unary(Math::Exp, difference)
}

/// The rows of an array that are each normalised.
struct Rows {
    /// The sizes of an array with one element for each row.
    sizes: Vec<Value>,
    /// From an element's indices to its row's.
    map: AffineMap,
    is_tensor: bool,
}

impl Rows {
    fn of(b: &mut Builder, array: Value, along: usize) -> Self {
        let (mut sizes, rank) = (b.sizes_of(array), b.ty(array).rank());
        sizes.remove(along);
        let map = AffineMap::projection(rank, (0..rank).filter(|&dim| dim != along));
        Self { sizes, map, is_tensor: b.ty(array).is_tensor() }
    }

    /// One value for each row. `step` gets the elements of `inputs`, and then the value so far.
    fn reduce(
        &self,
        b: &mut Builder,
        inputs: Vec<Operand>,
        start: Value,
        step: impl FnOnce(&mut Builder, &[Value]) -> Value,
    ) -> Operand {
        let element = b.ty(start).clone();
        let values = match self.is_tensor {
            true => b.empty(&self.sizes, &element),
            false => b.alloc(&self.sizes, element),
        };
        let values = Operand::new(b.fill(values, start), self.map.clone());
        Operand::new(b.compute(inputs, values, step), self.map.clone())
    }
}
