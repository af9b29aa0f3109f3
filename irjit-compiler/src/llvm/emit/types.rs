//! The LLVM form of types and signatures, in every convention.
//!
//! | MLIR | Parts | In memory | Towards C |
//! |---|---|---|---|
//! | integer | `iN` | zero-extended to whole bytes | `iN` |
//! | `f16`, `bf16` | `i16`, so that only irjit rounds them | same | `half`, `bfloat` |
//! | vector | one flat vector | lane by lane, unpadded | arrays of 1-D vectors |
//! | complex | its two parts | same | a struct |
//! | memref | storage, first element, and what the type leaves dynamic | same | by the convention |
//! | function | its record | same | a function pointer |

use super::prelude::*;
use inkwell::AddressSpace;
use inkwell::types::FunctionType as Signature;
use irjit_abi::MAX_RANK;
use irjit_ir::interface::Convention;

/// Whether numbers of this type are held as their bits, and computed with as `f32`.
pub(super) fn is_half(ty: &Type) -> bool {
    matches!(ty.element(), Type::Float(FloatKind::F16 | FloatKind::BF16))
}

/// What a ranked memref's type says of its offset and strides.
pub(super) fn layout(ty: &Type) -> Strided {
    ty.strided().unwrap_or_else(|| Strided::dynamic(ty.rank()))
}

/// How many parts a value of this type has.
pub(super) fn part_count(ty: &Type) -> usize {
    let dynamic = |extents: &[Extent]| extents.iter().filter(|it| it.is_dynamic()).count();
    match ty {
        Type::MemRef(_) if ty.is_unranked() => 4 + 2 * MAX_RANK,
        Type::MemRef(_) if ty.has_identity_layout() => 2 + dynamic(ty.shape()),
        Type::MemRef(_) => {
            let Strided { offset, strides } = layout(ty);
            2 + dynamic(&[offset]) + dynamic(ty.shape()) + dynamic(&strides)
        }
        Type::Complex(_) => 2,
        _ => 1,
    }
}

/// The bytes that a value of this type takes in a memref.
pub(super) fn stored_size(ty: &Type) -> u64 {
    ty.byte_size().unwrap_or_else(|| 8 * part_count(ty) as u64)
}

/// The alignment that accesses to a value of this type may assume.
pub(super) fn stored_alignment(ty: &Type) -> u64 {
    ty.byte_alignment().unwrap_or(8).min(8)
}

/// A vector in `ty` that LLVM would take minutes over, or end the process on.
fn huge_vector(ty: &Type) -> Option<&Type> {
    match ty {
        Type::Function(ty) => ty.inputs.iter().chain(&ty.results).find_map(huge_vector),
        _ if irjit_ir::limits::is_too_long_to_pass(ty) => Some(ty),
        _ => None,
    }
}

/// Why the bare-ptr convention cannot pass a type, or one in its signature, if it cannot.
pub(super) fn bare_pointer_obstacle(ty: &Type) -> Option<String> {
    if let Some(function) = ty.as_function() {
        return function.inputs.iter().chain(&function.results).find_map(bare_pointer_obstacle);
    }
    let reason = match ty {
        Type::MemRef(_) if ty.is_unranked() => "it is unranked",
        Type::MemRef(_) if ty.static_shape().is_none() => "it has a dynamic size",
        Type::MemRef(_) if layout(ty).strides.contains(&Extent::Dynamic) => {
            "it has a dynamic stride"
        }
        Type::MemRef(_) if layout(ty).offset.is_dynamic() => "it has a dynamic offset",
        _ => return None,
    };
    Some(format!("`{ty}` in the bare-ptr convention: {reason}, which one pointer cannot carry"))
}

