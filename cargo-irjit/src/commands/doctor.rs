//! `cargo irjit doctor`

use crate::failure::Failure;
use crate::output;
use anyhow::Result;
use irjit_compiler::{Options, Target};
use irjit_runtime::__private::{CacheStatus, cache_status, describe_device};
use irjit_runtime::Module;

/// What was found, or what is wrong and what to do.
type Finding = Result<String, String>;

/// Fails only if kernels cannot be compiled and run: they can without a cache, and without a GPU
/// unless one is asked for.
pub fn execute() -> Result<()> {
    let (llvm, cpu) = (llvm(), cpu());
    let trial = (llvm.is_ok() && cpu.is_ok()).then(trial);
    let device = device();
    let is_well = matches!(trial, Some(Ok(_))) && device.is_ok();
    let version = Ok(irjit_compiler::BUILD.to_owned());
    let findings =
        [("irjit", version), ("LLVM", llvm), ("CPU", cpu), ("GPU", device), ("cache", cache())];
    for (subject, finding) in findings.into_iter().chain(trial.map(|it| ("trial", it))) {
        let text = finding.unwrap_or_else(|problem| format!("PROBLEM: {problem}"));
        output::print(format_args!("{subject:<6} {}", text.replace('\n', "\n       ")))?;
    }
    if is_well { Ok(()) } else { Err(Failure::Reported.into()) }
}

fn llvm() -> Finding {
    let llvm = irjit_compiler::open_llvm().map_err(|error| error.to_string())?;
    let [major, minor, patch] = llvm.version;
    let path = llvm.path.as_ref().map(|path| format!("\n{}", path.display())).unwrap_or_default();
    Ok(format!("{major}.{minor}.{patch}, from {}{path}", llvm.origin))
}

fn cpu() -> Finding {
    let Target { arch, mut cpu, features, .. } = Target::of(&Options::default())
        .map_err(|error| format!("{error}\nIf IRJIT_CPU is set, correct it or unset it."))?;
    if let Some(missing) = features.iter().find(|feature| !irjit_abi::cpu::has(feature)) {
        return Err(format!("IRJIT_CPU names {cpu}, but this machine lacks {missing}. Unset it."));
    }
    if cpu != Target::NATIVE {
        cpu += ", from IRJIT_CPU";
    } else if let Ok(llvm) = irjit_compiler::open_llvm() {
        cpu.clone_from(&llvm.host_cpu);
    }
    let features = if features.is_empty() { "the baseline".to_owned() } else { features.join(" ") };
    Ok(format!("{} {cpu}\nfeatures: {features}", arch.name()))
}

fn device() -> Finding {
    let place =
        describe_device().map_err(|error| format!("{error}\nCorrect IRJIT_DEVICE or unset it."))?;
    Ok(format!("launches run on {place}"))
}

fn cache() -> Finding {
    let Some(CacheStatus { folder, limit, contents }) =
        cache_status().map_err(|error| error.to_string())?
    else {
        return Ok("off: each process compiles its kernels. IRJIT_CACHE names a folder.".to_owned());
    };
    let (folder, mib) = (folder.display(), |bytes: u64| bytes as f64 / f64::from(1 << 20));
    let (entries, bytes) = contents.map_err(|error| {
        format!(
            "cannot write to {folder}: {error}\nKernels still run, but each process compiles them. \
             Set IRJIT_CACHE to a folder that only you can write to."
        )
    })?;
    let entries = output::count(entries, "kernel");
    Ok(format!("{folder}\n{entries}, {:.1} of {} MiB", mib(bytes), mib(limit)))
}

fn trial() -> Finding {
    const KERNEL: &str = "func.func @double(%x: i32) -> i32 {
        %y = arith.addi %x, %x : i32
        return %y : i32
    }";
    let call = || Module::compile(KERNEL)?.kernel("double")?.typed::<(i32,), i32>()?.call((21,));
    match call().map_err(|error| error.to_string())? {
        42 => Ok("a kernel was loaded and gave the right answer".to_owned()),
        other => Err(format!("a kernel gave {other} for 21 + 21; please report it")),
    }
}
