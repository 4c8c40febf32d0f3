//! Training: learn the programs, count what follows their contexts, and learn the ranker.

mod budget;
mod lesson;
mod plan;
mod ranker;
mod recipe;

pub(crate) use budget::Budget;
pub use budget::threads_within;
pub(crate) use lesson::Lesson;
use noisyn_plugin::{Control, Interrupt, Registry, Result, bail};
pub use plan::Plan;
pub use recipe::Recipe;
pub(crate) use recipe::Settings;

use crate::{Corpus, Language, Model};

/// Learns a model from a corpus. Under a time limit each step gets a share of the time, and does less.
pub fn train(
    corpus: &Corpus,
    language: &Language,
    recipe: &Recipe,
    registry: &Registry,
    control: &Control,
) -> Result<Model> {
    let plan = Plan::learn(corpus, language, recipe, registry, &control.share(0.35))?;
    let counts = plan.count_while(corpus, &control.share(0.45))?;
    // The rest is for assembling the model, and saving it.
    plan.finish(counts, corpus, &control.share(0.85))
}

/// Half a model must not replace a whole one, so cancelling gives none.
fn check_cancelled(control: &Control) -> Result<()> {
    if control.interrupt() == Some(Interrupt::Cancelled) {
        bail!("training was cancelled");
    }
    Ok(())
}
