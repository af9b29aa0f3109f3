//! How types display.

use crate::ir::{Extent, FunctionType, Layout, LlvmType, Shaped, Signedness, Strided, Type};
use std::fmt::{Display, Formatter, Result};

/// Items with commas between them.
pub(super) struct Commas<I>(pub(super) I);

impl<I: IntoIterator<Item: Display> + Clone> Display for Commas<I> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for (at, item) in self.0.clone().into_iter().enumerate() {
            f.write_str(if at > 0 { ", " } else { "" })?;
            write!(f, "{item}")?;
        }
        Ok(())
    }
}

/// The types after an arrow.
pub(super) struct Results<'a>(pub(super) &'a [Type]);

impl Display for Results<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.0 {
            [only] if only.as_function().is_none() => only.fmt(f),
            types => write!(f, "({})", Commas(types)),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Index => f.write_str("index"),
            Self::Int(int) => match int.signedness {
                Signedness::Signless => write!(f, "i{}", int.width),
                Signedness::Signed => write!(f, "si{}", int.width),
                Signedness::Unsigned => write!(f, "ui{}", int.width),
            },
            Self::Float(kind) => f.write_str(kind.name()),
            Self::Complex(part) => write!(f, "complex<{part}>"),
            Self::Vector(shaped) => write!(f, "vector<{shaped}>"),
            Self::Tensor(shaped) => write!(f, "tensor<{shaped}>"),
            Self::MemRef(shaped) => write!(f, "memref<{shaped}>"),
            Self::Function(function) => function.fmt(f),
            Self::Tuple(types) => write!(f, "tuple<{}>", Commas(&types[..])),
            Self::Llvm(ty) => write!(f, "!llvm.{ty}"),
            Self::Opaque(text) => f.write_str(text),
        }
    }
}

impl Display for FunctionType {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "({}) -> {}", Commas(&self.inputs), Results(&self.results))
    }
}

impl Display for Extent {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Static(value) => write!(f, "{value}"),
            Self::Dynamic => f.write_str("?"),
        }
    }
}

impl Display for Strided {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "strided<[{}]", Commas(&self.strides))?;
        if self.offset != Extent::Static(0) {
            write!(f, ", offset: {}", self.offset)?;
        }
        f.write_str(">")
    }
}

/// What stands between the angle brackets.
impl Display for Shaped {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match &self.shape {
            Some(shape) => shape.iter().try_for_each(|size| write!(f, "{size}x"))?,
            None => f.write_str("*x")?,
        }
        self.element.fmt(f)?;
        match &self.layout {
            Layout::Identity => {}
            Layout::Strided(strided) => write!(f, ", {strided}")?,
            Layout::Map(map) => write!(f, ", affine_map<{map}>")?,
        }
        self.space.iter().try_for_each(|space| write!(f, ", {}", super::attribute::Brief(space)))
    }
}

/// Without the `!llvm.`.
impl Display for LlvmType {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Pointer { address_space: 0 } => f.write_str("ptr"),
            Self::Pointer { address_space } => write!(f, "ptr<{address_space}>"),
            Self::Array { len, element } => write!(f, "array<{len} x {}>", Member(element)),
            Self::Struct { fields, packed } => {
                let packed = if *packed { "packed " } else { "" };
                write!(f, "struct<{packed}({})>", Commas(fields.iter().map(Member)))
            }
            Self::Function { inputs, result, variadic } => {
                let rest = match variadic {
                    false => "",
                    true if inputs.is_empty() => "...",
                    true => ", ...",
                };
                write!(f, "func<{} ({}{rest})>", Member(result), Commas(inputs.iter().map(Member)))
            }
        }
    }
}

/// A type inside an `llvm` type.
struct Member<'a>(&'a Type);

impl Display for Member<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if let Type::Llvm(ty) = self.0 { ty.fmt(f) } else { self.0.fmt(f) }
    }
}
