//! The cache of a project: the counts of the files around the one that is being edited.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use foldhash::HashMap;
use noisyn_plugin::{Control, Host, Limits, Result, parallel_map};

use crate::corpus::{Source, walk};
use crate::ensemble::{Context, Ensemble, context};
use crate::program::{Instruction, View};
use crate::rank::Scope;
use crate::store::{Counting, Counts, Table, Tally, Vocabulary};
use crate::symbol::{Symbol, mix, stem, symbol};
use crate::syntax::{Flags, NodeId, Reader, Tree};
use crate::{Corpus, Model, Target};

/// The most source text in a cache, which takes some 30 times as much memory.
const MOST_BYTES: usize = 16 << 20;

/// What a project counts besides the programs' contexts.
#[derive(Clone, Copy)]
pub(crate) enum Topic {
    /// Every name, in any role.
    Mentioned,
    /// The names that get a meaning somewhere.
    Defined,
    /// The names defined in a file, class or object with this [`stem`].
    DefinedIn(Symbol),
    /// The sites in a folder.
    Folder(Target, Symbol),
    /// The sites in a folder that have this name on their left.
    FolderAfter(Target, Symbol, Symbol),
}

impl Topic {
    pub fn context(self) -> Context {
        let parts = match self {
            Self::Mentioned => [0; 3],
            Self::Defined => [1, 0, 0],
            Self::DefinedIn(owner) => [2, owner, 0],
            Self::Folder(target, folder) => [3 + target as u32, folder, 0],
            Self::FolderAfter(target, folder, name) => [8 + target as u32, folder, name],
        };
        context(parts.into_iter().fold(!0, |hash, part| mix(hash, part.into())))
    }
}

/// The stems of the names under which a definition stands: `Map` and `zoom` for `x` in `Map.zoom = { x: 1 }`.
pub(crate) fn owners(tree: &Tree, definition: NodeId) -> impl Iterator<Item = Symbol> {
    let ancestors = std::iter::successors(Some(definition), |&id| tree.get(id).map(|node| node.parent));
    let titles = ancestors.skip(1).take(8).filter_map(move |id| match tree.get(id)?.flags {
        flags if flags.contains(Flags::DECLARES) => Some([id, id]),
        flags if flags.contains(Flags::BINDS) => {
            Some([tree.get(id + 1)?.name, (id..=definition).find(|&id| tree[id].value != 0)?])
        }
        _ => None,
    });
    titles.flatten().filter(move |&title| title < definition).map(|title| stem(tree.text(title)))
}

pub(crate) fn folder(path: &Path) -> Symbol {
    symbol(&path.parent().unwrap_or(path).to_string_lossy())
}

/// The name on the left of a site.
pub(crate) fn name_on_left(view: View) -> Symbol {
    view.read(Instruction::WriteName, view.step(Instruction::Left, view.cursor)).value
}

/// What one file adds to a project.
pub(crate) fn tally(tree: &Tree, path: &Path, ensembles: &[Ensemble]) -> Tally {
    let (mut tally, folder) = (Tally::default(), folder(path));
    for ensemble in ensembles {
        tally.add_sites(tree, ensemble);
        tally.add_hints(tree, ensemble.target);
        for &cursor in tree.sites(ensemble.target) {
            let left = name_on_left(View { tree, cursor });
            tally.add(Topic::Folder(ensemble.target, folder).context(), tree, cursor);
            tally.add(Topic::FolderAfter(ensemble.target, folder, left).context(), tree, cursor);
        }
    }
    // A module goes by the name of its file, or by that of its folder.
    let modules: Vec<_> = path.iter().rev().take(2).map(|name| stem(&name.to_string_lossy())).collect();
    for (id, node) in (0..).zip(&tree.nodes).filter(|(_, node)| node.flags.contains(Flags::WORD)) {
        tally.add(Topic::Mentioned.context(), tree, id);
        if node.flags.contains(Flags::DEFINES) {
            tally.add(Topic::Defined.context(), tree, id);
            let owners = owners(tree, id).chain(modules.iter().copied());
            owners.for_each(|owner| tally.add(Topic::DefinedIn(owner).context(), tree, id));
        }
    }
    tally.finish(Counting::Files, 0)
}

