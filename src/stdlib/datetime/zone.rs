//! `tzinfo`, which a script's zones derive from, and `timezone`, whose offset is fixed.

use super::civil::DAY;
use super::delta::{Delta, Span};
use super::stamp::{Kind, Stamp};
use super::text::offset_text;
use crate::prelude::*;
use crate::types::object::Instance;
use crate::types::text::Text;

pub struct Fixed {
    offset: Delta,
    name: Option<Str>,
}

pub type Timezone = Ref<Fixed>;

payload!(Fixed, TIMEZONE, trace: offset, name);

py_type! {
    /// The base of time zones.
    pub static TZINFO: Instance = "datetime.tzinfo" {
        flags: SUBCLASSABLE,
        methods: [BASE_METHODS],
    }

    /// A zone that is always the same offset from UTC.
    pub static TIMEZONE: Fixed = "datetime.timezone" {
        base: TZINFO,
        methods: [METHODS],
        attributes: |class| {
            const MOST: i64 = DAY - DAY / 1440;
            class.define("utc", utc())?;
            class.define("min", fixed(-MOST, None)?)?;
            class.define("max", fixed(MOST, None)?)
        },
        slots: {
            repr: |this: &Timezone| match this.as_value().is(&utc()) {
                true => Ok("datetime.timezone.utc".into()),
                false => crate::types::sequence::show_items(["datetime.timezone(", ")"], this.arguments()),
            },
            str: Timezone::name,
            hash: |this: &Timezone| this.offset.as_value().hash(),
            compare: |this: &Timezone, other: &Value, op: Comparison| match other.cast::<Fixed>() {
                Some(other) => op.by_equality(|| Ok(*this.offset == *other.offset)),
                None => Ok(Value::NOT_IMPLEMENTED),
            },
        },
    }
}

pub fn utc() -> Value {
    static ONLY: Global<Field<Option<Value>>> = Global::new(Field::new(None));
    ONLY.get_or_init(|| Ref::alloc(Fixed { offset: Ref::alloc(Span::short(0)), name: None }).into())
}

fn checked(offset: &Delta) -> PyResult<i64> {
    match offset.micros() {
        micros if micros.abs() < DAY.into() => Ok(micros as i64),
        _ => raise!(
            VALUE_ERROR,
            "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24), not {}",
            offset.as_value().repr()?
        ),
    }
}

fn new(offset: Delta, name: Option<Str>) -> PyResult {
    Ok(if checked(&offset)? == 0 && name.is_none() { utc() } else { Ref::alloc(Fixed { offset, name }).into() })
}

pub fn fixed(micros: i64, name: Option<Str>) -> PyResult {
    new(Ref::alloc(Span::short(micros)), name)
}

/// A zone, or `None`.
#[derive(Clone, Default)]
pub struct Zone(pub Value);

trace_fields!(Zone: 0);

impl FromArg<'_> for Zone {
    #[inline]
    fn from_arg(value: &Value) -> PyResult<Option<Zone>> {
        if !value.is_none() && !value.is_a(&TZINFO) {
            raise!(
                TYPE_ERROR,
                "tzinfo argument must be None or of a tzinfo subclass, not type '{}'",
                value.type_name()
            );
        }
        Ok(Some(Zone(value.clone())))
    }
}

impl Zone {
    fn ask(&self, method: &Str, about: &Value) -> PyResult<Option<Value>> {
        let answer = (!self.0.is_none()).then(|| self.0.call_method(method, std::slice::from_ref(about)));
        Ok(answer.transpose()?.filter(|answer| !answer.is_none()))
    }

    fn ask_for_offset(&self, method: &Str, about: &Value) -> PyResult<Option<i64>> {
        let wrong = |other: Value| {
            error!(TYPE_ERROR, "tzinfo.{method}() must return None or timedelta, not '{}'", other.type_name())
        };
        self.ask(method, about)?.map(|answer| checked(&answer.downcast().map_err(wrong)?)).transpose()
    }

    #[inline]
    pub fn offset(&self, about: &Value) -> PyResult<Option<i64>> {
        match self.0.cast::<Fixed>() {
            Some(fixed) => Ok(Some(fixed.offset.micros() as i64)),
            None if self.0.is_none() => Ok(None),
            None => self.ask_for_offset(name!("utcoffset"), about),
        }
    }

    pub fn dst(&self, about: &Value) -> PyResult<Option<i64>> {
        self.ask_for_offset(name!("dst"), about)
    }

