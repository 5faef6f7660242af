//! The JDK's module image, `lib/modules`.
//!
//! The file is a header, the two tables of a perfect hash, a location record for each resource, a table of strings,
//! and then the resources. Words are in the host's byte order. `jdk.internal.jimage` is the reference.

const MAGIC: u32 = 0xcafe_dada;
const VERSION: u32 = 1 << 16;
const HASH_MULTIPLIER: u32 = 0x0100_0193;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    #[error("not a module image for this platform")]
    NotAnImage,
    #[error("module image version {major}.{minor} is not supported")]
    UnsupportedVersion { major: u32, minor: u32 },
    #[error("the module image is truncated or corrupt")]
    Corrupt,
    #[error("{0} is compressed in the module image, which is not supported: use a JDK linked without --compress")]
    Compressed(String),
}

type Word = [u8; 4];

#[derive(Clone, Copy)]
pub struct Image<'a> {
    /// By hash: zero for no entry, `-1 - slot` for a slot, or else the seed of a second hash, which gives the slot.
    redirects: &'a [Word],
    /// By slot: an offset in `locations`.
    offsets: &'a [Word],
    locations: &'a [u8],
    strings: &'a [u8],
    resources: &'a [u8],
}

/// A resource called `/module/parent/base.extension`. The four names are offsets of strings.
#[derive(Default)]
struct Location {
    module: usize,
    parent: usize,
    base: usize,
    extension: usize,
    offset: usize,
    compressed_size: usize,
    size: usize,
}

impl<'a> Image<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let header: &[Word; 7] = bytes.as_chunks().0.first_chunk().ok_or(ImageError::NotAnImage)?;
        let [magic, version, _flags, _resources, slots, locations_size, strings_size] = header.map(u32::from_ne_bytes);
        if magic != MAGIC {
            return Err(ImageError::NotAnImage);
        }
        if version != VERSION {
            return Err(ImageError::UnsupportedVersion { major: version >> 16, minor: version & 0xffff });
        }
        let mut rest = &bytes[size_of_val(header)..];
        let mut section = |size: usize| rest.split_off(..size).ok_or(ImageError::Corrupt);
        let table_size = slots as usize * size_of::<Word>();
        Ok(Self {
            redirects: section(table_size)?.as_chunks().0,
            offsets: section(table_size)?.as_chunks().0,
            locations: section(locations_size as usize)?,
            strings: section(strings_size as usize)?,
            resources: rest,
        })
    }

    /// The content of a resource, such as `java/lang/Object.class` in `java.base`.
    pub fn find(&self, module: &str, path: &str) -> Result<Option<&'a [u8]>, ImageError> {
        let Some(slot) = self.slot(module, path) else { return Ok(None) };
        let location = self.location(slot).ok_or(ImageError::Corrupt)?;
        // The hash is perfect only for names that are present: any other lands on some stranger's slot.
        let (found_module, parts) = self.name(&location).ok_or(ImageError::Corrupt)?;
        if found_module != module || parts.iter().try_fold(path, |rest, part| rest.strip_prefix(part)) != Some("") {
            return Ok(None);
        }
        if location.compressed_size != 0 {
            return Err(ImageError::Compressed(format!("{module}/{path}")));
        }
        let content = self.resources.get(location.offset..).and_then(|rest| rest.get(..location.size));
        content.map(Some).ok_or(ImageError::Corrupt)
    }

    /// The module that has classes in `package`, which is written `java/lang` or `java.lang`.
    pub fn module_of_package(&self, package: &str) -> Option<&'a str> {
        // A package's entry is a pair of words for each module with such a folder: whether it is empty, and its name.
        let entry = self.find("packages", &package.replace('/', ".")).ok()??;
        let (pairs, _) = entry.as_chunks::<4>().0.as_chunks::<2>();
        let [_, module] = pairs.iter().find(|[is_empty, _]| u32::from_ne_bytes(*is_empty) == 0)?;
        self.string(u32::from_ne_bytes(*module) as usize)
    }

    /// The module and path of every resource, in no particular order.
    pub fn entries(&self) -> impl Iterator<Item = (&'a str, String)> {
        (0..self.offsets.len()).filter_map(|slot| {
            let (module, parts) = self.name(&self.location(slot)?)?;
            // The image keeps its directory listings under these names.
            (!matches!(module, "" | "modules" | "packages")).then(|| (module, parts.concat()))
        })
    }

    fn slot(&self, module: &str, path: &str) -> Option<usize> {
        let hash = |seed: u32| {
            let name = ["/", module, "/", path].into_iter().flat_map(str::bytes);
            let hash = name.fold(seed, |hash, byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte));
            ((hash & 0x7fff_ffff) as usize).checked_rem(self.redirects.len())
        };
        match i32::from_ne_bytes(self.redirects[hash(HASH_MULTIPLIER)?]) {
            0 => None,
            slot @ ..0 => Some((-1 - slot) as usize),
            seed => hash(seed as u32),
        }
    }

    /// A record is a run of big-endian values, each after a byte that holds its meaning and its length less one.
    fn location(&self, slot: usize) -> Option<Location> {
        let mut record = self.locations.get(u32::from_ne_bytes(*self.offsets.get(slot)?) as usize..)?;
        let mut location = Location::default();
        loop {
            let tag = *record.split_off_first()?;
            let field = match tag >> 3 {
                0 => return Some(location),
                1 => &mut location.module,
                2 => &mut location.parent,
                3 => &mut location.base,
                4 => &mut location.extension,
                5 => &mut location.offset,
                6 => &mut location.compressed_size,
                7 => &mut location.size,
                _ => return None,
            };
            let bytes = record.split_off(..=usize::from(tag & 7))?;
            *field = bytes.iter().fold(0, |value, &byte| value << 8 | usize::from(byte));
        }
    }

    /// The module, and the pieces that make up the path.
    fn name(&self, location: &Location) -> Option<(&'a str, [&'a str; 5])> {
        let parent = self.string(location.parent)?;
        let extension = self.string(location.extension)?;
        let slash = if parent.is_empty() { "" } else { "/" };
        let dot = if extension.is_empty() { "" } else { "." };
        Some((self.string(location.module)?, [parent, slash, self.string(location.base)?, dot, extension]))
    }

    fn string(&self, offset: usize) -> Option<&'a str> {
        let bytes = std::ffi::CStr::from_bytes_until_nul(self.strings.get(offset..)?).ok()?.to_bytes();
        Some(crate::mutf8::Text::new(bytes)?.as_str())
    }
}
