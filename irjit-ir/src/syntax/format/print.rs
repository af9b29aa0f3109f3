//! Printing an op by its format line.

use super::{Element, Format, Values, format_of};
use crate::ir::{Attr, Module, Op, Operation, Value};
use crate::syntax::Printer;
use crate::table::{Arity, AttrKind, ShortForm, Traits};

pub(in crate::syntax) fn print(p: &mut Printer<'_>, op: Op) {
    let format = format_of(p.module[op].kind);
    if matches!(format.elements.first(), Some(Element::Token("("))) {
        p.glue();
    }
    sequence(p, op, format, &format.elements);
}

/// Whether the op would be a bare name, which would take the next op's result for its operand.
pub(in crate::syntax) fn is_open_ended(op: &Operation) -> bool {
    let awaits_operand = |element: &Element| match element {
        Element::Optional(inner) => matches!(inner.first(), Some(Element::Operands(_))),
        _ => false,
    };
    op.operands.is_empty()
        && op.attrs.is_empty()
        && !op.def().has(Traits::TERMINATOR)
        && format_of(op.kind).elements.iter().any(awaits_operand)
}

fn sequence(p: &mut Printer<'_>, id: Op, format: &Format, elements: &[Element]) {
    let module = p.module;
    let op = &module[id];
    for element in elements {
        match element {
            Element::Optional(inner) => {
                if inner.iter().find(|it| it.is_anchor()).is_some_and(|it| is_there(module, op, it))
                {
                    sequence(p, id, format, inner);
                }
            }
            Element::Region(at) => {
                let regions = run(&op.regions, *at, op.def().regions[*at].arity);
                p.separated(regions, |p, &region| p.region_with_label(region));
            }
            Element::Directive(directive) => (directive.print)(p, id),
            _ => leaf(p, id, format, element),
        }
    }
}

fn leaf(p: &mut Printer<'_>, id: Op, format: &Format, element: &Element) {
    let op = &p.module[id];
    match *element {
        Element::Space => p.text(" "),
        Element::Token(token) => p.text(token),
        Element::Operands(group) => p.values(op.group(group)),
        Element::Attr(def) => match op.attrs.get(def.name) {
            Some(attr) => p.short_attribute(&def.kind, attr),
            None => p,
        },
        Element::Successor(at) => {
            let successors = run(&op.successors, at, op.def().successors[at].1);
            p.separated(successors, |p, &block| p.successor(block))
        }
        Element::Types(of) => p.types_of(values(op, of)),
        Element::FunctionalType(from, to) => p.functional_type(values(op, from), values(op, to)),
        Element::Mixed(group, attr) => p.mixed(&op.mixed(attr, group)),
        Element::AttrDict { keyword: true } => p.attr_dict_with_keyword(id, &format.spelled),
        Element::AttrDict { keyword: false } => p.attr_dict(id, &format.spelled),
        _ => p,
    };
}

/// The items of the slot at `at`. One of varying size is the last, and takes the rest.
fn run<T>(items: &[T], at: usize, arity: Arity) -> &[T] {
    let end = if arity == Arity::Many { items.len() } else { at + 1 };
    items.get(at..end).unwrap_or_default()
}

fn values(op: &Operation, values: Values) -> &[Value] {
    match values {
        Values::Group(group) => op.slot_values(group),
        Values::Operands => &op.operands,
        Values::Results => &op.results,
    }
}

fn is_there(module: &Module, op: &Operation, anchor: &Element) -> bool {
    match *anchor {
        Element::Operands(group) => !op.group(group).is_empty(),
        Element::Attr(def) => op.attrs.has(def.name),
        Element::Mixed(_, attr) => !op.attrs.ints(attr).is_empty(),
        Element::Region(at) => op.regions.get(at).is_some_and(|&it| !module[it].blocks.is_empty()),
        Element::Successor(at) => at < op.successors.len(),
        Element::Types(of) | Element::FunctionalType(of, _) => !values(op, of).is_empty(),
        _ => false,
    }
}

impl Printer<'_> {
    /// An attribute of this kind, as a format line spells it.
    pub fn short_attribute(&mut self, kind: &AttrKind, attr: &Attr) -> &mut Self {
        match (kind.form, attr) {
            (ShortForm::Unit, _) => self,
            (ShortForm::Int(_), _) => self.attr_without_type(attr),
            (ShortForm::IntArray(_), Attr::IntArray(numbers, _)) => self.integers(numbers),
            (ShortForm::SymbolName, Attr::Str(name)) => self.symbol_name(name),
            (ShortForm::Keyword(def), _) => self.enum_case(def, def.number(attr).unwrap_or(0)),
            _ => self.attr(attr),
        }
    }
}
