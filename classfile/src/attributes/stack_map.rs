//! The types that a method declares at its branch targets (JVMS 4.7.4).

use crate::error::{Error, ErrorKind, Result, bail};
use crate::reader::Reader;
use crate::{Code, ConstantPool};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackMapFrame {
    /// From the start of the code.
    pub offset: u16,
    pub locals: FrameChange,
    pub stack: Vec<VerificationType>,
}

/// How a frame's locals differ from those of the frame before. A long or a double is one entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FrameChange {
    Same,
    Chop(u8),
    Append(Vec<VerificationType>),
    Full(Vec<VerificationType>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerificationType {
    Top,
    Int,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    Object { class: u16 },
    Uninitialized { new_offset: u16 },
}

impl<'a> Code<'a> {
    pub fn stack_map(&self, pool: &ConstantPool<'a>) -> Result<Vec<StackMapFrame>> {
        let item = |reader: &mut Reader<'a>| read_type(reader, pool);
        let mut earliest = 0;
        self.attributes.decode_list(pool, "StackMapTable", |reader| {
            let (delta, locals, stack) = match reader.u8()? {
                tag @ 0..=63 => (tag.into(), FrameChange::Same, vec![]),
                tag @ 64..=127 => ((tag - 64).into(), FrameChange::Same, vec![item(reader)?]),
                tag @ 128..=246 => bail!("reserved frame type {tag}"),
                247 => (reader.u16()?, FrameChange::Same, vec![item(reader)?]),
                tag @ 248..=250 => (reader.u16()?, FrameChange::Chop(251 - tag), vec![]),
                251 => (reader.u16()?, FrameChange::Same, vec![]),
                tag @ 252..=254 => {
                    (reader.u16()?, FrameChange::Append(reader.repeat((tag - 251).into(), item)?), vec![])
                }
                255 => (reader.u16()?, FrameChange::Full(reader.list(item)?), reader.list(item)?),
            };
            let offset = earliest + usize::from(delta);
            if offset >= self.bytes.len() {
                return Err(Error::new(ErrorKind::Verify, format_args!("the frame at {offset} is outside the code")));
            }
            earliest = offset + 1;
            Ok(StackMapFrame { offset: offset as u16, locals, stack })
        })
    }
}

fn read_type<'a>(reader: &mut Reader<'a>, pool: &ConstantPool<'a>) -> Result<VerificationType> {
    Ok(match reader.u8()? {
        0 => VerificationType::Top,
        1 => VerificationType::Int,
        2 => VerificationType::Float,
        3 => VerificationType::Double,
        4 => VerificationType::Long,
        5 => VerificationType::Null,
        6 => VerificationType::UninitializedThis,
        7 => VerificationType::Object { class: pool.read_class(reader)? },
        8 => VerificationType::Uninitialized { new_offset: reader.u16()? },
        tag => bail!("unknown verification type {tag}"),
    })
}
