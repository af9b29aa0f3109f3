//! Launches on a device, and the memory that stays there.

use super::print;
use crate::call::context::Context;
use crate::device::{self, Card};
use crate::error::{Error, ErrorKind, Result};
use irjit_abi::call::{self as abi, Status};
use irjit_abi::device::{Kernel, Launch, Place};
use irjit_abi::memory::Block;
use irjit_abi::trap::Position;

pub(super) unsafe extern "C" fn place(context: *mut abi::Context, kernel: *const Kernel) -> Place {
    // SAFETY: the context and the kernel are the caller's.
    let (context, kernel) = unsafe { (Context::from_abi(context), &*kernel) };
    // SAFETY: the kernel is of the image that runs in the context.
    let can_run = |card: &'static Card| unsafe { card.can_run(context.functions(), kernel) };
    match device::in_use().and_then(|card| card.map_or(Ok(false), can_run)) {
        Ok(true) => Place::Device,
        Ok(false) => Place::Cpu,
        Err(error) => {
            _ = context.fail(at_launch(error, context, kernel));
            Place::Failed
        }
    }
}

pub(super) extern "C" fn is_required() -> u32 {
    device::is_required().into()
}

pub(super) unsafe extern "C" fn launch(
    context: *mut abi::Context,
    kernel: *const Kernel,
    launch: *const Launch,
) -> Status {
    // SAFETY: all three are the caller's.
    let (context, kernel, launch) = unsafe { (Context::from_abi(context), &*kernel, &*launch) };
    let run = || -> Result<_> {
        let no_device = || Error::new(ErrorKind::Unavailable, "no device is in use");
        // SAFETY: the kernel is of the image that runs in the context, and so is the launch.
        unsafe {
            device::in_use()?.ok_or_else(no_device)?.launch(context.functions(), kernel, launch)
        }
    };
    // The driver prints into C's buffer when the kernel has ended.
    let crosses_buffers = kernel.flags & Kernel::PRINTS != 0 && !print::is_through_c();
    if crosses_buffers {
        print::flush_output();
    }
    let outcome = run();
    if crosses_buffers {
        crate::os::flush_c_output();
    }
    match outcome {
        Ok(None) => Status::Ok,
        Ok(Some(failure)) => context
            .fail(context.code().image.failed_check(failure.trap as u32 - 1, &failure.values)),
        Err(error) => context.fail(at_launch(error, context, kernel)),
    }
}

fn at_launch(error: Error, context: &Context<'_>, kernel: &Kernel) -> Error {
    let position = Position { line: kernel.line as u32, column: kernel.column as u32 };
    error.at(context.code().image.environment().origin.place(position))
}

pub(super) unsafe extern "C" fn allocate(
    context: *mut abi::Context,
    len: usize,
    alignment: usize,
    zeroed: u32,
) -> *mut Block {
    // SAFETY: the context is the caller's.
    let context = unsafe { Context::from_abi(context) };
    // If the device cannot be had, the launch says so.
    let card = device::in_use().ok().flatten();
    context.allocate_for(card, len, alignment, zeroed != 0).unwrap_or(std::ptr::null_mut())
}
