use crease_classfile::{ClassFile, Image, ImageError, Version};

use crate::{jdk, library};

#[test]
fn every_class_of_the_jdk_is_found_and_passes_every_check() {
    let image = jdk::image();
    let mut classes = 0;
    for (module, path) in image.entries() {
        let bytes = image.find(module, &path).unwrap().unwrap_or_else(|| panic!("{module}/{path} is not found"));
        if let Some(name) = path.strip_suffix(".class") {
            let class = ClassFile::parse(bytes, name).unwrap_or_else(|error| panic!("{error}"));
            class.check().unwrap_or_else(|error| panic!("{error}"));
            library::verify(&class).unwrap_or_else(|error| panic!("{error}"));
            assert_eq!(class.name(), name);
            classes += 1;
        }
    }
    assert!(classes > 5000, "only {classes} classes");
}

#[test]
fn the_base_module_verifies_by_inference_too() {
    let image = jdk::image();
    let mut classes = 0;
    for (module, path) in image.entries().filter(|(module, path)| *module == "java.base" && path.ends_with(".class")) {
        let mut class = ClassFile::parse(image.find(module, &path).unwrap().unwrap(), &path).unwrap();
        class.version.major = Version::major_of(5);
        match library::verify(&class) {
            Ok(()) => classes += 1,
            // Java 5 could not call the static and private methods of an interface.
            Err(error) => assert!(error.to_string().ends_with("the kind that this call needs"), "{error}"),
        }
    }
    assert!(classes > 5000, "only {classes} classes");
}

#[test]
fn absent_names_are_not_found() {
    let image = jdk::image();
    for number in 0..1000 {
        assert_eq!(image.find("java.base", &format!("java/lang/Object{number}.class")), Ok(None));
    }
    assert_eq!(image.find("java.sql", "java/lang/Object.class"), Ok(None));
}

#[test]
fn a_package_names_the_module_that_has_its_classes() {
    let image = jdk::image();
    assert_eq!(image.module_of_package("java/lang"), Some("java.base"));
    assert_eq!(image.module_of_package("java.util"), Some("java.base"));
    assert_eq!(image.module_of_package("java/util/logging"), Some("java.logging"));
    assert_eq!(image.module_of_package("java"), None);
    assert_eq!(image.module_of_package("org/example"), None);
}

#[test]
fn a_damaged_image_is_an_error() {
    let bytes = jdk::image_bytes();
    assert_eq!(Image::new(b"").err(), Some(ImageError::NotAnImage));
    assert_eq!(Image::new(&bytes[1..]).err(), Some(ImageError::NotAnImage));
    assert_eq!(Image::new(&bytes[..1000]).err(), Some(ImageError::Corrupt));
    let half = Image::new(&bytes[..bytes.len() / 2]).unwrap();
    assert!(half.entries().any(|(module, path)| half.find(module, &path) == Err(ImageError::Corrupt)));
}

#[test]
fn a_compressed_entry_is_an_error_that_names_it() {
    let location = [1 << 3, 1, 3 << 3, 3, 6 << 3, 1, 7 << 3, 9, 0];
    let strings = b"\0m\0file\0";
    let header = [0xcafe_dada, 1 << 16, 0, 1, 1, location.len() as u32, strings.len() as u32];
    let tables = [u32::MAX, 0];
    let mut bytes: Vec<u8> = header.into_iter().chain(tables).flat_map(u32::to_ne_bytes).collect();
    bytes.extend(location.iter().chain(strings));
    assert_eq!(Image::new(&bytes).unwrap().find("m", "file"), Err(ImageError::Compressed("m/file".into())));
}
