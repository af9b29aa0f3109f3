//! The functions of the CUDA driver that irjit calls, and their errors.
//!
//! `cudarc` finds the library and gives the types. Its own wrappers panic on a missing symbol, and
//! return a Rust enum that a newer driver's code need not fit, so the functions are looked up here,
//! all at once, and return integers.

use crate::device::unavailable;
use crate::error::{Error, ErrorKind, Result};
use cudarc::driver::sys::{self, *};
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

/// A `CUresult`.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub(super) struct Code(c_uint);

impl Code {
    pub(super) fn is(self, known: CUresult) -> bool {
        self.0 == known as c_uint
    }
}

macro_rules! functions {
    ($($name:ident($($param:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Driver {
            $(pub(super) $name: unsafe extern "C" fn($($param),*) -> Code,)*
            cuGetErrorName: unsafe extern "C" fn(Code, *mut *const c_char) -> Code,
        }

        impl Driver {
            pub(super) fn open() -> Result<Self> {
                // SAFETY: the driver's initialisers are trusted, as any installed library's are.
                if !unsafe { sys::is_culib_present() } {
                    return Err(unavailable("the CUDA driver, libcuda.so.1, was not found"));
                }
                $(let _: unsafe fn($($param),*) -> CUresult = sys::$name;)*
                // SAFETY: the line above holds each signature against `cudarc`'s.
                unsafe {
                    Ok(Self {
                        $($name: find(stringify!($name))?,)*
                        cuGetErrorName: find("cuGetErrorName")?,
                    })
                }
            }
        }
    };
}

functions! {
    cuInit(c_uint);
    cuDriverGetVersion(*mut c_int);
    cuDeviceGet(*mut CUdevice, c_int);
    cuDeviceGetName(*mut c_char, c_int, CUdevice);
    cuDeviceTotalMem_v2(*mut usize, CUdevice);
    cuDeviceGetAttribute(*mut c_int, CUdevice_attribute, CUdevice);
    cuDevicePrimaryCtxRetain(*mut CUcontext, CUdevice);
    cuCtxPushCurrent_v2(CUcontext);
    cuCtxPopCurrent_v2(*mut CUcontext);
    cuCtxSetLimit(CUlimit, usize);
    cuModuleLoadDataEx(*mut CUmodule, *const c_void, c_uint, *mut CUjit_option, *mut *mut c_void);
    cuModuleUnload(CUmodule);
    cuModuleGetFunction(*mut CUfunction, CUmodule, *const c_char);
    cuFuncGetAttribute(*mut c_int, CUfunction_attribute, CUfunction);
    cuFuncSetAttribute(CUfunction, CUfunction_attribute, c_int);
    cuMemAlloc_v2(*mut CUdeviceptr, usize);
    cuMemAllocManaged(*mut CUdeviceptr, usize, c_uint);
    cuMemFree_v2(CUdeviceptr);
    cuMemHostAlloc(*mut *mut c_void, usize, c_uint);
    cuMemHostGetDevicePointer_v2(*mut CUdeviceptr, *mut c_void, c_uint);
    cuMemPrefetchAsync(CUdeviceptr, usize, CUdevice, CUstream);
    cuMemcpyHtoD_v2(CUdeviceptr, *const c_void, usize);
    cuMemcpyDtoH_v2(*mut c_void, CUdeviceptr, usize);
    cuLaunchKernel(
        CUfunction, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, CUstream,
        *mut *mut c_void, *mut *mut c_void
    );
    cuStreamSynchronize(CUstream);
}

/// # Safety
/// The library must be present, and `F` the function's type.
unsafe fn find<F: Copy>(name: &str) -> Result<F> {
    // SAFETY: the caller vouches for both, and `cudarc` never closes the library.
    let found = unsafe { sys::culib().get::<F>(name.as_bytes()) };
    found.map(|it| *it).map_err(|_| unavailable(format!("the CUDA driver lacks `{name}`")))
}

/// Calls a function of the driver, and gives a `Result` that names it.
macro_rules! call {
    ($driver:expr, $name:ident($($arg:expr),* $(,)?)) => {
        $driver.check(stringify!($name), ($driver.$name)($($arg),*))
    };
}

/// As [`call`], for a function whose first parameter is where its result goes.
macro_rules! ask {
    ($driver:expr, $name:ident($($arg:expr),* $(,)?)) => {{
        let mut answer = Default::default();
        $crate::device::card::driver::call!($driver, $name(&mut answer, $($arg),*)).map(|()| answer)
    }};
}

pub(super) use {ask, call};

impl Driver {
    pub(super) fn check(&self, function: &str, code: Code) -> Result<()> {
        if code.is(CUresult::CUDA_SUCCESS) { Ok(()) } else { Err(self.error(function, code)) }
    }

    #[cold]
    fn error(&self, function: &str, code: Code) -> Error {
        let mut text = std::ptr::null();
        // SAFETY: on success the driver gives a static C string.
        let name = match unsafe { (self.cuGetErrorName)(code, &mut text) } {
            // SAFETY: as above.
            Code(0) => unsafe { CStr::from_ptr(text) }.to_string_lossy(),
            _ => format!("error {}", code.0).into(),
        };
        let kind = match code.is(CUresult::CUDA_ERROR_OUT_OF_MEMORY) {
            true => ErrorKind::Allocation,
            false => ErrorKind::Unavailable,
        };
        let function = function.trim_end_matches("_v2");
        Error::new(kind, format!("the CUDA driver's `{function}` failed with {name}"))
    }
}
