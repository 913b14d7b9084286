# Word boundaries in a text with one curly quote.
import re

text = "\u2019" + "total 125 apples, 33 pears; see page 7.\n" * 40000
print([len(re.findall(rf"\b{w}\b", text)) for w in "plums figs pears kiwis limes dates nuts oats rice corn".split()])
