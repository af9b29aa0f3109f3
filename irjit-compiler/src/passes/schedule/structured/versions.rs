//! Gives an op further plans for what only a test at run time can tell.
//!
//! Each version adds to the time of the first call, so there is one only where the general plan
//! would be several times slower.

use super::kernel::Kernels;
use super::plan::{COLUMN, InPlace, Plan, Tiling, VectorAxis};
use super::planner::{FEW_ROWS, Planner};
use super::problem::Problem;
use super::space::OUTPUT;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// How many terms must go through a dot instruction to make up for one that is taken alone.
const COST_OF_A_SCALAR_TERM: i64 = 16;

struct Version {
    /// When it runs, for the user.
    case: &'static str,
    problem: Problem,
    plan: Plan,
    test: Box<dyn FnOnce(&mut Builder) -> Value>,
}

/// Appends the calls that solve the problem of `generic`, whose output overlaps nothing.
pub(super) fn call(
    b: &mut Builder,
    context: &Context,
    kernels: &mut Kernels,
    generic: &Generic,
    problem: &Problem,
) {
    let plan = Planner::new(b, context, problem).expect("the output has an axis").plan();
    context.remark(b.span, format!("contraction: {plan}"));
    let mut versions = Vec::new();
    if let (Tiling::Packed(_), None) = (plan.tiling, problem.panels) {
        versions.extend(few_rows(b, context, problem, plan));
        versions.extend(one_column(b, context, problem));
        versions.extend(many_narrow_terms(b, context, problem, plan));
        versions.extend(no_subnormals(b, context, generic, problem, plan));
    }
    let mut is_open = b.bool(true);
    for Version { case, problem, plan, test } in versions {
        context.remark(b.span, format!("{case}: {plan}"));
        let applies = b.if_else(is_open, |b| smallvec![test(b)], |b| smallvec![b.bool(false)])[0];
        b.if_then(applies, |b| kernels.call(b, &context.machine, plan, &problem));
        is_open = b.binary(Arith::XOrI, is_open, applies);
    }
    b.if_then(is_open, |b| kernels.call(b, &context.machine, plan, problem));
}

/// A packed copy that serves few rows costs more than their products. The packed kernel itself
/// skips the copy of a plain matrix, but its register tile is wasted on a single row.
fn few_rows(
    b: &mut Builder,
    context: &Context,
    problem: &Problem,
    general: Plan,
) -> Option<Version> {
    let Tiling::Packed(packing) = general.tiling else { return None };
    let (columns, others) = problem.space.parallel.split_last()?;
    let sources = problem.body.sources(b, packing.factors[COLUMN]);
    let rows = others.iter().filter(|it| !it.moves_any(b, &sources));
    let sizes: Values = rows.map(|it| it.size).collect();
    let is_plain = problem.body.operand_at(b, packing.factors[COLUMN]).is_some()
        && columns.moves_at_most(b, &sources, 1);
    let mut planner = Planner::new(b, context, problem)?;
    // Rows of several axes are an image's, and a reduction of several is a window.
    if planner.rows.is_some() || sizes.len() > 2 || problem.space.reduction.len() > 2 {
        return None;
    }
    let (case, most) = if is_plain { ("with one row", 1) } else { ("with few rows", FEW_ROWS) };
    planner.rows = Some(most);
    let plan = Some(planner.plan()).filter(|it| reads_in_rows(b, problem, *it))?;
    let terms = terms_in_lanes(problem, plan);
    let test = move |b: &mut Builder| {
        let rows = b.product(&sizes);
        let mut conditions = vec![b.cmp_imm(IntPredicate::Ule, rows, most)];
        conditions.extend(terms.map(|it| b.cmp_imm(IntPredicate::Uge, it, plan.lanes)));
        b.all(&conditions)
    };
    Some(Version { case, problem: problem.clone(), plan, test: Box::new(test) })
}

/// A distance between bytes is no product of a row's factor and a column's, so only lanes along the
/// reduction can give it a dot instruction. Its terms must fill those, with few left over.
fn many_narrow_terms(
    b: &mut Builder,
    context: &Context,
    problem: &Problem,
    general: Plan,
) -> Option<Version> {
    let plan = Planner::new(b, context, problem)?.along_reduction();
    let plan = plan.filter(|_| general.dot.is_none())?;
    let (terms, per_register) = (terms_in_lanes(problem, plan)?, plan.lanes * plan.dot?.group());
    let test = move |b: &mut Builder| {
        let whole = b.round_down(terms, per_register);
        let left = b.sub(terms, whole);
        let cost = b.mul_imm(left, COST_OF_A_SCALAR_TERM);
        b.cmp(IntPredicate::Ult, cost, whole)
    };
    Some(Version { case: "with many terms", problem: problem.clone(), plan, test: Box::new(test) })
}

/// The size of the reduction's axis that a plan's lanes run along, if they do.
fn terms_in_lanes(problem: &Problem, plan: Plan) -> Option<Value> {
    match plan.tiling {
        Tiling::InPlace(InPlace { vector_axis: VectorAxis::Reduction(axis), .. }) => {
            Some(problem.space.reduction[axis].size)
        }
        _ => None,
    }
}

