//! `run` and `bench`.

use crate::sandbox::{SAXPY, Sandbox, constant};
use crate::support::{finish, has_tool};
use std::process::{Command, Stdio};

const SAXPY_INPUTS: &str = "--input -2 --input 3xf32=1,2,3 --input 3xf32=10";

const SEVERAL: &str = "
func.func @several(%v: memref<2xvector<2xi8>>, %z: tensor<1xcomplex<f32>>)
    -> (tensor<1xcomplex<f32>>, index, vector<2xi8>) {
  %c1 = arith.constant 1 : index
  %old = memref.load %v[%c1] : memref<2xvector<2xi8>>
  %new = arith.addi %old, %old : vector<2xi8>
  memref.store %new, %v[%c1] : memref<2xvector<2xi8>>
  return %z, %c1, %old : tensor<1xcomplex<f32>>, index, vector<2xi8>
}";

#[test]
fn scalar_results_print_as_the_runner_prints_them() {
    let sandbox = Sandbox::with(&[]);
    for (value, ty, mode, printed) in [
        ("-0.375", "f32", "", "-3.750000e-01\n"),
        ("0xFFF0000000000000", "f64", "-entry-point-result=f64", "-INF\n"),
        ("-7", "i32", "--entry-point-result i32", "-7\n"),
        ("9000000000", "i64", "", "9000000000\n"),
        ("-1", "index", "--entry-point-result=i64", "-1\n"),
        ("5", "i32", "-entry-point-result=void", ""),
    ] {
        finish(&mut sandbox.command(&format!("run {mode}")), &constant("main", value, ty))
            .prints(printed);
    }
    let wrong =
        finish(&mut sandbox.command("run - --entry-point-result=f32"), &constant("f", "1", "i32"));
    wrong.exits(2).says("does not return one f32").says("@f() -> i32");
}

#[test]
fn the_runners_spellings_work() {
    let text = constant("main", "1", "i32") + &constant("other", "2", "i32");
    let sandbox = Sandbox::with(&[("k.mlir", &text)]);
    sandbox.irjit("run k.mlir --device cpu").prints("1\n");
    let libraries =
        "-shared-libs=/gone/libmlir_runner_utils.so,/gone/libmlir_c_runner_utils.so.22.1";
    for flags in ["-e other --O1", "--e=other -O2 -loop-vectorize -licm", "-e=other -O0 -O3"] {
        sandbox.irjit(&format!("run {flags} {libraries} k.mlir")).prints("2\n");
    }
}

#[test]
fn memrefs_mode_fills_and_prints_any_element() {
    let sandbox = Sandbox::with(&[("k.mlir", SEVERAL)]);
    sandbox.irjit("run k.mlir -init-value -3").prints(
        "-3 -3 -6 -6 \n\
         -3.000000e+00 0.000000e+00 \n\
         -3.000000e+00 0.000000e+00 \n\
         1 \n\
         -3 -3 \n",
    );
}

#[test]
fn outputs_are_the_results_then_the_written_arguments() {
    let sandbox = Sandbox::with(&[("k.mlir", SEVERAL)]);
    let outputs = "--output @z.npy --output @one.npy --output @old.npy --output @v.npy";
    sandbox
        .irjit(&format!("run k.mlir --input 2x2xi8=1,2,3,4 --input 1xcomplex<f32>=5,6 {outputs}"))
        .prints("");
    let again =
        "run k.mlir --input @v.npy --input @z.npy --expect 1xcomplex<f32>=5,6 --expect @one.npy";
    sandbox.irjit(&format!("{again} --expect 2xi8=6,8 --expect 2x2xi8=1,2,12,16")).prints("");
    sandbox
        .irjit(&format!("{again} --expect @old.npy"))
        .exits(1)
        .says("result 2 of `several` is wrong");
}

/// Doubles its first array in place, and returns its second.
fn doubling(ty: &str) -> String {
    format!(
        "func.func @f(%m: memref<?x{ty}>, %t: tensor<?x{ty}>) -> tensor<?x{ty}> {{
           linalg.add ins(%m, %m : memref<?x{ty}>, memref<?x{ty}>) outs(%m : memref<?x{ty}>)
           return %t : tensor<?x{ty}>
         }}"
    )
}

#[test]
fn integers_print_exactly() {
    Sandbox::with(&[("k.mlir", &doubling("i64"))])
        .irjit("run k.mlir --input 2xi64=123456789,-1 --input 1xi64=9007199254740993")
        .prints("246913578 -2 \n9007199254740993 \n9007199254740993 \n");
}

#[test]
fn arrays_that_came_in_unsigned_go_out_so() {
    let sandbox = Sandbox::with(&[("k.mlir", &doubling("i8"))]);
    let unsigned = "run k.mlir --input 1xui8=100 --input 1xui8=250";
    sandbox.irjit(unsigned).prints("200 \n250 \n250 \n");
    sandbox.irjit("run k.mlir --input 1xui8=100 --input 1xi8=-6").prints("200 \n-6 \n-6 \n");
    sandbox.irjit(&format!("{unsigned} --output @t.npy --output @m.npy")).prints("");
    for name in ["t.npy", "m.npy"] {
        assert!(String::from_utf8_lossy(&sandbox.files("")[name]).contains("'|u1'"));
    }
    sandbox.write("k.mlir", "func.func @f(%m: memref<1xsi8>) { return }");
    sandbox.irjit("run k.mlir --input 1xui8=250").prints("-6 \n");
}

