//! The objects that stand for fields, methods, constructors, parameters and record components. A member's *slot* is
//! its position among its class's fields or methods.

use crease_classfile::attributes::RecordComponent;
use crease_classfile::{AccessFlags, Attributes, FieldType, Member};

use super::{ANNOTATIONS, TYPE_ANNOTATIONS, generic_signature, nesting, raw_attribute};
use crate::heap::{Handle, Value};
use crate::layout::Obj;
use crate::runtime::class::{Class, Field, Method};
use crate::runtime::jdk::known_natives::{
    COMPONENT, COMPONENT_ACCESSOR, COMPONENT_ANNOTATIONS, COMPONENT_CLASS, COMPONENT_NAME, COMPONENT_SIGNATURE,
    COMPONENT_TYPE, COMPONENT_TYPE_ANNOTATIONS, CONSTRUCTOR, CONSTRUCTOR_CLASS, CONSTRUCTOR_SLOT, FIELD, FIELD_CLASS,
    FIELD_SLOT, METHOD, METHOD_CLASS, METHOD_SLOT, NEW_CONSTRUCTOR, NEW_FIELD, NEW_METHOD, NEW_PARAMETER, PARAMETER,
    is,
};
use crate::runtime::jdk::{core, strings};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};
use crate::services::natives::arrays;
use crate::services::natives::convert::exports;

/// The flags that JVMS 4.5 and 4.6 give a meaning.
const FIELD_MODIFIERS: u16 = 0x50df;
const METHOD_MODIFIERS: u16 = 0x1dff;

exports! {
    JVM_GetClassDeclaredFields(class, public_only) = declared_fields;
    JVM_GetClassDeclaredMethods(class, public_only) = declared_methods;
    JVM_GetClassDeclaredConstructors(class, public_only) = declared_constructors;
    JVM_GetMethodParameters(executable) = parameters;
    JVM_GetFieldTypeAnnotations(field) = field_type_annotations;
    JVM_GetMethodTypeAnnotations(executable) = method_type_annotations;
    JVM_IsRecord(class) = |_, class| is_record(class);
    JVM_GetRecordComponents(class) = record_components;
}

