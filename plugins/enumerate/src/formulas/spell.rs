//! Ways to write a sum of products as a term. The judge chooses among them, and drops those outside the grammar.

use noisyn_plugin::Term;

use super::algebra::Algebra;
use super::grow::{Product, times};
use super::snap::{Ratio, short_numbers};

pub type Sum = Vec<(f64, Product)>;

/// A term that stands with a sign. `None` is 1.
struct Signed(bool, Option<Term>);

pub struct Speller<'a> {
    pub algebra: &'a Algebra,
    pub atoms: &'a [&'a Term],
}

impl Speller<'_> {
    /// The nicest first.
    pub fn spellings(&self, sum: &Sum) -> Vec<Term> {
        let mut spellings = vec![self.factored(sum).and_then(|sum| self.closed(sum))];
        for (unit, _) in sum.iter().filter(|(unit, _)| sum.len() > 1 && unit.abs() != 1.0) {
            let rest = sum.iter().map(|(coefficient, product)| (coefficient / unit.abs(), product.clone())).collect();
            let inner = self.factored(&rest).and_then(|rest| self.closed(rest));
            spellings.push(inner.and_then(|inner| self.product(unit.abs(), &Product::new(), &[inner])?.1));
        }
        spellings.push(
            self.total(sum.iter().map(|(c, product)| self.product(*c, product, &[]))).and_then(|sum| self.closed(sum)),
        );
        spellings.extend(
            [true, false].into_iter().flat_map(|leads| [true, false].map(|rises| self.plain(sum, leads, rises))),
        );
        spellings.into_iter().flatten().collect()
    }

    fn ratio(&self, number: f64) -> Option<Ratio> {
        short_numbers(self.algebra, number, 0.0).next().map(|(_, ratio)| ratio)
    }

    fn multiplied(&self, factors: impl IntoIterator<Item = Term>) -> Option<Term> {
        factors.into_iter().reduce(|a, b| Term::apply(&self.algebra.multiply, [&a, &b]))
    }

    fn powers(&self, product: &Product, sign: i32) -> Vec<Term> {
        let repeated =
            |&(atom, exponent): &(usize, i32)| vec![self.atoms[atom].clone(); (exponent * sign).max(0) as usize];
        product.iter().flat_map(repeated).collect()
    }

    /// A coefficient times a product times some terms. Division comes last, so that it is exact where it can be.
    fn product(&self, coefficient: f64, product: &Product, others: &[Term]) -> Option<Signed> {
        let Ratio { top, bottom } = self.ratio(coefficient.abs())?;
        let number = |number: f64| if number == 1.0 { Some(None) } else { self.algebra.literal(number).map(Some) };
        let above =
            self.multiplied(number(top)?.into_iter().chain(self.powers(product, 1)).chain(others.iter().cloned()));
        let Some(below) = self.multiplied(number(bottom)?.into_iter().chain(self.powers(product, -1))) else {
            return Some(Signed(coefficient < 0.0, above));
        };
        let above = above.or_else(|| self.algebra.literal(1.0))?;
        Some(Signed(coefficient < 0.0, Some(Term::apply(self.algebra.divide.as_ref()?, [&above, &below]))))
    }

    /// Parts are added first and taken away after, so the whole is negative only if all are.
    fn total(&self, parts: impl Iterator<Item = Option<Signed>>) -> Option<Signed> {
        let mut parts: Vec<_> = parts.collect::<Option<_>>()?;
        parts.sort_by_key(|part| part.0);
        let (mut parts, term) = (parts.into_iter(), |part: Option<Term>| part.or_else(|| self.algebra.literal(1.0)));
        let first = parts.next().unwrap_or(Signed(false, self.algebra.literal(0.0)));
        parts.try_fold(first, |Signed(is_negative, sum), Signed(sign, part)| {
            let op = if sign == is_negative { &self.algebra.add } else { &self.algebra.subtract };
            Some(Signed(is_negative, Some(Term::apply(op.as_ref()?, [&term(sum)?, &term(part)?]))))
        })
    }

    fn closed(&self, Signed(is_negative, term): Signed) -> Option<Term> {
        let sign = self.algebra.literal(if is_negative { -1.0 } else { 1.0 });
        match term {
            Some(term) if is_negative => self.multiplied([sign?, term]),
            term => term.or(sign),
        }
    }

    /// The sum with shared factors taken out, the commonest first.
    fn factored(&self, sum: &Sum) -> Option<Signed> {
        let has = |product: &Product, (atom, sign): (usize, i32)| product.iter().any(|f| f.0 == atom && f.1 * sign > 0);
        let shared = |sum: &Sum| {
            let factors =
                sum.iter().flat_map(|(_, product)| product).map(|&(atom, exponent)| (atom, exponent.signum()));
            let counted =
                factors.map(|factor| (sum.iter().filter(|(_, product)| has(product, factor)).count(), factor));
            counted.rev().max_by_key(|(count, _)| *count).filter(|(count, _)| *count > 1)
        };
        let Some((_, factor)) = shared(sum) else {
            let mut parts = sum.clone();
            // `1 + rate`, but `2 * x + 3`.
            parts.sort_by_key(|(coefficient, product)| product.is_empty() && *coefficient != 1.0);
            return self.total(parts.iter().map(|(coefficient, product)| self.product(*coefficient, product, &[])));
        };
        let (mut inner, rest): (Sum, Sum) = sum.iter().cloned().partition(|(_, product)| has(product, factor));
        let mut common = Product::new();
        while let Some((_, (atom, sign))) = shared(&inner).filter(|(count, _)| *count == inner.len()) {
            common = times(&common, atom, sign);
            inner.iter_mut().for_each(|(_, product)| *product = times(product, atom, -sign));
        }
        if let Some(ratio) = proportion(&inner, &rest) {
            let other =
                self.factored(&vec![(1.0, Product::new()), (ratio, common)]).and_then(|sum| self.closed(sum))?;
            let Signed(is_negative, rest) = self.factored(&rest)?;
            return Some(Signed(is_negative, self.multiplied([rest?, other])));
        }
        let Signed(is_negative, inner) = self.factored(&inner)?;
        let first = self.product(if is_negative { -1.0 } else { 1.0 }, &common, &[inner?]);
        self.total([first].into_iter().chain((!rest.is_empty()).then(|| self.factored(&rest))))
    }

    /// Every coefficient written out and every part added, as a grammar of one fixed shape has it.
    fn plain(&self, sum: &Sum, coefficient_leads: bool, constant_leads: bool) -> Option<Term> {
        let part = |(coefficient, product): &(f64, Product)| {
            let mut factors = self.powers(product, 1);
            factors.insert(if coefficient_leads { 0 } else { factors.len() }, self.algebra.literal(*coefficient)?);
            self.multiplied(factors).filter(|_| product.iter().all(|factor| factor.1 > 0))
        };
        let mut sum = sum.clone();
        sum.sort_by_key(|(_, product)| product.is_empty() != constant_leads);
        let mut parts = sum.iter().map(part);
        let first = parts.next()??;
        parts.try_fold(first, |sum, part| Some(Term::apply(self.algebra.add.as_ref()?, [&sum, &part?])))
    }
}

/// The number that turns the second sum into the first, if there is one.
fn proportion(a: &Sum, b: &Sum) -> Option<f64> {
    let ratio =
        |(coefficient, product): &(f64, Product)| Some(coefficient / b.iter().find(|part| part.1 == *product)?.0);
    let first = ratio(a.first()?).filter(|_| a.len() == b.len())?;
    a.iter().all(|part| ratio(part).is_some_and(|other| (other / first - 1.0).abs() < 1e-12)).then_some(first)
}
