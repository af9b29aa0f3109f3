//! An artifact's kernels, which the driver compiles from PTX when each first runs.

use super::Card;
use super::driver::{Driver, ask, call};
use super::sys::*;
use crate::device;
use crate::error::{Error, Result, unavailable};
use crate::sync::lock;
use irjit_abi::device::Kernel;
use std::collections::btree_map::{BTreeMap, Entry};
use std::ffi::{CStr, c_char, c_int};
use std::sync::Mutex;
use std::{ptr, thread};

/// What the card holds of one artifact, by the address of the PTX. It is unloaded on drop.
#[derive(Default)]
pub(crate) struct Functions(Mutex<BTreeMap<usize, Option<Module>>>);

struct Module {
    card: &'static Card,
    handle: CUmodule,
    /// By the address of the name.
    functions: BTreeMap<usize, Function>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Module {}

#[derive(Clone, Copy)]
pub(super) struct Function {
    pub(super) handle: CUfunction,
    /// Fewer than the card allows, if the function takes many registers or names a limit.
    pub(super) most_threads: usize,
    pub(super) most_shared_bytes: usize,
}

impl Functions {
    /// The function, or `None` if the CPU is to run it because the driver cannot compile its PTX.
    ///
    /// # Safety
    /// `kernel` must be of the artifact that these functions belong to.
    pub(super) unsafe fn get(
        &self,
        card: &'static Card,
        kernel: &Kernel,
    ) -> Result<Option<Function>> {
        let mut modules = lock(&self.0);
        let module = match modules.entry(kernel.ptx.addr()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                // SAFETY: the caller vouches for the text.
                let ptx = unsafe { CStr::from_ptr(kernel.ptx) };
                place.insert(on_stack_for_compiling(|| Module::load(card, ptx))?)
            }
        };
        let Some(module) = module else { return Ok(None) };
        if let Some(&function) = module.functions.get(&kernel.name.addr()) {
            return Ok(Some(function));
        }
        // SAFETY: the caller vouches for the name, and the context is current.
        let function = card.enter(|driver| unsafe { module.find(driver, kernel.name) })?;
        module.functions.insert(kernel.name.addr(), function);
        Ok(Some(function))
    }
}

/// The driver compiles on its caller's stack, of which a kernel may have left little.
fn on_stack_for_compiling<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let builder = thread::Builder::new().name("irjit CUDA".into()).stack_size(64 << 20);
    thread::scope(|scope| match builder.spawn_scoped(scope, work) {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(unavailable(format!("cannot start a thread for the driver: {error}"))),
    })
}

/// Whether the driver is too old for the PTX, or compiles none.
fn is_beyond_driver(code: CUresult) -> bool {
    matches!(
        code,
        CUDA_ERROR_UNSUPPORTED_PTX_VERSION
            | CUDA_ERROR_NO_BINARY_FOR_GPU
            | CUDA_ERROR_JIT_COMPILER_NOT_FOUND
            | CUDA_ERROR_JIT_COMPILATION_DISABLED
    )
}

impl Module {
    fn load(card: &'static Card, ptx: &CStr) -> Result<Option<Self>> {
        let (mut log, mut handle) = (vec![0u8; 4096], ptr::null_mut());
        let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        // A number goes in the place of a pointer.
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len() - 1)];
        let (options, values) = (options.as_mut_ptr(), values.as_mut_ptr());
        // SAFETY: the context is current, and there are two options with their values.
        let code = card.enter(|driver| unsafe {
            Ok((driver.cuModuleLoadDataEx)(&mut handle, ptx.as_ptr().cast(), 2, options, values))
        })?;
        if is_beyond_driver(code) && !device::is_required() {
            return Ok(None);
        }
        card.driver.check("cuModuleLoadDataEx", code).map_err(|error| {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            Error::new(error.kind(), format!("{error}\n{log}").trim_end())
        })?;
        Ok(Some(Self { card, handle, functions: BTreeMap::new() }))
    }

    /// # Safety
    /// `name` must be a C string, and the context current.
    unsafe fn find(&self, driver: &Driver, name: *const c_char) -> Result<Function> {
        // SAFETY: the module is loaded, and the caller vouches for the rest.
        unsafe {
            let handle = ask!(driver, cuModuleGetFunction(self.handle, name))?;
            let get = |it| ask!(driver, cuFuncGetAttribute(it, handle)).map(|n| n as usize);
            let most_threads = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
            let static_bytes = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
            // Without this, a launch gets at most 48 KiB.
            let most_shared_bytes = self.card.most_shared_bytes.saturating_sub(static_bytes);
            let opt_in = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            call!(driver, cuFuncSetAttribute(handle, opt_in, most_shared_bytes as c_int))?;
            Ok(Function { handle, most_threads, most_shared_bytes })
        }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: a launch holds its artifact and is waited for, so none of these kernels runs.
        _ = self.card.enter(|driver| unsafe { call!(driver, cuModuleUnload(self.handle)) });
    }
}
