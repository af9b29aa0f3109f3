//! An IR test's text and the expectations in its comments. `ir/README.md` gives the format.

/// One part of a file.
#[derive(Default)]
pub struct Case {
    /// The line of the file at which it begins.
    pub line: usize,
    /// Its text, after enough empty lines to keep every line's number.
    pub text: String,
    /// What `check` must report.
    pub diagnostics: Vec<Message>,
    /// The error that ends every run.
    pub failure: Option<Message>,
    pub steps: Vec<Step>,
    /// Whether `mlir-opt` is known to reject it.
    pub not_upstream: bool,
    /// Whether its launches cannot run on a card, or may give other answers there.
    pub not_on_card: bool,
    /// Expectations that make no sense where they stand.
    pub mistakes: Vec<String>,
}

/// A message that names a line.
#[derive(Debug)]
pub struct Message {
    pub line: usize,
    pub level: String,
    pub text: String,
}

/// One use of the command.
pub struct Step {
    pub action: Action,
    pub args: Vec<String>,
    /// For a run, its whole output. Otherwise, texts that occur in this order.
    pub expected: Vec<String>,
    pub forbidden: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Run,
    Lower,
    Refuse,
    Explain,
}

impl Case {
    /// The cases of a file.
    pub fn all_in(file: &str) -> Vec<Self> {
        let starting_at = |line| Self { line, text: "\n".repeat(line - 1), ..Self::default() };
        let mut cases = vec![starting_at(1)];
        for (line, number) in file.split_inclusive('\n').zip(1..) {
            match cases.last_mut() {
                Some(case) if line.trim() != "// -----" => case.add_line(line, number),
                _ => cases.push(starting_at(number + 1)),
            }
        }
        cases
    }

    /// Whether it is the compiler's own IR, which `check` would refuse.
    pub fn is_compiler_ir(&self) -> bool {
        self.steps.iter().any(|step| step.args.iter().any(|arg| arg.starts_with("--only")))
    }

    fn add_line(&mut self, line: &str, number: usize) {
        self.text += line;
        for comment in line.split("// ").skip(1) {
            let (key, text) = comment.split_once(':').unwrap_or((comment.trim(), ""));
            self.add_expectation(key, text.strip_prefix(' ').unwrap_or(text).trim_end(), number);
        }
    }

    fn add_expectation(&mut self, key: &str, text: &str, line: usize) {
        let message = || Message { line, level: key.to_owned(), text: text.to_owned() };
        let step = |action| Step {
            action,
            args: text.split_whitespace().map(str::to_owned).collect(),
            expected: Vec::new(),
            forbidden: Vec::new(),
        };
        let last = self.steps.last_mut().map(|step| (step.action == Action::Run, step));
        match (key, last) {
            ("error" | "warning", _) => self.diagnostics.push(message()),
            ("fails", _) if self.failure.is_none() => self.failure = Some(message()),
            ("not-upstream", _) => self.not_upstream = true,
            ("not-on-card", _) => self.not_on_card = true,
            ("run", _) => self.steps.push(step(Action::Run)),
            ("lower", _) => self.steps.push(step(Action::Lower)),
            ("refuse", _) => self.steps.push(step(Action::Refuse)),
            ("explain", _) => self.steps.push(step(Action::Explain)),
            ("prints", Some((true, step))) | ("expect", Some((false, step))) => {
                step.expected.push(text.to_owned());
            }
            ("expect-not", Some((false, step))) => step.forbidden.push(text.to_owned()),
            ("fails" | "prints" | "expect" | "expect-not", _) => {
                self.mistakes.push(format!("line {line}: `{key}:` has no step to belong to"));
            }
            _ => {}
        }
    }
}
