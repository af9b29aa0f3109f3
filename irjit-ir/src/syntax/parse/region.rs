//! Regions, blocks and their labels.

use super::values::Key;
use super::{Argument, Parser};
use crate::diagnostic::{Diagnostic, nearest};
use crate::ir::{Block, Region};
use crate::source::Span;
use crate::syntax::Parsed;
use crate::upgrade;
use rustc_hash::FxHashMap;

/// A region that is being parsed.
pub(super) struct Scope<'a> {
    /// The block that ops go into.
    pub(super) block: Block,
    /// The names that end with the region.
    pub(super) values: Vec<Key<'a>>,
    labels: FxHashMap<&'a str, Label>,
    /// Whether an op in it had an error.
    pub(super) broken: bool,
}

struct Label {
    block: Block,
    /// Its definition, or else its first use.
    span: Span,
    defined: bool,
}

impl Scope<'_> {
    pub(super) fn new(block: Block) -> Self {
        Self { block, values: Vec::new(), labels: FxHashMap::default(), broken: false }
    }
}

impl<'a> Parser<'a> {
    /// `{ … }`. The entry block has `args`; if there are none, a label may declare its own.
    /// Even `{}` has one block.
    pub fn region(&mut self, args: &[Argument]) -> Parsed<Region> {
        self.reach(1)?;
        self.expect("{")?;
        let region = self.open_region(args);
        self.depth += 1;
        let parsed = self.blocks(args.is_empty());
        self.depth -= 1;
        self.close_region();
        parsed.map(|()| region)
    }

    /// A region with no blocks, for one that the text leaves out.
    pub fn empty_region(&mut self) -> Region {
        self.module.new_region()
    }

    /// `{ … }`, where `{}` has no block.
    pub(super) fn generic_region(&mut self) -> Parsed<Region> {
        if self.eat_empty_braces() { Ok(self.empty_region()) } else { self.region(&[]) }
    }

    /// Skips `{}`, if that comes next.
    pub fn eat_empty_braces(&mut self) -> bool {
        let mark = self.mark();
        let found = self.eat("{") && self.eat("}");
        if !found {
            self.rewind(mark);
        }
        found
    }

    /// `^name`
    pub fn successor(&mut self) -> Parsed<Block> {
        let span = self.here();
        let name = self.block_name()?;
        Ok(self.label(name, span).block)
    }

    pub(super) fn scope(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("the file's own scope stays open")
    }

    fn open_region(&mut self, args: &[Argument]) -> Region {
        let region = self.module.new_region();
        let entry = self.module.new_block(region, []);
        self.scopes.push(Scope::new(entry));
        for argument in args {
            self.add_argument(argument);
        }
        region
    }

    fn blocks(&mut self, entry_takes_label: bool) -> Parsed {
        let mut at_entry = true;
        while !self.eat("}") {
            if self.at_end() || self.has_given_up() {
                return Err(self.unclosed_region());
            }
            if self.peek() == b'^' || upgrade::at_bare_label(self) {
                self.block_label(at_entry, entry_takes_label)?;
            } else {
                self.operation_or_recover();
            }
            at_entry = false;
        }
        Ok(())
    }

    fn block_name(&mut self) -> Parsed<&'a str> {
        match upgrade::bare_block_name(self) {
            Some(name) => Ok(name),
            None => Ok(&self.sigil_name(b'^', "a block such as `^name`")?[1..]),
        }
    }

    fn block_label(&mut self, at_entry: bool, entry_takes_label: bool) -> Parsed {
        let span = self.here();
        let name = self.block_name()?;
        if at_entry && !entry_takes_label {
            let message = "the op names the arguments of this block, so it takes no label";
            return Err(Diagnostic::invalid(span, message));
        }
        if at_entry {
            let block = self.scope().block;
            self.scope().labels.insert(name, Label { block, span, defined: true });
        } else {
            self.begin_block(name, span)?;
        }
        if self.at("(") {
            for argument in self.list("(", ")", Self::argument)? {
                self.add_argument(&argument);
            }
        }
        self.expect(":")
    }

    fn begin_block(&mut self, name: &'a str, span: Span) -> Parsed {
        let label = self.label(name, span);
        if label.defined {
            let error = Diagnostic::invalid(span, format!("`^{name}` is defined twice"));
            return Err(error.with_note(label.span, "it is first defined here"));
        }
        (label.defined, label.span) = (true, span);
        let block = label.block;
        let region = self.module[block].parent;
        self.module[region].blocks.push(block);
        self.scope().block = block;
        Ok(())
    }

    fn label(&mut self, name: &'a str, span: Span) -> &mut Label {
        let scope = self.scopes.last_mut().expect("the file's own scope stays open");
        scope.labels.entry(name).or_insert_with(|| {
            let region = self.module[scope.block].parent;
            let block = self.module.new_block(region, []);
            // It takes its place in the region when its label comes.
            self.module[region].blocks.pop();
            Label { block, span, defined: false }
        })
    }

    fn add_argument(&mut self, argument: &Argument) {
        let block = self.scope().block;
        let value = self.module.add_argument(block, argument.ty.clone());
        if let Some(name) = argument.name {
            let at = self.module[block].args.len() - 1;
            self.module[block].args[at] = self.define(name.0, 0, value);
        }
    }

    pub(super) fn close_region(&mut self) {
        let Some(Scope { values, labels, broken, .. }) = self.scopes.pop() else { return };
        self.names.forget(&values);
        if labels.is_empty() {
            return;
        }
        let mut missing: Vec<_> = labels.iter().filter(|(_, label)| !label.defined).collect();
        missing.sort_by_key(|(_, label)| label.span);
        for (name, label) in missing {
            if broken || self.has_given_up() {
                return;
            }
            let defined = labels.iter().filter(|(_, label)| label.defined).map(|(name, _)| *name);
            let error = format!("`^{name}` is not a block of this region");
            let near = nearest(name, defined).map(|near| format!("^{near}"));
            self.report(Diagnostic::invalid(label.span, error).suggesting(near));
        }
    }
}
