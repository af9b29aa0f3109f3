//! Parsing an op by its format line.

use super::{Element, Values, format_of};
use crate::ir::{Attr, Type};
use crate::syntax::{Draft, Parsed, Parser};
use crate::table::{Arity, AttrDef, ShortForm};

pub(in crate::syntax) fn parse(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    sequence(p, op, &format_of(op.kind).elements)
}

fn sequence(p: &mut Parser<'_>, op: &mut Draft, elements: &[Element]) -> Parsed {
    for element in elements {
        match element {
            Element::Space => {}
            Element::Optional(inner) if !is_next(p, inner) => {}
            Element::Optional(inner) => sequence(p, op, inner)?,
            Element::Region(at) => regions(p, op, *at)?,
            Element::Directive(directive) => (directive.parse)(p, op)?,
            _ => leaf(p, op, element)?,
        }
    }
    Ok(())
}

/// The elements that hold no ops. They are apart so that nested regions take little stack.
fn leaf(p: &mut Parser<'_>, op: &mut Draft, element: &Element) -> Parsed {
    let def = op.kind.def();
    match *element {
        Element::Token(token) => p.expect(token)?,
        Element::Operands(group) => match def.operands[group].arity {
            Arity::Many => op.add_operands(group, p.operands()?),
            Arity::Optional if !p.at_operand() => {}
            _ => op.add_operands(group, [p.operand()?]),
        },
        Element::Attr(attr) => attribute(p, op, attr)?,
        Element::Successor(at) if def.successors[at].1 == Arity::One => {
            op.successors.push(p.successor()?);
        }
        Element::Successor(_) => op.successors.extend(p.separated(Parser::successor)?),
        Element::Types(Values::Group(group)) if def.slot(group).arity == Arity::One => {
            op.add_types(group, [p.ty()?]);
        }
        Element::Types(values) => {
            let types = type_list(p, op, values)?;
            give_types(op, values, types)?;
        }
        Element::FunctionalType(inputs, results) => {
            let ty = p.function_type()?;
            give_types(op, inputs, ty.inputs)?;
            give_types(op, results, ty.results)?;
        }
        Element::Mixed(group, attr) => {
            let (operands, numbers) = p.mixed()?;
            op.add_operands(group, operands);
            op.attrs.set(attr, Attr::i64_array(numbers));
        }
        Element::AttrDict { keyword: true } => p.attr_dict_with_keyword(&mut op.attrs)?,
        Element::AttrDict { keyword: false } => p.attr_dict(&mut op.attrs)?,
        _ => {}
    }
    Ok(())
}

fn attribute(p: &mut Parser<'_>, op: &mut Draft, attr: &AttrDef) -> Parsed {
    let value = p.short_attribute(&attr.kind)?;
    if !attr.kind.contains(&value) {
        return Err(op.invalid(attr.complaint()));
    }
    op.attrs.set(attr.name, value);
    Ok(())
}

fn regions(p: &mut Parser<'_>, op: &mut Draft, at: usize) -> Parsed {
    while op.regions.len() < at {
        op.regions.push(p.empty_region());
    }
    let many = op.kind.def().regions[at].arity == Arity::Many;
    let mut more = !many || p.at("{");
    while more {
        op.regions.push(p.region(&[])?);
        more = many && p.eat(",");
    }
    Ok(())
}

/// The types of a varying number of values: no more than there are operands, if those are known.
fn type_list(p: &mut Parser<'_>, op: &Draft, values: Values) -> Parsed<Vec<Type>> {
    let def = op.kind.def();
    let most = match values {
        Values::Group(group) if group < def.operands.len() => op.operands_at(group).len(),
        Values::Group(group) if def.slot(group).arity == Arity::Optional => 1,
        _ => usize::MAX,
    };
    let mut types = Vec::new();
    while types.len() < most {
        if if types.is_empty() { p.at_type() } else { p.eat_comma_before(Parser::at_type) } {
            types.push(p.ty()?);
        } else {
            break;
        }
    }
    Ok(types)
}

fn give_types(op: &mut Draft, values: Values, types: Vec<Type>) -> Parsed {
    match values {
        Values::Operands => op.operand_types(types),
        Values::Results => op.result_types(types),
        Values::Group(group) => {
            op.add_types(group, types);
            Ok(())
        }
    }
}

/// Whether the first element of an optional part comes next.
fn is_next(p: &Parser<'_>, elements: &[Element]) -> bool {
    match elements.iter().find(|element| !matches!(element, Element::Space)) {
        Some(Element::Token(token)) => p.at(token),
        Some(Element::Operands(_)) => p.at_operand(),
        Some(Element::Mixed(..)) => p.at_operand() || p.at_number(),
        Some(Element::Types(_) | Element::FunctionalType(..)) => p.at_type(),
        Some(Element::Region(_) | Element::AttrDict { .. }) => p.at("{"),
        Some(Element::Successor(_)) => p.peek() == b'^',
        Some(Element::Attr(attr)) => match attr.kind.form {
            ShortForm::Full => p.at_attribute(),
            ShortForm::Unit => false,
            ShortForm::Int(_) => p.at_number(),
            ShortForm::IntArray(_) => p.at("["),
            ShortForm::SymbolName => p.peek() == b'@',
            ShortForm::Keyword(def) => def.case(p.peek_word()).is_some(),
        },
        _ => false,
    }
}
