//! The frames of a continuation, as words that depend on no stack's address.
//!
//! An image is a sequence of *pieces*, youngest first. Each ends in a word that describes it, so they are read from the
//! oldest on, which is the order of a thaw.
//!
//! | piece | words |
//! |---|---|
//! | an interpreted or native frame | its registers, then a [`Heading`] |
//! | a run of compiled frames | the machine stack from their exit to the stub that called them, then its length |
//!
//! In a run, each saved frame pointer is a position in the run. The references are taken out, since the collector must
//! see them. Each slot that held one names the slot before it, so putting them back needs no stack map.

use std::{iter, mem, ptr, slice};

use crate::layout::code::Pc;
use crate::layout::{RawRef, Slot};
use crate::runtime::class::Method;
use crate::runtime::thread::Thread;
use crate::runtime::thread::frame::{Frame, State};
use crate::runtime::thread::walk::{ENTRY_WORDS, EXIT_WORDS, Link, PhysicalFrame, Target};
use crate::runtime::vm;

const WORD: usize = size_of::<u64>();
const FRAME_WORDS: usize = size_of::<Frame>() / WORD;
/// Set in the last word of a run. The rest is its length.
const IS_RUN: u64 = 1 << 63;

/// The frames that have just been frozen.
#[derive(Default)]
pub(super) struct Image {
    pub(super) words: Vec<u64>,
    /// Where each reference is on the stack, where a collection may still update it.
    pub(super) slots: Vec<Slot>,
    /// The place of the last of those in `words`.
    pub(super) last_slot: Place,
    /// See [`PhysicalFrame::keeper`].
    pub(super) keepers: Vec<RawRef>,
    pub(super) holds_locks: bool,
}

/// Half a word of an image, counted from 1. It is 0 for none.
pub(super) type Place = u32;

/// Puts `value` in a place, and gives what was there.
#[inline(always)]
pub(super) fn exchange(words: &mut [u64], place: Place, value: u32) -> u32 {
    // SAFETY: each word is two aligned halves, of any bits.
    let halves = unsafe { slice::from_raw_parts_mut(words.as_mut_ptr().cast::<u32>(), 2 * words.len()) };
    mem::replace(&mut halves[place as usize - 1], value)
}

/// # Safety
/// It is an address in a frame of the calling thread.
unsafe fn word_at(address: usize) -> usize {
    // SAFETY: by the contract.
    unsafe { ptr::with_exposed_provenance::<usize>(address).read() }
}

impl Image {
    pub(super) fn reference_count(&self) -> usize {
        self.slots.len() + self.keepers.len()
    }

    /// Copies the calling thread's frames that are younger than `entry`.
    ///
    /// # Safety
    /// The links lead to `entry`, and each exit among them has saved [`EXIT_WORDS`]. No compiled frame is younger.
    pub(super) unsafe fn capture(&mut self, thread: &Thread, entry: Link) {
        self.words.clear();
        self.slots.clear();
        self.keepers.clear();
        self.last_slot = 0;
        self.holds_locks = false;
        let mut link = thread.top.get();
        let mut redirects = thread.redirect_top.get();
        while link != entry {
            // SAFETY: by the contract.
            unsafe {
                match link.target() {
                    Target::Frame(_) => {
                        let frame = &*link.frame();
                        self.add_frame(frame);
                        link = frame.previous;
                    }
                    Target::Exit(exit) => {
                        self.add_run(exit, &mut redirects);
                        link = link.behind_exit();
                    }
                }
            }
        }
    }

    fn add_frame(&mut self, frame: &Frame) {
        let pc = frame.java_frame().and_then(|frame| frame.pc).unwrap_or(0);
        let heading = Heading { method: frame.method, pc, state: frame.state, is_entry: frame.is_entry };
        let registers = Frame::register(frame, 0);
        let first = self.words.len();
        // SAFETY: that many registers follow the frame.
        self.words.extend_from_slice(unsafe { slice::from_raw_parts(registers, heading.register_count()) });
        self.note(&PhysicalFrame::Linked(frame), registers.addr(), first);
        self.words.push(heading.bits());
    }

