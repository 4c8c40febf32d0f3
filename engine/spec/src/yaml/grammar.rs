//! The `grammar` of a spec: the types of its nonterminals are inferred, and its rules become patterns.

use noisyn_core::{Grammar, Node, Nonterminal, Rule, Term, Type};

use super::document::{Document, Path};
use super::raw::{self, Entries, Form};
use super::{Inputs, Placed};
use crate::error::{Error, Fault, at_most};
use crate::infer::{Checked, Checker, Gap, Scope};
use crate::limits::{EXPANSION, NAMES};
use crate::syntax::{self, Expr};

pub(super) struct Parsed {
    symbols: Vec<Symbol>,
    max_nodes: Option<usize>,
}

/// A nonterminal as it is written.
struct Symbol {
    name: String,
    ty: Option<Placed<()>>,
    rules: Vec<(Placed<Expr>, Option<f64>)>,
}

impl Symbol {
    fn bnf_help(&self) -> Option<String> {
        if let [(rule, _)] = &self.rules[..] { bnf_help(&self.name, &rule.text) } else { None }
    }
}

/// How to write a nonterminal's only rule, if it looks like several with `|` between them.
fn bnf_help(name: &str, rule: &str) -> Option<String> {
    let is_plain = |c: char| c.is_alphanumeric() || " _+-*/()".contains(c);
    let quoted = |rule: &str| match rule.chars().all(is_plain) && !rule.starts_with("- ") {
        true => rule.to_owned(),
        false => format!("'{}'", rule.replace('\'', "''")),
    };
    let rules: Vec<_> = syntax::alternatives(rule).into_iter().map(quoted).collect();
    (rules.len() > 1).then(|| {
        format!(
            "list the rules: `{name}: [{}]`. If you mean one rule, write `{name}: [{}]`",
            rules.join(", "),
            quoted(rule)
        )
    })
}

