//! The host's calls to the runtime: where a kernel runs, and running it there.

use crate::llvm::emit::prelude::*;
use irjit_abi::device::{Capture, Kernel, Place};

pub(super) fn kernel_number(op: &Operation) -> usize {
    irjit::Launch::kernel.read(&op.attrs)
}

impl<'c> Emitter<'c> {
    /// `irjit.uses_device`. A function that C calls has no runtime, and so no device.
    pub(super) fn uses_device(&mut self, op: &Operation) -> Result<Val<'c>, Error> {
        if !self.has_runtime() {
            let what = "a launch in a function that is passed to C";
            if self.job.options.device_code == crate::DeviceCode::Required {
                return Err(self.refuse(format!("{what} on a CUDA device")));
            }
            self.stay_on_cpu(what);
            return Ok(self.bool(false));
        }
        let args = [self.frame.context, self.kernel_record(op)];
        let place = self.import_for(self.i32(), RuntimeFn::Place.name(), &args);
        self.propagate(self.cmp_imm(Cmp::EQ, place, Place::Failed as i64));
        Ok(self.cmp_imm(Cmp::EQ, place, Place::Device as i64))
    }

    /// `irjit.stays_on_cpu`
    pub(super) fn stay_on_cpu(&mut self, what: &str) {
        let is_required = self.import_for(self.i32(), RuntimeFn::IsDeviceRequired.name(), &[]);
        let message = format!("a CUDA device was asked for, but none can run {what}");
        self.require(self.is_zero(is_required), TrapKind::Unavailable, &message, &[]);
    }

    /// `irjit.launch`
    pub(super) fn launch(&mut self, op: &Operation) {
        if !self.has_runtime() {
            return;
        }
        let irjit::Launch { sizes, values, read, written, .. } = &irjit::Launch::of(self.ir, op);
        let mut words: Parts = values.iter().flat_map(|&value| self.pack(value)).collect();
        let mut captures = Parts::new();
        for (memrefs, flags) in [(read, 0), (written, Capture::WRITTEN)] {
            for &memref in memrefs {
                captures.extend(self.lent_fields(&self.view(memref)));
                captures.extend([words.len(), flags].map(|it| self.word(it as i64)));
                words.extend(self.pack(memref));
            }
        }
        let mut launch = self.parts_of_all(sizes);
        launch.extend([self.stack_words(&words), self.word(words.len() as i64)]);
        launch
            .extend([self.stack_words(&captures), self.word((read.len() + written.len()) as i64)]);
        let args = [self.frame.context, self.kernel_record(op), self.stack_words(&launch)];
        self.propagate(self.import_for(self.i32(), RuntimeFn::Launch.name(), &args));
    }

    /// The address of a [`Kernel`].
    fn kernel_record(&mut self, op: &Operation) -> Val<'c> {
        let (ir, number) = (self.ir, kernel_number(op));
        let function = self.tables.kernels[number];
        let ptx = self.device.ptx.unwrap_or_else(|| self.text(&self.tables.ptx));
        self.device.ptx = Some(ptx);
        let name = format!("irjit.kernel.{number}");
        let record = self.module.get_global(&name).unwrap_or_else(|| {
            let prints =
                ir.walk(function).any(|op| ir[op].is(Gpu::Printf) || ir[op].is(Vector::Print));
            let position = self.job.program.source.position_in_text(op.span);
            let fields = [
                ptx,
                self.text(ir[function].symbol_name().as_bytes()),
                self.word(if prints { Kernel::PRINTS as i64 } else { 0 }),
                self.word(position.line.into()),
                self.word(position.column.into()),
            ];
            let record =
                self.define_global(&name, self.context.const_struct(&fields, false).into(), 8);
            record.set_linkage(inkwell::module::Linkage::Private);
            record.set_constant(true);
            record
        });
        record.as_pointer_value().into()
    }
}
