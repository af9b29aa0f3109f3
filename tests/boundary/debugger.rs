//! Kernels under GDB.

use std::process::{Command, Stdio};

irjit::include_kernels!("examples/saxpy.mlir");

const QUOTIENT_LINE: u32 = line!() + 3;
irjit::kernels!(
    r#"
    func.func @quotient(%a: f32, %b: f32) -> f32 {
      %q = arith.divf %a, %b : f32
      return %q : f32
    }
"#
);

/// What [`a_breakpoint_on_a_kernels_line_binds`] runs under GDB.
#[test]
fn calls_two_kernels() {
    let mut y = [1.0];
    saxpy(quotient(4.0, 2.0).unwrap(), [3.0], &mut y).unwrap();
    assert_eq!(y, [7.0]);
}

#[test]
fn a_breakpoint_on_a_kernels_line_binds() {
    if Command::new("gdb").arg("--version").output().is_err() {
        assert!(std::env::var_os("IRJIT_REQUIRE_TOOLS").is_none(), "gdb is missing");
        return;
    }
    let places = [format!("debugger.rs:{QUOTIENT_LINE}"), "saxpy.mlir:8".to_owned()];
    let mut gdb = Command::new("gdb");
    gdb.args(["-batch", "-nx", "-ex", "set breakpoint pending on", "-ex", "set width 0"]);
    gdb.args(["-ex", &format!("break {}", places[0]), "-ex", &format!("break {}", places[1])]);
    gdb.args(["-ex", "run", "-ex", "backtrace", "-ex", "delete 1"]);
    gdb.args(["-ex", "continue", "-ex", "backtrace", "-ex", "kill", "--args"]);
    gdb.arg(std::env::current_exe().unwrap()).args(["--exact", "debugger::calls_two_kernels"]);
    if !cfg!(debug_assertions) {
        gdb.env("IRJIT_DEBUG", "1");
    }
    let output = gdb.env("DEBUGINFOD_URLS", "").output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let backtraces: Vec<_> = text.split("\n#0 ").skip(1).collect();
    assert_eq!(backtraces.len(), 2, "{text}");
    for ((backtrace, place), kernel) in backtraces.iter().zip(places).zip(["quotient", "saxpy"]) {
        let (top, callers) = backtrace.split_once('\n').unwrap();
        assert!(top.contains(&format!(" {kernel} ()")) && top.ends_with(&place), "{text}");
        assert!(callers.contains("calls_two_kernels"), "{text}");
    }
}

#[test]
fn a_jitdump_holds_the_code_of_each_kernel() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let mut test = Command::new(std::env::current_exe().unwrap());
    test.args(["--exact", "debugger::calls_two_kernels"]).env("TMPDIR", folder);
    let child = test.env("IRJIT_JITDUMP", "1").stdout(Stdio::piped()).spawn().unwrap();
    let path = folder.join(format!("jit-{}.dump", child.id()));
    assert!(child.wait_with_output().unwrap().status.success());
    let dump = std::fs::read(&path).unwrap();
    std::fs::remove_file(path).unwrap();

    let word = |at: usize| u32::from_ne_bytes(dump[at..at + 4].try_into().unwrap()) as usize;
    assert_eq!(word(0), 0x4A69_5444);
    let (mut at, mut names) = (word(8), String::new());
    while at < dump.len() {
        let (len, code_len) = (word(at + 4), word(at + 40));
        assert!(code_len > 0);
        names += str::from_utf8(&dump[at + 56..at + len - code_len]).unwrap();
        at += len;
    }
    assert!(at == dump.len() && names.contains("quotient") && names.contains("saxpy"), "{names}");
}
