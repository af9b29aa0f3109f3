//! From the core ops to machine code.

use crate::pipeline::Context;
use crate::{Emit, Error};
use irjit_abi::artifact::Artifact;
use irjit_ir::ir::Module;

pub(crate) fn artifact(_module: &Module, _context: &Context) -> Result<Artifact, Error> {
    Err(Error::Unavailable("no code generator".into()))
}

pub(crate) fn emit(_module: &Module, _context: &Context, _emit: Emit) -> Result<Vec<u8>, Error> {
    Err(Error::Unavailable("no code generator".into()))
}
