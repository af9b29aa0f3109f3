//! One operation, in its custom or its generic form.

use super::{Draft, Operand, Parser};
use crate::diagnostic::{Diagnostic, count};
use crate::dialects::OpKind;
use crate::ir::{Attr, NewOp, Op, Region};
use crate::limits::MAX_RESULTS;
use crate::source::Span;
use crate::syntax::{Audience, Parsed, SEGMENT_SIZES, Syntax, format};
use crate::table::{Arity, ShortForm, Traits, group_sizes};
use crate::upgrade;
use smallvec::SmallVec;

/// The names before an op's `=`, each with how many results it stands for.
pub(super) type ResultNames = SmallVec<[(Span, u32); 2]>;

impl Parser<'_> {
    /// Parses an op onto the end of the current block.
    pub(super) fn operation(&mut self) -> Parsed {
        let names = self.result_names()?;
        let named = names.iter().map(|&(_, size)| size as usize).sum();
        if named > MAX_RESULTS {
            let message = format!("an op beyond the limit of {MAX_RESULTS} results");
            return Err(Diagnostic::unsupported(names[0].0, message));
        }
        let mentions = self.instance.mark();
        let op = if self.peek() == b'"' { self.generic_op()? } else { self.custom_op(named)? };
        let op = op.map(|op| self.instantiate(op, mentions)).transpose()?;
        self.eat_location()?;
        match op {
            Some(op) => self.name_results(op, &names, named),
            None => Ok(()),
        }
    }

    pub(super) fn result_names(&mut self) -> Parsed<ResultNames> {
        let mut names = ResultNames::new();
        if !self.at_operand() {
            return Ok(names);
        }
        loop {
            let name = self.binder()?.0;
            let size = if self.eat(":") { self.integer()? } else { 1 };
            let size = u32::try_from(size).ok().filter(|&size| size > 0);
            let error = || Diagnostic::invalid(name, "a name stands for at least one result");
            names.push((name, size.ok_or_else(error)?));
            if !self.eat(",") {
                return self.expect("=").map(|()| names);
            }
        }
    }

    fn name_results(&mut self, op: Op, names: &[(Span, u32)], named: usize) -> Parsed {
        let results = self.module[op].results.len();
        if named == 1 && upgrade::names_all_results(self, names[0].0, results) {
            return self.name_results(op, &[(names[0].0, results as u32)], results);
        }
        let made = &self.module[op];
        if named > 0 && named != made.results.len() {
            let results = count(made.results.len(), "result");
            let message = format!("`{}` has {results}, but the text names {named}", made.kind);
            return Err(Diagnostic::invalid(made.span, message));
        }
        let mut at = 0;
        for &(name, size) in names {
            for number in 0..size {
                self.module[op].results[at] =
                    self.define(name, number, self.module[op].results[at]);
                at += 1;
            }
        }
        Ok(())
    }

    /// Gives the op whose results the text names, unless it is skipped.
    fn custom_op(&mut self, named_results: usize) -> Parsed<Option<Op>> {
        let (name, mark) = (self.peek_word(), self.mark());
        if name.is_empty() {
            let mut error = self.expected("an op");
            error.span = self.here();
            return Err(error);
        }
        self.advance(name.len());
        let span = self.since(mark);
        if let Some(op) = upgrade::custom_op(self, upgrade::Spelling { name, span, named_results })?
        {
            return Ok(Some(op));
        }
        let Some(kind) = OpKind::from_spelling(name) else {
            // A word ends at a hyphen, which only the names of such ops have.
            while self.next == self.last_end && self.rest().starts_with('-') {
                let rest = self.rest().bytes().skip(1).take_while(u8::is_ascii_alphabetic).count();
                if rest == 0 {
                    break;
                }
                self.advance(1 + rest);
            }
            let span = self.since(mark);
            return self.foreign_op(self.slice(span), span);
        };
        let mut draft = Box::new(Draft::new(kind, span));
        draft.named_results = named_results;
        self.custom_form(&mut draft)?;
        self.emit(&mut draft).map(Some)
    }

    /// Skips or refuses an op that is in no table.
    fn foreign_op(&mut self, name: &str, span: Span) -> Parsed<Option<Op>> {
        // Exports from PyTorch begin with such a global. Any op that uses it is refused.
        if name == "ml_program.global" && self.in_symbol_table() {
            let (start, says_private) = (self.checkpoint(), self.at("private"));
            self.skip_op();
            let text = self.slice(self.since(span.start as usize));
            if says_private || text.contains(r#"sym_visibility = "private""#) {
                let message =
                    "this `ml_program.global` is skipped: no op that irjit runs can use it";
                self.warn_once(Diagnostic::warning(span, message));
                return Ok(None);
            }
            self.restore(start);
        }
        #[cfg(feature = "stablehlo")]
        match name {
            "sdy.mesh" if self.in_symbol_table() => {
                self.skip_op();
                return Ok(None);
            }
            "sdy.sharding_constraint" | "sdy.reshard" if self.at("%") => {
                return crate::dialects::stablehlo::sharding_hint(self, span).map(Some);
            }
            _ => {}
        }
        self.unknown_op(name, span).map(|()| None)
    }

    /// Parses what follows the name of the op `draft.kind`.
    pub(crate) fn custom_form(&mut self, draft: &mut Draft) -> Parsed {
        self.check_audience(draft)?;
        match draft.kind.def().syntax {
            Syntax::Format(_) => format::parse(self, draft),
            Syntax::Custom(parse, _) | Syntax::Read(parse) => parse(self, draft),
            Syntax::Generic => Err(draft.unsupported("in any but the generic form")),
        }
    }

    fn check_audience(&self, draft: &Draft) -> Parsed {
        if self.audience == Audience::User && draft.kind.def().has(Traits::INTERNAL) {
            return Err(draft.invalid("is the compiler's own op, which a program may not name"));
        }
        Ok(())
    }

    /// Puts the op that a custom form describes at the end of the current block.
    pub(crate) fn emit(&mut self, draft: &mut Draft) -> Parsed<Op> {
        let def = draft.kind.def();
        for region in def.regions.iter().skip(draft.regions.len()) {
            if region.arity == Arity::One {
                draft.regions.push(self.module.new_region());
            }
        }
        for (at, &region) in draft.regions.iter().enumerate() {
            if let Some(terminator) = def.region(at).and_then(|it| it.implicit_terminator) {
                self.terminate(region, terminator, draft.span);
            }
        }
        self.emit_as_is(draft)
    }

    fn emit_as_is(&mut self, draft: &mut Draft) -> Parsed<Op> {
        upgrade::draft(self, draft)?;
        if !draft.attrs.is_empty() {
            drop_redundant_attrs(draft);
        }
        let new = self.complete(draft)?;
        Ok(self.append(new, draft.span))
    }

    /// Puts an op at the end of the current block.
    pub(crate) fn append(&mut self, new: NewOp, span: Span) -> Op {
        let op = self.module.create(new, span);
        let block = self.scope().block;
        self.module.push(block, op);
        op
    }

    /// Ends the last block of `region` with a bare `terminator`, unless something else ends it.
    pub fn terminate(&mut self, region: Region, terminator: impl Into<OpKind>, span: Span) {
        let Some(&block) = self.module[region].blocks.last() else { return };
        let last = self.module[block].ops.last();
        if last.is_some_and(|&op| self.module[op].def().has(Traits::TERMINATOR)) {
            return;
        }
        let mut new = NewOp::new(terminator);
        for _ in new.kind.def().regions.iter().filter(|region| region.arity == Arity::One) {
            let inner = self.module.new_region();
            self.module.new_block(inner, []);
            new.regions.push(inner);
        }
        let op = self.module.create(new, span);
        self.module.push(block, op);
    }

    fn generic_op(&mut self) -> Parsed<Option<Op>> {
        let mark = self.mark();
        let name = self.raw_string()?;
        let span = self.since(mark);
        let kind = OpKind::from_name(name).or_else(|| upgrade::generic_name(self, name, span));
        let Some(kind) = kind else { return self.foreign_op(name, span) };
        let mut draft = Box::new(Draft::new(kind, span));
        self.check_audience(&draft)?;
        let operands = self.generic_head(&mut draft)?;
        if self.at("(") {
            draft.regions = self.list("(", ")", Self::generic_region)?.into();
        }
        self.generic_tail(name, &mut draft, operands).map(Some)
    }

    /// `(operands)[successors] <{properties}>`
    fn generic_head(&mut self, draft: &mut Draft) -> Parsed<Vec<Operand>> {
        let operands = self.operands_in("(", ")")?;
        if self.at("[") {
            draft.successors = self.list("[", "]", Self::successor)?.into();
        }
        if self.eat("<") {
            self.attr_dict(&mut draft.attrs)?;
            self.expect(">")?;
        }
        Ok(operands)
    }

    /// `{attributes} : (types) -> types`
    fn generic_tail(
        &mut self,
        name: &str,
        draft: &mut Draft,
        operands: Vec<Operand>,
    ) -> Parsed<Op> {
        self.attr_dict(&mut draft.attrs)?;
        self.expect(":")?;
        let ty = self.function_type()?;
        #[cfg(feature = "stablehlo")]
        crate::dialects::stablehlo::normalise(draft)?;
        upgrade::generic_attributes(self, name, draft, operands.len());
        let sizes = segment_sizes(draft, operands.len())?;
        let mut operands = operands.into_iter();
        for (group, size) in sizes.into_iter().enumerate() {
            draft.add_operands(group, operands.by_ref().take(size as usize));
        }
        draft.operand_types(ty.inputs)?;
        draft.result_types(ty.results)?;
        self.emit_as_is(draft)
    }
}

