//! Checks a spec or a SyGuS file without data.

use noisyn_core::{Examples, Grammar, Limits, Problem, Setup, suggestion};
use noisyn_spec::{Choice, Spec, Task};

use crate::{Engine, Result};

impl Engine {
    /// Checks a spec, its plugins and their options. Returns an outline of its grammar, and names what it never uses.
    pub fn check(&self, spec: &Spec) -> Result<String> {
        let synthesizer = spec.check_alone(self.registry())?;
        let grammar = &synthesizer.grammar;
        let examples = Examples::new(grammar.inputs.iter().map(|input| input.1), grammar.output());
        let problem = Problem::new(grammar.clone(), examples, &synthesizer.objective)?;
        let choices =
            [("generator", &synthesizer.generator), ("sampler", &synthesizer.sampler), ("domain", &synthesizer.domain)];
        for (key, Choice { name, options }) in
            choices.into_iter().filter_map(|(key, choice)| Some((key, choice.as_ref()?)))
        {
            let setup: Setup = problem.setup(options.clone(), 0, Limits::default());
            let known = || self.registry().components().filter(|it| it.role.kind() == key).map(|it| it.name.as_str());
            let failure = match key {
                "generator" => self.registry().generator(name, setup).err().map(|error| error.to_string()),
                "sampler" => self.registry().sampler(name, setup).err().map(|error| error.to_string()),
                // A domain loads its data when it is made.
                _ => known()
                    .all(|own| own != name)
                    .then(|| format!("unknown domain `{name}`; {}", suggestion(name, known()))),
            };
            failure.map_or(Ok(()), |message| Err(spec.error_at(key, &message)))?;
        }
        let start = &grammar.nonterminals[0].name;
        let unused = spec.unreachable().into_iter().map(|name| {
            format!(
                "warning: no program uses `{name}`. Programs derive from the first nonterminal, `{start}`: \
                 use `{name}` in a rule, or put it first.\n"
            )
        });
        Ok(outline(grammar) + &unused.collect::<String>())
    }

    /// Checks the text of a SyGuS file, which messages call `origin`. Returns an outline of its grammar.
    pub fn check_sygus(&self, origin: &str, source: &str) -> Result<String> {
        Ok(outline(&Task::parse(origin, source, self.registry())?.grammar))
    }
}

/// The inputs, and each nonterminal with the type that was inferred for it.
fn outline(grammar: &Grammar) -> String {
    let inputs: Vec<_> = grammar.inputs.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
    let lines = grammar.nonterminals.iter().map(|nonterminal| {
        let count = nonterminal.rules.len() + usize::from(nonterminal.constants);
        format!("  {}: {}, {count} rule{}\n", nonterminal.name, nonterminal.ty, if count == 1 { "" } else { "s" })
    });
    format!("({}) -> {}\n{}", inputs.join(", "), grammar.output(), lines.collect::<String>())
}
