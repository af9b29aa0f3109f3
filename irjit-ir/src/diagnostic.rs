//! Messages about IR, each tied to a place in its source.

use crate::source::{Source, Span};
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

/// What a diagnostic means for the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The text is not valid MLIR, or misuses an `irjit.*` attribute.
    Invalid,
    /// The text may be valid MLIR, but irjit cannot run it.
    Unsupported,
    /// The program runs.
    Warning,
}

/// One message. It dereferences to its [`Details`], which are boxed because nearly every function
/// of the parser and the verifier may return one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

/// The parts of a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Details {
    /// What it means for the program.
    pub severity: Severity,
    /// What it is about.
    pub span: Span,
    /// What was found, and what was expected.
    pub message: String,
    /// What to do.
    pub help: Option<String>,
    /// Other places that take part.
    pub notes: Vec<(Span, String)>,
}

impl Diagnostic {
    fn new(severity: Severity, span: Span, mut message: String) -> Self {
        // A message may quote a type or an attribute, and those can be huge.
        const LONGEST: usize = 2000;
        if message.len() > LONGEST {
            message.truncate(message.floor_char_boundary(LONGEST));
            message.push('…');
        }
        Self(Box::new(Details { severity, span, message, help: None, notes: Vec::new() }))
    }

    /// An error in the MLIR.
    pub fn invalid(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Invalid, span, message.into())
    }

    /// Something that irjit cannot run. The message names it: "scalable vectors".
    pub fn unsupported(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Unsupported, span, message.into())
    }

    /// A remark on IR that runs.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message.into())
    }

    /// Adds what to do.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Asks whether the name `near` was meant, if there is one.
    pub fn suggesting(self, near: Option<impl std::fmt::Display>) -> Self {
        match near {
            Some(near) => self.with_help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    /// Adds another place that takes part.
    pub fn with_note(mut self, span: Span, note: impl Into<String>) -> Self {
        self.notes.push((span, note.into()));
        self
    }

    /// Whether this stops the program from running.
    pub fn is_error(&self) -> bool {
        self.severity != Severity::Warning
    }

    /// The message, led by the kind of error.
    pub fn headline(&self) -> String {
        match self.severity {
            Severity::Invalid => format!("invalid MLIR: {}", self.message),
            Severity::Unsupported => format!("not supported: {}", self.message),
            Severity::Warning => self.message.clone(),
        }
    }

    /// The message with its file, line, column and snippet, as rustc shows its own.
    pub fn render(&self, source: &Source, color: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(self.headline()));
        let primary = std::iter::once((self.span, None));
        let notes = self.notes.iter().map(|(span, note)| (*span, Some(note.as_str())));
        for (span, label) in primary.chain(notes) {
            group = group.element(excerpt(source, span, label));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        if color { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// The line of `span` with a mark under it. A line of weights is cut short, or left out.
fn excerpt<'a>(source: &'a Source, span: Span, label: Option<&'a str>) -> Element<'a> {
    const MOST_BEFORE: usize = 1 << 14;
    const MOST_AFTER: usize = 1 << 8;
    let (source, span) = source.as_written(span);
    let (position, mut line) = (source.position(span), source.line_at(span.start));
    if span.start as usize - line.start > MOST_BEFORE {
        let origin = Origin::path(source.name()).line(position.line as usize);
        return origin.char_column(position.column as usize).into();
    }
    line.end = line.end.min(source.text().floor_char_boundary(span.start as usize + MOST_AFTER));
    let clamp = |at: u32| (at as usize).clamp(line.start, line.end) - line.start;
    // Padding stands for what precedes the text on its first line.
    let indent = (position.column - source.position_in_text(span).column) as usize;
    let marked = indent + clamp(span.start)..indent + clamp(span.end);
    let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
    Snippet::source(" ".repeat(indent) + &source.text()[line])
        .path(source.name())
        .line_start(position.line as usize)
        .annotation(kind.span(marked).label(label))
        .into()
}

/// The messages about one source, in the order in which they were found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// Adds a message.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    /// Whether any message stops the program from running.
    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    pub(crate) fn suffixed(mut self, suffix: &str) -> Self {
        self.0.iter_mut().for_each(|each| each.message += suffix);
        self
    }

    /// All the messages, rendered, with an empty line between each two.
    pub fn render(&self, source: &Source, color: bool) -> String {
        self.0.iter().map(|each| each.render(source, color)).collect::<Vec<_>>().join("\n\n")
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MOST_CANDIDATES: usize = 5000;
    let limit = (word.len() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= limit && word.len() <= 128)
        .take(MOST_CANDIDATES)
        .map(|candidate| (strsim::osa_distance(word, candidate), candidate))
        .filter(|&(distance, _)| distance <= limit)
        .min()
        .map(|(_, candidate)| candidate)
}

/// "1 result" or "2 results".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
