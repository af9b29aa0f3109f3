//! The values of constants and globals.

use super::layout::{Footprint, member};
use super::{Llvm, is_pointer};
use crate::dialects::OpKind;
use crate::ir::{Attr, Dense, LlvmType, Module, Op, Type, Value};

/// The most bytes of a global that are not simply zero.
const MOST_BYTES: u64 = 1 << 28;

/// `value` as a constant of the number or vector type `ty`. Its own type may be another width.
pub fn scalar_constant(value: &Attr, ty: &Type) -> Option<Attr> {
    match (value, ty) {
        (Attr::Int(..) | Attr::WideInt(..), Type::Int(_)) => {
            Some(Attr::big_int(value.as_big_int()?, ty.clone()))
        }
        (Attr::Float(_, own), Type::Float(kind)) if own == kind => Some(value.clone()),
        (Attr::Dense(dense), Type::Vector(_)) if dense.ty.element_count() == ty.element_count() => {
            let stored = if dense.is_splat() { 1 } else { dense.len() };
            let lanes = (0..stored).map(|at| scalar_constant(&dense.get(at), ty.element()));
            Some(Dense::new(ty.clone(), lanes.collect::<Option<Vec<_>>>()?).into())
        }
        _ => None,
    }
}

/// The bytes of `value` as a constant of type `ty`.
pub fn constant_bytes(value: &Attr, ty: &Type) -> Option<Vec<u8>> {
    let mut bytes = zeros(ty)?;
    write_attr(value, ty, &mut bytes).map(|()| bytes)
}

/// What a global holds at first, if it is plain data. No bytes stand for zeros.
pub fn initial_bytes(module: &Module, global: Op) -> Option<Vec<u8>> {
    let ty = module[global].attrs.get("global_type")?.as_type()?;
    if let Some(value) = module[global].attrs.get("value") {
        let is_zero = |it: &Dense| it.is_splat() && it.bytes.iter().all(|&byte| byte == 0);
        return if value.as_dense().is_some_and(is_zero) {
            Some(vec![])
        } else {
            constant_bytes(value, ty)
        };
    }
    let Some(block) = module.blocks(global).next() else { return Some(vec![]) };
    let value = *module[module.terminator(block)].operands.first()?;
    if is_zero(module[module.defining_op(value)?].kind) {
        return Some(vec![]);
    }
    let mut bytes = zeros(ty)?;
    write_value(module, value, &mut bytes).map(|()| bytes)
}

fn is_zero(kind: OpKind) -> bool {
    matches!(kind, OpKind::Llvm(Llvm::Zero | Llvm::Undef | Llvm::Poison))
}

fn zeros(ty: &Type) -> Option<Vec<u8>> {
    Some(vec![0; Footprint::of(ty).filter(|it| it.size <= MOST_BYTES)?.size as usize])
}

/// The bytes of the member at `position` among those of an aggregate.
fn member_bytes<'a, 't>(
    ty: &'t Type,
    position: Vec<i64>,
    bytes: &'a mut [u8],
) -> Option<(&'t Type, &'a mut [u8])> {
    let (offset, ty) = member(ty, position)?;
    Some((ty, bytes.get_mut(offset as usize..)?.get_mut(..Footprint::of(ty)?.size as usize)?))
}

fn write_value(module: &Module, mut value: Value, bytes: &mut [u8]) -> Option<()> {
    let mut insertions = Vec::new();
    while let Some(insertion) = module.defined_by(value, Llvm::InsertValue) {
        insertions.push(insertion);
        value = insertion.operands[0];
    }
    let (first, ty) = (&module[module.defining_op(value)?], module.ty(value));
    bytes.fill(0);
    if !is_zero(first.kind) {
        write_attr(first.attrs.get("value").filter(|_| first.is(Llvm::Constant))?, ty, bytes)?;
    }
    insertions.iter().rev().try_for_each(|insertion| {
        let (_, bytes) = member_bytes(ty, insertion.attrs.ints("position"), bytes)?;
        write_value(module, insertion.operands[1], bytes)
    })
}

/// The type of the numbers in nested arrays and vectors, and how many there are.
fn innermost(ty: &Type) -> (&Type, u64) {
    if let Type::Llvm(llvm) = ty
        && let LlvmType::Array { len, element } = &**llvm
    {
        let (element, count) = innermost(element);
        return (element, count.saturating_mul(*len));
    }
    (ty.element(), ty.element_count().unwrap_or(0) as u64)
}

/// Whether `ty` is the struct that stands for a `complex` type.
fn holds(ty: &Type, complex: &Type) -> bool {
    let Type::Complex(part) = complex else { return false };
    *ty == Type::Llvm(LlvmType::Struct { fields: vec![Type::clone(part); 2], packed: false }.into())
}

fn write_attr(value: &Attr, ty: &Type, bytes: &mut [u8]) -> Option<()> {
    let (mut element, count) = innermost(ty);
    if let Some(complex) =
        value.as_dense().map(|it| it.ty.element()).filter(|it| holds(element, it))
    {
        element = complex;
    }
    let mut number = Vec::new();
    let pattern: &[u8] = match value {
        Attr::Array(members) => {
            member(ty, [members.len() as i64]).is_none().then_some(())?;
            return (0..).zip(&members[..]).try_for_each(|(at, value)| {
                let (ty, bytes) = member_bytes(ty, vec![at], bytes)?;
                write_attr(value, ty, bytes)
            });
        }
        Attr::Dense(dense) if dense.ty.element() == element && dense.len() as u64 == count => {
            &dense.bytes
        }
        // Upstream's lowering leaves elements of `index` in an array of integers.
        Attr::Dense(dense) if *dense.ty.element() == Type::Index && dense.len() as u64 == count => {
            for at in 0..if dense.is_splat() { 1 } else { dense.len() } {
                Dense::encode(&scalar_constant(&dense.get(at), element)?, &mut number);
            }
            &number
        }
        Attr::Str(_) | Attr::Bytes(_) if *element == Type::I8 => {
            value.as_bytes().filter(|text| text.len() as u64 == count)?
        }
        _ if is_pointer(ty) => return None,
        _ => {
            Dense::encode(&scalar_constant(value, ty)?, &mut number);
            &number
        }
    };
    // Where there is padding, or lanes share a byte, the elements do not lie as the pattern's do.
    let is_dense = element.byte_size()?.checked_mul(count)? == bytes.len() as u64;
    let is_whole = !ty.is_vector() || u64::from(element.width()?) == 8 * element.byte_size()?;
    (is_dense && is_whole).then(|| {
        bytes.chunks_exact_mut(pattern.len().max(1)).for_each(|it| it.copy_from_slice(pattern));
    })
}
