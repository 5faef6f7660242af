//! The outline of a class file (JVMS 4.1, 4.5, 4.6).

use crate::error::{Error, ErrorKind, Result, ensure};
use crate::reader::Reader;
use crate::{AccessFlags, Attributes, ConstantPool};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl Version {
    /// The major version that Java `release` writes, from Java 2 on.
    pub const fn major_of(release: u16) -> u16 {
        release + 44
    }

    /// Whether the class depends on the preview features of its release.
    pub const fn is_preview(self) -> bool {
        self.major >= Self::major_of(12) && self.minor == u16::MAX
    }

    /// The version that a class file starts with, whatever follows it.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        Self::read(&mut Reader::new(bytes)).ok()
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let magic = reader.u32()?;
        ensure!(magic == 0xcafe_babe, "not a class file: it starts with {magic:#010x}");
        Ok(Self { minor: reader.u16()?, major: reader.u16()? })
    }

    fn check_supported(self) -> Result<()> {
        const NEWEST_RELEASE: u16 = 25;
        let Self { major, minor } = self;
        let reason = if major > Self::major_of(NEWEST_RELEASE) {
            format!("is for Java {}, and the newest supported is Java {NEWEST_RELEASE}", major - Self::major_of(0))
        } else if major < Self::major_of(1) || (major >= Self::major_of(12) && minor != 0 && !self.is_preview()) {
            "belongs to no Java release".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::UnsupportedVersion, format_args!("class file version {major}.{minor} {reason}")))
    }
}

/// A class file. The methods that decode its attributes are in [`crate::attributes`].
#[derive(Clone, Debug)]
pub struct ClassFile<'a> {
    pub version: Version,
    pub pool: ConstantPool<'a>,
    pub flags: AccessFlags,
    /// The index of a `Class` entry, as are the interfaces.
    pub this_class: u16,
    /// The index of a `Class` entry, or zero for `Object` and for a module.
    pub super_class: u16,
    pub interfaces: Vec<u16>,
    pub fields: Vec<Member<'a>>,
    pub methods: Vec<Member<'a>>,
    pub attributes: Attributes<'a>,
}

/// A field or a method.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub flags: AccessFlags,
    pub name: &'a str,
    pub descriptor: &'a str,
    pub attributes: Attributes<'a>,
}

impl<'a> ClassFile<'a> {
    /// Parses the outline and the pool. Errors call the class `name_hint`, since its own name may be unreadable.
    pub fn parse(bytes: &'a [u8], name_hint: &str) -> Result<Self> {
        Reader::read_all(bytes, Self::read).map_err(|error| error.in_class(name_hint))
    }

    fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let version = Version::read(reader)?;
        version.check_supported()?;
        let mut pool = ConstantPool::read(reader)?;
        let flags = AccessFlags::from_bits_retain(reader.u16()?);
        let this_class = reader.u16()?;
        pool.owner = pool.class_name(this_class)?;
        let super_class = pool.read_optional_class(reader)?.unwrap_or(0);
        let interfaces = reader.list(|reader| pool.read_class(reader)).map_err(|error| error.within("interfaces"))?;
        let fields = reader.list(|reader| Member::read(reader, &pool)).map_err(|error| error.within("fields"))?;
        let methods = reader.list(|reader| Member::read(reader, &pool)).map_err(|error| error.within("methods"))?;
        let attributes = Attributes::read(reader, &pool).map_err(|error| error.within("attributes"))?;
        let mut class = Self { version, pool, flags, this_class, super_class, interfaces, fields, methods, attributes };
        ensure!(super_class != 0 || class.name() == "java/lang/Object" || class.is_module(), "no superclass");
        // An initialiser's flags mean nothing, except that from Java 7 on it must say that it is static (JVMS 2.9.2).
        let implied = if class.is_from(7) { AccessFlags::empty() } else { AccessFlags::STATIC };
        for initialiser in class.methods.iter_mut().filter(|method| method.name == "<clinit>") {
            initialiser.flags = (initialiser.flags & AccessFlags::STATIC) | implied;
        }
        Ok(class)
    }

    /// The name in internal form, such as `java/lang/String`.
    pub fn name(&self) -> &'a str {
        self.pool.owner
    }

    /// Whether the file's version is that of Java `release`, or later.
    pub fn is_from(&self, release: u16) -> bool {
        self.version.major >= Version::major_of(release)
    }

    /// Whether this is a `module-info`, and no class.
    pub fn is_module(&self) -> bool {
        self.is_from(9) && self.flags.contains(AccessFlags::MODULE)
    }

    /// For a file that has a module's flag where a class is wanted.
    pub fn module_error(&self) -> Error {
        let fault = format_args!("{} is not a class because access_flag ACC_MODULE is set", self.name());
        Error::new(ErrorKind::MissingClass, fault)
    }

    pub fn super_name(&self) -> Option<&'a str> {
        (self.super_class != 0).then(|| self.pool.class_name(self.super_class).ok())?
    }
}

impl<'a> Member<'a> {
    fn read(reader: &mut Reader<'a>, pool: &ConstantPool<'a>) -> Result<Self> {
        Ok(Self {
            flags: AccessFlags::from_bits_retain(reader.u16()?),
            name: pool.utf8(reader.u16()?)?,
            descriptor: pool.utf8(reader.u16()?)?,
            attributes: Attributes::read(reader, pool)?,
        })
    }
}
