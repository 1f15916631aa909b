//! Writes that are the person's alone, wherever they land: into workgate's state, to a config
//! file, or to what another project protects.

use super::config;
use super::locate::{self, Resolved};
use super::project::{self, Project};
use super::resolve::resolve;
use crate::model::effects::{Kind, Write};
use crate::model::path_rules::PathRules;
use crate::model::target::Target;
use crate::model::text::{Hole, Relation, Text};
use crate::platform;
use crate::policy::config::Config;
use crate::policy::plan::WhyForbidden;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const CONFIG: &str = ".workgate/config.toml";

/// The places that an agent may not write, looked up as they are needed.
pub struct Protections<'p> {
    project: &'p Project,
    rules: PathRules,
    /// The state and the user's config, which may lie outside every checkout.
    own_places: OnceCell<Vec<PathBuf>>,
    /// For a folder, the other project that holds it.
    others: HashMap<PathBuf, Option<Rc<(Project, Config)>>>,
}

impl<'p> Protections<'p> {
    pub fn new(project: &'p Project, rules: PathRules) -> Self {
        Self {
            project,
            rules,
            own_places: OnceCell::new(),
            others: HashMap::new(),
        }
    }

    /// Returns a write's target and the protection that it runs into, if any. `target` is where the
    /// write lands in this project, if it does.
    pub fn check(
        &mut self,
        write: &Write,
        resolved: &Resolved,
        target: Option<&Target>,
    ) -> Option<(Target, WhyForbidden)> {
        if platform::is_device(&resolved.known) {
            return None;
        }
        if let Some(target) = target.filter(|target| takes_config(target, self.rules)) {
            return Some((target.clone(), WhyForbidden::Own));
        }
        let in_full = || Target {
            checkout: PathBuf::new(),
            path: resolved.whole(),
            kind: write.kind,
            exact: false,
            by: write.by.clone(),
            program: write.program.clone(),
        };
        if self.takes_git_folder(write, resolved) {
            return Some((
                target.cloned().unwrap_or_else(in_full),
                WhyForbidden::Record,
            ));
        }
        let own_places = self.own_places();
        if own_places
            .iter()
            .any(|place| resolved.known.starts_with(place))
        {
            return Some((target.cloned().unwrap_or_else(in_full), WhyForbidden::Own));
        }

        let (other, config) = &*self.other_project(&resolved.known)?;
        let there =
            locate::locate(write, resolved, other).filter(|there| !there.is_repository())?;
        if takes_config(&there, config.paths) || resolved.known.starts_with(other.state_folder()) {
            Some((in_full(), WhyForbidden::OthersOwn))
        } else {
            let is_protected = config.protect.is_aimed_at(&there);
            is_protected.then(|| (in_full(), WhyForbidden::OthersProtected))
        }
    }

    /// Says whether it removes or moves the git folder, or all that is in it. A shell's `*` passes
    /// over names that begin with a dot.
    fn takes_git_folder(&self, write: &Write, resolved: &Resolved) -> bool {
        let git = self.project.git.as_ref();
        let Some(git) = git.filter(|_| write.kind == Kind::Remove) else {
            return false;
        };
        let whole = resolved.whole();
        let is_aimed = whole.is_known()
            || whole.basename().marked().starts_with('.')
            || resolved.known == git.common;
        is_aimed
            && !whole.has_hole(Hole::Anything)
            && !whole.has_hole(Hole::Folders)
            && whole.relation_to(platform::path_to_text(&git.common.join("workgate")).marked())
                == Relation::Contains
            && resolved.known != git.common.join("workgate")
    }

    fn own_places(&self) -> &[PathBuf] {
        self.own_places.get_or_init(|| {
            let git = self.project.git.iter();
            let in_git = git.map(|git| git.common.join("workgate"));
            let users = [platform::user_config(), platform::user_state()];
            let users = users.into_iter().flatten().map(|place| resolve(&place));
            in_git.chain(users).collect()
        })
    }

    fn other_project(&mut self, path: &Path) -> Option<Rc<(Project, Config)>> {
        let folder = if path.is_dir() { path } else { path.parent()? };
        let other = self.others.entry(folder.into());
        other
            .or_insert_with(|| load_other_project(self.project, folder))
            .clone()
    }
}

/// Returns the project that holds `folder`, with its config, unless that is `own`.
fn load_other_project(own: &Project, folder: &Path) -> Option<Rc<(Project, Config)>> {
    let mut below_own = folder
        .ancestors()
        .take_while(|above| *above != own.checkout);
    let top = below_own.find(|above| project::is_marked(above, folder))?;
    let other = Some(Project::find(top)).filter(|other| !other.is_same(own))?;
    let config = config::load(&other.root);
    Some(Rc::new((other, config)))
}

/// Says whether a target is the config or the state beside it, or would remove them with the rest.
fn takes_config(target: &Target, rules: PathRules) -> bool {
    let path = Text::from(rules.fold(target.path.marked()));
    let is_aimed_inside = path.marked().starts_with(".workgate/");
    let removes = target.removes_tree() || target.kind == Kind::Entry;
    !target.is_repository()
        && [CONFIG, ".workgate/state"]
            .into_iter()
            .any(|own| match path.relation_to(own) {
                Relation::Disjoint => false,
                _ if is_aimed_inside => true,
                Relation::Contains if path.known() == Some(".workgate") => removes,
                Relation::Contains => target.removes_tree() && target.checkout.join(own).exists(),
                Relation::Below(rest) => {
                    removes && sweeps_config(&rest) && target.checkout.join(own).exists()
                }
            })
}

/// Says whether a pattern stands for all that `find` finds, or all by a name that the config has.
fn sweeps_config(pattern: &Text) -> bool {
    let below = pattern.names().skip(1);
    let below = below.fold(Text::default(), |path, name| path.child(&name));
    pattern.leading_hole() == Some(Hole::Folders)
        && CONFIG
            .split('/')
            .any(|name| below.relation_to(name) == Relation::Contains)
}
