//! Launches on a device.

use crate::call::context::Context;
use crate::error::{Error, ErrorKind};
use irjit_abi::call::{self as abi, Status};
use irjit_abi::device::{Kernel, Launch, Place};

pub(super) extern "C" fn place(_: *mut abi::Context, _: *const Kernel) -> Place {
    Place::Cpu
}

pub(super) unsafe extern "C" fn launch(
    context: *mut abi::Context,
    _: *const Kernel,
    _: *const Launch,
) -> Status {
    // SAFETY: the context is the caller's.
    let context = unsafe { Context::from_abi(context) };
    context.fail(Error::new(ErrorKind::Unavailable, "no device is in use"))
}
