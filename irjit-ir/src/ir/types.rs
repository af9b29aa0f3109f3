//! The types of values.

use super::{Extent, FloatKind, Layout, Shaped, Strided};
use std::sync::Arc;

/// Whether an integer type says how to read its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `iN`
    Signless,
    /// `siN`
    Signed,
    /// `uiN`
    Unsigned,
}

/// An integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntType {
    /// The width in bits.
    pub width: u32,
    /// How its bits are read.
    pub signedness: Signedness,
}

/// The type of a function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionType {
    /// The types of the arguments.
    pub inputs: Vec<Type>,
    /// The types of the results.
    pub results: Vec<Type>,
}

/// A type of the `llvm` dialect.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum LlvmType {
    Void,
    Pointer { address_space: u32 },
    Array { len: u64, element: Type },
    Struct { fields: Vec<Type>, packed: bool },
    Function { inputs: Vec<Type>, result: Type, variadic: bool },
}

/// An MLIR type. It displays as MLIR spells it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `none`
    None,
    /// `index`, which is 64 bits wide.
    Index,
    /// `iN`, `siN` or `uiN`
    Int(IntType),
    /// `f32` and its kin.
    Float(FloatKind),
    /// `complex<…>`
    Complex(Arc<Type>),
    /// `vector<…>`
    Vector(Arc<Shaped>),
    /// `tensor<…>`
    Tensor(Arc<Shaped>),
    /// `memref<…>`
    MemRef(Arc<Shaped>),
    /// `(…) -> …`
    Function(Arc<FunctionType>),
    /// `tuple<…>`
    Tuple(Arc<[Type]>),
    /// `!llvm.…`
    Llvm(Arc<LlvmType>),
    /// Any other type, as it was written. It may stand in attributes, but no value has it.
    Opaque(Arc<str>),
}

#[allow(missing_docs)]
impl Type {
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const I128: Self = Self::int(128);
    pub const F32: Self = Self::Float(FloatKind::F32);
    pub const F64: Self = Self::Float(FloatKind::F64);
}

impl Type {
    /// `iN`
    pub const fn int(width: u32) -> Self {
        Self::Int(IntType { width, signedness: Signedness::Signless })
    }

    /// `vector<shape x element>`
    pub fn vector(shape: &[i64], element: Type) -> Self {
        let shape = shape.iter().copied().map(Extent::Static).collect();
        Self::Vector(Arc::new(Shaped::new(Some(shape), element)))
    }

    /// `tensor<shape x element>`
    pub fn tensor(shape: &[Extent], element: Type) -> Self {
        Self::Tensor(Arc::new(Shaped::new(Some(shape.to_vec()), element)))
    }

    /// `memref<shape x element>`
    pub fn memref(shape: &[Extent], element: Type) -> Self {
        Self::MemRef(Arc::new(Shaped::new(Some(shape.to_vec()), element)))
    }

    /// `(inputs) -> results`
    pub fn function(inputs: Vec<Type>, results: Vec<Type>) -> Self {
        Self::Function(Arc::new(FunctionType { inputs, results }))
    }

    /// Whether this is `iN`.
    pub fn is_signless_int(&self) -> bool {
        matches!(self, Self::Int(int) if int.signedness == Signedness::Signless)
    }

    /// Whether this is `uiN`.
    pub fn is_unsigned(&self) -> bool {
        matches!(self, Self::Int(int) if int.signedness == Signedness::Unsigned)
    }

