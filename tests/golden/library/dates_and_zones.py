import copy, os, pickle, random, time as clock, zlib
from datetime import UTC, date, datetime, time, timedelta, timezone

os.environ["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
clock.tzset()
rng = random.Random(2)
facts = []
for _ in range(1500):
    day = date.fromordinal(rng.randint(400, 3652000))
    span = timedelta(days=rng.uniform(-300, 50), microseconds=rng.randint(0, 9) / 2)
    zone = timezone(timedelta(seconds=rng.choice([0, 3600, -12345])))
    moment = datetime.combine(day, time(rng.randrange(24), 5), zone) + span
    assert datetime.fromisoformat(moment.isoformat()) == moment == moment.astimezone(UTC) and hash(moment) == hash(moment.astimezone(UTC))
    assert date.fromisocalendar(*day.isocalendar()) == day
    facts += [day.isocalendar(), day.timetuple(), moment, str(moment), moment.timestamp(), moment.ctime(), f"{moment:%F %z %Z %f %j}"]
    facts += [span, str(span), span * 0.3, span / -7, span // 7, divmod(span, timedelta(hours=5)), hash(span), pickle.dumps([moment, day, span], 2)]
print(zlib.crc32(repr(facts).encode()))

for seconds in range(1730610000, 1730620000, 2400):
    local = datetime.fromtimestamp(seconds + 0.5)
    print(repr(local), local.timestamp(), local.astimezone(), copy.copy(local).fold)
print([datetime(2024, 3, 10, 2, 30, fold=fold).timestamp() for fold in (0, 1)])
for text in "2024-W09-4 2024W094T0102 20240229T01:02:03,5Z 2024-02-29T24:00 2024-02-30 2024-02-29T1 2024-02-29é01:02-03:30".split():
    try:
        print(repr(datetime.fromisoformat(text)))
    except ValueError as error:
        print(error)
for bad in (lambda: date.max + timedelta(1), lambda: timedelta.max * 2, lambda: time(1) < time(1, tzinfo=UTC), lambda: date.min < datetime.min):
    try:
        bad()
    except (OverflowError, TypeError) as error:
        print(type(error).__name__)


class Mine(datetime):
    pass


print(repr(Mine(2020, 1, 31) + timedelta(30)), repr(Mine.strptime("3 May 21", "%d %b %y").replace(hour=4)), date.min == datetime.min)
