//! The operators that a spec defines. One whose parameters have no types is checked anew for each use.

use noisyn_core::{Op, Operator, Semantics, Type};

use super::{Checker, Scope};
use crate::error::{Fault, Span, at_most};
use crate::limits::NAMES;
use crate::syntax::Definition;

impl<'a> Checker<'a> {
    /// Adds one of the spec's operators. If its parameters have types it is checked now, and otherwise at each call.
    pub fn define(&mut self, definition: &'a Definition) -> Result<(), Fault> {
        let Definition { name, parameters, body, .. } = definition;
        at_most(NAMES, self.definitions.len() + 1, "operators", &name.span)?;
        at_most(NAMES, parameters.len(), "parameters", &name.span)?;
        if let Some((twice, _)) = parameters.iter().enumerate().find_map(|(index, parameter)| {
            parameters[..index].iter().any(|(earlier, _)| earlier.text == parameter.0.text).then_some(parameter)
        }) {
            return Err(Fault::new(&twice.span, format!("`{}` is a parameter twice", twice.text)).help("rename one"));
        }
        if self.definition(&name.text).is_some() {
            return Err(Fault::new(&name.span, format!("`{}` is defined twice", name.text)).help("rename one of them"));
        }
        self.definitions.push((definition, Vec::new()));
        self.visible = self.definitions.len();
        let declared = self.parameter_types(definition)?;
        let untyped = body.is_none().then_some(Type::Opaque);
        match declared.into_iter().map(|ty| ty.or(untyped)).collect::<Option<Vec<_>>>() {
            Some(types) => self.instantiate(self.visible - 1, &types).map(drop),
            None => Ok(()),
        }
    }

    /// Checks the body of an operator that takes any types, to find why no call of it succeeds.
    pub fn check_unused(&mut self, index: usize) -> Result<(), Fault> {
        let (definition, instances) = &self.definitions[index];
        if !instances.is_empty() {
            return Ok(());
        }
        let declared = self.parameter_types(definition)?;
        let mut at = |ty| self.instantiate(index, &declared.iter().map(|own| own.unwrap_or(ty)).collect::<Vec<_>>());
        // With no call to go by, only a mistake that no types would mend is certain.
        match at(Type::bits(32)) {
            Err(fault) if fault.message.starts_with("unknown") => Err(fault),
            _ => Ok(()),
        }
    }

    pub fn defined_names(&self) -> impl Iterator<Item = &'a str> {
        self.definitions[..self.visible].iter().map(|&(definition, _)| &*definition.name.text)
    }

    pub(super) fn definition(&self, name: &str) -> Option<usize> {
        self.defined_names().position(|own| own == name)
    }

    fn parameter_types(&mut self, definition: &Definition) -> Result<Vec<Option<Type>>, Fault> {
        let declared = definition.parameters.iter().map(|(_, ty)| ty.as_ref());
        declared.map(|ty| ty.map(|ty| self.named_type(&ty.text, &ty.span)).transpose()).collect()
    }

    /// The spec's own operator with this name, or else the library's.
    pub(super) fn resolve(
        &mut self,
        name: &str,
        indices: &[u32],
        types: &[Type],
        at: &Span,
    ) -> Result<Option<Op>, Fault> {
        let Some(index) = self.definition(name) else { return self.operators.resolve(name, indices, types, at) };
        let declared = self.parameter_types(self.definitions[index].0)?;
        let fits =
            declared.len() == types.len() && declared.iter().zip(types).all(|(d, ty)| d.is_none_or(|d| d == *ty));
        let at_call =
            |fault: Fault| Fault { span: at.clone(), message: format!("in `{name}`: {}", fault.message), ..fault };
        (fits && indices.is_empty()).then(|| self.instantiate(index, types).map_err(at_call)).transpose()
    }

    fn instantiate(&mut self, index: usize, types: &[Type]) -> Result<Op, Fault> {
        let (Definition { name, parameters, result, body }, instances) = &self.definitions[index];
        if let Some(op) = instances.iter().find(|op| op.operands == types) {
            return Ok(op.clone());
        }
        let result = result.as_ref().map(|ty| self.named_type(&ty.text, &ty.span)).transpose()?;
        let op = if let Some(body) = body {
            let holes: Vec<_> =
                parameters.iter().map(|(name, _)| name.text.clone()).zip(types.iter().copied()).collect();
            let visible = std::mem::replace(&mut self.visible, index);
            let checked = self.check(body, &Scope { holes: &holes, ..Scope::default() }, result);
            self.visible = visible;
            self.operators.define(&name.text, types, checked?.term, &name.span)?
        } else {
            Operator::with_semantics(&name.text, types, result.unwrap_or(Type::Opaque), Semantics::Opaque).into()
        };
        self.definitions[index].1.push(op.clone());
        Ok(op)
    }
}
