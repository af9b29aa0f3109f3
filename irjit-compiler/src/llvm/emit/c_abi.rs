//! Functions in the conventions towards C: those that C calls, and calls of C.

use super::World;
use super::prelude::*;
use super::types::part_count;
use crate::Unit;
use crate::wrappers::c_wrapper_name;
use inkwell::module::Linkage;
use irjit_abi::artifact::Arch;
use irjit_abi::call::FuncRecord;
use irjit_abi::memory::Block as Storage;
use irjit_abi::symbol::C_PREFIX;
use irjit_ir::interface::Builtin;
use std::mem::offset_of;

const C_INTERFACE: &str = "llvm.emit_c_interface";
pub(super) const C_INTERFACE_PREFIX: &str = "_mlir_ciface_";

impl<'c> Emitter<'c> {
    /// The functions of the source, as opposed to those that passes made.
    fn source_functions(&self) -> Vec<Op> {
        let interface = &self.job.program.interface;
        let kernels = interface.kernels.iter().map(|kernel| &kernel.symbol);
        let names: FxHashSet<_> =
            kernels.chain(interface.imports.iter().map(|it| &it.symbol)).collect();
        let mut functions = self.ir.functions();
        functions.retain(|&function| names.contains(&Name::new(self.ir[function].symbol_name())));
        functions
    }

    /// Defines or declares every function and public global, as MLIR's own lowering does.
    pub(super) fn library(&mut self) -> Result<(), Error> {
        for function in self.source_functions() {
            if !self.ir[function].facts.has(Fact::HiddenFromC) {
                self.c_function(function)?;
            }
        }
        for &id in &self.ir[self.ir.top()].ops {
            if self.ir[id].is(MemRef::Global) && self.ir[id].is_public() {
                self.span = self.ir[id].span;
                self.global(id)?;
            }
        }
        Ok(())
    }

    /// The symbol by which the object imports a C function.
    pub(super) fn c_name(&self, name: &str) -> String {
        format!("{}{name}", if self.job.unit == Unit::Library { "" } else { C_PREFIX })
    }

    fn c_function_of_record(&mut self, record: Val<'c>) -> Val<'c> {
        let field = |this: &Self, at| this.load(this.ptr(), this.at_byte(record, at), 8);
        let is_ours = self.is_nonzero(field(self, offset_of!(FuncRecord, native)));
        self.require(
            is_ours,
            TrapKind::Assertion,
            "a function from Rust cannot be passed to C",
            &[],
        );
        field(self, size_of::<FuncRecord>())
    }

    fn has_c_interface(&self, function: Op) -> bool {
        self.ir[function].attrs.has(C_INTERFACE) && !self.is_bare()
    }

    /// The function that C knows by the name of `id`.
    pub(super) fn c_function(&mut self, id: Op) -> Result<Function<'c>, Error> {
        if let Some(&function) = self.c_functions.get(&id) {
            return Ok(function);
        }
        let (op, ty) = (&self.ir[id], &self.widened_type(id));
        let span = std::mem::replace(&mut self.span, op.span);
        let (signature, name) = (self.c_signature(ty)?, op.symbol_name());
        if name.is_empty() || name.contains('\0') || name.starts_with("llvm.") {
            return Err(self.refuse(format!("{name:?} as the name of a C symbol")));
        }
        let is_library = self.job.unit == Unit::Library;

        let is_defined = !self.ir.is_declaration(id);
        let interface = (self.has_c_interface(id) && (is_library || !is_defined)).then(|| {
            let name = self.c_name(&format!("{C_INTERFACE_PREFIX}{name}"));
            let interface = self.for_c(self.declare(&name, self.c_interface_signature(ty)));
            self.mark_extensions(id, interface, |_| 1);
            interface
        });
        // A private `@sinf` must not stand in for libm's.
        let is_hidden =
            !op.is_public() && Builtin::find(name, self.type_of(id)) == Some(Builtin::Libm);
        let function = match is_defined && (is_hidden || !is_library) {
            true => self.declare_private(&format!("c.{name}"), signature),
            false => self.declare(&self.c_name(name), signature),
        };
        self.c_functions.insert(id, self.for_c(function));
        self.mark_extensions(id, function, |input| self.c_params(input).len());
        self.support_bf16(ty);
        if is_defined {
            self.define_for_c(id, function);
        }
        match interface {
            Some(interface) if is_defined => self.define_c_interface(ty, interface, function),
            Some(interface) => self.forward_to_c_interface(ty, function, interface),
            None => {}
        }
        self.span = span;
        Ok(function)
    }

