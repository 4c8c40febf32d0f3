//! How training shares out its memory. The steps run one after another, and each keeps to parts of the limit.
//!
//! | Step | Holds |
//! |---|---|
//! | Learning programs | The trees of the lesson |
//! | Counting | The counts, the names and one batch of files |
//! | Building tables | The same counts, pruned; the model's table, and one for each fold |
//! | Learning the ranker | Those tables, the cases and the study of one project |

use noisyn_plugin::{Control, Result, bail};

use crate::Corpus;

const LEAST: usize = 100 << 20;
/// The process itself, with the networks and their gradients.
const FIXED: usize = 32 << 20;
const PER_FILE: usize = 200;
/// For parsing, and for scoring a program.
const PER_THREAD: usize = 128 << 20;
/// The most bytes of counts in a model. Checking more would make it slow to open.
const LARGEST_TABLE: usize = 80 << 20;

/// The most threads that training can use within this many bytes.
pub fn threads_within(memory: usize) -> usize {
    (memory / PER_THREAD).max(1)
}

/// The bytes that are left for training on a corpus. No part of it depends on the threads, so the model does not.
#[derive(Clone, Copy)]
pub(crate) struct Budget(usize);

impl Budget {
    pub fn new(corpus: &Corpus, control: &Control) -> Result<Self> {
        let (memory, list) = (control.limits().memory, PER_FILE * corpus.len());
        let least = LEAST.max(2 * (FIXED + list));
        if memory < least {
            bail!("training on these files needs at least {}M of memory; raise `--memory`", least.div_ceil(1 << 20));
        }
        Ok(Self(memory - FIXED - list))
    }

    /// The source text of one file that is parsed. A parse takes some 60 bytes for each.
    pub fn file_text(self) -> usize {
        self.0 / 400
    }

    /// The source text in a lesson, whose trees take some 20 bytes for each.
    pub fn lesson_text(self) -> usize {
        self.0 / 60
    }

    /// The source text that is counted at once.
    pub fn batch_text(self) -> usize {
        (self.0 / 600).min(2 << 20)
    }

    /// The source text of a project that the ranker studies.
    pub fn study_text(self) -> usize {
        (self.0 / 320).min(6 << 20)
    }

    pub fn counts(self) -> usize {
        self.0 / 20 * 9
    }

    pub fn names(self) -> usize {
        self.0 / 12
    }

    pub fn table(self) -> usize {
        (self.0 / 24).min(LARGEST_TABLE)
    }

    pub fn cases(self) -> usize {
        self.0 / 2
    }
}

/// Hands freed memory back to the system. glibc would keep one step's small blocks beside the next step's large ones.
pub(crate) fn release_memory() {
    // SAFETY: the call has no preconditions.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0)
    };
}
