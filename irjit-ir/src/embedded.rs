//! The arguments of `kernels!` and `include_kernels!`.
//!
//! The macros and the scan of a package's sources must find the very same text, so both turn their
//! tokens into [`Token`]s and leave the rest to this module.

use crate::Source;
use crate::generic::{self, Parameter};
use crate::interface::Scalar;
use crate::limits::{MAX_INSTANCES, MAX_SOURCE_BYTES};
use std::path::Path;

/// One of irjit's two macros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Macro {
    /// `kernels!`, whose string is the text.
    Inline,
    /// `include_kernels!`, whose string is the path of a file.
    Include,
}

/// A token of Rust, and the caller's name for its place.
pub struct Token<S>(pub Kind<S>, pub S);

/// What a [`Token`] is.
pub enum Kind<S> {
    /// An identifier or a keyword.
    Word(String),
    /// One character of punctuation.
    Punct(char),
    /// A string literal.
    Str(Source),
    /// Any other literal, as `concat!` writes it.
    Literal(Source),
    /// What stands between brackets.
    Group(Vec<Token<S>>),
}

/// What a call can ask of the crate around it.
pub trait Surroundings<S> {
    /// The file at `path`, which is relative to the Rust file that has the token `beside`, or else
    /// to the crate's `Cargo.toml`.
    fn read(&mut self, path: &Path, beside: Option<&S>) -> Result<Source, String>;

    /// What `env!` gives.
    fn variable(&mut self, name: &str) -> Option<String>;
}

/// What a call's arguments come to.
pub struct Arguments<S> {
    /// The type parameters.
    pub parameters: Vec<Parameter>,
    /// The text, once for each instance. Without parameters there is one.
    pub instances: Vec<Source>,
    /// Where the string begins.
    pub site: S,
    /// How many tokens all that takes.
    pub len: usize,
}

/// Why a call has no text.
pub struct Error<S> {
    /// The kind of trouble.
    pub cause: Cause,
    /// The token at fault, unless one is missing.
    pub site: Option<S>,
    /// What is wrong.
    pub message: String,
}

/// A kind of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The arguments are not of the macro's form.
    Malformed,
    /// A file cannot be read.
    Unreadable,
    /// A variable of the environment is not set.
    Unset,
}

/// Reads `for T in [..], ..;` if it is there, then the string.
pub fn arguments<S: Clone>(
    which: Macro,
    tokens: &[Token<S>],
    surroundings: &mut dyn Surroundings<S>,
) -> Result<Arguments<S>, Error<S>> {
    let mut cursor = Cursor { rest: tokens, last: None };
    let parameters = cursor.parameters()?;
    let Some(bindings) = generic::instances(&parameters) else {
        let message = format!("these types have over {MAX_INSTANCES} combinations");
        return Err(error(Cause::Malformed, cursor.last, message));
    };
    let first = cursor.rest.first();
    let string = cursor.string(false, surroundings)?;
    let site = &first.expect("a string takes a token").1;
    let text = match which {
        Macro::Inline => string,
        Macro::Include => read(string.text(), site, false, surroundings)?,
    };
    let instances = bindings.into_iter().map(|it| text.clone().with_bindings(it)).collect();
    let len = tokens.len() - cursor.rest.len();
    Ok(Arguments { parameters, instances, site: site.clone(), len })
}

fn error<S: Clone>(cause: Cause, site: Option<&S>, message: String) -> Error<S> {
    Error { cause, site: site.cloned(), message }
}

fn read<S: Clone>(
    path: &str,
    site: &S,
    is_beside: bool,
    surroundings: &mut dyn Surroundings<S>,
) -> Result<Source, Error<S>> {
    surroundings.read(path.as_ref(), is_beside.then_some(site)).map_err(|reason| {
        let base = match is_beside {
            _ if Path::new(path).is_absolute() => "",
            true => ", relative to this file",
            false => ", relative to the crate's Cargo.toml",
        };
        error(Cause::Unreadable, Some(site), format!("cannot read `{path}`{base}: {reason}"))
    })
}

struct Cursor<'t, S> {
    rest: &'t [Token<S>],
    /// Where to complain of a token that is missing.
    last: Option<&'t S>,
}

impl<'t, S: Clone> Cursor<'t, S> {
    fn expected(&self, what: &str) -> Error<S> {
        let site = self.rest.first().map(|token| &token.1).or(self.last);
        error(Cause::Malformed, site, format!("expected {what}"))
    }

    /// Takes the next token if `pick` finds something in it.
    fn take<T>(&mut self, pick: impl FnOnce(&'t Kind<S>) -> Option<T>) -> Option<T> {
        let (Token(kind, site), rest) = self.rest.split_first()?;
        pick(kind).inspect(|_| (self.rest, self.last) = (rest, Some(site)))
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let is_wanted = |kind: &Kind<S>| match kind {
            Kind::Word(word) => word == wanted,
            Kind::Punct(character) => wanted.chars().eq([*character]),
            _ => false,
        };
        self.take(|kind| is_wanted(kind).then_some(())).is_some()
    }

    fn word(&mut self) -> Option<&'t str> {
        self.take(|kind| if let Kind::Word(word) = kind { Some(word.as_str()) } else { None })
    }

