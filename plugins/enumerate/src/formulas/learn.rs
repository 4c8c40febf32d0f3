//! One formula for some rows: its products, then its constants, its spelling and its rounding.

use noisyn_plugin::{Column, Examples, Result, Term, parallel_map};

use super::algebra::{Algebra, values};
use super::atoms::{Atoms, deep, mended, shallow};
use super::fit::{Fit, product, within_bounds};
use super::grow::{Grower, Model, Product};
use super::snap::snapped;
use super::spell::{Speller, Sum};
use super::targets::{Outer, Precision};
use crate::rows::Rows;
use crate::search::{Effort, Search};

/// The rows on which products are searched for, and those on which constants are settled.
const SEARCH_ROWS: usize = 200;
const SETTLING_ROWS: usize = 2_000;
/// The rows that may be left out so that the others lie within their rounding.
const MOST_DROPPED: usize = 6;
/// The efforts from which it tries atoms of one operator, a function around the sum, and atoms of two operators.
const SHALLOW_FROM: Effort = 4_000_000;
const OUTER_FROM: Effort = 20_000_000;
const DEEP_FROM: Effort = 70_000_000;
/// The columns that such atoms may read.
const SHALLOW_COLUMNS: usize = 6;
const DEEP_COLUMNS: usize = 4;

/// The best formula for some rows.
pub struct Learned {
    /// It, and a shorter one if that is exact on most rows too, as far as the grammar can write them.
    pub terms: Vec<Term>,
    /// Its products, without their coefficients.
    pub products: Vec<Term>,
    /// The rows that it was searched on, and its residuals there.
    pub rows: Vec<u32>,
    pub residuals: Vec<f64>,
}

pub struct Learner<'a> {
    pub algebra: &'a Algebra,
    pub precision: &'a Precision,
}