impl Parsed {
    pub fn new(
        document: &Document,
        Entries(entries): Entries<Form<Vec<raw::Rule>, raw::Nonterminal>>,
        max_nodes: Option<usize>,
        inputs: &Inputs,
    ) -> Result<Self, Error> {
        let top = Path::top("grammar");
        if entries.is_empty() {
            return Err(document.refuse(
                &top,
                "",
                "the grammar is empty",
                "add a nonterminal, such as `S: [x, S + S]`",
            ));
        }
        at_most(NAMES, entries.len(), "nonterminals", &(0..0)).map_err(|fault| document.within(&top, "", fault))?;
        let mut symbols = Vec::new();
        for (name, form) in entries {
            if matches!(inputs, Inputs::Named(inputs) if inputs.iter().any(|(input, _)| *input == name)) {
                let message = format!("`{name}` is both an input and a nonterminal");
                return Err(document.refuse(&top.key(&name), &name, message, "rename the nonterminal"));
            }
            let (ty, rules) = match form {
                // Read as one rule, `K: 1 | 2` would silently be the constant 3.
                Form::Plain(rule) => match bnf_help(&name, &rule.0) {
                    Some(help) => {
                        let message = "`|` is the bitwise or, and does not separate rules";
                        return Err(document.refuse(&top.value(&name), &rule.0, message, help));
                    }
                    None => (None, vec![Form::Plain(rule)]),
                },
                Form::List(rules) => (None, rules),
                Form::Map(nonterminal) => (nonterminal.r#type, nonterminal.rules),
            };
            let path = top.value(&name);
            let rule = |(index, rule)| parse_rule(document, &path.value("rules").item(index), rule);
            let rules = rules.into_iter().enumerate().map(rule).collect::<Result<_, _>>()?;
            let ty = ty.map(|ty| document.parse(path.value("type"), ty, |_| Ok(()))).transpose()?;
            symbols.push(Symbol { name, ty, rules });
        }
        Ok(Self { symbols, max_nodes })
    }

    /// The nonterminals that no derivation from the first one meets.
    pub fn unreachable(&self) -> impl Iterator<Item = &str> {
        let mut reached = vec![&self.symbols[0]];
        for visited in 0..self.symbols.len() {
            for (rule, _) in reached.get(visited).copied().into_iter().flat_map(|symbol| &symbol.rules) {
                rule.parsed.free_names(&mut Vec::new(), &mut |name| {
                    if reached.iter().all(|symbol| symbol.name != name) {
                        reached.extend(self.symbols.iter().find(|symbol| symbol.name == name));
                    }
                });
            }
        }
        self.symbols.iter().map(|symbol| &*symbol.name).filter(move |name| reached.iter().all(|own| own.name != *name))
    }

    pub fn check(
        &self,
        document: &Document,
        checker: &mut Checker,
        scope: Scope,
        output: Type,
    ) -> Result<Grammar, Error> {
        let types = self.infer_types(document, checker, scope, output)?;
        let scope = Scope { nonterminals: &types, ..scope };
        let nonterminals = types.iter().map(|(name, ty)| Nonterminal::new(name, ty[0], Vec::new())).collect();
        let grammar = Grammar { inputs: scope.inputs.to_vec(), nonterminals, max_nodes: self.max_nodes };
        let mut builder = Builder { grammar, open: Vec::new() };
        for (id, symbol) in self.symbols.iter().enumerate() {
            for (rule, weight) in &symbol.rules {
                let checked = checker.check(&rule.parsed, &scope, Some(types[id].1[0]));
                let added = checked.and_then(|checked| builder.add(id, checked, *weight, &rule.parsed));
                added
                    .map_err(|fault| document.place(rule, Fault { help: symbol.bnf_help().or(fault.help), ..fault }))?;
            }
        }
        let refuse =
            |name: &str, message: String, help| document.refuse(&Path::top("grammar").key(name), name, message, help);
        // A nonterminal often derives nothing because a later one does not, so the last is the one to mend.
        let sizes = builder.grammar.least_sizes();
        if let Some((symbol, _)) = self.symbols.iter().zip(&sizes).rfind(|(_, size)| size.is_none()) {
            let help = "give it a rule that ends, such as an input, a literal or `constant`";
            let help = symbol.bnf_help().unwrap_or_else(|| help.to_owned());
            return Err(refuse(&symbol.name, format!("`{}` derives nothing", symbol.name), help));
        }
        let start = &self.symbols[0].name;
        let grammar = builder.finish().ok_or_else(|| {
            let message = format!("`{start}` derives nothing from this data, which has no input of the type it needs");
            refuse(start, message, "declare `inputs`, or add a rule that converts another type".to_owned())
        })?;
        match (grammar.least_sizes()[0], self.max_nodes) {
            (Some(least), Some(most)) if least > most => {
                let message = format!("no program has at most {most} nodes");
                Err(document.refuse(&Path::top("max_nodes"), "", message, format!("the smallest has {least}")))
            }
            _ => Ok(grammar),
        }
    }

    /// One type for each nonterminal: the one that its rules allow, or else the one that its first use wants.
    /// Rules that do not check are passed over here, and reported once the types are known.
    fn infer_types(
        &self,
        document: &Document,
        checker: &mut Checker,
        scope: Scope,
        output: Type,
    ) -> Result<Vec<(String, Vec<Type>)>, Error> {
        let mut types = Vec::new();
        for Symbol { name, ty, .. } in &self.symbols {
            let named = |ty: &Placed<()>| match checker.named_type(&ty.text, &(0..ty.text.len())) {
                Ok(named) if types.is_empty() && named != output => {
                    let message = format!("the first nonterminal gives the output, which is {output}");
                    Err(document.refuse(&ty.path, &ty.text, message, "remove `type`, or put another nonterminal first"))
                }
                named => named.map_err(|fault| document.place(ty, fault)),
            };
            let declared = ty.as_ref().map(named).transpose()?.or(types.is_empty().then_some(output));
            types.push((name.clone(), Vec::from_iter(declared)));
        }
        while let Some(first_open) = types.iter().position(|(_, allowed)| allowed.len() != 1) {
            if self.narrow(checker, scope, &mut types) {
                continue;
            }
            let scope = Scope { nonterminals: &types, ..scope };
            let known = self.symbols.iter().zip(&types).filter(|(_, (_, allowed))| allowed.len() == 1);
            let mut uses = known.flat_map(|(symbol, (_, ty))| symbol.rules.iter().map(|(rule, _)| (rule, ty[0])));
            let wanted = uses.find_map(|(rule, ty)| {
                let checked = checker.check(&rule.parsed, &scope, Some(ty)).ok()?;
                holes(&checked.term).find_map(|(number, ty)| match checked.gaps[number] {
                    Gap::Nonterminal(id) if types[id].1.len() != 1 => Some((id, ty)),
                    _ => None,
                })
            });
            let (id, ty) = wanted.unwrap_or((first_open, types[first_open].1.first().copied().unwrap_or(output)));
            types[id].1 = vec![ty];
        }
        Ok(types)
    }

    /// Keeps, for each nonterminal, the types that all its rules can have. Returns whether any was narrowed.
    fn narrow(&self, checker: &mut Checker, scope: Scope, types: &mut [(String, Vec<Type>)]) -> bool {
        let mut narrowed = false;
        for (id, symbol) in self.symbols.iter().enumerate() {
            for (rule, _) in &symbol.rules {
                let allowed = &types[id].1;
                if allowed.len() == 1 {
                    break;
                }
                let mut left =
                    checker.types_of(&rule.parsed, &Scope { nonterminals: types, ..scope }).unwrap_or_default();
                left.retain(|ty| allowed.is_empty() || allowed.contains(ty));
                if !left.is_empty() && left.len() != allowed.len() {
                    (types[id].1, narrowed) = (left, true);
                }
            }
        }
        narrowed
    }
}

fn parse_rule(document: &Document, path: &Path, rule: raw::Rule) -> Result<(Placed<Expr>, Option<f64>), Error> {
    let (text, weight) = match rule {
        Form::Plain(text) => (text, None),
        Form::Map(raw::WeightedRule { rule, weight }) => (rule, weight),
    };
    if weight.is_some_and(|weight| !(0.0..f64::INFINITY).contains(&weight)) {
        return Err(document.refuse(&path.value("weight"), "", "a weight must be 0 or more", "the default is 1"));
    }
    Ok((document.parse(path.value("rule"), text, syntax::expression)?, weight))
}

fn holes(term: &Term) -> impl Iterator<Item = (usize, Type)> {
    term.nodes().iter().filter_map(|node| if let Node::Hole(number, ty) = *node { Some((number, ty)) } else { None })
}

/// A grammar in the making, in which `input` still stands for some input that may not exist.
struct Builder {
    grammar: Grammar,
    /// The nonterminals that were added for `constant` and `input`.
    open: Vec<(Gap, Type, usize)>,
}

impl Builder {
    fn add(&mut self, id: usize, checked: Checked, weight: Option<f64>, expr: &Expr) -> Result<(), Fault> {
        let Checked { term: pattern, gaps } = checked;
        if matches!(pattern.root(), Node::Hole(..)) && gaps == [Gap::Constant] && weight.is_none() {
            self.grammar.nonterminals[id].constants = true;
            return Ok(());
        }
        at_most(EXPANSION, pattern.size(), "nodes in this rule", &expr.span)?;
        let mut types: Vec<_> = holes(&pattern).collect();
        types.sort_unstable();
        if types.len() != gaps.len() || !crate::patterns::is_linear(&pattern) {
            return Err(Fault::new(&expr.span, "each nonterminal, `constant` or `input` of a rule must be used once")
                .help("to use one value twice, define an operator such as \"square(a) = a * a\""));
        }
        let holes = gaps.into_iter().zip(types).map(|(gap, (_, ty))| self.nonterminal(gap, ty)).collect();
        self.grammar.nonterminals[id].rules.push(Rule { pattern, holes, weight: weight.unwrap_or(1.0) });
        Ok(())
    }