    /// The last segment of a path such as `::std::concat`.
    fn path(&mut self) -> Option<&'t str> {
        let mut last = self.word();
        while self.eat(":") && self.eat(":") {
            last = self.word();
        }
        last
    }

    fn group(&mut self) -> Option<Self> {
        let rest =
            self.take(|kind| if let Kind::Group(it) = kind { Some(&it[..]) } else { None })?;
        Some(Self { rest, last: self.last })
    }

    /// All the tokens, as items with commas between them.
    fn list<T>(
        mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, Error<S>>,
    ) -> Result<Vec<T>, Error<S>> {
        let mut items = Vec::new();
        while !self.rest.is_empty() {
            items.push(item(&mut self)?);
            if !self.eat(",") && !self.rest.is_empty() {
                return Err(self.expected("`,`"));
            }
        }
        Ok(items)
    }

    fn parameters(&mut self) -> Result<Vec<Parameter>, Error<S>> {
        let mut parameters: Vec<Parameter> = Vec::new();
        if !self.eat("for") {
            return Ok(parameters);
        }
        loop {
            parameters.push(self.parameter(&parameters)?);
            let has_comma = self.eat(",");
            if self.eat(";") {
                return Ok(parameters);
            }
            if !has_comma {
                return Err(self.expected("`;` before the text, or `,` and another parameter"));
            }
            self.eat("for");
        }
    }

    fn parameter(&mut self, earlier: &[Parameter]) -> Result<Parameter, Error<S>> {
        const FORM: &str = "a type parameter and its types, as in `for T in [f32, f64];`";
        let name = self.word().ok_or_else(|| self.expected(FORM))?;
        if earlier.iter().any(|other| other.name == name) {
            return Err(error(Cause::Malformed, self.last, format!("`{name}` is declared twice")));
        }
        let list = self.eat("in").then(|| self.group()).flatten();
        let list = list.filter(|list| !list.rest.is_empty()).ok_or_else(|| self.expected(FORM))?;
        let mut types = Vec::new();
        list.list(|list| {
            let (start, name) = (list.rest.first().map(|token| &token.1), list.path());
            let message = match Scalar::ALL.iter().find(|it| Some(it.rust_name()) == name) {
                Some(ty) if types.contains(ty) => format!("`{}` is listed twice", ty.rust_name()),
                Some(&ty) => {
                    types.push(ty);
                    return Ok(());
                }
                None => {
                    let names: Vec<_> = Scalar::ALL.iter().map(|it| it.rust_name()).collect();
                    format!("expected one of the types {}", names.join(", "))
                }
            };
            Err(error(Cause::Malformed, start, message))
        })?;
        Ok(Parameter { name: name.to_owned(), types })
    }

    /// A string literal or a macro that gives one, and within `concat!` any literal.
    fn string(
        &mut self,
        is_part: bool,
        surroundings: &mut dyn Surroundings<S>,
    ) -> Result<Source, Error<S>> {
        let literal = self.take(|kind| match kind {
            Kind::Str(source) => Some(source.clone()),
            Kind::Literal(source) if is_part => Some(source.clone()),
            Kind::Word(word) if is_part && matches!(&**word, "true" | "false") => {
                Some(Source::new("<bool>", word))
            }
            Kind::Punct(_) | Kind::Word(_) | Kind::Literal(_) | Kind::Group(_) => None,
        });
        if let Some(literal) = literal {
            return Ok(literal);
        }
        if is_part && self.eat("-") {
            return Ok(Source::joined(&[
                Source::new("<sign>", "-"),
                self.string(true, surroundings)?,
            ]));
        }
        let not_a_string = self.expected(
            "a string literal, `concat!`, `include_str!` or `env!`: MLIR text for `kernels!`, as \
             in r#\"…\"#, or a path for `include_kernels!`",
        );
        let name = self.path().filter(|name| ["concat", "include_str", "env"].contains(name));
        let site = self.last;
        let arguments = self.eat("!").then(|| self.group()).flatten();
        let (Some(name), Some(site), Some(arguments)) = (name, site, arguments) else {
            return Err(not_a_string);
        };
        let parts = arguments.list(|list| list.string(name == "concat", surroundings))?;
        let len = parts.iter().map(|part| part.text().len()).sum::<usize>();
        match (name, &parts[..]) {
            ("concat", _) if len <= MAX_SOURCE_BYTES => Ok(Source::joined(&parts)),
            ("concat", _) => {
                let message = format!("this text is beyond the limit of {MAX_SOURCE_BYTES} bytes");
                Err(error(Cause::Malformed, Some(site), message))
            }
            ("include_str", [path]) => read(path.text(), site, true, surroundings),
            ("env", [variable] | [variable, _]) => {
                let name = variable.text();
                let value = surroundings.variable(name).ok_or_else(|| {
                    let hint = if name == "OUT_DIR" { ": it needs a build script" } else { "" };
                    error(Cause::Unset, Some(site), format!("`{name}` is not set{hint}"))
                })?;
                Ok(Source::new(&format!("${name}"), value))
            }
            _ => Err(error(Cause::Malformed, Some(site), format!("`{name}!` takes one string"))),
        }
    }
}
