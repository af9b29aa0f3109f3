//! The driver's functions, as far as irjit and its tests call them. Handles are small integers.

#![allow(non_snake_case)]

use crate::card::{self, Card, DEPTH, Function, Needs, Outcome, Refusal, require, serve, setting};
use crate::memory::Kind;
use crate::numbers::*;
use crate::ptx::{Launch, Module};
use std::ffi::{CStr, c_char, c_int, c_uint};
use std::slice;

const CONTEXT: usize = 0xc0de;

macro_rules! driver {
    ($($needs:ident fn $name:ident($card:pat $(, $param:ident: $ty:ty)*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        unsafe extern "C" fn $name($($param: $ty),*) -> c_uint {
            // SAFETY: the caller's pointers are as the driver's documentation asks.
            serve(stringify!($name), Needs::$needs, |$card| unsafe { $body; Ok(()) })
        }
    )*};
}

driver! {
    Nothing fn cuInit(card, flags: c_uint) {
        require(flags == 0, "the flags must be zero")?;
        card.is_initialised = true;
    }
    Nothing fn cuDriverGetVersion(_, version: *mut c_int) {
        *version = 12040;
    }
    Nothing fn cuGetErrorName(_, code: c_uint, name: *mut *const c_char) {
        *name = error_name(code)?.as_ptr();
    }
    Init fn cuDeviceGet(_, device: *mut c_int, ordinal: c_int) {
        require(ordinal == 0, "there is one device")?;
        *device = 0;
    }
    Init fn cuDeviceGetName(_, name: *mut u8, len: c_int, _device: c_int) {
        write_text("mock card", slice::from_raw_parts_mut(name, len as usize));
    }
    Init fn cuDeviceTotalMem_v2(_, bytes: *mut usize, _device: c_int) {
        *bytes = card::MEMORY_BYTES;
    }
    Init fn cuDeviceGetAttribute(_, value: *mut c_uint, which: c_uint, _device: c_int) {
        *value = device_attribute(which)?;
    }
    Init fn cuDevicePrimaryCtxRetain(card, context: *mut usize, _device: c_int) {
        (card.is_retained, *context) = (true, CONTEXT);
    }
    Init fn cuCtxPushCurrent_v2(card, context: usize) {
        require(context == CONTEXT && card.is_retained, "no such context")?;
        DEPTH.set(DEPTH.get() + 1);
    }
    Init fn cuCtxPopCurrent_v2(_, context: *mut usize) {
        require(DEPTH.get() > 0, "no context is current on this thread")?;
        DEPTH.set(DEPTH.get() - 1);
        *context = CONTEXT;
    }
    Context fn cuCtxSetLimit(card, _limit: c_uint, _value: usize) {
        require(card.modules.is_empty(), "limits must be set before any kernel is loaded")?;
    }

    Context fn cuModuleLoadDataEx(
        card, handle: *mut usize, text: *const c_char,
        count: c_uint, options: *const c_uint, values: *const usize
    ) {
        let text = CStr::from_ptr(text).to_string_lossy();
        let module = Module::load(&text, &mut card.memory).map_err(|reason| {
            let value = |option| {
                let at = (0..count as usize).find(|&at| *options.add(at) == option);
                at.map(|at| *values.add(at))
            };
            if let Some(log) = value(CU_JIT_ERROR_LOG_BUFFER)
                && let Some(len) = value(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
            {
                write_text(&reason, slice::from_raw_parts_mut(log as *mut u8, len));
            }
            Refusal(CUDA_ERROR_INVALID_PTX, reason)
        })?;
        *handle = card.new_handle();
        card.modules.insert(*handle, module.into());
    }
    Context fn cuModuleUnload(card, handle: usize) {
        require(card.queue.is_empty(), "a kernel may still be running")?;
        require(card.modules.remove(&handle).is_some(), "no such module")?;
    }
    Context fn cuModuleGetFunction(card, handle: *mut usize, module: usize, name: *const c_char) {
        let name = CStr::from_ptr(name).to_string_lossy();
        let index = card.modules.get(&module).and_then(|module| module.entry(&name));
        let index = index.ok_or_else(|| Refusal(CUDA_ERROR_NOT_FOUND, format!("no `{name}`")))?;
        let most_shared_bytes = card::DEFAULT_SHARED_BYTES;
        *handle = card.new_handle();
        card.functions.insert(*handle, Function { module, index, most_shared_bytes });
    }
    Context fn cuFuncGetAttribute(card, value: *mut c_uint, which: c_uint, of: usize) {
        let (function, module) = card.function(of)?;
        *value = match which {
            CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => 0,
            CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => {
                module.functions[function.index].most_threads
            }
            _ => return Err(format!("attribute {which} is not known").into()),
        };
    }
    Context fn cuFuncSetAttribute(card, of: usize, which: c_uint, value: c_uint) {
        let known = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        require(which == known && value <= card::MOST_SHARED_BYTES, "this cannot be set")?;
        card.function(of)?.0.most_shared_bytes = value;
    }

    Context fn cuMemAlloc_v2(card, address: *mut u64, len: usize) {
        *address = allocate(card, Kind::Device, len)?;
    }
    Context fn cuMemAllocManaged(card, address: *mut u64, len: usize, flags: c_uint) {
        require(flags == CU_MEM_ATTACH_GLOBAL, "it must be global")?;
        let concurrent = CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS;
        require(device_attribute(concurrent)? == 1, "the host would fault while a kernel runs")?;
        *address = allocate(card, Kind::Managed, len)?;
    }
    Context fn cuMemHostAlloc(card, address: *mut u64, len: usize, flags: c_uint) {
        require(flags & CU_MEMHOSTALLOC_DEVICEMAP != 0, "it must be mapped")?;
        *address = allocate(card, Kind::Pinned, len)?;
    }
    Context fn cuMemHostGetDevicePointer_v2(card, address: *mut u64, host: u64, flags: c_uint) {
        require(flags == 0 && card.memory.kind(host) == Some(Kind::Pinned), "it is not mapped")?;
        *address = host;
    }
    Context fn cuMemFree_v2(card, address: u64) {
        card.wait()?;
        let kind = card.memory.kind(address);
        require(matches!(kind, Some(Kind::Device | Kind::Managed)), "no such allocation")?;
        card.memory.free(address);
    }
    Context fn cuMemPrefetchAsync(card, address: u64, len: usize, _device: c_int, _stream: usize) {
        require(card.memory.kind(address) == Some(Kind::Managed), "it is not managed")?;
        card.memory.bytes(address, len)?;
    }
    Context fn cuMemcpyHtoD_v2(card, to: u64, from: *const u8, len: usize) {
        card.wait()?;
        from.copy_to(card.memory.bytes(to, len)?.as_mut_ptr(), len);
    }
    Context fn cuMemcpyDtoH_v2(card, to: *mut u8, from: u64, len: usize) {
        card.wait()?;
        to.copy_from(card.memory.bytes(from, len)?.as_ptr(), len);
    }
    Context fn cuMemcpyDtoD_v2(card, to: u64, from: u64, len: usize) {
        card.wait()?;
        let bytes = card.memory.bytes(from, len)?.to_vec();
        card.memory.bytes(to, len)?.copy_from_slice(&bytes);
    }

    Context fn cuLaunchKernel(
        card, function: usize, x: c_uint, y: c_uint, z: c_uint, i: c_uint, j: c_uint, k: c_uint,
        shared_bytes: c_uint, stream: usize, parameters: *const *const u8, extra: usize
    ) {
        require(stream == 0 && extra == 0, "there is only the default stream, and no `extra`")?;
        let (&mut Function { index, most_shared_bytes, .. }, module) = card.function(function)?;
        let (grid, block, entry) = ([x, y, z], [i, j, k], &module.functions[index]);
        let fits = |sizes: [u32; 3], most: [u32; 3]| (0..3).all(|n| (1..=most[n]).contains(&sizes[n]));
        require(fits(grid, card::MOST_BLOCKS), "the grid is beyond the limits")?;
        require(fits(block, card::MOST_THREADS), "the block is beyond the limits")?;
        require(i * j * k <= entry.most_threads, "the function allows fewer threads")?;
        require(shared_bytes <= most_shared_bytes, "the function allows less shared memory")?;
        let arguments = (entry.params.iter().enumerate())
            .map(|(at, param)| slice::from_raw_parts(*parameters.add(at), param.len()).to_vec())
            .collect();
        card.queue.push(Launch { module, entry: index, grid, block, shared_bytes, arguments });
    }
    Context fn cuStreamSynchronize(card, stream: usize) {
        require(stream == 0, "there is only the default stream")?;
        card.wait()?;
    }
}

fn allocate(card: &mut Card, kind: Kind, len: usize) -> Outcome<u64> {
    require(len > 0, "the size must not be zero")?;
    if len > card::MEMORY_BYTES {
        return Err(Refusal(CUDA_ERROR_OUT_OF_MEMORY, format!("{len} bytes are too many")));
    }
    Ok(card.memory.allocate(kind, len))
}

fn device_attribute(which: c_uint) -> Outcome<c_uint> {
    let number = which.to_string();
    if let Some((_, value)) = setting("MOCK_CUDA_ATTRIBUTE").filter(|(it, _)| *it == number) {
        return Ok(value);
    }
    Ok(match which {
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => 8,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR => 6,
        CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS => 1,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X => card::MOST_BLOCKS[0],
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y => card::MOST_BLOCKS[1],
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z => card::MOST_BLOCKS[2],
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X => card::MOST_THREADS[0],
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y => card::MOST_THREADS[1],
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z => card::MOST_THREADS[2],
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN => card::MOST_SHARED_BYTES,
        _ => return Err(format!("attribute {which} is not known").into()),
    })
}

fn error_name(code: c_uint) -> Outcome<&'static CStr> {
    let names = [
        (CUDA_ERROR_INVALID_VALUE, c"CUDA_ERROR_INVALID_VALUE"),
        (CUDA_ERROR_OUT_OF_MEMORY, c"CUDA_ERROR_OUT_OF_MEMORY"),
        (CUDA_ERROR_NO_DEVICE, c"CUDA_ERROR_NO_DEVICE"),
        (CUDA_ERROR_INVALID_PTX, c"CUDA_ERROR_INVALID_PTX"),
        (CUDA_ERROR_UNSUPPORTED_PTX_VERSION, c"CUDA_ERROR_UNSUPPORTED_PTX_VERSION"),
        (CUDA_ERROR_ILLEGAL_ADDRESS, c"CUDA_ERROR_ILLEGAL_ADDRESS"),
    ];
    let found = names.into_iter().find(|&(known, _)| known == code);
    Ok(found.ok_or_else(|| format!("{code} has no name"))?.1)
}

/// Writes as much of `text` as fits, and a zero.
fn write_text(text: &str, room: &mut [u8]) {
    let len = text.len().min(room.len() - 1);
    room[..len].copy_from_slice(&text.as_bytes()[..len]);
    room[len] = 0;
}
