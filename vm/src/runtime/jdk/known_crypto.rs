//! The state of the library's ciphers and digests, which leaf functions work on. Where a JDK lacks one of these fields,
//! the library's own code runs.

use super::known::known;
use super::{KnownField, Reference};

known! {
    /// The round keys, as big-endian ints. Those for decryption start with the last.
    AES_KEYS: Reference = "com/sun/crypto/provider/AESCrypt" "K";
    MODE_CIPHER: Reference = "com/sun/crypto/provider/FeedbackCipher" "embeddedCipher";
    CHAIN_BLOCK: Reference = "com/sun/crypto/provider/CipherBlockChaining" "r";
    COUNTER: Reference = "com/sun/crypto/provider/CounterMode" "counter";
    COUNTER_STREAM: Reference = "com/sun/crypto/provider/CounterMode" "encryptedCounter";
    /// How many bytes of that stream have been used.
    COUNTER_USED: i32 = "com/sun/crypto/provider/CounterMode" "used";
    MD5_STATE: Reference = "sun/security/provider/MD5" "state";
    SHA1_STATE: Reference = "sun/security/provider/SHA" "state";
    SHA256_STATE: Reference = "sun/security/provider/SHA2" "state";
    SHA512_STATE: Reference = "sun/security/provider/SHA5" "state";
}
