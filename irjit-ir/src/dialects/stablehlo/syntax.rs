//! The custom forms of `stablehlo`, `chlo` and `check`. Most are `operands, word = value : types`.

use super::attributes::{convolution_dimensions, normalise};
use super::{ARRAY, StableHlo};
use crate::diagnostic::count;
use crate::dialects::{Chlo, Expect, OpKind};
use crate::ir::{Attr, FunctionType, NewOp, Region, Type};
use crate::syntax::{Draft, Operand, Parsed, Parser};
use crate::table::{Traits, group_sizes};

/// The words of the custom forms, each with the attributes that it stands for in one op or another.
const CLAUSES: &[(&str, &[&str])] = &[
    ("dim", &["dimension", "iota_dimension"]),
    ("dims", &["broadcast_dimensions", "permutation", "dimensions"]),
    ("sizes", &["slice_sizes", "broadcast_sizes"]),
    ("low", &["edge_padding_low"]),
    ("high", &["edge_padding_high"]),
    ("interior", &["interior_padding"]),
    ("type", &["fft_type"]),
    ("length", &["fft_length"]),
    ("algorithm", &["rng_algorithm"]),
    ("stride", &["window_strides"]),
    ("lhs_dilate", &["lhs_dilation"]),
    ("rhs_dilate", &["rhs_dilation"]),
];

pub(in crate::dialects) fn parse(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    match op.kind {
        OpKind::StableHlo(StableHlo::While) => while_loop(p, op),
        OpKind::StableHlo(StableHlo::Reduce) => reduce(p, op),
        _ => without_regions(p, op),
    }?;
    normalise(op)
}

fn without_regions(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    if !op.kind.def().regions.is_empty() {
        return Err(op.invalid("has only the generic form"));
    }
    if op.kind == StableHlo::Constant.into() || op.kind == Chlo::Constant.into() {
        return constant(p, op);
    }
    let operands = head(p, op)?;
    let total = operands.len();
    give_operands(op, operands)?;
    if matches!(op.kind, OpKind::Expect(Expect::EqConst | Expect::AlmostEqConst)) {
        p.expect(",")?;
        op.attrs.set("value", p.attribute()?);
        clauses(p, op)?;
        return p.attr_dict(&mut op.attrs);
    }
    clauses(p, op)?;
    p.attr_dict(&mut op.attrs)?;
    let may_lack_types =
        matches!(op.kind, OpKind::StableHlo(StableHlo::Return | StableHlo::OptimizationBarrier));
    if total == 0 && may_lack_types && !p.at(":") {
        return if p.eat("(") { p.expect(")") } else { Ok(()) };
    }
    p.expect(":")?;
    let FunctionType { inputs, results } = types(p, op.kind, total)?;
    op.operand_types(inputs)?;
    op.result_types(results)
}

fn constant(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let is_spelled_out = p.eat("(") && p.eat(")");
    let has_properties = is_spelled_out && p.eat("<");
    p.attr_dict(&mut op.attrs)?;
    if has_properties {
        p.expect(">")?;
    }
    if is_spelled_out {
        p.expect(":")?;
        return op.result_types(p.function_type()?.results);
    }
    let value = p.attribute()?;
    op.result_types(Vec::from_iter(value.ty()))?;
    op.attrs.set("value", value);
    Ok(())
}

/// The operands, with whatever stands among them without a word of its own.
fn head(p: &mut Parser<'_>, op: &mut Draft) -> Parsed<Vec<Operand>> {
    let kind = match op.kind {
        OpKind::StableHlo(kind) => kind,
        OpKind::Chlo(Chlo::TopK) => {
            p.expect("(")?;
            let operand = p.operand()?;
            clauses(p, op)?;
            return p.expect(")").map(|()| vec![operand]);
        }
        _ => return p.operands(),
    };
    match kind {
        StableHlo::Compare => {
            attribute(p, op, "comparison_direction")?;
            p.expect(",")?;
        }
        StableHlo::CustomCall => attribute(p, op, "call_target_name")?,
        StableHlo::Composite => p.string().map(drop)?,
        _ => {}
    }
    let is_bracketed =
        matches!(kind, StableHlo::CustomCall | StableHlo::Convolution | StableHlo::DynamicConv);
    let operands = if is_bracketed { p.operands_in("(", ")")? } else { p.operands()? };
    match kind {
        StableHlo::Compare if p.eat(",") => attribute(p, op, "compare_type")?,
        StableHlo::GetTupleElement => {
            p.expect("[")?;
            attribute(p, op, "index")?;
            p.expect("]")?;
        }
        StableHlo::Slice => ranges(p, op)?,
        _ => {}
    }
    Ok(operands)
}

