//! The device that launches run on, and the choice of it.
//!
//! The driver is opened by the first kernel that has `gpu` ops, or the first
//! [`DeviceBuffer`], and stays open.

mod buffer;

#[cfg(feature = "cuda")]
#[path = "cuda/mod.rs"]
mod card;

#[cfg(not(feature = "cuda"))]
#[path = "absent.rs"]
mod card;

pub use buffer::DeviceBuffer;
pub(crate) use card::{Card, Functions};

use crate::array::storage::Storage;
use crate::error::{Error, Result, unavailable};
use irjit_abi::device::KEPT_ALIGNMENT;
use irjit_abi::settings::{Device, Settings};
use std::sync::OnceLock;

static CHOICE: OnceLock<Result<Option<Device>>> = OnceLock::new();

/// Overrides `IRJIT_DEVICE`, unless that has been acted on already.
pub fn choose(device: Device) {
    _ = CHOICE.set(Ok(Some(device)));
}

fn choice() -> Result<Option<Device>> {
    CHOICE.get_or_init(|| Settings::get().device.clone().map_err(unavailable)).clone()
}

/// Whether a card was asked for, so that the CPU may not stand in for it.
pub(crate) fn is_required() -> bool {
    choice() == Ok(Some(Device::Cuda))
}

/// The card, or why there is none.
fn card() -> &'static Result<Card> {
    static CARD: OnceLock<Result<Card>> = OnceLock::new();
    CARD.get_or_init(Card::open)
}

/// The card that launches run on, or `None` for the CPU.
pub(crate) fn in_use() -> Result<Option<&'static Card>> {
    match choice()? {
        None => Ok(card().as_ref().ok()),
        Some(Device::Cpu) => Ok(None),
        Some(Device::Cuda) => card().as_ref().map(Some).map_err(|reason| {
            unavailable(format!("a CUDA device was asked for, but none can be used: {reason}"))
        }),
    }
}

/// As [`Storage::new`], with the data on `card` if there is one that can keep it.
pub(crate) fn storage_on(
    card: Option<&'static Card>,
    header: usize,
    len: usize,
    alignment: usize,
    zeroed: bool,
) -> Option<Storage> {
    let card = card.filter(|_| alignment <= KEPT_ALIGNMENT);
    let Some(resident) = card.map_or(Ok(None), |card| card.allocate(len)).ok()? else {
        return Storage::new(header, len, alignment, zeroed);
    };
    if zeroed {
        // SAFETY: the card gave this many bytes, which the host may write.
        unsafe { resident.start().write_bytes(0, len) };
    }
    Storage::around(header, resident)
}

/// What the compiler should make of launches.
#[cfg(feature = "jit")]
pub(crate) fn wanted_code(is_cancellable: bool) -> Result<irjit_compiler::DeviceCode> {
    use irjit_compiler::DeviceCode;
    Ok(match (in_use()?, is_required(), is_cancellable) {
        (Some(_), true, false) => DeviceCode::Required,
        // A kernel on a card cannot be stopped. Each launch says so when it is reached.
        (Some(_), true, true) | (Some(_), false, false) => DeviceCode::WherePossible,
        (Some(_), false, true) | (None, ..) => DeviceCode::None,
    })
}

/// Says where launches run, and why if that is the CPU.
///
/// # Errors
/// What a kernel with a launch would meet.
pub fn describe() -> Result<String, Error> {
    Ok(match choice()? {
        Some(Device::Cpu) => "the CPU, as was asked for".to_owned(),
        _ => match in_use().map(|_| card())? {
            Ok(card) => card.to_string(),
            Err(reason) => format!("the CPU, because {reason}"),
        },
    })
}
