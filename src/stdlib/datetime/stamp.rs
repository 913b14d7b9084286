//! What a `date`, a `time` and a `datetime` have in common, which is their payload and most that is done with it.

use super::civil::{self, Civil, Clock, DAY, Day};
use super::delta::Span;
use super::zone::Zone;
use super::{DATE, DATETIME, TIME};
use crate::prelude::*;
use crate::types::bytes::Bytes;
use crate::types::int::hash_i64;
use crate::types::text::Text;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Its clock is at midnight, and it has no zone.
    Date,
    /// Its day is the first.
    Time,
    DateTime,
}

#[derive(Clone)]
pub struct StampData {
    pub kind: Kind,
    pub civil: Civil,
    /// It is the later of two times that the clocks show alike.
    pub fold: bool,
    pub zone: Zone,
}

pub type Stamp = Ref<StampData>;

payload!(StampData, DATE, trace: zone);

impl Kind {
    /// The kind of a class's instances.
    pub fn of(class: &Type) -> Kind {
        [Kind::Time, Kind::DateTime].into_iter().find(|kind| class.is_subtype(kind.class())).unwrap_or(Kind::Date)
    }

    pub fn class(self) -> &'static Type {
        match self {
            Kind::Date => &DATE,
            Kind::Time => &TIME,
            Kind::DateTime => &DATETIME,
        }
    }
}

impl From<StampData> for Value {
    fn from(data: StampData) -> Value {
        Ref::alloc_as(data.kind.class(), data).into()
    }
}

impl StampData {
    pub fn date(day: Day) -> StampData {
        StampData { kind: Kind::Date, ..StampData::datetime(Civil { day, clock: Clock::MIDNIGHT }, Zone::default()) }
    }

    pub fn time(clock: Clock, zone: Zone) -> StampData {
        StampData { kind: Kind::Time, ..StampData::datetime(Civil { day: Day::FIRST, clock }, zone) }
    }

    pub fn datetime(civil: Civil, zone: Zone) -> StampData {
        StampData { kind: Kind::DateTime, civil, fold: false, zone }
    }

    pub fn with_fold(self, fold: isize) -> PyResult<StampData> {
        match fold {
            0 | 1 => Ok(StampData { fold: fold == 1, ..self }),
            _ => raise!(VALUE_ERROR, "fold must be either 0 or 1, not {fold}"),
        }
    }

    /// The numbers that the constructor takes.
    pub fn numbers(&self) -> impl Iterator<Item = isize> + use<> {
        let Civil { day: Day { year, month, day }, clock } = self.civil;
        let day =
            [year as isize, month.into(), day.into()].into_iter().take(if self.kind == Kind::Time { 0 } else { 3 });
        day.chain(clock.parts().into_iter().take(if self.kind == Kind::Date { 0 } else { 4 }))
    }

    /// Make it an instance of a class. A subclass is called, so that its own `__new__` has a say.
    #[inline]
    pub fn into_instance(self, class: &Type) -> PyResult {
        if class.is(self.kind.class()) { Ok(self.into()) } else { self.by_calling(class) }
    }

    fn by_calling(self, class: &Type) -> PyResult {
        let mut values: Vec<Value> = self.numbers().map(Value::from).collect();
        values.extend((self.kind != Kind::Date).then_some(self.zone.0));
        values.extend(self.fold.then(|| 1.into()));
        class
            .as_value()
            .call_with(Args { values: &values, names: &[name!("fold").to_value()][..usize::from(self.fold)] })
    }

    /// The arguments that a pickle gives the constructor. The fold is the top bit of the month, or of the hour.
    pub fn pickled(&self, keeps_fold: bool) -> PyResult<Tuple> {
        let Civil { day, clock } = self.civil;
        let ([high, low], [_, a, b, c]) = (day.year.to_be_bytes(), clock.microsecond.to_be_bytes());
        let mut bytes = [high, low, day.month, day.day, clock.hour, clock.minute, clock.second, a, b, c];
        bytes[if self.kind == Kind::Time { 4 } else { 2 }] |= u8::from(self.fold && keeps_fold) << 7;
        let state = Bytes::new(&bytes[[0..4, 4..10, 0..10][self.kind as usize].clone()])?.into();
        Ok(if self.zone.0.is_none() { Tuple::from([state]) } else { Tuple::from([state, self.zone.0.clone()]) })
    }

    /// What those arguments stand for, if they are such. Python 2 wrote the bytes as text.
    #[inline]
    pub fn unpickled(kind: Kind, args: Args) -> PyResult<Option<StampData>> {
        let (state, zone) = match args.values {
            [state] => (state, Value::NONE_REF),
            [state, zone] if kind != Kind::Date => (state, zone),
            _ => return Ok(None),
        };
        let latin = Str::of(state).map(|text| text.codes().map(|code| u8::try_from(code).ok()).collect());
        let Some(given): Option<Vec<u8>> = latin.unwrap_or_else(|| Some(Bytes::of(state)?.items().to_vec())) else {
            return Ok(None);
        };
        let mut bytes = [0, 1, 1, 1, 0, 0, 0, 0, 0, 0];
        let place = &mut bytes[[0..4, 4..10, 0..10][kind as usize].clone()];
        if place.len() != given.len() {
            return Ok(None);
        }
        place.copy_from_slice(&given);
        let fold = kind != Kind::Date && (bytes[2] | bytes[4]) >= 0x80;
        let [high, low, month, day, hour, minute, second, a, b, c] = bytes.map(isize::from);
        if !(1..=12).contains(&(month & 0x7F)) || kind == Kind::Time && hour & 0x7F > 23 {
            return Ok(None);
        } else if !zone.is_none() && !zone.is_a(&super::zone::TZINFO) {
            raise!(TYPE_ERROR, "bad tzinfo state arg");
        }
        let day = Day::new(high << 8 | low, month & 0x7F, day)?;
        let clock = Clock::new([hour & 0x7F, minute, second, a << 16 | b << 8 | c])?;
        Ok(Some(StampData { kind, civil: Civil { day, clock }, fold, zone: Zone(zone.clone()) }))
    }
}