impl<'c> Emitter<'c> {
    /// The type of a value that has one part, or of each part of a complex number.
    pub(super) fn llvm_type(&self, ty: &Type) -> Ty<'c> {
        match ty {
            Type::Float(FloatKind::F32) => self.f32(),
            Type::Float(FloatKind::F64) => self.f64(),
            Type::Float(_) | Type::Int(_) | Type::Index => self.int_type(ty.width().unwrap_or(64)),
            Type::Complex(part) => self.llvm_type(part),
            Type::Vector(vector) => {
                vector_of(self.llvm_type(&vector.element), ty.element_count().unwrap_or(1) as u32)
            }
            Type::Llvm(llvm) => match &**llvm {
                LlvmType::Array { len, element } => self.array_of(self.llvm_type(element), *len),
                LlvmType::Struct { fields, packed } => {
                    let fields: Vec<_> = fields.iter().map(|it| self.llvm_type(it)).collect();
                    self.context.struct_type(&fields, *packed).into()
                }
                _ => self.context.ptr_type(AddressSpace::default()).into(),
            },
            _ => self.ptr(),
        }
    }

    /// The types of the parts of some values.
    pub(super) fn part_types(&self, types: &[Type]) -> Vec<Ty<'c>> {
        let part = |ty: &Type, at| match ty {
            Type::MemRef(_) if at >= 2 => self.i64(),
            _ => self.llvm_type(ty),
        };
        types.iter().flat_map(|ty| (0..part_count(ty)).map(move |at| part(ty, at))).collect()
    }

    /// Divides the parts of some values among them.
    pub(super) fn split(&self, types: &[Type], parts: &[Val<'c>]) -> Vec<Parts<'c>> {
        let mut rest = parts.iter().copied();
        types.iter().map(|ty| rest.by_ref().take(part_count(ty)).collect()).collect()
    }

    pub(super) fn zero(&self, ty: &Type) -> Parts<'c> {
        self.part_types(std::slice::from_ref(ty)).into_iter().map(Ty::const_zero).collect()
    }

    /// The type in memory of a part of type `part` of a value of type `ty`.
    pub(super) fn stored_type(&self, ty: &Type, part: Ty<'c>) -> Ty<'c> {
        let number = if let Type::Complex(number) = ty { number } else { ty.element() };
        match number.byte_size() {
            Some(bytes) if number.is_int_or_index() && !ty.is_memref() => {
                shaped_like(part, self.int_type(8 * bytes as u32))
            }
            _ => part,
        }
    }

    /// Passes move big vectors to memory, but cannot where a signature must stay.
    pub(super) fn refuse_huge_signatures(&mut self) -> Result<(), Error> {
        for function in self.ir.functions() {
            let ty = self.type_of(function);
            if let Some(vector) = ty.inputs.iter().chain(&ty.results).find_map(huge_vector) {
                self.span = self.ir[function].span;
                return Err(
                    self.refuse(format!("passing `{vector}` by value; pass a memref instead"))
                );
            }
        }
        Ok(())
    }

    /// The private convention: the context and the arguments' parts, to a status and the results'.
    pub(super) fn private_signature(&self, ty: &FunctionType) -> Signature<'c> {
        let passed = |first: Ty<'c>, types: &[Type]| {
            let parts = self.part_types(types).into_iter().map(|it| self.passed_type(it));
            Vec::from_iter([first].into_iter().chain(parts))
        };
        let results = self.struct_of(&passed(self.i32(), &ty.results));
        self.function_type(&passed(self.ptr(), &ty.inputs), Some(results), false)
    }

    /// A mask of one lane crosses a call as an `i1`: with AVX-512, LLVM would end the process.
    fn without_lone_mask(&self, part: Ty<'c>) -> Ty<'c> {
        let bit = self.context.bool_type().into();
        if part == vector_of(bit, 1) { bit } else { part }
    }

    /// The type in which a part goes from one function to another. LLVM garbles some vectors whose
    /// lanes are not whole bytes, if it moves them through memory.
    fn passed_type(&self, part: Ty<'c>) -> Ty<'c> {
        match part {
            Ty::VectorType(_) if lane_type(part).is_int_type() && width(part) > 1 => {
                shaped_like(part, self.int_type(width(part).next_multiple_of(8)))
            }
            Ty::ArrayType(array) => {
                self.array_of(self.passed_type(array.get_element_type()), array.len().into())
            }
            Ty::StructType(fields) => {
                let types = fields.get_field_types_iter().map(|field| self.passed_type(field));
                self.context.struct_type(&types.collect::<Vec<_>>(), fields.is_packed()).into()
            }
            _ => self.without_lone_mask(part),
        }
    }

    /// Converts between a part and its [passed type](Self::passed_type), either way.
    fn repassed(&self, value: Val<'c>, ty: Ty<'c>) -> Val<'c> {
        if value.get_type() == ty {
            value
        } else if ty.is_struct_type() || ty.is_array_type() {
            let pairs = self.leaves(value).into_iter().zip(self.leaves(ty.const_zero()));
            self.assemble(ty, &mut pairs.map(|(leaf, like)| self.repassed(leaf, like.get_type())))
        } else if lane_type(value.get_type()) == lane_type(ty) {
            self.bitcast(value, ty)
        } else {
            self.resize(value, width(ty), false)
        }
    }

    /// `parts` as a call passes them.
    pub(super) fn to_passed(&self, parts: &[Val<'c>]) -> Parts<'c> {
        parts.iter().map(|&it| self.repassed(it, self.passed_type(it.get_type()))).collect()
    }

    /// The parts of values of `types`, from what a call passed.
    pub(super) fn received(&self, types: &[Type], passed: &[Val<'c>]) -> Parts<'c> {
        passed.iter().zip(self.part_types(types)).map(|(&it, ty)| self.repassed(it, ty)).collect()
    }

    /// [`irjit_abi::call::PackedFn`]
    pub(super) fn packed_signature(&self) -> Signature<'c> {
        self.function_type(&[self.ptr(); 3], Some(self.i32()), false)
    }

    pub(super) fn is_bare(&self) -> bool {
        self.job.convention() == Convention::BarePointer
    }

    /// The one LLVM type that MLIR's own lowering gives a type.
    pub(super) fn c_type(&self, ty: &Type) -> Ty<'c> {
        match ty {
            Type::Float(FloatKind::F16) => self.context.f16_type().into(),
            Type::Float(FloatKind::BF16) => self.context.bf16_type().into(),
            Type::Complex(part) => self.struct_of(&[self.c_type(part); 2]),
            Type::Vector(vector) => {
                let shape = ty.static_shape().unwrap_or_default();
                let (&lanes, outer) = shape.split_last().unwrap_or((&1, &[]));
                let row = vector_of(self.c_type(&vector.element), lanes as u32);
                let row = if outer.is_empty() { self.without_lone_mask(row) } else { row };
                outer.iter().rev().fold(row, |inner, &len| self.array_of(inner, len as u64))
            }
            Type::MemRef(_) if self.is_bare() => self.ptr(),
            Type::MemRef(_) if ty.is_unranked() => self.struct_of(&[self.i64(), self.ptr()]),
            Type::MemRef(_) => {
                let list = self.array_of(self.i64(), ty.rank() as u64);
                let fields = [self.ptr(), self.ptr(), self.i64(), list, list];
                self.struct_of(&fields[..if ty.rank() == 0 { 3 } else { 5 }])
            }
            _ => self.llvm_type(ty),
        }
    }

    /// The parameters by which C passes an argument: a descriptor's fields go one by one.
    pub(super) fn c_params(&self, ty: &Type) -> Vec<Ty<'c>> {
        match ty {
            Type::MemRef(_) if self.is_bare() => vec![self.ptr()],
            Type::MemRef(_) if ty.is_unranked() => vec![self.i64(), self.ptr()],
            Type::MemRef(_) => [vec![self.ptr(); 2], vec![self.i64(); 1 + 2 * ty.rank()]].concat(),
            _ => vec![self.c_type(ty)],
        }
    }

    /// Nothing, the one result, or a struct of them all.
    fn c_result(&self, ty: &FunctionType) -> Option<Ty<'c>> {
        match &ty.results.iter().map(|result| self.c_type(result)).collect::<Vec<_>>()[..] {
            [] => None,
            [result] => Some(*result),
            results => Some(self.struct_of(results)),
        }
    }

    pub(super) fn c_signature(&self, ty: &FunctionType) -> Result<Signature<'c>, Error> {
        let mut types = ty.inputs.iter().chain(&ty.results).filter(|_| self.is_bare());
        if let Some(obstacle) = types.find_map(bare_pointer_obstacle) {
            return Err(self.refuse(obstacle));
        }
        let params: Vec<_> = ty.inputs.iter().flat_map(|input| self.c_params(input)).collect();
        Ok(self.function_type(&params, self.c_result(ty), false))
    }

    /// The struct that a `_mlir_ciface_` function writes through its first parameter, if any.
    pub(super) fn c_interface_output(&self, ty: &FunctionType) -> Option<Ty<'c>> {
        self.c_result(ty).filter(|result| result.is_struct_type())
    }

    /// The signature of a `_mlir_ciface_` function, which takes descriptors by pointer.
    pub(super) fn c_interface_signature(&self, ty: &FunctionType) -> Signature<'c> {
        let output = self.c_interface_output(ty).map(|_| self.ptr());
        let param = |ty: &Type| if ty.is_memref() { self.ptr() } else { self.c_type(ty) };
        let params: Vec<_> = output.into_iter().chain(ty.inputs.iter().map(param)).collect();
        self.function_type(&params, self.c_result(ty).filter(|_| output.is_none()), false)
    }
}
