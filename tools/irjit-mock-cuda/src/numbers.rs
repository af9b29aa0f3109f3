//! The numbers of `cuda.h`. They are not taken from the runtime, so that a slip there shows.

use std::ffi::c_uint;

pub const CUDA_SUCCESS: c_uint = 0;
pub const CUDA_ERROR_INVALID_VALUE: c_uint = 1;
pub const CUDA_ERROR_OUT_OF_MEMORY: c_uint = 2;
pub const CUDA_ERROR_NOT_INITIALIZED: c_uint = 3;
pub const CUDA_ERROR_NO_DEVICE: c_uint = 100;
pub const CUDA_ERROR_INVALID_CONTEXT: c_uint = 201;
pub const CUDA_ERROR_INVALID_PTX: c_uint = 218;
pub const CUDA_ERROR_UNSUPPORTED_PTX_VERSION: c_uint = 222;
pub const CUDA_ERROR_INVALID_HANDLE: c_uint = 400;
pub const CUDA_ERROR_NOT_FOUND: c_uint = 500;
pub const CUDA_ERROR_ILLEGAL_ADDRESS: c_uint = 700;

pub const CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: c_uint = 2;
pub const CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: c_uint = 3;
pub const CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: c_uint = 4;
pub const CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: c_uint = 5;
pub const CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y: c_uint = 6;
pub const CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: c_uint = 7;
pub const CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: c_uint = 75;
pub const CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: c_uint = 76;
pub const CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS: c_uint = 89;
pub const CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: c_uint = 97;

pub const CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: c_uint = 0;
pub const CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: c_uint = 1;
pub const CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: c_uint = 8;

pub const CU_JIT_ERROR_LOG_BUFFER: c_uint = 5;
pub const CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: c_uint = 6;

pub const CU_MEM_ATTACH_GLOBAL: c_uint = 1;
pub const CU_MEMHOSTALLOC_DEVICEMAP: c_uint = 2;
