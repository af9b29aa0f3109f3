//! Keeps LLVM's target machines between compiles. Each holds the tables of its CPU, which take
//! longer to build than a small kernel takes to compile.

#![allow(unsafe_code)]

use crate::Error;
use inkwell::OptimizationLevel;
use inkwell::targets::{CodeModel, RelocMode, Target, TargetMachine, TargetTriple};
use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

const MOST_IDLE: usize = 4;

static IDLE: Mutex<Vec<Kept>> = Mutex::new(Vec::new());

#[derive(PartialEq, Eq)]
pub(super) struct Description {
    pub triple: String,
    pub cpu: String,
    pub features: String,
    pub effort: OptimizationLevel,
}

struct Kept {
    description: Description,
    machine: TargetMachine,
}

// SAFETY: a target machine belongs to no thread and no context, and only one compile has it at a time.
unsafe impl Send for Kept {}

/// A target machine, which goes back to the idle ones when it is dropped.
pub(super) struct Lease(Option<Kept>);

impl Lease {
    pub fn of(description: Description) -> Result<Self, Error> {
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(at) = idle.iter().position(|it| it.description == description) {
            return Ok(Self(Some(idle.remove(at))));
        }
        drop(idle);
        let Description { triple, cpu, features, effort } = &description;
        let triple = TargetTriple::create(triple);
        let machine = Target::from_triple(&triple)
            .map_err(|error| Error::Unavailable(error.to_string()))?
            .create_target_machine(
                &triple,
                cpu,
                features,
                *effort,
                RelocMode::PIC,
                CodeModel::Small,
            )
            .ok_or_else(|| Error::Unavailable(format!("LLVM cannot compile for {triple}")))?;
        Ok(Self(Some(Kept { description, machine })))
    }
}

impl Deref for Lease {
    type Target = TargetMachine;

    fn deref(&self) -> &TargetMachine {
        &self.0.as_ref().expect("it is taken only when dropped").machine
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        if idle.len() == MOST_IDLE {
            idle.remove(0);
        }
        idle.extend(self.0.take());
    }
}
