"""`string.Template` and `string.Formatter`."""

import re
from _string import formatter_field_name_split, formatter_parser

import _lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Template:
    """Text with `$name` and `${name}` placeholders. A subclass may change the delimiter or the patterns."""

    delimiter = "$"
    idpattern = "(?a:[_a-z][_a-z0-9]*)"
    braceidpattern: str | None = None
    flags: int | None = re.IGNORECASE
    pattern: Any

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._compile()

    @classmethod
    def _compile(cls) -> None:
        mark, bare, braced = re.escape(cls.delimiter), cls.idpattern, cls.braceidpattern or cls.idpattern
        usual = rf"{mark}(?:(?P<escaped>{mark})|(?P<named>{bare})|\{{(?P<braced>{braced})\}}|(?P<invalid>))"
        pattern = cls.__dict__.get("pattern", usual)
        flags = re.IGNORECASE if cls.flags is None else cls.flags
        cls.pattern = re.compile(pattern, flags | re.VERBOSE) if isinstance(pattern, str) else pattern

    def __init__(self, template: str) -> None:
        self.template = template

    def _name_in(self, found: re.Match[str]) -> str | None:
        """Return the name in a placeholder, or `None` for a doubled or a stray delimiter."""
        name = found["named"] or found["braced"]
        if name is None and found["escaped"] is None and found["invalid"] is None:
            raise ValueError("Unrecognized named group in pattern", self.pattern)
        return name

    def _fill(self, mapping: Any, overrides: dict[str, Any], strict: bool) -> str:
        def replacement(found: re.Match[str]) -> str:
            name = self._name_in(found)
            if name is not None:
                try:
                    return str(overrides[name] if name in overrides or mapping is None else mapping[name])
                except KeyError:
                    if strict:
                        raise
            elif found["escaped"] is not None:
                return self.delimiter
            elif strict:
                before = self.template[: found.start("invalid")].splitlines(keepends=True) or [" "]
                raise ValueError(f"Invalid placeholder in string: line {len(before)}, col {len(before[-1])}")
            return found[0]

        return self.pattern.sub(replacement, self.template)

    def substitute(self, mapping: Any = None, /, **values: Any) -> str:
        """Fill in every placeholder, or raise."""
        return self._fill(mapping, values, strict=True)

    def safe_substitute(self, mapping: Any = None, /, **values: Any) -> str:
        """Fill in the placeholders that have a value, and leave the rest."""
        return self._fill(mapping, values, strict=False)

    def get_identifiers(self) -> list[str]:
        """Return the names of the placeholders, each once, in order."""
        return list(dict.fromkeys(filter(None, map(self._name_in, self.pattern.finditer(self.template)))))

    def is_valid(self) -> bool:
        """Tell whether every delimiter starts a placeholder or is doubled."""
        return all(self._name_in(found) or found["invalid"] is None for found in self.pattern.finditer(self.template))


class Formatter:
    """`str.format` in steps that a subclass can override."""

    def format(self, format_string: str, /, *args: Any, **kwargs: Any) -> str:
        """Do what `format_string.format(...)` does."""
        return self.vformat(format_string, args, kwargs)

    def vformat(self, format_string: str, args: Any, kwargs: Any) -> str:
        """Format with the arguments as a sequence and a mapping."""
        used: set[int | str] = set()
        next_index, numbered_by_hand = 0, False

        def numbered(name: str) -> str:
            nonlocal next_index, numbered_by_hand
            first = formatter_field_name_split(name)[0]
            if first == "":
                if numbered_by_hand:
                    raise ValueError("cannot switch from manual field specification to automatic field numbering")
                next_index += 1
                return f"{next_index - 1}{name}"
            if isinstance(first, int):
                if next_index:
                    raise ValueError("cannot switch from automatic field numbering to manual field specification")
                numbered_by_hand = True
            return name

        def expand(text: str, depth: int) -> str:
            if depth > 2:
                raise ValueError("Max string recursion exceeded")
            pieces = []
            for literal, name, spec, conversion in self.parse(text):
                pieces.append(literal or "")
                if name is not None:
                    value, key = self.get_field(numbered(name), args, kwargs)
                    used.add(key)
                    pieces.append(self.format_field(self.convert_field(value, conversion), expand(spec, depth + 1)))
            return "".join(pieces)

        result = expand(format_string, 0)
        self.check_unused_args(used, args, kwargs)
        return result

    def parse(self, format_string: str) -> Any:
        """Iterate over tuples of literal text, field name, format spec and conversion."""
        return formatter_parser(format_string)

    def get_field(self, field_name: str, args: Any, kwargs: Any) -> tuple[Any, int | str]:
        """Return the value of a field such as `0.name[2]`, and the key of the argument that it starts from."""
        key, steps = formatter_field_name_split(field_name)
        value = self.get_value(key, args, kwargs)
        for is_attribute, step in steps:
            value = getattr(value, step) if is_attribute else value[step]
        return value, key

    def get_value(self, key: int | str, args: Any, kwargs: Any) -> Any:
        """Return an argument by position or by name."""
        return (args if isinstance(key, int) else kwargs)[key]

    def convert_field(self, value: object, conversion: str | None) -> Any:
        """Apply `!s`, `!r` or `!a`."""
        converters: dict[str | None, Any] = {None: lambda same: same, "s": str, "r": repr, "a": ascii}
        if conversion not in converters:
            raise ValueError(f"Unknown conversion specifier {conversion}")
        return converters[conversion](value)

    def format_field(self, value: object, format_spec: str) -> str:
        """Apply the format spec."""
        return format(value, format_spec)

    def check_unused_args(self, used_args: set[int | str], args: Any, kwargs: Any) -> None:
        """Do nothing. A subclass may complain here about arguments that were not used."""


Template._compile()
_lazy.claim("string", Formatter, Template)
