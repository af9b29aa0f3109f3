//! Measures the inlined `math` functions against the C library, in units in the last place.
//!
//! The kernels beside this file do the work, with each `$NAME` filled in. `IRJIT_ALL_FLOATS=1` also
//! tries every `f32`, and `IRJIT_CPU` picks one CPU in place of the host's and the baseline.

mod complex;

use std::io::Write;
use std::process::{Command, Stdio};

const ERROR: &str = include_str!("error.mlir");
const SAMPLE: &str = include_str!("sample.mlir");
const ALL_FLOATS: &str = include_str!("all_floats.mlir");

/// Each function with the bound that `docs/math.md` states.
const SINGLE: &[(&str, f64)] = &[
    ("exp", 1.1),
    ("exp2", 1.1),
    ("expm1", 2.0),
    ("log", 1.0),
    ("log2", 0.51),
    ("log10", 0.51),
    ("log1p", 0.51),
    ("tanh", 3.0),
    ("erf", 2.5),
    ("sin", 0.6),
    ("cos", 0.6),
];
const SINGLE_POW: f64 = 0.55;
const DOUBLE: &[(&str, f64)] =
    &[("exp", 1.0), ("exp2", 1.0), ("expm1", 2.0), ("log", 1.0), ("tanh", 4.0)];

/// What only a device has formulas for, on `f64`.
const DEVICE: &[(&str, f64)] = &[
    ("acos", 3.0),
    ("acosh", 2.0),
    ("asin", 3.0),
    ("asinh", 2.0),
    ("atan", 2.0),
    ("atan2", 2.0),
    ("atanh", 2.0),
    ("cbrt", 1.0),
    ("cos", 1.0),
    ("cosh", 2.0),
    ("erf", 1.0),
    ("erfc", 5.0),
    ("fmod", 0.0),
    ("log10", 2.0),
    ("log1p", 1.0),
    ("log2", 1.0),
    ("pow", 1.0),
    ("sin", 1.0),
    ("sinh", 2.0),
    ("tan", 2.0),
];

fn cpus() -> Vec<Option<String>> {
    match std::env::var("IRJIT_CPU") {
        Ok(cpu) => vec![Some(cpu)],
        Err(_) if cfg!(target_arch = "x86_64") => vec![None, Some("x86-64".into())],
        Err(_) => vec![None],
    }
}

/// A kernel for the function `name` on floats of `bits`.
fn source(kernel: &str, name: &str, bits: u32) -> String {
    let (binary, single) = (matches!(name, "pow" | "atan2" | "fmod"), bits == 32);
    let op = match name {
        "pow" => "math.powf".into(),
        "fmod" => "arith.remf".into(),
        _ => format!("math.{name}"),
    };
    let holes = [
        ("$NAME", name),
        ("math.$OP", &op),
        ("$BITS", if single { "32" } else { "64" }),
        ("$EPSILON", if single { "0x3E80000000000000" } else { "0x3CB0000000000000" }),
        ("$LEAST", if single { "0x36A0000000000000" } else { "0x0000000000000001" }),
        ("$OVERFLOW", if single { "0x47F0000000000000" } else { "0x7FE0000000000000" }),
        ("$PERIODIC", if matches!(name, "sin" | "cos") { "true" } else { "false" }),
        ("$IF_BINARY", if binary { "" } else { "//" }),
        ("$IF_UNARY", if binary { "//" } else { "" }),
        ("$IF_SINGLE", if single { "" } else { "//" }),
        ("$IF_DOUBLE", if single { "//" } else { "" }),
    ];
    holes.iter().fold([ERROR, kernel].concat(), |text, (hole, it)| text.replace(hole, it))
}

/// What the command prints for `source`.
fn irjit(args: &[&str], cpu: Option<&str>, source: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-irjit"));
    command.args(args).env("IRJIT_CACHE", "off").envs(cpu.map(|it| ("IRJIT_CPU", it)));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{args:?} failed");
    String::from_utf8(output.stdout).unwrap()
}

/// Runs a [`source`]. Gives the worst error that it prints, and the line after that.
fn measure(kernel: &str, name: &str, bits: u32, cpu: Option<&str>, level: &str) -> (f64, String) {
    let output = irjit(&["run", "-", level], cpu, &source(kernel, name, bits));
    let (worst, rest) = output.split_once('\n').unwrap();
    println!("{name} on f{bits} for {} at {level}: {worst}", cpu.unwrap_or("this CPU"));
    (worst.parse().unwrap(), rest.into())
}

fn check_sample(name: &str, bits: u32, bound: f64) {
    for cpu in cpus() {
        let [plain, optimised] =
            ["-O0", "-O3"].map(|it| measure(SAMPLE, name, bits, cpu.as_deref(), it));
        assert!(optimised.0 <= bound, "{name} on f{bits} is off by {} ULP", optimised.0);
        assert_eq!(plain, optimised, "{name} on f{bits} depends on the level of optimisation");
    }
}

#[test]
fn a_sample_of_f32_is_within_bounds() {
    SINGLE.iter().for_each(|&(name, bound)| check_sample(name, 32, bound));
    check_sample("pow", 32, SINGLE_POW);
}

#[test]
fn a_sample_of_f64_is_within_bounds() {
    DOUBLE.iter().for_each(|&(name, bound)| check_sample(name, 64, bound));
}

/// The formulas are plain arithmetic, so a CPU gets from them what a device does.
#[test]
fn a_sample_of_a_devices_functions_is_within_bounds() {
    for &(name, bound) in DEVICE {
        let expand = ["lower", "-", "--emit", "mlir", "--only", "device-math"];
        let expanded = irjit(&expand, None, &source(SAMPLE, name, 64));
        let output = irjit(&["run", "-"], None, &expanded);
        let worst: f64 = output.lines().next().unwrap().parse().unwrap();
        println!("{name} on f64 for a device: {worst}");
        assert!(worst <= bound, "{name} is off by {worst} ULP on a device");
    }
}

#[test]
fn every_f32_is_within_bounds() {
    if std::env::var_os("IRJIT_ALL_FLOATS").is_none() {
        return eprintln!("skipped: set IRJIT_ALL_FLOATS=1 to try every f32, which takes minutes");
    }
    for cpu in cpus() {
        for &(name, bound) in SINGLE {
            let (worst, input) = measure(ALL_FLOATS, name, 32, cpu.as_deref(), "-O3");
            assert!(worst <= bound, "{name} is off by {worst} ULP near {input}");
        }
    }
}
