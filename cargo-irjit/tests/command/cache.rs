//! The disk cache, the log and the map for `perf`.

use crate::sandbox::{NO_LLVM, Sandbox, constant};
use crate::support::{Finished, finish};
use std::fs::{self, File};
use std::time::{Duration, SystemTime};

const CACHED: [(&str, &str); 2] = [("IRJIT_CACHE", "cache"), ("IRJIT_LOG", "1")];

fn sandbox() -> Sandbox {
    Sandbox::with(&[("k.mlir", &(constant("main", "7", "i32") + &constant("other", "8", "i32")))])
}

fn run(sandbox: &Sandbox, settings: &[(&str, &str)], flags: &str) -> Finished {
    sandbox.irjit_with(&[&CACHED, settings].concat(), &format!("run k.mlir {flags}"))
}

/// Runs `main` on an empty cache, and gives the path and bytes of its entry.
fn warm(sandbox: &Sandbox) -> (String, Vec<u8>) {
    run(sandbox, &[], "").prints("7\n").says("`main`: compiled");
    let (name, bytes) = sandbox.files("cache").pop_first().unwrap();
    (format!("cache/{name}"), bytes)
}

fn age(sandbox: &Sandbox, name: &str, hours: u64) {
    let then = SystemTime::now() - Duration::from_secs(hours * 3600);
    File::options().write(true).open(sandbox.path(name)).unwrap().set_modified(then).unwrap();
}

#[test]
fn a_second_process_needs_no_llvm() {
    let sandbox = sandbox();
    run(&sandbox, &[NO_LLVM], "").exits(1).says(NO_LLVM.1);
    warm(&sandbox);
    run(&sandbox, &[NO_LLVM], "").prints("7\n").says("`main`: cache hit");
    run(&sandbox, &[NO_LLVM, ("IRJIT_CACHE", "off")], "").exits(1);
}

#[test]
#[cfg(unix)]
fn a_limit_on_the_size_of_files_only_keeps_code_out_of_the_cache() {
    let sandbox = sandbox();
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "ulimit -f 0 && exec \"$0\" run k.mlir",
        env!("CARGO_BIN_EXE_cargo-irjit"),
    ]);
    finish(limited.current_dir(sandbox.path("")).envs(CACHED), "")
        .prints("7\n")
        .says("cannot save it to the cache in cache: file too large");
    assert!(sandbox.files("cache").is_empty());
}

#[test]
fn a_size_that_is_no_number_is_an_error() {
    let (sandbox, size) = (sandbox(), ("IRJIT_CACHE_MIB", "1G"));
    let complaint = "IRJIT_CACHE_MIB is `1G`, but must be a whole number";
    run(&sandbox, &[size], "").exits(1).says(complaint);
    sandbox.irjit_with(&[size], "doctor").exits(1).shows(complaint);
}

#[test]
fn the_log_times_the_stages_of_a_compile() {
    let sandbox = sandbox();
    run(&sandbox, &[], "").says("`main`: stage import: ").says("`main`: stage lower: ");
    assert!(!run(&sandbox, &[], "").stderr.contains("stage"));
}

#[test]
fn the_default_folder_is_the_users() {
    let sandbox = sandbox();
    let places: &[_] = match std::env::consts::OS {
        "windows" => &[("LOCALAPPDATA", "irjit")],
        "macos" => &[("HOME", "Library/Caches/irjit"), ("XDG_CACHE_HOME", "irjit")],
        _ => &[("HOME", ".cache/irjit"), ("XDG_CACHE_HOME", "irjit")],
    };
    for &(variable, folder) in places {
        let mut command = sandbox.command("run k.mlir");
        command
            .env_remove("IRJIT_CACHE")
            .env_remove("XDG_CACHE_HOME")
            .env(variable, sandbox.path(""));
        assert_eq!(finish(&mut command, "").prints("7\n").stderr, "");
        assert_eq!(sandbox.files(folder).len(), 1);
    }
}

#[test]
fn whatever_changes_the_code_misses() {
    let sandbox = sandbox();
    warm(&sandbox);
    let baseline = if cfg!(target_arch = "x86_64") { "x86-64" } else { "generic" };
    run(&sandbox, &[], "-e other").prints("8\n").says("compiled");
    run(&sandbox, &[], "-O1").prints("7\n").says("compiled");
    run(&sandbox, &[("IRJIT_CPU", baseline)], "").prints("7\n").says("compiled");
    sandbox.write("k.mlir", constant("main", "9", "i32"));
    run(&sandbox, &[], "").prints("9\n").says("compiled");
}

#[test]
fn a_hit_names_the_file_that_is_run_now() {
    let text =
        "func.func @main(%d: i32) -> i32 {\n%q = arith.divui %d, %d : i32\nreturn %q : i32 }";
    let sandbox = Sandbox::with(&[("k.mlir", text), ("moved.mlir", text)]);
    run(&sandbox, &[], "--input 0").exits(1).says("k.mlir:2:");
    sandbox.irjit_with(&CACHED, "run moved.mlir --input 0").says("cache hit").says("moved.mlir:2:");
}

