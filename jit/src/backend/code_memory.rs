//! The memory that holds compiled methods. It is mapped twice, so that no address is both writable and executable.

use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;

use anyhow::{Context, Result};
use memmap2::{Mmap, MmapMut, MmapOptions};

/// Small enough for any near call to span.
const SIZE: usize = 128 << 20;
const ALIGNMENT: usize = 32;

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

    /// Copies `code` in, lets `link` patch it given the address that it will run at, and returns that address.
    pub fn install(&mut self, code: &[u8], link: impl FnOnce(usize, &mut [u8]) -> Result<()>) -> Result<usize> {
        let start = self.used.next_multiple_of(ALIGNMENT);
        let bytes = self.writable.get_mut(start..start + code.len()).context("the memory for compiled code is full")?;
        let address = self.executable.as_ptr() as usize + start;
        bytes.copy_from_slice(code);
        link(address, bytes)?;
        self.used = start + code.len();
        Ok(address)
    }
}
