//! The memory that holds compiled methods. It is mapped twice, so that no address is both writable and executable.

use std::{io, ptr, slice};

use anyhow::{Context, Result};

/// Small enough for any near call to span.
const SIZE: usize = 128 << 20;
/// A cache line, which the layout of loops counts on.
const ALIGNMENT: usize = 64;

/// It is never unmapped.
pub(super) struct CodeMemory {
    writable: &'static mut [u8],
    executable: usize,
    used: usize,
}

impl CodeMemory {
    pub fn new() -> io::Result<CodeMemory> {
        // The memory is anonymous, or `perf` would look for symbols in a file and not in the map that we write.
        let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let mapped = |address| if address == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(address) };
        // SAFETY: both mappings are new. With an old size of 0, `mremap` maps the same pages again and leaves the first
        // mapping as it is. Rust never reads through the second.
        unsafe {
            let writable = mapped(libc::mmap(ptr::null_mut(), SIZE, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0))?;
            let executable = mapped(libc::mremap(writable, 0, SIZE, libc::MREMAP_MAYMOVE))?;
            if libc::mprotect(executable, SIZE, libc::PROT_READ | libc::PROT_EXEC) != 0 {
                return Err(io::Error::last_os_error());
            }
            let writable = slice::from_raw_parts_mut(writable.cast(), SIZE);
            Ok(CodeMemory { writable, executable: executable.expose_provenance(), used: 0 })
        }
    }

    /// Copies `code` in, and returns the address that it runs at.
    pub fn install(&mut self, code: &[u8]) -> Result<usize> {
        let start = self.used.next_multiple_of(ALIGNMENT);
        let bytes = self.writable.get_mut(start..start + code.len()).context("the memory for compiled code is full")?;
        bytes.copy_from_slice(code);
        self.used = start + code.len();
        Ok(self.executable + start)
    }

    pub fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.executable) < SIZE
    }

    /// Points the near call that returns to `site` at `target`. Other threads may be running it.
    pub fn aim_call(&mut self, site: usize, target: usize) {
        let end = site - self.executable;
        let distance = self.writable[end - size_of::<u32>()..end].as_mut_ptr();
        // SAFETY: the four bytes are in the mapping. One instruction writes them, so a thread sees all or none.
        unsafe {
            std::arch::asm!("mov [{}], {:e}", in(reg) distance, in(reg) target.wrapping_sub(site), options(nostack))
        };
    }
}
