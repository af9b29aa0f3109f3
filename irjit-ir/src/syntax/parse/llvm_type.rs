//! The types of the `llvm` dialect.

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::ir::{LlvmType, Type};
use crate::syntax::Parsed;

/// The names that follow `!llvm.`.
pub(super) const NAMES: &[&str] = &["void", "ptr", "array", "struct", "func"];

impl Parser<'_> {
    /// A type, of which an `!llvm.` may be left out.
    pub fn llvm_type(&mut self) -> Parsed<Type> {
        match self.eat_one_of(NAMES) {
            Some(name) => self.llvm_type_called(name),
            None => self.ty(),
        }
    }

    /// What follows one of [`NAMES`].
    pub(super) fn llvm_type_called(&mut self, name: &str) -> Parsed<Type> {
        let ty = match name {
            "void" => LlvmType::Void,
            _ if name == "ptr" && !self.at("<") => LlvmType::Pointer { address_space: 0 },
            _ => {
                self.expect("<")?;
                let ty = self.nested(match name {
                    "ptr" => Self::llvm_pointer,
                    "array" => Self::llvm_array,
                    "struct" => Self::llvm_struct,
                    _ => Self::llvm_function,
                })?;
                self.expect(">")?;
                ty
            }
        };
        Ok(Type::Llvm(ty.into()))
    }

    fn llvm_pointer(&mut self) -> Parsed<LlvmType> {
        if !self.at_number() {
            return Err(Diagnostic::unsupported(self.here(), "a pointer with an element type")
                .with_help("MLIR has only `!llvm.ptr` now, and each access names its type"));
        }
        let error = self.expected("an address space");
        Ok(LlvmType::Pointer { address_space: self.size()?.try_into().map_err(|_| error)? })
    }

    fn llvm_array(&mut self) -> Parsed<LlvmType> {
        let len = self.size()? as u64;
        self.times()?;
        Ok(LlvmType::Array { len, element: self.llvm_member()? })
    }

    /// A struct's name is dropped: with opaque pointers, its fields say all.
    fn llvm_struct(&mut self) -> Parsed<LlvmType> {
        let span = self.here();
        if self.peek() == b'"' && (self.string().is_err() || !self.eat(",") || self.at("opaque")) {
            return Err(Diagnostic::unsupported(span, "a struct type without its fields"));
        }
        let packed = self.eat("packed");
        Ok(LlvmType::Struct { fields: self.list("(", ")", Self::llvm_member)?, packed })
    }

    fn llvm_function(&mut self) -> Parsed<LlvmType> {
        let result = self.llvm_type()?;
        let mut variadic = false;
        let inputs = self.list("(", ")", |p| {
            if variadic {
                return Err(p.expected("nothing after `...`"));
            }
            variadic = p.eat("...");
            if variadic { Ok(None) } else { p.llvm_member().map(Some) }
        })?;
        Ok(LlvmType::Function { inputs: inputs.into_iter().flatten().collect(), result, variadic })
    }

    fn llvm_member(&mut self) -> Parsed<Type> {
        let mark = self.mark();
        match self.llvm_type()? {
            Type::Llvm(ty) if matches!(*ty, LlvmType::Void | LlvmType::Function { .. }) => {
                Err(Diagnostic::invalid(self.since(mark), "no value has this type"))
            }
            ty => Ok(ty),
        }
    }
}
