//! Builds without the `cuda` feature, in which there is never a card.

use crate::array::storage::Foreign;
use crate::error::{Result, unavailable};
use irjit_abi::device::{Failure, Kernel, Launch};
use std::fmt;

pub(crate) enum Card {}

#[derive(Default)]
pub(crate) struct Functions {}

impl Card {
    pub(super) fn open() -> Result<Self> {
        Err(unavailable("irjit was built without its `cuda` feature"))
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

    pub(crate) fn allocate(&self, _len: usize) -> Result<Option<Box<dyn Foreign>>> {
        match *self {}
    }
}

impl fmt::Display for Card {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}
