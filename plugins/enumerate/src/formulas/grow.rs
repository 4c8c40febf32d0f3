//! The search for a short sum of products that fits.
//!
//! A model grows by one product at a time: one that it has, times or over one more atom. Every such product is rated
//! by how much of the weighted residual it would explain, and only the best are fitted. Models of each length take
//! turns, or a long approximation would crowd out the short truth.

use foldhash::HashSet;
use multiversion::multiversion;
use noisyn_plugin::Host;
use smallvec::SmallVec;

use super::atoms::Atoms;
use super::fit::{Basis, Fit, dot, product};
use super::targets::Target;
use crate::search::Effort;

const MOST_PRODUCTS: usize = 10;
const MOST_FACTORS: i32 = 7;
/// The products that are fitted for each model.
const TRIED: usize = 5;
/// The models of one length that wait for their turn.
const WAITING: usize = 48;

/// Atoms with their exponents, in order.
pub type Product = SmallVec<[(usize, i32); 4]>;

/// The product with an atom's exponent changed.
pub fn times(product: &Product, atom: usize, exponent: i32) -> Product {
    let mut product = product.clone();
    match product.binary_search_by_key(&atom, |factor| factor.0) {
        Ok(at) => product[at].1 += exponent,
        Err(at) => product.insert(at, (atom, exponent)),
    }
    product.retain(|factor| factor.1 != 0);
    product
}

#[derive(Clone)]
pub struct Model {
    /// In order.
    pub products: Vec<Product>,
    pub fit: Fit,
    pub bits: f64,
}

pub struct Grower<'a> {
    atoms: &'a Atoms,
    target: &'a Target,
    seen: HashSet<Vec<Product>>,
    /// By length, the best last.
    waiting: Vec<Vec<Model>>,
    /// The best of each length.
    best: Vec<Option<Model>>,
    effort: Effort,
}

impl<'a> Grower<'a> {
    /// The best model of each length that about `effort` finds, from a constant and these others, the best first.
    pub fn run(atoms: &'a Atoms, target: &'a Target, seeds: &[Model], effort: Effort, host: &dyn Host) -> Vec<Model> {
        let (waiting, best) = (vec![Vec::new(); MOST_PRODUCTS + 1], vec![None; MOST_PRODUCTS + 1]);
        let mut this = Self { atoms, target, seen: HashSet::default(), waiting, best, effort: 0 };
        let start = Fit::none(&target.values);
        this.visit(vec![Product::new()], &start);
        seeds.iter().for_each(|seed| drop(this.visit(seed.products.clone(), &start)));
        let (mut turn, mut improved, mut least) = (0, 0, f64::INFINITY);
        while this.effort < effort && this.waiting.iter().any(|models| !models.is_empty()) && !host.should_stop() {
            turn += 1;
            // Every other turn goes to the length of the best model, and others only to lengths that are not outdone.
            let leader = this.leaders().next().map_or(1, |model| model.products.len());
            let length = if turn % 2 == 0 { leader } else { 1 + turn / 2 % (leader + 1).min(MOST_PRODUCTS) };
            match this.waiting[length].pop() {
                Some(model) => this.expand(&model, turn % 8 == 1),
                None => this.effort += 10_000,
            }
            let Some((bits, is_exact)) = this.leaders().next().map(|best| (best.bits, best.fit.is_exact())) else {
                break;
            };
            if bits < least - 1.0 {
                (least, improved) = (bits, turn);
            } else if is_exact && turn > improved + 2 + (effort / 30_000_000) as usize {
                break;
            }
        }
        this.leaders().cloned().collect()
    }

    fn leaders(&self) -> impl Iterator<Item = &Model> {
        let mut models: Vec<_> = self.best.iter().flatten().collect();
        models.sort_by(|a, b| a.bits.total_cmp(&b.bits));
        models.into_iter()
    }

    fn feature(&self, factors: &Product) -> Vec<f64> {
        let mut values = self.target.units.clone();
        for &(atom, exponent) in factors {
            let atom = &self.atoms.list[atom];
            for _ in 0..exponent.abs() {
                let factors = if exponent > 0 { &atom.values } else { &atom.reciprocals };
                values.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
            }
        }
        values
    }

    fn features(&self, products: &[Product]) -> Vec<Vec<f64>> {
        products.iter().map(|product| self.feature(product)).collect()
    }

