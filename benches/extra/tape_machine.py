"""Interpret a program for an eight-instruction tape machine."""

PROGRAM = "++++++++[>++++++++++[>++++++++++[>++++++++++[>++++++++++[>+++++[>+>++<<-]<-]<-]<-]<-]<-]>>>>>>.>."


def run(program):
    partner, opened = {}, []
    for at, symbol in enumerate(program):
        if symbol == "[":
            opened.append(at)
        elif symbol == "]":
            partner[at] = opened.pop()
            partner[partner[at]] = at
    tape, head, at, output, steps = [0] * 100, 0, 0, [], 0
    while at < len(program):
        symbol = program[at]
        if symbol == ">":
            head += 1
        elif symbol == "<":
            head -= 1
        elif symbol == "+":
            tape[head] = (tape[head] + 1) % 251
        elif symbol == "-":
            tape[head] = (tape[head] - 1) % 251
        elif symbol == ".":
            output.append(tape[head])
        elif (symbol == "[") == (tape[head] == 0):
            at = partner[at]
        at += 1
        steps += 1
    return output, steps


print(run(PROGRAM))
