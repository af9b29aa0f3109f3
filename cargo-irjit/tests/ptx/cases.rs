//! The cases under `tests/ir/`, on a device.

use crate::case::{Action, Case};
use crate::{LEVELS, REFUSAL, assemble, lower, output, run};
use irjit_ir::dialects::Gpu;
use irjit_ir::interface::Kernel;
use irjit_ir::{Program, Source};
use std::path::Path;

/// The cases in `path` that `check` accepts, each with its name.
fn accepted_in(path: &Path) -> Vec<(String, Case, Program)> {
    if let Ok(entries) = path.read_dir() {
        return entries.flat_map(|entry| accepted_in(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let cases = Case::all_in(&text).into_iter().filter(|case| !case.is_compiler_ir());
    let load = |case: Case| {
        let program = irjit_ir::load(&Source::new("case", case.text.clone())).ok()?;
        Some((format!("{}:{}", path.display(), case.line), case, program))
    };
    cases.filter(|_| path.extension() == Some("mlir".as_ref())).filter_map(load).collect()
}

fn accepted(folder: &str) -> Vec<(String, Case, Program)> {
    accepted_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir").join(folder))
}

#[test]
fn ptxas_accepts_every_launch() {
    let mut count = 0;
    for (name, case, Program { module, .. }) in accepted("") {
        let launches = module.walk(module.root).any(|op| module[op].is(Gpu::Launch));
        if !launches
            || case.not_on_card
            || case.steps.iter().any(|step| step.action == Action::Refuse)
        {
            continue;
        }
        for level in LEVELS {
            let ptx = output(lower(&case.text, &["--emit", "ptx", level]), &name);
            assemble(&ptx, &["sm_80", "sm_90"], &name);
        }
        count += 1;
    }
    assert!(count >= 10, "only {count} cases have a launch");
}

/// A function `@launched` that calls `kernel` in a launch of one thread, and prints its results.
fn launcher(kernel: &Kernel) -> String {
    let ty = kernel.ty.as_function().unwrap();
    let list =
        |count, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(", ");
    let params = list(ty.inputs.len(), &|at| format!("%in{at}: {}", ty.inputs[at]));
    let args = list(ty.inputs.len(), &|at| format!("%in{at}"));
    let results =
        if ty.results.is_empty() { String::new() } else { format!("%out:{} = ", ty.results.len()) };
    let printed =
        ty.results.iter().enumerate().filter(|(_, ty)| ty.width().is_some() || ty.is_vector());
    let prints: String =
        printed.map(|(at, ty)| format!("vector.print %out#{at} : {ty}\n")).collect();
    format!(
        "func.func @launched({params}) {{
          %one = arith.constant 1 : index
          gpu.launch blocks(%0, %1, %2) in (%3 = %one, %4 = %one, %5 = %one)
                     threads(%6, %7, %8) in (%9 = %one, %10 = %one, %11 = %one) {{
            {results}func.call @\"{}\"({args}) : {}
            {prints}
            gpu.terminator
          }}
          return
        }}",
        kernel.symbol, kernel.ty
    )
}

/// Moves each run of a folder's cases into a launch. Where a device can run that, it must print the
/// same as the CPU, and fail in the same way. At least `least` of them must be of that kind.
fn agree_inside_a_launch(folder: &str, least: usize) {
    let mut count = 0;
    for (name, case, program) in accepted(folder) {
        let public: Vec<_> = program.interface.kernels.iter().filter(|it| it.public).collect();
        let only = public.first().copied().filter(|_| public.len() == 1);
        let Some(kernel) = program.interface.kernel("main").or(only) else { continue };
        let source = format!("{}\n{}", case.text, launcher(kernel));
        let runs: Vec<_> = case.steps.iter().filter(|step| step.action == Action::Run).collect();
        if runs.is_empty() || irjit_ir::load(&Source::new("case", source.clone())).is_err() {
            continue;
        }
        let lowered = lower(&source, &["--emit", "ptx", "-e", "launched"]);
        if lowered.status == Some(1) && lowered.stderr.contains(REFUSAL) {
            continue;
        }
        assemble(&output(lowered, &name), &["sm_80"], &name);
        for (step, level) in runs.into_iter().zip(LEVELS.iter().cycle().skip(count)) {
            let mut args = vec!["-e", "launched", level];
            for (before, arg) in [&String::new()].into_iter().chain(&step.args).zip(&step.args) {
                args.extend(
                    (arg.starts_with("--input") || before == "--input").then_some(arg.as_str()),
                );
            }
            let [cpu, cuda] = ["cpu", "cuda"].map(|device| run(&source, device, &args).to_string());
            // Some refusals depend on the arguments, and so come only now.
            if !cuda.contains("a CUDA device was asked for, but none can run") {
                assert_eq!(cpu, cuda, "{name} at {level}");
            }
        }
        count += 1;
    }
    assert!(count >= least, "only {count} cases in {folder} run on a device");
}

#[test]
fn checks_fail_as_on_the_cpu() {
    agree_inside_a_launch("checks", 50);
}

#[test]
fn scalars_and_control_flow_agree_with_the_cpu() {
    agree_inside_a_launch("scalar", 20);
}

#[test]
fn vectors_agree_with_the_cpu() {
    agree_inside_a_launch("vector", 30);
}

#[test]
fn structured_ops_agree_with_the_cpu() {
    agree_inside_a_launch("linalg", 12);
}
