//! Records where the toolchain is, so that a binary finds its LLVM when it runs outside cargo.

#[path = "build/fingerprint.rs"]
mod fingerprint;

use std::process::Command;

fn main() {
    fingerprint::emit().expect("the crate's own sources can be read");

    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let ask = |args: &[&str]| {
        let output = Command::new(&rustc).args(args).output();
        output.map(|it| String::from_utf8_lossy(&it.stdout).trim().to_owned()).unwrap_or_default()
    };
    println!("cargo::rustc-env=IRJIT_BUILD_SYSROOT={}", ask(&["--print", "sysroot"]));
    println!("cargo::rustc-env=IRJIT_BUILD_RUSTC={}", ask(&["-vV"]).replace('\n', ";"));

    let target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    println!("cargo::rustc-check-cfg=cfg(runs_kernels)");
    if matches!(
        (target("ARCH").as_str(), target("OS").as_str()),
        ("x86_64" | "aarch64", "linux" | "macos") | ("x86_64", "windows")
    ) {
        println!("cargo::rustc-cfg=runs_kernels");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
