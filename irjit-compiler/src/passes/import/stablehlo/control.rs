//! Branches and loops.

use super::{Site, arrays, hlo, values};
use crate::prelude::*;
use crate::structured::Generic;

/// Iterations of a loop that is unrolled.
const FEW_TRIPS: i64 = 8;
/// Ops in the body of such a loop, with those in their regions.
const SHORT_BODY: usize = 400;
/// Elements in a tensor that is worth keeping out of memory.
const MANY_ELEMENTS: i64 = 4096;
/// Elements in a tensor that costs less to copy than to allocate.
const FEW_ELEMENTS: i64 = 256;

/// The last branch of a `case` takes every index that is out of range.
pub(super) fn branch(b: &mut Builder, site: &Site) -> Values {
    let mut regions = site.regions.clone();
    for &region in &regions {
        let end = b.terminator(b.entry(region));
        b[end].kind = Scf::Yield.into();
    }
    let new = if site.is(StableHlo::If) {
        NewOp::new(Scf::If).operand(site.operands[0])
    } else {
        regions.rotate_right(1);
        let index = b.resize_int(site.operands[0], &Type::Index, true);
        NewOp::new(Scf::IndexSwitch)
            .operand(index)
            .attr("cases", Attr::i64_array(0..regions.len() as i64 - 1))
    };
    b.values(NewOp { regions, ..new }.results(site.outputs.iter().map(values::plain_type)))
}

/// JAX carries all that a loop reads. Only what changes is carried here.
pub(super) fn while_loop(b: &mut Builder, site: &Site) -> Values {
    let hlo::While { cond, body } = site.view(b);
    let count = Count::of(b, site, cond, body);
    let changes = |&at: &usize| {
        b.yielded(body)[at] != b[body].args[at] && count.is_none_or(|it| it.position != at)
    };
    let changing = Vec::from_iter((0..site.operands.len()).filter(changes));
    let pick = |all: &[Value]| Values::from_iter(changing.iter().map(|&at| all[at]));
    let spread = |carried: &[Value]| {
        let mut all = site.operands.clone();
        changing.iter().zip(carried).for_each(|(&at, &value)| all[at] = value);
        all
    };
    let inits = pick(&site.operands);
    if let Some(Count { position, limit }) = count {
        let limit = b.constant(limit).cloned().map_or(limit, |attr| b.constant_of(attr));
        let (first, ty) = (site.operands[position], b.ty(limit).clone());
        let range = [
            b.resize_int(first, &Type::Index, true),
            b.resize_int(limit, &Type::Index, true),
            b.index(1),
        ];
        let args = |b: &mut Builder, index: Value, carried: &[Value]| {
            let mut args = spread(carried);
            args[position] = b.resize_int(index, &ty, true);
            args
        };
        let bounds = b.constant_int(range[0]).zip(b.constant_int(range[1]));
        let is_short = |&(lower, upper): &(i64, i64)| upper.saturating_sub(lower) <= FEW_TRIPS;
        let last = match bounds.filter(|it| is_short(it) && fuses_when_unrolled(b, body, &inits)) {
            Some((lower, upper)) => (lower..upper).fold(inits, |carried, index| {
                let index = b.index(index);
                let args = args(b, index, &carried);
                pick(&copy_iteration(b, body, &args))
            }),
            None => b.for_loop(range, &inits, |b, index, carried| {
                let args = args(b, index, carried);
                let next = pick(&b.move_body(body, &args));
                overwrite_small(b, carried, &next)
            }),
        };
        let mut results = spread(&last);
        results[position] = b.max(first, limit);
        return results;
    }
    let types = b.types(&inits);
    let before = b.region(&types, |b, carried| {
        let goes_on = b.move_body(cond, &spread(carried))[0];
        b.build(NewOp::new(Scf::Condition).operand(goes_on).group(carried));
    });
    let after = b.yielding_region(&types, |b, carried| pick(&b.move_body(body, &spread(carried))));
    spread(
        &b.values(NewOp::new(Scf::While).group(&inits).results(types).region(before).region(after)),
    )
}

