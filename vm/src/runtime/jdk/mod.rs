//! What the VM knows of the JDK's class library. Whatever differs between JDK versions belongs here.

pub(crate) mod boxing;
pub(crate) mod continuations;
pub(crate) mod frames;
pub(crate) mod known;
pub(crate) mod known_crypto;
pub(crate) mod known_foreign;
pub(crate) mod known_invoke;
pub(crate) mod known_jni;
pub(crate) mod known_management;
pub(crate) mod known_natives;

mod members;
mod release;
pub(crate) mod reports;
pub(crate) mod strings;
pub(crate) mod threads;

use crease_classfile::attributes::{ElementValue, Retention};
use crease_classfile::{Attributes, ConstantPool};

use self::known::{CLASS_IS_PRIMITIVE, CLASS_OWN_MODIFIERS};
use super::class::{Class, Field, Hints, Loader, Method, all_classes};
use super::thread::Thread;
use super::{Result, vm};
use crate::layout::{Shape, Strength};

pub(crate) use members::{KnownClass, KnownField, KnownMethod, Reference};
pub use release::{Release, release};

/// The classes that are loaded before any code runs.
pub struct Core {
    pub object: &'static Class,
    pub class: &'static Class,
    pub string: &'static Class,
    pub throwable: &'static Class,
    pub thread: &'static Class,
    pub cloneable: &'static Class,
    pub object_array: &'static Class,
}

#[inline]
pub fn core() -> &'static Core {
    vm().classes.core.get().expect("loaded at boot")
}

pub(crate) fn load_core(thread: &mut Thread) -> Result<()> {
    let mut load = |name| Loader::boot().resolve(thread, name);
    let object = load("java/lang/Object")?;
    let class = load("java/lang/Class")?;
    let cloneable = load("java/lang/Cloneable")?;
    let string = load("java/lang/String")?;
    let throwable = load("java/lang/Throwable")?;
    let java_thread = load("java/lang/Thread")?;
    Class::create_primitives(thread);
    let object_array = object.array_class(thread);
    vm().heap.set_root_array_layout(&object_array.layout);
    vm().classes.core.get_or_init(|| Core {
        object,
        class,
        string,
        throwable,
        thread: java_thread,
        cloneable,
        object_array,
    });
    all_classes().iter().for_each(|early| describe_in_mirror(thread, early));
    Ok(())
}

/// From JDK 25 on, a mirror answers some questions from its own fields.
pub(crate) fn describe_in_mirror(thread: &Thread, class: &Class) {
    if release() >= Release::Java25 && vm().classes.core.get().is_some() {
        CLASS_OWN_MODIFIERS.set(class.mirror().get(thread), class.modifiers().bits());
        CLASS_IS_PRIMITIVE.set(class.mirror().get(thread), class.is_primitive().into());
    }
}

/// The classes to initialise before the module system starts. Reflection chooses the slow way to call a method, and
/// keeps to it, unless method handles are ready by then.
pub(crate) fn reflection_prerequisites() -> &'static [&'static str] {
    match release() {
        Release::Java17 => &[],
        _ => &[known_invoke::METHOD_HANDLE, "java/lang/invoke/MemberName", known_invoke::METHOD_HANDLE_NATIVES],
    }
}

/// The superclass and the interfaces of every array.
pub(crate) fn array_supertypes() -> (&'static Class, [&'static Class; 2]) {
    let loaded = |name| Loader::boot().loaded(name).expect("loaded before the first array");
    (loaded("java/lang/Object"), ["java/lang/Cloneable", "java/io/Serializable"].map(loaded))
}

pub(crate) fn is_serializable(class: &Class) -> bool {
    class.all_interfaces().any(|interface| known_natives::is(interface, "java/io/Serializable"))
}

/// Whether enough has been set up to construct an exception.
pub(crate) fn can_throw() -> bool {
    vm().classes.core.get().is_some_and(|core| core.string.is_initialised())
}

/// What the VM adds to the layout of one of the boot loader's classes.
#[derive(Default)]
pub(crate) struct SpecialLayout {
    pub(crate) shape: Option<Shape>,
    /// Instance fields, by name and descriptor.
    pub(crate) injected: &'static [(&'static str, &'static str)],
}

