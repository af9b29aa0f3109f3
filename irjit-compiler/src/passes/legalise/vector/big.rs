//! Big vectors move to memory, so that the time to compile does not grow with their lanes.
//!
//! Each becomes a flat buffer that is written once. Control flow and private functions pass the
//! buffer on, and core ops work through it in [`chunks`]. Anything else, such as a function that
//! others call, still gets a vector.

use super::chunks::{self, buffer_of};
use super::flat::{self, is_big, scratch_type};
use crate::Unit;
use crate::prelude::*;

pub(super) fn move_to_memory(module: &mut Module, context: &Context) {
    let has_big = |values: &[Value]| values.iter().any(|&it| is_big(module.ty(it)));
    let mut operand_types = FxHashMap::default();
    for op in module.walk(module.root) {
        if has_big(&module[op].operands) || has_big(&module[op].results) {
            operand_types.insert(op, module.types(&module[op].operands));
        }
    }
    if operand_types.is_empty() {
        return;
    }
    let private = private_functions(module, context);
    let passing: FxHashSet<_> =
        module.walk(module.root).filter(|&op| passes_on(module, op, &private)).collect();
    for op in module.walk(module.root).collect::<Vec<_>>() {
        retype(module, op, passing.contains(&op));
    }
    let mut constants = Constants { taken: module.symbols(module.root), count: 0 };
    rewrite_inner_first(module, module.root, |b, id| {
        let types = operand_types.get(&id)?;
        let is_passing = passing.contains(&id);
        let in_memory = is_passing || chunks::handles(&b[id]) || b[id].is(Arith::Constant);
        for (at, ty) in types.iter().enumerate().filter(|(_, ty)| is_big(ty)) {
            let operand = b[id].operands[at];
            b[id].operands[at] =
                if in_memory { buffer_of(b, operand) } else { vector_of(b, operand, ty) };
        }
        let op = b[id].clone();
        match arith::Constant::cast(b, id).as_ref().and_then(|it| it.value.as_dense()) {
            _ if is_passing || !in_memory => None,
            Some(dense) => Some(smallvec![constants.buffer(b, dense)]),
            _ => Some(chunks::lower(b, &op, types)),
        }
    });
}

/// The functions that only direct calls reach.
pub(crate) fn private_functions(module: &Module, context: &Context) -> FxHashSet<Name> {
    let is_private = |&op: &Op| {
        let is_entry = matches!(context.unit, Unit::Entry(it) if it == module[op].symbol_name());
        !is_entry && !module[op].is_public() && !module.is_declaration(op)
    };
    let functions = module.functions().into_iter().filter(is_private);
    let mut names: FxHashSet<Name> = functions.map(|op| module[op].symbol_name().into()).collect();
    for op in module.walk(module.root).filter(|&op| module[op].is(Func::Constant)) {
        module[op].referenced_function().map(|name| names.remove(name));
    }
    names
}

/// Whether an op only hands its values on, to ops that take buffers for them.
fn passes_on(module: &Module, id: Op, private: &FxHashSet<Name>) -> bool {
    let op = &module[id];
    match op.kind {
        OpKind::Scf(_) | OpKind::Cf(_) => true,
        OpKind::MemRef(MemRef::AllocaScope | MemRef::AllocaScopeReturn) => true,
        OpKind::Arith(Arith::Select) => {
            *module.ty(arith::Select::of(module, id).condition) == Type::I1
        }
        OpKind::Func(Func::Func) => private.contains(op.symbol_name()),
        OpKind::Func(Func::Call) => op.referenced_function().is_some_and(|it| private.contains(it)),
        OpKind::Func(Func::Return) => {
            module.parent_op(id).is_some_and(|it| passes_on(module, it, private))
        }
        _ => false,
    }
}

fn retype(module: &mut Module, op: Op, passes_on: bool) {
    let retyped = |ty: &Type| if is_big(ty) { scratch_type(ty) } else { ty.clone() };
    let mut values = if passes_on { module[op].results.clone() } else { Values::new() };
    for block in module.blocks(op) {
        if passes_on || block != module.entry(module[block].parent) {
            values.extend_from_slice(&module[block].args);
        }
    }
    for value in values {
        module[value].ty = retyped(module.ty(value));
    }
    if let Some(ty) = module[op].function_type().filter(|_| passes_on) {
        let [inputs, results] =
            [&ty.inputs, &ty.results].map(|it| it.iter().map(retyped).collect());
        module[op].set(func::Function::ty, Type::function(inputs, results));
    }
}

fn vector_of(b: &mut Builder, value: Value, ty: &Type) -> Value {
    if b.ty(value).is_vector() {
        return value;
    }
    let start = b.index(0);
    let vector = flat::load(b, value, &[start], flat::lanes(b, value));
    flat::reshape(b, vector, ty)
}

/// Makes the globals that hold big constants.
struct Constants {
    taken: FxHashMap<Name, Op>,
    count: usize,
}

impl Constants {
    fn buffer(&mut self, b: &mut Builder, dense: &Dense) -> Value {
        if dense.is_splat() {
            return chunks::fill(b, &dense.ty, |b, _, ty| b.splat_of(dense.get(0), ty));
        }
        let (name, ty) = (self.fresh_name(), scratch_type(&dense.ty));
        let elements =
            Dense { ty: Type::tensor(ty.shape(), ty.element().clone()), ..dense.clone() };
        let global = memref::constant_global(&name, ty.clone(), elements);
        let top = b.top();
        b.at_end_of(top).build(global);
        b.value(NewOp::new(MemRef::GetGlobal).with(memref::GetGlobal::name, name.into()).result(ty))
    }

    fn fresh_name(&mut self) -> String {
        loop {
            self.count += 1;
            let name = format!("vector_{}", self.count);
            if !self.taken.contains_key(name.as_str()) {
                return name;
            }
        }
    }
}