/// The `next` values of a loop, with each small new tensor copied over the one that it replaces.
/// The new one then stays within its iteration, and needs no memory from the heap.
fn overwrite_small(b: &mut Builder, carried: &[Value], next: &[Value]) -> Values {
    let overwrite = |(&old, &new): (&Value, &Value)| {
        let is_small = b.ty(new).is_tensor()
            && b.ty(new).element_count().is_some_and(|it| (1..=FEW_ELEMENTS).contains(&it));
        if !is_small || b.defined_by(new, Linalg::Generic).is_none() || next.contains(&old) {
            return new;
        }
        let [zeros, ones] = [0, 1].map(|it| vec![b.index(it); b.ty(new).rank()]);
        arrays::update(b, old, new, &zeros, &ones)
    };
    carried.iter().zip(next).map(overwrite).collect()
}

/// Whether a loop only works on the elements of large tensors, as the rounds of JAX's random
/// generator do. Unrolled, it becomes one pass over them.
fn fuses_when_unrolled(module: &Module, body: Block, carried: &[Value]) -> bool {
    let is_large = |&it: &Value| {
        module.ty(it).is_tensor()
            && module.ty(it).element_count().is_none_or(|count| count >= MANY_ELEMENTS)
    };
    let is_elementwise = |&op: &Op| match Generic::of(module, op) {
        Some(generic) => generic.outputs.iter().all(|it| it.map.is_permutation()),
        None => !matches!(
            module[op].kind,
            OpKind::Scf(_)
                | OpKind::Func(_)
                | OpKind::Tensor(Tensor::ExtractSlice | Tensor::InsertSlice)
        ),
    };
    let ops = &module[body].ops;
    carried.iter().any(is_large)
        && ops.iter().all(is_elementwise)
        && ops.iter().flat_map(|&op| module.walk(op)).nth(SHORT_BODY).is_none()
}

/// Copies `body`, and looks up what it reads from constant lists. A load would part the ops around it.
fn copy_iteration(b: &mut Builder, body: Block, args: &[Value]) -> Values {
    let mut map: ValueMap = b[body].args.iter().copied().zip(args.iter().copied()).collect();
    let mapped = |map: &ValueMap, values: &[Value]| {
        Values::from_iter(values.iter().map(|it| *map.get(it).unwrap_or(it)))
    };
    let mut ops = b[body].ops.clone();
    ops.pop();
    for op in ops {
        if b[op].is(Tensor::Extract) {
            let operands = mapped(&map, &b[op].operands);
            let element = arrays::element(b, operands[0], &operands[1..]);
            map.insert(b[op].result(), element);
        } else {
            b.copy(op, &mut map);
        }
    }
    mapped(&map, b.yielded(body))
}

/// The induction variable of a loop that counts up by one to a fixed limit.
#[derive(Clone, Copy)]
struct Count {
    /// Its place among the carried values.
    position: usize,
    /// A constant, or a value from before the loop.
    limit: Value,
}

impl Count {
    fn of(module: &Module, site: &Site, cond: Block, body: Block) -> Option<Self> {
        let test = arith::CmpI::defining(module, module.yielded(cond)[0])?;
        let place = |value: Value| module[cond].args.iter().position(|&it| it == value);
        let (position, limit) = (place(test.lhs)?, test.rhs);
        let step = module.defined_by(module.yielded(body)[position], Arith::AddI)?;
        let step = arith::Binary::of(module, step);
        let counts = test.predicate == IntPredicate::Slt
            && step.lhs == module[body].args[position]
            && module.constant_int(step.rhs) == Some(1)
            && values::only_computes(module, cond);
        let limit = match place(limit) {
            Some(at) => {
                (module.yielded(body)[at] == module[body].args[at]).then_some(site.operands[at])?
            }
            None if module.constant(limit).is_some()
                || module.defining_block(limit) != Some(cond) =>
            {
                limit
            }
            None => return None,
        };
        counts.then_some(Self { position, limit })
    }
}
