//! `workgate commit`.

use super::args::unmarked;
use super::global_args::GlobalArgs;
use super::output::{self, DIM, PLAIN, table};
use super::pick::{self, name_of};
use super::refusal::{and_then, git_line, refusal, workgate_line};
use super::review_args::Commit;
use crate::commit::{self, CommitPlan, CommitRequest, Destination, Draft, default_message};
use crate::git_process::committer::Branch;
use crate::model::version::Version;
use crate::model::wording::{counted, first_few, printable};
use crate::model::work::WorkId;
use crate::repo::checkout::Checkout;
use crate::repo::resolve::resolve;
use crate::review::obstacle::{Obstacle, Why};
use crate::review::{Choice, Journal, Work};
use crate::store::State;
use anyhow::{Context, Error, Result, bail, ensure};
use std::collections::BTreeSet;

const SANDBOX_ADVICE: &str = "git's folder cannot be written from here. If this is an agent's sandbox, \
    ask to run this outside it, or leave it to the person";

pub fn commit(global: &GlobalArgs, args: &Commit) -> Result<()> {
    let project = global.project_with_journal()?;
    let branch = args.branch.clone().map(|name| Branch {
        name,
        onto: args.onto.clone(),
    });
    let destination = Destination::new(branch, resolve(&global.start()));
    let choice = pick::choice(global, &args.chosen, &project)?;
    global.reading(&project, |journal| {
        journal.store.last_work()?.context("the journal is empty")?;
        let _turn = (!args.dry_run)
            .then(|| journal.store.turn_to_commit())
            .transpose()
            .context(SANDBOX_ADVICE)?;
        pick::catch_up(global, journal)?;
        Committing {
            global,
            args,
            journal,
            choice: &choice,
            destination: &destination,
        }
        .run()
    })
}

/// One run of `workgate commit`.
struct Committing<'c> {
    global: &'c GlobalArgs,
    args: &'c Commit,
    journal: &'c Journal<'c>,
    choice: &'c Choice,
    destination: &'c Destination,
}

