//! Runs every case under `tests/ir/` through the command. `ir/README.md` gives the format.

#[path = "support/case.rs"]
mod case;
mod support;

use case::{Action, Case, Message, Step};
use libtest_mimic::{Arguments, Failed, Trial};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use support::{Finished, finish, has_tool, irjit};

const UPSTREAM: &str = "mlir-opt-22";

const ON_CARD: [&str; 2] = ["--device", "cuda"];

type Outcome<T = ()> = Result<T, Failed>;

fn main() {
    let arguments = Arguments::from_args();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir");
    let has_upstream = has_tool(UPSTREAM, "whether MLIR accepts the IR that irjit prints");
    let mut trials = Vec::new();
    for path in mlir_files(&root) {
        let name = path.strip_prefix(&root).unwrap().to_owned();
        for case in Case::all_in(&std::fs::read_to_string(&path).unwrap()) {
            let title = format!("{}:{}", name.display(), case.line);
            let file = name.file_name().unwrap().to_str().unwrap().to_owned();
            trials.push(Trial::test(title, move || Test::new(case, file)?.run(has_upstream)));
        }
    }
    libtest_mimic::run(&arguments, trials).exit();
}

fn mlir_files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else {
        return Vec::from_iter((path.extension() == Some("mlir".as_ref())).then(|| path.into()));
    };
    let mut files: Vec<_> = entries.flat_map(|entry| mlir_files(&entry.unwrap().path())).collect();
    files.sort();
    files
}

/// A case, saved under its file's name in a folder of its own.
struct Test {
    case: Case,
    file: String,
    folder: tempfile::TempDir,
}

