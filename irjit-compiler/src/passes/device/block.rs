//! A thread's place in its thread block, and the memory that the thread block shares.
//!
//! All shared memory is one array whose size the launch gives, since a static one could have only
//! 48 KiB. The threads zero it together before they do anything else.

use super::Obstacle;
use crate::cuda::{LARGEST_SIZES, MOST_SHARED_BYTES};
use crate::prelude::*;
use irjit_abi::memory::ALIGNMENT;
use irjit_ir::dialects::irjit::Coordinate;

/// In the order of [`LARGEST_SIZES`], against which the launch's sizes have been checked.
const COORDINATES: [Coordinate; 6] = [
    Coordinate::BlockX,
    Coordinate::BlockY,
    Coordinate::BlockZ,
    Coordinate::ThreadX,
    Coordinate::ThreadY,
    Coordinate::ThreadZ,
];

/// The alignment of the array's start.
const SHARED_ALIGNMENT: u64 = ALIGNMENT as u64;

/// The bytes of dynamic shared memory that a launch asks for.
fn dynamic_bytes(b: &mut Builder, launch: Op) -> Value {
    match b[launch].dynamic_shared_size() {
        Some(bytes) => b.resize_int(bytes, &Type::Index, false),
        None => b.index(0),
    }
}

/// The bytes of a memref with a static shape and no layout.
pub(super) fn byte_size(ty: &Type) -> Option<u64> {
    ty.static_shape().filter(|_| ty.has_identity_layout())?;
    ty.element().byte_size()?.checked_mul(ty.element_count()?.try_into().ok()?)
}

/// Where a thread is.
pub(super) struct Thread {
    /// Its number in its thread block, x fastest. Each 32 threads form a subgroup.
    pub number: Value,
    /// How many threads the thread block has.
    pub count: Value,
    pub constant_block: Option<[i64; 3]>,
    /// The last of the ops that work these out.
    ready: Op,
}

impl Thread {
    /// Also gives the ids and the sizes that the launch's body takes.
    pub fn begin(b: &mut Builder, launch: Op) -> (Self, Vec<Value>) {
        let sizes = b[launch].launch_sizes();
        let known = sizes.map(|size| b.constant_int(size));
        let mut args = Vec::new();
        for ((which, limit), size) in COORDINATES.into_iter().zip(LARGEST_SIZES).zip(known) {
            let below = size.unwrap_or(limit).clamp(1, limit);
            let read = NewOp::new(Irjit::Coordinate)
                .with(irjit::ThreadCoordinate::which, which)
                .result(Type::Index);
            args.push(match below {
                1 => b.index(0),
                _ => b.value(read.with(irjit::ThreadCoordinate::below, below)),
            });
        }
        let strides = [b.index(1), sizes[3], b.mul(sizes[3], sizes[4])];
        let (number, count) = (b.dot(&args[3..], &strides), b.mul(strides[2], sizes[5]));
        let constant_block = (|| Some([known[3]?, known[4]?, known[5]?]))();
        let ready = b[b.block].ops[b[b.block].ops.len() - 1];
        args.extend(sizes);
        (Self { number, count, constant_block, ready }, args)
    }

    /// Builds at the start of the kernel, where only the thread's place is known.
    pub fn at_start<T>(&self, module: &mut Module, build: impl FnOnce(&mut Builder) -> T) -> T {
        let (entry, span) = (module[self.ready].parent, module[self.ready].span);
        let entry = entry.expect("the op is in the kernel");
        let at = module[entry].ops.iter().position(|&op| op == self.ready).map_or(0, |at| at + 1);
        let rest = module[entry].ops.split_off(at);
        let built = build(&mut Builder::new(module, entry, span));
        module[entry].ops.extend(rest);
        built
    }
}

/// The static part of the shared array, as far as it has been given out.
#[derive(Default)]
pub(super) struct Shared {
    bytes: u64,
}

impl Shared {
    /// The memory for the launch's workgroup attributions.
    pub fn attributions(&mut self, b: &mut Builder, launch: Op) -> Result<Vec<Value>, Obstacle> {
        let types = b.types(b.attributions(launch)[0]);
        types.into_iter().map(|ty| self.allocate(b, ty)).collect()
    }

    pub fn allocate(&mut self, b: &mut Builder, ty: Type) -> Result<Value, Obstacle> {
        let place = byte_size(&ty).filter(|&bytes| bytes <= MOST_SHARED_BYTES).map(|bytes| {
            let start =
                self.bytes.next_multiple_of(bytes.next_power_of_two().min(SHARED_ALIGNMENT));
            start..start + bytes
        });
        let Some(place) = place.filter(|place| place.end <= MOST_SHARED_BYTES) else {
            return Err(Obstacle {
                span: b.span,
                what: format!("this much workgroup memory, `{ty}`,"),
            });
        };
        self.bytes = place.end;
        Ok(shared(b, place.start, &[], ty))
    }

    /// Puts the dynamic part after the static one and zeroes both. Gives where the former begins.
    pub fn finish(self, module: &mut Module, function: Op, launch: Op, thread: &Thread) -> i64 {
        let start = self.bytes.next_multiple_of(SHARED_ALIGNMENT);
        let mut has_dynamic = false;
        rewrite(module, function, |b, id| {
            let ty = b[id].is(Gpu::DynamicSharedMemory).then(|| b.ty(b[id].result()).clone())?;
            let bytes = dynamic_bytes(b, launch);
            has_dynamic = true;
            Some(smallvec![shared(b, start, &[bytes], ty)])
        });
        if start > 0 || has_dynamic {
            thread.at_start(module, |b| zero(b, launch, start as i64, thread));
        }
        start as i64
    }
}

/// The size of the whole array: a number of 32-bit words.
pub(super) fn total_bytes(b: &mut Builder, launch: Op, static_bytes: i64) -> Value {
    let dynamic = dynamic_bytes(b, launch);
    let padded = b.binary_imm(Arith::AddI, dynamic, static_bytes + 3);
    b.binary_imm(Arith::AndI, padded, !3)
}

fn shared(b: &mut Builder, start: u64, sizes: &[Value], ty: Type) -> Value {
    let op = NewOp::new(Irjit::Shared).group(sizes).with(irjit::Shared::start, start as i64);
    b.value(op.result(ty))
}

fn zero(b: &mut Builder, launch: Op, static_bytes: i64, thread: &Thread) {
    let bytes = total_bytes(b, launch, static_bytes);
    let (count, nothing) = (b.binary_imm(Arith::ShRUI, bytes, 2), b.int(0, &Type::I32));
    let words = shared(b, 0, &[count], Type::memref(&[Extent::Dynamic], Type::I32));
    let each = b.for_op([thread.number, count, thread.count], &[], |b, at, _| {
        b.store_proven(nothing, words, &[at]);
        Values::new()
    });
    b[each].facts.add(Fact::Proven);
    b.build(NewOp::new(Irjit::Barrier));
}