impl Stamp {
    #[inline]
    pub fn of(value: &Value, kind: Kind) -> Option<&Stamp> {
        value.cast().filter(|stamp: &&Stamp| stamp.kind == kind)
    }

    /// What the zone's methods are asked about.
    pub fn subject(&self) -> &Value {
        if self.kind == Kind::Time { Value::NONE_REF } else { self.as_value() }
    }

    #[inline]
    pub fn offset(&self) -> PyResult<Option<i64>> {
        self.zone.offset(self.subject())
    }

    /// The offset that it would have with this fold.
    fn offset_with(&self, fold: bool) -> PyResult<Option<i64>> {
        if fold == self.fold || self.kind == Kind::Time {
            return self.offset();
        }
        self.zone.offset(Ref::alloc_as(self.ty(), StampData { fold, ..StampData::clone(self) }).as_value())
    }

    /// Its time in UTC. With no offset, it is taken to be local.
    pub fn utc(&self) -> PyResult<i64> {
        let micros = self.civil.micros();
        self.offset()?.map_or_else(|| civil::from_local(micros, self.fold), |offset| Ok(micros - offset))
    }

    pub fn moved(&self, micros: i128) -> PyResult {
        StampData { kind: self.kind, civil: self.civil.moved(micros)?, fold: false, zone: self.zone.clone() }
            .into_instance(self.ty())
    }

    /// How much later it is than another. `None` if just one of them has an offset.
    fn since(&self, other: &Stamp) -> PyResult<Option<i64>> {
        let apart = self.civil.micros() - other.civil.micros();
        Ok(
            match (self.zone.0.is(&other.zone.0))
                .then_some((None, None))
                .map_or_else(|| Ok::<_, Error>((self.offset()?, other.offset()?)), Ok)?
            {
                (None, None) => Some(apart),
                (own, others) => own.zip(others).map(|(own, others)| apart - own + others),
            },
        )
    }

    pub fn compare(&self, other: &Value, op: Comparison) -> PyResult {
        let Some(other) = Stamp::of(other, self.kind) else { return Ok(Value::NOT_IMPLEMENTED) };
        if self.zone.0.is(&other.zone.0) {
            return Ok(op.holds(&self.civil, &other.civil).into());
        }
        // A time that its own zone shows twice equals none in another, so that equal times can hash alike.
        let is_unclear = |stamp: &Stamp| Ok::<_, Error>(stamp.offset_with(false)? != stamp.offset_with(true)?);
        match self.since(other)? {
            apart if op.is_equality() => {
                op.by_equality(|| Ok(apart == Some(0) && !is_unclear(self)? && !is_unclear(other)?))
            }
            Some(apart) => Ok(op.holds(&apart, &0).into()),
            None => raise!(TYPE_ERROR, "can't compare offset-naive and offset-aware {}s", self.kind.class().name()),
        }
    }

    pub fn hash(&self) -> PyResult<i64> {
        let micros = self.civil.micros() - self.offset_with(false)?.unwrap_or(0);
        // Days and seconds end in zeros, which a table must not see.
        Ok(hash_i64(micros.wrapping_mul(0x2545_F491_4F6C_DD1D).swap_bytes()))
    }

    fn step(&self, span: Span) -> i128 {
        if self.kind == Kind::Date { i128::from(span.days()) * i128::from(DAY) } else { span.micros() }
    }
}

pub fn add(left: &Value, right: &Value) -> PyResult {
    let (stamp, span) = if left.cast::<StampData>().is_some() { (left, right) } else { (right, left) };
    let both = stamp.cast().filter(|stamp: &&Stamp| stamp.kind != Kind::Time).zip(Span::of(span));
    both.map_or(Ok(Value::NOT_IMPLEMENTED), |(stamp, span)| stamp.moved(stamp.step(span)))
}

pub fn subtract(left: &Value, right: &Value) -> PyResult {
    let Some(stamp) = left.cast().filter(|stamp: &&Stamp| stamp.kind != Kind::Time) else {
        return Ok(Value::NOT_IMPLEMENTED);
    };
    match (Span::of(right), Stamp::of(right, stamp.kind)) {
        (Some(span), _) => stamp.moved(-stamp.step(span)),
        (_, Some(other)) => match stamp.since(other)? {
            Some(apart) => Ok(Span::short(apart).into()),
            None => raise!(TYPE_ERROR, "can't subtract offset-naive and offset-aware datetimes"),
        },
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}
