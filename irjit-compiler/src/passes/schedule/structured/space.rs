//! An iteration space, as a pointer for each operand and the axes that move them.

use crate::analysis::values::is_storable;
use crate::prelude::*;
use crate::structured::Operand;

/// The position of the output among the operands.
pub(super) const OUTPUT: usize = 0;

/// One loop of a structured op. Its size and strides are `index` values, in elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Axis {
    pub size: Value,
    /// One for each operand.
    pub strides: Values,
    /// For each operand, whether one step is known to move it as far as all of the next axis does.
    pub continues: Vec<bool>,
}

impl Axis {
    pub fn extent(&self, module: &Module) -> Option<i64> {
        module.constant_int(self.size)
    }

    pub fn moves(&self, module: &Module, operand: usize) -> bool {
        module.constant_int(self.strides[operand]) != Some(0)
    }

    pub fn moves_any(&self, module: &Module, operands: &[usize]) -> bool {
        operands.iter().any(|&it| self.moves(module, it))
    }

    pub fn is_unit(&self, module: &Module, operand: usize) -> bool {
        module.constant_int(self.strides[operand]) == Some(1)
    }

    /// Whether each of `operands` stays, or has its elements at most `stride` apart.
    pub fn moves_at_most(&self, module: &Module, operands: &[usize], stride: i64) -> bool {
        let is_near = |it: i64| (0..=stride).contains(&it);
        operands.iter().all(|&it| module.constant_int(self.strides[it]).is_some_and(is_near))
    }

    /// The same axis with another size.
    pub fn resized(&self, size: Value) -> Self {
        Self { size, continues: vec![false; self.strides.len()], ..self.clone() }
    }
}

/// How many steps some axes take together, if that is known.
pub(super) fn volume<'a>(module: &Module, axes: impl IntoIterator<Item = &'a Axis>) -> Option<i64> {
    axes.into_iter().try_fold(1i64, |all, it| Some(all.saturating_mul(it.extent(module)?)))
}

/// Whether each loop moves through `operand` by a fixed stride, and vectors can hold its elements.
pub(super) fn is_strided(module: &Module, operand: &Operand) -> bool {
    let (ty, map) = (module.ty(operand.value), &operand.map);
    ty.is_memref()
        && is_storable(ty.element())
        && ty.strided().is_some()
        && map.results.iter().all(|expr| expr.linear(map.dims as usize).is_some())
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Space {
    /// The element that the first iteration takes of each operand.
    pub pointers: Values,
    /// The axes that move the output, with the shortest stride last. That one is the *columns*.
    pub parallel: Vec<Axis>,
    /// The others, in the order that each element of the output takes them. There is at least one.
    pub reduction: Vec<Axis>,
}

impl Space {
    /// The space of loops with these `sizes` over strided `operands`, of which the output is first.
    /// Axes that walk all operands as one would are joined.
    pub fn new(b: &mut Builder, sizes: &[Value], operands: &[Operand]) -> Self {
        let (pointers, strides): (Values, Vec<_>) =
            operands.iter().map(|it| start_and_strides(b, it, sizes.len())).unzip();
        let axis = |dim: usize| Axis {
            size: sizes[dim],
            strides: strides.iter().map(|it| it[dim]).collect(),
            continues: vec![false; operands.len()],
        };
        let mut kept = operands[OUTPUT].map.projected_dims().unwrap_or_default();
        let reduced = (0..sizes.len()).filter(|dim| !kept.contains(dim)).collect();
        kept.sort_by_key(|&dim| axis(dim).is_unit(b, OUTPUT));
        let [parallel, reduction] = [kept, reduced].map(|mut dims: Vec<usize>| {
            dims.retain(|&dim| b.constant_int(sizes[dim]) != Some(1));
            let mut axes: Vec<_> = dims.iter().map(|&dim| axis(dim)).collect();
            for at in 1..axes.len() {
                let continues = |(position, operand)| {
                    steps_over(b, [&axes[at - 1], &axes[at]], position)
                        || are_adjacent(b, [dims[at - 1], dims[at]], operand)
                };
                axes[at - 1].continues = operands.iter().enumerate().map(continues).collect();
            }
            joined(b, axes)
        });
        let mut space = Self { pointers, parallel, reduction: emptied_together(b, reduction) };
        if space.reduction.is_empty() {
            space.reduction.push(space.single_step(b));
        }
        space
    }

    /// An axis that runs once.
    pub fn single_step(&self, b: &mut Builder) -> Axis {
        let count = self.pointers.len();
        Axis {
            size: b.index(1),
            strides: smallvec![b.index(0); count],
            continues: vec![false; count],
        }
    }

    pub fn axes(&self) -> impl Iterator<Item = &Axis> {
        self.parallel.iter().chain(&self.reduction)
    }

    pub fn element<'m>(&self, module: &'m Module, operand: usize) -> &'m Type {
        module.ty(self.pointers[operand]).element()
    }

    pub fn element_bytes(&self, module: &Module, operand: usize) -> i64 {
        self.element(module, operand).byte_size().unwrap_or(1) as i64
    }

    /// Every value in the space, always in the same order.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let axes = self.parallel.iter_mut().chain(&mut self.reduction);
        let numbers = axes.flat_map(|it| std::iter::once(&mut it.size).chain(&mut it.strides));
        self.pointers.iter_mut().chain(numbers)
    }
}

