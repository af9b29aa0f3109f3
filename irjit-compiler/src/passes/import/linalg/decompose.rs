//! Ops that make whole arrays in ways of their own become generics, slices and loops.

use super::{elementwise, relayout, softmax};
use crate::analysis::effects::is_speculatable;
use crate::passes::import::llvm_dialect::same_bits;
use crate::prelude::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite(module, module.root, |b, id| {
        if !b[id].results.first().is_some_and(|&it| b.ty(it).is_tensor())
            && !b[id].is(Linalg::Softmax)
        {
            return None;
        }
        let op = b[id].clone();
        let value = match op.kind {
            OpKind::Linalg(Linalg::Softmax) => softmax::lower(b, &op),
            OpKind::Linalg(Linalg::Pack) => relayout::pack(b, &op),
            OpKind::Linalg(Linalg::Unpack) => relayout::unpack(b, &op),
            OpKind::Arith(Arith::Constant) => splat_constant(b, &op)?,
            OpKind::Tensor(Tensor::Splat) => {
                let empty = empty_result(b, &op, &tensor::Fresh::of(b, id).dynamic_sizes);
                b.fill(empty, tensor::Splat::of(b, id).value)
            }
            OpKind::Tensor(Tensor::Generate) => {
                let (empty, body) = (empty_result(b, &op, &op.operands), b.body(id));
                b.generate(empty, |b, indices| b.move_body(body, indices)[0])
            }
            OpKind::Tensor(Tensor::Pad) => pad(b, &op),
            OpKind::Tensor(Tensor::Concat) => concat(b, &op),
            OpKind::Tensor(Tensor::Gather) => gather(b, &op),
            OpKind::Tensor(Tensor::Scatter) => scatter(b, &op),
            OpKind::Bufferization(Bufferization::AllocTensor) => {
                let bufferization::AllocTensor { dynamic_sizes, copy } = OpView::of(b, id);
                copy.unwrap_or_else(|| empty_result(b, &op, &dynamic_sizes))
            }
            _ => return elementwise::lower(b, &op),
        };
        Some(b.types(&op.results).iter().map(|ty| b.cast_tensor(value, ty)).collect())
    });
}

fn empty_result(b: &mut Builder, op: &Operation, dynamic_sizes: &[Value]) -> Value {
    b.value(NewOp::new(Tensor::Empty).group(dynamic_sizes).result(b.ty(op.result()).clone()))
}

fn splat_constant(b: &mut Builder, op: &Operation) -> Option<Value> {
    let value = arith::Constant::of(b, op).value;
    let dense = value.as_dense().filter(|it| it.is_splat())?;
    let element = match dense.get(0) {
        Attr::Array(parts) => {
            let parts: Values = parts.iter().map(|part| b.constant_of(part.clone())).collect();
            b.value(NewOp::new(Complex::Create).operands(&parts).result(dense.ty.element().clone()))
        }
        // `arith` makes only signless integers.
        _ if matches!(dense.ty.element(), Type::Int(_))
            && !dense.ty.element().is_signless_int() =>
        {
            let element = dense.ty.element();
            let signless = dense.ty.with_element(Type::int(element.width()?));
            let bits = b.constant_of(Dense { ty: signless, ..dense.clone() }.get(0));
            same_bits(b, bits, element.clone())
        }
        number => b.constant_of(number),
    };
    let empty = empty_result(b, op, &[]);
    Some(b.fill(empty, element))
}

fn pad(b: &mut Builder, op: &Operation) -> Value {
    let tensor::Pad { source, low, high, body } = tensor::Pad::of(b, op);
    let (low, high) = (b.mixed_list(&low), b.mixed_list(&high));
    for (side, counts) in [("low", &low), ("high", &high)] {
        for (dim, &count) in counts.iter().enumerate() {
            let fine = b.cmp_imm(IntPredicate::Sge, count, 0);
            let message = format!("dimension {dim} has the negative {side} padding {{}}");
            b.check(fine, Hazard::ShapeMismatch, &message, &[count]);
        }
    }
    let (inner, element) = (b.sizes_of(source), b.ty(source).element().clone());
    let outer =
        |dim: usize| [low[dim], high[dim]].into_iter().fold(inner[dim], |sum, it| b.add(sum, it));
    let outer: Vec<_> = (0..inner.len()).map(outer).collect();
    let runs_anywhere =
        b[body].ops.iter().all(|&it| b[it].is(Tensor::Yield) || is_speculatable(b, &b[it]));
    let empty = b.empty(&outer, &element);
    let border = b.generate(empty, |b, indices| {
        if runs_anywhere {
            return b.move_body(body, indices)[0];
        }
        let within = |dim: usize| {
            let index = b.sub(indices[dim], low[dim]);
            b.cmp(IntPredicate::Ult, index, inner[dim])
        };
        let within: Vec<_> = (0..inner.len()).map(within).collect();
        let (is_inside, unchanged) = (b.all(&within), b[b.block].args[0]);
        b.if_else(is_inside, |_| smallvec![unchanged], |b| b.move_body(body, indices))[0]
    });
    b.insert_at(source, border, &low)
}

