//! Whose a change is. This is the table in docs/record.md, and it is pure.

use crate::store::{Claim, Strength};

/// Whose a change is, as far as the claims on it show.
#[derive(Debug, PartialEq)]
pub enum Attribution {
    /// It is the person's.
    Nobody,
    Certain(Claim),
    /// It may be any of these, which are one claim for each owner.
    Uncertain(Vec<Claim>),
    /// It depends on a call that may yet turn out never to have run.
    Waiting,
}

/// Decides whose a change is. `ran` are the claims of calls that are known to have run, and
/// `awaited` those of the others.
pub fn attribute(ran: &[Claim], awaited: &[Claim]) -> Attribution {
    let mut awaited = awaited.iter().filter(|claim| !is_passed_by(claim, ran));
    let Some(best) = ran
        .iter()
        .max_by_key(|claim| (claim.strength, !claim.is_doubtful))
    else {
        return awaited
            .next()
            .map_or(Attribution::Nobody, |_| Attribution::Waiting);
    };

    let is_contested = ran.iter().any(|claim| is_rival(claim, best));
    if awaited.any(|claim| is_rival(claim, best) || (is_contested && claim.owner != best.owner)) {
        Attribution::Waiting
    } else if is_contested || best.is_doubtful {
        Attribution::Uncertain(one_for_each_owner(ran))
    } else {
        Attribution::Certain(best.clone())
    }
}

/// Says whether another call of the same agent has run while this claim's call is still awaited.
///
/// An agent's calls come one after another, so one that was passed by was turned down.
fn is_passed_by(claim: &Claim, ran: &[Claim]) -> bool {
    ran.iter().any(|other| {
        other.strength >= Strength::Present
            && other.author.session == claim.author.session
            && other.author.agent == claim.author.agent
    })
}

fn is_rival(claim: &Claim, best: &Claim) -> bool {
    claim.strength >= best.strength && claim.owner != best.owner
}

impl Attribution {
    /// Returns the reason for the attribution, for the debug log.
    pub fn reason(&self) -> &'static str {
        match self {
            Self::Nobody => "no call can have made it",
            Self::Waiting => "it waits for word of a call",
            Self::Uncertain(claims) if claims.len() > 1 => {
                "calls of several works can have made it"
            }
            Self::Uncertain(_) => "a call can have made it, and so can the person",
            Self::Certain(claim) => match claim.strength {
                Strength::Named => "the call names it",
                Strength::NamedEarlier => "a call in the background names it",
                Strength::Afterwards => "it changed just after a call that names it",
                Strength::Present | Strength::Unexpected => {
                    "the call can be expected to have made it"
                }
            },
        }
    }
}

/// Returns each owner's strongest claim.
pub fn one_for_each_owner(claims: &[Claim]) -> Vec<Claim> {
    let mut claims = claims.to_vec();
    claims.sort_by_key(|claim| (claim.owner.clone(), std::cmp::Reverse(claim.strength)));
    claims.dedup_by(|later, first| later.owner == first.owner);
    claims
}

#[cfg(test)]
mod tests {
    use super::Attribution::{Certain, Nobody, Uncertain, Waiting};
    use super::Strength::{Named, NamedEarlier, Present};
    use super::*;
    use crate::model::work::WorkId;
    use crate::store::{Author, Owner};

    fn claim(work: u64, strength: Strength) -> Claim {
        Claim {
            owner: Owner::Work(WorkId(work)),
            strength,
            is_doubtful: false,
            author: Author {
                session: format!("s{work}"),
                ..Author::default()
            },
        }
    }

    fn one(strength: Strength) -> Claim {
        claim(1, strength)
    }

    fn two(strength: Strength) -> Claim {
        claim(2, strength)
    }

    #[test]
    fn among_calls_that_ran_the_one_that_points_most_clearly_wins() {
        for (ran, expected) in [
            (vec![], Nobody),
            (vec![one(Present), one(Present)], Certain(one(Present))),
            (vec![one(Present), two(Named)], Certain(two(Named))),
            (vec![one(NamedEarlier), two(Named)], Certain(two(Named))),
            (
                vec![one(NamedEarlier), two(Present)],
                Certain(one(NamedEarlier)),
            ),
            (
                vec![one(Present), two(Present)],
                Uncertain(vec![one(Present), two(Present)]),
            ),
            (
                vec![one(Named), two(Named)],
                Uncertain(vec![one(Named), two(Named)]),
            ),
        ] {
            assert_eq!(attribute(&ran, &[]), expected, "{ran:?}");
        }
    }

    #[test]
    fn a_change_waits_only_for_a_call_that_could_alter_the_answer() {
        assert_eq!(attribute(&[], &[one(Present)]), Waiting);
        assert_eq!(attribute(&[one(Present)], &[two(Present)]), Waiting);
        assert_eq!(attribute(&[one(Present)], &[two(Named)]), Waiting);
        assert_eq!(
            attribute(&[one(Named)], &[two(Present)]),
            Certain(one(Named))
        );
        assert_eq!(
            attribute(&[one(Present)], &[one(Named)]),
            Certain(one(Present))
        );
    }

    #[test]
    fn a_doubtful_claim_is_uncertain_even_alone() {
        let doubtful = [Claim {
            is_doubtful: true,
            ..claim(1, Present)
        }];
        assert_eq!(attribute(&doubtful, &[]), Uncertain(doubtful.to_vec()));
    }
}
