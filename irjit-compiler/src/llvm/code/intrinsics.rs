//! Calls of LLVM's intrinsics.
//!
//! Each is declared by its full name and type, which LLVM's verifier then checks. Asking LLVM for
//! the declaration would crash on a version that overloads the intrinsic in another way.

use super::{Code, Ty, Val};
use inkwell::values::CallSiteValue;

impl<'c> Code<'c> {
    /// Calls `llvm.name`, which is overloaded on the types `overloads`.
    pub fn intrinsic_for(
        &self,
        result: Option<Ty<'c>>,
        name: &str,
        overloads: &[Ty<'c>],
        args: &[Val<'c>],
    ) -> CallSiteValue<'c> {
        let name = overloads
            .iter()
            .fold(format!("llvm.{name}"), |name, &ty| name + "." + &self.suffix(ty));
        let ty = self.type_of_call(args, result);
        self.call_site(ty, self.pointer_to(self.declare(&name, ty)), args)
    }

    /// The result of `llvm.name`, which is overloaded on the type of its first argument.
    pub fn intrinsic_giving(&self, result: Ty<'c>, name: &str, args: &[Val<'c>]) -> Val<'c> {
        let call = self.intrinsic_for(Some(result), name, &[args[0].get_type()], args);
        call.try_as_basic_value().unwrap_basic()
    }

    /// As [`Self::intrinsic_giving`], where the result has that type too.
    pub fn intrinsic(&self, name: &str, args: &[Val<'c>]) -> Val<'c> {
        self.intrinsic_giving(args[0].get_type(), name, args)
    }

    /// How a type is spelled in an intrinsic's name.
    fn suffix(&self, ty: Ty<'c>) -> String {
        match ty {
            Ty::VectorType(ty) => {
                format!("v{}{}", ty.get_size(), self.suffix(ty.get_element_type()))
            }
            Ty::IntType(ty) => format!("i{}", ty.get_bit_width()),
            Ty::FloatType(ty) => format!("f{}", ty.get_bit_width()),
            _ => {
                debug_assert_eq!(ty, self.ptr(), "intrinsics take numbers and plain pointers");
                "p0".into()
            }
        }
    }
}
