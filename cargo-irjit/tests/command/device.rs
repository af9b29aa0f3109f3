//! The choice of device, and what happens when the driver says no. The driver is the mock.

use crate::sandbox::{CUDA, NO_LLVM, Sandbox, constant};
use crate::support::{Finished, finish};
use std::path::PathBuf;

/// `@main` counts the threads of a launch, which is on line 4.
const COUNT: &str = "\
func.func @main(%blocks: index, %bytes: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %total = memref.alloc() : memref<i32>
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %blocks, %gz = %c1)
             threads(%i, %j, %k) in (%sx = %c1, %sy = %c1, %sz = %c1)
             dynamic_shared_memory_size %bytes {
    %one = arith.constant 1 : i32
    %old = memref.atomic_rmw addi %one, %total[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  %count = memref.load %total[] : memref<i32>
  return %count : i32
}
";

const RUN: &str = "run count.mlir --input 3 --input 0";
const NO_CARD: (&str, &str) = ("MOCK_CUDA_FAIL", "cuInit:100");

fn sandbox() -> Sandbox {
    Sandbox::with(&[("count.mlir", COUNT), ("plain.mlir", &constant("main", "1", "i32"))])
}

impl Sandbox {
    /// Runs the command with the mock driver, which names its calls on standard error.
    fn with_driver(&self, settings: &[(&str, &str)], args: &str) -> Finished {
        let mut command = self.command(args);
        irjit_mock_cuda::install(&mut command, &self.path(""));
        command.env_remove("IRJIT_DEVICE").env("MOCK_CUDA_TRACE", "1");
        finish(command.envs(settings.iter().copied()), "")
    }
}

impl Finished {
    #[track_caller]
    fn never_calls(&self, function: &str) -> &Self {
        assert!(!self.stderr.contains(function), "`{function}` was called: {self}");
        self
    }
}

#[test]
fn the_card_is_used_unless_the_cpu_is_asked_for() {
    let (sandbox, cpu) = (sandbox(), ("IRJIT_DEVICE", "cpu"));
    sandbox.with_driver(&[], RUN).prints("3\n").says("cuLaunchKernel").says("cuModuleUnload");
    sandbox.with_driver(&[cpu], RUN).prints("3\n").never_calls("cuInit");
    sandbox
        .with_driver(&[CUDA], &format!("{RUN} --device cpu"))
        .prints("3\n")
        .never_calls("cuInit");
    sandbox
        .with_driver(&[cpu], &format!("{RUN} --device cuda"))
        .prints("3\n")
        .says("cuLaunchKernel");
    sandbox.with_driver(&[], "doctor").exits(0).shows("mock card, compute capability 8.6");
}

#[test]
fn a_kernel_without_gpu_ops_never_opens_the_driver() {
    sandbox().with_driver(&[CUDA], "run plain.mlir").prints("1\n").never_calls("cuInit");
}

#[test]
fn a_wrong_name_is_an_error() {
    let (sandbox, wrong) = (sandbox(), ("IRJIT_DEVICE", "gpu"));
    let complaint = "IRJIT_DEVICE is `gpu`, but must be `cpu` or `cuda`";
    sandbox.with_driver(&[wrong], RUN).exits(1).says(complaint);
    sandbox.with_driver(&[wrong], "doctor").exits(1).shows(complaint);
    sandbox.with_driver(&[], &format!("{RUN} --device gpu")).exits(2);
}

#[test]
fn a_card_that_cannot_be_used_is_passed_over_unless_it_was_asked_for() {
    let sandbox = sandbox();
    for (trouble, reason) in [
        (NO_CARD, "CUDA_ERROR_NO_DEVICE"),
        (("MOCK_CUDA_ATTRIBUTE", "75:6"), "compute capability 6.6, and irjit needs 7.0"),
        (("MOCK_CUDA_FAIL", "cuModuleLoadDataEx:222"), "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"),
    ] {
        sandbox.with_driver(&[trouble], RUN).prints("3\n").never_calls("cuLaunchKernel");
        sandbox.with_driver(&[trouble, CUDA], RUN).exits(1).says(reason);
    }
    sandbox
        .with_driver(&[NO_CARD], "run plain.mlir --device cuda")
        .exits(1)
        .says("none can be used");
    sandbox.with_driver(&[NO_CARD], "doctor").exits(0).shows("the CPU, because");
    sandbox.with_driver(&[NO_CARD, CUDA], "doctor").exits(1).shows("PROBLEM");
}

#[test]
fn a_launch_that_no_card_can_run_stays_on_the_cpu_unless_a_card_was_asked_for() {
    let sandbox = sandbox();
    let calling =
        COUNT.replace("gpu.terminator", "func.call @printComma() : () -> ()\ngpu.terminator");
    sandbox.write("count.mlir", calling + "func.func private @printComma()");
    sandbox.with_driver(&[], RUN).prints(", , , 3\n").never_calls("cuLaunchKernel");
    sandbox.with_driver(&[CUDA], RUN).exits(1).says("count.mlir:9:").says("on a CUDA device");
}

#[test]
fn a_launch_that_turns_out_not_to_suit_the_card_fails_if_a_card_was_asked_for() {
    let maybe_constant = COUNT.replace("%bytes: i32)", "%bytes: i32, %choice: i1)").replace(
        "%total = memref.alloc() : memref<i32>",
        "%fresh = memref.alloc() : memref<i32>
         %fixed = memref.get_global @fixed : memref<i32>
         %total = arith.select %choice, %fixed, %fresh : memref<i32>",
    );
    let sandbox = sandbox();
    sandbox.write(
        "count.mlir",
        maybe_constant + "memref.global constant @fixed : memref<i32> = dense<7>",
    );
    let run =
        |blocks, choice| format!("run count.mlir --input {blocks} --input 0 --input {choice}");
    sandbox.with_driver(&[CUDA], &run(3, 0)).prints("3\n").says("cuLaunchKernel");
    sandbox.with_driver(&[CUDA], &run(0, 1)).prints("7\n");
    sandbox.with_driver(&[], &run(3, 1)).exits(1).says("count.mlir:10:").says("to a constant");
    (sandbox.with_driver(&[CUDA], &run(3, 1)).exits(1).says("count.mlir:6:"))
        .says("a CUDA device was asked for, but none can run a launch that may write a constant");
}

#[test]
fn the_toolkits_stub_does_not_hide_the_driver() {
    let sandbox = sandbox();
    std::os::unix::fs::symlink(c_library(), sandbox.path("libcuda.so")).unwrap();
    sandbox.with_driver(&[CUDA], RUN).prints("3\n").says("cuLaunchKernel");
}

/// A library that is no driver.
fn c_library() -> PathBuf {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    maps.split_whitespace().find(|word| word.contains("/libc.so")).unwrap().into()
}

#[test]
fn a_driver_that_lacks_a_function_is_no_driver() {
    let sandbox = sandbox();
    let run = |device: &str| {
        let mut command = sandbox.command(RUN);
        irjit_mock_cuda::install_library(&mut command, &sandbox.path(""), &c_library());
        finish(command.env("IRJIT_DEVICE", device), "")
    };
    run("").prints("3\n");
    run("cuda").exits(1).says("the CUDA driver lacks `cuInit`");
}

#[test]
fn an_error_of_the_driver_names_the_launch() {
    let sandbox = sandbox();
    for (function, code, name) in [
        ("cuModuleLoadDataEx", 218, "CUDA_ERROR_INVALID_PTX"),
        ("cuFuncSetAttribute", 1, "CUDA_ERROR_INVALID_VALUE"),
        ("cuMemAlloc", 2, "CUDA_ERROR_OUT_OF_MEMORY"),
        ("cuMemcpyHtoD", 1, "CUDA_ERROR_INVALID_VALUE"),
        ("cuLaunchKernel", 12345, "error 12345"),
        ("cuStreamSynchronize", 700, "CUDA_ERROR_ILLEGAL_ADDRESS"),
        ("cuMemcpyDtoH", 1, "CUDA_ERROR_INVALID_VALUE"),
    ] {
        let failed = sandbox.with_driver(&[("MOCK_CUDA_FAIL", &format!("{function}:{code}"))], RUN);
        failed.exits(1).says("count.mlir:4:").says(&format!("`{function}` failed with {name}"));
    }
}

#[test]
fn sizes_beyond_the_cards_limits_are_errors() {
    let sandbox = sandbox();
    let few_blocks = ("MOCK_CUDA_ATTRIBUTE", "6:2");
    (sandbox.with_driver(&[few_blocks], RUN).exits(1).never_calls("cuLaunchKernel"))
        .says("count.mlir:4:")
        .says("3 blocks in y, but the device allows at most 2");
    let with_bytes = |bytes| format!("run count.mlir --input 3 --input {bytes}");
    sandbox.with_driver(&[], &with_bytes(90_000)).prints("3\n");
    (sandbox.with_driver(&[], &with_bytes(110_000)).exits(1).never_calls("cuLaunchKernel"))
        .says("bytes of workgroup memory per block, but the device allows at most 101376");
}

#[test]
fn the_cache_keeps_code_for_the_card_apart_from_code_for_the_cpu() {
    let sandbox = sandbox();
    let cache = ("IRJIT_CACHE", "cache");
    sandbox.with_driver(&[cache, NO_CARD], RUN).prints("3\n");
    sandbox.with_driver(&[cache], RUN).prints("3\n").says("cuLaunchKernel");
    sandbox.with_driver(&[cache, NO_LLVM], RUN).prints("3\n").says("cuLaunchKernel");
}

/// The command cancels nothing, so this test runs itself again beside the driver.
#[test]
fn a_call_that_can_be_cancelled_fails_if_a_card_was_asked_for() {
    use irjit_runtime::{CancelToken, ErrorKind, Module};
    if std::env::var_os("MOCK_CUDA_TRACE").is_none() {
        let sandbox = sandbox();
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        irjit_mock_cuda::install(&mut again, &sandbox.path(""));
        again.envs([CUDA, ("MOCK_CUDA_TRACE", "1"), ("IRJIT_CACHE", "off")]);
        finish(again.arg("a_call_that_can_be_cancelled"), "").exits(0).shows("1 passed");
        return;
    }
    let kernel = Module::compile(COUNT).unwrap().kernel("main").unwrap();
    let call = |kernel: irjit_runtime::Kernel| kernel.typed::<(usize, i32), i32>()?.call((3, 0));
    assert_eq!(call(kernel.clone()), Ok(3));
    let error = call(kernel.cancelled_by(&CancelToken::new())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert!(error.to_string().starts_with("<module>:4:"), "{error}");
}

#[test]
fn a_refusal_in_one_codegen_unit_ends_those_with_a_launch() {
    let square = |at| format!("%v{} = arith.muli %v{at}, %v{at} : i32\n", at + 1);
    let squares: String = (0..600).map(square).collect();
    let text = COUNT
        .replace("  return %count", "%r = call @long(%count) : (i32) -> i32  return %r")
        + &format!(
            "func.func private @from_c(i32) -> ((i32) -> i32)
             func.func private @long(%v0: i32) -> i32 attributes {{no_inline}} {{
               {squares}
               %f = call @from_c(%v600) : (i32) -> ((i32) -> i32)
               %r = call_indirect %f(%v0) : (i32) -> i32
               return %r : i32 }}"
        );
    let sandbox = Sandbox::with(&[("count.mlir", &text)]);
    sandbox.with_driver(&[], RUN).exits(1).says("not supported");
}
