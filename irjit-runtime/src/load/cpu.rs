//! Whether this CPU can run an artifact.

use super::host_arch;
use crate::error::{Result, unavailable};
use irjit_abi::artifact::Artifact;
use irjit_abi::cpu::has;

/// Refuses an artifact for another architecture, or one that needs a feature that this CPU lacks
/// or that this runtime cannot detect.
pub(crate) fn check(artifact: &Artifact) -> Result<()> {
    let (host, arch) = (host_arch()?, artifact.arch);
    if arch != host {
        return Err(unavailable(format!("the code is for {arch:?}, but this machine is {host:?}")));
    }
    let missing: Vec<_> = artifact.features.iter().filter(|name| !has(name)).cloned().collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(unavailable(format!("the code needs features that this CPU lacks: {}", missing.join(", "))))
}