impl Test {
    fn new(case: Case, file: String) -> Outcome<Self> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join(&file), &case.text)?;
        Ok(Self { case, file, folder })
    }

    fn run(&self, has_upstream: bool) -> Outcome {
        let Case { steps, diagnostics, failure, mistakes, .. } = &self.case;
        let has = |action| steps.iter().any(|step| step.action == action);
        let rejected = diagnostics.iter().any(|message| message.level == "error");
        require(mistakes.is_empty(), || mistakes.join("\n"))?;
        require(failure.is_none() || has(Action::Run), || "`fails:` needs a `run:`".into())?;
        require(!rejected || steps.is_empty(), || "a case with errors can have no steps".into())?;

        if let Some(runner) = std::env::var_os("IRJIT_TEST_RUNNER") {
            return self.run_elsewhere(&runner);
        }
        let is_users = !self.case.is_compiler_ir();
        if is_users {
            self.check(rejected)?;
        }
        if is_users && !rejected {
            self.round_trip(has_upstream && !self.case.not_upstream)?;
        }
        if rejected || std::env::var_os("IRJIT_TEST_FRONT_ONLY").is_some() {
            return Ok(());
        }
        for step in steps {
            self.step(step)?;
        }
        if is_users && !has(Action::Refuse) {
            self.command("lower", &["--emit", "obj", "-o", "case.o"], 0)?;
            let object = std::fs::read(self.folder.path().join("case.o"))?;
            let magic: &[u8] = match std::env::consts::OS {
                "windows" => b"\x64\x86",
                "macos" => b"\xcf\xfa\xed\xfe",
                _ => b"\x7fELF",
            };
            require(object.starts_with(magic), || "the object is not this system's".into())?;
        }
        Ok(())
    }

    /// Does only the runs, by a program that stands for the command on another platform.
    fn run_elsewhere(&self, runner: &OsStr) -> Outcome {
        let levels = std::env::var("IRJIT_TEST_LEVELS").unwrap_or("-O0 -O3".into());
        // All are done even if one fails, so that a runner can collect them for later.
        let mut outcome = Ok(());
        for step in self.case.steps.iter().filter(|step| step.action == Action::Run) {
            for level in levels.split_whitespace() {
                let mut command = Command::new(runner);
                command.current_dir(&self.folder).args(["run", &self.file]).args(&step.args);
                outcome = outcome.and(self.judge(step, &[level], &finish(command.arg(level), "")));
            }
        }
        outcome
    }

    fn command(&self, subcommand: &str, args: &[&str], status: i32) -> Outcome<Finished> {
        let mut command = irjit();
        if args.ends_with(&ON_CARD) && std::env::var_os("IRJIT_TEST_CARD").is_none() {
            irjit_mock_cuda::install(&mut command, self.folder.path());
        }
        command.current_dir(&self.folder).args([subcommand, &self.file]).args(args);
        let finished = finish(&mut command, "");
        require(finished.status == Some(status), || {
            format!(
                "`{subcommand} {}` should end with status {status}, but {finished}",
                args.join(" ")
            )
        })?;
        Ok(finished)
    }

    fn check(&self, rejected: bool) -> Outcome {
        let report = self.command("check", &["--message-format", "short"], rejected.into())?.stderr;
        let prefix = format!("{}:", self.file);
        let mut unexpected: Vec<_> = report.lines().filter(|it| it.starts_with(&prefix)).collect();
        for Message { line, level, text } in &self.case.diagnostics {
            let (place, kind) = (format!("{prefix}{line}:"), format!(": {level}: "));
            let is_it = |it: &&str| {
                it.starts_with(&place) && it.split_once(&kind).is_some_and(|it| it.1.contains(text))
            };
            let found = unexpected.iter().position(is_it).ok_or_else(|| {
                format!("line {line} has no {level} with `{text}`; `check` said:\n{report}")
            })?;
            unexpected.remove(found);
        }
        require(unexpected.is_empty(), || format!("`check` also said:\n{}", unexpected.join("\n")))
    }

    /// Both printed forms must parse back to the IR that they came from.
    fn round_trip(&self, ask_upstream: bool) -> Outcome {
        let custom = self.command("lower", &["--emit", "mlir"], 0)?.stdout;
        let generic = self.command("lower", &["--emit", "mlir", "--generic"], 0)?.stdout;
        for (text, flag, other) in
            [(&custom, Some("--generic"), &generic), (&generic, None, &custom)]
        {
            let again = finish(irjit().args(["lower", "-", "--emit", "mlir"]).args(flag), text);
            require(again.status == Some(0) && again.stdout == *other, || {
                format!("this printed form:\n{text}\nshould read back as:\n{other}\nbut {again}")
            })?;
        }
        if ask_upstream {
            let both = format!("{custom}\n// -----\n{generic}");
            let mut command = Command::new(UPSTREAM);
            command.args(["--split-input-file", "--mlir-disable-threading", "-o", "/dev/null"]);
            let verdict = finish(&mut command, &both);
            require(verdict.status == Some(0), || {
                format!("{UPSTREAM} refuses:\n{both}\n{verdict}")
            })?;
        }
        Ok(())
    }

    fn step(&self, step: &Step) -> Outcome {
        let args: Vec<&str> = step.args.iter().map(String::as_str).collect();
        let output = match step.action {
            Action::Run => return self.execute_everywhere(step),
            Action::Lower => self.command("lower", &args, 0)?.stdout,
            Action::Refuse => self.command("lower", &args, 1)?.stderr,
            Action::Explain => self.command("explain", &args, 0)?.stdout,
        };
        let complaint = |what: String| format!("with `{}`, {what}:\n{output}", args.join(" "));
        let mut rest = output.as_str();
        for text in &step.expected {
            let missing = || complaint(format!("`{text}` is missing or out of order"));
            rest = rest.split_once(text).ok_or_else(missing)?.1;
        }
        step.forbidden.iter().try_for_each(|text| {
            require(!output.contains(text), || complaint(format!("`{text}` occurs")))
        })
    }

    fn execute_everywhere(&self, step: &Step) -> Outcome {
        let has_card =
            irjit_mock_cuda::can_install() || std::env::var_os("IRJIT_TEST_CARD").is_some();
        let is_for_card =
            has_card && self.case.text.contains("gpu.launch") && !self.case.not_on_card;
        for level in ["-O0", "-O3"] {
            self.execute(step, &[level])?;
            if is_for_card {
                self.execute(step, &[&[level], &ON_CARD[..]].concat())?;
            }
        }
        Ok(())
    }

    fn execute(&self, step: &Step, flags: &[&str]) -> Outcome {
        let args: Vec<&str> =
            step.args.iter().map(String::as_str).chain(flags.iter().copied()).collect();
        let finished = self.command("run", &args, self.case.failure.is_some().into())?;
        self.judge(step, flags, &finished)
    }

    fn judge(&self, step: &Step, flags: &[&str], finished: &Finished) -> Outcome {
        let run = format!("`run {} {}`", step.args.join(" "), flags.join(" "));
        let status = i32::from(self.case.failure.is_some());
        require(finished.status == Some(status), || {
            format!("{run} should end with status {status}, but {finished}")
        })?;
        if let Some(Message { line, text, .. }) = &self.case.failure {
            let place = format!("{}:{line}:", self.file);
            require(finished.stderr.contains(&place) && finished.stderr.contains(text), || {
                format!("{run} should fail at line {line} with `{text}`, but {finished}")
            })?;
        }
        let printed: Vec<String> = finished.stdout.lines().map(without_address).collect();
        require(printed == step.expected, || {
            format!(
                "{run} should print:\n{}\nbut printed:\n{}",
                step.expected.join("\n"),
                printed.join("\n")
            )
        })
    }
}

/// Drops trailing spaces, and the address that `printMemref` shows.
fn without_address(line: &str) -> String {
    match line.trim_end().split_once("base@ = 0x") {
        Some((before, after)) => {
            let after = after.trim_start_matches(|it: char| it.is_ascii_hexdigit());
            format!("{before}base@ = ADDRESS{after}")
        }
        None => line.trim_end().to_owned(),
    }
}

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Outcome {
    if holds { Ok(()) } else { Err(complaint().into()) }
}
