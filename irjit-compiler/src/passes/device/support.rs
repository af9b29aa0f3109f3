//! What a device can run. LLVM ends the process on an instruction that it cannot select, and a device
//! has no library to call, so whatever is not listed here stays on the CPU.

use super::Obstacle;
use super::block::byte_size;
use crate::analysis::flow::Flow;
use crate::analysis::loops::is_loop;
use crate::prelude::*;
use irjit_abi::device::KEPT_ALIGNMENT;

/// The most private memory for a thread. A device sets it aside for every thread that it can hold.
const PRIVATE_BYTES: u64 = 16 << 10;

/// What the device's `printf` takes after its format.
const MOST_PRINTED: usize = 32;

/// Whether the host can pass a value of this type.
pub(super) fn is_argument_type(ty: &Type) -> bool {
    is_device_type(ty) && !ty.is_unranked()
}

fn is_device_type(ty: &Type) -> bool {
    if ty.is_memref() { ty.element() } else { ty }.byte_size().is_some()
}

/// Whether memory that has the alignment that `op` names has it on a device too.
pub(super) fn is_alignment_kept(module: &Module, op: &Operation) -> bool {
    memref::Aligned::of(module, op).alignment <= Some(KEPT_ALIGNMENT as i64)
}

/// Admits a kernel whose calls have been inlined to the device's passes.
pub(super) fn admit_source(module: &mut Module, function: Op) -> Result<(), Obstacle> {
    for op in module.walk(function).skip(1).map(|op| &module[op]) {
        let mut types = op.operands.iter().chain(&op.results).map(|&value| module.ty(value));
        if let Some(ty) = types.find(|ty| !is_device_type(ty)) {
            return Err(Obstacle::at(op, format!("`{}` on `{ty}`", op.kind)));
        }
        if op.is(MemRef::AssumeAlignment) && !is_alignment_kept(module, op) {
            return Err(Obstacle::at(
                op,
                format!("an alignment of more than {KEPT_ALIGNMENT} bytes"),
            ));
        }
    }
    // Passes may remove an allocation, but where a launch runs should not depend on them.
    place_allocations(module, function).map(drop)
}

/// Admits a kernel to the emitter, and makes its allocations private memory.
pub(super) fn admit_core(module: &mut Module, function: Op) -> Result<(), Obstacle> {
    let private = place_allocations(module, function)?;
    for op in module.walk(function).skip(1).map(|op| &module[op]) {
        let what = match op.kind {
            OpKind::MemRef(MemRef::AtomicRmw | MemRef::GenericAtomicRmw) => {
                let ty = module.ty(op.result());
                if op.operands.iter().any(|it| private.contains(it)) {
                    "an atomic update of private memory".into()
                } else if ty.width().is_none_or(|width| width > 64) {
                    format!("an atomic update of `{ty}`")
                } else {
                    continue;
                }
            }
            OpKind::Gpu(Gpu::Printf) if op.operands.len() > MOST_PRINTED => {
                format!("`gpu.printf` of more than {MOST_PRINTED} values")
            }
            OpKind::Vector(Vector::Print)
                if op.operands.iter().any(|&it| module.ty(it).width() > Some(64)) =>
            {
                "`vector.print` of more than 64 bits".into()
            }
            kind if is_device_op(kind) => continue,
            kind => format!("`{kind}`"),
        };
        return Err(Obstacle::at(op, what));
    }
    Ok(())
}

fn is_device_op(kind: OpKind) -> bool {
    match kind {
        OpKind::Arith(kind) => kind != Arith::RemF,
        OpKind::Math(kind) => crate::passes::lower::math::is_device_instruction(kind),
        OpKind::Irjit(kind) => !matches!(
            kind,
            Irjit::Own
                | Irjit::IsUnique
                | Irjit::Retain
                | Irjit::Release
                | Irjit::Parallel
                | Irjit::ThreadCount
                | Irjit::Intrinsic
                | Irjit::UsesDevice
                | Irjit::StaysOnCpu
                | Irjit::Launch
        ),
        OpKind::Scf(_) | OpKind::Cf(_) | OpKind::MemRef(_) | OpKind::Complex(_) | OpKind::Ub(_) => {
            true
        }
        OpKind::Vector(_) | OpKind::Func(Func::Return) | OpKind::Gpu(Gpu::Printf) => true,
        _ => false,
    }
}

/// A thread has no heap. But its kernel is one function, so memory on its stack lasts long enough
/// unless a loop hands it on to a later round. Gives the memrefs that may view such memory.
fn place_allocations(module: &mut Module, function: Op) -> Result<FxHashSet<Value>, Obstacle> {
    let flow = Flow::of(module, function);
    let is_allocation = |&op: &Op| module[op].is(MemRef::Alloc) || module[op].is(MemRef::Alloca);
    let mut allocations: Vec<_> = module.walk(function).filter(is_allocation).collect();
    let is_handing = |op: &&Operation| op.def().has(Traits::TERMINATOR);
    let handing = module.walk(function).map(|op| &module[op]).filter(is_handing);
    let handed_on = flow.before(handing.flat_map(|op| op.operands.iter().copied()));
    let mut room = PRIVATE_BYTES;
    for &id in &allocations {
        let op = &module[id];
        let bytes = byte_size(module.ty(op.result()));
        let bytes = bytes
            .ok_or_else(|| Obstacle::at(op, "an allocation with a dynamic size or a layout"))?;
        let alignment = memref::Aligned::of(module, op).alignment.unwrap_or(0) as u64;
        room = room.checked_sub(bytes.saturating_add(alignment)).ok_or_else(|| {
            Obstacle::at(
                op,
                format!("more than {} KiB of memory for a thread", PRIVATE_BYTES >> 10),
            )
        })?;
        if bytes > 0
            && handed_on.contains(&op.result())
            && module.ancestors(id).any(|it| may_repeat(module, it))
        {
            return Err(Obstacle::at(op, "an allocation that outlives a round of its loop"));
        }
        module[id].kind = MemRef::Alloca.into();
    }
    allocations.retain(|&op| byte_size(module.ty(module[op].result())) != Some(0));
    Ok(flow.after(allocations.iter().map(|&op| module[op].result())))
}

fn may_repeat(module: &Module, op: Op) -> bool {
    let op = &module[op];
    is_loop(op) || op.regions.iter().any(|&it| module[it].blocks.len() > 1)
}
