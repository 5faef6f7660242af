//! The leaves that stand for methods of the library, and take their arguments. The compiler's table of intrinsics says
//! what each does to memory, and whether it may decline.

use std::sync::atomic::Ordering::Acquire;

use super::checksums::{adler32, crc32, crc32c};
use super::crypto::aes::{self, DECRYPT, ENCRYPT};
use super::crypto::{chacha, digests, ghash, poly1305};
use super::text::{base64, coding, hashes, search};
use super::{big_steps, memory, sorting, threads};
use crate::base::clock;
use crate::runtime::class::{Binding, Method};

macro_rules! methods {
    ($($class:literal { $($name:literal $descriptor:literal = $function:expr;)* })*) => {
        fn find(class: &str, name: &str, descriptor: &str) -> Option<usize> {
            match (class, name, descriptor) {
                $($(($class, $name, $descriptor) => Some($function as *const () as usize),)*)*
                _ => None,
            }
        }
    };
}

methods! {
    "java/lang/System" {
        "currentTimeMillis" "()J" = current_time_millis;
    }
    "java/lang/Thread" {
        "onSpinWait" "()V" = pause;
        "setCurrentThread" "(Ljava/lang/Thread;)V" = threads::set_current;
    }
    "jdk/internal/vm/Continuation" {
        "pin" "()V" = threads::change_pins::<1>;
        "unpin" "()V" = threads::change_pins::<-1>;
    }
    "jdk/internal/util/ArraysSupport" {
        "vectorizedMismatch" "(Ljava/lang/Object;JLjava/lang/Object;JII)I" = memory::mismatch;
    }
    "jdk/internal/misc/Unsafe" {
        "copyMemory0" "(Ljava/lang/Object;JLjava/lang/Object;JJ)V" = memory::copy;
        "copySwapMemory0" "(Ljava/lang/Object;JLjava/lang/Object;JJJ)V" = memory::copy_swapped;
        "setMemory0" "(Ljava/lang/Object;JJB)V" = memory::fill;
        "allocateMemory0" "(J)J" = memory::allocate;
        "freeMemory0" "(J)V" = memory::free;
    }
    "java/math/BigInteger" {
        "shiftLeftImplWorker" "([I[IIII)V" = big_steps::shift_left;
        "shiftRightImplWorker" "([I[IIII)V" = big_steps::shift_right;
    }
    "java/math/MutableBigInteger" {
        "mulsub" "([I[IIII)I" = big_steps::subtract_product;
    }
    "java/lang/StringLatin1" {
        "compareToUTF16Values" "([B[BII)I" = search::compare_mixed;
        "hashCode" "([B)I" = hashes::of_text::<u8>;
        "indexOf" "([BI[BII)I" = search::index_of::<u8, u8>;
        "indexOfChar" "([BIII)I" = search::index_of_letter::<u8>;
        "inflate" "([BI[CII)V" = coding::inflate;
        "inflate" "([BI[BII)V" = coding::inflate;
    }
    "java/lang/StringUTF16" {
        "hashCode" "([B)I" = hashes::of_text::<u16>;
        "indexOfUnsafe" "([BI[BII)I" = search::index_of::<u16, u16>;
        "indexOfLatin1Unsafe" "([BI[BII)I" = search::index_of::<u16, u8>;
        "indexOfChar" "([BIII)I" = search::index_of_letter::<u16>;
        "compress" "([CI[BII)I" = coding::narrow::<0xff>;
        "compress" "([BI[BII)I" = coding::narrow::<0xff>;
    }
    "java/lang/StringCoding" {
        "hasNegatives" "([BII)Z" = coding::has_negatives;
        "countPositives" "([BII)I" = coding::count_positives;
        "implEncodeISOArray" "([BI[BII)I" = coding::narrow::<0xff>;
        "implEncodeAsciiArray" "([CI[BII)I" = coding::narrow::<0x7f>;
    }
    "sun/nio/cs/ISO_8859_1$Encoder" {
        "implEncodeISOArray" "([CI[BII)I" = coding::narrow::<0xff>;
    }
    "java/util/DualPivotQuicksort" {
        "sort" "(Ljava/util/DualPivotQuicksort$Sorter;[IIII)V" = sorting::sort::<i32, false>;
        "sort" "(Ljava/util/DualPivotQuicksort$Sorter;[JIII)V" = sorting::sort::<i64, false>;
        "sort" "(Ljava/util/DualPivotQuicksort$Sorter;[FIII)V" = sorting::sort::<i32, true>;
        "sort" "(Ljava/util/DualPivotQuicksort$Sorter;[DIII)V" = sorting::sort::<i64, true>;
    }
    "java/util/Base64$Encoder" {
        "encodeBlock" "([BII[BIZ)V" = base64::encode;
    }
    "java/util/Base64$Decoder" {
        "decodeBlock" "([BII[BIZZ)I" = base64::decode;
    }
    "java/util/zip/CRC32" {
        "update" "(II)I" = crc32::of_byte;
        "updateBytes0" "(I[BII)I" = crc32::of_array;
    }
    "java/util/zip/CRC32C" {
        "updateBytes" "(I[BII)I" = crc32c::of_array;
        "updateDirectByteBuffer" "(IJII)I" = crc32c::of_memory;
    }
    "java/util/zip/Adler32" {
        "update" "(II)I" = adler32::of_byte;
        "updateBytes" "(I[BII)I" = adler32::of_array;
    }
    "sun/security/provider/MD5" {
        "implCompress0" "([BI)V" = digests::md5;
    }
    "sun/security/provider/SHA" {
        "implCompress0" "([BI)V" = digests::sha1;
    }
    "sun/security/provider/SHA2" {
        "implCompress0" "([BI)V" = digests::sha256;
    }
    "sun/security/provider/SHA5" {
        "implCompress0" "([BI)V" = digests::sha512;
    }
    "sun/security/provider/SHA3" {
        "keccak" "([J)V" = digests::keccak;
    }
    "com/sun/crypto/provider/AESCrypt" {
        "implEncryptBlock" "([BI[BI)V" = aes::one_block::<ENCRYPT>;
        "implDecryptBlock" "([BI[BI)V" = aes::one_block::<DECRYPT>;
    }
    "com/sun/crypto/provider/ElectronicCodeBook" {
        "implECBEncrypt" "([BII[BI)I" = aes::code_book::<ENCRYPT>;
        "implECBDecrypt" "([BII[BI)I" = aes::code_book::<DECRYPT>;
    }
    "com/sun/crypto/provider/CipherBlockChaining" {
        "implEncrypt" "([BII[BI)I" = aes::encrypt_chained;
        "implDecrypt" "([BII[BI)I" = aes::decrypt_chained;
    }
    "com/sun/crypto/provider/CounterMode" {
        "implCrypt" "([BII[BI)I" = aes::counter_mode;
    }
    "com/sun/crypto/provider/GHASH" {
        "processBlocks" "([BII[J[J)V" = ghash::blocks;
    }
    "com/sun/crypto/provider/ChaCha20Cipher" {
        "implChaCha20Block" "([I[B)I" = chacha::key_stream;
    }
    "com/sun/crypto/provider/Poly1305" {
        "processMultipleBlocks" "([BII[J[J)V" = poly1305::blocks;
    }
}

