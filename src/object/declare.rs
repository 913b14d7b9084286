//! The macros that declare payloads, built-in types and their methods.

/// Have the collector follow these fields of a struct: `trace_fields!(Entry: key, value)`.
macro_rules! trace_fields {
    ($data:ty:) => {
        // SAFETY: it reports nothing.
        #[allow(unsafe_code)]
        unsafe impl $crate::object::Trace for $data {
            fn trace(&self, _: $crate::object::Visit) {}
        }
    };
    ($data:ty: $($field:tt),+) => {
        // SAFETY: the pattern compiles only if the fields are the struct's own, and none is named twice.
        #[allow(unsafe_code)]
        unsafe impl $crate::object::Trace for $data {
            fn trace(&self, visit: $crate::object::Visit) {
                let Self { $($field: _,)* .. } = self;
                $($crate::object::Trace::trace(&self.$field, visit);)*
            }
        }
    };
}

/// Make a struct the payload of a built-in type. Name the fields that can lead to a cycle after
/// `trace:`, or say `traced` and implement `Trace` by hand.
///
/// ```text
/// payload!(RangeData, RANGE);
/// payload!(ListData, LIST, trace: items);
/// payload!(inline StrData, STR);
/// payload!(inline MatchData, MATCH, trace_head);
/// ```
macro_rules! payload {
    (@layout $data:ty, $ty:path, $layout:expr) => {
        // SAFETY: the static is this type's alone, and the assertion finds it in the built-in type's declaration.
        #[allow(unsafe_code)]
        unsafe impl $crate::object::Payload for $data {
            const LAYOUT: &'static $crate::object::Layout = {
                static LAYOUT: $crate::object::Layout = $layout.named(concat!(module_path!(), stringify!($data)));
                static _CHECK: () = assert!($ty.spec.layout.is(&LAYOUT), "the type is declared with another payload");
                &LAYOUT
            };

            #[inline(always)]
            fn builtin() -> &'static $crate::object::Type {
                &$ty
            }
        }
    };
    (inline $data:ty, $ty:path) => {
        $crate::object::trace_fields!($data:);
        $crate::object::payload!(@layout $data, $ty, <$data>::layout(false));
    };
    (inline $data:ty, $ty:path, trace_head) => {
        // SAFETY: an `Inline` owns the head that it derefs to.
        #[allow(unsafe_code)]
        unsafe impl $crate::object::Trace for $data {
            fn trace(&self, visit: $crate::object::Visit) {
                $crate::object::Trace::trace(&**self, visit);
            }
        }
        $crate::object::payload!(inline $data, $ty, traced);
    };
    (inline $data:ty, $ty:path, traced) => {
        $crate::object::payload!(@layout $data, $ty, <$data>::layout(true));
    };
    ($data:ty, $ty:path) => {
        $crate::object::trace_fields!($data:);
        $crate::object::payload!(@layout $data, $ty, $crate::object::Layout::of::<$data>(false));
    };
    ($data:ty, $ty:path, trace: $($field:tt),+) => {
        $crate::object::trace_fields!($data: $($field),+);
        $crate::object::payload!($data, $ty, traced);
    };
    ($data:ty, $ty:path, traced) => {
        $crate::object::payload!(@layout $data, $ty, $crate::object::Layout::of::<$data>(true));
    };
}

