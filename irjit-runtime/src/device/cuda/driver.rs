//! The functions of the CUDA driver that irjit calls, and their errors.

use super::sys::*;
use crate::error::{Error, ErrorKind, Result, unavailable};
use crate::os::Library;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::{mem, ptr};

macro_rules! functions {
    ($($name:ident($($param:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Driver {
            $(pub(super) $name: unsafe extern "C" fn($($param),*) -> CUresult,)*
        }

        impl Driver {
            pub(super) fn open() -> Result<Self> {
                let library = open_library()?;
                Ok(Self {$(
                    // SAFETY: this is the function's type in `cuda.h`, and the library stays open.
                    $name: unsafe {
                        mem::transmute::<*const (), unsafe extern "C" fn($($param),*) -> CUresult>(
                            find(&library, stringify!($name))?,
                        )
                    },
                )*})
            }
        }
    };
}

functions! {
    cuInit(c_uint);
    cuGetErrorName(CUresult, *mut *const c_char);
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

fn open_library() -> Result<Library> {
    // SAFETY: the driver's initialisers are trusted, as any installed library's are.
    unsafe { Library::open(Library::CUDA_DRIVER.as_ref()) }
        .map_err(|reason| unavailable(format!("the CUDA driver cannot be opened: {reason}")))
}

fn find(library: &Library, name: &str) -> Result<*const ()> {
    let found = library.find(name).map(ptr::with_exposed_provenance);
    found.ok_or_else(|| unavailable(format!("the CUDA driver lacks `{name}`")))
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
    pub(super) fn check(&self, function: &str, code: CUresult) -> Result<()> {
        if code == CUDA_SUCCESS { Ok(()) } else { Err(self.error(function, code)) }
    }

    #[cold]
    fn error(&self, function: &str, code: CUresult) -> Error {
        let mut text = ptr::null();
        // SAFETY: on success the driver gives a static C string.
        let name = match unsafe { (self.cuGetErrorName)(code, &mut text) } {
            // SAFETY: as above.
            CUDA_SUCCESS => unsafe { CStr::from_ptr(text) }.to_string_lossy(),
            _ => format!("error {}", code.0).into(),
        };
        let kind = match code == CUDA_ERROR_OUT_OF_MEMORY {
            true => ErrorKind::Allocation,
            false => ErrorKind::Unavailable,
        };
        let function = function.trim_end_matches("_v2");
        Error::new(kind, format!("the CUDA driver's `{function}` failed with {name}"))
    }
}
