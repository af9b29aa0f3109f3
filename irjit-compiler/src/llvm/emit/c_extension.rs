//! `llvm.signext` and `llvm.zeroext`: how a narrow integer fills its register on its way to C.
//!
//! What C gives is never taken to be extended, because most conventions let it leave the upper
//! bits as they are, and one text serves them all.

use super::prelude::*;
use inkwell::attributes::AttributeLoc;
use irjit_abi::platform::Os;

#[derive(Clone, Copy, PartialEq)]
enum Extension {
    Sign,
    Zero,
}

impl Extension {
    fn of(ty: &Type, attrs: Option<&Attrs>) -> Option<Self> {
        let attrs = attrs.filter(|_| ty.is_int_or_index())?;
        [("llvm.signext", Self::Sign), ("llvm.zeroext", Self::Zero)]
            .into_iter()
            .find_map(|(name, extension)| attrs.has(name).then_some(extension))
    }

    fn attribute(self) -> &'static str {
        if self == Self::Sign { "signext" } else { "zeroext" }
    }
}

impl<'c> Emitter<'c> {
    /// The extension of each argument that is passed to C.
    fn argument_extensions(&self, function: Op) -> Vec<Option<Extension>> {
        let (op, is_in_c) = (&self.ir[function], self.ir.is_declaration(function));
        let inputs = self.type_of(function).inputs.iter().enumerate();
        inputs.map(|(at, ty)| Extension::of(ty, op.arg_attrs(at)).filter(|_| is_in_c)).collect()
    }

    /// The extension of the one result that is returned to C.
    fn result_extension(&self, function: Op) -> Option<Extension> {
        let [result] = &self.type_of(function).results[..] else { return None };
        Extension::of(result, self.ir[function].result_attrs(0))
            .filter(|_| !self.ir.is_declaration(function))
    }

    pub(super) fn extends_arguments(&self, function: Op) -> bool {
        self.argument_extensions(function).iter().any(Option::is_some)
    }

    /// The type that `function` has towards C. LLVM ignores the attributes on Windows' arguments
    /// and on most of x86's results, so those are widened. Other arguments must keep their type,
    /// by which Apple's convention packs them on the stack.
    pub(super) fn widened_type(&self, function: Op) -> FunctionType {
        let widen = |ty: &mut Type, extension: Option<Extension>| {
            if extension.is_some() && ty.width().is_some_and(|bits| bits < 32) {
                *ty = Type::I32;
            }
        };
        let mut ty = self.type_of(function).clone();
        if self.job.target.os == Os::Windows {
            let inputs = ty.inputs.iter_mut().zip(self.argument_extensions(function));
            inputs.for_each(|(input, extension)| widen(input, extension));
        }
        if let [result] = &mut ty.results[..] {
            widen(result, self.result_extension(function));
        }
        ty
    }

    /// The arguments of a declaration, as its [widened type](Self::widened_type) has them.
    pub(super) fn widened_arguments(&self, function: Op, args: &[Val<'c>]) -> Parts<'c> {
        let args = self.split(&self.type_of(function).inputs, args);
        let (widened, extensions) =
            (self.widened_type(function), self.argument_extensions(function));
        let widen = |((parts, ty), extension): ((Parts<'c>, _), _)| {
            parts.into_iter().map(move |part| self.extend(part, ty, extension))
        };
        args.into_iter().zip(&widened.inputs).zip(extensions).flat_map(widen).collect()
    }

    /// Likewise, the one result of a definition.
    pub(super) fn widened_result(&self, function: Op, result: Val<'c>) -> Val<'c> {
        self.extend(
            result,
            &self.widened_type(function).results[0],
            self.result_extension(function),
        )
    }

    fn extend(&self, value: Val<'c>, ty: &Type, extension: Option<Extension>) -> Val<'c> {
        match extension.zip(ty.width()) {
            Some((extension, bits)) => self.resize(value, bits, extension == Extension::Sign),
            None => value,
        }
    }

    /// Asks LLVM for the extensions of `id` in `function`, where an argument of a type takes
    /// `params_of` it, and the last argument ends the parameters.
    pub(super) fn mark_extensions(
        &self,
        id: Op,
        function: Function<'c>,
        params_of: impl Fn(&Type) -> usize,
    ) {
        let mark = |place, extension: Option<Extension>| {
            if let Some(extension) = extension {
                function.add_attribute(place, self.attribute(extension.attribute(), 0));
            }
        };
        let mut param = function.count_params();
        for (input, extension) in
            self.type_of(id).inputs.iter().zip(self.argument_extensions(id)).rev()
        {
            param -= params_of(input) as u32;
            mark(AttributeLoc::Param(param), extension);
        }
        mark(AttributeLoc::Return, self.result_extension(id));
    }
}
