# Names that nothing holds are freed, and new strings take their addresses. No lookup is fooled by that.
import sys


class Host:
    pass


kept = sys.intern("kept " + str(len(sys.argv)))
for n in range(3000):
    name = f"name_{n}" + "_" * 300
    assert not hasattr(Host(), sys.intern(name + "absent"))
    setattr(Host, name, n)
    assert getattr(Host(), sys.intern(name)) == eval(f"Host.{name}") == n
    delattr(Host, name)
print(sys.intern("kept " + str(len(sys.argv))) is kept)
fresh = "fresh " + str(n)
print(sys.intern(fresh) is fresh)
