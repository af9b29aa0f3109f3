//! Functions in the private convention, and the `func` ops.

use super::prelude::*;
use super::types::part_count;
use super::{Share, World};
use crate::Unit;
use crate::llvm::partition::is_root;
use inkwell::module::Linkage;
use irjit_abi::call::{FuncRecord, Status};
use irjit_abi::symbol::{HOST_PREFIX, LINE_INFIX};
use irjit_ir::interface::{Builtin, Provider};
use std::mem::offset_of;

impl<'c> Emitter<'c> {
    pub(super) fn type_of(&self, function: Op) -> &'c FunctionType {
        self.ir[function].function_type().expect("the verifier requires a function's type")
    }

    /// Declares what earlier objects define, and exports what later ones may call. This comes
    /// first, as LLVM would give a function another name if its own were taken.
    pub(super) fn link_functions(&mut self, share: Share) {
        let ir = self.ir;
        let is_callable = |id: &&Op| !is_root(&ir[**id]);
        for &id in share.earlier.iter().flat_map(|it| &it.functions).filter(is_callable) {
            let ty = self.private_signature(self.type_of(id));
            let function = self.declare(&self.symbol_of(id), ty);
            self.functions.insert((id, World::Runtime), function);
        }
        for &id in share.own.functions.iter().filter(is_callable).filter(|_| !share.is_last) {
            self.private_function(id, World::Runtime).set_linkage(Linkage::External);
        }
    }

    fn symbol_of(&self, id: Op) -> String {
        let written = self.ir[id].symbol_name();
        // The prefix keeps a kernel called `sinf` from catching the calls that LLVM makes to libm.
        let name = format!("mlir.{written}");
        let is_outlined = written.starts_with(crate::build::Function::PREFIX);
        if is_outlined { self.with_line(&name, id) } else { name }
    }

    /// The LLVM function for a function with a body, which is emitted in due course.
    pub(super) fn private_function(&mut self, id: Op, world: World) -> Function<'c> {
        if let Some(&function) = self.functions.get(&(id, world)) {
            return function;
        }
        let (op, ty) = (&self.ir[id], self.type_of(id));
        let function = self.declare_private(&self.symbol_of(id), self.private_signature(ty));
        let mut param = 1;
        for (position, input) in ty.inputs.iter().enumerate() {
            if input.is_memref() && op.facts.has(Fact::NoAlias(position)) {
                self.mark_no_alias(function, param + 1);
            }
            param += part_count(input);
        }
        if self.graph.is_light_root(id) {
            self.mark(function, "alwaysinline");
        } else {
            self.rate(function, id);
        }
        if world == World::Runtime {
            self.count_frame_to(id, function);
        }
        self.functions.insert((id, world), function);
        self.pending.push((id, world));
        function
    }

    /// The symbol for a private function that does the work of `id`. Profilers show its line.
    pub(super) fn with_line(&self, name: &str, id: Op) -> String {
        format!("{name}{LINE_INFIX}{}", self.line_of(id))
    }

    fn line_of(&self, id: Op) -> u32 {
        self.job.program.source.position_in_text(self.ir[id].span).line
    }

    /// Tells the runtime's profiler that `id` is next, if it is one of the ops that are timed.
    pub(super) fn reach_line(&self, id: Op) {
        if self.ir[id].facts.has(Fact::Profiled) && self.has_runtime() {
            let line = self.int(self.i32(), self.line_of(id).into());
            self.import_void(RuntimeFn::ReachLine.name(), &[line]);
        }
    }

    pub(super) fn function_body(&mut self, id: Op, world: World) -> Result<(), Error> {
        self.inside(self.functions[&(id, world)], world, |this, params| {
            this.reach(this.ir[id].span);
            this.poll();
            let (body, ty) = (this.ir[id].regions[0], this.type_of(id));
            let results =
                this.region(body, &this.received(&ty.inputs, &params[1..]), &ty.results)?;
            this.succeed(&results);
            Ok(())
        })
    }

    /// Returns from a function in the private convention.
    pub(super) fn succeed(&self, results: &[Val<'c>]) {
        let fields = [vec![self.status(Status::Ok)], self.to_passed(results)].concat();
        self.ret(Some(self.aggregate(&fields)));
    }

    pub(super) fn func(&mut self, kind: Func, op: &'c Operation) -> Emitted<'c> {
        let named = op.referenced_function().and_then(|name| self.symbols.get(name)).copied();
        match (kind, named) {
            (Func::Call, Some(callee)) if self.ir.is_declaration(callee) => {
                self.call_declaration(callee, op)
            }
            (Func::Call, Some(callee)) => {
                Ok(self.call_private(callee, &self.parts_of_all(&op.operands)))
            }
            (Func::CallIndirect, _) => self.call_indirect(op),
            (Func::Constant, Some(function)) if self.has_runtime() => {
                Ok(vec![self.record(function)?])
            }
            (Func::Constant, Some(function)) => {
                let function = self.c_function(function)?;
                Ok(vec![self.pointer_to(function)])
            }
            _ => Err(self.not_core(op)),
        }
    }

    pub(super) fn call_private(&mut self, callee: Op, args: &[Val<'c>]) -> Parts<'c> {
        if let Some(bytes) = self.graph.checked_stack(callee) {
            self.require_stack(bytes);
        }
        let function = self.private_function(callee, self.frame.world);
        self.call_native(self.type_of(callee), self.pointer_to(function), args)
    }

    pub(super) fn call_native(
        &mut self,
        ty: &FunctionType,
        callee: Val<'c>,
        args: &[Val<'c>],
    ) -> Parts<'c> {
        let args = [vec![self.frame.context], self.to_passed(args)].concat();
        let returned = self.call_site(self.private_signature(ty), callee, &args);
        let mut results = self.fields(returned.try_as_basic_value().unwrap_basic());
        self.propagate(results.remove(0));
        self.received(&ty.results, &results)
    }

    fn call_declaration(&mut self, callee: Op, op: &'c Operation) -> Emitted<'c> {
        let (name, ty) = (self.ir[callee].symbol_name(), self.type_of(callee));
        let args = self.parts_of_all(&op.operands);
        let import =
            self.job.program.interface.import(name).filter(|_| self.job.unit != Unit::Library);
        match import.map(|import| &import.provider) {
            Some(provider) if !self.has_runtime() && needs_runtime(provider) => {
                Err(self.refuse(format!("a call of `@{name}` in a function that is passed to C")))
            }
            Some(Provider::Builtin(builtin)) => {
                let results = self.builtin(*builtin, name, op);
                // The long ones stop early when the call is cancelled.
                self.poll();
                Ok(results)
            }
            Some(Provider::Host(_)) => {
                let record = self.import_data(&format!("{HOST_PREFIX}{name}"));
                Ok(self.call_packed(ty, record, &args, &self.ir[callee].facts.rust_writes()))
            }
            Some(Provider::C) | None => self.call_declared_c(callee, &args),
        }
    }

    fn call_indirect(&mut self, op: &'c Operation) -> Emitted<'c> {
        let func::CallIndirect { callee, args } = func::CallIndirect::of(self.ir, op);
        let ty = self.ty(callee).as_function().ok_or_else(|| self.not_core(op))?;
        let (callee, args) = (self.one(callee), self.parts_of_all(&args));
        if !self.has_runtime() {
            return self.call_c_pointer(op, ty, callee, &args);
        }
        self.require_stack(self.graph.indirect_stack);
        let native = self.load(self.ptr(), self.at_byte(callee, offset_of!(FuncRecord, native)), 8);
        let (ours, rust, done) = (self.label(), self.label(), self.join_for(&op.results));
        self.branch(self.is_zero(native), rust, ours);
        self.start(ours);
        let results = self.call_native(ty, native, &args);
        self.jump(&done, &results);
        self.start(rust);
        let results = self.call_packed(ty, callee, &args, &op.facts.rust_writes());
        self.jump(&done, &results);
        Ok(self.enter(&done))
    }

    /// C's convention copies memref results and forgets what lies around an argument, so a pointer
    /// to one of the module's own functions is recognised, and that is called directly.
    /// So is a declaration whose arguments are extended, of which a function type says nothing.
    fn call_c_pointer(
        &mut self,
        op: &'c Operation,
        ty: &FunctionType,
        callee: Val<'c>,
        args: &[Val<'c>],
    ) -> Emitted<'c> {
        let has_memrefs = ty.inputs.iter().chain(&ty.results).any(Type::is_memref);
        let is_recognised = |&it: &Op| match self.ir.is_declaration(it) {
            _ if self.type_of(it) != ty => false,
            true => self.extends_arguments(it),
            false => has_memrefs,
        };
        let own: Vec<_> = self.graph.address_taken.iter().copied().filter(is_recognised).collect();
        let done = self.join_for(&op.results);
        for function in own {
            let entry = self.c_function(function)?;
            let (direct, other) = (self.label(), self.label());
            self.branch(self.cmp(Cmp::EQ, callee, self.pointer_to(entry)), direct, other);
            self.start(direct);
            let results = match self.ir.is_declaration(function) {
                true => self.call_declared_c(function, args)?,
                false => self.call_private(function, args),
            };
            self.jump(&done, &results);
            self.start(other);
        }
        let results = self.call_c(ty, callee, args)?;
        self.jump(&done, &results);
        Ok(self.enter(&done))
    }
}

fn needs_runtime(provider: &Provider) -> bool {
    use Builtin::{Clock, NanoTime, PrintFlops, PrintMemRef};
    matches!(
        provider,
        Provider::Host(_) | Provider::Builtin(PrintMemRef(..) | PrintFlops | Clock | NanoTime)
    )
}
