//! StableHLO's structured attributes, whose fields become attributes of the op, and the several
//! spellings of a list of integers, which become one.

use crate::diagnostic::Diagnostic;
use crate::dialects::OpKind;
use crate::ir::{Attr, Attrs, Type};
use crate::syntax::{Draft, Parsed, Parser};
use crate::table::ShortForm;

/// For each operand of a convolution and its result: the attribute, and the letters and the long
/// names of the two dimensions that are not spatial.
const LAYOUTS: [(&str, [&str; 2], [&str; 2]); 3] = [
    ("input", ["b", "f"], ["batch", "feature"]),
    ("kernel", ["o", "i"], ["output_feature", "input_feature"]),
    ("output", ["b", "f"], ["batch", "feature"]),
];

/// The fields that follow `name`, if that begins a structured attribute.
pub(crate) fn structured_attribute(p: &mut Parser<'_>, name: &str) -> Parsed<Option<Attr>> {
    let Some(kind @ ("gather" | "scatter" | "dot" | "conv")) = name.strip_prefix("#stablehlo.")
    else {
        return Ok(None);
    };
    let mut fields = Attrs::default();
    p.expect("<")?;
    if kind == "conv" {
        convolution_dimensions(p, &mut fields)?;
    } else {
        named_fields(p, &mut fields)?;
    }
    p.expect(">")?;
    Ok(Some(Attr::Dict(fields.into())))
}

fn named_fields(p: &mut Parser<'_>, fields: &mut Attrs) -> Parsed {
    while !p.peek_word().is_empty() {
        let name = p.word()?;
        p.expect("=")?;
        let value =
            if p.at("[") { Attr::i64_array(p.integers()?) } else { Attr::i64(p.integer()?) };
        fields.set(name, value);
        if !p.eat(",") {
            break;
        }
    }
    Ok(())
}

/// `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`, or `raw` and each field by name.
pub(super) fn convolution_dimensions(p: &mut Parser<'_>, attrs: &mut Attrs) -> Parsed {
    if p.eat("raw") {
        let mut raw = Attrs::default();
        named_fields(p, &mut raw)?;
        for (name, _, roles) in LAYOUTS {
            let named = roles.map(|role| raw.int(&format!("{name}_{role}_dimension")).unwrap_or(0));
            let dims = named.into_iter().chain(raw.ints(&format!("{name}_spatial_dimensions")));
            attrs.set(&format!("{name}_dimensions"), Attr::i64_array(dims));
        }
        return Ok(());
    }
    for ((name, letters, _), lead) in LAYOUTS.into_iter().zip([None, Some("x"), Some("->")]) {
        lead.map_or(Ok(()), |lead| p.expect(lead))?;
        let mark = p.mark();
        let roles =
            p.list("[", "]", |p| match letters.iter().position(|letter| p.eat(letter)) {
                Some(role) => Ok(role as i64),
                None => p
                    .integer()
                    .map(|spatial| if spatial < 0 { -1 } else { spatial.saturating_add(2) }),
            })?;
        let mut dims = Vec::from_iter(0..roles.len() as i64);
        dims.sort_by_key(|&dim| roles[dim as usize]);
        if !dims.iter().map(|&dim| roles[dim as usize]).eq(0..roles.len() as i64) {
            let [one, other] = letters;
            let message =
                format!("a layout needs `{one}`, `{other}` and the numbers from 0, each once");
            return Err(Diagnostic::invalid(p.since(mark), message));
        }
        attrs.set(&format!("{name}_dimensions"), Attr::i64_array(dims));
    }
    Ok(())
}

/// Gives the attributes of a StableHLO op the one form that its row describes.
pub(crate) fn normalise(op: &mut Draft) -> Parsed {
    if !matches!(op.kind, OpKind::StableHlo(_)) {
        return Ok(());
    }
    let def = op.kind.def();
    for name in ["dimension_numbers", "scatter_dimension_numbers", "dot_dimension_numbers"] {
        let Some(Attr::Dict(fields)) = op.attrs.remove(name) else { continue };
        for (field, value) in fields.iter() {
            if def.attr(field).is_none() {
                return Err(op.invalid(format!("has no `{field}` among its `{name}`")));
            }
            op.attrs.set(field, value.clone());
        }
    }
    if let Some([only]) = op.attrs.remove("called_computations").as_ref().and_then(Attr::as_array) {
        op.attrs.set("computation", only.clone());
    }
    for list in def.attrs.iter().filter(|it| matches!(it.kind.form, ShortForm::IntArray(_))) {
        let Some(attr) = op.attrs.get(list.name) else { continue };
        if !matches!(attr, Attr::IntArray(_, ty) if *ty == Type::I64)
            && let Some(numbers) = attr.as_ints()
        {
            op.attrs.set(list.name, Attr::i64_array(numbers));
        }
    }
    Ok(())
}
