//! Runs the epilogue on a part of the output that has had its last terms.

use super::Kernel;
use super::walk::{self, Slice};
use crate::prelude::*;

impl Kernel<'_> {
    pub(super) fn finish(self, b: &mut Builder, pointers: &[Value], rows: Slice, columns: Slice) {
        let Some(epilogue) = &self.problem.epilogue else { return };
        let (formula, along, space) = (&epilogue.formula, columns.innermost(), &self.problem.space);
        let (result, target) = (formula.result(b), epilogue.target);
        let operands = [formula.sources(b, result), vec![target]].concat();
        let masks = walk::can_mask(b, self.machine, space, along, &operands);
        let (lanes, element) = (self.plan.lanes, self.problem.accumulator_type(b));
        let run = |b: &mut Builder, pointers: &[Value], length| {
            walk::tiles(b, length, [lanes; 2], masks, &mut |b, column, span| {
                for (_, lanes) in span.registers(b, lanes, &element) {
                    let value = formula.evaluate(b, result, lanes.width, &[], &mut |b, it| {
                        let offset = b.mul(column, along.strides[it]);
                        b.read_strided(pointers[it], offset, along.strides[it], lanes)
                    });
                    let offset = b.mul(column, along.strides[target]);
                    b.write_strided(value, pointers[target], offset, along.strides[target], lanes);
                }
            });
        };
        let range = [rows.first, b.add(rows.first, rows.count), b.index(1)];
        b.each(range, |b, row| {
            let pointers = walk::located(b, pointers, rows.axes, row);
            columns.runs(b, Some(&operands), |b, columns| {
                let pointers = walk::moved(b, &pointers, &columns.offsets);
                run(b, &pointers, columns.length);
            });
        });
    }
}
