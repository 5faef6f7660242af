//! The elements of an array of primitives.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

/// A Java primitive: any bits are a value.
pub(crate) trait Primitive: Copy + Default + 'static {}

macro_rules! primitives {
    ($($ty:ty)*) => { $(impl Primitive for $ty {})* };
}

primitives!(u8 i8 u16 i16 u32 i32 u64 i64 f32 f64);

/// Some elements of an array, which does not move during `'t`.
///
/// Other threads may write them at any time. A slice would promise the compiler that they do not, so values are only
/// copied in and out.
#[derive(Clone, Copy)]
pub(crate) struct Elements<'t, T> {
    start: *mut T,
    length: usize,
    _array: PhantomData<&'t ()>,
}

impl<'t, T: Primitive> Elements<'t, T> {
    /// # Safety
    /// `start` is aligned, and that many elements from there can be read and written during `'t`.
    #[inline(always)]
    pub(crate) unsafe fn new(start: *mut T, length: usize) -> Self {
        Elements { start, length, _array: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.length
    }

    #[inline(always)]
    pub(crate) fn pointer(self) -> *mut T {
        self.start
    }

    /// `None` unless the range is inside.
    #[inline(always)]
    pub(crate) fn range(self, range: Range<usize>) -> Option<Self> {
        let is_inside = range.start <= range.end && range.end <= self.length;
        is_inside.then(|| Elements { start: self.start.wrapping_add(range.start), length: range.len(), ..self })
    }

    /// Those behind the first `count`.
    #[inline(always)]
    pub(crate) fn skip(self, count: usize) -> Self {
        let count = count.min(self.length);
        Elements { start: self.start.wrapping_add(count), length: self.length - count, ..self }
    }

    #[inline(always)]
    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = T> + DoubleEndedIterator + use<'t, T> {
        // SAFETY: the index is below the length.
        (0..self.length).map(move |index| unsafe { self.pointer().add(index).read() })
    }

    /// A copy of the `N` elements from `start` on, if there are so many.
    #[inline(always)]
    pub(crate) fn group<const N: usize>(self, start: usize) -> Option<[T; N]> {
        let last_start = self.length.checked_sub(N)?;
        // SAFETY: the whole group is below the length.
        (start <= last_start).then(|| unsafe { self.start.add(start).cast::<[T; N]>().read() })
    }

    /// Copies of `N` elements at a time. Any that are left over are not given.
    #[inline(always)]
    pub(crate) fn groups<const N: usize>(
        self,
    ) -> impl ExactSizeIterator<Item = [T; N]> + DoubleEndedIterator + use<'t, T, N> {
        // SAFETY: the whole group is below the length.
        (0..self.length / N).map(move |group| unsafe { self.pointer().add(group * N).cast::<[T; N]>().read() })
    }

    /// Stores `N` elements from `start` on. There must be so many.
    #[inline(always)]
    pub(crate) fn set_group<const N: usize>(self, start: usize, group: [T; N]) {
        assert!(N <= self.length && start <= self.length - N);
        // SAFETY: the whole group is below the length.
        unsafe { self.start.add(start).cast::<[T; N]>().write(group) };
    }

    /// The same memory, as bytes.
    #[inline(always)]
    pub(crate) fn bytes(self) -> Elements<'t, u8> {
        Elements { start: self.start.cast(), length: self.length * size_of::<T>(), _array: PhantomData }
    }

    /// Stores from the first element on, until either side ends.
    #[inline(always)]
    pub(crate) fn write(self, values: impl IntoIterator<Item = T>) {
        for (index, value) in (0..self.length).zip(values) {
            // SAFETY: the index is below the length.
            unsafe { self.start.add(index).write(value) };
        }
    }

    /// Copies as many of the first elements as `buffer` has room for, and gives those.
    #[inline(always)]
    pub(crate) fn copy_to(self, buffer: &mut [MaybeUninit<T>]) -> &[T] {
        let count = self.length.min(buffer.len());
        let copy = buffer.as_mut_ptr().cast::<T>();
        // SAFETY: both have that many, and the buffer is not in the heap.
        unsafe {
            ptr::copy_nonoverlapping(self.start, copy, count);
            std::slice::from_raw_parts(copy, count)
        }
    }

    pub(crate) fn to_vec(self) -> Vec<T> {
        self.iter().collect()
    }
}

impl<T: Primitive> Default for Elements<'_, T> {
    fn default() -> Self {
        Elements { start: ptr::dangling_mut(), length: 0, _array: PhantomData }
    }
}
