use crease_classfile::attributes::{Annotation, ElementValue, FrameChange, Retention, TypeTarget, VerificationType};
use crease_classfile::{AccessFlags, ClassFile, Constant, Member};

use crate::jdk;

fn sample(name: &str) -> ClassFile<'static> {
    let class = ClassFile::parse(jdk::sample(name).leak(), name).unwrap();
    class.check().unwrap();
    class
}

fn named<'a>(members: &[Member<'a>], name: &str) -> Member<'a> {
    *members.iter().find(|member| member.name == name).unwrap()
}

#[test]
fn constants_are_exact() {
    let ClassFile { pool, fields, .. } = sample("Sample");
    let value = |name| named(&fields, name).constant_value(&pool).unwrap().unwrap();
    assert_eq!(pool.get(value("BIG")), Some(&Constant::Long(1 << 40)));
    assert_eq!(pool.get(value("BIG") + 1), None);
    assert!(pool.string(value("ODD")).unwrap().utf16().eq([0x61, 0, 0xd800, 0xd83d, 0xde00]));
}

#[test]
fn a_class_knows_its_relatives() {
    let class = sample("Sample");
    let name = |index| class.pool.class_name(index).unwrap();
    assert_eq!(class.super_name(), Some("java/lang/Object"));
    assert_eq!(class.source_file(), Ok(Some("Sample.java")));
    assert_eq!(class.attributes.signature(&class.pool), Ok(Some("<T:Ljava/lang/Object;>Ljava/lang/Object;")));
    assert!(class.permitted_subclasses().unwrap().unwrap().into_iter().map(name).eq(["Sample$Leaf"]));
    assert!(class.nest_members().unwrap().into_iter().map(name).any(|member| member == "Sample$Point"));
    let leaf = class.inner_classes().unwrap().into_iter().find(|inner| inner.name == Some("Leaf")).unwrap();
    assert_eq!((leaf.outer_class, leaf.flags), (Some(class.this_class), AccessFlags::STATIC | AccessFlags::FINAL));
    assert_eq!(class.bootstrap_methods().unwrap()[0].arguments.len(), 3);

    let anonymous = sample("Sample$1");
    assert_eq!(anonymous.pool.class_name(anonymous.nest_host().unwrap().unwrap()), Ok("Sample"));
    assert_eq!(anonymous.pool.class_name(anonymous.enclosing_method().unwrap().unwrap().class), Ok("Sample"));

    let components = sample("Sample$Point").record_components().unwrap().unwrap();
    assert!(components.iter().map(|part| (part.name, part.descriptor)).eq([("x", "I"), ("tags", "Ljava/util/List;")]));
}

#[test]
fn a_method_has_its_tables() {
    let ClassFile { pool, methods, .. } = sample("Sample");
    let method = named(&methods, "pick");
    assert_eq!(pool.class_name(method.exceptions(&pool).unwrap()[0]), Ok("java/io/IOException"));
    let parameter = method.method_parameters(&pool).unwrap().unwrap()[1];
    assert_eq!((parameter.name, parameter.flags), (Some("values"), AccessFlags::FINAL));

    let code = method.code(&pool).unwrap().unwrap();
    let handler = code.handlers[0];
    assert_eq!(code.line_at(&pool, handler.handler), Ok(Some(43)));
    assert!(code.local_variables(&pool).unwrap().iter().any(|local| (local.name, local.index) == ("e", 2)));
    let frame = code.stack_map(&pool).unwrap().into_iter().find(|frame| frame.offset == handler.handler).unwrap();
    assert_eq!(frame.locals, FrameChange::Same);
    assert_eq!(frame.stack, [VerificationType::Object { class: handler.catch_type.unwrap() }]);
}

#[test]
fn annotations_are_decoded() {
    use ElementValue::{Array, Class, Enum, Int, String};
    let ClassFile { pool, attributes, fields, methods, .. } = sample("Sample");
    let deprecated = Annotation { descriptor: "Ljava/lang/Deprecated;", elements: vec![] };
    let elements = vec![
        ("number", Int(-7)),
        ("names", Array(vec![String("a"), String("é")])),
        ("policy", Enum { descriptor: "Ljava/lang/annotation/RetentionPolicy;", name: "CLASS" }),
        ("type", Class { descriptor: "[I" }),
        ("inner", ElementValue::Annotation(deprecated.clone())),
    ];
    let note = Annotation { descriptor: "LSample$Note;", elements };
    assert_eq!(note.get("number"), Some(&Int(-7)));
    assert_eq!(attributes.annotations(&pool, Retention::Runtime), Ok(vec![note]));

    let on_parameters = named(&methods, "pick").attributes.parameter_annotations(&pool, Retention::Runtime);
    assert_eq!(on_parameters, Ok(vec![vec![], vec![deprecated]]));
    let on_type = &named(&fields, "𝒳").attributes.type_annotations(&pool, Retention::Class).unwrap()[0];
    assert_eq!((&on_type.target, &on_type.path[..]), (&TypeTarget::Declaration, &[(3, 0)][..]));

    let note = sample("Sample$Note");
    assert_eq!(named(&note.methods, "number").attributes.annotation_default(&note.pool), Ok(Some(Int(42))));
}

#[test]
fn a_module_is_decoded() {
    let bytes = jdk::image().find("java.logging", "module-info.class").unwrap().unwrap();
    let module = ClassFile::parse(bytes, "module-info").unwrap().module().unwrap().unwrap();
    assert_eq!(module.name, "java.logging");
    assert!(module.requires.iter().map(|requires| requires.module).eq(["java.base"]));
    assert!(module.exports.iter().any(|export| export.package == "java/util/logging" && export.to.is_empty()));
}
