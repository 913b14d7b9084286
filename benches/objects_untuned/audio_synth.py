# A synthesiser in which each unit draws its samples from others.
class Signal:
    def __add__(self, other):
        return Mix(self, other)

    def __mul__(self, other):
        return Ring(self, other)


class Level(Signal):
    def __init__(self, level):
        self.level = level

    def sample(self):
        return self.level


class Oscillator(Signal):
    def __init__(self, pitch):
        self.pitch, self.phase = pitch, 0.0

    def sample(self):
        self.phase += self.pitch.sample() / 44100.0
        if self.phase >= 1.0:
            self.phase -= 1.0
        return self.shape(self.phase)


class Saw(Oscillator):
    def shape(self, phase):
        return 2.0 * phase - 1.0


class Square(Oscillator):
    def shape(self, phase):
        return 1.0 if phase < 0.5 else -1.0


class Triangle(Oscillator):
    def shape(self, phase):
        return 4.0 * abs(phase - 0.5) - 1.0


class Mix(Signal):
    def __init__(self, one, other):
        self.one, self.other = one, other

    def sample(self):
        return self.one.sample() + self.other.sample()


class Ring(Mix):
    def sample(self):
        return self.one.sample() * self.other.sample()


class LowPass(Signal):
    def __init__(self, source, share):
        self.source, self.share, self.held = source, share, 0.0

    def sample(self):
        self.held += self.share * (self.source.sample() - self.held)
        return self.held


class Echo(Signal):
    def __init__(self, source, length):
        self.source, self.tape, self.place = source, [0.0] * length, 0

    def sample(self):
        self.place = (self.place + 1) % len(self.tape)
        self.tape[self.place] = self.source.sample() + 0.4 * self.tape[self.place]
        return self.tape[self.place]


class Meter:
    def __init__(self):
        self.peak = self.energy = 0.0

    def listen(self, signal):
        sample = signal.sample()
        self.peak = max(self.peak, abs(sample))
        self.energy += sample * sample


def voice(kind, pitch):
    vibrato = Level(pitch) + Triangle(Level(5.0)) * Level(3.0)
    return LowPass(kind(vibrato), 0.2) * Level(0.3)


music = Echo(voice(Saw, 220.0) + voice(Square, 277.0) + voice(Triangle, 330.0), 5000)
meter = Meter()
for _ in range(85_000_000):
    meter.listen(music)
print(round(meter.peak, 6), round(meter.energy, 2))