    /// # Safety
    /// As for [`Image::capture`]. `redirects` is behind the real return address of the youngest redirected frame.
    unsafe fn add_run(&mut self, exit: usize, redirects: &mut *const usize) {
        let cache = &vm().code;
        // SAFETY: every frame from an exit to the stub that called compiled code keeps a frame pointer.
        unsafe {
            let mut oldest = exit;
            while word_at(oldest + WORD) != cache.stubs.return_to_rust {
                oldest = word_at(oldest);
            }
            let start = exit - EXIT_WORDS * WORD;
            let length = (word_at(oldest) - start) / WORD - ENTRY_WORDS;
            let first = self.words.len();
            self.words.extend_from_slice(slice::from_raw_parts(ptr::with_exposed_provenance(start), length));

            let mut callee = exit;
            loop {
                let position = first + (callee - start) / WORD;
                let caller = word_at(callee);
                self.words[position] = ((caller - start) / WORD) as u64;
                if callee == oldest {
                    break;
                }
                let mut address = word_at(callee + WORD);
                if address == cache.stubs.invalidated_return {
                    *redirects = redirects.sub(1);
                    address = redirects.read();
                    self.words[position + 1] = address as u64;
                }
                if let Some((code, safepoint)) = cache.safepoint_at(address) {
                    let return_slot = ptr::with_exposed_provenance_mut(callee + WORD);
                    self.note(&PhysicalFrame::Compiled { code, safepoint, return_slot }, start, first);
                }
                callee = caller;
            }
            self.words.push(IS_RUN | length as u64);
        }
    }

    /// Takes the references out of a frame. The stack from the address `start` on has been copied to `words[first..]`.
    #[inline(always)]
    fn note(&mut self, frame: &PhysicalFrame, start: usize, first: usize) {
        self.holds_locks = self.holds_locks || frame.holds_locks();
        frame.for_each_root(&mut |slot| {
            // SAFETY: it is a root of a frame that is on the stack.
            if !unsafe { slot.read() }.is_null() {
                let place = (2 * first + (slot.address() - start) / size_of::<RawRef>() + 1) as Place;
                exchange(&mut self.words, place, self.last_slot);
                self.last_slot = place;
                self.slots.push(slot);
            }
        });
        let keeper = frame.keeper();
        if !keeper.is_null() && self.keepers.last() != Some(&keeper) {
            self.keepers.push(keeper);
        }
    }
}

/// All of a [`Frame`] but its registers and its link.
#[derive(Clone, Copy)]
pub(crate) struct Heading {
    pub(crate) method: &'static Method,
    pc: Pc,
    pub(crate) state: State,
    pub(crate) is_entry: bool,
}

impl Heading {
    const PC_SHIFT: u32 = 32;
    const PC_BITS: u32 = 28;
    const STATE_SHIFT: u32 = Self::PC_SHIFT + Self::PC_BITS;
    const IS_ENTRY: u64 = 1 << 62;
    const STATES: [State; 4] = [State::Executing, State::Before, State::Replaced, State::Native];

    fn bits(self) -> u64 {
        debug_assert!(self.pc < 1 << Self::PC_BITS && Self::STATES[self.state as usize] == self.state);
        u64::from(self.method.address())
            | u64::from(self.pc) << Self::PC_SHIFT
            | (self.state as u64) << Self::STATE_SHIFT
            | if self.is_entry { Self::IS_ENTRY } else { 0 }
    }

    /// # Safety
    /// They came from [`Heading::bits`].
    unsafe fn from_bits(bits: u64) -> Heading {
        Heading {
            // SAFETY: by the contract.
            method: unsafe { Method::at(bits as u32) },
            pc: (bits >> Self::PC_SHIFT) as Pc % (1 << Self::PC_BITS),
            state: Self::STATES[(bits >> Self::STATE_SHIFT) as usize % Self::STATES.len()],
            is_entry: bits & Self::IS_ENTRY != 0,
        }
    }

    /// A frame that compiled code has taken over gets new values if it is ever handed back.
    #[inline]
    fn register_count(self) -> usize {
        match self.state {
            State::Replaced | State::Native => 0,
            State::Executing | State::Before => self.method.interpreted.frame_size() / WORD - FRAME_WORDS,
        }
    }

    /// # Safety
    /// `frame` is one of the method's, and `registers` came with the heading.
    pub(crate) unsafe fn fill(self, frame: *mut Frame, registers: &[u64]) {
        // SAFETY: by the contract.
        unsafe {
            (*frame).state = self.state;
            if self.state != State::Native {
                (*frame).set_pc(self.pc);
            }
            ptr::copy_nonoverlapping(registers.as_ptr(), Frame::register(frame, 0), registers.len());
        }
    }
}

