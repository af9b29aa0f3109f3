//! A contraction as some pointers and the loops that move them.

use super::epilogue::Epilogue;
use super::kernel::Emit;
use super::product::{Product, is_lane_type};
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// The positions of the operands. Where it matters, `A` gives the rows and `B` the columns.
pub(super) const A: usize = 0;
pub(super) const B: usize = 1;
pub(super) const OUT: usize = 2;

/// One value for each operand. Those after `OUT` are an epilogue's. The length is a literal because
/// rustc 1.95 crashes on closures that capture such a field if it is a named constant.
pub(super) type Each = [Value; 6];
pub(super) const OPERANDS: usize = size_of::<Each>() / size_of::<Value>();

/// A `linalg.generic` on memrefs that is a contraction.
pub(super) struct Contraction {
    pub operands: Vec<Operand>,
    pub product: Product,
}

impl Contraction {
    pub fn of(module: &Module, generic: &Generic) -> Option<Self> {
        let [output] = &generic.outputs[..] else { return None };
        let (args, ops) = (&module[generic.body].args, &module[generic.body].ops);
        let is_array = |it: &Operand| module.ty(it.value).is_memref();
        let input = |value| generic.inputs.get(args.iter().position(|&it| it == value)?);
        let invariant = |value: Value| match module.defining_block(value) == Some(generic.body) {
            true => input(value).filter(|it| !is_array(it)).map(|it| it.value),
            false => Some(value),
        };
        let is_sum = |value| args.last() == Some(&value);
        let (product, _, [x, y]) =
            Product::of(module, generic.yielded(module)[0], &is_sum, &invariant)?;
        let operands = vec![input(x)?.clone(), input(y)?.clone(), output.clone()];

        let only_computes =
            ops[..ops.len() - 1].iter().all(|&op| module[op].def().effects == Effects::Pure);
        let sums = output.map.projected_dims()?.len() < generic.loop_count();
        (sums && only_computes && operands.iter().all(|it| is_strided(module, it)))
            .then_some(Self { operands, product })
    }
}

/// Whether each loop moves through `operand` by a fixed stride, and vectors can hold its elements.
pub(super) fn is_strided(module: &Module, operand: &Operand) -> bool {
    let (ty, map) = (module.ty(operand.value), &operand.map);
    ty.is_memref()
        && is_lane_type(ty.element())
        && ty.strided().is_some()
        && map.results.iter().all(|expr| expr.linear(map.dims as usize).is_some())
}

/// One loop. Its size and strides are `index` values, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Loop {
    pub size: Value,
    pub strides: Each,
    /// Whether the output's elements go on evenly from the next loop into this one.
    pub continues_next: bool,
}

impl Loop {
    pub fn extent(&self, module: &Module) -> Option<i64> {
        module.constant_int(self.size)
    }

    pub fn moves(&self, module: &Module, operand: usize) -> bool {
        module.constant_int(self.strides[operand]) != Some(0)
    }

    pub fn is_unit(&self, module: &Module, operand: usize) -> bool {
        module.constant_int(self.strides[operand]) == Some(1)
    }

    /// Whether each factor that the loop moves has its elements side by side.
    pub fn is_dense(&self, module: &Module) -> bool {
        [A, B].into_iter().all(|it| self.is_unit(module, it) || !self.moves(module, it))
    }

    /// Whether constants show that one step of this loop moves an operand as far as all of `inner`.
    fn steps_over(&self, module: &Module, inner: &Self, operand: usize) -> bool {
        let [outer, stride] = [self, inner].map(|it| module.constant_int(it.strides[operand]));
        let reach = || stride?.checked_mul(if stride? == 0 { 0 } else { inner.extent(module)? });
        outer.is_some() && outer == reach()
    }
}

/// How many steps some loops take together, if that is known.
pub(super) fn volume<'l>(
    module: &Module,
    loops: impl IntoIterator<Item = &'l Loop>,
) -> Option<i64> {
    loops.into_iter().try_fold(1i64, |all, it| Some(all.saturating_mul(it.extent(module)?)))
}

/// All that a kernel needs to know.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Problem {
    /// The elements of the first iteration: see [`Emit::pointer`].
    pub pointers: Each,
    /// How many operands there are. The other pointers and strides mean nothing.
    pub operands: usize,
    /// The loops that move the output, with the shortest stride last.
    pub outs: Vec<Loop>,
    /// The other loops, in the order that the sum takes them.
    pub sums: Vec<Loop>,
    pub product: Product,
    /// What each sum starts from, if not from the output's element.
    pub fill: Option<Value>,
    pub epilogue: Option<Epilogue>,
}