/// The address of the method's leaf, if it has one.
pub(super) fn leaf_of(method: &Method) -> Option<usize> {
    let class = Some(method.class()).filter(|class| class.is_boot())?.name();
    // Such a native looks at its doubles alone, and not at JNI's arguments.
    if class == "java/lang/StrictMath" {
        let Some(Binding::C(address)) = method.native.get() else { return None };
        return Some(address.load(Acquire)).filter(|&address| address != 0);
    }
    find(class, method.name(), method.descriptor()).filter(|_| has_features(class))
}

/// Whether the processor has what the leaves for this class are compiled with. Those of a class that is not named here
/// need AVX2.
fn has_features(class: &str) -> bool {
    let has_vectors = is_x86_feature_detected!("avx2");
    match class {
        "java/lang/System" | "java/lang/Thread" | "java/util/zip/CRC32" | "java/util/zip/Adler32" => true,
        "jdk/internal/vm/Continuation" => true,
        _ if class.starts_with("sun/security/provider/") => true,
        _ if class.starts_with("com/sun/crypto/") || class == "java/util/zip/CRC32C" => {
            has_vectors && is_x86_feature_detected!("aes") && is_x86_feature_detected!("pclmulqdq")
        }
        _ => has_vectors,
    }
}

extern "C" fn current_time_millis() -> i64 {
    clock::since_epoch().as_millis() as i64
}

extern "C" fn pause() {
    std::hint::spin_loop();
}
