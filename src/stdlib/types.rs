//! The module `_types`: the built-in types that have no name in `builtins`.

use crate::object::StaticType;
use crate::types::module::NativeModule;
use crate::types::{cell, code, descriptor, dict, function, generic, module, namespace, native_function, singletons};
use crate::vm::{frame_object, generator, traceback};

static TYPES: &[(&str, &StaticType)] = &[
    ("AsyncGeneratorType", &generator::ASYNC_GENERATOR),
    ("BuiltinFunctionType", &native_function::NATIVE_FUNCTION),
    ("BuiltinMethodType", &native_function::NATIVE_FUNCTION),
    ("CellType", &cell::CELL),
    ("ClassMethodDescriptorType", &native_function::CLASS_METHOD_DESCRIPTOR),
    ("CodeType", &code::CODE),
    ("CoroutineType", &generator::COROUTINE),
    ("EllipsisType", &singletons::ELLIPSIS_TYPE),
    ("FrameType", &frame_object::FRAME),
    ("FunctionType", &function::FUNCTION),
    ("GeneratorType", &generator::GENERATOR),
    ("GenericAlias", &generic::ALIAS),
    ("GetSetDescriptorType", &descriptor::GET_SET),
    ("LambdaType", &function::FUNCTION),
    ("MappingProxyType", &dict::MAPPING_PROXY),
    ("MemberDescriptorType", &descriptor::MEMBER),
    ("MethodDescriptorType", &native_function::METHOD_DESCRIPTOR),
    ("MethodType", &function::METHOD),
    ("MethodWrapperType", &function::METHOD_WRAPPER),
    ("ModuleType", &module::MODULE),
    ("NoneType", &singletons::NONE_TYPE),
    ("NotImplementedType", &singletons::NOT_IMPLEMENTED_TYPE),
    ("SimpleNamespace", &namespace::NAMESPACE),
    ("TracebackType", &traceback::TRACEBACK),
    ("UnionType", &generic::UNION),
    ("WrapperDescriptorType", &native_function::SLOT_WRAPPER),
];

pub static MODULE: NativeModule = NativeModule {
    name: "_types",
    doc: "The built-in types that have no name in builtins.",
    functions: &[],
    types: &[],
    attributes: Some(|module| TYPES.iter().try_for_each(|(name, ty)| module.define(name, ty.uncounted()))),
};
