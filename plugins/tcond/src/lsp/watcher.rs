//! Keeps the caches of the workspace's folders current, away from the thread that answers the editor.
//!
//! It compares the files' times whenever the editor reports a change, and every few seconds for changes that the
//! editor does not see, such as a checkout.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::project::alone;
use crate::{Model, Project};

const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
/// Unasked, the thread rests this many times as long as it worked.
const REST: u32 = 50;

#[derive(Clone, Default)]
struct State {
    roots: Vec<(PathBuf, Option<Arc<Project>>)>,
    open: Vec<PathBuf>,
}

/// The thread ends when this is dropped.
pub(super) struct Watcher {
    state: Arc<Mutex<State>>,
    alarm: SyncSender<()>,
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watcher {
    pub fn start(model: &Model, roots: Vec<PathBuf>) -> Self {
        let (alarm, alarms) = sync_channel(1);
        let watcher = Self { state: Arc::default(), alarm };
        watcher.change_roots(roots, &[]);
        let (model, state) = (model.clone(), watcher.state.clone());
        std::thread::spawn(move || {
            let mut pause = SHORTEST_PAUSE;
            while alarms.recv_timeout(pause) != Err(RecvTimeoutError::Disconnected) {
                pause = (REST * refresh(&model, &state)).max(SHORTEST_PAUSE);
            }
        });
        watcher
    }

    pub fn wake(&self) {
        // If the alarm is set already, once is enough.
        self.alarm.try_send(()).ok();
    }

    pub fn change_roots(&self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        let mut state = lock(&self.state);
        state.roots.retain(|(root, _)| !removed.contains(root));
        state.roots.extend(added.into_iter().map(|root| (root, None)));
        self.wake();
    }

    pub fn set_open(&self, path: &Path, is_open: bool) {
        let mut state = lock(&self.state);
        state.open.retain(|open| open != path);
        state.open.extend(is_open.then(|| path.into()));
        self.wake();
    }

    /// The cache of the innermost folder that holds a file, or else of the first; none until it has been read.
    pub fn project_of(&self, path: &Path) -> Option<Arc<Project>> {
        let state = lock(&self.state);
        let holders = state.roots.iter().filter(|(root, _)| path.starts_with(root));
        holders.max_by_key(|(root, _)| root.as_os_str().len()).or(state.roots.first())?.1.clone()
    }
}

/// Reads again the folders that have changed. Returns the time that it took to find those that have not.
fn refresh(model: &Model, state: &Mutex<State>) -> Duration {
    let (State { roots, open }, mut checking) = (lock(state).clone(), Duration::ZERO);
    for (root, project) in roots {
        let start = Instant::now();
        let current = project.filter(|project| !project.is_stale(model));
        checking += start.elapsed();
        let project = current.or_else(|| Project::open(model, &root, &alone()).ok().map(Arc::new));
        if let Some(project) = &project {
            // Counts the open files' own shares now, so that no request waits for that.
            open.iter().for_each(|path| _ = project.scope(model, &project.relative(path)));
        }
        let mut state = lock(state);
        state.roots.iter_mut().filter(|known| known.0 == root).for_each(|known| known.1.clone_from(&project));
    }
    checking
}