impl Committing<'_> {
    fn run(&self) -> Result<()> {
        let works = if self.args.all {
            self.finished_works()?
        } else {
            pick::works(self.global, self.journal, &self.args.chosen.ids)?
        };
        self.journal.ensure_as_shown(&works, self.choice)?;
        let mut plan = commit::plan_commits(
            self.journal,
            &Vec::from_iter(&works),
            self.choice,
            self.destination,
        )?;
        if !plan.blocked.is_empty() && !self.args.all {
            for draft in &plan.blocked {
                pick::warn_of(&draft.left_out);
            }
            return Err(self.refuse(&works, &plan, "so nothing was changed")?);
        }

        let due = plan
            .drafts
            .iter()
            .filter(|draft| !draft.updates.is_empty())
            .count();
        ensure!(
            self.args.message.is_empty() || due <= 1,
            "-m is for one commit, and this makes {due}; leave it out, or commit one work at a time"
        );

        self.make_all(&works, &mut plan, due)?;
        if !plan.blocked.is_empty() {
            return Err(self.refuse(&works, &plan, "and is left")?);
        }
        match &works[..] {
            _ if due > 0 => Ok(()),
            [work] if !self.args.all => bail!("work {} has nothing to commit", work.life.id),
            _ => bail!("there is nothing to commit"),
        }
    }

    /// Makes the plan's commits, of which `due` are not empty. A draft that no longer fits by its
    /// turn is added to the plan's blocked ones.
    fn make_all(&self, works: &[Work], plan: &mut CommitPlan, due: usize) -> Result<()> {
        let mut is_first = true;
        for mut draft in std::mem::take(&mut plan.drafts) {
            let own: Vec<&Work> = works
                .iter()
                .filter(|work| draft.works.contains(&work.life.id))
                .collect();
            if !is_first && !self.args.dry_run {
                // A git hook may have changed what the plan was made from.
                draft = commit::draft_commit(self.journal, &own, self.choice, self.destination)?;
                if !draft.obstacles.is_empty() {
                    plan.blocked.push(draft);
                    continue;
                }
            }

            pick::warn_of(&draft.left_out);
            draft
                .neighbours
                .retain(|other, _| works.iter().all(|work| work.life.id != *other));
            if !draft.updates.is_empty() {
                self.make(&own, &draft)?;
                is_first = false;
            } else if due > 0 {
                output::warn(&format!("{} has nothing to commit", name_of(draft.works)));
            }
        }
        Ok(())
    }

    /// Returns the works for `--all`: those with uncommitted changes here that are not open, and
    /// not on another branch.
    fn finished_works(&self) -> Result<Vec<Work>> {
        let journal = self.journal;
        let mut works = Vec::new();
        for ((id, worktree), share) in journal.uncommitted(&journal.touched()?) {
            let life = journal.life(id)?;
            match share.branches.first() {
                _ if worktree != journal.project.checkout => {}
                _ if life.state == State::Open => {
                    output::warn(&format!("left out work {id}, which is open"))
                }
                Some(branch) => output::warn(&format!(
                    "left out work {id}, which is on {}",
                    printable(branch)
                )),
                None => works.push(journal.with_changes(life)?),
            }
        }
        Ok(works)
    }

    /// Makes one commit and reports it, or in a dry run, lists its files.
    fn make(&self, works: &[&Work], draft: &Draft) -> Result<()> {
        let name = name_of(draft.works.iter().copied());
        let files = counted(draft.updates.len(), "file");
        let titles: Vec<String> = works
            .iter()
            .map(|work| printable(&work.life.title))
            .collect();
        let to = match &self.args.branch {
            Some(branch) => format!(" to {}", printable(branch)),
            None => String::new(),
        };

        self.warn_of_surprises(works, draft);
        if self.args.dry_run {
            let rows = draft.updates.iter().map(|update| {
                let what = if update.committed == Version::Absent {
                    "removed"
                } else {
                    ""
                };
                vec![(PLAIN, update.path.to_string()), (DIM, what.into())]
            });
            let listing = table("  ", &Vec::from_iter(rows));
            return output::print(&format!(
                "Would commit {name}{to}, {files}: {}\n{listing}",
                titles.join("; ")
            ));
        }

        let message = match &self.args.message[..] {
            [] => default_message(&Vec::from_iter(works.iter().map(|work| &work.life))),
            paragraphs => unmarked(paragraphs.to_vec()).join("\n\n"),
        };
        let request = CommitRequest {
            works,
            choice: self.choice,
            destination: self.destination,
            message: &message,
            flags: &self.git_flags(),
        };
        let outcome = commit::commit(self.journal, draft, &request, || {
            output::warn("a git hook changed the work and failed, so it is tried once more")
        })?;

        if !outcome.fixed.is_empty() {
            output::warn(&format!(
                "a git hook changed {}; see: git show {}",
                first_few(&outcome.fixed),
                outcome.commit.short()
            ));
        }
        if !outcome.strays.is_empty() {
            output::warn(&format!(
                "left out what a git hook staged of others' changes in {}",
                first_few(&outcome.strays)
            ));
        }

        let mut text = format!(
            "Committed {name}{to} as {}, {files}: {}",
            outcome.commit.short(),
            titles.join("; ")
        );
        if let Some((_, committer)) = &draft.repository
            && !self.destination.here.starts_with(&committer.git.top)
        {
            text += &format!("\nin {}", printable(&committer.git.top.to_string_lossy()));
        }
        output::print(&text)
    }

    fn git_flags(&self) -> Vec<&'static str> {
        let flags = [
            ("--signoff", self.args.signoff),
            ("--no-verify", self.args.no_verify),
        ];
        flags
            .into_iter()
            .filter_map(|(flag, is_given)| is_given.then_some(flag))
            .collect()
    }

    /// Warns of what the person may not expect of a commit.
    fn warn_of_surprises(&self, works: &[&Work], draft: &Draft) {
        let name = name_of(draft.works.iter().copied());
        if works.len() > 1 {
            output::warn(&format!(
                "{name} build on each other, so they go in one commit"
            ));
        }
        if !draft.amended.is_empty() {
            output::warn(&format!(
                "{name} goes in as you amended it in {}",
                first_few(&draft.amended)
            ));
        }
        for (other, files) in &draft.neighbours {
            output::warn(&format!(
                "in {}, {name} stands right next to lines of work {other}, which stay out",
                first_few(files)
            ));
        }

        let first = works
            .iter()
            .flat_map(|work| &work.writes)
            .find(|write| write.step.is_some());
        let began_on = first.and_then(|write| write.location.branch.as_ref());
        let now = draft
            .repository
            .as_ref()
            .filter(|_| self.args.branch.is_none())
            .map(|(worktree, _)| Checkout::new(worktree).branch());
        if let (Some(began_on), Some(now)) = (began_on, now)
            && now.as_ref() != Some(began_on)
        {
            let now = now.unwrap_or("a detached HEAD".into());
            output::warn(&printable(&format!(
                "{name} began on {began_on}, and goes to {now}"
            )));
        }
    }

    /// Returns the error that says which works are blocked, by what, and the remedy.
    fn refuse(&self, works: &[Work], plan: &CommitPlan, consequence: &str) -> Result<Error> {
        let blocked: Vec<WorkId> = plan
            .blocked
            .iter()
            .flat_map(|draft| draft.works.clone())
            .collect();
        let heading = format!(
            "{} cannot be committed alone, {consequence}",
            name_of(blocked.iter().copied())
        );
        let asked = if self.args.all {
            blocked
        } else {
            works.iter().map(|work| work.life.id).collect()
        };
        refusal(
            self.journal,
            &heading,
            plan.obstacles(),
            &self.remedy(&asked)?,
        )
    }

    /// Returns a command that does commit these works, having checked that by planning it.
    fn remedy(&self, asked: &[WorkId]) -> Result<String> {
        let (ids, plan) = self.with_dependencies(asked, self.destination)?;
        let mut flags: Vec<String> = self.git_flags().into_iter().map(String::from).collect();
        if plan.blocked.is_empty() {
            for (flag, value) in [("-b", &self.args.branch), ("--onto", &self.args.onto)] {
                flags.extend(value.iter().flat_map(|value| [flag.into(), value.clone()]));
            }
            let command = workgate_line(self.global, "commit", &ids, &flags, &self.args.chosen);
            return Ok(format!("To commit what it builds on too, run: {command}"));
        }

        let head = Destination::new(None, self.destination.here.clone());
        let (ids, plan) = if self.args.branch.is_some() {
            self.with_dependencies(asked, &head)?
        } else {
            (ids, plan)
        };
        let Some((worktree, committer)) = plan
            .blocked
            .first()
            .and_then(|draft| draft.repository.as_ref())
        else {
            let command = workgate_line(self.global, "commit", &ids, &flags, &self.args.chosen);
            return Ok(format!(
                "It does fit HEAD, from where git can merge it. To commit it there, run: {command}"
            ));
        };

        let mut files = BTreeSet::new();
        let is_only_works = plan.obstacles().all(|obstacle| obstacle.work().is_some());
        for obstacle in plan
            .obstacles()
            .filter(|obstacle| is_only_works || obstacle.work().is_none())
        {
            files.insert(&obstacle.path);
            if let Why::TakenInGit(other) = &obstacle.why {
                files.insert(other);
            }
        }
        let top = &committer.git.top;
        let title = self.journal.life(asked[0])?.title;
        let add = git_line(top, &["add", "-A"], worktree, &files);
        let commit = git_line(top, &["commit", "-m", &title], worktree, &files);
        Ok(format!(
            "To commit those files whole, with others' changes in them, before the rest, run: {}",
            and_then(&add, &commit)
        ))
    }

    /// Returns some works and all that they build on, with the plan for committing those.
    fn with_dependencies(
        &self,
        asked: &[WorkId],
        destination: &Destination,
    ) -> Result<(Vec<WorkId>, CommitPlan)> {
        let mut ids = BTreeSet::from_iter(asked.iter().copied());
        loop {
            let works = ids
                .iter()
                .map(|id| self.journal.work(*id))
                .collect::<Result<Vec<Work>>>()?;
            let plan = commit::plan_commits(
                self.journal,
                &Vec::from_iter(&works),
                self.choice,
                destination,
            )?;
            ids.extend(plan.obstacles().filter_map(Obstacle::work));
            if ids.len() == works.len() {
                return Ok((Vec::from_iter(ids), plan));
            }
        }
    }
}
