//! The custom forms of the `gpu` dialect.

use super::{KERNEL, LAUNCH_ARGS, Reduction, WORKGROUP_COUNT, token};
use crate::ir::{Attr, Attrs, Op, Type, Value};
use crate::syntax::{Argument, Directive, Draft, Parsed, Parser, Printer, Syntax};
use crate::upgrade;

pub(super) const LAUNCH: Syntax = Syntax::Custom(parse_launch, print_launch);
pub(super) const LAUNCH_FUNC: Syntax = Syntax::Custom(parse_launch_func, print_launch_func);
pub(super) const FUNC: Syntax = Syntax::Custom(parse_func, print_func);

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive { name: "async", attrs: &[], parse: parse_async, print: print_async },
    Directive { name: "reduction", attrs: &["op"], parse: parse_reduction, print: print_reduction },
    Directive { name: "combiner", attrs: &[], parse: parse_combiner, print: print_combiner },
    Directive {
        name: "cluster",
        attrs: &["cluster_size", "cluster_stride"],
        parse: parse_cluster,
        print: print_cluster,
    },
];

const GRID: [&str; 3] = ["gridSizeX", "gridSizeY", "gridSizeZ"];
const BLOCK: [&str; 3] = ["blockSizeX", "blockSizeY", "blockSizeZ"];

/// Each kind of attribution, with the attribute in which a `gpu.func` keeps theirs.
const ATTRIBUTIONS: [(&str, &str); 2] =
    [("workgroup", "workgroup_attrib_attrs"), ("private", "private_attrib_attrs")];

/// `async [%a, %b]`, of which either part may be missing.
fn parse_async(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let is_async = p.eat("async");
    if is_async && op.named_results == 0 {
        return Err(op.invalid("needs a name for its token, as it is `async`"));
    }
    op.types("asyncToken", is_async.then(token));
    if p.at("[") {
        op.operands("asyncDependencies", p.operands_in("[", "]")?);
    }
    Ok(())
}

fn print_async(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    if op.results.len() == op.def().results.len() {
        p.text("async ");
    }
    if !op.group(0).is_empty() {
        p.text("[").values(op.group(0)).text("] ");
    }
}

fn parse_reduction(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    if !p.at_operand() && !upgrade::untyped_reduction(p, op) {
        op.attrs.set("op", p.keyword::<Reduction>()?);
    }
    Ok(())
}

fn print_reduction(p: &mut Printer<'_>, id: Op) {
    if let Some(reduction) = p.module[id].attrs.keyword::<Reduction>("op") {
        p.keyword(reduction);
    }
}

/// A region, where `{}` has no block.
fn parse_combiner(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let start = p.checkpoint();
    if !(p.eat("{") && p.eat("}")) {
        p.restore(start);
        op.regions.push(p.region(&[])?);
    }
    Ok(())
}

fn print_combiner(p: &mut Printer<'_>, id: Op) {
    p.region_with_label(p.module[id].regions[0]);
}

/// `cluster(size = 4, stride = 2)`, or nothing.
fn parse_cluster(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    if !p.eat("cluster") {
        return Ok(());
    }
    ["(", "size", "="].into_iter().try_for_each(|token| p.expect(token))?;
    op.attrs.set("cluster_size", p.number_of(&Type::I32)?);
    if p.eat(",") {
        ["stride", "="].into_iter().try_for_each(|token| p.expect(token))?;
        op.attrs.set("cluster_stride", p.number_of(&Type::I32)?);
    }
    p.expect(")")
}

fn print_cluster(p: &mut Printer<'_>, id: Op) {
    let attrs = &p.module[id].attrs;
    let Some(size) = attrs.int("cluster_size") else { return };
    write!(p, "cluster(size = {size}");
    if let Some(stride) = attrs.int("cluster_stride") {
        write!(p, ", stride = {stride}");
    }
    p.text(")");
}

fn three<T>(op: &Draft, items: Vec<T>) -> Parsed<[T; 3]> {
    items.try_into().map_err(|_| op.invalid("needs three values in each list, for x, y and z"))
}

