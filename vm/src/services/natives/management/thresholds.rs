//! The thresholds of the memory pools. The beans hold them, and the VM looks at them after each collection.

use super::memory::{new_usage, start_notifying};
use crate::heap::{Handle, Value};
use crate::runtime::Result;
use crate::runtime::collection::history::{HEAP_POOLS, Pause, PoolUsage};
use crate::runtime::jdk::known_management::{
    CLEAR_SENSOR, COLLECTION_SENSOR, COLLECTION_THRESHOLD, SENSOR_IS_ON, TRIGGER_SENSOR, USAGE_SENSOR, USAGE_THRESHOLD,
};
use crate::runtime::jdk::{KnownField, Reference};
use crate::runtime::thread::Thread;
use crate::services::natives::convert::bindings;

const NURSERY: usize = 0;

bindings! {
    "sun/management/MemoryPoolImpl" {
        "setPoolUsageSensor"([this] sensor) = |thread, _: Value| start_notifying(thread);
        "setPoolCollectionSensor"([this] sensor) = |thread, _: Value| start_notifying(thread);
        "setUsageThreshold0"([this] old, new) = |_, _: Value, _: Value| ();
        "setCollectionThreshold0"([this] old, new) = |_, _: Value, _: Value| ();
    }
}

/// The usage and collection thresholds that a pool starts with: 0 for one that is off, and -1 for one that it lacks.
pub(super) fn initial(pool: usize) -> [i64; 2] {
    // The nursery fills up all the time.
    [pool != NURSERY, pool < HEAP_POOLS].map(|is_supported| if is_supported { 0 } else { -1 })
}

/// Trips and clears the sensors of the pool at `position`, whose bean is `pool`.
pub(super) fn check(thread: &mut Thread, pool: Handle, position: usize, pause: &Pause) -> Result<()> {
    let before = pause.before.pools[position];
    let after = pause.after.pools[position];
    let usage = Sensor::of(thread, pool, &USAGE_SENSOR, &USAGE_THRESHOLD);
    for reading in [before, after] {
        // It trips once for each crossing.
        if !(usage.is_on(thread) && usage.is_reached_by(reading)) {
            usage.sense(thread, reading)?;
        }
    }
    if position <= pause.collector {
        Sensor::of(thread, pool, &COLLECTION_SENSOR, &COLLECTION_THRESHOLD).sense(thread, after)?;
    }
    Ok(())
}

struct Sensor<'s> {
    object: Handle<'s>,
    threshold: i64,
}

impl<'s> Sensor<'s> {
    fn of(
        thread: &Thread<'s>,
        pool: Handle,
        sensor: &KnownField<Reference>,
        threshold: &KnownField<i64>,
    ) -> Sensor<'s> {
        let pool = pool.get(thread);
        let object = thread.handle(sensor.get(pool).expect("the bean's constructor makes its sensors"));
        Sensor { object, threshold: threshold.get(pool) }
    }

    fn is_on(&self, thread: &Thread) -> bool {
        SENSOR_IS_ON.get(self.object.get(thread)) != 0
    }

    fn is_reached_by(&self, usage: PoolUsage) -> bool {
        self.threshold > 0 && usage.used as i64 >= self.threshold
    }

    fn sense(&self, thread: &mut Thread, usage: PoolUsage) -> Result<()> {
        if self.is_reached_by(usage) {
            let usage = new_usage(thread, usage)?;
            TRIGGER_SENSOR.call(thread, &[self.object.into(), 1.into(), usage.into()])?;
        } else if self.is_on(thread) {
            CLEAR_SENSOR.call(thread, &[self.object.into()])?;
        }
        Ok(())
    }
}
