//! Tests of the text itself. [`files`] tests the passes on it, and [`ordering`] the lowering of memory orders.

mod files;
mod ordering;

use super::{read, reprint_ir};

/// Every kind of declaration and node, as the printer writes them.
const EVERYTHING: &str = "\
interface Shape
class Point implements Shape
field Point.x I final
field Point.next LPoint;
field Point.total J static
method Shape.area ()D abstract
method Point.move (I)V
object $origin Point x=0
site 3 types Point=10
returns int
b0(v0: ref, v1: int, v2: double):
  check_stack
  guard v0 != null
  guard v0 null or instanceof Point else type_profile
  v3: ref = new Point
  v4: ref = new int[](v1)
  store v3.x = v1
  store release v3.next = $origin
  store volatile Point.total = 7L
  v5: long = load acquire long at v0 + 16L
  v6: int = load byte v4[v1]
  v7: int = compare_and_swap int at v0 + 16L, 0, 1
  store_store_fence
  v8: double = call_interface Shape.area(v0)
  v9: int = v8 !<= 1.5d
  v10: int = v1 < v6 ? v7 : v9
  v11: class = class_of v0
  v12: int = v11 != null
  v13: int = not v0 non_null and has_supertype Shape
  v14: ref = literal Point.class
  v15: double = fma v2, v2, v8
  monitor_enter v0
  call_virtual Point.move(v0, v10)
  catch in b2 else b1
b1:
  switch v1 -1: b3(1), 4: b3(v1), else b3(0)
b3(v17: int):
  return v17
b2:
  v16: ref = take_exception
  v18: long = get_and_add long at v0 + 16L, 1L
  v19: ref = get_and_set ref at v0 + 8L, v16
  throw v16
";

#[test]
fn text_is_printed_as_it_was_written() {
    assert_eq!(reprint_ir(EVERYTHING).unwrap(), EVERYTHING);
}

/// What the fuzz target checks, on every text that is one lost or changed word away from a good one.
#[test]
fn damaged_text_is_refused_or_prints_as_text_that_parses() {
    let pieces: Vec<&str> = EVERYTHING.split_inclusive([' ', '\n']).collect();
    let mut accepted = 0;
    for index in 0..pieces.len() {
        for replacement in ["", "\n", "null ", "v1 ", "Point ", "b1 ", "{ ", "@ ", "é[] "] {
            let text = [&pieces[..index], &[replacement], &pieces[index + 1..]].concat().concat();
            if let Ok(printed) = reprint_ir(&text) {
                reprint_ir(&printed).unwrap_or_else(|error| panic!("{error:#}\n{printed}"));
                accepted += 1;
            }
        }
    }
    assert!(accepted > 0);
}

#[test]
fn a_comment_may_touch_a_name() {
    let text = |source| reprint_ir(source).unwrap();
    assert_eq!(text("b0:\njump b1// on\nb1:// v7\nreturn"), text("b0:\njump b1\nb1:\nreturn"));
}

#[test]
fn malformed_text_is_refused() {
    for (text, fault) in [
        ("b0:\n v1: int = v2 + 1\n v2: int = v1 + 1\n return v2", "v1 uses v2"),
        ("b0(v0: long):\n v1: long = v0 + 1\n return v1", "wrong operand types"),
        ("b0:\n jump b1\nb1(v1: int):\n return v1", "wrong arguments"),
        ("b0:\n jump b1// nowhere", "b1 is empty"),
        ("b0:\n blackhole 1", "out of place"),
        ("b0(v0: int):\n if v0 < 1 then b1 else b2\nb1:\n jump b2\nb2:\n jump b1", "side entry|several entries"),
        ("b0:\n return v4000000000", "expected v0 to v9999"),
        ("b0:\n launch", "unknown statement"),
        ("b0:\n poll {r0=v1}\n return", "uses v1"),
        ("b0:\n poll {r1=1 r0=2}\n return", "out of order"),
        ("b0:\n v0: ref = new Point\n return", "no class is named `Point`"),
        ("class A\nclass p/A", "there is a class `A` already"),
        ("method Test.f (I)V static\nb0:\n call Test.f(1L)\n return", "wrong operand types"),
        ("method Test.f (I)V static {\nb0:\n return\n}\nb0:\n return", "its parameters are not the method's"),
        ("method Test.f ()V static {\nb0:\n return", "has no `}`"),
    ] {
        let error = format!("{:#}", read(text).err().expect(text));
        assert!(fault.split('|').any(|fault| error.contains(fault)), "{error}");
    }
}
