//! Delinearisation: a nest that computes its places in flat arrays, as in `a[i * n + k]`, gets views of
//! them with a dimension for each stride.
//!
//! A view has just the elements that its access takes, and so it lies within its array.

use super::needs_no_check;
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::distinct::has_distinct_elements;
use crate::analysis::linear::Linear;
use crate::analysis::roots::root;
use crate::prelude::*;
use std::cmp::Reverse;

/// The most products in a subscript that is multiplied out, and the most sums that go into it.
const MOST_PRODUCTS: usize = 16;
const MOST_SUMS: usize = 16;

/// A constant times some values, which are sorted.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Product {
    constant: i64,
    factors: Values,
}

/// The elements that an access takes.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Layout {
    memref: Value,
    /// The subscript where all induction variables are zero.
    origin: Vec<Product>,
    /// For each dimension its stride, and the bounds of the loops whose variables add up to its index.
    dims: Vec<(Vec<Product>, Vec<[Value; 2]>)>,
}

/// An access that a view can make.
struct Flat {
    op: Op,
    layout: Layout,
    /// The loops of each dimension.
    loops: Vec<Vec<Loop>>,
    writes: bool,
}

/// The flat accesses of a nest.
pub(super) struct Delinearisation {
    nest: Loop,
    accesses: Vec<Flat>,
}

impl Delinearisation {
    pub fn of(module: &Module, nest: Loop, all: &Accesses) -> Option<Self> {
        let unchecked = all.list.iter().filter(|it| needs_no_check(module, all, it));
        let accesses = Vec::from_iter(unchecked.filter_map(|it| Flat::of(module, nest, it)));
        (!accesses.is_empty()).then_some(Self { nest, accesses })
    }

    /// Keeps to the arrays whose accesses would all share a view, if one of those is written. Two views
    /// of an array would hide how its accesses lie to each other.
    pub fn with_one_view_each(mut self, module: &Module, all: &Accesses) -> Option<Self> {
        let layouts: FxHashMap<_, _> =
            self.accesses.iter().map(|it| (it.op, it.layout.clone())).collect();
        self.accesses.retain(|flat| {
            let array = root(module, flat.layout.memref);
            let mut others = all.list.iter().filter(|it| root(module, it.memref) == array);
            others.all(|it| layouts.get(&it.op) == Some(&flat.layout))
        });
        self.accesses.iter().any(|it| it.writes).then_some(self)
    }

    /// Appends a test that the views may be used. Each access must run, for only then have its checks
    /// been made. No stride that is taken may be zero, so that no size is greater than the array's.
    /// The elements of a view that is written must be distinct.
    pub fn build_test(&self, b: &mut Builder, all: &Accesses) -> Value {
        let mut conditions = Vec::new();
        for flat in &self.accesses {
            for counted in all.of_op(flat.op).iter().flat_map(|it| &it.loops) {
                conditions.push(b.cmp(IntPredicate::Slt, counted.lower, counted.upper));
            }
            let dimensions = flat.layout.dimensions(b);
            for &(size, stride) in &dimensions {
                let moves = b.cmp_imm(IntPredicate::Ne, stride, 0);
                let is_single = b.cmp_imm(IntPredicate::Eq, size, 1);
                conditions.push(b.or(moves, is_single));
            }
            conditions.extend(flat.writes.then(|| b.elements_are_distinct(&dimensions)));
        }
        b.all(&conditions)
    }

    /// Appends the views, and gives a copy of the nest that goes through them. It is in no block.
    pub fn through_views(&self, b: &mut Builder) -> Op {
        let mut views = FxHashMap::default();
        for flat in &self.accesses {
            let view = *views.entry(&flat.layout).or_insert_with(|| flat.layout.view(b));
            if flat.writes && has_distinct_elements(b, flat.layout.memref) {
                b.marked(view, Fact::Distinct);
            }
        }
        let mut map = ValueMap::default();
        let copy = b.copy_op(self.nest.op, &mut map);
        let originals: FxHashMap<Op, Op> = b.walk(copy).zip(b.walk(self.nest.op)).collect();
        rewrite_inner_first(b, copy, |b, op| {
            let flat = self.accesses.iter().find(|it| originals.get(&op) == Some(&it.op))?;
            let index = |loops: &Vec<Loop>| {
                loops.iter().fold(b.index(0), |sum, it| {
                    let distance = b.sub(map[&it.induction_var], it.lower);
                    b.add(sum, distance)
                })
            };
            let (indices, view) =
                (Values::from_iter(flat.loops.iter().map(index)), views[&flat.layout]);
            Some(match memref::Access::of(b, op).value {
                None => smallvec![b.load_proven(view, &indices)],
                Some(value) => {
                    b.store_proven(value, view, &indices);
                    Values::new()
                }
            })
        });
        copy
    }
}

