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
use std::sync::OnceLock;

/// Where the user wants launches to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// On the CPU, even if there is a card.
    Cpu,
    /// On a card, or not at all.
    Cuda,
}

static CHOICE: OnceLock<Result<Option<Choice>>> = OnceLock::new();

/// Overrides `IRJIT_DEVICE`, unless that has been read already.
pub fn choose(choice: Choice) {
    _ = CHOICE.set(Ok(Some(choice)));
}

fn choice() -> Result<Option<Choice>> {
    let read = || match std::env::var_os("IRJIT_DEVICE").unwrap_or_default() {
        value if value.is_empty() => Ok(None),
        value if value == "cpu" => Ok(Some(Choice::Cpu)),
        value if value == "cuda" => Ok(Some(Choice::Cuda)),
        value => Err(unavailable(format!(
            "IRJIT_DEVICE is `{}`, but must be `cpu` or `cuda`",
            value.display()
        ))),
    };
    CHOICE.get_or_init(read).clone()
}

/// Whether a card was asked for, so that the CPU may not stand in for it.
pub(crate) fn is_required() -> bool {
    choice() == Ok(Some(Choice::Cuda))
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
        Some(Choice::Cpu) => Ok(None),
        Some(Choice::Cuda) => card().as_ref().map(Some).map_err(|reason| {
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
        Some(Choice::Cpu) => "the CPU, as was asked for".to_owned(),
        _ => match in_use().map(|_| card())? {
            Ok(card) => card.to_string(),
            Err(reason) => format!("the CPU, because {reason}"),
        },
    })
}
