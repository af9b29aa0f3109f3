//! The ops that only a device has, and those that it does its own way.

use crate::llvm::emit::prelude::*;
use inkwell::AtomicRMWBinOp as Update;
use inkwell::intrinsics::Intrinsic;
use irjit_ir::dialects::arith::AtomicKind;
use irjit_ir::dialects::gpu::printf::{self, Piece};
use irjit_ir::dialects::irjit::Coordinate;

impl<'c> Emitter<'c> {
    /// The results of `id`, unless it is emitted as for a CPU.
    pub(in crate::llvm::emit) fn device_op(&mut self, id: Op) -> Result<Option<Parts<'c>>, Error> {
        let op = &self.ir[id];
        match op.kind {
            OpKind::Irjit(Irjit::UsesDevice) => return Ok(Some(vec![self.uses_device(op)?])),
            OpKind::Irjit(Irjit::StaysOnCpu) => {
                self.stay_on_cpu(&irjit::StaysOnCpu::of(self.ir, op).what);
            }
            OpKind::Irjit(Irjit::Launch) => self.launch(op),
            _ if !self.on_device() => return Ok(None),
            OpKind::Irjit(Irjit::Barrier) => self.barrier(),
            OpKind::Gpu(Gpu::Printf) => {
                self.device_printf(self.text(&device_format(op)), &self.parts_of_all(&op.operands));
            }
            OpKind::MemRef(MemRef::Prefetch) => {}
            _ => return self.device_value(id).transpose(),
        }
        Ok(Some(vec![]))
    }

    fn device_value(&mut self, id: Op) -> Option<Emitted<'c>> {
        let op = &self.ir[id];
        self.poll_before(op);
        Some(Ok(match op.kind {
            OpKind::Irjit(Irjit::Coordinate) => vec![self.coordinate(op)?],
            OpKind::Irjit(Irjit::Shared) => self.shared(op),
            OpKind::Irjit(Irjit::Ballot) => {
                vec![self.nvvm("vote.ballot.sync", &self.parts_of_all(&op.operands))]
            }
            OpKind::Irjit(Irjit::Shuffle) => self.exchange(op),
            OpKind::MemRef(MemRef::AtomicRmw) => return self.device_atomic(op),
            _ if self.device.races.racing.contains(&id) => return Some(self.racing_load(id)),
            _ => return None,
        }))
    }

    fn nvvm(&self, name: &str, args: &[Val<'c>]) -> Val<'c> {
        self.import_for(self.i32(), &format!("llvm.nvvm.{name}"), args)
    }

    fn coordinate(&self, op: &Operation) -> Option<Val<'c>> {
        let irjit::ThreadCoordinate { which, below } = OpView::of(self.ir, op);
        let register = match which {
            Coordinate::BlockX => "ctaid.x",
            Coordinate::BlockY => "ctaid.y",
            Coordinate::BlockZ => "ctaid.z",
            Coordinate::ThreadX => "tid.x",
            Coordinate::ThreadY => "tid.y",
            Coordinate::ThreadZ => "tid.z",
        };
        let value = self.nvvm(&format!("read.ptx.sreg.{register}"), &[]);
        let range = [0, below].map(|it| self.int(self.i32(), it).into());
        let read = value.into_int_value().as_instruction()?;
        _ = read
            .set_metadata(self.context.metadata_node(&range), self.context.get_kind_id("range"));
        Some(self.resize(value, 64, false))
    }

    fn shared(&self, op: &Operation) -> Parts<'c> {
        let ty = self.ty(op.result());
        let data =
            self.element(self.shared_memory(), 1, self.word(irjit::Shared::of(self.ir, op).start));
        let parts = [&[self.null(), data], &self.parts_of_all(&op.operands)[..]].concat();
        self.view_parts(ty, &self.in_own_storage(self.view_from(ty, &parts)))
    }

    /// The kind of barrier that a subgroup's lanes may reach apart. LLVM 21 renamed it.
    fn barrier(&self) {
        let is_new = Intrinsic::find("llvm.nvvm.barrier.cta.sync.all").is_some();
        let name = if is_new { "nvvm.barrier.cta.sync.all" } else { "nvvm.barrier.sync" };
        self.intrinsic_for(None, name, &[], &[self.int(self.i32(), 0)]);
    }

    /// `irjit.shuffle`
    fn exchange(&self, op: &Operation) -> Parts<'c> {
        let irjit::Shuffle { lanes, value, source } = irjit::Shuffle::of(self.ir, op);
        let (lanes, source, last) = (self.one(lanes), self.one(source), self.int(self.i32(), 31));
        let exchange = |&part: &Val<'c>| {
            let one = |word| self.nvvm("shfl.sync.idx.i32", &[lanes, word, source, last]);
            let words: Parts = self.split_bits(part, 32).into_iter().map(one).collect();
            self.join_bits(&words, part.get_type())
        };
        self.parts(value).iter().map(exchange).collect()
    }

    /// `vprintf` takes its values in a buffer, each aligned to its size.
    pub(in crate::llvm::emit) fn device_printf(&self, format: Val<'c>, values: &[Val<'c>]) {
        let mut buffer = self.null();
        if !values.is_empty() {
            let all = self.aggregate(values);
            buffer = self.stack(self.size_of(all.get_type()), 8);
            self.store(all, buffer, 8);
        }
        self.import_for(self.i32(), "vprintf", &[format, buffer]);
    }

    /// The updates that are one instruction on a device, but not on a CPU.
    fn device_atomic(&mut self, op: &'c Operation) -> Option<Emitted<'c>> {
        let memref::AtomicRmw { kind, value, memref, indices } = OpView::of(self.ir, op);
        let (ty, operand) = (self.ty(value), self.one(value));
        let update = match matches!(ty.width(), Some(32 | 64)).then_some(kind)? {
            AtomicKind::AddF => Update::FAdd,
            AtomicKind::MaxS => Update::Max,
            AtomicKind::MinS => Update::Min,
            AtomicKind::MaxU => Update::UMax,
            AtomicKind::MinU => Update::UMin,
            _ => return None,
        };
        let instruction = |this: &Self| {
            let address = this.element_address(memref, &indices);
            vec![this.update_atomic(update, address, operand, AtomicOrdering::Monotonic)]
        };
        if *ty != Type::F32 {
            return Some(Ok(instruction(self)));
        }
        // The instruction takes subnormal numbers for zero. Beside a term of this size, they are
        // rounded away in any case, and no sum is one.
        let least = self.float(self.f32(), 2f64.powi(-100));
        let (small, done) = (self.label(), self.join_like(&[operand]));
        self.expect(self.cmp_float(FloatCmp::UGE, self.magnitude(operand), least), small);
        self.jump(&done, &instruction(self));
        self.start(small);
        Some(self.atomic_rmw(op).map(|old| {
            self.jump(&done, &old);
            self.enter(&done)
        }))
    }
}

/// The format of a `gpu.printf` with no `%F`, which CUDA does not list.
fn device_format(op: &Operation) -> Vec<u8> {
    let spell = |piece| match piece {
        Piece::Text(text) => text.split(|&byte| byte == b'%').collect::<Vec<_>>().join(&b"%%"[..]),
        Piece::Value(conversion) => conversion.to_string().replace('F', "f").into_bytes(),
    };
    printf::pieces(op).unwrap_or_default().into_iter().flat_map(spell).collect()
}
