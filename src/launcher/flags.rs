//! What Crease does with each of `java`'s options.
//!
//! An option that changes what a program does is honoured or refused. One that only tunes HotSpot's compilers,
//! collectors, start-up or logs is ignored. Nearly all of HotSpot's `-XX:` flags are of that kind, so the tables here
//! and in `named_flags` list the others.

use super::named_flags;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Honoured,
    /// It only tunes HotSpot.
    Ignored,
    /// It changes behaviour in a way that Crease cannot, or is no option at all.
    Refused,
}

// Each table is of words. One that ends in `*` stands for all that begin so.

/// The options that cannot be honoured, by what they ask for.
const REFUSED: [(&str, &str); 21] = [
    ("Java agents", "-javaagent:*"),
    ("JVMTI agents, such as debuggers", "-agentlib:* -agentpath:* -Xrun*"),
    ("a boot class path", "-Xbootclasspath*"),
    ("extension and endorsed folders", "-Djava.ext.dirs=* -Djava.endorsed.dirs=*"),
    ("the remote JMX agent", "-Dcom.sun.management.jmxremote.port=* -Dcom.sun.management.config.file=*"),
    ("splash screens", "-splash:*"),
    ("Flight Recorder", "-XX:StartFlightRecording*"),
    ("heap dumps", "-XX:+HeapDumpBeforeFullGC -XX:+HeapDumpAfterFullGC"),
    ("class data archives", "-Xshare:dump -XX:+DumpSharedSpaces -XX:+PrintSharedArchiveAndExit -XX:AOTMode=create"),
    ("reports on HotSpot itself", "-Xinternalversion -Xlog:help -XX:+PrintFlagsInitial"),
    ("running a command after a crash", "-XX:OnError=*"),
    ("stopping at an exception", "-XX:AbortVMOnException=*"),
    ("stopping at a lock on a value-based class", "-XX:DiagnoseSyncOnValueBasedClasses=1"),
    ("pausing or ending the VM from within", "-XX:+PauseAtStartup -XX:+PauseAtExit -XX:SelfDestructTimer=*"),
    ("other identity hashes", "-XX:hashCode=*"),
    ("other rules for class loaders", "-XX:+AllowParallelDefineClass -XX:+AlwaysLockClassLoader"),
    ("other rules for the class path", "-XX:+IgnoreEmptyClassPaths"),
    ("other rules for class files", "-XX:+PreserveAllAnnotations -XX:+RelaxAccessControlCheck"),
    ("other rules for finalizers", "-XX:-RegisterFinalizersAtInit"),
    ("other rules for native methods", "-XX:+CriticalJNINatives -XX:+RestoreMXCSROnJNICalls"),
    ("counting processors by CPU shares", "-XX:+UseContainerCpuShares"),
];

/// These match [`REFUSED`], but ask for what happens anyway.
const DEFAULTS: &str = "-Djava.ext.dirs= -Djava.endorsed.dirs= -XX:OnError= -XX:SelfDestructTimer=0 -XX:hashCode=5";

const IGNORED: &str = "-XX:* -Xmn* -Xshare:* -Xlog* -Xcheck:jni* -Xdebug -Xnoagent -Xmaxf* -Xminf* \
    -verbose:jni -verbose:module -server -client --illegal-access=*";

const HONOURED: &str = "-D* -Xmx* -Xms* -Xss* -Xint -Xmixed -Xcomp -Xbatch -Xrs -Xdiag -Xfuture -Xverify* -verify* -noverify \
    -ea* -da* -esa -dsa -enableassertions* -disableassertions* -enablesystemassertions -disablesystemassertions \
    -verbose -verbose:class -verbose:gc -showversion --show-version -XshowSettings* --show-module-resolution \
    -cp -classpath --class-path* -p --module-path* --upgrade-module-path* --limit-modules* --add-modules* \
    --add-reads* --add-exports* --add-opens* --patch-module* --enable-native-access* --illegal-native-access* \
    --sun-misc-unsafe-memory-access* --enable-preview --finalization=* --disable-@files \
    -Xeager -Xstrict -Xjitlog=* -Xvector=* -Xgcstress=* -Xunloadstress=* -Xdeoptstress=* -Xnoclassgc \
    -Xmaxjitcodesize*";

/// A word with no dash is taken for the value of the option before it.
pub fn treatment(flag: &str) -> Treatment {
    if missing_feature(flag).is_some() {
        Treatment::Refused
    } else if !flag.starts_with('-') || is_in(HONOURED, flag) || named_flags::is_honoured(flag) {
        Treatment::Honoured
    } else if is_in(IGNORED, flag) {
        Treatment::Ignored
    } else {
        Treatment::Refused
    }
}

/// What the option asks for, if Crease does not have that.
pub fn missing_feature(flag: &str) -> Option<&'static str> {
    let (feature, _) = REFUSED.iter().find(|(_, options)| is_in(options, flag))?;
    (!is_in(DEFAULTS, flag)).then_some(feature)
}

fn is_in(table: &str, word: &str) -> bool {
    table.split(' ').any(|entry| entry.strip_suffix('*').map_or(entry == word, |prefix| word.starts_with(prefix)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tuning_is_ignored() {
        for (expected, flags) in [
            (Treatment::Honoured, "-Xmx1g -XX:AutoBoxCacheMax=9 -XX:+DisableExplicitGC -Dk=v --add-opens a/b=c"),
            (Treatment::Ignored, "-XX:+UseG1GC -XX:LoopUnrollLimit=0 -Xlog:gc -Xshare:off -XX:hashCode=5"),
            (Treatment::Refused, "-javaagent:a.jar -XX:hashCode=2 -Xshare:dump -XX:StartFlightRecording -Xnothing"),
        ] {
            for flag in flags.split(' ') {
                assert_eq!(treatment(flag), expected, "{flag}");
            }
        }
    }
}