/// The table of some tallies, and their names.
pub(crate) fn tabulate(tallies: Vec<Tally>, host: &dyn Host) -> (Table<'static>, Vocabulary<'static>) {
    let mut counts = Counts::new(0);
    counts.add(tallies, host);
    counts.settle(host);
    (Table::new(&counts, 1, None), counts.vocabulary())
}

/// A host that stays on the calling thread.
pub(crate) fn alone() -> Control {
    Control::new(Limits { threads: Some(1), ..Limits::default() })
}

type Stamps = Vec<(PathBuf, Option<(SystemTime, u64)>)>;

/// The counts of a project's files as they are on disk, for one model. It is shared between threads, and replaced
/// when it [`is_stale`](Self::is_stale).
pub struct Project {
    root: PathBuf,
    stamps: Stamps,
    table: Table<'static>,
    vocabulary: Vocabulary<'static>,
    /// Each file's text, and its own counts once they were needed.
    files: HashMap<PathBuf, (String, OnceLock<Table<'static>>)>,
}

impl Project {
    /// Reads the files under a folder. Of more than 16 MiB, it reads those that changed last.
    pub fn open(model: &Model, root: impl AsRef<Path>, host: &dyn Host) -> Result<Self> {
        let root = root.as_ref().canonicalize().unwrap_or_else(|_| root.as_ref().into());
        let stamps = stamps(model, &root)?;
        let mut corpus = Corpus::of(&root, stamps.iter().map(|(path, _)| path.clone()), host);
        let changed: HashMap<_, _> = stamps.iter().map(|(path, stamp)| (path, stamp)).collect();
        corpus.files.sort_by_cached_key(|file| std::cmp::Reverse(changed.get(&file.path)));
        let project = Self::of(model, &corpus, &corpus.files, host);
        Ok(Self { root, stamps, ..project })
    }

    pub(crate) fn of(model: &Model, corpus: &Corpus, files: &[Source], host: &dyn Host) -> Self {
        let mut bytes = 0;
        let fitting = files.iter().take_while(|file| {
            bytes += file.bytes;
            bytes <= MOST_BYTES
        });
        let texts: Vec<_> = fitting.filter_map(|file| Some((file.path.clone(), corpus.read(file).ok()?))).collect();
        let tallies = parallel_map(host, texts.len(), |index| count(model, &texts[index].0, &texts[index].1));
        let (table, vocabulary) = tabulate(tallies, host);
        let files = texts.into_iter().map(|(path, text)| (path, (text, OnceLock::new()))).collect();
        Self { root: PathBuf::new(), stamps: Vec::new(), table, vocabulary, files }
    }

    /// Whether a file has been added, removed or changed since the project was read.
    pub fn is_stale(&self, model: &Model) -> bool {
        stamps(model, &self.root).is_ok_and(|stamps| stamps != self.stamps)
    }

    /// A path from the project's root, however it was spelled. The file need not exist.
    pub(crate) fn relative(&self, path: &Path) -> PathBuf {
        if self.root.as_os_str().is_empty() {
            return path.into();
        }
        let in_folder = || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
        let real = path.canonicalize().ok().or_else(in_folder).unwrap_or_default();
        real.strip_prefix(&self.root).unwrap_or(path).into()
    }

    /// The counts for completing in a file. What its saved version added is taken out again, since that may hold the
    /// very answer, and the text at hand is newer.
    pub(crate) fn scope(&self, model: &Model, relative: &Path) -> Scope<'_> {
        let own = self.files.get(relative);
        let less = own.map(|(text, table)| table.get_or_init(|| Table::of_file(&count(model, relative, text))));
        Scope { table: &self.table, less, vocabulary: &self.vocabulary }
    }
}

fn count(model: &Model, path: &Path, text: &str) -> Tally {
    tally(&Reader::new(model.language()).file(text.into(), usize::MAX), path, model.ensembles())
}

fn stamps(model: &Model, root: &Path) -> Result<Stamps> {
    let stamp =
        |path: &Path| root.join(path).metadata().ok().and_then(|data| Some((data.modified().ok()?, data.len())));
    Ok(walk(root, model.language())?.map(|path| (path.clone(), stamp(&path))).collect())
}
