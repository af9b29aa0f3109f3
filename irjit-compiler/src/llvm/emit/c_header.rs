//! C declarations of what a library's object defines.
//!
//! LLVM passes structs and most vectors otherwise than C does. A function that C cannot call for
//! that reason gets a comment in place of its declaration.

use super::c_abi::C_INTERFACE_PREFIX;
use super::types::bare_pointer_obstacle;
use crate::Error;
use crate::prelude::*;
use irjit_abi::platform::{Arch, Os};
use irjit_ir::Diagnostic;
use irjit_ir::interface::Convention;

const OPENING: &str = "/* Made by irjit. The caller frees the `allocated` pointer of a memref that a function returns. */
#pragma once
#include <stdint.h>

#ifdef __cplusplus
extern \"C\" {
#endif
";

const CLOSING: &str = "\n#ifdef __cplusplus\n}\n#endif\n";

struct Header {
    is_bare: bool,
    arch: Arch,
    os: Os,
    /// The struct definitions, each after those that it uses.
    structs: Vec<String>,
}

pub(in crate::llvm) fn header(module: &Module, context: &Context) -> Result<String, Error> {
    let mut header = Header {
        is_bare: context.convention() == Convention::BarePointer,
        arch: context.target.arch,
        os: context.target.os,
        structs: Vec::new(),
    };
    let (symbols, mut declarations) = (module.symbols(module.root), String::new());
    for kernel in context.program.interface.kernels.iter().filter(|kernel| kernel.public) {
        let Some(op) = symbols.get(&kernel.symbol).map(|&op| &module[op]) else { continue };
        let ty = op.function_type().cloned().unwrap_or_default();
        let mut types = ty.inputs.iter().chain(&ty.results).filter(|_| header.is_bare);
        if let Some(obstacle) = types.find_map(bare_pointer_obstacle) {
            return Err(Error::Refused(Box::new(Diagnostic::unsupported(op.span, obstacle))));
        }
        let name = kernel.symbol.as_str();
        declarations += &comment(&format!("@{name} : {}", kernel.ty));
        let has_interface = op.attrs.has("llvm.emit_c_interface") && !header.is_bare;
        let mut forms = Vec::new();
        if is_identifier(name) {
            let interface = has_interface.then(|| header.interface(name, &ty)).flatten();
            forms.extend(header.direct(name, name, &ty).filter(|_| !is_taken(name)));
            forms.extend(interface);
        }
        let mut forms: String = forms.iter().map(|form| format!("{form};\n")).collect();
        if !forms.is_empty() && is_among(CPP_KEYWORDS, name) {
            forms = format!("#ifndef __cplusplus\n{forms}#endif\n");
        }
        declarations += &forms;
        if forms.is_empty() {
            declarations += "/* C cannot call it: its name or its types have no C form. `llvm.emit_c_interface`\n   \
                             passes a struct of results by pointer. */\n";
        }
    }
    Ok([OPENING, &header.structs.concat(), &declarations, CLOSING].concat())
}

fn comment(text: &str) -> String {
    // A backslash, which `??/` may spell, could join a `*` to a `/` on the next line.
    let text = text.replace(char::is_control, " ").replace("??", "? ?");
    format!("\n/* {} */\n", text.replace("*/", "* /").replace("/*", "/ *"))
}

/// C's keywords, and what compilers define in their usual modes.
const C_WORDS: &str = "alignas alignof asm auto bool break case char const constexpr continue \
    default do double else enum extern false float for goto if inline int linux long main nullptr \
    register restrict return short signed sizeof static static_assert struct switch thread_local \
    true typedef typeof typeof_unqual union unix unsigned void volatile while";

const CPP_KEYWORDS: &str = "and and_eq bitand bitor catch class co_await co_return co_yield compl \
    concept const_cast consteval constinit decltype delete dynamic_cast explicit export friend \
    mutable namespace new noexcept not not_eq operator or or_eq private protected public \
    reinterpret_cast requires static_cast std template this throw try typeid typename using virtual \
    xor xor_eq";

fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// Whether the language or `<stdint.h>` may have a use of its own for an identifier.
fn is_taken(name: &str) -> bool {
    let is_limit = ["_MIN", "_MAX", "_WIDTH", "_C"].iter().any(|end| name.ends_with(end))
        && ["INT", "UINT", "SIZE", "PTRDIFF", "SIG", "WCHAR", "WINT"]
            .iter()
            .any(|it| name.starts_with(it));
    let is_type = name.ends_with("_t")
        && ["int", "uint", "char", "wchar"].iter().any(|it| name.starts_with(it));
    let is_keyword = name.starts_with('_') && name[1..].starts_with(char::is_uppercase);
    is_limit || is_type || is_keyword || is_among(C_WORDS, name)
}

/// The C type of a number that both pass alike.
fn number(ty: &Type) -> Option<String> {
    Some(match (ty, ty.width()) {
        (Type::Float(FloatKind::F32), _) => "float".into(),
        (Type::Float(FloatKind::F64), _) => "double".into(),
        (Type::Float(FloatKind::F16), _) => "_Float16".into(),
        (Type::Llvm(llvm), _) if matches!(**llvm, LlvmType::Pointer { .. }) => "void *".into(),
        (Type::Int(_), Some(1)) => "uint8_t /* its lowest bit */".into(),
        (Type::Int(_), Some(128)) => {
            format!("{}__int128", if ty.is_unsigned() { "unsigned " } else { "" })
        }
        (Type::Int(_) | Type::Index, Some(width @ (8 | 16 | 32 | 64))) => {
            format!("{}int{width}_t", if ty.is_unsigned() { "u" } else { "" })
        }
        _ => return None,
    })
}

/// The C type of a memref's elements, and its name in MLIR.
fn element(memref: &Type) -> (String, String) {
    match number(memref.element()).filter(|_| memref.element().width().is_some()) {
        Some(_) if *memref.element() == Type::I1 => ("uint8_t".into(), "i1".into()),
        Some(c) => (c, memref.element().to_string()),
        None => ("void".into(), "void".into()),
    }
}

impl Header {
    /// Names a struct, which is defined once however many headers have it.
    fn structure(&mut self, name: String, fields: &[String]) -> String {
        let fields: String = fields.iter().map(|field| format!("    {field};\n")).collect();
        let guard = format!("IRJIT_DEFINED_{name}");
        let text = format!(
            "\n#ifndef {guard}\n#define {guard}\ntypedef struct {{\n{fields}}} {name};\n#endif\n"
        );
        if !self.structs.contains(&text) {
            self.structs.push(text);
        }
        name
    }

    fn descriptor(&mut self, ty: &Type) -> String {
        if ty.is_unranked() {
            let fields = ["int64_t rank".into(), "void *descriptor".into()];
            return self.structure("irjit_unranked_memref".into(), &fields);
        }
        let ((c, name), rank) = (element(ty), ty.rank());
        let mut fields =
            vec![format!("{c} *allocated"), format!("{c} *aligned"), "int64_t offset".into()];
        if rank > 0 {
            fields.extend(["sizes", "strides"].map(|list| format!("int64_t {list}[{rank}]")));
        }
        self.structure(format!("irjit_memref_{rank}d_{name}"), &fields)
    }

    /// Declares `name` as one value of type `ty`. `scope` makes the names of new structs unique.
    fn variable(&mut self, scope: &str, name: &str, ty: &Type) -> Option<String> {
        Some(match ty {
            Type::Function(ty) => self.direct(scope, &format!("(*{name})"), ty)?,
            Type::MemRef(_) if self.is_bare => format!("{} *{name}", element(ty).0),
            Type::MemRef(_) => format!("{} {name}", self.descriptor(ty)),
            _ => format!("{} {name}", number(ty)?),
        })
    }

    fn parameter(&mut self, scope: &str, position: usize, ty: &Type) -> Option<String> {
        let name = format!("arg{position}");
        if !ty.is_memref() || self.is_bare {
            return self.variable(&format!("{scope}_{name}"), &name, ty);
        }
        if ty.is_unranked() {
            return Some(format!("int64_t {name}_rank, void *{name}_descriptor"));
        }
        let c = element(ty).0;
        let mut text = format!("{c} *{name}_allocated, {c} *{name}_aligned, int64_t {name}_offset");
        for list in ["size", "stride"] {
            text.extend((0..ty.rank()).map(|dim| format!(", int64_t {name}_{list}{dim}")));
        }
        Some(text)
    }

