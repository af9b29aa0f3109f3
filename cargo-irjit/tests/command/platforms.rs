//! Code for other systems, as far as it can be judged without running it.

use crate::sandbox::{SAXPY, Sandbox};

const WINDOWS: &str = "--target x86_64-pc-windows-msvc";
const APPLE_ARM: &str = "--target aarch64-apple-darwin";
const APPLE_X86: &str = "--target x86_64-apple-darwin";
const LINUX_ARM: &str = "--target aarch64-unknown-linux-gnu";
const LINUX_X86: &str = "--target x86_64-unknown-linux-gnu";

const CALLS_C: &str = "\
func.func private @outside(i32, f64) -> i32 attributes {irjit.extern_c}
func.func @calls_c(%n: i32, %x: f64) -> i32 {
  %r = call @outside(%n, %x) : (i32, f64) -> i32
  return %r : i32
}
";

/// Its loop keeps more integers alive than there are registers.
fn crowded() -> String {
    let each = |line: &dyn Fn(usize) -> String| (0..40).map(line).collect::<String>();
    let list = |item: &dyn Fn(usize) -> String| Vec::from_iter((0..40).map(item)).join(", ");
    let types = list(&|_| "i64".into());
    format!(
        "func.func @crowded(%n: index, %x: i64) -> ({types}) {{
           %r:40 = affine.for %i = 0 to %n iter_args({}) -> ({types}) {{
             {}
             affine.yield {} : {types}
           }}
           return {} : {types}
         }}",
        list(&|at| format!("%a{at} = %x")),
        each(&|at| {
            let next = (at + 1) % 40;
            format!(
                "%p{at} = arith.muli %a{at}, %a{next} : i64\n%k{at} = arith.constant {at} : i64\n"
            ) + &format!("%b{at} = arith.xori %p{at}, %k{at} : i64\n")
        }),
        list(&|at| format!("%b{at}")),
        list(&|at| format!("%r#{at}")),
    )
}

#[test]
fn only_kernels_that_call_c_have_a_file_for_each_system() {
    let sandbox = Sandbox::with(&[
        ("Cargo.toml", "[package]\nname = 'k'\nedition = '2024'\n[dependencies]\nirjit = '0.1'"),
        ("src/lib.rs", "irjit::include_kernels!(\"k.mlir\");"),
        ("k.mlir", &format!("{SAXPY}{CALLS_C}")),
    ]);
    let all = [LINUX_X86, APPLE_X86, WINDOWS, APPLE_ARM].join(" ");
    sandbox.irjit(&format!("lower {all} --cpu x86-64")).exits(0);
    let files = sandbox.files("irjit-lowered");
    let without_hash = |name: &String| {
        format!("{} {}", name.split('-').next().unwrap(), name.split('.').nth(1).unwrap())
    };
    assert_eq!(
        Vec::from_iter(files.keys().map(without_hash)),
        [
            "calls_c aarch64-macos",
            "calls_c x86_64-macos",
            "calls_c x86_64-windows",
            "calls_c x86_64",
            "saxpy aarch64",
            "saxpy x86_64"
        ]
    );

    // One system's code never passes for another's.
    let named = |part: &str| files.keys().find(|name| name.contains(part)).unwrap();
    sandbox.write(&format!("irjit-lowered/{}", named("windows")), &files[named("x86_64-macos")]);
    sandbox.irjit(&format!("lower --check {all}")).exits(1).says("other code than its name says");
}

#[test]
fn code_that_calls_no_c_is_the_same_for_every_system() {
    let sandbox = Sandbox::with(&[("k.mlir", SAXPY)]);
    let lower = |target: &str, cpu: &str| {
        let args = format!("lower k.mlir -e saxpy --emit asm {target} --cpu {cpu}");
        sandbox.irjit(&args).exits(0).stdout.clone()
    };
    assert_eq!(lower(APPLE_ARM, "apple-m1"), lower(LINUX_ARM, "apple-m1"));
    assert_eq!(lower(WINDOWS, "x86-64-v3"), lower(LINUX_X86, "x86-64-v3"));
}

#[test]
fn no_code_uses_x18_or_the_red_zone() {
    let sandbox = Sandbox::with(&[("k.mlir", &crowded())]);
    let lower = |flags: &str| sandbox.irjit(&format!("lower k.mlir --emit asm {flags}"));
    for entry in ["-e crowded", ""] {
        let code = lower(&format!("{entry} {APPLE_ARM}")).shows("x17").shows("x19").stdout.clone();
        let mut words = code.split(|it: char| !it.is_alphanumeric());
        assert!(!words.any(|word| matches!(word, "x18" | "w18")), "{code}");
    }
    let code = lower(&format!("-e crowded {WINDOWS}")).shows("(%rsp)").stdout.clone();
    let is_below = |word: &str| word.starts_with('-') && word.contains("(%rsp");
    assert!(!code.split_whitespace().any(is_below), "{code}");
}

#[test]
fn c_is_called_in_its_systems_convention() {
    let variadic = "llvm.func @outside(i32, ...)
        func.func @calls_c(%n: i32, %x: f64) {
          llvm.call @outside(%n, %x) vararg(!llvm.func<void (i32, ...)>) : (i32, f64) -> ()
          return
        }";
    let sandbox = Sandbox::with(&[("fixed.mlir", CALLS_C), ("variadic.mlir", variadic)]);
    let lower =
        |file: &str, flags: &str| sandbox.irjit(&format!("lower {file} -e calls_c {flags}"));
    lower("fixed.mlir", WINDOWS).shows("call win64cc i32 @irjit_c.outside");
    lower("variadic.mlir", WINDOWS).shows("call win64cc void (i32, ...)");
    // Apple passes variadic arguments on the stack.
    let on_stack = |target| {
        let code = lower("variadic.mlir", &format!("--emit asm {target}")).exits(0).stdout.clone();
        code.lines().any(|line| line.trim().starts_with("str") && line.contains("[sp"))
    };
    assert_eq!([APPLE_ARM, LINUX_ARM].map(on_stack), [true, false]);
}

#[test]
fn objects_for_c_are_in_their_systems_format() {
    let sandbox = Sandbox::with(&[("k.mlir", SAXPY)]);
    let formats: [(_, &[u8]); 4] = [
        (WINDOWS, b"\x64\x86"),
        (APPLE_ARM, b"\xcf\xfa\xed\xfe\x0c\x00\x00\x01"),
        (APPLE_X86, b"\xcf\xfa\xed\xfe\x07\x00\x00\x01"),
        (LINUX_ARM, b"\x7fELF"),
    ];
    for (target, magic) in formats {
        sandbox.irjit(&format!("lower k.mlir --emit obj -o k.o {target}")).exits(0);
        assert!(std::fs::read(sandbox.path("k.o")).unwrap().starts_with(magic), "{target}");
    }
}
