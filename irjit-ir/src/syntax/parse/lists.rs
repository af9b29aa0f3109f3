//! The lists that custom forms are made of.

use super::{Binder, Draft, Operand, Parser};
use crate::ir::{Attr, Extent, Type};
use crate::syntax::Parsed;

impl Parser<'_> {
    /// One or more items with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while items.is_empty() || self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between two brackets, with commas between them.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let items = if self.at(close) { Vec::new() } else { self.separated(item)? };
        self.end_list(close)?;
        Ok(items)
    }

    fn end_list(&mut self, close: &str) -> Parsed {
        if self.eat(close) { Ok(()) } else { Err(self.expected(format_args!("`,` or `{close}`"))) }
    }

    /// `%a, %b`, or nothing. A comma that no value follows is left.
    pub fn operands(&mut self) -> Parsed<Vec<Operand>> {
        let mut operands = Vec::new();
        while self.at_operand() {
            operands.push(self.operand()?);
            if !self.eat_comma_before(Self::at_operand) {
                break;
            }
        }
        Ok(operands)
    }

    /// Takes a comma if `test` holds after it.
    pub fn eat_comma_before(&mut self, test: fn(&Self) -> bool) -> bool {
        let before = self.checkpoint();
        let found = self.eat(",") && test(self);
        if !found {
            self.restore(before);
        }
        found
    }

    /// `(%a, %b)`, with any brackets.
    pub fn operands_in(&mut self, open: &str, close: &str) -> Parsed<Vec<Operand>> {
        self.list(open, close, Self::operand)
    }

    /// `%a, %b : i32, f32`, or nothing, into a group.
    pub fn typed_operands(&mut self, op: &mut Draft, group: &str) -> Parsed {
        let operands = self.operands()?;
        if !operands.is_empty() {
            op.operands(group, operands);
            self.expect(":")?;
            op.types(group, self.types()?);
        }
        Ok(())
    }

    /// `(%a = %x, %b = %y)`
    pub fn assignments(&mut self) -> Parsed<(Vec<Binder>, Vec<Operand>)> {
        let pairs = self.list("(", ")", |p| {
            let binder = p.binder()?;
            p.expect("=")?;
            Ok((binder, p.operand()?))
        })?;
        Ok(pairs.into_iter().unzip())
    }

    /// `%i, 4`, or nothing: its values, and its numbers with [`Extent::DYNAMIC_MARK`] for each value.
    pub fn mixed(&mut self) -> Parsed<(Vec<Operand>, Vec<i64>)> {
        let mut operands = Vec::new();
        if !self.at_operand() && !self.at_number() {
            return Ok((operands, Vec::new()));
        }
        let numbers = self.separated(|p| {
            if !p.at_operand() {
                return p.integer();
            }
            operands.push(p.operand()?);
            Ok(Extent::DYNAMIC_MARK)
        })?;
        Ok((operands, numbers))
    }

    /// `[%i, 4]`, with any brackets, into a group and an `array<i64>` attribute.
    pub fn mixed_in(
        &mut self,
        [open, close]: [&str; 2],
        op: &mut Draft,
        group: &str,
        attr: &str,
    ) -> Parsed {
        self.expect(open)?;
        let (operands, numbers) = self.mixed()?;
        op.operands(group, operands);
        op.attrs.set(attr, Attr::i64_array(numbers));
        self.expect(close)
    }

    /// `[1, 2]`
    pub fn integers(&mut self) -> Parsed<Vec<i64>> {
        self.list("[", "]", Self::integer)
    }

    /// One or more types with commas between them.
    pub fn types(&mut self) -> Parsed<Vec<Type>> {
        self.separated(Self::ty)
    }

    /// `: type`
    pub fn colon_type(&mut self) -> Parsed<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// `type`, or `(type, type)`: what follows an arrow.
    pub fn result_types(&mut self) -> Parsed<Vec<Type>> {
        if self.at("(") { self.list("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// `-> type`, `-> (type, type)`, or nothing.
    pub fn arrow_types(&mut self) -> Parsed<Vec<Type>> {
        if self.eat("->") { self.result_types() } else { Ok(Vec::new()) }
    }
}
