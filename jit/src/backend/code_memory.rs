//! The memory that holds compiled methods. It is mapped twice, so that no address is both writable and executable.

use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;

use anyhow::{Context, Result};
use memmap2::{Mmap, MmapMut, MmapOptions};

/// Small enough for any near call to span.
const SIZE: usize = 128 << 20;
/// A cache line, which the layout of loops counts on.
const ALIGNMENT: usize = 64;

/// Code is never freed, so this must live as long as any of it can run.
pub(super) struct CodeMemory {
    writable: MmapMut,
    executable: Mmap,
    used: usize,
}

impl CodeMemory {
    pub fn new() -> io::Result<CodeMemory> {
        // SAFETY: the name is a C string.
        let descriptor = unsafe { libc::memfd_create(c"crease-code".as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, and nothing else owns it.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(SIZE as u64)?;
        // SAFETY: the file has no name and is closed on return, so only `writable` changes it; Rust never reads
        // through `executable`.
        let (writable, executable) =
            unsafe { (MmapOptions::new().map_mut(&file)?, MmapOptions::new().map_exec(&file)?) };
        Ok(CodeMemory { writable, executable, used: 0 })
    }

    /// Copies `code` in, and returns the address that it runs at.
    pub fn install(&mut self, code: &[u8]) -> Result<usize> {
        let start = self.used.next_multiple_of(ALIGNMENT);
        let bytes = self.writable.get_mut(start..start + code.len()).context("the memory for compiled code is full")?;
        bytes.copy_from_slice(code);
        self.used = start + code.len();
        Ok(self.executable.as_ptr().addr() + start)
    }

    pub fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.executable.as_ptr().addr()) < SIZE
    }

    /// Points the near call that returns to `site` at `target`. Other threads may be running it.
    pub fn aim_call(&mut self, site: usize, target: usize) {
        let end = site - self.executable.as_ptr().addr();
        let distance = self.writable[end - size_of::<u32>()..end].as_mut_ptr();
        // SAFETY: the four bytes are in the mapping. One instruction writes them, so a thread sees all or none.
        unsafe {
            std::arch::asm!("mov [{}], {:e}", in(reg) distance, in(reg) target.wrapping_sub(site), options(nostack))
        };
    }
}
