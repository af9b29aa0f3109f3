//! Types.

use super::Parser;
use crate::advice;
use crate::diagnostic::{Diagnostic, nearest};
use crate::ir::{Attr, Extent, FloatKind, FunctionType, IntType, Layout, Shaped, Signedness, Type};
use crate::limits::{MAX_INT_WIDTH, MAX_RANK, MAX_VECTOR_LANES};
use crate::source::Span;
use crate::syntax::Parsed;
use crate::upgrade;
use std::sync::Arc;

const KEYWORDS: &[&str] = &["index", "none", "complex", "tuple", "vector", "tensor", "memref"];

/// The floating-point types of MLIR that irjit does not compute with.
const OTHER_FLOATS: &[&str] = &[
    "tf32",
    "f80",
    "f128",
    "f4E2M1FN",
    "f6E2M3FN",
    "f6E3M2FN",
    "f8E3M4",
    "f8E4M3",
    "f8E4M3FN",
    "f8E4M3FNUZ",
    "f8E4M3B11FNUZ",
    "f8E5M2",
    "f8E5M2FNUZ",
    "f8E8M0FNU",
];

/// The widest integer type that MLIR has.
const WIDEST_INT: u32 = (1 << 24) - 1;

fn float_kind(word: &str) -> Option<FloatKind> {
    Some(match word {
        "f32" => FloatKind::F32,
        "f64" => FloatKind::F64,
        "f16" => FloatKind::F16,
        "bf16" => FloatKind::BF16,
        _ => return None,
    })
}

fn int_type(word: &str) -> Option<IntType> {
    let (signedness, digits) = match word.as_bytes() {
        [b'i', ..] => (Signedness::Signless, &word[1..]),
        [b's', b'i', ..] => (Signedness::Signed, &word[2..]),
        [b'u', b'i', ..] => (Signedness::Unsigned, &word[2..]),
        _ => return None,
    };
    Some(IntType { width: digits.parse().ok()?, signedness })
}

