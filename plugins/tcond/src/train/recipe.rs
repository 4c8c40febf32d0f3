//! What a spec says about training.

use noisyn_plugin::{Error, Options, Registry, Result, Type, bail, suggestion};
use noisyn_spec::{Spec, Synthesizer};

use crate::rank::MOST_PROGRAMS;
use crate::{Blocked, Program, Target};

/// The loss of one completion whose answer had the probability `p`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Loss {
    /// −log₂ p, as in the paper.
    Bits,
    /// 1 − p.
    Miss,
}

/// The options of the domain `tcond`.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    programs: usize,
    identifier_programs: usize,
    pub files: usize,
    pub loss: Loss,
    pub blocked: Blocked,
    pub ranker: bool,
}

impl Settings {
    pub fn new(options: &Options) -> Result<Self> {
        options.allow(&["programs", "identifier_programs", "files", "loss", "blocked", "ranker"])?;
        let number = |name, default, range: std::ops::RangeInclusive<usize>| match options.get(name)?.unwrap_or(default)
        {
            number if range.contains(&number) => Result::<_>::Ok(number),
            _ => bail!("the option `{name}` must be from {} to {}", range.start(), range.end()),
        };
        Ok(Self {
            programs: number("programs", 1, 1..=MOST_PROGRAMS)?,
            identifier_programs: number("identifier_programs", 1, 0..=MOST_PROGRAMS)?,
            files: number("files", 1500, 1..=1_000_000)?,
            loss: choice(options, "loss", [("bits", Loss::Bits), ("miss", Loss::Miss)])?,
            blocked: choice(options, "blocked", [("stay", Blocked::Stay), ("stop", Blocked::Stop)])?,
            ranker: options.get("ranker")?.unwrap_or(true),
        })
    }

    pub fn programs(&self, target: Target) -> usize {
        if target == Target::Identifier { self.identifier_programs } else { self.programs }
    }
}

/// The value that an option names; by default the first.
fn choice<T: Copy>(options: &Options, name: &str, known: [(&str, T); 2]) -> Result<T> {
    let given = options.get::<String>(name)?;
    let given = given.as_deref().unwrap_or(known[0].0);
    let unknown = || format!("the option `{name}` cannot be `{given}`; {}", suggestion(given, known.map(|row| row.0)));
    known.iter().find(|row| row.0 == given).map(|row| row.1).ok_or_else(|| Error::new(unknown()))
}

/// How a model is trained.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub(crate) synthesizer: Synthesizer,
    pub(crate) settings: Settings,
    /// Programs to use for members, or for a query's targets, in place of learned ones.
    pub programs: Vec<Program>,
    /// All randomness comes from this.
    pub seed: u64,
}

impl Recipe {
    /// The recipe of a spec whose domain is `tcond`. The registry needs this crate's plugin.
    pub fn new(spec: &Spec, registry: &Registry) -> Result<Self> {
        let synthesizer = spec.check_alone(registry)?;
        let domain = synthesizer.domain.as_ref().filter(|domain| domain.name == "tcond");
        let Some(domain) = domain.filter(|_| synthesizer.grammar.output() == Type::Opaque) else {
            bail!("{} is no spec for completion; start from what `noisyn list tcond` prints", spec.origin());
        };
        let settings = Settings::new(&domain.options).map_err(|error| spec.error_at("domain", &error.to_string()))?;
        Ok(Self { synthesizer, settings, programs: Vec::new(), seed: 0 })
    }
}