/// What a `java.lang.reflect.Method` or `Constructor` stands for.
pub(crate) fn method_of(executable: Obj<'_>) -> &'static Method {
    let (class, slot) = match is(executable.class(), "java/lang/reflect/Method") {
        true => (METHOD_CLASS.get(executable), METHOD_SLOT.get(executable)),
        false => (CONSTRUCTOR_CLASS.get(executable), CONSTRUCTOR_SLOT.get(executable)),
    };
    &class.expect("a member has a class").mirrored_class().methods()[slot as usize]
}

/// What a `java.lang.reflect.Field` stands for.
pub(crate) fn field_of(field: Obj<'_>) -> &'static Field {
    &FIELD_CLASS.get(field).expect("a member has a class").mirrored_class().fields()[FIELD_SLOT.get(field) as usize]
}

/// A `java.lang.reflect.Method` or `Constructor`.
pub(crate) fn new_executable<'s>(thread: &mut Thread<'s>, method: &'static Method) -> Result<Handle<'s>> {
    let class = method.class();
    let (member, slot) = declaration(thread, method.member(), class.methods(), method)?;
    let parameters: Vec<_> = method.signature().parameters().collect();
    let parameters =
        arrays::of(thread, core().class, &parameters, |thread, ty| resolve_type(thread, class, *ty))?.into();
    let thrown = member.exceptions(class.constants()).unwrap_or_default();
    let thrown = arrays::of(thread, core().class, &thrown, |thread, index| {
        nesting::resolve(thread, class, *index).map(Class::mirror)
    })?
    .into();
    let owner = class.mirror().into();
    let modifiers = Value::Int((member.flags.bits() & METHOD_MODIFIERS).into());
    let signature = generic_signature(thread, class, member.attributes)?.into();
    let annotations = raw_attribute(thread, class, member.attributes, ANNOTATIONS)?.into();
    let on_parameters = raw_attribute(thread, class, member.attributes, "RuntimeVisibleParameterAnnotations")?.into();
    if method.is_constructor() {
        let args = [owner, parameters, thrown, modifiers, slot, signature, annotations, on_parameters];
        return CONSTRUCTOR.load(thread).and_then(|class| thread.construct(class, NEW_CONSTRUCTOR, &args));
    }
    let name = strings::name(thread, method.name()).into();
    let result = resolve_type(thread, class, method.signature().return_type())?.into();
    let default = raw_attribute(thread, class, member.attributes, "AnnotationDefault")?.into();
    let args =
        [owner, name, parameters, result, thrown, modifiers, slot, signature, annotations, on_parameters, default];
    METHOD.load(thread).and_then(|class| thread.construct(class, NEW_METHOD, &args))
}

/// A `java.lang.reflect.Field`.
pub(crate) fn new_field<'s>(thread: &mut Thread<'s>, field: &'static Field) -> Result<Handle<'s>> {
    let class = field.class();
    let (member, slot) = declaration(thread, field.member(), class.fields(), field)?;
    let is_trusted_final = field.is_final() && (field.is_static() || class.is_hidden() || is_record(class));
    let args = [
        class.mirror().into(),
        strings::name(thread, field.name()).into(),
        resolve_descriptor(thread, class, field.descriptor())?.into(),
        Value::Int((member.flags.bits() & FIELD_MODIFIERS).into()),
        is_trusted_final.into(),
        slot,
        generic_signature(thread, class, member.attributes)?.into(),
        raw_attribute(thread, class, member.attributes, ANNOTATIONS)?.into(),
    ];
    FIELD.load(thread).and_then(|class| thread.construct(class, NEW_FIELD, &args))
}

/// A member's declaration and slot. What the VM has added to a class has neither.
fn declaration<'s, T: PartialEq + std::fmt::Display>(
    thread: &mut Thread<'s>,
    member: Option<&'static Member<'static>>,
    all: &[T],
    one: &T,
) -> Result<(&'static Member<'static>, Value<'s>)> {
    let slot = all.iter().position(|other| other == one).map(|slot| Value::Int(slot as i32));
    member.zip(slot).ok_or_else(|| thread.throw(Error::Internal, format_args!("no class file declares {one}")))
}

fn resolve_type<'s>(thread: &mut Thread<'s>, class: &Class, ty: FieldType<'_>) -> Result<Handle<'s>> {
    class.loader().resolve_type(thread, ty).map(Class::mirror)
}

fn resolve_descriptor<'s>(thread: &mut Thread<'s>, class: &Class, descriptor: &str) -> Result<Handle<'s>> {
    let ty = FieldType::parse(descriptor).map_err(|error| thread.throw(Error::ClassFormat, error))?;
    resolve_type(thread, class, ty)
}

fn is_listed(member: Option<&Member<'_>>, public_only: bool) -> bool {
    member.is_some_and(|member| !public_only || member.flags.contains(AccessFlags::PUBLIC))
}

fn declared_fields<'s>(thread: &mut Thread<'s>, class: &'static Class, public_only: bool) -> Result<Handle<'s>> {
    class.verify(thread)?;
    let fields: Vec<_> = class.fields().iter().filter(|field| is_listed(field.member(), public_only)).collect();
    let component = FIELD.load(thread)?;
    arrays::of(thread, component, &fields, |thread, field| new_field(thread, field))
}

fn declared_methods<'s>(thread: &mut Thread<'s>, class: &'static Class, public_only: bool) -> Result<Handle<'s>> {
    class.verify(thread)?;
    let component = METHOD.load(thread)?;
    executables(thread, component, class.methods().iter().filter(|method| !method.name().starts_with('<')), public_only)
}

fn declared_constructors<'s>(thread: &mut Thread<'s>, class: &'static Class, public_only: bool) -> Result<Handle<'s>> {
    class.verify(thread)?;
    let component = CONSTRUCTOR.load(thread)?;
    executables(thread, component, class.methods().iter().filter(|method| method.is_constructor()), public_only)
}

