//! The `cf` dialect: branches between blocks.

mod switch;

use super::prelude::*;
use crate::require;
use crate::verify::{Subject, Verdict};

pub use switch::verify as verify_cases;

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `cf` dialect.
    Cf "cf" {
        Assert "assert" => OpDef::new(Effects::Checked)
            .operands(&[one("arg", I1)])
            .attrs(&[required_attr("msg", AttrKind::STRING)])
            .format("$arg, $msg attr-dict"),
        Br "br" => OpDef::new(Effects::Control)
            .operands(&[many("destOperands", ANY)])
            .successors(&[("dest", Arity::One)])
            .with(Traits::TERMINATOR)
            .format("$dest{($destOperands : type($destOperands))} attr-dict"),
        CondBr "cond_br" => OpDef::new(Effects::Control)
            .operands(&[one("condition", I1), many("trueOperands", ANY), many("falseOperands", ANY)])
            .attrs(&[optional_attr("branch_weights", AttrKind::I32_ARRAY)])
            .successors(&[("trueDest", Arity::One), ("falseDest", Arity::One)])
            .with(Traits::TERMINATOR)
            .format(
                "$condition {weights($branch_weights)}, $trueDest{($trueOperands : type($trueOperands))}, \
                 $falseDest{($falseOperands : type($falseOperands))} attr-dict",
            )
            .verify(two_weights),
        Switch "switch" => OpDef::new(Effects::Control)
            .operands(&[one("flag", INT), many("defaultOperands", ANY), many("caseOperands", ANY)])
            .attrs(&[
                optional_attr("case_values", AttrKind::TYPED),
                required_attr("case_operand_segments", AttrKind::I32_ARRAY),
            ])
            .successors(&[("defaultDestination", Arity::One), ("caseDestinations", Arity::Many)])
            .with(Traits::TERMINATOR)
            .syntax(switch::SYNTAX)
            .verify(verify_cases),
    }
}

fn two_weights(op: &Subject<'_>) -> Verdict {
    let weights = op.attrs.ints("branch_weights");
    require!(op, matches!(weights.len(), 0 | 2), "needs one weight for each of its two successors");
    require!(op, weights != [0, 0], "needs a weight that is not zero");
    Ok(())
}

impl Operation {
    /// For each successor, where in `operands` the values for its arguments lie.
    ///
    /// A branch's last groups go to its successors in order. A switch's very last is divided among
    /// its cases.
    pub fn successor_operands(&self) -> Vec<std::ops::Range<usize>> {
        let slots = self.def().successors;
        let mut ranges = Vec::with_capacity(self.successors.len());
        for (group, (_, arity)) in (self.segments.len() - slots.len()..).zip(slots) {
            let range = self.group_range(group);
            if *arity == Arity::One {
                ranges.push(range);
                continue;
            }
            let mut start = range.start;
            for size in self.attrs.ints("case_operand_segments") {
                ranges.push(start..start + size as usize);
                start += size as usize;
            }
        }
        ranges
    }
}
