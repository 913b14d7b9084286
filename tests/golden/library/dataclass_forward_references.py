from dataclasses import asdict, dataclass, field, replace


@dataclass(order=True)
class Tree:
    key: int
    left: Tree | None = None
    children: list[Tree] = field(default_factory=list, compare=False)


def local():
    @dataclass(frozen=True, slots=True)
    class Link:
        next: Link | None = None

    return Link(Link())


tree = Tree(2, Tree(1))
print(tree, asdict(tree), replace(tree, key=3) > tree, local(), hash(local()) == hash(local()) or "distinct classes")
tree.children.append(tree)
print(tree)