    fn nonterminal(&mut self, gap: Gap, ty: Type) -> usize {
        if let Gap::Nonterminal(id) = gap {
            return id;
        }
        self.open.iter().find(|open| (open.0, open.1) == (gap, ty)).map(|open| open.2).unwrap_or_else(|| {
            self.open.push((gap, ty, self.grammar.nonterminals.len()));
            self.grammar.nonterminals.push(Nonterminal::constant(ty));
            self.grammar.nonterminals.len() - 1
        })
    }

    /// Puts in the real inputs, and drops what then derives nothing. There is no grammar if the start is dropped.
    fn finish(self) -> Option<Grammar> {
        let Self { mut grammar, open } = self;
        for (_, ty, id) in open.into_iter().filter(|open| open.0 == Gap::Input) {
            let positions = (0..grammar.inputs.len()).filter(|&position| grammar.inputs[position].1 == ty);
            let inputs: Vec<_> = positions.map(|position| Rule::new(Term::input(position, ty), [])).collect();
            for nonterminal in &mut grammar.nonterminals {
                let expand = |rule: Rule| match rule.alias() {
                    Some(alias) if alias == id => {
                        inputs.iter().map(|one| Rule { weight: rule.weight, ..one.clone() }).collect()
                    }
                    _ => vec![rule],
                };
                nonterminal.rules = std::mem::take(&mut nonterminal.rules).into_iter().flat_map(expand).collect();
            }
            let is_used = grammar.nonterminals.iter().flat_map(|n| &n.rules).any(|rule| rule.holes.contains(&id));
            grammar.nonterminals[id] = Nonterminal::new("input", ty, if is_used { inputs } else { Vec::new() });
        }
        crate::patterns::without_barren(grammar)
    }
}