    /// Whether this is `index` or any integer type.
    pub fn is_int_or_index(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Index)
    }

    /// Whether this is a floating-point type.
    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// Whether this is a vector type.
    pub fn is_vector(&self) -> bool {
        matches!(self, Self::Vector(_))
    }

    /// Whether this is a tensor type, ranked or not.
    pub fn is_tensor(&self) -> bool {
        matches!(self, Self::Tensor(_))
    }

    /// Whether this is a memref type, ranked or not.
    pub fn is_memref(&self) -> bool {
        matches!(self, Self::MemRef(_))
    }

    /// Whether this is `memref<*x…>` or `tensor<*x…>`.
    pub fn is_unranked(&self) -> bool {
        self.shaped().is_some_and(|shaped| shaped.shape.is_none())
    }

    /// The parts of a function type.
    pub fn as_function(&self) -> Option<&Arc<FunctionType>> {
        match self {
            Self::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The parts of a vector, tensor or memref type.
    pub fn shaped(&self) -> Option<&Shaped> {
        match self {
            Self::Vector(shaped) | Self::Tensor(shaped) | Self::MemRef(shaped) => Some(shaped),
            _ => None,
        }
    }

    /// The sizes. Empty for a scalar and for an unranked type.
    pub fn shape(&self) -> &[Extent] {
        self.shaped().and_then(|shaped| shaped.shape.as_deref()).unwrap_or_default()
    }

    /// How many sizes [`Self::shape`] has.
    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    /// The sizes, if the type is ranked and they are all static.
    pub fn static_shape(&self) -> Option<Vec<i64>> {
        (!self.is_unranked()).then(|| self.shape().iter().map(|size| size.known()).collect())?
    }

    /// How many elements there are, if that is static and fits. A scalar has one.
    pub fn element_count(&self) -> Option<i64> {
        let count = self.shape().iter().fold(Extent::Static(1), |count, &size| count * size);
        count.known().filter(|_| !self.is_unranked())
    }

    /// The element type of a shaped type, or else the type itself.
    pub fn element(&self) -> &Type {
        self.shaped().map_or(self, |shaped| &shaped.element)
    }

    /// The offset and strides of a ranked memref, if its layout has them.
    pub fn strided(&self) -> Option<Strided> {
        self.shaped()?.strided()
    }

    /// Whether this is a ranked, shaped type with no layout.
    pub fn has_identity_layout(&self) -> bool {
        self.shaped().is_some_and(|it| it.shape.is_some() && it.layout == Layout::Identity)
    }

    /// A shaped type of the same kind, changed by `edit`. Other types stay as they are.
    pub fn edited(&self, edit: impl FnOnce(&mut Shaped)) -> Self {
        let mut ty = self.clone();
        if let Self::Vector(shaped) | Self::Tensor(shaped) | Self::MemRef(shaped) = &mut ty {
            edit(Arc::make_mut(shaped));
        }
        ty
    }

    /// The same shape with another element type. For a scalar, that is `element` itself.
    pub fn with_element(&self, element: Type) -> Self {
        if self.shaped().is_some() { self.edited(|it| it.element = element) } else { element }
    }

    /// The same kind, element and memory space with other sizes and no layout.
    pub fn with_shape(&self, shape: &[Extent]) -> Self {
        self.edited(|it| (it.shape, it.layout) = (Some(shape.to_vec()), Layout::Identity))
    }

    /// The same memref type with a `strided<…>` layout.
    pub fn with_strided(&self, strided: Strided) -> Self {
        self.edited(|it| it.layout = Layout::Strided(strided))
    }

    /// The width of an integer, index or floating-point type.
    pub fn width(&self) -> Option<u32> {
        match self {
            Self::Index => Some(64),
            Self::Int(int) => Some(int.width),
            Self::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }

    /// The bytes that a number or a vector takes in memory, as Rust lays it out. An integer is
    /// zero-extended to a power of two, or beyond 128 bits to a multiple of 16 bytes.
    pub fn byte_size(&self) -> Option<u64> {
        match self {
            Self::Complex(part) => Some(2 * part.byte_size()?),
            Self::Vector(vector) => {
                vector.element.byte_size()?.checked_mul(self.element_count()?.try_into().ok()?)
            }
            _ => Some(match u64::from(self.width()?.div_ceil(8)) {
                bytes @ ..=16 => bytes.next_power_of_two(),
                bytes => bytes.next_multiple_of(16),
            }),
        }
    }

    /// The alignment that goes with [`Self::byte_size`].
    pub fn byte_alignment(&self) -> Option<u64> {
        match self {
            Self::Complex(part) => part.byte_alignment(),
            Self::Vector(vector) => vector.element.byte_alignment(),
            _ => Some(self.byte_size()?.min(16)),
        }
    }
}
