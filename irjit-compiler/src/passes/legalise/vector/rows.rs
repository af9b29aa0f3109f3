//! Unchecked accesses to memory, a row of a vector at a time.

use super::flat::{self, flatten, most_lanes};
use super::window::Window;
use crate::prelude::*;

/// The most rows whose accesses are written out one by one.
const MOST_ROWS: i64 = 32;

/// Gets a row's position and its part of each input, and gives its part of the result, if any.
type RowFn<'f> = dyn FnMut(&mut Builder, &[Value], &[Value]) -> Values + 'f;

/// Runs `row` for each row of `shape`, which all `inputs` have. Gives a flat vector of `element`s,
/// if that is given.
pub(super) fn by_rows(
    b: &mut Builder,
    shape: &[i64],
    inputs: &[Value],
    element: Option<Type>,
    row: &mut RowFn,
) -> Values {
    let (&len, leading) = shape.split_last().unwrap_or((&1, &[]));
    let rows = Window::whole(leading);
    let inputs: Values = inputs.iter().map(|&it| flatten(b, it)).collect();
    let mut types = inputs.iter().map(|&it| b.ty(it)).chain(&element);
    let is_small = types.all(|ty| rows.count() * len <= most_lanes(ty));
    if rows.count() == 1 || rows.count() <= MOST_ROWS && is_small {
        let mut parts = Vec::new();
        for number in 0..rows.count() {
            let position = leading.iter().zip(&rows.strides).map(|(size, by)| number / by % size);
            let position: Values = position.map(|index| b.index(index)).collect();
            let window = Window::run(number * len, len);
            let slices: Values = inputs.iter().map(|&it| window.take(b, it)).collect();
            parts.extend(row(b, &position, &slices));
        }
        return element.map(|_| flat::concat(b, &parts)).into_iter().collect();
    }
    let inputs: Values = inputs.iter().map(|&it| flat::spill(b, it)).collect();
    let result = element.map(|element| flat::scratch(b, &Type::vector(shape, element)));
    let sizes = flat::indices(b, leading);
    b.nest(&sizes, &mut |b, position| {
        let number = rows.lane_at(b, position);
        let start = [b.binary_imm(Arith::MulI, number, len)];
        let slices: Values = inputs.iter().map(|&it| flat::load(b, it, &start, len)).collect();
        let parts = row(b, position, &slices);
        if let Some(result) = result {
            flat::store(b, parts[0], result, &start);
        }
    });
    result.map(|result| flat::reload(b, result)).into_iter().collect()
}

/// An element of a memref of rank 1 or more.
#[derive(Clone)]
pub(super) struct Place {
    pub memref: Value,
    pub indices: Vec<Value>,
}

/// What an access does with its lanes.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Load { len: i64 },
    Store { value: Value },
    MaskedLoad { mask: Value, pass_thru: Value },
    MaskedStore { mask: Value, value: Value },
}

impl Access {
    /// The access of `len` lanes that has these operands, in the order above.
    pub fn new(writes: bool, len: i64, operands: &[Value]) -> Self {
        match *operands {
            [mask, value] if writes => Self::MaskedStore { mask, value },
            [mask, pass_thru] => Self::MaskedLoad { mask, pass_thru },
            [value] => Self::Store { value },
            _ => Self::Load { len },
        }
    }

    fn len(self, b: &Builder) -> i64 {
        match self {
            Self::Load { len } => len,
            Self::Store { value } | Self::MaskedStore { value, .. } => flat::lanes(b, value),
            Self::MaskedLoad { mask, .. } => flat::lanes(b, mask),
        }
    }
}

impl Place {
    /// A memref of rank 0 is seen as one of a single element.
    pub fn new(b: &mut Builder, memref: Value, indices: &[Value]) -> Self {
        if !indices.is_empty() {
            return Self { memref, indices: indices.to_vec() };
        }
        let (zero, one) = (b.index(0), b.index(1));
        Self { memref: b.view(memref, zero, &[one], &[one]), indices: vec![zero] }
    }

    pub fn last_dim(&self) -> usize {
        self.indices.len() - 1
    }

    /// This place, moved by each of `steps` along the matching one of `dims`.
    pub fn moved(
        &self,
        b: &mut Builder,
        dims: impl Iterator<Item = usize>,
        steps: &[Value],
    ) -> Self {
        let mut place = self.clone();
        for (dim, &step) in dims.zip(steps) {
            place.indices[dim] = b.add(place.indices[dim], step);
        }
        place
    }

