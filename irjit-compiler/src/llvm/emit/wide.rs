//! Ops on very wide integers that LLVM takes up to a second over. Each kind of them is emitted once,
//! as a function.

use super::prelude::*;

const WIDEST_IN_LINE: u32 = 256;

/// All that decides what one of these ops does.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Form {
    kind: OpKind,
    /// Of the operands, then of the results.
    types: Vec<Type>,
    has_equal_operands: bool,
}

impl<'c> Emitter<'c> {
    /// The op's form, if it is one of these.
    pub(super) fn wide_form(&self, op: &Operation) -> Option<Form> {
        use Arith::*;
        let is_long = match op.kind {
            OpKind::Arith(kind) => {
                matches!(kind, MulI | MulSIExtended | MulUIExtended | ShLI | ShRSI | ShRUI)
                    || matches!(kind, SIToFP | UIToFP | FPToSI | FPToUI)
            }
            OpKind::Math(kind) => {
                matches!(kind, Math::Ctlz | Math::Cttz | Math::CtPop | Math::IPowI)
            }
            _ => false,
        };
        let types = || op.operands.iter().chain(&op.results).map(|&value| self.ty(value));
        let is_wide = |ty: &Type| ty.element().width() > Some(WIDEST_IN_LINE);
        (is_long && types().any(is_wide) && !self.on_device()).then(|| Form {
            kind: op.kind,
            types: types().cloned().collect(),
            has_equal_operands: op.operands.get(1) == op.operands.first(),
        })
    }

    pub(super) fn call_wide(&mut self, id: Op, form: Form) -> Emitted<'c> {
        let op = &self.ir[id];
        let args = [vec![self.frame.context], self.parts_of_all(&op.operands)].concat();
        let zeros: Parts = op.results.iter().flat_map(|&it| self.zero(self.ty(it))).collect();
        let results = self.aggregate(&zeros).get_type();
        let function = match self.wide_functions.get(&form) {
            Some(&function) => function,
            None => {
                let function =
                    self.declare_private("irjit.wide", self.type_of_call(&args, Some(results)));
                self.mark(function, "noinline");
                self.inside(function, self.frame.world, |this, params| {
                    this.define(&op.operands, &params[1..]);
                    let parts = this.in_line(id)?;
                    this.ret(Some(this.aggregate(&parts)));
                    Ok(())
                })?;
                *self.wide_functions.entry(form).or_insert(function)
            }
        };
        Ok(self.fields(self.call_for(results, self.pointer_to(function), &args)))
    }
}
