//! Results that an earlier `grade` left among the hand-ins, which are nobody's work.

use std::collections::BTreeSet;
use std::path::Path;

use asmlab_grade::{Kind, Listed};
use asmlab_session::Manifest;

use super::results_folder::{GRADES, INDEX, OWN, RESULTS, is_written_by_us};

/// Takes them out of `listed`, and returns a note on each folder of them.
pub fn set_aside(class: &Path, listed: &mut Vec<Listed>, manifest: &Manifest) -> Vec<String> {
    let paths: BTreeSet<&Path> = listed.iter().map(|file| &*file.path).collect();
    // Zips and copies lose the hidden mark, and a run that was stopped has not written the rest.
    let whole = paths.iter().filter(|path| path.ends_with(RESULTS)).flat_map(|path| path.parent());
    let whole =
        whole.filter(|at| [INDEX, GRADES].iter().all(|name| paths.contains(&*at.join(name))));
    let folders = listed.iter().filter(|file| file.kind == Kind::Folder).map(|file| &*file.path);
    let marked = folders.filter(|folder| class.join(folder).join(OWN).is_dir());
    let found: BTreeSet<_> = whole.chain(marked).map(Path::to_owned).collect();

    let extension = |path: &Path| path.extension().map(|own| own.to_ascii_lowercase());
    let is_work =
        |path: &Path| manifest.sources.iter().any(|own| extension(own) == extension(path));
    let is_ours = |path: &Path| {
        let is_in_results = path.parent().is_some_and(|folder| found.contains(folder));
        is_in_results
            && path.file_name().is_some_and(|name| is_written_by_us(&name.to_string_lossy()))
    };
    listed.retain(|file| !file.path.ancestors().any(is_ours));
    // The markers' own notes go too, unless the results were written beside somebody's work.
    let work = listed.iter().filter(|file| file.kind == Kind::File && is_work(&file.path));
    let with_work: BTreeSet<&Path> = work.flat_map(|file| file.path.ancestors()).collect();
    let without_work = found.iter().map(|folder| &**folder).filter(|at| !with_work.contains(at));
    let without_work: BTreeSet<&Path> = without_work.filter(|at| at.parent().is_some()).collect();
    listed.retain(|file| !file.path.ancestors().any(|folder| without_work.contains(folder)));

    let note =
        |folder| format!("The earlier results in {:?} were passed over.", class.join(folder));
    found.iter().map(note).collect()
}
