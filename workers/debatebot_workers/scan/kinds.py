"""What a file is, going by its path."""

import re
from enum import StrEnum


class Kind(StrEnum):
    SOURCE = "source"
    TEST = "test"
    DOCUMENT = "document"
    OTHER = "other"  # configuration, templates, styles, data
    GENERATED = "generated"
    VENDORED = "vendored"
    LOCK = "lock file"
    BINARY = "binary"
    SECRET = "may hold secrets"


WRITTEN_BY_HAND = (Kind.SOURCE, Kind.OTHER, Kind.TEST, Kind.DOCUMENT)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SOURCE = _words("""
    astro bash c cc cjs clj cljs cpp cr cs cts cu cxx dart elm erl ex exs f90 fs go graphql groovy h hh hpp hs java jl
    js jsx kt kts lua m mjs ml mm mts nim php pl pm prisma proto ps1 py pyi pyx r rb rs scala sh sol sql svelte swift
    tf ts tsx vb vue zig""")
_DOCUMENT = _words("adoc markdown md mdx org rst tex txt")
_BINARY = _words("""
    7z a avif bin bmp bz2 class db dll doc docx dylib eot exe gif gz ico jar jpeg jpg mo mov mp3 mp4 npy npz o ogg onnx
    otf parquet pdf pickle pkl png ppt pptx psd pyc so sqlite sqlite3 tar tgz tif tiff ttf war wasm wav webm webp whl
    woff woff2 xls xlsx xz zip""")
_GENERATED = _words("csv geojson jsonl log map ndjson po pot snap svg tsv xlf xliff")
_KEYS = _words("jks kdbx key keystore keytab ovpn p12 p8 pem pfx ppk tfstate tfvars")
_SECRET_NAME = re.compile(
    r"\.env(?:rc|[._-].*)?|.*\.env|id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.pub).*|[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd)"
    r"|\.(?:git-credentials|dockercfg|s3cfg|dev\.vars|vault-token)|kubeconfig|.*\.tfstate\.backup"
    r"|\.?(?:credentials|secrets?|client[_-]secret.*|service[_-]?account.*(?=\.json))(?:\.(?:json|ya?ml|toml|ini|properties))?"
)
_EXAMPLE = _words("dist example sample template")
_LOCK_NAME = re.compile(r".*[.-]lock(?:b|file|\.json|\.yaml|\.hcl)?|go\.sum|npm-shrinkwrap\.json")
_GENERATED_NAME = re.compile(r"[.-]min\.(?:js|css)$|\.bundle\.js$|_pb2(?:_grpc)?\.py|\.pb\.|[._](?:generated|gen)\.")
_TEST_NAME = re.compile(r"^(?:tests?|conftest)[_.]|[._-](?:tests?|spec)\.\w+$|[a-z\d](?:Tests?|IT)\.\w+$")
_VENDORED_FOLDERS = _words("""
    .venv .yarn _vendor bower_components node_modules site-packages third-party third_party vendor vendored venv""")
_GENERATED_FOLDERS = _words(".next __generated__ __pycache__ __snapshots__ dist generated")
_TEST_FOLDERS = _words("__mocks__ __tests__ cypress e2e spec test testdata testing tests")
_DOCUMENT_FOLDERS = _words("doc docs documentation example examples samples")


def kind_of(path: str) -> Kind:
    *folders, name = path.lower().split("/")
    suffix = name.rpartition(".")[2] if "." in name else ""
    if suffix in _KEYS or (_SECRET_NAME.fullmatch(name) and suffix not in _EXAMPLE):
        return Kind.SECRET
    if suffix in _BINARY:
        return Kind.BINARY
    if not _VENDORED_FOLDERS.isdisjoint(folders):
        return Kind.VENDORED
    if _LOCK_NAME.fullmatch(name):
        return Kind.LOCK
    if suffix in _GENERATED or _GENERATED_NAME.search(name) or not _GENERATED_FOLDERS.isdisjoint(folders):
        return Kind.GENERATED
    return _written_kind(path, folders, suffix)


def _written_kind(path: str, folders: list[str], suffix: str) -> Kind:
    marks = [folder for folder in folders if folder in _TEST_FOLDERS or folder.endswith(("_tests", "-tests", ".tests"))]
    # Python and Go mark tests by file name, and a package's own `test` or `testing` is a library that it ships.
    is_library = suffix in ("py", "go") and marks in (["test"], ["testing"]) and marks != folders[:1]
    in_tests = bool(marks) and not is_library
    if suffix in _DOCUMENT:
        return Kind.TEST if in_tests and "spec" not in folders else Kind.DOCUMENT
    if in_tests or (suffix in _SOURCE and _TEST_NAME.search(path.rpartition("/")[2])):
        return Kind.TEST
    if folders and folders[0] in _DOCUMENT_FOLDERS:
        return Kind.DOCUMENT
    return Kind.SOURCE if suffix in _SOURCE else Kind.OTHER
