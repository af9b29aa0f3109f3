//! Views of the `scf` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::scf::*;

views! {
    For for Scf[For] {
        lower: Value = Operand("lowerBound"),
        upper: Value = Operand("upperBound"),
        step: Value = Operand("step"),
        inits: Values = Operand("initArgs"),
        is_unsigned: bool = Attribute("unsignedCmp"),
        body: Block = Entry("region"),
        induction_var: Value = Arguments("region", 0),
        /// The body's arguments for the values that the loop carries.
        carried: Values = Arguments("region", 1),
    }
    If for Scf[If] {
        condition: Value = Operand("condition"),
        then_block: Block = Entry("thenRegion"),
        else_block: Option<Block> = Entry("elseRegion"),
    }
    While for Scf[While] {
        inits: Values = Operand("inits"),
        before: Block = Entry("before"),
        after: Block = Entry("after"),
    }
    Condition for Scf[Condition] {
        condition: Value = Operand("condition"),
        args: Values = Operand("args"),
    }
    Yield for Scf[Yield] {
        values: Values = Operand("results"),
    }
    IndexSwitch for Scf[IndexSwitch] {
        selector: Value = Operand("arg"),
        cases: Vec<i64> = Attribute("cases"),
    }
    Parallel for Scf[Parallel] {
        lower: Values = Operand("lowerBound"),
        upper: Values = Operand("upperBound"),
        steps: Values = Operand("step"),
        inits: Values = Operand("initVals"),
        body: Block = Entry("region"),
    }
    Forall for Scf[Forall] {
        lower: Vec<Mixed> = List("dynamicLowerBound", "staticLowerBound"),
        upper: Vec<Mixed> = List("dynamicUpperBound", "staticUpperBound"),
        steps: Vec<Mixed> = List("dynamicStep", "staticStep"),
        outputs: Values = Operand("outputs"),
        body: Block = Entry("region"),
    }
}

impl For {
    /// The lower bound, the upper bound and the step.
    pub fn range(&self) -> [Value; 3] {
        [self.lower, self.upper, self.step]
    }

    /// What the body gives the next iteration.
    pub fn yielded<'m>(&self, module: &'m Module) -> &'m [Value] {
        module.yielded(self.body)
    }
}
