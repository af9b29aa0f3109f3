//! Declaring and calling functions.

use super::inspect::number_type;
use super::{Code, Function, Ty, Val, built};
use crate::llvm::effort::Effort;
use crate::llvm::linkage::FunctionAttribute;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Linkage;
use inkwell::types::{BasicType, FunctionType};
use inkwell::values::{CallSiteValue, InstructionValue};

impl<'c> Code<'c> {
    pub fn function_type(
        &self,
        params: &[Ty<'c>],
        result: Option<Ty<'c>>,
        variadic: bool,
    ) -> FunctionType<'c> {
        let params: Vec<_> = params.iter().map(|&ty| ty.into()).collect();
        match result {
            Some(result) => result.fn_type(&params, variadic),
            None => self.context.void_type().fn_type(&params, variadic),
        }
    }

    /// The type of a function that takes `args`.
    pub fn type_of_call(&self, args: &[Val<'c>], result: Option<Ty<'c>>) -> FunctionType<'c> {
        self.function_type(&args.iter().map(Val::get_type).collect::<Vec<_>>(), result, false)
    }

    /// The function of this name, declared if it is new. Nothing unwinds into compiled code.
    pub fn declare(&self, name: &str, ty: FunctionType<'c>) -> Function<'c> {
        self.module.get_function(name).unwrap_or_else(|| {
            let function = self.module.add_function(name, ty, None);
            self.mark(function, "nounwind");
            function
        })
    }

    /// A new function that only this object sees.
    pub fn declare_private(&self, name: &str, ty: FunctionType<'c>) -> Function<'c> {
        let function = self.module.add_function(name, ty, Some(Linkage::Internal));
        self.mark(function, "nounwind");
        function
    }

    /// Goes on in the body of `function`, and gives its parameters.
    pub fn begin(&self, function: Function<'c>) -> Vec<Val<'c>> {
        let text = |key, value| self.context.create_string_attribute(key, value);
        function.add_attribute(AttributeLoc::Function, text("tune-cpu", &self.machine.tuning));
        for &attribute in &self.machine.attributes {
            let attribute = match attribute {
                FunctionAttribute::Number(name, value) => self.attribute(name, value),
                FunctionAttribute::Text(key, value) => text(key, value),
            };
            function.add_attribute(AttributeLoc::Function, attribute);
        }
        self.builder.position_at_end(self.context.append_basic_block(function, ""));
        function.get_params()
    }

    /// Aligns the frame of each function that has enough vectors to spill some. LLVM would spill
    /// them across cache lines, which can double the time of a loop.
    pub fn align_frames(&self, register_bytes: u64) {
        const ALIGNED_ALREADY: u64 = 16;
        const FEW_REGISTERS: u64 = 48;
        let registers = |instruction: InstructionValue<'c>| match number_type(instruction) {
            Some(ty @ Ty::VectorType(_)) => self.size_of(ty) / register_bytes,
            _ => 0,
        };
        for function in self.module.get_functions().filter(|_| register_bytes > ALIGNED_ALREADY) {
            let instructions = function.get_basic_block_iter().flat_map(|it| it.get_instructions());
            if instructions.map(registers).sum::<u64>() > FEW_REGISTERS {
                let aligned = self.attribute("alignstack", register_bytes);
                function.add_attribute(AttributeLoc::Function, aligned);
            }
        }
    }

    /// Has each function make its frame on entry. On x86-64, branches skip a prologue that LLVM has
    /// moved further in, if it probes the stack while aligning it to a page or more.
    /// Must run after the optimiser, which the attribute would hinder.
    pub fn keep_prologues_first(&self) {
        for function in self.module.get_functions().filter(|it| it.count_basic_blocks() > 1) {
            // No attribute says just that, but this one has no other effect on the code generator.
            self.mark(function, "sanitize_thread");
        }
    }

    /// Has LLVM make a [`Report`](super::Report) if the frame of `function` is larger than `bytes`.
    pub fn limit_frame(&self, function: Function<'c>, bytes: u64) {
        let bytes = bytes.min(u32::MAX.into()).to_string();
        let attribute = self.context.create_string_attribute("warn-stack-size", &bytes);
        function.add_attribute(AttributeLoc::Function, attribute);
    }

    pub fn attribute(&self, name: &str, value: u64) -> Attribute {
        self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), value)
    }

    /// Gives a function an attribute whose value, if it has one, is zero.
    pub fn mark(&self, function: Function<'c>, attribute: &str) {
        function.add_attribute(AttributeLoc::Function, self.attribute(attribute, 0));
    }

    pub fn set_effort(&mut self, function: Function<'c>, effort: Effort) {
        self.efforts.insert(function.get_name().into(), effort);
    }

