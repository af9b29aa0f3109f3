//! Tuples and tokens. Once verified, a tuple becomes its tensors, and a token nothing: ops run in
//! the order written anyway.

use super::{ARRAY, StableHlo};
use crate::dialects::{Func, OpKind};
use crate::ir::{Attr, Attrs, Def, Module, Op, Operation, Type, Value, Values};
use crate::require;
use crate::verify::{Subject, Verdict, flaw};
use rustc_hash::FxHashMap;

fn is_token(ty: &Type) -> bool {
    matches!(ty, Type::Opaque(name) if &**name == "!stablehlo.token")
}

pub(super) fn is_value(ty: &Type) -> bool {
    match ty {
        Type::Tuple(parts) => parts.iter().all(is_value),
        _ => is_token(ty) || (ARRAY.accepts)(ty) && flaw(ty).is_none(),
    }
}

/// Whether `ty` is a tuple or a token that `op` may take or give, or the type of a function with one.
pub(crate) fn may_pass_tuple(module: &Module, op: &Operation, ty: &Type) -> bool {
    if let Some(function) = ty.as_function() {
        let mut types = function.inputs.iter().chain(&function.results);
        return op.is(Func::Func)
            && types.all(is_value)
            && op.regions.iter().all(|&it| module[it].blocks.len() <= 1);
    }
    let passes = matches!(
        op.kind,
        OpKind::StableHlo(_) | OpKind::Func(Func::Func | Func::Call | Func::Return)
    );
    passes && is_value(ty)
}

pub(super) fn verify_tuple(op: &Subject<'_>) -> Verdict {
    let needed = Type::Tuple(op.module.types(&op.operands).into());
    op.match_types("gives", &op.results, "its operands make", &[needed])
}

pub(super) fn verify_element(op: &Subject<'_>) -> Verdict {
    let (ty, index) = (op.ty(op.operands[0]), op.attrs.int("index").unwrap_or(0));
    let part = if let Type::Tuple(parts) = ty { parts.get(index as usize) } else { None };
    let part = part.ok_or_else(|| op.invalid(format!("finds no element {index} in `{ty}`")))?;
    op.match_types("gives", &op.results, "that element is", std::slice::from_ref(part))
}

pub(super) fn verify_tokens(op: &Subject<'_>) -> Verdict {
    let all = op.operands.iter().chain(&op.results).all(|&it| is_token(op.ty(it)));
    require!(op, all && op.results.len() == 1, "takes tokens, and gives one");
    Ok(())
}

pub(super) fn is_packed(ty: &Type) -> bool {
    is_token(ty) || matches!(ty, Type::Tuple(_))
}

fn leaves(ty: &Type) -> Vec<Type> {
    match ty {
        Type::Tuple(parts) => parts.iter().flat_map(leaves).collect(),
        _ if is_token(ty) => Vec::new(),
        _ => vec![ty.clone()],
    }
}

/// Replaces every tuple and token by the tensors in it, and drops the ops that only pass values on.
pub(super) fn unpack(module: &mut Module) {
    let mut unpacker = Unpacker { module, parts: FxHashMap::default() };
    for function in unpacker.module.functions() {
        if unpacker.module[function].is(Func::Func) {
            unpack_signature(&mut unpacker.module[function]);
        }
        unpacker.regions(function);
    }
}

fn unpack_signature(function: &mut Operation) {
    let Some(ty) = function.function_type().cloned() else { return };
    if !ty.inputs.iter().chain(&ty.results).any(is_packed) {
        return;
    }
    for (name, types) in [("arg_attrs", &ty.inputs), ("res_attrs", &ty.results)] {
        let Some(Attr::Array(old)) = function.attrs.remove(name) else { continue };
        let spread = |(attrs, ty): (&Attr, &Type)| match is_packed(ty) {
            true => vec![Attr::Dict(Attrs::default().into()); leaves(ty).len()],
            false => vec![attrs.clone()],
        };
        function.attrs.set(name, Attr::array(old.iter().zip(types).flat_map(spread)));
    }
    let [inputs, results] = [ty.inputs, ty.results].map(|it| it.iter().flat_map(leaves).collect());
    function.attrs.set("function_type", Attr::Type(Type::function(inputs, results)));
}

struct Unpacker<'m> {
    module: &'m mut Module,
    /// What stands for each value that has gone.
    parts: FxHashMap<Value, Values>,
}

impl Unpacker<'_> {
    fn regions(&mut self, owner: Op) {
        for region in self.module[owner].regions.clone() {
            if self.module[region].blocks.len() > 1 {
                // Definitions must come before their uses. Unreachable blocks go.
                let order = crate::analysis::cfg::reverse_postorder(self.module, region);
                self.module[region].blocks = order.into();
            }
            for block in self.module[region].blocks.clone() {
                let args = self.module[block].args.clone();
                self.module[block].args = self.define(&args, Def::Argument(block));
                let mut ops = self.module.take_ops(block);
                ops.retain(|&op| self.op(op));
                self.module[block].ops = ops;
            }
        }
    }

    fn define(&mut self, values: &[Value], def: Def) -> Values {
        for &value in values {
            if is_packed(self.module.ty(value)) {
                let types = leaves(self.module.ty(value));
                let parts = types.into_iter().map(|ty| self.module.new_value(ty, def)).collect();
                self.parts.insert(value, parts);
            }
        }
        self.spread(values)
    }

    fn spread(&self, values: &[Value]) -> Values {
        let parts = |value| self.parts.get(value).map_or(std::slice::from_ref(value), |it| it);
        values.iter().flat_map(parts).copied().collect()
    }

    /// Unpacks an op, and says whether it stays.
    fn op(&mut self, id: Op) -> bool {
        let op = self.module[id].clone();
        let mut operands = self.spread(&op.operands);
        let skipped = match op.kind {
            OpKind::StableHlo(StableHlo::GetTupleElement) => {
                let Type::Tuple(parts) = self.module.ty(op.operands[0]) else { return true };
                parts[..op.attrs.int("index").unwrap_or(0) as usize].iter().flat_map(leaves).count()
            }
            OpKind::StableHlo(
                StableHlo::Tuple
                | StableHlo::OptimizationBarrier
                | StableHlo::AfterAll
                | StableHlo::CreateToken,
            ) => 0,
            _ => {
                // Only ops with one group of operands take tuples.
                if let [size] = &mut self.module[id].segments[..] {
                    *size = operands.len() as u32;
                }
                self.module[id].operands = operands;
                self.module[id].results = self.define(&op.results, Def::Result(id));
                self.regions(id);
                return true;
            }
        };
        let mut rest = operands.drain(skipped..);
        for result in op.results {
            let size = leaves(self.module.ty(result)).len();
            self.parts.insert(result, rest.by_ref().take(size).collect());
        }
        false
    }
}