fn attribute(p: &mut Parser<'_>, op: &mut Draft, name: &str) -> Parsed {
    let def = op.kind.def().attr(name).ok_or_else(|| op.invalid(format!("has no `{name}`")))?;
    op.attrs.set(name, p.short_attribute(&def.kind)?);
    Ok(())
}

/// `[0:8, 1:7:2]`
fn ranges(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let ranges = p.list("[", "]", |p| {
        let start = p.integer()?;
        p.expect(":")?;
        Ok([start, p.integer()?, if p.eat(":") { p.integer()? } else { 1 }])
    })?;
    for (at, name) in ["start_indices", "limit_indices", "strides"].into_iter().enumerate() {
        op.attrs.set(name, Attr::i64_array(ranges.iter().map(|range| range[at])));
    }
    Ok(())
}

/// Any number of `, word = value`.
fn clauses(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    while p.eat(",") || !p.peek_word().is_empty() && !p.at("loc") && is_assignment(p) {
        let word = p.word()?;
        p.expect("=")?;
        p.nested(|p| clause(p, op, word))?;
    }
    Ok(())
}

fn is_assignment(p: &mut Parser<'_>) -> bool {
    let before = p.checkpoint();
    let found = p.word().is_ok() && p.at("=");
    p.restore(before);
    found
}

fn clause(p: &mut Parser<'_>, op: &mut Draft, word: &str) -> Parsed {
    let def = op.kind.def();
    match word {
        // Products are always as precise as their types.
        "precision" if p.at("[") => p.balanced().map(drop),
        "algorithm" if p.at("<") => p.balanced().map(drop),
        "batching_dims" | "contracting_dims" => {
            attribute(p, op, &format!("lhs_{}_dimensions", word.trim_end_matches("_dims")))?;
            p.expect("x")?;
            attribute(p, op, &format!("rhs_{}_dimensions", word.trim_end_matches("_dims")))
        }
        "dim_numbers" => convolution_dimensions(p, &mut op.attrs),
        "window" => {
            p.expect("{")?;
            clauses(p, op)?;
            p.expect("}")
        }
        "pad" => {
            let pairs = p.list("[", "]", Parser::integers)?;
            if pairs.iter().any(|pair| pair.len() != 2) {
                return Err(op.invalid("needs two numbers for each dimension of `pad`"));
            }
            op.attrs.set("padding", Attr::i64_array(pairs.concat()));
            Ok(())
        }
        "min_ulp_difference" | "max_ulp_difference" => {
            p.integer().map(|count| drop(op.attrs.set(word, Attr::i64(count))))
        }
        "reverse" => p.attribute().map(|flags| drop(op.attrs.set("window_reversal", flags))),
        "format" => {
            let format = p.word()?.strip_prefix('e').and_then(|it| it.split_once('m'));
            let bits = format.and_then(|(e, m)| e.parse::<i32>().ok().zip(m.parse::<i32>().ok()));
            let (exponent, mantissa) =
                bits.ok_or_else(|| op.invalid("needs a format such as `e5m10`"))?;
            op.attrs.set("exponent_bits", Attr::int(exponent, Type::I32));
            op.attrs.set("mantissa_bits", Attr::int(mantissa, Type::I32));
            Ok(())
        }
        _ => {
            let names = CLAUSES.iter().find(|it| it.0 == word).map_or(&[][..], |it| it.1);
            attribute(p, op, names.iter().find(|it| def.attr(it).is_some()).unwrap_or(&word))
        }
    }
}

fn give_operands(op: &mut Draft, operands: Vec<Operand>) -> Parsed {
    let (def, total) = (op.kind.def(), operands.len());
    let sizes = match def.has(Traits::EQUAL_GROUPS) {
        true => Some(smallvec::smallvec![total as u32 / 2; 2]),
        false => group_sizes(def.operands, total),
    };
    let sizes =
        sizes.ok_or_else(|| op.invalid(format!("cannot have {}", count(total, "operand"))))?;
    let mut operands = operands.into_iter();
    for (group, size) in sizes.into_iter().enumerate() {
        op.add_operands(group, operands.by_ref().take(size as usize));
    }
    Ok(())
}