    pub fn functions_with(&self, effort: Effort) -> impl Iterator<Item = Function<'c>> {
        let effort_of = |function: &Function| {
            self.efforts.get(function.get_name()).copied().unwrap_or(Effort::Full)
        };
        let defined = self.module.get_functions().filter(|it| it.count_basic_blocks() > 0);
        defined.filter(move |it| effort_of(it) == effort)
    }

    pub fn keep_unoptimised(&self, function: Function<'c>) {
        self.mark(function, "noinline");
        self.mark(function, "optnone");
    }

    pub fn allow_optimisation(&self, function: Function<'c>) {
        let kind = Attribute::get_named_enum_kind_id("optnone");
        function.remove_enum_attribute(AttributeLoc::Function, kind);
    }

    pub fn mark_no_alias(&self, function: Function<'c>, param: usize) {
        function.add_attribute(AttributeLoc::Param(param as u32), self.attribute("noalias", 0));
    }

    pub fn pointer_to(&self, function: Function<'c>) -> Val<'c> {
        function.as_global_value().as_pointer_value().into()
    }

    pub fn call_site(
        &self,
        ty: FunctionType<'c>,
        callee: Val<'c>,
        args: &[Val<'c>],
    ) -> CallSiteValue<'c> {
        let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        built(self.builder.build_indirect_call(ty, callee.into_pointer_value(), &args, ""))
    }

    /// Calls the function at `callee`, and gives its result if it has one.
    pub fn call_pointer(
        &self,
        ty: FunctionType<'c>,
        callee: Val<'c>,
        args: &[Val<'c>],
    ) -> Option<Val<'c>> {
        self.call_site(ty, callee, args).try_as_basic_value().basic()
    }

    /// Gives `function` C's convention, which need not be that of the code around it.
    pub fn for_c(&self, function: Function<'c>) -> Function<'c> {
        function.set_call_conventions(self.machine.c_convention);
        function
    }

    /// As [`Self::call_pointer`], in C's convention.
    pub fn call_c_function(
        &self,
        ty: FunctionType<'c>,
        callee: Val<'c>,
        args: &[Val<'c>],
    ) -> Option<Val<'c>> {
        let call = self.call_site(ty, callee, args);
        call.set_call_convention(self.machine.c_convention);
        call.try_as_basic_value().basic()
    }

    pub fn call(&self, function: Function<'c>, args: &[Val<'c>]) -> Option<Val<'c>> {
        self.call_pointer(function.get_type(), self.pointer_to(function), args)
    }

    /// The result of the function at `callee`, whose type follows from `args` and `result`.
    pub fn call_for(&self, result: Ty<'c>, callee: Val<'c>, args: &[Val<'c>]) -> Val<'c> {
        let value = self.call_pointer(self.type_of_call(args, Some(result)), callee, args);
        value.expect("the call has a result")
    }

    /// Inline assembly, which LLVM neither moves nor drops.
    pub(super) fn assembly(
        &self,
        text: &str,
        constraints: &str,
        args: &[Val<'c>],
        result: Option<Ty<'c>>,
    ) -> Option<Val<'c>> {
        let ty = self.type_of_call(args, result);
        let (has_effects, aligns_stack, can_throw) = (true, false, false);
        let (text, constraints) = (text.into(), constraints.into());
        let assembly = self.context.create_inline_asm(
            ty,
            text,
            constraints,
            has_effects,
            aligns_stack,
            None,
            can_throw,
        );
        self.call_pointer(ty, assembly.into(), args)
    }

    /// The same integer, of which LLVM knows nothing.
    pub fn opaque(&self, value: Val<'c>) -> Val<'c> {
        let ty = self.type_of_call(&[value], Some(value.get_type()));
        let (text, constraints) = (String::new(), "=r,0".into());
        let assembly =
            self.context.create_inline_asm(ty, text, constraints, false, false, None, false);
        let call = self.call_site(ty, assembly.into(), &[value]);
        for attribute in ["memory", "nounwind", "willreturn"] {
            call.add_attribute(AttributeLoc::Function, self.attribute(attribute, 0));
        }
        call.try_as_basic_value().unwrap_basic()
    }

    /// The result of the imported function `name`.
    pub fn import_for(&self, result: Ty<'c>, name: &str, args: &[Val<'c>]) -> Val<'c> {
        let function = self.declare(name, self.type_of_call(args, Some(result)));
        self.call_for(result, self.pointer_to(function), args)
    }

    /// Calls the imported function `name`, which has no result.
    pub fn import_void(&self, name: &str, args: &[Val<'c>]) -> Function<'c> {
        let ty = self.type_of_call(args, None);
        let function = self.declare(name, ty);
        self.call_pointer(ty, self.pointer_to(function), args);
        function
    }
}
