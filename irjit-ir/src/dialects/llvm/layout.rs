//! Where LLVM puts values in memory, which is the same on x86-64 and aarch64.

use crate::ir::{FunctionType, LlvmType, Mixed, Operation, Type};

/// Stands for an operand among the indices of a `getelementptr`.
pub(super) const DYNAMIC_INDEX: i64 = i32::MIN as i64;

/// The memory that a value takes as an element of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// Its bytes, with padding.
    pub size: u64,
    /// Its alignment.
    pub alignment: u64,
}

impl Footprint {
    /// The footprint of a type, if LLVM has values of it.
    pub fn of(ty: &Type) -> Option<Self> {
        let aligned = |size| Some(Self { size, alignment: size });
        match ty {
            Type::Int(int) if int.width == 0 || !ty.is_signless_int() => None,
            Type::Int(_) | Type::Float(_) => {
                Some(Self { size: ty.byte_size()?, alignment: ty.byte_alignment()? })
            }
            Type::Vector(_) if ty.rank() == 1 && Self::of(ty.element()).is_some() => {
                let bits = ty.element_count()? as u64 * u64::from(ty.element().width()?);
                aligned(bits.div_ceil(8).next_power_of_two())
            }
            Type::Llvm(llvm) => match &**llvm {
                LlvmType::Pointer { .. } => aligned(8),
                LlvmType::Array { len, element } => {
                    let element = Self::of(element)?;
                    Some(Self { size: element.size.checked_mul(*len)?, ..element })
                }
                LlvmType::Struct { fields, packed } => Some(lay_out(fields, *packed)?.1),
                LlvmType::Void | LlvmType::Function { .. } => None,
            },
            _ => None,
        }
    }
}

/// The offset of each field of a struct, and the footprint of the whole.
fn lay_out(fields: &[Type], packed: bool) -> Option<(Vec<u64>, Footprint)> {
    let (mut offsets, mut end, mut widest) = (Vec::new(), 0u64, 1);
    for field in fields {
        let Footprint { size, alignment } = Footprint::of(field)?;
        let alignment = if packed { 1 } else { alignment };
        let offset = end.checked_next_multiple_of(alignment)?;
        offsets.push(offset);
        (end, widest) = (offset.checked_add(size)?, widest.max(alignment));
    }
    Some((offsets, Footprint { size: end.checked_next_multiple_of(widest)?, alignment: widest }))
}

/// The offset and the type of what lies at `position` in an array or a struct.
pub fn member(mut ty: &Type, position: impl IntoIterator<Item = i64>) -> Option<(u64, &Type)> {
    let mut offset = 0u64;
    for index in position {
        let (Type::Llvm(llvm), Ok(index)) = (ty, usize::try_from(index)) else { return None };
        let step;
        (step, ty) = match &**llvm {
            LlvmType::Array { len, element } if (index as u64) < *len => {
                (Footprint::of(element)?.size.checked_mul(index as u64)?, element)
            }
            LlvmType::Struct { fields, packed } => {
                (*lay_out(fields, *packed)?.0.get(index)?, &fields[index])
            }
            _ => return None,
        };
        offset = offset.checked_add(step)?;
    }
    Some((offset, ty))
}

/// The terms, each an index and its scale in bytes, that a valid `getelementptr` adds to its base.
pub fn element_offsets(op: &Operation) -> Option<Vec<(Mixed, u64)>> {
    let mut ty = op.attrs.get("elem_type")?.as_type()?;
    let (mut terms, mut values) = (Vec::new(), op.group(1).iter());
    for raw in op.attrs.ints("rawConstantIndices") {
        let index =
            if raw == DYNAMIC_INDEX { Mixed::Dynamic(*values.next()?) } else { Mixed::Static(raw) };
        ty = match ty {
            _ if terms.is_empty() => ty,
            Type::Vector(vector) => &vector.element,
            Type::Llvm(llvm) => match &**llvm {
                LlvmType::Array { element, .. } => element,
                _ => {
                    let (offset, field) = member(ty, [raw])?;
                    terms.push((Mixed::Static(1), offset));
                    ty = field;
                    continue;
                }
            },
            _ => return None,
        };
        terms.push((index, Footprint::of(ty)?.size));
    }
    values.next().is_none().then_some(terms)
}

/// The parts of an `!llvm.func` type, and whether it takes more arguments than those.
pub fn signature(ty: &Type) -> Option<(FunctionType, bool)> {
    let Type::Llvm(llvm) = ty else { return None };
    let LlvmType::Function { inputs, result, variadic } = &**llvm else { return None };
    let is_void = matches!(result, Type::Llvm(result) if **result == LlvmType::Void);
    let results = if is_void { vec![] } else { vec![result.clone()] };
    Some((FunctionType { inputs: inputs.clone(), results }, *variadic))
}
