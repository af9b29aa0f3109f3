//! Carried values whose order is fixed, such as a sum that may not be reordered. The ops that
//! depend on them run for one lane after another, once the rest of the body has run on vectors.

use super::{Widener, fits_a_lane};
use crate::analysis::dependence::Loop;
use crate::analysis::effects::is_speculatable;
use crate::machine::cost;
use crate::prelude::*;

/// How many times the work of the serial ops the others must do.
const WORTHWHILE: i64 = 4;

/// The ops that depend on the carried values, if they only compute and are a small part of the work.
pub(super) fn ops(module: &Module, counted: Loop) -> Option<Vec<Op>> {
    let (_, body) = module[counted.body].ops.split_last()?;
    let mut dependent: FxHashSet<Value> =
        scf::For::of(module, counted.op).carried.into_iter().collect();
    let (mut serial, mut balance) = (Vec::new(), 0);
    for &id in body {
        let op = &module[id];
        if !op.regions.is_empty() {
            return None;
        }
        if op.operands.iter().any(|it| dependent.contains(it)) {
            let is_scalar = op.results.iter().all(|&it| fits_a_lane(module.ty(it)));
            serial.push(Some(id).filter(|_| is_scalar && is_speculatable(module, op))?);
            dependent.extend(op.results.iter().copied());
            balance -= WORTHWHILE * cost(op);
        } else if cost(op) > 1 {
            balance += cost(op);
        }
    }
    (balance > 0).then_some(serial)
}

impl Widener<'_> {
    /// Runs the serial ops of each lane in turn. Gives the next `carried` scalars.
    pub(super) fn run_serially(
        &self,
        b: &mut Builder,
        counted: Loop,
        serial: &[Op],
        carried: &[Value],
    ) -> Values {
        let (args, end) = (scf::For::of(b, counted.op).carried, b.terminator(counted.body));
        (0..self.lanes.width).fold(carried.into(), |running: Values, lane| {
            let mut map: ValueMap = args.iter().copied().zip(running).collect();
            for &op in serial.iter().chain([&end]) {
                for operand in b[op].operands.clone() {
                    map.entry(operand).or_insert_with(|| match self.vectors.get(&operand) {
                        Some(&vector) => b.lane(vector, lane),
                        None => self.scalar(operand),
                    });
                }
                if op != end {
                    b.copy(op, &mut map);
                }
            }
            b[end].operands.iter().map(|value| map[value]).collect()
        })
    }
}