/// The one unknown size, as a model's batch is, may be that of the columns and turn out to be 1. A
/// matrix of one column then has its terms side by side.
fn one_column(b: &mut Builder, context: &Context, problem: &Problem) -> Option<Version> {
    let mut rest = problem.clone();
    let columns = rest.space.parallel.pop()?;
    if columns.extent(b).is_some() || rest.space.axes().any(|it| it.extent(b).is_none()) {
        return None;
    }
    let mut ones: Values = smallvec![columns.size];
    for operand in problem.inputs(b) {
        if columns.is_unit(b, operand) {
            let stride = &mut rest.space.reduction.last_mut()?.strides[operand];
            ones.push(std::mem::replace(stride, b.index(1)));
        }
    }
    for axis in rest.space.parallel.iter_mut().chain(&mut rest.space.reduction) {
        *axis = axis.resized(axis.size);
    }
    let plan =
        Some(Planner::new(b, context, &rest)?.plan()).filter(|it| reads_in_rows(b, &rest, *it))?;
    let test = move |b: &mut Builder| {
        let are_ones: Values = ones.iter().map(|&it| b.cmp_imm(IntPredicate::Eq, it, 1)).collect();
        b.all(&are_ones)
    };
    Some(Version { case: "with one column", problem: rest, plan, test: Box::new(test) })
}

/// Whether a plan neither packs nor gathers.
fn reads_in_rows(module: &Module, problem: &Problem, plan: Plan) -> bool {
    match plan.tiling {
        Tiling::InPlace(InPlace { vector_axis: VectorAxis::Reduction(_), .. }) => true,
        Tiling::InPlace(_) => problem.space.parallel.last().is_some_and(|columns| {
            columns.moves_at_most(module, &problem.inputs(module), 1)
                && columns.is_unit(module, OUTPUT)
        }),
        Tiling::Packed(_) => false,
    }
}

/// The exponents from which the last bit of a `bf16` is worth at least 2⁻⁶³, and that of an `f32`
/// 2⁻¹²⁶. Products and sums of such numbers are multiples of 2⁻¹²⁶, and so are never subnormal.
const LEAST_FACTOR_EXPONENT: i64 = -56;
const LEAST_SUM_EXPONENT: i64 = -103;

/// An instruction that flushes subnormal numbers gives the right sums where none can arise. The test
/// covers the whole op, so that the choice does not depend on how threads share it.
fn no_subnormals(
    b: &mut Builder,
    context: &Context,
    generic: &Generic,
    problem: &Problem,
    general: Plan,
) -> Option<Version> {
    let mut planner = Planner::new(b, context, problem).filter(|_| general.dot.is_none())?;
    planner.may_flush = true;
    let plan = planner.plan();
    let dot = plan.dot.filter(|it| it.flushes())?;
    dot.factors.iter().try_for_each(|it| problem.body.operand_at(b, it.value?).map(drop))?;
    let factors = generic.read_inputs(b).into_iter().map(|it| (it.value, LEAST_FACTOR_EXPONENT));
    let mut scanned: Vec<_> = factors.collect();
    match problem.fill {
        Some(fill) => _ = b.constant(fill)?.as_float().filter(|&it| it == 0.0)?,
        None => scanned.push((generic.outputs[0].value, LEAST_SUM_EXPONENT)),
    }
    let sizes = generic.sizes(b);
    let test = move |b: &mut Builder| {
        let scan = |b: &mut Builder| {
            let fine: Values =
                scanned.iter().map(|&(it, least)| is_zero_or_above(b, it, least)).collect();
            smallvec![b.all(&fine)]
        };
        // The operands of a raised nest that never runs may reach beyond their memory.
        let is_empty = b.is_empty(&sizes);
        b.if_else(is_empty, |b| smallvec![b.bool(false)], scan)[0]
    };
    let case = "where nothing can be subnormal";
    Some(Version { case, problem: problem.clone(), plan, test: Box::new(test) })
}

/// Whether each element of an array of `bf16` or `f32` is zero, or has at least this exponent.
fn is_zero_or_above(b: &mut Builder, array: Value, exponent: i64) -> Value {
    const BIAS: i64 = 127;
    let width = b.ty(array).element().width().unwrap_or(32);
    let (int, rank) = (Type::int(width), b.ty(array).rank());
    let (least, none) = (b.alloc(&[], int.clone()), b.int(-1, &int));
    b.store_proven(none, least, &[]);
    let (input, output) = (Operand::whole(b, array), Operand::new(least, AffineMap::new(rank, [])));
    let scan = Generic::new(b, vec![input], vec![output], |b, args| {
        let bits = b.cast(Arith::Bitcast, args[0], int.clone());
        let magnitude = b.binary_imm(Arith::AndI, bits, (1 << (width - 1)) - 1);
        // A zero wraps round to the top.
        let below = b.add_imm(magnitude, -1);
        smallvec![b.binary(Arith::MinUI, args[1], below)]
    });
    scan.build(b);
    let least = b.load_proven(least, &[]);
    b.cmp_imm(IntPredicate::Uge, least, ((exponent + BIAS) << (width - 9)) - 1)
}
