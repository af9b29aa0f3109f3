//! The few calls of NVIDIA's driver that a plain copy on the card takes, with nothing of irjit's.

use crate::Outcome;
use libloading::Library;
use std::ffi::{c_int, c_uint, c_void};

/// Calls a function of the driver with arguments of these types.
macro_rules! call {
    ($driver:expr, $name:ident($($arg:expr => $ty:ty),*)) => {
        match $driver.get::<unsafe extern "C" fn($($ty),*) -> c_uint>(stringify!($name))?($($arg),*) {
            0 => Outcome::Ok(()),
            code => Err(format!("`{}` failed with {code}", stringify!($name)).into()),
        }
    };
}

/// Gives `time` a function that copies between two allocations of `bytes`, and waits.
pub fn with_copy<T>(
    bytes: usize,
    time: impl FnOnce(&dyn Fn() -> Outcome) -> Outcome<T>,
) -> Outcome<T> {
    let (mut device, mut context, mut from, mut to) = (0, std::ptr::null_mut(), 0, 0);
    // SAFETY: the types are those of `cuda.h`, and both allocations have the bytes.
    unsafe {
        let driver = Library::new(if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" })?;
        call!(driver, cuDeviceGet(&mut device => *mut c_int, 0 => c_int))?;
        call!(driver, cuDevicePrimaryCtxRetain(&mut context => *mut *mut c_void, device => c_int))?;
        call!(driver, cuCtxPushCurrent_v2(context => *mut c_void))?;
        call!(driver, cuMemAlloc_v2(&mut from => *mut u64, bytes => usize))?;
        call!(driver, cuMemAlloc_v2(&mut to => *mut u64, bytes => usize))?;
        let outcome = time(&|| {
            call!(driver, cuMemcpyDtoD_v2(to => u64, from => u64, bytes => usize))?;
            call!(driver, cuStreamSynchronize(std::ptr::null_mut() => *mut c_void))
        });
        call!(driver, cuMemFree_v2(from => u64))?;
        call!(driver, cuMemFree_v2(to => u64))?;
        call!(driver, cuCtxPopCurrent_v2(&mut context => *mut *mut c_void))?;
        outcome
    }
}