/// A function type, or one of the short forms for types that follow from each other.
fn types(p: &mut Parser<'_>, kind: OpKind, operands: usize) -> Parsed<FunctionType> {
    if p.at("(") {
        return p.function_type();
    }
    let listed = p.types()?;
    if p.eat("->") {
        return Ok(FunctionType { inputs: listed, results: p.result_types()? });
    }
    let last = listed[listed.len() - 1].clone();
    let (inputs, results) = match (kind, &last, last.element()) {
        (OpKind::StableHlo(StableHlo::Return), ..) => (listed, Vec::new()),
        (OpKind::StableHlo(StableHlo::OptimizationBarrier), ..) => (listed.clone(), listed),
        (OpKind::StableHlo(StableHlo::Select), ..) => {
            ([&listed[..], &listed[1..]].concat(), vec![last])
        }
        (OpKind::Expect(_), ..) if listed.len() > 1 => (listed, Vec::new()),
        (OpKind::Expect(_), ..) => (vec![last; operands], Vec::new()),
        _ if listed.len() > 1 => return Err(p.expected("`->`")),
        (OpKind::StableHlo(StableHlo::Tuple), Type::Tuple(parts), _) => (parts.to_vec(), listed),
        (OpKind::StableHlo(StableHlo::Complex), _, Type::Complex(part)) => {
            (vec![last.with_element(Type::clone(part)); operands], listed)
        }
        _ => (vec![last; operands], listed),
    };
    Ok(FunctionType { inputs, results })
}

/// `(%a = %x) : types cond { … } do { … }`
fn while_loop(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let (names, operands) = p.assignments()?;
    op.operands("operands", operands);
    let types = if p.eat(":") { p.types()? } else { Vec::new() };
    op.operand_types(types.clone())?;
    op.result_types(types.clone())?;
    p.attr_dict_with_keyword(&mut op.attrs)?;
    let args = Vec::from_iter(names.into_iter().zip(types).map(|(name, ty)| name.typed(ty)));
    for keyword in ["cond", "do"] {
        p.expect(keyword)?;
        op.regions.push(p.region(&args)?);
    }
    Ok(())
}

/// `(%x init: %a) across dimensions = [0] : type`, with `applies op` or `reducer(…) { … }`
fn reduce(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let (inputs, inits): (Vec<_>, Vec<_>) = p
        .separated(|p| {
            p.expect("(")?;
            let input = p.operand()?;
            p.expect("init")?;
            p.expect(":")?;
            let init = p.operand()?;
            p.expect(")").map(|()| (input, init))
        })?
        .into_iter()
        .unzip();
    give_operands(op, [inputs, inits].concat())?;
    let applied = if p.eat("applies") { Some(p.word()?) } else { None };
    p.expect("across")?;
    clauses(p, op)?;
    p.attr_dict(&mut op.attrs)?;
    p.expect(":")?;
    let FunctionType { inputs, results } = p.function_type()?;
    op.operand_types(inputs)?;
    op.result_types(results)?;
    let body = match applied {
        Some(name) => applying(p, op, name)?,
        None => {
            p.expect("reducer")?;
            let (mut accumulators, mut elements) = (Vec::new(), Vec::new());
            while p.eat("(") {
                accumulators.push(p.argument()?);
                p.expect(",")?;
                elements.push(p.argument()?);
                p.expect(")")?;
            }
            accumulators.append(&mut elements);
            p.region(&accumulators)?
        }
    };
    op.regions.push(body);
    Ok(())
}

/// The body of a reduction that applies the op called `name`.
fn applying(p: &mut Parser<'_>, op: &Draft, name: &str) -> Parsed<Region> {
    let is_binary =
        |kind: &OpKind| matches!(kind, OpKind::StableHlo(_)) && kind.def().operands.len() == 2;
    let (Some(kind), [input]) = (OpKind::from_name(name).filter(is_binary), op.types_of("inputs"))
    else {
        return Err(op.invalid("applies a binary op of `stablehlo`, to one input"));
    };
    if !(ARRAY.accepts)(input) {
        return Err(op.invalid(ARRAY.complaint("inputs", input)));
    }
    let (module, scalar) = (&mut p.module, input.with_shape(&[]));
    let region = module.new_region();
    let block = module.new_block(region, [scalar.clone(), scalar.clone()]);
    let step = NewOp::new(kind).operands(&module[block].args).result(scalar);
    let step = module.create(step, op.span);
    let end = module.create(NewOp::new(StableHlo::Return).group(&module[step].results), op.span);
    module.push(block, step);
    module.push(block, end);
    Ok(region)
}
