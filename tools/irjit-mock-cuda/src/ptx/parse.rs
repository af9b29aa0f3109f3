//! Reads a PTX module. It is no verifier: `ptxas` is that.

use super::*;
use crate::memory::{Kind, Memory};
use std::collections::HashMap;

const PUNCTUATION: &str = ",;:{}()[]<>+@!=|";

struct Parser<'t> {
    /// Each with its line, last first.
    tokens: Vec<(&'t str, usize)>,
    line: usize,
    /// A later declaration hides an earlier one, which is all that LLVM's scopes need.
    names: HashMap<String, Operand>,
    function: Function,
}

/// `.align 8 .b8 name[16]`
struct Declaration<'t> {
    name: &'t str,
    element: Type,
    bytes: usize,
    alignment: usize,
}

impl Module {
    /// Reads `text`, and puts its variables in `memory`.
    pub fn load(text: &str, memory: &mut Memory) -> Result<Self> {
        let names = (SPECIAL_REGISTERS.iter().enumerate())
            .map(|(at, name)| (name.to_string(), Operand::Special(at)))
            .chain([("_".into(), Operand::Ignored), ("WARP_SZ".into(), Operand::Constant(32))]);
        let (tokens, names) = (tokens(text), names.collect());
        let mut parser = Parser { tokens, line: 1, names, function: Function::default() };
        let functions = parser.module(memory);
        let mut functions =
            functions.map_err(|reason| format!("line {}: {reason}", parser.line))?;

        let places = functions.iter().zip(0..).map(|(function, at)| (function.name.clone(), at));
        let places = places.chain([("vprintf".to_owned(), VPRINTF)]).collect();
        for instruction in functions.iter_mut().flat_map(|function| &mut function.code) {
            if let Some(name) = resolve(&mut instruction.operands, &places) {
                return Err(format!("line {}: `{name}` is not defined", instruction.line));
            }
        }
        Ok(Self { functions })
    }
}

fn tokens(text: &str) -> Vec<(&str, usize)> {
    let mut tokens = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        for mut rest in line.split("//").next().unwrap_or_default().split_whitespace() {
            while !rest.is_empty() {
                let len = rest.find(|it| PUNCTUATION.contains(it)).unwrap_or(rest.len()).max(1);
                tokens.push((&rest[..len], number));
                rest = &rest[len..];
            }
        }
    }
    tokens.reverse();
    tokens
}

/// Replaces the names that have places, and gives one that has none.
fn resolve(operands: &mut [Operand], places: &HashMap<String, u64>) -> Option<String> {
    let mut missing = None;
    for operand in operands {
        match operand {
            Operand::Name(name) => match places.get(name) {
                Some(&place) => *operand = Operand::Constant(place),
                None => missing = Some(name.clone()),
            },
            Operand::List(items) => missing = missing.or(resolve(items, places)),
            _ => {}
        }
    }
    missing
}

fn number(token: &str) -> Option<u64> {
    let token = token.trim_end_matches('U');
    match token.split_at_checked(2) {
        Some(("0x" | "0f" | "0d", digits)) => u64::from_str_radix(digits, 16).ok(),
        _ => token.parse::<i128>().ok().map(|number| number as u64),
    }
}

