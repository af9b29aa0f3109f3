//! IREE's attribute for a tensor that lies in a file of parameters.

use super::Parser;
use crate::diagnostic::Diagnostics;
use crate::ir::{Name, Type};
use crate::syntax::Audience;

/// The key and the type in `#stream.parameter.named<"scope"::"key"> : type`. The scope names the
/// file, and may be left out. Later versions of IREE say `flow` for `stream`.
pub(crate) fn parse_parameter(attribute: &str) -> Option<(Name, Type)> {
    let rest = ["#stream", "#flow"].into_iter().find_map(|it| attribute.strip_prefix(it))?;
    let mut diagnostics = Diagnostics::default();
    let mut p =
        Parser::new(rest.strip_prefix(".parameter.named<")?, Audience::User, &mut diagnostics);
    let mut key = p.string().ok()?;
    if p.eat("::") {
        key = p.string().ok()?;
    }
    p.expect(">").ok()?;
    Some((key, p.colon_type().ok()?))
}
