//! The beans of the memory pools and the collectors.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::{management, thresholds};
use crate::heap::{Handle, Root, Value};
use crate::runtime::class::Loader;
use crate::runtime::collection::history::{COLLECTORS, HEAP_POOLS, POOLS, Pause, PoolUsage, Reading};
use crate::runtime::jdk::known_management::{
    COLLECTOR, EXTENDED_COLLECTOR, GC_INFO, GC_INFO_BUILDER, MANAGER_BEAN, MEMORY_POOL, MEMORY_USAGE, NEW_GC_INFO,
    NEW_MEMORY_POOL, NOTIFY_OF_COLLECTION, POOL_BEAN,
};
use crate::runtime::jdk::{KnownClass, core, strings};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result, vm};
use crate::services::natives::convert::bindings;
use crate::services::natives::{arrays, service};

/// How the beans spell a size that there is not.
const UNDEFINED: i64 = -1;

bindings! {
    "sun/management/MemoryImpl" {
        "getMemoryPools0"() = |thread| list(thread, &POOL_BEAN, 0..POOLS.len());
        "getMemoryManagers0"() = |thread| collectors_from(thread, 0);
        "getMemoryUsage0"([this] is_heap) = total_usage;
        "setVerboseGC"([this] is_on) = |_, is_on| vm().collections.is_verbose.store(is_on, Relaxed);
    }
    "sun/management/MemoryPoolImpl" {
        "getUsage0"(pool) = usage;
        "getPeakUsage0"(pool) = peak_usage;
        "resetPeakUsage0"(pool) = |thread, pool| vm().collections.history.lock().peaks[position(thread, pool)] = None;
        "getCollectionUsage0"(pool) = usage_after_collection;
        "getMemoryManagers0"(pool) = collectors_of;
    }
    "sun/management/MemoryManagerImpl" {
        "getMemoryPools0"(bean) = pools_of;
    }
    "sun/management/GarbageCollectorImpl" {
        "getCollectionCount"(bean) = |thread, bean| last_pause(thread, bean).map_or(0, |pause| pause.number);
        "getCollectionTime"(bean) = |thread, bean| vm().collections.history.lock().time[collector(thread, bean)].as_millis() as i64;
    }
    "com/sun/management/internal/GarbageCollectorExtImpl" {
        // The bean itself drops what nobody listens to.
        "setNotificationEnabled"([this] bean, is_on) = |thread, _: Value, _: bool| start_notifying(thread);
    }
    "com/sun/management/internal/GcInfoBuilder" {
        "getNumGcExtAttributes"([this] bean) = |_, _: Value| 0;
        "fillGcAttributeInfo"([this] bean, count, names, types, texts) =
            |_, _: Value, _: Value, _: Value, _: Value, _: Value| ();
        "getLastGcInfo0"([this] bean, count, values, types, before, after) =
            |thread, bean, _: Value, _: Value, _: Value, _: Value, _: Value| last_info(thread, bean);
    }
}

fn beans(thread: &mut Thread) -> Result<&'static [Root]> {
    if let Some(beans) = management().beans.get() {
        return Ok(beans);
    }
    let mut beans = Vec::new();
    for (position, name) in POOLS.iter().enumerate() {
        let [usage, collection] = thresholds::initial(position).map(Value::Long);
        let args = [strings::symbol(name).into(), (position < HEAP_POOLS).into(), usage, collection];
        beans.push(MEMORY_POOL.load(thread).and_then(|class| thread.construct(class, NEW_MEMORY_POOL, &args))?);
    }
    let class = Loader::boot().load(thread, EXTENDED_COLLECTOR)?.map_or_else(|| COLLECTOR.load(thread), Ok)?;
    for name in COLLECTORS {
        beans.push(thread.construct(class, "(Ljava/lang/String;)V", &[strings::symbol(name).into()])?);
    }
    Ok(management().beans.get_or_init(|| beans.iter().map(|bean| vm().heap.keep_for_good(bean.get(thread))).collect()))
}

fn position(thread: &Thread, bean: Handle) -> usize {
    let mut beans = management().beans.get().into_iter().flatten();
    beans.position(|known| known.handle().get(thread) == bean.get(thread)).expect("only the VM makes these beans")
}

fn collector(thread: &Thread, bean: Handle) -> usize {
    position(thread, bean) - POOLS.len()
}

fn list<'s>(thread: &mut Thread<'s>, component: &KnownClass, positions: Range<usize>) -> Result<Handle<'s>> {
    let component = component.load(thread)?;
    let beans = beans(thread)?;
    arrays::of(thread, component, &beans[positions], |_, bean| Ok(bean.handle()))
}

fn collectors_from<'s>(thread: &mut Thread<'s>, first: usize) -> Result<Handle<'s>> {
    list(thread, &MANAGER_BEAN, POOLS.len() + first..POOLS.len() + COLLECTORS.len())
}

/// Each collector collects the pool at its own position, and those before it.
fn collectors_of<'s>(thread: &mut Thread<'s>, pool: Handle) -> Result<Handle<'s>> {
    collectors_from(thread, position(thread, pool).min(HEAP_POOLS))
}

fn pools_of<'s>(thread: &mut Thread<'s>, bean: Handle) -> Result<Handle<'s>> {
    list(thread, &POOL_BEAN, 0..collector(thread, bean) + 1)
}

