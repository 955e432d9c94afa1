use crate::page::value;
use resilient_fetch::model::value::Shape;
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test]
fn each_kind_of_value_has_its_shape() {
    assert!(matches!(value("undefined").shape(), Shape::Undefined));
    assert!(matches!(value("null").shape(), Shape::Null));
    assert!(matches!(value("async () => {}").shape(), Shape::Function));
    assert_eq!(value("false").flag(), Some(false));
    assert_eq!(value("1.5").number(), Some(1.5));
    assert_eq!(value("NaN").number(), None);
    assert_eq!(value("'5s'").text().as_deref(), Some("5s"));
    assert_eq!(value("[1, [2, 3]]").list().unwrap().len(), 2);
}

#[wasm_bindgen_test]
fn only_plain_objects_have_fields() {
    for plain in ["{}", "Object.create(null)", "JSON.parse('{}')"] {
        assert!(value(plain).fields().is_some(), "{plain}");
    }
    for other in ["new Map()", "new Date()", "Promise.resolve()", "Symbol()", "1n", "{ get a() { throw 1; } }"] {
        assert!(matches!(value(other).shape(), Shape::Other), "{other}");
    }
}

#[wasm_bindgen_test]
fn an_undefined_field_is_absent() {
    let fields = value("{ a: undefined, b: null }").fields().unwrap();
    assert!(fields.get("a").is_none() && fields.get("b").is_some());
}

#[wasm_bindgen_test]
fn a_cyclic_value_can_be_read_but_not_written_as_json() {
    let cyclic = value("(() => { const a = {}; a.self = a; return a; })()");
    assert!(cyclic.fields().unwrap().get("self").unwrap().fields().is_some());
    assert_eq!(cyclic.to_json(), None);
}

#[wasm_bindgen_test]
fn headers_are_read_in_every_form() {
    for form in ["{ 'X-A': 1, gone: undefined }", "[['X-A', '1']]", "new Headers({ 'X-A': '1' })"] {
        assert_eq!(value(form).to_headers(), Some(vec![("x-a".into(), "1".into())]), "{form}");
    }
    for wrong in ["{ 'a b': '1' }", "{ a: 'x\\ny' }", "[['a']]", "7"] {
        assert_eq!(value(wrong).to_headers(), None, "{wrong}");
    }
}
