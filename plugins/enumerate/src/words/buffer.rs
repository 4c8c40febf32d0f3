//! Arrays that lie on huge pages once they are large, which halves the cost of random access and of first touch.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

enum Memory<T> {
    Heap(Vec<T>),
    Mapped(MmapMut),
}

/// A growing array whose new items are zero.
pub struct Buffer<T> {
    memory: Memory<T>,
    len: usize,
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self { memory: Memory::Heap(Vec::new()), len: 0 }
    }
}

impl<T: Pod> Buffer<T> {
    /// Grows to `len` items. If it must move, it reserves addresses for `most`; only what is used takes memory.
    pub fn grow(&mut self, len: usize, most: usize) {
        let bytes = len * size_of::<T>();
        match &mut self.memory {
            Memory::Mapped(map) if map.len() >= bytes => {}
            Memory::Heap(items) if bytes < HUGE_PAGE / 4 => items.resize(len, T::zeroed()),
            _ => {
                let memory = match MmapMut::map_anon((most.max(len) * size_of::<T>()).next_multiple_of(HUGE_PAGE)) {
                    Ok(map) => {
                        // Small pages are only slower.
                        #[cfg(target_os = "linux")]
                        let _ = map.advise(memmap2::Advice::HugePage);
                        Memory::Mapped(map)
                    }
                    Err(_) => Memory::Heap(vec![T::zeroed(); len]),
                };
                let old = std::mem::replace(self, Self { memory, len });
                self[..old.len].copy_from_slice(&old);
            }
        }
        self.len = len;
    }

    /// Becomes `len` zeros, in the same memory if that is large enough.
    pub fn reset(&mut self, len: usize) {
        self.fill(T::zeroed());
        self.len = 0;
        self.grow(len, len);
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.memory {
            Memory::Heap(items) => &items[..self.len],
            Memory::Mapped(map) => bytemuck::cast_slice(&map[..self.len * size_of::<T>()]),
        }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.memory {
            Memory::Heap(items) => &mut items[..self.len],
            Memory::Mapped(map) => bytemuck::cast_slice_mut(&mut map[..self.len * size_of::<T>()]),
        }
    }
}

/// Asks for an item to be brought into the cache.
#[inline(always)]
pub fn prefetch<T>(_item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no effect that a program can observe.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(_item).cast());
    }
}
