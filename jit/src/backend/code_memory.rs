//! The memory that holds compiled methods. It is mapped twice, so that no address is both writable and executable.

use std::arch::asm;
use std::ffi::c_void;
use std::{io, ptr, slice};

use anyhow::{Context, Result};

/// Small enough for any near call to span.
const SIZE: usize = 128 << 20;
/// A cache line, which the layout of loops counts on.
const ALIGNMENT: usize = 64;
/// The opcode of a call by a 32-bit distance, which follows it.
const NEAR_CALL: u8 = 0xe8;
const NEAR_CALL_SIZE: usize = 5;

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
        let read_write = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the kernel chooses the address, so no existing mapping is replaced.
        let writable = mapped(unsafe { libc::mmap(ptr::null_mut(), SIZE, read_write, flags, -1, 0) })?;
        // SAFETY: with an old size of 0, `mremap` maps the same pages again and leaves the first mapping as it is.
        let executable = mapped(unsafe { libc::mremap(writable, 0, SIZE, libc::MREMAP_MAYMOVE) })?;
        // SAFETY: the second mapping is new, and Rust never reads or writes through it.
        if unsafe { libc::mprotect(executable, SIZE, libc::PROT_READ | libc::PROT_EXEC) } != 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the first mapping has `SIZE` zeroed bytes, is never unmapped, and nothing else points into it.
        let writable = unsafe { slice::from_raw_parts_mut(writable.cast(), SIZE) };
        Ok(CodeMemory { writable, executable: executable.expose_provenance(), used: 0 })
    }

    /// Copies `code` in, and returns the address that it runs at.
    pub fn install(&mut self, code: &[u8]) -> Result<usize> {
        let start = self.used.next_multiple_of(ALIGNMENT);
        let end = start + code.len();
        let bytes = self.writable.get_mut(start..end).context("the memory for compiled code is full")?;
        bytes.copy_from_slice(code);
        self.used = end;
        Ok(self.executable + start)
    }

    /// Whether `address` is in code that has been installed.
    pub fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.executable) < self.used
    }

    /// Points the near call that returns to `site` at `target`. Other threads may be running it.
    ///
    /// # Panics
    /// If no near call returns there, or if `target` is not in installed code.
    pub fn aim_call(&mut self, site: usize, target: usize) {
        assert!(self.holds(target), "{target:#x} is not in compiled code");
        let before_site = &mut self.writable[..self.used][..site - self.executable];
        let Some([NEAR_CALL, distance @ ..]) = before_site.last_chunk_mut::<NEAR_CALL_SIZE>() else {
            panic!("no near call returns to {site:#x}");
        };
        let new_distance = target.wrapping_sub(site) as u32;
        // SAFETY: `distance` is four bytes that we may write. One instruction writes them, so a thread that runs the
        // call sees all or none. An atomic store would do the same, but may not be unaligned.
        unsafe { asm!("mov [{}], {:e}", in(reg) distance.as_mut_ptr(), in(reg) new_distance, options(nostack)) };
    }
}

fn mapped(address: *mut c_void) -> io::Result<*mut c_void> {
    if address == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(address) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_aimed_by_its_distance() {
        let mut memory = CodeMemory::new().unwrap();
        let call = memory.install(&[NEAR_CALL, 0, 0, 0, 0]).unwrap();
        memory.aim_call(call + NEAR_CALL_SIZE, call);
        assert_eq!(memory.writable[1..NEAR_CALL_SIZE], (-5_i32).to_le_bytes());
    }

    #[test]
    #[should_panic(expected = "no near call returns to")]
    fn only_a_call_can_be_aimed() {
        let mut memory = CodeMemory::new().unwrap();
        let nops = memory.install(&[0x90; 8]).unwrap();
        memory.aim_call(nops + NEAR_CALL_SIZE, nops);
    }
}
