//! Diagnostics for people, for `grep`, and for editors.

use crate::failure::{Failure, usage};
use crate::output;
use anyhow::Result;
use irjit_ir::diagnostic::Details;
use irjit_ir::{Diagnostic, Program, Source, Span};
use serde_json::{Value, json};
use std::slice;

/// How diagnostics are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum MessageFormat {
    /// With snippets, on standard error
    #[default]
    Human,
    /// One line each, on standard error
    Short,
    /// One object each in rustc's shape, on standard output
    Json,
}

impl MessageFormat {
    /// Shows `diagnostics`, and fails if any is an error.
    pub fn report(self, source: &Source, diagnostics: &[Diagnostic]) -> Result<()> {
        self.report_within(slice::from_ref(source), source, diagnostics)
    }

    /// As [`report`](Self::report), for IR that is made of parts of `files`.
    pub fn report_within(
        self,
        files: &[Source],
        source: &Source,
        diagnostics: &[Diagnostic],
    ) -> Result<()> {
        for diagnostic in diagnostics {
            self.show(&Message { files, source, diagnostic, is_error: diagnostic.is_error() })?;
        }
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Failure::Reported.into());
        }
        Ok(())
    }

    /// Shows a message that is not about MLIR.
    pub fn report_on_rust(
        self,
        source: &Source,
        span: Span,
        text: &str,
        is_error: bool,
    ) -> Result<()> {
        let diagnostic = &Diagnostic::warning(span, text);
        self.show(&Message { files: slice::from_ref(source), source, diagnostic, is_error })
    }

    fn show(self, message: &Message<'_>) -> Result<()> {
        match self {
            Self::Human => output::say(message.render(output::has_color()) + "\n"),
            Self::Short => output::say(message.short()),
            Self::Json => output::print(message.as_json())?,
        }
        Ok(())
    }

    /// Parses and verifies `source`, and shows its errors and warnings.
    pub fn load(self, source: &Source) -> Result<Program> {
        self.load_within(source, source)
    }

    /// As [`load`](Self::load), for IR that is a part of `file`.
    pub fn load_within(self, file: &Source, source: &Source) -> Result<Program> {
        let files = slice::from_ref(file);
        match irjit_ir::load(source) {
            Ok(program) => self.report_within(files, source, &program.warnings).map(|()| program),
            Err(errors) => {
                self.report_within(files, source, &errors).and(Err(Failure::Reported.into()))
            }
        }
    }
}

/// Turns the compiler's error on `source` into the command's.
pub fn compiler_error(source: &Source, error: irjit_compiler::Error) -> anyhow::Error {
    match error {
        irjit_compiler::Error::Options(message) => usage(message),
        irjit_compiler::Error::Refused(diagnostic) => {
            output::say(diagnostic.render(source, output::has_color()));
            Failure::Reported.into()
        }
        error => error.into(),
    }
}

/// `file:line:column`
pub fn place(source: &Source, span: Span) -> String {
    source.place(span)
}

struct Message<'m> {
    /// The whole of each file that holds a part of `source`.
    files: &'m [Source],
    source: &'m Source,
    diagnostic: &'m Diagnostic,
    /// A diagnostic's own errors all blame the MLIR, so an error in Rust travels as a warning.
    is_error: bool,
}

impl Message<'_> {
    fn level(&self) -> &'static str {
        if self.is_error { "error" } else { "warning" }
    }

    fn place(&self) -> String {
        place(self.source, self.diagnostic.span)
    }

    fn short(&self) -> String {
        format!("{}: {}: {}", self.place(), self.level(), self.diagnostic.headline())
    }

    fn render(&self, color: bool) -> String {
        if self.is_error == self.diagnostic.is_error() {
            return self.diagnostic.render(self.source, color);
        }
        format!("{}: {}\n --> {}", self.level(), self.diagnostic.headline(), self.place())
    }

    fn as_json(&self) -> Value {
        let Details { span, notes, help, .. } = &**self.diagnostic;
        let notes = notes.iter().map(|(span, note)| self.span_as_json(*span, Some(note)));
        let help = help.iter().map(|help| {
            json!({
                "message": help, "code": null, "level": "help", "spans": [], "children": [],
                "rendered": null,
            })
        });
        json!({
            "$message_type": "diagnostic",
            "message": self.diagnostic.headline(),
            "code": null,
            "level": self.level(),
            "spans": std::iter::once(self.span_as_json(*span, None)).chain(notes).collect::<Vec<_>>(),
            "children": help.collect::<Vec<_>>(),
            "rendered": self.render(false) + "\n",
        })
    }

    /// A span without a label is the primary one. Like the snippet, it ends with its first line.
    fn span_as_json(&self, span: Span, label: Option<&str>) -> Value {
        let (source, span) = self.source.as_written(span);
        let file = self.files.iter().find(|file| file.name() == source.name()).unwrap_or(source);
        let line = source.line_at(span.start);
        let end = span.end.min(line.end as u32).max(span.start);
        let end = Span { start: end, end };
        let (from, to) = (source.position(span), source.position(end));
        json!({
            "file_name": source.name(),
            "byte_start": file.byte_in_file(from),
            "byte_end": file.byte_in_file(to),
            "line_start": from.line,
            "line_end": to.line,
            "column_start": from.column,
            "column_end": to.column,
            "is_primary": label.is_none(),
            "text": [{
                "text": &source.text()[line],
                "highlight_start": source.position_in_text(span).column,
                "highlight_end": source.position_in_text(end).column,
            }],
            "label": label,
            "suggested_replacement": null,
            "suggestion_applicability": null,
            "expansion": null,
        })
    }
}
