//! The generator: it gives finders their turns, and decides when the search has gone on long enough.

use noisyn_plugin::{Doubt, Generated, Generator, Result, Round, Setup, Term, bail, description};

use crate::exact::Exact;
use crate::patience::patience;
use crate::pool::{Entry, Pool};
use crate::prune::prune;
use crate::rules::Rules;
use crate::search::{Effort, Finder, Flow, GROWTH, MILLISECOND, Search};
use crate::words;

const FIRST_EFFORT: Effort = 12_000;

pub struct Enumerate {
    setup: Setup,
    rules: Rules,
    finders: Vec<Box<dyn Finder>>,
    /// The effort of the latest step, and the most that one may have.
    effort: Effort,
    most_effort: Effort,
    refuted_trees: usize,
    /// The last round's findings.
    programs: Vec<Term>,
    leaves: Vec<Term>,
}

impl Enumerate {
    /// Reads the option `effort`: about how many milliseconds of work the last step may take.
    pub fn new(setup: Setup) -> Result<Self> {
        setup.options.allow(&["effort"])?;
        let most_effort = setup.options.get::<f64>("effort")?.map_or(Effort::MAX / GROWTH, |ms| (ms * 1e6) as Effort);
        let rules = Rules::new(&setup.grammar);
        let mut finders = crate::logic::finders(&rules)?;
        finders.extend(crate::text::finders(&setup, &rules));
        finders.extend(crate::bands::finders(&rules));
        finders.extend(crate::formulas::finders(&setup, &rules));
        finders.extend(crate::constants::finders(&setup, &rules));
        finders.extend(words::finders(&setup, &rules)?);
        Ok(Self {
            setup,
            rules,
            finders,
            effort: FIRST_EFFORT,
            most_effort,
            refuted_trees: 0,
            programs: Vec::new(),
            leaves: Vec::new(),
        })
    }
}

impl Generator for Enumerate {
    fn generate(&mut self, round: Round) -> Result<Generated> {
        let Some(examples) = round.examples else {
            bail!("it needs input/output examples; for a domain, try `genetic`")
        };
        let Self { setup, rules, finders, effort, .. } = self;
        let Round { judge, host, .. } = round;
        let (is_trace, pool) = (description::is_trace(examples), Pool::default());
        let mut search = Search { setup, rules, examples, is_trace, judge, host, pool, leaves: Default::default() };
        let mut exact = Exact::new(&mut search);
        self.programs.drain(..).try_for_each(|program| search.offer(program))?;
        self.leaves.drain(..).try_for_each(|leaf| search.offer_leaf(leaf))?;
        finders.iter_mut().for_each(|finder| finder.resample());
        // Trees that new rows refute again and again are patching a rule that needs more search.
        self.refuted_trees +=
            usize::from(search.pool.best().is_some_and(|best| best.branches > 0 && best.score.risk.over_bound));
        if self.refuted_trees > 1 && *effort * 2 <= self.most_effort {
            *effort *= 2;
        }

        let mut flows = vec![if examples.is_empty() { Flow::Done } else { Flow::More }; finders.len()];
        let (mut exact_flow, mut since, mut out_of_effort) = (Flow::More, 0, false);
        while !search.is_over() {
            let before = search.pool.best().map(|best| best.score);
            if *effort > 20 * MILLISECOND {
                let best = search.pool.best().filter(|best| best.score.doubt.is_none());
                let shown =
                    |best: &Entry| format!("{} wrong: {}", best.score.risk.errors, setup.grammar.show(&best.program));
                host.note(&best.map_or_else(|| "searching".into(), shown));
            }
            for (finder, flow) in finders.iter_mut().zip(&mut flows).filter(|(_, flow)| **flow == Flow::More) {
                if !search.is_over() {
                    *flow = finder.step(&mut search, *effort)?;
                }
            }
            // The exact pass is the finder of last resort: for other types, other losses and small grammars.
            let is_alone = !flows.contains(&Flow::More);
            let is_baffled = search.pool.best().is_none_or(|best| best.score.doubt.is_some());
            let may_refute = is_baffled && setup.programs > 0 && exact.is_bounded(&search);
            let is_led =
                finders.iter().zip(&flows).any(|(finder, flow)| *flow == Flow::More && finder.is_guided(&search));
            let share = if !is_led || setup.shape.custom_loss || may_refute { *effort } else { *effort / 32 };
            if exact_flow == Flow::More && !search.is_over() && (is_alone || share >= FIRST_EFFORT) {
                exact_flow = exact.step(&mut search, share, is_alone)?;
            }
            if let Some(best) = search.pool.best() {
                // A program that merely got a little smaller does not show that more is to be found.
                if before.is_none_or(|before| {
                    best.score.risk.errors < before.risk.errors || best.score.doubt != before.doubt
                }) {
                    since = *effort;
                }
                let asked = finders.iter().map(|finder| finder.patience(&search, best, since));
                if *effort >= asked.fold(patience(&search, best, since), Effort::max) {
                    break;
                }
            }
            if exact.is_proved() || (is_alone && exact_flow != Flow::More) {
                break;
            } else if *effort * GROWTH > self.most_effort {
                out_of_effort = !search.is_over();
                break;
            }
            *effort *= GROWTH;
        }

        let is_explained =
            search.pool.best().is_some_and(|best| !matches!(best.score.doubt, Some(Doubt::OverBound | Doubt::PoorFit)));
        if is_explained && !exact.is_proved() {
            let polish = if setup.programs > 0 { (*effort).max(MILLISECOND / 8) } else { *effort / 8 };
            finders.iter_mut().try_for_each(|finder| finder.polish(&mut search, polish))?;
            if setup.programs > 0 {
                prune(&mut search)?;
                search.offer_moved_thresholds()?;
            }
        }
        if setup.programs > 0 && exact_flow == Flow::More {
            exact.prove(&mut search, self.most_effort)?;
        }
        (self.programs, self.leaves) = (search.pool.programs(), search.leaves.terms());
        Ok(Generated {
            programs: self.programs.clone(),
            exact: exact.is_proved(),
            complete: exact.is_proved() && search.pool.lists_all && !search.pool.has_overflowed,
            out_of_memory: !is_explained
                && !flows.contains(&Flow::More)
                && (exact_flow == Flow::Full || flows.contains(&Flow::Full)),
            out_of_effort,
        })
    }
}