    /// On x86, LLVM moves a `bf16` argument through `f32`, and rounds it back with a routine that
    /// libc lacks. So the object has its own.
    fn support_bf16(&mut self, ty: &FunctionType) {
        const NAME: &str = "__truncsfbf2";
        let is_needed = self.job.target.arch == Arch::X86_64 && passes_bf16(ty);
        if is_needed && self.module.get_function(NAME).is_none() {
            // An `f16` comes back in the same register, and needs no rounding to get there.
            let half = self.c_type(&Type::Float(FloatKind::F16));
            let function =
                self.declare_private(NAME, self.function_type(&[self.f32()], Some(half), false));
            self.inside(function, World::C, |this, params| {
                let bits = this.narrow(&Type::Float(FloatKind::BF16), params[0]);
                this.ret(Some(this.bitcast(bits, half)));
            });
        }
    }

    fn define_for_c(&mut self, id: Op, function: Function<'c>) {
        let wrapper = self.symbols.get(c_wrapper_name(self.ir[id].symbol_name()).as_str());
        let (callee, ty) = (wrapper.copied().unwrap_or(id), self.type_of(id));
        self.inside(function, World::C, |this, mut params| {
            let mut args = Vec::new();
            for input in &ty.inputs {
                let own = params.split_off(..this.c_params(input).len()).unwrap_or_default();
                args.extend(this.argument_from_c(input, own));
            }
            let results = this.call_private(callee, &args);
            let results = ty.results.iter().zip(this.split(&ty.results, &results));
            let results: Vec<_> = results.map(|(ty, parts)| this.result_to_c(ty, &parts)).collect();
            this.ret(if results.len() > 1 {
                Some(this.aggregate(&results))
            } else {
                results.first().map(|&result| this.widened_result(id, result))
            });
        });
    }

