//! The printer. What it prints parses back to the same IR.

mod affine;
mod attribute;
mod names;
mod operation;
mod types;

pub(super) use attribute::opaque_array;

use crate::interface::Interface;
use crate::ir::{AffineExpr, AffineMap, Attr, Attrs, Block, Mixed, Module, Op, Type, Value};
use crate::table::{EnumDef, Keyword};
use rustc_hash::FxHashMap;
use std::fmt::{Display, Write};

/// Prints a module in the custom form.
pub fn print(module: &Module) -> String {
    Printer::new(module.with_facts_spelled().as_ref().unwrap_or(module), false).file()
}

/// As [`print()`], with the `///` comments of the functions that `interface` describes.
pub fn print_with_docs(module: &Module, interface: &Interface) -> String {
    let docs = interface.kernels.iter().map(|it| (it.symbol.as_str(), &it.docs[..])).collect();
    let spelled = module.with_facts_spelled();
    Printer { docs, ..Printer::new(spelled.as_ref().unwrap_or(module), false) }.file()
}

/// Prints a module with every op in the generic form.
pub fn print_generic(module: &Module) -> String {
    Printer::new(module.with_facts_spelled().as_ref().unwrap_or(module), true).file()
}

/// The printer. Its methods chain, and `write!(p, …)` works on it. It never prints two spaces in a
/// row between tokens, nor one at the end of a line.
pub struct Printer<'a> {
    /// The module that is being printed.
    pub module: &'a Module,
    out: String,
    indent: usize,
    generic: bool,
    names: names::Names,
    /// The lines of each function's doc comment, by its symbol.
    docs: FxHashMap<&'a str, &'a [String]>,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, generic: bool) -> Self {
        let (names, docs) = (names::Names::new(module), FxHashMap::default());
        Self { module, out: String::new(), indent: 0, generic, names, docs }
    }

    fn file(mut self) -> String {
        self.operation(self.module.root);
        self.newline();
        self.out
    }

    /// Keywords, punctuation and spaces.
    pub fn text(&mut self, text: &str) -> &mut Self {
        if text.starts_with([',', ')', ']', '>']) {
            self.glue();
        }
        let spaced = self.out.ends_with(' ');
        self.out.push_str(if spaced { text.trim_start_matches(' ') } else { text });
        self
    }

    /// Anything that displays, as types, attributes and numbers do.
    pub fn show(&mut self, item: impl Display) -> &mut Self {
        write!(self.out, "{item}").expect("a string takes any text");
        self
    }

    /// What `write!` calls.
    pub fn write_fmt(&mut self, arguments: std::fmt::Arguments<'_>) -> &mut Self {
        self.text(&arguments.to_string())
    }

    /// Takes back the space that was printed last, unless it indents a line.
    pub fn glue(&mut self) -> &mut Self {
        if self.out.ends_with(' ') && !self.out.ends_with("  ") {
            self.out.pop();
        }
        self
    }

    /// Begins a line, indented as the current op is.
    pub fn newline(&mut self) -> &mut Self {
        self.out.truncate(self.out.trim_end_matches(' ').len());
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("  ", self.indent));
        self
    }

    /// Items with commas between them.
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (at, item) in items.into_iter().enumerate() {
            if at > 0 {
                self.text(", ");
            }
            print(self, item);
        }
        self
    }

    /// `%name`
    pub fn value(&mut self, value: Value) -> &mut Self {
        self.out.push('%');
        self.out.push_str(self.names.value(value));
        self
    }

    /// `%a, %b`
    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.separated(values, |p, &value| p.value(value))
    }

    /// `%a: i32, %b: f32`
    pub fn arguments(&mut self, values: &[Value]) -> &mut Self {
        self.separated(values, |p, &value| p.value(value).text(": ").type_of(value))
    }

    /// `%a, %b : i32, f32`, or nothing.
    pub fn typed_values(&mut self, values: &[Value]) -> &mut Self {
        if values.is_empty() { self } else { self.values(values).text(" : ").types_of(values) }
    }

    /// `(%a = %x, %b = %y)`
    pub fn assignments(&mut self, args: &[Value], values: &[Value]) -> &mut Self {
        let pairs = args.iter().zip(values);
        self.text("(").separated(pairs, |p, (&a, &x)| p.value(a).text(" = ").value(x)).text(")")
    }

    /// `%i, 4`
    pub fn mixed(&mut self, list: &[Mixed]) -> &mut Self {
        self.separated(list, |p, entry| match *entry {
            Mixed::Static(number) => p.show(number),
            Mixed::Dynamic(value) => p.value(value),
        })
    }

    /// `[1, 2]`
    pub fn integers(&mut self, numbers: &[i64]) -> &mut Self {
        self.text("[").separated(numbers, Self::show).text("]")
    }

    /// A type.
    pub fn ty(&mut self, ty: &Type) -> &mut Self {
        self.show(ty)
    }

    /// `i32, f32`
    pub fn types(&mut self, types: &[Type]) -> &mut Self {
        self.separated(types, Self::ty)
    }

    /// The type of a value.
    pub fn type_of(&mut self, value: Value) -> &mut Self {
        self.show(self.module.ty(value))
    }

    /// The types of some values.
    pub fn types_of(&mut self, values: &[Value]) -> &mut Self {
        self.separated(values, |p, &value| p.type_of(value))
    }

    /// ` -> type`, ` -> (type, type)`, or nothing, for some values.
    pub fn arrow_types(&mut self, values: &[Value]) -> &mut Self {
        if values.is_empty() {
            return self;
        }
        let types = self.module.types(values);
        self.text(" -> ").show(types::Results(&types))
    }

    /// `(types) -> types`, for some values.
    pub fn functional_type(&mut self, inputs: &[Value], results: &[Value]) -> &mut Self {
        self.show(Type::function(self.module.types(inputs), self.module.types(results)))
    }

    /// An attribute in full.
    pub fn attr(&mut self, attr: &Attr) -> &mut Self {
        self.show(attr)
    }

    /// A number or `dense<…>` without its `: type`.
    pub fn attr_without_type(&mut self, attr: &Attr) -> &mut Self {
        self.show(attribute::Untyped(attr))
    }

    /// A case of an enum, or a set of flags.
    pub fn keyword<K: Keyword>(&mut self, keyword: K) -> &mut Self {
        self.enum_case(K::DEF, keyword.number())
    }

    pub(super) fn enum_case(&mut self, def: &EnumDef, number: u32) -> &mut Self {
        self.show(attribute::Case(def, number))
    }

    /// `"text"`
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.show(attribute::Quoted(text.as_ref()))
    }

    /// `@name`
    pub fn symbol_name(&mut self, name: &str) -> &mut Self {
        self.text("@").show(attribute::Word(name))
    }

    /// ` {name = value}` for the attributes of `op` but those `spelled` elsewhere, or nothing.
    pub fn attr_dict(&mut self, op: Op, spelled: &[&str]) -> &mut Self {
        self.entries(" ", &self.module[op].attrs, |name| !spelled.contains(&name))
    }

    /// As [`Self::attr_dict`], after the keyword `attributes`.
    pub fn attr_dict_with_keyword(&mut self, op: Op, spelled: &[&str]) -> &mut Self {
        self.entries(" attributes ", &self.module[op].attrs, |name| !spelled.contains(&name))
    }

    /// ` {name = value}`, or nothing.
    pub fn dict(&mut self, attrs: &Attrs) -> &mut Self {
        self.entries(" ", attrs, |_| true)
    }

    /// `lead`, then the entries that `keep` takes in braces; or nothing if it takes none.
    pub fn entries(&mut self, lead: &str, attrs: &Attrs, keep: impl Fn(&str) -> bool) -> &mut Self {
        let mut entries = attrs.iter().filter(|(name, _)| keep(name)).peekable();
        if entries.peek().is_none() {
            return self;
        }
        self.text(lead).text("{");
        self.separated(entries, |p, (name, value)| p.show(attribute::Entry(name, value))).text("}")
    }

    /// `^name`
    pub fn successor(&mut self, block: Block) -> &mut Self {
        let number = self.names.block(block);
        self.text("^bb").show(number)
    }

    /// `%i + symbol(%n)`: an expression whose `dims` dimensions, then symbols, are `operands`.
    pub fn affine_expr_of_values(
        &mut self,
        expr: &AffineExpr,
        dims: u32,
        operands: &[Value],
    ) -> &mut Self {
        let names = &mut self.names;
        let mut leaf = |out: &mut dyn Write, leaf: &AffineExpr| match *leaf {
            AffineExpr::Symbol(at) => {
                write!(out, "symbol(%{})", names.value(operands[(dims + at) as usize]))
            }
            _ => write!(out, "%{}", names.value(operands[leaf.dim().unwrap_or(0)])),
        };
        affine::write_expr(&mut self.out, expr, &mut leaf).expect("a string takes any text");
        self
    }

    /// `%i + 1, symbol(%n)`: the results of a map, applied to `operands`.
    pub fn affine_map_of_values(&mut self, map: &AffineMap, operands: &[Value]) -> &mut Self {
        self.separated(map.results.iter(), |p, it| p.affine_expr_of_values(it, map.dims, operands))
    }

    /// `(%a: i32 {…}) -> f32` for a function, with its `arg_attrs` and `res_attrs`. The arguments
    /// have names if it has a body.
    pub fn signature(
        &mut self,
        op: Op,
        inputs: &[Type],
        variadic: bool,
        results: &[Type],
    ) -> &mut Self {
        let (module, none) = (self.module, Attrs::default());
        let names = module.blocks(op).next().map_or(&[][..], |entry| &module[entry].args);
        self.text("(").separated(inputs.iter().enumerate(), |p, (at, ty)| {
            if let Some(&name) = names.get(at) {
                p.value(name).text(": ");
            }
            p.ty(ty).dict(module[op].arg_attrs(at).unwrap_or(&none))
        });
        if variadic {
            self.text(if inputs.is_empty() { "..." } else { ", ..." });
        }
        self.text(")");
        let attrs = |at| module[op].result_attrs(at).unwrap_or(&none);
        match results {
            [] => self,
            [_] if attrs(0).is_empty() => self.text(" -> ").show(types::Results(results)),
            _ => self
                .text(" -> (")
                .separated(results.iter().enumerate(), |p, (at, ty)| p.ty(ty).dict(attrs(at)))
                .text(")"),
        }
    }
}
