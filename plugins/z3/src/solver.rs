//! One query to Z3: a script in SMT-LIB goes in, and the values of some of its constants come out.

use std::ffi::CStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use noisyn_plugin::{Error, Host, Result, Type, Value, smtlib};
use z3::ast::{BV, Bool, Int};
use z3::{Config, Context, Model, Params, SatResult, Solver, Tactic};

/// How often a running query asks whether to stop.
const POLL: Duration = Duration::from_millis(5);

/// Z3 recurses over terms.
const STACK: usize = 16 << 20;
/// What a process holds once it has a context, and how much of that Z3 counts itself.
const IDLE: usize = 64 << 20;
const IDLE_AS_COUNTED: usize = 24 << 20;
/// Z3 checks its memory only between steps, one of which may double a table. Peaks of 2.5 times its limit were seen.
const OVERSHOOT: f64 = 2.8;
/// The memory that reading a byte of a script takes, which Z3 does not check.
const PER_BYTE: usize = 40;

/// Straight to the SAT solver. On synthesis queries this is many times faster than Z3's default strategy.
const BIT_BLAST: [&str; 5] = ["simplify", "solve-eqs", "card2bv", "bit-blast", "sat"];

/// What Z3 says of a query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It holds with these values of the wanted constants.
    Sat(Vec<Value>),
    /// It holds for no values.
    Unsat,
    /// Z3 was stopped or gave up, which says nothing about the query.
    Unknown,
    /// It takes more memory than the budget has, which says nothing either.
    OutOfMemory,
}

/// How much one query may take.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Z3's own steps, which unlike seconds are the same on every run. A second is several million.
    pub steps: Option<u32>,
    /// Bytes.
    pub memory: usize,
}

impl Budget {
    /// The longest script that Z3 can read within the memory.
    pub(crate) fn longest_script(self) -> usize {
        self.memory.saturating_sub(IDLE) / PER_BYTE
    }

    /// The limit to give Z3. It counts what all the contexts of the process hold.
    fn megabytes(self) -> u32 {
        ((IDLE_AS_COUNTED as f64 + self.memory.saturating_sub(IDLE) as f64 / OVERSHOOT) / f64::from(1 << 20)) as u32
    }
}

/// Declarations and assertions over Booleans, bit-vectors and integers.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// Their text in SMT-LIB.
    pub script: String,
    /// The constants whose values are wanted.
    pub wanted: Vec<(String, Type)>,
    /// Whether any term is an integer, so that the query cannot be turned into bits.
    pub has_integers: bool,
}

impl Query {
    /// Declares a constant whose value is wanted, and returns its place in the answer.
    pub fn declare(&mut self, name: &str, ty: Type) -> Result<usize> {
        self.script += &format!("(declare-const {name} {})\n", smtlib::sort(ty)?);
        self.wanted.push((name.to_owned(), ty));
        Ok(self.wanted.len() - 1)
    }

    /// Asserts a formula.
    pub fn assert(&mut self, formula: impl AsRef<str>) {
        self.script.extend(["(assert ", formula.as_ref(), ")\n"]);
    }

    /// Runs Z3 until it answers, the budget is spent or the host says to stop.
    pub fn solve(&self, budget: Budget, host: &dyn Host) -> Result<Answer> {
        crate::library::open()?;
        if self.script.len() > budget.longest_script() {
            return Ok(Answer::OutOfMemory);
        }
        // Z3 cannot be interrupted while it reads a script or frees its memory, which may take seconds. So it has a
        // thread of its own, which is left to wind down when the host says to stop.
        let (stop, (alive, running)) = (Arc::new(AtomicBool::new(false)), mpsc::channel::<()>());
        let (query, is_stopped) = (self.clone(), stop.clone());
        let work = move || {
            let _alive = alive;
            // A context of its own, because one that was interrupted refuses further work.
            z3::with_z3_config(&Config::new(), || query.run(budget, &is_stopped))
        };
        let worker = thread::Builder::new().stack_size(STACK).spawn(work);
        let worker = worker.map_err(|error| Error::new(format!("cannot start a thread for Z3: {error}")))?;
        while running.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            if host.should_stop() {
                stop.store(true, Ordering::Relaxed);
                return Ok(Answer::Unknown);
            }
        }
        // The `z3` crate panics where Z3 fails to make an object, as it does when memory runs out.
        worker.join().unwrap_or_else(|_| Err(Error::new("Z3 could not go on")))
    }

    fn run(&self, budget: Budget, stop: &AtomicBool) -> Result<Answer> {
        let context = Context::thread_local();
        let tactic = BIT_BLAST.iter().filter(|_| !self.has_integers).map(|name| Tactic::new(name));
        let solver = tactic.reduce(|all, next| all.and_then(&next)).map_or_else(Solver::new, |all| all.solver());
        let mut params = Params::new();
        // Ctrl-C belongs to the host.
        params.set_bool("ctrl_c", false);
        params.set_u32("max_memory", budget.megabytes());
        params.set_u32("rlimit", budget.steps.unwrap_or(0));
        solver.set_params(&params);
        last_error(&context)?;
        solver.from_string(&*self.script);
        last_error(&context)?;

        let handle = &context.handle();
        let (done, running) = mpsc::channel::<()>();
        let result = thread::scope(|scope| {
            scope.spawn(move || {
                while running.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    if stop.load(Ordering::Relaxed) {
                        handle.interrupt();
                    }
                }
            });
            let _done = done;
            solver.check()
        });
        Ok(match result {
            _ if stop.load(Ordering::Relaxed) => Answer::Unknown,
            SatResult::Unsat => Answer::Unsat,
            SatResult::Sat => {
                solver.get_model().and_then(|model| self.values(&model)).map_or(Answer::Unknown, Answer::Sat)
            }
            SatResult::Unknown if solver.get_reason_unknown().is_some_and(|why| why.contains("mem")) => {
                Answer::OutOfMemory
            }
            SatResult::Unknown => Answer::Unknown,
        })
    }

    fn values(&self, model: &Model) -> Option<Vec<Value>> {
        let value = |name: &str, ty| match ty {
            Type::Bool => model.eval(&Bool::new_const(name), true)?.as_bool().map(Value::Bool),
            Type::Bits { width, .. } => model.eval(&BV::new_const(name, width.into()), true)?.as_u64().map(Value::Bits),
            Type::Int => model.eval(&Int::new_const(name), true)?.as_i64().map(|number| Value::Int(number.into())),
            _ => None,
        };
        self.wanted.iter().map(|(name, ty)| value(name, *ty)).collect()
    }
}

/// The `z3` crate turns off Z3's error handler, which would end the process, and does not look at the code left behind.
fn last_error(context: &Context) -> Result<()> {
    let context = context.get_z3_context();
    // SAFETY: the context is alive, and Z3 keeps the message until its next call.
    let message = unsafe {
        match z3_sys::Z3_get_error_code(context) {
            z3_sys::ErrorCode::Ok => return Ok(()),
            code => CStr::from_ptr(z3_sys::Z3_get_error_msg(context, code)).to_string_lossy().into_owned(),
        }
    };
    Err(Error::new(format!("Z3 refused a query: {}", message.trim())))
}
