//! The types and numbers of the driver's API, under the names that `cuda.h` gives them.
//!
//! Its enums are integers here, because a newer driver may give a value that is not listed.

#![allow(non_camel_case_types)]

use std::ffi::{c_int, c_uint, c_void};

pub(super) type CUdevice = c_int;
pub(super) type CUdeviceptr = u64;
pub(super) type CUcontext = *mut c_void;
pub(super) type CUmodule = *mut c_void;
pub(super) type CUfunction = *mut c_void;
pub(super) type CUstream = *mut c_void;
pub(super) type CUdevice_attribute = c_uint;
pub(super) type CUfunction_attribute = c_uint;
pub(super) type CUjit_option = c_uint;
pub(super) type CUlimit = c_uint;

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub(super) struct CUresult(pub(super) c_uint);

pub(super) const CUDA_SUCCESS: CUresult = CUresult(0);
pub(super) const CUDA_ERROR_OUT_OF_MEMORY: CUresult = CUresult(2);
pub(super) const CUDA_ERROR_NO_BINARY_FOR_GPU: CUresult = CUresult(209);
pub(super) const CUDA_ERROR_JIT_COMPILER_NOT_FOUND: CUresult = CUresult(221);
pub(super) const CUDA_ERROR_UNSUPPORTED_PTX_VERSION: CUresult = CUresult(222);
pub(super) const CUDA_ERROR_JIT_COMPILATION_DISABLED: CUresult = CUresult(223);

pub(super) const CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: CUdevice_attribute = 2;
pub(super) const CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: CUdevice_attribute = 3;
pub(super) const CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: CUdevice_attribute = 4;
pub(super) const CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: CUdevice_attribute = 5;
pub(super) const CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y: CUdevice_attribute = 6;
pub(super) const CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: CUdevice_attribute = 7;
pub(super) const CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: CUdevice_attribute = 75;
pub(super) const CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: CUdevice_attribute = 76;
pub(super) const CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS: CUdevice_attribute = 89;
pub(super) const CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: CUdevice_attribute = 97;

pub(super) const CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: CUfunction_attribute = 0;
pub(super) const CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: CUfunction_attribute = 1;
pub(super) const CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: CUfunction_attribute = 8;

pub(super) const CU_JIT_ERROR_LOG_BUFFER: CUjit_option = 5;
pub(super) const CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: CUjit_option = 6;

pub(super) const CU_LIMIT_PRINTF_FIFO_SIZE: CUlimit = 1;
pub(super) const CU_MEM_ATTACH_GLOBAL: c_uint = 1;
pub(super) const CU_MEMHOSTALLOC_DEVICEMAP: c_uint = 2;
