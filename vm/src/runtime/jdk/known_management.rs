//! The classes and members of the class library that the management beans and thread dumps use.

use super::known::known;
use super::known_natives::is;
use super::{KnownClass, KnownField, KnownMethod, Reference};
use crate::layout::Obj;

pub(crate) static COLLECTOR: KnownClass = KnownClass::new("sun/management/GarbageCollectorImpl");
pub(crate) static GC_INFO: KnownClass = KnownClass::new("com/sun/management/GcInfo");
pub(crate) static MANAGER_BEAN: KnownClass = KnownClass::new("java/lang/management/MemoryManagerMXBean");
pub(crate) static MEMORY_POOL: KnownClass = KnownClass::new("sun/management/MemoryPoolImpl");
pub(crate) static MEMORY_USAGE: KnownClass = KnownClass::new("java/lang/management/MemoryUsage");
pub(crate) static POOL_BEAN: KnownClass = KnownClass::new("java/lang/management/MemoryPoolMXBean");
pub(crate) static THREAD_INFO: KnownClass = KnownClass::new("java/lang/management/ThreadInfo");
pub(crate) static THREAD_LOCK: KnownClass = KnownClass::new("jdk/internal/vm/ThreadSnapshot$ThreadLock");
pub(crate) static THREAD_SNAPSHOT: KnownClass = KnownClass::new("jdk/internal/vm/ThreadSnapshot");

/// Stands in for [`COLLECTOR`] where the module `jdk.management` is present.
pub(crate) const EXTENDED_COLLECTOR: &str = "com/sun/management/internal/GarbageCollectorExtImpl";

pub(crate) const NEW_GC_INFO: &str = "(Lcom/sun/management/internal/GcInfoBuilder;JJJ\
    [Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V";
pub(crate) const NEW_MEMORY_POOL: &str = "(Ljava/lang/String;ZJJ)V";
pub(crate) const NEW_THREAD_INFO: &str = "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ\
    [Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V";

known! {
    COLLECTION_SENSOR: Reference = "sun/management/MemoryPoolImpl" "gcSensor";
    COLLECTION_THRESHOLD: i64 = "sun/management/MemoryPoolImpl" "collectionThreshold";
    HAS_ALLOCATED_BYTES: u8 = "sun/management/VMManagementImpl" "threadAllocatedMemorySupport";
    HAS_COMPILE_TIME: u8 = "sun/management/VMManagementImpl" "compTimeMonitoringSupport";
    HAS_CONTENTION_TIMES: u8 = "sun/management/VMManagementImpl" "threadContentionMonitoringSupport";
    HAS_LOCKED_MONITORS: u8 = "sun/management/VMManagementImpl" "objectMonitorUsageSupport";
    HAS_LOCKED_SYNCHRONIZERS: u8 = "sun/management/VMManagementImpl" "synchronizerUsageSupport";
    HAS_OTHERS_CPU_TIME: u8 = "sun/management/VMManagementImpl" "otherThreadCpuTimeSupport";
    HAS_OWN_CPU_TIME: u8 = "sun/management/VMManagementImpl" "currentThreadCpuTimeSupport";
    LOCK_DEPTH: i32 = "jdk/internal/vm/ThreadSnapshot$ThreadLock" "depth";
    LOCK_OBJECT: Reference = "jdk/internal/vm/ThreadSnapshot$ThreadLock" "obj";
    SENSOR_IS_ON: u8 = "sun/management/Sensor" "on";
    SNAPSHOT_BLOCKER: Reference = "jdk/internal/vm/ThreadSnapshot" "blockerObject";
    SNAPSHOT_BLOCKER_OWNER: Reference = "jdk/internal/vm/ThreadSnapshot" "parkBlockerOwner";
    SNAPSHOT_BLOCKER_TYPE: i32 = "jdk/internal/vm/ThreadSnapshot" "blockerTypeOrdinal";
    SNAPSHOT_CARRIER: Reference = "jdk/internal/vm/ThreadSnapshot" "carrierThread";
    SNAPSHOT_LOCKS: Reference = "jdk/internal/vm/ThreadSnapshot" "locks";
    SNAPSHOT_NAME: Reference = "jdk/internal/vm/ThreadSnapshot" "name";
    SNAPSHOT_STATUS: i32 = "jdk/internal/vm/ThreadSnapshot" "threadStatus";
    SNAPSHOT_TRACE: Reference = "jdk/internal/vm/ThreadSnapshot" "stackTrace";
    SYNCHRONIZER_OWNER: Reference = "java/util/concurrent/locks/AbstractOwnableSynchronizer" "exclusiveOwnerThread";
    THREAD_ID: i64 = "java/lang/Thread" "tid";
    THREAD_PARK_BLOCKER: Reference = "java/lang/Thread" "parkBlocker";
    USAGE_SENSOR: Reference = "sun/management/MemoryPoolImpl" "usageSensor";
    USAGE_THRESHOLD: i64 = "sun/management/MemoryPoolImpl" "usageThreshold";
}

known! {
    CLEAR_SENSOR = "sun/management/Sensor" "clear" "()V";
    /// Decides which loaders and versions the elements show.
    FORMAT_TRACE = "java/lang/StackTraceElement" "of" "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;";
    GC_INFO_BUILDER = "com/sun/management/internal/GarbageCollectorExtImpl" "getGcInfoBuilder"
        "()Lcom/sun/management/internal/GcInfoBuilder;";
    NOTIFY_OF_COLLECTION = "com/sun/management/internal/GarbageCollectorExtImpl" "createGCNotification"
        "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V";
    TRIGGER_SENSOR = "sun/management/Sensor" "trigger" "(ILjava/lang/management/MemoryUsage;)V";
}

/// The thread that owns `object`, if that is one of `java.util.concurrent`'s locks.
pub(crate) fn synchronizer_owner(object: Obj<'_>) -> Option<Obj<'_>> {
    let mut ancestry = object.class().ancestry();
    ancestry.find(|class| is(class, "java/util/concurrent/locks/AbstractOwnableSynchronizer"))?;
    SYNCHRONIZER_OWNER.get(object)
}

/// The first updates of JDK 25 lack the field.
pub(crate) fn set_park_blocker_owner(snapshot: Obj<'_>, owner: Option<Obj<'_>>) {
    if snapshot.class().fields().iter().any(|field| field.name() == "parkBlockerOwner") {
        SNAPSHOT_BLOCKER_OWNER.set(snapshot, owner);
    }
}