#[test]
fn damaged_entries_are_replaced() {
    let sandbox = sandbox();
    let (entry, whole) = warm(&sandbox);
    run(&sandbox, &[], "-e other").prints("8\n");
    let anothers = sandbox.files("cache").into_values().find(|bytes| *bytes != whole).unwrap();
    let cuts = [0, 20, whole.len() / 2, whole.len() - 1];
    let flip = |at: usize| [&whole[..at], &[whole[at] ^ 4], &whole[at + 1..]].concat();
    for damaged in
        cuts.map(|at| whole[..at].to_vec()).into_iter().chain(cuts.map(flip)).chain([anothers])
    {
        sandbox.write(&entry, damaged);
        run(&sandbox, &[], "").prints("7\n").says("cannot load it").says("compiled");
        assert_eq!(fs::read(sandbox.path(&entry)).unwrap(), whole);
    }
}

#[test]
fn eight_processes_share_a_cold_cache() {
    let sandbox = sandbox();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| _ = run(&sandbox, &[], "").prints("7\n"));
        }
    });
    assert_eq!(sandbox.files("cache").len(), 1);
    run(&sandbox, &[NO_LLVM], "").prints("7\n");
}

#[test]
fn a_process_killed_while_writing_leaves_nothing_to_run() {
    let sandbox = sandbox();
    let (entry, bytes) = warm(&sandbox);
    let partial = entry.replace("cache/", "").replace(".irjit", ".1f.partial");
    fs::remove_file(sandbox.path(&entry)).unwrap();
    sandbox.write(&format!("cache/{partial}"), &bytes[..bytes.len() / 2]);
    run(&sandbox, &[NO_LLVM], "").exits(1);

    age(&sandbox, &format!("cache/{partial}"), 2);
    warm(&sandbox);
    assert!(!sandbox.files("cache").contains_key(&partial));
}

#[test]
#[cfg(unix)]
fn what_others_could_have_written_is_never_run() {
    use std::fs::Permissions;
    use std::os::unix::fs::PermissionsExt;
    let sandbox = sandbox();
    let (entry, _) = warm(&sandbox);
    assert_eq!(sandbox.path("cache").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    let set_mode =
        |name, mode| fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode));
    for (name, open, private) in [("cache", 0o777, 0o700), (&entry, 0o666, 0o600)] {
        set_mode(name, open).unwrap();
        run(&sandbox, &[NO_LLVM], "").exits(1).says("other users can write to it");
        set_mode(name, private).unwrap();
    }
    fs::rename(sandbox.path(&entry), sandbox.path("elsewhere")).unwrap();
    std::os::unix::fs::symlink(sandbox.path("elsewhere"), sandbox.path(&entry)).unwrap();
    run(&sandbox, &[], "").prints("7\n").says("compiled");
}

#[test]
fn an_unusable_cache_is_passed_over_in_silence() {
    let sandbox = sandbox();
    for folder in ["k.mlir", "k.mlir/below"] {
        assert_eq!(
            sandbox.irjit_with(&[("IRJIT_CACHE", folder)], "run k.mlir").prints("7\n").stderr,
            ""
        );
    }
}

#[test]
fn the_entries_used_longest_ago_make_room() {
    let sandbox = sandbox();
    let (entry, _) = warm(&sandbox);
    age(&sandbox, &entry, 99);
    run(&sandbox, &[], "").says("cache hit");
    let filler = |hours: u64| format!("{hours:064x}.irjit");
    for (name, hours) in [(filler(2), 2), (filler(3), 3), (filler(4), 4), ("mine.irjit".into(), 9)]
    {
        sandbox.write(&format!("cache/{name}"), vec![0; 400 << 10]);
        age(&sandbox, &format!("cache/{name}"), hours);
    }
    run(&sandbox, &[("IRJIT_CACHE_MIB", "1")], "-e other").prints("8\n");
    let left = sandbox.files("cache");
    assert_eq!([2, 3, 4].map(|hours| left.contains_key(&filler(hours))), [true, true, false]);
    assert!(left.contains_key("mine.irjit") && sandbox.path(&entry).exists());
}

#[test]
#[cfg(unix)]
fn perf_learns_a_kernels_name_when_asked() {
    let sandbox = sandbox();
    let mut command = sandbox.command("run k.mlir -e other");
    let mut child =
        command.env("IRJIT_PERF_MAP", "1").stdout(std::process::Stdio::null()).spawn().unwrap();
    assert!(child.wait().unwrap().success());
    let path = format!("/tmp/perf-{}.map", child.id());
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    let line: Vec<_> = map.lines().find(|it| it.ends_with(" other")).unwrap().split(' ').collect();
    assert!(line[..2].iter().all(|hex| u64::from_str_radix(hex, 16).unwrap() > 0));
    assert_eq!(line[2..], ["other"]);
}