impl Problem {
    /// The problem of a contraction on memrefs. Its innermost output loop moves `B` if it moves a factor.
    pub fn new(b: &mut Builder, generic: &Generic, contraction: &Contraction) -> Self {
        let sizes = generic.sizes(b);
        let mut accesses: Vec<_> =
            contraction.operands.iter().map(|it| access(b, it, sizes.len())).collect();
        accesses.resize(OPERANDS, (accesses[OUT].0, vec![b.index(0); sizes.len()]));
        let output = &contraction.operands[OUT];
        let is_dense = b.ty(output.value).has_identity_layout();
        let loop_of = |&dim: &usize| Loop {
            size: sizes[dim],
            strides: std::array::from_fn(|it| accesses[it].1[dim]),
            continues_next: is_dense && output.map.uses_dim(dim),
        };
        let kept = output.map.projected_dims().unwrap_or_default();
        let summed: Vec<_> = (0..sizes.len()).filter(|dim| !kept.contains(dim)).collect();
        let [mut outs, sums] = [kept, summed].map(|dims| {
            dims.iter().map(loop_of).filter(|it| it.extent(b) != Some(1)).collect::<Vec<_>>()
        });
        if !is_dense {
            outs.sort_by_key(|it| it.is_unit(b, OUT));
            for at in 1..outs.len() {
                outs[at - 1].continues_next = outs[at - 1].steps_over(b, &outs[at], OUT);
            }
        }
        let mut problem = Self {
            pointers: std::array::from_fn(|it| accesses[it].0),
            operands: contraction.operands.len(),
            outs: merged(b, outs),
            sums: merged(b, sums),
            product: contraction.product.clone(),
            fill: None,
            epilogue: None,
        };
        problem.orient(b);
        if problem.sums.is_empty() {
            problem.sums.push(single_step(b));
        }
        problem
    }

    /// The problem that is left if the output loop at `position` runs once, and the test for that.
    /// A factor whose last stride is then 1, as a matrix of one column has, is taken to have it.
    pub fn without_loop(&self, b: &mut Builder, position: usize) -> (Value, Self) {
        let mut rest = self.clone();
        let removed = rest.outs.remove(position);
        let mut applies = b.cmp_imm(IntPredicate::Eq, removed.size, 1);
        for factor in [A, B].into_iter().filter(|&it| removed.is_unit(b, it)).collect::<Vec<_>>() {
            if let Some(sum) = rest.sums.last_mut().filter(|_| position == rest.outs.len()) {
                let stride = std::mem::replace(&mut sum.strides[factor], b.index(1));
                let is_unit = b.cmp_imm(IntPredicate::Eq, stride, 1);
                applies = b.and(applies, is_unit);
            }
        }
        rest.outs.iter_mut().for_each(|it| it.continues_next = false);
        rest.orient(b);
        (applies, rest)
    }

    fn orient(&mut self, module: &Module) {
        if self.outs.last().is_none_or(|it| it.moves(module, B)) {
            return;
        }
        self.pointers.swap(A, B);
        self.product.factors.swap(A, B);
        self.outs.iter_mut().chain(&mut self.sums).for_each(|it| it.strides.swap(A, B));
    }

    pub fn loops(&self) -> impl Iterator<Item = &Loop> {
        self.outs.iter().chain(&self.sums)
    }

    /// Every value in the problem, always in the same order.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let loops = self.outs.iter_mut().chain(&mut self.sums);
        let numbers = loops.flat_map(|it| std::iter::once(&mut it.size).chain(&mut it.strides));
        let scalars = self
            .product
            .values_mut()
            .chain(self.epilogue.iter_mut().flat_map(Epilogue::values_mut));
        self.pointers[..self.operands]
            .iter_mut()
            .chain(numbers)
            .chain(scalars)
            .chain(&mut self.fill)
    }

    pub fn values(&self) -> Vec<Value> {
        self.clone().values_mut().map(|it| *it).collect()
    }

    /// The same problem, with others in the places of [`Self::values`].
    pub fn with_values(&self, values: impl IntoIterator<Item = Value>) -> Self {
        let mut problem = self.clone();
        problem.values_mut().zip(values).for_each(|(old, new)| *old = new);
        let filler = problem.pointers[OUT];
        problem.pointers[self.operands..].fill(filler);
        problem
    }
}

/// A loop that runs once.
pub(super) fn single_step(b: &mut Builder) -> Loop {
    Loop { size: b.index(1), strides: [b.index(0); _], continues_next: false }
}

/// A pointer to the element of the first iteration, and how far each loop moves it.
fn access(b: &mut Builder, operand: &Operand, loops: usize) -> (Value, Vec<Value>) {
    let mut start = b.index(0);
    let mut steps = vec![start; loops];
    for (expr, stride) in operand.map.results.iter().zip(b.strides(operand.value)) {
        let (coefficients, constant) = expr.linear(loops).unwrap_or_default();
        let totals = steps.iter_mut().zip(coefficients).chain([(&mut start, constant)]);
        for (total, times) in totals.filter(|&(_, times)| times != 0) {
            let distance = b.mul_imm(stride, times);
            *total = b.add(*total, distance);
        }
    }
    (b.pointer(operand.value, start), steps)
}

/// Makes one loop of each two that walk all operands as one would.
fn merged(b: &mut Builder, loops: Vec<Loop>) -> Vec<Loop> {
    let mut merged: Vec<Loop> = Vec::new();
    for mut inner in loops {
        let joins = |outer: &mut Loop| (0..OPERANDS).all(|it| outer.steps_over(b, &inner, it));
        if let Some(outer) = merged.pop_if(joins) {
            inner.size = b.mul(outer.size, inner.size);
        }
        merged.push(inner);
    }
    merged
}