    /// Fits a model unless it is known, and puts it in line.
    fn visit(&mut self, mut products: Vec<Product>, start: &Fit) -> Option<Model> {
        products.sort();
        let (length, rows, mut rounds) = (products.len(), self.target.values.len(), 0);
        if length == 0
            || length > MOST_PRODUCTS.min(rows.saturating_sub(1).max(1))
            || !self.seen.insert(products.clone())
        {
            return None;
        }
        let fit = start.refit(&self.features(&products), &self.target.values, &mut rounds);
        self.effort += (rounds * (600 + rows * (24 + length * (length + 6)) / 3)) as Effort;
        let factor_bits =
            |&(atom, exponent): &(usize, i32)| self.atoms.list[atom].bits + 3.0 * f64::from(exponent.abs());
        let (fit, written) = (fit?, products.iter().flatten().map(factor_bits).sum::<f64>() + 8.0 * length as f64);
        let model = Model { bits: fit.bits() + written, products, fit };
        if self.best[length].as_ref().is_none_or(|best| model.bits < best.bits) {
            self.best[length] = Some(model.clone());
        }
        let waiting = &mut self.waiting[length];
        waiting.insert(waiting.partition_point(|other| other.bits > model.bits), model.clone());
        waiting.drain(..waiting.len().saturating_sub(WAITING));
        Some(model)
    }

    /// Visits a model, and what is left as its least significant products go.
    fn visit_and_prune(&mut self, products: Vec<Product>, start: &Fit) {
        let mut next = self.visit(products, start);
        while let Some(Model { mut products, fit, bits }) = next {
            let weakest = (0..products.len()).min_by(|&a, &b| fit.significance(a).total_cmp(&fit.significance(b)));
            let Some(weakest) = weakest.filter(|&at| fit.significance(at) < 6.0) else { return };
            products.remove(weakest);
            next = self.visit(products, &fit).filter(|pruned| pruned.bits < bits);
        }
    }

    /// With `is_wide`, it also tries each product of two columns, neither of which may show alone.
    fn expand(&mut self, model: &Model, is_wide: bool) {
        let Some(basis) = Basis::new(&self.features(&model.products), model.fit.weights()) else { return };
        let (residual, all) = (basis.project(&self.target.values).1, self.atoms.list.len());
        // Each stem has the product that it came from, and the number of atoms that may join it.
        let mut stems: Vec<(Product, Option<usize>, usize)> = Vec::new();
        for (at, product) in model.products.iter().enumerate() {
            stems.push((product.clone(), Some(at), all));
            stems.extend(product.iter().map(|&(atom, power)| (times(product, atom, -power.signum()), Some(at), all)));
        }
        stems.push((Product::new(), None, all));
        let columns = (0..self.atoms.columns).filter(|_| is_wide);
        stems.extend(columns.map(|column| (Product::from_slice(&[(column, 1)]), None, self.atoms.columns)));

        let mut rated: Vec<(f64, Product, Option<usize>)> = Vec::new();
        for (at, (stem, origin, count)) in stems.iter().enumerate() {
            if stems[..at].iter().any(|other| other.0 == *stem) {
                continue;
            }
            let (weighted, ones) = (product(&self.feature(stem), &basis.weights), vec![1.0; residual.len()]);
            let mut gains = vec![(gain(&weighted, &ones, &residual, &basis.orthonormal), 0, 0)];
            for (id, atom) in self.atoms.list[..*count].iter().enumerate() {
                for (exponent, values) in
                    [(1, &atom.values), (-1, &atom.reciprocals)].into_iter().filter(|f| !f.1.is_empty())
                {
                    // Where two explain alike, the shorter is likelier.
                    let gain = gain(&weighted, values, &residual, &basis.orthonormal) / (1.0 + atom.bits / 400.0);
                    gains.push((gain, id, exponent));
                }
            }
            self.effort += (gains.len() * (30 + residual.len() * (model.products.len() + 4) / 8)) as Effort;
            gains.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
            let grown = gains.into_iter().map(|(gain, atom, exponent)| (gain, times(stem, atom, exponent), *origin));
            let is_short = |product: &Product| product.iter().map(|factor| factor.1.abs()).sum::<i32>() <= MOST_FACTORS;
            rated.extend(grown.filter(|(gain, product, _)| *gain > 0.0 && is_short(product)).take(2));
        }
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        rated.dedup_by(|a, b| a.1 == b.1);
        for (_, product, origin) in rated.into_iter().take(TRIED) {
            let mut products = [&model.products[..], &[product]].concat();
            self.visit_and_prune(products.clone(), &model.fit);
            if let Some(origin) = origin {
                products.remove(origin);
                self.visit_and_prune(products, &model.fit);
            }
        }
    }
}

/// How much of the squared residual the product of two columns would explain, beside the axes.
#[multiversion(targets("x86_64+avx2"))]
fn gain(stem: &[f64], factor: &[f64], residual: &[f64], axes: &[Vec<f64>]) -> f64 {
    let column: Vec<f64> = stem.iter().zip(factor).map(|(a, b)| a * b).collect();
    let (length, mut known) = (dot(&column, &column), 0.0);
    for axis in axes {
        known += dot(axis, &column).powi(2);
    }
    if length - known > 1e-11 * length { dot(residual, &column).powi(2) / (length - known) } else { 0.0 }
}