    pub fn name(&self, about: &Value) -> PyResult<Option<Str>> {
        let wrong = |other: Value| {
            error!(TYPE_ERROR, "tzinfo.tzname() must return None or a string, not '{}'", other.type_name())
        };
        self.ask(name!("tzname"), about)?.map(|answer| answer.downcast().map_err(wrong)).transpose()
    }
}

impl Timezone {
    fn arguments(&self) -> Vec<Value> {
        [self.offset.to_value()].into_iter().chain(self.name.as_ref().map(Value::from)).collect()
    }

    fn name(&self) -> PyResult<Str> {
        let offset = Some(self.offset.micros() as i64).filter(|&offset| offset != 0);
        Ok(self.name.clone().unwrap_or_else(|| format!("UTC{}", offset_text(offset, ":")).into()))
    }
}

fn check_subject(method: &str, subject: &Value) -> PyResult<()> {
    if !subject.is_none() && Stamp::of(subject, Kind::DateTime).is_none() {
        raise!(TYPE_ERROR, "{method}(dt) argument must be a datetime instance or None, not {}", subject.type_name());
    }
    Ok(())
}

/// The argument of `fromutc`.
fn in_utc<'a>(zone: &Value, subject: &'a Value) -> PyResult<&'a Stamp> {
    match Stamp::of(subject, Kind::DateTime) {
        Some(stamp) if stamp.zone.0.is(zone) => Ok(stamp),
        Some(_) => raise!(VALUE_ERROR, "fromutc: dt.tzinfo is not self"),
        None => raise!(TYPE_ERROR, "fromutc: argument must be a datetime"),
    }
}

fn unimplemented(method: &str) -> PyResult<()> {
    raise!(NOT_IMPLEMENTED_ERROR, "a tzinfo subclass must implement {method}()")
}

methods! { static BASE_METHODS;
    /// Make a zone.
    fn __new__(class: &Type, .._args) -> Ref<Instance> { Ok(Ref::alloc_as(class, Instance)) }
    /// The name of the zone at a local time.
    fn tzname(_zone: &Value, _dt: &Value, /) { unimplemented("tzname") }
    /// How far a local time is ahead of UTC.
    fn utcoffset(_zone: &Value, _dt: &Value, /) { unimplemented("utcoffset") }
    /// How much of that is daylight saving.
    fn dst(_zone: &Value, _dt: &Value, /) { unimplemented("dst") }
    /// The local time for one whose fields are in UTC.
    fn fromutc(zone: &Value, dt: &Value, /) -> Value {
        let (stamp, zone) = (in_utc(zone, dt)?, Zone(zone.clone()));
        let needed = |answer: Option<i64>, method| answer.ok_or_else(|| error!(VALUE_ERROR, "fromutc: non-None {method}() result required"));
        let standard = stamp.moved((needed(zone.offset(dt)?, "utcoffset")? - needed(zone.dst(dt)?, "dst")?).into())?;
        match (zone.dst(&standard)?, Stamp::of(&standard, Kind::DateTime)) {
            (Some(0), _) => Ok(standard),
            (Some(saving), Some(standard)) => standard.moved(saving.into()),
            _ => raise!(VALUE_ERROR, "fromutc: tz.dst() gave inconsistent results; cannot convert"),
        }
    }
    /// How to make a copy.
    fn __reduce__(zone: &Value) -> Value {
        let arguments = zone.try_get_attr(name!("__getinitargs__"))?.map_or(Ok(Tuple::empty().into()), |get| get.call(&[]))?;
        Ok((zone.ty(), arguments, zone.call_method(name!("__getstate__"), &[])?).into())
    }
}

methods! { static METHODS;
    /// The zone that is so far ahead of UTC.
    fn __new__(_class: &Type, offset: &Delta, name?: &Str) -> Value { new(offset.clone(), name.map(Str::unchanged).transpose()?) }
    /// The name that it was given, or else one that shows the offset.
    fn tzname(this: &Timezone, dt: &Value, /) -> Str { check_subject("tzname", dt).and_then(|()| this.name()) }
    /// The offset.
    fn utcoffset(this: &Timezone, dt: &Value, /) -> &Delta { check_subject("utcoffset", dt).map(|()| &this.offset) }
    /// Always `None`.
    fn dst(_this: &Timezone, dt: &Value, /) { check_subject("dst", dt) }
    /// The local time for one whose fields are in UTC.
    fn fromutc(this: &Timezone, dt: &Value, /) -> Value { in_utc(this.as_value(), dt)?.moved(this.offset.micros()) }
    /// The arguments that make a copy.
    fn __getinitargs__(this: &Timezone) -> Tuple { Tuple::collect(this.arguments()) }
}
