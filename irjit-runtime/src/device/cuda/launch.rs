//! One launch: its limits, its parameters, and the check that failed in it.

use super::driver::{Driver, ask, call};
use super::functions::Function;
use super::staging::Staging;
use super::sys::{CU_MEMHOSTALLOC_DEVICEMAP, CUdeviceptr};
use super::{Card, DEFAULT_STREAM, Functions};
use crate::error::{Result, unavailable};
use crate::sync::lock;
use irjit_abi::device::{Failure, Kernel, LEADING_PARAMETERS, Launch};
use std::ffi::{c_uint, c_void};
use std::{ptr, slice};

/// What each launch uses in its turn, so that none allocates. It lasts as long as the process.
pub(super) struct Lane {
    claim: CUdeviceptr,
    /// In the host's memory, so that a launch that succeeds has nothing to copy back.
    failure: *mut Failure,
    failure_on_card: CUdeviceptr,
    /// Whether the claim and the failure are known to be zero.
    is_clear: bool,
    words: Vec<u64>,
    parameters: Vec<*mut c_void>,
    staging: Staging,
}

/// A launch's sizes, within the limits.
struct Sizes {
    grid: [c_uint; 3],
    block: [c_uint; 3],
    shared_bytes: c_uint,
}

impl Card {
    /// Whether the card runs `kernel`, which the driver compiles now if it has not yet.
    ///
    /// # Safety
    /// `kernel` must be of the artifact that `functions` belong to.
    pub(crate) unsafe fn can_run(
        &'static self,
        functions: &Functions,
        kernel: &Kernel,
    ) -> Result<bool> {
        // SAFETY: the caller vouches for the kernel.
        Ok(unsafe { functions.get(self, kernel) }?.is_some())
    }

    /// Runs `kernel` to its end, and gives the first check that failed in it.
    ///
    /// # Safety
    /// As [`can_run`](Self::can_run), and `launch` must be as the ABI describes it.
    pub(crate) unsafe fn launch(
        &'static self,
        functions: &Functions,
        kernel: &Kernel,
        launch: &Launch,
    ) -> Result<Option<Failure>> {
        if launch.grid.contains(&0) || launch.block.contains(&0) {
            return Ok(None);
        }
        // SAFETY: the caller vouches for the kernel.
        let function = unsafe { functions.get(self, kernel) }?;
        let function = function.ok_or_else(|| unavailable("the card cannot run this kernel"))?;
        let sizes = self.fit(launch, function)?;
        let mut lane = lock(&self.lane);
        self.enter(|driver| {
            let lane = match &mut *lane {
                Some(lane) => lane,
                none => none.insert(Lane::new(driver)?),
            };
            // SAFETY: the caller vouches for the launch, and the context is current.
            let outcome = unsafe { lane.run(self, function, &sizes, launch) };
            lane.staging.trim(driver);
            outcome
        })
    }

    fn fit(&self, launch: &Launch, function: Function) -> Result<Sizes> {
        let within = |size: i64, most: usize, what: &str, unit: &str| {
            c_uint::try_from(size).ok().filter(|&size| size as usize <= most).ok_or_else(|| {
                unavailable(format!(
                    "the launch has {size} {what}{unit}, but the device allows at most {most}"
                ))
            })
        };
        let (mut grid, mut block) = ([0; 3], [0; 3]);
        for (at, axis) in ["x", "y", "z"].into_iter().enumerate() {
            grid[at] = within(launch.grid[at], self.most_blocks[at], "blocks in ", axis)?;
            block[at] = within(launch.block[at], self.most_threads[at], "threads in ", axis)?;
        }
        let threads = launch.block.into_iter().fold(1, i64::saturating_mul);
        within(threads, function.most_threads, "threads", " per block")?;
        let (bytes, most) = (launch.shared_bytes, function.most_shared_bytes);
        let shared_bytes = within(bytes, most, "bytes of workgroup memory", " per block")?;
        Ok(Sizes { grid, block, shared_bytes })
    }
}

impl Lane {
    /// The context must be current.
    fn new(driver: &Driver) -> Result<Self> {
        // SAFETY: these only allocate.
        unsafe {
            let failure =
                ask!(driver, cuMemHostAlloc(size_of::<Failure>(), CU_MEMHOSTALLOC_DEVICEMAP))?;
            Ok(Self {
                claim: ask!(driver, cuMemAlloc_v2(size_of::<u32>()))?,
                failure_on_card: ask!(driver, cuMemHostGetDevicePointer_v2(failure, 0))?,
                failure: failure.cast(),
                is_clear: false,
                words: Vec::new(),
                parameters: Vec::new(),
                staging: Staging::default(),
            })
        }
    }

    /// # Safety
    /// `launch` must be as the ABI describes it for `function`, and the context current.
    unsafe fn run(
        &mut self,
        card: &Card,
        function: Function,
        sizes: &Sizes,
        launch: &Launch,
    ) -> Result<Option<Failure>> {
        let driver = &card.driver;
        let Sizes { grid: [x, y, z], block: [i, j, k], shared_bytes } = *sizes;
        // SAFETY: the caller vouches for the launch. No kernel runs outside the lane's lock, so the
        // failure is ours before the launch and after the wait.
        unsafe {
            if !std::mem::take(&mut self.is_clear) {
                self.failure.write_bytes(0, 1);
                call!(driver, cuMemcpyHtoD_v2(self.claim, self.failure.cast(), size_of::<u32>()))?;
            }
            self.words.clear();
            self.words.extend([self.claim, self.failure_on_card]);
            self.words.extend(list(launch.words, launch.word_count));
            let captures = list(launch.captures, launch.capture_count);
            self.staging.copy_in(card, captures, &mut self.words[LEADING_PARAMETERS..])?;

            self.parameters.clear();
            self.parameters
                .extend(self.words.iter_mut().map(|it| ptr::from_mut(it).cast::<c_void>()));
            let (kernel, stream) = (function.handle, DEFAULT_STREAM);
            let (words, none) = (self.parameters.as_mut_ptr(), ptr::null_mut());
            call!(
                driver,
                cuLaunchKernel(kernel, x, y, z, i, j, k, shared_bytes, stream, words, none)
            )?;
            call!(driver, cuStreamSynchronize(stream))?;
            if (*self.failure).trap != 0 {
                return Ok(Some(*self.failure));
            }
            self.is_clear = true;
            self.staging.copy_out(driver).map(|()| None)
        }
    }
}

/// # Safety
/// Unless `len` is zero, `first` must point to as many items, which last for `'l`.
pub(super) unsafe fn list<'l, T>(first: *const T, len: usize) -> &'l [T] {
    // SAFETY: the caller vouches for it.
    if len == 0 { &[] } else { unsafe { slice::from_raw_parts(first, len) } }
}
