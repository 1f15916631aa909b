//! The modules keep to the order in docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn sources(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(sources(&path));
        } else {
            files.push(path);
        }
    }
    files
}

fn documented_order() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let name = |line: &str| Some(line.strip_prefix("| `")?.split_once("/` |")?.0.to_owned());
    page.lines().filter_map(name).collect()
}

#[test]
fn each_module_uses_only_those_above_it() {
    let order = documented_order();
    let folders = fs::read_dir(Path::new(ROOT).join("src")).unwrap().flatten();
    assert_eq!(order.len(), folders.filter(|it| it.path().is_dir()).count());

    let mut wrong = Vec::new();
    for (rank, module) in order.iter().enumerate() {
        for file in sources(&Path::new(ROOT).join("src").join(module)) {
            let text = fs::read_to_string(&file).unwrap();
            let later = order[rank + 1..].iter();
            let used = later.filter(|later| text.contains(&format!("crate::{later}")));
            wrong.extend(used.map(|later| format!("{} uses {later}", file.display())));
        }
    }
    assert_eq!(wrong, [""; 0]);
}