impl Flat {
    /// Gives `None` unless the access runs throughout a rectangle, and has several strides in it.
    fn of(module: &Module, nest: Loop, access: &Access) -> Option<Self> {
        let [subscript] = access.subscripts() else { return None };
        let is_fixed = |it: Value| nest.is_invariant(module, it);
        let is_regular = |it: &Loop| {
            it.constant_step(module) == Some(1) && nest.has_invariant_bounds(module, *it)
        };
        let depth = module.ancestors(access.op).take_while(|&it| it != nest.op).count();
        if depth != access.loops.len()
            || !access.loops.iter().all(is_regular)
            || !is_fixed(access.memref)
        {
            return None;
        }
        module.ty(access.memref).strided()?;
        let (mut origin, mut strides) = (Vec::new(), vec![Vec::new(); access.loops.len()]);
        let mut fuel = MOST_SUMS;
        for mut product in expand(module, nest, subscript, &mut fuel)? {
            let moving =
                Vec::from_iter(product.factors.iter().copied().filter(|&it| !is_fixed(it)));
            product.factors.retain(|it| is_fixed(*it));
            match moving[..] {
                [] => origin.push(product),
                [variable] => {
                    let at = access.loops.iter().position(|it| it.induction_var == variable)?;
                    strides[at].push(product);
                }
                _ => return None,
            }
        }
        let mut dims = Vec::<(Vec<Product>, Vec<Loop>)>::new();
        for (stride, &counted) in
            strides.into_iter().zip(&access.loops).filter(|it| !it.0.is_empty())
        {
            match dims.iter_mut().find(|it| it.0 == stride) {
                Some((_, loops)) => loops.push(counted),
                None => dims.push((stride, vec![counted])),
            }
        }
        let order = |it: &Product| (it.factors.len(), it.constant.unsigned_abs());
        dims.sort_by_key(|(stride, _)| Reverse(stride.iter().map(order).max()));
        let bounds = |loops: &[Loop]| loops.iter().map(|it| [it.lower, it.upper]).collect();
        let (dims, loops): (Vec<_>, Vec<_>) =
            dims.into_iter().map(|(stride, loops)| ((stride, bounds(&loops)), loops)).unzip();
        let layout = Layout { memref: access.memref, origin, dims };
        (loops.len() > 1).then_some(Self { op: access.op, layout, loops, writes: access.writes })
    }
}

impl Layout {
    /// The size of each dimension, and its stride in elements of the array.
    fn dimensions(&self, b: &mut Builder) -> Vec<(Value, Value)> {
        let dimension = |(stride, bounds): &(Vec<Product>, Vec<[Value; 2]>)| {
            let size =
                bounds.iter().fold(b.index(1 - bounds.len() as i64), |size, &[lower, upper]| {
                    let trips = b.sub(upper, lower);
                    b.add(size, trips)
                });
            (size, evaluate(b, stride))
        };
        self.dims.iter().map(dimension).collect()
    }

    fn view(&self, b: &mut Builder) -> Value {
        let (sizes, strides): (Vec<_>, Vec<_>) = self.dimensions(b).into_iter().unzip();
        let mut first = evaluate(b, &self.origin);
        for ((_, bounds), &stride) in self.dims.iter().zip(&strides) {
            first = bounds.iter().fold(first, |sum, &[lower, _]| b.advance(sum, lower, stride));
        }
        let own = b.strides(self.memref)[0];
        let (shift, strides) =
            (b.mul(first, own), Vec::from_iter(strides.iter().map(|&it| b.mul(it, own))));
        b.view(self.memref, shift, &sizes, &strides)
    }
}

/// `sum`, multiplied out as far as the nest computes it.
fn expand(module: &Module, nest: Loop, sum: &Linear, fuel: &mut usize) -> Option<Vec<Product>> {
    *fuel = fuel.checked_sub(1)?;
    let mut all = vec![Product { constant: sum.constant, factors: Values::new() }];
    for &(value, constant) in &sum.terms {
        let product =
            module.defined_by(value, Arith::MulI).filter(|_| !nest.is_invariant(module, value));
        let Some(arith::Binary { lhs, rhs }) = product.map(|it| arith::Binary::of(module, it))
        else {
            all.push(Product { constant, factors: smallvec![value] });
            continue;
        };
        let mut side = |it: Value| match nest.is_invariant(module, it) {
            true => Some(vec![Product { constant: 1, factors: smallvec![it] }]),
            false => expand(module, nest, &Linear::of(module, it), fuel),
        };
        let (lhs, rhs) = (side(lhs)?, side(rhs)?);
        for (lhs, rhs) in lhs.iter().flat_map(|lhs| rhs.iter().map(move |rhs| (lhs, rhs))) {
            let mut factors = Values::from_iter(lhs.factors.iter().chain(&rhs.factors).copied());
            factors.sort_unstable();
            all.push(Product {
                constant: constant.checked_mul(lhs.constant)?.checked_mul(rhs.constant)?,
                factors,
            });
        }
    }
    all.retain(|it| it.constant != 0);
    (all.len() <= MOST_PRODUCTS).then_some(all)
}

fn evaluate(b: &mut Builder, sum: &[Product]) -> Value {
    sum.iter().fold(b.index(0), |sum, it| {
        let (product, constant) = (b.product(&it.factors), b.index(it.constant));
        b.advance(sum, product, constant)
    })
}
