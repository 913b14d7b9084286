//! `mappingproxy`: a read-only face for any mapping.

use crate::object::Mark;
use crate::prelude::*;
use crate::types::list::LIST;
use crate::types::sequence::show_items;
use crate::types::tuple::TUPLE;

pub struct ProxyData(Value);

type Proxy = Ref<ProxyData>;

payload!(ProxyData, MAPPING_PROXY, trace: 0);

py_type! {
    /// A read-only view of a mapping.
    pub static MAPPING_PROXY: ProxyData = "mappingproxy" {
        flags: MAPPING | GENERIC,
        methods: [METHODS],
        slots: {
            hash: |proxy: &Proxy| proxy.0.hash(),
            compare: |proxy: &Proxy, other, op| lent(&proxy.0)?.compare(other, op),
            len: |proxy: &Proxy| proxy.mapping().len(),
            get_item: |proxy: &Proxy, key| proxy.mapping().get_item(key),
            contains: |proxy: &Proxy, key| proxy.mapping().contains(key),
            iter: |proxy: &Proxy| proxy.mapping().get_iter(),
            repr: |proxy: &Proxy| show_items(["mappingproxy(", ")"], [proxy.0.clone()]),
            str: |proxy: &Proxy| proxy.0.str(),
            binary[Or]: |left, right| lent(unwrapped(left))?.binary(BinaryOp::Or, &lent(unwrapped(right))?),
            in_place[Or]: |_, _| raise!(TYPE_ERROR, "'|=' is not supported by mappingproxy; use '|' instead"),
        },
    }
}

pub fn proxy(mapping: Value) -> Value {
    Ref::alloc(ProxyData(mapping)).into()
}

impl Proxy {
    fn mapping(&self) -> &Value {
        unwrapped(&self.0)
    }
}

/// What lies under any number of proxies, found without recursing.
fn unwrapped(mut value: &Value) -> &Value {
    while let Some(proxy) = value.cast::<ProxyData>() {
        value = &proxy.0;
    }
    value
}

/// A mapping as an operator may have it. The other operand's method will be given it, so a class's dict is copied.
fn lent(mapping: &Value) -> PyResult {
    match mapping.cast().filter(|dict: &&Dict| dict.header().has(Mark::Private)) {
        Some(namespace) => namespace.copy().map(Value::from),
        None => Ok(mapping.clone()),
    }
}

methods! { static METHODS;
    /// A read-only view of a mapping.
    fn __new__(_class: &Type, mapping: Value) -> Value {
        if mapping.ty().slot(|slots| slots.get_item).is_none() || mapping.is_a(&LIST) || mapping.is_a(&TUPLE) {
            raise!(TYPE_ERROR, "mappingproxy() argument must be a mapping, not {}", mapping.type_name());
        }
        Ok(proxy(mapping))
    }

    /// The value of a key, or `default` if the key is absent.
    fn get(proxy: &Proxy, key: Value, default: Value = Value::NONE, /) -> Value {
        proxy.0.call_method(name!("get"), &[key, default])
    }

    /// The mapping's keys.
    fn keys(proxy: &Proxy) -> Value { proxy.0.call_method(name!("keys"), &[]) }
    /// The mapping's values.
    fn values(proxy: &Proxy) -> Value { proxy.0.call_method(name!("values"), &[]) }
    /// The mapping's pairs of key and value.
    fn items(proxy: &Proxy) -> Value { proxy.0.call_method(name!("items"), &[]) }
    /// A copy of the mapping.
    fn copy(proxy: &Proxy) -> Value { proxy.0.call_method(name!("copy"), &[]) }
    /// An iterator from the mapping's last key to its first.
    fn __reversed__(proxy: &Proxy) -> Value { proxy.0.call_method(name!("__reversed__"), &[]) }
}