fn refuse_clusters(p: &Parser<'_>, op: &Draft) -> Parsed {
    if p.at("clusters") { Err(op.unsupported("with clusters")) } else { Ok(()) }
}

fn parse_shared_size(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    if p.eat("dynamic_shared_memory_size") {
        op.operand("dynamicSharedMemorySize", p.operand()?);
    }
    Ok(())
}

fn print_shared_size(p: &mut Printer<'_>, id: Op) {
    if let Some(size) = p.module[id].dynamic_shared_size() {
        p.text(" dynamic_shared_memory_size ").value(size);
    }
}

/// `workgroup(%a : memref<…>) private(%b : memref<…>)`, of which either part may be missing.
fn parse_attributions(p: &mut Parser<'_>, op: &mut Draft) -> Parsed<[Vec<Argument>; 2]> {
    let mut lists = [Vec::new(), Vec::new()];
    for (list, (keyword, _)) in lists.iter_mut().zip(ATTRIBUTIONS) {
        if p.eat(keyword) {
            *list = p.list("(", ")", Parser::argument)?;
        }
    }
    if !lists[0].is_empty() {
        op.attrs.set(WORKGROUP_COUNT, Attr::i64(lists[0].len() as i64));
    }
    Ok(lists)
}

fn print_attributions(p: &mut Printer<'_>, id: Op) {
    let module = p.module;
    for (list, (keyword, attr)) in module.attributions(id).into_iter().zip(ATTRIBUTIONS) {
        let attrs = module[id].attrs.get(attr).and_then(Attr::as_array).unwrap_or_default();
        let none = Attrs::default();
        let attrs = |at: usize| attrs.get(at).and_then(Attr::as_dict).unwrap_or(&none);
        if !list.is_empty() {
            write!(p, " {keyword}(")
                .separated(0..list.len(), |p, at| p.arguments(&list[at..=at]).dict(attrs(at)))
                .text(")");
        }
    }
}

fn parse_launch(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let mut args = parse_launch_head(p, op)?;
    let passed = upgrade::launch_arguments(p, &mut args)?;
    let body = p.region(&args)?;
    upgrade::capture_launch_arguments(p, body, &passed);
    op.regions.push(body);
    p.attr_dict(&mut op.attrs)
}

/// All before the body, whose arguments it gives.
fn parse_launch_head(p: &mut Parser<'_>, op: &mut Draft) -> Parsed<Vec<Argument>> {
    parse_async(p, op)?;
    refuse_clusters(p, op)?;
    let (mut ids, mut sizes) = (Vec::new(), Vec::new());
    for (keyword, groups) in [("blocks", GRID), ("threads", BLOCK)] {
        p.expect(keyword)?;
        ids.extend(three(op, p.list("(", ")", Parser::binder)?)?);
        p.expect("in")?;
        let (names, operands) = p.assignments()?;
        sizes.extend(three(op, names)?);
        groups.into_iter().zip(operands).for_each(|(group, size)| op.operand(group, size));
    }
    parse_shared_size(p, op)?;
    for keyword in ["module", "function"] {
        if p.eat(keyword) {
            p.expect("(")?;
            op.attrs.set(keyword, Attr::symbol(p.symbol_name()?));
            p.expect(")")?;
        }
    }
    let indices = ids.into_iter().chain(sizes).map(|name| name.typed(Type::Index));
    Ok(indices.chain(parse_attributions(p, op)?.into_iter().flatten()).collect())
}

fn print_launch(p: &mut Printer<'_>, id: Op) {
    let (module, op) = (p.module, &p.module[id]);
    let (ids, names) = module[module.body(id)].args[..LAUNCH_ARGS].split_at(LAUNCH_ARGS / 2);
    print_async(p, id);
    for (keyword, at) in [("blocks", 0..3), ("threads", 3..6)] {
        write!(p, " {keyword}(").values(&ids[at.clone()]).text(") in ");
        p.assignments(&names[at.clone()], &op.launch_sizes()[at]);
    }
    print_shared_size(p, id);
    for keyword in ["module", "function"] {
        if let Some(name) = op.attrs.get(keyword) {
            write!(p, " {keyword}({name})");
        }
    }
    print_attributions(p, id);
    p.region(op.regions[0]).attr_dict(id, &["module", "function", WORKGROUP_COUNT]);
}

