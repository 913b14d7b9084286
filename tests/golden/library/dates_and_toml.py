import datetime as d, tomllib, copy
# The library's own datetime and tomllib, on our time.
x = d.datetime(2020, 1, 2, 3, 4, 5, 6)
for code in """x + d.timedelta(3, 1.5); x.isoformat(); d.date.fromisoformat('2020-W01-1'); x.strftime('%a %b %Y %f %z|%-d'); f'{x:%H:%M}'; x.replace(tzinfo=d.UTC).timestamp(); x.timetuple(); d.datetime.fromtimestamp(1e9, d.UTC); tuple(x.isocalendar()); x - d.datetime.min; str(d.timedelta(hours=-1) / 7); copy.deepcopy(x); x.ctime(); d.date.today().year > 2000; d.datetime.now(d.UTC).tzinfo; d.date(2021, 2, 30); hash(x) == hash(x.replace()); type(x); tomllib.loads('a=1\\n[b]\\nc=[1.5,"x"]\\nd=1979-05-27T07:32:00Z'); tomllib.loads('a=')""".split("; "):
    try: print(repr(eval(code)))
    except Exception as e: print(type(e).__name__, e)