impl Learner<'_> {
    /// The formula that about `effort` finds for these rows. If it is exact on most, its constants are settled on all
    /// rows of the sample that it fits.
    pub fn learn(&self, search: &Search, rows: &Rows, effort: Effort) -> Result<Option<Learned>> {
        let (algebra, host, rows) = (self.algebra, search.host, rows.spread(SEARCH_ROWS));
        let examples = search.examples.gather(&rows);
        let (mut atoms, target) = (Atoms::new(algebra, &examples)?, Outer::Identity.target(&examples, self.precision)?);
        let share =
            effort / [SHALLOW_FROM, OUTER_FROM, DEEP_FROM].iter().fold(1, |n, from| n + Effort::from(effort >= *from));
        let mut models = Grower::run(&atoms, &target, &[], share, host);
        let Some(mut best) = models.first().map(|model| (model.clone(), Outer::Identity)) else { return Ok(None) };
        let shortest = models.iter().filter(|model| model.fit.is_exact()).min_by_key(|model| model.products.len());
        let shortest = shortest.cloned();
        // Short models name the columns that matter most.
        let columns = |atoms: &Atoms, models: &[Model], count: usize| {
            let mut models = Vec::from_iter(models);
            models.sort_by_key(|model| model.products.len());
            let factors = models.iter().flat_map(|model| &model.products).flatten();
            let mut columns = atoms.columns_under(factors.map(|factor| factor.0).chain(0..atoms.columns));
            columns.truncate(count);
            columns.sort_by_key(|column| algebra.inputs.iter().position(|input| input == column));
            columns
        };
        let keep = |best: &mut (Model, Outer), found: &[Model], outer: &Outer| {
            if let Some(model) = found.first().filter(|model| model.bits < best.0.bits) {
                *best = (model.clone(), outer.clone());
            }
        };
        // A long sum can be exact on coarse outputs and still be an approximation.
        let goes_on = |best: &Model, from| {
            effort >= from && !(best.fit.is_exact() && best.products.len() <= 4) && !host.should_stop()
        };
        if goes_on(&best.0, SHALLOW_FROM) {
            atoms.extend(shallow(algebra, &columns(&atoms, &models, SHALLOW_COLUMNS)), algebra, &examples)?;
            models = Grower::run(&atoms, &target, &models, share, host);
            keep(&mut best, &models, &Outer::Identity);
        }
        let outers = if goes_on(&best.0, OUTER_FROM) { Outer::all(algebra)? } else { Vec::new() };
        let under = |at: usize| -> Result<_> {
            let (target, share) = (outers[at].target(&examples, self.precision)?, share / outers.len() as Effort);
            // Rows outside the function's range would pass for exact.
            let is_in_range = 8 * target.units.iter().filter(|unit| **unit == 0.0).count() <= rows.len();
            Ok(if is_in_range { Grower::run(&atoms, &target, &[], share, host) } else { Vec::new() })
        };
        for (outer, found) in outers.iter().zip(parallel_map(host, outers.len(), under)) {
            keep(&mut best, &found?, outer);
        }
        // Under a function, a few products can approximate nearly anything.
        if goes_on(&best.0, DEEP_FROM)
            || (effort >= DEEP_FROM && best.0.products.len() > 2 && !matches!(best.1, Outer::Identity))
        {
            let terms = deep(algebra, &columns(&atoms, &models, DEEP_COLUMNS)).take_while(|_| !host.should_stop());
            atoms.extend(terms, algebra, &examples)?;
            keep(&mut best, &Grower::run(&atoms, &target, &models, share, host), &Outer::Identity);
        }

        let (model, outer) = best;
        let terms: Vec<_> = atoms.list.iter().map(|atom| &atom.term).collect();
        let speller = Speller { algebra, atoms: &terms };

        let settling = if model.fit.is_exact() { search.examples.excerpt(SETTLING_ROWS) } else { examples };
        let bare = |product: &Product| speller.spellings(&vec![(1.0, product.clone())]).into_iter().next();
        let mut terms = Vec::from_iter(self.settle(search, &model, &outer, &speller, &settling)?);
        if let Some(shortest) = shortest.filter(|shortest| shortest.products != model.products) {
            terms.extend(self.settle(search, &shortest, &Outer::Identity, &speller, &settling)?);
        }
        Ok(Some(Learned {
            terms,
            products: model.products.iter().filter(|product| !product.is_empty()).filter_map(bare).collect(),
            residuals: model.fit.residuals,
            rows,
        }))
    }

    /// The term for a model that leaves the fewest rows wrong, under each way to round.
    fn settle(
        &self,
        search: &Search,
        model: &Model,
        outer: &Outer,
        speller: &Speller,
        examples: &Examples,
    ) -> Result<Option<Term>> {
        let target = outer.target(examples, self.precision)?;
        let mut features = Vec::new();
        for factors in &model.products {
            let mut feature = target.units.clone();
            for &(atom, exponent) in factors {
                let powers = values(speller.atoms[atom], examples)?.into_iter().map(|value| value.powi(exponent));
                feature = product(&feature, &Vec::from_iter(powers));
            }
            let Some(feature) = mended(feature) else { return Ok(None) };
            features.push(feature);
        }
        let residuals = super::fit::residuals(&features, &model.fit.coefficients, &target.values);
        let start = Fit { residuals, ..model.fit.clone() };
        // Rounding down or up moves every row by as much as 2.
        let reach = if model.fit.is_exact() { 2.2 } else { 4.0 * model.fit.scale };
        let near = |row: &usize| start.residuals[*row].abs() <= reach && target.units[*row] != 0.0;
        let near: Vec<_> = (0..examples.len()).filter(near).collect();

        let mut best: Option<(usize, Term)> = None;
        let roundings = self.precision.roundings.iter().map(Some);
        let nearest =
            roundings.clone().find(|rounding| rounding.is_some_and(|rounding| rounding.offset == 0.0)).flatten();
        let others = roundings
            .filter(|rounding| model.fit.is_exact() && rounding.is_some_and(|rounding| rounding.offset != 0.0));
        let ways: Vec<_> = [nearest].into_iter().chain(others).collect();
        for (is_strict, rounding) in
            [false, true].into_iter().flat_map(|strict| ways.iter().map(move |way| (strict, way)))
        {
            let is_done = best.as_ref().is_some_and(|(errors, _)| errors + near.len() <= examples.len());
            if is_done || (is_strict && !model.fit.is_exact()) {
                break;
            }
            let offset = rounding.map_or(0.0, |rounding| rounding.offset);
            let pick = |column: &[f64], rows: &[usize]| rows.iter().map(|&row| column[row]).collect::<Vec<_>>();
            let shifted: Vec<_> = target.values.iter().map(|value| value + offset).collect();
            let mut rows = near.clone();
            if is_strict && let Some(fit) = start.refit(&features, &shifted, &mut 0) {
                rows.retain(|&row| fit.residuals[row].abs() <= 1.5);
            }
            let picked = |rows: &[usize]| Vec::from_iter(features.iter().map(|feature| pick(feature, rows)));
            // A row that is wrong by one step looks like rounding, until no coefficients serve it with the others.
            for _ in 0..if is_strict { MOST_DROPPED.min(rows.len() / 16) } else { 0 } {
                let Err(worst) = within_bounds(&picked(&rows), &pick(&shifted, &rows)) else { break };
                rows.remove(worst);
            }
            let Some(coefficients) = snapped(self.algebra, picked(&rows), pick(&shifted, &rows), is_strict) else {
                continue;
            };
            let sum: Sum = coefficients.into_iter().zip(model.products.clone()).filter(|part| part.0 != 0.0).collect();
            let bits = |term: &Term| {
                let prices = search.setup.grammar.derivations(term).pop()?;
                prices.into_iter().flatten().map(|price| price.bits as u64).min()
            };
            let spelled = speller.spellings(&sum).into_iter().map(|term| outer.around(term));
            let Some((_, exact)) = spelled.filter_map(|term| Some((bits(&term)?, term))).min_by_key(|pair| pair.0)
            else {
                continue;
            };
            // Rounding is written where it brings a value to its output and costs no row.
            let rounded = rounding.map(|rounding| rounding.term.fill([&exact])).filter(|term| bits(term).is_some());
            let values = examples.predict(&exact)?;
            for term in rounded.into_iter().chain([exact.clone()]) {
                let predicted = examples.predict(&term)?;
                let errors = (0..examples.len()).filter(|&row| !examples.agrees(predicted.as_slice(), row)).count();
                let (outputs, rows) = (examples.outputs.as_slice(), 0..examples.len());
                let equal =
                    |column: &Column| rows.clone().filter(|&row| outputs.same(row, column.as_slice(), row)).count();
                if (term == exact || equal(&predicted) > equal(&values))
                    && best.as_ref().is_none_or(|best| errors < best.0)
                {
                    best = Some((errors, term));
                }
            }
        }
        Ok(best.map(|(_, term)| term))
    }
}
