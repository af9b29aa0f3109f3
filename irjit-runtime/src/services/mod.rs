//! The functions that compiled code calls: one for each [`RuntimeFn`], which documents it.
//!
//! Each trusts its caller to pass what that documentation says.

mod device;
mod memref;
mod parallel;
mod print;
mod profile;

pub use print::general;
pub use print::printing_through_c;
pub use profile::sample_lines;

use crate::array::footprint::{Footprint, NoFootprint};
use crate::call::context::Context;
use crate::os::{Routine, routine};
use irjit_abi::call::{self as abi, Status};
use irjit_abi::memory::{Block, Lent};
use irjit_abi::symbol::{RuntimeFn, TRAP_VALUES};
use irjit_abi::trap::Position;
use std::ffi::c_void;
use std::time::SystemTime;
use std::{ptr, slice};

pub(crate) fn address(function: RuntimeFn) -> Routine {
    match function {
        RuntimeFn::Trap => routine!(trap(context, image, number, values)),
        RuntimeFn::TrapWith => routine!(trap_with(context, number, a, b, c, d)),
        RuntimeFn::Allocate => routine!(allocate(context, len, alignment, zeroed)),
        RuntimeFn::AllocateTemporary => {
            routine!(allocate_temporary(context, len, alignment, zeroed))
        }
        RuntimeFn::Free => routine!(free(context, block)),
        RuntimeFn::Lends => routine!(lends(lent, view)),
        RuntimeFn::StackLimit => routine!(stack_limit()),
        RuntimeFn::TakeTurn => routine!(take_turn(context, image)),
        RuntimeFn::Parallel => {
            routine!(parallel::run_at_once(context, body, captures, count, grain))
        }
        RuntimeFn::ParallelLoop => {
            routine!(parallel::run(context, body, captures, count, grain, wake))
        }
        RuntimeFn::ThreadCount => routine!(parallel::thread_count()),
        RuntimeFn::PrintText => routine!(print::text(context, text, len)),
        RuntimeFn::PrintSigned => routine!(print::signed(context, value)),
        RuntimeFn::PrintUnsigned => routine!(print::unsigned(context, value)),
        RuntimeFn::PrintFloat => routine!(print::float(context, value)),
        RuntimeFn::PrintFormatted => routine!(print::formatted(context, conversion, bits)),
        RuntimeFn::PrintMemRef => routine!(memref::print(context, view, element, style)),
        RuntimeFn::VerifyMemRef => routine!(memref::verify(context, left, right, element, layout)),
        RuntimeFn::PrintFlops => routine!(print::flops(context, flops)),
        RuntimeFn::Clock => routine!(clock()),
        RuntimeFn::Place => routine!(device::place(context, kernel)),
        RuntimeFn::Launch => routine!(device::launch(context, kernel, launch)),
        RuntimeFn::AllocateForDevice => routine!(device::allocate(context, len, alignment, zeroed)),
        RuntimeFn::IsDeviceRequired => routine!(device::is_required()),
        RuntimeFn::Locate => routine!(locate(context, line, column)),
        RuntimeFn::ReachLine => routine!(profile::reach_line(line)),
    }
}

/// The image is not needed: only one runs in a context.
unsafe extern "C" fn trap(
    context: *mut abi::Context,
    _image: *const c_void,
    number: u32,
    values: *const i64,
) {
    // SAFETY: the context is the caller's.
    let context = unsafe { Context::from_abi(context) };
    let image = &context.code().image;
    let trap = image.trap(number);
    // SAFETY: the code passes as many values as its trap has.
    let values: Vec<_> = (0..trap.value_count()).map(|n| unsafe { *values.add(n) }).collect();
    _ = context.fail(image.failed_check(number, &values));
}

unsafe extern "C" fn trap_with(
    context: *mut abi::Context,
    number: u32,
    a: i64,
    b: i64,
    c: i64,
    d: i64,
) {
    let values: [i64; TRAP_VALUES] = [a, b, c, d];
    // SAFETY: the context is the caller's, and the trap has no more values than these.
    unsafe { trap(context, ptr::null(), number, values.as_ptr()) }
}

unsafe extern "C" fn locate(context: *mut abi::Context, line: u32, column: u32) {
    // SAFETY: the context is the caller's.
    unsafe { Context::from_abi(context) }.locate_failure(Position { line, column });
}

unsafe extern "C" fn allocate(
    context: *mut abi::Context,
    len: usize,
    alignment: usize,
    zeroed: u32,
) -> *mut Block {
    // SAFETY: the context is the caller's.
    let context = unsafe { Context::from_abi(context) };
    context.allocate(len, alignment, zeroed != 0).unwrap_or(ptr::null_mut())
}

unsafe extern "C" fn allocate_temporary(
    context: *mut abi::Context,
    len: usize,
    alignment: usize,
    zeroed: u32,
) -> *mut Block {
    // SAFETY: the context is the caller's.
    let context = unsafe { Context::from_abi(context) };
    context.allocate_temporary(len, alignment, zeroed != 0).unwrap_or(ptr::null_mut())
}

unsafe extern "C" fn free(context: *mut abi::Context, block: *mut Block) {
    // SAFETY: the context is the caller's, and the block is counted and still live.
    drop(unsafe { Context::from_abi(context).release(block) });
}

unsafe extern "C" fn lends(lent: *const Lent, view: *const Lent) -> u32 {
    // SAFETY: both describe `rank` sizes and strides.
    let [lent, view] = [lent, view].map(|each| unsafe {
        let Lent { data, element_size, rank, sizes, strides } = *each;
        let (sizes, strides) = match rank {
            0 => (&[][..], &[][..]),
            _ => (slice::from_raw_parts(sizes, rank), slice::from_raw_parts(strides, rank)),
        };
        Footprint::new(data.addr(), element_size, sizes, strides)
    });
    u32::from(match (lent, view) {
        (_, Err(NoFootprint::Empty)) => true,
        (Ok(lent), Ok(view)) => lent.contains(&view),
        _ => false,
    })
}

extern "C" fn stack_limit() -> usize {
    crate::stack::limit()
}

unsafe extern "C" fn take_turn(context: *mut abi::Context, _image: *const c_void) -> Status {
    // SAFETY: the context is the caller's.
    let context = unsafe { Context::from_abi(context) };
    context.take_turn().map_or_else(|error| context.fail(error), |()| Status::Ok)
}

extern "C" fn clock() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0.0, |time| time.as_secs_f64())
}