/// A pointer to the element of the first iteration, and how far each loop moves it.
fn start_and_strides(b: &mut Builder, operand: &Operand, loops: usize) -> (Value, Vec<Value>) {
    let mut start = b.index(0);
    let mut steps = vec![start; loops];
    for (expr, stride) in operand.map.results.iter().zip(b.strides(operand.value)) {
        let Some((coefficients, constant)) = expr.linear(loops) else {
            // This is a matrix in panels. The stride holds for the first column of each.
            if let (AffineExpr::Binary(AffineOp::FloorDiv, sides), Some(stride)) =
                (expr, b.constant_int(stride))
                && let (Some(column), Some(width)) = (sides.0.dim(), sides.1.constant())
            {
                steps[column] = b.index(stride / width);
            }
            continue;
        };
        let totals = steps.iter_mut().zip(coefficients).chain([(&mut start, constant)]);
        for (total, times) in totals.filter(|&(_, times)| times != 0) {
            let distance = b.mul_imm(stride, times);
            *total = b.add(*total, distance);
        }
    }
    (b.pointer(operand.value, start), steps)
}

/// Whether constants show that one step of `outer` moves an operand as far as all of `inner`.
fn steps_over(module: &Module, [outer, inner]: [&Axis; 2], operand: usize) -> bool {
    let [outer, stride] = [outer, inner].map(|it| module.constant_int(it.strides[operand]));
    let reach = || stride?.checked_mul(if stride? == 0 { 0 } else { inner.extent(module)? });
    outer.is_some() && outer == reach()
}

/// Whether the map shows the same: `inner` is all of one dimension of dense memory, and `outer` steps
/// through the one before.
fn are_adjacent(module: &Module, [outer, inner]: [usize; 2], operand: &Operand) -> bool {
    let (ty, Operand { map, .. }) = (module.ty(operand.value), operand);
    let places = |dim| Vec::from_iter((0..ty.rank()).filter(|&at| map.results[at].uses_dim(dim)));
    let ([first], [second]) = (&places(outer)[..], &places(inner)[..]) else { return false };
    ty.has_identity_layout()
        && first < second
        && ty.shape()[first + 1..*second].iter().all(|&size| size == 1.into())
        && map.results[*second].dim() == Some(inner)
        && map.results[*first].linear(map.dims as usize).is_some_and(|it| it.0[outer] == 1)
}

fn joined(b: &mut Builder, axes: Vec<Axis>) -> Vec<Axis> {
    let mut joined: Vec<Axis> = Vec::new();
    for mut inner in axes {
        if let Some(outer) = joined.pop_if(|outer| !outer.continues.contains(&false)) {
            inner.size = b.mul(outer.size, inner.size);
        }
        joined.push(inner);
    }
    joined
}

/// The same axes, of which the long ones have no steps if another has none. An array of 10¹⁵ by 0
/// elements is legal, and a kernel may have either loop outside.
fn emptied_together(b: &mut Builder, mut axes: Vec<Axis>) -> Vec<Axis> {
    /// An axis of up to this size keeps its constant.
    const SHORT: i64 = 4096;
    if axes.len() > 1 {
        let sizes: Values = axes.iter().map(|it| it.size).collect();
        let (is_empty, zero) = (b.is_empty(&sizes), b.index(0));
        for axis in &mut axes {
            if axis.extent(b).is_none_or(|it| it > SHORT) {
                axis.size = b.select(is_empty, zero, axis.size);
            }
        }
    }
    axes
}
