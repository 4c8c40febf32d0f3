//! Witten-Bell interpolation over the prefixes of a context (section 6.4).

use crate::ensemble::Context;
use crate::store::{Follower, Followers, Table, Vocabulary};
use crate::symbol::Symbol;

/// The counts of a corpus or a project, less those of the file at hand.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub table: &'a Table<'a>,
    pub less: Option<&'a Table<'a>>,
    pub vocabulary: &'a Vocabulary<'a>,
}

/// What followed one context in a scope.
#[derive(Clone, Copy, Default)]
pub(crate) struct Level<'a> {
    pub all: Followers<'a>,
    pub less: Followers<'a>,
    pub total: u32,
    distinct: u32,
    /// What one count here adds to a name's probability.
    pub weight: f32,
}

impl Level<'_> {
    #[inline]
    pub fn count(&self, name: Symbol) -> u32 {
        self.net(self.all.get(name))
    }

    /// The count of one of its followers, less that of the file at hand.
    #[inline]
    pub fn net(&self, follower: Follower) -> u32 {
        match follower.count() {
            count if count == 0 || self.less.total == 0 => count,
            count => count.saturating_sub(self.less.get(follower.name).count()),
        }
    }
}

/// The weight of one count at a level that passes on part of the probability `rest` to shorter contexts.
pub(crate) fn interpolate(total: u32, distinct: u32, rest: &mut f32) -> f32 {
    if total == 0 {
        return 0.0;
    }
    let weight = *rest / (total as f32 + distinct as f32);
    *rest = weight * distinct as f32;
    weight
}

impl<'a> Scope<'a> {
    pub fn level(self, context: Context) -> Level<'a> {
        let all = self.table.get(context);
        let less = self.less.filter(|_| all.total > 0).map(|table| table.get(context)).unwrap_or_default();
        let gone = less.names.iter().filter(|own| all.get(own.name).count() == own.count()).count();
        let (total, distinct) = (all.total.saturating_sub(less.total), all.names.len().saturating_sub(gone) as u32);
        Level { all, less, total, distinct, weight: interpolate(total, distinct, &mut 1.0) }
    }

    /// The prefixes of a context that the scope has seen, shortest first, and the probability left for the empty one.
    pub fn levels(self, contexts: &[Context]) -> (Vec<Level<'a>>, f32) {
        let seen = contexts.iter().map(|&context| self.level(context)).take_while(|level| level.total > 0);
        let (mut levels, mut rest): (Vec<_>, _) = (seen.collect(), 1.0);
        levels.iter_mut().rev().for_each(|level| level.weight = interpolate(level.total, level.distinct, &mut rest));
        (levels, rest)
    }
}