fn executables<'s>(
    thread: &mut Thread<'s>,
    component: &'static Class,
    methods: impl Iterator<Item = &'static Method>,
    public_only: bool,
) -> Result<Handle<'s>> {
    let methods: Vec<_> = methods.filter(|method| is_listed(method.member(), public_only)).collect();
    arrays::of(thread, component, &methods, |thread, method| new_executable(thread, method))
}

/// Null unless the compiler recorded them.
fn parameters<'s>(thread: &mut Thread<'s>, executable: Handle) -> Result<Option<Handle<'s>>> {
    let method = method_of(executable.get(thread));
    let recorded = method.member().map_or(Ok(None), |member| member.method_parameters(method.class().constants()));
    // The library turns this into a `MalformedParametersException`.
    let Some(recorded) = recorded.map_err(|error| thread.throw(Error::IllegalArgument, error))? else {
        return Ok(None);
    };
    let class = PARAMETER.load(thread)?;
    let numbered = recorded.into_iter().zip(0..).collect::<Vec<_>>();
    let parameters = arrays::of(thread, class, &numbered, |thread, &(parameter, position)| {
        let name = parameter.name.map(|text| strings::name(thread, text));
        let modifiers = Value::Int(parameter.flags.bits().into());
        thread.construct(class, NEW_PARAMETER, &[name.into(), modifiers, executable.into(), Value::Int(position)])
    });
    parameters.map(Some)
}

fn attributes(member: Option<&Member<'static>>) -> Attributes<'static> {
    member.map(|member| member.attributes).unwrap_or_default()
}

fn field_type_annotations<'s>(thread: &mut Thread<'s>, field: Handle) -> Result<Option<Handle<'s>>> {
    let field = field_of(field.get(thread));
    raw_attribute(thread, field.class(), attributes(field.member()), TYPE_ANNOTATIONS)
}

fn method_type_annotations<'s>(thread: &mut Thread<'s>, executable: Handle) -> Result<Option<Handle<'s>>> {
    let method = method_of(executable.get(thread));
    raw_attribute(thread, method.class(), attributes(method.member()), TYPE_ANNOTATIONS)
}

fn declared_components(class: &Class) -> Option<Vec<RecordComponent<'static>>> {
    let extends_record = class.superclass().is_some_and(|superclass| is(superclass, "java/lang/Record"));
    class.file().filter(|_| extends_record && class.is_final())?.record_components().ok()?
}

fn is_record(class: &Class) -> bool {
    declared_components(class).is_some()
}

fn record_components<'s>(thread: &mut Thread<'s>, record: &'static Class) -> Result<Option<Handle<'s>>> {
    let Some(components) = declared_components(record) else { return Ok(None) };
    let class = COMPONENT.load(thread)?;
    arrays::of(thread, class, &components, |thread, component| new_component(thread, record, component)).map(Some)
}

fn new_component<'s>(
    thread: &mut Thread<'s>,
    record: &'static Class,
    component: &RecordComponent<'static>,
) -> Result<Handle<'s>> {
    let accessor = record.declared_method(component.name, &format!("(){}", component.descriptor));
    let signature = component.attributes.signature(record.constants()).ok().flatten();
    let object = COMPONENT.load(thread).and_then(|class| thread.construct(class, "()V", &[]))?;
    for (field, value) in [
        (&COMPONENT_CLASS, Some(record.mirror())),
        (&COMPONENT_NAME, Some(strings::name(thread, component.name))),
        (&COMPONENT_TYPE, Some(resolve_descriptor(thread, record, component.descriptor)?)),
        (&COMPONENT_ACCESSOR, accessor.map(|accessor| new_executable(thread, accessor)).transpose()?),
        (&COMPONENT_SIGNATURE, signature.map(|text| strings::name(thread, text))),
        (&COMPONENT_ANNOTATIONS, raw_attribute(thread, record, component.attributes, ANNOTATIONS)?),
        (&COMPONENT_TYPE_ANNOTATIONS, raw_attribute(thread, record, component.attributes, TYPE_ANNOTATIONS)?),
    ] {
        field.set(object.get(thread), value.map(|value| value.get(thread)));
    }
    Ok(object)
}
