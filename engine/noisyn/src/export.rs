//! Programs as code that stands alone.

use noisyn_export::Export;

use crate::{Engine, Program, Result};

impl Engine {
    /// The program as source code that needs nothing but its language's standard library.
    pub fn export(&self, program: &Program, export: &Export) -> Result<String> {
        let inputs: Vec<_> = program.inputs().iter().map(|field| (field.name.clone(), field.ty)).collect();
        Ok(export.write(program.term(), &inputs, self.registry())?)
    }
}