fn parse_launch_func(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    parse_async(p, op)?;
    if p.at("<") {
        return Err(op.unsupported("on a stream of its own"));
    }
    op.attrs.set("kernel", p.attribute()?);
    refuse_clusters(p, op)?;
    for (keyword, groups) in [("blocks", GRID), ("threads", BLOCK)] {
        p.expect(keyword)?;
        p.expect("in")?;
        let sizes = three(op, p.operands_in("(", ")")?)?;
        groups.into_iter().zip(sizes).for_each(|(group, size)| op.operand(group, size));
    }
    op.ty(GRID[0], if p.eat(":") { p.ty()? } else { Type::Index });
    parse_shared_size(p, op)?;
    if p.eat("args") {
        for (operand, ty) in p.list("(", ")", |p| Ok((p.operand()?, p.colon_type()?)))? {
            op.operand("kernelOperands", operand);
            op.ty("kernelOperands", ty);
        }
    }
    p.attr_dict(&mut op.attrs)
}

fn print_launch_func(p: &mut Printer<'_>, id: Op) {
    let (module, op) = (p.module, &p.module[id]);
    let sizes = op.launch_sizes();
    print_async(p, id);
    p.separated(op.attrs.get("kernel"), Printer::attr);
    p.text(" blocks in (").values(&sizes[..3]).text(") threads in (").values(&sizes[3..]).text(")");
    if *module.ty(sizes[0]) != Type::Index {
        p.text(" : ").type_of(sizes[0]);
    }
    print_shared_size(p, id);
    if !op.kernel_operands().is_empty() {
        let operands = op.kernel_operands().chunks(1);
        p.text(" args(").separated(operands, |p, it: &[Value]| p.typed_values(it)).text(")");
    }
    p.attr_dict(id, &["kernel"]);
}

fn parse_func(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let args = parse_func_head(p, op)?;
    op.regions.push(p.region(&args)?);
    Ok(())
}

/// All before the body, whose arguments it gives.
fn parse_func_head(p: &mut Parser<'_>, op: &mut Draft) -> Parsed<Vec<Argument>> {
    op.attrs.set("sym_name", Attr::Str(p.symbol_name()?));
    let signature = p.signature()?;
    if signature.variadic || signature.args.iter().any(|it| it.name.is_none()) {
        return Err(op.invalid("needs a name for each argument"));
    }
    let ty = Type::function(signature.input_types(), signature.result_types());
    op.attrs.set("function_type", Attr::Type(ty));
    signature.store_attrs(&mut op.attrs);
    let attributions = parse_attributions(p, op)?;
    for (list, (_, name)) in attributions.iter().zip(ATTRIBUTIONS) {
        if list.iter().any(|it| !it.attrs.is_empty()) {
            let attrs = list.iter().map(|it| Attr::Dict(it.attrs.clone().into()));
            op.attrs.set(name, Attr::array(attrs));
        }
    }
    if p.eat("kernel") {
        op.attrs.set(KERNEL, Attr::Unit);
    }
    p.attr_dict_with_keyword(&mut op.attrs)?;
    Ok(signature.args.into_iter().chain(attributions.into_iter().flatten()).collect())
}

fn print_func(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    p.symbol_name(op.symbol_name());
    if let Some(ty) = op.function_type() {
        p.signature(id, &ty.inputs, false, &ty.results);
    }
    print_attributions(p, id);
    if op.attrs.has(KERNEL) {
        p.text(" kernel");
    }
    let [(_, workgroup), (_, private)] = ATTRIBUTIONS;
    let signature = ["sym_name", "function_type", "arg_attrs", "res_attrs"];
    let spelled = [signature, [KERNEL, WORKGROUP_COUNT, workgroup, private]];
    p.attr_dict_with_keyword(id, spelled.as_flattened()).region(op.regions[0]);
}
