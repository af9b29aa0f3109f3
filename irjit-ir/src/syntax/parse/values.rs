//! The names of values: uses, definitions, and uses that come before their definitions.

use super::Parser;
use super::recover::follow_on_error;
use crate::advice;
use crate::diagnostic::{Diagnostic, nearest};
use crate::ir::{Attrs, Def, Name, Type, Value};
use crate::source::Span;
use crate::syntax::Parsed;
use rustc_hash::{FxHashMap, FxHashSet};

/// A use of a value, which is looked up once its op has been parsed.
#[derive(Clone, Copy, Debug)]
pub struct Operand(Reference);

#[derive(Clone, Copy, Debug)]
enum Reference {
    /// `%name#number`
    Named { name: Span, number: u32 },
    /// A value that the text does not name.
    Made(Value),
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self(Reference::Made(value))
    }
}

/// A name that the text gives to a new value.
#[derive(Clone, Copy, Debug)]
pub struct Binder(pub Span);

impl Binder {
    /// The argument with this name.
    pub fn typed(self, ty: Type) -> Argument {
        Argument { name: Some(self), ty, attrs: Attrs::default() }
    }
}

/// An argument of a region or a function.
#[derive(Clone, Debug)]
pub struct Argument {
    /// Its name, if it has one.
    pub name: Option<Binder>,
    /// Its type.
    pub ty: Type,
    /// Its attributes.
    pub attrs: Attrs,
}

/// A name with its sigil, and a number in the group of results that has that name.
pub(super) type Key<'a> = (&'a str, u32);

#[derive(Default)]
pub(super) struct Names<'a> {
    /// Each value in scope, with where it is defined.
    defined: FxHashMap<Key<'a>, (Value, Span)>,
    /// Each value that is yet to be defined, with its first use.
    pending: FxHashMap<Key<'a>, (Value, Span)>,
    /// The names in ops that had errors. Their uses raise no more.
    pub(super) broken: FxHashSet<&'a str>,
    /// The names whose regions have ended.
    ended: Vec<(&'a str, Span)>,
}

impl<'a> Names<'a> {
    pub(super) fn forget(&mut self, keys: &[Key<'a>]) {
        for key in keys {
            self.ended.extend(self.defined.remove(key).map(|(_, span)| (key.0, span)));
        }
    }

    fn undefined(&self, (name, number): Key<'_>, span: Span) -> Diagnostic {
        let known = || self.ended.iter().copied();
        let Some((_, definition)) = known().rfind(|&(it, _)| it == name) else {
            let error = Diagnostic::invalid(span, format!("`{name}` is not defined"));
            let outer = self.defined.keys().map(|key| key.0);
            return error.suggesting(nearest(name, known().map(|it| it.0).chain(outer)));
        };
        let (message, note) = match number {
            0 => (format!("`{name}` is not in scope"), "it ends with the region that defines it"),
            _ => (format!("`{name}` has no result #{number} here"), "it is defined here"),
        };
        Diagnostic::invalid(span, message).with_note(definition, note)
    }
}

impl<'a> Parser<'a> {
    /// Whether a value's name comes next.
    pub fn at_operand(&self) -> bool {
        self.peek() == b'%'
    }

    /// `%name` or `%name#1`
    pub fn operand(&mut self) -> Parsed<Operand> {
        let mark = self.mark();
        self.sigil_name(b'%', "a value such as `%name`")?;
        let name = self.since(mark);
        let mut number = 0;
        if self.peek() == b'#' && self.byte(self.next + 1).is_ascii_digit() {
            let digits = &self.sigil_name(b'#', "a number")?[1..];
            number = digits.parse().unwrap_or(u32::MAX);
        }
        Ok(Operand(Reference::Named { name, number }))
    }

    /// The `%name` of a region's argument, whose type the op decides.
    pub fn binder(&mut self) -> Parsed<Binder> {
        let mark = self.mark();
        self.sigil_name(b'%', "a name such as `%name`")?;
        let binder = Binder(self.since(mark));
        self.eat_location()?;
        Ok(binder)
    }