pub(crate) enum Piece<'i> {
    Linked(Heading, &'i [u64]),
    Compiled(Run<'i>),
}

/// The pieces of an image, oldest first. Their references are in place, and are good until the next safepoint.
#[derive(Clone, Copy)]
pub(crate) struct Pieces<'i>(&'i [u64]);

impl<'i> Pieces<'i> {
    /// # Safety
    /// The words are an image's, with its references put back.
    pub(super) unsafe fn new(words: &'i [u64]) -> Pieces<'i> {
        Pieces(words)
    }

    #[inline]
    pub(crate) fn take(&mut self) -> Option<Piece<'i>> {
        let (&last, rest) = self.0.split_last()?;
        // SAFETY: a piece that is no run ends in a heading.
        let heading = (last & IS_RUN == 0).then(|| unsafe { Heading::from_bits(last) });
        let length = heading.map_or((last & !IS_RUN) as usize, Heading::register_count);
        let (younger, words) = rest.split_at(rest.len() - length);
        self.0 = younger;
        Some(heading.map_or(Piece::Compiled(Run(words)), |heading| Piece::Linked(heading, words)))
    }

    /// Whether the next is a frame that the interpreter has called itself.
    #[inline]
    pub(crate) fn has_interpreted_callee(&self) -> bool {
        self.0.last().is_some_and(|last| last & (IS_RUN | Heading::IS_ENTRY) == 0)
    }

    /// Shows the frames as the stack walker would, youngest first.
    pub(in crate::runtime::thread) fn inspect<T>(mut self, read: impl FnOnce(&[PhysicalFrame]) -> T) -> T {
        let mut frames = Vec::new();
        let mut buffers = Vec::new();
        while let Some(piece) = self.take() {
            match piece {
                Piece::Linked(heading, registers) => {
                    let mut buffer = vec![0_u64; FRAME_WORDS + registers.len()];
                    let frame = ptr::with_exposed_provenance_mut::<Frame>(buffer.as_mut_ptr().expose_provenance());
                    buffers.push(buffer);
                    // SAFETY: the buffer has room for the frame and its registers, and outlives `frames`.
                    unsafe {
                        frame.write(Frame::native(heading.method, Link::default()));
                        heading.fill(frame, registers);
                        frames.push(PhysicalFrame::Linked(&*frame));
                    }
                }
                Piece::Compiled(run) => {
                    let first = frames.len();
                    frames.extend(run.frames());
                    frames[first..].reverse();
                }
            }
        }
        frames.reverse();
        read(&frames)
    }
}

/// Compiled frames that have called one another, below which is their exit.
#[derive(Clone, Copy)]
pub(crate) struct Run<'i>(&'i [u64]);

impl<'i> Run<'i> {
    pub(crate) fn size(self) -> usize {
        size_of_val(self.0)
    }

    /// The position of each saved frame pointer, youngest first.
    fn frame_pointers(self) -> impl Iterator<Item = usize> {
        iter::successors(Some(EXIT_WORDS), move |&position| {
            Some(self.0[position] as usize).filter(|&it| it < self.0.len())
        })
    }

    /// Youngest first. They may only be read.
    fn frames(self) -> impl Iterator<Item = PhysicalFrame<'i>> {
        let cache = &vm().code;
        self.frame_pointers().filter_map(move |position| {
            let address = Some(self.0[position + 1] as usize).filter(|&it| it != cache.stubs.return_to_rust)?;
            let (code, safepoint) = cache.safepoint_at(address)?;
            let return_slot = self.0.as_ptr().wrapping_add(position + 1).cast_mut().cast();
            Some(PhysicalFrame::Compiled { code, safepoint, return_slot })
        })
    }

    pub(crate) fn has_invalidated_code(self) -> bool {
        self.frames().any(|frame| matches!(frame, PhysicalFrame::Compiled { code, .. } if code.is_invalidated()))
    }

    /// Copies the frames to the machine stack, and links their exit.
    ///
    /// # Safety
    /// There is room for them from `start` on, and it ends at the [`ENTRY_WORDS`] of a stub that unlinks the exit again.
    pub(crate) unsafe fn place(self, thread: &Thread, start: *mut u64) {
        // SAFETY: by the contract.
        unsafe {
            ptr::copy_nonoverlapping(self.0.as_ptr(), start, self.0.len());
            for position in self.frame_pointers() {
                start.add(position).write(start.add(self.0[position] as usize).expose_provenance() as u64);
            }
            thread.link_exit(start.add(EXIT_WORDS).expose_provenance());
        }
    }
}
