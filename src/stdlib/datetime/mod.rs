//! `_datetime`: the types of `datetime`. Those for dates and times, and their methods, are declared here.

mod civil;
mod delta;
mod methods;
mod stamp;
mod text;
mod zone;

use self::civil::{Civil, Clock, DAY, Day};
use self::delta::Span;
use self::stamp::{Stamp, StampData};
use self::zone::Zone;
use crate::prelude::*;
use crate::types::module::NativeModule;
use crate::types::tuple::{TUPLE, TupleData, structure};

pub static MODULE: NativeModule = NativeModule {
    name: "_datetime",
    doc: "Dates, times and the lengths between them.",
    functions: &[],
    types: &[&DATE, &DATETIME, &TIME, &delta::TIMEDELTA, &zone::TIMEZONE, &zone::TZINFO],
    attributes: Some(|module| {
        module.define("MINYEAR", u32::from(Day::FIRST.year))?;
        module.define("MAXYEAR", u32::from(Day::LAST.year))?;
        module.define("UTC", zone::utc())
    }),
};

fn add_limits(class: &Dict, [least, most]: [StampData; 2], resolution: i64) -> PyResult<()> {
    class.define("min", least)?;
    class.define("max", most)?;
    class.define("resolution", Span::short(resolution))
}

fn to_text(this: &Stamp) -> PyResult<Str> {
    let separator = (this.kind == stamp::Kind::DateTime).then(|| name!(" ").to_value());
    this.as_value().call_method(name!("isoformat"), separator.as_slice())?.str()
}

py_type! {
    /// A day of the Gregorian calendar.
    static DATE: StampData = "datetime.date" {
        flags: SUBCLASSABLE,
        methods: [methods::SHARED, methods::OF_DATE],
        attributes: |class| add_limits(class, [Day::FIRST, Day::LAST].map(StampData::date), DAY),
        slots: {
            repr: Stamp::repr,
            str: to_text,
            hash: Stamp::hash,
            compare: Stamp::compare,
            binary[Add]: stamp::add,
            binary[Sub]: stamp::subtract,
        },
    }

    /// A day and a time of day, perhaps in a zone.
    static DATETIME: StampData = "datetime.datetime" {
        base: DATE,
        flags: SUBCLASSABLE,
        methods: [methods::WITH_CLOCK, methods::OF_DATETIME],
        attributes: |class| {
            let limits = [Civil { day: Day::FIRST, clock: Clock::MIDNIGHT }, Civil { day: Day::LAST, clock: Clock::LAST }];
            add_limits(class, limits.map(|civil| StampData::datetime(civil, Zone::default())), 1)
        },
    }

    /// A time of day, perhaps in a zone.
    static TIME: StampData = "datetime.time" {
        flags: SUBCLASSABLE,
        methods: [methods::SHARED, methods::WITH_CLOCK, methods::OF_TIME],
        attributes: |class| add_limits(class, [Clock::MIDNIGHT, Clock::LAST].map(|it| StampData::time(it, Zone::default())), 1),
        slots: { repr: Stamp::repr, str: to_text, hash: Stamp::hash, compare: Stamp::compare },
    }

    /// A day as ISO 8601 numbers it.
    static WEEK_DATE: TupleData = "datetime.IsoCalendarDate" {
        base: TUPLE,
        methods: [WEEK_METHODS],
        attributes: |class| structure::add_fields(class, "year week weekday", &[]),
        slots: { repr: structure::repr },
    }
}

methods! { static WEEK_METHODS;
    /// Gather the three numbers.
    fn __new__(class: &Type, year: Int, week: Int, weekday: Int) -> Value { structure::make(class, &[year, week, weekday].map(Value::from)) }
    /// A copy is a plain tuple.
    fn __reduce__(this: &Tuple) -> Value { Ok((TUPLE.to_value(), Tuple::from([Tuple::from_slice(this.items())?.into()])).into()) }
}