    /// Declares `name` as what a function of this type returns.
    fn result(&mut self, scope: &str, name: &str, results: &[Type]) -> Option<String> {
        let field =
            |(at, ty)| self.variable(&format!("{scope}_result{at}"), &format!("result{at}"), ty);
        match results {
            [] => Some(format!("void {name}")),
            [result] => self.variable(&format!("{scope}_result"), name, result),
            _ => {
                let fields: Option<Vec<_>> = results.iter().enumerate().map(field).collect();
                Some(format!("{} {name}", self.structure(format!("{scope}_results"), &fields?)))
            }
        }
    }

    /// How many 64-bit integers and pointers a value consists of.
    fn words(&self, ty: &Type) -> usize {
        match ty {
            Type::MemRef(_) if self.is_bare => 1,
            Type::MemRef(_) if ty.is_unranked() => 2,
            Type::MemRef(_) => 3 + 2 * ty.rank(),
            Type::Function(_) => 1,
            _ => usize::from(ty.is_int_or_index() && ty.width() == Some(64)),
        }
    }

    /// Whether C expects these results where LLVM puts them: in one or two registers, or in memory.
    fn returns_as_c_does(&self, results: &[Type]) -> bool {
        let words: usize = results.iter().map(|ty| self.words(ty)).sum();
        match results {
            [] => true,
            [result] if !result.is_memref() => true,
            // Windows returns a struct of two words in memory.
            _ if self.os == Os::Windows => words == 1 && results.len() == 1 || words > 3,
            _ if words <= 2 => results.iter().all(|ty| self.words(ty) > 0),
            _ => words > if self.arch == Arch::X86_64 { 3 } else { 8 },
        }
    }

    fn direct(&mut self, scope: &str, name: &str, ty: &FunctionType) -> Option<String> {
        let params =
            ty.inputs.iter().enumerate().map(|(at, input)| self.parameter(scope, at, input));
        let params = list(params.collect::<Option<_>>()?);
        let declarator = format!("{name}({params})");
        if !self.returns_as_c_does(&ty.results) {
            return Some(format!("{} {declarator}", self.pair(scope, &ty.results)?));
        }
        self.result(scope, &declarator, &ty.results)
    }

    /// A struct for two results, which LLVM returns in a register each, that C returns likewise.
    fn pair(&mut self, scope: &str, results: &[Type]) -> Option<String> {
        let [first, second] = results else { return None };
        let fits = |ty: &Type| self.words(ty) == 1 || ty.width().is_some_and(|width| width <= 64);
        let alignment = match (self.arch, first.is_float() || second.is_float()) {
            _ if !fits(first) || !fits(second) || self.os == Os::Windows => return None,
            (Arch::Aarch64, true) if first == second => "",
            (Arch::Aarch64, true) => return None,
            _ => " __attribute__((aligned(8)))",
        };
        let first = self.variable(&format!("{scope}_result0"), "result0", first)?;
        let second = self.variable(&format!("{scope}_result1"), "result1", second)?;
        Some(self.structure(format!("{scope}_pair"), &[first, second + alignment]))
    }

    fn interface(&mut self, name: &str, ty: &FunctionType) -> Option<String> {
        let by_pointer = ty.results.len() > 1 || ty.results.iter().any(Type::is_memref);
        let mut params = Vec::new();
        if by_pointer {
            params.push(self.result(name, "*results", &ty.results)?);
        }
        for (at, input) in ty.inputs.iter().enumerate() {
            let param = format!("{}arg{at}", if input.is_memref() { "*" } else { "" });
            params.push(self.variable(&format!("{name}_arg{at}"), &param, input)?);
        }
        let declarator = format!("{C_INTERFACE_PREFIX}{name}({})", list(params));
        self.result(name, &declarator, if by_pointer { &[] } else { &ty.results })
    }
}

fn list(params: Vec<String>) -> String {
    if params.is_empty() { "void".into() } else { params.join(", ") }
}
