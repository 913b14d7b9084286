//! The likeliest slip behind a name that was not found.

const MAX_CANDIDATES: usize = 750;
const MAX_LENGTH: usize = 40;

/// The candidate nearest to `wrong`, if about a third of their letters or fewer differ. Among very many, some
/// would be near by chance.
pub fn closest(wrong: &str, candidates: impl IntoIterator<Item = String>) -> Option<String> {
    // A change of case costs half of what any other edit does.
    let cost = |name: &str| {
        strsim::levenshtein(wrong, name) + strsim::levenshtein(&wrong.to_lowercase(), &name.to_lowercase())
    };
    let fair = |name: &String| name != wrong && name.len().max(wrong.len()) <= MAX_LENGTH;
    let candidates = Vec::from_iter(candidates.into_iter().take(MAX_CANDIDATES + 1));
    let candidates = Some(candidates).filter(|all| all.len() <= MAX_CANDIDATES)?;
    let scored = candidates.into_iter().filter(fair).map(|name| (cost(&name), name));
    let near = scored.filter(|(cost, name)| *cost <= (name.len() + wrong.len() + 3) / 3 && *cost < 2 * wrong.len());
    near.min_by_key(|(cost, _)| *cost).map(|(_, name)| name)
}