impl Parser<'_> {
    /// Whether a type comes next.
    pub fn at_type(&self) -> bool {
        let word = self.peek_word();
        matches!(self.peek(), b'(' | b'!')
            || float_kind(word).is_some()
            || int_type(word).is_some()
            || KEYWORDS.contains(&word)
            || OTHER_FLOATS.contains(&word)
    }

    /// A type.
    pub fn ty(&mut self) -> Parsed<Type> {
        let (mark, sign_mark) = (self.instance.mark(), self.instance.sign_mark());
        let ty = match self.peek_word() {
            "" if self.peek() == b'(' => Ok(Type::Function(self.nested(Self::arrow_type)?.into())),
            "" if self.peek() == b'!' => self.dialect_type_or_alias(),
            "memref" | "vector" | "tensor" => self.shaped_type(),
            "complex" => self.nested(Self::complex_type),
            "tuple" => self.nested(Self::tuple_type),
            word => self.scalar_type(word),
        }?;
        self.instance.note_sign(&ty, mark, sign_mark);
        Ok(ty)
    }

    /// `(types) -> types`
    pub fn function_type(&mut self) -> Parsed<FunctionType> {
        if self.at("(") {
            return self.arrow_type();
        }
        let error = self.expected("a function type");
        match self.ty() {
            Ok(Type::Function(function)) => Ok(Arc::unwrap_or_clone(function)),
            _ => Err(error),
        }
    }

    fn arrow_type(&mut self) -> Parsed<FunctionType> {
        let inputs = self.list("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok(FunctionType { inputs, results: self.result_types()? })
    }

    fn scalar_type(&mut self, word: &str) -> Parsed<Type> {
        let ty = match (word, float_kind(word), int_type(word)) {
            ("index", ..) => Type::Index,
            (_, Some(kind), _) => Type::Float(kind),
            (_, _, Some(int)) if int.width <= MAX_INT_WIDTH => Type::Int(int),
            ("none", ..) => Type::None,
            _ => match upgrade::scalar_type(self, word) {
                Some(ty) => ty,
                None => return Err(self.unknown_type(word)),
            },
        };
        self.advance(word.len());
        Ok(ty)
    }

    fn unknown_type(&self, word: &str) -> Diagnostic {
        if OTHER_FLOATS.contains(&word) {
            return Diagnostic::unsupported(self.here(), format!("the type `{word}`"))
                .with_help("the floating-point types are `f16`, `bf16`, `f32` and `f64`");
        }
        if int_type(word).is_some_and(|int| int.width <= WIDEST_INT) {
            let message = format!("`{word}`, which is beyond the limit of {MAX_INT_WIDTH} bits");
            return Diagnostic::unsupported(self.here(), message);
        }
        if let Some(help) = advice::for_type_name(word) {
            return self.expected("a type").with_help(help);
        }
        let known = KEYWORDS.iter().copied().chain(["f32", "f64", "i32", "i64"]);
        self.expected("a type").suggesting(nearest(word, known).filter(|_| !word.is_empty()))
    }

    fn complex_type(&mut self) -> Parsed<Type> {
        self.expect("complex")?;
        self.expect("<")?;
        let part = self.element("complex", |ty| matches!(ty, Type::Int(_) | Type::Float(_)))?;
        self.expect(">")?;
        Ok(Type::Complex(part.into()))
    }

    fn tuple_type(&mut self) -> Parsed<Type> {
        self.expect("tuple")?;
        Ok(Type::Tuple(self.list("<", ">", Self::ty)?.into()))
    }

    fn element(&mut self, container: &str, allowed: fn(&Type) -> bool) -> Parsed<Type> {
        let mark = self.mark();
        let ty = self.ty()?;
        if allowed(&ty) {
            return Ok(ty);
        }
        let message = format!("`{ty}` cannot be the element type of a `{container}`");
        Err(Diagnostic::invalid(self.since(mark), message))
    }

    fn shaped_type(&mut self) -> Parsed<Type> {
        const LONGEST_KEY: usize = 96;
        let mark = self.mark();
        let len = self.rest().bytes().take(LONGEST_KEY).position(|byte| byte == b'>');
        let key = len.map_or("", |len| &self.rest()[..=len]);
        if let Some(ty) = self.known_types.get(key).cloned() {
            self.advance(key.len());
            return Ok(ty);
        }
        let ty = self.nested(Self::new_shaped_type)?;
        // An alias counts towards the limits at each use.
        if self.last_end == mark + key.len() && !key.contains(['!', '#']) {
            self.known_types.insert(key, ty.clone());
        }
        Ok(ty)
    }

    fn new_shaped_type(&mut self) -> Parsed<Type> {
        let mark = self.mark();
        let keyword = self.word()?;
        self.expect("<")?;
        let shape = self.shape(keyword)?;
        let allowed = match keyword {
            "vector" => is_vector_element,
            "tensor" => |ty: &Type| is_stored(ty) || matches!(ty, Type::Llvm(_)),
            _ => |ty: &Type| is_stored(ty) || ty.is_memref(),
        };
        let mut shaped = Shaped::new(shape, self.element(keyword, allowed)?);
        if keyword == "memref" {
            self.layout_and_space(&mut shaped)?;
        } else if keyword == "tensor" && shaped.shape.is_some() && self.eat(",") {
            shaped.space = Some(self.attribute()?);
        }
        self.expect(">")?;
        match keyword {
            "vector" => checked_vector(Type::Vector(shaped.into()), self.since(mark)),
            "tensor" => Ok(Type::Tensor(shaped.into())),
            _ => Ok(Type::MemRef(shaped.into())),
        }
    }

    /// `4x?x`, or `*x` for no shape.
    fn shape(&mut self, keyword: &str) -> Parsed<Option<Vec<Extent>>> {
        if keyword != "vector" && self.eat("*") {
            return self.times().map(|()| None);
        }
        let mut shape = Vec::new();
        loop {
            let span = self.here();
            shape.push(match self.peek() {
                b'?' if self.eat("?") => Extent::Dynamic,
                b'0'..=b'9' => Extent::Static(self.size()?),
                b'[' if keyword == "vector" => {
                    return Err(Diagnostic::unsupported(span, "scalable vectors"));
                }
                _ => return Ok(Some(shape)),
            });
            if shape.len() > MAX_RANK {
                let message = format!("a rank beyond the limit of {MAX_RANK}");
                return Err(Diagnostic::unsupported(span, message));
            }
            self.times()?;
        }
    }

    /// A size in decimal, so that `0xf32` is not read as one number.
    pub(super) fn size(&mut self) -> Parsed<i64> {
        let len = self.run(self.next, |byte| byte.is_ascii_digit());
        let size = self.rest()[..len].parse();
        let size = size.map_err(|_| self.expected("a size that fits in 63 bits"))?;
        self.advance(len);
        Ok(size)
    }

    /// The `x` after a size.
    pub(super) fn times(&mut self) -> Parsed {
        if self.peek() != b'x' {
            return Err(self.expected("`x` after a size"));
        }
        self.advance(1);
        Ok(())
    }

    fn layout_and_space(&mut self, shaped: &mut Shaped) -> Parsed {
        let mut has_space = false;
        while self.eat(",") {
            let mark = self.mark();
            let attr = self.attribute()?;
            let error = |message: &str| Err(Diagnostic::invalid(self.since(mark), message));
            let (layout, rank) = match attr {
                _ if has_space => return error("the memory space comes last in a memref type"),
                Attr::Strided(it) => (Layout::Strided((*it).clone()), it.strides.len()),
                Attr::Map(it) if it.is_identity() => (Layout::Identity, it.dims as usize),
                Attr::Map(it) => (Layout::Map(it.clone()), it.dims as usize),
                Attr::Int(..) | Attr::Str(_) | Attr::Dict(_) | Attr::Enum(..) | Attr::Opaque(_) => {
                    has_space = true;
                    shaped.space = Some(attr).filter(|space| space.as_int() != Some(0));
                    continue;
                }
                _ => return error("expected a layout or a memory space"),
            };
            match shaped.shape.as_ref().map(Vec::len) {
                None => return error("an unranked memref has no layout"),
                Some(own) if own != rank => {
                    return error(&format!(
                        "this layout has rank {rank}, but the memref has {own}"
                    ));
                }
                Some(_) => shaped.layout = layout,
            }
        }
        Ok(())
    }
}

fn is_vector_element(ty: &Type) -> bool {
    ty.width().is_some() || matches!(ty, Type::Llvm(_) | Type::Opaque(_))
}

/// Whether both tensors and memrefs may hold `ty`.
fn is_stored(ty: &Type) -> bool {
    ty.width().is_some() || matches!(ty, Type::Complex(_) | Type::Vector(_) | Type::Opaque(_))
}

fn checked_vector(ty: Type, span: Span) -> Parsed<Type> {
    if ty.shape().iter().any(|size| size.known().is_none_or(|size| size == 0)) {
        return Err(Diagnostic::invalid(span, "the sizes of a vector must be positive constants"));
    }
    if ty.element_count().is_none_or(|lanes| lanes > MAX_VECTOR_LANES) {
        let message = format!("a vector beyond the limit of {MAX_VECTOR_LANES} elements");
        return Err(Diagnostic::unsupported(span, message));
    }
    Ok(ty)
}
