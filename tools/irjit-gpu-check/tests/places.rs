//! Runs the binary on the CPU and on the mock driver.

use std::process::Command;

/// Standard output and standard error of a run that must succeed, with the mock driver at hand.
fn run(args: &[&str], settings: &[(&str, &str)]) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_irjit-gpu-check"));
    irjit_mock_cuda::install(&mut command, folder.path());
    // The workspace's build may have turned the JIT on, and it must not step in.
    command.env("IRJIT_LLVM", "/nowhere/libLLVM.so").env("IRJIT_CACHE", "off");
    command.env("MOCK_CUDA_TRACE", "1").env_remove("IRJIT_DEVICE");
    let output = command.args(args).envs(settings.iter().copied()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    let complaints: Vec<_> = stderr.lines().filter(|line| !line.starts_with("cu")).collect();
    assert!(output.status.success() && complaints.is_empty(), "{stdout}{}", complaints.join("\n"));
    (stdout, stderr)
}

#[test]
fn the_tests_pass_on_the_cpu_without_opening_the_driver() {
    for args in [&["test"][..], &["time", "1000"]] {
        let (report, calls) = run(args, &[("IRJIT_DEVICE", "cpu")]);
        assert!(report.starts_with("launches run on the CPU"), "{report}");
        assert_eq!(calls, "");
    }
}

#[test]
fn the_tests_pass_on_the_mock_driver() {
    if !irjit_mock_cuda::can_install() {
        return;
    }
    let (_, calls) = run(&["test"], &[("IRJIT_DEVICE", "cuda")]);
    // Each kernel but the one that prints, which a child runs.
    let kernels = include_str!("../src/kernels.mlir").matches("func.func @").count() - 1;
    assert_eq!(calls.matches("cuModuleLoadDataEx").count(), kernels);
}

#[test]
fn the_tests_pass_on_a_card_without_concurrent_managed_access() {
    if !irjit_mock_cuda::can_install() {
        return;
    }
    let (_, calls) = run(&["test"], &[("MOCK_CUDA_ATTRIBUTE", "89:0")]);
    assert!(calls.contains("cuLaunchKernel") && !calls.contains("cuMemAllocManaged"));
}

#[test]
fn a_launch_on_device_buffers_neither_allocates_nor_copies() {
    if !irjit_mock_cuda::can_install() {
        return;
    }
    let (report, calls) = run(&["time", "300"], &[]);
    assert!(report.contains("copy on the device"), "{report}");
    let between: Vec<_> = calls.split("cuLaunchKernel\n").collect();
    assert_eq!(between[0].matches("cuMemPrefetchAsync").count(), 2);
    assert_eq!(between[1], "cuStreamSynchronize\ncuCtxPopCurrent\ncuCtxPushCurrent\n");
}
