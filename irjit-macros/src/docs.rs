//! A wrapper's rustdoc.

use irjit_ir::Program;
use irjit_ir::interface::Kernel;

const ERRORS: &str = " If one of the kernel's checks fails, as for an index that is out of bounds or \
    sizes that disagree. The error names the line of the IR. The first call also fails if the \
    kernel's code can be neither loaded nor compiled.";

/// The kernel's own `///` lines, then what irjit has to add.
pub(crate) fn lines(kernel: &Kernel, program: &Program) -> Vec<String> {
    let mut lines = kernel.docs.clone();
    if lines.iter().all(|line| line.trim().is_empty()) {
        lines = vec![format!(" Calls the MLIR function {}.", code(&format!("@{}", kernel.symbol)))];
    }
    // Not under whichever heading the kernel's own lines end with.
    let is_heading = |line: &String| line.trim_start().starts_with("# ") || line.contains("```");
    let at = lines.iter().position(is_heading).unwrap_or(lines.len());
    lines.splice(at..at, signature(kernel, program));
    if !lines.iter().any(|line| line.trim() == "# Errors") {
        let at = lines.iter().position(|line| line.trim() == "# Safety").unwrap_or(lines.len());
        lines.splice(at..at, ["", " # Errors", "", ERRORS, ""].map(String::from));
    }
    if let Some(hazard) = &kernel.hazard {
        let has_heading = lines.iter().any(|line| line.trim() == "# Safety");
        let heading = if has_heading { &[""][..] } else { &["", " # Safety", ""] };
        lines.extend(heading.iter().map(ToString::to_string));
        let (place, reason) = (code(&program.source.place(hazard.span)), prose(&hazard.reason));
        lines.push(format!(" irjit cannot make this kernel safe: at {place}, {reason}."));
        lines.push(" The caller must make sure that no call has undefined behaviour.".into());
    }
    lines
}

/// The function's head as a block of code, which shows the sizes and layouts that Rust's types lack.
fn signature(kernel: &Kernel, program: &Program) -> Vec<String> {
    const WIDTH: usize = 90;
    let Some(ty) = kernel.ty.as_function() else { return Vec::new() };
    let params =
        kernel.param_names.iter().zip(&ty.inputs).map(|(name, ty)| format!("%{name}: {ty}"));
    let results: Vec<_> = ty.results.iter().map(ToString::to_string).collect();
    let arrow = match &ty.results[..] {
        [] => String::new(),
        [only] if only.as_function().is_none() => format!(" -> {only}"),
        _ => format!(" -> ({})", results.join(", ")),
    };
    let (head, params) = (format!("func.func @{}(", kernel.symbol), Vec::from_iter(params));
    let mut block = vec![format!("{head}{}){arrow}", params.join(", "))];
    if block[0].len() > WIDTH {
        let last = params.len().saturating_sub(1);
        let comma = |at| if at < last { "," } else { "" };
        let params = params.iter().enumerate().map(|(at, param)| format!("  {param}{}", comma(at)));
        block = [head].into_iter().chain(params).chain([format!("){arrow}")]).collect();
    }
    let bindings =
        kernel.type_parameters.iter().map(|&at| program.source.bindings()[at].to_string());
    let bindings = Vec::from_iter(bindings).join(", ");
    let instance = (!bindings.is_empty()).then(|| format!("// For {bindings}:"));
    let inert =
        |line: String| format!(" {}", line.replace(|c: char| c == '`' || c.is_control(), " "));
    let block = instance.into_iter().chain(block).map(inert);
    ["".into(), " ```text".into()]
        .into_iter()
        .chain(block)
        .chain([" ```".into(), "".into()])
        .collect()
}

/// Text from the IR as a code span that it cannot leave.
fn code(text: &str) -> String {
    format!("`{}`", text.replace(|c: char| c == '`' || c.is_control(), " "))
}

/// A message that may quote the IR, as one line with no markup but its code spans.
fn prose(text: &str) -> String {
    let escape = |part: &str| -> String {
        let escaped = part.chars().flat_map(|c| {
            let is_markup = "\\*_[]<>&".contains(c);
            is_markup.then_some('\\').into_iter().chain([if c.is_control() { ' ' } else { c }])
        });
        escaped.collect()
    };
    let parts = text.split('`').enumerate();
    parts.map(|(n, part)| if n % 2 == 1 { code(part) } else { escape(part) }).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wrapper_shows_its_signature_and_its_errors() {
        let text = "/// Greys it.\nfunc.func @grey(%rgb: memref<?x?x3xi8>) { return }";
        let program = irjit_ir::load(&irjit_ir::Source::new("test", text)).unwrap();
        let page = super::lines(&program.interface.kernels[0], &program).join("\n");
        let parts = ["Greys it.", "func.func @grey(%rgb: memref<?x?x3xi8>)", "# Errors"];
        assert!(parts.map(|it| page.find(it).expect(it)).is_sorted(), "{page}");
    }

    #[test]
    fn text_from_the_ir_is_not_markup() {
        assert_eq!(super::code("a\n```\nb"), "`a     b`");
        assert_eq!(super::prose("`a_b` is <i>\n[x]"), "`a_b` is \\<i\\> \\[x\\]");
    }
}