    fn argument_from_c(&mut self, ty: &Type, params: &[Val<'c>]) -> Parts<'c> {
        if !ty.is_memref() {
            return self.number_from_c(ty, params[0]);
        }
        let view = self.memref_from_c(ty, params).view;
        let view = self.view_from(ty, &self.view_parts(ty, &view));
        let [start, len] = self.extent(&view);
        self.view_parts(ty, &View { storage: self.stack_storage(start, len), ..view })
    }

    /// A memref result has storage of its own, whose elements go to the caller.
    fn result_to_c(&mut self, ty: &Type, parts: &[Val<'c>]) -> Val<'c> {
        if !ty.is_memref() {
            return self.number_to_c(ty, parts);
        }
        let view = self.view_from(ty, parts);
        let view = if self.can_free_aligned() { view } else { self.moved_to_malloc(view) };
        let fields =
            self.memref_to_c(ty, &view, |this, bytes| this.malloc(this.word(bytes as i64)));
        self.free(view.storage);
        self.assemble(self.c_type(ty), &mut fields.into_iter())
    }

    /// Moves the elements of storage that has one reference to memory that `free` takes.
    fn moved_to_malloc(&mut self, view: View<'c>) -> View<'c> {
        let old = self.storage_start(view.storage);
        let bytes = self.load(self.i64(), self.at_byte(view.storage, offset_of!(Storage, len)), 8);
        let new = self.malloc(self.intrinsic("umax", &[bytes, self.word(1)]));
        self.copy_bytes(new, old, bytes);
        let skipped = self.sub(self.address_of(view.data), self.address_of(old));
        self.free_aligned(old);
        self.store(new, self.at_byte(view.storage, offset_of!(Storage, start)), 8);
        View { data: self.element(new, 1, skipped), ..view }
    }

    /// Makes `interface`, which takes descriptors by pointer, call `function`.
    fn define_c_interface(
        &mut self,
        ty: &FunctionType,
        interface: Function<'c>,
        function: Function<'c>,
    ) {
        self.inside(interface, World::C, |this, params| {
            let (output, params) = params.split_at(params.len() - ty.inputs.len());
            let unpack = |(ty, &param): (&Type, _)| match ty {
                Type::MemRef(_) => this.leaves(this.load(this.c_type(ty), param, 8)),
                _ => vec![param],
            };
            let args: Vec<_> = ty.inputs.iter().zip(params).flat_map(unpack).collect();
            let result =
                this.call_c_function(function.get_type(), this.pointer_to(function), &args);
            if let (Some(result), [output]) = (result, output) {
                this.store(result, *output, 1);
            }
            this.ret(result.filter(|_| output.is_empty()));
        });
    }

    /// Makes `function` call `interface`, which C defines.
    fn forward_to_c_interface(
        &mut self,
        ty: &FunctionType,
        function: Function<'c>,
        interface: Function<'c>,
    ) {
        function.set_linkage(Linkage::Private);
        self.inside(function, World::C, |this, params| {
            let room = |ty| this.stack(this.size_of(ty), 64);
            let output = this.c_interface_output(ty).map(|ty| (ty, room(ty)));
            let mut args = Vec::from_iter(output.map(|(_, memory)| memory));
            let mut params = params.iter().copied();
            for input in &ty.inputs {
                if input.is_memref() {
                    let memory = room(this.c_type(input));
                    this.store(this.assemble(this.c_type(input), &mut params), memory, 8);
                    args.push(memory);
                } else {
                    args.extend(params.next());
                }
            }
            let result = this.call_c_function(
                this.c_interface_signature(ty),
                this.pointer_to(interface),
                &args,
            );
            this.ret(output.map(|(ty, memory)| this.load(ty, memory, 8)).or(result));
        });
    }

    /// Calls the C function that `id` declares.
    pub(super) fn call_declared_c(&mut self, id: Op, args: &[Val<'c>]) -> Emitted<'c> {
        let (function, args) = (self.c_function(id)?, self.widened_arguments(id, args));
        self.call_c(&self.widened_type(id), self.pointer_to(function), &args)
    }

    /// Calls the C function at `callee`.
    pub(super) fn call_c(
        &mut self,
        ty: &FunctionType,
        callee: Val<'c>,
        args: &[Val<'c>],
    ) -> Emitted<'c> {
        let signature = self.c_signature(ty)?;
        if self.has_runtime() && ty.results.iter().any(|it| it.as_function().is_some()) {
            return Err(self.refuse("a function that C returns to a kernel that Rust calls"));
        }
        let (mut params, mut lent, mut args) = (Vec::new(), Vec::new(), args);
        for input in &ty.inputs {
            let parts = args.split_off(..part_count(input)).unwrap_or_default();
            if input.as_function().is_some() && self.has_runtime() {
                params.push(self.c_function_of_record(parts[0]));
                continue;
            }
            if !input.is_memref() {
                params.push(self.number_to_c(input, parts));
                continue;
            }
            let view = self.view_from(input, parts);
            let fields = self.memref_to_c(input, &view, |this, bytes| this.stack(bytes, 8));
            lent.push([
                view.storage,
                if self.is_bare() { fields[0] } else { self.storage_start(view.storage) },
            ]);
            params.extend(fields);
        }
        let results = match self.call_c_function(signature, callee, &params) {
            Some(all) if ty.results.len() > 1 => self.fields(all),
            result => Vec::from_iter(result),
        };
        Ok(self.results_from_c(&ty.results, &results, &lent))
    }

    fn results_from_c(
        &mut self,
        types: &[Type],
        results: &[Val<'c>],
        lent: &[[Val<'c>; 2]],
    ) -> Parts<'c> {
        let (mut parts, mut spent) = (Vec::new(), Vec::new());
        for (ty, &result) in types.iter().zip(results) {
            if !ty.is_memref() {
                parts.extend(self.number_from_c(ty, result));
                continue;
            }
            let fields = self.leaves(result);
            let foreign = self.memref_from_c(ty, &fields);
            let (view, memory) = self.adopt(foreign, lent);
            parts.extend(self.view_parts(ty, &view));
            spent.push(memory);
            spent.extend(fields.get(1).filter(|_| ty.is_unranked()));
        }
        for (at, &memory) in spent.iter().enumerate() {
            // Two results may share their memory.
            let once = spent[..at].iter().fold(memory, |once, &earlier| {
                self.select(self.cmp(Cmp::EQ, memory, earlier), self.null(), once)
            });
            self.free(once);
        }
        parts
    }
}

fn passes_bf16(ty: &FunctionType) -> bool {
    ty.inputs.iter().chain(&ty.results).any(|ty| match ty {
        Type::Function(ty) => passes_bf16(ty),
        Type::Complex(part) => **part == Type::Float(FloatKind::BF16),
        _ => !ty.is_memref() && *ty.element() == Type::Float(FloatKind::BF16),
    })
}
