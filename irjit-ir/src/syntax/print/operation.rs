//! Operations, regions and blocks.

use super::Printer;
use crate::dialects::{Builtin, Func, OpKind};
use crate::ir::{Attr, Attrs, Block, Op, Operation, Region, Type};
use crate::syntax::{SEGMENT_SIZES, Syntax, format};
use crate::table::Traits;

impl Printer<'_> {
    /// ` { … }`, for a region whose arguments the op has named. A bare implicit terminator is left
    /// out.
    pub fn region(&mut self, region: Region) -> &mut Self {
        self.text(" ").blocks(region, false)
    }

    /// As [`Self::region`], but a label declares the arguments.
    pub fn region_with_label(&mut self, region: Region) -> &mut Self {
        self.text(" ").blocks(region, true)
    }

    /// An op with its results' names, on the current line.
    pub fn operation(&mut self, op: Op) -> &mut Self {
        let module = self.module;
        if module[op].def().has(Traits::ISOLATED) && module[op].parent == Some(module.top()) {
            self.names.begin_function(module, op);
            for line in self.docs.remove(module[op].symbol_name()).unwrap_or_default() {
                self.show("///").show(line).newline();
            }
        }
        if !module[op].results.is_empty() {
            self.values(&module[op].results).text(" = ");
        }
        self.operation_without_results(op)
    }

    /// An op from its name on.
    pub fn operation_without_results(&mut self, op: Op) -> &mut Self {
        match self.module[op].def().syntax {
            Syntax::Format(_) if !self.generic && !format::is_open_ended(&self.module[op]) => {
                format::print(self.name(op), op)
            }
            Syntax::Custom(_, print) if !self.generic => print(self.name(op), op),
            _ => self.generic_form(op),
        }
        self.glue()
    }

    fn name(&mut self, op: Op) -> &mut Self {
        let module = self.module;
        let in_function = module.parent_op(op).is_some_and(|parent| module[parent].is(Func::Func));
        let name = match module[op].kind {
            OpKind::Builtin(Builtin::Module) if op == module.root => "module",
            OpKind::Func(Func::Return) if in_function => "return",
            OpKind::Func(Func::Call) if in_function => "call",
            kind => kind.name(),
        };
        self.text(name).text(" ")
    }

    fn generic_form(&mut self, id: Op) {
        let op = &self.module[id];
        self.string(op.kind.name()).text("(").values(&op.operands).text(")");
        if !op.successors.is_empty() {
            self.text("[").separated(&op.successors, |p, &block| p.successor(block)).text("]");
        }
        let has_properties = !op.def().has(Traits::NO_PROPERTIES);
        let is_property =
            |name: &str| has_properties && (name == SEGMENT_SIZES || op.def().attr(name).is_some());
        let attrs = generic_attrs(op);
        if attrs.iter().any(|(name, _)| is_property(name)) {
            self.entries(" <", &attrs, is_property).text(">");
        }
        if !op.regions.is_empty() {
            self.text(" (").separated(&op.regions, |p, &it| p.whole_blocks(it)).text(")");
        }
        self.entries(" ", &attrs, |name| !is_property(name));
        self.text(" : ").functional_type(&op.operands, &op.results);
    }

    /// A region as the generic form has it, with nothing left out.
    fn whole_blocks(&mut self, region: Region) -> &mut Self {
        let module = self.module;
        let entry = module[region].blocks.first().map(|&entry| &module[entry]);
        let label = entry.is_some_and(|entry| !entry.args.is_empty() || entry.ops.is_empty());
        self.braced(region, label, None)
    }

    fn blocks(&mut self, region: Region, declare_args: bool) -> &mut Self {
        let module = self.module;
        let entry = module[region].blocks.first();
        let label = declare_args && entry.is_some_and(|&entry| !module[entry].args.is_empty());
        self.braced(region, label, self.implicit_terminator(region))
    }

    fn braced(&mut self, region: Region, label_entry: bool, left_out: Option<Op>) -> &mut Self {
        let module = self.module;
        self.names.number_blocks(&module[region].blocks);
        self.text("{");
        for (at, &block) in module[region].blocks.iter().enumerate() {
            if at > 0 || label_entry {
                self.label(block);
            }
            self.indent += 1;
            for &op in &module[block].ops {
                if Some(op) != left_out {
                    self.newline().operation(op);
                }
            }
            self.indent -= 1;
        }
        self.newline().text("}")
    }

    fn label(&mut self, block: Block) {
        let args = &self.module[block].args;
        self.newline().successor(block);
        if !args.is_empty() {
            self.text("(").arguments(args).text(")");
        }
        self.text(":");
    }

    /// The op at the end of `region` that the parser would put back.
    fn implicit_terminator(&self, region: Region) -> Option<Op> {
        let module = self.module;
        let owner = &module[module[region].parent?];
        let position = owner.regions.iter().position(|&it| it == region)?;
        let kind = owner.def().region(position)?.implicit_terminator?;
        let last = *module[*module[region].blocks.last()?].ops.last()?;
        let op = &module[last];
        let bare = op.operands.is_empty() && op.attrs.is_empty() && op.regions.is_empty();
        (op.kind == kind && bare).then_some(last)
    }
}

/// An op's attributes, with the sizes of its groups if the generic form needs them.
fn generic_attrs(op: &Operation) -> Attrs {
    let mut attrs = op.attrs.clone();
    if op.def().needs_segment_sizes() {
        let sizes = op.segments.iter().map(|&size| i64::from(size)).collect();
        attrs.set(SEGMENT_SIZES, Attr::IntArray(sizes, Type::I32));
    }
    attrs
}
