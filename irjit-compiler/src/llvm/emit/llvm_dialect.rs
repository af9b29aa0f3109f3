//! The `llvm` ops on pointers and aggregates. Their sizes and offsets are in bytes by now.

use super::prelude::*;
use crate::llvm::code::Masked;

/// A stated alignment is a promise, so accesses assume none.
const UNALIGNED: u64 = 1;

impl<'c> Emitter<'c> {
    pub(super) fn llvm_op(&mut self, op: &'c Operation) -> Emitted<'c> {
        let OpKind::Llvm(kind) = op.kind else { return Err(self.not_core(op)) };
        let args = self.parts_of_all(&op.operands);
        let result = || self.llvm_type(self.ty(op.result()));
        let position = || llvm::Member::of(self.ir, op).position.into_iter();
        Ok(vec![match kind {
            Llvm::ExtractValue => position().fold(args[0], |value, at| self.field(value, at)),
            Llvm::InsertValue => {
                self.with_member(args[0], &position().collect::<Vec<_>>(), args[1])
            }
            Llvm::PtrToInt => self.cast(Opcode::PtrToInt, args[0], result()),
            Llvm::IntToPtr => self.cast(Opcode::IntToPtr, args[0], result()),
            Llvm::AddrSpaceCast => args[0],
            Llvm::GetElementPtr => self.element(args[0], 1, args[1]),
            Llvm::Alloca => self.raw_stack(op, args[0]),
            Llvm::Load => {
                let loaded = self.load(result(), args[0], UNALIGNED);
                self.freeze(loaded)
            }
            Llvm::Store => {
                self.store(args[0], args[1], UNALIGNED);
                return Ok(vec![]);
            }
            Llvm::MaskedLoad | Llvm::ExpandLoad => {
                let kind = if kind == Llvm::MaskedLoad { Masked::Load } else { Masked::ExpandLoad };
                let other = args.get(2).copied().unwrap_or_else(|| result().const_zero());
                let loaded = self.masked_access(kind, args[0], args[1], other, UNALIGNED);
                return Ok(loaded.map(|it| self.freeze(it)).into_iter().collect());
            }
            Llvm::MaskedStore | Llvm::CompressStore => {
                let kind =
                    if kind == Llvm::MaskedStore { Masked::Store } else { Masked::CompressStore };
                self.masked_access(kind, args[1], args[2], args[0], UNALIGNED);
                return Ok(vec![]);
            }
            Llvm::MemCpy | Llvm::MemMove | Llvm::MemSet => {
                self.raw_bytes(kind, &args);
                return Ok(vec![]);
            }
            Llvm::AddressOf => {
                let function = self.symbols.get(&llvm::AddressOf::of(self.ir, op).name);
                let function = self.c_function(*function.ok_or_else(|| self.not_core(op))?)?;
                self.pointer_to(function)
            }
            Llvm::CallPointer => return self.raw_call(op, args[0], &args[1..]),
            _ => return Err(self.not_core(op)),
        }])
    }

    fn with_member(&self, aggregate: Val<'c>, position: &[usize], member: Val<'c>) -> Val<'c> {
        let Some((&at, inner)) = position.split_first() else { return member };
        self.with_field(aggregate, at, self.with_member(self.field(aggregate, at), inner, member))
    }

    fn raw_stack(&self, op: &Operation, bytes: Val<'c>) -> Val<'c> {
        let llvm::Alloca { count, alignment, .. } = llvm::Alloca::of(self.ir, op);
        let alignment = alignment.unwrap_or(1) as u64;
        let constant = self.ir.constant_int(count).and_then(|it| u32::try_from(it).ok());
        match constant.filter(|_| op.facts.has(Fact::RunsOnce)) {
            Some(bytes) => self.stack(bytes.into(), alignment),
            None => self.stack_here(bytes, alignment),
        }
    }

    fn raw_bytes(&self, kind: Llvm, args: &[Val<'c>]) {
        let args = [args[0], args[1], self.resize(args[2], 64, false), self.bool(false)];
        match kind {
            Llvm::MemSet => self.intrinsic_for(None, "memset", &[self.ptr(), self.i64()], &args),
            _ => self.intrinsic_for(None, "memmove", &[self.ptr(), self.ptr(), self.i64()], &args),
        };
    }

    fn raw_call(&mut self, op: &Operation, callee: Val<'c>, args: &[Val<'c>]) -> Emitted<'c> {
        let call = llvm::CallPointer::of(self.ir, op);
        let (inputs, results) = (self.ir.types(&call.args), self.ir.types(&op.results));
        let Some(fixed) = call.fixed else {
            return self.call_c(&FunctionType { inputs, results }, callee, args);
        };
        let args: Vec<_> =
            inputs.iter().zip(args).map(|(ty, &it)| self.number_to_c(ty, &[it])).collect();
        let params: Vec<_> = args[..fixed].iter().map(|it| it.get_type()).collect();
        let signature =
            self.function_type(&params, results.first().map(|it| self.c_type(it)), true);
        let returned = self.call_c_function(signature, callee, &args);
        Ok(returned.map_or(vec![], |it| self.number_from_c(&results[0], it)))
    }
}
