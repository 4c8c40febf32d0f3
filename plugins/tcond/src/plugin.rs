//! TCOND behind the plugin ABI: its instructions as operators, and its cost as a domain.

use noisyn_plugin::{
    Control, Entry, Library, Node, Operator, Plugin, Result, Semantics, Setup, Term, Type, bail, export_plugin,
};

use crate::train::{Lesson, Settings};
use crate::{Corpus, Instruction, Language, Program, Target};

/// Each instruction takes the program so far, so `WriteValue(Left(cursor))` is `Left WriteValue`.
struct Instructions;

impl Library for Instructions {
    fn resolve(&self, name: &str, indices: &[u32], operands: &[Type]) -> Result<Option<Operator>> {
        let fits = operands == [Type::Opaque] && indices.is_empty() && name.parse::<Instruction>().is_ok();
        Ok(fits.then(|| Operator::with_semantics(name, operands, Type::Opaque, Semantics::Opaque)))
    }

    fn catalogue(&self) -> Vec<Entry> {
        let entry = |&(_, name, summary): &(_, &str, &str)| Entry {
            name: name.into(),
            signature: "(opaque) -> opaque".into(),
            summary: summary.into(),
        };
        Instruction::ALL.iter().map(entry).collect()
    }
}

impl TryFrom<&Term> for Program {
    type Error = noisyn_plugin::Error;

    fn try_from(term: &Term) -> Result<Self> {
        let instruction = |node: &Node| if let Node::Apply(op, _) = node { Some(op.name.parse()) } else { None };
        term.inlined().nodes().iter().filter_map(instruction).collect::<Result<Vec<_>>>()?.try_into()
    }
}

/// The cost of one program for members, on the folder `corpus` in the bundled language `language`.
fn domain(mut setup: Setup) -> Result<Lesson> {
    let (Some(folder), Some(language)) =
        (setup.options.get::<String>("corpus")?, setup.options.get::<String>("language")?)
    else {
        bail!("it needs the options `corpus` and `language`; or use this spec with `noisyn train`");
    };
    setup.options.0.retain(|(name, _)| name != "corpus" && name != "language");
    let (settings, language, host) =
        (Settings::new(&setup.options)?, Language::bundled(&language)?, Control::default());
    let trees = Lesson::read(&Corpus::scan(folder, &language, &host)?, &language, &settings, setup.seed, &host)?;
    Ok(Lesson::new(trees, Target::Member, &settings))
}

/// The plugin, for hosts that add it without the C ABI.
pub fn plugin() -> Plugin {
    Plugin::new("tcond").library("tcond", "Moves and writes on syntax trees (section 6.3)", Instructions).domain(
        "tcond",
        "The log-perplexity of code completion that is conditioned on a program's context (section 6.4)",
        domain,
    )
}

export_plugin!(noisyn_tcond_plugin, plugin);
