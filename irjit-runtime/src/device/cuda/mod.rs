//! An NVIDIA card, through its driver.
//!
//! irjit uses the first card's primary context, which it shares with any other user of CUDA in the
//! process, and the default stream. Launches take turns, and each is waited for.
//!
//! | Module | Job |
//! |---|---|
//! | [`driver`], [`sys`] | The driver's functions and errors, and its types |
//! | [`functions`] | An artifact's PTX, once the driver has compiled it |
//! | [`launch`] | One launch, from its limits to its failure |
//! | [`staging`] | Copies of the host's memory, for the length of a launch |
//! | [`resident`] | Memory that stays on the card |

mod driver;
mod functions;
mod launch;
mod resident;
mod staging;
mod sys;

pub(crate) use functions::Functions;

use crate::error::{Result, unavailable};
use driver::{Driver, ask, call};
use std::ffi::CStr;
use std::sync::Mutex;
use std::{fmt, ptr};
use sys::*;

/// The oldest cards that run the compiler's PTX.
const LEAST_CAPABILITY: [usize; 2] = [7, 0];

/// What one launch may print before its first lines are lost. The driver's default is 1 MiB or so.
const PRINTED_BYTES: usize = 16 << 20;

const DEFAULT_STREAM: CUstream = ptr::null_mut();

pub(crate) struct Card {
    driver: Driver,
    device: CUdevice,
    /// Retained for the life of the process.
    context: CUcontext,
    description: String,
    memory_bytes: usize,
    most_blocks: [usize; 3],
    most_threads: [usize; 3],
    /// The shared memory of one block, for a function that opts in to all of it.
    most_shared_bytes: usize,
    /// `None` if the host could not touch managed memory while another thread's kernel runs.
    residents: Option<resident::Register>,
    /// Made by the first launch.
    lane: Mutex<Option<launch::Lane>>,
}

// SAFETY: the driver's functions and handles may be used from any thread, and the lane is locked.
unsafe impl Send for Card {}
// SAFETY: as above.
unsafe impl Sync for Card {}

impl Card {
    pub(super) fn open() -> Result<Self> {
        let driver = Driver::open()?;
        let mut name = [0u8; 256];
        // SAFETY: the driver is initialised first, and the name has room to end in a zero.
        let (version, device) = unsafe {
            call!(driver, cuInit(0))?;
            let device = ask!(driver, cuDeviceGet(0))?;
            call!(driver, cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
            (ask!(driver, cuDriverGetVersion())?, device)
        };
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
        // SAFETY: the device is the driver's.
        let get =
            |it| unsafe { ask!(driver, cuDeviceGetAttribute(it, device)) }.map(|n| n as usize);
        let three = |x, y, z| -> Result<_> { Ok([get(x)?, get(y)?, get(z)?]) };

        let major = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        if [major, minor] < LEAST_CAPABILITY {
            let [least_major, least_minor] = LEAST_CAPABILITY;
            return Err(unavailable(format!(
                "the {name} has compute capability {major}.{minor}, and irjit needs \
                 {least_major}.{least_minor}"
            )));
        }
        let is_concurrent = get(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)? != 0;
        let card = Self {
            description: format!(
                "{name}, compute capability {major}.{minor}, with a driver for CUDA {}.{}",
                version / 1000,
                version % 1000 / 10
            ),
            // SAFETY: the device is the driver's.
            memory_bytes: unsafe { ask!(driver, cuDeviceTotalMem_v2(device)) }?,
            most_blocks: three(
                CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
                CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
                CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
            )?,
            most_threads: three(
                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
            )?,
            most_shared_bytes: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
            residents: is_concurrent.then(Default::default),
            // SAFETY: the device is the driver's.
            context: unsafe { ask!(driver, cuDevicePrimaryCtxRetain(device)) }?,
            lane: Mutex::new(None),
            device,
            driver,
        };
        let limit = CU_LIMIT_PRINTF_FIFO_SIZE;
        // It is refused if another user of the context has printed already, and then theirs stays.
        // SAFETY: the context is current.
        card.enter(|driver| Ok(unsafe { (driver.cuCtxSetLimit)(limit, PRINTED_BYTES) }))
            .map(drop)?;
        Ok(card)
    }

    /// Makes the context current on this thread for `work`, and then puts back the thread's own.
    fn enter<T>(&self, work: impl FnOnce(&Driver) -> Result<T>) -> Result<T> {
        // SAFETY: the context is never released.
        unsafe { call!(self.driver, cuCtxPushCurrent_v2(self.context)) }?;
        let outcome = work(&self.driver);
        // SAFETY: it pops what was pushed above.
        let popped = unsafe { ask!(self.driver, cuCtxPopCurrent_v2()) };
        outcome.and_then(|value| popped.map(|_| value))
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}
