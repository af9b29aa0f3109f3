//! Whether this machine can run an artifact.

use super::host_platform;
use crate::error::{Result, unavailable};
use irjit_abi::artifact::Artifact;
use irjit_abi::cpu::has;
use irjit_abi::platform::Platform;

/// Refuses an artifact for another platform, or one that needs a feature that this CPU lacks
/// or that this runtime cannot detect.
pub(crate) fn check(artifact: &Artifact) -> Result<()> {
    let (Platform { arch: host, os: system }, arch) = (host_platform()?, artifact.arch);
    if arch != host {
        return Err(unavailable(format!("the code is for {arch:?}, but this machine is {host:?}")));
    }
    if let Some(os) = artifact.os.filter(|&os| os != system) {
        return Err(unavailable(format!("the code is for {os:?}, but this system is {system:?}")));
    }
    let missing: Vec<_> = artifact.features.iter().filter(|name| !has(name)).cloned().collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(unavailable(format!("the code needs features that this CPU lacks: {}", missing.join(", "))))
}