    /// This place in a memref of vectors, as the start of that vector in a memref of scalars.
    pub fn in_scalars(b: &mut Builder, memref: Value, indices: &[Value]) -> Self {
        let element = b.ty(memref).element().clone();
        let inner = Window::whole(&irjit_ir::dialects::vector::sizes(&element));
        let (mut sizes, mut strides, zero) = (b.sizes(memref), b.strides(memref), b.index(0));
        strides.iter_mut().for_each(|it| *it = b.binary_imm(Arith::MulI, *it, inner.count()));
        sizes.extend(flat::indices(b, &inner.sizes));
        strides.extend(flat::indices(b, &inner.strides));
        let layout = Strided { offset: Extent::Dynamic, strides: b.extents(&strides) };
        let ty = b.ty(memref).with_shape(&[b.ty(memref).shape(), element.shape()].concat());
        let ty = ty.with_element(element.element().clone()).with_strided(layout);
        let scalars = b.view_as(ty, memref, zero, &sizes, &strides);
        Self::new(b, scalars, &[indices, &vec![zero; element.rank()]].concat())
    }

    /// Accesses the lanes from here on along `dim`.
    pub fn along(&self, b: &mut Builder, dim: usize, access: Access) -> Values {
        let (stride, len) = (b.strides(self.memref)[dim], access.len(b));
        let strided = |b: &mut Builder| {
            let steps = flat::step(b, len);
            let offsets = flat::with_scalar(b, Arith::MulI, steps, stride);
            self.at_offsets(b, offsets, access)
        };
        if len == 1 {
            self.consecutive(b, access)
        } else if dim == self.last_dim() {
            let is_unit = b.cmp_imm(IntPredicate::Eq, stride, 1);
            b.if_else(is_unit, |b| self.with_unit_stride(b).consecutive(b, access), strided)
        } else {
            strided(b)
        }
    }

    /// This place in a view whose type says what is known: that the last stride is 1.
    fn with_unit_stride(&self, b: &mut Builder) -> Self {
        let stated = b.ty(self.memref).strided().and_then(|it| it.strides.last()?.known());
        if stated == Some(1) {
            return self.clone();
        }
        let (shift, sizes, mut strides) =
            (b.index(0), b.sizes(self.memref), b.strides(self.memref));
        strides[self.last_dim()] = b.index(1);
        Self { memref: b.view(self.memref, shift, &sizes, &strides), ..self.clone() }
    }

    /// Accesses the lanes at consecutive addresses from here on.
    pub fn consecutive(&self, b: &mut Builder, access: Access) -> Values {
        match access {
            Access::Load { len } => smallvec![flat::load(b, self.memref, &self.indices, len)],
            Access::Store { value } => {
                flat::store(b, value, self.memref, &self.indices);
                Values::new()
            }
            Access::MaskedLoad { mask, pass_thru } => {
                self.op(b, Vector::MaskedLoad, &[mask, pass_thru])
            }
            Access::MaskedStore { mask, value } => self.op(b, Vector::MaskedStore, &[mask, value]),
        }
    }

    /// Accesses the lanes that lie `offsets` elements from here.
    pub fn at_offsets(&self, b: &mut Builder, offsets: Value, access: Access) -> Values {
        let all = |b: &mut Builder| b.int(-1, &b.ty(offsets).with_element(Type::I1));
        let (kind, mask, data) = match access {
            Access::Load { len } => {
                let ty = flat::flat_type(b, self.memref, len);
                (Vector::Gather, all(b), b.value(NewOp::new(Ub::Poison).result(ty)))
            }
            Access::Store { value } => (Vector::Scatter, all(b), value),
            Access::MaskedLoad { mask, pass_thru } => (Vector::Gather, mask, pass_thru),
            Access::MaskedStore { mask, value } => (Vector::Scatter, mask, value),
        };
        self.op(b, kind, &[offsets, mask, data])
    }

    /// A masked access of any kind. The last of `vectors` is its data.
    pub fn op(&self, b: &mut Builder, kind: Vector, vectors: &[Value]) -> Values {
        let reads = kind.def().operands.iter().any(|slot| slot.role == Role::Read);
        let result = vectors.last().filter(|_| reads).map(|&data| b.ty(data).clone());
        let new = NewOp::new(kind).operand(self.memref).group(&self.indices);
        b.values(new.operands(vectors).results(result))
    }
}
