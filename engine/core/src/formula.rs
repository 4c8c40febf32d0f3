//! Arithmetic over named quantities, in which costs and regularizers are written.

/// A function that a [`Formula`] may apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    /// 1 if the first operand is less than the second, and otherwise 0.
    Less,
    /// The logarithm of the first operand to the base of the second.
    Log,
}

/// A real-valued expression over variables of type `V`.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Formula<V> {
    Number(f64),
    Variable(V),
    Apply(Function, Box<[Formula<V>; 2]>),
}

impl<V> Formula<V> {
    /// A function of two formulas.
    pub fn apply(function: Function, left: Self, right: Self) -> Self {
        Self::Apply(function, Box::new([left, right]))
    }

    /// The value, given that of each variable.
    pub fn evaluate(&self, variable: &impl Fn(&V) -> f64) -> f64 {
        let (function, a, b) = match self {
            Self::Number(number) => return *number,
            Self::Variable(name) => return variable(name),
            Self::Apply(function, parts) => (function, parts[0].evaluate(variable), parts[1].evaluate(variable)),
        };
        match function {
            Function::Add => a + b,
            Function::Subtract => a - b,
            Function::Multiply => a * b,
            Function::Divide => a / b,
            Function::Power => a.powf(b),
            Function::Min => a.min(b),
            Function::Max => a.max(b),
            Function::Less => f64::from(a < b),
            Function::Log => a.log(b),
        }
    }

    /// Whether any variable passes the test.
    pub fn uses(&self, test: &impl Fn(&V) -> bool) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Variable(name) => test(name),
            Self::Apply(_, parts) => parts.iter().any(|part| part.uses(test)),
        }
    }

    fn constant(&self) -> Option<f64> {
        (!self.uses(&|_| true)).then(|| self.evaluate(&|_| 0.0))
    }

    /// Whether it is certainly not negative, and never falls as its variables, which are not negative, rise.
    pub(crate) fn is_rising(&self) -> bool {
        use Function::*;
        match (self.constant(), self) {
            (Some(number), _) => number >= 0.0,
            (_, Self::Apply(Add | Multiply | Min | Max, parts)) => parts.iter().all(Self::is_rising),
            (_, Self::Apply(Divide | Power, parts)) => parts[0].is_rising() && parts[1].constant() > Some(0.0),
            (_, Self::Apply(Less, parts)) => parts[0].constant().is_some() && parts[1].is_rising(),
            (_, formula) => matches!(formula, Self::Variable(_)),
        }
    }

    /// Whether it is certainly a constant plus multiples of its variables.
    pub(crate) fn is_linear(&self) -> bool {
        let scaled = |part: &Self, factor: &Self| part.is_linear() && factor.constant().is_some();
        match self {
            Self::Apply(Function::Add, parts) => parts.iter().all(Self::is_linear),
            Self::Apply(Function::Multiply, parts) => scaled(&parts[0], &parts[1]) || scaled(&parts[1], &parts[0]),
            Self::Apply(Function::Divide, parts) => scaled(&parts[0], &parts[1]),
            Self::Apply(..) => self.constant().is_some(),
            _ => true,
        }
    }
}
