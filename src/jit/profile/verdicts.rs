//! What one call of `isinstance` has said.

use super::site::Steady;
use crate::jit::kinds::Kinds;
use crate::object::TypeData;
use crate::prelude::*;
use crate::types::class::relations::quick_verdict;

const MAX_SUBJECTS: usize = 8;

/// Values of which `isinstance` says the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Immediate(Kinds),
    /// The objects whose type has this version.
    Objects(u32),
}

#[derive(Default)]
pub struct Verdicts {
    /// The version of the class that it was given; varied too if a verdict could not be kept.
    pub class: Steady<u32>,
    pub given: Vec<(Subject, bool)>,
}

impl Verdicts {
    pub(super) fn see(&mut self, object: &Value, class: &Value) {
        let version = class.exact::<TypeData>().and_then(|class| {
            let subject = match object.object_type() {
                Some(ty) => Subject::Objects(ty.assigned_version()?),
                None => Subject::Immediate(Some(Kinds::of(object)).filter(|&kind| kind != Kinds::SINGLETON)?),
            };
            let case = (subject, quick_verdict(object, class)?);
            if !self.given.contains(&case) {
                (self.given.len() < MAX_SUBJECTS).then(|| self.given.push(case))?;
            }
            class.assigned_version()
        });
        self.class.see(version);
    }

    pub(super) fn summary(&self) -> (Steady<u32>, usize) {
        (self.class, self.given.len())
    }
}
