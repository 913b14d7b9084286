//! Rewrites a choice into one that tries the same matches in the same order, with less work.

use std::collections::BTreeMap;

use super::tree::{Node, Set};

/// A choice with fewer options than this is quick as it is.
const MANY: usize = 8;
/// How many first characters are shared. Each makes the tree deeper.
const MOST_SHARED: usize = 3;

pub fn choice(options: Vec<Node>) -> Node {
    // One between single characters is a set, which leaves nothing to come back to.
    let united = options.iter().map(Node::to_set).reduce(|all, next| union(all?, next?));
    united.flatten().map_or_else(|| by_first_character(options, MOST_SHARED), Node::Set)
}

/// The one set that matches what either does, if there is such.
fn union(mut left: Set, right: Set) -> Option<Set> {
    let agree = left.folding == right.folding && left.unicode == right.unicode;
    left.ranges.extend(right.ranges);
    left.categories.extend(right.categories);
    (agree && !left.negated && !right.negated).then_some(left)
}

/// Turns `ab|c|ad` into `a(?:b|d)|c`. Neighbours that start with different characters never both match, so they may
/// change places.
fn by_first_character(options: Vec<Node>, depth: usize) -> Node {
    if options.len() < MANY || depth == 0 {
        return Node::Choice(options);
    }
    let join = |(first, rests)| Node::Sequence(vec![Node::Literal(first), by_first_character(rests, depth - 1)]);
    let mut joined = Vec::new();
    let mut rests = BTreeMap::<u32, Vec<Node>>::new();
    for option in options {
        match option {
            Node::Literal(first) => rests.entry(first).or_default().push(Node::Sequence(Vec::new())),
            Node::Sequence(mut parts) if let Some(&Node::Literal(first)) = parts.first() => {
                parts.remove(0);
                rests.entry(first).or_default().push(Node::Sequence(parts));
            }
            other => {
                joined.extend(std::mem::take(&mut rests).into_iter().map(join));
                joined.push(other);
            }
        }
    }
    joined.extend(rests.into_iter().map(join));
    Node::Choice(joined)
}
