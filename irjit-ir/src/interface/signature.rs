//! The Rust signature of a function.

use super::access::{AccessAnalysis, declared_access};
use super::attributes::{UNSIGNED, unsigned_parts};
use super::{Access, Boundary, Element, Signature};
use crate::diagnostic::Diagnostic;
use crate::ir::{Attrs, FunctionType, Module, Op, Type};

/// The signature of `function`, whose type is `ty`, or the error for a type that Rust lacks.
pub(super) fn of(
    module: &Module,
    function: Op,
    ty: &FunctionType,
    access: &AccessAnalysis,
) -> Result<Signature, Diagnostic> {
    let op = &module[function];
    let is_declaration = module.is_declaration(function);
    let mapper = |attrs: Option<&Attrs>, ty: &Type| {
        let unsigned = unsigned_parts(attrs.and_then(|it| it.get(UNSIGNED)), ty);
        Mapper { access, unsigned: unsigned.unwrap_or_default().into_iter() }
    };
    let refuse = |ty: &Type| {
        let message =
            format!("`{ty}`, in the signature of `@{}`, has no Rust form", op.symbol_name());
        Diagnostic::unsupported(op.span, message).with_help(match is_declaration {
            true => "declare the function with types that Rust has, or mark it `irjit.extern_c`",
            false => "make the function `private`, and call it from one that converts the value",
        })
    };

    let param = |(position, ty): (usize, &Type)| {
        let mut mapper = mapper(op.arg_attrs(position), ty);
        match ty.as_function() {
            // Rust supplies this function, so its access is what the attribute declares.
            Some(closure) if !is_declaration => {
                let declared = declared_access(op, position);
                mapper.function(closure, |at| declared.get(at).copied().unwrap_or(Access::Read))
            }
            _ => mapper.boundary(ty, access.of_argument(function, position)),
        }
        .ok_or_else(|| refuse(ty))
    };
    let result = |(position, ty): (usize, &Type)| {
        mapper(op.result_attrs(position), ty).boundary(ty, Access::Read).ok_or_else(|| refuse(ty))
    };
    Ok(Signature {
        params: ty.inputs.iter().enumerate().map(param).collect::<Result<_, _>>()?,
        results: ty.results.iter().enumerate().map(result).collect::<Result<_, _>>()?,
    })
}

struct Mapper<'a> {
    access: &'a AccessAnalysis<'a>,
    /// Whether each part of the type that is still to come is unsigned.
    unsigned: std::vec::IntoIter<bool>,
}

impl Mapper<'_> {
    fn element(&mut self, ty: &Type) -> Option<Element> {
        Element::of(ty, self.unsigned.next().unwrap_or(false))
    }

    fn boundary(&mut self, ty: &Type, access: Access) -> Option<Boundary> {
        match ty {
            Type::MemRef(array) | Type::Tensor(array) => {
                let element = self.element(&array.element)?;
                Some(Boundary::Array { element, shape: array.shape.clone(), access })
            }
            Type::Function(function) => {
                let analysis = self.access;
                self.function(function, |at| analysis.of_parameter(function, at))
            }
            _ => self.element(ty).map(Boundary::Value),
        }
    }

    fn function(
        &mut self,
        ty: &FunctionType,
        access: impl Fn(usize) -> Access,
    ) -> Option<Boundary> {
        let params =
            ty.inputs.iter().enumerate().map(|(at, input)| self.boundary(input, access(at)));
        let params = params.collect::<Option<_>>()?;
        let results = ty.results.iter().map(|result| self.boundary(result, Access::Read));
        Some(Boundary::Function(Signature { params, results: results.collect::<Option<_>>()? }))
    }
}
