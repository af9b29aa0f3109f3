//! The state of the one card, and what every call of the driver checks first.

use crate::memory::Memory;
use crate::numbers::*;
use crate::ptx::{self, Launch, Module};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::c_uint;
use std::sync::{Arc, LazyLock, Mutex};

pub const MEMORY_BYTES: usize = 1 << 30;
pub const MOST_BLOCKS: [u32; 3] = [i32::MAX as u32, 65535, 65535];
pub const MOST_THREADS: [u32; 3] = [1024, 1024, 64];
pub const DEFAULT_SHARED_BYTES: u32 = 48 << 10;
pub const MOST_SHARED_BYTES: u32 = 99 << 10;

/// A code to return, and the reason for it.
pub struct Refusal(pub c_uint, pub String);

pub type Outcome<T = ()> = Result<T, Refusal>;

/// Refuses with `CUDA_ERROR_INVALID_VALUE` unless `rule` holds.
pub fn require(holds: bool, rule: &str) -> Outcome {
    if holds { Ok(()) } else { Err(rule.to_owned().into()) }
}

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self(CUDA_ERROR_INVALID_VALUE, reason)
    }
}

/// What a function of the driver asks of its caller.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Needs {
    Nothing,
    Init,
    Context,
}

pub struct Function {
    pub module: usize,
    /// Its place among the module's functions.
    pub index: usize,
    pub most_shared_bytes: u32,
}

#[derive(Default)]
pub struct Card {
    pub is_initialised: bool,
    pub is_retained: bool,
    pub memory: Memory,
    /// By handle, as are the functions. No handle is used twice.
    pub modules: BTreeMap<usize, Arc<Module>>,
    pub functions: BTreeMap<usize, Function>,
    last_handle: usize,
    /// Launches run only when something waits for them, as is the driver's right.
    pub queue: Vec<Launch>,
    /// A fault in a kernel ruins the context.
    is_ruined: bool,
    has_failed_on_purpose: bool,
}

thread_local! {
    /// How many times the context is on this thread's stack.
    pub static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// The two sides of a setting that reads `left:number`.
pub fn setting(name: &str) -> Option<(String, c_uint)> {
    let value = std::env::var(name).ok()?;
    let (left, number) = value.split_once(':')?;
    Some((left.to_owned(), number.parse().ok()?))
}

/// Runs one call of the driver.
pub fn serve(name: &str, needs: Needs, body: impl FnOnce(&mut Card) -> Outcome) -> c_uint {
    static CARD: LazyLock<Mutex<Card>> = LazyLock::new(Mutex::default);
    let card = &mut *CARD.lock().unwrap();
    let name = name.trim_end_matches("_v2");
    if std::env::var_os("MOCK_CUDA_TRACE").is_some() {
        eprintln!("{name}");
    }
    if let Some((_, code)) = setting("MOCK_CUDA_FAIL").filter(|(function, _)| function == name)
        && !std::mem::replace(&mut card.has_failed_on_purpose, true)
    {
        return code;
    }
    match card.admit(needs).and_then(|()| body(card)) {
        Ok(()) => CUDA_SUCCESS,
        Err(Refusal(code, reason)) => {
            eprintln!("mock CUDA driver: {name}: {reason}");
            code
        }
    }
}

impl Card {
    fn admit(&self, needs: Needs) -> Outcome {
        let refuse = |code, reason: &str| Err(Refusal(code, reason.to_owned()));
        if needs >= Needs::Init && !self.is_initialised {
            refuse(CUDA_ERROR_NOT_INITIALIZED, "cuInit must come first")
        } else if needs == Needs::Context && DEPTH.get() == 0 {
            refuse(CUDA_ERROR_INVALID_CONTEXT, "no context is current on this thread")
        } else if needs == Needs::Context && self.is_ruined {
            refuse(CUDA_ERROR_ILLEGAL_ADDRESS, "an earlier kernel has ruined the context")
        } else {
            Ok(())
        }
    }

    pub fn new_handle(&mut self) -> usize {
        self.last_handle += 1;
        self.last_handle
    }

    /// The function with this handle, and its module.
    pub fn function(&mut self, handle: usize) -> Outcome<(&mut Function, Arc<Module>)> {
        let found = self.functions.get_mut(&handle).and_then(|function| {
            self.modules.get(&function.module).map(|module| (function, module.clone()))
        });
        found.ok_or_else(|| Refusal(CUDA_ERROR_INVALID_HANDLE, "no such function is loaded".into()))
    }

    /// Runs the launches that are queued.
    pub fn wait(&mut self) -> Outcome {
        let queue = std::mem::take(&mut self.queue);
        queue.iter().try_for_each(|launch| ptx::run(launch, &mut self.memory)).map_err(|fault| {
            self.is_ruined = true;
            Refusal(CUDA_ERROR_ILLEGAL_ADDRESS, fault)
        })
    }
}
