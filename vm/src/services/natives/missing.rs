//! The features that Crease lacks. The JDK's libraries do not load unless every function that they import exists, so
//! each of these throws an `InternalError` that names its feature.

use super::convert::{Returned, exports, nothing};
use crate::runtime::class::RustNative;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Thrown};
use crate::services::jni;

pub(super) fn unsupported(thread: &mut Thread, feature: &str) -> Thrown {
    thread.throw(Error::Internal, format_args!("Crease does not support {feature}"))
}

macro_rules! missing {
    ($($feature:literal: $($name:ident)+;)*) => {
        $($(#[unsafe(no_mangle)]
        unsafe extern "C" fn $name() -> Returned {
            // SAFETY: the JDK's libraries call these functions only from native methods.
            unsafe { jni::enter(Thread::current().cast(), |thread| Err(unsupported(thread, $feature))) }
        })+)*
    };
}

missing! {
    "Thread.stop": JVM_StopThread;
    "Thread.suspend and Thread.resume": JVM_SuspendThread JVM_ResumeThread;

    "walking the stack from C": JVM_CallStackWalk JVM_MoreStackWalk JVM_SetStackWalkContinuation;
    "compressed module images": JVM_LoadZipLibrary;
    "attaching agents": JVM_InitAgentProperties JVM_PrintWarningAtDynamicAgentLoad;
    "class data sharing":
        JVM_DefineArchivedModules JVM_DumpClassListToFile JVM_DumpDynamicArchive JVM_LogLambdaFormInvoker
        JVM_LookupLambdaProxyClassFromArchive JVM_RegisterLambdaProxyClassForArchiving;
    "libverify, the JDK's verifier of old class files":
        JVM_FindClassFromClass JVM_GetCPClassNameUTF JVM_GetCPFieldClassNameUTF JVM_GetCPFieldModifiers
        JVM_GetCPFieldSignatureUTF JVM_GetCPMethodClassNameUTF JVM_GetCPMethodModifiers JVM_GetCPMethodNameUTF
        JVM_GetCPMethodSignatureUTF JVM_GetClassCPEntriesCount JVM_GetClassCPTypes JVM_GetClassFieldsCount
        JVM_GetClassMethodsCount JVM_GetClassNameUTF JVM_GetFieldIxModifiers JVM_GetMethodIxArgsSize
        JVM_GetMethodIxByteCode JVM_GetMethodIxByteCodeLength JVM_GetMethodIxExceptionIndexes
        JVM_GetMethodIxExceptionTableEntry JVM_GetMethodIxExceptionTableLength JVM_GetMethodIxExceptionsCount
        JVM_GetMethodIxLocalsCount JVM_GetMethodIxMaxStack JVM_GetMethodIxModifiers JVM_GetMethodIxNameUTF
        JVM_GetMethodIxSignatureUTF JVM_IsConstructorIx JVM_IsSameClassPackage JVM_IsVMGeneratedMethodIx JVM_ReleaseUTF;
}

pub(super) fn bound(class: &str, method: &str) -> Option<RustNative> {
    match (class, method) {
        ("jdk/internal/misc/Unsafe", "getUncompressedObject") => {
            Some(|thread, _| Err(unsupported(thread, "Unsafe.getUncompressedObject")))
        }
        ("jdk/internal/misc/Unsafe", "writeback0" | "writebackPreSync0" | "writebackPostSync0") => {
            Some(|thread, _| Err(unsupported(thread, "writing back to non-volatile memory")))
        }
        ("jdk/internal/perf/Perf", "attach" | "attach0" | "detach") => {
            // The JDK takes this exception to mean that a VM keeps no counters, and goes on without them.
            const MESSAGE: &str = "Crease does not support attaching to a VM's performance counters";
            Some(|thread, _| Err(thread.throw(Error::IllegalArgument, MESSAGE)))
        }
        ("jdk/internal/invoke/NativeEntryPoint", _)
        | ("jdk/internal/foreign/abi/ProgrammableInvoker" | "jdk/internal/foreign/abi/ProgrammableUpcallHandler", _) => {
            Some(|thread, _| Err(unsupported(thread, "the incubating foreign linker of JDK 17")))
        }
        ("java/lang/invoke/MethodHandleNatives", "getMembers" | "copyOutBootstrapArguments") => {
            Some(|thread, _| Err(unsupported(thread, "the natives of method handles that the JDK never calls")))
        }
        _ => None,
    }
}

// The JDK asks these at every start. Class data sharing is off, so there is no archive and no seed for one.
exports! {
    JVM_IsCDSDumpingEnabled() = |_| false;
    JVM_IsDumpingClassList() = |_| false;
    JVM_IsSharingEnabled() = |_| false;
    JVM_InitializeFromArchive([class]) = nothing;
    JVM_NeedsClassInitBarrierForCDS() = |_| false;
}

exports! {
    without_env:
    JVM_GetRandomSeedForDumping() = |_| 0_i64;
    JVM_GetCDSConfigStatus() = |_| 0;
}
