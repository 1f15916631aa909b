//! Python's calls.

use super::calls::{LanguageTable, Meaning::*};
use crate::classify::Kind::{Entry, File, Remove, Tree};

#[rustfmt::skip]
pub const PYTHON: LanguageTable = LanguageTable {
    grammar: || tree_sitter_python::LANGUAGE.into(),
    inert_modules: "os sys re json csv ast io glob pathlib shutil subprocess tempfile math random statistics decimal \
        fractions collections itertools functools operator string textwrap difflib datetime time hashlib base64 \
        binascii struct codecs unicodedata pprint typing dataclasses enum copy uuid platform fnmatch shlex html \
        tomllib yaml gzip zlib",
    calls: &[
        ("open io.open codecs.open gzip.open bz2.open lzma.open tarfile.open zipfile.ZipFile .open", Open),
        ("io.FileIO gzip.GzipFile", Open),
        ("os.mkdir os.makedirs os.chmod os.chown os.utime os.truncate os.mkfifo shutil.chown numpy.save numpy.savetxt \
            numpy.savez cv2.imwrite", Write(File, 0)),
        (".write_text .write_bytes .touch .mkdir .chmod", Write(File, 0)),
        ("os.remove os.unlink os.rmdir os.removedirs .unlink .rmdir .symlink_to .hardlink_to", Write(Entry, 0)),
        ("os.symlink os.link", Write(Entry, 1)),
        ("shutil.rmtree", Write(Remove, 0)),
        ("shutil.copytree", Write(Tree, 1)),
        ("shutil.make_archive", Write(File, 0)),
        ("urllib.request.urlretrieve torch.save joblib.dump nbformat.write", Write(File, 1)),
        (".savefig .to_csv .to_json .to_excel .to_parquet .to_pickle .to_netcdf .writeto .save", Write(File, 1)),
        ("os.rename os.renames os.replace shutil.move .rename .replace", Move),
        ("shutil.copy shutil.copy2 shutil.copyfile", Copy(File)),
        ("shutil.unpack_archive .extractall", WriteBelow(1)),
        ("fileinput.input fileinput.FileInput", InPlace),
        ("os.system os.popen subprocess.run subprocess.call subprocess.check_call subprocess.check_output", Run),
        ("subprocess.Popen subprocess.getoutput subprocess.getstatusoutput", Run),
        ("os.chdir", ChangeFolder),
        ("__import__ importlib.import_module", Load),
        ("exec eval getattr os.open os.execv os.execvp os.execl os.spawnl os.spawnv os.execve os.execlp \
            os.spawnlp os.spawnvp os.posix_spawn os.posix_spawnp os.mknod shutil.copymode shutil.copystat", Opaque),
        ("pathlib.Path pathlib.PurePath pathlib.PosixPath Path os.path.join .joinpath", Join),
        ("str sorted list reversed set tuple os.fspath os.path.abspath os.path.realpath os.path.normpath", Same),
        ("os.path.expanduser .expanduser .resolve .absolute .as_posix .strip .keys", Same),
        ("os.path.expandvars", WithVariables),
        ("io.StringIO io.BytesIO", Buffer),
        ("os.path.dirname", Dirname),
        (".with_suffix .with_name .with_stem", Sibling),
        ("os.getcwd pathlib.Path.cwd", WorkingFolder),
        ("pathlib.Path.home", Variable("HOME")),
        ("tempfile.gettempdir", Variable("TMPDIR")),
        ("os.getenv os.environ.get", Environment),
        ("tempfile.mkdtemp tempfile.mktemp tempfile.NamedTemporaryFile tempfile.TemporaryDirectory", Temporary),
        ("tempfile.mkstemp", TemporaryPair),
        ("glob.glob glob.iglob", Glob),
        (".glob .rglob .iterdir", List),
        ("os.walk", Walk),
        (".format", Format),
        (".items", Entries),
    ],
};