fn concat(b: &mut Builder, op: &Operation) -> Value {
    let tensor::Concat { inputs, dim: along } = tensor::Concat::of(b, op);
    let (mut sizes, zero) = (b.sizes_of(inputs[0]), b.index(0));
    let (mut starts, mut end) = (Vec::new(), zero);
    for (at, &input) in inputs.iter().enumerate() {
        for (dim, size) in b.sizes_of(input).into_iter().enumerate() {
            if dim == along {
                starts.push(end);
                end = b.add(end, size);
            } else {
                let message = format!(
                    "input {at} has size {{}} in dimension {dim}, but input 0 has size {{}}"
                );
                b.check_same_size(size, sizes[dim], &message);
            }
        }
    }
    sizes[along] = end;
    let whole = b.empty(&sizes, &b.ty(op.result()).element().clone());
    let (whole, mut offsets) = (b.marked(whole, Fact::Uninitialised), vec![zero; sizes.len()]);
    op.operands.iter().zip(starts).fold(whole, |whole, (&input, start)| {
        offsets[along] = start;
        b.insert_at(input, whole, &offsets)
    })
}

/// The slices of a tensor that a gather reads or a scatter writes. They are counted by the rows of
/// `coordinates`, each of which gives the indices in the dimensions `indexed`.
struct Slices {
    whole: Value,
    coordinates: Value,
    indexed: Vec<i64>,
    /// Whether the tensor of slices has a dimension of size 1 for each of `indexed`.
    keeps_indexed: bool,
}

impl Slices {
    fn new(b: &Builder, [whole, coordinates, slices]: [Value; 3], indexed: Vec<i64>) -> Self {
        let keeps_indexed =
            b.ty(slices).rank() + 1 == b.ty(coordinates).rank() + b.ty(whole).rank();
        Self { whole, coordinates, indexed, keeps_indexed }
    }

    /// The sizes of the tensor of slices.
    fn sizes(&self, b: &mut Builder) -> Vec<Value> {
        let mut sizes = b.sizes_of(self.coordinates);
        sizes.pop();
        for (dim, size) in (0..).zip(b.sizes_of(self.whole)) {
            match self.indexed.contains(&dim) {
                true => sizes.extend(self.keeps_indexed.then(|| b.index(1))),
                false => sizes.push(size),
            }
        }
        sizes
    }

    /// Where in the whole tensor an element of the tensor of slices belongs.
    fn locate(&self, b: &mut Builder, indices: &[Value]) -> Vec<Value> {
        let (row, rest) = indices.split_at(b.ty(self.coordinates).rank() - 1);
        let (mut rest, rank) = (rest.iter().copied(), b.ty(self.whole).rank() as i64);
        let index = |dim| {
            let Some(column) = self.indexed.iter().position(|&it| it == dim) else {
                return rest.next();
            };
            if self.keeps_indexed {
                rest.next();
            }
            let column = b.index(column as i64);
            let coordinate = b.extract(self.coordinates, &[row, &[column]].concat());
            Some(b.nearest_index(coordinate, true))
        };
        (0..rank).filter_map(index).collect()
    }
}

fn gather(b: &mut Builder, op: &Operation) -> Value {
    let tensor::Gather { source, indices: coordinates, dims } = tensor::Gather::of(b, op);
    let slices = Slices::new(b, [source, coordinates, op.result()], dims);
    let sizes = slices.sizes(b);
    let empty = b.empty_as(b.ty(op.result()).clone(), &sizes);
    b.generate(empty, |b, indices| {
        let place = slices.locate(b, indices);
        b.extract(source, &place)
    })
}

fn scatter(b: &mut Builder, op: &Operation) -> Value {
    let tensor::Scatter { source, dest, indices: coordinates, dims } = OpView::of(b, op);
    let slices = Slices::new(b, [dest, coordinates, source], dims);
    let sizes = slices.sizes(b);
    for (dim, (found, &wanted)) in b.sizes_of(source).into_iter().zip(&sizes).enumerate() {
        b.check_same_size(
            found,
            wanted,
            &format!("the source has size {{}} in dimension {dim}, but needs {{}}"),
        );
    }
    update_each(b, &sizes, &[], dest, &|b, indices, dest| {
        let (element, place) = (b.extract(source, indices), slices.locate(b, indices));
        let insert = NewOp::new(Tensor::Insert).operands(&[element, dest]).group(&place);
        b.value(insert.result(b.ty(dest).clone()))
    })
}

/// Passes `value` through `update` for every index below `sizes` that begins with `outer`.
fn update_each(
    b: &mut Builder,
    sizes: &[Value],
    outer: &[Value],
    value: Value,
    update: &dyn Fn(&mut Builder, &[Value], Value) -> Value,
) -> Value {
    let Some(&size) = sizes.get(outer.len()) else { return update(b, outer, value) };
    let size = if outer.is_empty() { b.outermost_trips(sizes) } else { size };
    let range = [b.index(0), size, b.index(1)];
    b.for_loop(range, &[value], |b, index, carried| {
        smallvec![update_each(b, sizes, &[outer, &[index]].concat(), carried[0], update)]
    })[0]
}