pub(crate) fn special_layout(class: &str) -> SpecialLayout {
    const OBJECT: &str = "Ljava/lang/Object;";
    const UNIT: (&str, &str) = ("<unit>", OBJECT);
    let reference = |strength| Some(Shape::Reference(strength));
    let (shape, injected): (_, &[_]) = match class {
        "java/lang/Class" if release() >= Release::Java25 => (Some(Shape::Mirror), &[UNIT]),
        "java/lang/Class" => {
            (Some(Shape::Mirror), &[("protectionDomain", OBJECT), ("<signers>", OBJECT), ("<modifiers>", "I"), UNIT])
        }
        "java/lang/Thread" => (None, &[("<scoped value cache>", OBJECT)]),
        "jdk/internal/vm/StackChunk" => (None, continuations::CHUNK_FIELDS),
        "java/lang/invoke/CallSite" => (None, &[("<watch>", OBJECT)]),
        "java/lang/invoke/ResolvedMethodName" => (None, &[("<target>", "I")]),
        "java/lang/ClassLoader" => (None, &[("<record>", "J"), UNIT]),
        "java/lang/Module" => (None, &[("<record>", "J")]),
        "java/lang/invoke/MemberName" => (None, &[("<target>", "I"), ("<index>", "I")]),
        "java/lang/ref/SoftReference" => (reference(Strength::Soft), &[]),
        "java/lang/ref/WeakReference" => (reference(Strength::Weak), &[]),
        "java/lang/ref/FinalReference" => (reference(Strength::Final), &[]),
        "java/lang/ref/PhantomReference" => (reference(Strength::Phantom), &[]),
        _ => (None, &[]),
    };
    SpecialLayout { shape, injected }
}

/// The boot loader's classes are trusted, and reflection's generated accessors must reach private members.
pub(crate) fn skips_access_checks(class: &Class) -> bool {
    class.is_boot() || class.loader().is_reflective()
}

/// The group that `@Contended` names, if a field or class with these attributes has that annotation.
pub(crate) fn contended_group<'a>(attributes: &Attributes<'a>, pool: &ConstantPool<'a>) -> Option<&'a str> {
    // Most have no annotation at all, and every class that is loaded comes here.
    attributes.raw(pool, "RuntimeVisibleAnnotations")?;
    let annotations = attributes.annotations(pool, Retention::Runtime).ok()?;
    let contended = annotations.iter().find(|it| it.descriptor == "Ljdk/internal/vm/annotation/Contended;")?;
    match contended.get("value") {
        Some(ElementValue::String(group)) => Some(group),
        _ => Some(""),
    }
}

/// Whether a static final field changes all the same (JLS 17.5.4).
pub(crate) fn is_write_protected(field: &Field) -> bool {
    field.class().is_boot()
        && field.class().name() == "java/lang/System"
        && matches!(field.name(), "in" | "out" | "err")
}

/// Whether nothing changes the class's final fields, not even the JDK itself, as it does a call site's target.
pub(crate) fn trusts_finals(class: &Class) -> bool {
    let name = class.name();
    class.is_boot()
        && match name.rsplit_once('/').unwrap_or_default() {
            ("java/lang/invoke", simple) => !simple.ends_with("CallSite"),
            ("java/lang" | "java/util/stream" | "sun/invoke" | "jdk/internal/reflect", _) => true,
            ("jdk/incubator/vector" | "jdk/internal/vm/vector", _) => true,
            (package, _) if package.starts_with("jdk/internal/foreign") => true,
            ("java/util/concurrent/atomic", simple) => simple.contains("FieldUpdater$"),
            _ => false,
        }
}

pub(crate) fn is_annotated_stable(field: &Field) -> bool {
    let declaration = field.member().zip(field.class().file()).filter(|_| field.class().is_boot());
    let annotations =
        declaration.and_then(|(member, file)| member.attributes.annotations(&file.pool, Retention::Runtime).ok());
    annotations.into_iter().flatten().any(|annotation| annotation.descriptor == "Ljdk/internal/vm/annotation/Stable;")
}

/// The hints in the JDK's own annotations, which count only in its own classes.
pub(crate) fn annotated_hints(method: &Method) -> Hints {
    let class = method.class();
    let mut hints =
        if class.is_hidden() || continuations::mounts_continuation(method) { Hints::HIDDEN } else { Hints::empty() };
    // The VM reads the context from its interpreted frame.
    hints.set(Hints::DONT_COMPILE | Hints::DONT_INLINE, known_natives::runs_privileged(method));
    let is_jdk = class.is_boot() || class.loader().is_platform();
    let Some((member, file)) = method.member().zip(class.file()).filter(|_| is_jdk) else { return hints };
    for annotation in member.attributes.annotations(&file.pool, Retention::Runtime).into_iter().flatten() {
        hints |= match annotation.descriptor {
            "Ljdk/internal/vm/annotation/ForceInline;" => Hints::FORCE_INLINE,
            "Ljdk/internal/vm/annotation/DontInline;" => Hints::DONT_INLINE,
            "Ljdk/internal/vm/annotation/Hidden;" => Hints::HIDDEN,
            "Ljdk/internal/vm/annotation/ChangesCurrentThread;" => Hints::CHANGES_THREAD,
            "Ljdk/internal/reflect/CallerSensitive;" => Hints::CALLER_SENSITIVE,
            "Ljava/lang/invoke/LambdaForm$Compiled;" => Hints::LAMBDA_FORM,
            _ => Hints::empty(),
        };
    }
    hints
}
