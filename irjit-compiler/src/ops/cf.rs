//! Views of the `cf` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::cf::*;

views! {
    Assert for Cf[Assert] {
        condition: Value = Operand("arg"),
        /// A string, which need not be UTF-8.
        message: Attr = Attribute("msg"),
    }
    CondBr for Cf[CondBr] {
        condition: Value = Operand("condition"),
    }
    Switch for Cf[Switch] {
        selector: Value = Operand("flag"),
        cases: Option<Attr> = Attribute("case_values"),
        /// How many operands go to each case.
        case_operand_counts: Vec<usize> = Attribute("case_operand_segments"),
    }
}

impl Switch {
    /// The number that selects each case.
    pub fn case_values(&self) -> Vec<Attr> {
        let cases = self.cases.iter().filter_map(Attr::as_dense);
        cases.flat_map(|cases| (0..cases.len()).map(|at| cases.get(at))).collect()
    }
}
