//! What the loader refuses, and how it maps the rest.

use super::*;
use crate::error::ErrorKind;
use irjit_abi::platform::{Arch, Os};

/// It has code, constants, a trap, and imports of each kind.
fn artifact() -> Artifact {
    let text = "memref.global @table : memref<4xf64> = dense<1.5>
                func.func @f(%i: index) -> f64 {
                  %table = memref.get_global @table : memref<4xf64>
                  %v = memref.load %table[%i] : memref<4xf64>
                  %pi = arith.constant 3.14 : f64
                  %r = arith.remf %v, %pi : f64
                  return %r : f64
                }";
    let program = irjit_ir::load(&irjit_ir::Source::new("test", text)).unwrap();
    irjit_compiler::compile_entry(&program, "f", &irjit_compiler::Options::default()).unwrap()
}

/// Nothing is run, so any address serves for a service.
fn load(artifact: &Artifact) -> Result<Image> {
    Image::load(artifact, "f", &Arc::default(), |function| {
        Routine::at(function.name().as_ptr().cast())
    })
}

#[test]
fn code_is_executable_and_not_writable() {
    let image = load(&artifact()).unwrap();
    if host_platform().unwrap().os != Os::Linux {
        return;
    }
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let permissions = maps.lines().find_map(|line| {
        let mut fields = line.split(['-', ' ']).map(|field| usize::from_str_radix(field, 16));
        let range = fields.next()?.ok()?..fields.next()?.ok()?;
        range.contains(&(image.entry() as usize)).then(|| line.split(' ').nth(1))?
    });
    assert_eq!(permissions, Some("r-xp"));
}

#[test]
fn code_for_another_machine_is_refused() {
    let artifact = artifact();
    let arch = if artifact.arch == Arch::X86_64 { Arch::Aarch64 } else { Arch::X86_64 };
    let features = vec!["time-travel".to_owned()];
    let errors = [Artifact { arch, ..artifact.clone() }, Artifact { features, ..artifact }]
        .map(|other| load(&other).map(drop).unwrap_err());
    assert_eq!(errors.each_ref().map(Error::kind), [ErrorKind::Unavailable; 2]);
    assert!(errors[1].to_string().contains("time-travel"));
}

#[test]
fn code_runs_on_every_system_unless_it_names_one() {
    let (artifact, own) = (artifact(), host_platform().unwrap().os);
    assert_eq!(artifact.os, None);
    for os in [Os::Linux, Os::Macos, Os::Windows] {
        assert_eq!(load(&Artifact { os: Some(os), ..artifact.clone() }).is_ok(), os == own);
    }
}

#[test]
fn a_damaged_object_never_panics() {
    let mut artifact = artifact();
    let mut refused = 0;
    for at in 0..artifact.objects[0].len() {
        for damage in [0x01, 0xF0] {
            artifact.objects[0][at] ^= damage;
            refused += usize::from(load(&artifact).is_err());
            artifact.objects[0][at] ^= damage;
        }
    }
    assert!(refused > 100, "{refused}");
    while artifact.objects[0].pop().is_some() {
        assert!(load(&artifact).is_err());
    }
}
