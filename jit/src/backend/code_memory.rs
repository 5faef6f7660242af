//! The memory that holds compiled methods. It is mapped twice, so that no address is both writable and executable.

use std::arch::asm;
use std::ffi::c_void;
use std::ops::Range;
use std::{io, ptr, slice};

use anyhow::{Result, ensure};

use super::abi::{CodeSpaceFull, FreeRanges};

const USUAL_SIZE: usize = 128 << 20;
const SMALLEST_SIZE: usize = 64 << 10;
/// Small enough for any near call to span.
const LARGEST_SIZE: usize = 1 << 30;
/// A cache line, which the layout of loops counts on.
const ALIGNMENT: usize = 64;
/// The opcode of a call by a 32-bit distance, which follows it.
const NEAR_CALL: u8 = 0xe8;
const NEAR_CALL_SIZE: usize = 5;
/// Fills freed code, so that a stray jump there stops at once.
const BREAKPOINT: u8 = 0xcc;

/// It is never unmapped.
pub(super) struct CodeMemory {
    writable: &'static mut [u8],
    executable: usize,
    /// By offset.
    free: FreeRanges,
    /// What has been freed, if that is to be used only when all else is taken.
    held_back: Option<Vec<Range<usize>>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct CodeSpace {
    /// In bytes, if not the usual number.
    pub size: Option<usize>,
    /// Whether a tool knows code by its address, which should so be used only once.
    pub avoids_reuse: bool,
}

impl CodeMemory {
    pub fn new(space: CodeSpace) -> io::Result<CodeMemory> {
        let size = space.size.unwrap_or(USUAL_SIZE).clamp(SMALLEST_SIZE, LARGEST_SIZE).next_multiple_of(ALIGNMENT);
        // The memory is anonymous, or `perf` would look for symbols in a file and not in the map that we write.
        let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let read_write = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the kernel chooses the address, so no existing mapping is replaced.
        let writable = mapped(unsafe { libc::mmap(ptr::null_mut(), size, read_write, flags, -1, 0) })?;
        // SAFETY: with an old size of 0, `mremap` maps the same pages again and leaves the first mapping as it is.
        let executable = mapped(unsafe { libc::mremap(writable, 0, size, libc::MREMAP_MAYMOVE) })?;
        // SAFETY: the second mapping is new, and Rust never reads or writes through it.
        if unsafe { libc::mprotect(executable, size, libc::PROT_READ | libc::PROT_EXEC) } != 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the first mapping has `size` zeroed bytes, is never unmapped, and nothing else points into it.
        let writable = unsafe { slice::from_raw_parts_mut(writable.cast(), size) };
        Ok(CodeMemory {
            writable,
            executable: executable.expose_provenance(),
            free: FreeRanges::of(0..size),
            held_back: space.avoids_reuse.then(Vec::new),
        })
    }

    /// Copies `code` in, and returns the address that it runs at.
    pub fn install(&mut self, code: &[u8]) -> Result<usize> {
        // No sweep is likely to leave a larger gap.
        ensure!(code.len() <= self.writable.len() / 4, "its code would take {} bytes", code.len());
        let start = self.take(code.len().next_multiple_of(ALIGNMENT)).ok_or(CodeSpaceFull)?;
        self.writable[start..][..code.len()].copy_from_slice(code);
        Ok(self.executable + start)
    }

    fn take(&mut self, size: usize) -> Option<usize> {
        self.free.take(size).or_else(|| {
            self.held_back.as_mut()?.drain(..).for_each(|range| self.free.give(range));
            self.free.take(size)
        })
    }

    /// Undoes [`CodeMemory::install`].
    pub fn free(&mut self, address: usize, size: usize) {
        let start = address - self.executable;
        let range = start..start + size.next_multiple_of(ALIGNMENT);
        self.writable[range.clone()].fill(BREAKPOINT);
        match &mut self.held_back {
            Some(held_back) => held_back.push(range),
            None => self.free.give(range),
        }
    }

    pub fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.executable) < self.writable.len()
    }

    /// Points the near call that returns to `site` at `target`. Other threads may be running it.
    ///
    /// # Panics
    /// If no near call returns there, or if `target` is not in this memory.
    pub fn aim_call(&mut self, site: usize, target: usize) {
        assert!(self.holds(target), "{target:#x} is not in compiled code");
        let before_site = &mut self.writable[..site - self.executable];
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
        let mut memory = CodeMemory::new(CodeSpace::default()).unwrap();
        let call = memory.install(&[NEAR_CALL, 0, 0, 0, 0]).unwrap();
        memory.aim_call(call + NEAR_CALL_SIZE, call);
        assert_eq!(memory.writable[1..NEAR_CALL_SIZE], (-5_i32).to_le_bytes());
    }

    #[test]
    fn freed_code_makes_room() {
        let mut memory = CodeMemory::new(CodeSpace { size: Some(SMALLEST_SIZE), avoids_reuse: false }).unwrap();
        let code = [0x90; SMALLEST_SIZE / 4];
        let starts = [(); 4].map(|()| memory.install(&code).unwrap());
        assert!(memory.install(&code).unwrap_err().is::<CodeSpaceFull>());
        memory.free(starts[1], code.len());
        assert_eq!(memory.install(&code).unwrap(), starts[1]);
    }

    #[test]
    fn an_address_can_be_left_alone_until_no_other_is_free() {
        let mut memory = CodeMemory::new(CodeSpace { size: Some(SMALLEST_SIZE), avoids_reuse: true }).unwrap();
        let code = [0x90; SMALLEST_SIZE / 4];
        let starts = [(); 5].map(|()| memory.install(&code).inspect(|&start| memory.free(start, code.len())).unwrap());
        assert_eq!(starts.map(|start| (start - starts[0]) / code.len()), [0, 1, 2, 3, 0]);
    }

    #[test]
    #[should_panic(expected = "no near call returns to")]
    fn only_a_call_can_be_aimed() {
        let mut memory = CodeMemory::new(CodeSpace::default()).unwrap();
        let nops = memory.install(&[0x90; 8]).unwrap();
        memory.aim_call(nops + NEAR_CALL_SIZE, nops);
    }
}
