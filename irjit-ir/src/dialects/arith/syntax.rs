//! The custom forms of `arith` ops that no format line can state.

use crate::ir::Type;
use crate::syntax::Directive;

/// The type of a select, after that of its condition unless that is `i1`.
pub(super) const SELECT_TYPES: Directive = Directive {
    name: "types",
    attrs: &[],
    parse: |p, op| {
        let first = p.ty()?;
        let (condition, result) = if p.eat(",") { (first, p.ty()?) } else { (Type::I1, first) };
        op.ty("condition", condition);
        op.ty("result", result);
        Ok(())
    },
    print: |p, op| {
        let op = &p.module[op];
        if *p.module.ty(op.operands[0]) != Type::I1 {
            p.type_of(op.operands[0]).text(", ");
        }
        p.type_of(op.result());
    },
};
