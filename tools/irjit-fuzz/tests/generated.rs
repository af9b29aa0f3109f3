//! A short, seeded run of the generator.

use std::process::Command;

#[test]
fn generated_kernels_agree_in_every_way() {
    let output = Command::new(env!("CARGO_BIN_EXE_irjit-fuzz"))
        .args(["--count", "50"])
        .env("IRJIT_VERIFY_PASSES", "1")
        .stderr(std::process::Stdio::inherit())
        .output()
        .unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{report}");
    assert!(!report.contains(" 0 agreed") && !report.contains(" 0 planted"), "{report}");
}
