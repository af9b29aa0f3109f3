//! Ops on very wide integers that LLVM takes up to a second over. Each form of them is emitted once,
//! as a function.

use super::prelude::*;

const WIDEST_IN_LINE: u32 = 256;

/// All that decides what one of these ops does.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Form {
    kind: OpKind,
    /// An intrinsic's.
    name: Option<String>,
    /// Of the operands, then of the results.
    types: Vec<Type>,
    /// Where each operand first occurs.
    repeats: Vec<Option<usize>>,
}

impl<'c> Emitter<'c> {
    /// The op's form, if it is one of these.
    pub(super) fn wide_form(&self, op: &Operation) -> Option<Form> {
        use Arith::*;
        let types = || op.operands.iter().chain(&op.results).map(|&value| self.ty(value));
        let is_long = match op.kind {
            OpKind::Arith(ShLI | ShRSI | ShRUI) => {
                self.ir.constant(arith::Binary::of(self.ir, op).rhs).is_none()
            }
            OpKind::Arith(MulI | MulSIExtended | MulUIExtended)
            | OpKind::Arith(SIToFP | UIToFP | FPToSI | FPToUI)
            | OpKind::Math(Math::Ctlz | Math::Cttz | Math::CtPop | Math::IPowI)
            | OpKind::Irjit(Irjit::Intrinsic) => true,
            _ => false,
        };
        let is_wide = |ty: &Type| ty.element().width() > Some(WIDEST_IN_LINE);
        let first_use = |value| op.operands.iter().position(|it| it == value);
        (is_long && types().any(is_wide) && !self.on_device()).then(|| Form {
            kind: op.kind,
            name: irjit::Intrinsic::cast(self.ir, op).map(|it| it.name.into()),
            types: types().cloned().collect(),
            repeats: op.operands.iter().map(first_use).collect(),
        })
    }

    pub(super) fn call_wide(&mut self, id: Op, form: Form) -> Emitted<'c> {
        let op = &self.ir[id];
        let [inputs, results] = [&op.operands, &op.results].map(|values| self.ir.types(values));
        let ty = FunctionType { inputs, results };
        let function = match self.wide_functions.get(&form) {
            Some(&function) => function,
            None => {
                let function = self.declare_private("irjit.wide", self.private_signature(&ty));
                self.mark_helper(function);
                self.inside(function, self.frame.world, |this, params| {
                    this.define(&op.operands, &this.received(&ty.inputs, &params[1..]));
                    let results = this.in_line(id)?;
                    this.succeed(&results);
                    Ok::<_, Error>(())
                })?;
                *self.wide_functions.entry(form).or_insert(function)
            }
        };
        Ok(self.call_native(&ty, self.pointer_to(function), &self.parts_of_all(&op.operands)))
    }
}
