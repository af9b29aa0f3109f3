//! Tests irjit's GPU kernels and times two of them, on a card if there is one and else on the CPU.
//!
//! The kernels are pre-lowered, so the binary needs no LLVM and no CUDA toolkit.

mod checks;
mod driver;
mod speed;

mod kernels {
    irjit::include_kernels!("src/kernels.mlir");

    fn tick() {}
}

use std::process::ExitCode;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: irjit-gpu-check [test | time [ELEMENTS]]";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => introduce().and_then(|()| checks::run_all()).and_then(|()| speed::report(None)),
        ["test"] => introduce().and_then(|()| checks::run_all()),
        ["time"] => introduce().and_then(|()| speed::report(None)),
        ["time", count] => match count.parse() {
            Ok(count @ 1..) => introduce().and_then(|()| speed::report(Some(count))),
            _ => Err(USAGE.into()),
        },
        [checks::PRINT] => checks::print(),
        _ => Err(USAGE.into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn introduce() -> Outcome {
    println!("launches run on {}", irjit::__private::describe_device()?);
    Ok(())
}