#[test]
fn archives_hold_several_arrays_and_lose_none() {
    let sandbox = Sandbox::with(&[("k.mlir", &doubling("i32"))]);
    let run = |more: &str| sandbox.irjit(&format!("run k.mlir {more}"));
    run("--input 1xi32=1 --input 1xi32=7 --output @x.npz --output @x.npz").prints("");
    assert!(sandbox.files("")["x.npz"].starts_with(b"PK"));
    run("--input @x.npz:arr_0 --input @x.npz:arr_1 --output @x.npz:t --output @x.npz:arr_0")
        .prints("");
    run("--input @x.npz:arr_0 --input @x.npz:arr_1 --expect @x.npz:t --expect 1xi32=28").prints("");
    assert_eq!(Vec::from_iter(sandbox.files("").into_keys()), ["k.mlir", "x.npz"]);

    let before = sandbox.files("");
    for (more, reason) in [
        ("--expect @x.npz", "it holds the arrays arr_1, t, arr_0: name one"),
        ("--expect @x.npz:u", "it has no array `u`"),
        ("--output @x.csv", "x.csv is neither a .npy nor a .npz file"),
        ("--output @y.npy --output @y.npy", "taken by an earlier `--output`"),
        ("--output @x.npz:t --output @x.npz:t", "taken by an earlier `--output`"),
        ("--output @y.npy --split-input-file", "cannot be used with"),
    ] {
        run(&format!("--input 1xi32=1 --input 1xi32=7 {more}")).exits(2).says(reason);
    }
    assert!(before == sandbox.files(""));
}

#[test]
fn an_empty_result_may_have_any_other_sizes() {
    let text = "func.func @f(%n: index, %m: index) -> tensor<?x?x?xf32> {
        %t = tensor.empty(%n, %m, %m) : tensor<?x?x?xf32>
        return %t : tensor<?x?x?xf32> }";
    let sandbox = Sandbox::with(&[("k.mlir", text)]);
    sandbox.irjit("run k.mlir --input 0 --input 9000000000").prints("0 \n9000000000 \n\n");
}

#[test]
fn expectations_have_a_tolerance() {
    let sandbox = Sandbox::with(&[("k.mlir", SAXPY)]);
    let run = |more: &str| sandbox.irjit(&format!("run k.mlir {SAXPY_INPUTS} {more}"));
    run("--expect 3xf32=8,6,4.00001").prints("");
    run("--expect 3xf32=8,6.1,4")
        .exits(1)
        .says("%y of `saxpy` is wrong: element [1] is 6.0, but 6.1");
    run("--expect 3xf32=8,6.1,4 --tolerance 0.1").prints("");
    run("--expect 3xf32=8,6,4.00001 --tolerance 0").exits(1);
    run("--expect 3xf32=0 --expect 3xf32=0").exits(2).says("too many `--expect`s");
}

#[test]
fn a_wrong_input_shows_the_signature() {
    let sandbox = Sandbox::with(&[("k.mlir", SAXPY)]);
    for (inputs, message) in [
        ("", "takes 3 inputs, but got 0"),
        ("--init-value 1", "%x has no static shape"),
        ("--input 1 --input 2xf64=0 --input 2xf32=0", "%x: expected ?xf32, but got 2xf64"),
        ("--input 1 --input 2xf32=0 --input 2x1xf32=0", "%y: expected ?xf32, but got 2x1xf32"),
        ("--input one --input 2xf32=0 --input 2xf32=0", "`one` is not a number"),
        ("--input 1 --input @k.mlir --input 2xf32=0", "not a .npy file"),
    ] {
        let signature = "@saxpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>)";
        sandbox.irjit(&format!("run k.mlir {inputs}")).exits(2).says(message).says(signature);
    }
}

#[test]
fn what_was_printed_before_a_failure_is_kept() {
    let text = "func.func @main(%d: i32) {\n vector.print %d : i32\n %q = arith.divsi %d, %d : i32\n \
                vector.print %q : i32\n return }";
    let failed = Sandbox::with(&[("k.mlir", text)]).irjit("run k.mlir --input 0");
    assert_eq!(failed.exits(1).says("error: k.mlir:3:").stdout, "0\n");
}

