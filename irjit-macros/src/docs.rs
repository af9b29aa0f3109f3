//! A wrapper's rustdoc.

use crate::text::Text;
use irjit_ir::interface::Kernel;

/// The kernel's own `///` lines, then what irjit has to add.
pub(crate) fn lines(kernel: &Kernel, text: &Text) -> Vec<String> {
    let mut lines = kernel.docs.clone();
    if lines.iter().all(|line| line.trim().is_empty()) {
        lines = vec![format!(" Calls the MLIR function {}.", code(&format!("@{}", kernel.symbol)))];
    }
    if let Some(hazard) = &kernel.hazard {
        let has_heading = lines.iter().any(|line| line.trim() == "# Safety");
        let heading = if has_heading { &[""][..] } else { &["", " # Safety", ""] };
        lines.extend(heading.iter().map(ToString::to_string));
        let (place, reason) = (code(&text.place(hazard.span)), prose(&hazard.reason));
        lines.push(format!(" irjit cannot make this kernel safe: at {place}, {reason}."));
        lines.push(" The caller must make sure that no call has undefined behaviour.".into());
    }
    lines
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
    fn text_from_the_ir_is_not_markup() {
        assert_eq!(super::code("a\n```\nb"), "`a     b`");
        assert_eq!(super::prose("`a_b` is <i>\n[x]"), "`a_b` is \\<i\\> \\[x\\]");
    }
}
