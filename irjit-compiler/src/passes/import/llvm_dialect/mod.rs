//! The `llvm` dialect becomes the ordinary ones, wherever they can say the same.
//!
//! What is left works on pointers and aggregates, and counts its offsets and sizes in bytes.

mod casts;
mod numbers;
mod pointers;
mod symbols;

pub(crate) use casts::same_bits;

use crate::prelude::*;

pub(crate) const PASSES: &[Pass] = &[Pass::required("llvm-dialect", run)
    .on(|op| matches!(op, OpKind::Llvm(_) | OpKind::Builtin(Builtin::UnrealizedConversionCast)))];

fn run(module: &mut Module, _: &Context) {
    let variadic = symbols::convert(module);
    let symbols = module.symbols(module.root);
    rewrite_inner_first(module, module.root, |b, id| {
        let kind = match b[id].kind {
            OpKind::Llvm(kind) => kind,
            OpKind::Builtin(Builtin::UnrealizedConversionCast) => {
                return Some(casts::unrealized(b, id));
            }
            _ => return None,
        };
        let op = b[id].clone();
        if let Some(terminator) = terminator(kind) {
            b[id].kind = terminator;
            return None;
        }
        Some(match kind {
            Llvm::Call => symbols::call(b, &op, &variadic),
            Llvm::AddressOf => smallvec![symbols::address_of_global(b, &op, &symbols)?],
            Llvm::Alloca => smallvec![pointers::alloca(b, &op)],
            Llvm::GetElementPtr => smallvec![pointers::element_pointer(b, &op)],
            Llvm::Assume | Llvm::LifetimeStart | Llvm::LifetimeEnd => Values::new(),
            Llvm::MaskedLoad | Llvm::ExpandLoad => return None,
            Llvm::Trap => {
                let no = b.bool(false);
                b.check(no, Hazard::Assertion, "`llvm.intr.trap` was reached", &[]);
                Values::new()
            }
            _ => smallvec![numbers::lower(b, kind, &op)?],
        })
    });
}

/// The op that has the same operands, attributes and successors.
fn terminator(kind: Llvm) -> Option<OpKind> {
    Some(match kind {
        Llvm::Return => Func::Return.into(),
        Llvm::Br => Cf::Br.into(),
        Llvm::CondBr => Cf::CondBr.into(),
        Llvm::Switch => Cf::Switch.into(),
        Llvm::Unreachable => Ub::Unreachable.into(),
        _ => return None,
    })
}
