//! Builds without the `cuda` feature, in which there is never a card.

use crate::error::Result;
use irjit_abi::device::{Failure, Kernel, Launch};
use std::fmt;
use std::ptr::NonNull;

pub(crate) enum Card {}

#[derive(Default)]
pub(crate) struct Functions {}

pub(crate) enum Resident {}

impl Card {
    pub(super) fn open() -> Result<Self> {
        Err(super::unavailable("irjit was built without its `cuda` feature"))
    }

    pub(crate) unsafe fn can_run(&self, _: &Functions, _: &Kernel) -> Result<bool> {
        match *self {}
    }

    pub(crate) unsafe fn launch(
        &self,
        _: &Functions,
        _: &Kernel,
        _: &Launch,
    ) -> Result<Option<Failure>> {
        match *self {}
    }

    pub(crate) fn allocate(&self, _len: usize) -> Result<Option<Resident>> {
        match *self {}
    }
}

impl fmt::Display for Card {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}

impl Resident {
    pub(crate) fn start(&self) -> NonNull<u8> {
        match *self {}
    }

    pub(crate) fn note_host_access(&self) {
        match *self {}
    }
}
