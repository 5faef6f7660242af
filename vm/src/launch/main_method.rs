//! Finding a program's `main`, with the help of the JDK's own launcher.

use crate::base::options::Main;
use crate::runtime::class::{Class, Method};
use crate::runtime::jdk::known::known;
use crate::runtime::jdk::{KnownField, KnownMethod, Release, release, strings};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result, vm};
use crate::services::exit::exit;

known! {
    HAS_NO_ARGUMENTS: u8 = "sun/launcher/LauncherHelper" "noArgMain";
    MAIN_TYPE: i32 = "sun/launcher/LauncherHelper" "mainType";
}

known! {
    CHECK_AND_LOAD_MAIN = "sun/launcher/LauncherHelper" "checkAndLoadMain" "(ZILjava/lang/String;)Ljava/lang/Class;";
}

/// A bit of [`MAIN_TYPE`].
const WITHOUT_ARGUMENTS: i32 = 1;

/// The main class and its method, which in later JDKs may be an instance method, or take no arguments. The JDK reports
/// a missing class or method as `java` does, and exits. So does this, if nothing is to be run.
pub(crate) fn find_main(thread: &mut Thread, main: &Main) -> Result<(&'static Class, &'static Method)> {
    let (mode, name) = match main {
        Main::Class(name) => (1, name),
        Main::Jar(path) => (2, path),
        Main::Module(name) => (3, name),
        Main::Nothing => exit(thread, 0),
    };
    let name = strings::new(thread, name)?;
    let mirror = CHECK_AND_LOAD_MAIN.call(thread, &[true.into(), mode.into(), name.into()])?.reference();
    let class = mirror.expect("the helper exits unless it has a class").get(thread).mirrored_class();
    if vm().options.dry_run {
        exit(thread, 0);
    }
    let takes_arguments = match release() {
        Release::Java17 => true,
        Release::Java21 => MAIN_TYPE.get(MAIN_TYPE.statics(thread)) & WITHOUT_ARGUMENTS == 0,
        Release::Java25 => HAS_NO_ARGUMENTS.get(HAS_NO_ARGUMENTS.statics(thread)) == 0,
    };
    let method = class.find_method("main", if takes_arguments { "([Ljava/lang/String;)V" } else { "()V" });
    Ok((class, method.ok_or_else(|| thread.throw(Error::NoSuchMethod, "main"))?))
}