pub(super) fn new_usage<'s>(thread: &mut Thread<'s>, usage: PoolUsage) -> Result<Handle<'s>> {
    let max = usage.max.map_or(UNDEFINED, |max| max as i64);
    let sizes = [usage.initial as i64, usage.used as i64, usage.committed as i64, max];
    MEMORY_USAGE.load(thread).and_then(|class| thread.construct(class, "(JJJJ)V", &sizes.map(Value::Long)))
}

fn pools_now() -> [PoolUsage; POOLS.len()] {
    Reading::of(&vm().heap.usage()).pools
}

fn total_usage<'s>(thread: &mut Thread<'s>, is_heap: bool) -> Result<Handle<'s>> {
    let pools = pools_now();
    let pools = if is_heap { &pools[..HEAP_POOLS] } else { &pools[HEAP_POOLS..] };
    let sum = |size: fn(&PoolUsage) -> usize| pools.iter().map(size).sum();
    let total = PoolUsage {
        initial: sum(|pool| pool.initial),
        used: sum(|pool| pool.used),
        committed: sum(|pool| pool.committed),
        max: Some(sum(|pool| pool.max.unwrap_or(0))),
    };
    new_usage(thread, total)
}

fn usage<'s>(thread: &mut Thread<'s>, pool: Handle) -> Result<Handle<'s>> {
    new_usage(thread, pools_now()[position(thread, pool)])
}

fn peak_usage<'s>(thread: &mut Thread<'s>, pool: Handle) -> Result<Handle<'s>> {
    let pool = position(thread, pool);
    let now = pools_now()[pool];
    let peak = vm().collections.history.lock().peaks[pool];
    new_usage(thread, peak.filter(|peak| peak.used > now.used).unwrap_or(now))
}

/// Null for a pool that is never collected.
fn usage_after_collection<'s>(thread: &mut Thread<'s>, pool: Handle) -> Result<Option<Handle<'s>>> {
    let pool = position(thread, pool);
    let last =
        vm().collections.history.lock().last.into_iter().skip(pool).flatten().max_by_key(|pause| pause.after.time);
    let usage = last.map_or(PoolUsage { used: 0, committed: 0, ..pools_now()[pool] }, |pause| pause.after.pools[pool]);
    (pool < HEAP_POOLS).then(|| new_usage(thread, usage)).transpose()
}

fn last_pause(thread: &Thread, bean: Handle) -> Option<Pause> {
    vm().collections.history.lock().last[collector(thread, bean)]
}

fn last_info<'s>(thread: &mut Thread<'s>, bean: Handle) -> Result<Option<Handle<'s>>> {
    last_pause(thread, bean).map(|pause| new_info(thread, bean, &pause)).transpose()
}

fn new_info<'s>(thread: &mut Thread<'s>, bean: Handle, pause: &Pause) -> Result<Handle<'s>> {
    let builder = GC_INFO_BUILDER.call(thread, &[bean.into()])?;
    let component = MEMORY_USAGE.load(thread)?;
    let mut usages =
        |reading: Reading| arrays::of(thread, component, &reading.pools, |thread, usage| new_usage(thread, *usage));
    let before = usages(pause.before)?.into();
    let after = usages(pause.after)?.into();
    let [start, end] = [pause.before, pause.after].map(|reading| Value::Long(reading.time.as_millis() as i64));
    let extras = thread.new_array(core().object_array, 0)?.into();
    let args = [builder, pause.number.into(), start, end, before, after, extras];
    GC_INFO.load(thread).and_then(|class| thread.construct(class, NEW_GC_INFO, &args))
}

pub(super) fn start_notifying(thread: &mut Thread) -> Result<()> {
    let Some(pauses) = vm().collections.history.lock().listen() else { return Ok(()) };
    service::start(thread, "Notification Thread", pauses.into_iter(), notify)
        .map_err(|error| thread.throw(Error::OutOfMemory, format_args!("unable to create native thread: {error}")))
}

fn notify(thread: &mut Thread, pause: Pause) -> Result<()> {
    let (pools, collectors) = beans(thread)?.split_at(POOLS.len());
    for (position, pool) in pools.iter().enumerate() {
        thresholds::check(thread, pool.handle(), position, &pause)?;
    }
    let bean = collectors[pause.collector].handle();
    if bean.get(thread).class().name() == EXTENDED_COLLECTOR {
        announce(thread, bean, &pause)?;
    }
    Ok(())
}

fn announce(thread: &mut Thread, bean: Handle, pause: &Pause) -> Result<()> {
    // Tools tell the two kinds of collection apart by these words of HotSpot's.
    const ACTIONS: [&str; COLLECTORS.len()] = ["end of minor GC", "end of major GC"];
    let info = new_info(thread, bean, pause)?;
    let texts = [COLLECTORS[pause.collector], ACTIONS[pause.collector], "unrecorded"];
    let [name, action, cause] = texts.map(|text| strings::symbol(text).into());
    let time = super::start_time(thread) + pause.after.time.as_millis() as i64;
    NOTIFY_OF_COLLECTION.call(thread, &[bean.into(), time.into(), name, action, cause, info.into()]).map(drop)
}