/// How an op in the generic form divides its operands into groups.
fn segment_sizes(draft: &Draft, total: usize) -> Parsed<SmallVec<[u32; 4]>> {
    let def = draft.kind.def();
    let error = || draft.invalid(format!("cannot have {}", count(total, "operand")));
    if def.has(Traits::EQUAL_GROUPS) {
        let groups = def.operands.len();
        let sizes = SmallVec::from_elem((total / groups) as u32, groups);
        return total.is_multiple_of(groups).then_some(sizes).ok_or_else(error);
    }
    if !def.needs_segment_sizes() {
        return group_sizes(def.operands, total).ok_or_else(error);
    }
    let sizes = draft.attrs.ints(SEGMENT_SIZES).into_iter().map(|size| u32::try_from(size).ok());
    let fits = |sizes: &SmallVec<[u32; 4]>| {
        sizes.len() == def.operands.len()
            && sizes.iter().map(|&size| size as usize).sum::<usize>() == total
    };
    sizes.collect::<Option<_>>().filter(fits).ok_or_else(|| {
        let groups = def.operands.len();
        draft.invalid(format!("needs `{SEGMENT_SIZES}` with {groups} sizes that add up to {total}"))
    })
}

/// Takes out what MLIR prints but an op means no less without.
fn drop_redundant_attrs(draft: &mut Draft) {
    draft.attrs.remove(SEGMENT_SIZES);
    draft.attrs.remove("linalg.memoized_indexing_maps");
    for def in draft.kind.def().attrs.iter().filter(|def| !def.required) {
        let redundant = match (def.kind.form, draft.attrs.get(def.name)) {
            (_, Some(Attr::Enum(it, 0))) => it.flags,
            (ShortForm::Unit, Some(flag)) => flag.as_bool() == Some(false),
            _ => false,
        };
        if redundant {
            draft.attrs.remove(def.name);
        }
    }
}