/// Declare a built-in type. Every part in the braces is optional, but they go in this order.
///
/// ```text
/// py_type! {
///     /// The docstring.
///     pub static DEQUE: DequeData = "collections.deque" {
///         base: OBJECT,
///         flags: SUBCLASSABLE | SEQUENCE,
///         methods: [METHODS],
///         members: ["default_factory"],
///         attributes: add_constants,
///         slots: { len: Deque::len, repr: |deque: &Deque| .., binary[Add]: add, in_place[Or]: merge },
///     }
/// }
/// ```
///
/// A slot's function may take its first parameter as any `FromArg` type, except in `binary`,
/// `in_place` and `pow_mod`, whose operands are all `&Value`s.
macro_rules! py_type {
    ($(
        $(#[doc = $doc:literal])*
        $visibility:vis static $ty:ident: $data:ty = $name:literal {
            $(base: $base:path,)?
            $(flags: $($flag:ident)|+,)?
            $(methods: [$($methods:expr),*],)?
            $(members: [$($member:literal),*],)?
            $(attributes: $attributes:expr,)?
            $(slots: { $($slot:ident $([$op:ident])?: $function:expr),* $(,)? },)?
        }
    )*) => {$(
        $(#[doc = $doc])*
        $visibility static $ty: $crate::object::StaticType = {
            static SLOTS: $crate::object::Slots = {
                #[allow(unused_mut)]
                let mut slots = $crate::object::Slots::EMPTY;
                $($(
                    slots.$slot $([$crate::compile::BinaryOp::$op as usize])? =
                        Some($crate::object::slot_function!($slot, $function));
                )*)?
                slots $(.with_constructors(&[$($methods),*]))?
            };
            static SPEC: $crate::object::Spec = $crate::object::Spec {
                name: $name,
                doc: concat!($($doc, "\n"),*),
                base: $crate::object::py_type!(@base $ty $($base)?),
                layout: <$data as $crate::object::Payload>::LAYOUT,
                flags: 0 $($(| $crate::object::flag::$flag)+)?,
                methods: &[$($($methods),*)?],
                members: &[$($($member),*)?],
                attributes: $crate::object::py_type!(@option $($attributes)?),
                slots: &SLOTS,
            };
            $crate::object::StaticType::new(&$ty, &SPEC)
        };
    )*};
    (@base OBJECT) => { None };
    (@base $ty:ident) => { Some(&$crate::types::object::OBJECT) };
    (@base $ty:ident $base:path) => { Some(&$base) };
    (@option) => { None };
    (@option $value:expr) => { Some($value) };
}

/// Wrap a slot's function so that its first parameter is converted.
macro_rules! slot_function {
    (binary, $function:expr) => { $function };
    (in_place, $function:expr) => { $function };
    (pow_mod, $function:expr) => { $function };
    (buffer, $exporter:expr) => { $exporter };
    (compare, $function:expr) => { $crate::object::slot_function!(@ $function, other, op) };
    (set_item, $function:expr) => { $crate::object::slot_function!(@ $function, key, value) };
    (set_attr, $function:expr) => { $crate::object::slot_function!(@ $function, name, value) };
    (descriptor_get, $function:expr) => { $crate::object::slot_function!(@ $function, instance, class) };
    (descriptor_set, $function:expr) => { $crate::object::slot_function!(@ $function, instance, value) };
    (call, $function:expr) => { $crate::object::slot_function!(@ $function, args) };
    (get_attr, $function:expr) => { $crate::object::slot_function!(@ $function, name) };
    (get_item, $function:expr) => { $crate::object::slot_function!(@ $function, key) };
    (del_item, $function:expr) => { $crate::object::slot_function!(@ $function, key) };
    (contains, $function:expr) => { $crate::object::slot_function!(@ $function, item) };
    (concat, $function:expr) => { $crate::object::slot_function!(@ $function, other) };
    (concat_in_place, $function:expr) => { $crate::object::slot_function!(@ $function, other) };
    (repeat, $function:expr) => { $crate::object::slot_function!(@ $function, count) };
    (repeat_in_place, $function:expr) => { $crate::object::slot_function!(@ $function, count) };
    ($unary:ident, $function:expr) => { $crate::object::slot_function!(@ $function) };
    (@ $function:expr $(, $parameter:ident)*) => {
        |this $(, $parameter)*| {
            let function = $function;
            function($crate::object::convert_receiver(this)? $(, $parameter)*)
        }
    };
}

/// Declare a table of native methods, each with its docstring and a signature that reads like Python.
///
/// ```text
/// methods! { pub static METHODS;
///     /// The docstring.
///     fn split(text: &Str, /, sep: Option<&Str> = None, maxsplit: isize = -1) -> Vec<Str> { .. }
///     #[intrinsic(DictGet)]
///     fn get(dict: &Dict, key: &Value, default?: &Value, /) -> Value { .. }
///     fn update(dict: &Dict, *others, **keywords) { .. }
///     fn forward(this: &Value, ..args) -> Value { .. }
///     fn __new__(class: &Type, iterable?: &Value, /) -> List { .. }
///     @classmethod fn fromkeys(class: &Type, keys: &Value, /) -> Value { .. }
///     @staticmethod fn maketrans(table: &Value, /) -> Dict { .. }
///     @getter fn start(range: &Range) -> Value { .. }
///     @setter fn name(function: &Function, name?: &Value) { .. }
/// }
/// ```
///
/// The first parameter is the receiver. Parameters convert through `FromArg`; one with a `?` is an
/// `Option` that is `None` only when it is left out (for a setter, by `del`). `*others` is a slice,
/// `**keywords` is `Keywords`, and `..args` takes the `Args` as they came. A body gives a `PyResult`
/// of the declared type, which converts through `IntoValue`.
macro_rules! methods {
    ($visibility:vis static $table:ident; $(
        $(#[doc = $doc:literal])* $(#[intrinsic($intrinsic:ident)])?
        $(@$kind:ident)? fn $name:ident($($parameters:tt)*) $(-> $result:ty)? $body:block
    )*) => {
        $visibility static $table: &[$crate::object::Method] = &[$(
            $crate::object::native!($($kind)? [$name ($($doc)*) ($($intrinsic)?) ($($result)?) $body] $($parameters)*)
        ),*];
    };
}

/// As `methods!`, for a module's functions, which have no receiver.
macro_rules! functions {
    ($visibility:vis static $table:ident; $(
        $(#[doc = $doc:literal])* $(#[intrinsic($intrinsic:ident)])?
        fn $name:ident($($parameters:tt)*) $(-> $result:ty)? $body:block
    )*) => {
        $visibility static $table: &[$crate::object::Method] = &[$(
            $crate::object::native!(staticmethod [$name ($($doc)*) ($($intrinsic)?) ($($result)?) $body] $($parameters)*)
        ),*];
    };
}

/// Build one `Method`. The `@` rules take a parameter each, and gather the signature's text and
/// the statements that bind the arguments.
macro_rules! native {
    (staticmethod $method:tt $($rest:tt)*) => {
        $crate::object::native!(@ (Function this args binder SIGNATURE $method) [] [] $($rest)*)
    };
    (classmethod $($rest:tt)*) => { $crate::object::native!(receiver ClassMethod $($rest)*) };
    (getter $($rest:tt)*) => { $crate::object::native!(receiver Getter $($rest)*) };
    (setter $($rest:tt)*) => { $crate::object::native!(receiver Setter $($rest)*) };
    ([$($method:tt)*] $($rest:tt)*) => { $crate::object::native!(receiver Method [$($method)*] $($rest)*) };
    (receiver $kind:ident $method:tt $name:ident: $ty:ty $(, $($rest:tt)*)?) => {
        $crate::object::native!(
            @ ($kind this args binder SIGNATURE $method) []
            [let $name: $ty = $crate::object::convert_receiver(this)?;] $($($rest)*)?
        )
    };

    (@ $context:tt [$($text:tt)*] $bind:tt / $(, $($rest:tt)*)?) => {
        $crate::object::native!(@ $context [$($text)* "/\n",] $bind $($($rest)*)?)
    };
    (@ $context:tt [$($text:tt)*] $bind:tt *, $($rest:tt)*) => {
        $crate::object::native!(@ $context [$($text)* "*\n",] $bind $($rest)*)
    };
    (@ ($k:tt $t:tt $args:tt $b:tt $s:tt $m:tt) [] [$($bind:tt)*] ..$name:ident) => {
        $crate::object::native!(@ ($k $t $args $b $s $m) ["*args\n**kwargs\n",] [$($bind)* let $name = $args;])
    };
    (@ ($k:tt $t:tt $a:tt $binder:tt $s:tt $m:tt) [$($text:tt)*] [$($bind:tt)*] **$name:ident) => {
        $crate::object::native!(
            @ ($k $t $a $binder $s $m) [$($text)* "**", stringify!($name), "\n",]
            [$($bind)* let $name = $binder.keywords();]
        )
    };
    (@ ($k:tt $t:tt $a:tt $binder:tt $s:tt $m:tt) [$($text:tt)*] [$($bind:tt)*] *$name:ident $(, $($rest:tt)*)?) => {
        $crate::object::native!(
            @ ($k $t $a $binder $s $m) [$($text)* "*", stringify!($name), "\n",]
            [$($bind)* let $name = $binder.rest();] $($($rest)*)?
        )
    };
    (@ ($k:tt $t:tt $a:tt $binder:tt $signature:tt $m:tt) [$($text:tt)*] [$($bind:tt)*]
        $name:ident?: $ty:ty $(, $($rest:tt)*)?) => {
        $crate::object::native!(
            @ ($k $t $a $binder $signature $m) [$($text)* stringify!($name), "=...\n",]
            [$($bind)* let $name: Option<$ty> =
                match $binder.optional(const { $crate::object::unraw(stringify!($name)) }) {
                    (index, Some(value)) => Some($binder.convert((index, value))?),
                    (_, None) => None,
                };] $($($rest)*)?
        )
    };
    (@ ($k:tt $t:tt $a:tt $binder:tt $signature:tt $m:tt) [$($text:tt)*] [$($bind:tt)*]
        $name:ident: $ty:ty = $default:expr $(, $($rest:tt)*)?) => {
        $crate::object::native!(
            @ ($k $t $a $binder $signature $m) [$($text)* stringify!($name), "=", stringify!($default), "\n",]
            [$($bind)* let $name: $ty = match $binder.optional(const { $crate::object::unraw(stringify!($name)) }) {
                (index, Some(value)) => $binder.convert((index, value))?,
                (_, None) => $default,
            };] $($($rest)*)?
        )
    };
    (@ ($k:tt $t:tt $a:tt $binder:tt $signature:tt $m:tt) [$($text:tt)*] [$($bind:tt)*]
        $name:ident: $ty:ty $(, $($rest:tt)*)?) => {
        $crate::object::native!(
            @ ($k $t $a $binder $signature $m) [$($text)* stringify!($name), "\n",]
            [$($bind)* let $name: $ty = {
                let (index, value) = $binder.required(const { $crate::object::unraw(stringify!($name)) })?;
                $binder.convert((index, value))?
            };] $($($rest)*)?
        )
    };
    (@ ($kind:tt $this:tt $args:tt $binder:tt $signature:tt
        [$name:ident ($($doc:literal)*) ($($intrinsic:ident)?) ($($result:ty)?) $body:block])
        [$($text:tt)*] [$($bind:tt)*]) => {
        $crate::object::Method {
            name: $crate::object::unraw(stringify!($name)),
            doc: concat!($($doc, "\n"),*),
            parameters: concat!($($text)*),
            kind: $crate::object::MethodKind::$kind,
            intrinsic: $crate::object::py_type!(@option $($crate::object::Intrinsic::$intrinsic)?),
            call: {
                fn entry($this: &$crate::object::Value, $args: $crate::object::Args) -> $crate::prelude::PyResult {
                    static $signature: $crate::object::Signature =
                        $crate::object::Signature::new($crate::object::unraw(stringify!($name)), concat!($($text)*));
                    #[allow(unused_mut, unused_variables)]
                    let mut $binder = $crate::object::Binder::new(&$signature, $this, $args)?;
                    $($bind)*
                    $crate::object::run_body::<$crate::object::native!(@result $($result)?)>(|| $body)
                }
                entry
            },
        }
    };
    (@result) => { () };
    (@result $result:ty) => { $result };
}

pub(crate) use {functions, methods, native, payload, py_type, slot_function, trace_fields};