impl<'t> Parser<'t> {
    fn peek(&self) -> &'t str {
        self.tokens.last().map_or("", |token| token.0)
    }

    fn next(&mut self) -> Result<&'t str> {
        let (token, line) = self.tokens.pop().ok_or("the text ends early")?;
        self.line = line;
        Ok(token)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.next().is_ok()
    }

    fn expect(&mut self, token: &str) -> Result {
        if self.eat(token) {
            Ok(())
        } else {
            Err(format!("`{token}` must precede `{}`", self.peek()))
        }
    }

    fn number(&mut self) -> Result<u64> {
        self.next().and_then(|token| number(token).ok_or_else(|| format!("`{token}` is no number")))
    }

    /// Items with commas between them, and then `end`.
    fn list<T>(&mut self, end: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(item(self)?);
            self.eat(",");
        }
        Ok(items)
    }

    fn module(&mut self, memory: &mut Memory) -> Result<Vec<Function>> {
        let mut functions = Vec::new();
        while !self.tokens.is_empty() {
            match self.next()? {
                ".version" | ".target" | ".address_size" => _ = self.next()?,
                ".visible" | ".extern" | ".weak" => {}
                ".global" | ".const" => self.global(memory)?,
                ".shared" => {
                    let Declaration { name, bytes: 0, .. } = self.declaration()? else {
                        return Err("static shared memory is not known".into());
                    };
                    self.names.insert(name.into(), Operand::Constant(SHARED_START));
                    self.expect(";")?;
                }
                kind @ (".entry" | ".func") => functions.extend(self.function(kind == ".entry")?),
                other => return Err(format!("`{other}` is not known")),
            }
        }
        Ok(functions)
    }

    fn declaration(&mut self) -> Result<Declaration<'t>> {
        let (mut element, mut alignment) = (None, None);
        while let Some(word) = self.peek().strip_prefix('.') {
            self.next()?;
            match word {
                "align" => alignment = alignment.or(Some(self.number()? as usize)),
                _ => element = element.or(Type::named(word)),
            }
        }
        let (element, name) = (element.ok_or("a type is missing")?, self.next()?);
        let count = if self.eat("[") { self.list("]", Self::number)?.iter().sum() } else { 1 };
        let (bytes, alignment) = (element.bytes() * count as usize, alignment.unwrap_or(1));
        Ok(Declaration { name, element, bytes, alignment: alignment.max(element.bytes()) })
    }

    fn global(&mut self, memory: &mut Memory) -> Result {
        let Declaration { name, element, bytes, .. } = self.declaration()?;
        let values = match self.eat("=") {
            true if self.eat("{") => self.list("}", Self::initial_value)?,
            true => vec![self.initial_value()?],
            false => vec![],
        };
        let address = memory.allocate(Kind::Device, bytes);
        let values = values.into_iter().chain(std::iter::repeat(0));
        for (place, value) in memory.bytes(address, bytes)?.chunks_mut(element.bytes()).zip(values)
        {
            place.copy_from_slice(&value.to_le_bytes()[..place.len()]);
        }
        self.names.insert(name.into(), Operand::Constant(address));
        self.expect(";")
    }

    /// `7`, `name` or `generic(name)+8`
    fn initial_value(&mut self) -> Result<u64> {
        self.eat("generic");
        let operand = self.operand()?;
        let [Operand::Constant(value)] = *thread::items(&operand) else {
            return Err(format!("{operand:?} is no constant"));
        };
        Ok(value.wrapping_add(if self.eat("+") { self.number()? } else { 0 }))
    }

    /// Declares a local variable or a parameter.
    fn variable(&mut self) -> Result<Range<usize>> {
        let Declaration { name, bytes, alignment, .. } = self.declaration()?;
        let start = self.function.frame_bytes.next_multiple_of(alignment);
        self.function.frame_bytes = start + bytes;
        self.names.insert(name.into(), Operand::Variable(start..start + bytes));
        Ok(start..start + bytes)
    }

    fn parameters(&mut self) -> Result<Vec<Range<usize>>> {
        if self.eat("(") { self.list(")", Self::variable) } else { Ok(Vec::new()) }
    }

    /// `None` for a declaration.
    fn function(&mut self, is_entry: bool) -> Result<Option<Function>> {
        self.function = Function { is_entry, most_threads: 1024, ..Function::default() };
        self.function.results = self.parameters()?;
        self.function.name = self.next()?.into();
        self.function.params = self.parameters()?;
        loop {
            match self.next()? {
                ";" => return Ok(None),
                "{" => return self.body().map(|()| Some(std::mem::take(&mut self.function))),
                ".noreturn" => {}
                ".maxntid" => {
                    let mut threads = self.number()?;
                    while self.eat(",") {
                        threads *= self.number()?;
                    }
                    self.function.most_threads = threads.min(1024) as u32;
                }
                other => return Err(format!("`{other}` is not known")),
            }
        }
    }

    fn body(&mut self) -> Result {
        let (mut depth, mut labels) = (1, HashMap::new());
        while depth > 0 {
            match self.next()? {
                "{" => depth += 1,
                "}" => depth -= 1,
                ";" => {}
                ".reg" => self.registers()?,
                ".local" | ".param" => _ = self.variable()?,
                ".pragma" => _ = self.list(";", Self::next)?,
                label if self.eat(":") => {
                    if self.eat(".branchtargets") {
                        let targets = Operand::List(self.list(";", Self::operand)?);
                        self.names.insert(label.into(), targets);
                    } else {
                        labels.insert(label.to_owned(), self.function.code.len() as u64);
                    }
                }
                first => {
                    let instruction = self.instruction(first)?;
                    self.function.code.push(instruction);
                }
            }
        }
        // What is left are the names of functions.
        self.function.code.iter_mut().for_each(|it| _ = resolve(&mut it.operands, &labels));
        Ok(())
    }

    /// `.b32 %r<4>;` or `.b32 a, b;`
    fn registers(&mut self) -> Result {
        self.next()?;
        let names = self.list(";", |this| {
            let name = this.next()?;
            if !this.eat("<") {
                return Ok(vec![name.to_owned()]);
            }
            let count = this.list(">", Self::number)?.iter().sum();
            Ok((0..count).map(|number: u64| format!("{name}{number}")).collect())
        })?;
        for name in names.concat() {
            self.names.insert(name, Operand::Register(self.function.register_count));
            self.function.register_count += 1;
        }
        Ok(())
    }

    fn instruction(&mut self, first: &'t str) -> Result<Instruction> {
        let guard = (first == "@").then(|| self.operand()).transpose()?;
        let (name, line) = (if guard.is_some() { self.next()? } else { first }, self.line);
        let unknown = || format!("the instruction `{name}` is not known");
        let mut words = name.split('.');
        let opcode = words.next().and_then(Opcode::named).ok_or_else(unknown)?;
        let (mut flags, mut types) = (0, None);
        for word in words {
            match Type::named(word) {
                Some(ty) => types = Some([types.map_or(ty, |[first, _]: [Type; 2]| first), ty]),
                // Constants lie in global memory here.
                None if word == "const" => flags |= 1 << Flag::global as u32,
                None => flags |= 1 << Flag::named(word).ok_or_else(unknown)? as u32,
            }
        }
        let types = types.unwrap_or([Type::Unsigned(32); 2]);
        Ok(Instruction {
            line,
            guard,
            opcode,
            flags,
            types,
            operands: self.list(";", Self::operand)?,
        })
    }

    fn operand(&mut self) -> Result<Operand> {
        let operand = match self.next()? {
            "{" => Operand::List(self.list("}", Self::operand)?),
            "(" => Operand::List(self.list(")", Self::operand)?),
            "[" => {
                let base = self.operand()?;
                let offset = if self.eat("+") { self.number()? } else { 0 };
                self.expect("]").map(|()| Operand::Address(base.into(), offset))?
            }
            "!" => match self.operand()? {
                Operand::Register(predicate) => Operand::Not(predicate),
                other => return Err(format!("{other:?} is no predicate")),
            },
            token => (self.names.get(token).cloned())
                .or_else(|| number(token).map(Operand::Constant))
                .unwrap_or_else(|| Operand::Name(token.into())),
        };
        Ok(if self.eat("|") { Operand::List(vec![operand, self.operand()?]) } else { operand })
    }
}
