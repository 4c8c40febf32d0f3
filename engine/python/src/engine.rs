//! The engine, and the searches that it runs.

use std::path::PathBuf;
use std::sync::Arc;

use noisyn::{Ask, Evidence, Field, Learn, Loss, Question, Reply, Signature, Simplify, Sygus, Value};
use pyo3::exceptions::PyEOFError;
use pyo3::prelude::*;

use crate::call::{Caller, Options, Raised, exception, json, run};
use crate::program::{Program, Report};
use crate::table::Table;
use crate::value::{Kind, call_on, read_result};

/// It never changes: adding to it gives another, so that searches on other threads go on undisturbed.
#[pyclass(frozen, module = "noisyn._native")]
#[derive(Clone)]
pub struct Engine {
    pub inner: Arc<noisyn::Engine>,
    pub raised: Raised,
}

impl Engine {
    fn with(&self, add: impl FnOnce(&mut noisyn::Engine) -> noisyn::Result<()>) -> PyResult<Self> {
        let mut engine = self.clone();
        add(Arc::make_mut(&mut engine.inner)).map_err(exception)?;
        Ok(engine)
    }

    fn loss(&self, function: Py<PyAny>) -> Loss {
        let raised = self.raised.clone();
        Arc::new(move |predicted, expected, ty| {
            // A row without a prediction is wrong, whatever the loss, and a function would trip over its `None`.
            if *predicted == Value::Undefined {
                return Ok(f64::NAN);
            }
            raised.catch(|py| call_on(function.bind(py), [(predicted, ty), (expected, ty)])?.extract())
        })
    }
}

/// Asks on the caller's thread, where a prompt can be interrupted and a debugger or database is at home.
fn answer(
    caller: &Caller,
    oracle: Arc<Py<PyAny>>,
    question: &Question,
    kinds: Vec<Option<Kind>>,
) -> noisyn::Result<Reply> {
    let inputs: Vec<_> = question.inputs.iter().map(|(field, cell)| ((*field).clone(), cell.clone())).collect();
    let output = question.output.clone();
    caller.call(move |py| {
        let argument = |((field, cell), kind): (&(Field, String), Option<Kind>)| match kind {
            Some(kind) => kind.read(py, cell),
            None => Kind::of(field.ty).object(py, &field.parse(cell).unwrap_or(Value::Undefined), field.ty),
        };
        let arguments = inputs.iter().zip(kinds).map(argument).collect::<PyResult<Vec<_>>>()?;
        match oracle.bind(py).call1(pyo3::types::PyTuple::new(py, arguments)?) {
            Err(error) if error.is_instance_of::<PyEOFError>(py) => Ok(Reply::Stop),
            Ok(answer) if answer.is_none() => Ok(Reply::Skip),
            answer => Ok(output.format(&read_result(&answer?, &output)?).map_or(Reply::Skip, Reply::Answer)),
        }
    })
}

#[pymethods]
impl Engine {
    #[new]
    fn new() -> Self {
        Self { inner: Arc::default(), raised: Raised::default() }
    }

    fn with_plugin(&self, path: PathBuf) -> PyResult<Self> {
        self.with(|engine| engine.load_plugin(path))
    }

    fn with_operator(&self, signature: &str, function: Py<PyAny>) -> PyResult<Self> {
        let (signature, raised) = (signature.parse::<Signature>().map_err(exception)?, self.raised.clone());
        let (types, result) = (signature.operands.clone(), Field::new(&signature.name, signature.result));
        let call = move |values: &[Value]| {
            raised.catch(|py| {
                read_result(&call_on(function.bind(py), values.iter().zip(types.iter().copied()))?, &result)
            })
        };
        self.with(|engine| {
            engine.add_operator(signature, call);
            Ok(())
        })
    }

    fn learn(&self, py: Python, table: &Table, loss: Option<Py<PyAny>>, options: Options) -> PyResult<Report> {
        let loss = loss.map(|function| self.loss(function));
        let inner = run(py, &self.raised, |caller| {
            self.inner.learn(&table.inner, &Learn { loss, ..caller.configure(&self.inner, options)? })
        })?;
        Ok(Report { engine: self.clone(), kind: table.kind(&inner.target), inner })
    }

    fn ask(&self, py: Python, oracle: Py<PyAny>, table: Option<&Table>, options: Options) -> PyResult<Report> {
        let (oracle, kind) = (Arc::new(oracle), |name: &str| table?.kind(name));
        let inner = run(py, &self.raised, |caller| {
            let ask: Ask = caller.configure(&self.inner, options)?;
            let oracle = &mut |question: &Question| {
                let kinds = question.inputs.iter().map(|(field, _)| kind(&field.name)).collect();
                answer(caller, oracle.clone(), question, kinds)
            };
            match table {
                Some(table) => Ok(self.inner.ask_table(&table.inner, &ask, oracle)?.0),
                None => self.inner.ask(&ask, oracle),
            }
        })?;
        Ok(Report { engine: self.clone(), kind: kind(&inner.target), inner })
    }

    fn sygus(&self, py: Python, source: &str, options: Options) -> PyResult<String> {
        run(py, &self.raised, |caller| {
            Ok(self.inner.sygus("source", source, &caller.configure::<Sygus>(&self.inner, options)?)?.to_string())
        })
    }

    fn simplify(&self, py: Python, expression: &str, options: Options) -> PyResult<(Program, bool)> {
        let simplified = run(py, &self.raised, |caller| {
            self.inner.simplify(expression, &caller.configure::<Simplify>(&self.inner, options)?)
        })?;
        let is_proved = simplified.evidence == Evidence::Proved;
        Ok((Program { engine: self.clone(), inner: simplified.program, kind: None }, is_proved))
    }

    fn solve(&self, py: Python, spec: &str, options: Options) -> PyResult<String> {
        run(py, &self.raised, |caller| {
            json(&self.inner.solve_domain(&self.inner.spec_or_yaml(spec)?, &caller.configure(&self.inner, options)?)?)
        })
    }

    fn listing(&self) -> PyResult<String> {
        self.inner.list().and_then(|sections| json(&sections)).map_err(exception)
    }

    fn spec(&self, name: &str) -> PyResult<String> {
        Ok(self.inner.spec(name).map_err(exception)?.source().into())
    }

    fn check(&self, py: Python, spec: &str) -> PyResult<String> {
        run(py, &self.raised, |_| self.inner.check(&self.inner.spec_or_yaml(spec)?))
    }

    fn check_sygus(&self, py: Python, source: &str) -> PyResult<String> {
        run(py, &self.raised, |_| self.inner.check_sygus("source", source))
    }

    fn check_plugin(&self, py: Python, path: PathBuf, spec: Option<&str>, seed: u64) -> PyResult<String> {
        run(py, &self.raised, |_| {
            let spec = spec.map(|spec| self.inner.spec_or_yaml(spec)).transpose()?;
            json(&self.inner.check_plugin(path, spec.as_ref(), seed)?)
        })
    }

    fn load(&self, path: PathBuf) -> PyResult<Program> {
        Ok(Program { engine: self.clone(), inner: self.inner.load(path).map_err(exception)?, kind: None })
    }

    fn load_json(&self, json: &str, kind: Option<&str>) -> PyResult<Program> {
        let inner = self.inner.load_json(json).map_err(exception)?;
        Ok(Program { engine: self.clone(), inner, kind: kind.and_then(Kind::named) })
    }
}
