//! The values of template strings (PEP 750).

use super::str::StrData;
use crate::compile::Conversion;
use crate::prelude::*;

pub struct TemplateData {
    /// One more than the interpolations, which lie between them.
    pub strings: Tuple,
    pub interpolations: Tuple,
}

pub struct InterpolationData {
    pub value: Value,
    pub expression: Value,
    pub conversion: Conversion,
    pub format_spec: Value,
}

type Template = Ref<TemplateData>;
type Interpolation = Ref<InterpolationData>;

payload!(TemplateData, TEMPLATE, trace: strings, interpolations);
payload!(InterpolationData, INTERPOLATION, trace: value, expression, format_spec);

py_type! {
    /// The text and the fields of a template string.
    static TEMPLATE: TemplateData = "string.templatelib.Template" {
        flags: GENERIC,
        methods: [TEMPLATE_METHODS],
        slots: {
            iter: |this: &Template| List::collect(this.parts())?.as_value().get_iter(),
            concat: Template::concat,
            repr: |this: &Template| {
                let (strings, fields) = (this.strings.as_value().repr()?, this.interpolations.as_value().repr()?);
                Ok(format!("Template(strings={strings}, interpolations={fields})").into())
            },
        },
    }

    /// One field of a template string.
    static INTERPOLATION: InterpolationData = "string.templatelib.Interpolation" {
        flags: GENERIC,
        methods: [INTERPOLATION_METHODS],
        attributes: |class| {
            let names = ["value", "expression", "conversion", "format_spec"];
            class.define("__match_args__", Tuple::from(names.map(Value::from)))
        },
        slots: {
            repr: |this: &Interpolation| Ok(format!("Interpolation{}", this.fields().as_value().repr()?).into()),
        },
    }
}

impl Template {
    fn of(parts: impl Iterator<Item = Value>) -> PyResult<Template> {
        let (mut strings, mut interpolations, mut run) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            if part.cast::<StrData>().is_some() {
                run.push(part);
            } else if part.cast::<InterpolationData>().is_some() {
                strings.push(Str::concat(&std::mem::take(&mut run))?.into());
                interpolations.push(part);
            } else {
                let kind = part.ty().repr_name();
                raise!(TYPE_ERROR, "Template.__new__ *args need to be of type 'str' or 'Interpolation', got {kind}");
            }
        }
        strings.push(Str::concat(&run)?.into());
        Ok(Ref::alloc(TemplateData {
            strings: Tuple::collect(strings)?,
            interpolations: Tuple::collect(interpolations)?,
        }))
    }

    /// The strings that are not empty, and the interpolations, in order.
    fn parts(&self) -> impl Iterator<Item = Value> {
        self.strings.items().iter().enumerate().flat_map(|(index, string)| {
            let string = Some(string).filter(|string| !string.cast().is_some_and(Str::is_empty));
            string.into_iter().chain(self.interpolations.items().get(index)).cloned()
        })
    }

    fn concat(&self, other: &Value) -> PyResult {
        let Some(other) = other.cast::<TemplateData>() else {
            let (name, kind) = (TEMPLATE.spec.name, other.ty().repr_name());
            raise!(TYPE_ERROR, "can only concatenate {name} (not \"{kind}\") to {name}")
        };
        Template::of(self.parts().chain(other.parts())).map(Value::from)
    }
}

impl Interpolation {
    fn letter(&self) -> Option<&'static str> {
        self.conversion.symbol().strip_prefix('!')
    }

    fn fields(&self) -> Tuple {
        Tuple::from([self.value.clone(), self.expression.clone(), self.letter().into(), self.format_spec.clone()])
    }
}

methods! { static TEMPLATE_METHODS;
    /// Make a template from strings and interpolations, in any order.
    fn __new__(_class: &Type, *parts) -> Template { Template::of(parts.iter().cloned()) }
    /// How to make a copy of the template.
    fn __reduce__(this: &Template) -> Value {
        let rebuild = crate::upcalls::import("string.templatelib")?.get_attr(name!("_template_unpickle"))?;
        Ok((rebuild, (&this.strings, &this.interpolations)).into())
    }
    @getter fn strings(this: &Template) -> &Tuple { Ok(&this.strings) }
    @getter fn interpolations(this: &Template) -> &Tuple { Ok(&this.interpolations) }
    /// The values of the interpolations.
    @getter fn values(this: &Template) -> Tuple {
        let value = |field: &Value| field.cast().map(|field: &Interpolation| &field.value).into();
        Tuple::collect(this.interpolations.items().iter().map(value))
    }
}

methods! { static INTERPOLATION_METHODS;
    /// Make a field from its value, its source, the letter after its `!` and the text after its `:`.
    fn __new__(
        _class: &Type, value: Value, expression: &Str = name!(""), conversion: Option<&Str> = None,
        format_spec: &Str = name!("")
    ) -> Interpolation {
        let is_given = |known: &&Conversion| {
            known.symbol().strip_prefix('!').map(str::as_bytes) == conversion.map(Str::as_bytes)
        };
        let Some(&conversion) = Conversion::ALL.iter().find(is_given) else {
            raise!(VALUE_ERROR, "Interpolation() argument 'conversion' must be one of 's', 'a' or 'r'")
        };
        let (expression, format_spec) = (expression.into(), format_spec.into());
        Ok(Ref::alloc(InterpolationData { value, expression, conversion, format_spec }))
    }
    /// How to make a copy of the interpolation.
    fn __reduce__(this: &Interpolation) -> Value { Ok((this.ty(), this.fields()).into()) }
    @getter fn value(this: &Interpolation) -> &Value { Ok(&this.value) }
    @getter fn expression(this: &Interpolation) -> &Value { Ok(&this.expression) }
    @getter fn conversion(this: &Interpolation) -> Option<&str> { Ok(this.letter()) }
    @getter fn format_spec(this: &Interpolation) -> &Value { Ok(&this.format_spec) }
}
