//! The table's rows for text, sorting, big integers, checksums and cryptography. Nearly all are leaves of the VM.

use crease_classfile::BasicType;

use super::table::How::{Bound, BoundOrCall, Code};
use super::table::{How, Row};
use super::{arrays, numbers, strings};
use crate::ir::Effect;

const PURE: Effect = Effect::None;
const READS: Effect = Effect::Reads;
const ANYTHING: Effect = Effect::Anything;
// These write arrays of that type.
const BYTES: Effect = Effect::Writes(BasicType::Byte);
const CHARS: Effect = Effect::Writes(BasicType::Char);
const INTS: Effect = Effect::Writes(BasicType::Int);
const LONGS: Effect = Effect::Writes(BasicType::Long);

const SORT: How = Code(arrays::sort, "leaf, or for a long range the call");

#[rustfmt::skip]
pub(super) const TABLE: &[(&str, &[Row])] = &[
    ("java/math/BigInteger", &[
        ("implMultiplyToLen",      "([II[II[I)[I",   INTS, Code(numbers::big_product, "leaf big_multiply, or the call")),
        ("implSquareToLen",        "([II[II)[I",     INTS, Code(numbers::big_square, "leaf big_multiply, or the call")),
        ("implMontgomeryMultiply", "([I[I[IIJ[I)[I", INTS, Code(numbers::montgomery_product, "leaf montgomery_multiply, or the call")),
        ("implMontgomerySquare",   "([I[IIJ[I)[I",   INTS, Code(numbers::montgomery_square, "leaf montgomery_multiply, or the call")),
        ("shiftLeftImplWorker",    "([I[IIII)V",     INTS, BoundOrCall),
        ("shiftRightImplWorker",   "([I[IIII)V",     INTS, BoundOrCall),
    ]),
    ("java/math/MutableBigInteger", &[
        ("mulsub", "([I[IIII)I", INTS, BoundOrCall),
    ]),
    ("java/lang/StringLatin1", &[
        ("equals",               "([B[B)Z",    READS, Code(strings::equals, "a search for a mismatch")),
        ("compareTo",            "([B[B)I",    READS, Code(strings::compare_latin1, "a search for a mismatch")),
        ("compareToUTF16Values", "([B[BII)I",  READS, Bound),
        ("hashCode",             "([B)I",      READS, Bound),
        ("indexOf",              "([BI[BII)I", READS, BoundOrCall),
        ("indexOfChar",          "([BIII)I",   READS, BoundOrCall),
        ("inflate",              "([BI[CII)V", CHARS, BoundOrCall),
        ("inflate",              "([BI[BII)V", BYTES, BoundOrCall),
    ]),
    ("java/lang/StringUTF16", &[
        ("compareTo",           "([B[B)I",    READS, Code(strings::compare_utf16, "a search for a mismatch")),
        ("getChar",             "([BI)C",     READS, Code(strings::wide_char, "one load")),
        ("toBytes",             "([CII)[B",   BYTES, Code(strings::to_bytes, "an allocation and leaf copy_chars")),
        ("getChars",            "([BII[CI)V", CHARS, Code(strings::get_chars, "leaf copy_chars, or the call")),
        ("hashCode",            "([B)I",      READS, Bound),
        ("indexOfUnsafe",       "([BI[BII)I", READS, BoundOrCall),
        ("indexOfLatin1Unsafe", "([BI[BII)I", READS, BoundOrCall),
        ("indexOfChar",         "([BIII)I",   READS, BoundOrCall),
        ("compress",            "([CI[BII)I", BYTES, BoundOrCall),
        ("compress",            "([BI[BII)I", BYTES, BoundOrCall),
    ]),
    ("java/lang/StringCoding", &[
        ("hasNegatives",         "([BII)Z",    READS, BoundOrCall),
        ("countPositives",       "([BII)I",    READS, BoundOrCall),
        ("implEncodeISOArray",   "([BI[BII)I", BYTES, BoundOrCall),
        ("implEncodeAsciiArray", "([CI[BII)I", BYTES, BoundOrCall),
    ]),
    ("sun/nio/cs/ISO_8859_1$Encoder", &[
        ("implEncodeISOArray", "([CI[BII)I", BYTES, BoundOrCall),
    ]),
    ("java/util/DualPivotQuicksort", &[
        ("sort", "(Ljava/util/DualPivotQuicksort$Sorter;[IIII)V", INTS, SORT),
        ("sort", "(Ljava/util/DualPivotQuicksort$Sorter;[JIII)V", LONGS, SORT),
        ("sort", "(Ljava/util/DualPivotQuicksort$Sorter;[FIII)V", Effect::Writes(BasicType::Float), SORT),
        ("sort", "(Ljava/util/DualPivotQuicksort$Sorter;[DIII)V", Effect::Writes(BasicType::Double), SORT),
    ]),
    ("java/util/Base64$Encoder", &[
        ("encodeBlock", "([BII[BIZ)V", BYTES, BoundOrCall),
    ]),
    ("java/util/Base64$Decoder", &[
        ("decodeBlock", "([BII[BIZZ)I", BYTES, BoundOrCall),
    ]),
    ("java/util/zip/CRC32", &[
        ("update",       "(II)I",    PURE,  Bound),
        ("updateBytes0", "(I[BII)I", READS, Bound),
    ]),
    ("java/util/zip/CRC32C", &[
        ("updateBytes",            "(I[BII)I", READS, Bound),
        ("updateDirectByteBuffer", "(IJII)I",  READS, Bound),
    ]),
    ("java/util/zip/Adler32", &[
        ("update",      "(II)I",    PURE,  Bound),
        ("updateBytes", "(I[BII)I", READS, Bound),
    ]),
    ("sun/security/provider/MD5", &[
        ("implCompress0", "([BI)V", INTS, BoundOrCall),
    ]),
    ("sun/security/provider/SHA", &[
        ("implCompress0", "([BI)V", INTS, BoundOrCall),
    ]),
    ("sun/security/provider/SHA2", &[
        ("implCompress0", "([BI)V", INTS, BoundOrCall),
    ]),
    ("sun/security/provider/SHA5", &[
        ("implCompress0", "([BI)V", LONGS, BoundOrCall),
    ]),
    ("sun/security/provider/SHA3", &[
        ("keccak", "([J)V", LONGS, BoundOrCall),
    ]),
    ("com/sun/crypto/provider/AESCrypt", &[
        ("implEncryptBlock", "([BI[BI)V", BYTES, BoundOrCall),
        ("implDecryptBlock", "([BI[BI)V", BYTES, BoundOrCall),
    ]),
    ("com/sun/crypto/provider/ElectronicCodeBook", &[
        ("implECBEncrypt", "([BII[BI)I", BYTES, BoundOrCall),
        ("implECBDecrypt", "([BII[BI)I", BYTES, BoundOrCall),
    ]),
    ("com/sun/crypto/provider/CipherBlockChaining", &[
        ("implEncrypt", "([BII[BI)I", BYTES, BoundOrCall),
        ("implDecrypt", "([BII[BI)I", BYTES, BoundOrCall),
    ]),
    ("com/sun/crypto/provider/CounterMode", &[
        ("implCrypt", "([BII[BI)I", ANYTHING, BoundOrCall),
    ]),
    ("com/sun/crypto/provider/GHASH", &[
        ("processBlocks", "([BII[J[J)V", LONGS, BoundOrCall),
    ]),
    ("com/sun/crypto/provider/ChaCha20Cipher", &[
        ("implChaCha20Block", "([I[B)I", BYTES, BoundOrCall),
    ]),
    ("com/sun/crypto/provider/Poly1305", &[
        ("processMultipleBlocks", "([BII[J[J)V", LONGS, BoundOrCall),
    ]),
];