    /// `%name: type`, with any attributes.
    pub fn argument(&mut self) -> Parsed<Argument> {
        let mut argument = self.binder()?.typed(self.colon_type()?);
        self.attr_dict(&mut argument.attrs)?;
        #[cfg(feature = "stablehlo")]
        if let Some(name) = self.name_in_location() {
            argument
                .attrs
                .set(crate::dialects::stablehlo::ARGUMENT_NAME, crate::ir::Attr::Str(name));
        }
        self.eat_location()?;
        Ok(argument)
    }

    /// The type of an operand whose definition has been parsed.
    pub fn type_of(&self, operand: Operand) -> Option<&Type> {
        let value = match operand.0 {
            Reference::Made(value) => value,
            Reference::Named { name, number } => {
                self.names.defined.get(&(self.slice(name), number))?.0
            }
        };
        Some(self.module.ty(value))
    }

    /// Whether two operands are the same value.
    pub(super) fn same_operand(&self, one: Operand, other: Operand) -> bool {
        match (one.0, other.0) {
            (Reference::Made(one), Reference::Made(other)) => one == other,
            (Reference::Named { name, number }, Reference::Named { name: n, number: k }) => {
                number == k && self.slice(name) == self.slice(n)
            }
            _ => false,
        }
    }

    /// The value that an operand names. It must have type `ty`, if that is given.
    pub fn resolve(&mut self, operand: Operand, ty: Option<&Type>) -> Parsed<Value> {
        let (span, key) = match operand.0 {
            Reference::Made(value) => return Ok(value),
            Reference::Named { name, number } => (name, (self.slice(name), number)),
        };
        let found = self.names.defined.get(&key).or_else(|| self.names.pending.get(&key));
        match (found.copied(), ty) {
            (Some((value, other)), Some(ty)) if self.module.ty(value) != ty => {
                Err(self.type_clash(span, ty, value, other))
            }
            (Some((value, _)), _) => Ok(value),
            (None, Some(ty)) => {
                let value = self.module.new_value(ty.clone(), Def::Pending);
                if !self.names.broken.contains(key.0) {
                    self.names.pending.insert(key, (value, span));
                }
                Ok(value)
            }
            (None, None) if self.names.broken.contains(key.0) => Err(follow_on_error()),
            (None, None) => Err(self.names.undefined(key, span)),
        }
    }

    fn type_clash(&self, span: Span, needed: &Type, value: Value, other: Span) -> Diagnostic {
        let (name, ty) = (self.slice(span), self.module.ty(value));
        let pending = self.module[value].def == Def::Pending;
        let error = Diagnostic::invalid(
            span,
            format!("`{name}` has type `{ty}`, but is used as `{needed}`"),
        )
        .with_note(other, if pending { "it is first used here" } else { "it is defined here" });
        if ty.element().width() == needed.element().width() {
            advice::on_sign(error, ty)
        } else {
            error
        }
    }

    /// Names a new value. If the name has been used already, returns the value that those uses
    /// hold, which takes the new one's place.
    pub(super) fn define(&mut self, name: Span, number: u32, mut value: Value) -> Value {
        let key = (self.slice(name), number);
        if !self.names.pending.is_empty()
            && let Some((used, span)) = self.names.pending.remove(&key)
        {
            if self.module.ty(used) == self.module.ty(value) {
                self.module[used].def = self.module[value].def;
                value = used;
            } else {
                self.report(self.type_clash(span, self.module.ty(used), value, name));
            }
        }
        self.module[value].name = Name::new(&key.0[1..]);
        match self.names.defined.insert(key, (value, name)) {
            None => self.scope().values.push(key),
            Some((_, first)) if number == 0 => self.report(
                Diagnostic::invalid(name, format!("`{}` is defined twice", key.0))
                    .with_note(first, "it is first defined here"),
            ),
            Some(_) => {}
        }
        value
    }

    /// Reports the values that were used but never defined.
    pub(super) fn report_undefined_values(&mut self) {
        let mut pending = Vec::from_iter(std::mem::take(&mut self.names.pending));
        pending.sort_by_key(|&(_, (_, span))| span);
        for (key, (_, span)) in pending {
            if !self.names.broken.contains(key.0) && !self.has_given_up() {
                self.report(self.names.undefined(key, span));
            }
        }
        self.names.ended.clear();
    }
}
