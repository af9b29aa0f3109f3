//! Diagnostics for people, for `grep`, and for editors.

use crate::failure::{Failure, usage};
use crate::output;
use anyhow::Result;
use irjit_ir::{Diagnostic, Program, Source, Span};
use serde_json::{Value, json};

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
        for diagnostic in diagnostics {
            match self {
                Self::Human => {
                    output::say(diagnostic.render(source, output::has_color()) + "\n");
                }
                Self::Short => output::say(format_args!(
                    "{}: {}: {}",
                    place(source, diagnostic.span),
                    level(diagnostic),
                    diagnostic.headline()
                )),
                Self::Json => output::print(as_json(source, diagnostic))?,
            }
        }
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Failure::Reported.into());
        }
        Ok(())
    }

    /// Parses and verifies `source`, and shows its errors and warnings.
    pub fn load(self, source: &Source) -> Result<Program> {
        match irjit_ir::load(source) {
            Ok(program) => self.report(source, &program.warnings).map(|()| program),
            Err(errors) => self.report(source, &errors).and(Err(Failure::Reported.into())),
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
    let position = source.position(span);
    format!("{}:{}:{}", source.name(), position.line, position.column)
}

fn level(diagnostic: &Diagnostic) -> &'static str {
    if diagnostic.is_error() { "error" } else { "warning" }
}

fn as_json(source: &Source, diagnostic: &Diagnostic) -> Value {
    let primary = span_as_json(source, diagnostic.span, None);
    let notes = diagnostic.notes.iter().map(|(span, note)| span_as_json(source, *span, Some(note)));
    let help = diagnostic.help.iter().map(|help| {
        json!({
            "message": help, "code": null, "level": "help", "spans": [], "children": [],
            "rendered": null,
        })
    });
    json!({
        "$message_type": "diagnostic",
        "message": diagnostic.headline(),
        "code": null,
        "level": level(diagnostic),
        "spans": std::iter::once(primary).chain(notes).collect::<Vec<_>>(),
        "children": help.collect::<Vec<_>>(),
        "rendered": diagnostic.render(source, false) + "\n",
    })
}

/// A span without a label is the primary one. Like the snippet, it ends with its first line.
fn span_as_json(source: &Source, span: Span, label: Option<&str>) -> Value {
    let line = source.line_at(span.start);
    let end = span.end.min(line.end as u32).max(span.start);
    let end = Span { start: end, end };
    let (from, to) = (source.position(span), source.position(end));
    json!({
        "file_name": source.name(),
        "byte_start": span.start,
        "byte_end": end.start,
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
