# Local search for a timetable, scored by rule objects over intervals.
class Interval:
    def __init__(self, start, end):
        self.start, self.end = start, end

    def overlap(self, other):
        return max(0, min(self.end, other.end) - max(self.start, other.start))


class Job:
    def __init__(self, length, machine, due, previous):
        self.start, self.length, self.machine, self.due, self.previous = 0, length, machine, due, previous

    @property
    def span(self):
        return Interval(self.start, self.start + self.length)


class NoClash:
    def penalty(self, job, plan):
        return 10 * sum(job.span.overlap(other.span) for other in plan.on(job.machine) if other is not job)


class InOrder:
    def penalty(self, job, plan):
        return 5 * max(0, job.previous.span.end - job.start) if job.previous else 0


class OnTime:
    def penalty(self, job, plan):
        return max(0, job.span.end - job.due)


class Plan:
    def __init__(self, rules):
        self.rules, self.jobs, self.machines = rules, [], {}

    def add(self, job):
        self.jobs.append(job)
        self.machines.setdefault(job.machine, []).append(job)

    def on(self, machine):
        return self.machines[machine]

    def cost(self, job):
        total = 0
        for rule in self.rules:
            total += rule.penalty(job, self)
        return total

    def try_move(self, job, start):
        before, old = self.cost(job), job.start
        job.start = start
        if self.cost(job) > before:
            job.start = old


plan, seed = Plan([NoClash(), InOrder(), OnTime()]), 17
for k in range(60):
    plan.add(Job(2 + k * 7 % 9, f"machine {k * k % 7}", 30 + k, plan.jobs[-1] if k % 4 else None))
for _ in range(3_000_000):
    seed = seed * 48271 % 2147483647
    plan.try_move(plan.jobs[seed % 60], seed // 60 % 120)
print(sum(plan.cost(job) for job in plan.jobs))
