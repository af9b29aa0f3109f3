//! Records where the toolchain is, so that a binary finds its LLVM when it runs outside cargo.

#[path = "build/fingerprint.rs"]
mod fingerprint;

use std::process::Command;

fn main() {
    fingerprint::emit().expect("the crate's own sources can be read");

    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let output = Command::new(rustc).args(["--print", "sysroot"]).output();
    let sysroot = output.map(|it| String::from_utf8_lossy(&it.stdout).into_owned());
    println!("cargo::rustc-env=IRJIT_BUILD_SYSROOT={}", sysroot.unwrap_or_default().trim());

    let target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    println!("cargo::rustc-check-cfg=cfg(runs_kernels)");
    if target("OS") == "linux" && matches!(target("ARCH").as_str(), "x86_64" | "aarch64") {
        println!("cargo::rustc-cfg=runs_kernels");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