#[test]
fn a_named_result_overtakes_buffered_output_as_in_the_runner() {
    let text = "func.func private @printMemrefI32(memref<*xi32>)
        func.func @main(%d: i32, %m: memref<*xi32>) -> i32 {
          call @printMemrefI32(%m) : (memref<*xi32>) -> ()
          vector.print %d : i32
          %q = arith.divsi %d, %d : i32
          return %q : i32
        }";
    let sandbox = Sandbox::with(&[("k.mlir", text)]);
    let run = |flags: &str| sandbox.irjit(&format!("run k.mlir {flags} --input 1xi32=9"));
    run("--input 5").exits(0).shows("[9]\n5\n1\n");
    run("--input 5 --entry-point-result=i32").exits(0).shows("[9]\n1\n5\n");
    run("--input 0 --entry-point-result=i32").exits(1).shows("[9]\n0\n");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let chatty =
        "func.func @main() { affine.for %i = 0 to 99999 { vector.print %i : index }\n return }";
    let sandbox = Sandbox::with(&[("k.mlir", SAXPY), ("chatty.mlir", chatty)]);
    for args in ["run chatty.mlir", &format!("run k.mlir {SAXPY_INPUTS}"), "lower k.mlir"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(args).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]), "{args}");
    }
}

#[test]
#[cfg(all(unix, not(target_vendor = "apple")))]
fn small_limits_on_memory_and_stack_are_enough() {
    let sandbox = Sandbox::with(&[("k.mlir", &constant("main", "3", "i32"))]);
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -v 4194304 && ulimit -s 256 && exec "$0" run "$1""#]);
    shell
        .arg(env!("CARGO_BIN_EXE_cargo-irjit"))
        .arg(sandbox.path("k.mlir"))
        .env("IRJIT_CACHE", "off");
    finish(&mut shell, "").prints("3\n");
}

#[test]
fn declarations_come_from_shared_libraries_in_either_convention() {
    if !has_tool("cc", "calling C through --shared-libs") {
        return;
    }
    let text = "func.func private @second(memref<2xi32>) -> i32
        func.func @main(%m: memref<2xi32>) -> i32 {
          %r = call @second(%m) : (memref<2xi32>) -> i32
          return %r : i32
        }";
    let sandbox = Sandbox::with(&[("k.mlir", text)]);
    let run = "run k.mlir --input 2xi32=4,9";
    for (convention, c) in [
        ("bare-ptr", "int second(int *data) { return data[1]; }"),
        (
            "descriptor",
            "int second(int *a, int *data, long at, long n, long step) { return data[at + step]; }",
        ),
    ] {
        finish(Command::new("cc").args(["-xc", "-shared", "-", "-o"]).arg(sandbox.path("c.so")), c)
            .exits(0);
        sandbox.irjit(&format!("{run} --shared-libs c.so --convention {convention}")).prints("9\n");
    }
    sandbox.irjit(run).exits(1).says("second");
    sandbox.irjit(&format!("{run} --shared-libs ./gone.so")).exits(1).says("gone.so");
}

#[test]
fn bench_gives_a_time_or_the_kernels_error() {
    let sandbox = Sandbox::with(&[("k.mlir", SAXPY)]);
    sandbox
        .irjit(&format!("bench k.mlir {SAXPY_INPUTS} --time 0"))
        .exits(0)
        .shows("saxpy: min ")
        .shows("median");
    sandbox
        .irjit("bench k.mlir --input 1 --input 3xf32=0 --input 2xf32=0")
        .exits(1)
        .says("k.mlir:6:");
}

/// Two products of one form, which share a kernel. That on line 6 is 64 times the work.
const PRODUCTS: &str = "!m = memref<?x?xf32>
func.func @products(%small: !m, %large: !m, %x: !m, %y: !m) {
  // The small one.
  linalg.matmul ins(%small, %small : !m, !m) outs(%x : !m)
  // The large one.
  linalg.matmul ins(%large, %large : !m, !m) outs(%y : !m)
  return
}";

#[test]
fn a_profile_puts_the_line_with_most_work_first() {
    let sandbox = Sandbox::with(&[("k.mlir", PRODUCTS)]);
    let inputs = "--input 64x64xf32=0 --input 256x256xf32=0 ".repeat(2);
    let profiled = sandbox.irjit(&format!("bench k.mlir {inputs} --profile --time 0.3"));
    let first = profiled.exits(0).stdout.lines().find(|line| line.contains('%')).unwrap();
    assert!(first.contains(" 6  linalg.matmul ins(%large"), "{}", profiled.stdout);
    assert!(
        !sandbox
            .irjit("lower k.mlir -e products --emit llvm")
            .exits(0)
            .stdout
            .contains("reach_line")
    );
}

#[test]
fn perf_learns_the_line_of_each_outlined_kernel() {
    let sandbox = Sandbox::with(&[("k.mlir", PRODUCTS)]);
    let mut command = sandbox.command(&format!("run k.mlir {}", "--input 2x2xf32=0 ".repeat(4)));
    let mut child = command.env("IRJIT_PERF_MAP", "1").stdout(Stdio::null()).spawn().unwrap();
    assert!(child.wait().unwrap().success());
    let path = format!("/tmp/perf-{}.map", child.id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let is_placed = |line: &str| line.contains(" products: ") && line.ends_with(" at k.mlir:4");
    assert!(map.lines().any(is_placed), "{map}");
}
