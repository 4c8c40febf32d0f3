use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that takes its place whole, on [`commit`](Self::commit), or not at all.
pub struct AtomicFile {
    file: File,
    /// The draft and its destination. A device or a pipe is written directly.
    rename: Option<(TempPath, PathBuf)>,
}

impl AtomicFile {
    /// Starts a draft beside `path`. A file that is replaced keeps its permissions, and a link is followed.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Self { file: File::create(path)?, rename: None });
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = destination.parent().unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new().prefix(".noisyn-").make_in(folder, |path| File::create_new(path))?;
        let (file, draft) = draft.into_parts();
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { file, rename: Some((draft, destination)) })
    }

    /// Puts the file in its place.
    pub fn commit(self) -> io::Result<()> {
        let Some((draft, destination)) = self.rename else { return Ok(()) };
        self.file.sync_data()?;
        drop(self.file);
        Ok(draft.persist(destination)?)
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Writes a whole file through an [`AtomicFile`].
pub fn write_atomically(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(content.as_ref())?;
    file.commit()
}

/// Whether writing one of these paths would replace the file that the other names.
pub fn same_file(one: &Path, other: &Path) -> bool {
    let resolve = |path: &Path| fs::canonicalize(path).or_else(|_| std::path::absolute(path));
    let is_special = fs::metadata(one).is_ok_and(|file| !file.is_file());
    !is_special && matches!((resolve(one), resolve(other)), (Ok(one), Ok(other)) if one == other)
}
